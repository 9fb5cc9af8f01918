//! Why owners differ between two rule sets: the switches responsible, and whether a lost cell matters.
//!
//! An owner's shapes depend on its own events alone, earlier ones included, and so do its cells, unless it is a *mover*:
//! one that takes moves or ticks or is placed by a search. All else is replayed with nothing but the loads.
//! A mover needs its obstacles, so it is replayed among all owners. Of a long capture, only an excerpt is tried.

mod rounding;

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::event::Event;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::Switch;
use floodmark_physics::world::World;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpt;
use crate::diff::{self, ChangedOwner, Diff, NothingCompared, Options, ShapesChange};
use crate::engine::builtin::is_past_limit;
use crate::replay::Cursor;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;
use crate::snapshot::Snapshot;
use crate::support::progress::Task;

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
    let spool = excerpt.as_ref().unwrap_or(spool);
    let (own_events, movers) = cut(spool, &owners)?;
    let search = CauseSearch {
        alone: Rerun { statics: Some(&owners), ..Rerun::whole(world, &own_events) },
        together: Rerun::whole(world, spool),
        sides,
        options: Options {
            tolerance: options.tolerance,
            filter: options.filter.of_aspects(),
            ..Options::default()
        },
        changed: changed.iter().map(|changed| (changed.owner, changed)).collect(),
        movers: &movers,
    };
    Ok(switches.iter().copied().zip(search.blame(&switches)?).collect())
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
    let (own_events, movers) = cut(spool, &owners)?;
    let alone = Rerun { statics: Some(&owners), ..Rerun::whole(world, &own_events) };
    let together = Rerun::whole(world, spool);
    let (mut moving, mut still): (Vec<_>, Vec<_>) =
        changed.into_iter().partition(|one| movers.contains(&one.owner));
    rounding::mark(world, &own_events, sides, &mut still)?;
    rounding::mark(world, spool, sides, &mut moving)?;
    judge_lost_cells(alone, sides[1], still)?;
    judge_lost_cells(together, sides[1], moving)
}

/// The loads and these owners' events other than moves, and those of them that are movers. Ticks
/// stay, since they pose the parts.
fn cut(spool: &Spool, owners: &FxHashSet<OwnerKey>) -> Result<(Spool, FxHashSet<OwnerKey>)> {
    let (mut own_events, mut movers) = (Spool::default(), FxHashSet::default());
    for prepared in spool.events_of(Some(owners)) {
        let mut prepared = prepared?;
        movers.extend(prepared.event.mover().map(OwnerKey::from));
        // Without its obstacles an object may fall faster than the resolver accepts. A derived
        // tick then fails, where a recorded one would be refused.
        if let Event::Tick(tick) = &mut prepared.event {
            tick.derived = true;
        }
        if !matches!(prepared.event, Event::Move(_) | Event::Mark(_)) {
            own_events.push(&prepared)?;
        }
    }
    Ok((own_events, movers))
}

struct CauseSearch<'a> {
    alone: Rerun<'a>,
    together: Rerun<'a>,
    sides: [Rules; 2],
    options: Options,
    changed: FxHashMap<OwnerKey, &'a ChangedOwner>,
    movers: &'a FxHashSet<OwnerKey>,
}

impl CauseSearch<'_> {
    /// For each switch, the owners that it alters when either side takes the other's value.
    fn blame(&self, switches: &[&Switch]) -> Result<Vec<FxHashSet<OwnerKey>>> {
        let alone = |rules| self.alone.record(rules, |_| true);
        let together = |rules| self.together.record(rules, |owner| self.movers.contains(&owner));
        let plain = |&rules: &Rules| {
            Ok((alone(rules)?, (!self.movers.is_empty()).then(|| together(rules)).transpose()?))
        };
        let plain: Vec<_> = self.sides.par_iter().map(plain).collect::<Result<_>>()?;
        let altered = |plain: &Snapshot, other: Result<Snapshot>| {
            changes(other.and_then(|other| diff::compare(plain, &other, &self.options)))
        };
        let blame_one = |switch: &&Switch| {
            let mut owners = FxHashSet::default();
            for (side, (plain_alone, plain_together)) in plain.iter().enumerate() {
                let rules = switch.set_as_in(self.sides[side], &self.sides[1 - side]);
                let found = altered(plain_alone, alone(rules))?.into_iter();
                owners.extend(found.filter(|one| self.counts_alone(one)).map(|one| one.owner));
                if let Some(plain) =
                    plain_together.as_ref().filter(|_| !owners.is_superset(self.movers))
                {
                    let found = altered(plain, together(rules))?.into_iter();
                    owners
                        .extend(found.filter(|one| self.counts_together(one)).map(|one| one.owner));
                }
            }
            Ok(owners)
        };
        let task = Task::new("finding causes", switches.len());
        switches.par_iter().with_max_len(1).map(|switch| task.count(blame_one(switch))).collect()
    }

    /// With no obstacles, only a mover's shapes are what they were in the capture, and those only
    /// until its ticks differ: its animation stops when it comes to rest.
    fn counts_alone(&self, altered: &ChangedOwner) -> bool {
        let is_before_ticks = |shapes: &ShapesChange| {
            altered.ticks.as_ref().is_none_or(|ticks| shapes.when.at <= ticks.when().at)
        };
        !self.movers.contains(&altered.owner)
            || (altered.shapes.first().is_some_and(is_before_ticks)
                && self.changed[&altered.owner].listing_at().is_some())
    }

    /// A switch that alters only a mover's steps does not explain its cells, nor the other way round.
    fn counts_together(&self, altered: &ChangedOwner) -> bool {
        [ChangedOwner::listing_at, ChangedOwner::steps_at]
            .iter()
            .any(|first| first(self.changed[&altered.owner]).is_some() && first(altered).is_some())
    }
}

/// A mixture of two rule sets may go past a limit that neither does. It then shows nothing.
fn changes(found: Result<Diff>) -> Result<Vec<ChangedOwner>> {
    match found {
        Err(error) if error.is::<NothingCompared>() || is_past_limit(&error) => Ok(Vec::new()),
        found => Ok(found?.changed),
    }
}

fn judge_lost_cells(rerun: Rerun, after: Rules, owners: Vec<&mut ChangedOwner>) -> Result<()> {
    let mut losses = BTreeMap::<_, Vec<_>>::new();
    for ChangedOwner { owner, cells, emptied, .. } in owners {
        for change in cells.iter_mut().chain(emptied).filter(|one| !one.removed().is_empty()) {
            losses.entry(change.when.at).or_default().push((*owner, change));
        }
    }
    let mut cursor = Cursor::new(rerun, &[after]);
    for (at, losses) in losses {
        cursor.advance_to(at.unwrap_or(0))?;
        for (owner, change) in losses {
            let lost = change.removed().into_iter();
            change.still_reached =
                Some(lost.filter(|&cell| cursor.space().geometry_reaches(owner, cell)).collect());
        }
    }
    Ok(())
}
