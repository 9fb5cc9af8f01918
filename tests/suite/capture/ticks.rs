//! Which objects of a packet capture get derived ticks, and when.

use std::collections::BTreeMap;

use floodmark::capture::{self, Item, Options};
use floodmark_physics::event::Event;

use crate::support::bytes::bytes;
use crate::support::packets::*;

fn timed(recording: &Recording) -> Vec<(f64, Event)> {
    let mut events = Vec::new();
    capture::read_from(&recording.file()[..], &Options::default(), &mut |item| {
        if let Item::Event(entry) = item {
            events.push((entry.time.unwrap(), entry.event));
        }
        Ok(())
    })
    .unwrap();
    events
}

/// The time and `dt` of each tick.
fn ticks(recording: &Recording) -> Vec<(f64, f32)> {
    let tick = |(time, event)| match event {
        Event::Tick(tick) if tick.derived => Some((time, tick.dt)),
        _ => None,
    };
    timed(recording).into_iter().filter_map(tick).collect()
}

fn arrow(id: u32) -> Thing {
    Thing { state: 0x748, velocity: Some([20.0, 0.0, 0.0]), ..Thing::of(id) }
}

fn loot(id: u32) -> Thing {
    Thing { state: 0x414, ..Thing::of(id) }
}

/// 40 m from the player of [`login`].
fn door(id: u32) -> Thing {
    let origin = [50.0, 12.0, 94.0];
    Thing { state: 0x1_0008, motion_table: Some(0x0900_0001), origin, ..Thing::of(id) }
}

/// How many ticks follow a create, and the messages of one second later.
fn count(thing: Thing, later: &[Vec<u8>]) -> usize {
    let mut recording = Recording::of(login());
    recording.play([thing.bytes()]).wait(1).play(later.to_vec()).wait(3600).play([idle()]);
    ticks(&recording).len()
}

#[test]
fn only_what_would_move_is_ticked() {
    assert_eq!(count(arrow(2), &[]), 150);
    assert_eq!(count(Thing { omega: Some([0.0, 0.0, 1.0]), ..Thing::of(2) }, &[]), 150);
    assert_eq!(count(loot(2), &[]), 60);
    assert_eq!(count(loot(0x7A9B_4001), &[]), 60);
    assert_eq!(count(Thing::of(2), &[vector(2, [1.0; 3], [0.0; 3], 6)]), 150);
    for still in [
        Thing::of(2),
        door(2),
        Thing { cell: 0, ..arrow(2) },
        Thing { item_type: 0x10, ..arrow(2) },
        Thing { flags: 0x14, ..arrow(0x7A9B_4001) },
        Thing { state: 0x749, ..arrow(2) },
        Thing { state: 0x100_0748, ..arrow(2) },
    ] {
        assert_eq!(count(still, &[]), 0);
    }
    let file = Recording::of([arrow(2).bytes()]).wait(9).play([idle()]).file();
    let options = Options { walk: false, ..Options::default() };
    assert_eq!(story(&read_with(&file, &options).unwrap().0), "spawn 2@10");
}

#[test]
fn a_flight_lasts_until_the_next_position_or_the_end() {
    let picked_up = bytes![0xF74A, 2, 5_u16, 6_u16];
    assert_eq!(count(arrow(2), &[delete(2)]), 30);
    assert_eq!(count(arrow(2), &[position(2, 30.0, true, [6, 5, 5])]), 30);
    assert_eq!(count(loot(2), &[position(2, 10.0, true, [6, 5, 5])]), 30);
    assert_eq!(count(arrow(2), &[position(2, 30.0, false, [6, 5, 5])]), 150);
    assert_eq!(count(arrow(2), std::slice::from_ref(&picked_up)), 30);
    assert_eq!(count(arrow(2), &[bytes![0xF653]]), 30);
    let stopped = [bytes![0xF74B, 2, 0x14, 5_u16, 6_u16], vector(2, [0.0; 3], [0.0; 3], 6)];
    assert_eq!(count(arrow(2), &stopped), 30);
    assert_eq!(count(loot(2), &[picked_up, position(2, 11.0, true, [7, 5, 5])]), 30 + 60);
}

