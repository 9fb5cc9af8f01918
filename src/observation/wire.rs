//! Observations as JSON Lines. These types are the format; [`super::Reader`] reads a whole stream.

use std::io::Write;
use std::mem::{Discriminant, discriminant};

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BspShape, Cells, Fact, Observation, Reports, Route, Unknown};
use crate::event::Place;
use crate::geometry::{Cylinder, Rotation, Sphere, Vec3};
use crate::id::{CellId, LandblockId, ModelId, ObjectId, OwnerKey};
use crate::wire::{WireContact, number, quaternion, vector};

const VERSION: u32 = 1;

type Point = [f32; 3];

/// One line. Fields that are not known are passed over.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "obs", rename_all = "lowercase")]
#[schemars(title = "floodmark observation")]
pub enum Line {
    /// Comes first.
    Start {
        #[serde(default = "version")]
        version: u32,
        #[serde(default)]
        build: String,
        /// Any of `shapes`, `cells` and `moves`; all if left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        reports: Option<Vec<String>>,
        /// Any of `live` and `static`; both if left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        owners: Option<Vec<String>>,
    },
    #[schemars(extend("allOf" = [{"required": ["model"]}]))]
    Shapes {
        at: u64,
        #[serde(flatten)]
        owner: Owner,
        shapes: Vec<Shape>,
    },
    Cells {
        at: u64,
        #[serde(flatten)]
        owner: Owner,
        #[serde(skip_serializing_if = "Option::is_none")]
        route: Option<String>,
        cells: Vec<CellId>,
    },
    Moved {
        at: u64,
        id: OwnerKey,
        #[serde(flatten)]
        moved: Moved,
    },
    Gone {
        at: u64,
        #[serde(flatten)]
        owner: Owner,
    },
    /// Comes last, with the number of the last event.
    End { at: u64 },
}

fn version() -> u32 {
    VERSION
}

/// An `id`, or for a static its `model`, `landblock` and `origin`. `shapes` always has a `model`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("anyOf" = [{"required": ["id"]}, {"required": ["model", "landblock", "origin"]}]))]
pub struct Owner {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<OwnerKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<ModelId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    landblock: Option<LandblockId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<Point>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Shape {
    Bsp {
        model: ModelId,
        origin: Point,
        /// `[w, x, y, z]`; none if left out.
        rotation: Option<[f32; 4]>,
        /// 1 if left out.
        scale: Option<f32>,
        radius: f32,
        /// Of the bounding sphere. It has no default, since dropping it is a known fault.
        centre: Point,
    },
    Cylinder {
        origin: Point,
        radius: f32,
        height: f32,
    },
    Sphere {
        origin: Point,
        radius: f32,
    },
}

/// When `ok` is false, only `cell` and `origin` go with it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("anyOf" = [{"required": ["ok"]}, {"required": ["unknown"]}]))]
pub struct Moved {
    /// Needed, unless `unknown` names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    ok: Option<bool>,
    cell: CellId,
    origin: Point,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    contact: Option<Option<WireContact>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sliding: Option<Option<Point>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    collision_normal: Option<Option<Point>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hit: Option<Vec<ObjectId>>,
    /// The fields that a recording does not hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unknown: Vec<Field>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Field {
    Ok,
    Contact,
    Sliding,
    Hit,
}

const FIELDS: [(Field, Unknown); 4] = [
    (Field::Ok, Unknown::OK),
    (Field::Contact, Unknown::CONTACT),
    (Field::Sliding, Unknown::SLIDING),
    (Field::Hit, Unknown::HIT),
];

/// A static that a line names by where it stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StaticName {
    pub at: u64,
    /// The kind of fact that the line gives.
    pub kind: Discriminant<Fact>,
    pub model: ModelId,
    pub landblock: LandblockId,
    pub origin: Vec3,
}

/// Finds the key of a static that a line does not give one for.
pub type Resolver<'a> = dyn FnMut(StaticName) -> Result<OwnerKey> + 'a;

