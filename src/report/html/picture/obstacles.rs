//! What is around a step that has just been taken, and which of it each side met.

use std::iter::zip;

use floodmark_physics::event::{Event, Place};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::{Moved, Unknown};
use floodmark_physics::watch::{Encounter, Obstacle};
use floodmark_physics::{Owner, PosedShape, Space};
use rustc_hash::FxHashMap;

use super::scene_replay::{Placed, shapes_of};
use super::watcher::SceneWatcher;
use super::{ComparedSide, Request, plain};
use crate::analysis::explain::step::{Effect, Tally};
use crate::analysis::explain::words;
use crate::diff::describe;
use crate::replay::RuleSetRun;
use crate::report::html::scene::{Outcome, Role, Solid, Who};
use crate::support::text::printable;

/// So many owners are drawn, or all that were met if those are more.
const MOST_OWNERS: usize = 6;
/// Metres from the end of a step to the bounds of an owner that is drawn though it was not met.
const REACH: f32 = 2.0;

/// The names that live objects have now. Untrusted text.
#[derive(Default)]
pub struct Names(FxHashMap<OwnerKey, String>);

impl Names {
    pub fn follow(&mut self, event: &Event) {
        match event {
            Event::Spawn(spawn) if let Some(name) = &spawn.name => {
                self.0.insert(spawn.id.into(), name.clone())
            }
            Event::Spawn(spawn) => self.0.remove(&spawn.id.into()),
            Event::Despawn(id) => self.0.remove(&(*id).into()),
            _ => None,
        };
    }
}

#[derive(Default)]
pub struct Surroundings {
    /// Each after its id.
    pub obstacles: Vec<(String, Placed, Who, Role)>,
    /// By side.
    pub outcomes: [Outcome; 2],
}

/// A rule set's run, after its side.
type Run<'a> = (usize, &'a RuleSetRun<'a, SceneWatcher>);
/// An obstacle, with its cell unless it is an owner.
type Thing = (Obstacle, CellId);

impl Surroundings {
    pub fn of(
        request: &Request,
        compared: &[ComparedSide; 2],
        runs: &[Run],
        names: &Names,
    ) -> Self {
        let reported = [0, 1].map(|side| request.reported_steps(side).first().copied());
        let own_run = |side: usize| {
            runs.iter().find(|run| run.0 == side && compared[side].rules.is_some()).map(|run| run.1)
        };
        let met = [0, 1].map(|side| match own_run(side) {
            Some(run) => Some(met_in(run, request.owner)),
            None => reported[side].and_then(met_by_report),
        });
        let is_met =
            |thing: Thing| met.each_ref().map(|met| met.iter().flatten().any(|&one| one == thing));

        let mut obstacles = Vec::new();
        let met_owners = met.iter().flatten().flatten().filter_map(|thing| match thing.0 {
            Obstacle::Owner(key, _) => Some(key),
            _ => None,
        });
        for key in owners(request, runs, met_owners) {
            let Some(owner) = runs.iter().find_map(|run| run.1.space().owner(key)) else {
                continue;
            };
            let model = || describe::model(Some(owner.part_array.model.id), None);
            let label = names.0.get(&key).map_or_else(model, |name| printable(name));
            let role = Role { label, is_met: is_met(of_owner(key)), is_shell: false };
            let sides = by_side(runs, |space| shapes_of(space.owner(key)?));
            obstacles.extend(sides.map(|(at, who)| (key.to_string(), at, who, role.clone())));
        }
        for cell in cells_with_a_shell(runs) {
            let is_met = is_met((Obstacle::Shell, cell));
            let role = Role { label: "building".to_owned(), is_met, is_shell: true };
            let sides = by_side(runs, |space| shell(space, cell));
            obstacles.extend(sides.map(|(at, who)| (format!("on {cell}"), at, who, role.clone())));
        }

        let in_words = |side: usize| {
            let mut said = Vec::from_iter(met[side].as_ref()?.iter().map(|&one| name(one, names)));
            // A report names only the live objects that were hit.
            let has_hit = reported[side].is_some_and(|step| step.collision_normal.is_some());
            if said.is_empty() && has_hit {
                said.push("a surface".to_owned());
            }
            Some(said)
        };
        let outcome = |side: usize| {
            let replayed = own_run(side).and_then(|run| Some(run.answer.as_ref()?.step().1));
            let room = met[side].iter().flatten().find(|thing| thing.0 == Obstacle::EnvCell);
            Outcome {
                has_failed: replayed.or(reported[side]).is_some_and(|step| !step.ok),
                met: in_words(side),
                met_room: room.map(|thing| thing.1),
            }
        };
        Self { obstacles, outcomes: [0, 1].map(outcome) }
    }
}

fn of_owner(key: OwnerKey) -> Thing {
    (Obstacle::Owner(key, None), CellId(0))
}

fn name((obstacle, cell): Thing, names: &Names) -> String {
    let words = words::obstacle(obstacle, cell);
    match obstacle {
        Obstacle::Owner(key, _) if let Some(name) = names.0.get(&key) => {
            format!("{words} {}", describe::name(name))
        }
        _ => words,
    }
}

