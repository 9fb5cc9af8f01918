//! The stepping loop: cut a move into strides, and adjust, insert and validate each.

use super::{FOOT, ROUNDS, Transition, TransitionState};
use crate::LimitError;
use crate::behaviour::Behaviour::*;
use crate::event::{Body, Contact, ContactState, Move, Place};
use crate::geometry::{EPSILON, Plane, Rotation, Vec3, unit, vec3};
use crate::id::State;
use crate::limits::MAX_STRIDES;
use crate::rules::{LongMoves, Normals};
use crate::watch::Watcher;

/// Whether a move has an answer.
pub enum MoveOutcome {
    /// This includes a mover that is blocked and stays where it was.
    Resolved,
    /// The mover has no cell, or its first stride was adjusted to nothing.
    Failed,
}

impl<W: Watcher> Transition<'_, W> {
    /// Resolves a move, which leaves the mover at `curr_pos`.
    #[inline]
    pub fn find_transitional_position(
        &mut self,
        footing: &ContactState,
        step: &Move,
    ) -> Result<MoveOutcome, LimitError> {
        if !self.path.curr_pos.has_cell {
            self.watcher.note(MoveNoCell, true);
            return Ok(MoveOutcome::Failed);
        }
        self.seed(footing, step.velocity);
        let whole = step.target - self.path.curr_pos.origin.xyz();
        let radii = whole.length() / self.object.radius;
        if self.rules().long_moves == LongMoves::Failed && radii > 1000.0 {
            return Ok(MoveOutcome::Failed);
        }
        if radii > MAX_STRIDES {
            return Err(LimitError::MoveTooLong {
                length: whole.length(),
                radius: self.object.radius,
            });
        }
        let strides = if self.watcher.when(MoveStrides, radii > 1.0) {
            radii.ceil() as u32
        } else {
            u32::from(whole != Vec3::ZERO)
        };
        let planned = if strides > 1 { whole * (1.0 / strides as f32) } else { whole };

        let start = self.path.curr_rotation;
        let end = step.rotation.unwrap_or(start);
        if end != start {
            self.begin_turn(end, strides);
        }
        if strides == 0 {
            self.rebuild_list();
        }
        for stride in 1..strides + 1 {
            let adjusted = self.adjust_offset(planned);
            if self.watcher.when(MoveAdjustedAway, adjusted.length_squared() < EPSILON * EPSILON) {
                self.watcher.note(MoveFails, stride == 1);
                return Ok(if stride > 1 { MoveOutcome::Resolved } else { MoveOutcome::Failed });
            }
            if !self.object.mover.turns_freely {
                self.turn_to(start.blend(
                    end,
                    stride as f32 / strides as f32,
                    self.rules().turn_blend,
                ));
            }
            (self.collisions.sliding_normal, self.collisions.contact_plane) = (None, None);
            self.path.add_offset_to_check_pos(adjusted);
            let outcome = self.transitional_insert(ROUNDS);
            self.validate_transition(outcome);
            if W::ON {
                let end = self.path.curr_pos;
                self.watcher.stride_ends(Place::new(end.id, end.origin.xyz()));
            }
            let has_hit = self.collisions.collision_normal.is_some();
            if self.watcher.when(StallEndsMove, self.collisions.frames_stationary_fall != 0)
                || self.watcher.when(MissileStops, self.object.stops_at_first_hit && has_hit)
            {
                break;
            }
        }
        Ok(MoveOutcome::Resolved)
    }

    fn begin_turn(&mut self, end: Rotation, strides: u32) {
        if self.watcher.either(
            self.object.mover.turns_freely || strides == 0,
            MoveTurnsAtOnce,
            MoveTurns,
        ) {
            // Quirk: `curr_centres` are not recomputed.
            self.turn_to(end);
            self.path.recompute_centres();
            (self.path.curr_rotation, self.path.curr_foot) = (end, self.path.centres[FOOT]);
        } else {
            // Trees see the spheres where the pose puts them, which the cached centres lag behind.
            let Body { foot, head, .. } = self.object.mover.body;
            self.object.reach +=
                2.0 * foot.centre.length().max(head.unwrap_or(foot).centre.length());
        }
    }

    #[inline]
    fn seed(&mut self, footing: &ContactState, velocity: Vec3) {
        self.object.refuses_ledges = self.object.mover.state.has(State::EDGE_SLIDE);
        self.object.stops_at_first_hit = self.object.mover.state.has(State::MISSILE);
        if let Some(contact) = footing.contact {
            self.collisions.last_known_contact_plane = contact;
            self.collisions.last_known_contact_plane_valid = true;
            // A jump gets away from its plane here; `adjust_offset` would hold it down.
            let stays = velocity.dot(contact.plane.normal) <= EPSILON;
            if self.watcher.either(stays, MoveKeepsContact, MoveLiftsOff) {
                self.set_contact_plane(contact);
                (self.object.in_contact, self.object.on_walkable) = (true, footing.on_walkable);
            }
        } else if self.watcher.when(MoveUnknownPlane, footing.on_walkable) {
            // A recording may say that the mover stands, and not on what.
            (self.object.in_contact, self.object.on_walkable) = (true, true);
        }
        let sliding = footing.sliding.filter(|_| self.watcher.when(SlideCarried, true));
        self.collisions.sliding_normal = sliding.map(|normal| unit(normal).unwrap_or_default());
        self.watcher.note(StallCarried, footing.stall > 0);
        self.collisions.frames_stationary_fall = footing.stall;
    }

    /// Bends a stride along the ground and along whatever the mover is pressing against.
    #[inline(always)]
    pub(super) fn adjust_offset(&mut self, v: Vec3) -> Vec3 {
        let presses =
            |&wall: &Vec3| self.watcher.either(v.dot(wall) < 0.0, SlideHeld, SlideReleased);
        self.collisions.sliding_normal = self.collisions.sliding_normal.filter(presses);
        let Some(contact) = self.collisions.contact_plane else {
            self.watcher.note(SlideInAir, self.collisions.sliding_normal.is_some());
            return self.collisions.sliding_normal.map_or(v, |wall| v - wall * v.dot(wall));
        };
        let ground = contact.plane.normal;
        let adjusted = match self.collisions.sliding_normal {
            Some(wall) => unit(ground.cross(wall)).map_or(Vec3::ZERO, |line| line * v.dot(line)),
            None if self.watcher.either(v.dot(ground) <= 0.0, GroundUphill, GroundDownhill) => {
                v - ground * v.dot(ground)
            }
            None if ground.z.abs() > EPSILON => {
                vec3(v.x, v.y, -(v.x * ground.x + v.y * ground.y) / ground.z)
            }
            None => v,
        };
        // On sloping terrain the foot rests deeper than tangent, and each stride starts by
        // lifting it clear.
        if !self.watcher.when(WaterNoLift, contact.water) && contact.cell.0 != 0 {
            let centre = self.path.centre(FOOT) - self.path.shift_from(contact.cell.landblock());
            let height = contact.plane.distance(centre);
            if height < self.object.radius - EPSILON {
                let lift = (self.object.radius - height) / ground.z;
                if self.watcher.either(
                    lift.abs() < self.object.radius,
                    GroundLift,
                    GroundLiftTooFar,
                ) {
                    self.path.add_offset_to_check_pos(vec3(0.0, 0.0, lift));
                }
            }
        }
        adjusted
    }

    #[inline]
    fn validate_transition(&mut self, outcome: TransitionState) {
        let progressed = if outcome == TransitionState::Ok {
            let has_moved = !self.path.is_at_curr_pos(self.rules().turn_blend);
            self.path.accept();
            has_moved
        } else {
            self.refuse()
        };
        if let Some(normal) = self.collisions.collision_normal
            && self.watcher.when(SlideRemembered, true)
        {
            let level = normal.with_z(0.0);
            self.collisions.sliding_normal = Some(match self.rules().normals {
                Normals::Unit => unit(level).unwrap_or_default(),
                Normals::Raw => level,
            });
        }
        if self.object.mover.state.has(State::GRAVITY) {
            self.watcher.note(StallCounted, !progressed);
            self.collisions.frames_stationary_fall =
                if progressed { 0 } else { (self.collisions.frames_stationary_fall + 1).min(3) };
            if self.watcher.when(StallFloor, self.collisions.frames_stationary_fall == 3) {
                self.give_floor();
            }
        }
        if let Some(contact) = &self.collisions.contact_plane {
            self.collisions.last_known_contact_plane = *contact;
        }
        self.collisions.last_known_contact_plane_valid = self.collisions.contact_plane.is_some();
        self.object.in_contact = self.collisions.contact_plane.is_some();
        self.object.on_walkable = self.collisions.is_on_walkable();
        self.watcher.note(GroundSteep, self.object.in_contact && !self.object.on_walkable);
    }

    /// Takes `check_pos` back. Standing still on walkable ground counts as progress.
    fn refuse(&mut self) -> bool {
        self.watcher.note(MoveRefused, true);
        self.collisions.is_stopped |=
            self.watcher.when(MoveRefusedStops, self.collisions.last_known_contact_plane_valid);
        let height =
            self.collisions.last_known_contact_plane.plane.distance(self.path.curr_centre(FOOT));
        let stands = self.collisions.last_known_contact_plane_valid
            && self.watcher.either(
                height.abs() < self.object.radius + EPSILON,
                MoveRefusedStands,
                MoveRefusedLosesContact,
            );
        if stands {
            self.set_contact_plane(self.collisions.last_known_contact_plane);
        }
        self.watcher.note(MoveRefusedNormal, self.collisions.collision_normal.is_none());
        self.collisions.collision_normal.get_or_insert(Vec3::Z);
        self.turn_to(self.path.curr_rotation);
        self.path.set_check_pos(self.path.curr_pos);
        self.rebuild_list();
        stands && self.object.on_walkable
    }

    /// A mover that has been stuck for three strides is given a floor to stand on.
    fn give_floor(&mut self) {
        let plane = Plane { normal: Vec3::Z, d: self.object.radius - self.path.centre(FOOT).z };
        self.set_contact_plane(Contact { plane, cell: self.path.check_pos.id, water: false });
        if !self.object.in_contact {
            self.collisions.collision_normal = Some(Vec3::Z);
            self.collisions.collided_with_environment = true;
        }
    }
}
