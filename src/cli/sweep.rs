//! `floodmark sweep`

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use floodmark_physics::id::LandblockId;
use floodmark_physics::limits::MAX_SCALE;
use floodmark_physics::world::{Class, Models};
use serde::Serialize;

use super::args::{Format, TwoBuilds, seconds};
use super::output;
use super::plan::Plan;
use crate::analysis::sweep::blast::{Blast, Scope};
use crate::analysis::sweep::inspection::Inspection;
use crate::analysis::sweep::list::List;
use crate::analysis::sweep::radius::Radius;
use crate::analysis::sweep::statics::StaticsAudit;
use crate::diff::Tolerance;
use crate::diff::contract::{Contract, ContractResult};
use crate::diff::verdict::Verdict;
use crate::engine::{Build, Settings};
use crate::project::Project;
use crate::replay::{self, Threads};
use crate::report::contract::{self, Standing};
use crate::support::text::{counted, json_line};

const MOST_ERRORS: usize = 20;
/// Each thread holds a run in memory, and perhaps two outside engines.
const MOST_JOBS_UNASKED: usize = 4;

const EXAMPLES: &str = "\
Examples:
  floodmark sweep --world \"C:/Turbine/Asheron's Call\"
  floodmark sweep --world sample --build acdream-4abd1b5e --scale 1.75 --require-containment
  floodmark sweep --world sample --list primitive-and-bsp
  floodmark sweep --world sample --before acdream-0d62a5ff --after acdream-4abd1b5e
  floodmark sweep --before git:HEAD --after worktree --expect my-fix.toml";

/// Count and audit all that a world holds, or find all that differs in it between two builds
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A folder with the two data files, a pack, or `sample` [default: as for replay]
    #[arg(long)]
    world: Option<PathBuf>,
    /// Take only the models of a class (see --list), or these ids, with commas between them
    #[arg(long, value_name = "CLASS|IDS", default_value = "all")]
    models: Models,
    /// Take only the statics of these landblocks; with two builds, also no Setups
    #[arg(long, value_name = "IDS", value_delimiter = ',', conflicts_with = "list")]
    landblocks: Vec<LandblockId>,
    /// Print the ids of a class's Setups, and nothing else
    #[arg(long, value_name = "CLASS", value_parser = classes())]
    #[arg(conflicts_with_all = ["two", "models", "build", "scale", "require_containment", "expect"])]
    list: Option<Class>,
    /// A contract: a TOML file with the figures to expect and, for two builds, what must and may
    /// change. Anything else fails
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How many threads to use; the output does not depend on it [default: one for each core, up to 4]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// The rule set to test [default: the project's build if that is one, else retail]
    #[arg(long, conflicts_with = "two", help_heading = "Containment")]
    build: Option<Build>,
    /// The scale of every object in the first test; the others also try 0.6 and 1.75
    #[arg(long, default_value_t = 1.0, value_parser = scale)]
    #[arg(conflicts_with = "two", help_heading = "Containment")]
    scale: f32,
    /// Exit 1 if a Setup fails any of the tests. Retail itself has failures, since it floods unscaled
    #[arg(long, conflicts_with = "two", help_heading = "Containment")]
    require_containment: bool,

    #[command(flatten, next_help_heading = "Two builds")]
    builds: TwoBuilds,
    /// How far apart two lengths may be [default: as for diff]
    #[arg(long, value_name = "METRES", requires = "two", help_heading = "Two builds")]
    tolerance: Option<Tolerance>,
    /// Give up on an outside engine that gets no further for this long [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    #[arg(requires = "two", help_heading = "Two builds")]
    timeout: Option<Duration>,
}

fn classes() -> impl TypedValueParser<Value = Class> {
    let names = Class::ALL.iter().map(|class| PossibleValue::new(class.name()));
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Class>())
}

