//! The cells of a diff that came or went by so little that rounding could have decided.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::Rules;
use rustc_hash::FxHashSet;

use crate::analysis::explain::ROUNDING;
use crate::analysis::explain::decision_recorder::replay;
use crate::analysis::explain::walk::Walk;
use crate::diff::ChangedOwner;
use crate::replay::rerun::Rerun;

/// Fills in `possibly_rounding` for these owners. `rerun` must hold all that their cells depend on.
///
/// # Errors
/// If the spool or the world cannot be read.
pub fn mark(rerun: Rerun, sides: [Rules; 2], changed: &mut [&mut ChangedOwner]) -> Result<()> {
    let (mut owners, mut changes) = (FxHashSet::default(), BTreeMap::<_, Vec<_>>::new());
    for ChangedOwner { owner, cells, emptied, .. } in changed {
        for change in cells.iter_mut().chain(emptied) {
            owners.insert(*owner);
            changes.entry(change.when.at).or_default().push((*owner, change));
        }
    }
    let Some((&Some(until), _)) = changes.last_key_value() else { return Ok(()) };
    replay(Rerun { until, ..rerun }, &sides, &owners, &mut |prepared, sides| {
        for (owner, change) in changes.remove(&Some(prepared.at)).into_iter().flatten() {
            let walks: Vec<_> = sides.iter().map(|side| Walk::new(side, owner)).collect();
            let mut cells = [change.removed(), change.added()].concat();
            // One narrow side is enough: had it rounded the other way, the two would agree.
            cells.retain(|&cell| walks.iter().any(|walk| walk.slack(cell) < ROUNDING));
            cells.sort_unstable();
            change.possibly_rounding = cells;
        }
    })?;
    Ok(())
}
