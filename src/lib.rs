//! A regression harness for Asheron's Call physics.

pub mod build;
pub mod capture;
pub mod cli;
pub mod dat;
pub mod diff;
pub mod event;
pub mod files;
pub mod geometry;
pub mod id;
pub mod observation;
pub mod physics;
pub mod prepare;
pub mod probe;
pub mod process;
pub mod project;
pub mod replay;
pub mod report;
pub mod revision;
pub mod runner;
pub mod sabotage;
pub mod schema;
pub mod snapshot;
pub mod spool;
pub mod sweep;
pub mod text;
mod wire;
pub mod world;
