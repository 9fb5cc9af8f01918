//! What happened in a session, whatever kind of recording it came from.
//!
//! These are core types: `capture::trace` has the file format.

use std::fmt;

use crate::geometry::{Plane, Rotation, Sphere, Vec3, land};
use crate::id::{
    AnimationId, CellId, Command, LandblockId, ModelId, MotionTableId, ObjectId, State,
};

/// The placement that a newly made object selects.
pub const RESTING: u32 = 0x65;

/// One thing that happened. The kinds that hold a struct are made by its `new`, and it converts
/// into an event.
///
/// ```
/// use floodmark_physics::{CellId, Event, ModelId, ObjectId, Place, Position, Rules, Simulation, Spawn, State, World};
///
/// let world = World::sample();
/// let mut retail = Simulation::new(&world, Rules::RETAIL);
/// let (id, room) = (ObjectId(0x8000_0001), CellId(0xA9B4_0101));
/// retail.apply(Spawn::new(id, ModelId::HUMAN, None))?;
/// retail.apply(Position::new(id, Place::new(room, [131.2, 5.5, 98.005])))?;
/// retail.apply(Event::State(id, State::ETHEREAL))?;
/// assert_eq!(retail.cells(id), [room]);
/// retail.apply(Event::Withdraw(id))?;
/// assert_eq!(retail.place(id), None);
/// # Ok::<(), floodmark_physics::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// Installs a landblock with its rooms and statics.
    Load(LandblockId),
    /// Removes them again.
    Unload(LandblockId),
    /// Makes or replaces an object.
    Spawn(Box<Spawn>),
    /// Puts an object at a pose and floods it.
    Position(Position),
    /// Resolves one step.
    Move(Box<Move>),
    /// Sets an object's velocity and spin, and wakes it.
    Velocity(Velocity),
    /// Plays a command of an object's motion table.
    Motion(Motion),
    /// Advances one object through time.
    Tick(Tick),
    /// Replaces the state word. Cells stay.
    State(ObjectId, State),
    /// Replaces the whole list of part swaps. Cells stay.
    Appearance(ObjectId, Vec<PartSwap>),
    /// Takes an object out of the world. It stays known.
    Withdraw(ObjectId),
    /// Forgets an object.
    Despawn(ObjectId),
    /// Names a moment, for reports.
    Mark(String),
}

impl Event {
    /// Replaces an object's part swaps with these: each a slot of its Setup, and a GfxObj.
    pub fn appearance(id: ObjectId, swaps: impl IntoIterator<Item = (u32, ModelId)>) -> Self {
        Self::Appearance(id, swaps.into_iter().map(PartSwap::from).collect())
    }

    /// Begins a case.
    pub fn mark(name: impl Into<String>) -> Self {
        Self::Mark(name.into())
    }

