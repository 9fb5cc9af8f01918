//! Why owners differ between two rule sets: the switches responsible, and whether a lost cell matters.
//!
//! An owner's shapes depend on its own events alone, earlier ones included, and so do its cells, unless it is a *mover*:
//! one that takes moves or ticks or is placed by a search. All else is replayed with nothing but the loads.
//! A mover needs its obstacles, so it is replayed among all owners, for a limited stretch.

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

use crate::diff::{self, ChangedOwner, Diff, NothingCompared, Options, ShapesChange};
use crate::engine::builtin::is_past_limit;
use crate::replay::Cursor;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;

/// For how many of the capture's events a mover is followed past its first difference.
const FOLLOWED: u64 = 10_000;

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
    let owners = diff.changed.iter().map(|changed| changed.owner).collect();
    let (own_events, movers) = cut(spool, &owners)?;
    let alone = Rerun { statics: Some(&owners), ..Rerun::whole(world, &own_events) };
    let together = Rerun::whole(world, spool);

    let switches: Vec<_> = sides[0].differences(sides[1]).collect();
    let found = if switches.len() == 1 {
        vec![owners.clone()]
    } else {
        let options = Options {
            tolerance: options.tolerance,
            filter: options.filter.of_aspects(),
            ..Options::default()
        };
        let changed = diff.changed.iter().map(|changed| (changed.owner, changed)).collect();
        CauseSearch { alone, together, sides, options, changed, movers: &movers }
            .blame(&switches)?
    };
    for changed in &mut diff.changed {
        let causes = switches.iter().zip(&found).filter(|(_, of)| of.contains(&changed.owner));
        changed.causes = causes.map(|(switch, _)| switch.name.to_owned()).collect();
    }

    judge_cells(&mut diff.changed, world, spool, sides)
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
        let snapshots = [self.alone.record(self.sides[0])?, self.alone.record(self.sides[1])?];
        let blame_one = |switch: &&Switch| {
            let flipped =
                [0, 1].map(|side| switch.set_as_in(self.sides[side], &self.sides[1 - side]));
            let mut owners = FxHashSet::default();
            for (snapshot, rules) in snapshots.iter().zip(flipped) {
                let other = self.alone.record(rules);
                let found = other.and_then(|other| diff::compare(snapshot, &other, &self.options));
                let altered = changes(found)?.into_iter().filter(|one| self.counts_alone(one));
                owners.extend(altered.map(|one| one.owner));
            }
            for sides in self.sides.into_iter().zip(flipped) {
                owners.extend(self.altered_movers(sides.into(), &owners)?);
            }
            Ok(owners)
        };
        switches.par_iter().with_max_len(1).map(blame_one).collect()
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

    fn altered_movers(
        &self,
        sides: [Rules; 2],
        known: &FxHashSet<OwnerKey>,
    ) -> Result<Vec<OwnerKey>> {
        let horizon = |mover: &OwnerKey| {
            let changed = self.changed[mover];
            let first =
                [changed.cells.as_ref().and_then(|cells| cells.when.at), changed.steps_at()];
            // Shapes differ from the spawn on, which may be long before anything that they lead to.
            let first = first.into_iter().flatten().min().or(changed.listing_at())?;
            Some((*mover, first.saturating_add(FOLLOWED)))
        };
        let open: FxHashMap<_, _> = self.movers.difference(known).filter_map(horizon).collect();
        let Some(&until) = open.values().max() else { return Ok(Vec::new()) };
        let found = Rerun { until, ..self.together }
            .compare(sides, &self.options, |owner| open.contains_key(&owner));
        // A switch that alters only its steps does not explain its cells, nor the other way round.
        let counts = |altered: &ChangedOwner| {
            [ChangedOwner::listing_at, ChangedOwner::steps_at].iter().any(|first| {
                open.get(&altered.owner).is_some_and(|&horizon| {
                    first(self.changed[&altered.owner]).is_some()
                        && first(altered).is_some_and(|at| at <= horizon)
                })
            })
        };
        Ok(changes(found)?.into_iter().filter(counts).map(|altered| altered.owner).collect())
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
