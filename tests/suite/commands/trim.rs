//! `trim`.

use std::fs::File;

use super::{BYSTANDER, DOOR, EXCLUSIVITY_FIX};
use crate::support::project::{Project, Run, own_file};

fn kinds(trace: &str) -> Vec<&str> {
    trace.lines().skip(1).map(|line| line.split('"').nth(3).unwrap()).collect()
}

#[test]
fn a_mover_keeps_its_obstacle_and_no_event_can_go() {
    let project = Project::with(&[]);
    let mut long = own_file("traces/tall-off-centre-prop.jsonl");
    let header = long.iter().position(|&byte| byte == b'\n').unwrap() + 1;
    long.splice(header..header, [BYSTANDER, DOOR].concat().repeat(50).bytes());
    project.write("long.jsonl", long);
    let builds = "--before retail --after retail+reach=part-origin";
    project.run(&format!("trim long.jsonl {builds} --owner 0x50000001 -o short.jsonl"), 0);

    let short = project.read("short.jsonl");
    assert_eq!(kinds(&short), ["spawn", "spawn", "position", "move"]);
    project.run("pack short.jsonl -o short.pack", 0);
    project.run(&format!("diff short.jsonl {builds} --world short.pack"), 1).says("0x50000001");
    for line in short.lines().skip(1) {
        project.write("less.jsonl", short.replace(line, ""));
        project.run(&format!("diff less.jsonl {builds}"), 0);
    }
}

#[test]
fn a_static_needs_one_event_also_from_a_pipe_and_an_outside_engine() {
    let project = Project::with(&[("long.jsonl", &[BYSTANDER, DOOR].concat())]);
    let engine = format!("exec:\"{}\" engine --build openac", env!("CARGO_BIN_EXE_floodmark"));
    let mut command = project.command("trim - --before retail --owner 0xA9B4FFFE#32 -o -");
    command.args(["--after", &engine]).stdin(File::open(project.path("long.jsonl")).unwrap());
    assert_eq!(kinds(&Run::of(&mut command, 0).stdout), ["load"]);
}

#[test]
fn an_aspect_can_be_demanded_and_an_owner_that_is_the_same_is_refused() {
    let unplaced = r#"{"ev":"spawn","id":"0x80000001","setup":"0x020000BA"}"#;
    let project = Project::with(&[("long.jsonl", &[unplaced, "\n", BYSTANDER, DOOR].concat())]);
    let trim = |rest, code| project.run(&format!("trim long.jsonl {EXCLUSIVITY_FIX} {rest}"), code);
    trim("--owner 0x80000001 -o -", 0).complains("--only cells keeps it");
    assert_eq!(
        kinds(&trim("--owner 0x80000001 --only cells -o -", 0).says("Door").stdout),
        ["spawn"]
    );
    trim("--owner 0x70000009 -o none.jsonl", 2).complains("does not differ");
    trim("--owner 0x70000001 -o none.jsonl", 2).complains("neither build");
    trim("--owner 0x80000001 -o long.jsonl", 2).complains("also the input");
    assert!(!project.path("none.jsonl").exists());
}
