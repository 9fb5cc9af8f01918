//! `reference`: directions, the score, and what `accept` takes.

use serde_json::{Value, json};

use crate::support::project::Project;

/// `bounds-centre` changes the rock alone, `hidden` the post alone, and neither the human.
const TRACE: &str = r#"{"ev":"mark","name":"rock"}
{"ev":"spawn","id":1,"setup":"0x020000B8","cell":"0x20200001","origin":[12,12,60],"scale":2}
{"ev":"mark","name":"post"}
{"ev":"spawn","id":2,"setup":"0x02000001","cell":"0x20200001","origin":[6,6,60],"state":"0x4008"}
{"ev":"mark","name":"human"}
{"ev":"spawn","id":3,"setup":"0x02000001","cell":"0x20200001","origin":[18,18,60]}
"#;
const ROCK: &str = "--build retail+bounds-centre=dropped";
const POST: &str = "--build retail+hidden=suspended";

fn accepted(build: &str) -> Project {
    let project = Project::with(&[
        ("traces/t.jsonl", TRACE),
        ("floodmark.toml", "world = 'sample'\nreference = 'retail'"),
    ]);
    project.run(&format!("accept {build}"), 0);
    project
}

/// Each changed owner's direction, and the score as agreeing, cases, fixed and broken.
fn check(project: &Project, build: &str, code: i32) -> (Value, Value) {
    let report = project.run(&format!("check {build} --format json"), code).json();
    let directions = report["changed"].as_array().unwrap().iter();
    let directions = directions
        .map(|one| (one["id"].as_str().unwrap()[9..].to_owned(), one["direction"].clone()));
    (
        Value::Object(directions.collect()),
        json!(["agreeing", "cases", "fixed", "broken"].map(|key| &report["score"][key])),
    )
}

#[test]
fn the_score_rises_freely_and_falls_only_when_told() {
    let project = accepted(ROCK);
    assert_eq!(check(&project, ROCK, 0), (json!({}), json!([2, 3, 0, 0])));
    assert_eq!(check(&project, "", 1), (json!({"1": "fixed"}), json!([3, 3, 1, 0])));
    assert_eq!(
        check(&project, POST, 1),
        (json!({"1": "fixed", "2": "broken"}), json!([2, 3, 1, 1]))
    );

    let baseline = project.read("snapshots/t.snap");
    project.run(&format!("accept {POST}"), 1).says("0 unchanged, 1 kept, 0 failed").says("--worse");
    assert_eq!(project.read("snapshots/t.snap"), baseline);
    project
        .run(&format!("check {POST}"), 1)
        .says("Agrees with retail on 2 of 3 cases (+1, −1).")
        .says("accept t --worse");
    let comment = project.run(&format!("check {POST} --format markdown"), 1).stdout;
    let lines: Vec<_> = comment.lines().filter(|line| !line.is_empty()).collect();
    assert!(lines[1].starts_with("**Agrees with retail on 2 of 3"), "{comment}");
    assert_eq!(lines[2..4], ["- 1 owner broken: `hidden`", "- 1 owner fixed: `bounds-centre`"]);

    project.run(&format!("accept {POST} --worse"), 0);
    project.run("accept", 0).says("Agrees with retail on 3 of 3 cases (+1, −0).");
    project.run(&format!("accept {ROCK}"), 1);
}

#[test]
fn a_known_difference_may_change() {
    let project = accepted("--build retail+bounds-centre=unscaled");
    assert_eq!(check(&project, ROCK, 1), (json!({"1": "changed"}), json!([2, 3, 0, 0])));
    project.run(&format!("accept {ROCK}"), 0);
}

#[test]
fn a_new_or_edited_case_is_taken_as_it_is() {
    let project = accepted(ROCK);
    let more = "{\"ev\":\"mark\",\"name\":\"more\"}\n".to_owned()
        + &TRACE.lines().nth(1).unwrap().replace("\"id\":1", "\"id\":4");
    project.write("traces/t.jsonl", TRACE.replace("[18,18,60]", "[18,23.9,60]") + &more);
    assert_eq!(check(&project, ROCK, 1), (json!({"3": "new", "4": "new"}), json!([2, 4, 0, 0])));
    project.run(&format!("accept {ROCK}"), 0);

    // An edit that changes no result leaves the case guarded.
    project.write("traces/t.jsonl", project.read("traces/t.jsonl").replace("[6,6,60]", "[6,7,60]"));
    assert_eq!(check(&project, POST, 1).0["2"], "broken");
}

#[cfg(unix)]
#[test]
fn an_aspect_may_come_but_not_go() {
    let project = accepted("");
    let narrow = r#"sed 's/"obs":"start"/&,"reports":["cells"]/'"#;
    project.write(
        "cells.sh",
        format!("#!/bin/sh\n'{}' engine | {narrow}\n", env!("CARGO_BIN_EXE_floodmark")),
    );
    let with_cells = |arguments: &str, code| {
        crate::support::project::Run::of(
            project.command(arguments).args(["--build", "exec:sh cells.sh"]),
            code,
        )
    };
    with_cells("check", 2).complains("reports less");
    with_cells("accept", 1).says("Kept 1 baseline");
    with_cells("accept --worse", 0);
    with_cells("check", 0);
    assert_eq!(check(&project, ROCK, 1).0, json!({"1": "new", "2": "new", "3": "new"}));
    project.run(&format!("accept {ROCK}"), 0);
}

#[test]
fn a_reference_is_a_rule_set() {
    let project = accepted("");
    project.write("floodmark.toml", "world = 'sample'\nreference = 'worktree'");
    project.run("check", 2).complains("`reference`").complains("choose from");
}
