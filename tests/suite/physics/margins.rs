//! Where a flood's tests tip over, and the margins that a watcher is told.

use floodmark_physics::event::{Place, Spawn};
use floodmark_physics::geometry::{EPSILON, Sphere, Vec3};
use floodmark_physics::watch::{Decision, Test, Watcher};
use floodmark_physics::{Rules, Simulation};

use super::*;
use crate::support::stage::*;
use crate::support::world::{Side, at};

#[derive(Default)]
struct Decisions(Vec<Decision>);

impl Watcher for Decisions {
    fn decided(&mut self, decision: Decision) {
        self.0.push(decision);
    }
}

/// One kind of decision in a retail flood, which must list the same cells as when unwatched.
fn decisions(world: &WorldBuilder, model: ModelId, place: Place, test: Test) -> Vec<Decision> {
    let mut plain = Stage::new(world, "retail");
    let mut core = Simulation::watched(plain.world, Rules::RETAIL, Decisions::default());
    let events =
        world
            .lands
            .keys()
            .map(|&id| Event::Load(id))
            .chain([Spawn::new(PROP, model, Some(place)).into()]);
    events.for_each(|event| drop(core.perform(&event).unwrap()));
    let cells: Vec<_> = core.space.cells(PROP.into()).map(|cell| cell.0).collect();
    assert_eq!(cells, plain.spawn(PROP, model, place).cells(PROP));
    core.space.watcher.0.into_iter().filter(|decision| decision.test == test).collect()
}

#[track_caller]
fn check(decisions: &[Decision], cell: u32, volume: usize, margin: f32) {
    let decision = decisions.iter().find(|decision| decision.to == Some(CellId(cell))).unwrap();
    assert!((decision.margin.unwrap() - margin).abs() < 1e-4, "{decision:?}");
    assert_eq!((decision.volume, decision.passed), (Some(volume), margin > 0.0), "{decision:?}");
}

#[test]
fn the_rectangle_tells_of_its_cells_and_of_the_ring_around_them() {
    let mut world = field();
    let parts = [trinket(&mut world), slab(&mut world, 5.0)];
    let setup = world.setup(Setup::of(parts));
    // The slab spans x 39 to 49 and y 33 to 35.
    let told = decisions(&world, setup, outdoors([44.0, 34.0, 0.0]), Test::Rectangle);
    assert_eq!(told.len(), 4 * 3);
    for (low, margin) in
        [(0x0A, 9.0), (0x12, 1.0), (0x02, -15.0), (0x1A, -23.0), (0x09, -9.0), (0x0B, -13.0)]
    {
        check(&told, 0xA9B4_0000 | low, 1, margin);
    }
    check(
        &decisions(&world, setup, outdoors([7.0, 12.0, 0.0]), Test::Rectangle),
        0xA8B4_0039,
        1,
        -2.0,
    );
}

#[test]
fn a_sphere_tells_of_each_border_and_of_the_next_room() {
    let mut world = field();
    let (ball, [west, east]) = (ball(&mut world, 0.5), two_rooms(&mut world));
    let told = decisions(&world, ball, outdoors([40.0, 34.0, 0.0]), Test::Border);
    for (low, margin) in [(0x12, -7.5), (0x02, -15.5), (0x09, -9.5), (0x0B, -13.5)] {
        check(&told, 0xA9B4_0000 | low, 0, margin);
    }
    // The rooms meet at x = 16, and a sphere is padded by a centimetre.
    for (x, margin) in [(15.8, 0.31), (15.0, -0.49)] {
        check(
            &decisions(&world, ball, within(west, [x, 13.0, 10.5]), Test::CellBounds),
            east.0,
            0,
            margin,
        );
    }
}

#[test]
fn gate_and_box_may_each_stop_one_epsilon_short_of_an_exit() {
    // How far east the gate sphere and the box reach, and whether retail and acdream go outdoors.
    for (gate, east, expected) in [
        (-EPSILON, 1.0, [true, false]),
        (-0.5 * EPSILON, 1.0, [true, true]),
        (-1.5 * EPSILON, 1.0, [false, false]),
        (1.0, -EPSILON, [true, true]),
        (1.0, -1.5 * EPSILON, [false, false]),
    ] {
        let mut world = field();
        let room = world.room(TOWN, [-6.0, -3.0, 0.0], [0.0, 3.0, 3.0]);
        world.exit(room, Side::East);
        let mut part = Gfx::solid([-2.0, -1.0, 0.0], [east, 1.0, 1.0]);
        part.bounds = Sphere { centre: Vec3::X * (gate - 1.0), radius: 1.0 };
        let part = world.gfx(part);
        let goes_out = |rules| {
            Stage::new(&world, rules).spawn(PROP, part, within(room, Vec3::ZERO)).cells(PROP).len()
                > 1
        };
        assert_eq!(["retail", "retail+walk=acdream"].map(goes_out), expected, "{gate} {east}");
    }
}

#[test]
fn from_an_unloaded_seed_acdream_lists_land_cells_and_enters_no_building() {
    let mut world = field();
    let room = world.room(EAST, [0.0, 10.0, 0.0], [6.0, 16.0, 3.0]);
    world.exit(room, Side::West).house(at([3.0, 13.0, 0.0]), &[room]);
    let ball = ball(&mut world, 1.0);
    let mut stage = Stage::empty(world.archive(), "acdream-b52967de");
    stage.run(Event::Load(EAST)).spawn(PROP, ball, outdoors([191.5, 13.0, 0.0]));
    assert_eq!(stage.cells(PROP), [0xA9B4_0039, 0xAAB4_0001]);
    assert_eq!(stage.run(Event::Load(TOWN)).cells(PROP), [0xA9B4_0039, 0xAAB4_0001, room.0]);
}

#[test]
fn a_sphere_that_ends_exactly_on_a_border_stays_on_its_side() {
    let mut world = field();
    let ball = ball(&mut world, 0.5);
    for (x, y, other) in [(47.5, 24.1, 0xA9B4_0009), (24.1, 47.5, 0xA9B4_0002)] {
        let mut stage = Stage::new(&world, "retail");
        assert_eq!(
            stage.spawn(PROP, ball, outdoors([x, y, 0.0])).cells(PROP),
            [0xA9B4_000A, other]
        );
    }
}

#[test]
fn a_sphere_may_stop_short_of_either_exit_by_less_than_one_epsilon() {
    let mut world = field();
    let room = world.room(TOWN, [0.0, 0.0, 0.0], [6.0, 6.0, 3.0]);
    world.exit(room, Side::East).exit(room, Side::West);
    let ball = ball(&mut world, 0.5);
    for (short, goes_out) in [(0.5 * EPSILON, true), (1.5 * EPSILON, false)] {
        for x in [0.5 + short, 5.5 - short] {
            let mut stage = Stage::new(&world, "retail");
            let cells = stage.spawn(PROP, ball, within(room, [x, 3.0, 1.0])).cells(PROP);
            assert_eq!(cells.len() > 1, goes_out, "{x}");
        }
    }
}
