//! `floodmark explain`

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};
use floodmark_physics::Rules;
use floodmark_physics::id::{CellId, OwnerKey};

use super::args::{Format, OneOrTwoBuilds, Replaying, Tolerating, flag};
use super::html::Html;
use super::output;
use super::plan::Plan;
use crate::analysis::explain::{Question, UnknownOwner, explain, json, text};
use crate::capture::Source;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::project::Project;
use crate::support::text::{argument, file};

const EXAMPLES: &str = "\
Examples, in a project made by `floodmark init demo --sample`:
  Why is the door in these cells, and not in the room beyond?
    floodmark explain traces/door-across-doorway.jsonl 0x80000001
    floodmark explain traces/door-across-doorway.jsonl 0x80000001 --cell 0xA9B40100
  What did the step at event 6 test, pass over and hit?
    floodmark explain traces/walk-into-closed-door.jsonl 0x50000001 --at 6
  Where do two builds part over the rock?
    floodmark explain traces/tall-off-centre-prop.jsonl 0x80000001 --before acdream-4abd1b5e --after acdream-b52967de";

/// Say why an owner has each shape and each cell, what a step met, and where two builds part
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture of any kind; `-` for standard input
    capture: PathBuf,
    /// Its key, such as 0x7A9B4010 or "0xA9B4FFFE#3"; `floodmark owners` finds it
    owner: OwnerKey,
    /// Look just after this event [default: the first at which two builds differ, else the owner's
    /// last flood]
    #[arg(long, value_name = "N")]
    at: Option<u64>,
    /// Account for this cell alone, listed or not
    #[arg(long, value_name = "ID", value_parser = cell)]
    cell: Option<CellId>,
    #[command(flatten)]
    builds: OneOrTwoBuilds,
    #[command(flatten)]
    tolerating: Tolerating,
    /// What to print. Text cuts long lists short, and JSON has everything
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    html: Html,
    #[command(flatten)]
    replaying: Replaying,
}

fn cell(text: &str) -> Result<CellId> {
    let cell: CellId = text.parse()?;
    ensure!(cell.is_valid(), "that is no cell; give one such as 0xA9B40118");
    Ok(cell)
}

pub fn run(args: &Args) -> Result<Verdict> {
    args.html.ensure_free([&args.capture])?;
    let project = Project::find()?;
    let builds = rule_sets(args, &project)?;
    let plan = Plan::new(&project, &args.replaying)?;
    let (path, source) = (&args.capture, Source::from(&args.capture));
    let (spool, outcome) = plan.spool(path)?;
    if let Some(at) = args.at.filter(|at| !(1..=outcome.events).contains(at)) {
        bail!("{source}: there is no event {at}; its events run from 1 to {}", outcome.events);
    }

    let capture = &path.display().to_string();
    let tolerance = args.tolerating.of(&project);
    let question = Question { owner: args.owner, at: args.at, cell: args.cell, tolerance };
    let explanation = &explain(&plan.world, &spool, &builds, question).map_err(|error| {
        let find = file(capture)
            .map(|file| format!(": floodmark owners {file}{}", args.replaying.flags()));
        let find = find.unwrap_or(", with the command `owners`".to_owned());
        match error.downcast::<UnknownOwner>() {
            Ok(unknown) => {
                anyhow!("{source}: {unknown}. Find its key by --name, --setup or --near{find}")
            }
            Err(error) => error.context(source.to_string()),
        }
    })?;

    let names: &[_] = if builds.len() == 2 { &["before", "after"] } else { &["build"] };
    let flags: String =
        names.iter().zip(&builds).map(|(name, build)| flag(name, Some(&build.0))).collect();
    let flags = &(flags + &args.replaying.flags() + &args.tolerating.flags());
    let text = text::Text { explanation, capture, flags };
    args.format.print(&text, || json::render(explanation))?;
    args.html.write_one(&text, &plan.world, spool)?;
    Ok(Verdict::Clean)
}

/// The builds that were asked for and can be explained. Nothing is compiled.
fn rule_sets(args: &Args, project: &Project) -> Result<Vec<(String, Rules)>> {
    let or_own = |build: Option<&Build>| build.cloned().map_or_else(|| project.default_build(), Ok);
    let builds = args.builds.asked().into_iter().map(or_own).collect::<Result<Vec<_>>>()?;
    let sets: Vec<_> =
        builds.iter().filter_map(|build| Some((build.to_string(), build.rules()?))).collect();
    if let Some(other) = builds.iter().find(|build| build.rules().is_none()) {
        let cannot =
            format!("`{other}` cannot be explained: it reports its results, but not its decisions");
        let Some((name, _)) = sets.first() else {
            let command = file(&args.capture.display().to_string()).map(|file| {
                let (owner, flags) = (argument(&args.owner.to_string()), args.replaying.flags());
                format!(": floodmark explain {file} {owner} --build retail{flags}")
            });
            bail!(
                "{cannot}. Ask the rule set that it is meant to match{}",
                command.unwrap_or_default()
            );
        };
        output::note(&format!("{cannot}. This is the account of {name} alone"));
    }
    Ok(sets)
}
