//! The decisions at which two rule sets part over one owner.

use floodmark_physics::id::CellId;
use floodmark_physics::results::StepKind;
use floodmark_physics::rules::{Switch, SwitchId};
use floodmark_physics::shapes::CollisionShapes;
use floodmark_physics::watch::{NotListedReason, PassedOver, Tested};

use super::standing::Standing;
use super::step::{Meeting, Step};
use super::{Account, same_shapes};
use crate::diff::Tolerance;

#[derive(Debug, Clone)]
pub struct Parting {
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
    Step(StepKind, Option<Meeting>),
    /// An earlier move or search left it elsewhere.
    Place,
    Route,
    /// The same route, from other spheres or boxes.
    Volumes,
    /// The first cell of either walk that the other lacks.
    Cell(CellId),
}

pub(super) fn partings(sides: [&Account; 2], tolerance: Tolerance) -> Vec<Parting> {
    let differing = || sides[0].rules.differences(sides[1].rules);
    let named = |ids: &[SwitchId]| differing().filter(|switch| ids.contains(&switch.id)).collect();
    let [Some(before), Some(after)] = sides.map(|side| side.standing.as_ref()) else {
        return vec![Parting { stage: Stage::Presence, switches: named(&[SwitchId::OutdoorSeed]) }];
    };
    // The switches that change a side's form when they alone take the other side's value.
    let shaping = |same: &dyn Fn(&CollisionShapes, &CollisionShapes) -> bool| {
        let changes = |switch: &Switch, own: usize, standing: &Standing| {
            let rules = switch.set(sides[own].rules, switch.value(&sides[1 - own].rules).name);
            let owner = &standing.owner;
            rules
                .is_some_and(|rules| !same(&CollisionShapes::new(&owner.look, &rules), &owner.form))
        };
        differing()
            .filter(|switch| changes(switch, 0, before) || changes(switch, 1, after))
            .collect()
    };

    let mut partings = Vec::new();
    let mut part = |stage, switches| partings.push(Parting { stage, switches });
    let alike =
        |a: &CollisionShapes, b: &CollisionShapes| same_shapes(&a.shapes, &b.shapes, tolerance);
    if !alike(&before.owner.form, &after.owner.form) {
        part(Stage::Shapes, shaping(&alike));
    }
    let steps = sides[0].step.as_ref().zip(sides[1].step.as_ref());
    let steps = steps.filter(|(a, b)| tolerance.step_difference(&a.moved, &b.moved).is_some());
    if let Some((one, other)) = steps {
        let obstacle = first_obstacle([one, other]);
        let meetings =
            obstacle.iter().flat_map(|met| [one, other].map(|step| step.meeting_like(met)));
        let skipping = meetings.flatten().flat_map(|met| &met.tallies).filter_map(|tally| {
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
    if let (Some(one), Some(other)) = (&before.flood, &after.flood) {
        if one.route != other.route {
            part(Stage::Route, shaping(&|a, b| a.route == b.route));
        } else if before.owner.form.volumes != after.owner.form.volumes {
            part(Stage::Volumes, shaping(&|a, b| a.volumes == b.volumes));
        }
    }
    let only = |own: &Standing, other: &Standing| {
        own.listed().enumerate().find(|&(_, cell)| other.listed().all(|listed| listed != cell))
    };
    if let Some((_, cell)) = only(before, after).into_iter().chain(only(after, before)).min() {
        let is_hidden =
            [before, after].iter().any(|side| side.withheld == Some(NotListedReason::Hidden));
        let switches = match partings.is_empty() {
            _ if is_hidden => named(&[SwitchId::Hidden]),
            true => named(&[SwitchId::Walk, SwitchId::OutdoorSeed]),
            false => Vec::new(),
        };
        partings.push(Parting { stage: Stage::Cell(cell), switches });
    }
    partings
}

/// The first obstacle that objects to one move and does less to the other.
fn first_obstacle(steps: [&Step; 2]) -> Option<Meeting> {
    let objector = |side: usize, n| steps[side].objectors.get(n).map(|&i| &steps[side].meetings[i]);
    let longest = steps[0].objectors.len().max(steps[1].objectors.len());
    let is_felt_less = |side: usize, meeting: &Meeting| {
        steps[1 - side].meeting_like(meeting).is_none_or(|other| other.effect() > meeting.effect())
    };
    (0..longest)
        .flat_map(|n| [0, 1].map(|side| objector(side, n).filter(|one| is_felt_less(side, one))))
        .flatten()
        .next()
        .cloned()
}
