//! Single floods: both walks, pruning, the map's edge and cells that are not loaded.

use floodmark_physics::dat::RecordId;
use floodmark_physics::event::{Event, Spawn};
use floodmark_physics::geometry::{Sphere, vec3};
use floodmark_physics::{Error, LimitError};

use super::*;
use crate::support::stage::*;
use crate::support::world::{Side, at};

#[track_caller]
fn check(world: &WorldBuilder, rules: &str, model: ModelId, [x, y]: [f32; 2], cells: &[u32]) {
    let mut stage = Stage::new(world, rules);
    assert_eq!(stage.spawn(PROP, model, outdoors([x, y, 0.0])).cells(PROP), cells, "{rules}");
}

#[test]
fn a_sphere_at_a_corner_adds_its_neighbours_in_order() {
    let mut world = field();
    let ball = ball(&mut world, 0.6);
    let cells = [0xA9B4_0001, 0xA9B4_0009, 0xA9B3_0010, 0xA9B3_0008];
    check(&world, "retail", ball, [23.5, 0.2], &cells);
    check(&world, "acdream-0d62a5ff", ball, [23.5, 0.2], &cells);
}

#[test]
fn a_box_crosses_into_the_next_landblock() {
    let mut world = field();
    let slab = slab(&mut world, 5.0);
    check(&world, "retail", slab, [190.0, 100.0], &[0xA9B4_003D, 0xAAB4_0005]);
}

#[test]
fn an_off_centre_part_is_listed_where_each_build_believes_it_is() {
    let mut world = field();
    let mut part = Gfx::solid([15.0, -1.0, 0.0], [25.0, 1.0, 1.0]);
    part.bounds = Sphere { centre: vec3(20.0, 0.0, 0.0), radius: 6.0 };
    let part = world.gfx(part);
    for (rules, cells) in [
        ("acdream-0d62a5ff", &[0xA9B4_0001][..]),
        ("acdream-4abd1b5e", &[0xA9B4_0001]),
        ("acdream-b52967de", &[0xA9B4_0009]),
        ("openac", &[0xA9B4_0001, 0xA9B4_0009]),
        ("retail", &[0xA9B4_0001, 0xA9B4_0009]),
    ] {
        check(&world, rules, part, [12.0, 12.0], cells);
    }
}

#[test]
fn only_the_sphere_walk_of_a_static_is_pruned_to_what_its_cell_sees() {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let (post, slab, spot) = (post(&mut world, 0.5), slab(&mut world, 1.0), [15.8, 15.8, 10.0]);
    world.exit(west, Side::North).cell(west).object(post, at(spot)).object(slab, at(spot));
    let everywhere = [west.0, east.0, 0xA9B4_0001];
    assert_eq!(Stage::new(&world, "retail").cells(cell_object(west, 0)), [west.0, east.0]);

    world.cell(west).visible = Some(Vec::new());
    let mut stage = Stage::new(&world, "retail");
    assert_eq!(stage.cells(cell_object(west, 0)), [west.0]);
    assert_eq!(stage.cells(cell_object(west, 1)), everywhere);
    assert_eq!(stage.spawn(PROP, post, within(west, spot)).cells(PROP), everywhere);
    assert_eq!(Stage::new(&world, "acdream-b52967de").cells(cell_object(west, 1)), [west.0]);
}

#[test]
fn the_map_neither_wraps_nor_clamps() {
    let mut world = WorldBuilder::new();
    let models = [ball(&mut world, 0.6), slab(&mut world, 5.0)];
    for (cell, corner) in [(CellId(0x0000_0001), 0.2), (CellId(0xFEFE_0040), 191.8)] {
        world.land(cell.landblock());
        let mut stage = Stage::new(&world, "retail");
        for model in models {
            stage.spawn(PROP, model, within(cell, [corner, corner, 0.0]));
            assert_eq!(stage.cells(PROP), [cell.0]);
        }
    }
}

#[test]
fn off_the_map_retail_unlists_and_acdream_abandons_the_move() {
    let mut world = WorldBuilder::new();
    let (ball, cell, next) = (ball(&mut world, 0.6), CellId(0x0000_0039), LandblockId(0x0100));
    world.land(cell.landblock());
    let porch = world.room(next, [0.0, 10.0, 0.0], [4.0, 14.0, 3.0]);
    world.exit(porch, Side::West).house(at([2.0, 12.0, 0.0]), &[porch]);
    for (rules, y, cells) in
        [("retail", -5.0, &[][..]), ("retail+walk=acdream", 12.0, &[cell.0, 0x0100_0001, porch.0])]
    {
        let mut stage = Stage::empty(world.archive(), rules);
        stage.run(Event::Load(cell.landblock())).spawn(
            PROP,
            ball,
            within(cell, [191.8, 12.0, 0.0]),
        );
        // It also goes on waiting for the neighbour that it reached before.
        stage.put(PROP, within(cell, [191.8, -5.0, 0.0])).run(Event::Load(next));
        assert_eq!((stage.owner(PROP).frame.origin.y, &stage.cells(PROP)[..]), (y, cells));
    }
}

#[test]
fn a_flood_of_more_than_4096_land_cells_is_refused() {
    let mut world = field();
    let plate = world.gfx(Gfx::solid([-100.0, -100.0, 0.0], [100.0, 100.0, 1.0]));
    let spawn = |scale| Spawn { scale, ..Spawn::new(PROP, plate, Some(outdoors([96.0; 3]))) };
    let mut stage = Stage::new(&world, "openac");
    assert_eq!(stage.run(spawn(7.6)).cells(PROP).len(), 64 * 64);
    let error = stage.core.perform(&spawn(7.7).into()).unwrap_err();
    assert!(matches!(error, Error::Limit(LimitError::FloodTooWide(OwnerKey::Live(PROP)))));
}

#[test]
fn a_room_that_is_not_there_is_listed_by_its_portal_plane_alone() {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let (ball, slab) = (ball(&mut world, 0.5), slab(&mut world, 0.5));
    world.raw.insert(RecordId::cell(east.0), Vec::new());
    for (rules, model, x, reaches) in [
        ("retail", ball, 15.51, true),
        ("retail", ball, 15.49, false),
        ("retail+walk=acdream", ball, 15.49, true),
        ("retail+walk=acdream", ball, 15.47, false),
        ("retail", slab, 15.51, true),
        ("retail", slab, 15.49, false),
    ] {
        let mut stage = Stage::new(&world, rules);
        stage.spawn(PROP, model, within(west, [x, 50.0, 10.0]));
        assert_eq!(stage.cells(PROP).contains(&east.0), reaches, "{rules} {model} {x}");
    }
}

#[test]
fn a_building_is_entered_unless_its_room_is_missing_or_its_portal_index_is_negative() {
    let mut world = field();
    let models = [ball(&mut world, 0.6), slab(&mut world, 1.0)];
    let porch = world.room(TOWN, [10.0, 10.0, 0.0], [14.0, 14.0, 3.0]);
    world.exit(porch, Side::West).house(at([12.0, 12.0, 0.0]), &[porch]);
    let check = |world: &WorldBuilder, cells: &[u32]| {
        models.into_iter().for_each(|model| check(world, "retail", model, [9.8, 12.0], cells));
    };
    check(&world, &[0xA9B4_0001, porch.0]);
    world.land(TOWN).buildings[0].portals[0].1 = -1;
    check(&world, &[0xA9B4_0001]);
    world.land(TOWN).buildings[0].portals[0].1 = 0;
    world.raw.insert(RecordId::cell(porch.0), Vec::new());
    check(&world, &[0xA9B4_0001]);
}
