//! What the reference ticks do not reach of motion tables, clips and hooks.

use floodmark_physics::{Command, Error, LimitError, Motion, ObjectId, Spawn, State, Tick, Traits};

use super::*;
use crate::support::stage::*;
use crate::support::world::{AnimationFrame, Clip, MotionTable, at, turned};

/// One frame of a clip at this rate takes one tick of `DT`, exactly.
const RATE: f32 = 8.0;
const DT: f32 = 0.125;
const PEACE: Command = Command::NON_COMBAT;
const READY: Command = Command::READY;
const SWORD: Command = Command(0x8000_003E);
const BOW: Command = Command(0x8000_003F);
const SPOT: [f32; 3] = [12.0, 12.0, 0.0];

/// Clips of two frames, in which frame f of clip c puts the part 10c + f metres up.
fn clips<const N: usize>(world: &mut WorldBuilder) -> [[Clip; 1]; N] {
    std::array::from_fn(|clip| {
        let [first, second] = [0, 1].map(|frame| [at([0.0, 0.0, (10 * clip + frame) as f32])]);
        [Clip(world.animation(&[&first, &second]), 0, -1, RATE)]
    })
}

/// A weightless slab with this table, whose placement is 99 metres up.
fn animated(mut world: WorldBuilder, table: &MotionTable, made_in: Option<Command>) -> Stage {
    let (slab, table) = (slab(&mut world, 1.0), world.table(table));
    let setup = world.setup(Setup::posed([(slab, at([0.0, 0.0, 99.0]))]).moved_by(table));
    let mut stage = Stage::new(&world, "retail");
    let state = Some(State::HAS_PHYSICS_BSP);
    stage.run(Spawn { state, motion: made_in, ..Spawn::new(PROP, setup, Some(outdoors(SPOT))) });
    stage
}

/// The part's height after each tick.
fn frames<const N: usize>(stage: &mut Stage) -> [u32; N] {
    std::array::from_fn(|_| {
        stage.tick(PROP, DT);
        stage.core.shapes(PROP)[0].origin().z as u32
    })
}

#[test]
fn with_no_direct_link_a_substate_is_reached_by_way_of_the_default() {
    // The way out keeps the old speed, and the way in takes the new one.
    for (speed, expected) in [(1.0, [11, 20, 21, 40, 41, 40]), (2.0, [11, 20, 40, 40, 40, 40])] {
        let mut world = field();
        let [ready, out, on, off_cycle, on_cycle] = clips(&mut world);
        let table = MotionTable::default()
            .cycle(PEACE, READY, &ready)
            .cycle(PEACE, Command::OFF, &off_cycle)
            .cycle(PEACE, Command::ON, &on_cycle)
            .link(PEACE, Command::OFF, READY, &out)
            .link(PEACE, READY, Command::ON, &on);
        let mut stage = animated(world, &table, Some(Command::OFF));
        stage.run(Motion { speed, ..Motion::new(PROP, Command::ON) });
        assert_eq!(frames(&mut stage), expected, "at speed {speed}");
    }
}

#[test]
fn with_no_direct_link_a_style_is_reached_by_way_of_the_default() {
    let mut world = field();
    let [peace, sword, sheathe, draw, bow] = clips(&mut world);
    let table = MotionTable::default()
        .cycle(PEACE, READY, &peace)
        .cycle(SWORD, READY, &sword)
        .cycle(BOW, READY, &bow)
        .link(SWORD, READY, PEACE, &sheathe)
        .link(PEACE, Command(0), BOW, &draw);
    let mut stage = animated(world, &table, None);
    stage.run(Motion { style: SWORD, ..Motion::new(PROP, READY) });
    assert_eq!(frames(&mut stage), [11, 10]);
    stage.run(Motion { style: BOW, ..Motion::new(PROP, READY) });
    assert_eq!(frames(&mut stage), [21, 30, 31, 40, 41, 40]);
}

#[test]
fn only_the_last_clip_of_a_cycle_loops_and_an_empty_one_leaves_the_placement() {
    let mut world = field();
    let [[first], [second]] = clips(&mut world);
    let table =
        MotionTable::default().cycle(PEACE, READY, &[first, second]).cycle(PEACE, Command::ON, &[]);
    let mut stage = animated(world, &table, None);
    assert_eq!(frames(&mut stage), [1, 10, 11, 10, 11]);
    stage.run(Motion::new(PROP, Command::ON));
    assert_eq!(frames(&mut stage), [99]);
}

#[test]
fn a_command_fails_with_no_cycle_or_from_a_substate_that_its_cycle_bars() {
    let sit = Command(0x4100_0013);
    for (from, command, expected) in
        [(READY, sit, 21), (Command::ON, sit, 11), (Command::ON, Command::OFF, 11)]
    {
        let mut world = field();
        let [ready, on, sitting] = clips(&mut world);
        let table = MotionTable::default()
            .cycle(PEACE, READY, &ready)
            .cycle(PEACE, Command::ON, &on)
            .cycle_with(0x2, PEACE, sit, &sitting);
        let mut stage = animated(world, &table, Some(from));
        stage.run(Motion::new(PROP, command));
        assert_eq!(frames(&mut stage), [expected], "{from} to {command}");
    }
}

