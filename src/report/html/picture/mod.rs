//! Gathers what the visual report draws, by replaying a capture up to each change.
//!
//! Nothing here knows how a scene is drawn. What a side did not report is left out and noted.

mod atlas;
mod compose;
mod plain;
mod scene_replay;

use std::borrow::Borrow;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;

pub use self::atlas::atlas;
use self::scene_replay::SceneData;
use super::scene::{Scene, Scenes, Topic};
use crate::analysis::explain::{Explanation, Question};
use crate::diff::verdict::CaptureResult;
use crate::diff::{CellsChange, ChangedOwner, MovesChange};
use crate::engine::Build;
use crate::replay::spool::Spool;
use crate::snapshot::EventStamp;

/// One of the two things that were compared.
pub struct ComparedSide {
    name: String,
    /// Only a rule set can be looked into.
    rules: Option<Rules>,
}

impl ComparedSide {
    /// A baseline or a file.
    pub fn saved(name: &str) -> Self {
        Self { name: name.to_owned(), rules: None }
    }
}

impl From<&Build> for ComparedSide {
    fn from(build: &Build) -> Self {
        Self { name: build.to_string(), rules: build.rules() }
    }
}

/// A scene that is wanted.
#[derive(Clone, Copy)]
struct Request<'a> {
    owner: OwnerKey,
    when: EventStamp,
    topic: Topic,
    /// What the sides reported, for those that cannot be looked into.
    changed: Option<&'a ChangedOwner>,
    cells: Option<&'a CellsChange>,
}

impl<'a> Request<'a> {
    /// The scenes that show how the owners changed. With a capture, one of cells has the shapes.
    fn of_changes(result: &'a CaptureResult, has_capture: bool) -> Vec<Self> {
        let mut requests = Vec::new();
        for changed in result.finding().into_iter().flat_map(|found| &found.diff.changed) {
            let mut want = |topic, when, cells| {
                let (owner, changed) = (changed.owner, Some(changed));
                requests.push(Self { owner, when, topic, changed, cells });
            };
            let emptied = changed.emptied.iter().filter(|_| changed.emptied != changed.cells);
            for change in changed.cells.iter().chain(emptied) {
                want(Topic::Cells, change.when, Some(change));
            }
            let shapes = changed.shapes.first().map(|change| change.when);
            if let Some(when) = shapes.or(changed.presence.map(|change| change.when))
                && !(has_capture && changed.cells.as_ref().is_some_and(|cells| cells.when == when))
            {
                want(Topic::Shapes, when, None);
            }
            for (topic, steps) in [
                (Topic::Placement, &changed.placements),
                (Topic::Walk, &changed.moves),
                (Topic::Tick, &changed.ticks),
            ] {
                steps.iter().for_each(|steps| want(topic, steps.when(), None));
            }
        }
        requests
    }

    fn moves(&self) -> Option<&'a MovesChange> {
        match self.topic {
            Topic::Walk => self.changed?.moves.as_ref(),
            Topic::Placement => self.changed?.placements.as_ref(),
            Topic::Tick => self.changed?.ticks.as_ref(),
            Topic::Cells | Topic::Shapes => None,
        }
    }
}

/// The scenes of a capture's changed owners. Only if there are any are `events` asked for.
pub fn of_capture<S: Borrow<Spool>>(
    result: &CaptureResult,
    compared: &[ComparedSide; 2],
    world: &World,
    events: impl FnOnce() -> Result<S>,
) -> Scenes {
    match Request::of_changes(result, true) {
        requests if requests.is_empty() => Scenes::new(),
        requests => replayed(world, events(), compared, &requests),
    }
}

/// The same for two files that were compared with no capture.
pub fn of_files(result: &CaptureResult, names: [&str; 2]) -> Scenes {
    let why = "The files were compared without a capture. Any rooms, ground and polygons are from \
               the world that this command was given.";
    reported(&names.map(ComparedSide::saved), &Request::of_changes(result, false), why)
}

/// The scenes as a replay of `events` shows them. If that fails they hold what the sides reported,
/// and say so: a picture never changes a verdict.
fn replayed(
    world: &World,
    events: Result<impl Borrow<Spool>>,
    compared: &[ComparedSide; 2],
    requests: &[Request],
) -> Scenes {
    match events.and_then(|events| scene_replay::watch(world, events.borrow(), compared, requests))
    {
        Ok(data) => scenes(compared, requests, data, None),
        Err(error) => reported(compared, requests, &format!("The replay failed: {error:#}.")),
    }
}

/// The owner as it is explained, and its step if it took one then. A lone build is both sides.
pub fn explained(world: &World, events: Spool, explanation: &Explanation) -> Vec<Scene> {
    let Explanation { question: Question { owner, cell, .. }, at, ref by_build, .. } = *explanation;
    let compared = [&by_build[0], &by_build[by_build.len() - 1]].map(|explained| ComparedSide {
        name: explained.build.clone(),
        rules: Some(explained.rules),
    });
    let when = EventStamp { at: Some(at), count: None };
    let request = |topic| Request { owner, when, topic, changed: None, cells: None };
    let mut steps = by_build.iter().filter_map(|explained| explained.step.as_ref());
    let walk = steps
        .find(|step| OwnerKey::from(step.mover) == owner)
        .map(|step| request(step.kind.into()));
    let requests: Vec<_> = walk.into_iter().chain([request(Topic::Cells)]).collect();
    let mut scenes =
        replayed(world, Ok(events), &compared, &requests).remove(&owner).unwrap_or_default();
    scenes.iter_mut().for_each(|scene| scene.around.extend(cell));
    scenes
}

/// The scenes from what the sides reported and nothing else. `why` is a sentence.
fn reported(compared: &[ComparedSide; 2], requests: &[Request], why: &str) -> Scenes {
    scenes(compared, requests, requests.iter().map(|_| SceneData::default()).collect(), Some(why))
}

fn scenes(
    compared: &[ComparedSide; 2],
    requests: &[Request],
    data: Vec<SceneData>,
    note: Option<&str>,
) -> Scenes {
    let mut scenes = Scenes::new();
    for (request, data) in requests.iter().zip(data) {
        let mut scene = compose::scene(request, compared, &data);
        scene.notes.extend(note.map(str::to_owned));
        scenes.entry(request.owner).or_default().push(scene);
    }
    scenes
}
