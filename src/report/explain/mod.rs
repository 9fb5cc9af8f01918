//! An explanation as text and as JSON.

pub mod json;
pub mod text;
pub(super) mod words;
