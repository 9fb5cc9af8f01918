//! A dungeon of rooms that break an engine's assumptions.

use floodmark_physics::id::{CellId, LandblockId};

use super::between;
use super::obstacles::Props;
use super::odd_models::OddModels;
use crate::world::{WorldBuilder, at};

const MARKERS: LandblockId = LandblockId(0x1016);
const ODD_ROOMS: LandblockId = LandblockId(0x1019);

pub fn add(world: &mut WorldBuilder, props: &Props, odd: &OddModels) {
    markers(world, odd);
    short_sighted(world, props);
    // Sealed: with no portal it holds no point.
    world.room(ODD_ROOMS, [40.0, 10.0, 0.0], [48.0, 18.0, 4.0]);
    closet(world, 60.0, 0.5);
    closet(world, 70.0, 0.125);
    shaft(world);
}

/// They stand 1 m short of a portal, which the second part of a pair reaches through.
fn markers(world: &mut WorldBuilder, odd: &OddModels) {
    let [room, _] = row(world, MARKERS, 24.0);
    for (n, marker) in (0..6_u8).zip(odd.markers) {
        world.cell(room).object(marker, at([17.0, 13.0 + 3.5 * f32::from(n), 0.0]));
    }
}

/// The first of three rooms sees only the last. A static's spheres are pruned to that, and its
/// boxes are not.
fn short_sighted(world: &mut WorldBuilder, props: &Props) {
    let [first, _, last] = row(world, ODD_ROOMS, 12.0);
    world.cell(first).visible = Some(vec![last]);
    world.cell(first).object(props.post, at([17.75, 12.0, 0.0]));
    world.cell(first).object(props.chest, at([17.75, 20.0, 0.0]));
    // It stands in the room before the one that lists it.
    world.cell(last).object(props.boulder, at([23.0, 12.0, 0.0]));
}

/// Two cubes of this side, joined only to each other, and too small for a body.
fn closet(world: &mut WorldBuilder, x: f32, side: f32) {
    let [lower, upper] =
        [0.0, side].map(|z| world.room(ODD_ROOMS, [x, 10.0, z], [x + side, 10.0 + side, z + side]));
    world.join(lower, upper);
}

/// A hole in a floor, over a shaft that drops into another room.
fn shaft(world: &mut WorldBuilder) {
    let top = world.room(ODD_ROOMS, [10.0, 40.0, 0.0], [20.0, 50.0, 4.0]);
    let shaft = world.room(ODD_ROOMS, [14.0, 44.0, -3.0], [16.0, 46.0, 0.0]);
    let bottom = world.room(ODD_ROOMS, [10.0, 40.0, -7.0], [20.0, 50.0, -3.0]);
    world.join(top, shaft).join(shaft, bottom);
    // A window, whose sill is too high to step over.
    let beyond = world.room(ODD_ROOMS, [20.0, 40.0, 0.0], [26.0, 50.0, 4.0]);
    world.join_at(top, beyond, between([20.0, 43.5, 1.2], [20.0, 46.5, 3.5]));
}

/// Rooms 8 m long, eastwards from (10, 10), with no walls between them.
fn row<const N: usize>(
    world: &mut WorldBuilder,
    landblock: LandblockId,
    width: f32,
) -> [CellId; N] {
    let rooms = std::array::from_fn(|n| {
        let x = 10.0 + 8.0 * n as f32;
        world.room(landblock, [x, 10.0, 0.0], [x + 8.0, 10.0 + width, 4.0])
    });
    for pair in rooms.windows(2) {
        world.join(pair[0], pair[1]);
    }
    rooms
}
