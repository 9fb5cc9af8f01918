//! What one connected run registered, in a form that does not depend on the order of its events.

use std::collections::{BTreeMap, BTreeSet};

use super::{BspShape, Cells, Reports, Shape};
use crate::event::{Spawn, Traits};
use crate::geometry::{Cylinder, Rotation, Sphere, Vec3};
use crate::id::{CellId, LandblockId, ModelId, OwnerKey};

#[derive(Debug, Clone, PartialEq)]
pub struct Census {
    pub reports: Reports,
    /// Its shapes are outlines, and an owner that has none may be left out.
    pub kinds_only: bool,
    /// Those that the run is known to have had.
    pub landblocks: BTreeSet<LandblockId>,
    /// Those of them whose statics it printed.
    pub listed: BTreeSet<LandblockId>,
    pub live: Vec<Arrival>,
    pub statics: BTreeMap<OwnerKey, Registration>,
    pub sweeps: u64,
    /// Cylinders and spheres that movers passed over because of HAS_PHYSICS_BSP.
    pub skipped_primitives: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Registration {
    pub at: u64,
    pub model: Option<ModelId>,
    pub shapes: Vec<Shape>,
    pub cells: Option<Cells>,
}

/// A live object as it entered the world.
#[derive(Debug, Clone, PartialEq)]
pub struct Arrival {
    /// It has no place if the pose was not printed.
    pub spawn: Spawn,
    pub cell: CellId,
    /// Rises each time the client may have forgotten the objects of that landblock.
    pub visit: u64,
    pub registered: Registration,
}

impl Arrival {
    /// Whether it is of a kind that is here in one run and elsewhere in the next.
    pub fn roams(&self) -> bool {
        self.spawn.traits.intersects(Traits::CREATURE | Traits::PLAYER)
    }
}

/// Outlines: shapes of which only the kind is known, and for a BSP part perhaps the model.
impl Shape {
    const POINT: Sphere = Sphere { centre: Vec3::ZERO, radius: 0.0 };
    pub const SOME_SPHERE: Self = Self::Sphere(Self::POINT);
    pub const SOME_CYLINDER: Self =
        Self::Cylinder(Cylinder { base: Vec3::ZERO, radius: 0.0, height: 0.0 });
    pub const SOME_BSP: Self = Self::some_bsp_of(ModelId(0));

    pub const fn some_bsp_of(model: ModelId) -> Self {
        let (origin, rotation) = (Vec3::ZERO, Rotation::IDENTITY);
        Self::Bsp(BspShape { model, origin, rotation, scale: 1.0, bounds: Self::POINT })
    }

    pub fn outline(&self) -> Self {
        match self {
            Self::Bsp(part) => Self::some_bsp_of(part.model),
            Self::Cylinder(_) => Self::SOME_CYLINDER,
            Self::Sphere(_) => Self::SOME_SPHERE,
        }
    }

    /// Its kind as files spell it, and a BSP part's model if that is known.
    pub fn kind_and_model(&self) -> (&'static str, Option<ModelId>) {
        match self {
            Self::Bsp(part) => ("bsp", Some(part.model).filter(|model| model.0 != 0)),
            Self::Cylinder(_) => ("cylinder", None),
            Self::Sphere(_) => ("sphere", None),
        }
    }
}
