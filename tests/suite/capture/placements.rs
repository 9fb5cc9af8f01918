//! Which poses the client searches a place for.

use floodmark::capture::Options;
use floodmark_physics::event::{Event, Traits};

use crate::support::bytes::bytes;
use crate::support::packets::*;
use crate::support::project::{Project, own_file};

const ROOM: u32 = 0xA9B4_0100;

/// Each pose's x, and `?` if it asks for the search.
fn poses(events: &[Event]) -> String {
    let pose = |event: &Event| {
        Some(format!("{}{}", event.place()?.origin.x, event.mover().map_or("", |_| "?")))
    };
    events.iter().filter_map(pose).collect::<Vec<_>>().join(" ")
}

/// The player stands at x = 10 in `cell`, and object 2 has stood at `x` for a second.
fn after(cell: u32, x: f32, messages: &[Vec<u8>], place: bool) -> String {
    let player = Create { cell, ..Create::of(PLAYER) };
    let mut recording = Recording::of([bytes![0xF746, PLAYER], player.bytes()]);
    recording.play([Create { cell, x, ..Create::of(2) }.bytes()]).wait(1).play(messages.to_vec());
    let options = Options { place, ..Options::default() };
    poses(&read_with(&recording.file(), &options).unwrap().0[1..])
}

#[test]
fn each_kind_of_position_searches_or_not() {
    for (cell, x, id, target, stamps, expected) in [
        (TOWN, 10.0, 2, 11.0, [6, 5, 5], "10? 11"),
        (TOWN, 10.0, 2, 11.0, [6, 6, 5], "10? 11?"),
        // The distance to the player counts from where the object is.
        (TOWN, 105.5, 2, 107.0, [6, 5, 5], "105.5? 107"),
        (TOWN, 106.0, 2, 105.0, [6, 5, 5], "106? 105?"),
        (TOWN, 106.0, 2, 106.0, [6, 5, 5], "106? 106?"),
        (TOWN, 10.0, 2, 110.0, [6, 5, 5], "10? 110"),
        (TOWN, 10.0, 2, 110.5, [6, 5, 5], "10? 110.5?"),
        (ROOM, 10.0, 2, 30.0, [6, 5, 5], "10? 30"),
        (ROOM, 10.0, 2, 30.5, [6, 5, 5], "10? 30.5?"),
        (TOWN, 10.0, 2, 10.04, [6, 5, 5], "10?"),
        (TOWN, 10.0, 2, 10.06, [6, 5, 5], "10? 10.06"),
        (ROOM, 10.0, PLAYER, 35.0, [6, 5, 5], "10?"),
        (ROOM, 10.0, PLAYER, 35.5, [6, 5, 5], "10? 35.5?"),
        (TOWN, 10.0, PLAYER, 110.0, [6, 5, 5], "10?"),
        (TOWN, 10.0, PLAYER, 110.5, [6, 5, 5], "10? 110.5?"),
        (TOWN, 10.0, PLAYER, 11.0, [6, 6, 5], "10? 11?"),
        (TOWN, 10.0, PLAYER, 11.0, [6, 5, 6], "10? 11?"),
    ] {
        let message = position_at(id, pose(cell, target), true, stamps);
        assert_eq!(after(cell, x, &[message], true), expected, "{id:X} in {cell:X} to {target}");
    }
    assert_eq!(after(TOWN, 150.0, &[position(2, 11.0, false, [6, 5, 5])], true), "150?");
    let dropped = [bytes![0xF74A, 2, 5_u16, 6_u16], position(2, 11.0, false, [7, 5, 5])];
    assert_eq!(after(TOWN, 10.0, &dropped, true), "10? 11?");
    assert_eq!(after(TOWN, 10.0, &[report(TOWN, 180.0, true)], true), "10? 180");
}

#[test]
fn a_position_before_the_first_update_searches() {
    for (millis, expected) in [(33, "10? 11?"), (34, "10? 11")] {
        let mut recording = Recording::of(login());
        recording.play([create(2)]).wait_millis(millis).play([position(2, 11.0, true, [6, 5, 5])]);
        assert_eq!(poses(&read(&recording.file()).0[1..]), expected);
    }
}

#[test]
fn a_turn_on_the_spot_keeps_the_place_and_how_it_was_found() {
    let turn = |x: f32, stamp| {
        position_at(2, bytes![TOWN, x, 12.0, 94.0, 0.0, 0.0, 0.0, 1.0], true, [stamp, 5, 5])
    };
    assert_eq!(after(TOWN, 10.0, &[turn(10.04, 6), turn(10.04, 7)], true), "10? 10?");
    let glide = position(2, 11.0, true, [6, 5, 5]);
    assert_eq!(after(TOWN, 10.0, &[glide, turn(11.04, 7)], true), "10? 11 11");
}

#[test]
fn no_place_takes_every_pose_as_sent() {
    let messages = [position(2, 10.04, true, [6, 5, 5]), position(2, 11.0, true, [7, 6, 5])];
    assert_eq!(after(TOWN, 10.0, &messages, false), "10 10.04 11");
}

#[test]
fn corpses_storage_chests_and_hooks_are_as_sent() {
    let item = Thing::of(2);
    for (thing, expected) in [
        (Thing { flags: 0x2015, ..item.clone() }, true),
        (Thing { class: 9687, ..item.clone() }, true),
        (Thing { header_fields: 0x3000_0000, ..item.clone() }, true),
        (Thing { header_fields: 0x1000_0000, ..item.clone() }, false),
        (Thing { class: 143, flags: 0x15, ..item }, false),
    ] {
        let events = read(&Recording::of([thing.bytes()]).file()).0;
        let Event::Spawn(spawn) = &events[0] else { panic!("{events:?}") };
        assert_eq!((spawn.traits.contains(Traits::AS_SENT), spawn.search), (expected, true));
    }
}

#[test]
fn an_object_that_names_the_wrong_cell_is_listed_where_it_stands() {
    let project = Project::with(&[]);
    project.write("wrong.pcap", own_file("tests/data/faults/wrong-cell.pcap"));
    let replay = |flags| project.run(&format!("replay wrong.pcap --format snapshot{flags}"), 0);
    replay("").says("cells 0xA9B40101 0xA9B40102\n").says("cells 0xA9B40031\n");
    replay(" --no-place").says("cells 0xA9B40105\n").says("cells 0xA9B40001 0xA9B40031\n");
}
