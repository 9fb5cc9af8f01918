//! The decisions at which two rule sets diverge over one owner.

use floodmark_physics::id::CellId;
use floodmark_physics::results::{Route, StepKind};
use floodmark_physics::rules::{AfterStep, Switch, SwitchId};
use floodmark_physics::shapes::CollisionShapes;
use floodmark_physics::watch::{NotListedReason, PassedOver, Tested};

use super::state::OwnerState;
use super::step::{ExplainedStep, ObstacleTests};
use super::{BuildExplanation, same_shapes};
use crate::diff::Tolerance;

#[derive(Debug, Clone)]
pub struct Divergence {
    pub stage: Stage,
    /// Those of the switches that differ which bear on this stage.
    pub switches: Vec<&'static Switch>,
}

/// In the order in which the physics decides them.
#[derive(Debug, Clone)]
pub enum Stage {
    /// Only one side has the owner.
    Presence,
    Shapes,
    /// The first obstacle to which the step answers otherwise, if it is down to one.
    Step(StepKind, Option<ObstacleTests>),
    /// An earlier step left it elsewhere.
    Place,
    Route,
    /// The same route, from other spheres or boxes.
    Volumes,
    /// The first cell of either walk that the other lacks.
    Cell(CellId),
}

pub(super) fn divergences(sides: [&BuildExplanation; 2], tolerance: Tolerance) -> Vec<Divergence> {
    let differing = || sides[0].rules.differences(sides[1].rules);
    let named = |ids: &[SwitchId]| -> Vec<_> {
        differing().filter(|switch| ids.contains(&switch.id)).collect()
    };
    let [Some(before), Some(after)] = sides.map(|side| side.state.as_ref()) else {
        return vec![Divergence {
            stage: Stage::Presence,
            switches: named(&[SwitchId::OutdoorSeed]),
        }];
    };
    // The switches that change a side's form when they alone take the other side's value.
    let shaping = |same: &dyn Fn(&CollisionShapes, &CollisionShapes) -> bool| {
        let changes = |switch: &Switch, own: usize, state: &OwnerState| {
            let rules = switch.set(sides[own].rules, switch.value(&sides[1 - own].rules).name);
            let owner = &state.owner;
            rules.is_some_and(|rules| {
                !same(&CollisionShapes::new(&owner.part_array, &rules), &owner.collision)
            })
        };
        differing()
            .filter(|switch| changes(switch, 0, before) || changes(switch, 1, after))
            .collect()
    };

    let mut divergences = Vec::new();
    let mut part = |stage, switches| divergences.push(Divergence { stage, switches });
    let alike =
        |a: &CollisionShapes, b: &CollisionShapes| same_shapes(&a.shapes, &b.shapes, tolerance);
    if !alike(&before.owner.collision, &after.owner.collision) {
        part(Stage::Shapes, shaping(&alike));
    }
    let steps = sides[0].step.as_ref().zip(sides[1].step.as_ref());
    let steps = steps.filter(|(a, b)| tolerance.step_difference(&a.moved, &b.moved).is_some());
    if let Some((one, other)) = steps {
        let obstacle = first_obstacle([one, other]);
        let obstacles =
            obstacle.iter().flat_map(|met| [one, other].map(|step| step.tests_like(met)));
        let skipping = obstacles.flatten().flat_map(|met| &met.tallies).filter_map(|tally| {
            match tally.result {
                Tested::PassedOver(PassedOver::ReachFilter) => Some(SwitchId::Reach),
                Tested::PassedOver(PassedOver::PrimitiveUnderFlag) => Some(SwitchId::QueryDispatch),
                _ => None,
            }
        });
        let switches = named(&skipping.collect::<Vec<_>>());
        part(Stage::Step(one.kind, obstacle), switches);
    }
    let has_moved = steps.is_some_and(|(step, _)| before.owner.key == step.mover.into());
    let is_together = (before.owner.place().zip(after.owner.place()))
        .map_or(before.owner.cell == after.owner.cell, |(a, b)| {
            a.cell == b.cell && tolerance.same_point(a.origin, b.origin)
        });
    if !is_together && !has_moved {
        part(Stage::Place, Vec::new());
    }
    let routes = [before, after].map(|side| side.flood.as_ref().map(|flood| flood.route));
    let is_carried = routes.map(|route| route == Some(Route::Carried));
    match routes {
        [None, _] | [_, None] => {}
        _ if is_carried == [true; 2] => {}
        _ if is_carried.contains(&true) => {
            // Either switch can keep the other side from carrying its cells.
            let flooded = if is_carried[0] { after } else { before };
            let mut switches: Vec<_> = shaping(&|a, b| a.flag == b.flag);
            switches.retain(|_| flooded.owner.collision.flag);
            if sides[usize::from(is_carried[0])].rules.after_step == AfterStep::Reflood {
                switches.extend(named(&[SwitchId::AfterStep]));
            }
            part(Stage::Route, switches);
        }
        [one, other] if one != other => part(Stage::Route, shaping(&|a, b| a.route == b.route)),
        _ if before.owner.collision.volumes != after.owner.collision.volumes => {
            part(Stage::Volumes, shaping(&|a, b| a.volumes == b.volumes));
        }
        _ => {}
    }
    let only = |own: &OwnerState, other: &OwnerState| {
        own.listed().enumerate().find(|&(_, cell)| other.listed().all(|listed| listed != cell))
    };
    if let Some((_, cell)) = only(before, after).into_iter().chain(only(after, before)).min() {
        let either = |why| [before, after].iter().any(|side| side.withheld == Some(why));
        let switches = match divergences.is_empty() {
            _ if either(NotListedReason::Hidden) => named(&[SwitchId::Hidden]),
            _ if either(NotListedReason::AsSent) && before.withheld != after.withheld => {
                named(&[SwitchId::AfterStep])
            }
            // These two switches play no part in a step's own cell list.
            true if is_carried != [true; 2] => named(&[SwitchId::Walk, SwitchId::OutdoorSeed]),
            _ => Vec::new(),
        };
        divergences.push(Divergence { stage: Stage::Cell(cell), switches });
    }
    divergences
}

/// The first obstacle that hinders one move and does less to the other.
fn first_obstacle(steps: [&ExplainedStep; 2]) -> Option<ObstacleTests> {
    let blocker = |side: usize, n| steps[side].blockers.get(n).map(|&i| &steps[side].obstacles[i]);
    let longest = steps[0].blockers.len().max(steps[1].blockers.len());
    let is_felt_less = |side: usize, tested: &ObstacleTests| {
        steps[1 - side].tests_like(tested).is_none_or(|other| other.effect() > tested.effect())
    };
    (0..longest)
        .flat_map(|n| [0, 1].map(|side| blocker(side, n).filter(|one| is_felt_less(side, one))))
        .flatten()
        .next()
        .cloned()
}
