//! A replay of the real core that notes what it decides about a few owners.

use anyhow::{Context, Result};
use floodmark_physics::event::{Place, Prepared};
use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::results::Cells;
use floodmark_physics::results::StepKind;
use floodmark_physics::watch::{Decision, Encounter, NotListedReason, Watcher};
use floodmark_physics::world::World;
use floodmark_physics::{Answer, Owner, Rules, Simulation, Space};
use rustc_hash::FxHashMap;

use super::step::Encounters;
use crate::replay::spool::Spool;

#[derive(Default)]
pub struct Witness {
    at: u64,
    /// The owners of interest.
    testimonies: FxHashMap<OwnerKey, Testimony>,
    flooding: Option<OwnerKey>,
    /// `Some` during and after the step of interest.
    pub encounters: Option<Encounters>,
}

/// How an owner came by the cells that it has.
#[derive(Default)]
pub struct Testimony {
    /// The event of its last flood, and the owner as it was then.
    pub flooded: Option<(u64, Owner)>,
    pub decisions: Vec<Decision>,
    pub withheld: Option<NotListedReason>,
}

/// A placement search that did not put its object in a cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FailedPlacement {
    pub at: u64,
    pub asked: Place,
    pub cause: PlacementFailure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlacementFailure {
    NotLoaded,
    /// No cell holds the pose. The search calls that a success, and lists the object nowhere.
    NoCell,
    NoRoom,
}

impl Watcher for Witness {
    fn flood_begins(&mut self, owner: &Owner) {
        self.flooding = self.testimonies.get_mut(&owner.key).map(|testimony| {
            *testimony =
                Testimony { flooded: Some((self.at, owner.clone())), ..Default::default() };
            owner.key
        });
    }

    fn decided(&mut self, decision: Decision) {
        if let Some(testimony) = self.flooding.and_then(|key| self.testimonies.get_mut(&key)) {
            testimony.decisions.push(decision);
        }
    }

    fn withheld(&mut self, owner: OwnerKey, why: NotListedReason) {
        if let Some(testimony) = self.testimonies.get_mut(&owner) {
            if !matches!(why, NotListedReason::Unloaded(_) | NotListedReason::EmptyFlood) {
                *testimony = Testimony::default();
            }
            testimony.withheld = Some(why);
        }
    }

    fn met(&mut self, encounter: Encounter) {
        if let Some(encounters) = &mut self.encounters {
            encounters.add(encounter);
        }
    }
}

/// One rule set's core.
pub struct Side<'w> {
    core: Simulation<'w, Witness>,
    /// The answer to the latest event, if that was a move or a placement.
    pub answer: Option<Answer>,
    /// Of each object whose last pose was to come from one.
    pub failed_placements: FxHashMap<OwnerKey, FailedPlacement>,
}

impl Side<'_> {
    pub fn space(&self) -> &Space<Witness> {
        &self.core.space
    }

    /// Of an owner that the replay was asked to watch.
    pub fn testimony(&self, owner: OwnerKey) -> &Testimony {
        &self.space().watcher.testimonies[&owner]
    }

    /// Ascending.
    pub fn cells(&self, owner: OwnerKey) -> Cells {
        let mut cells: Cells = self.space().cells(owner).collect();
        cells.sort_unstable();
        cells
    }

    fn perform(&mut self, prepared: &Prepared, is_last: bool) -> Result<()> {
        let witness = &mut self.core.space.watcher;
        witness.at = prepared.at;
        witness.encounters =
            (is_last && prepared.event.mover().is_some()).then(Encounters::default);
        self.answer = self.core.perform(&prepared.event)?;
        self.note_placement(prepared);
        Ok(())
    }

    fn note_placement(&mut self, &Prepared { at, ref event, .. }: &Prepared) {
        let Some((key, asked)) = event.object().map(OwnerKey::from).zip(event.place()) else {
            return;
        };
        let space = self.space();
        let cause = match self.answer.as_ref().map(Answer::step) {
            Some((StepKind::Placement, placed)) if !placed.ok => Some(PlacementFailure::NoRoom),
            Some((StepKind::Placement, _)) if space.owner(key).is_some_and(Owner::is_lost) => {
                let is_loaded = space.ways_into(asked.cell).is_some();
                Some(if is_loaded { PlacementFailure::NoCell } else { PlacementFailure::NotLoaded })
            }
            _ => None,
        };
        match cause {
            Some(cause) => self.failed_placements.insert(key, FailedPlacement { at, asked, cause }),
            None => self.failed_placements.remove(&key),
        };
    }
}

/// Replays events up to and with number `until`, under each rule set, watching `owners`. `after`
/// is shown the last event of each number, which is the cause of any loads before it.
pub fn replay<'w>(
    world: &'w World,
    spool: &Spool,
    rules: &[Rules],
    owners: &[OwnerKey],
    until: u64,
    mut after: impl FnMut(&Prepared, &[Side]),
) -> Result<Vec<Side<'w>>> {
    let witness = || Witness {
        testimonies: owners.iter().map(|&owner| (owner, Testimony::default())).collect(),
        ..Witness::default()
    };
    let side = |&rules| Side {
        core: Simulation::watched(world, rules, witness()),
        answer: None,
        failed_placements: FxHashMap::default(),
    };
    let mut sides: Vec<_> = rules.iter().map(side).collect();

    let watched = witness().testimonies;
    let is_watched = |id| watched.contains_key(&OwnerKey::Live(id));
    let needs_all = meets_others(spool, is_watched, until)?;
    let mut events = spool.events_of(|id| needs_all || is_watched(id)).peekable();
    while let Some(prepared) = events.next().transpose()?.filter(|next| next.at <= until) {
        for side in &mut sides {
            let done = side.perform(&prepared, prepared.at == until);
            done.with_context(|| format!("event {}", prepared.at))?;
        }
        if !matches!(events.peek(), Some(Ok(next)) if next.at == prepared.at) {
            after(&prepared, &sides);
        }
    }
    Ok(sides)
}

/// Whether other objects matter: only a move or a placement search meets them.
fn meets_others(spool: &Spool, is_watched: impl Fn(ObjectId) -> bool, until: u64) -> Result<bool> {
    for prepared in spool.events() {
        let Prepared { at, event, .. } = prepared?;
        if at > until {
            break;
        }
        if event.mover().is_some_and(|mover| at == until || is_watched(mover)) {
            return Ok(true);
        }
    }
    Ok(false)
}
