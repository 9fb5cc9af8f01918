//! Setups whose parts have degrade tables that matter.

use floodmark_physics::id::ModelId;

use crate::world::{Gfx, Setup, WorldBuilder, at};

const FIRST: u32 = 0x0200_1500;

/// The modes of a degrade level.
const FIXED: u32 = 1;
const FACES_CAMERA: u32 = 2;

pub struct OddModels {
    /// Its part is 1 m wide, and that part's first level 4 m.
    pub grows: ModelId,
    /// A board 6 m long in x, which faces the camera.
    pub billboard: ModelId,
    pub markers: [ModelId; 6],
}

pub fn add(world: &mut WorldBuilder) -> OddModels {
    let small = || Gfx::solid([-0.5, -0.5, 0.0], [0.5, 0.5, 1.0]);
    let large = world.gfx(Gfx::solid([-2.0, -2.0, 0.0], [2.0, 2.0, 2.0]));
    let board = Gfx::solid([-3.0, -0.1, 0.0], [3.0, 0.1, 2.0]);
    let plain_board = world.gfx(board.clone());
    let mut degrading = |gfx: Gfx, first: ModelId, mode| {
        let table = world.degrade_table(&[(first, mode), (ModelId(0), FIXED)]);
        world.gfx(gfx.degrades_by(table))
    };
    let grows = degrading(small(), large, FIXED);
    let turns_solid = degrading(small().without_physics(), large, FIXED);
    let billboard = degrading(board, plain_board, FACES_CAMERA);
    // Only a swap reaches this one, since PhatSDK cannot make a Setup with such a part.
    degrading(small(), ModelId(0x0100_1FFF), FIXED);
    let plain = world.gfx(small());
    let (ghost, solid) = (world.marker(small().without_physics()), world.marker(small()));
    let script = world.script();

    let mut add = |setup: Setup| world.setup_from(FIRST, setup.sorting([0.0; 3], 3.0));
    let beside =
        |first, second| Setup::posed([(first, at([0.0; 3])), (second, at([1.5, 0.0, 0.0]))]);
    let grows = add(Setup::of([grows]));
    add(Setup::of([turns_solid]));
    let billboard_alone = add(Setup::of([billboard]));
    add(Setup::posed([(plain, at([0.0; 3])), (billboard, at([0.0, 4.0, 0.0]))]));
    // The cylinder shows whether an object outlives its marker.
    let marked = Setup::of([ghost]).cylinder([0.0; 3], 0.3, 1.0);
    let markers = [
        marked.clone(),
        Setup { has_light: true, ..marked.clone() },
        Setup { script, ..marked },
        Setup::of([solid]),
        beside(plain, solid),
        beside(plain, ghost),
    ];
    OddModels { grows, billboard: billboard_alone, markers: markers.map(add) }
}
