//! One event more or less in a trace sets each later step against its neighbour in the baseline.
//! That is drift, but the distances between those steps mean nothing.

use super::Tolerance;
use crate::observation::{FloodSet, Inventory};
use crate::snapshot::{ChangeKind, History, HistoryChange, Step};

/// Whether the two have the same results, whenever those come.
pub(super) fn are_the_same_in_order([before, after]: [&History; 2], tolerance: Tolerance) -> bool {
    let is_same_step = |(old, new): (Step, Step)| {
        old.kind == new.kind && tolerance.step_difference(&old.result, &new.result).is_none()
    };
    let is_same_change = |(old, new): (&HistoryChange, &HistoryChange)| match (&old.kind, &new.kind)
    {
        (
            ChangeKind::Cells(FloodSet { cells: old, .. }),
            ChangeKind::Cells(FloodSet { cells: new, .. }),
        ) => old == new,
        (
            ChangeKind::Shapes(Inventory { model, shapes: old }),
            ChangeKind::Shapes(Inventory { model: other, shapes: new }),
        ) => {
            let is_same = |(old, new)| tolerance.shape_difference(old, new).is_none();
            (model, old.len()) == (other, new.len()) && old.iter().zip(new).all(is_same)
        }
        (old, new) => old == new,
    };
    (before.steps.len(), before.changes.len()) == (after.steps.len(), after.changes.len())
        && before.steps.iter().zip(after.steps.iter()).all(is_same_step)
        && before.changes.iter().zip(&after.changes).all(is_same_change)
}
