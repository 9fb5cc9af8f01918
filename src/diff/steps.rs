//! Two builds' steps, compared as they arrive so that none has to be kept.

use rustc_hash::FxHashMap;

use super::Tolerance;
use crate::geometry::land;
use crate::id::OwnerKey;
use crate::observation::Moved;
use crate::snapshot::{Step, When};

/// How many differing steps are kept for one mover, and past each mover's first, for all together.
const MOST_FOR_A_MOVER: usize = 100;
const MOST_FURTHER: usize = 10_000;

/// The steps of one mover that differ.
#[derive(Debug, Clone, PartialEq)]
pub struct StepChanges {
    pub first: StepChange,
    /// The next ones, up to a limit.
    pub further: Vec<StepChange>,
    /// All of them, listed or not.
    pub differing: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StepChange {
    pub when: When,
    /// The step was worked out by floodmark rather than recorded.
    pub derived: bool,
    /// The first field of the results that differs; `moved` if one side has none.
    pub field: &'static str,
    pub before: Option<Box<Moved>>,
    pub after: Option<Box<Moved>>,
}

impl StepChange {
    /// Metres between the two ends.
    pub fn apart(&self) -> Option<f32> {
        let (before, after) = (self.before.as_ref()?.place, self.after.as_ref()?.place);
        let shift = land::shift(after.cell.landblock(), before.cell.landblock());
        Some(before.origin.distance(after.origin + shift))
    }
}

#[derive(Default)]
pub(super) struct Comparer {
    changes: FxHashMap<OwnerKey, StepChanges>,
    further: usize,
}

impl Comparer {
    /// Takes both sides' results of one step.
    pub fn compare(&mut self, before: Option<Step>, after: Option<Step>, tolerance: Tolerance) {
        let field = match (&before, &after) {
            (Some(a), Some(b)) => tolerance.step_difference(&a.moved, &b.moved),
            _ => Some("moved"),
        };
        let (Some(field), Some(step)) = (field, before.as_ref().or(after.as_ref())) else { return };
        let Step { owner, when, derived, .. } = *step;
        let [before, after] = [before, after].map(|step| step.map(|step| step.moved));
        let change = StepChange { when, derived, field, before, after };

        let Some(changes) = self.changes.get_mut(&owner) else {
            let changes = StepChanges { first: change, further: Vec::new(), differing: 1 };
            self.changes.insert(owner, changes);
            return;
        };
        changes.differing += 1;
        if changes.further.len() + 1 < MOST_FOR_A_MOVER && self.further < MOST_FURTHER {
            changes.further.push(change);
            self.further += 1;
        }
    }

    pub fn take(&mut self, owner: OwnerKey) -> Option<StepChanges> {
        self.changes.remove(&owner)
    }
}
