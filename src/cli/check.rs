//! `floodmark check`

use anyhow::Result;

use super::args::{Comparing, OneBuild, Replaying, flag};
use super::plan::Plan;
use crate::diff::Tolerance;
use crate::project::{Project, captures};
use crate::report::{Case, Report, Sides, Verdict};

const EXAMPLES: &str = "\
Examples:
  floodmark check
  floodmark check session --build openac --only cells";

/// Replay everything in traces/ against snapshots/. Never changes a baseline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Check only these traces
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    build: OneBuild,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    replaying: Replaying,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let build = project.build(args.build.build.as_ref())?;
    let all = project.traces()?;
    let traces = captures::select(&all, &args.names)?;
    let options = args.comparing.options(Tolerance::Exact);

    let cases = Plan::new(&project, &args.replaying)?.each(&traces, |runner, trace| {
        Case::new(trace, project.check(runner, trace, &build, &options))
    })?;
    let sides = Sides::Baselines { build: build.to_string() };
    let report = Report { sides, cases, orphans: project.orphans(&all) };
    let flags = flag("build", args.build.build.as_ref()) + &args.replaying.flags();
    args.comparing.show(&report, &flags)
}
