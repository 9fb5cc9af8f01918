//! Reading captures of each kind.

mod connections;
mod files;
mod sessions;
mod traces;
