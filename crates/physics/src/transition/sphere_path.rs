//! Where the mover's spheres are, where they are being tried, and what is asked of obstacles.

use super::{FOOT, HEAD, InsertType, LANDING, NegPolyHit, Pass, TransitionState, Walkable};
use crate::event::Body;
use crate::geometry::{EPSILON, Frame, Lanes, Offset, Rotation, Vec3, land, vec3};
use crate::id::{CellId, LandblockId};
use crate::rules::TurnBlend;

/// A position. It keeps its id even where no loaded cell holds it.
#[derive(Clone, Copy)]
pub(super) struct CellPosition {
    pub id: CellId,
    pub has_cell: bool,
    pub origin: Lanes,
}

/// The body at one rotation. That changes only between strides, so a [`CellPosition`] need
/// not carry it.
#[derive(Clone, Copy)]
pub(super) struct RotatedBody {
    pub rotation: Rotation,
    /// Foot and head. With no head, both are the foot.
    pub centres: [Offset; 2],
    pub low_point: Offset,
}

impl RotatedBody {
    #[inline]
    pub fn new(Body { foot, head, .. }: &Body, rotation: Rotation) -> Self {
        let frame = Frame::new(Vec3::ZERO, rotation);
        Self {
            rotation,
            centres: [frame.offset(foot.centre), frame.offset(head.unwrap_or(*foot).centre)],
            low_point: frame.offset(foot.centre - vec3(0.0, 0.0, foot.radius)),
        }
    }
}

/// `SPHEREPATH`: the mover's positions, and the state of the insert under way.
///
/// The flags `step_down`, `step_up`, `check_walkable` and `collide` are set by calls that nest, so
/// several can hold at once: every step up runs a step down. [`Self::pass`] ranks them.
pub(super) struct SpherePath<'a> {
    /// Where the call began.
    pub first_cell: CellId,
    /// Where the mover has got to.
    pub curr_pos: CellPosition,
    /// The position under test.
    pub check_pos: CellPosition,
    /// One slot, shared by all levels of nesting.
    pub backup_check_pos: CellPosition,
    pub curr_rotation: Rotation,
    /// The body at the rotation of `check_pos`.
    pub check_body: RotatedBody,
    /// The foot's centre as `curr_pos` has it. Trees measure motion from here.
    pub curr_foot: Lanes,
    /// The centres of foot and head. They are cached as the game caches them, which decides the
    /// last bits: an offset adds to them, and only setting a pose recomputes them.
    pub curr_centres: [Lanes; 2],
    pub centres: [Lanes; 2],
    /// The bottom of the foot, in the mover's own sense of down.
    pub low_point: Lanes,

    pub insert_type: InsertType,
    /// `check_pos` is being lifted onto ground.
    pub step_down: bool,
    /// That step down is part of a step up.
    pub step_up: bool,
    /// The only question is whether there is ground below.
    pub check_walkable: bool,
    /// An airborne foot has hit something, and looks for a place to land.
    pub collide: bool,
    /// Kept for when a step up or a landing fails.
    pub step_up_normal: Vec3,
    /// A surface can be rested on only if its upward component is above this.
    pub walkable_allowance: f32,
    /// The height of the current step down.
    pub step_down_amt: f32,
    /// The share of `step_down_amt`, or of a landing's travel, that lifts have not yet given back.
    pub walk_interp: f32,
    pub walkable: Option<Walkable<'a>>,
    pub neg_poly_hit: Option<NegPolyHit>,
    /// The latest cell list reached indoors, so a shell's solid inside does not count.
    pub hits_interior_cell: bool,
}

