//! The results of moves, placements and ticks, as observations spell them.
//!
//! Each refuses unknown fields when it is read alone. Within a line, the line takes those.

use anyhow::{Context, Result, ensure};
use floodmark_physics::event::Place;
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::{CellId, ObjectId, State};
use floodmark_physics::results::{self, StepKind, Unknown};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::near_miss::{self, OwnFields};
use super::spelling::{WireContact, quaternion, vector};

type Point = [f32; 3];

/// When `ok` is false, only `cell` and `origin` go with it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("anyOf" = [{"required": ["ok"]}, {"required": ["unknown"]}]))]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Moved {
    /// Needed, unless `unknown` names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    ok: Option<bool>,
    cell: CellId,
    origin: Point,
    /// `[w, x, y, z]` at the end of a move that turns the mover.
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f32; 4]>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    contact: Option<Option<WireContact>>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    sliding: Option<Option<Point>>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    collision_normal: Option<Option<Point>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hit: Option<Vec<ObjectId>>,
    /// The fields that a recording does not hold. An engine may not have any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unknown: Vec<Field>,
}

/// When `ok` is false, nothing goes with it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("if" = {"properties": {"ok": {"const": true}}}, "then" = {"required": ["cell", "origin"]}))]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Placed {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<CellId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Point>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    contact: Option<Option<WireContact>>,
}

/// The object's own values after a tick. `cell`, `rotation`, `velocity` and `state` are needed,
/// unless `unknown` names them.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("anyOf" = [{"required": ["cell", "rotation", "velocity", "state"]}, {"required": ["unknown"]}]))]
#[serde(deny_unknown_fields)]
#[schemars(!deny_unknown_fields)]
pub struct Ticked {
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<CellId>,
    origin: Point,
    /// `[w, x, y, z]`
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f32; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    velocity: Option<Point>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<State>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    contact: Option<Option<WireContact>>,
    #[serde(default, deserialize_with = "given", skip_serializing_if = "Option::is_none")]
    sliding: Option<Option<Point>>,
    /// The live objects that this tick touched.
    #[serde(skip_serializing_if = "Option::is_none")]
    hit: Option<Vec<ObjectId>>,
    /// The fields that a recording does not hold. An engine may not have any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unknown: Vec<Field>,
}

/// The result of a step, as the line of its kind spells it.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum StepResult {
    Moved(Moved),
    Placed(Placed),
    Ticked(Ticked),
}

impl StepResult {
    pub fn new(kind: StepKind, result: &results::Moved) -> Self {
        match kind {
            StepKind::Move => Self::Moved(result.into()),
            StepKind::Placement => Self::Placed(result.into()),
            StepKind::Tick => Self::Ticked(result.into()),
        }
    }
}

/// Tells `null` from a field that is left out.
fn given<'de, T: Deserialize<'de>, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Field {
    Ok,
    Contact,
    Sliding,
    Hit,
    Cell,
    Rotation,
    Velocity,
    State,
}

const FIELDS: [(Field, Unknown); 8] = [
    (Field::Ok, Unknown::OK),
    (Field::Contact, Unknown::CONTACT),
    (Field::Sliding, Unknown::SLIDING),
    (Field::Hit, Unknown::HIT),
    (Field::Cell, Unknown::CELL),
    (Field::Rotation, Unknown::ROTATION),
    (Field::Velocity, Unknown::VELOCITY),
    (Field::State, Unknown::STATE),
];

impl Field {
    fn all_of(unknown: Unknown) -> Vec<Self> {
        FIELDS.into_iter().filter(|pair| unknown.contains(pair.1)).map(|pair| pair.0).collect()
    }

    fn flags(fields: &[Self]) -> Unknown {
        FIELDS.into_iter().filter(|pair| fields.contains(&pair.0)).map(|pair| pair.1).collect()
    }
}

impl From<&results::Moved> for Moved {
    fn from(moved: &results::Moved) -> Self {
        let ok = moved.ok;
        let has = |field| ok && !moved.unknown.contains(field);
        Self {
            ok: (!moved.unknown.contains(Unknown::OK)).then_some(ok),
            cell: moved.place.cell,
            origin: vector(moved.place.origin),
            rotation: moved.rotation.map(quaternion),
            contact: has(Unknown::CONTACT).then(|| moved.contact.map(Into::into)),
            sliding: has(Unknown::SLIDING).then(|| moved.sliding.map(vector)),
            collision_normal: ok.then(|| moved.collision_normal.map(vector)),
            hit: has(Unknown::HIT).then(|| moved.hit.to_vec()),
            unknown: Field::all_of(moved.unknown),
        }
    }
}

