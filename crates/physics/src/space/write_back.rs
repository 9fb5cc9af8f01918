//! What the end of a move, a tick or a placement search does to its object.

use super::Space;
use super::listing::Cause;
use crate::LimitError;
use crate::behaviour::Behaviour::*;
use crate::event::ContactState;
use crate::geometry::Vec3;
use crate::id::State;
use crate::owner::OwnerPose;
use crate::registry::Slot;
use crate::rules::{AfterStep, MissileReport};
use crate::shapes::Volumes;
use crate::transition::{CollisionInfo, TransitionEnd};
use crate::watch::Watcher;

/// What a missile loses when it is told of a hit.
const MISSILE_BITS: State = State(State::MISSILE.0 | State::ALIGN_PATH.0 | State::PATH_CLIPPED.0);

impl<W: Watcher> Space<W> {
    /// Takes the pose and the contact, reacts to what was hit, and lists the owner. The call's
    /// last cell list must still be in `self.walk`.
    #[inline]
    pub(super) fn set_position_internal(
        &mut self,
        slot: Slot,
        end: &TransitionEnd,
        fallback: &Option<OwnerPose>,
        cause: Cause,
    ) -> Result<(), LimitError> {
        let (owner, collisions) = (&mut self.owners[slot], &end.collisions);
        owner.set_pose(end.place, end.rotation);
        if self.watcher.when(RegistryLost, !end.has_cell) {
            self.arrivals += 1;
            (owner.is_lost, owner.arrival) = (true, self.arrivals);
            self.update_parts(slot);
            return self.flood_at_new_pose(slot, fallback, cause);
        }
        let was_on_walkable = owner.contact_state.on_walkable;
        owner.contact_state = ContactState {
            contact: collisions.contact_plane,
            on_walkable: collisions.is_on_walkable(),
            sliding: collisions.sliding_normal,
            stall: owner.contact_state.stall,
        };
        // The game refreshes before it updates OnWalkable as well as after, so spin is also lost
        // on passing from walkable ground to a steep plane.
        for on_walkable in [was_on_walkable, owner.contact_state.on_walkable] {
            let is_standing = on_walkable && owner.contact_state.contact.is_some();
            owner.dynamics.calc_acceleration(
                owner.part_array.state,
                is_standing,
                &self.rules,
                &self.watcher,
            );
        }
        self.handle_all_collisions(slot, collisions, was_on_walkable);
        self.update_parts(slot);
        if self.watcher.either(self.carries_cells(slot), RegistryCarried, RegistryReflooded) {
            self.list_carried(slot, cause);
            Ok(())
        } else {
            self.flood_at_new_pose(slot, fallback, cause)
        }
    }

    /// Whether a step leaves an owner in the step's own last cell list.
    #[inline]
    pub(super) fn carries_cells(&self, slot: Slot) -> bool {
        let owner = &self.owners[slot];
        self.rules.after_step == AfterStep::Carried
            && !owner.collision.flag
            && !matches!(owner.collision.volumes, Volumes::OwnCell | Volumes::None)
            && !self.is_suspended(owner)
    }

    #[inline(always)]
    pub(super) fn handle_all_collisions(
        &mut self,
        slot: Slot,
        collisions: &CollisionInfo,
        was_on_walkable: bool,
    ) {
        self.report_collisions(slot, collisions, was_on_walkable);
        let owner = &mut self.owners[slot];
        let (state, stall) = (owner.part_array.state, collisions.frames_stationary_fall);
        let keeps_walking =
            was_on_walkable && owner.contact_state.on_walkable && !state.has(State::SLEDDING);
        if collisions.is_stopped || self.watcher.when(StallStops, stall > 1) {
            owner.dynamics.velocity = Vec3::ZERO;
        } else if let Some(normal) = collisions.collision_normal
            && !self.watcher.when(BounceWalking, keeps_walking)
        {
            owner.dynamics.bounce(normal, state, &self.watcher);
            if self.rules.missile_report == MissileReport::Partial && state.has(State::INELASTIC) {
                owner.part_array.state = state.with(State::MISSILE, false);
            }
        }
        // The game keeps the count as bits: 1 and 2 each set theirs, and 0 and 3 clear them all.
        owner.contact_state.stall =
            if matches!(stall, 1 | 2) { stall.max(owner.contact_state.stall) } else { 0 };
    }

    /// The one thing that a report does to physics is to end a missile's flight.
    #[inline(always)]
    fn report_collisions(&mut self, slot: Slot, collisions: &CollisionInfo, was_on_walkable: bool) {
        let (mut hit_object, mut hit_as_environment) = (false, false);
        for &id in &collisions.collide_objects {
            let state = self.owner(id.into()).map_or(State(0), |other| other.part_array.state);
            if self
                .watcher
                .when(MissileObjectAsEnvironment, state.has(State::REPORT_AS_ENVIRONMENT))
            {
                hit_as_environment = true;
            } else {
                hit_object |=
                    !self.watcher.when(MissileUnreported, state.has(State::IGNORE_COLLISIONS));
            }
        }
        let owner = &mut self.owners[slot];
        let has_landed = owner.contact_state.on_walkable && !was_on_walkable;
        let (struck, was_touching) =
            (collisions.collided_with_environment, owner.dynamics.is_touching_environment);
        let hit_environment = (hit_as_environment || struck || has_landed)
            && !self.watcher.when(MissileStillTouching, was_touching);
        owner.dynamics.is_touching_environment =
            if was_touching || hit_as_environment { struck } else { hit_environment };
        let state = &mut owner.part_array.state;
        if state.has(State::MISSILE)
            && (self.watcher.when(MissileHitsObject, hit_object)
                || self.watcher.when(MissileHitsEnvironment, hit_environment))
        {
            let is_partial = self.rules.missile_report == MissileReport::Partial;
            let lost = if is_partial && !hit_object { State::MISSILE } else { MISSILE_BITS };
            *state = state.with(lost, false);
        }
    }
}
