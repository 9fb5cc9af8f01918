//! Reading captures of each kind.

mod archives;
mod connections;
pub mod files;
mod names;
pub mod resolves;
mod sessions;
pub mod traces;
