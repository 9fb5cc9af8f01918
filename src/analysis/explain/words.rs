//! The phrases of an explanation.

use floodmark_physics::event::Place;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{CellId, State};
use floodmark_physics::results::Route;
use floodmark_physics::rules::Switch;
use floodmark_physics::shapes::Reason;
use floodmark_physics::transition::{Pass, TransitionState};
use floodmark_physics::watch::{Decision, NotListedReason, Obstacle, PassedOver, Test, Tested};
use floodmark_physics::{Region, Rules, Stray};

use super::history::Detail;
use super::state::{OwnerState, Volume};
use super::step::{Effect, ObstacleTests, Tally};
use super::tick::Activity;
use super::walk::{CellFinding, Why};
use super::{FailedPlacement, PlacementFailure, ROUNDING};
use crate::support::text::{Point, counted, listed};

/// The bits that bear on shapes, cells or collisions, and those that stop or alter a fall.
const STATE_BITS: [(State, &str); 9] = [
    (State::STATIC, "static"),
    (State::ETHEREAL, "ethereal"),
    (State::IGNORE_COLLISIONS, "ignore-collisions"),
    (State::MISSILE, "missile"),
    (State::PARTICLE_EMITTER, "particle-emitter"),
    (State::HIDDEN, "hidden"),
    (State::HAS_PHYSICS_BSP, "has-physics-bsp"),
    (State::SLEDDING, "sledding"),
    (State::FROZEN, "frozen"),
];

/// `0x0001000C (ethereal, has-physics-bsp)`
pub fn state(state: State) -> String {
    let bits = STATE_BITS.into_iter().filter(|&(bit, _)| state.has(bit)).map(|(_, name)| name);
    match bits.collect::<Vec<_>>().join(", ") {
        bits if bits.is_empty() => state.to_string(),
        bits => format!("{state} ({bits})"),
    }
}

/// What an entry of the history says besides the owner's condition.
pub fn detail(detail: Detail) -> Option<String> {
    match detail {
        Detail::Motion(command) => Some(format!("command {command}")),
        Detail::Velocity(velocity) => Some(format!("{} m/s", point(velocity))),
        Detail::CameToRest => Some("it goes to sleep".to_owned()),
        Detail::Poses { count: 1, .. } => Some("a new pose".to_owned()),
        Detail::Poses { count, until } => {
            Some(format!("{}, up to event {until}", counted(count, "new pose")))
        }
        Detail::Travel => None,
    }
}

/// `None` for an object that was awake throughout.
pub fn activity(activity: Activity) -> Option<&'static str> {
    Some(match activity {
        Activity::Awake => return None,
        Activity::CameToRest => "It has come to rest, and goes to sleep.",
        Activity::Asleep => "It slept, so nothing happened. A velocity or a position wakes it.",
        Activity::Static => "It slept, so nothing happened. Nothing wakes what is Static.",
        Activity::Frozen => "It is Frozen, so it slept and nothing happened.",
        Activity::NoCell => "It is in no cell, so it slept and nothing happened.",
    })
}

/// To the millimetre.
pub fn point(point: Vec3) -> Point {
    Point((point * 1000.0).round() / 1000.0)
}

pub fn place(place: Option<Place>) -> String {
    place.map_or("not in the world".to_owned(), |at| format!("{} {}", at.cell, point(at.origin)))
}

/// A margin or a shortfall, with more digits where it could be rounding.
fn metres(margin: f32) -> String {
    match margin.abs() {
        length if length < ROUNDING => format!("{length:.5} m"),
        length => format!("{length:.3} m"),
    }
}

/// `emission=by-flag`
pub fn setting(switch: &Switch, rules: &Rules) -> String {
    format!("{}={}", switch.name, switch.value(rules).name)
}

pub fn route(route: Route) -> &'static str {
    match route {
        Route::Box => "the box walk over every part",
        Route::Cylspheres => "the sphere walk over the cylspheres",
        Route::SortingSphere => "the sphere walk over the sorting sphere",
        Route::ShapeSpheres => "the sphere walk over the shapes' bounding spheres",
        Route::Carried => "the last cell list of its step",
        Route::OwnCell => "its own cell alone",
        Route::None => "no walk",
    }
}

/// `None` is the reason for a carried flood.
pub fn reason(reason: Option<Reason>) -> &'static str {
    let Some(reason) = reason else { return "it took a step without HAS_PHYSICS_BSP" };
    match reason {
        Reason::BspFirst => "its BSP comes first",
        Reason::Cylspheres => "it has cylspheres, and no BSP comes before them",
        Reason::BspOnly => "it has a BSP and no cylsphere",
        Reason::Fallback => "it has no BSP and no cylsphere",
        Reason::Shapeless => "it has no shapes",
        Reason::Emitter => "it is a particle emitter",
        Reason::Marker => "it is an editor's marker",
    }
}

