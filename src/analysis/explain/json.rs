//! An explanation as one JSON document. These types are the format: fields may be added, not changed.

use floodmark_physics::Rules;
use floodmark_physics::id::{CellId, Command, ModelId, ObjectId, OwnerKey, State};
use floodmark_physics::results::StepKind;
use floodmark_physics::rules::Switch;
use floodmark_physics::transition::{Pass, TransitionState};
use floodmark_physics::watch::{Decision, Obstacle, PassedOver, Test, Tested};
use serde::Serialize;

use super::{Explanation, divergence, history, state, step, tick, walk, words};
use crate::analysis::explain;
use crate::observation::spelling::{number, vector};
use crate::observation::wire;
use crate::support::text::json_line;

/// # Errors
/// Those of serde.
pub fn render(explanation: &Explanation) -> serde_json::Result<String> {
    let Explanation { question, at, history, by_build, divergences, .. } = explanation;
    let divergence = |divergence| JsonDivergence::new(divergence, by_build);
    json_line(&Document {
        id: question.owner,
        name: explanation.name_of(question.owner),
        at: *at,
        history: history.iter().map(JsonEntry::from).collect(),
        divergences: divergences.iter().map(divergence).collect(),
        builds: by_build.iter().map(|explained| JsonBuild::new(explained, question.cell)).collect(),
        engines: explanation.reported.iter().map(|reported| reported.json()).collect(),
    })
}

#[derive(Serialize)]
struct Document<'a> {
    id: OwnerKey,
    name: Option<&'a str>,
    at: u64,
    history: Vec<JsonEntry<'a>>,
    #[serde(rename = "partings")]
    divergences: Vec<JsonDivergence>,
    builds: Vec<JsonBuild<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    engines: Vec<serde_json::Value>,
}

#[derive(Serialize)]
struct JsonEntry<'a> {
    at: u64,
    t: Option<f64>,
    event: &'static str,
    state: Option<State>,
    /// For each build, like `cells`.
    states: Vec<Option<State>>,
    cells: Vec<Option<&'a [CellId]>>,
    #[serde(flatten)]
    detail: Option<JsonDetail>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonDetail {
    Motion { command: Command },
    Velocity { velocity: [f32; 3] },
    CameToRest { asleep: bool },
    Poses { poses: u64, until: u64 },
}

impl<'a> From<&'a history::HistoryEntry> for JsonEntry<'a> {
    fn from(entry: &'a history::HistoryEntry) -> Self {
        use history::Detail;
        let history::HistoryEntry { at, time, event, detail, sides } = entry;
        let states: Vec<_> = sides.iter().map(|side| Some(side.as_ref()?.state)).collect();
        let state = states.iter().flatten().next().copied();
        let detail = detail.and_then(|detail| match detail {
            Detail::Motion(command) => Some(JsonDetail::Motion { command }),
            Detail::Velocity(velocity) => Some(JsonDetail::Velocity { velocity: vector(velocity) }),
            Detail::CameToRest => Some(JsonDetail::CameToRest { asleep: true }),
            Detail::Poses { count, until } => Some(JsonDetail::Poses { poses: count, until }),
            Detail::Travel => None,
        });
        let cells = sides.iter().map(|side| side.as_ref().map(|side| &side.cells[..])).collect();
        Self { at: *at, t: *time, event, state, states, cells, detail }
    }
}

#[derive(Serialize)]
struct JsonDivergence {
    stage: &'static str,
    cell: Option<CellId>,
    obstacle: Option<OwnerKey>,
    switches: Vec<JsonSwitch>,
}

#[derive(Serialize)]
struct JsonSwitch {
    switch: &'static str,
    values: Vec<&'static str>,
}

impl JsonDivergence {
    fn new(divergence: &divergence::Divergence, by_build: &[explain::BuildExplanation]) -> Self {
        use divergence::Stage;
        let (stage, cell, tested) = match &divergence.stage {
            Stage::Presence => ("presence", None, None),
            Stage::Shapes => ("shapes", None, None),
            Stage::Step(kind, tested) => {
                (kind.noun(), tested.as_ref().map(|one| one.cell), tested.as_ref())
            }
            Stage::Place => ("place", None, None),
            Stage::Route => ("route", None, None),
            Stage::Volumes => ("volumes", None, None),
            Stage::Cell(cell) => ("cell", Some(*cell), None),
        };
        let change = |switch: &&Switch| JsonSwitch {
            switch: switch.name,
            values: by_build.iter().map(|explained| switch.value(&explained.rules).name).collect(),
        };
        let switches = divergence.switches.iter().map(change).collect();
        Self { stage, cell, obstacle: tested.and_then(step::ObstacleTests::owner), switches }
    }
}

