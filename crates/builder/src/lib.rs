//! Builds worlds in the game's file format, with none of the parsers' code.

pub mod bytes;
pub mod world;
