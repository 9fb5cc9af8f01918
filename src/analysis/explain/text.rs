//! An explanation for a terminal.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::Rules;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::StepKind;
use floodmark_physics::rules::Switch;

use super::divergence::{Divergence, Stage};
use super::history::{Condition, Detail, HistoryEntry};
use super::state::{OwnerState, Volume};
use super::step::{Crossed, Effect, ExplainedStep, ObstacleTests, StepRequest};
use super::tick::{Activity, ExplainedTick};
use super::walk::{CellFinding, Why};
use super::{BuildExplanation, EventChoice, Explanation, words};
use crate::diff::describe;
use crate::snapshot::ShapeText;
use crate::support::text::{
    BOLD, DIM, GREEN, RED, argument, counted, file, grouped, listed, printable,
};

/// The most lines of a list, other than of the cells that list the owner or should.
const MOST_LINES: usize = 12;
const MOST_MISSES: usize = 4;
const MOST_IDS: usize = 4;

/// The alternate form, `{:#}`, cuts no list of lines short.
pub struct Text<'a> {
    pub explanation: &'a Explanation,
    pub capture: &'a str,
    /// Options that a further command needs to see the same thing, builds included, each after a space.
    pub flags: &'a str,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Explanation { question, at, choice, by_build, .. } = self.explanation;
        let model = self.states().next().map(|(_, state)| state.owner.part_array.model.id);
        let model = describe::model(model, self.explanation.name_of(question.owner));
        let chosen = match choice {
            EventChoice::Asked => "",
            EventChoice::FirstDifference => ", the first that differs",
            EventChoice::LastFlood => ", its last flood",
            EventChoice::FailedPlacement => ", its failed placement",
            EventChoice::FirstSeen => ", its first",
        };
        let capture = printable(self.capture);
        writeln!(f, "{BOLD}{} {model}{BOLD:#}   {capture}   event {at}{chosen}\n", question.owner)?;

        // The engine comes first, or the rule set's verdict would pass for its own.
        self.explanation.reported.iter().try_for_each(|reported| writeln!(f, "{reported}"))?;
        self.states().try_for_each(|(explained, state)| uncovered(f, explained, state))?;
        self.history(f)?;
        if let [before, after] = &by_build[..] {
            self.divergences(f, [before, after])?;
        }
        by_build.iter().try_for_each(|explained| self.of_build(f, explained))?;
        self.next_command().iter().try_for_each(|command| writeln!(f, "\n{command}"))
    }
}

