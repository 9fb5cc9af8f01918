//! A record as acdream spells it. Members that no step reads are passed over.

use floodmark_physics::geometry::{Vec3, vec3};
use floodmark_physics::id::{CellId, ObjectId, State};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "one JSON object")]
pub(super) struct Record {
    pub tick: u64,
    #[serde(default)]
    pub timestamp_ms: f64,
    pub input: Input,
    pub body_before: Option<Body>,
    pub result: Outcome,
    pub body_after: Option<Body>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Input {
    pub current_pos: Vector,
    pub target_pos: Vector,
    pub cell_id: CellId,
    pub sphere_radius: f32,
    pub sphere_height: f32,
    pub step_up_height: f32,
    pub step_down_height: f32,
    pub is_on_ground: bool,
    pub mover_flags: u32,
    pub moving_entity_id: ObjectId,
}

/// The bits of `moverFlags`.
pub(super) mod flag {
    pub const ON_WALKABLE: u32 = 0x2;
    pub const VIEWER: u32 = 0x4;
    pub const PATH_CLIPPED: u32 = 0x8;
    pub const PERFECT_CLIP: u32 = 0x40;
    pub const IMPENETRABLE: u32 = 0x80;
    pub const PLAYER: u32 = 0x100;
    pub const EDGE_SLIDE: u32 = 0x200;
    pub const PK: u32 = 0x800;
    pub const PK_LITE: u32 = 0x1000;
    pub const BYPASS: u32 = 0x2000;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Outcome {
    pub position: Vector,
    pub cell_id: CellId,
    pub is_on_ground: bool,
    pub collision_normal_valid: bool,
    pub collision_normal: Vector,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub(super) struct Body {
    pub velocity: Vector,
    pub sliding_normal: Vector,
    pub contact_plane_valid: bool,
    pub contact_plane: Plane,
    pub contact_plane_cell_id: CellId,
    pub contact_plane_is_water: bool,
    pub state: State,
    pub transient_state: u32,
}

/// The bits of `transientState`.
pub(super) mod transient {
    pub const CONTACT: u32 = 0x1;
    pub const ON_WALKABLE: u32 = 0x2;
    pub const SLIDING: u32 = 0x4;
    /// For stall counts of 1, 2 and 3.
    pub const STALLS: [u32; 3] = [0x10, 0x20, 0x40];
}

#[derive(Deserialize, PartialEq)]
pub(super) struct Plane {
    pub normal: Vector,
    pub d: f32,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
pub(super) struct Vector {
    x: f32,
    y: f32,
    z: f32,
}

impl From<Vector> for Vec3 {
    fn from(Vector { x, y, z }: Vector) -> Self {
        vec3(x, y, z)
    }
}
