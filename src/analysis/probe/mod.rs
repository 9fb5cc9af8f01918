//! Walks a human at one owner from every side, to show where it blocks.
//!
//! The walks are ordinary events, so any build can take them and they can be saved as a trace.

mod course;
mod ending;
pub mod report;
mod sides;

use std::io::Write;

use anyhow::{Context, Result, ensure};
use floodmark_physics::event::{Event, Place, Prepared, Traits};
use floodmark_physics::id::{ModelId, ObjectId, OwnerKey};
use floodmark_physics::results::Moved;
use floodmark_physics::world::World;
use floodmark_physics::{Owner, Rules, Simulation};
use rustc_hash::FxHashSet;

pub use self::course::Approach;
use self::course::{Course, WalkLine};
pub use self::ending::{Ending, Passage};
use super::explain::words;
use super::listing::stray;
use crate::capture::{Header, Item, Notes, trace};
use crate::engine::Build;
use crate::observation::{Fact, Observation};
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;
use crate::replay::{self, Cursor, Listener};

/// Live objects within this many metres of the owner stay, since they may be in the way.
const NEARBY: f32 = 60.0;
/// Builds end a walk alike if its lengths are within this many metres.
const TOLERANCE: f32 = 0.001;

/// The loads are among a probe's events.
fn header() -> Header {
    Header { explicit_landblocks: true, ..Header::default() }
}

/// The surroundings of an owner at one moment, and the walks at it.
pub struct Probe {
    pub owner: OwnerKey,
    pub model: ModelId,
    /// The event after which the walks are made.
    pub at: u64,
    /// The live objects that would have been in the way.
    pub left_out: Vec<ObjectId>,
    /// Where its origin is, in words, if not in its cell.
    pub astray: Option<String>,
    course: Course,
    /// The part of the capture that made the surroundings, then the walks.
    events: Vec<Event>,
}

/// One walk, under each build.
pub struct Row {
    pub approach: Approach,
    /// Its line, and how it ends. `None` where a human has no room to stand.
    pub walk: Option<(WalkLine, Vec<Ending>)>,
}

impl Row {
    pub fn differs(&self) -> bool {
        matches!(self.walk.as_ref().map(|walk| &walk.1[..]), Some([a, b]) if !a.is_like(b, TOLERANCE))
    }
}

/// The last event after which the owner is in the world.
fn last_seen(rerun: Rerun, owner: OwnerKey) -> Result<Option<u64>> {
    let (mut cursor, mut last) = (Cursor::new(rerun, &[Rules::RETAIL]), None);
    while let Some(prepared) = cursor.step()? {
        if cursor.space().owner(owner).is_some_and(|owner| owner.cell.is_some()) {
            last = Some(prepared.at);
        }
    }
    Ok(last)
}

/// A replay to its end, and its events without the marks.
fn lead_up(rerun: Rerun) -> Result<(Cursor, Vec<Event>)> {
    let (mut cursor, mut events) = (Cursor::new(rerun, &[Rules::RETAIL]), Vec::new());
    while let Some(Prepared { event, .. }) = cursor.step()? {
        events.extend(Some(event).filter(|event| !matches!(event, Event::Mark(_))));
    }
    Ok((cursor, events))
}

/// The walks as they would be with no other live object, and those objects that are in their way.
fn lay_out(
    world: &World,
    core: &mut Simulation,
    owner: &Owner,
    walker: ObjectId,
) -> Result<(Course, Vec<ObjectId>)> {
    let among_others = Course::lay_out(world, core, owner, walker)?;
    let other = |one: &Owner| match one.key {
        OwnerKey::Live(id) if one.key != owner.key && id != walker => Some((id, one.clone())),
        _ => None,
    };
    let mut others: Vec<_> = core.space.owners().filter_map(other).collect();
    others.sort_by_key(|other| other.0);
    others.iter().for_each(|other| core.space.despawn(other.0));
    let alone = Course::lay_out(world, core, owner, walker)?;
    // Others may be the ground, as a bridge is.
    if alone.lines().count() < among_others.lines().count() {
        return Ok((among_others, Vec::new()));
    }
    others.retain(|other| alone.is_hindered_by(&other.1));
    Ok((alone, others.into_iter().map(|other| other.0).collect()))
}

