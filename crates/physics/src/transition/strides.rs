//! The stepping loop: cut a move into strides, and adjust, insert and validate each.

use super::{FOOT, Transition, TransitionState, is_walkable};
use crate::event::{Body, Contact, ContactState, Move};
use crate::geometry::{EPSILON, Plane, Rotation, Vec3, unit, vec3};
use crate::id::State;
use crate::watch::Watcher;
use crate::{LimitError, MAX_STRIDES};

impl<W: Watcher> Transition<'_, W> {
    /// Resolves a move. It fails only for want of a cell, or when its first stride is adjusted to
    /// nothing: a mover that is blocked succeeds and stays where it was.
    #[inline]
    pub fn find_transitional_position(
        &mut self,
        footing: &ContactState,
        step: &Move,
    ) -> Result<bool, LimitError> {
        if !self.curr_pos.has_cell {
            return Ok(false);
        }
        self.seed(footing, step.velocity);
        let whole = step.target - self.curr_pos.origin.xyz();
        let radii = whole.length() / self.radius;
        if radii > MAX_STRIDES {
            return Err(LimitError::MoveTooLong { length: whole.length(), radius: self.radius });
        }
        let strides =
            if radii > 1.0 { radii.ceil() as u32 } else { u32::from(whole != Vec3::ZERO) };
        let planned = if strides > 1 { whole * (1.0 / strides as f32) } else { whole };

        let start = self.curr_rotation;
        let end = step.rotation.unwrap_or(start);
        if end != start {
            self.begin_turn(end, strides);
        }
        for stride in 1..=strides {
            let adjusted = self.adjust_offset(planned);
            if adjusted.length_squared() < EPSILON * EPSILON {
                return Ok(stride > 1);
            }
            if !self.mover.turns_freely {
                self.turn_to(start.blend(end, stride as f32 / strides as f32));
            }
            (self.sliding_normal, self.contact_plane) = (None, None);
            self.add_offset_to_check_pos(adjusted);
            let outcome = self.transitional_insert(3);
            self.validate_transition(outcome, stride == strides);
            if self.frames_stationary_fall != 0
                || (self.stops_at_first_hit && self.collision_normal.is_some())
            {
                break;
            }
        }
        Ok(true)
    }

    fn begin_turn(&mut self, end: Rotation, strides: u32) {
        if self.mover.turns_freely || strides == 0 {
            // Quirk: `curr_centres` are not recomputed.
            self.turn_to(end);
            self.recompute_centres();
            (self.curr_rotation, self.curr_foot) = (end, self.centres[FOOT]);
        } else {
            // Trees see the spheres where the pose puts them, which the cached centres lag behind.
            let Body { foot, head, .. } = self.mover.body;
            self.reach += 2.0 * foot.centre.length().max(head.unwrap_or(foot).centre.length());
        }
    }

    #[inline]
    fn seed(&mut self, footing: &ContactState, velocity: Vec3) {
        self.refuses_ledges = self.mover.state.has(State::EDGE_SLIDE);
        self.stops_at_first_hit = self.mover.state.has(State::MISSILE);
        if let Some(contact) = footing.contact {
            (self.last_known_contact_plane, self.last_known_contact_plane_valid) = (contact, true);
            // A jump gets away from its plane here; `adjust_offset` would hold it down.
            if velocity.dot(contact.plane.normal) <= EPSILON {
                (self.contact_plane, self.in_contact) = (Some(contact), true);
                self.on_walkable = footing.on_walkable;
            }
        } else if footing.on_walkable {
            // A recording may say that the mover stands, and not on what.
            (self.in_contact, self.on_walkable) = (true, true);
        }
        self.sliding_normal = footing.sliding.map(|normal| unit(normal).unwrap_or_default());
        self.frames_stationary_fall = footing.stall;
    }

    /// Bends a stride along the ground and along whatever the mover is pressing against.
    #[inline]
    pub(super) fn adjust_offset(&mut self, v: Vec3) -> Vec3 {
        self.sliding_normal = self.sliding_normal.filter(|&normal| v.dot(normal) < 0.0);
        let Some(contact) = self.contact_plane else {
            return self.sliding_normal.map_or(v, |wall| v - wall * v.dot(wall));
        };
        let ground = contact.plane.normal;
        let adjusted = match self.sliding_normal {
            Some(wall) => unit(ground.cross(wall)).map_or(Vec3::ZERO, |line| line * v.dot(line)),
            None if v.dot(ground) <= 0.0 => v - ground * v.dot(ground),
            None if ground.z.abs() > EPSILON => {
                vec3(v.x, v.y, -(v.x * ground.x + v.y * ground.y) / ground.z)
            }
            None => v,
        };
        // On sloping terrain the foot rests deeper than tangent, and each stride starts by
        // lifting it clear.
        if !contact.water && contact.cell.0 != 0 {
            let centre = self.centre(FOOT) - self.shift_from(contact.cell.landblock());
            let height = contact.plane.distance(centre);
            if height < self.radius - EPSILON {
                let lift = (self.radius - height) / ground.z;
                if lift.abs() < self.radius {
                    self.add_offset_to_check_pos(vec3(0.0, 0.0, lift));
                }
            }
        }
        adjusted
    }

    #[inline]
    fn validate_transition(&mut self, outcome: TransitionState, is_last: bool) {
        let progressed = if outcome == TransitionState::Ok {
            let has_moved = !self.is_at_curr_pos();
            self.accept();
            has_moved
        } else {
            self.refuse(is_last)
        };
        if let Some(normal) = self.collision_normal {
            self.sliding_normal = Some(unit(vec3(normal.x, normal.y, 0.0)).unwrap_or_default());
        }
        if self.mover.state.has(State::GRAVITY) {
            self.frames_stationary_fall =
                if progressed { 0 } else { (self.frames_stationary_fall + 1).min(3) };
            if self.frames_stationary_fall == 3 {
                self.give_floor();
            }
        }
        self.last_known_contact_plane = self.contact_plane.unwrap_or(self.last_known_contact_plane);
        self.last_known_contact_plane_valid = self.contact_plane.is_some();
        self.in_contact = self.contact_plane.is_some();
        self.on_walkable = self.contact_plane.is_some_and(|contact| is_walkable(&contact.plane));
    }

    #[inline]
    fn is_at_curr_pos(&self) -> bool {
        let (check, curr) = (self.check_body.rotation.to_array(), self.curr_rotation.to_array());
        let moved = self.check_pos.origin.xyz() - self.curr_pos.origin.xyz();
        self.check_pos.id == self.curr_pos.id
            && moved.to_array().into_iter().all(|part| part.abs() < EPSILON)
            && check.into_iter().zip(curr).all(|(a, b)| (a - b).abs() < EPSILON)
    }

    /// Takes `check_pos` back. Standing still on walkable ground counts as progress.
    fn refuse(&mut self, is_last: bool) -> bool {
        let height = self.last_known_contact_plane.plane.distance(self.curr_centre(FOOT));
        let stands = self.last_known_contact_plane_valid && height.abs() < self.radius + EPSILON;
        if stands {
            self.contact_plane = Some(self.last_known_contact_plane);
        }
        self.collision_normal.get_or_insert(Vec3::Z);
        self.turn_to(self.curr_rotation);
        self.set_check_pos(self.curr_pos);
        // Only a later stride reads the cell list, so the last need not rebuild it.
        if !is_last {
            self.rebuild_list();
        }
        stands && self.on_walkable
    }

    /// A mover that has been stuck for three strides is given a floor to stand on.
    fn give_floor(&mut self) {
        let plane = Plane { normal: Vec3::Z, d: self.radius - self.centre(FOOT).z };
        self.contact_plane = Some(Contact { plane, cell: self.check_pos.id, water: false });
        if !self.in_contact {
            self.collision_normal = Some(Vec3::Z);
        }
    }
}
