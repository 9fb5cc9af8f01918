//! Observations as a record keyed by owner, and that record's text form.
//!
//! Nothing here knows which build made the observations. Nothing in an owner's history is a total
//! or depends on other owners, so an unrelated change to a trace leaves its lines alone.

mod parse;
mod print;
mod recorder;
#[cfg(test)]
pub(crate) mod script;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

pub use parse::{parse, read};
pub use print::ShapeText;
pub use recorder::{Recorder, Step};

use crate::event::{Content, Missing, PartSwap, Place};
use crate::id::{LandblockId, ModelId, ObjectId, OwnerKey};
use crate::observation::{Cells, Reports, Route, Shape};

/// The version of the text form.
const VERSION: u32 = 1;

/// Everything that one build reported about one capture. `Display` gives a snapshot's body.
#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub reports: Reports,
    pub owners: BTreeMap<OwnerKey, History>,
    /// A hash of each thing that the events need from the world.
    pub content: BTreeMap<Content, u64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct History {
    /// The first name that it was given. Untrusted text; shown, never compared.
    pub name: Option<String>,
    /// The first model that it had.
    pub model: Option<ModelId>,
    /// In order of time; within one event, in the order of [`What`]'s variants.
    pub changes: Vec<Change>,
    pub moves: Vec<MoveLine>,
    /// Each that its events gave it. They are not part of the text.
    pub outfits: BTreeSet<Outfit>,
    /// Those that its events put it in, which a build may not report. Not part of the text either.
    pub landblocks: BTreeSet<LandblockId>,
}

/// A model with its part swaps.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outfit {
    pub model: ModelId,
    pub parts: Vec<PartSwap>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub when: When,
    pub what: What,
}

#[derive(Debug, Clone, PartialEq)]
pub enum What {
    /// The event named something that the world lacks.
    Missing(Missing),
    Gone,
    Shapes {
        model: ModelId,
        shapes: Vec<Shape>,
    },
    /// The route is not part of the text.
    Cells {
        route: Option<Route>,
        cells: Cells,
    },
}

/// A moment in one owner's history, by whichever clocks are known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct When {
    /// The capture's event. A snapshot does not hold it.
    pub at: Option<u64>,
    /// Observations with no events do not give it.
    pub count: Option<OwnCount>,
}

/// How many events an owner has had; for a static, how many loads and unloads its landblock has.
/// Spelled `#3`, or `#3+` for a live owner's change that a later load caused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct OwnCount {
    pub events: u32,
    pub by_load: bool,
}

/// What a snapshot keeps of a mover's steps.
#[derive(Debug, Clone, PartialEq)]
pub struct MoveLine {
    /// Of the step that touched, or of the first step digested.
    pub when: When,
    pub what: MoveSummary,
    /// Where that step, or the last step digested, ended.
    pub place: Place,
    /// Some of these steps were worked out by floodmark rather than recorded.
    pub derived: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MoveSummary {
    /// The mover's first contact with this object.
    Touches(ObjectId),
    /// An exact digest of the results of the mover's steps `first..=last`, counted from 1.
    Steps { first: u64, last: u64, digest: u64 },
}

impl History {
    /// How many steps the owner took.
    pub fn steps(&self) -> u64 {
        let last = self.moves.iter().rev().find_map(|line| match line.what {
            MoveSummary::Steps { last, .. } => Some(last),
            MoveSummary::Touches(_) => None,
        });
        last.unwrap_or(0)
    }
}

impl Record {
    /// The whole snapshot file: insta's header, then the body.
    pub fn to_file(&self) -> String {
        format!("---\nsource: floodmark\n---\n{self}")
    }
}

/// Whether a file that begins like this is meant to be a snapshot.
pub fn is_snapshot(head: &[u8]) -> bool {
    head.trim_ascii_start().starts_with(b"---")
}
