//! `floodmark owners`

use std::path::PathBuf;

use anyhow::{Context, Result};
use floodmark_physics::Rules;
use floodmark_physics::id::ModelId;

use super::args::{Format, Replaying, flag};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::owners::survey::Survey;
use crate::analysis::owners::{Near, Search, find, report};
use crate::capture::Source;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::project::Project;

const EXAMPLES: &str = "\
Examples:
  The door that the player stood at, 95 seconds into the recording:
    floodmark owners town.pcap --name door --near player --time 95
  Every owner of one Setup, nearest to a room first:
    floodmark owners town.pcap --setup 0x020019FF --near 0xA9B40150";

/// Find an owner by name, Setup, place or time, nearest first
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture of any kind; `-` for standard input
    capture: PathBuf,
    /// Take those whose name holds this text, in any letter case
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Take those of this Setup or GfxObj
    #[arg(long, value_name = "ID")]
    setup: Option<ModelId>,
    /// Sort by distance from the middle of a cell, or from `player` [default: the player, if any]
    #[arg(long, value_name = "CELL|player")]
    near: Option<Near>,
    /// Look this long after the recording began [default: take every owner, where it was last]
    #[arg(long, value_name = "SECONDS", value_parser = moment)]
    time: Option<f64>,
    /// The rule set that works out where moves end [default: the project's, else retail]
    #[arg(long, value_parser = rule_set)]
    build: Option<Build>,
    /// What to print. Text cuts long lists short, and JSON has everything
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    replaying: Replaying,
}

fn moment(text: &str) -> Result<f64> {
    text.parse().ok().filter(|&time: &f64| time >= 0.0).context("give a number of seconds")
}

fn rule_set(name: &str) -> Result<Build> {
    Ok(Build::Core { name: name.to_owned(), rules: name.parse()? })
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let build = args.build.clone().map_or_else(|| project.default_build(), Ok)?;
    let plan = Plan::new(&project, &args.replaying)?;
    let (path, source) = (&args.capture, Source::from(&args.capture));
    let mut survey = Survey::new(&plan.world, args.time);
    let read = plan.one(Progress::of([path]), |runner| survey.read(runner, &source));
    let (spool, notes) = read.with_context(|| source.to_string())?;
    output::remarks_and_gaps(&source, &notes);

    let search =
        Search { name: args.name.clone(), setup: args.setup, near: args.near, time: args.time };
    let found = find(&plan.world, &spool, survey, build.rules().unwrap_or(Rules::RETAIL), &search);
    let found = &found.with_context(|| source.to_string())?;
    // `explain` needs a rule set, which the project's own build may not be.
    let build = if build.rules().is_some() { args.build.clone() } else { Some(Build::retail()) };
    let (capture, flags) =
        (&path.display().to_string(), &(flag("build", build) + &args.replaying.flags()));
    args.format.print(report::Text { found, capture, flags }, || report::render(found))?;
    Ok(Verdict::Clean)
}
