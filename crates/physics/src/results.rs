//! What the core says of an owner: its shapes, its cells and the ends of its steps.

use smallvec::SmallVec;

use crate::event::{Contact, Event, Place};
use crate::geometry::{Cylinder, Rotation, Sphere, Vec3};
use crate::id::{CellId, ModelId, ObjectId, State};

/// A flood set: ascending, and empty for an owner that is listed nowhere.
pub type Cells = SmallVec<[CellId; 4]>;

/// Live objects that a mover touched, in order of first touch.
pub type Hits = SmallVec<[ObjectId; 4]>;

/// The kinds of event that a mover answers with where it ends up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StepKind {
    Placement,
    Move,
    Tick,
}

impl StepKind {
    pub const ALL: [Self; 3] = [Self::Placement, Self::Move, Self::Tick];

    /// The mover, and the kind of answer that the event calls for.
    pub fn of(event: &Event) -> Option<(ObjectId, Self)> {
        let kind = match event {
            Event::Move(_) => Self::Move,
            Event::Tick(_) => Self::Tick,
            _ => Self::Placement,
        };
        Some((event.mover()?, kind))
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Placement => "placement",
            Self::Move => "move",
            Self::Tick => "tick",
        }
    }
}

/// One thing that a mover collides with, in its owner's frame and already scaled.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Bsp(BspShape),
    Cylinder(Cylinder),
    Sphere(Sphere),
}

impl Shape {
    /// A sphere's centre, a cylinder's base or a part's origin.
    pub fn origin(&self) -> Vec3 {
        match self {
            Self::Bsp(part) => part.origin,
            Self::Cylinder(cylinder) => cylinder.base,
            Self::Sphere(sphere) => sphere.centre,
        }
    }

    pub fn is_finite(&self) -> bool {
        let sphere = |sphere: &Sphere| sphere.centre.is_finite() && sphere.radius.is_finite();
        match self {
            Self::Bsp(BspShape { origin, rotation, scale, bounds, .. }) => {
                let turn = rotation.to_array().into_iter().all(f32::is_finite);
                origin.is_finite() && turn && scale.is_finite() && sphere(bounds)
            }
            Self::Cylinder(Cylinder { base, radius, height }) => {
                base.is_finite() && radius.is_finite() && height.is_finite()
            }
            Self::Sphere(own) => sphere(own),
        }
    }
}

/// A part with a physics tree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BspShape {
    /// The part's GfxObj.
    pub model: ModelId,
    pub origin: Vec3,
    pub rotation: Rotation,
    pub scale: f32,
    /// The tree's bounding sphere in the part's frame. It is one value, so that no shape can be
    /// made from the radius without the centre: that slip once put 412 Setups in the wrong cells.
    pub bounds: Sphere,
}

/// How a flood set was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Box,
    Cylspheres,
    SortingSphere,
    ShapeSpheres,
    /// The last cell list of a step or a placement search.
    Carried,
    /// A particle emitter's own cell.
    OwnCell,
    /// The owner is not listed.
    None,
}

impl Route {
    pub const ALL: [Self; 7] = [
        Self::Box,
        Self::Cylspheres,
        Self::SortingSphere,
        Self::ShapeSpheres,
        Self::Carried,
        Self::OwnCell,
        Self::None,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Box => "box",
            Self::Cylspheres => "cylspheres",
            Self::SortingSphere => "sorting-sphere",
            Self::ShapeSpheres => "shape-spheres",
            Self::Carried => "carried",
            Self::OwnCell => "own-cell",
            Self::None => "none",
        }
    }
}

/// The answer to one move, tick or placement search.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Moved {
    /// A blocked mover is still `ok`. When this is false the mover stays at `place`, its start, and
    /// the other fields are empty and not compared.
    pub ok: bool,
    pub place: Place,
    /// The mover's rotation at the end of a tick, or of a move that was to turn it.
    pub rotation: Option<Rotation>,
    pub contact: Option<Contact>,
    pub sliding: Option<Vec3>,
    pub collision_normal: Option<Vec3>,
    /// Live objects touched, in order of first touch.
    pub hit: SmallVec<[ObjectId; 4]>,
    /// The velocity and the state word at the end of a tick.
    pub velocity: Option<Vec3>,
    pub state: Option<State>,
    pub unknown: Unknown,
}

bitflags::bitflags! {
    /// The fields of a [`Moved`] that a recording does not hold. They are neither shown nor compared.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct Unknown: u8 {
        const OK = 1;
        const CONTACT = 1 << 1;
        const SLIDING = 1 << 2;
        const HIT = 1 << 3;
        const CELL = 1 << 4;
        const ROTATION = 1 << 5;
        const VELOCITY = 1 << 6;
        const STATE = 1 << 7;
    }
}

impl Unknown {
    /// As files spell them.
    pub fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
    }
}

impl Moved {
    pub fn is_finite(&self) -> bool {
        let plane = self.contact.unwrap_or_default().plane;
        let vectors = [Some(plane.normal), self.sliding, self.collision_normal, self.velocity];
        self.place.origin.is_finite()
            && self.rotation.is_none_or(Rotation::is_finite)
            && plane.d.is_finite()
            && vectors.into_iter().flatten().all(Vec3::is_finite)
    }

    pub fn failed(start: Place) -> Self {
        Self { place: start, ..Self::default() }
    }
}