#[test]
fn a_swing_lasts_longer_when_slow_or_queued_and_outlasts_a_position() {
    let at_speed = |stamp, speed: f32| movement(2, [stamp, 5], bytes![0, 6, 0x0B_u16, speed]);
    assert_eq!(count(door(2), &[at_speed(6, 1.0), position(2, 51.0, true, [6, 5, 5])]), 120);
    assert_eq!(count(door(2), &[at_speed(6, 0.5)]), 240);
    assert_eq!(count(door(2), &[at_speed(6, 1.0), at_speed(7, 2.0)]), 180);
    assert_eq!(count(door(2), &[at_speed(6, 1.0), at_speed(7, 1e-30)]), 360);
    assert_eq!(count(Thing { motion_table: None, ..door(2) }, &[at_speed(6, 1.0)]), 0);
}

#[test]
fn passes_come_thirty_times_a_second_until_the_last_packet() {
    let mut recording = Recording::of(login());
    recording.wait_millis(80).play([arrow(2).bytes()]).wait_millis(100).play([idle()]);
    assert_eq!(ticks(&recording), [(0.1, 0.02), (0.133334, 1.0 / 30.0), (0.166667, 1.0 / 30.0)]);
}

#[test]
fn an_object_sleeps_while_the_player_is_over_96_metres_away() {
    let mut recording = Recording::of(login());
    recording.play([Thing { origin: [107.0, 12.0, 94.0], ..loot(2) }.bytes()]);
    for x in [11.0, 10.0, 12.0] {
        recording.wait(10).play([report(TOWN, x, false)]).wait(1).play([report(TOWN, 9.0, false)]);
    }
    let seconds: Vec<_> = ticks(&recording).iter().map(|tick| tick.0.ceil()).collect();
    assert_eq!(seconds, [[11.0; 30], [33.0; 30]].concat());
}

#[test]
fn a_clock_that_goes_back_repeats_no_tick() {
    let mut recording = Recording::of(login());
    recording.wait(100).play([arrow(2).bytes()]).wait(1).play([idle()]);
    recording.millis = 50_000;
    recording.play([state(PLAYER, 5, 6)]).wait(1).play([idle()]);
    let seconds: Vec<_> = ticks(&recording).iter().map(|tick| tick.0.ceil()).collect();
    assert_eq!(seconds, [[101.0; 30], [51.0; 30]].concat());
}

#[test]
fn each_client_has_its_own_ticks() {
    let other = [9001, 50_001];
    let mut recording = Recording::of([arrow(2).bytes()]);
    recording.send(other, arrow(3).bytes()).wait_millis(100).play([idle()]);
    recording.wait_millis(100).send(other, idle());
    let expected = format!(
        "spawn 2@10{}, mark, despawn 2, spawn 3@10{}",
        ", tick 2".repeat(3),
        ", tick 3".repeat(6)
    );
    assert_eq!(recording.story(), expected);
}

#[test]
fn a_walk_is_spread_among_the_ticks_and_messages_of_its_time() {
    let mut recording = Recording::of(login());
    recording.play([report(TOWN, 10.0, true), arrow(2).bytes()]).wait_millis(50);
    recording
        .play([bytes![0xF74B, 2, 0x748, 5_u16, 6_u16]])
        .wait_millis(70)
        .play([report(TOWN, 10.75, true)]);
    // The drop is at 0 ms, the steps at 40, 80 and 120, and the passes at 33, 67 and 100.
    let (times, events): (Vec<_>, Vec<_>) = timed(&recording).into_iter().unzip();
    let expected =
        "move 1, tick 2, move 1, state 2, tick 2, move 1, tick 2, move 1, position 1@10.75";
    assert_eq!(story(&events[3..]), expected);
    assert!(times.is_sorted());
}

