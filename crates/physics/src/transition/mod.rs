//! The retail movement resolver: one step of a mover, or the search for a place to put it.
//!
//! A move is cut into strides no longer than the foot's radius. Each stride advances `check_pos`,
//! `transitional_insert` tests that against terrain, rooms, shells and owners, and
//! `validate_transition` makes it `curr_pos` or takes it back. Nothing is swept continuously:
//! spheres are tested where they stand. The names are retail's; docs/architecture.md has a table.
//!
//! Comments that say "quirk" mark what looks like a mistake and is the game's behaviour.

mod cells;
mod collision_info;
mod descent;
mod ground;
mod insert;
mod object_info;
mod objects;
mod placement;
mod polygon;
mod primitives;
mod sphere_path;
mod strides;
mod terrain;
mod trees;

pub(super) use self::collision_info::CollisionInfo;
use self::object_info::ObjectInfo;
pub(super) use self::placement::PlacementOutcome;
use self::sphere_path::{CellPosition, RotatedBody, SpherePath};
pub(super) use self::strides::MoveOutcome;
use crate::Counts;
use crate::event::{Body, Contact, Place, Traits};
use crate::geometry::{Frame, Plane, Rotation, Sphere, Vec3, unit};
use crate::id::{CellId, LandblockId, ObjectId, State};
use crate::loaded::Loaded;
use crate::owner::Owner;
use crate::registry::{ShadowRegistry, Slot};
use crate::results::Moved;
use crate::rules::{CylinderContact, Normals, Rules};
use crate::space::Owners;
use crate::watch::{Encounter, Obstacle, PassedOver, Tested, Watcher};
use crate::world::Face;

/// A plane is walkable when its normal's z is at least this: slopes up to 48.38°.
const FLOOR: f32 = 0.664_174_14;
/// The `walkable_allowance` of a mover that is not on walkable ground: 85°.
const LANDING: f32 = 0.087_155_7;
/// The step height, up and down, of a mover that is not on walkable ground.
const SHORT_DROP: f32 = 0.04;
/// How far below zero a lift may take `walk_interp` on terrain, spheres and cylinders.
const LEAST_WALK_INTERP: f32 = -0.1;

/// How many rounds an insert gets: in a stride or a placement, and in a step down.
const ROUNDS: u32 = 3;
const STEP_DOWN_ROUNDS: u32 = 5;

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
    /// Push the mover out of the walls.
    InitialPlacement,
    /// Does the mover overlap it?
    Placement,
    /// Is there ground below? Here `Collided` means yes.
    CheckWalkable,
    /// Lift the foot onto it.
    StepDown,
    /// Back an airborne foot onto it.
    Collide,
    /// The mover walks or flies into it.
    Transition,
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
    pub slot: Slot,
    pub body: Body,
    state: State,
    traits: Traits,
    turns_freely: bool,
    /// It will be listed in the last cell list.
    pub carries_cells: bool,
    /// The object that a missile is aimed at.
    pub aim: Option<ObjectId>,
}

impl Mover {
    #[inline]
    pub fn of(slot: Slot, owner: &Owner) -> Self {
        Self {
            slot,
            body: owner.body(),
            state: owner.part_array.state,
            traits: owner.traits,
            turns_freely: owner.part_array.model.turns_freely,
            carries_cells: false,
            aim: None,
        }
    }
}

/// What a move or a placement search starts from.
pub(super) struct Call<'a> {
    pub around: Surroundings<'a>,
    pub mover: Mover,
    pub place: Place,
    pub rotation: Rotation,
    /// Is left holding the last cell list.
    pub cells: &'a mut Vec<CellId>,
    pub counts: &'a mut Counts,
}

/// Where a call leaves the mover, and what it met on the way.
pub(super) struct TransitionEnd {
    pub place: Place,
    pub rotation: Rotation,
    /// False where no loaded cell holds it.
    pub has_cell: bool,
    pub collisions: CollisionInfo,
}

