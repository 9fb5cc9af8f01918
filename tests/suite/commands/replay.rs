//! `replay` and `import`.

use std::fs::File;
use std::process::Stdio;

use super::{BYSTANDER, DOOR, EXCLUSIVITY_FIX};
use crate::support::project::{Project, Run, own_file};

#[test]
fn the_summary_counts_each_landblocks_statics() {
    let run = Project::with(&[("door.jsonl", DOOR)]).run("replay door.jsonl", 0);
    let row = run.stdout.lines().find(|line| line.starts_with("0xA9B4FFFF")).unwrap();
    assert_eq!(Vec::from_iter(row.split_whitespace().skip(1)), ["66", "38", "14", "14"]);
    run.says(r#"setup 0x020000BA "Door", 1 owner: 1 bsp"#);
    assert!(run.last_line().starts_with("Next: floodmark diff door.jsonl"));
    assert!(!run.stdout.contains('\u{1b}'), "a pipe gets no colour");
}

#[test]
fn observations_are_json_lines_and_a_capture_may_come_from_standard_input() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    let mut command = project.command("replay - --format jsonl");
    let run = Run::of(command.stdin(File::open(project.path("door.jsonl")).unwrap()), 0);
    assert!(run.stdout.starts_with("{\"obs\":\"start\",\"version\":2,\"build\":\"retail\"}\n"));
    run.says(r#"{"obs":"cells","at":1,"id":"0x80000001","route":"box","cells":["0xA9B40114"]}"#);
    // Saved files hold the hash, so it may never change.
    assert_eq!(run.last_line(), r#"{"obs":"end","at":1,"capture":"c7933b4046d3dd0e"}"#);
}

#[test]
fn an_unrelated_spawn_at_the_start_only_adds_lines() {
    let project = Project::with(&[]);
    project.write("session.pcap", own_file("traces/session.pcap"));
    let session = project.run("import session.pcap -o -", 0).stdout;
    let (header, session) = session.split_once('\n').unwrap();
    let in_a_corner = BYSTANDER.replace("0xA9B40001", "0xAAB50001");
    for (events, spawn) in [(DOOR, BYSTANDER), (DOOR, &in_a_corner), (session, &in_a_corner)] {
        let [plain, longer] = ["", spawn].map(|first| {
            project.write("trace.jsonl", format!("{header}\n{first}{events}"));
            project.run("replay trace.jsonl --format snapshot", 0).stdout
        });
        let mut remaining = longer.lines();
        let lost = plain.lines().find(|line| !remaining.any(|other| other == *line));
        assert_eq!(lost, None);
        assert!(longer.contains("\nowner 0x70000009 "));
    }
}

#[test]
fn missing_content_is_an_error_unless_allowed() {
    let absent = BYSTANDER.replace("0x02000001", "0x0200FFF0");
    let project = Project::with(&[("a.jsonl", &format!("{DOOR}{absent}"))]);
    project.run("replay a.jsonl", 2).complains("a.jsonl: line 2").complains("--allow-missing");
    project
        .run("replay a.jsonl --allow-missing --format snapshot", 0)
        .says("0x70000009\n  +1 missing setup 0x0200FFF0\n");
}

#[test]
fn a_name_cannot_drive_the_terminal() {
    let project = Project::with(&[("a.jsonl", &DOOR.replace("Door", r"\u001b[2J\nend\u009b"))]);
    for arguments in ["replay a.jsonl", "replay a.jsonl --format snapshot"] {
        project.run(arguments, 0).says(r#""\u001b[2J\nend\u009b""#);
    }
    for format in ["text", "json"] {
        let run = project.run(&format!("diff a.jsonl {EXCLUSIVITY_FIX} --format {format}"), 1);
        run.says(r#""\u001b[2J\nend\u009b""#);
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let project = Project::with(&[("traces/door.jsonl", DOOR)]);
    for (arguments, code) in [("replay traces/door.jsonl --format jsonl", 0), ("check", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(project.command(arguments).stdout(Stdio::from(writer)), code);
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn an_imported_capture_gives_the_same_snapshot_and_needs_no_world() {
    let project = Project::bare();
    project.write("session.pcap", own_file("traces/session.pcap"));
    project.run("import session.pcap -o out/session.jsonl.zst", 0);
    assert!(std::fs::read(project.path("out/session.jsonl.zst")).unwrap().starts_with(b"\x28\xB5"));
    let [direct, imported] = ["session.pcap", "out/session.jsonl.zst"]
        .map(|file| project.run(&format!("replay {file} --world sample --format snapshot"), 0));
    assert_eq!(direct.stdout, imported.stdout);
}

#[test]
fn import_never_damages_a_file() {
    let project = Project::with(&[("door.jsonl", DOOR), ("bad.jsonl", &format!("{DOOR}{{"))]);
    project.run("import bad.jsonl -o door.jsonl", 2).complains("bad.jsonl: line 2");
    project.run("import door.jsonl -o ./door.jsonl", 2).complains("also the input");
    assert_eq!(project.read("door.jsonl"), DOOR);
}
