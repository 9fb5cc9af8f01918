//! The retail movement resolver: one step of a mover, or the search for a place to put it.
//!
//! A move is cut into strides no longer than the foot's radius. Each stride advances `check_pos`,
//! `transitional_insert` tests that against terrain, rooms, shells and owners, and
//! `validate_transition` makes it `curr_pos` or takes it back. Nothing is swept continuously:
//! spheres are tested where they stand. The names are retail's; docs/architecture.md has a table.
//!
//! Comments that say "quirk" mark what looks like a mistake and is the game's behaviour.

mod cells;
mod descent;
mod ground;
mod insert;
mod objects;
mod placement;
mod polygon;
mod primitives;
mod strides;
mod terrain;
mod trees;

use smallvec::SmallVec;

pub use self::placement::PlacementMode;
use crate::Counts;
use crate::event::{Body, Contact, ContactState, Place, Traits};
use crate::geometry::{Frame, Lanes, Offset, Plane, Rotation, Sphere, Vec3, land, unit, vec3};
use crate::id::{CellId, LandblockId, ObjectId, State};
use crate::loaded::Loaded;
use crate::owner::Owner;
use crate::registry::{ShadowRegistry, Slot};
use crate::results::Moved;
use crate::rules::Rules;
use crate::space::Owners;
use crate::watch::{Encounter, Obstacle, PassedOver, Watcher};
use crate::world::Face;

/// A plane is walkable when its normal's z is at least this: slopes up to 48.38°.
const FLOOR: f32 = 0.664_174_14;
/// The `walkable_allowance` of a mover that is not on walkable ground: 85°.
const LANDING: f32 = 0.087_155_7;
/// The step height, up and down, of a mover that is not on walkable ground.
const SHORT_DROP: f32 = 0.04;
/// How far below zero a lift may take `walk_interp` on terrain, spheres and cylinders.
const LEAST_WALK_INTERP: f32 = -0.1;

const FOOT: usize = 0;
const HEAD: usize = 1;

/// What an obstacle says to `check_pos`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TransitionState {
    /// No objection, perhaps after a step up.
    Ok,
    /// `check_pos` cannot be used.
    Collided,
    /// `check_pos`, or the question, has changed. Test again.
    Adjusted,
    /// `check_pos` was deflected sideways. Test again.
    Slid,
}

/// The question that an obstacle is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Push the mover out of the walls (`INITIAL_PLACEMENT_INSERT`).
    PushOut,
    /// Does the mover overlap it (`PLACEMENT_INSERT`)?
    Overlap,
    /// Is there ground below (`check_walkable`)? Here `Collided` means yes.
    Probe,
    /// Lift the foot onto it (`step_down`).
    Settle,
    /// Back an airborne foot onto it (`collide`).
    Land,
    /// The mover walks or flies into it.
    Sweep,
}

/// What an insert is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum InsertType {
    /// A move.
    Transition,
    /// Any overlap is a collision.
    Placement,
    /// Walls push the mover out, and owners are ignored.
    InitialPlacement,
}

/// All that a mover can meet.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub rules: &'a Rules,
    pub loaded: &'a Loaded,
    pub registry: &'a ShadowRegistry,
    pub owners: &'a Owners,
}

/// What stays fixed about the mover during a call.
#[derive(Clone, Copy)]
pub(super) struct Mover {
    slot: Slot,
    pub body: Body,
    state: State,
    traits: Traits,
    turns_freely: bool,
    /// The object that a missile is aimed at.
    pub aim: Option<ObjectId>,
}

impl Mover {
    #[inline]
    pub fn of(slot: Slot, owner: &Owner) -> Self {
        Self {
            slot,
            body: owner.body(),
            state: owner.look.state,
            traits: owner.traits,
            turns_freely: owner.look.model.turns_freely,
            aim: None,
        }
    }
}

/// Where a call leaves the mover.
#[derive(Clone, Copy)]
pub(super) struct TransitionEnd {
    pub place: Place,
    pub rotation: Rotation,
    /// False where no loaded cell holds it.
    pub has_cell: bool,
    pub footing: ContactState,
}

/// A position. It keeps its id even where no loaded cell holds it.
#[derive(Clone, Copy)]
struct CellPosition {
    id: CellId,
    has_cell: bool,
    origin: Lanes,
}

/// The body at one rotation. That changes only between strides, so a [`CellPosition`] need not carry it.
#[derive(Clone, Copy)]
struct RotatedBody {
    rotation: Rotation,
    /// Foot and head. With no head, both are the foot.
    centres: [Offset; 2],
    low_point: Offset,
}

impl RotatedBody {
    #[inline]
    fn new(Body { foot, head, .. }: &Body, rotation: Rotation) -> Self {
        let frame = Frame::new(Vec3::ZERO, rotation);
        Self {
            rotation,
            centres: [frame.offset(foot.centre), frame.offset(head.unwrap_or(*foot).centre)],
            low_point: frame.offset(foot.centre - vec3(0.0, 0.0, foot.radius)),
        }
    }
}

