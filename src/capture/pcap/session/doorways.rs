//! The doors that may have shut on a creature. Such a door turns solid at the first tick that finds
//! it empty, however much later that is, so it gets one whenever a creature near it has changed.

use std::collections::VecDeque;

use floodmark_physics::event::Place;
use floodmark_physics::id::ObjectId;

use super::placement::distance;
use crate::capture::limits::MAX_WATCHED_DOORS;

/// In metres between their origins: room for a wide gate and a large creature.
const REACH: f32 = 8.0;

/// The longest watched comes first.
#[derive(Default)]
pub(super) struct Doorways(VecDeque<(ObjectId, Place)>);

impl Doorways {
    /// Watches a door whose ticks have ended, if a creature may be in it.
    pub(super) fn watch(
        &mut self,
        door: ObjectId,
        place: Place,
        mut creatures: impl Iterator<Item = Place>,
    ) {
        self.forget(door);
        if creatures.any(|creature| distance(place, creature) <= REACH) {
            if self.0.len() == MAX_WATCHED_DOORS {
                self.0.pop_front();
            }
            self.0.push_back((door, place));
        }
    }

    /// The doors that a creature at this place may be in. They are no longer watched.
    pub(super) fn take_near(&mut self, creature: Place) -> Vec<ObjectId> {
        let mut near = Vec::new();
        self.0.retain(|&(door, place)| {
            let is_near = distance(place, creature) <= REACH;
            near.extend(is_near.then_some(door));
            !is_near
        });
        near
    }

    pub(super) fn forget(&mut self, door: ObjectId) {
        self.0.retain(|&(id, _)| id != door);
    }
}
