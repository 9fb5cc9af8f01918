//! Observations as JSON Lines. These types are the format; [`super::Reader`] reads a whole stream.

use std::io::Write;
use std::mem::{Discriminant, discriminant};

use anyhow::{Context, Result, bail, ensure};
use floodmark_physics::geometry::{Cylinder, Rotation, Sphere, Vec3};
use floodmark_physics::id::{CellId, LandblockId, ModelId, OwnerKey};
use floodmark_physics::results::{self, BspShape, Cells, Route};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::headed;
use super::near_miss::{self, OwnFields};
use super::spelling::{number, quaternion, vector};
pub use super::step_wire::StepResult;
use super::step_wire::{Moved, Placed, Ticked};
use super::{Fact, FloodSet, Inventory, Misplacement, Observation, Reports};

const VERSION: u32 = 2;

type Point = [f32; 3];

/// One line. Fields that are not known are passed over, unless they look like a misspelling.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "obs", rename_all = "lowercase")]
#[schemars(title = "floodmark observation")]
pub enum Line {
    /// Comes first.
    Start {
        /// 1 if left out.
        version: Option<u32>,
        #[serde(default)]
        build: String,
        /// Any of `shapes`, `cells`, `moves`, `placements` and `ticks`. If left out, all of them, or at
        /// version 1 the first three.
        #[serde(skip_serializing_if = "Option::is_none")]
        reports: Option<Vec<String>>,
        /// Any of `live` and `static`; both if left out.
        #[serde(skip_serializing_if = "Option::is_none")]
        owners: Option<Vec<String>>,
        #[serde(flatten, skip_serializing)]
        #[schemars(skip)]
        own: OwnFields,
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
        #[serde(flatten, skip_serializing)]
        #[schemars(skip)]
        own: OwnFields,
    },
    Placed {
        at: u64,
        id: OwnerKey,
        #[serde(flatten)]
        placed: Placed,
        #[serde(flatten, skip_serializing)]
        #[schemars(skip)]
        own: OwnFields,
    },
    Ticked {
        at: u64,
        id: OwnerKey,
        #[serde(flatten)]
        ticked: Ticked,
        #[serde(flatten, skip_serializing)]
        #[schemars(skip)]
        own: OwnFields,
    },
    /// floodmark writes this of a static that an engine named by an origin which is not the data's.
    Misplaced {
        at: u64,
        id: OwnerKey,
        origin: Point,
        /// Where the data puts it; `null` if the data has no such static.
        expected: Option<Point>,
    },
    Gone {
        at: u64,
        #[serde(flatten)]
        owner: Owner,
    },
    /// Comes last, with the number of the last event.
    End {
        at: u64,
        /// `replay` writes a hash of the events here, by which `diff` tells two captures apart.
        #[serde(skip_serializing_if = "Option::is_none")]
        capture: Option<String>,
    },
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
        #[serde(flatten, skip_serializing)]
        #[schemars(skip)]
        own: OwnFields,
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

/// Finds the key of a static that a line does not give one for, and whether it is out of place.
pub type Resolver<'a> = dyn FnMut(StaticName) -> Result<(OwnerKey, Option<Misplacement>)> + 'a;

/// Writes one observation as a line.
///
/// # Errors
/// Those of `out`, and a number that is not finite.
pub fn write(out: impl Write, observation: &Observation) -> Result<()> {
    if let Observation::Fact { at, owner, fact } = observation {
        fact.ensure_finite().with_context(|| format!("event {at}, owner {owner}"))?;
    }
    Line::from(observation).write(out)
}

impl From<&Observation> for Line {
    fn from(observation: &Observation) -> Self {
        let (at, id, fact) = match *observation {
            Observation::Start { ref build, reports } => {
                let version = if reports.lacks_rotations() { 1 } else { VERSION };
                let names = |all: Reports, unsaid| {
                    Some(reports & all).filter(|&own| own != unsaid).map(Reports::names)
                };
                return Self::Start {
                    version: Some(version),
                    build: build.clone(),
                    reports: names(Reports::ASPECTS, default_aspects(version)),
                    owners: names(Reports::OWNERS, Reports::OWNERS),
                    own: OwnFields::new(),
                };
            }
            Observation::End { at } => return Self::End { at, capture: None },
            Observation::Fact { at, owner, ref fact } => (at, owner, fact),
        };
        let (owner, own) = (Owner::from(id), OwnFields::new());
        match fact {
            Fact::Shapes(Inventory { model, shapes }) => Self::Shapes {
                at,
                owner: Owner { model: Some(*model), ..owner },
                shapes: shapes.iter().map(Shape::from).collect(),
            },
            Fact::Cells(FloodSet { route, cells }) => {
                let route = route.map(|route| route.name().to_owned());
                Self::Cells { at, owner, route, cells: cells.to_vec() }
            }
            Fact::Moved(moved) => Self::Moved { at, id, moved: (&**moved).into(), own },
            Fact::Placed(placed) => Self::Placed { at, id, placed: (&**placed).into(), own },
            Fact::Ticked(ticked) => Self::Ticked { at, id, ticked: (&**ticked).into(), own },
            Fact::Misplaced(Misplacement { origin, expected }) => {
                Self::Misplaced { at, id, origin: vector(*origin), expected: expected.map(vector) }
            }
            Fact::Gone => Self::Gone { at, owner },
        }
    }
}

impl Line {
    /// # Errors
    /// Those of `out`.
    pub fn write(&self, mut out: impl Write) -> Result<()> {
        serde_json::to_writer(&mut out, self)?;
        Ok(out.write_all(b"\n")?)
    }

