//! Comparing a log of probes with a build that replays it.

use anyhow::{Result, ensure};
use floodmark_physics::world::World;

use super::Outcome;
use crate::capture::{Header, Item};
use crate::diff::client_log::two_logs::{NO_RESULTS, counts_of, skips};
use crate::diff::verdict::Finding;
use crate::diff::{self, Pair, client_log};
use crate::engine::Build;
use crate::observation::Reports;
use crate::observation::registrations::LoggedRegistrations;

/// Lets the build `recorded` start on a log of probes. It stays silent: its registrations speak for it.
pub(super) fn with_registrations_as_recorded(item: Item) -> Item {
    match item {
        Item::Header(header) if header.has_registrations => {
            Item::Header(Header { recorded: Some(Reports::all()), ..header })
        }
        other => other,
    }
}

/// Compares what a log registered with the build that is not `recorded`.
pub(super) fn against_build(
    printed: &LoggedRegistrations,
    pair: Pair,
    builds: &[Build; 2],
    Outcome { mut notes, mut counts, .. }: Outcome,
    world: &World,
    options: &diff::Options,
) -> Result<Finding> {
    ensure!(printed.reports.intersects(Reports::ASPECTS), NO_RESULTS);
    ensure!(builds[0] != builds[1], "both builds are `recorded`; name a rule set as the other");
    let is_after = builds[1] == Build::Recorded;
    let [before, after] = pair.recorders;
    let snapshot = if is_after { before } else { after }.finish();
    let diff = client_log::against_build(
        printed,
        is_after,
        &snapshot,
        world,
        options,
        &mut notes.caveats,
    )?;
    notes.caveats.push(skips("the log", printed));
    counts[usize::from(is_after)] = counts_of(printed);
    Ok(Finding::new(diff, notes, counts))
}
