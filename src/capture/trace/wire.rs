//! A trace line as it is spelled. One flat struct reads faster than a tagged enum, and keeps
//! column numbers in errors.

use floodmark_physics::event::Traits;
use floodmark_physics::id::{
    CellId, Command, LandblockId, ModelId, MotionTableId, ObjectId, State,
};
use schemars::{JsonSchema, Schema, schema_for};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::observation::spelling::WireContact;

/// Declares [`Line`], so that its list of fields is written once.
macro_rules! line {
    ($($(#[$attribute:meta])* $field:ident: $type:ty,)*) => {
        #[derive(Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "one JSON object")]
        #[schemars(title = "floodmark trace line")]
        pub(super) struct Line {
            pub ev: Ev,
            $(
                $(#[$attribute])*
                #[serde(default, skip_serializing_if = "Option::is_none")]
                pub $field: Option<$type>,
            )*
        }

        impl Line {
            pub(super) fn new(ev: Ev) -> Self {
                Self { ev, $($field: None,)* }
            }

            /// The name of the first field that has a value.
            pub(super) fn first_field(&self) -> Option<&'static str> {
                $(if self.$field.is_some() { return Some(stringify!($field)); })*
                None
            }
        }
    };
}

line! {
    at: u64,
    id: ObjectId,
    setup: ModelId,
    cell: CellId,
    origin: [f32; 3],
    rotation: [f32; 4],
    target: [f32; 3],
    velocity: [f32; 3],
    omega: [f32; 3],
    /// In seconds.
    dt: f32,
    command: Command,
    style: Command,
    speed: f32,
    friction: f32,
    elasticity: f32,
    motion: Command,
    aim: ObjectId,
    scale: f32,
    state: State,
    /// `null` is "none", which differs from leaving it out.
    #[serde(deserialize_with = "present")]
    motion_table: Option<MotionTableId>,
    placement: u32,
    parts: Vec<(u32, ModelId)>,
    name: String,
    place: bool,
    traits: Vec<Trait>,
    body: Box<Body>,
    from: Box<Start>,
    derived: bool,
    landblock: LandblockId,
    /// Seconds since the recording began.
    t: f64,
    version: u32,
    landblocks: Landblocks,
    mid_session: bool,
    passed_over: u64,
    remarks: Vec<String>,
}

/// The schema of a [`Line`], with the fields that each event must have.
pub fn schema() -> Schema {
    let required: [(&[Ev], &[&str]); 12] = [
        (&[Ev::Trace], &["version"]),
        (&[Ev::Load, Ev::Unload], &["landblock"]),
        (&[Ev::Spawn], &["id", "setup"]),
        (&[Ev::Position], &["id", "cell", "origin"]),
        (&[Ev::Move], &["id", "target"]),
        (&[Ev::Velocity], &["id", "velocity"]),
        (&[Ev::Motion], &["id", "command"]),
        (&[Ev::Tick], &["id", "dt"]),
        (&[Ev::State], &["id", "state"]),
        (&[Ev::Appearance], &["id", "parts"]),
        (&[Ev::Withdraw, Ev::Despawn], &["id"]),
        (&[Ev::Mark], &["name"]),
    ];
    let rules = required.map(|(events, fields)| {
        json!({"if": {"properties": {"ev": {"enum": events}}}, "then": {"required": fields}})
    });
    let mut schema = schema_for!(Line);
    schema.insert("allOf".into(), json!(rules));
    schema.insert("dependentRequired".into(), json!({"cell": ["origin"], "origin": ["cell"]}));
    schema
}

fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ev {
    Position,
    Move,
    Tick,
    Velocity,
    Motion,
    Spawn,
    State,
    Appearance,
    Withdraw,
    Despawn,
    Load,
    Unload,
    Mark,
    /// The header.
    Trace,
    /// Ends a trace in the input of an engine that is reused. No file has it.
    End,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Landblocks {
    Explicit,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Trait {
    Creature,
    Player,
    Pk,
    PkLite,
    Impenetrable,
    Bypass,
    Barred,
    AsSent,
    /// Known only so that it can be refused by name.
    #[serde(alias = "viewer")]
    Camera,
}

impl Trait {
    pub(super) const MEANINGS: [(Self, Traits); 8] = [
        (Self::Creature, Traits::CREATURE),
        (Self::Player, Traits::PLAYER),
        (Self::Pk, Traits::PK),
        (Self::PkLite, Traits::PK_LITE),
        (Self::Impenetrable, Traits::IMPENETRABLE),
        (Self::Bypass, Traits::BYPASS),
        (Self::Barred, Traits::BARRED),
        (Self::AsSent, Traits::AS_SENT),
    ];
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Body {
    /// The foot, then perhaps the head.
    pub spheres: Vec<Sphere>,
    pub step_up: f32,
    pub step_down: f32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Sphere {
    pub origin: [f32; 3],
    pub radius: f32,
}

/// A move's `from`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {
    pub cell: CellId,
    pub origin: [f32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contact: Option<WireContact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_walkable: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sliding: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stall: Option<u8>,
}
