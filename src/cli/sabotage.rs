//! `floodmark sabotage`

use anyhow::{Context, Result};

use super::args::Replaying;
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::sabotage::{Page, Sabotage};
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
  0  every fault is noticed and every behaviour used, or excused
  1  a fault goes unnoticed, a behaviour is unused, or an excuse is no longer needed
  2  a trace could not be used";

/// Say which known faults no trace in traces/ would catch, and which behaviours none uses
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    replaying: Replaying,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// Every behaviour with the cases that use it: the page docs/behaviours.md
    Markdown,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let mut sabotage = Sabotage::new(&project.config.sabotage)
        .with_context(|| format!("{}: [sabotage]", project.root.join(CONFIG).display()))?;
    let traces = project.traces()?;
    let plan = Plan::new(&project, &args.replaying)?;
    plan.in_parallel(|| {
        sabotage.run(&plan.runner(&Progress::NONE, 1), traces, project.tolerance(None))
    })?;

    sabotage.errors.iter().for_each(|error| output::error(error));
    match args.format {
        Format::Text => output::print(&sabotage),
        Format::Json => output::print(json_line(&sabotage.json())?),
        Format::Markdown => output::print(Page(&sabotage)),
    }?;
    Ok(sabotage.verdict())
}
