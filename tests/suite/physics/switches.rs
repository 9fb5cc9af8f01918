//! A small world for each switch and fault that the reference answers do not reach.

use floodmark_physics::dat::RecordId;
use floodmark_physics::event::Spawn;
use floodmark_physics::geometry::{Sphere, Vec3, vec3};
use floodmark_physics::id::State;

use super::*;
use crate::support::bytes::bytes;
use crate::support::stage::*;
use crate::support::world::{Side, at, turned};

const SPOT: [f32; 3] = [12.0, 12.0, 0.0];

/// A world under `rules`, with [`PROP`] in the middle of its first land cell.
fn with_prop(world: &WorldBuilder, rules: &str, model: ModelId) -> Stage {
    let mut stage = Stage::new(world, rules);
    stage.spawn(PROP, model, outdoors(SPOT));
    stage
}

#[test]
fn emission_before_and_after_a_swap_that_removes_or_adds_the_only_bsp_part() {
    let mut world = field();
    let (solid, drawn) = (slab(&mut world, 1.0), trinket(&mut world));
    let [door, bush] = [solid, drawn].map(|p| world.setup(Setup::of([p]).sphere([0.0; 3], 0.1)));
    for (value, expected) in [
        ("additive", [["sphere bsp", "sphere"], ["sphere", "sphere bsp"]]),
        ("by-parts", [["bsp", "sphere"], ["sphere", "bsp"]]),
        ("by-flag", [["bsp", ""], ["sphere", "sphere"]]),
        ("base-parts", [["bsp", ""], ["sphere", "sphere bsp"]]),
        ("primitives-first", [["sphere", "sphere"], ["sphere", "sphere"]]),
    ] {
        let actual = [(door, drawn), (bush, solid)].map(|(setup, part)| {
            let mut stage = with_prop(&world, &format!("retail+emission={value}"), setup);
            [kinds(&stage, PROP), kinds(stage.run(swap(part)), PROP)]
        });
        assert_eq!(actual, expected, "{value}");
    }
}

#[test]
fn the_last_swap_that_can_be_made_wins() {
    let mut world = field();
    let [own, first, last] = [1.0, 2.0, 3.0].map(|half| slab(&mut world, half));
    let swaps = [(0, first), (0, last), (0, ModelId(0x0100_DEAD)), (1, first)];
    let mut stage = with_prop(&world, "retail", own);
    stage
        .run(Event::Appearance(PROP, swaps.map(|(index, model)| PartSwap { index, model }).into()));
    assert!(
        matches!(stage.owner(PROP).collision.shapes[..], [Shape::Bsp(bsp)] if bsp.model == last)
    );
}

#[test]
fn flag_decides_whether_the_state_word_picks_shapes_and_route() {
    let mut world = field();
    let slab = slab(&mut world, 1.0);
    let door = world.setup(Setup::of([slab]).cylinder([24.0, 0.0, 0.0], 0.1, 1.0));
    for (rules, shapes, cell) in
        [("retail+flag=derived", "bsp", 0xA9B4_0001), ("retail", "cylinder", 0xA9B4_0009)]
    {
        let mut stage = with_prop(&world, rules, door);
        stage.run(Event::State(PROP, State::FRESH));
        assert_eq!((&*kinds(&stage, PROP), stage.cells(PROP)), (shapes, vec![0xA9B4_0001]));
        assert_eq!(stage.put(PROP, outdoors(SPOT)).cells(PROP), [cell], "{rules}");
    }
}

/// The root sphere is a cell to the east of a part that is turned to put it in the north.
#[test]
fn bounds_centre_of_a_live_object_at_scale_2_and_of_a_static() {
    let mut world = field();
    let mut part = Gfx::solid([23.5, -0.5, 0.0], [24.5, 0.5, 0.5]);
    part.bounds = Sphere { centre: vec3(24.0, 0.0, 0.0), radius: 1.0 };
    let part = world.gfx(part);
    let setup = world.setup(Setup::posed([(part, turned(Vec3::ZERO, 90.0))]));
    world.land(TOWN).object(setup, at(SPOT));
    for (value, live, fixed) in [
        ("dropped", 0x01, 0x01),
        ("kept", 0x03, 0x02),
        ("unscaled", 0x02, 0x02),
        ("unrotated", 0x11, 0x09),
        ("live-only", 0x03, 0x01),
    ] {
        let mut stage = Stage::new(&world, &format!("acdream-b52967de+bounds-centre={value}"));
        stage.run(Spawn { scale: 2.0, ..Spawn::new(PROP, setup, Some(outdoors(SPOT))) });
        let expected = [live, fixed].map(|low| [TOWN.cell(low).0]);
        assert_eq!([stage.cells(PROP), stage.cells(FIRST_OBJECT)], expected, "{value}");
    }
}

#[test]
fn cap_on_twelve_cylinders_and_twelve_parts_in_a_cell_each() {
    let mut world = field();
    let (part, offsets) =
        (slab(&mut world, 1.0), (0..12u8).map(|n| [24.0 * f32::from(n), 0.0, 0.0]));
    let parts = world.setup(Setup::posed(offsets.clone().map(|offset| (part, at(offset)))));
    let bare = Setup::of([trinket(&mut world)]);
    let posts = world.setup(offsets.fold(bare, |setup, base| setup.cylinder(base, 0.5, 1.0)));
    for (value, counts) in [("all", [10, 10]), ("cylinders", [10, 12]), ("none", [12, 12])] {
        let rules = format!("acdream-b52967de+cap={value}");
        let count = |setup| with_prop(&world, &rules, setup).cells(PROP).len();
        assert_eq!([posts, parts].map(count), counts, "{value}");
    }
}