impl Moved {
    pub(super) fn into_result(self, own: &OwnFields) -> Result<results::Moved> {
        ensure!(self.ok.is_some() || self.unknown.contains(&Field::Ok), "missing field `ok`");
        let place = Place { cell: self.cell, origin: self.origin.into() };
        if self.ok == Some(false) {
            return Ok(results::Moved::failed(place));
        }
        let optional = [
            ("rotation", self.rotation.is_some()),
            ("contact", self.contact.is_some()),
            ("sliding", self.sliding.is_some()),
            ("collision_normal", self.collision_normal.is_some()),
            ("hit", self.hit.is_some()),
        ];
        near_miss::refuse(own, &optional)?;
        Ok(results::Moved {
            unknown: Field::flags(&self.unknown),
            ok: true,
            place,
            rotation: self.rotation.map(Rotation::from),
            contact: self.contact.flatten().map(Into::into),
            sliding: self.sliding.flatten().map(Vec3::from),
            collision_normal: self.collision_normal.flatten().map(Vec3::from),
            hit: self.hit.unwrap_or_default().into(),
            ..Default::default()
        })
    }
}

impl From<&results::Moved> for Placed {
    fn from(&results::Moved { ok, place, contact, .. }: &results::Moved) -> Self {
        Self {
            ok,
            cell: ok.then_some(place.cell),
            origin: ok.then(|| vector(place.origin)),
            contact: ok.then(|| contact.map(Into::into)),
        }
    }
}

impl Placed {
    pub(super) fn into_result(self, own: &OwnFields) -> Result<results::Moved> {
        if !self.ok {
            return Ok(results::Moved::default());
        }
        near_miss::refuse(own, &[("contact", self.contact.is_some())])?;
        let cell = self.cell.context("missing field `cell`")?;
        let origin = self.origin.context("missing field `origin`")?.into();
        let contact = self.contact.flatten().map(Into::into);
        Ok(results::Moved {
            ok: true,
            place: Place { cell, origin },
            contact,
            ..Default::default()
        })
    }
}

impl From<&results::Moved> for Ticked {
    fn from(ticked: &results::Moved) -> Self {
        let has = |field| !ticked.unknown.contains(field);
        Self {
            cell: has(Unknown::CELL).then_some(ticked.place.cell),
            origin: vector(ticked.place.origin),
            rotation: ticked.rotation.map(quaternion),
            velocity: ticked.velocity.map(vector),
            state: ticked.state,
            contact: has(Unknown::CONTACT).then(|| ticked.contact.map(Into::into)),
            sliding: has(Unknown::SLIDING).then(|| ticked.sliding.map(vector)),
            hit: has(Unknown::HIT).then(|| ticked.hit.to_vec()),
            unknown: Field::all_of(ticked.unknown),
        }
    }
}

impl Ticked {
    pub(super) fn into_result(self, own: &OwnFields) -> Result<results::Moved> {
        let needed = [
            (Field::Cell, "cell", self.cell.is_some()),
            (Field::Rotation, "rotation", self.rotation.is_some()),
            (Field::Velocity, "velocity", self.velocity.is_some()),
            (Field::State, "state", self.state.is_some()),
        ];
        for (field, name, is_given) in needed {
            ensure!(is_given || self.unknown.contains(&field), "missing field `{name}`");
        }
        let optional = [
            ("contact", self.contact.is_some()),
            ("sliding", self.sliding.is_some()),
            ("hit", self.hit.is_some()),
        ];
        near_miss::refuse(own, &optional)?;
        Ok(results::Moved {
            ok: true,
            place: Place { cell: self.cell.unwrap_or_default(), origin: self.origin.into() },
            rotation: self.rotation.map(Rotation::from),
            contact: self.contact.flatten().map(Into::into),
            sliding: self.sliding.flatten().map(Vec3::from),
            collision_normal: None,
            hit: self.hit.unwrap_or_default().into(),
            velocity: self.velocity.map(Vec3::from),
            state: self.state,
            unknown: Field::flags(&self.unknown),
        })
    }
}