#[test]
fn too_many_objects_at_once_go_without_ticks_and_are_counted() {
    let mut recording = Recording::of((1..=4100).map(|id| loot(id).bytes()));
    let (events, notes) = read(&recording.wait_millis(40).play([idle()]).file());
    assert_eq!(events.len(), 4100 + 4096);
    assert!(notes.caveats[0].contains("ticks of 4 movements"), "{notes:?}");
}

#[test]
fn only_the_latest_doors_are_watched_for_a_creature_to_leave() {
    let doors = 100..100 + 257;
    let mut recording = Recording::of(login());
    recording
        .play(doors.clone().map(|id| Thing { origin: [17.0, 12.0, 94.0], ..door(id) }.bytes()));
    recording.play(doors.map(|id| movement(id, [6, 5], forward(OFF))));
    recording.wait(10).play([report(TOWN, 8.0, false)]);
    // From 9 m away, he is in none of them.
    recording.wait(10).play([report(TOWN, 7.0, false)]).wait(1).play([idle()]);
    let late =
        timed(&recording).into_iter().filter(|(time, event)| *time > 5.0 && event.kind() == "tick");
    let ids: Vec<_> = late.map(|(_, tick)| tick.object().unwrap().0).collect();
    assert_eq!(ids, Vec::from_iter(101..357));
}

#[test]
fn a_walk_starts_no_earlier_than_events_that_were_too_many_to_hold() {
    let mut recording = Recording::of(login());
    recording.play([report(TOWN, 10.0, true), create(2), create(3), create(4)]).wait_millis(500);
    recording.play(
        (6..22_006_u16)
            .flat_map(|stamp| [2, 3, 4].map(|id| bytes![0xF74B, id, 0x408, 5_u16, stamp])),
    );
    let events = timed(recording.wait_millis(500).play([report(TOWN, 10.25, true)]));
    let steps = events.iter().filter(|(_, event)| event.kind() == "move");
    assert_eq!(Vec::from_iter(steps.map(|(time, _)| *time)), [0.5, 1.0]);
    assert!(events.is_sorted_by_key(|(time, _)| *time));
}

/// A hunt: 5,000 built-in objects, a player who never stops running, and 20 creatures that each
/// move once a second. A missile flies every 3 s, loot falls every 10 s, a door moves every 30 s.
#[test]
fn sixty_minutes_of_play_stay_far_below_a_million_events() {
    let mut recording = Recording::of(login());
    recording.play((0..5000).map(|n| Thing { flags: 0x14, ..loot(0x7A9B_0000 + n) }.bytes()));
    recording.play((100..120).map(create)).play([door(2).bytes()]);
    for second in 0..3600_u16 {
        let (x, stamp, id) =
            (10.0 + f32::from(second % 2) * 5.0, 6 + second, 1000 + u32::from(second));
        recording.play([report(TOWN, x, true)]);
        for creature in 100..120 {
            recording.play([position(creature, x + 1.0, true, [stamp, 5, 5])]);
            recording.play([movement(creature, [stamp, 5], forward(7))]);
        }
        recording.play((second % 3 == 0).then(|| arrow(id).bytes()));
        recording.play((second % 3 == 2).then(|| delete(id - 2)));
        recording.play((second % 10 == 0).then(|| loot(id + 10_000).bytes()));
        recording.play((second % 30 == 0).then(|| movement(2, [stamp, 5], forward(0x0B))));
        recording.wait(1);
    }
    let mut counts = BTreeMap::new();
    for event in read(&recording.file()).0 {
        *counts.entry(event.kind()).or_insert(0) += 1;
    }
    let expected = [
        ("despawn", 1200),
        ("motion", 120),
        ("move", 3599 * 21),
        ("position", 3600 * 21),
        ("spawn", 5022 + 1200 + 360),
        ("tick", 1200 * 60 + 360 * 60 + 120 * 120),
    ];
    assert_eq!(counts, BTreeMap::from(expected));
}
