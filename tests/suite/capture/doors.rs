//! Doors of a packet capture, replayed on the sample world.

use serde_json::Value;

use crate::support::bytes::bytes;
use crate::support::packets::*;
use crate::support::project::Project;

const DOOR: u32 = 0x7A9B_4001;
const HALL: u32 = 0xA9B4_0101;
const ROOM: u32 = 0xA9B4_0102;

/// The player at x = 131.2, and a door across his way at 133.05. It turns Ethereal in the second
/// tick of its opening, and solid in the ninth of its closing.
fn doorway(command: u16) -> Recording {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let door = Thing {
        setup: 0x0200_0005,
        motion_table: Some(0x09000001),
        state: if command == ON { 0x1_000C } else { 0x1_0008 },
        body: Some(forward(command)),
        cell: ROOM,
        origin: [133.05, 5.5, 98.005],
        rotation: [half, 0.0, 0.0, half],
        flags: 0x1014,
        ..Thing::of(DOOR)
    };
    let player = Thing::person(PLAYER, HALL, [131.2, 5.5, 98.005]);
    Recording::of([bytes![0xF746, PLAYER], player.bytes(), door.bytes()])
}

fn at(x: f32) -> [Vec<u8>; 1] {
    [report_at(pose_at(if x < 133.0 { HALL } else { ROOM }, [x, 5.5, 98.005]), true)]
}

fn told(command: u16) -> [Vec<u8>; 1] {
    [movement(DOOR, [6, 5], forward(command))]
}

fn project(recording: &Recording) -> Project {
    let project = Project::with(&[]);
    project.write("door.pcap", recording.file());
    project
}

fn results(recording: &Recording, kind: &str) -> Vec<Value> {
    let text = project(recording).run("replay door.pcap --format jsonl", 0).stdout;
    let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["obs"] == kind).collect()
}

fn gets_through(recording: &Recording) -> bool {
    let x = results(recording, "moved").last().unwrap()["origin"][0].as_f64().unwrap();
    assert!(x < 133.0 || (x - 134.5).abs() < 0.01, "{x}");
    x > 133.0
}

#[test]
fn a_door_that_only_its_motion_opens_lets_the_walk_through() {
    assert!(!gets_through(doorway(OFF).play(at(131.2)).wait(1).play(at(134.5))));
    assert!(gets_through(
        doorway(OFF).play(told(ON)).wait(9).play(at(131.2)).wait(1).play(at(134.5))
    ));
}

#[test]
fn a_walk_waits_for_a_door_that_opens_between_its_reports() {
    for opening in [told(ON), [bytes![0xF74B, DOOR, 0x1_000C, 5_u16, 6_u16]]] {
        let mut recording = doorway(OFF);
        recording.play(at(131.2)).wait_millis(600).play(opening).wait_millis(400);
        assert!(gets_through(recording.play(at(134.5))));
    }
}

#[test]
fn a_door_that_shuts_behind_the_walk_does_not_stop_it() {
    let mut behind = doorway(ON);
    behind.play(at(131.2)).wait_millis(1600).play(told(OFF)).wait_millis(400);
    assert!(gets_through(behind.play(at(134.5))));
    assert!(!gets_through(
        doorway(ON).play(told(OFF)).wait(1).play(at(131.2)).wait(1).play(at(134.5))
    ));
}

#[test]
fn a_door_that_shuts_on_the_player_turns_solid_once_he_has_left() {
    let mut recording = doorway(ON);
    recording.play(at(133.05)).play(told(OFF)).wait(600).play(at(133.05));
    recording.wait(1).play(at(131.2)).wait(1).play(at(134.5));
    let ticks = results(&recording, "ticked");
    let states: Vec<_> = ticks.iter().map(|tick| tick["state"].as_str().unwrap()).collect();
    assert_eq!(states[..121], ["0x0001000C"; 121]);
    assert_eq!(states.last(), Some(&"0x00010008"));
    assert!(states.len() <= 120 + 60, "none while he stands still: {}", states.len());
    assert!(!gets_through(&recording));
}

/// A door that is made open and told to shut, an arrow at the wall, and a walk.
fn busy() -> Recording {
    let arrow = Thing {
        state: 0x748,
        cell: HALL,
        origin: [130.0, 5.5, 99.5],
        velocity: Some([0.0, 5.0, 0.0]),
        ..Thing::of(0x8000_0001)
    };
    let mut recording = doorway(ON);
    recording.play(at(131.2)).wait_millis(1017).play(at(134.5)).play([arrow.bytes()]);
    recording.wait_millis(500).play(told(OFF)).wait(1).play([delete(arrow.id)]);
    recording.play([bytes![0xF74B, DOOR, 0x1_0008, 5_u16, 6_u16]]).wait(5).play([idle()]);
    recording
}

#[test]
fn an_imported_trace_replays_as_its_capture_does() {
    let project = project(&busy());
    for flags in ["", " --no-place", " --no-walk"] {
        project.run(&format!("import door.pcap -o door.jsonl{flags}"), 0);
        let trace = project.read("door.jsonl");
        assert!(trace.contains("Player 50000001") && !trace.contains("\"aim\""));
        assert_eq!(trace.contains("\"place\""), flags != " --no-place");
        assert_eq!(trace.contains("\"tick\""), flags != " --no-walk");
        for format in ["jsonl", "snapshot"] {
            let replay =
                |what: &str| project.run(&format!("replay {what} --format {format}"), 0).stdout;
            assert_eq!(replay("door.jsonl"), replay(&format!("door.pcap{flags}")));
        }
        std::fs::remove_file(project.path("door.jsonl")).unwrap();
    }
    let diff = project.run(
        "diff door.pcap --before retail --after retail+after-step=reflood --only 0x7A9B4001",
        0,
    );
    diff.says("Some moves were derived").says("Some ticks were derived");
}
