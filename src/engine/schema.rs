//! JSON Schemas for one line of a trace and of observations, made from the wire types.

use schemars::{Schema, schema_for};

/// What `docs/trace.schema.json` holds.
pub fn trace() -> Schema {
    crate::capture::trace::schema()
}

/// What `docs/observation.schema.json` holds.
pub fn observation() -> Schema {
    schema_for!(crate::observation::wire::Line)
}
