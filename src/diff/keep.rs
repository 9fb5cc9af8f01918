//! Rewriting a baseline: numbers that only rounding has changed stay as they were, so that a review
//! sees the real change alone.

use std::cell::OnceCell;

use floodmark_physics::geometry::{Vec3, vec3};
use floodmark_physics::results::{Moved, Shape};

use super::Tolerance;
use crate::observation::Inventory;
use crate::snapshot::{ChangeKind, History, OwnCount, Snapshot, Step, Steps};

/// How many old values are tried for one new one, past the two likeliest.
const MOST_CANDIDATES: usize = 256;
/// Points are sorted along this line, across which no straight walk is likely to run. Its parts
/// add up to 1, so points within the tolerance are as close along it.
const SLANT: Vec3 = vec3(0.52, 0.31, 0.17);

/// Puts the values of `old` in place of those that are within the tolerance of them. Events may have
/// come or gone since, so a value is also looked for at other moments.
pub fn keep_values(snapshot: &mut Snapshot, old: &Snapshot, tolerance: Tolerance) {
    for (owner, history) in &mut snapshot.owners {
        if let Some(old) = old.owners.get(owner) {
            keep_changes(history, old, tolerance);
            history.steps = kept_steps(&history.steps, &old.steps, tolerance);
        }
    }
}

fn keep_changes(history: &mut History, old: &History, tolerance: Tolerance) {
    let mut shapes: Vec<(Key, &Shape)> = Vec::new();
    for change in &old.changes {
        if let ChangeKind::Shapes(Inventory { shapes: own, .. }) = &change.kind {
            shapes.extend((0..).map(|place| (change.when.count, place)).zip(own));
        }
    }
    let mut search = Search::new(shapes.len(), tolerance, |n| (shapes[n].0, shapes[n].1.origin()));
    for change in &mut history.changes {
        match &mut change.kind {
            ChangeKind::Shapes(Inventory { shapes: new, .. }) => {
                for (place, shape) in (0..).zip(new) {
                    let is_same =
                        |n: usize| tolerance.shape_difference(shapes[n].1, shape).is_none();
                    let found = search.find((change.when.count, place), shape.origin(), is_same);
                    *shape = found.map_or(*shape, |n| *shapes[n].1);
                }
            }
            ChangeKind::Misplaced(new) => {
                let same = old.changes.iter().find_map(|change| match change.kind {
                    ChangeKind::Misplaced(old) if tolerance.same_misplacement(old, *new) => {
                        Some(old)
                    }
                    _ => None,
                });
                *new = same.unwrap_or(*new);
            }
            _ => {}
        }
    }
}

fn kept_steps(steps: &Steps, old: &Steps, tolerance: Tolerance) -> Steps {
    let key = |step: &Step| ((step.when.count, step.kind as usize), step.result.place.origin);
    let mut search = Search::new(old.len(), tolerance, |index| key(&old.get(index)));
    // What either leaves unknown is not compared, and so may not be taken over.
    let known = |result: &Moved| (result.ok, result.unknown);
    let keep = |step: Step| {
        let is_same = |index| {
            let Step { kind, result, .. } = old.get(index);
            (kind, known(&result)) == (step.kind, known(&step.result))
                && tolerance.step_difference(&result, &step.result).is_none()
        };
        let (key, origin) = key(&step);
        match search.find(key, origin, is_same) {
            Some(index) => Step { result: old.get(index).result, ..step },
            None => step,
        }
    };
    steps.iter().map(keep).collect()
}

/// A moment, and a place among its values.
type Key = (Option<OwnCount>, usize);

/// Finds old values for new ones, which must come in order.
struct Search<F> {
    length: usize,
    tolerance: Tolerance,
    /// The key and the origin of the old value with an index.
    old: F,
    /// The first whose key is not past.
    cursor: usize,
    /// The one after the last that was found.
    next: usize,
    /// That one was of another moment, as all are after an event has come or gone.
    is_shifted: bool,
    by_origin: OnceCell<Vec<(f32, usize)>>,
}

impl<F: Fn(usize) -> (Key, Vec3)> Search<F> {
    fn new(length: usize, tolerance: Tolerance, old: F) -> Self {
        let (cursor, next, is_shifted, by_origin) = Default::default();
        Self { length, tolerance, old, cursor, next, is_shifted, by_origin }
    }

    fn find(&mut self, key: Key, origin: Vec3, is_same: impl Fn(usize) -> bool) -> Option<usize> {
        while self.cursor < self.length && (self.old)(self.cursor).0 < key {
            self.cursor += 1;
        }
        let exists = |&index: &usize| index < self.length;
        let of_moment = Some(self.cursor).filter(exists).filter(|&own| (self.old)(own).0 == key);
        let next = Some(self.next).filter(exists);
        let likely = if self.is_shifted { [next, of_moment] } else { [of_moment, next] };
        let found = likely.into_iter().flatten().find(|&index| is_same(index)).or_else(|| {
            let same = self.near(origin).filter(|&index| is_same(index));
            same.min_by_key(|index| index.abs_diff(self.next))
        })?;
        (self.next, self.is_shifted) = (found + 1, Some(found) != of_moment);
        Some(found)
    }

    fn near(&self, origin: Vec3) -> impl Iterator<Item = usize> {
        let sorted = self.by_origin.get_or_init(|| {
            let along = |index| ((self.old)(index).1.dot(SLANT), index);
            let mut sorted: Vec<_> = (0..self.length).map(along).collect();
            sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
            sorted
        });
        let (along, reach) = (origin.dot(SLANT), self.tolerance.metres());
        let from = &sorted[sorted.partition_point(|old| old.0 < along - reach)..];
        let near = from.iter().take_while(move |old| old.0 <= along + reach);
        near.take(MOST_CANDIDATES).map(|old| old.1)
    }
}
