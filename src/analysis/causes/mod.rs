//! Why owners differ between two rule sets: the switches responsible, and whether a lost cell matters.
//!
//! An owner's shapes depend on its own events alone, earlier ones included, and so do its cells, unless it is a *mover*:
//! one that takes moves or ticks or is placed by a search. All else is replayed with nothing but the loads.
//! A mover needs its obstacles, so it is replayed among all owners. Of a long capture, only an excerpt is tried.

mod rounding;

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::Switch;
use floodmark_physics::world::World;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{excerpt, flips};
use crate::diff::{ChangedOwner, Diff, Options};
use crate::replay::Cursor;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;

/// Fills in each changed owner's causes, which of its lost cells its geometry still reaches, and
/// which cells may hang on rounding.
///
/// # Errors
/// If the events cannot be replayed under these rule sets.
pub fn add(
    diff: &mut Diff,
    world: &World,
    spool: &Spool,
    sides: [Rules; 2],
    options: &Options,
) -> Result<()> {
    if diff.changed.is_empty() {
        return Ok(());
    }
    let (found, judged) = {
        let changed = diff.changed.clone();
        rayon::join(
            move || find(&changed, world, spool, sides, options),
            || judge_cells(&mut diff.changed, world, spool, sides),
        )
    };
    let found = found?;
    for changed in &mut diff.changed {
        let causes = found.iter().filter(|(_, owners)| owners.contains(&changed.owner));
        changed.causes = causes.map(|(switch, _)| switch.name.to_owned()).collect();
    }
    judged
}

/// Each switch on which the sides differ, with the owners that it is a cause for.
fn find(
    changed: &[ChangedOwner],
    world: &World,
    spool: &Spool,
    sides: [Rules; 2],
    options: &Options,
) -> Result<Vec<(&'static Switch, FxHashSet<OwnerKey>)>> {
    let owners: FxHashSet<_> = changed.iter().map(|changed| changed.owner).collect();
    let switches: Vec<_> = sides[0].differences(sides[1]).collect();
    if let [only] = switches[..] {
        return Ok(vec![(only, owners)]);
    }
    let excerpt = excerpt::of(spool, changed.iter())?;
    let whole = Rerun::whole(world, excerpt.as_ref().unwrap_or(spool));
    let (live, statics): (FxHashSet<_>, FxHashSet<_>) =
        owners.iter().partition(|key| key.is_live());
    let (movers, nobody) = (movers(whole.spool, &live)?, FxHashSet::default());
    // Another load of a static's landblock shows nothing new.
    let of_statics = changed.iter().filter(|one| !one.owner.is_live()).flat_map(|one| &one.onsets);
    let until = of_statics.filter_map(|onset| onset.at).max().filter(|_| excerpt.is_some());
    let alone =
        |objects, statics| Rerun { objects: Some(objects), statics: Some(statics), ..whole };
    let parts = [
        (Rerun { until: until.unwrap_or(u64::MAX), ..alone(&nobody, &statics) }, &statics),
        (if movers.is_empty() { alone(&live, &nobody) } else { whole }, &live),
    ];
    let options =
        &Options { filter: options.filter.of_aspects(), lists_owners: false, ..options.clone() };
    let changed: FxHashMap<_, _> = changed.iter().map(|one| (one.owner, one)).collect();
    // A switch that alters only a mover's steps does not explain its cells, nor the other way round.
    let counts = |altered: &&ChangedOwner| {
        !movers.contains(&altered.owner)
            || [ChangedOwner::listing_at, ChangedOwner::steps_at]
                .iter()
                .any(|first| first(changed[&altered.owner]).is_some() && first(altered).is_some())
    };
    let mut found: Vec<_> = switches.into_iter().map(|one| (one, FxHashSet::default())).collect();
    for (rerun, owners) in parts {
        for sides in [sides, [sides[1], sides[0]]] {
            let owners_of = |altered: Vec<ChangedOwner>| {
                altered.iter().filter(counts).map(|one| one.owner).collect::<Vec<_>>()
            };
            let each = flips::alterations(rerun, sides, owners, options, owners_of)?;
            found.iter_mut().zip(each).for_each(|(found, (_, owners))| found.1.extend(owners));
        }
    }
    Ok(found)
}

/// Those of these owners that take moves or ticks, or are placed by a search.
fn movers(spool: &Spool, owners: &FxHashSet<OwnerKey>) -> Result<FxHashSet<OwnerKey>> {
    let events = spool.events_of(Some(owners));
    events
        .filter_map(|one| one.map(|one| one.event.mover().map(OwnerKey::from)).transpose())
        .collect()
}

/// Fills in which lost cells an owner's geometry still reaches, and which cells may hang on rounding.
///
/// # Errors
/// If the events cannot be replayed under these rule sets.
pub fn judge_cells(
    changed: &mut [ChangedOwner],
    world: &World,
    spool: &Spool,
    sides: [Rules; 2],
) -> Result<()> {
    let changed: Vec<_> = changed
        .iter_mut()
        .filter(|one| one.cells.as_ref().is_some_and(|cells| cells.when.at.is_some()))
        .collect();
    if changed.is_empty() {
        return Ok(());
    }
    let owners = changed.iter().map(|changed| changed.owner).collect();
    let movers = movers(spool, &owners)?;
    // An excerpt leaves a still owner's floods as they were. A mover may stray in it, which can only
    // hide that a flood was narrow, so its lost cells are judged on the whole.
    let excerpt = excerpt::of(spool, changed.iter().map(|one| &**one))?;
    let (mut moving, mut still): (Vec<_>, Vec<_>) =
        changed.into_iter().partition(|one| movers.contains(&one.owner));
    let (together, owners) = (Rerun::whole(world, spool), &owners - &movers);
    let nearby = Rerun::whole(world, excerpt.as_ref().unwrap_or(spool));
    let alone = Rerun { objects: Some(&owners), statics: Some(&owners), ..nearby };
    let judge = |watched, exact, changed: &mut Vec<_>| {
        rounding::mark(watched, sides, changed)?;
        judge_lost_cells(exact, sides[1], changed)
    };
    let (still, moving) =
        rayon::join(|| judge(alone, alone, &mut still), || judge(nearby, together, &mut moving));
    still.and(moving)
}

fn judge_lost_cells(rerun: Rerun, after: Rules, owners: &mut [&mut ChangedOwner]) -> Result<()> {
    let mut losses = BTreeMap::<_, Vec<_>>::new();
    for ChangedOwner { owner, cells, emptied, .. } in owners {
        for change in cells.iter_mut().chain(emptied).filter(|one| !one.removed().is_empty()) {
            losses.entry(change.when.at).or_default().push((*owner, change));
        }
    }
    let mut cursor = Cursor::new(rerun, &[after]);
    for (at, losses) in losses {
        cursor.advance_to(at.unwrap_or(0))?;
        // Of an owner that is not there, "reaches no lost cell" would sound harmless.
        for (owner, change) in
            losses.into_iter().filter(|one| cursor.space().owner(one.0).is_some())
        {
            let lost = change.removed().into_iter();
            change.still_reached =
                Some(lost.filter(|&cell| cursor.space().geometry_reaches(owner, cell)).collect());
        }
    }
    Ok(())
}
