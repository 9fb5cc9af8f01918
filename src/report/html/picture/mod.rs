//! Gathers what the visual report draws, by replaying a capture up to each change.
//!
//! Nothing here knows how a scene is drawn. What a side did not report is left out and noted.

mod atlas;
mod compose;
mod course;
mod obstacles;
mod plain;
mod request;
mod scene_replay;
mod watcher;

use std::path::Path;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::world::World;

pub use self::atlas::atlas;
use self::request::Request;
use self::scene_replay::SceneData;
use super::listing::Subject;
use super::scene::Scene;
use crate::diff::ChangedOwner;
use crate::engine::Build;
use crate::replay::Runner;
use crate::replay::spool::Spool;

/// One of the things that a picture shows.
#[derive(Clone)]
pub struct ComparedSide {
    pub name: String,
    /// Only a rule set can be looked into.
    pub rules: Option<Rules>,
}

impl ComparedSide {
    /// A baseline, a file or an outside engine.
    pub fn reporting(name: &str) -> Self {
        Self { name: name.to_owned(), rules: None }
    }
}

impl From<&Build> for ComparedSide {
    fn from(build: &Build) -> Self {
        Self { name: build.to_string(), rules: build.rules() }
    }
}

/// Where a capture's events are to be had.
#[derive(Clone, Copy)]
pub enum Events<'a> {
    Kept(&'a Spool),
    /// It is read again, and let go as soon as it has been drawn.
    Read(&'a Runner<'a>, &'a Path),
}

impl Events<'_> {
    fn lend<T>(self, work: impl FnOnce(&Spool) -> Result<T>) -> Result<T> {
        match self {
            Self::Kept(spool) => work(spool),
            Self::Read(runner, path) => work(&runner.spool(path)?.0),
        }
    }
}

/// The scenes of each of these changed owners of one capture.
pub fn of_changes(
    owners: &[&ChangedOwner],
    compared: &[ComparedSide; 2],
    world: &World,
    events: Events,
) -> Vec<Vec<Scene>> {
    let requests = Request::of_changes(owners, true);
    let data = events.lend(|events| scene_replay::watch(world, events, compared, &requests));
    scenes(owners.len(), compared, &requests, data.map_err(failure))
}

/// The same for two files that were compared with no capture.
pub fn of_files(owners: &[&ChangedOwner], names: [&str; 2]) -> Vec<Vec<Scene>> {
    let why = "The files were compared without a capture. Any rooms, ground and polygons are from \
               the world that this command was given.";
    let (compared, requests) =
        (names.map(ComparedSide::reporting), Request::of_changes(owners, false));
    scenes(owners.len(), &compared, &requests, Err(why.to_owned()))
}

/// The scenes of each of these subjects of one capture: its event's step, and then its cells.
pub fn of_subjects(
    subjects: &[&Subject],
    compared: &[ComparedSide; 2],
    world: &World,
    events: Events,
) -> Vec<Vec<Scene>> {
    let mut requests = Request::of_subjects(subjects);
    let data = events.lend(|events| {
        requests.splice(..0, Request::of_steps(subjects, compared, events)?);
        scene_replay::watch(world, events, compared, &requests)
    });
    let mut scenes = scenes(subjects.len(), compared, &requests, data.map_err(failure));
    for (subject, scenes) in subjects.iter().zip(&mut scenes) {
        scenes.iter_mut().for_each(|scene| scene.around.extend(subject.cell));
    }
    for request in requests.iter().filter(|one| one.owner != subjects[one.row].owner) {
        scenes[request.row][0].notes.insert(0, format!("The mover is {}.", request.owner));
    }
    scenes
}

fn failure(error: anyhow::Error) -> String {
    format!("The replay failed: {error:#}.")
}

/// With no data but a sentence on why, the scenes hold what the sides reported, and say so: a
/// picture never changes a verdict.
fn scenes(
    rows: usize,
    compared: &[ComparedSide; 2],
    requests: &[Request],
    data: Result<Vec<SceneData>, String>,
) -> Vec<Vec<Scene>> {
    let (note, mut scenes) = (data.as_ref().err().cloned(), vec![Vec::new(); rows]);
    let mut data = data.unwrap_or_default().into_iter();
    for request in requests {
        let mut scene = compose::scene(request, compared, &data.next().unwrap_or_default());
        scene.notes.extend(note.clone());
        // Most rows have one scene, and a list that grows by itself has room for four.
        scenes[request.row].reserve_exact(1);
        scenes[request.row].push(scene);
    }
    scenes
}
