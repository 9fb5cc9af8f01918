//! The auditor's part in a walk: what stopped a step that fell short, and whether retail is stopped too.

use floodmark_physics::event::{Move, Place, Start, Traits};
use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::results::Moved;

use super::Auditor;
use crate::analysis::audit::finding::{Detail, Finding, Stopper};
use crate::analysis::audit::stopper;
use crate::analysis::audit::walk::{self, Lag, Stop};

/// How a move begins.
pub(super) struct Outset {
    /// Under the build, and under retail.
    pub starts: [Start; 2],
    /// What retail makes of it from there, if its core is elsewhere.
    pub retails_own: Option<Moved>,
}

impl Auditor<'_> {
    /// `None` if the mover is in no cell.
    pub(super) fn outset(&mut self, step: &Move) -> Option<Outset> {
        let parted =
            self.reported.as_ref().and_then(|_| self.objects.get(&step.id)?.parted.as_deref());
        let Some(&starts @ [own, other]) = parted.filter(|_| step.from.is_none()) else {
            let start = step.from.or_else(|| {
                let owner = self.space().owner(step.id.into()).filter(|owner| !owner.is_lost())?;
                Some(Start { place: owner.place()?, rotation: None, footing: owner.contact_state })
            })?;
            return Some(Outset { starts: [start; 2], retails_own: None });
        };
        let goal = Place { origin: step.target, ..own.place };
        let retails = self.retail.space.resolve(&walk::towards(goal, other, step));
        Some(Outset { starts, retails_own: retails.ok() })
    }

    /// `step` has a `from`. The results are the build's and retail's.
    pub(super) fn note_move(
        &mut self,
        at: u64,
        step: &Move,
        [result, retails]: [&Moved; 2],
        has_lag: bool,
    ) {
        let Some(start) = step.from else { return };
        let (goal, reached) = (walk::goal(step), walk::after(start, result).place);
        if walk::keeps_up(goal, reached) {
            if has_lag {
                self.end_walk(step.id);
            }
            return;
        }
        let step = Move { from: Some(walk::afresh(start)), ..step.clone() };
        let [met_creature, retail_met_creature] =
            [result, retails].map(|moved| moved.hit.iter().any(|&id| self.is_creature(id.into())));
        let lag = self.objects.get_mut(&step.id).and_then(|object| object.lag.take());
        let mut lag = lag.unwrap_or_else(|| Box::new(Lag::new(step.clone(), at)));
        lag.met_creature |= met_creature;
        lag.retail_met_creature |= retail_met_creature;
        // A step that fails has tested nothing, so it is the one before that shows what he met.
        lag.last_step = if result.ok { at } else { lag.last_step };
        if lag.take(goal, [reached, retails.place]) {
            let core = self.rule_set.as_mut().unwrap_or(&mut self.retail);
            let mut stopper = stopper::find(&mut core.space, &step, reached, result);
            if let Some(Stopper::Owner(named)) = &mut stopper {
                lag.met_creature = self.is_creature(named.key);
                named.name = self.name(named.key);
            }
            let stopper = stopper.filter(|_| !lag.met_creature);
            lag.stop = stopper.map(|stopper| Stop { at: lag.last_step, place: reached, stopper });
        }
        self.objects.entry(step.id).or_default().lag = Some(lag);
    }

    pub(super) fn end_walk(&mut self, id: ObjectId) {
        let Some(lag) = self.objects.get_mut(&id).and_then(|object| object.lag.take()) else {
            return;
        };
        let is_shared = lag.is_shared();
        // Retail's ways round say nothing of what only the build meets.
        let Some((Stop { at, place, .. }, walk)) =
            lag.finish(is_shared.then_some(&mut self.retail.space))
        else {
            return;
        };
        let Some(owner) = self.named(id.into()) else { return };
        let finding =
            Finding { owner, at, place, is_shared, detail: Detail::WalkBlocked(Box::new(walk)) };
        if self.takes(id.into(), place) | self.takes(finding.subject().key, place) {
            self.findings.push(finding);
        }
    }

    fn is_creature(&self, key: OwnerKey) -> bool {
        let owner = self.space().owner(key);
        owner.is_some_and(|owner| owner.traits.intersects(Traits::CREATURE | Traits::PLAYER))
    }
}
