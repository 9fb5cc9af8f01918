//! The velocities and motions that the client obeys, and which of them call for derived ticks.

use floodmark_physics::event::Velocity;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::ObjectId;

use super::{Held, Objects};
use crate::capture::pcap::message::{Movement, Stamp};
use crate::capture::pcap::session::ticks::Cue;
use crate::capture::pcap::session::timeline::Effect;

impl Objects {
    pub(super) fn set_vector(&mut self, velocity: Velocity, stamp: Stamp) {
        let Some(object) = self.known.get_mut(&velocity.id) else { return };
        // The player steers himself, and takes only the stamp.
        if object.vector.accept(stamp) && self.player != Some(velocity.id) {
            self.effects.push(velocity.into());
            self.set_going(velocity);
        }
    }

    pub(super) fn set_movement(&mut self, id: ObjectId, movement: Movement) {
        let Some(object) = self.known.get_mut(&id) else { return };
        let control = movement.server_control;
        if object.server_control.or_adopt(control).is_newer_than(control)
            || !object.movement.accept(movement.stamp)
        {
            return;
        }
        object.server_control = Held(Some(control));
        // The physics has no locomotion.
        let state = movement.motion.filter(|_| !object.is_creature);
        let Some(motion) = state.and_then(|state| state.motion(id)) else { return };
        self.effects.push(motion.into());
        self.effects.extend(object.animated.then_some(Effect::Cue(Cue::Swing(id, motion.speed))));
    }

    /// Calls for ticks if this velocity or gravity would move an object.
    pub(super) fn set_going(&mut self, Velocity { id, velocity, omega }: Velocity) {
        let Some(object) = self.known.get_mut(&id).filter(|one| !one.is_creature) else { return };
        let Some(whereabouts) = &mut object.whereabouts else { return };
        let cue = if velocity != Vec3::ZERO || omega != Vec3::ZERO {
            Cue::Flight(id)
        } else if object.has_gravity {
            Cue::Fall(id)
        } else {
            return;
        };
        whereabouts.is_adrift = true;
        self.effects.push(Effect::Cue(cue));
    }
}
