//! An owner's life through a whole capture, and the moment in it that is most worth explaining.

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::event::{Event, Missing, Prepared};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{Command, OwnerKey, State};
use floodmark_physics::results::{Cells, Shape};
use rustc_hash::FxHashSet;

use super::decision_recorder::{WatchedRun, replay};
use super::{Question, same_shapes};
use crate::replay::rerun::Rerun;

/// An event that changed the owner's state word, shapes or cells on some side, set it going or
/// brought it to rest.
#[derive(Debug, Clone)]
pub struct HistoryEntry {
    pub at: u64,
    pub time: Option<f64>,
    pub event: &'static str,
    pub detail: Option<Detail>,
    /// For each side; `None` while the owner is not there.
    pub sides: Vec<Option<Condition>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    Motion(Command),
    Velocity(Vec3),
    CameToRest,
    /// Ticks that did no more than pose its parts anew, up to event `until`.
    Poses {
        count: u64,
        until: u64,
    },
    /// A step or a position that changed nothing but its cells.
    Travel,
}

impl HistoryEntry {
    /// The last event that it stands for.
    pub fn until(&self) -> u64 {
        match self.detail {
            Some(Detail::Poses { until, .. }) => until,
            _ => self.at,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub state: State,
    pub shapes: Vec<Shape>,
    pub cells: Cells,
}

#[derive(Default)]
pub(super) struct History {
    pub entries: Vec<HistoryEntry>,
    /// What the world lacks for it, under `--allow-missing`.
    pub missing: Option<Missing>,
    pub last_flood: Option<u64>,
    pub last_failed_placement: Option<u64>,
    /// The first event after which the sides' cells or steps differ.
    pub first_difference: Option<u64>,
    pub first_other_shapes: Option<u64>,
    /// On how many sides it is awake.
    awake: usize,
}

impl History {
    pub fn new(rerun: Rerun, rules: &[Rules], question: &Question) -> Result<Self> {
        let mut history = Self::default();
        let note = &mut |prepared: &Prepared, sides: &[WatchedRun]| {
            history.note(prepared, sides, question)
        };
        replay(rerun, rules, &FxHashSet::from_iter([question.owner]), note)?;
        Ok(history)
    }

    fn note(&mut self, prepared: &Prepared, sides: &[WatchedRun], question: &Question) {
        let (&Prepared { at, time, ref event, missing }, key) = (prepared, question.owner);
        let is_own = event.object().map(OwnerKey::Live) == Some(key);
        self.missing = self.missing.or(missing.filter(|_| is_own));
        let condition = |side: &WatchedRun| {
            let owner = side.space().owner(key)?;
            let shapes = owner.collision.shapes.clone();
            Some(Condition {
                state: owner.part_array.state,
                shapes,
                cells: side.space().flood_set(key),
            })
        };
        let now: Vec<_> = sides.iter().map(condition).collect();
        let floods = sides.iter().filter_map(|side| side.last_flood(key));
        self.last_flood = self.last_flood.max(floods.map(|flood| flood.at).max());
        let failures = sides.iter().filter_map(|side| side.failed_placement(key));
        self.last_failed_placement =
            self.last_failed_placement.max(failures.map(|one| one.at).max());

        if let ([before, after], [one, other]) = (&now[..], sides) {
            let (tolerance, both) = (question.tolerance, before.as_ref().zip(after.as_ref()));
            let [own, others] = [one, other].map(|side| Some(side.answer.as_ref()?.step().1));
            let moves = own.zip(others).filter(|_| is_own);
            if both.map_or(before != after, |(a, b)| a.cells != b.cells)
                || moves.is_some_and(|(a, b)| tolerance.step_difference(a, b).is_some())
            {
                self.first_difference.get_or_insert(at);
            }
            if both.is_some_and(|(a, b)| !same_shapes(&a.shapes, &b.shapes, tolerance)) {
                self.first_other_shapes.get_or_insert(at);
            }
        }
        let owners = sides.iter().filter_map(|side| side.space().owner(key));
        let awake = owners.filter(|owner| owner.dynamics.is_awake).count();
        let came_to_rest = awake < std::mem::replace(&mut self.awake, awake);
        let is_there = now.iter().any(Option::is_some);
        let is_changed = self.entries.last().map_or(is_there, |last| last.sides != now);
        let detail = match event {
            _ if !is_own || !is_there => None,
            Event::Motion(motion) => Some(Detail::Motion(motion.command)),
            Event::Velocity(velocity) => Some(Detail::Velocity(velocity.velocity)),
            Event::Tick(_) if came_to_rest => Some(Detail::CameToRest),
            _ if !is_changed => None,
            Event::Tick(_) if self.keeps(&now, |a, b| a.state == b.state && a.cells == b.cells) => {
                Some(Detail::Poses { count: 1, until: at })
            }
            Event::Tick(_) | Event::Move(_) | Event::Position(_)
                if self.keeps(&now, |a, b| a.state == b.state) =>
            {
                Some(Detail::Travel)
            }
            _ => None,
        };
        // A run of ticks stays one entry.
        let is_asked = is_own && question.at == Some(at) && !matches!(event, Event::Tick(_));
        if is_changed || detail.is_some() || (is_asked && is_there) {
            // Only the coming or going of a landblock changes an owner that an event does not name.
            let event = if is_own || event.object().is_none() { event.kind() } else { "load" };
            self.add(HistoryEntry { at, time, event, detail, sides: now });
        }
    }

    /// Whether each side is `alike` now and in the last entry.
    fn keeps(&self, now: &[Option<Condition>], alike: fn(&Condition, &Condition) -> bool) -> bool {
        self.entries.last().is_some_and(|last| {
            std::iter::zip(&last.sides, now).all(|pair| match pair {
                (Some(then), Some(now)) => alike(then, now),
                (then, now) => then == now,
            })
        })
    }

    /// A swing of a door is one entry.
    fn add(&mut self, entry: HistoryEntry) {
        if let Some(Detail::Poses { .. }) = entry.detail
            && let Some(HistoryEntry {
                detail: Some(Detail::Poses { count, until }), sides, ..
            }) = self.entries.last_mut()
        {
            (*count, *until, *sides) = (*count + 1, entry.at, entry.sides);
        } else {
            self.entries.push(entry);
        }
    }
}