impl SpherePath<'_> {
    #[inline]
    pub fn new(body: &Body, position: CellPosition, rotation: Rotation) -> Self {
        let body = RotatedBody::new(body, rotation);
        let centres =
            [body.centres[FOOT].from(position.origin), body.centres[HEAD].from(position.origin)];
        Self {
            first_cell: position.id,
            curr_pos: position,
            check_pos: position,
            backup_check_pos: position,
            curr_rotation: rotation,
            check_body: body,
            curr_foot: centres[FOOT],
            curr_centres: centres,
            centres,
            low_point: body.low_point.from(position.origin),
            insert_type: InsertType::Transition,
            step_down: false,
            step_up: false,
            check_walkable: false,
            collide: false,
            step_up_normal: Vec3::ZERO,
            walkable_allowance: 0.0,
            step_down_amt: 0.0,
            walk_interp: 0.0,
            walkable: None,
            neg_poly_hit: None,
            hits_interior_cell: false,
        }
    }

    #[inline]
    pub fn centre(&self, sphere: usize) -> Vec3 {
        self.centres[sphere].xyz()
    }

    #[inline]
    pub fn curr_centre(&self, sphere: usize) -> Vec3 {
        self.curr_centres[sphere].xyz()
    }

    /// A sphere's centre as `check_pos` has it, which the cached one can lag behind.
    #[inline]
    pub fn posed_centre(&self, sphere: usize) -> Lanes {
        self.check_body.centres[sphere].from(self.check_pos.origin)
    }

    #[inline]
    pub fn recompute_centres(&mut self) {
        self.centres = [self.posed_centre(FOOT), self.posed_centre(HEAD)];
        self.low_point = self.check_body.low_point.from(self.check_pos.origin);
    }

    #[inline]
    pub fn add_offset_to_check_pos(&mut self, by: Vec3) {
        let by = Lanes::from(by);
        self.check_pos.origin += by;
        self.centres[FOOT] += by;
        self.centres[HEAD] += by;
        self.low_point += by;
    }

    #[inline]
    pub fn set_check_pos(&mut self, position: CellPosition) {
        self.check_pos = position;
        self.recompute_centres();
    }

    #[inline]
    pub fn restore_check_pos(&mut self) {
        self.set_check_pos(self.backup_check_pos);
    }

    /// Makes `check_pos` the new `curr_pos`.
    #[inline]
    pub fn accept(&mut self) {
        (self.curr_pos, self.curr_rotation) = (self.check_pos, self.check_body.rotation);
        self.recompute_centres();
        (self.curr_centres, self.curr_foot) = (self.centres, self.centres[FOOT]);
    }

    /// How far a sphere has come in this stride.
    #[inline]
    pub fn travel_of(&self, sphere: usize) -> Vec3 {
        let shift = land::shift(self.check_pos.id.landblock(), self.curr_pos.id.landblock());
        shift + (self.centre(sphere) - self.curr_centre(sphere))
    }

    /// What carries a point of `block` into the landblock of `check_pos`.
    #[inline]
    pub fn shift_from(&self, block: LandblockId) -> Vec3 {
        land::shift(block, self.check_pos.id.landblock())
    }

    #[inline]
    pub fn pass(&self) -> Pass {
        match self.insert_type {
            InsertType::InitialPlacement => Pass::InitialPlacement,
            InsertType::Placement => Pass::Placement,
            InsertType::Transition if self.check_walkable => Pass::CheckWalkable,
            InsertType::Transition if self.step_down => Pass::StepDown,
            InsertType::Transition if self.collide => Pass::Collide,
            InsertType::Transition => Pass::Transition,
        }
    }

    /// An airborne foot has hit something: ask every obstacle for a place to rest.
    pub fn set_collide(&mut self, normal: Vec3) -> TransitionState {
        self.collide = true;
        self.backup_check_pos = self.check_pos;
        self.step_up_normal = normal;
        (self.walk_interp, self.walkable_allowance) = (1.0, LANDING);
        TransitionState::Adjusted
    }

    #[inline(always)]
    pub fn is_at_curr_pos(&self, blend: TurnBlend) -> bool {
        let (check, curr) = (self.check_body.rotation.to_array(), self.curr_rotation.to_array());
        let moved = self.check_pos.origin.xyz() - self.curr_pos.origin.xyz();
        self.check_pos.id == self.curr_pos.id
            && moved.to_array().into_iter().all(|part| part.abs() < EPSILON)
            && (blend == TurnBlend::Linear
                || check.into_iter().zip(curr).all(|(a, b)| (a - b).abs() < EPSILON))
    }
}