/// The tree polygon that the foot last rested on.
#[derive(Clone, Copy)]
struct Walkable<'a> {
    face: Face<'a>,
    /// In the tree's space, like `up`.
    foot: Sphere,
    up: Vec3,
    space: TreeSpace<'a>,
}

/// Where a tree stands.
#[derive(Clone, Copy)]
struct TreeSpace<'a> {
    frame: &'a Frame,
    block: LandblockId,
    scale: f32,
}

/// A touch of a polygon that the mover is not approaching, to be acted on once all else is clear.
#[derive(Clone, Copy)]
struct NegPolyHit {
    sphere: usize,
    normal: Vec3,
}

pub(super) struct Transition<'a, W> {
    around: Surroundings<'a>,
    counts: &'a mut Counts,
    watcher: &'a mut W,
    mover: Mover,
    /// The foot's radius.
    radius: f32,
    /// How far from its centres the body can touch anything.
    reach: f32,
    refuses_ledges: bool,
    stops_at_first_hit: bool,
    /// These two describe the previous stride. `contact_plane` describes the one under way.
    in_contact: bool,
    on_walkable: bool,

    curr_pos: CellPosition,
    check_pos: CellPosition,
    backup_check_pos: CellPosition,
    curr_rotation: Rotation,
    /// The body at the rotation of `check_pos`.
    check_body: RotatedBody,
    /// The foot's centre as `curr_pos` has it. Trees measure motion from here.
    curr_foot: Lanes,
    /// The centres of foot and head. They are cached as the game caches them, which decides the
    /// last bits: an offset adds to them, and only setting a pose recomputes them.
    curr_centres: [Lanes; 2],
    centres: [Lanes; 2],
    /// The bottom of the foot, in the mover's own sense of down.
    low_point: Lanes,

    insert_type: InsertType,
    step_down: bool,
    step_up: bool,
    check_walkable: bool,
    collide: bool,
    /// Kept for when a step up or a landing fails.
    step_up_normal: Vec3,
    /// A surface can be rested on only if its upward component is above this.
    walkable_allowance: f32,
    /// The height of the current step down.
    step_down_amt: f32,
    /// The share of `step_down_amt`, or of a landing's travel, that lifts have not yet given back.
    walk_interp: f32,
    walkable: Option<Walkable<'a>>,
    neg_poly_hit: Option<NegPolyHit>,
    /// The latest cell list reached indoors, so a shell's solid inside does not count.
    hits_interior_cell: bool,
    /// One list for all levels of nesting.
    cell_array: &'a mut Vec<CellId>,
    cell_list_cache: cells::CellListCache,

    contact_plane: Option<Contact>,
    /// The previous stride's contact. Slides read its normal even when it is not valid.
    last_known_contact_plane: Contact,
    last_known_contact_plane_valid: bool,
    collision_normal: Option<Vec3>,
    sliding_normal: Option<Vec3>,
    collide_objects: SmallVec<[ObjectId; 4]>,
    frames_stationary_fall: u8,
}

impl<'a, W: Watcher> Transition<'a, W> {
    #[inline]
    pub fn new(
        around: Surroundings<'a>,
        mover: Mover,
        place: Place,
        rotation: Rotation,
        cells: &'a mut Vec<CellId>,
        counts: &'a mut Counts,
        watcher: &'a mut W,
    ) -> Self {
        let has_cell = around.loaded.cell(place.cell).is_some();
        let position = CellPosition { id: place.cell, has_cell, origin: place.origin.into() };
        let body = RotatedBody::new(&mover.body, rotation);
        let centres =
            [body.centres[FOOT].from(position.origin), body.centres[HEAD].from(position.origin)];
        Self {
            around,
            counts,
            watcher,
            mover,
            radius: mover.body.foot.radius,
            reach: mover.body.foot.radius.max(mover.body.head.map_or(0.0, |head| head.radius)),
            refuses_ledges: false,
            stops_at_first_hit: false,
            in_contact: false,
            on_walkable: false,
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
            cell_array: cells,
            cell_list_cache: cells::CellListCache::default(),
            contact_plane: None,
            last_known_contact_plane: Contact::default(),
            last_known_contact_plane_valid: false,
            collision_normal: None,
            sliding_normal: None,
            collide_objects: SmallVec::new(),
            frames_stationary_fall: 0,
        }
    }

    /// The answer of a move that succeeded.
    #[inline]
    pub fn answer(&mut self, turns: bool) -> Moved {
        Moved {
            ok: true,
            place: Place { cell: self.curr_pos.id, origin: self.curr_pos.origin.xyz() },
            contact: self.contact_plane,
            sliding: self.sliding_normal,
            collision_normal: self.collision_normal,
            rotation: turns.then_some(self.curr_rotation),
            hit: std::mem::take(&mut self.collide_objects),
            unknown: Default::default(),
        }
    }