pub fn withheld(why: NotListedReason) -> String {
    match why {
        NotListedReason::OutOfWorld => "it is not in the world".to_owned(),
        NotListedReason::Hidden => {
            "it was hidden, and waits to be shown and moved (hidden=suspended)".to_owned()
        }
        NotListedReason::SeedUnloaded => "its own cell is not loaded".to_owned(),
        NotListedReason::Lost => {
            "its last placement or move found no cell that holds it".to_owned()
        }
        NotListedReason::Unloaded(block) => {
            format!("landblock {block} was unloaded after the flood")
        }
        NotListedReason::CellUnloaded => {
            "a cell that is not loaded lists no live object (unloaded-cells=empty)".to_owned()
        }
        NotListedReason::EmptyFlood => {
            "the flood found no cell, so it keeps those it had (walk=acdream)".to_owned()
        }
        NotListedReason::AsSent => {
            "it has since been put as sent within its own cell, and keeps the cells that it had \
             (after-step=carried)"
                .to_owned()
        }
    }
}

/// `the placement at event 2 failed: …`
pub fn failed_placement(FailedPlacement { at, asked, cause }: FailedPlacement) -> String {
    let (cell, origin) = (asked.cell, point(asked.origin));
    let why = match cause {
        PlacementFailure::NotLoaded => format!("the landblock of {cell} was not loaded"),
        PlacementFailure::NoCell if cell.is_indoor() => {
            format!("{origin} is neither in {cell} nor in a room that it sees")
        }
        PlacementFailure::NoCell => format!("there is no loaded cell under {origin}, from {cell}"),
        PlacementFailure::NoRoom => {
            format!("it found no room at {cell} {origin}, nor anywhere near")
        }
    };
    format!("the placement at event {at} failed: {why}")
}

/// `part 2`, `cylsphere 0`
pub fn volume(state: &OwnerState, index: usize) -> String {
    let flood = state.flood.as_ref();
    match flood.map(|flood| (flood.route, flood.volumes.get(index))) {
        Some((_, Some(Volume::Part { slot, .. }))) => format!("part {slot}"),
        Some((Route::SortingSphere, _)) => "the sorting sphere".to_owned(),
        Some((Route::Cylspheres, _)) => format!("cylsphere {index}"),
        Some((Route::Carried, _)) => format!("body sphere {index}"),
        _ => format!("sphere {index}"),
    }
}

pub fn finding(state: &OwnerState, finding: &CellFinding) -> String {
    match &finding.why {
        Why::Tested { decision: own, exit: None } => decision(state, own),
        Why::Tested { decision: own, exit: Some(exit) } => {
            format!("{}; {}", decision(state, exit), decision(state, own))
        }
        Why::Withheld => match (state.withheld, &state.flood) {
            (Some(why), _) => withheld(why),
            (None, Some(flood)) => format!("no walk was made, since {}", reason(flood.reason)),
            (None, None) => "no walk was made".to_owned(),
        },
        Why::OwnCellOnly => {
            "never tested: a particle emitter is listed in its own cell alone".to_owned()
        }
        Why::NotLoaded => "never tested: no such cell is loaded".to_owned(),
        Why::Untested(ways) if ways.is_empty() => {
            "never tested: no portal leads into it".to_owned()
        }
        Why::Untested(ways) => {
            let ways: Vec<_> = ways.iter().map(ToString::to_string).collect();
            format!(
                "never tested: the only ways in are from {}, and the walk tried none",
                listed(&ways, 6)
            )
        }
        Why::NoExit => "never tested: the walk met no exit to the outdoors".to_owned(),
        Why::Far => "never tested: it is beyond the land cells next to the flood".to_owned(),
    }
}

