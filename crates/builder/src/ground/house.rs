//! A house 9 m square: a solid shell, a hall inside it, and a porch through its south wall.

use floodmark_physics::geometry::Frame;
use floodmark_physics::id::{CellId, LandblockId};

use super::{between, fixtures};
use crate::world::{Cell, Gfx, Side, WorldBuilder, cuboid, pierced};

pub struct House {
    pub porch: CellId,
    pub hall: CellId,
}

/// `frame` is at the middle of the hall's floor.
pub fn add(world: &mut WorldBuilder, landblock: LandblockId, frame: Frame) -> House {
    let porch = room(world, landblock, frame, [-1.25, -4.5, 0.0], [1.25, -4.0, 3.5]);
    let hall = room(world, landblock, frame, [-4.0, -4.0, 0.0], [4.0, 4.0, 4.0]);
    let doorway = between([-1.25, -4.5, 0.0], [1.25, -4.5, 3.5]);
    let shell = pierced(cuboid([-4.5, -4.5, -1.0], [4.5, 4.5, 8.5]), doorway);
    let shell = world.gfx(Gfx::convex(shell));
    world.join(porch, hall).exit(porch, Side::South).building(landblock, shell, frame, &[porch]);
    House { porch, hall }
}

impl House {
    /// Stairs up through the ceiling, and a hatch down to a cellar that lies under the terrain.
    pub fn add_storeys(&self, world: &mut WorldBuilder) {
        let (landblock, frame) = (self.hall.landblock(), world.cell(self.hall).frame);
        world.cell(self.hall).solids = fixtures::stairs(12, 0.5, 0.33);
        let loft = room(world, landblock, frame, [-4.0, -4.0, 4.0], [4.0, 4.0, 8.0]);
        let cellar = room(world, landblock, frame, [-4.0, -4.0, -4.0], [4.0, 4.0, 0.0]);
        world.join_at(self.hall, loft, between([-2.0, -1.0, 4.0], [3.0, 1.0, 4.0]));
        world.join_at(self.hall, cellar, between([-3.5, 1.5, 0.0], [-1.5, 3.5, 0.0]));
    }
}

fn room(
    world: &mut WorldBuilder,
    landblock: LandblockId,
    frame: Frame,
    min: [f32; 3],
    max: [f32; 3],
) -> CellId {
    world.add_cell(landblock, Cell { frame, ..Cell::room(min, max) })
}