#[derive(Serialize)]
struct JsonBuild<'a> {
    build: &'a str,
    present: bool,
    #[serde(flatten)]
    state: Option<JsonState<'a>>,
    r#move: Option<JsonStep>,
    placement: Option<JsonStep>,
    tick: Option<JsonStep>,
}

impl<'a> JsonBuild<'a> {
    fn new(explained: &'a explain::BuildExplanation, asked: Option<CellId>) -> Self {
        let explain::BuildExplanation { build, rules, state, step } = explained;
        let of_kind = |kind| step.as_ref().filter(|step| step.kind == kind).map(JsonStep::from);
        Self {
            build,
            present: state.is_some(),
            state: state.as_ref().map(|state| JsonState::new(state, rules, asked)),
            r#move: of_kind(StepKind::Move),
            placement: of_kind(StepKind::Placement),
            tick: of_kind(StepKind::Tick),
        }
    }
}

#[derive(Serialize)]
struct JsonState<'a> {
    model: ModelId,
    cell: Option<CellId>,
    origin: Option<[f32; 3]>,
    state: State,
    has_physics_bsp: bool,
    outside_its_cell: bool,
    reached_but_not_listed: &'a [CellId],
    shapes: Vec<wire::Shape>,
    shapes_chosen_by: Vec<String>,
    flood: Option<JsonFlood>,
    withheld: Option<String>,
    failed_placement: Option<String>,
    cells: Vec<JsonCell>,
    missed_exit: Option<JsonDecision>,
}

impl<'a> JsonState<'a> {
    fn new(state: &'a state::OwnerState, rules: &Rules, asked: Option<CellId>) -> Self {
        let owner = &state.owner;
        let settings = |switches: &[&Switch]| {
            switches.iter().map(|switch| words::setting(switch, rules)).collect()
        };
        let findings =
            state.findings.iter().filter(|one| asked.is_none_or(|cell| cell == one.cell));
        Self {
            model: owner.part_array.model.id,
            cell: owner.cell,
            origin: owner.place().map(|place| vector(place.origin)),
            state: owner.part_array.state,
            has_physics_bsp: owner.collision.flag,
            outside_its_cell: state.stray.is_some(),
            reached_but_not_listed: &state.uncovered,
            shapes: owner.collision.shapes.iter().map(wire::Shape::from).collect(),
            shapes_chosen_by: settings(&state.shapes_chosen_by),
            flood: state.flood.as_ref().map(|flood| JsonFlood {
                at: flood.at,
                route: flood.route.name(),
                why: words::reason(flood.reason),
                chosen_by: settings(&flood.chosen_by),
                volumes: flood.volumes.iter().map(JsonVolume::from).collect(),
                stale: flood.is_stale,
            }),
            failed_placement: state.failed_placement.map(words::failed_placement),
            withheld: state.withheld.map(words::withheld),
            cells: findings.map(|finding| JsonCell::new(state, finding)).collect(),
            missed_exit: state.missed_exit.map(JsonDecision::from),
        }
    }
}

#[derive(Serialize)]
struct JsonFlood {
    at: u64,
    route: &'static str,
    why: &'static str,
    chosen_by: Vec<String>,
    volumes: Vec<JsonVolume>,
    stale: bool,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum JsonVolume {
    Sphere { centre: [f32; 3], radius: f32 },
    Box { part: usize, model: ModelId, min: [f32; 3], max: [f32; 3] },
}

impl From<&state::Volume> for JsonVolume {
    fn from(volume: &state::Volume) -> Self {
        match *volume {
            state::Volume::Sphere(ball) => {
                Self::Sphere { centre: vector(ball.centre), radius: number(ball.radius) }
            }
            state::Volume::Part { slot, model, bounds } => {
                Self::Box { part: slot, model, min: vector(bounds.min), max: vector(bounds.max) }
            }
        }
    }
}

#[derive(Serialize)]
struct JsonCell {
    cell: CellId,
    listed: bool,
    why: String,
    #[serde(flatten)]
    check: Option<JsonDecision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit: Option<JsonDecision>,
}

impl JsonCell {
    fn new(state: &state::OwnerState, finding: &walk::CellFinding) -> Self {
        let (check, exit) = match finding.why {
            walk::Why::Tested { decision, exit } => {
                (Some(decision.into()), exit.map(JsonDecision::from))
            }
            _ => (None, None),
        };
        let why = words::finding(state, finding);
        Self { cell: finding.cell, listed: finding.is_listed, why, check, exit }
    }
}

#[derive(Serialize)]
struct JsonDecision {
    test: &'static str,
    from: CellId,
    portal: Option<usize>,
    volume: Option<usize>,
    margin: Option<f32>,
}

impl From<Decision> for JsonDecision {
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
            Test::LeftOver => "left-over",
            Test::OwnLandblock => "own-landblock",
        };
        Self { test, from, portal, volume, margin: margin.map(number) }
    }
}

