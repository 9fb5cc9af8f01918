//! Inserting `check_pos` into the world, and the responses that all kinds of obstacle share.

use super::{FOOT, InsertType, LANDING, NegPolyHit, Transition, TransitionState};
use crate::behaviour::Behaviour::{self, *};
use crate::geometry::{EPSILON, Vec3, unit};
use crate::id::State;
use crate::rules::Overhang;
use crate::watch::Watcher;

/// How a round of [`Transition::transitional_insert`] ends.
pub(super) enum Round {
    /// The insert ends with this state.
    Final(TransitionState),
    /// The insert goes on, and ends with this state only if it has no round left.
    Again(TransitionState),
}

impl<W: Watcher> Transition<'_, W> {
    /// Tests `check_pos` against everything, for up to `rounds` rounds. `step_up`, `step_down`,
    /// `check_walkable` and a landing all call this again, on the same state.
    pub(super) fn transitional_insert(&mut self, rounds: u32) -> TransitionState {
        let mut outcome = TransitionState::Ok;
        if !self.path.check_pos.has_cell {
            return outcome;
        }
        for round in 0..rounds {
            if round > 0 && round + 1 == rounds && !self.watcher.when(MoveLastRound, true) {
                break;
            }
            outcome = self.insert_into_cell(rounds);
            if outcome != TransitionState::Ok {
                self.path.neg_poly_hit = None;
                if outcome == TransitionState::Collided {
                    break;
                }
            } else if self.path.collide {
                return self.conclude_landing(rounds);
            } else if !self.path.step_down
                && !self.path.step_up
                && let Some(NegPolyHit { sphere, normal }) = self.path.neg_poly_hit.take()
                && self
                    .watcher
                    .when(if sphere == FOOT { TreeFootGrazes } else { TreeHeadGrazes }, true)
            {
                outcome = match sphere {
                    FOOT => self.step_sphere_up(normal),
                    _ => self.slide_sphere(FOOT, normal),
                };
            } else if self.collisions.contact_plane.is_some()
                || !self.object.in_contact
                || self.path.step_down
                || !self.path.check_pos.has_cell
                || self
                    .watcher
                    .when(MissileIgnoresGround, self.object.mover.state.has(State::MISSILE))
            {
                break;
            } else {
                match self.seek_ground() {
                    Round::Final(state) => return state,
                    Round::Again(state) => outcome = state,
                }
            }
        }
        outcome
    }

    /// Whether `check_pos` overlaps nothing, as a placement would ask it.
    pub(super) fn has_room(&mut self, otherwise: Behaviour, rounds: u32) -> bool {
        let insert_type = std::mem::replace(&mut self.path.insert_type, InsertType::Placement);
        let outcome = self.transitional_insert(rounds);
        self.path.insert_type = insert_type;
        !self.watcher.when(otherwise, outcome != TransitionState::Ok)
    }

    /// This is also how an airborne mover meets a wall: it finds nothing to rest on.
    fn conclude_landing(&mut self, rounds: u32) -> TransitionState {
        self.path.collide = false;
        let holds = self.collisions.contact_plane.is_some()
            && self.check_walkable(LANDING)
            && self.has_room(LandNoRoom, rounds);
        self.path.walkable = None;
        if self.watcher.either(holds, LandHolds, LandFails) {
            return TransitionState::Ok;
        }
        self.path.restore_check_pos();
        self.collisions.contact_plane = None;
        let was_in_contact = std::mem::take(&mut self.collisions.last_known_contact_plane_valid);
        if self.watcher.when(LandFailsFromGround, was_in_contact) {
            self.collisions.is_stopped = true;
        } else {
            self.set_collision_normal(self.path.step_up_normal);
        }
        TransitionState::Collided
    }

    pub(super) fn step_sphere_up(&mut self, normal: Vec3) -> TransitionState {
        if self.step_up(normal) {
            return TransitionState::Ok;
        }
        self.collisions.contact_plane = None;
        self.slide_sphere(FOOT, normal)
    }

    /// Deflects a sphere along an obstacle while keeping it in the plane of the ground. The slide
    /// starts from `curr_pos`, so a walker stops up to a stride short of a wall.
    pub(super) fn slide_sphere(&mut self, sphere: usize, normal: Vec3) -> TransitionState {
        if normal == Vec3::ZERO {
            self.path.add_offset_to_check_pos(
                (self.path.curr_centre(sphere) - self.path.centre(sphere)) * 0.5,
            );
            return TransitionState::Adjusted;
        }
        let travel = self.path.travel_of(sphere);
        self.slide(normal, travel, normal).unwrap_or_else(|| {
            // This one is of unit length even under `normals=raw`.
            self.collisions.collision_normal = unit(-travel).or(self.collisions.collision_normal);
            match self.rules().overhang {
                Overhang::Blocks => TransitionState::Collided,
                Overhang::Passes => TransitionState::Ok,
            }
        })
    }

    /// The slide itself. `None` if the obstacle is parallel to the ground and `facing` points
    /// down into it.
    pub(super) fn slide(
        &mut self,
        normal: Vec3,
        travel: Vec3,
        facing: Vec3,
    ) -> Option<TransitionState> {
        self.set_collision_normal(normal);
        let ground = self.collisions.latest_contact().plane.normal;
        let crease = normal.cross(ground);
        let length_squared = crease.length_squared();
        if self.watcher.when(SlideAlongCrease, length_squared >= EPSILON) {
            let along = crease * crease.dot(travel) * (1.0 / length_squared);
            if self.watcher.when(SlideHeadOn, along.length_squared() < EPSILON) {
                return Some(TransitionState::Collided);
            }
            self.path.add_offset_to_check_pos(along - travel);
        } else if self.watcher.either(facing.dot(ground) >= 0.0, SlideNoCrease, SlideOverhang) {
            self.path.add_offset_to_check_pos(-normal * normal.dot(travel));
        } else {
            return None;
        }
        Some(TransitionState::Slid)
    }
}
