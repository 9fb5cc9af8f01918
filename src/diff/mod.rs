//! Two snapshots to changes keyed by owner. Nothing here knows how they are shown.

mod cases;
mod change;
pub mod client_log;
mod compared_owner;
pub mod contract;
pub mod describe;
pub mod diagnosis;
pub mod files;
mod filter;
mod history;
mod keep;
mod matching;
mod onset;
mod pair;
mod renumbering;
mod steps;
#[cfg(test)]
mod tests;
mod tolerance;
mod unticked;
pub mod verdict;
mod walk;

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use floodmark_physics::event::Content;
use floodmark_physics::results::StepKind;

pub use self::cases::Cases;
pub use self::change::{
    CellsChange, CellsClass, ChangedOwner, MovesChange, Presence, PresenceChange, ShapesChange,
};
pub use self::compared_owner::{ComparedOwner, Coverage};
pub use self::filter::{Filter, Selector};
use self::history::Comparison;
pub use self::keep::keep_values;
pub use self::onset::Onset;
pub use self::pair::Pair;
pub use self::steps::{StepChange, StepChanges};
pub use self::tolerance::Tolerance;
pub use self::walk::{Shortfall, Walk};
use crate::observation::Reports;
use crate::snapshot::{History, Snapshot};
use crate::support::text::listed;

#[derive(Debug, thiserror::Error)]
#[error(
    "nothing compared: no owner has shapes, cells or moves; record a session with objects in it"
)]
pub struct NothingCompared;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub tolerance: Tolerance,
    pub filter: Filter,
    /// Fill in [`Diff::compared_owners`].
    pub lists_owners: bool,
}

impl Options {
    /// Whether an aspect is compared between sides that both report `common`.
    fn compares(&self, aspect: Aspect, common: Reports) -> bool {
        self.filter.selects_aspect(aspect) && common.intersects(aspect.reports())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Diff {
    /// What both sides report.
    pub common: Reports,
    /// What only one side reports.
    pub left_out: Reports,
    /// What of that the side after lacks, unless the filter leaves it out.
    pub lost: Reports,
    /// What of it the side before lacks.
    pub gained: Reports,
    /// A side is a snapshot of format 1.
    pub has_format_1: bool,
    pub compared: Compared,
    /// All 0 if the sides came without their events.
    pub cases: Cases,
    /// The filter's items that matched something.
    pub matched: Vec<Selector>,
    /// Owners that either side has and the filter left out.
    pub filtered_out: u64,
    /// Owners that lost all their cells first and harmless ones last, then ascending.
    pub changed: Vec<ChangedOwner>,
    /// Every owner compared, ascending, if the options ask for it.
    pub compared_owners: Vec<ComparedOwner>,
    /// Content that the events of only one side need.
    pub content_removed: Vec<Content>,
    pub content_added: Vec<Content>,
    /// Between two logs: creatures and players that only one has.
    pub unmatched_creatures: Vec<client_log::UnmatchedCreature>,
}

/// What a verdict rests on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Compared {
    pub owners: u64,
    /// Moments at which either side gave an owner other shapes.
    pub inventories: u64,
    /// Moments at which either side gave an owner other cells.
    pub floods: u64,
    /// Those that went through on some side.
    pub moves: u64,
    pub placements: u64,
    pub ticks: u64,
    /// Those that failed on both, which shows nothing of what a mover can meet.
    pub failed_moves: u64,
    pub failed_placements: u64,
    /// Those of an object that is in no cell.
    pub failed_ticks: u64,
    /// Steps that were left out, because only one side has ticks.
    pub unticked_steps: u64,
}

impl Compared {
    fn add_steps(&mut self, kind: StepKind, succeeded: u64, failed: u64) {
        let counts = match kind {
            StepKind::Placement => (&mut self.placements, &mut self.failed_placements),
            StepKind::Move => (&mut self.moves, &mut self.failed_moves),
            StepKind::Tick => (&mut self.ticks, &mut self.failed_ticks),
        };
        *counts.0 += succeeded;
        *counts.1 += failed;
    }

