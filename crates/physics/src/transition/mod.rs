//! The retail movement resolver: one step of a mover, or the search for a place to put it.
//!
//! A move is cut into strides no longer than the foot's radius. Each stride makes a *trial* pose,
//! *fits* it against terrain, rooms, shells and owners, and is then accepted or refused. Nothing
//! is swept continuously: spheres are tested where they stand.
//!
//! Comments that say "quirk" mark what looks like a mistake and is the game's behaviour.

mod cells;
mod descent;
mod fit;
mod ground;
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
use crate::registry::{Registry, Slot};
use crate::results::Moved;
use crate::rules::Rules;
use crate::space::Owners;
use crate::watch::{Encounter, Obstacle, PassedOver, Watcher};
use crate::world::Face;

/// A plane is walkable when its normal's z is at least this: slopes up to 48.38°.
const FLOOR: f32 = 0.664_174_14;
/// The slope limit of a mover that is not on walkable ground: 85°.
const LANDING: f32 = 0.087_155_7;
/// The step height, up and down, of a mover that is not on walkable ground.
const SHORT_DROP: f32 = 0.04;
/// How far below zero a lift may take the budget on terrain, spheres and cylinders.
const BUDGET_FLOOR: f32 = -0.1;

const FOOT: usize = 0;
const HEAD: usize = 1;

/// What an obstacle says to the trial pose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TransitionState {
    /// No objection, perhaps after a climb.
    Ok,
    /// The trial cannot be used.
    Collided,
    /// The trial, or the question, has changed. Test again.
    Adjusted,
    /// The trial was deflected sideways. Test again.
    Slid,
}

/// The question that an obstacle is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Push the mover out of the walls.
    PushOut,
    /// Does the mover overlap it?
    Overlap,
    /// Is there ground below? Here Blocked means yes.
    Probe,
    /// Lift the foot onto it.
    Settle,
    /// Back an airborne foot onto it.
    Land,
    /// The mover walks or flies into it.
    Sweep,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Move,
    Overlap,
    PushOut,
}

/// All that a mover can meet.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub rules: &'a Rules,
    pub loaded: &'a Loaded,
    pub registry: &'a Registry,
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
pub(super) struct Arrival {
    pub place: Place,
    pub rotation: Rotation,
    /// False where no loaded cell holds it.
    pub has_cell: bool,
    pub footing: ContactState,
}

/// A position. It keeps its id even where no loaded cell holds it.
#[derive(Clone, Copy)]
struct Spot {
    id: CellId,
    has_cell: bool,
    origin: Lanes,
}

/// The body at one rotation. That changes only between strides, so a [`Spot`] need not carry it.
#[derive(Clone, Copy)]
struct Figure {
    rotation: Rotation,
    /// Foot and head. With no head, both are the foot.
    centres: [Offset; 2],
    low_point: Offset,
}

impl Figure {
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
struct Support<'a> {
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
struct Graze {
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
    /// These two describe the previous stride. `contact` describes the one under way.
    in_contact: bool,
    on_walkable: bool,

    accepted: Spot,
    trial: Spot,
    saved: Spot,
    accepted_rotation: Rotation,
    /// The trial's rotation.
    figure: Figure,
    /// The foot's centre as the accepted pose has it. Trees measure motion from here.
    accepted_foot: Lanes,
    /// The centres of foot and head. They are cached as the game caches them, which decides the
    /// last bits: a nudge adds to them, and only setting a pose recomputes them.
    accepted_centres: [Lanes; 2],
    centres: [Lanes; 2],
    /// The bottom of the foot, in the mover's own sense of down.
    low_point: Lanes,

    mode: Mode,
    settling: bool,
    climbing: bool,
    probing: bool,
    landing: bool,
    /// Kept for when a climb or a landing fails.
    obstacle_normal: Vec3,
    /// A surface can be rested on only if its upward component is above this.
    slope_limit: f32,
    /// The height of the current settle.
    drop: f32,
    /// The share of the drop, or of a landing's travel, that lifts have not yet given back.
    budget: f32,
    support: Option<Support<'a>>,
    graze: Option<Graze>,
    /// The latest cell list reached indoors, so a shell's solid inside does not count.
    reached_indoors: bool,
    /// One list for all levels of nesting.
    cells: &'a mut Vec<CellId>,
    listing: cells::Listing,

