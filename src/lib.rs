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

// In the order of the layers: each imports only from those above it here, which a test checks.
mod support;

#[doc(hidden)]
pub mod observation;

#[doc(hidden)]
pub mod capture;

#[doc(hidden)]
pub mod engine;

#[doc(hidden)]
pub mod snapshot;

#[doc(hidden)]
pub mod diff;

#[doc(hidden)]
pub mod replay;

#[doc(hidden)]
pub mod project;

mod analysis;

mod report;

#[doc(hidden)]
pub mod cli;

#[doc(inline)]
pub use floodmark_physics::{api::*, rules};

// The supported types lead to these, so they can be named without a second dependency.
#[doc(hidden)]
pub use floodmark_physics::{self as physics, dat, event, geometry, id, world};
