//! A replay of the real core that notes what it decides about a few owners.

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::step::Encounters;
use crate::build::Core;
use crate::event::{Event, Prepared};
use crate::id::{ObjectId, OwnerKey};
use crate::observation::{Cells, Fact, Moved};
use crate::physics::watch::{Decision, Encounter, Watcher, Withheld};
use crate::physics::{Owner, Rules, Space};
use crate::spool::Spool;
use crate::world::World;

#[derive(Default)]
pub struct Witness {
    at: u64,
    /// The owners of interest.
    testimonies: FxHashMap<OwnerKey, Testimony>,
    flooding: Option<OwnerKey>,
    /// `Some` during and after the move of interest.
    pub encounters: Option<Encounters>,
}

/// How an owner came by the cells that it has.
#[derive(Default)]
pub struct Testimony {
    /// The event of its last flood, and the owner as it was then.
    pub flooded: Option<(u64, Owner)>,
    pub decisions: Vec<Decision>,
    pub withheld: Option<Withheld>,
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

    fn withheld(&mut self, owner: OwnerKey, why: Withheld) {
        if let Some(testimony) = self.testimonies.get_mut(&owner) {
            if !matches!(why, Withheld::Unloaded(_) | Withheld::EmptyFlood) {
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
    core: Core<'w, Witness>,
    /// The answer to the latest event, if that was a move.
    pub moved: Option<Box<Moved>>,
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
            (is_last && matches!(prepared.event, Event::Move(_))).then(Encounters::default);
        self.moved = match self.core.perform(&prepared.event)? {
            Some(Fact::Moved(moved)) => Some(moved),
            _ => None,
        };
        self.core.space.forget_changes();
        Ok(())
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
    let side =
        |&rules| Side { core: Core::new(world, Space::watched(rules, witness())), moved: None };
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
