//! The placement search.

use floodmark_physics::event::{Place, Position, Spawn};
use floodmark_physics::id::{ObjectId, State};

use super::*;
use crate::support::stage::*;
use crate::support::world::{Side, at};

const SPOT: [f32; 3] = [12.0, 12.0, SOLE];
const FLOOR: f32 = 10.0 + SOLE;

fn with_human(world: &WorldBuilder) -> Stage {
    let mut stage = Stage::new(world, "retail");
    stage.run(Spawn::new(MOVER, ModelId::HUMAN, None));
    stage
}

#[track_caller]
fn check(stage: &mut Stage, asked: Place, expected: Option<Place>) {
    let found = stage.core.space.find_placement(MOVER, asked);
    assert_eq!(found.map(|place| place.cell), expected.map(|place| place.cell));
    assert_near(found.unwrap_or_default().origin, expected.unwrap_or_default().origin);
}

#[test]
fn an_object_is_lifted_out_of_the_ground_or_put_down_within_its_step() {
    let (stage, height) = (&mut with_human(&field()), |z| outdoors([12.0, 12.0, z]));
    for (asked, found) in [(-0.3, SOLE), (0.5, SOLE), (1.4, SOLE), (1.6, 1.6)] {
        check(stage, height(asked), Some(height(found)));
    }
    check(stage.run(Event::State(MOVER, State::MISSILE)), height(0.5), Some(height(0.5)));
}

/// A human's rings are 4/9 m apart. The third is the first clear of the post, and has 18 points.
#[test]
fn rings_are_searched_outwards_and_clockwise_from_the_north() {
    let mut world = field();
    let [thin, post, tower] = [0.1, 0.5, 3.6].map(|radius| post(&mut world, radius));
    let (stage, spot) = (&mut with_human(&world), outdoors(SPOT));
    check(stage.spawn(PROP, post, spot), spot, Some(outdoors([12.0, 13.3333, SOLE])));
    stage.spawn(ObjectId(1), thin, outdoors([12.0, 13.4, 0.0]));
    check(stage, spot, Some(outdoors([12.8571, 13.0214, SOLE])));
    check(stage.run(Event::State(PROP, State::ETHEREAL)), spot, Some(spot));
    check(stage.spawn(PROP, tower, spot), spot, None);
}

#[test]
fn walls_push() {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let stage = &mut with_human(&world);
    let in_west_wall = within(west, [10.3, 12.0, FLOOR]);
    check(stage, in_west_wall, Some(within(west, [10.48, 12.0, FLOOR])));
    let pushed_west = Some(within(east, [21.52, 12.0, FLOOR]));
    check(stage, within(east, [21.7, 12.0, FLOOR]), pushed_west);
}

#[test]
fn the_named_cell_is_only_where_the_search_for_a_cell_starts() {
    let mut world = field();
    let [west, east] = two_rooms(&mut world);
    let (next_door, beyond) = ([19.0, 12.0, FLOOR], [200.0, 12.0, SOLE]);
    let search = |origin| Spawn {
        search: true,
        ..Spawn::new(MOVER, ModelId::HUMAN, Some(within(west, origin)))
    };
    let stage = &mut with_human(&world);
    check(stage, within(TOWN.cell(1), beyond), Some(outdoors(beyond)));
    assert_eq!(stage.run(search(next_door)).cells(MOVER), [east.0]);
    assert_eq!(stage.run(search(beyond)).cells(MOVER), [0; 0], "it waits outside the world");

    world.exit(east, Side::East).house(at([16.0, 13.0, 10.0]), &[east]);
    assert_eq!(with_human(&world).run(search(beyond)).cells(MOVER), [0xAAB4_0001]);
}

#[test]
fn a_search_writes_its_footing_back_and_a_failed_one_changes_nothing() {
    let mut world = field();
    let (tower, taken) = (post(&mut world, 5.0), outdoors([36.0, 12.0, 0.0]));
    let search = |place| {
        Event::Position(Position {
            id: MOVER,
            place,
            rotation: None,
            placement: None,
            search: true,
        })
    };
    let mut stage = with_human(&world);
    stage.spawn(PROP, tower, taken).run(search(outdoors([12.0, 12.0, 1.0]))).run(search(taken));
    assert_near(stage.owner(MOVER).frame.origin, SPOT);
    assert!(stage.owner(MOVER).contact_state.on_walkable);
    assert_eq!(stage.cells(MOVER), [0xA9B4_0001]);

    stage.run(Spawn { search: true, ..Spawn::new(MOVER, ModelId::HUMAN, Some(taken)) });
    assert_eq!((stage.owner(MOVER).place(), stage.cells(MOVER)), (None, vec![]));
}
