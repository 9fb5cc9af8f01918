//! Observations as a snapshot keyed by owner, and its text form.
//!
//! Nothing here knows which build made the observations. Nothing in an owner's history is a total
//! or depends on other owners, so an unrelated change to a trace leaves its lines alone.

mod facing;
pub mod format1;
mod parse;
mod poses;
mod print;
mod recorder;
#[cfg(test)]
pub(crate) mod script;
mod steps;
mod stored;
#[cfg(test)]
mod tests;
mod ticking;
mod timeline;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use floodmark_physics::event::{Content, Missing, PartSwap};
use floodmark_physics::id::{LandblockId, ModelId, OwnerKey};

pub use self::facing::Facings;
pub use self::parse::{LARGEST, parse, read};
pub use self::print::{ContactText, ShapeText};
pub use self::recorder::Recorder;
pub use self::steps::{Step, Steps};
pub use self::stored::Stored;
pub use self::ticking::Ticking;
pub use self::timeline::{Mark, Timeline};
use crate::observation::{FloodSet, Inventory, Misplacement, Reports};

/// The version of the text form.
const VERSION: u32 = 2;

/// Everything that one build reported about one capture. `Display` gives its file's body.
#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    pub reports: Reports,
    /// The results are the capture's own.
    pub is_recording: bool,
    /// It was read from a file of [`format1`], and cannot be written again.
    pub is_format_1: bool,
    pub owners: BTreeMap<OwnerKey, History>,
    /// A hash of each thing that the events need from the world.
    pub content: BTreeMap<Content, u64>,
    /// A hash of each case's events, in a baseline of a project that has a reference.
    pub case_hashes: Vec<u64>,
    /// If it was recorded beside its events. Not part of the text.
    pub timeline: Option<Timeline>,
    /// Not part of the text, which tells only which owners tick at all.
    pub ticking: Ticking,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct History {
    /// The first name that it was given. Untrusted text; shown, never compared.
    pub name: Option<String>,
    /// The first model that it had.
    pub model: Option<ModelId>,
    /// In order of time; within one event, in the order of [`ChangeKind`]'s variants.
    pub changes: Vec<HistoryChange>,
    pub steps: Steps,
    /// What format 1 has in place of the steps.
    pub digests: Vec<format1::MoveLine>,
    /// Each case in which it has events, unless they all lie in one.
    pub cases: Vec<CaseStart>,
    /// Each that its events gave it. They are not part of the text.
    pub setups: BTreeSet<SetupWithSwaps>,
    /// Those that its events and steps put it in, which its cells may not tell.
    pub landblocks: BTreeSet<LandblockId>,
}

/// Where a case begins among one owner's events.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CaseStart {
    /// Untrusted text.
    pub name: Arc<str>,
    pub events_before: u32,
}

/// A model with its part swaps.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SetupWithSwaps {
    pub model: ModelId,
    pub parts: Vec<PartSwap>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct HistoryChange {
    pub when: EventStamp,
    pub kind: ChangeKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ChangeKind {
    /// The event named something that the world lacks.
    Missing(Missing),
    Gone,
    Misplaced(Misplacement),
    Shapes(Inventory),
    Cells(FloodSet),
}

/// A moment in one owner's history, by whichever clocks are known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct EventStamp {
    /// The capture's event. A snapshot's file does not hold it.
    pub at: Option<u64>,
    /// Observations with no events do not give it.
    pub count: Option<OwnCount>,
}

/// A moment by one owner's own clock, on which other owners' events have no effect. No two events of
/// a capture share one, so a result that comes late is never taken for one that is on time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct OwnCount {
    /// How many events it has had; for a static, how many loads and unloads its landblock has.
    pub events: u32,
    /// How many events since then have loaded or unloaded a landblock; for a static, a neighbour.
    pub loads: u32,
    /// How many of the capture's events have passed since either. Retail changes nothing then.
    pub late: u64,
}

impl OwnCount {
    pub fn is_own_event(self) -> bool {
        (self.loads, self.late) == (0, 0)
    }
}

impl ChangeKind {
    /// A build that reports any of these can have it in its snapshot.
    pub fn reports(&self) -> Reports {
        match self {
            Self::Missing(_) => Reports::ASPECTS,
            Self::Gone | Self::Misplaced(_) => Reports::STATE,
            Self::Shapes(_) => Reports::SHAPES,
            Self::Cells(_) => Reports::CELLS,
        }
    }
}

impl History {
    /// Whether a build said anything about the owner.
    pub fn has_results(&self) -> bool {
        let is_result = |change: &HistoryChange| !matches!(change.kind, ChangeKind::Missing(_));
        !self.steps.is_empty() || !self.digests.is_empty() || self.changes.iter().any(is_result)
    }

    /// Notes where a step has taken the owner.
    fn visit(&mut self, step: &Step) {
        let landblock = step.result.place.cell.landblock();
        if step.result.ok && !self.landblocks.contains(&landblock) {
            self.landblocks.insert(landblock);
        }
    }
}

impl Snapshot {
    /// A snapshot with no content hashes and no events.
    pub fn new(reports: Reports, owners: BTreeMap<OwnerKey, History>) -> Self {
        let (is_recording, is_format_1, content, case_hashes, timeline, ticking) =
            Default::default();
        Self { reports, is_recording, is_format_1, owners, content, case_hashes, timeline, ticking }
    }

    pub fn has_results(&self) -> bool {
        self.owners.values().any(History::has_results)
    }

    /// The whole snapshot file: insta's header, then the body.
    pub fn to_file(&self) -> String {
        format!("---\nsource: floodmark\n---\n{self}")
    }
}

/// Whether a file that begins like this is meant to be a snapshot.
pub fn is_snapshot(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"---")
}

/// Whether it is also one of ours, sound or not. Other tests may keep theirs in the same folder.
pub fn is_ours(head: &[u8]) -> bool {
    head.split(|&byte| byte == b'\n').any(|line| line.starts_with(b"floodmark snapshot "))
}