    /// As a trace spells its kind.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Load(_) => "load",
            Self::Unload(_) => "unload",
            Self::Spawn(_) => "spawn",
            Self::Position(_) => "position",
            Self::Move(_) => "move",
            Self::Velocity(_) => "velocity",
            Self::Motion(_) => "motion",
            Self::Tick(_) => "tick",
            Self::State(..) => "state",
            Self::Appearance(..) => "appearance",
            Self::Withdraw(_) => "withdraw",
            Self::Despawn(_) => "despawn",
            Self::Mark(_) => "mark",
        }
    }

    /// The live object that the event is about.
    pub fn object(&self) -> Option<ObjectId> {
        match self {
            Self::Spawn(spawn) => Some(spawn.id),
            Self::Position(position) => Some(position.id),
            Self::Move(step) => Some(step.id),
            Self::Velocity(Velocity { id, .. })
            | Self::Motion(Motion { id, .. })
            | Self::Tick(Tick { id, .. })
            | Self::State(id, _)
            | Self::Appearance(id, _)
            | Self::Withdraw(id)
            | Self::Despawn(id) => Some(*id),
            Self::Load(_) | Self::Unload(_) | Self::Mark(_) => None,
        }
    }

    #[doc(hidden)]
    pub fn object_mut(&mut self) -> Option<&mut ObjectId> {
        match self {
            Self::Spawn(spawn) => Some(&mut spawn.id),
            Self::Position(position) => Some(&mut position.id),
            Self::Move(step) => Some(&mut step.id),
            Self::Velocity(Velocity { id, .. })
            | Self::Motion(Motion { id, .. })
            | Self::Tick(Tick { id, .. })
            | Self::State(id, _)
            | Self::Appearance(id, _)
            | Self::Withdraw(id)
            | Self::Despawn(id) => Some(id),
            Self::Load(_) | Self::Unload(_) | Self::Mark(_) => None,
        }
    }

    /// The object, if the event has it meet obstacles: in a move, a tick or a placement search.
    pub fn mover(&self) -> Option<ObjectId> {
        match self {
            Self::Move(step) => Some(step.id),
            Self::Tick(tick) => Some(tick.id),
            Self::Spawn(spawn) if spawn.search && spawn.place.is_some() => Some(spawn.id),
            Self::Position(position) if position.search => Some(position.id),
            _ => None,
        }
    }

    /// Whether it is a move or a tick that floodmark worked out.
    pub fn is_derived(&self) -> bool {
        match self {
            Self::Move(step) => step.derived,
            Self::Tick(tick) => tick.derived,
            _ => false,
        }
    }

    /// The place that the event names.
    pub fn place(&self) -> Option<Place> {
        match self {
            Self::Spawn(spawn) => spawn.place,
            Self::Position(position) => Some(position.place),
            Self::Move(step) => step.from.as_ref().map(|from| from.place),
            _ => None,
        }
    }
}

/// A cell, and a point in the frame of that cell's landblock.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Place {
    pub cell: CellId,
    pub origin: Vec3,
}

impl Place {
    /// `origin` is in metres east, north and up from the south-west corner of `cell`'s landblock.
    pub fn new(cell: CellId, origin: impl Into<Vec3>) -> Self {
        Self { cell, origin: origin.into() }
    }

    /// The same point in the frame of another landblock.
    #[inline]
    pub fn in_frame_of(self, landblock: LandblockId) -> Vec3 {
        self.origin + land::shift(self.cell.landblock(), landblock)
    }

    /// The same point in the land cell under it, unless that is off the map.
    pub fn outdoors(self) -> Option<Self> {
        land::look_up(self.cell.landblock(), self.origin)
            .map(|(cell, origin)| Self { cell, origin })
    }
}

/// A live object as it is made.
#[derive(Debug, Clone, PartialEq)]
pub struct Spawn {
    pub id: ObjectId,
    pub setup: ModelId,
    /// `None`: known, but not in the world.
    pub place: Option<Place>,
    pub rotation: Rotation,
    pub scale: f32,
    /// `None`: a new object's, with HAS_PHYSICS_BSP if the Setup's parts have a BSP.
    pub state: Option<State>,
    pub motion_table: MotionTable,
    /// The key of the Setup's placement that its parts stand in while nothing plays: see [`RESTING`].
    pub placement: u32,
    pub parts: Vec<PartSwap>,
    /// Untrusted text.
    pub name: Option<String>,
    /// Run the placement search instead of using the pose as given.
    pub search: bool,
    pub traits: Traits,
    /// In metres a second, along the world's axes.
    pub velocity: Vec3,
    /// Spin, in radians a second about the world's axes.
    pub omega: Vec3,
    /// `None`, or a value outside 0 to 1, leaves it at 0.95.
    pub friction: Option<f32>,
    /// The game limits it to 0 to 0.1. `None` leaves it at 0.05.
    pub elasticity: Option<f32>,
    /// The substate that it is made in, such as a door that stands open.
    pub motion: Option<Command>,
}

impl Spawn {
    /// A spawn with every default.
    pub fn new(id: ObjectId, setup: ModelId, place: Option<Place>) -> Self {
        Self {
            id,
            setup,
            place,
            rotation: Rotation::IDENTITY,
            scale: 1.0,
            state: None,
            motion_table: MotionTable::OfSetup,
            placement: RESTING,
            parts: Vec::new(),
            name: None,
            search: false,
            traits: Traits::empty(),
            velocity: Vec3::ZERO,
            omega: Vec3::ZERO,
            friction: None,
            elasticity: None,
            motion: None,
        }
    }
}

