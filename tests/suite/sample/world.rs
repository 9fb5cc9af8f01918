//! The embedded sample: its original records, and the proving ground that is built beside them.

use std::collections::BTreeSet;

use floodmark_builder::sample;
use floodmark_physics::dat::Archive;
use floodmark_physics::event::Spawn;
use floodmark_physics::geometry::{Vec3, land};
use floodmark_physics::id::{CellId, LandblockId, ModelId, StaticKey};
use floodmark_physics::world::World;
use xxhash_rust::xxh3::xxh3_64;

use crate::support::bytes::bytes;
use crate::support::records;
use crate::support::stage::{MOVER, Stage, within};

fn original_landblocks() -> Vec<LandblockId> {
    World::new(sample::original()).landblock_ids().unwrap()
}

fn added_landblocks(world: &World) -> Vec<LandblockId> {
    let original = original_landblocks();
    world.landblock_ids().unwrap().into_iter().filter(|id| !original.contains(id)).collect()
}

fn land_cells(landblock: u16) -> impl Iterator<Item = CellId> {
    (1..=64).map(move |low| LandblockId(landblock).cell(low))
}

#[test]
fn the_pack_holds_what_the_builder_builds() {
    let embedded = Archive::sample();
    assert!(
        !embedded.is_partial() && records(&embedded) == records(&sample::rebuilt()),
        "write sample.pack again: cargo run -p floodmark-builder"
    );
}

/// Users' baselines hold hashes of these records.
#[test]
fn the_original_records_never_change() {
    let original = records(&sample::original());
    let all: Vec<u8> = original.iter().flat_map(|(id, record)| bytes![id.id, *record]).collect();
    assert_eq!((original.len(), xxh3_64(&all)), (810, 0x1679_95A3_203F_1BAC));
}

/// A trace loads the neighbours of the landblocks that it names, and their statics with them.
#[test]
fn no_added_landblock_borders_an_original_one() {
    let original = original_landblocks();
    let added = added_landblocks(&World::sample());
    assert_eq!(added.len(), 21);
    for id in added {
        assert!(!id.neighbours().any(|neighbour| original.contains(&neighbour)), "{id}");
    }
}

#[test]
fn the_proving_ground_is_lean_and_names_nothing_that_it_lacks() {
    let world = World::sample();
    let mut statics = Vec::new();
    for id in added_landblocks(&world) {
        statics.extend(world.landblock(id).unwrap().unwrap().statics.iter().map(|one| one.key));
    }
    for id in world.setup_ids().unwrap() {
        world.model(id).unwrap();
    }
    let scenery = statics.iter().filter(|key| matches!(key, StaticKey::Scenery { .. })).count();
    assert!(statics.len() - scenery <= 60 && (1..=100).contains(&scenery), "{statics:?}");
    assert_eq!(world.faults(), [""; 0]);
}

#[test]
fn the_shore_has_every_pattern_of_wet_corners_and_borders_the_open_sea() {
    let world = World::sample();
    let [shore, sea] =
        [0x2026, 0x2126].map(|id| world.landblock(LandblockId(id)).unwrap().unwrap());
    let pattern = |cell| {
        [[1.0, 1.0], [1.0, 23.0], [23.0, 1.0], [23.0, 23.0]].map(|[x, y]| {
            let depth =
                shore.terrain.water_depth(cell, land::corner(cell) + Vec3::new(x, y, 0.0), &());
            depth.is_some_and(|depth| depth > 0.2)
        })
    };
    assert_eq!(land_cells(0x2026).map(pattern).collect::<BTreeSet<_>>().len(), 16);
    assert!(sea.terrain.is_open_sea && !shore.terrain.is_open_sea);
}

#[test]
fn terrain_slopes_just_either_side_of_each_limit() {
    let world = World::sample();
    let slope = |cell: CellId| {
        let block = world.landblock(cell.landblock()).unwrap().unwrap();
        let ground = block.terrain.under(cell, land::corner(cell) + 5.0).unwrap();
        libm::acosf(ground.normal.z).to_degrees()
    };
    let slopes: Vec<f32> = land_cells(0x2020).chain(land_cells(0x2023)).map(slope).collect();
    for (limit, margin) in [(10.0, 0.6), (48.38, 0.25), (85.0, 0.05)] {
        for side in [limit - margin..limit, limit..limit + margin] {
            assert!(slopes.iter().any(|slope| side.contains(slope)), "{side:?}");
        }
    }
}

/// This holds the trees of rooms with several solids in them to their polygons.
#[test]
fn a_body_comes_to_rest_on_each_stair_of_a_gallery() {
    let mut stage = Stage::empty(Archive::sample(), "retail");
    for step in 0..5_u8 {
        let (x, top) = (81.5 + f32::from(step), 0.5 * f32::from(step + 1));
        let above = within(CellId(0x1013_0117), [x, 60.0, top + 0.2]);
        let ball = Spawn { search: true, ..Spawn::new(MOVER, ModelId(0x0200_0003), Some(above)) };
        let rest = stage.core.apply(ball).unwrap().unwrap().place.origin;
        assert!(rest.abs_diff_eq(Vec3::new(x, 60.0, top), 0.001), "{rest}");
    }
}
