//! Two records to changes keyed by owner. Nothing here knows how they are shown.

pub mod census;
pub mod contract;
mod filter;
mod history;
mod pair;
mod roster;
mod steps;
#[cfg(test)]
mod tests;
mod tolerance;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

pub use filter::{Filter, Selector};
pub use pair::Pair;
pub use roster::Member;
pub use steps::{StepChange, StepChanges};
pub use tolerance::Tolerance;

use crate::event::{Content, Missing};
use crate::id::{CellId, ModelId, OwnerKey};
use crate::observation::{Cells, Reports, Route, Shape};
use crate::snapshot::{Change, History, MoveLine, Record, What, When};
use crate::text::listed;

#[derive(Debug, thiserror::Error)]
#[error(
    "nothing compared: no owner has shapes, cells or moves; record a session with objects in it"
)]
pub struct NothingCompared;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub tolerance: Tolerance,
    pub filter: Filter,
    /// Fill in [`Diff::roster`].
    pub keeps_roster: bool,
}

impl Options {
    /// Whether an aspect is compared between sides that both report `common`.
    fn compares(&self, aspect: Aspect, common: Reports) -> bool {
        self.filter.selects_aspect(aspect)
            && common.intersects(match aspect {
                Aspect::Presence => Reports::SHAPES | Reports::CELLS,
                Aspect::Shapes => Reports::SHAPES,
                Aspect::Cells => Reports::CELLS,
                Aspect::Moves => Reports::MOVES,
            })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Diff {
    /// What both sides report.
    pub common: Reports,
    /// What only one side reports.
    pub left_out: Reports,
    pub compared: Compared,
    /// Owners that either side has and the filter left out.
    pub filtered_out: u64,
    /// Owners that lost all their cells first, then ascending.
    pub changed: Vec<ChangedOwner>,
    /// Every owner compared, ascending, if the options ask for it.
    pub roster: Vec<Member>,
    /// Content that the events of only one side need.
    pub content_removed: Vec<Content>,
    pub content_added: Vec<Content>,
    /// Between two logs: creatures and players that only one has.
    pub passers: Vec<census::Passer>,
}

/// What a verdict rests on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Compared {
    pub owners: u64,
    /// Moments at which either side gave an owner other shapes.
    pub inventories: u64,
    /// Moments at which either side gave an owner other cells.
    pub floods: u64,
    pub moves: u64,
}

impl std::ops::AddAssign for Compared {
    fn add_assign(&mut self, other: Self) {
        self.owners += other.owners;
        self.inventories += other.inventories;
        self.floods += other.floods;
        self.moves += other.moves;
    }
}

/// A way in which an owner can differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    Presence,
    Shapes,
    Cells,
    Moves,
}

impl Aspect {
    pub const ALL: [Self; 4] = [Self::Presence, Self::Shapes, Self::Cells, Self::Moves];

    pub fn name(self) -> &'static str {
        match self {
            Self::Presence => "presence",
            Self::Shapes => "shapes",
            Self::Cells => "cells",
            Self::Moves => "moves",
        }
    }
}

/// An owner that differs. While it is absent from a side, it has no shapes and no cells there.
#[derive(Debug, Clone, PartialEq)]
pub struct ChangedOwner {
    pub owner: OwnerKey,
    /// Untrusted text.
    pub name: Option<String>,
    pub model: Option<ModelId>,
    /// The first difference of presence.
    pub presence: Option<PresenceChange>,
    /// Every moment at which the shapes differ.
    pub shapes: Vec<ShapesChange>,
    /// The first flood set that differs.
    pub cells: Option<CellsChange>,
    /// The first moment at which it has cells before and none after.
    pub emptied: Option<CellsChange>,
    pub floods_differing: u64,
    pub moves: Option<MovesChange>,
    /// What is known to be responsible, such as the names of switches.
    pub causes: Vec<String>,
}

impl ChangedOwner {
    /// The event at which it first differs in any way.
    pub fn first_at(&self) -> Option<u64> {
        self.listing_at().into_iter().chain(self.moves_at()).min()
    }

