//! `floodmark sabotage`

use anyhow::{Context, Result};

use super::args::{Format, Replaying};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::sabotage::Sabotage;
use crate::diff::verdict::Verdict;
use crate::project::captures::Capture;
use crate::project::{CONFIG, Project};
use crate::replay::rerun::Rerun;
use crate::support::text::printable;

const EXAMPLES: &str = "\
Example:
  floodmark sabotage

  If it lists cap=none, add a trace of the kind that it suggests. If the world has no such object,
  excuse the fault in floodmark.toml:

  [sabotage]
  \"cap=none\" = \"No Setup of this world has more than ten cylinders\"

Exit codes:
  0  every fault is noticed or excused
  1  a fault goes unnoticed, or an excuse is no longer needed
  2  a trace could not be used";

/// Plant each known fault in turn, and say which ones no trace in traces/ would catch
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    replaying: Replaying,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let mut sabotage = Sabotage::new(&project.config.sabotage)
        .with_context(|| format!("{}: [sabotage]", project.root.join(CONFIG).display()))?;
    let mut traces = project.traces()?;
    let plan = Plan::new(&project, &args.replaying)?;
    // Short traces go first, so that few faults are left to try on the long ones.
    traces.sort_by_cached_key(|trace| trace.path.metadata().map_or(0, |file| file.len()));
    plan.in_parallel(Progress::of_steps(), |progress| {
        let runner = plan.runner(&Progress::NONE, 1);
        for Capture { name, path } in &traces {
            let tried = runner.spool(path).and_then(|(spool, _)| {
                let rerun = Rerun::whole(&plan.world, &spool);
                sabotage
                    .try_on(name, rerun, project.tolerance(None))
                    .with_context(|| path.display().to_string())
            });
            sabotage.errors.extend(tried.err().map(|error| format!("{error:#}")));
            progress.step(traces.len());
        }
        Ok(())
    })?;

    sabotage.errors.iter().for_each(|error| output::error(error));
    match args.format {
        Format::Text => output::print(&sabotage)?,
        Format::Json => output::print(printable(&sabotage.json().to_string()) + "\n")?,
    }
    Ok(sabotage.verdict())
}
