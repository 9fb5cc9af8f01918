//! What one rule set has made of an owner at one moment, and which switches chose it.

use std::collections::BTreeSet;

use floodmark_physics::event::Place;
use floodmark_physics::geometry::{Aabb, Sphere};
use floodmark_physics::id::{CellId, ModelId, OwnerKey};
use floodmark_physics::results::Route;
use floodmark_physics::rules::{SWITCHES, Switch, SwitchId};
use floodmark_physics::shapes::{CollisionShapes, PartBox, Reason, Volumes};
use floodmark_physics::watch::{Decision, NotListedReason};
use floodmark_physics::{Owner, Rules, Stray};

use super::decision_recorder::{FailedPlacement, WatchedRun};
use super::walk::{CellFinding, Walk};
use crate::analysis::listing::stray;
use crate::replay::{FloodSource, LastFlood};

#[derive(Debug, Clone)]
pub struct OwnerState {
    pub owner: Owner,
    /// Cells that its collision geometry reaches and that do not list it.
    pub uncovered: Vec<CellId>,
    /// Where its origin is, if not in its cell.
    pub stray: Option<Stray>,
    pub shapes_chosen_by: Vec<&'static Switch>,
    pub flood: Option<ExplainedFlood>,
    pub withheld: Option<NotListedReason>,
    /// If that is how its last pose was to come about.
    pub failed_placement: Option<FailedPlacement>,
    /// The cells that list it in the order of the walk, then others, nearest first.
    pub findings: Vec<CellFinding>,
    /// The exit that came closest, if the walk took none.
    pub missed_exit: Option<Decision>,
}

/// An owner's last flood.
#[derive(Debug, Clone)]
pub struct ExplainedFlood {
    pub at: u64,
    pub route: Route,
    /// `None` for a carried flood, which its shapes play no part in.
    pub reason: Option<Reason>,
    pub chosen_by: Vec<&'static Switch>,
    pub volumes: Vec<Volume>,
    /// A flood now would start from other volumes.
    pub is_stale: bool,
}

/// What a flood measured, in the frame of the owner's landblock.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Volume {
    Sphere(Sphere),
    Part { slot: usize, model: ModelId, bounds: Aabb },
}

impl OwnerState {
    /// `wanted` are cells to account for even if no test was about them.
    pub(super) fn new(side: &WatchedRun, key: OwnerKey, wanted: &[CellId]) -> Option<Self> {
        let (space, flood_log, walk) = (side.space(), side.flood_log(key), Walk::new(side, key));
        let (owner, rules) = (space.owner(key)?, space.rules());
        let listed: Vec<_> = space.cells(key).collect();
        let mut uncovered = space.cells_reached(key);
        uncovered.retain(|cell| !listed.contains(cell));

        let others = walk.cells_tested().chain(uncovered.iter().chain(wanted).copied());
        let others: BTreeSet<_> = others.filter(|cell| !listed.contains(cell)).collect();
        let mut missed: Vec<_> = others.into_iter().map(|cell| walk.finding(cell)).collect();
        let shortfall = |finding: &CellFinding| finding.margin().map_or(0.0, f32::abs);
        missed.sort_by(|a, b| shortfall(a).total_cmp(&shortfall(b)));

        let emission: &[_] = if key.is_live() { &[SwitchId::Emission] } else { &[] };
        Some(Self {
            shapes_chosen_by: chosen_by(emission, owner, rules, |a, b| a.shapes == b.shapes),
            flood: side.last_flood(key).map(|last| ExplainedFlood::new(last, owner, rules)),
            withheld: flood_log.withheld,
            failed_placement: side.failed_placement(key),
            findings: listed.iter().map(|&cell| walk.finding(cell)).chain(missed).collect(),
            missed_exit: walk.exit().filter(|exit| !exit.passed),
            uncovered,
            stray: stray(space, owner, owner.route() == Route::Carried),
            owner: owner.clone(),
        })
    }

    pub fn finding(&self, cell: CellId) -> Option<&CellFinding> {
        self.findings.iter().find(|finding| finding.cell == cell)
    }

