//! What any stage may need, and which knows of none.

pub mod codec;
pub mod files;
pub mod lines;
pub mod progress;
pub mod spill;
pub mod text;
pub mod toml_file;