/// Writes one observation as a line.
///
/// # Errors
/// Those of `out`, and a number that is not finite.
pub fn write(mut out: impl Write, observation: &Observation) -> Result<()> {
    if let Observation::Fact { at, owner, fact } = observation {
        fact.ensure_finite().with_context(|| format!("event {at}, owner {owner}"))?;
    }
    serde_json::to_writer(&mut out, &Line::from(observation))?;
    Ok(out.write_all(b"\n")?)
}

impl From<&Observation> for Line {
    fn from(observation: &Observation) -> Self {
        let (at, id, fact) = match *observation {
            Observation::Start { ref build, reports } => {
                let names = |all| (!reports.contains(all)).then(|| (reports & all).names());
                let (reports, owners) = (names(Reports::ASPECTS), names(Reports::OWNERS));
                return Self::Start { version: VERSION, build: build.clone(), reports, owners };
            }
            Observation::End { at } => return Self::End { at },
            Observation::Fact { at, owner, ref fact } => (at, owner, fact),
        };
        let owner = Owner::from(id);
        match fact {
            Fact::Shapes { model, shapes } => Self::Shapes {
                at,
                owner: Owner { model: Some(*model), ..owner },
                shapes: shapes.iter().map(Shape::from).collect(),
            },
            Fact::Cells { route, cells } => {
                let route = route.map(|route| route.name().to_owned());
                Self::Cells { at, owner, route, cells: cells.to_vec() }
            }
            Fact::Moved(moved) => Self::Moved { at, id, moved: (&**moved).into() },
            Fact::Gone => Self::Gone { at, owner },
        }
    }
}

impl Line {
    /// # Errors
    /// If the text is not a line of any kind.
    pub fn parse(text: &[u8]) -> serde_json::Result<Self> {
        /// Most lines are of this form, which reads much faster than a tagged enum does.
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Flood<'a> {
            obs: &'a str,
            at: u64,
            id: OwnerKey,
            route: Option<String>,
            cells: Vec<CellId>,
        }
        if text.starts_with(br#"{"obs":"cells""#)
            && let Ok(Ok(Flood { obs: "cells", at, id, route, cells })) =
                str::from_utf8(text).map(serde_json::from_str)
        {
            return Ok(Self::Cells { at, owner: id.into(), route, cells });
        }
        serde_json::from_slice(text)
    }

    /// # Errors
    /// If the line is of a newer version, lacks what it needs or holds a number that is not
    /// finite, or if `resolve` fails.
    pub fn into_observation(self, resolve: &mut Resolver) -> Result<Observation> {
        let (at, owner, fact) = match self {
            Self::Start { version, build, reports, owners } => {
                ensure!(
                    version == VERSION,
                    "this floodmark reads version {VERSION}, not {version}"
                );
                let reports = flags(reports, Reports::ASPECTS)? | flags(owners, Reports::OWNERS)?;
                return Ok(Observation::Start { build, reports });
            }
            Self::End { at } => return Ok(Observation::End { at }),
            Self::Shapes { at, owner, shapes } => {
                let model = owner.model.context("missing field `model`")?;
                let shapes = shapes.into_iter().map(Into::into).collect();
                (at, owner, Fact::Shapes { model, shapes })
            }
            Self::Cells { at, owner, route, mut cells } => {
                cells.sort_unstable();
                cells.dedup();
                let route = Route::ALL.into_iter().find(|own| Some(own.name()) == route.as_deref());
                (at, owner, Fact::Cells { route, cells: Cells::from_slice(&cells) })
            }
            Self::Moved { at, id, moved } => {
                ensure!(
                    moved.ok.is_some() || moved.unknown.contains(&Field::Ok),
                    "missing field `ok`"
                );
                (at, id.into(), Fact::Moved(Box::new(moved.into())))
            }
            Self::Gone { at, owner } => (at, owner, Fact::Gone),
        };
        fact.ensure_finite()?;
        Ok(Observation::Fact { at, owner: owner.key(at, &fact, resolve)?, fact })
    }
}

