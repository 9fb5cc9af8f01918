//! Watches some owners for their last flood.

use floodmark_physics::Owner;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::watch::Watcher;
use rustc_hash::FxHashMap;

use super::EventWatcher;

pub struct LastFloods {
    at: u64,
    watched: FxHashMap<OwnerKey, Option<LastFlood>>,
}

pub struct LastFlood {
    pub at: u64,
    /// As it was then. Its shapes may have changed since, without a new flood.
    pub owner: Owner,
}

impl LastFloods {
    pub fn of(owners: impl Iterator<Item = OwnerKey>) -> Self {
        Self { at: 0, watched: owners.map(|owner| (owner, None)).collect() }
    }

    pub fn get(&self, owner: OwnerKey) -> Option<&LastFlood> {
        self.watched.get(&owner)?.as_ref()
    }

    pub fn forget(&mut self, owner: OwnerKey) {
        self.watched.entry(owner).and_modify(|last| *last = None);
    }
}

impl Watcher for LastFloods {
    fn flood_begins(&mut self, owner: &Owner) {
        if let Some(last) = self.watched.get_mut(&owner.key) {
            *last = Some(LastFlood { at: self.at, owner: owner.clone() });
        }
    }
}

impl EventWatcher for LastFloods {
    fn event_begins(&mut self, prepared: &Prepared) {
        self.at = prepared.at;
    }
}