    /// # Errors
    /// If the text is not a line of any kind.
    pub fn parse(text: &[u8]) -> serde_json::Result<Self> {
        str::from_utf8(text)
            .ok()
            .and_then(Self::plain)
            .map_or_else(|| serde_json::from_slice(text), Ok)
    }

    /// Most lines are of a common kind, begin as floodmark's own do, and have no field of the
    /// writer's. They read much faster than a tagged enum does.
    fn plain(text: &str) -> Option<Self> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Listing {
            route: Option<String>,
            cells: Vec<CellId>,
        }
        let own = OwnFields::new();
        Some(match text.strip_prefix(r#"{"obs":""#)?.split_once('"')?.0 {
            "cells" => {
                let (at, id, Listing { route, cells }) = headed::parse(text)?;
                Self::Cells { at, owner: id.into(), route, cells }
            }
            "moved" => {
                headed::parse(text).map(|(at, id, moved)| Self::Moved { at, id, moved, own })?
            }
            "ticked" => {
                headed::parse(text).map(|(at, id, ticked)| Self::Ticked { at, id, ticked, own })?
            }
            "placed" => {
                headed::parse(text).map(|(at, id, placed)| Self::Placed { at, id, placed, own })?
            }
            _ => return None,
        })
    }

    /// The line's observation, and a second if it names a static that is out of place.
    ///
    /// # Errors
    /// If the line is of a newer version, lacks what it needs or holds a number that is not
    /// finite, or if `resolve` fails.
    pub fn into_observations(
        self,
        resolve: &mut Resolver,
    ) -> Result<(Observation, Option<Observation>)> {
        let (at, owner, fact) = match self {
            Self::Start { version, build, reports, owners, own } => {
                let optional = [
                    ("version", version.is_some()),
                    ("reports", reports.is_some()),
                    ("owners", owners.is_some()),
                ];
                near_miss::refuse(&own, &optional)?;
                let reports = declared(version.unwrap_or(1), reports, owners)?;
                return Ok((Observation::Start { build, reports }, None));
            }
            Self::End { at, .. } => return Ok((Observation::End { at }, None)),
            Self::Shapes { at, owner, shapes } => {
                let model = owner.model.context("missing field `model`")?;
                let shapes = shapes.into_iter().map(TryInto::try_into).collect::<Result<_>>()?;
                (at, owner, Fact::Shapes(Inventory { model, shapes }))
            }
            Self::Cells { at, owner, route, mut cells } => {
                cells.sort_unstable();
                cells.dedup();
                let route = Route::ALL.into_iter().find(|own| Some(own.name()) == route.as_deref());
                (at, owner, Fact::Cells(FloodSet { route, cells: Cells::from_slice(&cells) }))
            }
            Self::Moved { at, id, moved, own } => {
                (at, id.into(), Fact::Moved(Box::new(moved.into_result(&own)?)))
            }
            Self::Placed { at, id, placed, own } => {
                (at, id.into(), Fact::Placed(Box::new(placed.into_result(&own)?)))
            }
            Self::Ticked { at, id, ticked, own } => {
                (at, id.into(), Fact::Ticked(Box::new(ticked.into_result(&own)?)))
            }
            Self::Misplaced { at, id, origin, expected } => {
                let (origin, expected) = (origin.into(), expected.map(Vec3::from));
                (at, id.into(), Fact::Misplaced(Misplacement { origin, expected }))
            }
            Self::Gone { at, owner } => (at, owner, Fact::Gone),
        };
        fact.ensure_finite()?;
        let (owner, misplacement) = owner.key(at, &fact, resolve)?;
        let misplaced = misplacement.filter(|_| fact != Fact::Gone).map(Fact::Misplaced);
        let observation = |fact| Observation::Fact { at, owner, fact };
        Ok((observation(fact), misplaced.map(observation)))
    }
}

