//! `floodmark hunt`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::args::{Format, Tolerating, flag, seconds};
use super::output;
use super::plan::Plan;
use crate::analysis::hunt::cover::Cover;
use crate::analysis::hunt::{self, Hunt, Report};
use crate::diff::verdict::Verdict;
use crate::diff::{self, Filter, Selector};
use crate::engine::{Build, Settings};
use crate::project::Project;
use crate::replay::{self, Threads};
use crate::support::text::json_line;

const CASES: usize = 20_000;
const CASES_TO_COVER: usize = 100_000;

const EXAMPLES: &str = "\
Examples:
  floodmark hunt
  floodmark hunt --world sample --after openac -o found
  floodmark hunt --before git:main --after worktree --seed 2 --cases 200000
  floodmark hunt --cover -o traces

Exit codes:
  0  no case differs, or the corpus was written
  1  a case differs, or an engine fails on one
  2  an engine does not start, or nothing was compared";

/// Make up cases on a world, and write a short trace for each way in which two builds differ
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The first build [default: retail]
    #[arg(long, value_name = "BUILD")]
    before: Option<Build>,
    /// The second build [default: the project's own]
    #[arg(long, value_name = "BUILD")]
    after: Option<Build>,
    /// Compare no builds, and write a small corpus that uses every behaviour which the world can show
    #[arg(long, requires = "output", conflicts_with_all = ["before", "after", "ignore", "tolerance", "timeout"])]
    cover: bool,
    /// The folder to write traces in. No file that is there is replaced [default: hunt]
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Another seed gives other cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many cases to make [default: 20000, and 100000 for --cover to choose from]
    #[arg(long, value_name = "N")]
    cases: Option<NonZeroUsize>,
    /// A folder with the two data files, a pack, or `sample` [default: as for replay]
    #[arg(long)]
    world: Option<PathBuf>,
    /// Leave these out, as for diff: `static`, or aspects such as `ticks`
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    ignore: Vec<Selector>,
    #[command(flatten)]
    tolerating: Tolerating,
    /// Take an outside engine that gets no further for this long to hang [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// How many threads to use; the output does not depend on it [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let plan =
        Plan::of_world(&project, args.world.as_deref(), Threads::new(args.jobs, usize::MAX))?;
    let folder = args.output.as_deref().unwrap_or("hunt".as_ref());
    let cases = |default| args.cases.map_or(default, NonZeroUsize::get);
    if args.cover {
        let cover = plan
            .in_parallel(|| Cover::write(&plan.world, args.seed, cases(CASES_TO_COVER), folder))?;
        output::notes(&cover.remarks);
        args.format.print(&cover, || json_line(&cover.json()))?;
        return Ok(Verdict::Clean);
    }

    let before = args.before.clone().unwrap_or_else(Build::retail);
    let builds = project.two_builds([Some(&before), args.after.as_ref()])?;
    let filter = Filter { ignore: args.ignore.clone(), ..Filter::default() };
    let hunting = hunt::Plan {
        world: &plan.world,
        builds: &builds,
        options: &diff::Options {
            tolerance: args.tolerating.of(&project),
            filter,
            ..Default::default()
        },
        replay: &replay::Options { engines: Settings::new(args.timeout), ..Default::default() },
        seed: args.seed,
        cases: cases(CASES),
        folder,
    };
    let hunt = plan.in_parallel(|| Hunt::run(&hunting))?;
    output::notes(&hunt.remarks);
    if hunt.is_of_nothing() {
        output::error("nothing compared: no case had anything that both builds report");
    }
    let flags = [
        flag("before", Some(&before)),
        flag("after", args.after.as_ref()),
        flag("world", args.world.as_ref().map(|world| world.display())),
        args.tolerating.flags(),
    ];
    let report = Report {
        hunt: &hunt,
        builds: builds.map(|build| build.to_string()),
        seed: args.seed,
        flags: flags.concat(),
    };
    args.format.print(&report, || json_line(&report.json()))?;
    Ok(hunt.verdict())
}
