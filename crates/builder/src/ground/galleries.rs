//! Rows of rooms, with one fixture in the middle of each.

use floodmark_physics::geometry::{Frame, Rotation, Vec3};
use floodmark_physics::id::{CellId, LandblockId};

use super::between;
use super::fixtures::*;
use crate::world::{Cell, WorldBuilder, at, turned};

const HEIGHTS: LandblockId = LandblockId(0x1010);
const TRAPS: LandblockId = LandblockId(0x1013);

/// A room is twice this wide and long, so the largest original mover can walk round a fixture.
const HALF: f32 = 6.0;
const HEIGHT: f32 = 7.0;

pub fn add(world: &mut WorldBuilder) {
    let row = |number: u8| at([12.0, 12.0 + 24.0 * f32::from(number), 0.0]);
    let (low, high) = STEPS.split_at(4);
    gallery(world, HEIGHTS, row(0), either_side(low).map(platform));
    gallery(world, HEIGHTS, row(1), either_side(high).map(platform));
    // The tops of the original movers.
    gallery(world, HEIGHTS, row(2), either_side(&[0.8, 1.1, 1.835, 3.2]).map(overhang));
    // Either side of the sled's 10°, the walkable 48.38° and the 85° of a landing.
    gallery(world, HEIGHTS, row(3), [9.8, 10.2, 30.0, 48.2, 48.6, 65.0, 84.8, 85.2].map(ramp));

    let squeezes = [
        eave(),
        covered_ramp(1.95, 1.95),
        covered_ramp(2.5, 1.0),
        step_under_overhang(),
        corner(20.0),
        corner(60.0),
        corner(120.0),
        kerb_and_wall(),
    ];
    gallery(world, TRAPS, row(0), squeezes);
    // A human is 0.96 m wide. The others stop the smallest and the largest original mover.
    let gaps = [0.5, 0.95, 0.97, 1.7].map(gap);
    let falls = [30.0, 60.0, 87.0].map(gully).into_iter().chain(gaps).chain([0.7, 2.0].map(pit));
    gallery(world, TRAPS, row(1), falls);
    let edges = [
        wall(0.02, 3.5),
        wall(0.1, 0.25),
        point(0.25),
        point(2.5),
        plank(),
        stairs(8, 0.3, 0.2),
        stairs(5, 1.0, 0.5),
    ];
    gallery(world, TRAPS, row(2), edges);

    let mixed = || [platform(0.5), platform(2.5), ramp(40.0), corner(60.0)];
    gallery(world, TRAPS, turned([12.0, 96.0, 0.0], 30.0), mixed());
    // Tilted, so that a room's own z is not up.
    let tilted = Rotation::facing(20.0, 15_f64.to_radians());
    gallery(world, TRAPS, Frame::new(Vec3::new(108.0, 132.0, 6.0), tilted), mixed());
}

/// The first room is centred on `frame`, and the others follow along its x.
fn gallery(
    world: &mut WorldBuilder,
    landblock: LandblockId,
    frame: Frame,
    fixtures: impl IntoIterator<Item = Fixture>,
) {
    let mut rooms: Vec<CellId> = Vec::new();
    for solids in fixtures {
        let centre = frame.to_outer(Vec3::X * 2.0 * HALF * rooms.len() as f32);
        let frame = Frame::new(centre, frame.rotation());
        let bare = Cell::room([-HALF, -HALF, 0.0], [HALF, HALF, HEIGHT]);
        let room = world.add_cell(landblock, Cell { frame, solids, ..bare });
        if let Some(&last) = rooms.last() {
            let door = |x| between([x, -1.5, 0.0], [x, 1.5, 4.0]);
            world.cell(last).open(door(HALF), Some(room));
            world.cell(room).open(door(-HALF), Some(last));
        }
        rooms.push(room);
    }
    for &room in &rooms {
        world.cell(room).visible = Some(rooms.iter().copied().filter(|&id| id != room).collect());
    }
}
