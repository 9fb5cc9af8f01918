//! The limits of `docs/limits.md`, through the binary, with its memory and time capped.

use std::io::Write;

use super::restricted;
use crate::support::bytes::bytes;
use crate::support::packets::{self, *};
use crate::support::project::{Project, Run};
use crate::support::world::{self, Gfx, Setup, WorldBuilder};

/// The time is that of the processor, and is only there to end a hang. macOS has no cap on memory.
const CAPS: &str = "ulimit -t 120; ulimit -v 1500000 2>/dev/null";
const MIB: usize = 1 << 20;

/// Demands that importing fails with this complaint, and keeps the file that it would replace.
#[track_caller]
fn refused(capture: impl AsRef<[u8]>, complaint: &str) {
    let project = Project::with(&[("old.jsonl", "old")]);
    project.write("capture", capture);
    Run::of(&mut restricted(&project, CAPS, "import capture -o old.jsonl"), 2).complains(complaint);
    assert_eq!(project.read("old.jsonl"), "old");
}

#[track_caller]
fn replay(capture: impl AsRef<[u8]>, code: i32) -> Run {
    let project = Project::with(&[]);
    project.write("capture", capture);
    Run::of(&mut restricted(&project, CAPS, "replay capture --jobs 2"), code)
}

/// A small compressed file of `start` and then so many MiB of one byte.
fn bomb(start: &[u8], byte: u8, mebibytes: usize) -> Vec<u8> {
    let frame = |content: &[u8]| zstd::encode_all(content, 1).unwrap();
    [frame(start), frame(&vec![byte; MIB]).repeat(mebibytes)].concat()
}

