//! The physics core: the data files, shapes, floods, the registry of owners and the movement
//! resolver. What [`api`] lists is supported. The rest serves `floodmark`, and changes freely.
//!
//! Invariant: only `dat` reads files, and nothing reads a clock or a thread id. The same calls give the same
//! flood sets and the same moves.

pub mod dat;
pub mod event;
mod flood;
pub mod geometry;
pub mod id;
pub mod limits;
mod loaded;
mod owner;
pub mod prepare;
mod registry;
pub mod results;
pub mod rules;
#[cfg(feature = "schema")]
mod schema;
pub mod shapes;
mod simulation;
mod space;
pub mod transition;
pub mod watch;
pub mod world;

use self::id::OwnerKey;
pub use self::owner::{Object, Owner, PosedShape};
pub use self::rules::Rules;
pub use self::simulation::{Answer, Simulation};
pub use self::space::{Change, Counts, Space};

/// The supported API, which `floodmark` exports under its own name.
pub mod api {
    pub use crate::event::{
        Body, Contact, ContactState, ContactState as Footing, Event, MotionTable, Move, PartSwap,
        Place, Position, Spawn, Start, Traits,
    };
    pub use crate::geometry::{Cylinder, Plane, Rotation, Sphere, Vec3};
    pub use crate::id::{
        CellId, LandblockId, ModelId, MotionTableId, ObjectId, OwnerKey, State, StaticKey,
    };
    pub use crate::results::{BspShape, Moved, Shape};
    pub use crate::world::World;
    pub use crate::{Rules, Simulation, Simulation as Reference};
}

/// The most land cells that one flood may ask for: a square 1.5 km across.
pub const MAX_FLOOD_CELLS: i64 = 4096;
/// The most strides, each as long as the foot's radius, that one move may take.
pub const MAX_STRIDES: f32 = 10_000.0;

/// A request past a limit of the core.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum LimitError {
    #[error(
        "{0} would flood more than {MAX_FLOOD_CELLS} land cells; check its scale and its Setup"
    )]
    FloodTooWide(OwnerKey),
    #[error(
        "a move of {length} m is more than {MAX_STRIDES} times the mover's foot radius of \
         {radius} m; split it, or use a position event"
    )]
    MoveTooLong { length: f32, radius: f32 },
}
