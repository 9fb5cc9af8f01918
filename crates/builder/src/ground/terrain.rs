//! Slopes, water, seams and the map's edge. Terrain type 0 has no scenery, and nor has water.

use std::array;

use floodmark_physics::id::LandblockId;

use super::obstacles::Props;
use crate::world::{WorldBuilder, at, turned};

const SLOPES: LandblockId = LandblockId(0x2020);
const CLIFFS: LandblockId = LandblockId(0x2023);
const SHORE: LandblockId = LandblockId(0x2026);
const SEA: LandblockId = LandblockId(0x2126);
/// The south-west one of four.
const HILLSIDE: LandblockId = LandblockId(0x3030);
const MAP_CORNERS: [(LandblockId, f32); 2] = [(LandblockId(0), 0.4), (LandblockId(0xFEFE), 191.6)];

pub fn add(world: &mut WorldBuilder, props: &Props) {
    // Over a cell, 10° is a rise of 4.23 m and the walkable limit one of 27.01 m. Nearest to
    // them are (4, 0) and (4, 2), and (20, 18) and (26, 8). Columns 5 and 6 make a steep gully.
    let (east, north) = ([0, 4, 20, 26, 0, -28, 28, 0], [0, 0, 2, 6, 8, 18, 0, -4]);
    world.land(SLOPES).heights = planar_cells(east, north);
    // 85° is a rise of 274.3 m.
    world.land(CLIFFS).heights = planar_cells([0, 274, 0, -274, 276, 0, -276, 0], [0; 8]);
    water(world);
    hillside(world, props);
    for (landblock, xy) in MAP_CORNERS {
        let land = world.land(landblock).flat(10.0);
        land.object(props.chest, at([xy, 96.0, 10.0])).object(props.post, at([xy, xy, 10.0]));
    }
}

/// Heights from 20 m, by which each cell rises as many metres as its column and its row say.
fn planar_cells(east: [i32; 8], north: [i32; 8]) -> [[u8; 9]; 9] {
    let sum = |rises: &[i32]| rises.iter().sum::<i32>();
    vertices(|i, j| height_byte(20 + sum(&east[..i]) + sum(&north[..j])))
}

/// The cell in column 2a and row 2b has the wet corners 4a + b, as bits: south-west, north-west,
/// south-east, north-east. The southern half is level.
fn water(world: &mut WorldBuilder) {
    let is_wet = |i: usize, j: usize| {
        i == 8 || (j < 8 && (4 * (i / 2) + j / 2) >> (2 * (i % 2) + j % 2) & 1 == 1)
    };
    // The five types that are water, and the dry ones on either side of them.
    let wet = |j: usize| (16 + j as u16 % 5) << 2;
    let dry = |j: usize| [15, 21, 22][j % 3] << 2;
    let heights = vertices(|_, j| height_byte(10 + 2 * (j as i32 - 4).max(0)));
    world.land(SHORE).terrain = vertices(|i, j| if is_wet(i, j) { wet(j) } else { dry(j) });
    world.land(SEA).terrain = vertices(|_, j| wet(j));
    (world.land(SHORE).heights, world.land(SEA).heights) = (heights, heights);
}

/// It folds along both seams, and in the far north it is too steep to walk on.
fn hillside(world: &mut WorldBuilder, props: &Props) {
    let metres = |x: i32, y: i32| {
        20 + 2 * x + 4 * y + 4 * (x - 8).max(0) - 2 * (y - 8).max(0) + 28 * (y - 14).max(0)
    };
    for (east, north) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let landblock = LandblockId(HILLSIDE.0 + 0x100 * east + north);
        let along = |block: u16, vertex: usize| 8 * i32::from(block) + vertex as i32;
        world.land(landblock).heights =
            vertices(|i, j| height_byte(metres(along(east, i), along(north, j))));
    }
    // The corner itself is left free.
    world
        .land(HILLSIDE)
        .object(props.chest, turned([191.5, 168.0, 63.7], 30.0))
        .object(props.post, at([168.0, 191.75, 65.7]))
        .object(props.boulder, at([191.75, 144.0, 60.0]));
}

fn vertices<T>(value: impl Fn(usize, usize) -> T) -> [[T; 9]; 9] {
    array::from_fn(|i| array::from_fn(|j| value(i, j)))
}

/// The sample's height table goes up in steps of 2 m as far as 400 m.
fn height_byte(metres: i32) -> u8 {
    assert!(metres % 2 == 0 && (0..=400).contains(&metres), "{metres}");
    (metres / 2) as u8
}
