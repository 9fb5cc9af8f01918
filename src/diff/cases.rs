//! Which of a capture's cases were compared, and which differ.

use std::collections::BTreeSet;

use crate::snapshot::Timeline;

/// Counts of cases. A case is the events from one mark to the next, or a whole capture with no marks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cases {
    pub all: u64,
    pub differing: u64,
    /// Those in which nothing was compared.
    pub not_run: u64,
}

impl std::ops::AddAssign for Cases {
    fn add_assign(&mut self, other: Self) {
        self.all += other.all;
        self.differing += other.differing;
        self.not_run += other.not_run;
    }
}

/// Cases by their numbers on a [`Timeline`].
#[derive(Default)]
pub(super) struct CaseSets {
    pub run: BTreeSet<usize>,
    pub differing: BTreeSet<usize>,
}

impl CaseSets {
    pub fn add_differing(&mut self, case: usize) {
        self.run.insert(case);
        self.differing.insert(case);
    }

    /// What comes before a first mark sets the cases up, and is none itself.
    pub fn count(&self, timeline: &Timeline) -> Cases {
        let marks = timeline.marks().len();
        let among = |cases: &BTreeSet<usize>| cases.range(marks.min(1)..).count() as u64;
        let all = marks.max(1) as u64;
        Cases { all, differing: among(&self.differing), not_run: all - among(&self.run) }
    }
}
