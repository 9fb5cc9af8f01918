//! Statics and buildings on which engines are known to differ. They have a cluster to themselves,
//! so that such a difference shows in no trace that is about something else.

use floodmark_physics::id::LandblockId;

use super::animated::Animated;
use super::house;
use super::obstacles::Props;
use super::odd_models::OddModels;
use crate::world::{Gfx, Setup, WorldBuilder, at, turned};

const WEST: LandblockId = LandblockId(0x5050);
const EAST: LandblockId = LandblockId(0x5150);
const GROUND: f32 = 20.0;
const SHELLS: u32 = 0x0200_1600;

pub fn add(world: &mut WorldBuilder, props: &Props, animated: &Animated, odd: &OddModels) {
    world.land(EAST).flat(GROUND);
    let land = world.land(WEST).flat(GROUND);
    // Each stands where its oddity decides whether it reaches the next land cell.
    let statics = [
        (odd.grows, [23.0, 12.0]),
        (odd.billboard, [36.0, 22.5]),
        (animated.turnstile, [49.0, 12.0]),
        (animated.gate, [84.0, 22.5]),
        (props.fence, [110.0, 12.0]),
        (props.degenerate, [142.75, 12.0]),
        (props.default_scaled, [171.25, 12.0]),
        // These two are outside their landblock: in a neighbour, and where the world has none.
        (props.chest, [192.5, 36.0]),
        (props.post, [12.0, -0.25]),
    ];
    for (model, [x, y]) in statics {
        land.object(model, at([x, y, GROUND]));
    }
    buildings(world);
}

fn buildings(world: &mut WorldBuilder) {
    // A land cell keeps the first of two.
    for x in [6.0, 18.0] {
        house::add(world, WEST, at([x, 60.0, GROUND]));
    }
    // An engine that goes by the structure's order takes the porch's inner portal for the door.
    // Whether that shows depends on which way the portal faces, so there is one of each.
    for (x, is_flipped) in [(36.0, false), (108.0, true)] {
        let house = house::add(world, WEST, at([x, 60.0, GROUND]));
        let porch = world.cell(house.porch);
        porch.reverses_portals = true;
        if is_flipped {
            porch.portals[0].flip();
        }
    }

    // Only the first part is a shell, and it stands where that part does, at its default scale.
    let tower = world.gfx(Gfx::solid([-2.0, -2.0, -1.0], [2.0, 2.0, 4.0]));
    let parts = [(tower, turned([5.0, 0.0, 0.0], 20.0)), (tower, at([-5.0, 0.0, 0.0]))];
    let offset = world.setup_from(SHELLS, Setup::posed(parts).sorting([0.0; 3], 9.0));
    let scaled = Setup::of([tower]).scales(&[[1.0, 1.0, 1.5]]).sorting([0.0; 3], 7.5);
    let scaled = world.setup_from(SHELLS, scaled);
    world.building(WEST, offset, at([60.0, 60.0, GROUND]), &[]);
    world.building(WEST, scaled, at([84.0, 60.0, GROUND]), &[]);
    // Outside its landblock, though its shell reaches back in.
    world.building(WEST, tower, at([192.5, 60.0, GROUND]), &[]);
}