impl Text<'_> {
    fn states(&self) -> impl Iterator<Item = (&BuildExplanation, &OwnerState)> {
        let by_build = self.explanation.by_build.iter();
        by_build.filter_map(|explained| Some((explained, explained.state.as_ref()?)))
    }

    /// A long history keeps its changes of state before those of place, and the nearest of each.
    fn history(&self, f: &mut Formatter) -> fmt::Result {
        let Explanation { history, at, .. } = self.explanation;
        let mut shown: Vec<_> = history.iter().collect();
        let is_travel = |entry: &HistoryEntry| entry.detail == Some(Detail::Travel);
        let is_now = |entry: &HistoryEntry| (entry.at..=entry.until()).contains(at);
        shown.sort_by_key(|entry| (!is_now(entry), is_travel(entry), entry.at.abs_diff(*at)));
        shown.truncate(if f.alternate() { usize::MAX } else { MOST_LINES });
        shown.sort_by_key(|entry| entry.at);

        writeln!(f, "\n{BOLD}History{BOLD:#}")?;
        for entry in &shown {
            let mark = if is_now(entry) { '>' } else { ' ' };
            let time = entry.time.map(|time| format!("{time:7.1} s  ")).unwrap_or_default();
            write!(f, "{mark} event {:<6} {time}{:<10}  ", entry.at, entry.event)?;
            let states =
                each_side(entry.sides.iter().flatten().map(|side| words::state(side.state)));
            if !states.is_empty() {
                write!(f, "state {states}  ")?;
            }
            write!(f, "{}", each_side(entry.sides.iter().map(|side| condition(side.as_ref()))))?;
            let detail = entry.detail.and_then(words::detail);
            writeln!(f, "{}", detail.map(|detail| format!("; {detail}")).unwrap_or_default())?;
        }
        more(f, history.len() - shown.len())
    }

    fn divergences(&self, f: &mut Formatter, sides: [&BuildExplanation; 2]) -> fmt::Result {
        let Explanation { divergences, choice, at, .. } = self.explanation;
        let [before, after] = sides.map(|side| printable(&side.build));
        writeln!(
            f,
            "\n{BOLD}Where they part{BOLD:#}   {RED}− {before}{RED:#}   {GREEN}+ {after}{GREEN:#}"
        )?;
        match choice {
            _ if !divergences.is_empty() => {}
            EventChoice::Asked => {
                writeln!(f, "  Nowhere: they agree on this owner after event {at}.")?
            }
            _ => writeln!(f, "  Nowhere: they agree on this owner throughout.")?,
        }
        for (n, Divergence { stage, switches }) in divergences.iter().enumerate() {
            write!(f, "  {} {}", if n == 0 { "First at" } else { "Then at" }, self.stage(stage))?;
            for switch in switches {
                let [before, after] = sides.map(|side| switch.value(&side.rules).name);
                write!(f, "   {}: {before} → {after}", switch.name)?;
            }
            let [before, after] = sides.map(|side| answer(stage, side));
            writeln!(f, "\n    {RED}− {before}{RED:#}\n    {GREEN}+ {after}{GREEN:#}")?;
        }
        Ok(())
    }

    fn stage(&self, stage: &Stage) -> String {
        match stage {
            Stage::Presence => "whether it is there".to_owned(),
            Stage::Shapes => "the shapes".to_owned(),
            Stage::Step(kind, None) => format!("the {}", kind.noun()),
            Stage::Step(kind, Some(tested)) => {
                format!("the {}, over {}", kind.noun(), self.obstacle(tested))
            }
            Stage::Place => "its place, which an earlier step decided".to_owned(),
            Stage::Route => "the flood's route".to_owned(),
            Stage::Volumes => "the flood's volumes".to_owned(),
            Stage::Cell(cell) => format!("cell {cell}"),
        }
    }

    fn obstacle(&self, tested: &ObstacleTests) -> String {
        let name = words::obstacle(tested.obstacle, tested.cell);
        let Some(key) = tested.owner() else { return name };
        format!("{name} {}", describe::model(tested.model, self.explanation.name_of(key)))
    }

    fn of_build(&self, f: &mut Formatter, explained: &BuildExplanation) -> fmt::Result {
        write!(f, "\n{BOLD}Under {}{BOLD:#}   ", printable(&explained.build))?;
        let Some(state) = &explained.state else {
            return writeln!(f, "there is no such owner");
        };
        let (owner, rules) = (&state.owner, &explained.rules);
        let scale = Some(owner.part_array.scale).filter(|&scale| scale != 1.0);
        let scale = scale.map(|scale| format!(", scale {scale}")).unwrap_or_default();
        writeln!(f, "{}{scale}", words::place(owner.place()))?;

        let flag = if owner.collision.flag { "set" } else { "clear" };
        writeln!(
            f,
            "Shapes: {}; HAS_PHYSICS_BSP counts as {flag}",
            describe::inventory(&owner.collision.shapes)
        )?;
        if !owner.key.is_live() {
            writeln!(
                f,
                "  {DIM}A static gets its BSP parts if it has any, else its primitives{DIM:#}"
            )?;
        }
        settings(f, &state.shapes_chosen_by, rules)?;
        let shapes = owner.collision.shapes.iter().enumerate();
        lines(f, shapes.map(|(n, shape)| format!("shape {n}: {}", ShapeText(shape))), MOST_LINES)?;

        flood(f, state, rules)?;
        cells(f, state, self.explanation.question.cell)?;
        explained.step.iter().try_for_each(|step| self.step(f, step, state))
    }

    fn step(&self, f: &mut Formatter, step: &ExplainedStep, state: &OwnerState) -> fmt::Result {
        let (mover, own) = (step.mover, self.explanation.question.owner);
        let (kind, preposition) = match step.kind {
            StepKind::Placement => ("Placement", "at"),
            StepKind::Move => (if step.derived { "Derived move" } else { "Move" }, "towards"),
            StepKind::Tick => (if step.derived { "Derived tick" } else { "Tick" }, "by"),
        };
        let asked = match step.request {
            StepRequest::Target(target) => words::point(target).to_string(),
            StepRequest::Tick(ExplainedTick { dt, start, .. }) => match start.place {
                Some(_) => format!("{dt:.4} s from {}", words::place(start.place)),
                None => format!("{dt:.4} s"),
            },
        };
        let is_lost =
            step.kind == StepKind::Placement && own == mover.into() && state.owner.is_lost();
        let result = match is_lost && step.moved.ok {
            true => "found no cell, and waits there".to_owned(),
            false => step_result(step),
        };
        writeln!(f, "{kind} of {mover} {preposition} {asked}: {result}")?;
        step.tick().iter().try_for_each(|tick| self.tick(f, tick, step))?;
        let mut obstacles: Vec<_> = step.obstacles.iter().collect();
        let is_own = |tested: &ObstacleTests| tested.owner() == Some(own);
        obstacles.sort_by_key(|tested| (!is_own(tested), tested.effect()));
        let is_occupant = step.tick().is_some_and(|tick| tick.waits_for == Some(own));
        for Crossed { key, model, cells } in &step.crossed {
            let model = describe::model(Some(*model), self.explanation.name_of(*key));
            let cells: Vec<_> = cells.iter().map(ToString::to_string).collect();
            let why = match &cells[..] {
                [] => "no cell lists it".to_owned(),
                _ => format!("only {} lists it", listed(&cells, MOST_IDS).replace(" and ", " or ")),
            };
            writeln!(
                f,
                "  {RED}{:<11}  {key} {model}: never tested, since {why}{RED:#}",
                "crossed"
            )?;
        }
        let is_named = obstacles.iter().any(|tested| is_own(tested))
            || step.crossed.iter().any(|one| one.key == own);
        if own != mover.into() && !is_occupant && !is_named {
            writeln!(f, "  {:<11}  {own}: {NEVER_MET}", "not met")?;
        }
        let line = |tested: &ObstacleTests| {
            let (effect, tallies) = (words::effect(tested.effect()), words::tallies(tested));
            format!("{effect:<11}  {}: {tallies}", self.obstacle(tested))
        };
        lines(f, obstacles.into_iter().map(line), MOST_LINES)
    }

    fn tick(&self, f: &mut Formatter, tick: &ExplainedTick, step: &ExplainedStep) -> fmt::Result {
        if step.moved.state != Some(tick.start.state) {
            writeln!(f, "  Its state was {}.", words::state(tick.start.state))?;
        }
        if let Some(frame) = tick.frame.filter(|_| tick.activity == Activity::Awake) {
            writeln!(f, "  Its animation is at frame {frame}.")?;
        }
        if let Some(occupant) = tick.waits_for {
            let name = self.explanation.name_of(occupant).map(describe::name);
            let name = name.map(|name| format!(" {name}")).unwrap_or_default();
            writeln!(f, "  It stays Ethereal while {occupant}{name} stands inside it.")?;
        }
        words::activity(tick.activity).iter().try_for_each(|line| writeln!(f, "  {line}"))
    }

    /// The obstacle that a move turned on, if there is one.
    fn next_command(&self) -> Option<String> {
        let capture = file(self.capture)?;
        let Explanation { question, at, divergences, by_build, .. } = self.explanation;
        let command = |owner: OwnerKey| {
            let owner = argument(&owner.to_string());
            format!("floodmark explain {capture} {owner} --at {at}{}", self.flags)
        };
        let parted = divergences.iter().filter_map(|divergence| match &divergence.stage {
            Stage::Step(_, tested) => tested.as_ref(),
            _ => None,
        });
        let met =
            by_build.iter().flat_map(|explained| &explained.step).flat_map(|step| &step.obstacles);
        let steps = by_build.iter().flat_map(|explained| &explained.step);
        let crossed = steps.flat_map(|step| &step.crossed).map(|one| one.key);
        let hit = met.filter(|tested| tested.effect() == Effect::Hit);
        let mut obstacles = crossed.chain(parted.chain(hit).filter_map(ObstacleTests::owner));
        Some(match obstacles.next().filter(|&owner| owner != question.owner) {
            Some(obstacle) => format!("The obstacle: {}", command(obstacle)),
            None => {
                let cell = question.cell.map(|cell| format!(" --cell {cell}")).unwrap_or_default();
                format!(
                    "The same as JSON, in full: {}{cell} --format json",
                    command(question.owner)
                )
            }
        })
    }
}

