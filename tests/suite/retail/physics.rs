//! Floods, cell picks and collisions that OpenAC's tests expect of the real world.

use floodmark_physics::Object;
use floodmark_physics::event::{Body, Event};
use floodmark_physics::geometry::{Sphere, Vec3, vec3};
use floodmark_physics::id::{CellId, LandblockId, ModelId, OwnerKey};
use floodmark_physics::shapes::PartArray;
use floodmark_physics::world::Setup;

use crate::support::stage::*;

/// A body whose origin is the centre of its one sphere.
const BALL: Body = Body {
    foot: Sphere { centre: Vec3::ZERO, radius: 0.48 },
    head: None,
    step_up: 0.6,
    step_down: 1.5,
};

/// The landblock of a cell, and those of its neighbours that exist.
#[track_caller]
fn around(cell: u32) -> Stage {
    let (mut stage, cell) = (Stage::empty(super::archive(), "retail"), CellId(cell));
    let exists = |id: &LandblockId| stage.world.landblock(*id).unwrap();
    let home = exists(&cell.landblock());
    let has_cell = home.is_some_and(|home| !cell.is_indoor() || home.env_cell(cell).is_some());
    assert!(has_cell, "these data files have no cell {cell}");
    let neighbours: Vec<_> =
        cell.landblock().neighbours().filter(|id| exists(id).is_some()).collect();
    for id in [cell.landblock()].into_iter().chain(neighbours) {
        stage.run(Event::Load(id));
    }
    stage
}

/// The flood set of the first static of a model that `cell`'s landblock, or room, lists.
#[track_caller]
fn flood_of(model: u32, cell: u32) -> Vec<u32> {
    let (stage, cell) = (around(cell), CellId(cell));
    let found = stage.core.space.owners().filter(|owner| {
        owner.part_array.model.id == ModelId(model)
            && owner.key.landblock() == Some(cell.landblock())
            && (!cell.is_indoor() || owner.cell == Some(cell))
    });
    let first: Option<OwnerKey> = found.map(|owner| owner.key).min();
    stage.cells(first.unwrap_or_else(|| panic!("these data files have no {model:#010X} at {cell}")))
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn floods() {
    assert_eq!(flood_of(0x0200_09A2, 0xF418_0009), [0xF418_0112, 0xF418_0113, 0xF418_0009]);
    let stair = flood_of(0x0200_0623, 0x8A02_015F);
    assert!(stair.contains(&0x8A02_015F) && stair.contains(&0x8A02_015E), "{stair:X?}");
    let mut rocks = flood_of(0x0100_46D8, 0x8764_0001);
    rocks.retain(|cell| cell >> 16 == 0x8764);
    assert_eq!(rocks.len(), 25, "{rocks:X?}");
    assert!([0x0A, 0x11, 0x12, 0x19].iter().all(|low| rocks.contains(&(0x8764_0000 | low))));
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn sphere_cell_sets() {
    let cells = |seed: u32, centre: [f32; 3]| {
        let mut stage = around(seed);
        let mut model = Setup::default();
        model.sorting_sphere = BALL.foot;
        let (part_array, place) =
            (PartArray::new(model.into(), 1.0, None), within(CellId(seed), centre));
        stage.core.space.create(stage.world, Object::new(PROP, part_array), None).unwrap();
        stage.core.space.enter_world(PROP, Some(place), false).unwrap();
        stage.cells(PROP)
    };
    let room = cells(0xA9B4_013F, [132.5935, 16.350_428, 94.48]);
    assert!(room.contains(&0xA9B4_013F) && room.iter().all(|&cell| CellId(cell).is_indoor()));
    assert!(cells(0xA9B4_0150, [132.4014, 16.761_757, 94.48]).contains(&0xA9B4_0029));
}

/// The foot is shrunk by a millimetre, so that it touches no floor that it rests on.
#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn cell_picks() {
    for (seed, centre, picked) in [
        (0xA9B4_0172, [155.39, 11.02, 94.48], 0xA9B4_0171),
        (0xA9B4_0171, [156.533_14, 11.775_104, 96.98], 0xA9B4_0171),
        (0xA9B4_0162, [156.533_14, 11.775_104, 96.98], 0xA9B4_0162),
        (0xA9B3_0104, [184.915, 82.464, 116.48], 0xA9B3_003C),
        (0xA9B3_0104, [185.345, 82.464, 116.48], 0xA9B3_0104),
        (0xA9B3_003C, [184.3, 82.2, 116.48], 0xA9B3_0100),
        (0xA9B3_003C, [184.915, 82.464, 116.48], 0xA9B3_003C),
    ] {
        let body = Body { foot: Sphere { radius: 0.479, ..BALL.foot }, ..BALL };
        let actual = around(seed).pick(within(CellId(seed), centre), Some(body));
        assert_eq!(actual, CellId(picked), "from {seed:#010X} at {centre:?}");
    }
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn the_cathedral_wall_holds() {
    let start = within(CellId(0xF418_0012), [48.6, 39.257_545, 160.004_99]);
    let end = around(start.cell.0).step(walk(start, [-0.597_04, 0.0])).place.origin;
    assert!((48.479..=48.601).contains(&end.x), "{end}");
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn the_invisible_ledge_catches_a_drop() {
    let start = within(CellId(0x7E03_07A3), [310.353_58, -312.687_32, 7.005]);
    let end = around(start.cell.0).step(fly(start, start.origin.with_z(5.005))).place.origin;
    assert!((end.z - 6.005).abs() <= 0.05, "{end}");
}

/// The statue is spawned where it stands, in case it is the server's and not the room's.
#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn the_statue_stops_a_walker() {
    let cell = CellId(0xD599_0125);
    let mut stage = around(cell.0);
    stage.spawn(PROP, ModelId(0x0200_0398), within(cell, [177.0, 182.398, 374.005]));
    let first = walk(within(cell, [177.323, 178.856, 374.005]), [0.0, 0.25]);
    let end = stage.steps(first, [vec3(0.0, 0.25, 0.0); 19]).place.origin;
    assert!((180.798..=181.398).contains(&end.y), "{end}");
}
