//! `floodmark sabotage`

use anyhow::{Context, Result};

use super::args::{Format, Replaying};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::sabotage::Sabotage;
use crate::diff::verdict::Verdict;
use crate::project::{CONFIG, Project};
use crate::support::text::json_line;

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
    let traces = project.traces()?;
    let plan = Plan::new(&project, &args.replaying)?;
    plan.in_parallel(Progress::of_steps(), |progress| {
        let runner = plan.runner(&Progress::NONE, 1);
        sabotage.run(&runner, traces, project.tolerance(None), &|all| progress.step(all));
        Ok(())
    })?;

    sabotage.errors.iter().for_each(|error| output::error(error));
    args.format.print(&sabotage, || json_line(&sabotage.json()))?;
    Ok(sabotage.verdict())
}
