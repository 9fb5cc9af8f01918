//! Builds worlds in the game's file format, with none of the parsers' code: small ones for tests,
//! and the proving ground of the sample.

pub mod bytes;
pub mod ground;
pub mod records;
pub mod sample;
pub mod world;
