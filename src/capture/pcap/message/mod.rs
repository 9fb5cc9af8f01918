//! The game's messages about the world, field by field as they were sent.

mod decode;

use floodmark_physics::event::{PartSwap, Place};
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::{ModelId, MotionTableId, ObjectId, State};

pub use self::decode::decode;
use super::packet::u32_at;

const REMOVE: u32 = 0x0024;
const POSITION_AND_MOVEMENT: u32 = 0xF619;
const APPEARANCE: u32 = 0xF625;
const LOG_OFF: u32 = 0xF653;
const CREATE: u32 = 0xF745;
const PLAYER: u32 = 0xF746;
const DELETE: u32 = 0xF747;
const POSITION: u32 = 0xF748;
const PARENT: u32 = 0xF749;
const PICKUP: u32 = 0xF74A;
const STATE: u32 = 0xF74B;
const MOVEMENT: u32 = 0xF74C;
const VECTOR: u32 = 0xF74E;
const TELEPORT: u32 = 0xF751;
const GAME_EVENT: u32 = 0xF7B0;
const ACTION: u32 = 0xF7B1;
const UPDATE: u32 = 0xF7DB;

const JUMP: u32 = 0xF61B;
const MOVE_TO_STATE: u32 = 0xF61C;
const AUTONOMOUS_POSITION: u32 = 0xF753;

pub(super) const LOG_OFF_MESSAGE: &[u8] = &LOG_OFF.to_le_bytes();

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sender {
    Client,
    Server,
}

/// The sender of a message about the world, and as much of it as is needed. The rest, which can
/// hold chat and account names, goes no further.
#[inline]
pub(super) fn select(message: &[u8]) -> Option<(Sender, &[u8])> {
    match u32_at(message, 0)? {
        CREATE
        | UPDATE
        | PLAYER
        | DELETE
        | POSITION
        | POSITION_AND_MOVEMENT
        | PARENT
        | PICKUP
        | STATE
        | APPEARANCE
        | MOVEMENT
        | VECTOR
        | TELEPORT => Some((Sender::Server, message)),
        GAME_EVENT | REMOVE => Some((Sender::Server, message.get(..8)?)),
        // The client's request to log off has the same opcode, and an id after it.
        LOG_OFF if message.len() < 8 => Some((Sender::Server, LOG_OFF_MESSAGE)),
        ACTION => matches!(u32_at(message, 8)?, JUMP | MOVE_TO_STATE | AUTONOMOUS_POSITION)
            .then_some((Sender::Client, message)),
        _ => None,
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    Create(Box<Description>),
    /// Builds the object again, whatever its stamps.
    Update(Box<Description>),
    /// Obeyed only by the `instance` of the object that it names.
    ObjectChange {
        id: ObjectId,
        instance: Stamp,
        change: ObjectChange,
    },
    /// The id of the client's own character, on entering the world.
    Player(ObjectId),
    /// The id that every game event is addressed to, which is the player's.
    Addressee(ObjectId),
    /// Announces a teleport, and moves nothing.
    Teleport(Stamp),
    LogOff,
    /// Forgets an item, with no stamp.
    Remove(ObjectId),
    /// The client's own word on where the player is.
    Report(Report),
}

#[derive(Debug, Clone, PartialEq)]
pub enum ObjectChange {
    Delete,
    State(State, Stamp),
    Appearance(Vec<PartSwap>, Stamp),
    Position(PositionUpdate),
    Vector {
        velocity: Vec3,
        omega: Vec3,
        stamp: Stamp,
    },
    Movement(Movement),
    /// With a position stamp.
    Pickup(Stamp),
    /// The object takes hold of `child`, whose position stamp this is.
    Hold {
        child: ObjectId,
        location: u32,
        placement: u32,
        stamp: Stamp,
    },
}

/// A counter that wraps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(pub u16);

impl Stamp {
    pub fn is_newer_than(self, held: Self) -> bool {
        if self.0.abs_diff(held.0) < 0x8000 { self.0 > held.0 } else { self.0 < held.0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ObjectPose {
    pub place: Place,
    pub rotation: Rotation,
}

/// Everything that an object is made from.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Description {
    pub id: ObjectId,
    /// As sent: the last entry for an index wins.
    pub parts: Vec<PartSwap>,
    pub state: State,
    /// It came with a movement under way.
    pub moving: bool,
    pub motion: Option<MotionState>,
    pub placement: Option<u32>,
    pub pose: Option<ObjectPose>,
    pub motion_table: Option<MotionTableId>,
    pub setup: Option<ModelId>,
    /// With the holding location.
    pub parent: Option<(ObjectId, u32)>,
    pub children: Option<Vec<(ObjectId, u32)>>,
    pub scale: Option<f32>,
    pub friction: Option<f32>,
    pub elasticity: Option<f32>,
    pub velocity: Option<Vec3>,
    pub omega: Option<Vec3>,
    pub stamps: Stamps,
    /// The presence bits of the weenie header's optional fields.
    pub header_fields: u32,
    pub name: String,
    pub class: u32,
    pub item_type: u32,
    pub flags: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamps {
    pub position: Stamp,
    pub movement: Stamp,
    pub state: Stamp,
    pub vector: Stamp,
    pub teleport: Stamp,
    pub server_control: Stamp,
    pub force_position: Stamp,
    pub appearance: Stamp,
    pub instance: Stamp,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PositionUpdate {
    pub pose: ObjectPose,
    pub contact: bool,
    pub velocity: Option<Vec3>,
    pub placement: Option<u32>,
    pub position: Stamp,
    pub teleport: Stamp,
    pub force_position: Stamp,
    pub movement: Option<Movement>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Movement {
    pub stamp: Stamp,
    pub server_control: Stamp,
    /// `None` for an order to go or turn somewhere.
    pub motion: Option<MotionState>,
}

/// Of a movement body of kind 0, all but sidestepping, turning and actions. A stance and a command
/// are sent as their low halves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MotionState {
    pub stance: Option<u16>,
    pub forward: Option<u16>,
    pub speed: Option<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Report {
    pub action: Action,
    pub pose: ObjectPose,
    /// The stamps that the client holds for the player.
    pub instance: Stamp,
    pub server_control: Stamp,
    pub teleport: Stamp,
    pub force_position: Stamp,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    MoveToState { contact: bool },
    AutonomousPosition { contact: bool },
    Jump { extent: f32, velocity: Vec3 },
}
