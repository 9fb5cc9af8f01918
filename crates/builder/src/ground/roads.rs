//! Roads of every pattern, through the scenery of the sample's town.

use std::array;

use floodmark_physics::dat::{Archive, LandBlock};
use floodmark_physics::id::LandblockId;

use crate::world::WorldBuilder;

const FIRST: LandblockId = LandblockId(0x6060);
const TOWN: u32 = 0xA9B4_FFFF;
const ROAD_BITS: u16 = 0x3;

pub fn add(world: &mut WorldBuilder) {
    // Only the original Region says which terrain has scenery, so its words are borrowed.
    let town = Archive::sample().get::<LandBlock>(TOWN).ok().flatten().expect("the town is there");
    let lone_corners = |i: usize, j: usize| i % 2 == 1 && j % 2 == 1;
    let diagonals = |i: usize, j: usize| (i + j) % 2 == 1;
    let all_sixteen = |i: usize, j: usize| (4 * (i / 2) + j / 2) >> (2 * (i % 2) + j % 2) & 1 == 1;
    for (east, is_road) in (0..).zip([lone_corners, diagonals, all_sixteen]) {
        let word =
            |i: usize, j: usize| (town.terrain[9 * i + j] & !ROAD_BITS) | u16::from(is_road(i, j));
        world.land(LandblockId(FIRST.0 + 0x100 * east)).flat(20.0).terrain =
            array::from_fn(|i| array::from_fn(|j| word(i, j)));
    }
}
