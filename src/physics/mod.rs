//! The physics core: shapes, floods, the registry of owners and the movement resolver.
//!
//! Invariant: nothing here reads a file, a clock or a thread id. The same calls give the same
//! flood sets and the same moves.

mod flood;
mod loaded;
mod owner;
mod registry;
pub mod resolve;
pub mod rules;
pub mod shapes;
mod space;
pub mod watch;

pub use owner::{Object, Owner, Solid};
pub use rules::Rules;
pub use space::{Change, Counts, Space};

use crate::id::OwnerKey;

/// The most land cells that one flood may ask for: a square 1.5 km across.
pub const MAX_FLOOD_CELLS: i64 = 4096;
/// The most strides, each as long as the foot's radius, that one move may take.
pub const MAX_STRIDES: f32 = 10_000.0;

/// A request past a limit of the core.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "{0} would flood more than {MAX_FLOOD_CELLS} land cells; check its scale and its Setup"
    )]
    FloodTooWide(OwnerKey),
    #[error(
        "a move of {length} m is more than {MAX_STRIDES} times the mover's foot radius of \
         {radius} m; split it, or use a position event"
    )]
    MoveTooLong { length: f32, radius: f32 },
}