fn flags(names: Option<Vec<String>>, all: Reports) -> Result<Reports> {
    let Some(names) = names else { return Ok(all) };
    let known = || all.names().join(", ");
    ensure!(!names.is_empty(), "an empty list reports nothing; give any of {}", known());
    let flag = |name: &String| {
        all.named(name).with_context(|| format!("\"{name:.40}\" is not one of {}", known()))
    };
    names.iter().map(flag).collect()
}

impl From<OwnerKey> for Owner {
    fn from(id: OwnerKey) -> Self {
        Self { id: Some(id), model: None, landblock: None, origin: None }
    }
}

impl Owner {
    fn key(&self, at: u64, fact: &Fact, resolve: &mut Resolver) -> Result<OwnerKey> {
        match *self {
            Self { id: Some(id), .. } => Ok(id),
            Self {
                model: Some(model), landblock: Some(landblock), origin: Some(origin), ..
            } => resolve(StaticName {
                at,
                kind: discriminant(fact),
                model,
                landblock,
                origin: origin.into(),
            }),
            _ => bail!("name the owner by `id`, or a static by `model`, `landblock` and `origin`"),
        }
    }
}

impl From<&super::Shape> for Shape {
    fn from(shape: &super::Shape) -> Self {
        match *shape {
            super::Shape::Bsp(BspShape { model, origin, rotation, scale, bounds }) => Self::Bsp {
                model,
                origin: vector(origin),
                rotation: Some(quaternion(rotation)),
                scale: Some(number(scale)),
                radius: number(bounds.radius),
                centre: vector(bounds.centre),
            },
            super::Shape::Cylinder(Cylinder { base, radius, height }) => Self::Cylinder {
                origin: vector(base),
                radius: number(radius),
                height: number(height),
            },
            super::Shape::Sphere(Sphere { centre, radius }) => {
                Self::Sphere { origin: vector(centre), radius: number(radius) }
            }
        }
    }
}

impl From<Shape> for super::Shape {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Bsp { model, origin, rotation, scale, radius, centre } => Self::Bsp(BspShape {
                model,
                origin: origin.into(),
                rotation: rotation.map_or(Rotation::IDENTITY, Rotation::from),
                scale: scale.unwrap_or(1.0),
                bounds: Sphere { centre: centre.into(), radius },
            }),
            Shape::Cylinder { origin, radius, height } => {
                Self::Cylinder(Cylinder { base: origin.into(), radius, height })
            }
            Shape::Sphere { origin, radius } => {
                Self::Sphere(Sphere { centre: origin.into(), radius })
            }
        }
    }
}

impl From<&super::Moved> for Moved {
    fn from(moved: &super::Moved) -> Self {
        let ok = moved.ok;
        let has = |field| ok && !moved.unknown.contains(field);
        let unknown = FIELDS.into_iter().filter(|pair| moved.unknown.contains(pair.1));
        Self {
            ok: (!moved.unknown.contains(Unknown::OK)).then_some(ok),
            cell: moved.place.cell,
            origin: vector(moved.place.origin),
            contact: has(Unknown::CONTACT).then(|| moved.contact.map(Into::into)),
            sliding: has(Unknown::SLIDING).then(|| moved.sliding.map(vector)),
            collision_normal: ok.then(|| moved.collision_normal.map(vector)),
            hit: has(Unknown::HIT).then(|| moved.hit.to_vec()),
            unknown: unknown.map(|pair| pair.0).collect(),
        }
    }
}

impl From<Moved> for super::Moved {
    fn from(moved: Moved) -> Self {
        let place = Place { cell: moved.cell, origin: moved.origin.into() };
        if moved.ok == Some(false) {
            return Self { place, ..Self::default() };
        }
        let unknown = FIELDS.into_iter().filter(|pair| moved.unknown.contains(&pair.0));
        Self {
            unknown: unknown.map(|pair| pair.1).collect(),
            ok: true,
            place,
            contact: moved.contact.flatten().map(Into::into),
            sliding: moved.sliding.flatten().map(Vec3::from),
            collision_normal: moved.collision_normal.flatten().map(Vec3::from),
            hit: moved.hit.unwrap_or_default().into(),
        }
    }
}