impl From<Spawn> for Event {
    fn from(spawn: Spawn) -> Self {
        Self::Spawn(Box::new(spawn))
    }
}

/// Which motion table poses a spawned object.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MotionTable {
    /// The Setup's default.
    OfSetup,
    None,
    Named(MotionTableId),
}

impl MotionTable {
    /// The table that it means, given the Setup's default.
    pub(crate) fn of(self, default: Option<MotionTableId>) -> Option<MotionTableId> {
        match self {
            Self::OfSetup => default,
            Self::None => None,
            Self::Named(table) => Some(table),
        }
    }
}

/// Puts another GfxObj in one slot of a Setup.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartSwap {
    pub index: u32,
    pub model: ModelId,
}

impl From<(u32, ModelId)> for PartSwap {
    fn from((index, model): (u32, ModelId)) -> Self {
        Self { index, model }
    }
}

bitflags::bitflags! {
    /// What the game object behind a physics object is.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        const CREATURE = 1;
        const PLAYER = 1 << 1;
        const PK = 1 << 2;
        const PK_LITE = 1 << 3;
        const IMPENETRABLE = 1 << 4;
        /// May enter houses that restrict entry.
        const BYPASS = 1 << 5;
        /// A house that refuses entry to players.
        const BARRED = 1 << 6;
        /// A corpse, a storage chest or a house's hook, which takes a pose with no search.
        const AS_SENT = 1 << 7;
    }
}

/// A new pose for an object.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Position {
    pub id: ObjectId,
    pub place: Place,
    /// `None`: unchanged.
    pub rotation: Option<Rotation>,
    /// `None`: unchanged.
    pub placement: Option<u32>,
    /// Run the placement search instead of using the pose as given.
    pub search: bool,
}

impl Position {
    /// The pose as given, with the rotation and the placement unchanged.
    pub fn new(id: ObjectId, place: Place) -> Self {
        Self { id, place, rotation: None, placement: None, search: false }
    }
}

impl From<Position> for Event {
    fn from(position: Position) -> Self {
        Self::Position(position)
    }
}

/// One step towards a target, from the state that the last one left.
#[derive(Debug, Clone, PartialEq)]
pub struct Move {
    pub id: ObjectId,
    /// In the frame of the start cell's landblock.
    pub target: Vec3,
    /// In metres a second. One that leads off the contact plane lets the mover leave it.
    pub velocity: Vec3,
    /// The rotation to end with. `None`: unchanged.
    pub rotation: Option<Rotation>,
    /// The object that a missile is aimed at.
    pub aim: Option<ObjectId>,
    /// In place of the Setup's.
    pub body: Option<Body>,
    /// Replaces the state that the last step left.
    pub from: Option<Start>,
    /// Worked out by floodmark, between two recorded positions or by a probe.
    pub derived: bool,
}

impl Move {
    /// A step with every default.
    pub fn new(id: ObjectId, target: Vec3) -> Self {
        Self {
            id,
            target,
            velocity: Vec3::ZERO,
            rotation: None,
            aim: None,
            body: None,
            from: None,
            derived: false,
        }
    }
}

impl From<Move> for Event {
    fn from(step: Move) -> Self {
        Self::Move(Box::new(step))
    }
}

/// A new velocity and spin for an object.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Velocity {
    pub id: ObjectId,
    /// In metres a second, along the world's axes. The game cuts it to a length of 50.
    pub velocity: Vec3,
    /// In radians a second about the world's axes.
    pub omega: Vec3,
}

impl Velocity {
    /// With no spin.
    pub fn new(id: ObjectId, velocity: Vec3) -> Self {
        Self { id, velocity, omega: Vec3::ZERO }
    }
}

impl From<Velocity> for Event {
    fn from(velocity: Velocity) -> Self {
        Self::Velocity(velocity)
    }
}

/// A style and a substate for an object to go into. Its parts follow from the next tick on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Motion {
    pub id: ObjectId,
    pub command: Command,
    pub style: Command,
    /// Multiplies the rate of the substate's animations.
    pub speed: f32,
}