#[derive(Serialize)]
struct JsonStep {
    id: ObjectId,
    #[serde(flatten)]
    request: JsonRequest,
    derived: bool,
    result: wire::StepResult,
    obstacles: Vec<JsonObstacle>,
    crossed: Vec<OwnerKey>,
}

impl From<&step::ExplainedStep> for JsonStep {
    fn from(step: &step::ExplainedStep) -> Self {
        Self {
            id: step.mover,
            request: step.request.into(),
            derived: step.derived,
            result: wire::StepResult::new(step.kind, &step.moved),
            obstacles: step.obstacles.iter().map(JsonObstacle::from).collect(),
            crossed: step.crossed.iter().map(|crossed| crossed.key).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonRequest {
    Target {
        target: [f32; 3],
    },
    Tick {
        dt: f32,
        from: JsonTickStart,
        activity: &'static str,
        frame: Option<usize>,
        waits_for: Option<OwnerKey>,
    },
}

#[derive(Serialize)]
struct JsonTickStart {
    cell: Option<CellId>,
    origin: Option<[f32; 3]>,
    state: State,
}

impl From<step::StepRequest> for JsonRequest {
    fn from(request: step::StepRequest) -> Self {
        use tick::{Activity, ExplainedTick};
        match request {
            step::StepRequest::Target(target) => Self::Target { target: vector(target) },
            step::StepRequest::Tick(ExplainedTick { dt, start, activity, frame, waits_for }) => {
                let from = JsonTickStart {
                    cell: start.place.map(|place| place.cell),
                    origin: start.place.map(|place| vector(place.origin)),
                    state: start.state,
                };
                let activity = match activity {
                    Activity::Awake => "awake",
                    Activity::CameToRest => "came-to-rest",
                    Activity::Asleep => "asleep",
                    Activity::Static => "static",
                    Activity::Frozen => "frozen",
                    Activity::NoCell => "no-cell",
                };
                Self::Tick { dt, from, activity, frame, waits_for }
            }
        }
    }
}

#[derive(Serialize)]
struct JsonObstacle {
    kind: &'static str,
    id: Option<OwnerKey>,
    cell: CellId,
    effect: &'static str,
    tests: Vec<JsonTally>,
}

impl From<&step::ObstacleTests> for JsonObstacle {
    fn from(tested: &step::ObstacleTests) -> Self {
        Self {
            kind: match tested.obstacle {
                Obstacle::Restriction => "restriction",
                Obstacle::Terrain => "terrain",
                Obstacle::EnvCell => "room",
                Obstacle::Shell => "building",
                Obstacle::Owner(..) => "owner",
            },
            id: tested.owner(),
            cell: tested.cell,
            effect: words::effect(tested.effect()),
            tests: tested.tallies.iter().map(JsonTally::from).collect(),
        }
    }
}

#[derive(Serialize)]
struct JsonTally {
    shape: Option<usize>,
    /// `None` if it was passed over.
    pass: Option<&'static str>,
    result: &'static str,
    count: u64,
}

impl From<&step::Tally> for JsonTally {
    fn from(&step::Tally { shape, result, count }: &step::Tally) -> Self {
        let pass = result.pass().map(|pass| match pass {
            Pass::InitialPlacement => "push-out",
            Pass::Placement => "overlap",
            Pass::CheckWalkable => "probe",
            Pass::StepDown => "settle",
            Pass::Collide => "land",
            Pass::Transition => "sweep",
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
