//! The spellings that traces and observations share.

use floodmark_physics::event::Contact;
use floodmark_physics::geometry::{Plane, Rotation, Vec3};
use floodmark_physics::id::CellId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A number as it is written: adding zero turns -0.0 into 0.0.
pub fn number(value: f32) -> f32 {
    value + 0.0
}

pub fn vector(vector: Vec3) -> [f32; 3] {
    vector.to_array().map(number)
}

/// `[w, x, y, z]`
pub fn quaternion(rotation: Rotation) -> [f32; 4] {
    rotation.to_array().map(number)
}

/// The surface that a mover stands on, in the frame of `cell`'s landblock.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Contact")]
pub struct WireContact {
    pub normal: [f32; 3],
    pub d: f32,
    pub cell: CellId,
    #[serde(default)]
    pub water: bool,
}

impl From<Contact> for WireContact {
    fn from(Contact { plane, cell, water }: Contact) -> Self {
        Self { normal: vector(plane.normal), d: number(plane.d), cell, water }
    }
}

impl From<WireContact> for Contact {
    fn from(WireContact { normal, d, cell, water }: WireContact) -> Self {
        Self { plane: Plane { normal: normal.into(), d }, cell, water }
    }
}
