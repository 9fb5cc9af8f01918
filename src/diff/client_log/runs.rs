//! Two connected runs. Their ids and their order differ, so live owners are matched by Setup and
//! spawn cell.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use floodmark_physics::id::{CellId, LandblockId, ModelId};
use floodmark_physics::world::World;

use super::{Pairs, UnmatchedCreature, sorted_out};
use crate::diff::{Diff, Options};
use crate::observation::Reports;
use crate::observation::registrations::{LoggedRegistrations, LoggedSpawn};
use crate::support::text::counted;

/// Matching takes time with the square of this.
const MOST_ALIKE: usize = 20_000;

/// Adds to `caveats` what was not compared.
///
/// # Errors
/// If the runs have no landblock or no owner in common.
pub fn between_runs(
    runs: [&LoggedRegistrations; 2],
    world: Option<&World>,
    options: &Options,
    caveats: &mut Vec<String>,
) -> Result<Diff> {
    let in_both = |id: LandblockId| runs.iter().all(|run| run.landblocks.contains(&id));
    ensure!(
        runs[0].landblocks.iter().copied().any(in_both),
        "nothing compared: the two runs loaded no landblock in common; drive the same route twice"
    );
    let mut pairs = Pairs::new(runs[0].kinds_only);
    let (mut unmatched_creatures, mut elsewhere, mut moved) = (Vec::new(), 0, 0);

    for &key in runs.iter().flat_map(|run| run.statics.keys()).collect::<BTreeSet<_>>() {
        if key.landblock().is_some_and(in_both) {
            pairs.add(key, None, runs.map(|run| run.statics.get(&key).cloned()));
        } else {
            elsewhere += 1;
        }
    }

    let mut alike = BTreeMap::<(ModelId, CellId), [Vec<&LoggedSpawn>; 2]>::new();
    for (side, run) in runs.iter().enumerate() {
        for logged in &run.live {
            alike.entry((logged.spawn.setup, logged.cell)).or_default()[side].push(logged);
        }
    }
    let mut matches = Vec::new();
    for ((model, cell), sides) in alike {
        ensure!(
            sides.iter().all(|side| side.len() <= MOST_ALIKE),
            "more than {MOST_ALIKE} objects of {model} spawn in {cell}; compare shorter runs"
        );
        matches.extend(pair_off(sides.map(|spawns| fullest_visit(&spawns))));
    }
    // Those of the run before go first, so that they keep their ids.
    matches.sort_by_key(|[before, _]| before.is_none());
    for pair in matches {
        let side = usize::from(pair[0].is_none());
        let Some(first) = pair[side] else { continue };
        let both = pair[0].zip(pair[1]);
        if both.is_none() && first.roams() {
            let (id, model) = (first.spawn.id, first.spawn.setup);
            unmatched_creatures.push(UnmatchedCreature { side, id, model, cell: first.cell });
        } else if both.is_none() && !in_both(first.cell.landblock()) {
            elsewhere += 1;
        } else {
            let [before, after] =
                [0, 1].map(|n| pair[n].map(|one| sorted_out(runs[n], one, world)).transpose());
            let mut sides = [before?, after?];
            if both.is_some_and(|(before, after)| !same_pose(before, after)) {
                moved += 1;
                sides.iter_mut().flatten().for_each(|side| side.cells = None);
            }
            pairs.add_live(first, sides);
        }
    }

    let diff = Diff { unmatched_creatures, ..pairs.compare(runs.map(|run| run.reports), options)? };
    if elsewhere > 0 {
        let owners = counted(elsewhere, "owner");
        caveats.push(format!("Not compared: {owners} in landblocks that only one run loaded."));
    }
    if moved > 0 && diff.common.contains(Reports::CELLS) {
        let owners = counted(moved, "owner");
        caveats.push(format!("Not compared: the cells of {owners} that spawned in another pose."));
    }
    Ok(diff)
}

/// An object is registered anew on each visit, and the runs may differ in their visits. So this is
/// the visit that met the most, with any that had other shapes on another.
fn fullest_visit<'a>(spawns: &[&'a LoggedSpawn]) -> Vec<&'a LoggedSpawn> {
    let visits = spawns.chunk_by(|one, next| one.visit == next.visit);
    let mut kept = visits.rev().max_by_key(|visit| visit.len()).unwrap_or_default().to_vec();
    for &logged in spawns {
        if !kept.iter().any(|known| same_shapes(known, logged)) {
            kept.push(logged);
        }
    }
    kept
}

fn same_shapes(one: &LoggedSpawn, other: &LoggedSpawn) -> bool {
    one.registered.shapes == other.registered.shapes
}

/// Whether the server described the two alike, as far as the logs tell.
fn same_look(one: &LoggedSpawn, other: &LoggedSpawn) -> bool {
    let (one, other) = (&one.spawn, &other.spawn);
    (one.scale, one.placement, &one.parts) == (other.scale, other.placement, &other.parts)
}

fn same_pose(one: &LoggedSpawn, other: &LoggedSpawn) -> bool {
    (one.spawn.place, one.spawn.rotation) == (other.spawn.place, other.spawn.rotation)
}

/// Pairs the likeliest first, and leaves the rest alone.
fn pair_off([mut before, mut after]: [Vec<&LoggedSpawn>; 2]) -> Vec<[Option<&LoggedSpawn>; 2]> {
    let mut pairs = Vec::new();
    for (by_pose, by_shapes) in [(true, true), (true, false), (false, true), (false, false)] {
        before.retain(|&one| {
            let partner = after.iter().position(|other| {
                same_look(one, other)
                    && (!by_pose || same_pose(one, other))
                    && (!by_shapes || same_shapes(one, other))
            });
            pairs.extend(partner.map(|index| [Some(one), Some(after.remove(index))]));
            partner.is_none()
        });
    }
    pairs.extend(before.into_iter().map(|one| [Some(one), None]));
    pairs.extend(after.into_iter().map(|other| [None, Some(other)]));
    pairs
}