    /// The game keeps the stall count as bits: 1 and 2 each set theirs, and 0 and 3 clear them all.
    #[inline]
    pub fn end(&self, stall_before: u8) -> TransitionEnd {
        let CellPosition { id, has_cell, origin } = self.curr_pos;
        let footing = ContactState {
            contact: self.contact_plane,
            on_walkable: self.contact_plane.is_some_and(|contact| is_walkable(&contact.plane)),
            sliding: self.sliding_normal,
            stall: if matches!(self.frames_stationary_fall, 1 | 2) {
                self.frames_stationary_fall.max(stall_before)
            } else {
                0
            },
        };
        let place = Place { cell: id, origin: origin.xyz() };
        TransitionEnd { place, rotation: self.curr_rotation, has_cell, footing }
    }

    #[inline]
    fn has_head(&self) -> bool {
        self.mover.body.head.is_some()
    }

    #[inline]
    fn centre(&self, sphere: usize) -> Vec3 {
        self.centres[sphere].xyz()
    }

    #[inline]
    fn curr_centre(&self, sphere: usize) -> Vec3 {
        self.curr_centres[sphere].xyz()
    }

    /// A sphere's centre as `check_pos` has it, which the cached one can lag behind.
    #[inline]
    fn posed_centre(&self, sphere: usize) -> Lanes {
        self.check_body.centres[sphere].from(self.check_pos.origin)
    }

    /// Turns `check_pos`, without recomputing its centres.
    #[inline]
    fn turn_to(&mut self, rotation: Rotation) {
        if rotation != self.check_body.rotation {
            self.check_body = RotatedBody::new(&self.mover.body, rotation);
        }
    }

    #[inline]
    fn radius_of(&self, sphere: usize) -> f32 {
        self.mover.body.head.filter(|_| sphere == HEAD).map_or(self.radius, |head| head.radius)
    }

    #[inline]
    fn recompute_centres(&mut self) {
        self.centres = [self.posed_centre(FOOT), self.posed_centre(HEAD)];
        self.low_point = self.check_body.low_point.from(self.check_pos.origin);
    }

    #[inline]
    fn add_offset_to_check_pos(&mut self, by: Vec3) {
        let by = Lanes::from(by);
        self.check_pos.origin += by;
        self.centres[FOOT] += by;
        self.centres[HEAD] += by;
        self.low_point += by;
    }

    #[inline]
    fn set_check_pos(&mut self, position: CellPosition) {
        self.check_pos = position;
        self.recompute_centres();
    }

    #[inline]
    fn restore_check_pos(&mut self) {
        self.set_check_pos(self.backup_check_pos);
    }

    /// Makes `check_pos` the new `curr_pos`.
    #[inline]
    fn accept(&mut self) {
        (self.curr_pos, self.curr_rotation) = (self.check_pos, self.check_body.rotation);
        self.recompute_centres();
        (self.curr_centres, self.curr_foot) = (self.centres, self.centres[FOOT]);
    }

    /// How far a sphere has come in this stride.
    #[inline]
    fn travel_of(&self, sphere: usize) -> Vec3 {
        let shift = land::shift(self.check_pos.id.landblock(), self.curr_pos.id.landblock());
        shift + (self.centre(sphere) - self.curr_centre(sphere))
    }

    /// What carries a point of `block` into the landblock of `check_pos`.
    #[inline]
    fn shift_from(&self, block: LandblockId) -> Vec3 {
        land::shift(block, self.check_pos.id.landblock())
    }

    fn set_collision_normal(&mut self, normal: Vec3) {
        self.collision_normal = Some(unit(normal).unwrap_or_default());
    }

    #[inline]
    fn pass(&self) -> Pass {
        match self.insert_type {
            InsertType::InitialPlacement => Pass::PushOut,
            InsertType::Placement => Pass::Overlap,
            InsertType::Transition if self.check_walkable => Pass::Probe,
            InsertType::Transition if self.step_down => Pass::Settle,
            InsertType::Transition if self.collide => Pass::Land,
            InsertType::Transition => Pass::Sweep,
        }
    }

    /// Passes on an outcome, after telling the watcher.
    #[inline]
    fn met(
        &mut self,
        cell: CellId,
        obstacle: Obstacle,
        pass: Pass,
        outcome: TransitionState,
    ) -> TransitionState {
        if W::ON {
            self.watcher.met(Encounter { cell, obstacle, result: Ok((pass, outcome)) });
        }
        outcome
    }

    #[inline]
    fn passed_over(&mut self, cell: CellId, obstacle: Obstacle, why: PassedOver) {
        if W::ON {
            self.watcher.met(Encounter { cell, obstacle, result: Err(why) });
        }
    }
}

#[inline]
fn is_walkable(plane: &Plane) -> bool {
    plane.normal.z >= FLOOR
}
