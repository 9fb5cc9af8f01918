//! One owner's moves and placements, kept small: a long walk has millions.

use super::When;
use crate::geometry::Vec3;
use crate::observation::{Moved, StepKind};

/// The answer to one move or placement.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub kind: StepKind,
    pub when: When,
    /// floodmark worked the step out; it was not recorded.
    pub derived: bool,
    pub result: Moved,
}

/// In order of time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Steps {
    entries: Vec<Entry>,
    /// Results without their origins. Most steps share theirs with the step before.
    shared: Vec<Moved>,
}

#[derive(Debug, Clone, PartialEq)]
struct Entry {
    kind: StepKind,
    when: When,
    derived: bool,
    origin: Vec3,
    shared: u32,
}

impl Steps {
    #[inline]
    pub fn push(&mut self, Step { kind, when, derived, mut result }: Step) {
        let origin = std::mem::take(&mut result.place.origin);
        if self.shared.last() != Some(&result) {
            self.shared.push(result);
        }
        let shared = self.shared.len() as u32 - 1;
        self.entries.push(Entry { kind, when, derived, origin, shared });
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Step {
        let Entry { kind, when, derived, origin, shared } = self.entries[index];
        let mut result = self.shared[shared as usize].clone();
        result.place.origin = origin;
        Step { kind, when, derived, result }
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