pub fn decision(state: &OwnerState, decision: &Decision) -> String {
    let &Decision { test, from, to, portal, volume: index, margin, passed } = decision;
    let who = index.map(|index| volume(state, index)).unwrap_or_default();
    let by = margin.map(|margin| format!(" by {}", metres(margin))).unwrap_or_default();
    let way = match (portal, to) {
        (None, _) => String::new(),
        (Some(portal), None) => format!("exit portal {portal} of {from}"),
        (Some(portal), _) if from.is_indoor() => format!("portal {portal} of {from}"),
        (Some(portal), _) => format!("portal {portal} of the building on {from}"),
    };
    let is_carried = state.flood.as_ref().is_some_and(|flood| flood.route == Route::Carried);
    match (test, passed) {
        (Test::Seed, _) if is_carried && to != state.owner.cell => {
            "the cell that its step's last list began in".to_owned()
        }
        (Test::Seed, _) => "its own cell".to_owned(),
        (Test::UnderSphere, _) => format!("{who} is centred over it, and reaches in{by}"),
        (Test::Border, true) => format!("{who} crosses the border from {from}{by}"),
        (Test::Border, false) => format!("{who} falls short of the border from {from}{by}"),
        (Test::Anchor, _) => {
            "the land under the first part is not loaded, so none is listed".to_owned()
        }
        (Test::Rectangle, true) => {
            format!("the rectangle around the parts crosses its border{by}, at {who}")
        }
        (Test::Rectangle, false) => {
            format!("the rectangle around the parts falls short of its border{by}, at {who}")
        }
        (Test::Gate, false) if margin.is_none() => {
            format!("{who} has no gate sphere to pass {way}")
        }
        (Test::Gate, true) => format!("the gate sphere of {who} passes {way}{by}"),
        (Test::Gate, false) => format!("the gate sphere of {who} falls short of {way}{by}"),
        (Test::PortalPlane, true) => format!("{who} passes {way}{by}"),
        (Test::PortalPlane, false) => format!("{who} misses the plane of {way}{by}"),
        (Test::CellBounds, true) => format!("{who} reaches in through {way}{by}"),
        (Test::CellBounds, false) => {
            format!("{who} falls short of the cell's bounds{by}, at {way}")
        }
        (Test::LeftOver, _) if is_carried => {
            "it is left over from an earlier stride (step-cells=accumulated)".to_owned()
        }
        (Test::LeftOver, _) => {
            "it is left over from an earlier flood (flood-list=accumulated)".to_owned()
        }
        (Test::OwnLandblock, _) => {
            "the parts' rectangle stops at its own landblock (outdoor-extent=own-landblock)"
                .to_owned()
        }
        (Test::Visible, _) => {
            format!("reached, but pruned: a static keeps only the cells that {from} can see")
        }
    }
}

pub fn effect(effect: Effect) -> &'static str {
    match effect {
        Effect::Hit => "hit",
        Effect::Ground => "stood on",
        Effect::Clear => "clear",
        Effect::PassedOver => "passed over",
    }
}

pub fn obstacle(obstacle: Obstacle, cell: CellId) -> String {
    match obstacle {
        Obstacle::Restriction => format!("the house that bars {cell}"),
        Obstacle::Terrain => format!("the terrain of {cell}"),
        Obstacle::EnvCell => format!("the floor and walls of {cell}"),
        Obstacle::Shell => format!("the building on {cell}"),
        Obstacle::Owner(key, _) => key.to_string(),
    }
}

/// What the tests of one obstacle came to, leaving out those that were clear.
pub fn tallies(tested: &ObstacleTests) -> String {
    let mut said = Vec::new();
    let is_far = |tally: &Tally| tally.result == Tested::PassedOver(PassedOver::OutOfTouch);
    let telling = |tally: &&Tally| match tally.effect() {
        Effect::Hit => true,
        Effect::PassedOver => !is_far(tally) || tested.tallies.iter().all(is_far),
        Effect::Ground | Effect::Clear => false,
    };
    for tally in tested.tallies.iter().filter(telling) {
        let shape = tally.shape.map(|shape| format!("shape {shape} ")).unwrap_or_default();
        let phrase = format!("{shape}{}", result(tally.result));
        if !said.contains(&phrase) {
            said.push(phrase);
        }
    }
    let tests = tested
        .tallies
        .iter()
        .filter(|tally| tally.result.pass().is_some())
        .map(|tally| tally.count);
    let tests = Some(tests.sum()).filter(|&tests| tests > 0);
    let said = [Some(listed(&said, 4)), tests.map(|tests| counted(tests, "test"))];
    said.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
}

fn result(result: Tested) -> &'static str {
    match result {
        Tested::Answered(Pass::Placement, _) => "overlapped it",
        Tested::Answered(_, TransitionState::Slid) => "turned it aside",
        Tested::Answered(_, TransitionState::Adjusted) => "moved it",
        Tested::Answered(..) => "blocked it",
        Tested::PassedOver(PassedOver::OutOfTouch) => "out of touch",
        Tested::PassedOver(PassedOver::IgnoresCollisions) => "ethereal, and ignores collisions",
        Tested::PassedOver(PassedOver::Intangible) => "intangible, so no ground to stand on",
        Tested::PassedOver(PassedOver::FellowPlayer) => "a fellow player",
        Tested::PassedOver(PassedOver::Missile) => "a missile, which blocks nobody",
        Tested::PassedOver(PassedOver::NotTheTarget) => "not the missile's target",
        Tested::PassedOver(PassedOver::PrimitiveUnderFlag) => {
            "skipped under HAS_PHYSICS_BSP (query-dispatch=flag)"
        }
        Tested::PassedOver(PassedOver::ReachFilter) => "cut by the reach filter",
    }
}

/// `its origin is 0.25 m outside 0xA9B40101, in 0xA9B40103`
pub fn stray(Stray { region, distance }: Stray, cell: CellId) -> String {
    let place = match region {
        Region::Cell(other) => format!("in {other}"),
        Region::UnderGround => "under the ground".to_owned(),
        Region::NoCell => "inside a wall or beyond every room".to_owned(),
    };
    format!("its origin is at least {distance:.2} m outside its cell {cell}, {place}")
}