    fn of(self, aspect: Aspect) -> u64 {
        match aspect {
            Aspect::Presence => self.owners,
            Aspect::Shapes => self.inventories,
            Aspect::Cells => self.floods,
            Aspect::Moves => self.moves,
            Aspect::Placements => self.placements,
            Aspect::Ticks => self.ticks,
        }
    }

    fn is_evidence(self) -> bool {
        Aspect::ALL.into_iter().any(|aspect| self.of(aspect) > 0)
    }
}

impl std::ops::AddAssign for Compared {
    fn add_assign(&mut self, other: Self) {
        self.owners += other.owners;
        self.inventories += other.inventories;
        self.floods += other.floods;
        self.add_steps(StepKind::Move, other.moves, other.failed_moves);
        self.add_steps(StepKind::Placement, other.placements, other.failed_placements);
        self.add_steps(StepKind::Tick, other.ticks, other.failed_ticks);
        self.unticked_steps += other.unticked_steps;
    }
}

/// A way in which an owner can differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aspect {
    Presence,
    Shapes,
    Cells,
    Moves,
    Placements,
    Ticks,
}

impl From<StepKind> for Aspect {
    fn from(kind: StepKind) -> Self {
        match kind {
            StepKind::Placement => Self::Placements,
            StepKind::Move => Self::Moves,
            StepKind::Tick => Self::Ticks,
        }
    }
}

impl Aspect {
    pub const ALL: [Self; 6] =
        [Self::Presence, Self::Shapes, Self::Cells, Self::Moves, Self::Placements, Self::Ticks];

    pub fn name(self) -> &'static str {
        match self {
            Self::Presence => "presence",
            Self::Shapes => "shapes",
            Self::Cells => "cells",
            Self::Moves => "moves",
            Self::Placements => "placements",
            Self::Ticks => "ticks",
        }
    }

    /// `shapes, cells and moves`
    pub fn listed(aspects: &[Self]) -> String {
        listed(&aspects.iter().map(|aspect| aspect.name()).collect::<Vec<_>>(), Self::ALL.len())
    }

    /// It can be compared if both sides report any of these.
    pub fn reports(self) -> Reports {
        match self {
            Self::Presence => Reports::STATE,
            Self::Shapes => Reports::SHAPES,
            Self::Cells => Reports::CELLS,
            Self::Moves => Reports::MOVES,
            Self::Placements => Reports::PLACEMENTS,
            Self::Ticks => Reports::TICKS,
        }
    }
}

impl Diff {
    pub fn is_clean(&self) -> bool {
        self.changed.is_empty() && self.content_removed.is_empty() && self.content_added.is_empty()
    }

    /// What to do about a side after that reports less, other than mending it.
    pub fn how_to_ignore(&self) -> String {
        let mut lost = self.lost - Reports::ROTATIONS;
        lost.set(Reports::MOVES, self.lost.intersects(Reports::MOVES | Reports::ROTATIONS));
        format!("leave it out of a diff with --ignore {}", lost.names().join(" --ignore "))
    }

    /// For a side before that is a baseline or an outside engine, which is called `before`.
    ///
    /// # Errors
    /// If the side after reports less, since it would pass on whatever it has stopped reporting.
    pub fn ensure_no_less_than(&self, before: &str, way_out: &str) -> Result<()> {
        ensure!(
            self.lost.is_empty(),
            "the build reports less than {before} (nothing on {}); restore that, or {way_out}",
            listed(&self.lost.names(), usize::MAX)
        );
        Ok(())
    }
}

/// Compares two snapshots. [`Pair`] does the same without keeping their steps.
///
/// # Errors
/// If the two come from different worlds, or hold nothing that can be compared.
pub fn compare(before: &Snapshot, after: &Snapshot, options: &Options) -> Result<Diff> {
    compare_with_steps(before, after, None, options)
}

/// # Errors
/// If the snapshot is empty although it would hold any owner. One that holds less may well be empty.
pub fn ensure_comparable(snapshot: &Snapshot) -> Result<()> {
    ensure!(snapshot.has_results() || !would_show_any_owner(snapshot.reports), NothingCompared);
    Ok(())
}

