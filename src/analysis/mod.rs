//! The commands that look into a capture or a world. Each has its text and its JSON beside it.

pub mod audit;
pub mod bisect;
pub mod blame;
pub mod causes;
pub mod comparison;
pub mod contract;
mod crossing;
pub mod diagnosis;
mod excerpt;
pub mod explain;
mod flips;
mod geometry;
pub mod hunt;
mod listing;
pub mod owners;
pub mod pack;
pub mod probe;
pub mod rules;
pub mod sabotage;
pub mod show;
pub mod summary;
pub mod sweep;
pub mod trim;