const NEVER_MET: &str = "not among what the step came to test";

fn uncovered(f: &mut Formatter, explained: &BuildExplanation, state: &OwnerState) -> fmt::Result {
    let build = printable(&explained.build);
    let findings = state.uncovered.iter().filter_map(|&cell| state.finding(cell));
    let (sealed, open): (Vec<_>, Vec<_>) =
        findings.partition(|finding| finding.why == Why::Untested(Vec::new()));
    if let Some(failure) = state.failed_placement {
        writeln!(f, "{RED}Under {build} {}.{RED:#}", words::failed_placement(failure))?;
    }
    let stray = state.stray.zip(state.owner.cell).filter(|_| !state.owner.is_lost());
    if let Some((stray, cell)) = stray {
        writeln!(f, "{RED}Under {build} {}.{RED:#}", words::stray(stray, cell))?;
    }
    if state.owner.cell.is_none() {
        writeln!(f, "Under {build} it is not in the world.")?;
    } else if state.owner.collision.shapes.is_empty() {
        writeln!(f, "Under {build} it has no collision geometry.")?;
    } else if state.owner.is_lost() {
        writeln!(f, "Under {build} it is listed nowhere, and its moves fail.")?;
    } else if open.is_empty() && stray.is_some() {
        writeln!(f, "Its collision geometry is in no cell that does not list it.")?;
    } else if open.is_empty() {
        writeln!(
            f,
            "Under {build} it is listed wherever a mover can meet its collision geometry."
        )?;
    } else {
        let cells = counted(open.len() as u64, "cell");
        writeln!(
            f,
            "{RED}Under {build} its collision geometry reaches {cells} where it is not listed:{RED:#}"
        )?;
        lines(f, open.into_iter().map(|finding| cell_line(state, finding)), usize::MAX)?;
    }
    if !sealed.is_empty() {
        let cells: Vec<_> = sealed.iter().map(|finding| finding.cell.to_string()).collect();
        writeln!(
            f,
            "  {DIM}It also reaches {}, which no portal leads into.{DIM:#}",
            listed(&cells, MOST_IDS)
        )?;
    }
    Ok(())
}