fn spawn(fields: &str) -> String {
    format!(r#"{{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40001",{fields}}}"#) + "\n"
}

#[test]
fn an_endless_line() {
    refused(bomb(br#"{"ev":"mark","name":""#, b'x', 8192), "line 1: longer than the limit");
    let project = Project::with(&[]);
    project.write("long", bomb(b"{\"obs\":\"start\"}\n", b'x', 8192));
    Run::of(&mut restricted(&project, CAPS, "diff long long"), 2).complains("longer than 16 MiB");
}

#[test]
fn deep_nesting() {
    let deep = "[".repeat(500_000);
    for start in [r#"{"ev":"spawn","parts":"#, r#"{"tick":1,"x":"#, r#"[floodmark] {"x":"#] {
        refused(format!("{start}{deep}\n{start}{deep}\n"), "line 1");
    }
    let observations = format!("{{\"obs\":\"start\",\"x\":{deep}");
    let project = Project::with(&[("deep", &observations)]);
    Run::of(&mut restricted(&project, CAPS, "diff deep deep"), 2).complains("line 1");
    project.write("floodmark.toml", format!("world = {deep}"));
    Run::of(&mut restricted(&project, CAPS, "check"), 2).complains("floodmark.toml");
}

#[test]
fn the_zstd_window() {
    let with_window = |log| {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(log).unwrap();
        encoder.write_all(spawn(r#""origin":[12,12,94]"#).as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    replay(with_window(27), 0);
    refused(with_window(28), "a window of at most 128 MiB");
}

#[test]
fn a_long_packet_record() {
    let start = bytes![Recording::of([create(2)]).file(), 0, 0, 16 * MIB, 16 * MIB];
    refused(bomb(&start, 7, 8192), "over the limit of 16 MiB");
}

#[test]
fn parked_messages_and_pending_fragments() {
    let for_one = |count| Recording::of((0..count).map(|n| state(2, 5, 6 + n)).chain([create(2)]));
    let (events, notes) = read(&for_one(4096).file());
    assert_eq!((events.len(), notes.passed_over), (1 + 4096, 0));
    refused(for_one(4097).file(), "limit of 4096 parked messages wait for the object 0x00000002");
    refused(Recording::of((1..=65_537).map(|id| state(id, 5, 6))).file(), "limit of 65536 parked");

    let mut pending = Recording::default();
    for n in 0..60_000 {
        pending.packet(DOWN, n, 6, fragment([n, 0], 0, 65_535, &[0; 448]));
    }
    refused(pending.file(), "limit of 32 MiB");
}

#[test]
fn clients_and_connections() {
    let mut clients = Recording::default();
    for port in 0..1024 {
        clients.send([9001, 20_000 + port], create(2));
    }
    assert!(read(&clients.file()).1.remarks[0].contains("Took 1024 clients"));
    refused(clients.send([9001, 30_000], create(2)).file(), "limit of 1024 clients");

    let mut connections = Recording::default();
    for n in 0..66_000 {
        connections.send([9000 + (n / 1000) as u16, 20_000 + (n % 1000) as u16], bytes![0x1234]);
    }
    refused(connections.file(), "limit of 65536 connections");
}

#[test]
fn a_long_name_is_shortened() {
    let door = create(2);
    let at = door.windows(4).position(|word| word == b"Door").unwrap() - 2;
    let long = bytes![door[..at].to_vec(), &*"x".repeat(257), door[at + 8..].to_vec()];
    let options = floodmark::capture::Options { keep_names: true, ..Default::default() };
    let events = packets::read_with(&Recording::of([long]).file(), &options).unwrap().0;
    let floodmark_physics::event::Event::Spawn(spawn) = &events[0] else { panic!("{events:?}") };
    assert_eq!(spawn.name, Some("x".repeat(256)));
}

#[test]
fn what_a_log_of_probes_holds() {
    let line =
        |id| format!("[entity-source] id={id} src=0x02000001 lb=0xA9B40001 shapes=cyl255+bsp255\n");
    replay((1..16_000).map(line).collect::<String>(), 2).complains("limit of 8,000,000");
}

#[test]
fn scale_coordinates_and_steps() {
    refused(spawn(r#""origin":[12,12,94],"scale":101"#), "at most 100");
    refused(spawn(r#""origin":[12,100001,94]"#), "between -100000 and 100000");
    let leap = spawn(r#""origin":[12,12,94]"#) + r#"{"ev":"move","id":1,"target":[9000,12,94]}"#;
    replay(leap, 2).complains("more than 10000 times");
}

#[test]
fn a_wide_flood() {
    let mut world = WorldBuilder::new();
    world.land(world::TOWN);
    let slab = world.gfx(Gfx::solid([-25_000.0, -25_000.0, 0.0], [25_000.0, 25_000.0, 1.0]));
    let slab = world.setup(Setup::of([slab]));
    let trace = spawn(r#""origin":[12,12,0]"#).replace("0x02000001", &slab.to_string());
    let project = Project::with(&[("wide.jsonl", &trace)]);
    floodmark::engine::world_folder::write(&world.archive(), &project.path("world")).unwrap();
    let mut command = restricted(&project, CAPS, "replay wide.jsonl --world world --jobs 2");
    Run::of(&mut command, 2).complains("more than 4096 land cells");
}

#[test]
fn a_large_pack_snapshot_or_settings_file() {
    let project = Project::with(&[("trace.jsonl", &spawn(r#""origin":[12,12,94]"#))]);
    let one_segment_of_4_gib = bytes![0xFD2F_B528_u32, 0xA0_u8, u32::MAX];
    project.write("large.pack", one_segment_of_4_gib);
    let mut command = restricted(&project, CAPS, "replay trace.jsonl --world large.pack");
    Run::of(&mut command, 2).complains("the limit for a pack is 1024 MiB");

    project.write("large", bomb(b"---\n---\nfloodmark snapshot 1\n", b'\n', 8192));
    let roomier = CAPS.replace("1500000", "3000000");
    Run::of(&mut restricted(&project, &roomier, "diff large large"), 2)
        .complains("larger than 1 GiB");

    let mut command = restricted(&project, CAPS, "replay trace.jsonl");
    std::fs::File::create(project.path("floodmark.toml")).unwrap().set_len(1 << 32).unwrap();
    Run::of(&mut command, 2).complains("larger than 1 MiB");
}

/// `accept` replays on a worker thread, whose stack is made small here.
#[test]
fn the_deepest_tree_stops_a_mover_as_a_flat_one_does() {
    let moves = |gfx: Gfx| {
        let mut world = WorldBuilder::new();
        let wall = world.gfx(gfx);
        world.land(world::TOWN).flat(0.0).object(wall, world::at([12.0, 12.0, 0.0]));
        let trace = spawn(r#""origin":[12,11.6,0.005],"place":true"#)
            + "{\"ev\":\"move\",\"id\":1,\"target\":[12,11,-0.1]}\n"
            + "{\"ev\":\"move\",\"id\":1,\"target\":[12,13,0.005]}\n";
        let project = Project::with(&[("traces/wall.jsonl", &trace)]);
        floodmark::engine::world_folder::write(&world.archive(), &project.path("world")).unwrap();
        let mut command = restricted(&project, CAPS, "accept --world world --jobs 1");
        Run::of(command.env("RUST_MIN_STACK", "400000"), 0);
        let snapshot = project.read("snapshots/wall.snap");
        let walker = snapshot.split("\nowner ").nth(1).unwrap();
        assert_eq!(walker.matches(" move ").count(), 2);
        walker.to_owned()
    };
    let wall = Gfx::surfaces(Gfx::solid([-2.0, -0.1, 0.0], [2.0, 0.1, 1.0]).polygons);
    let flat = moves(wall.clone());
    assert_ne!(flat, moves(wall.clone().without_physics()));
    assert_eq!(flat, moves(wall.in_the_deepest_tree()));
}
