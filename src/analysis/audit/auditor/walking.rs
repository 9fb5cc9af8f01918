//! The auditor's part in a walk: what stopped a step that fell short, and whether retail is stopped too.

use floodmark_physics::event::{Move, Place, Start, Traits};
use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::results::Moved;

use super::Auditor;
use crate::analysis::audit::finding::{Detail, Finding, Stopper};
use crate::analysis::audit::stopper;
use crate::analysis::audit::walk::{self, Lag, Stop};

impl Auditor<'_> {
    pub(super) fn note_move(
        &mut self,
        at: u64,
        step: &Move,
        start: Start,
        result: &Moved,
        has_lag: bool,
    ) {
        let goal = Place { origin: step.target, ..start.place };
        let reached = if result.ok { result.place } else { start.place };
        if walk::keeps_up(goal, reached) {
            if has_lag {
                self.end_walk(step.id);
            }
            return;
        }
        let step = Move { from: Some(walk::afresh(start)), ..step.clone() };
        let met_creature = result.hit.iter().any(|&id| self.is_creature(id.into()));
        let lag = self.objects.get_mut(&step.id).and_then(|object| object.lag.take());
        let mut lag = lag.unwrap_or_else(|| Box::new(Lag::new(step.clone())));
        lag.met_creature |= met_creature;
        if lag.take(goal, reached) {
            let core = self.rule_set.as_mut().unwrap_or(&mut self.retail);
            let mut stopper = stopper::find(&mut core.space, &step, reached, result);
            if let Some(Stopper::Owner(named)) = &mut stopper {
                lag.met_creature = self.is_creature(named.key);
                named.name = self.name(named.key);
            }
            let stopper = stopper.filter(|_| !lag.met_creature);
            lag.stop = stopper.map(|stopper| self.stop(at, &step, reached, stopper));
        }
        self.objects.entry(step.id).or_default().lag = Some(lag);
    }

    fn stop(&mut self, at: u64, step: &Move, place: Place, stopper: Stopper) -> Stop {
        let retails = self.retail.space.resolve(step);
        let is_shared = retails.is_ok_and(|moved| walk::is_also_short(step, place, moved.place));
        Stop { at, place, stopper, is_shared }
    }

    pub(super) fn end_walk(&mut self, id: ObjectId) {
        let lag = self.objects.get_mut(&id).and_then(|object| object.lag.take());
        let space = &mut self.rule_set.as_mut().unwrap_or(&mut self.retail).space;
        let Some((Stop { at, place, is_shared, .. }, mut walk)) =
            lag.and_then(|lag| lag.finish(space))
        else {
            return;
        };
        // Retail's way round says nothing of what only the build meets.
        walk.has_way_round &= is_shared || self.reported.is_none();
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
