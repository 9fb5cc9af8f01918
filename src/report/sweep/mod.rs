//! What `sweep` found, as text and as JSON. In JSON, fields may be added, not changed.

mod audit;
mod blast;

pub use audit::Audit;
pub use blast::Radius;
