//! Following the ground: stepping down and up, and what happens at ledges and cliffs.

use super::{FLOOR, FOOT, LANDING, SHORT_DROP, Transition, TransitionState, polygon};
use crate::geometry::{Vec3, unit, vec3};
use crate::watch::Watcher;

impl<W: Watcher> Transition<'_, W> {
    /// Lowers the trial by `height` and lifts it onto whatever floor it then touches. A settle
    /// that fails undoes nothing, and its callers depend on what it leaves.
    pub(super) fn settle(&mut self, height: f32, limit: f32) -> bool {
        self.graze = None;
        (self.settling, self.drop, self.budget) = (true, height, 1.0);
        if !self.climbing {
            self.nudge(vec3(0.0, 0.0, -height));
        }
        let outcome = self.fit(5);
        self.settling = false;
        outcome == TransitionState::Ok
            && self.contact.is_some_and(|contact| contact.plane.normal.z >= limit)
            && (self.climbing || !self.refuses_ledges || self.is_supported(limit))
            && self.fits_in_overlap_mode(1)
    }

    /// The mover is never raised beforehand: the settle treats the trial as if it had just come
    /// down by the step height.
    pub(super) fn climb(&mut self, normal: Vec3) -> bool {
        let (height, limit) = self.step_and_limit(self.mover.body.step_up);
        (self.contact, self.climbing, self.obstacle_normal) = (None, true, normal);
        (self.slope_limit, self.saved) = (limit, self.trial);
        let has_climbed = self.settle(height, limit);
        (self.climbing, self.support) = (false, None);
        if !has_climbed {
            self.restore();
        }
        has_climbed
    }

    /// For a mover that was in contact and has reached a free trial without any. Also says
    /// whether the fit ends with this outcome.
    pub(super) fn seek_ground(&mut self) -> (TransitionState, bool) {
        let (height, limit) = self.step_and_limit(self.mover.body.step_down);
        (self.slope_limit, self.saved) = (limit, self.trial);
        match self.descend(height, limit) {
            Ok(()) => {
                self.support = None;
                (TransitionState::Ok, true)
            }
            Err(planned) => self.find_no_ground(planned, limit),
        }
    }

    /// Settles once or twice. A failure gives the height of each try.
    pub(super) fn descend(&mut self, height: f32, limit: f32) -> Result<(), f32> {
        let (height, tries) = self.plan_descent(height);
        if (0..tries).any(|_| self.settle(height, limit)) { Ok(()) } else { Err(height) }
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
    pub(super) fn is_supported(&mut self, limit: f32) -> bool {
        let Some(support) = self.support.as_mut().filter(|_| self.on_walkable) else { return true };
        // Quirk: the halving is permanent, so a second check of one support uses a quarter.
        support.foot.radius *= 0.5;
        if polygon::holds_footprint(support.face, &support.foot, support.up) {
            return true;
        }
        let before = self.trial;
        (self.slope_limit, self.probing) = (limit, true);
        self.nudge(vec3(0.0, 0.0, -self.plan_descent(self.mover.body.step_down).0));
        let outcome = self.fit(1);
        self.probing = false;
        self.set_trial(before);
        outcome != TransitionState::Ok
    }

    /// Decides from what the last failed settle left behind.
    fn find_no_ground(&mut self, height: f32, limit: f32) -> (TransitionState, bool) {
        let found = self.contact.map(|contact| contact.plane.normal);
        if !self.on_walkable || !self.refuses_ledges {
            self.support = None;
            self.back_out();
            return (TransitionState::Ok, true);
        }
        if let Some(steep) = found.filter(|normal| normal.z < limit) {
            self.support = None;
            self.back_out();
            return (self.cliff_slide(steep), false);
        }
        if self.support.is_none() && found.is_none() {
            self.look_behind(height, limit);
        } else {
            self.back_out();
            if self.support.is_none() {
                return (TransitionState::Ok, true);
            }
        }
        let outcome = self.ledge_slide();
        (outcome, outcome == TransitionState::Collided)
    }

    fn back_out(&mut self) {
        self.restore();
        self.contact = None;
    }

    /// Finds the polygon that the mover is leaving, as its support.
    fn look_behind(&mut self, height: f32, limit: f32) {
        self.nudge(self.accepted_centre(FOOT) - self.centre(FOOT));
        self.settle(height, limit);
        self.back_out();
        if let Some(mut support) = self.support {
            support.foot = self.foot_in(&support.space);
            self.support = Some(support);
        }
    }

    fn cliff_slide(&mut self, steep: Vec3) -> TransitionState {
        let crease = steep.cross(self.remembered.plane.normal);
        let Some(normal) = unit(vec3(-crease.y, crease.x, 0.0)) else { return TransitionState::Ok };
        let along = normal.dot(self.travel_of(FOOT));
        // Quirk: this cancels the travel along the normal in one direction and doubles it in the other.
        self.nudge(normal * -along.abs());
        self.record(if along <= 0.0 { normal } else { -normal });
        TransitionState::Adjusted
    }

    fn ledge_slide(&mut self) -> TransitionState {
        let crossed = self.support.take().and_then(|support| {
            let inward = polygon::crossed_edge(support.face, support.foot.centre, support.up)?;
            Some(support.space.frame.rotate(inward))
        });
        match crossed {
            None => TransitionState::Collided,
            Some(edge) if edge.dot(self.travel_of(FOOT)) > 0.0 => self.crease_slide(FOOT, -edge),
            Some(edge) => self.crease_slide(FOOT, edge),
        }
    }
}
