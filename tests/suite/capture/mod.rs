//! Reading captures of each kind.

mod connections;
mod files;
mod resolves;
mod sessions;
mod traces;
