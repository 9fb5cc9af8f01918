//! What an outside engine or a recording has said, and the events that wait for it to.

use std::collections::VecDeque;

use floodmark_physics::event::Prepared;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::Cells;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::observation::{Fact, Reports};

#[derive(Default)]
pub struct Queue {
    pub events: VecDeque<Prepared>,
    pub facts: VecDeque<(u64, OwnerKey, Fact)>,
}

pub type Facts = Vec<(OwnerKey, Fact)>;

impl Queue {
    /// The earliest events that share a number, if that is below `at`, and what was said of them.
    pub fn take_before(&mut self, at: u64) -> Option<(Vec<Prepared>, Facts)> {
        let next = self.events.front().map(|event| event.at).filter(|&next| next < at)?;
        let events = std::iter::from_fn(|| self.events.pop_front_if(|event| event.at == next));
        let events = events.collect();
        let facts = std::iter::from_fn(|| self.facts.pop_front_if(|fact| fact.0 <= next));
        Some((events, facts.map(|(_, owner, fact)| (owner, fact)).collect()))
    }
}

pub struct Reported {
    pub reports: Reports,
    /// It may say nothing of an owner that it has.
    is_recording: bool,
    cells: FxHashMap<OwnerKey, Cells>,
    /// Statics that it has elsewhere than the data does.
    misplaced: FxHashSet<OwnerKey>,
}

impl Reported {
    pub fn new(reports: Reports, is_recording: bool) -> Self {
        Self { reports, is_recording, cells: FxHashMap::default(), misplaced: FxHashSet::default() }
    }

    pub fn take(&mut self, owner: OwnerKey, fact: &Fact) {
        match fact {
            Fact::Cells(flood) => drop(self.cells.insert(owner, flood.cells.clone())),
            Fact::Misplaced(_) => drop(self.misplaced.insert(owner)),
            Fact::Gone => {
                self.cells.remove(&owner);
                self.misplaced.remove(&owner);
            }
            _ => {}
        }
    }

    pub fn covers(&self, owner: OwnerKey) -> bool {
        self.reports.covers_owner(owner) && !self.misplaced.contains(&owner)
    }

    /// `None` if it does not tell.
    pub fn cells(&self, owner: OwnerKey) -> Option<&[CellId]> {
        let nowhere = (!self.is_recording).then_some(&[][..]);
        let cells = self.cells.get(&owner).map(|cells| &cells[..]).or(nowhere);
        cells.filter(|_| self.reports.contains(Reports::CELLS))
    }
}