    /// The event at which its presence, shapes or cells first differ.
    pub fn listing_at(&self) -> Option<u64> {
        let moments = [
            self.presence.map(|change| change.when),
            self.shapes.first().map(|change| change.when),
            self.cells.as_ref().map(|change| change.when),
        ];
        moments.into_iter().filter_map(|when| when?.at).min()
    }

    /// The event at which its moves first differ.
    pub fn moves_at(&self) -> Option<u64> {
        self.moves.as_ref()?.when().at
    }

    /// It is known to have lost a cell that its collision geometry still reaches.
    pub fn lost_a_reached_cell(&self) -> bool {
        let mut changes = self.cells.iter().chain(&self.emptied);
        changes.any(|change| change.still_reached.as_ref().is_some_and(|cells| !cells.is_empty()))
    }

    pub fn aspects(&self) -> Vec<Aspect> {
        let differs = |aspect: &Aspect| match aspect {
            Aspect::Presence => self.presence.is_some(),
            Aspect::Shapes => !self.shapes.is_empty(),
            Aspect::Cells => self.cells.is_some(),
            Aspect::Moves => self.moves.is_some(),
        };
        Aspect::ALL.into_iter().filter(differs).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PresenceChange {
    pub when: When,
    pub before: Presence,
    pub after: Presence,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Presence {
    pub present: bool,
    /// What its event at that moment named and the world lacks.
    pub missing: Option<Missing>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ShapesChange {
    pub when: When,
    /// Before and after; `None` while it is absent.
    pub models: [Option<ModelId>; 2],
    pub before: Vec<Shape>,
    pub after: Vec<Shape>,
    /// The first field that differs between two shapes at the same place in the lists.
    pub field: Option<&'static str>,
    /// The shapes are outlines from a log, whose sizes and places mean nothing.
    pub kinds_only: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CellsChange {
    pub when: When,
    pub before: Cells,
    pub after: Cells,
    /// Before and after, where known.
    pub routes: [Option<Route>; 2],
    /// Those of the lost cells that its collision geometry still reaches, where that was worked out.
    pub still_reached: Option<Vec<CellId>>,
    /// The cells that came or went by less than a millimetre, where that was worked out.
    pub possibly_rounding: Vec<CellId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellsClass {
    Emptied,
    Shifted,
    Subset,
    Superset,
}

impl CellsClass {
    pub fn name(self) -> &'static str {
        match self {
            Self::Emptied => "emptied",
            Self::Shifted => "shifted",
            Self::Subset => "subset",
            Self::Superset => "superset",
        }
    }
}

impl CellsChange {
    pub fn removed(&self) -> Vec<CellId> {
        without(&self.before, &self.after)
    }

    pub fn added(&self) -> Vec<CellId> {
        without(&self.after, &self.before)
    }

    pub fn class(&self) -> CellsClass {
        if self.after.is_empty() {
            CellsClass::Emptied
        } else if self.added().is_empty() {
            CellsClass::Subset
        } else if self.removed().is_empty() {
            CellsClass::Superset
        } else {
            CellsClass::Shifted
        }
    }
}

fn without(cells: &[CellId], others: &[CellId]) -> Vec<CellId> {
    cells.iter().copied().filter(|cell| others.binary_search(cell).is_err()).collect()
}

#[derive(Debug, Clone, PartialEq)]
pub enum MovesChange {
    /// Both sides' steps were at hand.
    Steps(StepChanges),
    /// One side is a snapshot: the first of its lines that differs.
    Lines { before: Option<MoveLine>, after: Option<MoveLine> },
}

impl MovesChange {
    /// The first step that differs, or with a digest, the first that may.
    pub fn when(&self) -> When {
        match self {
            Self::Steps(steps) => steps.first.when,
            Self::Lines { before, after } => {
                after.as_ref().or(before.as_ref()).map(|line| line.when).unwrap_or_default()
            }
        }
    }
}

impl Diff {
    pub fn is_clean(&self) -> bool {
        self.changed.is_empty() && self.content_removed.is_empty() && self.content_added.is_empty()
    }
}

/// Compares two records, their moves by digest. [`Pair`] compares moves step by step.
///
/// # Errors
/// If the two come from different worlds, or hold nothing that can be compared.
pub fn compare(before: &Record, after: &Record, options: &Options) -> Result<Diff> {
    compare_with_steps(before, after, None, options)
}

/// Compares a run with its baseline.
///
/// # Errors
/// As [`compare`], and if the run reports less than the baseline holds.
pub fn against_baseline(baseline: &Record, run: &Record, options: &Options) -> Result<Diff> {
    let lacking = baseline.reports - run.reports;
    ensure!(
        lacking.is_empty(),
        "the build reports less than the baseline holds (nothing on {}); restore that, or accept \
         a smaller baseline",
        listed(&lacking.names(), 5)
    );
    compare(baseline, run, options)
}

/// # Errors
/// If a comparison with this record would rest on nothing.
pub fn ensure_comparable(record: &Record) -> Result<()> {
    let is_result = |change: &Change| !matches!(change.what, What::Missing(_));
    let has_results =
        |history: &History| !history.moves.is_empty() || history.changes.iter().any(is_result);
    ensure!(record.owners.values().any(has_results), NothingCompared);
    Ok(())
}

fn compare_with_steps(
    before: &Record,
    after: &Record,
    mut steps: Option<steps::Comparer>,
    options: &Options,
) -> Result<Diff> {
    let common = before.reports & after.reports;
    ensure!(
        common.intersects(Reports::ASPECTS) && common.intersects(Reports::OWNERS),
        "nothing compared: one side reports {} and the other {}, which have nothing in common",
        before.reports.names().join(" "),
        after.reports.names().join(" "),
    );
    check_same_world(before, after)?;

    // Content comes and goes with owners but is not tied to one, so any filter leaves it out.
    let only_in = |one: &Record, other: &Record| -> Vec<Content> {
        let content = one.content.keys().filter(|content| !other.content.contains_key(content));
        content.copied().filter(|_| options.filter.is_empty()).collect()
    };
    let mut diff = Diff {
        common,
        left_out: (before.reports | after.reports) - common,
        compared: Compared::default(),
        filtered_out: 0,
        changed: Vec::new(),
        roster: Vec::new(),
        content_removed: only_in(before, after),
        content_added: only_in(after, before),
        passers: Vec::new(),
    };

    let comparison = history::Comparison::new(before, after, common, options)?;
    let absent = History::default();
    for &owner in before.owners.keys().chain(after.owners.keys()).collect::<BTreeSet<_>>() {
        if !common.covers_owner(owner) {
            continue;
        }
        let sides = [before, after].map(|record| record.owners.get(&owner).unwrap_or(&absent));
        if !options.filter.selects_owner(owner, sides) {
            diff.filtered_out += 1;
            continue;
        }
        let (changed, compared) = comparison.owner(owner, sides, steps.as_mut());
        diff.filtered_out += u64::from(compared.owners == 0 && !options.filter.is_empty());
        diff.compared += compared;
        if options.keeps_roster && compared.owners > 0 {
            diff.roster.push(Member::new(owner, sides));
        }
        diff.changed.extend(changed);
    }
    ensure!(diff.compared.owners + diff.filtered_out > 0, NothingCompared);
    diff.changed.sort_by_key(|changed| changed.emptied.is_none());
    Ok(diff)
}

fn check_same_world(before: &Record, after: &Record) -> Result<()> {
    let differing: Vec<String> = (before.content.iter())
        .filter(|&(content, hash)| after.content.get(content).is_some_and(|other| other != hash))
        .map(|(content, _)| content.to_string())
        .collect();
    if !differing.is_empty() {
        bail!(
            "the baseline was made on another world, which has other data for {}; use that world, \
             or accept new baselines if the data is meant to have changed",
            listed(&differing, 3)
        );
    }
    Ok(())
}
