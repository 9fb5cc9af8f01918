//! Houses on and beside a landblock border, and houses that keep players out.

use floodmark_physics::id::LandblockId;

use super::house;
use super::obstacles::Props;
use crate::world::{WorldBuilder, at, turned};

const WEST: LandblockId = LandblockId(0x4040);
const EAST: LandblockId = LandblockId(0x4140);
const GROUND: f32 = 20.0;

/// The objects that the restricted cells name.
const ROOM_GUARD: u32 = 0x7404_0001;
const LAND_GUARD: u32 = 0x7404_0002;

pub fn add(world: &mut WorldBuilder, props: &Props) {
    world.land(WEST).flat(GROUND);
    world.land(EAST).flat(GROUND);

    // The border runs through its door and its hall.
    let astride = house::add(world, WEST, at([191.5, 12.0, GROUND]));
    world.cell(astride.hall).object(props.chest, at([194.0, 14.5, GROUND]));
    world.cell(astride.hall).object(props.post, at([192.4, 8.0, GROUND]));
    // Its door faces the border from 0.25 m away, with a static of the neighbour's reaching in.
    house::add(world, WEST, turned([187.25, 36.0, GROUND], 90.0));
    world.land(EAST).object(props.chest, at([0.5, 37.75, GROUND]));
    // Its door is wholly in the neighbour, where the building is not known.
    house::add(world, EAST, turned([2.0, 60.0, GROUND], -70.0));

    house::add(world, WEST, turned([156.0, 12.0, GROUND], 30.0)).add_storeys(world);

    let private = house::add(world, WEST, at([156.0, 60.0, GROUND]));
    world.cell(private.hall).restriction = Some(ROOM_GUARD);
    // One in the open, and one along the border.
    let plots = [0x002D, 0x003E].map(|cell| (WEST.cell(cell), LAND_GUARD));
    world.land(WEST).restrictions.extend(plots);

    // Its door faces the border from the other side, with nothing in the way.
    let open = house::add(world, EAST, turned([4.75, 84.0, GROUND], -90.0));
    // The only exit here whose polygon faces outwards.
    world.cell(open.porch).portals[1].flip();
}