/// What the sides have, said once if they agree.
fn each_side(sides: impl Iterator<Item = String>) -> String {
    let mut sides: Vec<_> = sides.collect();
    sides.dedup();
    sides.join(" → ")
}

fn step_result(step: &ExplainedStep) -> String {
    let result = match step.tick() {
        Some(tick) if tick.start.place.is_none() => "not in the world".to_owned(),
        _ => describe::result(step.kind, &step.moved),
    };
    match step.moved.velocity.zip(step.moved.state) {
        Some((velocity, state)) => {
            format!(
                "{result}; velocity {} m/s, state {}",
                words::point(velocity),
                words::state(state)
            )
        }
        None => result,
    }
}

fn condition(condition: Option<&Condition>) -> String {
    let Some(Condition { shapes, cells, .. }) = condition else { return "gone".to_owned() };
    let cells = match cells.len() {
        0 => "no cell".to_owned(),
        1..=MOST_IDS => cells.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "),
        many => counted(many as u64, "cell"),
    };
    format!("{} in {cells}", describe::inventory(shapes))
}

/// What one side decided at a stage.
fn answer(stage: &Stage, explained: &BuildExplanation) -> String {
    let Some(state) = &explained.state else { return "absent".to_owned() };
    let (flood, step) = (state.flood.as_ref(), explained.step.as_ref());
    let said = match stage {
        Stage::Presence => Some("present".to_owned()),
        Stage::Shapes => match &state.owner.collision.shapes[..] {
            [shape] => Some(ShapeText(shape).to_string()),
            shapes => Some(describe::inventory(shapes)),
        },
        Stage::Step(_, None) => step.map(step_result),
        Stage::Step(_, Some(tested)) => step.map(|step| match step.tests_like(tested) {
            Some(own) => format!("{}: {}", words::effect(own.effect()), words::tallies(own)),
            None => NEVER_MET.to_owned(),
        }),
        Stage::Place => Some(words::place(state.owner.place())),
        Stage::Route => flood.map(|flood| words::route(flood.route).to_owned()),
        Stage::Volumes => Some(listed(&volumes(state).collect::<Vec<_>>(), 2)),
        Stage::Cell(cell) => state.finding(*cell).map(|finding| listing(state, finding)),
    };
    said.unwrap_or_default()
}

