//! Fitting a trial pose, and the responses that all kinds of obstacle share.

use super::{FOOT, Graze, LANDING, Mode, Transition, TransitionState};
use crate::geometry::{EPSILON, Vec3};
use crate::id::State;
use crate::watch::Watcher;

impl<W: Watcher> Transition<'_, W> {
    /// Tests the trial against everything, for up to `rounds` rounds. Climbing, settling, probing
    /// and landing all call this again, on the same state.
    pub(super) fn fit(&mut self, rounds: u32) -> TransitionState {
        let mut outcome = TransitionState::Ok;
        if !self.trial.has_cell {
            return outcome;
        }
        for _ in 0..rounds {
            outcome = self.test_cells(rounds);
            if outcome != TransitionState::Ok {
                self.graze = None;
                if outcome == TransitionState::Collided {
                    break;
                }
            } else if self.landing {
                return self.conclude_landing(rounds);
            } else if !self.settling
                && !self.climbing
                && let Some(Graze { sphere, normal }) = self.graze.take()
            {
                outcome = match sphere {
                    FOOT => self.climb_or_slide(normal),
                    _ => self.crease_slide(FOOT, normal),
                };
            } else if self.contact.is_some()
                || !self.in_contact
                || self.settling
                || !self.trial.has_cell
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

    /// Whether the trial overlaps nothing.
    pub(super) fn fits_in_overlap_mode(&mut self, rounds: u32) -> bool {
        let mode = std::mem::replace(&mut self.mode, Mode::Overlap);
        let outcome = self.fit(rounds);
        self.mode = mode;
        outcome == TransitionState::Ok
    }

    /// An airborne foot has hit something: ask every obstacle for a place to rest.
    pub(super) fn request_landing(&mut self, normal: Vec3) -> TransitionState {
        self.landing = true;
        self.saved = self.trial;
        self.obstacle_normal = normal;
        (self.budget, self.slope_limit) = (1.0, LANDING);
        TransitionState::Adjusted
    }

    /// This is also how an airborne mover meets a wall: it finds nothing to rest on.
    fn conclude_landing(&mut self, rounds: u32) -> TransitionState {
        self.landing = false;
        let holds = self.contact.is_some()
            && self.is_supported(LANDING)
            && self.fits_in_overlap_mode(rounds);
        self.support = None;
        if holds {
            return TransitionState::Ok;
        }
        self.restore();
        self.contact = None;
        if !std::mem::take(&mut self.remembers) {
            self.record(self.obstacle_normal);
        }
        TransitionState::Collided
    }

    pub(super) fn climb_or_slide(&mut self, normal: Vec3) -> TransitionState {
        if self.climb(normal) {
            return TransitionState::Ok;
        }
        self.contact = None;
        self.crease_slide(FOOT, normal)
    }

    /// Deflects a sphere along an obstacle while keeping it in the plane of the ground. The slide
    /// starts from the accepted position, so a walker stops up to a stride short of a wall.
    pub(super) fn crease_slide(&mut self, sphere: usize, normal: Vec3) -> TransitionState {
        if normal == Vec3::ZERO {
            self.nudge((self.accepted_centre(sphere) - self.centre(sphere)) * 0.5);
            return TransitionState::Adjusted;
        }
        let travel = self.travel_of(sphere);
        self.slide(normal, travel, normal).unwrap_or_else(|| {
            if travel.length() >= EPSILON {
                self.record(-travel);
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
        self.record(normal);
        let ground = self.contact.unwrap_or(self.remembered).plane.normal;
        let crease = normal.cross(ground);
        let length_squared = crease.length_squared();
        if length_squared >= EPSILON {
            let along = crease * crease.dot(travel) * (1.0 / length_squared);
            if along.length_squared() < EPSILON {
                return Some(TransitionState::Collided);
            }
            self.nudge(along - travel);
        } else if facing.dot(ground) >= 0.0 {
            self.nudge(-normal * normal.dot(travel));
        } else {
            return None;
        }
        Some(TransitionState::Slid)
    }
}