#[test]
fn markers_with_and_without_a_bsp_in_a_room_and_outdoors() {
    let mut world = field();
    let [room, _] = two_rooms(&mut world);
    for (table, model) in [(0x1100_0001, slab(&mut world, 1.0)), (0x1100_0002, trinket(&mut world))]
    {
        let levels = bytes![table, 2, (model, 1), [0.0; 3], (0, 1), [f32::MAX; 3]];
        world.raw.insert(RecordId::portal(table), levels);
        world.gfx_objs.get_mut(&model).unwrap().degrade_table = Some(table);
        world.cell(room).object(model, at([12.0, 12.0, 10.0]));
        world.land(TOWN).object(model, at(SPOT));
    }
    for (value, listed) in [
        ("dropped", [false, false, true]),
        ("solid-kept", [true, false, true]),
        ("kept", [true, true, true]),
    ] {
        let stage = Stage::new(&world, &format!("retail+markers={value}"));
        let keys = [cell_object(room, 0), cell_object(room, 1), FIRST_OBJECT];
        assert_eq!(keys.map(|key| !stage.cells(key).is_empty()), listed, "{value}");
        assert_eq!(kinds(&stage, keys[0]) == "bsp", listed[0], "{value}");
    }
}

#[test]
fn outdoor_seed_of_a_static_and_a_building_beyond_their_landblock() {
    let mut world = field();
    let slab = slab(&mut world, 1.0);
    let porch = world.room(TOWN, [12.5, 10.0, 0.0], [16.0, 14.0, 3.0]);
    world.exit(porch, Side::West).house(at([-1.0, 12.0, 0.0]), &[porch]);
    world.land(TOWN).object(slab, at([200.0, 12.0, 0.0]));

    let clamped = with_prop(&world, "retail+outdoor-seed=clamped", slab);
    assert_eq!(clamped.cells(FIRST_OBJECT), [0xA9B4_0039, 0xAAB4_0001]);
    assert_eq!(clamped.cells(PROP), [0xA9B4_0001, porch.0]);
    let looked_up = with_prop(&world, "retail", slab);
    assert!(looked_up.core.space.owner(FIRST_OBJECT).is_none());
    assert_eq!(looked_up.cells(PROP), [0xA9B4_0001]);
}

#[test]
fn hidden_suspends_until_the_object_is_shown_and_moved() {
    let mut world = field();
    let ball = ball(&mut world, 1.0);
    for (value, count) in [("suspended", 0), ("listed", 1)] {
        let mut stage = with_prop(&world, &format!("retail+hidden={value}"), ball);
        assert_eq!(stage.run(Event::State(PROP, State::HIDDEN)).cells(PROP).len(), count);
        assert_eq!(stage.put(PROP, outdoors(SPOT)).cells(PROP).len(), count);
        assert_eq!(stage.run(Event::State(PROP, State::FRESH)).cells(PROP).len(), count);
        assert_eq!(stage.run(Event::Unload(TOWN)).run(Event::Load(TOWN)).cells(PROP).len(), count);
        assert_eq!(stage.put(PROP, outdoors(SPOT)).cells(PROP).len(), 1);
    }
}

#[test]
fn detail_level_replaces_the_part_of_a_live_object_and_of_a_static() {
    let mut world = field();
    let wide = slab(&mut world, 15.0);
    let table = world.degrade_table(&[(wide, 1)]);
    let named = world.gfx(Gfx::solid([-1.0; 3], [1.0; 3]).degrades_by(table));
    world.land(TOWN).object(named, at(SPOT));
    let (narrow, wide) = ((named, 1), (wide, 3));
    for (value, expected) in
        [("never", [narrow; 2]), ("live", [wide, narrow]), ("always", [wide; 2])]
    {
        let stage = with_prop(&world, &format!("retail+detail-level={value}"), named);
        let actual =
            [PROP.into(), FIRST_OBJECT].map(|key| match stage.owner(key).collision.shapes[..] {
                [Shape::Bsp(bsp)] => (bsp.model, stage.cells(key).len()),
                ref other => panic!("{other:?}"),
            });
        assert_eq!(actual, expected, "{value}");
    }
}

#[test]
fn query_dispatch_passes_over_the_primitives_of_a_flagged_owner() {
    let mut world = field();
    let slab = slab(&mut world, 1.0);
    let door = world.setup(Setup::of([slab]).cylinder([0.0, 5.0, 0.0], 1.0, 3.0));
    for (value, x, skips) in [("flag", 10.7, true), ("none", 10.3, false)] {
        let rules = format!("retail+emission=additive+query-dispatch={value}");
        let mut stage = with_prop(&world, &rules, door);
        let moved = stage.step(walk(outdoors([10.3, 17.0, SOLE]), [0.4, 0.0]));
        assert_near(moved.place.origin, [x, 17.0, SOLE]);
        assert_eq!(stage.core.space.counts().skipped_primitives > 0, skips, "{value}");
    }
}

/// The wall's bounds have a radius of 2.7 m, and its origin is 7.3 m from the walker.
#[test]
fn reach_measured_to_the_origin_lets_a_walker_into_an_off_centre_wall() {
    let mut world = field();
    let wall = world.gfx(Gfx::solid([8.0, -2.0, 0.0], [10.0, 2.0, 3.0]));
    for (value, x) in [("part-origin", 19.7), ("bounds-centre", 19.3), ("none", 19.3)] {
        let mut stage = with_prop(&world, &format!("retail+reach={value}"), wall);
        let moved = stage.step(walk(outdoors([19.3, 12.0, SOLE]), [0.4, 0.0]));
        assert_near(moved.place.origin, [x, 12.0, SOLE]);
        assert_eq!(stage.core.space.counts().reach_filtered > 0, x > 19.5, "{value}");
    }
}
