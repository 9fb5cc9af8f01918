//! Inserting `check_pos` into the world, and the responses that all kinds of obstacle share.

use super::{FOOT, InsertType, LANDING, NegPolyHit, Transition, TransitionState};
use crate::geometry::{EPSILON, Vec3};
use crate::id::State;
use crate::watch::Watcher;

impl<W: Watcher> Transition<'_, W> {
    /// Tests `check_pos` against everything, for up to `rounds` rounds. `step_up`, `step_down`,
    /// `check_walkable` and a landing all call this again, on the same state.
    pub(super) fn transitional_insert(&mut self, rounds: u32) -> TransitionState {
        let mut outcome = TransitionState::Ok;
        if !self.check_pos.has_cell {
            return outcome;
        }
        for _ in 0..rounds {
            outcome = self.insert_into_cell(rounds);
            if outcome != TransitionState::Ok {
                self.neg_poly_hit = None;
                if outcome == TransitionState::Collided {
                    break;
                }
            } else if self.collide {
                return self.conclude_landing(rounds);
            } else if !self.step_down
                && !self.step_up
                && let Some(NegPolyHit { sphere, normal }) = self.neg_poly_hit.take()
            {
                outcome = match sphere {
                    FOOT => self.step_sphere_up(normal),
                    _ => self.slide_sphere(FOOT, normal),
                };
            } else if self.contact_plane.is_some()
                || !self.in_contact
                || self.step_down
                || !self.check_pos.has_cell
                || self.mover.state.has(State::MISSILE)
            {
                break;
            } else {
                let is_final;
                (outcome, is_final) = self.seek_ground();
                if is_final {
                    break;
                }
            }
        }
        outcome
    }

    /// Whether `check_pos` overlaps nothing.
    pub(super) fn fits_as_placement(&mut self, rounds: u32) -> bool {
        let insert_type = std::mem::replace(&mut self.insert_type, InsertType::Placement);
        let outcome = self.transitional_insert(rounds);
        self.insert_type = insert_type;
        outcome == TransitionState::Ok
    }

    /// An airborne foot has hit something: ask every obstacle for a place to rest.
    pub(super) fn set_collide(&mut self, normal: Vec3) -> TransitionState {
        self.collide = true;
        self.backup_check_pos = self.check_pos;
        self.step_up_normal = normal;
        (self.walk_interp, self.walkable_allowance) = (1.0, LANDING);
        TransitionState::Adjusted
    }

    /// This is also how an airborne mover meets a wall: it finds nothing to rest on.
    fn conclude_landing(&mut self, rounds: u32) -> TransitionState {
        self.collide = false;
        let holds = self.contact_plane.is_some()
            && self.check_walkable(LANDING)
            && self.fits_as_placement(rounds);
        self.walkable = None;
        if holds {
            return TransitionState::Ok;
        }
        self.restore_check_pos();
        self.contact_plane = None;
        if !std::mem::take(&mut self.last_known_contact_plane_valid) {
            self.set_collision_normal(self.step_up_normal);
        }
        TransitionState::Collided
    }

    pub(super) fn step_sphere_up(&mut self, normal: Vec3) -> TransitionState {
        if self.step_up(normal) {
            return TransitionState::Ok;
        }
        self.contact_plane = None;
        self.slide_sphere(FOOT, normal)
    }

    /// Deflects a sphere along an obstacle while keeping it in the plane of the ground. The slide
    /// starts from `curr_pos`, so a walker stops up to a stride short of a wall.
    pub(super) fn slide_sphere(&mut self, sphere: usize, normal: Vec3) -> TransitionState {
        if normal == Vec3::ZERO {
            self.add_offset_to_check_pos((self.curr_centre(sphere) - self.centre(sphere)) * 0.5);
            return TransitionState::Adjusted;
        }
        let travel = self.travel_of(sphere);
        self.slide(normal, travel, normal).unwrap_or_else(|| {
            if travel.length() >= EPSILON {
                self.set_collision_normal(-travel);
            }
            TransitionState::Collided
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
        let ground = self.contact_plane.unwrap_or(self.last_known_contact_plane).plane.normal;
        let crease = normal.cross(ground);
        let length_squared = crease.length_squared();
        if length_squared >= EPSILON {
            let along = crease * crease.dot(travel) * (1.0 / length_squared);
            if along.length_squared() < EPSILON {
                return Some(TransitionState::Collided);
            }
            self.add_offset_to_check_pos(along - travel);
        } else if facing.dot(ground) >= 0.0 {
            self.add_offset_to_check_pos(-normal * normal.dot(travel));
        } else {
            return None;
        }
        Some(TransitionState::Slid)
    }
}
