//! Which of ACE's departures a divergence is down to.
//!
//! They act inside a walk or a step, where no one decision names them. So each is tried.

use floodmark_physics::Rules;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::Switch;
use rayon::prelude::*;

use super::BuildExplanation;
use super::divergence::{Divergence, Stage};
use crate::diff::{ChangedOwner, Options, Tolerance};
use crate::replay::rerun::Rerun;

/// Names each departure that alone, on either side, alters the owner's cells or the step.
/// `rerun` ends at the event that is explained.
pub(super) fn name(
    divergences: &mut [Divergence],
    sides: [&BuildExplanation; 2],
    rerun: Rerun,
    owner: OwnerKey,
    tolerance: Tolerance,
) {
    let rules = sides.map(|side| side.rules);
    let mut departures: Vec<_> = rules[0].differences(rules[1]).collect();
    departures.retain(|switch| switch.value(&Rules::ACE) != switch.value(&Rules::RETAIL));
    let mover = sides[0].step.as_ref().map_or(owner, |step| step.mover.into());
    let options = Options { tolerance, ..Options::default() };
    for Divergence { stage, switches } in divergences {
        let (who, is_altered): (_, fn(&ChangedOwner) -> bool) = match stage {
            Stage::Step(..) => (mover, |changed| changed.steps_at().is_some()),
            Stage::Place => (owner, |changed| changed.steps_at().is_some()),
            Stage::Cell(_) => (owner, |changed| changed.cells.is_some()),
            _ => continue,
        };
        let alters = |switch: &&Switch| {
            [0, 1].into_iter().any(|side| {
                let pair = [rules[side], switch.set_as_in(rules[side], &rules[1 - side])];
                // A mixture of two rule sets may go past a limit. It then shows nothing.
                let found = rerun.compare(pair, &options, |key| key == who);
                found.is_ok_and(|diff| diff.changed.iter().any(is_altered))
            })
        };
        switches.par_extend(departures.par_iter().copied().filter(alters));
    }
}
