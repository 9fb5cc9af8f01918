//! Asheron's Call physics as the retail client has it: the data files, an object's shapes, the
//! cells that list it, movement and time.
//!
//! It is meant for the tests of a client or a server. Open a [`World`], give events to a
//! [`Simulation`] under some [`Rules`], and hold your own engine to what it says.
//!
//! ```
//! use floodmark_physics::{CellId, ModelId, Move, ObjectId, Place, Rules, Simulation, Spawn, Vec3, World};
//!
//! let world = World::sample(); // or `World::open` on the game's folder
//! let mut retail = Simulation::new(&world, Rules::RETAIL);
//! let (walker, room) = (ObjectId(0x5000_0001), CellId(0xA9B4_0101));
//! let start = Place::new(room, [131.2, 5.5, 98.005]);
//! retail.apply(Spawn { search: true, ..Spawn::new(walker, ModelId::HUMAN, Some(start)) })?;
//! retail.apply(Move::new(walker, Vec3::new(130.7, 5.5, 98.005)))?;
//!
//! assert_eq!(retail.place(walker).map(|place| place.cell), Some(room));
//! assert!(retail.owners_in(room).any(|owner| owner == walker.into()));
//! # Ok::<(), floodmark_physics::Error>(())
//! ```
//!
//! The same calls give the same answers on every machine: only [`World`] reads files, and nothing
//! reads a clock. What is listed here is supported. The hidden modules serve the `floodmark`
//! command, and change freely.

mod animation;
#[doc(hidden)]
pub mod behaviour;
#[doc(hidden)]
pub mod dat;
mod dynamics;
mod error;
#[doc(hidden)]
pub mod event;
mod flood;
#[doc(hidden)]
pub mod geometry;
#[doc(hidden)]
pub mod id;
#[doc(hidden)]
pub mod limits;
mod loaded;
mod owner;
mod posed_shape;
#[doc(hidden)]
pub mod prepare;
mod registry;
#[doc(hidden)]
pub mod results;
pub mod rules;
#[cfg(feature = "schema")]
mod schema;
#[doc(hidden)]
pub mod shapes;
mod simulation;
mod space;
#[doc(hidden)]
pub mod transition;
#[doc(hidden)]
pub mod watch;
#[doc(hidden)]
pub mod world;

#[doc(inline)]
pub use self::api::*;
#[doc(hidden)]
pub use self::{
    dynamics::Dynamics,
    owner::{Object, Owner},
    posed_shape::PosedShape,
    simulation::Answer,
    space::{Change, Counts, Region, Space, Stray},
};

/// The supported API, which `floodmark` also exports under its own name.
#[doc(hidden)]
pub mod api {
    #[doc(inline)]
    pub use crate::{
        dat::{DataError, RecordId},
        error::{Error, LimitError},
        event::{
            Body, Contact, ContactState, ContactState as Footing, Event, Missing, Motion,
            MotionTable, Move, PartSwap, Place, Position, RESTING, Spawn, Start, Tick, Traits,
            Velocity,
        },
        geometry::{Cylinder, Plane, Rotation, Sphere, Vec3},
        id::{
            BadId, CellId, Command, LandblockId, ModelId, MotionTableId, ObjectId, OwnerKey, State,
            StaticKey,
        },
        limits::Violation,
        results::{BspShape, Moved, Shape, Unknown},
        rules::{Rules, UnknownRule},
        simulation::{Simulation, Simulation as Reference},
        world::World,
    };
}
