//! A regression harness for Asheron's Call physics.

pub mod capture;
pub mod dat;
pub mod diff;
pub mod event;
pub mod files;
pub mod geometry;
pub mod id;
pub mod observation;
pub mod snapshot;
pub mod text;
mod wire;
