//! What one connected run registered, in a form that does not depend on the order of its events.

use std::collections::{BTreeMap, BTreeSet};

use floodmark_physics::event::{Spawn, Traits};
use floodmark_physics::id::{CellId, LandblockId, ModelId, OwnerKey};
use floodmark_physics::results::{Cells, Shape};

use super::Reports;

#[derive(Debug, Clone, PartialEq)]
pub struct LoggedRegistrations {
    pub reports: Reports,
    /// Its shapes are outlines, and an owner that has none may be left out.
    pub kinds_only: bool,
    /// Those that the run is known to have had.
    pub landblocks: BTreeSet<LandblockId>,
    /// Those of them whose statics it printed.
    pub listed: BTreeSet<LandblockId>,
    pub live: Vec<LoggedSpawn>,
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
pub struct LoggedSpawn {
    /// It has no place if the pose was not printed.
    pub spawn: Spawn,
    pub cell: CellId,
    /// Rises each time the client may have forgotten the objects of that landblock.
    pub visit: u64,
    pub registered: Registration,
}

impl LoggedSpawn {
    /// Whether it is of a kind that is here in one run and elsewhere in the next.
    pub fn roams(&self) -> bool {
        self.spawn.traits.intersects(Traits::CREATURE | Traits::PLAYER)
    }
}

/// Outlines: shapes of which only the kind is known, and for a BSP part perhaps the model.
pub mod outline {
    use floodmark_physics::geometry::{Cylinder, Rotation, Sphere, Vec3};
    use floodmark_physics::id::ModelId;
    use floodmark_physics::results::{BspShape, Shape};

    const POINT: Sphere = Sphere { centre: Vec3::ZERO, radius: 0.0 };
    pub const SPHERE: Shape = Shape::Sphere(POINT);
    pub const CYLINDER: Shape =
        Shape::Cylinder(Cylinder { base: Vec3::ZERO, radius: 0.0, height: 0.0 });
    pub const BSP: Shape = bsp_of(ModelId(0));

    pub const fn bsp_of(model: ModelId) -> Shape {
        let (origin, rotation) = (Vec3::ZERO, Rotation::IDENTITY);
        Shape::Bsp(BspShape { model, origin, rotation, scale: 1.0, bounds: POINT })
    }

    pub fn of(shape: &Shape) -> Shape {
        match shape {
            Shape::Bsp(part) => bsp_of(part.model),
            Shape::Cylinder(_) => CYLINDER,
            Shape::Sphere(_) => SPHERE,
        }
    }

    /// A shape's kind as files spell it, and a BSP part's model if that is known.
    pub fn kind_and_model(shape: &Shape) -> (&'static str, Option<ModelId>) {
        match shape {
            Shape::Bsp(part) => ("bsp", Some(part.model).filter(|model| model.0 != 0)),
            Shape::Cylinder(_) => ("cylinder", None),
            Shape::Sphere(_) => ("sphere", None),
        }
    }
}
