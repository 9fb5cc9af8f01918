//! A regression harness for Asheron's Call physics.

pub mod capture;
pub mod dat;
pub mod event;
pub mod geometry;
pub mod id;
pub mod observation;
mod wire;