impl Probe {
    /// `at` defaults to the last moment at which the owner is in the world.
    ///
    /// # Errors
    /// If it is not in the world then, or a human has no room on any side of it.
    pub fn new(world: &World, spool: &Spool, key: OwnerKey, at: Option<u64>) -> Result<Self> {
        let absent = || {
            let when = at.map_or("at any event".to_owned(), |at| format!("after event {at}"));
            format!("{key} is not in the world {when}; the command `owners` lists those that are")
        };
        let whole = Rerun::whole(world, spool);
        let at = at.map_or_else(|| last_seen(whole, key)?.with_context(absent), Ok)?;
        let mut everything = Cursor::new(whole, &[Rules::RETAIL]);
        everything.advance_to(at)?;
        let owner = everything.space().owner(key).cloned().with_context(absent)?;
        let home = owner.place().with_context(absent)?;

        // Creatures come and go, and would only stand in the way.
        let stays = |other: &&Owner| {
            let is_near = |place: Place| {
                place.in_frame_of(home.cell.landblock()).distance(home.origin) < NEARBY
            };
            let is_fixture = !other.traits.intersects(Traits::CREATURE | Traits::PLAYER);
            other.key == key || (is_fixture && other.place().is_some_and(is_near))
        };
        let kept: FxHashSet<_> =
            everything.space().owners().filter(stays).map(|other| other.key).collect();
        let (mut surroundings, mut events) =
            lead_up(Rerun { objects: Some(&kept), until: at, ..whole })?;
        // Unless they made the owner what it is, as one does who stands in a door that closes.
        let condition = |owner: &Owner| (owner.place(), owner.part_array.state);
        if surroundings.space().owner(key).map(condition) != Some(condition(&owner)) {
            (surroundings, events) = lead_up(Rerun { until: at, ..whole })?;
            let core = &mut surroundings.runs[0].core;
            for other in core.owners().into_iter().filter(|other| !kept.contains(other)) {
                if let OwnerKey::Live(id) = other {
                    core.perform(&Event::Despawn(id))?;
                    events.push(Event::Despawn(id));
                }
            }
        }

        let walker = (0..=0x5FFF_FFFF)
            .rev()
            .map(ObjectId)
            .find(|&id| !kept.contains(&id.into()))
            .unwrap_or_default();
        let core = &mut surroundings.runs[0].core;
        let (course, left_out) = lay_out(world, core, &owner, walker)?;
        let astray = stray(&core.space, &owner, false).map(|stray| words::stray(stray, home.cell));
        ensure!(
            course.lines().next().is_some(),
            "nothing probed: a human has no ground to stand on around {key}; {}",
            astray.as_deref().unwrap_or("write the walk as a trace instead")
        );
        events.extend(left_out.iter().copied().map(Event::Despawn).chain(course.events()));
        Ok(Self {
            owner: key,
            model: owner.part_array.model.id,
            at,
            left_out,
            astray,
            course,
            events,
        })
    }

    /// Takes each build through the walks.
    ///
    /// # Errors
    /// If a build fails, or does not answer every step.
    pub fn run(
        &self,
        world: &World,
        builds: &[Build],
        options: &replay::Options,
    ) -> Result<Vec<Row>> {
        let mut steps = Steps {
            walker: self.course.walker,
            walks: Vec::new(),
            answers: vec![Vec::new(); builds.len()],
        };
        replay::run(world, builds, options, &mut steps, |sink| {
            sink(Item::Header(header()))?;
            self.events.iter().try_for_each(|event| sink(event.clone().into()))?;
            Ok(Notes::default())
        })?;
        for (build, answers) in builds.iter().zip(&steps.answers) {
            let wanted: usize = steps.walks.iter().sum();
            ensure!(
                answers.len() == wanted,
                "{build} answered {} of the {wanted} steps; a probe needs a build that reports moves",
                answers.len()
            );
        }
        let (mut lengths, mut start) = (steps.walks.into_iter(), 0);
        let rows = self.course.walks.iter().map(|&(approach, line)| {
            let walk = line.map(|line| {
                let range = start..start + lengths.next().unwrap_or_default();
                start = range.end;
                let ending =
                    |answers: &Vec<Moved>| Ending::of(&self.course, &line, &answers[range.clone()]);
                (line, steps.answers.iter().map(ending).collect())
            });
            Row { approach, walk }
        });
        Ok(rows.collect())
    }

    /// Writes the surroundings and the walks as a trace.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        let mut writer = trace::Writer::new(out, header(), &Notes::default())?;
        self.events.iter().try_for_each(|event| writer.event(event, None, None))?;
        writer.finish()?;
        Ok(())
    }
}

/// Gathers the walker's steps.
struct Steps {
    walker: ObjectId,
    /// How many each walk has.
    walks: Vec<usize>,
    /// For each build, those of all walks in turn.
    answers: Vec<Vec<Moved>>,
}

impl Listener for Steps {
    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        match (&prepared.event, self.walks.last_mut()) {
            (Event::Mark(_), _) => self.walks.push(0),
            (Event::Move(_), Some(steps)) => *steps += 1,
            _ => {}
        }
        Ok(())
    }

    fn observation(&mut self, side: usize, observation: Observation) -> Result<()> {
        if let Observation::Fact { owner, fact: Fact::Moved(moved), .. } = observation
            && owner == self.walker.into()
        {
            self.answers[side].push(*moved);
        }
        Ok(())
    }
}
