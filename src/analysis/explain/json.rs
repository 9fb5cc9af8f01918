//! An explanation as one JSON document. These types are the format: fields may be added, not changed.

use floodmark_physics::Rules;
use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey, State};
use floodmark_physics::results::StepKind;
use floodmark_physics::rules::Switch;
use floodmark_physics::transition::{Pass, TransitionState};
use floodmark_physics::watch::{Decision, Obstacle, PassedOver, Test, Tested};
use serde::Serialize;

use super::{Explanation, history, parting, standing, step, walk, words};
use crate::analysis::explain;
use crate::observation::spelling::{number, vector};
use crate::observation::wire;
use crate::support::text::json_line;

/// # Errors
/// Those of serde.
pub fn render(explanation: &Explanation) -> serde_json::Result<String> {
    let Explanation { question, at, history, accounts, partings, .. } = explanation;
    let parting = |parting| Parting::new(parting, accounts);
    json_line(&Document {
        id: question.owner,
        name: explanation.name_of(question.owner),
        at: *at,
        history: history.iter().map(Entry::from).collect(),
        partings: partings.iter().map(parting).collect(),
        builds: accounts.iter().map(|account| Account::new(account, question.cell)).collect(),
    })
}

#[derive(Serialize)]
struct Document<'a> {
    id: OwnerKey,
    name: Option<&'a str>,
    at: u64,
    history: Vec<Entry<'a>>,
    partings: Vec<Parting>,
    builds: Vec<Account<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    at: u64,
    t: Option<f64>,
    event: &'static str,
    state: Option<State>,
    /// For each build.
    cells: Vec<Option<&'a [CellId]>>,
}

impl<'a> From<&'a history::Entry> for Entry<'a> {
    fn from(history::Entry { at, time, event, sides }: &'a history::Entry) -> Self {
        let state = sides.iter().flatten().next().map(|side| side.state);
        let cells = sides.iter().map(|side| side.as_ref().map(|side| &side.cells[..])).collect();
        Self { at: *at, t: *time, event, state, cells }
    }
}

#[derive(Serialize)]
struct Parting {
    stage: &'static str,
    cell: Option<CellId>,
    obstacle: Option<OwnerKey>,
    switches: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    switch: &'static str,
    values: Vec<&'static str>,
}

impl Parting {
    fn new(parting: &parting::Parting, accounts: &[explain::Account]) -> Self {
        use parting::Stage;
        let (stage, cell, meeting) = match &parting.stage {
            Stage::Presence => ("presence", None, None),
            Stage::Shapes => ("shapes", None, None),
            Stage::Step(kind, meeting) => {
                (kind.noun(), meeting.as_ref().map(|one| one.cell), meeting.as_ref())
            }
            Stage::Place => ("place", None, None),
            Stage::Route => ("route", None, None),
            Stage::Volumes => ("volumes", None, None),
            Stage::Cell(cell) => ("cell", Some(*cell), None),
        };
        let change = |switch: &&Switch| Change {
            switch: switch.name,
            values: accounts.iter().map(|account| switch.value(&account.rules).name).collect(),
        };
        let switches = parting.switches.iter().map(change).collect();
        Self { stage, cell, obstacle: meeting.and_then(step::Meeting::owner), switches }
    }
}

#[derive(Serialize)]
struct Account<'a> {
    build: &'a str,
    present: bool,
    #[serde(flatten)]
    standing: Option<Standing<'a>>,
    r#move: Option<Step>,
    placement: Option<Step>,
}

impl<'a> Account<'a> {
    fn new(account: &'a explain::Account, asked: Option<CellId>) -> Self {
        let explain::Account { build, rules, standing, step } = account;
        let of_kind = |kind| step.as_ref().filter(|step| step.kind == kind).map(Step::from);
        Self {
            build,
            present: standing.is_some(),
            standing: standing.as_ref().map(|standing| Standing::new(standing, rules, asked)),
            r#move: of_kind(StepKind::Move),
            placement: of_kind(StepKind::Placement),
        }
    }
}

#[derive(Serialize)]
struct Standing<'a> {
    model: ModelId,
    cell: Option<CellId>,
    origin: Option<[f32; 3]>,
    state: State,
    has_physics_bsp: bool,
    reached_but_not_listed: &'a [CellId],
    shapes: Vec<wire::Shape>,
    shapes_chosen_by: Vec<String>,
    flood: Option<Flood>,
    withheld: Option<String>,
    failed_placement: Option<String>,
    cells: Vec<Cell>,
    missed_exit: Option<Check>,
}

impl<'a> Standing<'a> {
    fn new(standing: &'a standing::Standing, rules: &Rules, asked: Option<CellId>) -> Self {
        let owner = &standing.owner;
        let settings = |switches: &[&Switch]| {
            switches.iter().map(|switch| words::setting(switch, rules)).collect()
        };
        let findings =
            standing.findings.iter().filter(|one| asked.is_none_or(|cell| cell == one.cell));
        Self {
            model: owner.look.model.id,
            cell: owner.cell,
            origin: owner.place().map(|place| vector(place.origin)),
            state: owner.look.state,
            has_physics_bsp: owner.form.flag,
            reached_but_not_listed: &standing.uncovered,
            shapes: owner.form.shapes.iter().map(wire::Shape::from).collect(),
            shapes_chosen_by: settings(&standing.shapes_chosen_by),
            flood: standing.flood.as_ref().map(|flood| Flood {
                at: flood.at,
                route: flood.route.name(),
                why: words::reason(flood.reason),
                chosen_by: settings(&flood.chosen_by),
                volumes: flood.volumes.iter().map(Volume::from).collect(),
                stale: flood.is_stale,
            }),
            failed_placement: standing.failed_placement.map(words::failed_placement),
            withheld: standing.withheld.map(words::withheld),
            cells: findings.map(|finding| Cell::new(standing, finding)).collect(),
            missed_exit: standing.missed_exit.map(Check::from),
        }
    }
}

