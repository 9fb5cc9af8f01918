//! What each switch on which two rule sets differ does by itself.

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::Switch;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::diff::{self, ChangedOwner, Diff, NothingCompared, Options};
use crate::engine::builtin::is_past_limit;
use crate::replay::rerun::Rerun;
use crate::support::progress::Task;

/// For each such switch, what `keep` makes of the owners that change when `own` takes `other`'s value.
///
/// # Errors
/// If the events cannot be read.
pub fn alterations<T: Send>(
    rerun: Rerun,
    [own, other]: [Rules; 2],
    owners: &FxHashSet<OwnerKey>,
    options: &Options,
    keep: impl Fn(Vec<ChangedOwner>) -> T + Sync,
) -> Result<Vec<(&'static Switch, T)>> {
    let switches: Vec<_> = own.differences(other).filter(|_| !owners.is_empty()).collect();
    let record = |rules| rerun.record(rules, |owner| owners.contains(&owner));
    let plain = match switches.first().map(|_| record(own)) {
        Some(Err(error)) if !is_past_limit(&error) => return Err(error),
        Some(Ok(plain)) => plain,
        _ => return Ok(Vec::new()),
    };
    let task = Task::new("finding causes", switches.len());
    let alteration = |switch: &'static Switch| {
        let flipped = task.count(record(switch.set_as_in(own, &other)));
        let diff = flipped.and_then(|flipped| diff::compare(&plain, &flipped, options));
        Ok((switch, keep(changes(diff)?)))
    };
    switches.into_par_iter().with_max_len(1).map(alteration).collect()
}

/// The owners that a diff finds changed. There are none if it had nothing to compare, or if a
/// mixture of two rule sets went past a limit that neither does.
///
/// # Errors
/// Any other of the diff's.
pub fn changes(diff: Result<Diff>) -> Result<Vec<ChangedOwner>> {
    match diff {
        Err(error) if error.is::<NothingCompared>() || is_past_limit(&error) => Ok(Vec::new()),
        diff => Ok(diff?.changed),
    }
}