    contact: Option<Contact>,
    /// The previous stride's contact. Slides read its normal even when `remembers` is false.
    remembered: Contact,
    remembers: bool,
    collision_normal: Option<Vec3>,
    sliding: Option<Vec3>,
    hit: SmallVec<[ObjectId; 4]>,
    stall: u8,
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
        let spot = Spot { id: place.cell, has_cell, origin: place.origin.into() };
        let figure = Figure::new(&mover.body, rotation);
        let centres =
            [figure.centres[FOOT].from(spot.origin), figure.centres[HEAD].from(spot.origin)];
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
            accepted: spot,
            trial: spot,
            saved: spot,
            accepted_rotation: rotation,
            figure,
            accepted_foot: centres[FOOT],
            accepted_centres: centres,
            centres,
            low_point: figure.low_point.from(spot.origin),
            mode: Mode::Move,
            settling: false,
            climbing: false,
            probing: false,
            landing: false,
            obstacle_normal: Vec3::ZERO,
            slope_limit: 0.0,
            drop: 0.0,
            budget: 0.0,
            support: None,
            graze: None,
            reached_indoors: false,
            cells,
            listing: cells::Listing::default(),
            contact: None,
            remembered: Contact::default(),
            remembers: false,
            collision_normal: None,
            sliding: None,
            hit: SmallVec::new(),
            stall: 0,
        }
    }

    /// The answer of a move that succeeded.
    #[inline]
    pub fn answer(&mut self, turns: bool) -> Moved {
        Moved {
            ok: true,
            place: Place { cell: self.accepted.id, origin: self.accepted.origin.xyz() },
            contact: self.contact,
            sliding: self.sliding,
            collision_normal: self.collision_normal,
            rotation: turns.then_some(self.accepted_rotation),
            hit: std::mem::take(&mut self.hit),
            unknown: Default::default(),
        }
    }

    /// The game keeps the stall count as bits: 1 and 2 each set theirs, and 0 and 3 clear them all.
    #[inline]
    pub fn arrival(&self, stall_before: u8) -> Arrival {
        let Spot { id, has_cell, origin } = self.accepted;
        let footing = ContactState {
            contact: self.contact,
            on_walkable: self.contact.is_some_and(|contact| is_walkable(&contact.plane)),
            sliding: self.sliding,
            stall: if matches!(self.stall, 1 | 2) { self.stall.max(stall_before) } else { 0 },
        };
        let place = Place { cell: id, origin: origin.xyz() };
        Arrival { place, rotation: self.accepted_rotation, has_cell, footing }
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
    fn accepted_centre(&self, sphere: usize) -> Vec3 {
        self.accepted_centres[sphere].xyz()
    }

    /// A sphere's centre as the trial pose has it, which the cached one can lag behind.
    #[inline]
    fn posed_centre(&self, sphere: usize) -> Lanes {
        self.figure.centres[sphere].from(self.trial.origin)
    }

    /// Turns the trial, without recomputing its centres.
    #[inline]
    fn turn_to(&mut self, rotation: Rotation) {
        if rotation != self.figure.rotation {
            self.figure = Figure::new(&self.mover.body, rotation);
        }
    }

    #[inline]
    fn radius_of(&self, sphere: usize) -> f32 {
        self.mover.body.head.filter(|_| sphere == HEAD).map_or(self.radius, |head| head.radius)
    }

    #[inline]
    fn recompute_centres(&mut self) {
        self.centres = [self.posed_centre(FOOT), self.posed_centre(HEAD)];
        self.low_point = self.figure.low_point.from(self.trial.origin);
    }

    #[inline]
    fn nudge(&mut self, by: Vec3) {
        let by = Lanes::from(by);
        self.trial.origin += by;
        self.centres[FOOT] += by;
        self.centres[HEAD] += by;
        self.low_point += by;
    }

    #[inline]
    fn set_trial(&mut self, spot: Spot) {
        self.trial = spot;
        self.recompute_centres();
    }

    #[inline]
    fn restore(&mut self) {
        self.set_trial(self.saved);
    }

    /// Makes the trial the accepted pose, and starts the next trial from it.
    #[inline]
    fn accept(&mut self) {
        (self.accepted, self.accepted_rotation) = (self.trial, self.figure.rotation);
        self.recompute_centres();
        (self.accepted_centres, self.accepted_foot) = (self.centres, self.centres[FOOT]);
    }

    /// How far a sphere has come in this stride.
    #[inline]
    fn travel_of(&self, sphere: usize) -> Vec3 {
        let shift = land::shift(self.trial.id.landblock(), self.accepted.id.landblock());
        shift + (self.centre(sphere) - self.accepted_centre(sphere))
    }

    /// What carries a point of `block` into the trial's landblock.
    #[inline]
    fn shift_from(&self, block: LandblockId) -> Vec3 {
        land::shift(block, self.trial.id.landblock())
    }

    fn record(&mut self, normal: Vec3) {
        self.collision_normal = Some(unit(normal).unwrap_or_default());
    }

    #[inline]
    fn pass(&self) -> Pass {
        match self.mode {
            Mode::PushOut => Pass::PushOut,
            Mode::Overlap => Pass::Overlap,
            Mode::Move if self.probing => Pass::Probe,
            Mode::Move if self.settling => Pass::Settle,
            Mode::Move if self.landing => Pass::Land,
            Mode::Move => Pass::Sweep,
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
