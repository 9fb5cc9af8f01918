//! Watches some owners for their last flood.

use floodmark_physics::Owner;
use floodmark_physics::event::Prepared;
use floodmark_physics::geometry::Sphere;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::watch::Watcher;
use rustc_hash::FxHashMap;

use super::EventWatcher;

pub struct LastFloods {
    at: u64,
    mover: Option<OwnerKey>,
    watched: FxHashMap<OwnerKey, Option<LastFlood>>,
}

pub struct LastFlood {
    pub at: u64,
    /// The event was a move, a tick or a placement search of the owner.
    pub follows_step: bool,
    pub source: FloodSource,
}

/// What a flood measured.
pub enum FloodSource {
    /// The volumes of the owner as it was then. It may have changed since, without a new flood.
    Volumes(Box<Owner>),
    /// A mover's spheres where its step last tested them, in the frame of `seed`'s landblock.
    Carried { seed: CellId, body: Vec<Sphere> },
}

impl LastFloods {
    pub fn of(owners: impl Iterator<Item = OwnerKey>) -> Self {
        Self { at: 0, mover: None, watched: owners.map(|owner| (owner, None)).collect() }
    }

    pub fn get(&self, owner: OwnerKey) -> Option<&LastFlood> {
        self.watched.get(&owner)?.as_ref()
    }

    pub fn forget(&mut self, owner: OwnerKey) {
        self.watched.entry(owner).and_modify(|last| *last = None);
    }

    fn note(&mut self, owner: OwnerKey, source: impl FnOnce() -> FloodSource) {
        if let Some(last) = self.watched.get_mut(&owner) {
            let follows_step = self.mover == Some(owner);
            *last = Some(LastFlood { at: self.at, follows_step, source: source() });
        }
    }
}

impl Watcher for LastFloods {
    fn flood_begins(&mut self, owner: &Owner) {
        self.note(owner.key, || FloodSource::Volumes(Box::new(owner.clone())));
    }

    fn carried_flood_begins(&mut self, mover: OwnerKey, seed: CellId, body: &[Sphere]) {
        self.note(mover, || FloodSource::Carried { seed, body: body.to_vec() });
    }
}

impl EventWatcher for LastFloods {
    fn event_begins(&mut self, prepared: &Prepared) {
        (self.at, self.mover) = (prepared.at, prepared.event.mover().map(OwnerKey::from));
    }
}
