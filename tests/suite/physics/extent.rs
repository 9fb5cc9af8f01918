//! The cells that collision geometry reaches, whatever the flood says.

use floodmark_physics::event::Spawn;
use floodmark_physics::id::CellId;

use super::{ball, field, post, slab, two_rooms};
use crate::support::stage::{PROP, Stage, outdoors, within};
use crate::support::world::{Side, TOWN, turned};

fn reached(stage: &Stage) -> Vec<u32> {
    stage.core.space.cells_reached(PROP.into()).iter().map(|cell| cell.0).collect()
}

#[test]
fn round_and_turned_shapes_miss_the_corner_that_their_boxes_reach() {
    let mut world = field();
    let (ball, post, slab) = (ball(&mut world, 1.0), post(&mut world, 1.0), slab(&mut world, 5.0));
    let mut stage = Stage::new(&world, "retail");
    for model in [ball, post] {
        // The corner at (24, 24) is 1.13 m away, and then 0.99 m.
        stage.spawn(PROP, model, outdoors([23.2, 23.2, 0.0]));
        assert_eq!(reached(&stage), [0xA9B4_0001, 0xA9B4_0002, 0xA9B4_0009]);
        stage.put(PROP, outdoors([23.3, 23.3, 0.0]));
        assert!(stage.core.space.geometry_reaches(PROP.into(), CellId(0xA9B4_000A)));
    }
    let rotation = turned([0.0; 3], -45.0).rotation();
    stage.run(Spawn { rotation, ..Spawn::new(PROP, slab, Some(outdoors([23.0, 23.0, 0.0]))) });
    assert_eq!(reached(&stage), [0xA9B4_0001, 0xA9B4_0002, 0xA9B4_0009]);
    assert_eq!(stage.cells(PROP).len(), 4);
}

#[test]
fn scale_counts_although_retail_floods_without_it() {
    let mut world = field();
    let post = post(&mut world, 1.0);
    let mut stage = Stage::new(&world, "retail");
    stage.run(Spawn { scale: 3.0, ..Spawn::new(PROP, post, Some(outdoors([190.0, 12.0, 0.0]))) });
    assert_eq!(stage.cells(PROP), [0xA9B4_0039]);
    assert_eq!(reached(&stage), [0xA9B4_0039, 0xAAB4_0001]);
}

#[test]
fn only_what_leaves_every_room_reaches_the_land() {
    let mut world = field();
    let slab = slab(&mut world, 2.0);
    let [west, east] = two_rooms(&mut world);
    world.exit(east, Side::East);
    let mut stage = Stage::new(&world, "retail");
    for (cell, x, expected) in [
        (west, 13.0, vec![west.0]),
        (west, 15.0, vec![west.0, east.0]),
        (east, 21.0, vec![TOWN.cell(1).0, east.0]),
    ] {
        stage.spawn(PROP, slab, within(cell, [x, 13.0, 10.0]));
        assert_eq!(reached(&stage), expected, "at x = {x}");
    }
}
