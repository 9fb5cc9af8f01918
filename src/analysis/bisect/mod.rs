//! Finding the commit at which an engine's answers changed.

pub mod search;
