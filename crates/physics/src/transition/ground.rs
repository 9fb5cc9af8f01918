//! Following the ground: stepping down and up, and what happens at ledges and cliffs.

use super::{FLOOR, FOOT, LANDING, SHORT_DROP, Transition, TransitionState, polygon};
use crate::geometry::{Vec3, unit, vec3};
use crate::watch::Watcher;

impl<W: Watcher> Transition<'_, W> {
    /// Lowers `check_pos` by `height` and lifts it onto whatever floor it then touches. A call
    /// that fails undoes nothing, and its callers depend on what it leaves.
    pub(super) fn step_down(&mut self, height: f32, allowance: f32) -> bool {
        self.neg_poly_hit = None;
        (self.step_down, self.step_down_amt, self.walk_interp) = (true, height, 1.0);
        if !self.step_up {
            self.add_offset_to_check_pos(vec3(0.0, 0.0, -height));
        }
        let outcome = self.transitional_insert(5);
        self.step_down = false;
        outcome == TransitionState::Ok
            && self.contact_plane.is_some_and(|contact| contact.plane.normal.z >= allowance)
            && (self.step_up || !self.refuses_ledges || self.check_walkable(allowance))
            && self.fits_as_placement(1)
    }

    /// The mover is never raised beforehand: `step_down` treats `check_pos` as if it had just
    /// come down by the step height.
    pub(super) fn step_up(&mut self, normal: Vec3) -> bool {
        let (height, allowance) = self.step_and_limit(self.mover.body.step_up);
        (self.contact_plane, self.step_up, self.step_up_normal) = (None, true, normal);
        (self.walkable_allowance, self.backup_check_pos) = (allowance, self.check_pos);
        let has_stepped_up = self.step_down(height, allowance);
        (self.step_up, self.walkable) = (false, None);
        if !has_stepped_up {
            self.restore_check_pos();
        }
        has_stepped_up
    }

    /// For a mover that was in contact and has reached a free `check_pos` without any. Also says
    /// whether the insert ends with this outcome.
    pub(super) fn seek_ground(&mut self) -> (TransitionState, bool) {
        let (height, allowance) = self.step_and_limit(self.mover.body.step_down);
        (self.walkable_allowance, self.backup_check_pos) = (allowance, self.check_pos);
        match self.step_down_in_stages(height, allowance) {
            Ok(()) => {
                self.walkable = None;
                (TransitionState::Ok, true)
            }
            Err(planned) => self.edge_slide(planned, allowance),
        }
    }

    /// Steps down once or twice. A failure gives the height of each try.
    pub(super) fn step_down_in_stages(&mut self, height: f32, allowance: f32) -> Result<(), f32> {
        let (height, tries) = self.plan_descent(height);
        if (0..tries).any(|_| self.step_down(height, allowance)) { Ok(()) } else { Err(height) }
    }

    /// A drop of more than the foot's diameter could pass through a floor.
    #[inline]
    fn plan_descent(&self, height: f32) -> (f32, u32) {
        match height > 2.0 * self.radius {
            false => (height, 1),
            true if self.has_head() => (height * 0.5, 2),
            true => (self.radius * 0.5, 1),
        }
    }

    #[inline]
    fn step_and_limit(&self, step: f32) -> (f32, f32) {
        if self.on_walkable { (step, FLOOR) } else { (SHORT_DROP, LANDING) }
    }

    /// Whether enough of the foot is over ground.
    pub(super) fn check_walkable(&mut self, allowance: f32) -> bool {
        let Some(walkable) = self.walkable.as_mut().filter(|_| self.on_walkable) else {
            return true;
        };
        // Quirk: the halving is permanent, so a second check of one polygon uses a quarter.
        walkable.foot.radius *= 0.5;
        if polygon::holds_footprint(walkable.face, &walkable.foot, walkable.up) {
            return true;
        }
        let before = self.check_pos;
        (self.walkable_allowance, self.check_walkable) = (allowance, true);
        self.add_offset_to_check_pos(vec3(
            0.0,
            0.0,
            -self.plan_descent(self.mover.body.step_down).0,
        ));
        let outcome = self.transitional_insert(1);
        self.check_walkable = false;
        self.set_check_pos(before);
        outcome != TransitionState::Ok
    }

    /// Decides from what the last failed `step_down` left behind.
    fn edge_slide(&mut self, height: f32, allowance: f32) -> (TransitionState, bool) {
        let found = self.contact_plane.map(|contact| contact.plane.normal);
        if !self.on_walkable || !self.refuses_ledges {
            self.walkable = None;
            self.back_out();
            return (TransitionState::Ok, true);
        }
        if let Some(steep) = found.filter(|normal| normal.z < allowance) {
            self.walkable = None;
            self.back_out();
            return (self.cliff_slide(steep), false);
        }
        if self.walkable.is_none() && found.is_none() {
            self.look_behind(height, allowance);
        } else {
            self.back_out();
            if self.walkable.is_none() {
                return (TransitionState::Ok, true);
            }
        }
        let outcome = self.precipice_slide();
        (outcome, outcome == TransitionState::Collided)
    }

    fn back_out(&mut self) {
        self.restore_check_pos();
        self.contact_plane = None;
    }

    /// Finds the polygon that the mover is leaving, as `walkable`.
    fn look_behind(&mut self, height: f32, allowance: f32) {
        self.add_offset_to_check_pos(self.curr_centre(FOOT) - self.centre(FOOT));
        self.step_down(height, allowance);
        self.back_out();
        if let Some(mut walkable) = self.walkable {
            walkable.foot = self.foot_in(&walkable.space);
            self.walkable = Some(walkable);
        }
    }

    fn cliff_slide(&mut self, steep: Vec3) -> TransitionState {
        let crease = steep.cross(self.last_known_contact_plane.plane.normal);
        let Some(normal) = unit(vec3(-crease.y, crease.x, 0.0)) else { return TransitionState::Ok };
        let along = normal.dot(self.travel_of(FOOT));
        // Quirk: this cancels the travel along the normal in one direction and doubles it in the other.
        self.add_offset_to_check_pos(normal * -along.abs());
        self.set_collision_normal(if along <= 0.0 { normal } else { -normal });
        TransitionState::Adjusted
    }

    fn precipice_slide(&mut self) -> TransitionState {
        let crossed = self.walkable.take().and_then(|walkable| {
            let inward =
                polygon::find_crossed_edge(walkable.face, walkable.foot.centre, walkable.up)?;
            Some(walkable.space.frame.rotate(inward))
        });
        match crossed {
            None => TransitionState::Collided,
            Some(edge) if edge.dot(self.travel_of(FOOT)) > 0.0 => self.slide_sphere(FOOT, -edge),
            Some(edge) => self.slide_sphere(FOOT, edge),
        }
    }
}
