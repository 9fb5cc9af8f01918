//! Reading captures of each kind.

mod archives;
mod connections;
mod doors;
pub mod files;
mod movements;
mod names;
mod placements;
pub mod resolves;
mod sessions;
mod ticks;
pub mod traces;