/// What hindered or carried the mover. Every walk meets the ground, so that and a room's walls
/// count only if nothing else explains a collision.
fn met_in(run: &RuleSetRun<SceneWatcher>, mover: OwnerKey) -> Vec<Thing> {
    let (mut things, mut surface) = (Vec::new(), None);
    for &Encounter { cell, obstacle, result } in &run.space().watcher.encounters {
        let thing = match (obstacle, Tally { shape: None, result, count: 1 }.effect()) {
            (_, Effect::Clear | Effect::PassedOver) => continue,
            (Obstacle::Terrain | Obstacle::EnvCell, effect) => {
                surface = surface.or((effect == Effect::Hit).then_some((obstacle, cell)));
                continue;
            }
            (Obstacle::Owner(key, _), _) => of_owner(key),
            (Obstacle::Shell | Obstacle::Restriction, _) => (obstacle, cell),
        };
        if thing != of_owner(mover) && !things.contains(&thing) {
            things.push(thing);
        }
    }
    let has_hit = run.answer.as_ref().is_some_and(|one| one.step().1.collision_normal.is_some());
    if things.is_empty() && has_hit { Vec::from_iter(surface) } else { things }
}

/// `None` where the result does not tell: one that failed or hit nothing may still have been
/// turned aside or carried.
fn met_by_report(step: &Moved) -> Option<Vec<Thing>> {
    let has_hit = !step.hit.is_empty() || step.collision_normal.is_some();
    (step.ok && has_hit && !step.unknown.contains(Unknown::HIT))
        .then(|| step.hit.iter().map(|&id| of_owner(id.into())).collect())
}

/// Those that were met, and then the nearest that a side lists where the step ends.
fn owners(request: &Request, runs: &[Run], met: impl Iterator<Item = OwnerKey>) -> Vec<OwnerKey> {
    let spaces = || runs.iter().map(|run| run.1.space());
    let replayed = spaces().filter_map(|space| space.owner(request.owner)?.place());
    let reported = (0..2).filter_map(|side| request.reported_ends(side).first().copied());
    let ends: Vec<_> = replayed.chain(reported).collect();
    let mut near: Vec<_> = met.map(|key| (f32::NEG_INFINITY, key)).collect();
    for space in spaces() {
        let mut cells: Vec<_> =
            space.cells(request.owner).chain(ends.iter().map(|end| end.cell)).collect();
        cells.sort_unstable();
        cells.dedup();
        let listed = cells.into_iter().flat_map(|cell| space.listed_in(cell));
        let listed = listed.filter_map(|key| Some((distance(space.owner(key)?, &ends), key)));
        near.extend(listed.filter(|&(distance, key)| distance < REACH && key != request.owner));
    }
    near.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let mut keys = Vec::new();
    for (distance, key) in near {
        if (distance < 0.0 || keys.len() < MOST_OWNERS) && !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}

/// From the bounds of an owner's shapes to the nearest of some places.
fn distance(owner: &Owner, places: &[Place]) -> f32 {
    let Some(cell) = owner.cell else { return f32::INFINITY };
    let to_solid = |solid: PosedShape| {
        let bounds = solid.bounds();
        places.iter().map(move |&place| {
            let point = place.in_frame_of(cell.landblock());
            (bounds.min - point).max(point - bounds.max).max(Vec3::ZERO).length()
        })
    };
    owner.posed_shapes().flat_map(to_solid).fold(f32::INFINITY, f32::min)
}

/// The land cells whose building some side tested the mover against.
fn cells_with_a_shell(runs: &[Run]) -> Vec<CellId> {
    let encounters = runs.iter().flat_map(|run| &run.1.space().watcher.encounters);
    let shells = encounters.filter(|encounter| encounter.obstacle == Obstacle::Shell);
    let mut cells: Vec<_> = shells.map(|encounter| encounter.cell).collect();
    cells.sort_unstable();
    cells.dedup();
    cells
}

fn shell(space: &Space<SceneWatcher>, cell: CellId) -> Option<Placed> {
    let (model, frame, scale) = space.shell_part(cell)?;
    let solids = vec![plain::shell(model, scale)];
    Some(Placed { place: Place::new(cell, frame.origin), rotation: frame.rotation(), solids })
}

/// An obstacle once, or as each side has it if they differ, as a door does in two poses.
fn by_side(
    runs: &[Run],
    find: impl Fn(&Space<SceneWatcher>) -> Option<Placed>,
) -> impl Iterator<Item = (Placed, Who)> {
    let mut sides: Vec<_> = runs.iter().map(|run| find(run.1.space())).collect();
    // An obstacle's bounding spheres are not drawn, so they do not make it two.
    for solid in sides.iter_mut().flatten().flat_map(|placed| &mut placed.solids) {
        if let Solid::Part(.., centre, radius) = solid {
            (*centre, *radius) = Default::default();
        }
    }
    sides.dedup();
    let who: &[_] = if sides.len() == 1 { &[Who::Both] } else { &[Who::Before, Who::After] };
    zip(sides, who).filter_map(|(placed, &who)| Some((placed?, who)))
}
