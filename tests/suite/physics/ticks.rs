//! What the reference ticks do not reach of flights and the write-back.

use floodmark_physics::{
    Command, Error, Motion, Move, Position, Rules, Simulation, Spawn, State, Tick, Vec3, Velocity,
    World,
};

use super::*;
use crate::support::stage::*;

const FLYING: State = State(0x340);

fn human(state: State, origin: [f32; 3]) -> Spawn {
    Spawn { state: Some(state), ..Spawn::new(MOVER, ModelId::HUMAN, Some(outdoors(origin))) }
}

#[test]
fn a_tick_goes_on_with_the_velocity_of_the_last_move() {
    let mut stage = Stage::new(&field(), "retail");
    stage.run(human(State::FRESH, [12.0, 12.0, 5.0]));
    let velocity = Vec3::new(2.0, 0.0, 1.0);
    stage.step(Move { velocity, ..Move::new(MOVER, Vec3::new(12.2, 12.0, 5.1)) });
    // 1 m/s up for 0.1 s, less 9.8 / 2 × 0.01.
    let ticked = stage.tick(MOVER, 0.1);
    assert_near(ticked.place.origin, [12.4, 12.0, 5.151]);
    assert_near(ticked.velocity.unwrap(), [2.0, 0.0, 0.02]);
}

#[test]
fn an_object_that_flies_out_of_the_loaded_cells_sleeps_until_they_load() {
    let mut stage = Stage::empty(field().archive(), "retail");
    let velocity = Vec3::new(10.0, 0.0, 0.0);
    stage.run(Event::Load(TOWN)).run(Spawn { velocity, ..human(State(0), [191.5, 12.0, 5.0]) });
    for _ in 0..2 {
        let ticked = stage.tick(MOVER, 0.1);
        assert_eq!((ticked.place.cell, stage.cells(MOVER)), (EAST.cell(1), vec![]));
        assert_near(ticked.place.origin, [0.5, 12.0, 5.0]);
    }
    assert_eq!(stage.run(Event::Load(EAST)).cells(MOVER), [EAST.cell(1).0]);
    assert_near(stage.tick(MOVER, 0.1).place.origin, [0.5, 12.0, 5.0]);
    stage.run(Velocity::new(MOVER, velocity));
    assert_near(stage.tick(MOVER, 0.1).place.origin, [1.5, 12.0, 5.0]);
}

#[test]
fn the_environment_is_not_reported_again_while_a_missile_still_touches_it() {
    let mut stage = Stage::new(&field(), "retail");
    stage.run(human(FLYING, [12.0, 12.0, 5.0]));
    let mut stays_a_missile = |height: f32| {
        stage.run(Event::State(MOVER, FLYING));
        stage.step(fly(outdoors([12.0, 12.0, height]), [12.0, 12.0, height - 0.2]));
        stage.owner(MOVER).part_array.state == FLYING
    };
    assert_eq!([0.1, 0.1, 5.0, 0.1].map(&mut stays_a_missile), [false, true, true, false]);
}

#[test]
fn a_failed_move_changes_nothing_and_not_the_order_of_a_cells_owners() {
    let mut stage = Stage::new(&field(), "retail");
    let place = outdoors([12.0, 12.0, SOLE]);
    stage.run(human(State::FRESH, place.origin.into())).spawn(
        PROP,
        ModelId::HUMAN,
        outdoors([5.0, 5.0, SOLE]),
    );
    let before = (stage.owner(MOVER).frame, stage.owner(MOVER).dynamics);
    let too_short = Move {
        rotation: Some(floodmark_physics::Rotation::facing(90.0, 0.0)),
        velocity: Vec3::X,
        ..Move::new(MOVER, place.origin + Vec3::X * 1e-4)
    };
    assert!(!stage.step(too_short).ok);
    assert_eq!((stage.owner(MOVER).frame, stage.owner(MOVER).dynamics), before);
    assert_eq!(Vec::from_iter(stage.core.owners_in(place.cell)), [MOVER.into(), PROP.into()]);
    assert!(stage.step(Move::new(MOVER, place.origin + Vec3::X * 0.1)).ok);
    assert_eq!(Vec::from_iter(stage.core.owners_in(place.cell)), [PROP.into(), MOVER.into()]);
}

#[test]
fn a_failed_placement_clears_the_stall_count_and_nothing_else() {
    let mut world = field();
    let boulder = ball(&mut world, 8.0);
    let mut stage = Stage::new(&world, "retail");
    stage.spawn(PROP, boulder, outdoors([12.0, 12.0, -7.0]));
    let mut stalled = fly(outdoors([60.0, 12.0, 5.0]), [60.0001, 12.0, 5.0]);
    stalled.from.as_mut().unwrap().footing.stall = 2;
    assert!(!stage.step(stalled).ok);
    assert_eq!(stage.owner(MOVER).contact_state.stall, 2);
    stage.run(Position { search: true, ..Position::new(MOVER, outdoors([12.0, 12.0, SOLE])) });
    assert_eq!(stage.owner(MOVER).contact_state.stall, 0);
    assert_near(stage.owner(MOVER).frame.origin, [60.0, 12.0, 5.0]);
}

#[test]
fn a_value_out_of_range_is_refused_by_name() {
    let world = World::sample();
    let spawn = || Spawn::new(MOVER, ModelId::HUMAN, None);
    let motion = Motion::new(MOVER, Command::ON);
    let cases: [(Event, &str); 10] = [
        (Tick::new(MOVER, 0.0).into(), "`dt`"),
        (Tick::new(MOVER, 0.21).into(), "`dt`"),
        (Tick::new(MOVER, f32::NAN).into(), "`dt`"),
        (Motion { speed: 0.0, ..motion }.into(), "`speed`"),
        (Motion { speed: 1e30, ..motion }.into(), "`speed`"),
        (Motion::new(MOVER, Command::NON_COMBAT).into(), "not a substate"),
        (Velocity::new(MOVER, Vec3::splat(1e30)).into(), "`velocity`"),
        (Velocity { omega: Vec3::NAN, ..Velocity::new(MOVER, Vec3::X) }.into(), "`omega`"),
        (Spawn { velocity: Vec3::INFINITY, ..spawn() }.into(), "`velocity`"),
        (Spawn { elasticity: Some(f32::NAN), ..spawn() }.into(), "`elasticity`"),
    ];
    for (event, name) in cases {
        let refusal = Simulation::new(&world, Rules::RETAIL).apply(event).unwrap_err();
        assert!(
            matches!(refusal, Error::Invalid(_)) && refusal.to_string().contains(name),
            "{refusal}"
        );
    }
}
