//! Vector and movement messages, and the fields of a create that set an object going.

use floodmark::capture::Notes;
use floodmark_physics::event::{Event, Motion, Spawn, Velocity};
use floodmark_physics::geometry::{Vec3, vec3};
use floodmark_physics::id::{Command, ObjectId};

use crate::support::bytes::bytes;
use crate::support::packets::*;

const ITEM: ObjectId = ObjectId(2);

/// What happens after a login and the creation of item 2 and creature 3.
fn after<const N: usize>(messages: [Vec<u8>; N]) -> (Vec<Event>, Notes) {
    let made = [Thing::of(2).bytes(), Thing::person(3, TOWN, [20.0, 12.0, 94.0]).bytes()];
    let (mut events, notes) = read(&Recording::of(login()).play(made).play(messages).file());
    (events.split_off(3), notes)
}

fn spawned(thing: Thing) -> Spawn {
    let Event::Spawn(spawn) = after([thing.bytes()]).0.remove(0) else { panic!("no spawn") };
    *spawn
}

#[test]
fn a_vector_needs_a_newer_stamp_and_is_not_for_the_player() {
    let push = |id, stamp| vector(id, [1.0, 2.0, 3.0], [4.0, 5.0, 6.0], stamp);
    let expected = Velocity { id: ITEM, velocity: vec3(1.0, 2.0, 3.0), omega: vec3(4.0, 5.0, 6.0) };
    assert_eq!(after([push(2, 5), push(2, 6), push(2, 6), push(PLAYER, 6)]).0, [expected.into()]);
    let early = [push(3, 6), push(4, 6), Thing::of(4).bytes()];
    assert_eq!(story(&after(early).0), "velocity 3, spawn 4@10, velocity 4");
    assert_eq!(after([bytes![0xF74E, 2, [1.0; 6], 4_u16, 6_u16]]).0, []);
}

#[test]
fn a_movement_needs_a_newer_stamp_and_no_older_control() {
    let open = |id, stamps| movement(id, stamps, forward(0x0B));
    let opens = [Event::from(Motion::new(ITEM, Command(0x4000_000B)))];
    assert_eq!(after([open(2, [5, 5]), open(2, [6, 4]), open(3, [6, 5])]).0, []);
    assert_eq!(after([open(2, [6, 4]), open(2, [6, 5]), open(2, [6, 6])]).0, opens);
    assert_eq!(after([open(2, [6, 7]), open(2, [7, 6])]).0, opens);
    let turn_to = movement(2, [6, 5], bytes![9_u8, 0_u8, 0x3D_u16, [0; 3]]);
    assert_eq!(after([turn_to, open(2, [6, 5])]).0, []);
    let both =
        bytes![0xF619, 2, 0, pose(TOWN, 11.0), [5_u16, 6, 6, 5], [6_u16, 5], 0, forward(0x0B)];
    assert_eq!(story(&after([both]).0), "position 2@11, motion 2");
}

#[test]
fn a_body_gives_its_stance_forward_command_and_speed() {
    // Stance, forward, sidestep and turn, then three speeds; and three halves with no padding.
    let full = bytes![0, 0x7F, [0x3C_u16, 0x51, 0x0F, 0x0D], 2.0, 3.0, 4.0];
    let odd = bytes![0, 0x0F, [0x3D_u16, 0x0C, 0x0F], 0.5, 0_u16];
    for (body, style, command, speed) in [
        (full, 0x8000_003C, 0x51, 2.0),
        (odd, 0x8000_003D, 0x4000_000C, 0.5),
        (bytes![0, 0], 0x8000_003D, 0x4100_0003, 1.0),
    ] {
        let expected = Motion { id: ITEM, style: Command(style), command: Command(command), speed };
        assert_eq!(after([movement(2, [6, 5], body)]).0, [expected.into()]);
    }
}

#[test]
fn a_create_carries_its_dynamics_and_a_second_one_is_merged() {
    let thing = Thing {
        body: Some(forward(0x0B)),
        friction: Some(0.5),
        elasticity: Some(0.25),
        velocity: Some([1.0, 2.0, 3.0]),
        omega: Some([4.0, 5.0, 6.0]),
        ..Thing::of(4)
    };
    let spawn = spawned(thing.clone());
    assert_eq!((spawn.velocity, spawn.omega), (vec3(1.0, 2.0, 3.0), vec3(4.0, 5.0, 6.0)));
    assert_eq!((spawn.friction, spawn.elasticity), (Some(0.5), Some(0.25)));
    assert_eq!(spawn.motion, Some(Command(0x4000_000B)));
    let again = [5, 6].map(|stamp| Thing { id: 2, stamp, ..thing.clone() }.bytes());
    assert_eq!(story(&after(again).0), "position 2@10, motion 2, state 2, velocity 2");
}

#[test]
fn absurd_values_cost_only_themselves() {
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        let (number, triple) = (Some(bad), Some([0.0, bad, 0.0]));
        let spawn = spawned(Thing {
            body: Some(bytes![0, 0x7F]),
            friction: number,
            elasticity: number,
            velocity: triple,
            omega: triple,
            ..Thing::of(4)
        });
        assert_eq!((spawn.velocity, spawn.omega), (Vec3::ZERO, Vec3::ZERO));
        assert_eq!((spawn.friction, spawn.elasticity, spawn.motion), (None, None, None));

        let pushes = [[bad; 3], [1.0; 3]].map(|omega| vector(2, [1.0; 3], omega, 6));
        let (events, notes) = after(pushes);
        assert_eq!((story(&events).as_str(), notes.remarks.len()), ("velocity 2", 1));
    }
    for speed in [0.0, -1.0, 1e9, f32::NAN] {
        assert_eq!(after([movement(2, [6, 5], bytes![0, 0x6, 0x0B_u16, speed])]).0, []);
    }
}