impl TransitionEnd {
    /// The answer of a move that succeeded.
    #[inline(always)]
    pub fn take_answer(&mut self, turns: bool) -> Moved {
        Moved {
            ok: true,
            place: self.place,
            contact: self.collisions.contact_plane,
            sliding: self.collisions.sliding_normal,
            collision_normal: self.collisions.collision_normal,
            rotation: turns.then_some(self.rotation),
            hit: std::mem::take(&mut self.collisions.collide_objects),
            ..Moved::default()
        }
    }
}

/// The tree polygon that the foot last rested on.
#[derive(Clone, Copy)]
struct Walkable<'a> {
    face: &'a Face,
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

/// `CTransition`: the state of one move or one placement search.
pub(super) struct Transition<'a, W> {
    around: Surroundings<'a>,
    counts: &'a mut Counts,
    watcher: &'a mut W,
    object: ObjectInfo,
    path: SpherePath<'a>,
    collisions: CollisionInfo,
    /// One list for all levels of nesting.
    cell_array: &'a mut Vec<CellId>,
    cell_list_cache: cells::CellListCache,
    /// The cell of `check_pos` when it was last tested.
    own_cell: Option<cells::TestedCell<'a>>,
}

impl<'a, W: Watcher> Transition<'a, W> {
    #[inline]
    pub fn new(call: Call<'a>, watcher: &'a mut W) -> Self {
        let Call { around, mover, place, rotation, cells, counts } = call;
        cells.clear();
        let own_cell = around.cell(place.cell);
        let has_cell = own_cell.is_some();
        let position = CellPosition { id: place.cell, has_cell, origin: place.origin.into() };
        Self {
            around,
            counts,
            watcher,
            object: ObjectInfo::new(mover),
            path: SpherePath::new(&mover.body, position, rotation),
            collisions: CollisionInfo::default(),
            cell_array: cells,
            cell_list_cache: cells::CellListCache::default(),
            own_cell,
        }
    }

    #[inline]
    pub fn end(self) -> TransitionEnd {
        let CellPosition { id, has_cell, origin } = self.path.curr_pos;
        let place = Place { cell: id, origin: origin.xyz() };
        TransitionEnd {
            place,
            rotation: self.path.curr_rotation,
            has_cell,
            collisions: self.collisions,
        }
    }

    #[inline(always)]
    fn rules(&self) -> &'a Rules {
        W::rules(self.around.rules)
    }

    #[inline(always)]
    fn set_contact_plane(&mut self, contact: Contact) {
        self.collisions.contact_plane = Some(contact);
        if self.rules().cylinder_contact == CylinderContact::LastCell {
            self.collisions.last_contact_cell = contact.cell;
        }
    }

    #[inline]
    fn set_collision_normal(&mut self, normal: Vec3) {
        let recorded = match self.rules().normals {
            Normals::Unit => unit(normal),
            Normals::Raw => unit(normal).and(Some(normal)),
        };
        self.collisions.collision_normal = Some(recorded.unwrap_or_default());
    }

    /// Turns `check_pos`, without recomputing its centres.
    #[inline]
    fn turn_to(&mut self, rotation: Rotation) {
        if rotation != self.path.check_body.rotation {
            self.path.check_body = RotatedBody::new(&self.object.mover.body, rotation);
        }
    }

    /// Passes on what terrain, a room, a shell or a static answered.
    #[inline]
    fn note_environment(&mut self, outcome: TransitionState) -> TransitionState {
        if outcome != TransitionState::Ok {
            self.collisions.collided_with_environment |= !self.object.in_contact;
        }
        outcome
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
            self.watcher.met(Encounter { cell, obstacle, result: Tested::Answered(pass, outcome) });
        }
        outcome
    }

    #[inline]
    fn passed_over(&mut self, cell: CellId, obstacle: Obstacle, why: PassedOver) {
        if W::ON {
            self.watcher.met(Encounter { cell, obstacle, result: Tested::PassedOver(why) });
        }
    }
}

#[inline]
pub fn is_walkable(plane: &Plane) -> bool {
    plane.normal.z >= FLOOR
}