impl Motion {
    /// Out of combat, at the table's own speed.
    pub fn new(id: ObjectId, command: Command) -> Self {
        Self { id, command, style: Command::NON_COMBAT, speed: 1.0 }
    }
}

impl From<Motion> for Event {
    fn from(motion: Motion) -> Self {
        Self::Motion(motion)
    }
}

/// One physics frame of one object: animation, gravity, friction, spin and collisions.
///
/// ```
/// use floodmark_physics::{CellId, ModelId, ObjectId, Place, Rules, Simulation, Spawn, Tick, World};
///
/// let world = World::sample();
/// let mut retail = Simulation::new(&world, Rules::RETAIL);
/// let (id, above_the_floor) = (ObjectId(0x5000_0001), Place::new(CellId(0xA9B4_0101), [131.2, 5.5, 98.4]));
/// retail.apply(Spawn::new(id, ModelId::HUMAN, Some(above_the_floor)))?;
/// for _ in 0..30 {
///     retail.apply(Tick::new(id, 1.0 / 30.0))?;
/// }
/// assert!((retail.place(id).unwrap().origin.z - 98.005).abs() < 0.001);
/// # Ok::<(), floodmark_physics::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tick {
    pub id: ObjectId,
    /// In seconds: above 0, and at most 0.2.
    pub dt: f32,
    /// Worked out by floodmark from a capture's clock.
    pub derived: bool,
}

impl Tick {
    pub fn new(id: ObjectId, dt: f32) -> Self {
        Self { id, dt, derived: false }
    }
}

impl From<Tick> for Event {
    fn from(tick: Tick) -> Self {
        Self::Tick(tick)
    }
}

/// What of a mover collides, in its own frame and already scaled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Body {
    /// The sphere that walks on the ground.
    pub foot: Sphere,
    pub head: Option<Sphere>,
    /// In metres: how high it climbs, and how far down it follows the ground.
    pub step_up: f32,
    pub step_down: f32,
}

/// All the state that a step starts from.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Start {
    pub place: Place,
    /// `None`: unchanged.
    pub rotation: Option<Rotation>,
    pub footing: ContactState,
}

/// What a mover carries from one step to the next.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ContactState {
    pub contact: Option<Contact>,
    pub on_walkable: bool,
    /// The zero vector is a value, not an absence.
    pub sliding: Option<Vec3>,
    /// Steps in a row without progress, 0 to 3.
    pub stall: u8,
}

/// The surface that a mover stands on.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Contact {
    /// In the frame of `cell`'s landblock.
    pub plane: Plane,
    pub cell: CellId,
    pub water: bool,
}

/// An event as every build gets it: numbered, with its defaults filled in, after the loads it needs.
#[derive(Debug, Clone, PartialEq)]
pub struct Prepared {
    /// Counts the capture's events from 1. An inserted load shares the number of its cause.
    pub at: u64,
    /// Seconds since the recording began.
    pub time: Option<f64>,
    pub event: Event,
    /// With `--allow-missing`: what the recorded event named and the world lacks. `event` is then
    /// the nearest that can be replayed, which leaves the object out of the world.
    pub missing: Option<Missing>,
}

/// Content that a capture names and the world lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Missing {
    Setup(ModelId),
    Cell(CellId),
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Setup(id) => write!(f, "setup {id}"),
            Self::Cell(id) => write!(f, "cell {id}"),
        }
    }
}

/// Something that events need from the world, and that a snapshot holds a hash of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Content {
    /// A Setup, or a GfxObj that is spawned or swapped in, with all that it names.
    Model(ModelId),
    MotionTable(MotionTableId),
    /// A landblock with its interiors and statics.
    Landblock(LandblockId),
    /// One that a motion or a tick plays.
    Animation(AnimationId),
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Model(id) => write!(f, "{} {id}", id.kind()),
            Self::MotionTable(id) => write!(f, "motion-table {id}"),
            Self::Landblock(id) => write!(f, "landblock {id}"),
            Self::Animation(id) => write!(f, "animation {id}"),
        }
    }
}
