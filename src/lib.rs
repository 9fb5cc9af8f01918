//! A regression harness for Asheron's Call physics.
//!
//! Most people use the `floodmark` command. This library is for a Rust client or server that wants
//! the same answers inside its own tests: open a [`World`], give events to a [`Reference`], and ask
//! it for an owner's shapes and cells.
//!
//! ```
#![doc = include_str!("../examples/door.rs")]
//! ```
//!
//! What is listed here is the whole supported API. The hidden modules serve the binary, the tests
//! and the benchmarks, and change freely.

#[doc(hidden)]
pub mod build;
#[doc(hidden)]
pub mod capture;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod dat;
#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod event;
mod explain;
mod files;
#[doc(hidden)]
pub mod geometry;
#[doc(hidden)]
pub mod id;
#[doc(hidden)]
pub mod observation;
#[doc(hidden)]
pub mod physics;
mod picture;
mod prepare;
mod probe;
#[doc(hidden)]
pub mod process;
#[doc(hidden)]
pub mod project;
mod reference;
#[doc(hidden)]
pub mod replay;
mod report;
mod revision;
#[doc(hidden)]
pub mod runner;
mod sabotage;
#[doc(hidden)]
pub mod schema;
#[doc(hidden)]
pub mod snapshot;
mod spool;
mod sweep;
mod text;
mod toml_file;
mod wire;
#[doc(hidden)]
pub mod world;

#[doc(inline)]
pub use self::{
    event::{
        Body, Contact, Event, Footing, MotionTable, Move, PartSwap, Place, Position, Spawn, Start,
        Traits,
    },
    geometry::{Cylinder, Plane, Rotation, Sphere, Vec3},
    id::{CellId, LandblockId, ModelId, MotionTableId, ObjectId, OwnerKey, State, StaticKey},
    observation::{BspShape, Moved, Shape},
    physics::Rules,
    reference::Reference,
    world::World,
};
