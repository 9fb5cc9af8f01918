//! What each event does to an owner's shapes, cells and rows.

use floodmark_physics::Change::{self, Cells, Gone, Shapes};
use floodmark_physics::event::Spawn;
use floodmark_physics::id::{ObjectId, State};

use super::*;
use crate::support::stage::*;
use crate::support::world::{Side, at};

/// Asserts the cells of [`PROP`], and what has changed since the last check.
#[track_caller]
fn check(stage: &mut Stage, cells: &[u32], changes: &[fn(OwnerKey) -> Change]) {
    assert_eq!(stage.cells(PROP), cells);
    let expected: Vec<_> = changes.iter().map(|change| change(PROP.into())).collect();
    assert_eq!(stage.core.space.changes(), expected);
    stage.core.space.forget_changes();
}

#[test]
fn an_object_from_spawn_to_despawn() {
    let mut world = field();
    let (narrow, wide, ball) =
        (slab(&mut world, 1.0), slab(&mut world, 15.0), ball(&mut world, 1.0));
    let (here, there) = (outdoors([12.0, 12.0, 0.0]), outdoors([36.0, 12.0, 0.0]));
    let three = [0xA9B4_0009, 0xA9B4_0001, 0xA9B4_0011];
    let stage = &mut Stage::new(&world, "retail");

    check(stage.run(Spawn::new(PROP, narrow, None)), &[], &[Shapes, Cells]);
    check(stage.put(PROP, here), &[0xA9B4_0001], &[Cells]);
    check(stage.put(PROP, here), &[0xA9B4_0001], &[]);
    check(stage.put(PROP, there), &[0xA9B4_0009], &[Cells]);
    check(stage.run(swap(wide)), &[0xA9B4_0009], &[Shapes]);
    check(
        stage.run(Event::State(PROP, State::HAS_PHYSICS_BSP.with(State::ETHEREAL, true))),
        &[0xA9B4_0009],
        &[],
    );
    check(stage.put(PROP, there), &three, &[Cells]);
    check(stage.run(Event::Withdraw(PROP)), &[], &[Cells]);
    check(stage.put(PROP, there), &three, &[Cells]);
    check(stage.run(Event::Appearance(PROP, Vec::new())), &three, &[Shapes]);
    check(stage.spawn(PROP, ball, here), &[0xA9B4_0001], &[Shapes, Cells]);
    assert_eq!(stage.core.space.listed_in(there.cell).count(), 0);
    check(stage.run(Event::Despawn(PROP)), &[], &[Gone]);
    check(stage.put(PROP, here), &[], &[]);
}

#[test]
fn a_row_leaves_by_a_swap_with_the_last_and_joins_at_the_end() {
    let mut world = field();
    let (slab, other, place) = (slab(&mut world, 1.0), slab(&mut world, 2.0), outdoors([12.0; 3]));
    let [a, b, c, d] = [ObjectId(1), PROP, ObjectId(3), ObjectId(4)];
    for (rules, _) in floodmark_physics::Rules::SETS {
        // ACE keeps the others in order, and meets the newest first.
        let rows = match rules {
            "ace" => [vec![d, c, b, a], vec![d, c, b], vec![d, c, b], vec![c, d, b]],
            _ => [vec![a, b, c, d], vec![d, b, c], vec![c, b, d], vec![d, b, c]],
        };
        let stage = &mut Stage::new(&world, rules);
        let check = |stage: &mut Stage, ids: &[ObjectId]| {
            let listed: Vec<_> = stage.core.space.listed_in(place.cell).collect();
            assert_eq!(listed, Vec::from_iter(ids.iter().map(|&id| id.into())), "{rules}");
        };
        for id in [a, b, c, d] {
            stage.spawn(id, slab, place);
        }
        check(stage.run(Event::State(b, State::ETHEREAL)).run(swap(other)), &rows[0]);
        check(stage.run(Event::Despawn(a)), &rows[1]);
        check(stage.put(d, place), &rows[2]);
        check(stage.spawn(c, slab, place), &rows[3]);
    }
}

/// A slab that reaches over the east border of [`TOWN`], and into a porch there.
#[test]
fn a_straddling_owner_follows_its_neighbour_in_and_out() {
    let mut world = field();
    let (slab, spot) = (slab(&mut world, 5.0), [190.0, 12.0, 0.0]);
    let porch = world.room(EAST, [1.0, 10.0, 0.0], [5.0, 14.0, 3.0]);
    world.exit(porch, Side::West).house(at([3.0, 12.0, 0.0]), &[porch]);
    world.land(TOWN).object(slab, at(spot));
    let (own, next) = (0xA9B4_0039, 0xAAB4_0001);
    let mut stage = Stage::empty(world.archive(), "retail");
    stage.run(Event::Load(TOWN)).spawn(PROP, slab, outdoors(spot));
    for (event, cells) in [
        (Event::Load(TOWN), &[own, next][..]),
        (Event::Load(EAST), &[own, next, porch.0]),
        (Event::Unload(EAST), &[own]),
        (Event::Load(EAST), &[own, next, porch.0]),
        (Event::Unload(TOWN), &[]),
        (Event::Load(TOWN), &[own, next, porch.0]),
    ] {
        stage.run(event.clone());
        assert_eq!([stage.cells(PROP), stage.cells(FIRST_OBJECT)], [cells; 2], "{event:?}");
        assert_eq!(stage.core.space.owner(FIRST_OBJECT).is_none(), cells.is_empty());
    }
}

#[test]
fn an_owner_that_met_a_landblock_only_as_its_anchor_is_flooded_when_that_loads() {
    let mut world = field();
    let part = slab(&mut world, 1.0);
    let setup = world.setup(Setup::posed([(part, at([10.0, 0.0, 0.0]))]));
    let both = [0xA9B4_0039, 0xAAB4_0001];
    for (rules, before) in [("retail", &both[..1]), ("openac", &both)] {
        let mut stage = Stage::empty(world.archive(), rules);
        stage.run(Event::Load(TOWN)).spawn(PROP, setup, outdoors([190.0, 12.0, 0.0]));
        assert_eq!(stage.cells(PROP), before, "{rules}");
        assert_eq!(stage.run(Event::Load(EAST)).cells(PROP), both, "{rules}");
    }
}

#[test]
fn a_seed_that_is_not_loaded_floods_only_in_acdream() {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let ball = ball(&mut world, 0.6);
    let (inside, outside) = (within(west, [15.8, 12.0, 10.0]), outdoors([23.8, 12.0, 0.0]));
    let land = [0xA9B4_0001, 0xA9B4_0009];
    for (rules, place, before, after) in [
        ("retail", inside, &[][..], [west.0, east.0]),
        ("retail", outside, &[], land),
        ("retail+walk=acdream", inside, &[west.0], [west.0, east.0]),
        ("retail+walk=acdream", outside, &land, land),
    ] {
        let mut stage = Stage::empty(world.archive(), rules);
        assert_eq!(stage.spawn(PROP, ball, place).cells(PROP), before, "{rules}");
        assert_eq!(stage.run(Event::Load(TOWN)).cells(PROP), after, "{rules}");
    }
}

#[test]
fn a_load_does_not_bring_back_what_was_withdrawn() {
    let mut world = field();
    let ball = ball(&mut world, 0.6);
    let mut stage = Stage::new(&world, "retail");
    stage.spawn(PROP, ball, outdoors([12.0; 3])).run(Event::Unload(TOWN));
    assert_eq!(stage.run(Event::Withdraw(PROP)).run(Event::Load(TOWN)).cells(PROP), [0; 0]);
}
