//! What a build reports: the only thing that snapshots and diffs know of it.

pub mod census;
pub mod digest;
mod near_miss;
mod reader;
pub mod statics;
pub mod wire;

use smallvec::SmallVec;

pub use reader::Reader;

use crate::event::{Contact, Event, Place};
use crate::geometry::{Cylinder, Rotation, Sphere, Vec3};
use crate::id::{CellId, ModelId, ObjectId, OwnerKey};

/// The build whose observations are the results that a capture itself holds.
pub const RECORDED: &str = "recorded";

/// A stream is `Start`, then facts whose `at` never falls, then `End`.
#[derive(Debug, Clone, PartialEq)]
pub enum Observation {
    Start {
        build: String,
        reports: Reports,
    },
    /// Only the last fact of a kind for one owner and one `at` counts, and a build may repeat
    /// what has not changed.
    Fact {
        at: u64,
        owner: OwnerKey,
        fact: Fact,
    },
    End {
        at: u64,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Fact {
    /// The owner's shape inventory.
    Shapes {
        model: ModelId,
        shapes: Vec<Shape>,
    },
    /// The owner's flood set. The route is shown, never compared.
    Cells {
        route: Option<Route>,
        cells: Cells,
    },
    Moved(Box<Moved>),
    /// The answer to a placement search, which has only `ok`, `place` and `contact`.
    Placed(Box<Moved>),
    Misplaced(Misplacement),
    Gone,
}

/// Where a build has a static that does not stand where the world's data puts it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Misplacement {
    pub origin: Vec3,
    /// `None` if the data has no such static.
    pub expected: Option<Vec3>,
}

/// The kinds of event that a mover answers with where it ends up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StepKind {
    Placement,
    Move,
}

impl StepKind {
    pub const ALL: [Self; 2] = [Self::Placement, Self::Move];

    /// The mover, and the kind of answer that the event calls for.
    pub fn of(event: &Event) -> Option<(ObjectId, Self)> {
        let kind = if matches!(event, Event::Move(_)) { Self::Move } else { Self::Placement };
        Some((event.mover()?, kind))
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Placement => "placement",
            Self::Move => "move",
        }
    }

    /// The `obs` of its answer.
    pub fn answer(self) -> &'static str {
        match self {
            Self::Placement => "placed",
            Self::Move => "moved",
        }
    }

    pub fn report(self) -> Reports {
        match self {
            Self::Placement => Reports::PLACEMENTS,
            Self::Move => Reports::MOVES,
        }
    }
}

impl Fact {
    /// The result, if it is that of a move or a placement.
    pub fn step(&self) -> Option<(StepKind, &Moved)> {
        match self {
            Self::Moved(result) => Some((StepKind::Move, result)),
            Self::Placed(result) => Some((StepKind::Placement, result)),
            _ => None,
        }
    }

    /// A build that reports any of these may give this fact.
    pub fn reports(&self) -> Reports {
        match self {
            Self::Shapes { .. } => Reports::SHAPES,
            Self::Cells { .. } => Reports::CELLS,
            Self::Moved(_) => Reports::MOVES,
            Self::Placed(_) => Reports::PLACEMENTS,
            Self::Misplaced(_) | Self::Gone => Reports::STATE,
        }
    }

    /// # Errors
    /// If it holds a number that no file can.
    pub fn ensure_finite(&self) -> anyhow::Result<()> {
        let finite = match self {
            Self::Shapes { shapes, .. } => shapes.iter().all(Shape::is_finite),
            Self::Moved(result) | Self::Placed(result) => result.is_finite(),
            Self::Misplaced(Misplacement { origin, expected }) => {
                origin.is_finite() && expected.is_none_or(Vec3::is_finite)
            }
            Self::Cells { .. } | Self::Gone => true,
        };
        anyhow::ensure!(finite, "a number is not finite");
        Ok(())
    }
}

/// A flood set: ascending, and empty for an owner that is listed nowhere.
pub type Cells = SmallVec<[CellId; 4]>;

bitflags::bitflags! {
    /// What a build reports, and about which owners.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct Reports: u8 {
        const SHAPES = 1;
        const CELLS = 1 << 1;
        const MOVES = 1 << 2;
        const PLACEMENTS = 1 << 3;
        const LIVE = 1 << 4;
        const STATIC = 1 << 5;
        /// A move that gives no rotation did not turn the mover. Version 1 did not promise that.
        const ROTATIONS = 1 << 6;
    }
}

impl Reports {
    /// The facts that stay in force until they change.
    pub const STATE: Self = Self::SHAPES.union(Self::CELLS);
    /// The facts that answer one event.
    pub const STEPS: Self = Self::MOVES.union(Self::PLACEMENTS);
    /// Every kind of fact.
    pub const ASPECTS: Self = Self::STATE.union(Self::STEPS);
    /// Every kind of owner.
    pub const OWNERS: Self = Self::LIVE.union(Self::STATIC);

    /// As files spell them: `shapes`, `cells`, `live` and so on.
    pub fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
    }

    /// The one of these that has this name.
    pub fn named(self, name: &str) -> Option<Self> {
        self.iter_names().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, flag)| flag)
    }

    /// It has moves, which need not say when they turn the mover.
    pub fn lacks_rotations(self) -> bool {
        self.contains(Self::MOVES) && !self.contains(Self::ROTATIONS)
    }

    pub fn kind_of(owner: OwnerKey) -> Self {
        if owner.is_live() { Self::LIVE } else { Self::STATIC }
    }

    pub fn covers_owner(self, owner: OwnerKey) -> bool {
        self.contains(Self::kind_of(owner))
    }

    pub fn covers(self, owner: OwnerKey, fact: &Fact) -> bool {
        self.covers_owner(owner) && self.intersects(fact.reports())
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

    fn is_finite(&self) -> bool {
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
    /// The owner is not listed.
    None,
}

impl Route {
    pub const ALL: [Self; 5] =
        [Self::Box, Self::Cylspheres, Self::SortingSphere, Self::ShapeSpheres, Self::None];

    pub fn name(self) -> &'static str {
        match self {
            Self::Box => "box",
            Self::Cylspheres => "cylspheres",
            Self::SortingSphere => "sorting-sphere",
            Self::ShapeSpheres => "shape-spheres",
            Self::None => "none",
        }
    }
}

/// The answer to one `move`, or to one placement search.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Moved {
    /// A blocked mover is still `ok`. When this is false the mover stays at `place`, its start, and
    /// the other fields are empty and not compared.
    pub ok: bool,
    pub place: Place,
    /// The mover's rotation at the end, if the move was to turn it.
    pub rotation: Option<Rotation>,
    pub contact: Option<Contact>,
    pub sliding: Option<Vec3>,
    pub collision_normal: Option<Vec3>,
    /// Live objects touched, in order of first touch.
    pub hit: SmallVec<[ObjectId; 4]>,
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
    }
}

impl Unknown {
    /// As files spell them.
    pub fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
    }
}

impl Moved {
    fn is_finite(&self) -> bool {
        let plane = self.contact.unwrap_or_default().plane;
        let normals = [Some(plane.normal), self.sliding, self.collision_normal];
        self.place.origin.is_finite()
            && self.rotation.is_none_or(|turn| turn.to_array().into_iter().all(f32::is_finite))
            && plane.d.is_finite()
            && normals.into_iter().flatten().all(Vec3::is_finite)
    }

    pub fn failed(start: Place) -> Self {
        Self { place: start, ..Self::default() }
    }
}
