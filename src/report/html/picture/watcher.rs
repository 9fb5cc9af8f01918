//! What the physics tells of an event that a scene can use.

use floodmark_physics::Owner;
use floodmark_physics::event::{Place, Prepared};
use floodmark_physics::geometry::Sphere;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::watch::{Encounter, Watcher};

use crate::replay::{EventWatcher, LastFloods};

pub struct SceneWatcher {
    pub floods: LastFloods,
    /// Those of the latest event.
    pub strides: Vec<Place>,
    pub encounters: Vec<Encounter>,
}

impl SceneWatcher {
    /// It keeps the last flood of these owners.
    pub fn of(owners: impl Iterator<Item = OwnerKey>) -> Self {
        Self { floods: LastFloods::of(owners), strides: Vec::new(), encounters: Vec::new() }
    }
}

impl Watcher for SceneWatcher {
    fn flood_begins(&mut self, owner: &Owner) {
        self.floods.flood_begins(owner);
    }

    fn carried_flood_begins(&mut self, mover: OwnerKey, seed: CellId, body: &[Sphere]) {
        self.floods.carried_flood_begins(mover, seed, body);
    }

    fn met(&mut self, encounter: Encounter) {
        if encounter.result.pass().is_some() {
            self.encounters.push(encounter);
        }
    }

    fn stride_ends(&mut self, place: Place) {
        self.strides.push(place);
    }
}

impl EventWatcher for SceneWatcher {
    fn event_begins(&mut self, prepared: &Prepared) {
        self.floods.event_begins(prepared);
        self.strides.clear();
        self.encounters.clear();
    }
}
