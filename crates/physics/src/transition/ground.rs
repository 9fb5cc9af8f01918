//! Following the ground: stepping down and up, and what happens at ledges and cliffs.

use super::insert::Round;
use super::{
    FLOOR, FOOT, LANDING, SHORT_DROP, STEP_DOWN_ROUNDS, Transition, TransitionState, polygon,
};
use crate::behaviour::Behaviour::*;
use crate::event::Contact;
use crate::geometry::{Vec3, unit, vec3};
use crate::rules::{EdgeSlide, ProbeSave};
use crate::watch::Watcher;

/// How far the mover may step up or down, and onto what.
struct StepLimits {
    height: f32,
    /// The `walkable_allowance` for the step.
    allowance: f32,
}

/// A descent, as `count` calls of `step_down` by `height` each.
struct Stages {
    height: f32,
    count: u32,
}

/// What stepping down found.
#[derive(PartialEq)]
pub(super) enum Descent {
    Grounded,
    NoGround { stage_height: f32 },
}

impl<W: Watcher> Transition<'_, W> {
    /// Lowers `check_pos` by `height` and lifts it onto whatever floor it then touches. A call
    /// that fails undoes nothing, and its callers depend on what it leaves.
    pub(super) fn step_down(&mut self, height: f32, allowance: f32) -> bool {
        self.path.neg_poly_hit = None;
        (self.path.step_down, self.path.step_down_amt, self.path.walk_interp) = (true, height, 1.0);
        if !self.path.step_up {
            self.path.add_offset_to_check_pos(vec3(0.0, 0.0, -height));
        }
        let outcome = self.transitional_insert(STEP_DOWN_ROUNDS);
        self.path.step_down = false;
        let is_level_enough = |contact: Contact| {
            self.watcher.either(
                contact.plane.normal.z >= allowance,
                StepDownFindsFloor,
                StepDownTooSteep,
            )
        };
        outcome == TransitionState::Ok
            && self.collisions.contact_plane.is_some_and(is_level_enough)
            && (self.path.step_up || !self.object.refuses_ledges || self.check_walkable(allowance))
            && self.has_room(if self.path.step_up { StepUpNoRoom } else { StepDownNoRoom }, 1)
    }

    /// The mover is never raised beforehand: `step_down` treats `check_pos` as if it had just
    /// come down by the step height.
    pub(super) fn step_up(&mut self, normal: Vec3) -> bool {
        let StepLimits { height, allowance } = self.step_limits(self.object.mover.body.step_up);
        self.collisions.contact_plane = None;
        self.path.step_up = true;
        self.path.step_up_normal = normal;
        self.path.walkable_allowance = allowance;
        self.path.backup_check_pos = self.path.check_pos;
        let has_stepped_up = self.step_down(height, allowance);
        let has_stepped_up = self.watcher.either(has_stepped_up, StepUpSucceeds, StepUpFails);
        (self.path.step_up, self.path.walkable) = (false, None);
        if !has_stepped_up {
            self.path.restore_check_pos();
        }
        has_stepped_up
    }

    /// For a mover that was in contact and has reached a free `check_pos` without any.
    pub(super) fn seek_ground(&mut self) -> Round {
        let StepLimits { height, allowance } = self.step_limits(self.object.mover.body.step_down);
        self.path.walkable_allowance = allowance;
        self.path.backup_check_pos = self.path.check_pos;
        match self.step_down_in_stages(height, allowance) {
            Descent::Grounded => {
                self.watcher.note(StepDownFollowsGround, true);
                self.path.walkable = None;
                Round::Final(TransitionState::Ok)
            }
            Descent::NoGround { stage_height } => self.edge_slide(stage_height, allowance),
        }
    }

    /// Steps down once or twice.
    pub(super) fn step_down_in_stages(&mut self, height: f32, allowance: f32) -> Descent {
        let Stages { height, count } = self.plan_descent(height);
        let mut stages = 0..count;
        if stages.any(|stage| {
            (stage == 0 || self.watcher.when(StepDownTwice, true))
                && self.step_down(height, allowance)
        }) {
            Descent::Grounded
        } else {
            Descent::NoGround { stage_height: height }
        }
    }

    /// A drop of more than the foot's diameter could pass through a floor.
    #[inline]
    fn plan_descent(&self, height: f32) -> Stages {
        match self.watcher.when(StepDownLong, height > 2.0 * self.object.radius) {
            false => Stages { height, count: 1 },
            true if !self.watcher.when(StepDownShortened, !self.object.has_head()) => {
                Stages { height: height * 0.5, count: 2 }
            }
            true => Stages { height: self.object.radius * 0.5, count: 1 },
        }
    }

    #[inline]
    fn step_limits(&self, step: f32) -> StepLimits {
        if !self.watcher.when(StepDownOffWalkable, !self.object.on_walkable) {
            StepLimits { height: step, allowance: FLOOR }
        } else {
            StepLimits { height: SHORT_DROP, allowance: LANDING }
        }
    }

    /// Whether enough of the foot is over ground.
    pub(super) fn check_walkable(&mut self, allowance: f32) -> bool {
        let rules = self.rules();
        let Some(walkable) = self.path.walkable.as_mut().filter(|_| self.object.on_walkable) else {
            return true;
        };
        // Quirk: the halving is permanent, so a second check of one polygon uses a quarter.
        walkable.foot.radius *= 0.5;
        let holds =
            polygon::holds_footprint(walkable.face, &walkable.foot, walkable.up, rules.footprint);
        if self.watcher.either(holds, EdgeFootprintHolds, EdgeFootprintOver) {
            return true;
        }
        let before = self.path.check_pos;
        if rules.probe_save == ProbeSave::Shared {
            self.path.backup_check_pos = before;
        }
        (self.path.walkable_allowance, self.path.check_walkable) = (allowance, true);
        let height = self.plan_descent(self.object.mover.body.step_down).height;
        self.path.add_offset_to_check_pos(vec3(0.0, 0.0, -height));
        let outcome = self.transitional_insert(1);
        self.path.check_walkable = false;
        self.path.set_check_pos(before);
        self.watcher.either(outcome != TransitionState::Ok, EdgeGroundBelow, EdgeNothingBelow)
    }

    /// Decides from what the last failed `step_down` left behind.
    fn edge_slide(&mut self, height: f32, allowance: f32) -> Round {
        let found = self.collisions.contact_plane.map(|contact| contact.plane.normal);
        if self.watcher.when(EdgeWalksOff, !self.object.on_walkable || !self.object.refuses_ledges)
        {
            self.path.walkable = None;
            self.back_out();
            return Round::Final(TransitionState::Ok);
        }
        if let Some(steep) =
            found.filter(|normal| self.watcher.when(EdgeCliff, normal.z < allowance))
        {
            self.path.walkable = None;
            return Round::Again(self.back_out_and(|transition| transition.cliff_slide(steep)));
        }
        let has_no_polygon = self.path.walkable.is_none();
        let outcome = if self.watcher.when(EdgeLooksBehind, has_no_polygon && found.is_none()) {
            self.look_behind(height, allowance);
            self.precipice_slide()
        } else if self.watcher.when(EdgeNoPolygon, has_no_polygon) {
            self.back_out();
            return Round::Final(TransitionState::Ok);
        } else {
            self.back_out_and(Self::precipice_slide)
        };
        match outcome {
            TransitionState::Collided => Round::Final(TransitionState::Collided),
            state => Round::Again(state),
        }
    }

    fn back_out_and(
        &mut self,
        slide: impl FnOnce(&mut Self) -> TransitionState,
    ) -> TransitionState {
        if self.rules().edge_slide == EdgeSlide::Discarded {
            let outcome = slide(self);
            self.back_out();
            return outcome;
        }
        self.back_out();
        slide(self)
    }

    fn back_out(&mut self) {
        self.path.restore_check_pos();
        self.collisions.contact_plane = None;
    }

    /// Finds the polygon that the mover is leaving, as `walkable`.
    fn look_behind(&mut self, height: f32, allowance: f32) {
        self.path.add_offset_to_check_pos(self.path.curr_centre(FOOT) - self.path.centre(FOOT));
        self.step_down(height, allowance);
        self.back_out();
        if let Some(mut walkable) = self.path.walkable {
            walkable.foot = self.foot_in(&walkable.space);
            self.path.walkable = Some(walkable);
        }
    }

    fn cliff_slide(&mut self, steep: Vec3) -> TransitionState {
        let crease = steep.cross(self.collisions.last_known_contact_plane.plane.normal);
        let Some(normal) = unit(vec3(-crease.y, crease.x, 0.0)) else { return TransitionState::Ok };
        let along = self.watcher.lean(normal.dot(self.path.travel_of(FOOT)));
        self.watcher.note(EdgeCliffDoubles, along < 0.0);
        // Quirk: this cancels the travel along the normal in one direction and doubles it in the other.
        self.path.add_offset_to_check_pos(normal * -along.abs());
        self.set_collision_normal(if along <= 0.0 { normal } else { -normal });
        TransitionState::Adjusted
    }

    fn precipice_slide(&mut self) -> TransitionState {
        let crossed = self.path.walkable.take().and_then(|walkable| {
            let inward =
                polygon::find_crossed_edge(walkable.face, walkable.foot.centre, walkable.up)?;
            Some(walkable.space.frame.rotate(inward))
        });
        self.watcher.note(EdgeStops, crossed.is_none());
        match crossed.filter(|_| self.watcher.when(EdgePrecipice, true)) {
            None => TransitionState::Collided,
            Some(edge) if edge.dot(self.path.travel_of(FOOT)) > 0.0 => {
                self.slide_sphere(FOOT, -edge)
            }
            Some(edge) => self.slide_sphere(FOOT, edge),
        }
    }
}
