//! Stand-ins for the names of players, and the addresses of clients.

use floodmark_physics::event::Event;
use serde_json::json;

use crate::support::bytes::bytes;
use crate::support::packets::*;
use crate::support::project::{Project, own_file};

const PLAYER_FLAG: u32 = 0x8;

fn named(id: u32, name: &str, flags: u32) -> Vec<u8> {
    let door = create(id);
    let name_at = door.windows(4).position(|word| word == b"Door").unwrap() - 2;
    bytes![door[..name_at].to_vec(), name, 1_u16, 1_u16, 0x10, flags]
}

fn names(file: &[u8]) -> Vec<String> {
    let name = |event| match event {
        Event::Spawn(spawn) => spawn.name,
        Event::Mark(name) => Some(name),
        _ => None,
    };
    read(file).0.into_iter().filter_map(name).collect()
}

#[test]
fn no_name_of_a_player_is_left_in_a_packet_capture_or_a_log() {
    let objects = [
        (0x8000_0001, "Corpse of Ulgrim", "Corpse of Someone"),
        (0x8000_0002, "Ulgrim's Mud Golem", "Someone's Mud Golem"),
        (0x8000_0003, "Treasure of Never Seen", "Treasure of Someone"),
        (0x7000_0001, "Mara's Bane's Cottage", "Someone's Cottage"),
        (0x5000_0002, "+Ulgrim", "Player 50000002"),
        (0x5000_0003, "Ulgrim al-Shamir", "Player 50000003"),
        (0x8000_0004, "Head of Ulgrim al-Shamir (Ulgrim)", "Head of Someone (Someone)"),
        (0x8000_0005, "Ulgrimite Ore", "Ulgrimite Ore"),
        (0x5000_0004, "Door", "Player 50000004"),
        (0x8000_0006, "Door", "Door"),
        (0x7000_0002, "Oak Door", "Oak Door"),
    ];
    let expected = objects.map(|(.., shown)| shown);
    assert_eq!(
        names(&Recording::of(objects.map(|(id, name, _)| named(id, name, 0))).file()),
        expected
    );

    let lines = objects
        .map(|(id, name, _)| json!({"ev": "spawn", "id": id, "setup": "0x02000001", "name": name}));
    let text = |tag| lines.each_ref().map(|line| format!("{tag}{line}\n")).concat();
    assert_eq!(names(text("[floodmark] ").as_bytes()), expected);
    assert_eq!(names(text("").as_bytes()), objects.map(|(_, typed, _)| typed), "a trace's stay");
}

#[test]
fn a_log_may_give_a_player_any_id_and_name_him_in_a_mark() {
    let log = r#"[floodmark] {"ev":"spawn","id":7,"setup":"0x02000001","name":"Åse","traits":["player"]}
[floodmark] {"ev":"mark","name":"Åse at the smith's door"}
"#;
    assert_eq!(names(log.as_bytes()), ["Player 00000007", "Someone at the smith's door"]);
}

#[test]
fn a_stand_in_does_not_depend_on_who_came_before() {
    let own = [named(PLAYER, "Ulgrim", PLAYER_FLAG), named(0x8000_0001, "Corpse of Ulgrim", 0)];
    let mut crowded = Recording::of([named(0x5000_0009, "Mara", PLAYER_FLAG)]);
    assert_eq!(names(&crowded.play(own.clone()).file())[1..], names(&Recording::of(own).file()));
}

#[test]
fn only_owners_and_keep_names_show_a_name() {
    let project = Project::with(&[]);
    project.write("traces/town.pcap", own_file("tests/data/faults/missing-door.pcap"));
    for (flag, is_kept) in [("", false), ("--keep-names", true)] {
        project.run(&format!("accept --allow-missing {flag}"), 0);
        let trace = project.run(&format!("import traces/town.pcap -o - {flag}"), 0).stdout;
        for text in [project.read("snapshots/town.snap"), trace] {
            assert_eq!(
                (text.contains("Walker"), text.contains("Player 50000001")),
                (is_kept, !is_kept)
            );
        }
        std::fs::remove_file(project.path("snapshots/town.snap")).unwrap();
    }
    project.run("owners traces/town.pcap --allow-missing --name walker", 0).says("\"Walker\"");
}

#[test]
fn an_imported_trace_holds_addresses_only_if_asked() {
    let project = Project::bare();
    project.write("two.pcap", Recording::of([create(2)]).send([9001, 50_001], create(3)).file());
    for client in ["", "--client 2"] {
        let import = |flag| project.run(&format!("import two.pcap -o - {client} {flag}"), 0);
        assert!(!import("").says("Took ").stdout.contains("127.0.0.1"));
        import("--keep-names").says("2 is 127.0.0.1:50001");
    }
}
