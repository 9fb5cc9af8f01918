//! What snapshots of format 1 have that later ones do not: a coarser count, and digests of moves.
//!
//! They are only read. To be compared with one, a snapshot is made as coarse.

use std::fmt::{self, Display, Formatter};

use anyhow::Result;
use floodmark_physics::event::Place;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::results::{Moved, StepKind};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::words::{Words, unexpected};
use super::{EventStamp, History, OwnCount};
use crate::observation::Reports;
use crate::support::text::Point;

/// All that it can hold.
pub const ASPECTS: Reports = Reports::STATE.union(Reports::MOVES);
const STEPS_PER_DIGEST: u64 = 64;

/// What it keeps of a mover's steps.
#[derive(Debug, Clone, PartialEq)]
pub struct MoveLine {
    /// Of the step that touched, or of the first step digested.
    pub when: EventStamp,
    pub kind: MoveSummary,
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

/// A count as format 1 has it, which only tells whether a live owner's change came later.
pub fn coarse(owner: OwnerKey, count: OwnCount) -> OwnCount {
    let loads = u32::from(owner.is_live() && !count.is_own_event());
    OwnCount { events: count.events, loads, late: 0 }
}

/// An owner's lines, whether it has them or the steps that they are made of.
pub fn move_lines(owner: OwnerKey, history: &History) -> Vec<MoveLine> {
    let (mut lines, mut open) = (history.digests.clone(), None);
    let (mut touched, mut bytes) = (FxHashSet::default(), Vec::new());
    for (number, step) in (1..).zip(history.steps.iter().filter(|one| one.kind == StepKind::Move)) {
        let when =
            EventStamp { count: step.when.count.map(|count| coarse(owner, count)), ..step.when };
        let line = |kind| MoveLine { when, kind, place: step.result.place, derived: step.derived };
        let firsts = step.result.hit.iter().filter(|&&object| touched.insert(object));
        lines.extend(firsts.map(|&object| line(MoveSummary::Touches(object))));

        let empty = MoveSummary::Steps { first: number, last: 0, digest: 0 };
        let digested = open.get_or_insert_with(|| line(empty));
        digested.place = step.result.place;
        digested.derived |= step.derived;
        if let MoveSummary::Steps { last, digest, .. } = &mut digested.kind {
            encode(&step.result, &mut bytes);
            (*last, *digest) = (number, xxh3_64_with_seed(&bytes, *digest));
        }
        if number % STEPS_PER_DIGEST == 0 {
            lines.extend(open.take());
        }
    }
    lines.extend(open);
    lines
}

/// How many steps the lines stand for.
pub fn moves(lines: &[MoveLine]) -> u64 {
    let last = lines.iter().rev().find_map(|line| match line.kind {
        MoveSummary::Steps { last, .. } => Some(last),
        MoveSummary::Touches(_) => None,
    });
    last.unwrap_or(0)
}

/// `#3`, or `#3+`
pub(super) fn count(words: &mut Words) -> Result<OwnCount> {
    let word = words.word();
    let digits = word.trim_start_matches('#');
    let events = digits.strip_suffix('+').unwrap_or(digits).parse();
    let events = events.map_err(|_| unexpected(word, "a count such as #3"))?;
    Ok(OwnCount { events, loads: word.ends_with('+').into(), late: 0 })
}

/// `None` if the rest of the line is not about moves.
pub(super) fn move_line(words: &mut Words, count: OwnCount) -> Result<Option<MoveLine>> {
    let kind = if words.take("touches") {
        MoveSummary::Touches(words.value("an object")?)
    } else if words.take("steps") {
        let first: u32 = words.value("a step's number")?;
        words.expect("to")?;
        let last: u32 = words.value("a step's number")?;
        words.expect("digest")?;
        MoveSummary::Steps { first: first.into(), last: last.into(), digest: words.hash()? }
    } else {
        return Ok(None);
    };
    words.expect("ends")?;
    let place = Place { cell: words.value("a cell")?, origin: words.numbers()?.into() };
    let when = EventStamp { at: None, count: Some(count) };
    Ok(Some(MoveLine { when, kind, place, derived: words.take("derived") }))
}

impl Display for MoveLine {
    /// The line after its count.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.kind {
            MoveSummary::Touches(object) => write!(f, "touches {object}")?,
            MoveSummary::Steps { first, last, digest } => {
                write!(f, "steps   {first} to {last} digest {digest:016x}")?;
            }
        }
        write!(f, " ends {} {}", self.place.cell, Point(self.place.origin))?;
        f.write_str(if self.derived { " derived" } else { "" })
    }
}

/// The bytes that are digested. Released files hold their digests, so they can never change.
fn encode(moved: &Moved, bytes: &mut Vec<u8>) {
    // Adding zero turns -0.0 into 0.0.
    let bits = |number: f32| (number + 0.0).to_bits();
    let vector = |vector: Vec3| vector.to_array().map(bits);
    bytes.clear();
    let mut put = |words: &[u32]| words.iter().for_each(|word| bytes.extend(word.to_le_bytes()));

    put(&[moved.ok.into(), moved.place.cell.0]);
    put(&vector(moved.place.origin));
    if !moved.ok {
        return;
    }
    put(&[moved.contact.is_some().into()]);
    if let Some(contact) = moved.contact {
        put(&vector(contact.plane.normal));
        put(&[bits(contact.plane.d), contact.cell.0, contact.water.into()]);
    }
    for normal in [moved.sliding, moved.collision_normal] {
        put(&[normal.is_some().into()]);
        put(&vector(normal.unwrap_or_default()));
    }
    moved.hit.iter().for_each(|object| put(&[object.0]));
}