fn listing(state: &OwnerState, finding: &CellFinding) -> String {
    let listed = if finding.is_listed { "listed" } else { "not listed" };
    format!("{listed}: {}", words::finding(state, finding))
}

fn volumes(state: &OwnerState) -> impl Iterator<Item = String> {
    let volumes = state.flood.iter().flat_map(|flood| &flood.volumes);
    volumes.enumerate().map(|(index, volume)| {
        let name = words::volume(state, index);
        match volume {
            Volume::Sphere(ball) => {
                format!("{name} at {} r {:.3}", words::point(ball.centre), ball.radius)
            }
            Volume::Part { model, bounds, .. } => {
                format!(
                    "{name} {model} from {} to {}",
                    words::point(bounds.min),
                    words::point(bounds.max)
                )
            }
        }
    })
}

fn flood(f: &mut Formatter, state: &OwnerState, rules: &Rules) -> fmt::Result {
    let withheld = state.withheld.map(words::withheld);
    let Some(flood) = &state.flood else {
        return writeln!(f, "No flood: {}", withheld.unwrap_or_default());
    };
    let (route, reason) = (words::route(flood.route), words::reason(flood.reason));
    writeln!(f, "Flood at event {}: {route}, since {reason}", flood.at)?;
    settings(f, &flood.chosen_by, rules)?;
    lines(f, volumes(state), MOST_LINES)?;
    if flood.is_stale {
        writeln!(f, "  It has changed since, and its cells wait for the next flood.")?;
    }
    withheld.iter().try_for_each(|why| writeln!(f, "  But {why}."))
}

fn cells(f: &mut Formatter, state: &OwnerState, asked: Option<CellId>) -> fmt::Result {
    if let Some(finding) = asked.and_then(|cell| state.finding(cell)) {
        return writeln!(f, "Cell {} is {}", finding.cell, listing(state, finding));
    }
    let (own, others): (Vec<_>, Vec<_>) = state.findings.iter().partition(|one| one.is_listed);
    writeln!(f, "Listed in {}", counted(own.len() as u64, "cell"))?;
    lines(f, own.into_iter().map(|finding| cell_line(state, finding)), usize::MAX)?;

    // A cell that no test was about is not near, unless the opening lines have named it.
    let others = others.into_iter().filter(|one| matches!(one.why, Why::Tested { .. }));
    let exit =
        state.missed_exit.map(|exit| format!("outdoors    {}", words::decision(state, &exit)));
    let missed: Vec<_> = exit.into_iter().chain(others.map(|one| cell_line(state, one))).collect();
    if !missed.is_empty() {
        writeln!(f, "Not reached")?;
    }
    lines(f, missed.into_iter(), MOST_MISSES)
}

fn cell_line(state: &OwnerState, finding: &CellFinding) -> String {
    format!("{}  {}", finding.cell, words::finding(state, finding))
}

/// The first switch with its meaning, and the rest by name.
fn settings(f: &mut Formatter, switches: &[&Switch], rules: &Rules) -> fmt::Result {
    let setting = |switch: &&Switch| words::setting(switch, rules);
    let Some((first, rest)) = switches.split_first() else { return Ok(()) };
    writeln!(f, "  Rule {}: {}", setting(first), first.value(rules).meaning)?;
    if !rest.is_empty() {
        writeln!(
            f,
            "  {DIM}Other rules that bear on this: {}{DIM:#}",
            rest.iter().map(setting).collect::<Vec<_>>().join(", ")
        )?;
    }
    Ok(())
}

fn lines(f: &mut Formatter, mut lines: impl Iterator<Item = String>, most: usize) -> fmt::Result {
    let most = if f.alternate() { usize::MAX } else { most };
    lines.by_ref().take(most).try_for_each(|line| writeln!(f, "  {line}"))?;
    more(f, lines.count())
}

fn more(f: &mut Formatter, count: usize) -> fmt::Result {
    match count {
        0 => Ok(()),
        _ => writeln!(f, "  {DIM}… and {} more{DIM:#}", grouped(count as u64)),
    }
}