    pub fn listed(&self) -> impl Iterator<Item = CellId> {
        self.findings.iter().filter(|finding| finding.is_listed).map(|finding| finding.cell)
    }
}

impl ExplainedFlood {
    fn new(last: &LastFlood, now: &Owner, rules: &Rules) -> Self {
        match &last.source {
            FloodSource::Volumes(then) => Self::of_volumes(last, then, now, rules),
            FloodSource::Carried { seed, body } => Self::carried(last.at, *seed, body, now, rules),
        }
    }

    fn carried(at: u64, seed: CellId, body: &[Sphere], now: &Owner, rules: &Rules) -> Self {
        let home = now.cell.unwrap_or(seed).landblock();
        let sphere = |sphere: &Sphere| {
            Volume::Sphere(Sphere {
                centre: Place::new(seed, sphere.centre).in_frame_of(home),
                ..*sphere
            })
        };
        Self {
            at,
            route: Route::Carried,
            reason: None,
            chosen_by: chosen_by(&[SwitchId::AfterStep], now, rules, |a, b| a.flag == b.flag),
            volumes: body.iter().map(sphere).collect(),
            is_stale: false,
        }
    }

    fn of_volumes(last: &LastFlood, then: &Owner, now: &Owner, rules: &Rules) -> Self {
        let CollisionShapes { route, reason, ref volumes, .. } = then.collision;
        let deciding: &[_] = match reason {
            Reason::BspFirst | Reason::BspOnly => &[SwitchId::Priority, SwitchId::BspFlood],
            Reason::Cylspheres => &[SwitchId::Priority],
            Reason::Fallback if then.key.is_live() => &[SwitchId::LiveFallback],
            Reason::Fallback => &[SwitchId::StaticFallback],
            Reason::Shapeless => &[SwitchId::Shapeless],
            Reason::Emitter => &[SwitchId::Walk],
            Reason::Marker => &[SwitchId::Markers],
        };
        let sphere = |sphere: &Sphere| {
            Volume::Sphere(Sphere { centre: then.frame.to_outer(sphere.centre), ..*sphere })
        };
        let part = |(part, (slot, model)): (&PartBox, _)| Volume::Part {
            slot,
            model,
            bounds: part.frame(&then.frame).refit(&part.bounds),
        };
        let mut switches = chosen_by(deciding, then, rules, |a, b| a.volumes == b.volumes);
        let could_carry = last.follows_step
            && !then.collision.flag
            && matches!(volumes, Volumes::Spheres(_) | Volumes::Boxes(_));
        switches.extend(SWITCHES.iter().filter(|one| could_carry && one.id == SwitchId::AfterStep));
        Self {
            at: last.at,
            route,
            reason: Some(reason),
            chosen_by: switches,
            volumes: match volumes {
                Volumes::Spheres(spheres) => spheres.iter().map(sphere).collect(),
                Volumes::Boxes(parts) => {
                    parts.iter().zip(then.part_array.part_models(rules)).map(part).collect()
                }
                Volumes::OwnCell | Volumes::None => Vec::new(),
            },
            is_stale: *volumes != now.collision.volumes
                || (now.cell.is_some() && then.frame.rotation() != now.frame.rotation()),
        }
    }
}

/// The named switches, then each other one that has a value under which the form is not `same`.
fn chosen_by(
    ids: &[SwitchId],
    owner: &Owner,
    rules: &Rules,
    same: fn(&CollisionShapes, &CollisionShapes) -> bool,
) -> Vec<&'static Switch> {
    let (named, others): (Vec<_>, Vec<_>) =
        SWITCHES.iter().partition(|switch| ids.contains(&switch.id));
    let matters = |switch: &&Switch| {
        let mut changed = switch.values.iter().filter_map(|value| switch.set(*rules, value.name));
        changed.any(|changed| {
            !same(&CollisionShapes::new(&owner.part_array, &changed), &owner.collision)
        })
    };
    named.into_iter().chain(others.into_iter().filter(matters)).collect()
}