/// What a `start` with no `reports` stands for.
fn default_aspects(version: u32) -> Reports {
    if version == 1 { Reports::STATE | Reports::MOVES } else { Reports::ASPECTS }
}

fn declared(
    version: u32,
    aspects: Option<Vec<String>>,
    owners: Option<Vec<String>>,
) -> Result<Reports> {
    ensure!(
        (1..=VERSION).contains(&version),
        "this floodmark reads versions 1 to {VERSION}, not {version}"
    );
    let aspects = aspects.map(|names| flags(&names, Reports::ASPECTS)).transpose()?;
    let owners = owners.map(|names| flags(&names, Reports::OWNERS)).transpose()?;
    let mut reports =
        aspects.unwrap_or(default_aspects(version)) | owners.unwrap_or(Reports::OWNERS);
    reports.set(Reports::ROTATIONS, version > 1 && reports.contains(Reports::MOVES));
    Ok(reports)
}

fn flags(names: &[String], all: Reports) -> Result<Reports> {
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
    fn key(
        &self,
        at: u64,
        fact: &Fact,
        resolve: &mut Resolver,
    ) -> Result<(OwnerKey, Option<Misplacement>)> {
        match *self {
            Self { id: Some(id), .. } => Ok((id, None)),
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

impl From<&results::Shape> for Shape {
    fn from(shape: &results::Shape) -> Self {
        match *shape {
            results::Shape::Bsp(BspShape { model, origin, rotation, scale, bounds }) => Self::Bsp {
                model,
                origin: vector(origin),
                rotation: Some(quaternion(rotation)),
                scale: Some(number(scale)),
                radius: number(bounds.radius),
                centre: vector(bounds.centre),
                own: OwnFields::new(),
            },
            results::Shape::Cylinder(Cylinder { base, radius, height }) => Self::Cylinder {
                origin: vector(base),
                radius: number(radius),
                height: number(height),
            },
            results::Shape::Sphere(Sphere { centre, radius }) => {
                Self::Sphere { origin: vector(centre), radius: number(radius) }
            }
        }
    }
}

impl TryFrom<Shape> for results::Shape {
    type Error = anyhow::Error;

    fn try_from(shape: Shape) -> Result<Self> {
        Ok(match shape {
            Shape::Bsp { model, origin, rotation, scale, radius, centre, own } => {
                let optional = [("rotation", rotation.is_some()), ("scale", scale.is_some())];
                near_miss::refuse(&own, &optional)?;
                Self::Bsp(BspShape {
                    model,
                    origin: origin.into(),
                    rotation: rotation.map_or(Rotation::IDENTITY, Rotation::from),
                    scale: scale.unwrap_or(1.0),
                    bounds: Sphere { centre: centre.into(), radius },
                })
            }
            Shape::Cylinder { origin, radius, height } => {
                Self::Cylinder(Cylinder { base: origin.into(), radius, height })
            }
            Shape::Sphere { origin, radius } => {
                Self::Sphere(Sphere { centre: origin.into(), radius })
            }
        })
    }
}
