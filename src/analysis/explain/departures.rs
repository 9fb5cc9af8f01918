//! Which of ACE's departures a divergence is down to.
//!
//! They act inside a walk or a step, where no one decision names them. So each is tried.

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::Switch;

use super::BuildExplanation;
use super::divergence::{Divergence, Stage};
use crate::analysis::flips::alterations;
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
) -> Result<()> {
    let rules = sides.map(|side| side.rules);
    let is_departure = |switch: &&Switch| switch.value(&Rules::ACE) != switch.value(&Rules::RETAIL);
    let departures: Vec<_> = rules[0].differences(rules[1]).filter(is_departure).collect();
    let mover = sides[0].step.as_ref().map_or(owner, |step| step.mover.into());
    let options = Options { tolerance, ..Options::default() };
    for Divergence { stage, switches } in divergences {
        let (who, is_altered): (_, fn(&ChangedOwner) -> bool) = match stage {
            Stage::Step(..) => (mover, |changed| changed.steps_at().is_some()),
            Stage::Place => (owner, |changed| changed.steps_at().is_some()),
            Stage::Cell(_) => (owner, |changed| changed.cells.is_some()),
            _ => continue,
        };
        let mut altering = Vec::new();
        for [own, other] in [rules, [rules[1], rules[0]]] {
            let other = departures.iter().fold(own, |rules, one| one.set_as_in(rules, &other));
            let alters = |found: Vec<_>| found.iter().any(is_altered);
            let each =
                alterations(rerun, [own, other], &[who].into_iter().collect(), &options, alters)?;
            altering.extend(each.into_iter().filter(|one| one.1).map(|one| one.0.id));
        }
        switches.extend(departures.iter().filter(|switch| altering.contains(&switch.id)));
    }
    Ok(())
}