#[test]
fn the_table_completes_a_command_of_which_only_the_low_half_was_sent() {
    let mut world = field();
    let ([ready, link, sitting], sit) = (clips(&mut world), Command(0x4100_0013));
    let table = MotionTable::default()
        .cycle(PEACE, READY, &ready)
        .cycle(PEACE, sit, &sitting)
        .link(PEACE, READY, sit, &link);
    let mut stage = animated(world, &table, None);
    let setup = stage.owner(PROP).part_array.model.id;
    stage.core.apply(Spawn::new(PROP, setup, Some(outdoors(SPOT)))).unwrap();
    stage.core.apply(Motion::new(PROP, Command(0x13))).unwrap();
    assert_eq!(frames(&mut stage), [11, 20]);
}

/// Each frame goes 0.3 m forwards and then turns a quarter to the left.
#[test]
fn root_motion_that_turns_is_composed_frame_by_frame() {
    for (rate, ends) in [
        (RATE, [[12.0, 12.3], [11.7, 12.3]]),
        (2.0 * RATE, [[11.7, 12.3], [12.0, 12.0]]),
        // Backwards, the turn is undone first.
        (-RATE, [[11.7, 12.0], [11.7, 12.3]]),
    ] {
        let mut world = field();
        let root_motion = Some(turned([0.0, 0.3, 0.0], 90.0));
        let frame = AnimationFrame { parts: vec![at([0.0; 3])], root_motion, hook: None };
        let animation = world.animation_of(&vec![frame; 8]);
        let table = world.motion_table(&[Clip(animation, 0, -1, rate)]);
        world.setups.get_mut(&ModelId::HUMAN).unwrap().motion_table = Some(table);
        let mut stage = Stage::new(&world, "retail");
        stage
            .run(Spawn { search: true, ..Spawn::new(MOVER, ModelId::HUMAN, Some(outdoors(SPOT))) });
        for [x, y] in ends {
            assert_near(stage.tick(MOVER, DT).place.origin, [x, y, SOLE]);
        }
    }
}

/// A ball of radius 1 whose first tick fires the hook to turn solid, and a human at `x`.
fn closing(bystander: Spawn, ball_bits: u32, traits: Traits) -> Stage {
    let mut world = field();
    let frame = |hook| AnimationFrame { parts: vec![at([0.0; 3])], root_motion: None, hook };
    let animation = world.animation_of(&[frame(Some((1, false))), frame(None)]);
    let table = world.motion_table(&[Clip(animation, 0, -1, RATE), Clip(animation, 1, 1, 0.0)]);
    let ball = ball(&mut world, 1.0);
    world.setups.get_mut(&ball).unwrap().motion_table = Some(table);
    let mut stage = Stage::new(&world, "retail");
    let state = Some(State(ball_bits));
    stage
        .run(Spawn { state, traits, ..Spawn::new(PROP, ball, Some(outdoors(SPOT))) })
        .run(bystander);
    stage
}

fn human(id: ObjectId, x: f32, bits: u32, traits: Traits) -> Spawn {
    let (state, place) = (Some(State::FRESH.with(State(bits), true)), outdoors([x, 12.0, SOLE]));
    Spawn { state, traits, ..Spawn::new(id, ModelId::HUMAN, Some(place)) }
}

fn is_ethereal_after_a_tick(stage: &mut Stage) -> bool {
    stage.tick(PROP, DT).state.unwrap().has(State::ETHEREAL)
}

#[test]
fn a_door_waits_for_whatever_it_would_block_once_solid() {
    let (plain, player) = (Traits::empty(), Traits::PLAYER);
    for (x, bits, door_bits, traits, waits) in [
        (10.7, 0, 0x4, plain, true),
        (10.3, 0, 0x4, plain, false),
        (10.7, 0, 0x14, plain, true),
        (10.7, 0x4, 0x4, plain, false),
        (10.7, 0x1, 0x4, plain, false),
        (10.7, 0, 0x4, player, false),
    ] {
        let mut stage = closing(human(MOVER, x, bits, traits), door_bits, traits);
        assert_eq!(
            is_ethereal_after_a_tick(&mut stage),
            waits,
            "{x} {bits} {door_bits} {traits:?}"
        );
    }
}

#[test]
fn a_state_word_turns_a_door_solid_at_once_and_it_goes_on_asking() {
    let mut stage = closing(human(MOVER, 10.7, 0, Traits::empty()), 0x4, Traits::empty());
    assert!(is_ethereal_after_a_tick(&mut stage));
    assert_eq!(stage.run(Event::State(PROP, State(0))).owner(PROP).part_array.state, State(0));
    assert!(is_ethereal_after_a_tick(&mut stage), "it still waits, and the human is still there");
    stage.run(Event::Withdraw(MOVER));
    assert!(!is_ethereal_after_a_tick(&mut stage));
}

#[test]
fn an_absurd_rate_is_refused_and_does_not_hang() {
    for rate in [1e9, -3e38, f32::NAN] {
        let mut world = field();
        let [[Clip(animation, ..)]] = clips(&mut world);
        let table = MotionTable::default().cycle(PEACE, READY, &[Clip(animation, 0, -1, rate)]);
        let refusal = animated(world, &table, None).core.perform(&Tick::new(PROP, DT).into());
        assert!(matches!(refusal, Err(Error::Limit(LimitError::AnimationTooFast))), "{rate}");
    }
}
