//! `floodmark diff`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::{Comparing, Replaying, flag};
use super::plan::{Plan, world_if_any};
use crate::build::Build;
use crate::diff::contract::Trial;
use crate::diff::{Options, Tolerance};
use crate::project::Project;
use crate::project::captures::{self, Capture};
use crate::report::{Judgement, Report, Sides, Verdict};
use crate::runner::saved;

const EXAMPLES: &str = "\
Examples:
  floodmark diff town.pcap --before acdream-0d62a5ff --after acdream-4abd1b5e
  floodmark diff traces --before retail --after retail+cap=none --only cells --format json
  floodmark diff traces --before git:HEAD --after worktree --expect my-fix.toml
  floodmark diff old.snap new.snap
  floodmark diff old.log new.log
  floodmark diff run.log --before recorded --after openac";

/// Compare two builds on the same captures, or two snapshots, observation files or client logs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Captures and folders of them; or, with no builds, two snapshots, observation files or logs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The first build
    #[arg(long, value_name = "BUILD")]
    before: Option<Build>,
    /// The second build. If only one is given, the other is the project's own
    #[arg(long, value_name = "BUILD")]
    after: Option<Build>,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    replaying: Replaying,
}

pub fn run(args: &Args) -> Result<Verdict> {
    args.comparing.begin(&args.files)?;
    let options = args.comparing.options(Tolerance::MILLIMETRE);
    let report = match (&args.before, &args.after) {
        (None, None) => of_files(args, &options)?,
        _ => of_builds(args, &options)?,
    };
    let flags = args.replaying.flags() + &flag("tolerance", args.comparing.tolerance);
    args.comparing.show(&report, &flags)
}

fn of_builds(args: &Args, options: &Options) -> Result<Report> {
    let project = Project::find()?;
    let builds = [project.build(args.before.as_ref())?, project.build(args.after.as_ref())?];
    let captures = captures::expand(&args.files)?;
    let contract = args.comparing.contract(Some(&builds[1]))?;
    let plan = Plan::new(&project, &args.replaying)?;
    let cases = plan.each(&captures, |runner, capture| {
        let finding = runner.compare_with_causes(&capture.path, &builds, options, None);
        capture.case(finding.map_or_else(Judgement::failed, Judgement::from))
    })?;
    let [before, after] = builds.map(|build| build.to_string());
    let sides = Sides::Builds { before, after };
    let mut report = Report { sides, cases, orphans: Vec::new(), ruling: None };
    if let Some(contract) = &contract {
        report.hold_to(Trial::new(contract, Some(&plan.world), options));
    }
    Ok(report)
}

fn of_files(args: &Args, options: &Options) -> Result<Report> {
    let [before, after] = &args.files[..] else {
        bail!("give two builds with --before and --after, or exactly two files to compare");
    };
    let contract = args.comparing.contract(None)?;
    let finding =
        saved::compare([before, after], || world_if_any(args.replaying.world.as_deref()), options);
    let judgement = finding.map_or_else(Judgement::failed, Judgement::from);
    let cases = vec![Capture::new(after.clone()).case(judgement)];
    let [before, after] = [before, after].map(|path| path.display().to_string());
    let sides = Sides::Files { before, after };
    let mut report = Report { sides, cases, orphans: Vec::new(), ruling: None };
    if let Some(contract) = &contract {
        let open = || Plan::new(&Project::find()?, &args.replaying).map(|plan| plan.world);
        let world = contract.needs_world().then(open).transpose()?;
        report.hold_to(Trial::new(contract, world.as_deref(), options));
    }
    Ok(report)
}
