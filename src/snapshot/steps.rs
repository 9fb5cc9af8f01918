//! One owner's moves, ticks and placements, kept small: a long walk has millions.

use std::mem::take;

use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::State;
use floodmark_physics::results::{Moved, StepKind};

use super::EventStamp;
use crate::support::codec::structs;

/// The answer to one move, tick or placement.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub kind: StepKind,
    pub when: EventStamp,
    /// floodmark worked the step out; it was not recorded.
    pub derived: bool,
    /// A placement or a tick that is `ok`, but left its mover in no cell. Not part of the text.
    pub is_lost: bool,
    pub result: Moved,
}

/// What a tick's line leaves out when the tick before had the same.
#[derive(Clone, Copy, Default)]
pub(super) struct TickValues {
    pub rotation: Option<Rotation>,
    pub velocity: Option<Vec3>,
    pub state: Option<State>,
}

impl TickValues {
    pub fn of(&Moved { rotation, velocity, state, .. }: &Moved) -> Self {
        Self { rotation, velocity, state }
    }
}

/// In order of time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Steps {
    entries: Vec<StoredStep>,
    /// Steps with zeros for what an entry holds. Most share theirs with the step before.
    shared: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq)]
struct StoredStep {
    at: u64,
    events: u32,
    origin: Vec3,
    shared: u32,
}

structs! {
    Steps { entries, shared }
    StoredStep { at, events, origin, shared }
}

impl Steps {
    #[inline]
    pub fn push(&mut self, mut step: Step) {
        let at = step.when.at.as_mut().map_or(0, take);
        let events = step.when.count.as_mut().map_or(0, |count| take(&mut count.events));
        let origin = take(&mut step.result.place.origin);
        if self.shared.last() != Some(&step) {
            self.shared.push(step);
        }
        self.entries.push(StoredStep { at, events, origin, shared: self.shared.len() as u32 - 1 });
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn has(&self, kind: StepKind) -> bool {
        self.shared.iter().any(|step| step.kind == kind)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Step {
        let StoredStep { at, events, origin, shared } = self.entries[index];
        let mut step = self.shared[shared as usize].clone();
        step.when.at = step.when.at.and(Some(at));
        step.when.count.iter_mut().for_each(|count| count.events = events);
        step.result.place.origin = origin;
        step
    }

    pub fn iter(&self) -> impl Iterator<Item = Step> {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl FromIterator<Step> for Steps {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let mut all = Self::default();
        steps.into_iter().for_each(|step| all.push(step));
        all
    }
}
