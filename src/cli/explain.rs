//! `floodmark explain`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use floodmark_physics::Rules;
use floodmark_physics::id::{CellId, OwnerKey};

use super::args::{Format, OneOrTwoBuilds, Replaying, Tolerating};
use super::html::Html;
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::diagnosis::Gatherer;
use crate::analysis::explain::{Question, UnknownOwner, beside_engines, explain, json, text};
use crate::capture::Source;
use crate::diff::Selector;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::project::Project;
use crate::support::text::file;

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
    let or_own = |build: Option<&Build>| build.cloned().map_or_else(|| project.default_build(), Ok);
    let asked = args.builds.asked().into_iter().map(or_own).collect::<Result<Vec<_>>>()?;
    let sets: Vec<_> =
        asked.iter().filter_map(|build| Some((build.to_string(), build.rules()?))).collect();
    let plan = Plan::new(&project, &args.replaying)?;
    let (path, source) = (&args.capture, Source::from(&args.capture));
    let capture = &path.display().to_string();
    let tolerance = args.tolerating.of(&project);
    let question = Question { owner: args.owner, at: args.at, cell: args.cell, tolerance };
    let ensure_event = |events: u64| match args.at.filter(|at| !(1..=events).contains(at)) {
        Some(at) => {
            Err(anyhow!("{source}: there is no event {at}; its events run from 1 to {events}"))
        }
        None => Ok(()),
    };

    let (explanation, spool) = if sets.len() == asked.len() {
        let (spool, outcome) = plan.spool(path)?;
        ensure_event(outcome.events)?;
        (explain(&plan.world, &spool, &sets, question), spool)
    } else {
        let (name, rules) = project.reference()?.unwrap_or(("retail", Rules::RETAIL));
        let account = sets.into_iter().next().unwrap_or((name.to_owned(), rules));
        let builds = with_engines(args, &project, &asked, &account)?;
        let (options, mut gatherer) =
            (args.tolerating.only(&project, [Selector::Owner(args.owner)]), Gatherer::new(&builds));
        let finding = plan.one(Progress::of([path]), |runner| {
            runner.compare(path, &builds, &options, &mut gatherer)
        })?;
        output::remarks_and_gaps(&source, &finding.notes);
        ensure_event(gatherer.events())?;
        let compared = (finding, gatherer.finish());
        (beside_engines(&plan.world, &builds, &compared, &account, question), compared.1.spool)
    };
    let explanation = &explanation.map_err(|error| {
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

    let flags = &(args.builds.flags() + &args.replaying.flags() + &args.tolerating.flags());
    let text = text::Text { explanation, capture, flags };
    args.format.print(&text, || json::render(explanation))?;
    args.html.write_one(&text, &plan.world, &spool)?;
    Ok(Verdict::Clean)
}

/// The two builds to compare, ready to run. A lone engine is compared with the `account`.
fn with_engines(
    args: &Args,
    project: &Project,
    asked: &[Build],
    account: &(String, Rules),
) -> Result<[Build; 2]> {
    let engines =
        args.builds.asked().into_iter().zip(asked).filter(|(_, build)| build.rules().is_none());
    let mut engines: Vec<_> =
        engines.map(|(flag, _)| project.build(flag)).collect::<Result<_>>()?;
    engines.dedup();
    let after = engines.pop().context("no engine was asked for")?;
    Ok([
        engines.pop().unwrap_or_else(|| Build::Core { name: account.0.clone(), rules: account.1 }),
        after,
    ])
}
