//! `floodmark sweep`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use floodmark_physics::id::LandblockId;
use floodmark_physics::limits::MAX_SCALE;
use floodmark_physics::world::{Class, Models};
use serde::Serialize;
use serde_json::json;

use super::args::{Format, seconds};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::sweep::Selection;
use crate::analysis::sweep::audit::Audit;
use crate::analysis::sweep::blast::{Blast, Scope};
use crate::analysis::sweep::census::{self, Census};
use crate::analysis::sweep::containment::Containment;
use crate::analysis::sweep::radius::Radius;
use crate::diff::Tolerance;
use crate::diff::verdict::Verdict;
use crate::engine::{Build, Settings};
use crate::project::Project;
use crate::replay::{self, Threads};
use crate::support::text::{counted, printable};

const MOST_ERRORS: usize = 20;
/// Each thread holds a run in memory, and perhaps two outside engines.
const MOST_JOBS_UNASKED: usize = 4;

const EXAMPLES: &str = "\
Examples:
  floodmark sweep --world \"C:/Turbine/Asheron's Call\"
  floodmark sweep --world sample --build acdream-4abd1b5e --scale 1.75 --require-containment
  floodmark sweep --world sample --list primitive-and-bsp
  floodmark sweep --world sample --before acdream-0d62a5ff --after acdream-4abd1b5e";

/// Audit a whole world with no capture, or find all that differs in it between two builds
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(clap::ArgGroup::new("two").args(["before", "after"]).multiple(true)))]
pub struct Args {
    /// A folder with the two data files, a pack, or `sample` [default: as for replay]
    #[arg(long)]
    world: Option<PathBuf>,
    /// Take only the models of a class (see --list), or these ids, with commas between them
    #[arg(long, value_name = "CLASS|IDS", default_value = "all")]
    models: Models,
    /// Print the ids of a class's Setups, and nothing else
    #[arg(long, value_name = "CLASS", value_parser = classes())]
    #[arg(conflicts_with_all = ["two", "models", "build", "scale", "require_containment"])]
    list: Option<Class>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How many threads to use; the output does not depend on it [default: one for each core, up to 4]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// The rule set to test [default: the project's build if that is one, else retail]
    #[arg(long, conflicts_with = "two", help_heading = "Containment")]
    build: Option<Build>,
    /// The scale of every object
    #[arg(long, default_value_t = 1.0, value_parser = scale)]
    #[arg(conflicts_with = "two", help_heading = "Containment")]
    scale: f32,
    /// Exit 1 if a Setup fails. Retail itself has failures, where parts are scaled
    #[arg(long, conflicts_with = "two", help_heading = "Containment")]
    require_containment: bool,

    /// The first build
    #[arg(long, value_name = "BUILD", help_heading = "Two builds")]
    before: Option<Build>,
    /// The second build. If only one is given, the other is the project's own
    #[arg(long, value_name = "BUILD", help_heading = "Two builds")]
    after: Option<Build>,
    /// Compare only the statics of these landblocks, and no Setups
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    #[arg(requires = "two", help_heading = "Two builds")]
    landblocks: Vec<LandblockId>,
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
    let threads = Threads::new(args.jobs, MOST_JOBS_UNASKED);
    let plan = Plan::of_world(&project, args.world.as_deref(), threads)?;
    if plan.world.archive().is_partial() {
        output::note("this pack holds only what some traces need, so that is all that is swept");
    }
    match (args.list, &args.before, &args.after) {
        (Some(class), ..) => list(args, &plan, class),
        (None, None, None) => audit(args, &project, &plan),
        _ => compare(args, &project, &plan),
    }
}

fn list(args: &Args, plan: &Plan, class: Class) -> Result<Verdict> {
    let select = |_: &Progress| Selection::new(&plan.world, &Models::Class(class));
    let Selection { models, errors } = plan.in_parallel(Progress::NONE, select)?;
    let ids: Vec<_> = models.iter().map(|model| model.id).collect();
    let text = ids.iter().map(|id| format!("{id}\n")).collect::<String>();
    show(args, &errors, text, || json!({"class": class.name(), "setups": ids, "errors": errors}))?;
    Ok(if errors.is_empty() { Verdict::Clean } else { Verdict::Unjudged })
}

fn audit(args: &Args, project: &Project, plan: &Plan) -> Result<Verdict> {
    let build = match &args.build {
        Some(build) => build.clone(),
        None => Some(project.default_build()?)
            .filter(|own| own.rules().is_some())
            .unwrap_or(Build::retail()),
    };
    let rules = build.rules().with_context(|| {
        format!(
            "{build} is no rule set, so it has no flood volumes to test; compare it with one by \
             --before and --after"
        )
    })?;
    let audit = plan.in_parallel(Progress::NONE, |_| {
        let Selection { models, errors } = Selection::new(&plan.world, &args.models)?;
        let totals = census::portal_totals(plan.world.archive()).ok();
        Ok(Audit {
            build: build.to_string(),
            models: args.models.to_string(),
            census: Census::of(&models),
            containment: Containment::of(&models, &rules, args.scale),
            is_retail: args.models == Models::ALL && totals == Some(census::RETAIL_PORTAL),
            requires_containment: args.require_containment,
            errors,
        })
    })?;
    if audit.is_of_nothing() {
        output::error("nothing compared: no Setup that was swept has a BSP shape to test");
    }
    show(args, &audit.errors, &audit, || audit.json())?;
    Ok(audit.verdict())
}

fn compare(args: &Args, project: &Project, plan: &Plan) -> Result<Verdict> {
    let builds = project.two_builds([args.before.as_ref(), args.after.as_ref()])?;
    let scope = Scope {
        builds: &builds,
        tolerance: project.tolerance(args.tolerance),
        replay: &replay::Options { engines: Settings::new(args.timeout), ..Default::default() },
        models: &args.models,
        landblocks: &args.landblocks,
    };
    let blast = plan.in_parallel(Progress::of_steps(), |progress| {
        Blast::of(&plan.world, &scope, &|all| progress.step(all))
    })?;
    let radius = Radius { builds: builds.map(|build| build.to_string()), blast: &blast };
    if radius.is_of_nothing() {
        output::error("nothing compared: no Setup or static was swept that both builds report");
    }
    show(args, &blast.errors, &radius, || radius.json())?;
    Ok(radius.verdict())
}

fn show<'a, J: Serialize>(
    args: &Args,
    errors: impl IntoIterator<Item = &'a String>,
    text: impl std::fmt::Display,
    json: impl FnOnce() -> J,
) -> Result<()> {
    let mut errors = errors.into_iter();
    errors.by_ref().take(MOST_ERRORS).for_each(|error| output::error(error));
    if let rest @ 1.. = errors.count() {
        output::error(&format!("and {}: see --format json", counted(rest as u64, "more error")));
    }
    match args.format {
        Format::Text => output::print(text),
        Format::Json => output::print(printable(&serde_json::to_string(&json())?) + "\n"),
    }
}
