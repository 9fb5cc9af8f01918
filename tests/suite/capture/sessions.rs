//! Which messages the client obeys, what it forgets, and the walks derived for it.

use floodmark::capture::{Notes, Options, Private};
use floodmark_physics::event::{Event, Move, Traits};
use floodmark_physics::id::ModelId;

use crate::support::bytes::bytes;
use crate::support::packets::*;

/// What happens after a login and the creation of object 2.
#[track_caller]
fn check<const N: usize>(messages: [Vec<u8>; N], expected: &str) {
    let events = read(&Recording::of(login()).play([create(2)]).play(messages).file()).0;
    assert_eq!(story(&events[2..]), expected);
}

fn hold(parent: u32, child: u32, stamp: u16) -> Vec<u8> {
    bytes![0xF749, parent, child, 1, 1, 5_u16, stamp]
}

#[test]
fn stamps_must_be_newer_and_wrap() {
    check([state(2, 5, 5), state(2, 5, 4), state(2, 5, 0x8005), state(2, 4, 6)], "");
    check([0x8004, 0xFFFF, 0].map(|stamp| state(2, 5, stamp)), "state 2, state 2, state 2");
    check([5_u16, 6, 6].map(|stamp| bytes![0xF625, 2, 0x11, 5_u16, stamp]), "appearance 2");
}

#[test]
fn messages_wait_for_their_object() {
    check([state(3, 5, 6), delete(3), create(3)], "spawn 3@10, state 3, despawn 3");
    let next = Create { instance: 6, ..Create::of(2) };
    check([state(2, 6, 6), next.bytes()], "spawn 2@10, state 2");
    check([hold(3, 4, 6), create(3), create(4)], "spawn 3@10, spawn 4@10, withdraw 4");
    let held = Create { parent: Some(3), ..Create::of(4) };
    check([held.bytes(), state(4, 5, 6), create(3)], "spawn 3@10, spawn 4, state 4");
}

#[test]
fn a_second_create_is_dropped_merged_or_built() {
    let moved = Create { x: 11.0, stamp: 6, ..Create::of(2) };
    check([create(2), Create { instance: 4, ..moved }.bytes()], "");
    check([moved.bytes()], "appearance 2, position 2@11, state 2");
    check([Create { cell: 0, ..moved }.bytes()], "appearance 2, withdraw 2, state 2");
    check([Create { parent: Some(PLAYER), ..moved }.bytes()], "appearance 2, withdraw 2, state 2");
    check([Create { opcode: 0xF7DB, instance: 4, ..moved }.bytes()], "spawn 2@11");
    check([delete(2), Create { instance: 4, ..moved }.bytes()], "despawn 2, spawn 2@11");
    check([delete(PLAYER), bytes![0x24, 2]], "despawn 2");
}

#[test]
fn positions_follow_contact_and_teleports() {
    let at = |contact, stamps| position(2, 11.0, contact, stamps);
    check([at(false, [6, 5, 5]), at(true, [6, 5, 5])], "");
    check([at(true, [6, 4, 5]), at(true, [6, 5, 5])], "position 2@11");
    check([at(false, [6, 6, 5])], "position 2@11");
    check([hold(PLAYER, 2, 5)], "");
    check([bytes![0xF74A, 2, 5_u16, 6_u16], at(false, [7, 5, 5])], "withdraw 2, position 2@11");
    let player = |stamps| position(PLAYER, 11.0, true, stamps);
    check([player([6, 5, 5]), player([7, 4, 6]), player([8, 5, 6])], "");
    check([player([6, 6, 5])], "position 1@11");
    check([player([1, 5, 6]), player([2, 6, 6])], "position 1@11, position 1@11");
}

#[test]
fn what_is_left_behind_goes_after_25_seconds() {
    let after = |seconds, far: u32| {
        let mut recording = Recording::of(login());
        recording.play([create(2), Create { parent: Some(2), ..Create::of(3) }.bytes()]);
        recording.play([state(4, 5, 6), report(far, 1.0, false)]).wait(seconds);
        recording.play([report(TOWN, 2.0, false), create(4)]).wait(100).play([create(4)]);
        story(&read(&recording.file()).0[4..])
    };
    assert_eq!(after(24, 0xABB4_0001), "position 1@2, spawn 4@10, state 4");
    assert_eq!(after(26, 0xABB4_0001), "despawn 2, despawn 3, position 1@2, spawn 4@10");
    assert_eq!(after(26, 0xAAB5_0001), "position 1@2, spawn 4@10");
}

#[test]
fn a_late_start_assumes_a_human_and_counts_the_rest() {
    for giveaway in [bytes![0xF7B0, PLAYER, 1], position(PLAYER, 3.0, true, [9, 5, 5])] {
        let early = [report(TOWN, 3.0, true), state(PLAYER, 5, 1), state(2, 5, 1)];
        let (events, notes) = read(&Recording::of(early).wait(60).play([giveaway]).file());
        assert_eq!(story(&events), "spawn 1, position 1@3, state 1");
        assert!(matches!(&events[0], Event::Spawn(spawn) if spawn.setup == ModelId::HUMAN));
        assert_eq!((notes.mid_session, notes.passed_over), (true, 1));
        assert!(notes.remarks[0].contains("assumed"));
    }
    let (events, notes) = read(&Recording::of(login()).file());
    assert_eq!(notes, Notes { private: Some(Private::Packets), ..Notes::default() });
    let traits = Traits::CREATURE | Traits::PLAYER | Traits::PK;
    assert!(matches!(&events[0], Event::Spawn(spawn) if spawn.traits == traits));
}

fn steps<const N: usize>(messages: [Vec<u8>; N], walk: bool) -> Vec<Move> {
    let file = Recording::of(login()).play(messages).file();
    let (events, _) = read_with(&file, &Options { walk, ..Options::default() }).unwrap();
    assert!(matches!(events.last(), Some(Event::Position(_))));
    let step = |event| if let Event::Move(step) = event { Some(*step) } else { None };
    events.into_iter().filter_map(step).collect()
}

#[test]
fn a_walk_joins_two_nearby_grounded_reports() {
    let at = |x| report(TOWN, x, true);
    let walk = steps([at(10.0), at(11.0)], true);
    let line: Vec<_> = walk.iter().map(|step| (step.target.x, step.target.z)).collect();
    assert_eq!(line, [(10.0, 93.9), (10.25, 94.0), (10.5, 94.0), (10.75, 94.0), (11.0, 94.0)]);
    assert!(walk.iter().all(|step| step.derived && step.from.is_none()));
    assert_eq!(steps([at(10.0), at(11.0)], false), []);
    assert_eq!(steps([at(10.0), at(10.0), at(40.0), report(TOWN, 41.0, false)], true), []);
    assert_eq!(steps([at(10.0), bytes![0xF751, 6], at(11.0)], true), []);
}

#[test]
fn a_walk_over_a_border_says_where_it_starts() {
    let walk = steps([report(0xA9B4_0039, 187.0, true), report(0xAAB4_0001, 5.0, true)], true);
    let mut x = 187.0;
    for step in &walk {
        let start = step.from.map_or(x, |from| from.place.origin.x);
        assert!((step.target.x - start).abs() < 0.3, "{step:?}");
        assert!(step.from.is_some() || (1.0..191.0).contains(&start), "{step:?}");
        x = step.target.x;
    }
    assert_eq!(x, 5.0);
    assert_eq!(walk.iter().rev().find_map(|step| step.from).unwrap().place.cell.0, 0xAAB4_0001);
}
