//! Spheres and cylinders as obstacles.

use super::polygon::spend;
use super::{FOOT, HEAD, LEAST_WALK_INTERP, Pass, Transition, TransitionState};
use crate::Owner;
use crate::behaviour::Behaviour::{self, *};
use crate::event::Contact;
use crate::geometry::{EPSILON, Plane, Rotation, Vec3, unit, vec3};
use crate::id::CellId;
use crate::rules::{self, CylinderContact, SphereLanding};
use crate::watch::Watcher;

/// A sphere, or with a height an upright cylinder, in the landblock of `check_pos`.
#[derive(Clone, Copy)]
pub(super) struct Primitive {
    /// A sphere's centre, or the centre of a cylinder's base.
    pub origin: Vec3,
    pub radius: f32,
    pub height: Option<f32>,
}

impl Primitive {
    #[inline]
    fn behaviour(&self, of_sphere: Behaviour, of_cylinder: Behaviour) -> Behaviour {
        if self.height.is_none() { of_sphere } else { of_cylinder }
    }
}

fn level_length_squared(v: Vec3) -> f32 {
    v.x * v.x + v.y * v.y
}

impl<W: Watcher> Transition<'_, W> {
    pub(super) fn intersects_sphere(
        &mut self,
        shape: &Primitive,
        owner: &Owner,
        pass: Pass,
    ) -> TransitionState {
        let touches = |sphere, of_sphere, of_cylinder| {
            self.watcher.when(shape.behaviour(of_sphere, of_cylinder), self.overlaps(shape, sphere))
        };
        let sphere = match () {
            () if touches(FOOT, SphereFoot, CylinderFoot) => FOOT,
            () if self.object.has_head() && touches(HEAD, SphereHead, CylinderHead) => HEAD,
            () if self.lands_on_any_sphere() && pass == Pass::Collide && shape.height.is_none() => {
                FOOT
            }
            () => return TransitionState::Ok,
        };
        match (pass, shape.height) {
            (Pass::Placement | Pass::CheckWalkable | Pass::InitialPlacement, _) => {
                self.watcher.note(shape.behaviour(SphereOverlap, CylinderOverlap), true);
                TransitionState::Collided
            }
            (Pass::StepDown | Pass::Collide, None)
                if self.watcher.when(SphereCreature, owner.is_creature_like()) =>
            {
                TransitionState::Ok
            }
            (Pass::StepDown, None) => self.step_down_on_sphere(shape),
            (Pass::StepDown, Some(height)) => self.step_down_on_cylinder(shape, height),
            (Pass::Collide, None) => self.land_on_sphere(shape),
            (Pass::Collide, Some(height)) => self.land_on_cylinder(shape, height),
            (Pass::Transition, _) => self.collide_with_primitive(shape, owner, sphere),
        }
    }

    /// Whether a sphere that the mover does not overlap can object.
    #[inline(always)]
    pub(super) fn lands_on_any_sphere(&self) -> bool {
        self.rules().sphere_landing == SphereLanding::Any
            && self.path.collide
            && !self.object.has_head()
    }

    /// How near a centre must come to overlap. Quirk: the head uses the foot's radius.
    #[inline]
    fn reach(&self, shape: &Primitive) -> f32 {
        shape.radius + self.object.radius - EPSILON
    }

    #[inline]
    fn overlaps(&self, shape: &Primitive, sphere: usize) -> bool {
        let (offset, reach) = (self.path.centre(sphere) - shape.origin, self.reach(shape));
        match shape.height {
            None => offset.length_squared() <= reach * reach,
            // The rim is square, not rounded.
            Some(height) => {
                let half = height * 0.5;
                let is_between_ends =
                    self.object.radius_of(sphere) - EPSILON + half >= (half - offset.z).abs();
                let clears = if offset.z > half { CylinderClearsTop } else { CylinderClearsBase };
                level_length_squared(offset) <= reach * reach
                    && !self.watcher.when(clears, !is_between_ends)
            }
        }
    }

    /// It comes from the centre at `curr_pos`, with no shift between landblocks.
    fn normal_of_collision(&self, shape: &Primitive, sphere: usize) -> Option<Vec3> {
        let (before, reach) = (self.path.curr_centre(sphere) - shape.origin, self.reach(shape));
        let is_by_foot =
            self.rules().cylinder_head == rules::CylinderHead::Foot && self.is_walking();
        let now = self.path.centre(if is_by_foot { FOOT } else { sphere }) - shape.origin;
        if shape.height.is_none() {
            unit(before)
        } else if self.watcher.when(CylinderSide, level_length_squared(before) > reach * reach) {
            unit(vec3(before.x, before.y, 0.0))
        } else if self.watcher.either(now.z - before.z <= 0.0, CylinderTop, CylinderBase) {
            Some(Vec3::Z)
        } else {
            Some(Vec3::NEG_Z)
        }
    }

    #[inline]
    fn is_walking(&self) -> bool {
        self.object.in_contact || self.object.on_walkable
    }

    fn collide_with_primitive(
        &mut self,
        shape: &Primitive,
        owner: &Owner,
        sphere: usize,
    ) -> TransitionState {
        let is_walking = self.is_walking();
        let offset = self.path.centre(FOOT) - shape.origin;
        if is_walking && sphere == FOOT && shape.height.is_none() {
            let is_low = self.object.mover.body.step_up >= self.reach(shape) + EPSILON - offset.z;
            if self.watcher.either(is_low, SphereStepUp, SphereTooHigh) {
                return self.step_sphere_up(self.path.curr_centre(FOOT) - shape.origin);
            }
            let slid = self
                .normal_of_collision(shape, FOOT)
                .and_then(|normal| self.slide(normal, self.path.travel_of(FOOT), offset));
            return slid.unwrap_or(TransitionState::Collided);
        }
        if self.watcher.when(
            MissileHeadPasses,
            !is_walking && self.object.stops_at_first_hit && sphere == HEAD,
        ) {
            return TransitionState::Ok;
        }
        let Some(normal) = self.normal_of_collision(shape, sphere) else {
            return TransitionState::Collided;
        };
        let can_step_up = |height| {
            let is_low = self.object.mover.body.step_up >= self.rise(shape, height);
            self.watcher.either(is_low, CylinderStepUp, CylinderTooHigh)
        };
        if is_walking && sphere == FOOT && shape.height.is_some_and(can_step_up) {
            self.watcher.note(CylinderStepUpTurned, owner.frame.rotation() != Rotation::IDENTITY);
            // Quirk: the normal is already in world axes, so a failed step up on a turned
            // owner slides the wrong way.
            self.step_sphere_up(owner.frame.rotate(normal))
        } else if is_walking {
            self.watcher
                .note(shape.behaviour(SphereHeadSlides, CylinderHeadSlides), sphere == HEAD);
            self.slide_sphere(sphere, normal)
        } else if self.watcher.either(
            sphere == FOOT && !self.object.stops_at_first_hit,
            shape.behaviour(SphereAirborne, CylinderAirborne),
            shape.behaviour(SphereStops, CylinderStops),
        ) {
            self.path.set_collide(normal)
        } else {
            self.set_collision_normal(normal);
            TransitionState::Collided
        }
    }

    /// How far the foot must go up to stand on a cylinder.
    fn rise(&self, shape: &Primitive, height: f32) -> f32 {
        height + self.object.radius - (self.path.centre(FOOT) - shape.origin).z
    }

    /// `walk_interp` after a step down lifts the foot by `lift`.
    fn walk_interp_after_lift(&self, lift: f32) -> Option<f32> {
        let fallen = self.path.step_down_amt * self.path.walk_interp;
        if fallen.abs() < EPSILON {
            None
        } else {
            spend(self.path.walk_interp, lift / fallen, LEAST_WALK_INTERP)
        }
    }

    /// Quirk: the contact plane of a sphere or a cylinder is always flagged as water.
    fn rest_on(
        &mut self,
        plane: Plane,
        cell: CellId,
        walk_interp: f32,
        by: Vec3,
    ) -> TransitionState {
        self.set_contact_plane(Contact { plane, cell, water: true });
        self.path.walk_interp = walk_interp;
        self.path.add_offset_to_check_pos(by);
        TransitionState::Adjusted
    }

    /// Always works on the foot, even when only the head overlapped.
    fn step_down_on_sphere(&mut self, shape: &Primitive) -> TransitionState {
        let (offset, reach) = (self.path.centre(FOOT) - shape.origin, self.reach(shape) + EPSILON);
        let above_squared = reach * reach - offset.x * offset.x - offset.y * offset.y;
        let lift = above_squared.sqrt() - offset.z;
        let walk_interp = self.walk_interp_after_lift(lift).filter(|_| above_squared >= 0.0);
        self.watcher.note(SphereLiftTooFar, walk_interp.is_none());
        let Some(walk_interp) = walk_interp else { return TransitionState::Collided };
        let normal = vec3(offset.x, offset.y, offset.z + lift) / reach;
        if self.watcher.either(
            normal.z <= self.path.walkable_allowance,
            SphereTooSteep,
            SphereStepDown,
        ) {
            return TransitionState::Ok;
        }
        let plane = Plane::through(shape.origin + normal * shape.radius, normal);
        self.rest_on(plane, self.path.check_pos.id, walk_interp, vec3(0.0, 0.0, lift))
    }

    fn land_on_sphere(&mut self, shape: &Primitive) -> TransitionState {
        let (offset, reach) = (self.path.centre(FOOT) - shape.origin, self.reach(shape) + EPSILON);
        let back = -self.path.travel_of(FOOT);
        let (a, b) = (back.length_squared(), -back.dot(offset));
        if a < EPSILON {
            return TransitionState::Collided;
        }
        let discriminant = b * b - a * (offset.length_squared() - reach * reach);
        if discriminant < 0.0 {
            return TransitionState::Ok;
        }
        // Quirk: the root is compared with 1 before it is divided.
        let root = b + discriminant.sqrt();
        let time =
            if self.watcher.when(SphereLandOtherRoot, root > 1.0) { 2.0 * b - root } else { root }
                / a;
        let walk_interp = spend(self.path.walk_interp, time, LEAST_WALK_INTERP);
        self.watcher.note(SphereLandTooFar, walk_interp.is_none());
        let Some(walk_interp) = walk_interp else { return TransitionState::Collided };
        let normal = (offset + back * time) / reach;
        if self.watcher.either(
            normal.z <= self.path.walkable_allowance,
            SphereLandTooSteep,
            SphereLand,
        ) {
            return TransitionState::Ok;
        }
        // Quirk: the plane is placed from the centre before the offset is added.
        let plane = Plane::through(self.path.centre(FOOT) - normal * self.object.radius, normal);
        self.rest_on(plane, self.path.check_pos.id, walk_interp, back * time)
    }

    fn step_down_on_cylinder(&mut self, shape: &Primitive, height: f32) -> TransitionState {
        let rise = self.rise(shape, height);
        let walk_interp = self.walk_interp_after_lift(rise);
        self.watcher.note(CylinderLiftTooFar, walk_interp.is_none());
        let Some(walk_interp) = walk_interp.filter(|_| self.watcher.when(CylinderStepDown, true))
        else {
            return TransitionState::Collided;
        };
        let top = self.path.centre(FOOT).z + (rise - self.object.radius);
        let cell = match self.rules().cylinder_contact {
            CylinderContact::TrialCell => self.path.check_pos.id,
            CylinderContact::LastCell => self.collisions.last_contact_cell,
        };
        self.rest_on(Plane { normal: Vec3::Z, d: -top }, cell, walk_interp, vec3(0.0, 0.0, rise))
    }

    fn land_on_cylinder(&mut self, shape: &Primitive, height: f32) -> TransitionState {
        let (back, reach) = (-self.path.travel_of(FOOT), self.reach(shape));
        if self.watcher.when(CylinderLandLevel, back.z.abs() < EPSILON) {
            return TransitionState::Collided;
        }
        let time = self.rise(shape, height) / back.z;
        let by = back * time;
        let offset = self.path.centre(FOOT) - shape.origin + by;
        if self.watcher.when(CylinderLandMisses, level_length_squared(offset) > reach * reach) {
            return TransitionState::Ok;
        }
        let walk_interp = spend(self.path.walk_interp, time, LEAST_WALK_INTERP);
        self.watcher.note(CylinderLandTooFar, walk_interp.is_none());
        let Some(walk_interp) = walk_interp.filter(|_| self.watcher.when(CylinderLand, true))
        else {
            return TransitionState::Collided;
        };
        let top = self.path.centre(FOOT).z + by.z - self.object.radius;
        self.rest_on(Plane { normal: Vec3::Z, d: -top }, self.path.check_pos.id, walk_interp, by)
    }
}
