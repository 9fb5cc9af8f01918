//! Why an event was refused.

use crate::dat::DataError;
use crate::event::Missing;
use crate::id::OwnerKey;
use crate::limits::{MAX_FLOOD_CELLS, MAX_FRAMES, MAX_STRIDES, Violation};

/// Why an event was not carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It holds a value that no event may hold.
    #[error(transparent)]
    Invalid(#[from] Violation),
    /// It would take more work than the core allows.
    #[error(transparent)]
    Limit(#[from] LimitError),
    /// It names a Setup or a cell that the world lacks.
    #[error("the world has no {0}")]
    Missing(Missing),
    /// A record that it needs cannot be read.
    #[error(transparent)]
    Data(#[from] DataError),
}

/// A request past a limit of the core.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LimitError {
    /// An owner's parts span too many land cells.
    #[error(
        "{0} would flood more than {MAX_FLOOD_CELLS} land cells; check its scale and its Setup"
    )]
    FloodTooWide(OwnerKey),
    /// A move would be cut into too many strides.
    #[error(
        "a move of {length} m is more than {MAX_STRIDES} times the mover's foot radius of \
         {radius} m; split it, or use a position event"
    )]
    MoveTooLong { length: f32, radius: f32 },
    /// An animation's rate, times the motion's speed, is absurd.
    #[error(
        "a tick would play more than {MAX_FRAMES} frames of animation; lower the motion's `speed`"
    )]
    AnimationTooFast,
}
