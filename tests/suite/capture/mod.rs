//! Reading captures of each kind.

mod connections;
mod files;
pub mod resolves;
mod sessions;
mod traces;