#[derive(Serialize)]
struct Flood {
    at: u64,
    route: &'static str,
    why: &'static str,
    chosen_by: Vec<String>,
    volumes: Vec<Volume>,
    stale: bool,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Volume {
    Sphere { centre: [f32; 3], radius: f32 },
    Box { part: usize, model: ModelId, min: [f32; 3], max: [f32; 3] },
}

impl From<&standing::Volume> for Volume {
    fn from(volume: &standing::Volume) -> Self {
        match *volume {
            standing::Volume::Sphere(ball) => {
                Self::Sphere { centre: vector(ball.centre), radius: number(ball.radius) }
            }
            standing::Volume::Part { slot, model, bounds } => {
                Self::Box { part: slot, model, min: vector(bounds.min), max: vector(bounds.max) }
            }
        }
    }
}

#[derive(Serialize)]
struct Cell {
    cell: CellId,
    listed: bool,
    why: String,
    #[serde(flatten)]
    check: Option<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit: Option<Check>,
}

impl Cell {
    fn new(standing: &standing::Standing, finding: &walk::Finding) -> Self {
        let (check, exit) = match finding.why {
            walk::Why::Tested { decision, exit } => (Some(decision.into()), exit.map(Check::from)),
            _ => (None, None),
        };
        let why = words::finding(standing, finding);
        Self { cell: finding.cell, listed: finding.is_listed, why, check, exit }
    }
}

#[derive(Serialize)]
struct Check {
    test: &'static str,
    from: CellId,
    portal: Option<usize>,
    volume: Option<usize>,
    margin: Option<f32>,
}

impl From<Decision> for Check {
    fn from(Decision { test, from, portal, volume, margin, .. }: Decision) -> Self {
        let test = match test {
            Test::Seed => "seed",
            Test::UnderSphere => "under-sphere",
            Test::Border => "border",
            Test::Anchor => "anchor",
            Test::Rectangle => "rectangle",
            Test::Gate => "gate",
            Test::PortalPlane => "portal-plane",
            Test::CellBounds => "cell-bounds",
            Test::Visible => "visible",
        };
        Self { test, from, portal, volume, margin: margin.map(number) }
    }
}

#[derive(Serialize)]
struct Step {
    id: ObjectId,
    target: [f32; 3],
    derived: bool,
    result: wire::StepResult,
    obstacles: Vec<Meeting>,
}

impl From<&step::Step> for Step {
    fn from(step: &step::Step) -> Self {
        Self {
            id: step.mover,
            target: vector(step.target),
            derived: step.derived,
            result: wire::StepResult::new(step.kind, &step.moved),
            obstacles: step.meetings.iter().map(Meeting::from).collect(),
        }
    }
}

#[derive(Serialize)]
struct Meeting {
    kind: &'static str,
    id: Option<OwnerKey>,
    cell: CellId,
    effect: &'static str,
    tests: Vec<Tally>,
}

impl From<&step::Meeting> for Meeting {
    fn from(meeting: &step::Meeting) -> Self {
        Self {
            kind: match meeting.obstacle {
                Obstacle::Restriction => "restriction",
                Obstacle::Terrain => "terrain",
                Obstacle::Room => "room",
                Obstacle::Shell => "building",
                Obstacle::Owner(..) => "owner",
            },
            id: meeting.owner(),
            cell: meeting.cell,
            effect: words::effect(meeting.effect()),
            tests: meeting.tallies.iter().map(Tally::from).collect(),
        }
    }
}

#[derive(Serialize)]
struct Tally {
    shape: Option<usize>,
    /// `None` if it was passed over.
    pass: Option<&'static str>,
    result: &'static str,
    count: u64,
}

impl From<&step::Tally> for Tally {
    fn from(&step::Tally { shape, result, count }: &step::Tally) -> Self {
        let pass = result.pass().map(|pass| match pass {
            Pass::PushOut => "push-out",
            Pass::Overlap => "overlap",
            Pass::Probe => "probe",
            Pass::Settle => "settle",
            Pass::Land => "land",
            Pass::Sweep => "sweep",
        });
        let result = match result {
            Tested::Answered(_, TransitionState::Ok) => "clear",
            Tested::Answered(_, TransitionState::Collided) => "blocked",
            Tested::Answered(_, TransitionState::Adjusted) => "moved",
            Tested::Answered(_, TransitionState::Slid) => "slid",
            Tested::PassedOver(PassedOver::OutOfTouch) => "out-of-touch",
            Tested::PassedOver(PassedOver::IgnoresCollisions) => "ignores-collisions",
            Tested::PassedOver(PassedOver::Intangible) => "intangible",
            Tested::PassedOver(PassedOver::FellowPlayer) => "fellow-player",
            Tested::PassedOver(PassedOver::Missile) => "missile",
            Tested::PassedOver(PassedOver::NotTheTarget) => "not-the-target",
            Tested::PassedOver(PassedOver::PrimitiveUnderFlag) => "primitive-under-flag",
            Tested::PassedOver(PassedOver::ReachFilter) => "reach-filter",
        };
        Self { shape, pass, result, count }
    }
}
