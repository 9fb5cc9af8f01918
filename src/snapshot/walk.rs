//! A mover's steps, boiled down to first contacts and digests as they arrive.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{MoveLine, MoveSummary, Step};
use crate::geometry::Vec3;
use crate::id::ObjectId;
use crate::observation::Moved;

const STEPS_PER_DIGEST: u64 = 64;

#[derive(Default)]
pub(super) struct Walk {
    lines: Vec<MoveLine>,
    touched: FxHashSet<ObjectId>,
    steps: u64,
    /// The digest of the steps since the last full one.
    open: Option<MoveLine>,
    bytes: Vec<u8>,
}

impl Walk {
    pub fn add(&mut self, step: &Step) {
        let Step { when, derived, ref moved, .. } = *step;
        let line = |what| MoveLine { when, what, place: moved.place, derived };
        for &object in moved.hit.iter().filter(|_| moved.ok) {
            if self.touched.insert(object) {
                self.lines.push(line(MoveSummary::Touches(object)));
            }
        }

        self.steps += 1;
        let empty = MoveSummary::Steps { first: self.steps, last: 0, digest: 0 };
        let open = self.open.get_or_insert_with(|| line(empty));
        open.place = moved.place;
        open.derived |= derived;
        if let MoveSummary::Steps { last, digest, .. } = &mut open.what {
            encode(moved, &mut self.bytes);
            *digest = xxh3_64_with_seed(&self.bytes, *digest);
            *last = self.steps;
        }
        if self.steps.is_multiple_of(STEPS_PER_DIGEST) {
            self.lines.extend(self.open.take());
        }
    }

    pub fn into_lines(mut self) -> Vec<MoveLine> {
        self.lines.extend(self.open);
        self.lines
    }
}

/// The bytes that are digested. Changing them changes every baseline that holds a move.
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
