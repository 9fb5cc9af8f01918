//! `floodmark probe`

use std::path::{Path, PathBuf};

use anyhow::Result;
use floodmark_physics::id::OwnerKey;

use super::args::{Format, OneOrTwoBuilds, Replaying};
use super::output;
use super::plan::Plan;
use crate::analysis::probe::report::Table;
use crate::analysis::probe::{Probe, Row};
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::project::Project;
use crate::project::output::Output;
use crate::support::text::{argument, file};

const EXAMPLES: &str = "\
Examples:
  floodmark probe traces/door-across-doorway.jsonl 0x80000002
  floodmark probe town.pcap 0x7A9B4010 --before acdream-4abd1b5e --after retail -o traces/door.jsonl

With two builds, the exit code is 1 if any walk differs.";

/// Walk a human at all of an owner from every side, and say where it blocks and where he goes through
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Any capture; `-` for standard input
    capture: PathBuf,
    /// A live object's id, or a static's key such as 0xA9B4FFFE#3
    owner: OwnerKey,
    /// Walk after this event [default: the last at which the owner is in the world]
    #[arg(long, value_name = "N")]
    at: Option<u64>,
    #[command(flatten)]
    builds: OneOrTwoBuilds,
    /// Save the owner's surroundings and the walks as a trace; `-` prints that in place of the table
    #[arg(long, short, value_name = "TRACE")]
    output: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    replaying: Replaying,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let plan = Plan::new(&project, &args.replaying)?;
    let builds = match args.builds.asked()[..] {
        [before, after] => project.two_builds([before, after])?.into(),
        _ => vec![project.build(args.builds.one.build.as_ref())?],
    };
    let path = &args.capture;
    let (spool, _) = plan.spool(path)?;

    let probe = Probe::new(&plan.world, &spool, args.owner, args.at)?;
    let rows = probe.run(&plan.world, &builds, &plan.replay)?;
    let verdict = Verdict::drift_if(rows.iter().any(Row::differs));
    let has_rule_set = builds.iter().any(|build| build.rules().is_some());
    let builds: Vec<_> = builds.iter().map(Build::to_string).collect();
    let typed = |path: &Path| file(&path.display().to_string());
    let sides = args.builds.flags();
    let next = match &args.output {
        Some(trace) if trace == Path::new("-") => {
            return output::stream(|out| probe.write(out)).map(|_| verdict);
        }
        Some(trace) => {
            Output::new(trace, [path])?.write_trace(|out| probe.write(out))?;
            let command = if builds.len() == 2 { "diff" } else { "replay" };
            // The options for reading the capture do not apply to the trace.
            let world = args.replaying.world_flag();
            typed(trace).map(|trace| format!("Next: floodmark {command} {trace}{sides}{world}"))
        }
        None => typed(path).map(|path| {
            let (owner, flags) = (argument(&args.owner.to_string()), args.replaying.flags());
            let sides = if has_rule_set { &sides } else { " --build retail" };
            format!("Why it is in its cells: floodmark explain {path} {owner}{sides}{flags}")
        }),
    };
    let next = next.unwrap_or_default();
    let table = Table { probe: &probe, rows: &rows, builds: &builds, next: &next };
    args.format.print(&table, || table.json())?;
    Ok(verdict)
}
