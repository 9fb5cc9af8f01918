//! The totalling that is held against the real files, on a world small enough to add up on paper.

use floodmark_physics::geometry::Frame;

use crate::support::totals::Totals;
use crate::support::world::*;

fn bits(floats: &[f32]) -> u64 {
    floats.iter().map(|float| u64::from(float.to_bits())).sum()
}

#[test]
fn the_cottage_adds_up() {
    let totals = Totals::of(&super::built_worlds::cottage().archive()).unwrap();
    // Three boxes, of which one collides, and 200 triangles over the same three corners.
    totals.assert(
        "GfxObj",
        &[("flags 0x2", 2), ("flags 0x3", 1), ("flags 0xA", 1), ("vertices", 27)],
    );
    totals.assert(
        "GfxObj",
        &[("drawn polygons", 218), ("physics polygons", 6), ("vertex numbers", 696)],
    );
    totals.assert("GfxObj physics tree", &[("BPnN", 6), ("LEAF", 7), ("solid leaves", 1)]);
    totals.assert("GfxObj drawing tree", &[("BPOL", 4), ("polygon numbers", 218)]);
    totals.assert("Setup", &[("records", 2), ("parts", 3), ("placements", 3)]);
    totals.assert(
        "degrade table",
        &[("levels", 2), ("sum of ids", 0x0100_1001), ("sum of modes", 3)],
    );
    totals.assert(
        "Environment",
        &[("structures", 2), ("portals", 3), ("BPFL", 2), ("cell nodes", 12)],
    );
    totals.assert("Environment", &[("physics nodes", 13 + 9), ("polygon numbers", 8 + 4)]);
    totals.assert("Scene", &[("objects", 1), ("bit sum", bits(&[1.0, 3.0, 1.0]))]);
    totals.assert("LandBlock", &[("sum of heights", 81 * 5), ("sum of terrain words", 0x3814)]);
    totals.assert("LandBlockInfo", &[("cells", 2), ("portals", 1), ("restrictions", 1)]);
    totals.assert("EnvCell", &[("portals", 3), ("visible cells", 2), ("restricted", 1)]);
    totals.assert("EnvCell", &[("seen outside", 2), ("bit sum", bits(&[1.0, 1.0, 10.0]))]);
}

#[test]
fn bit_sums_take_the_published_fields() {
    let mut world = WorldBuilder::new();
    let tilted = Frame::new([1.0, 2.0, 3.0].into(), [0.8, 0.6, 0.0, 0.0].into());
    let animation = world.animation(&[&[tilted]]);
    world.motion_table(&[Clip(animation, 0, 0, 30.0), Clip(animation, 0, 0, -2.0)]);
    // One square at z = 2: a cell plane, a splitting plane, and the bounds of a node and a leaf.
    let floor = polygon(&[[0.0, 0.0, 2.0], [6.0, 0.0, 2.0], [6.0, 8.0, 2.0], [0.0, 8.0, 2.0]]);
    world.add_cell(TOWN, Cell::convex(vec![floor]));
    let totals = Totals::of(&world.archive()).unwrap();
    totals.assert("Animation", &[("frames", 1), ("bit sum", bits(&[3.0, 0.6]))]);
    totals.assert("MotionTable", &[("clips", 2), ("bit sum", bits(&[30.0, -2.0]))]);
    totals.assert("Environment", &[("bit sum", bits(&[2.0, -2.0, 5.01, 5.01]))]);
}