fn scale(text: &str) -> Result<f32, String> {
    let scale = text.parse().ok().filter(|&scale| scale > 0.0 && scale <= MAX_SCALE);
    scale.ok_or_else(|| format!("give a number above 0 and at most {MAX_SCALE}"))
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let read = |path: &PathBuf| Contract::read_for_sweep(path, args.builds.are_asked());
    let contract = args.expect.as_ref().map(read).transpose()?;
    let threads = Threads::new(args.jobs, MOST_JOBS_UNASKED);
    let plan = Plan::of_world(&project, args.world.as_deref(), threads)?;
    if plan.world.archive().is_partial() {
        output::note("this pack holds only what some traces need, so that is all that is swept");
    }
    match args.list {
        Some(class) => list(args, &plan, class),
        None if args.builds.are_asked() => compare(args, &project, &plan, contract.as_ref()),
        None => inspect(args, &project, &plan, contract.as_ref()),
    }
}

fn list(args: &Args, plan: &Plan, class: Class) -> Result<Verdict> {
    let list = plan.in_parallel(|| List::of(&plan.world, class))?;
    show_errors(&list.errors);
    args.format.print(&list, || json_line(&list.json()))?;
    Ok(list.verdict())
}

fn inspect(
    args: &Args,
    project: &Project,
    plan: &Plan,
    contract: Option<&Contract>,
) -> Result<Verdict> {
    let build = project.build_or_rule_set(args.build.as_ref())?;
    let mut inspection = plan.in_parallel(|| {
        let (world, wanted) = (&plan.world, (&args.models, &args.landblocks[..]));
        let audit = |rules| StaticsAudit::of(world, rules, wanted);
        Inspection::of(world, &build, &args.models, args.scale, args.require_containment, audit)
    })?;
    contract.into_iter().try_for_each(|contract| inspection.hold_to(contract))?;
    if inspection.is_of_nothing() {
        output::error("nothing compared: no Setup that was swept has a BSP shape to test");
    }
    show_errors(&inspection.errors);
    show(
        args,
        &inspection,
        || inspection.json(),
        inspection.contract_result.as_ref(),
        inspection.verdict(),
    )
}

fn compare(
    args: &Args,
    project: &Project,
    plan: &Plan,
    contract: Option<&Contract>,
) -> Result<Verdict> {
    let builds = project.two_builds(args.builds.asked())?;
    let scope = Scope {
        builds: &builds,
        tolerance: project.tolerance(args.tolerance),
        replay: &replay::Options { engines: Settings::new(args.timeout), ..Default::default() },
        models: &args.models,
        landblocks: &args.landblocks,
        contract,
    };
    let blast = plan.in_parallel(|| Blast::of(&plan.world, &scope))?;
    let radius = Radius { builds: builds.map(|build| build.to_string()), blast: &blast };
    if blast.is_of_nothing() {
        output::error("nothing compared: no Setup or static was swept that both builds report");
    }
    show_errors(&blast.errors);
    show(args, &radius, || radius.json(), blast.contract_result.as_ref(), blast.verdict())
}

/// Prints a result, and how it stands to its contract if it has one.
fn show<T: Serialize>(
    args: &Args,
    text: impl Display,
    json: impl FnOnce() -> T,
    contract: Option<&ContractResult>,
    verdict: Verdict,
) -> Result<Verdict> {
    #[derive(Serialize)]
    struct Document<'a, T> {
        #[serde(flatten)]
        result: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        contract: Option<contract::Json<'a>>,
    }

    let standing = contract.map(|result| Standing::of_sweep(result, verdict));
    let words = standing.as_ref().map(Standing::to_string).unwrap_or_default();
    let contract = standing.as_ref().map(Standing::json);
    let document = || json_line(&Document { result: json(), contract });
    args.format.print(format_args!("{text}{words}"), document).map(|()| verdict)
}

fn show_errors<'a>(errors: impl IntoIterator<Item = &'a String>) {
    let mut errors = errors.into_iter();
    errors.by_ref().take(MOST_ERRORS).for_each(|error| output::error(error));
    if let rest @ 1.. = errors.count() {
        output::error(&format!("and {}: see --format json", counted(rest as u64, "more error")));
    }
}
