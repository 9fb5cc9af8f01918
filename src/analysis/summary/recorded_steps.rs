//! The steps that a capture recorded, set beside those of the build that replays it.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use floodmark_physics::id::OwnerKey;
use floodmark_physics::results::{Moved, StepKind};

use crate::diff::{StepChange, Tolerance, describe};
use crate::snapshot::EventStamp;
use crate::support::text::{counted, grouped};

const MOST_STEPS: usize = 20;

#[derive(Default)]
pub(super) struct RecordedStepDiff {
    /// Results that the other side has not yet given: recorded, then replayed.
    waiting: [BTreeMap<(u64, OwnerKey, StepKind), Moved>; 2],
    compared: u64,
    differing: u64,
    shown: Vec<(OwnerKey, StepChange)>,
}

impl RecordedStepDiff {
    pub fn take(&mut self, is_recorded: bool, at: u64, owner: OwnerKey, step: (StepKind, &Moved)) {
        let (kind, own) = (step.0, step.1.clone());
        let Some(other) = self.waiting[usize::from(is_recorded)].remove(&(at, owner, kind)) else {
            self.waiting[usize::from(!is_recorded)].insert((at, owner, kind), own);
            return;
        };
        let (recorded, mut replayed) = if is_recorded { (own, other) } else { (other, own) };
        // A recording need not say where a move turned the mover to.
        replayed.rotation = recorded.rotation.and(replayed.rotation);
        self.compared += 1;
        let Some(field) = Tolerance::MILLIMETRE.step_difference(&recorded, &replayed) else {
            return;
        };
        self.differing += 1;
        if self.shown.len() < MOST_STEPS {
            let [before, after] = [recorded, replayed].map(|moved| Some(Box::new(moved)));
            let when = EventStamp { at: Some(at), count: None };
            self.shown
                .push((owner, StepChange { kind, when, derived: false, field, before, after }));
        }
    }
}

impl Display for RecordedStepDiff {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let steps = counted(self.compared, "recorded step");
        match self.differing {
            0 => writeln!(f, "\nCompared {steps}; none differs.")?,
            1 => writeln!(f, "\nCompared {steps}; 1 differs.")?,
            many => writeln!(f, "\nCompared {steps}; {} differ.", grouped(many))?,
        }
        for (owner, change) in &self.shown {
            writeln!(f, "  {owner}  {}  {}", describe::when(change.when), describe::step(change))?;
            let [recorded, replayed] = describe::results(change);
            writeln!(f, "    recorded  {recorded}\n    replayed  {replayed}")?;
        }
        if let rest @ 1.. = self.differing - self.shown.len() as u64 {
            writeln!(f, "  … and {} more", grouped(rest))?;
        }
        match self.waiting.iter().map(BTreeMap::len).sum::<usize>() {
            0 => Ok(()),
            alone => {
                writeln!(f, "Only one side has a result for {}.", counted(alone as u64, "step"))
            }
        }
    }
}
