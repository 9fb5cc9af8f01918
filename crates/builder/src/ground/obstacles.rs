//! Setups to spawn in a mover's way.

use floodmark_physics::geometry::{Frame, Rotation, Vec3};
use floodmark_physics::id::ModelId;

use super::drawn;
use super::fixtures::{self, Fixture, STEP_UPS, STEPS, either_side};
use super::movers::body;
use crate::world::{Gfx, Setup, WorldBuilder, at, polygon, turned};

const SHAPES: u32 = 0x0200_1100;
const DRUMS: u32 = 0x0200_1200;
const DOMES: u32 = 0x0200_1280;
const FIXTURES: u32 = 0x0200_1300;

/// Those that also stand in the world as statics.
pub struct Props {
    /// A box 2 m square and 1 m high.
    pub chest: ModelId,
    /// A cylinder of radius 0.6 m.
    pub post: ModelId,
    /// A sphere of radius 0.8 m.
    pub boulder: ModelId,
    /// Twelve cylspheres, 1 m apart along x.
    pub fence: ModelId,
    pub degenerate: ModelId,
    pub default_scaled: ModelId,
}

pub fn add(world: &mut WorldBuilder) -> Props {
    let props = props(world);
    primitives(world);
    trees(world);
    for height in either_side(&STEPS) {
        let drum = cylinder(world, [0.0; 3], 1.2, height);
        world.setup_from(DRUMS, drum);
    }
    for top in either_side(&STEP_UPS) {
        let dome = body(world, &[([0.0, 0.0, top - 1.5], 1.5)]).sorting([0.0; 3], 1.5);
        world.setup_from(DOMES, dome);
    }
    // The same fixtures as in the galleries, to be scaled, turned and stood on terrain.
    let ramps = [9.8, 10.2, 48.2, 48.6, 84.8, 85.2].map(fixtures::ramp);
    let others = [
        fixtures::overhang(1.5),
        fixtures::eave(),
        fixtures::corner(20.0),
        fixtures::gully(60.0),
        fixtures::gap(0.5),
        fixtures::wall(0.02, 3.5),
        fixtures::point(0.25),
        fixtures::stairs(5, 1.0, 0.25),
    ];
    for fixture in ramps.into_iter().chain(others) {
        let setup = of_solids(world, fixture);
        world.setup_from(FIXTURES, setup);
    }
    props
}

fn props(world: &mut WorldBuilder) -> Props {
    let block = world.gfx(Gfx::solid([-1.0, -1.0, 0.0], [1.0, 1.0, 1.0]));
    let post = cylinder(world, [0.0; 3], 0.6, 2.5);
    let boulder = body(world, &[([0.0, 0.0, 0.5], 0.8)]);
    let bare = Setup::of([drawn(world, 0.3, 1.5)]).sorting([0.0; 3], 1.0);
    let fence = (0..12_u8)
        .fold(bare.clone(), |fence, x| fence.cylinder([x.into(), 0.0, 0.0], 0.3, 1.5))
        .sorting([5.5, 0.0, 0.0], 6.0);
    let degenerate = bare.cylinder([-1.0, 0.0, 0.0], 0.0, 2.0).cylinder([1.0, 0.0, 0.2], 0.6, 0.0);
    // Only z counts, and it moves no part's origin.
    let default_scaled =
        Setup::posed([(block, at([-2.0, 0.0, 0.0])), (block, at([1.5, 0.0, 0.0]))])
            .scales(&[[0.5, 1.0, 1.5], [1.5, 1.0, 0.5]])
            .sorting([0.0; 3], 4.0);
    let mut add = |setup| world.setup_from(SHAPES, setup);
    Props {
        chest: add(Setup::of([block]).sorting([0.0, 0.0, 0.5], 1.5)),
        post: add(post),
        boulder: add(boulder),
        fence: add(fence),
        degenerate: add(degenerate),
        default_scaled: add(default_scaled),
    }
}

fn primitives(world: &mut WorldBuilder) {
    let setups = [
        // The sphere of no radius comes second, since a move with such a foot is refused.
        body(world, &[([1.0, 0.0, 0.5], 0.5), ([-1.0, 0.0, 0.5], 0.0)]),
        cylinder(world, [1.5, 0.8, 0.0], 0.6, 0.5),
        body(world, &[([1.5, 0.8, 0.2], 0.6)]),
        // These two hang where only a head meets them.
        cylinder(world, [0.0, 0.0, 1.6], 1.0, 0.8),
        body(world, &[([0.0, 0.0, 2.2], 0.7)]),
        // A falling human sticks between these.
        body(world, &[([-1.1, 0.0, 1.0], 1.0), ([1.1, 0.0, 1.0], 1.0)]),
        // Cylspheres hide the Spheres.
        cylinder(world, [0.0; 3], 0.4, 1.0).sphere([1.5, 0.0, 0.5], 0.5),
    ];
    for setup in setups {
        world.setup_from(SHAPES, setup);
    }
}

fn trees(world: &mut WorldBuilder) {
    let sheet = polygon(&[[-2.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 0.0, 3.0], [-2.0, 0.0, 3.0]]);
    let sheet = world.gfx(Gfx::surfaces(vec![sheet]));
    let lump = world.gfx(Gfx::solid([-1.0, -1.0, 0.0], [1.0, 1.0, 0.5]).in_one_solid_leaf());
    let beam = world.gfx(Gfx::solid([-0.3, 0.0, 0.0], [0.3, 4.0, 0.5]));
    let leaning = Frame::new(Vec3::ZERO, Rotation::facing(40.0, 25_f64.to_radians()));
    let setups = [
        Setup::of([sheet]),
        Setup::of([lump]),
        Setup::of([beam])
            .placement(Setup::RESTING, &[turned([0.0; 3], 90.0)])
            .placement(1, &[at([0.0, -2.0, 1.5])])
            .placement(0x67, &[leaning]),
        // The first part anchors an outdoor flood, and here it is far from the origin.
        Setup::posed([(beam, at([6.0, 0.0, 0.0])), (beam, leaning)]),
    ];
    for setup in setups {
        world.setup_from(SHAPES, setup.sorting([0.0; 3], 4.0));
    }
}

fn cylinder(world: &mut WorldBuilder, base: [f32; 3], radius: f32, height: f32) -> Setup {
    Setup { height, radius, ..Setup::posed([(drawn(world, radius, height), at(base))]) }
        .cylinder(base, radius, height)
        .sorting(base, radius.max(height))
}

fn of_solids(world: &mut WorldBuilder, fixture: Fixture) -> Setup {
    let parts = fixture.into_iter().map(|solid| world.gfx(Gfx::convex(solid)));
    Setup::of(parts).sorting([0.0; 3], 5.5)
}