fn would_show_any_owner(reports: Reports) -> bool {
    reports.contains(Reports::OWNERS) && reports.intersects(Reports::STATE)
}

fn compare_with_steps(
    before: &Snapshot,
    after: &Snapshot,
    tallies: Option<pair::Tallies>,
    options: &Options,
) -> Result<Diff> {
    let mut diff = of_headers(before, after, &options.filter)?;
    let mut comparison = Comparison::new([before, after], tallies, options)?;
    let (absent, filter) = (History::default(), &options.filter);
    for &owner in before.owners.keys().chain(after.owners.keys()).collect::<BTreeSet<_>>() {
        let sides = [before, after].map(|snapshot| snapshot.owners.get(&owner).unwrap_or(&absent));
        filter::note_matches(&filter.ignore, owner, sides, &mut diff.matched);
        if !diff.common.covers_owner(owner) {
            continue;
        }
        if !filter.selects_owner(owner, sides) {
            diff.filtered_out += 1;
            continue;
        }
        let (changed, compared, walks) = comparison.owner(owner, sides);
        diff.filtered_out += u64::from(compared.owners == 0 && !filter.is_empty());
        diff.compared += compared;
        diff.changed.extend(changed);
        filter::note_matches(&filter.only, owner, sides, &mut diff.matched);
        if options.lists_owners && compared.owners > 0 {
            diff.compared_owners.push(ComparedOwner::new(owner, sides, walks));
        }
    }
    let is_empty = diff.compared.owners + diff.filtered_out == 0;
    ensure!(!(is_empty && would_show_any_owner(diff.common)), NothingCompared);

    let compared = Aspect::ALL.into_iter().filter(|&aspect| diff.compared.of(aspect) > 0);
    diff.matched.extend(compared.map(Selector::Aspect));
    diff.changed.shrink_to_fit();
    diff.changed.sort_by_cached_key(|changed| (changed.is_harmless, changed.emptied.is_none()));
    diff.cases = after.timeline.as_ref().map(|all| comparison.cases.count(all)).unwrap_or_default();
    diff.left_out.set(Reports::ROTATIONS, comparison.lone_rotation.contains(&true));
    diff.lost.set(Reports::ROTATIONS, comparison.lone_rotation[0]);
    Ok(diff)
}

/// A diff of no owners yet.
fn of_headers(before: &Snapshot, after: &Snapshot, filter: &Filter) -> Result<Diff> {
    let common = before.reports & after.reports;
    let names = |snapshot: &Snapshot| (snapshot.reports - Reports::ROTATIONS).names().join(" ");
    ensure!(
        common.intersects(Reports::ASPECTS) && common.intersects(Reports::OWNERS),
        "nothing compared: one side reports {} and the other {}, which have nothing in common",
        names(before),
        names(after),
    );
    check_same_world(before, after)?;

    // Content comes and goes with owners but is not tied to one, so any filter leaves it out.
    let only_in = |one: &Snapshot, other: &Snapshot| -> Vec<Content> {
        let content = one.content.keys().filter(|content| !other.content.contains_key(content));
        content.copied().filter(|_| filter.is_empty()).collect()
    };
    let cannot_hold =
        if after.is_format_1 { Reports::PLACEMENTS | Reports::TICKS } else { Reports::empty() };
    Ok(Diff {
        common: common - Reports::ROTATIONS,
        left_out: (before.reports | after.reports) - common,
        lost: before.reports - after.reports - cannot_hold - filter.leaves_out(),
        gained: after.reports - before.reports,
        has_format_1: before.is_format_1 || after.is_format_1,
        compared: Compared::default(),
        cases: Cases::default(),
        matched: Vec::new(),
        filtered_out: 0,
        changed: Vec::new(),
        compared_owners: Vec::new(),
        content_removed: only_in(before, after),
        content_added: only_in(after, before),
        unmatched_creatures: Vec::new(),
    })
}

fn check_same_world(before: &Snapshot, after: &Snapshot) -> Result<()> {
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
