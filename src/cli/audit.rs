//! `floodmark audit`

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::args::{OneBuild, Replaying, flag};
use super::html::Html;
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use super::reporting::Reporting;
use crate::analysis::audit::text::Text;
use crate::analysis::audit::{Audit, AuditedCapture};
use crate::diff::verdict::Verdict;
use crate::diff::{Filter, Selector};
use crate::project::Project;
use crate::project::captures::{self, Capture};
use crate::replay::spool::Spool;
use crate::replay::{Listener, NoListener};
use crate::report::html::listing::Listing;
use crate::report::html::picture::Events;

const EXAMPLES: &str = "\
Examples:
  floodmark audit town.pcap --world \"C:/Turbine/Asheron's Call\"
  floodmark audit traces/session.pcap --build openac --only live
  floodmark audit reports --format github --junit audit.xml

The exit code is 1 if it finds anything.";

/// List what a player would report, under one build and with no baseline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Captures and folders of them; `-` for standard input
    #[arg(required = true, value_name = "CAPTURE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    build: OneBuild,
    /// Audit only these: owners, Setups, landblocks, `live` or `static`
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = owners)]
    only: Vec<Selector>,
    /// Leave these out; takes the same as --only
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = owners)]
    ignore: Vec<Selector>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    replaying: Replaying,
}

fn owners(text: &str) -> Result<Selector> {
    text.parse().ok().filter(|one| !matches!(one, Selector::Aspect(_))).context(
        "give an owner (0x7A9B4010, 0xA9B4FFFE#3), a Setup (0x020019FF), a landblock (0xA9B4), live or static"
    )
}

pub fn run(args: &Args) -> Result<Verdict> {
    args.reporting.begin(&args.html, &args.files)?;
    let project = Project::find()?;
    let captures = captures::expand(&args.files)?;
    args.html.ensure_free(captures.iter().map(|capture| &capture.path))?;
    let plan = Plan::new(&project, &args.replaying)?;
    let build = project.build_for_baselines(args.build.build.as_ref())?;
    let filter = Filter { only: args.only.clone(), ignore: args.ignore.clone() };
    let audited = plan.each(&captures, |runner, Capture { name, path }| {
        let (mut kept, mut nobody) =
            (args.html.needs_events_kept(path).then(Spool::default), NoListener);
        let other = kept.as_mut().map_or(&mut nobody as &mut dyn Listener, |spool| spool);
        let result =
            runner.audit(path, &build, &filter, other).map_err(|error| format!("{error:#}"));
        (AuditedCapture { name: name.clone(), path: path.display().to_string(), result }, kept)
    })?;
    let (audited, kept): (_, Vec<_>) = audited.into_iter().unzip();
    let audit = &Audit::new(audited, &filter);
    for AuditedCapture { path, result, .. } in &audit.captures {
        result.iter().for_each(|(_, notes)| output::remarks(path, notes));
    }
    audit.all_errors().for_each(output::error);
    let (build_flag, flags) = (&flag("build", args.build.build.as_ref()), &args.replaying.flags());
    let text = &Text { audit, build_flag, flags, only: None };
    args.reporting.show(text)?;
    args.html.write_with(|| {
        let runner = plan.runner(&Progress::NONE, captures.len());
        let events = captures.iter().zip(&kept).map(|(capture, kept)| {
            kept.as_ref().map_or(Events::Read(&runner, &capture.path), Events::Kept)
        });
        let listing = Listing::of_audit(text, events);
        plan.threads.install(|| listing.page(&plan.world))?
    })?;
    Ok(audit.verdict())
}
