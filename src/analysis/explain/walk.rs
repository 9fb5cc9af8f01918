//! From the decisions of a walk to the reason why each cell is listed, or is not.

use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::Route;
use floodmark_physics::watch::{Decision, Test};

use super::decision_recorder::WatchedRun;
use crate::replay::FloodSource;

/// Why one cell lists an owner, or does not.
#[derive(Debug, Clone, PartialEq)]
pub struct CellFinding {
    pub cell: CellId,
    pub is_listed: bool,
    pub why: Why,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Why {
    /// The test that settled it, and for a land cell the exit by which the walk came outdoors.
    Tested {
        decision: Decision,
        exit: Option<Decision>,
    },
    /// Something other than the walk settled it, or there was none.
    Withheld,
    /// The owner is a particle emitter.
    OwnCellOnly,
    NotLoaded,
    /// A room that no test was about. A walk can enter it from these cells.
    Untested(Vec<CellId>),
    /// A land cell, and no room of the flood has an exit.
    NoExit,
    /// A land cell beyond those that border on the flood.
    Far,
}

impl CellFinding {
    pub fn margin(&self) -> Option<f32> {
        match self.why {
            Why::Tested { decision, .. } => decision.margin,
            _ => None,
        }
    }
}

/// An owner's last walk on one side.
pub(in crate::analysis) struct Walk<'a> {
    side: &'a WatchedRun<'a>,
    owner: OwnerKey,
    /// For each try of one volume at one way: the test that it failed, or passed most narrowly.
    attempts: Vec<Decision>,
}

impl<'a> Walk<'a> {
    pub fn new(side: &'a WatchedRun<'a>, owner: OwnerKey) -> Self {
        let way = |one: &Decision| (one.from, one.to, one.portal, one.volume);
        let leads_to = |one: &Decision, next: &Decision| {
            one.passed
                && matches!(one.test, Test::Gate | Test::PortalPlane)
                && way(one) == way(next)
        };
        let settling = |tests: &[Decision]| {
            let failed = tests.iter().find(|test| !test.passed);
            failed.or_else(|| tests.iter().min_by(|a, b| room(a).total_cmp(&room(b)))).copied()
        };
        let attempts = side.flood_log(owner).decisions.chunk_by(leads_to).filter_map(settling);
        Self { side, owner, attempts: attempts.collect() }
    }

    /// The cells that some test was about, in order, with repeats.
    pub fn cells_tested(&self) -> impl Iterator<Item = CellId> {
        self.attempts.iter().filter_map(|attempt| attempt.to)
    }

    /// The exit that the walk took, else the one that it came closest to taking.
    pub fn exit(&self) -> Option<Decision> {
        self.best(|attempt| attempt.to.is_none() && attempt.test != Test::Anchor)
    }

    pub fn finding(&self, cell: CellId) -> CellFinding {
        let is_listed = self.side.space().cells(self.owner).any(|listed| listed == cell);
        CellFinding { cell, is_listed, why: self.why(cell, is_listed) }
    }

    /// The least margin on the way from the seed to a cell, or by how much the cell was missed.
    pub fn slack(&self, cell: CellId) -> f32 {
        let (mut least, mut cell) = (f32::INFINITY, cell);
        // The way is no longer than the walk, even if two rooms each let it into the other.
        for _ in &self.attempts {
            let Why::Tested { decision, exit } = self.finding(cell).why else { break };
            if !decision.passed {
                return least.min(room(&decision).abs());
            }
            least = least.min(room(&decision)).min(exit.map_or(least, |exit| room(&exit)));
            let Some(entered) = exit.or(decision.portal.map(|_| decision)) else { break };
            cell = entered.from;
        }
        least
    }

    fn why(&self, cell: CellId, is_listed: bool) -> Why {
        let tested = |decision: Decision| {
            let is_outdoors = !cell.is_indoor()
                && decision.to.is_some()
                && !matches!(decision.test, Test::Visible | Test::LeftOver);
            Why::Tested { decision, exit: self.exit().filter(|exit| exit.passed && is_outdoors) }
        };
        let about = |attempt: &Decision| attempt.to == Some(cell) && attempt.test != Test::Anchor;
        let pruned = self.best(|attempt| about(attempt) && attempt.test == Test::Visible);
        // That a cell was left over is the reason only if no test of this walk would list it.
        let passed = self.best(|one| about(one) && one.passed && one.test != Test::LeftOver);
        match pruned.or(passed).or_else(|| self.best(about)) {
            Some(decision) if decision.passed == is_listed => return tested(decision),
            None if !is_listed && self.side.last_flood(self.owner).is_some() => {}
            _ => return Why::Withheld,
        }
        let anchor = self.best(|attempt| attempt.test == Test::Anchor && !attempt.passed);
        let went_outdoors = self.cells_tested().any(|cell| !cell.is_indoor());
        match self.side.space().ways_into(cell) {
            _ if self.attempts.is_empty() => Why::Withheld,
            _ if self.is_in_own_cell_only() => Why::OwnCellOnly,
            None if cell.is_indoor() => Why::NotLoaded,
            Some(ways) if cell.is_indoor() => Why::Untested(ways),
            _ => match anchor.or(self.exit().filter(|exit| !exit.passed)) {
                Some(decision) => tested(decision),
                None if went_outdoors => Why::Far,
                None => Why::NoExit,
            },
        }
    }

    fn is_in_own_cell_only(&self) -> bool {
        let source = self.side.last_flood(self.owner).map(|flood| &flood.source);
        matches!(source, Some(FloodSource::Volumes(then)) if then.collision.route == Route::OwnCell)
    }

    /// The first of the attempts that passed with most room, or else came closest.
    fn best(&self, wanted: impl Fn(&Decision) -> bool) -> Option<Decision> {
        let attempts = self.attempts.iter().filter(|attempt| wanted(attempt));
        attempts.min_by(|a, b| b.passed.cmp(&a.passed).then(room(b).total_cmp(&room(a)))).copied()
    }
}

/// A test that measures nothing passes or fails outright.
fn room(decision: &Decision) -> f32 {
    decision.margin.unwrap_or(if decision.passed { f32::INFINITY } else { f32::NEG_INFINITY })
}
