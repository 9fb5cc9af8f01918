//! `diff`.

use serde_json::json;

use super::{BLOCKED_STEP, DOOR, EXCLUSIVITY_FIX};
use crate::support::project::{Project, own_file};

#[test]
fn two_builds_differ_in_the_door() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    project.run("diff door.jsonl --before retail --after retail", 0).says("No difference.");

    let arguments = format!("diff door.jsonl {EXCLUSIVITY_FIX} --only live");
    let run = project.run(&arguments, 1);
    run.says("acdream-0d62a5ff → acdream-4abd1b5e   door.jsonl   1 owner, 1 changed")
        .says(r#"setup 0x020000BA "Door", 1 owner: cylinder + 1 bsp → 1 bsp"#)
        .says("0x80000001  event 1     + 0xA9B40113   superset")
        .says("No owner lost all its cells. Compared 1 owner, 1 flood and 0 moves.");

    let report = project.run(&format!("{arguments} --format json"), 1).json();
    let door = &report["changed"][0];
    assert_eq!(
        [&report["owners"], &door["trace"], &door["id"]],
        [&json!(1), &json!("door"), &json!("0x80000001")]
    );
    assert_eq!(door["aspects"], json!(["shapes", "cells"]));
    let cells = ["at", "removed", "added"].map(|key| &door["cells"][key]);
    assert_eq!(cells, [&json!(1), &json!([]), &json!(["0xA9B40113"])]);
}

#[test]
fn a_filter_that_leaves_nothing_is_not_a_pass() {
    let project = Project::with(&[("door.jsonl", DOOR), ("step.jsonl", BLOCKED_STEP)]);
    let diff = |rest: &str, code| project.run(&format!("diff {EXCLUSIVITY_FIX} {rest}"), code);
    diff("door.jsonl --ignore 0x020000BA", 0);
    diff("door.jsonl --only 0x7FFF0001", 2).complains("nothing compared");
    diff("door.jsonl --only moves", 2).complains("nothing compared");
    diff("door.jsonl step.jsonl --only 0x80000001", 1).says("1 left out by the filter");
}

#[test]
fn a_folder_goes_on_after_a_bad_capture_and_merges_what_repeats() {
    let files = [
        ("in/a.jsonl", DOOR),
        ("in/b.jsonl", "{"),
        ("in/deep/c.jsonl", DOOR),
        ("in/README.md", ""),
    ];
    let run = Project::with(&files).run(&format!("diff in {EXCLUSIVITY_FIX}"), 2);
    run.complains("b.jsonl").says("in a and c");
    assert_eq!(run.stdout.matches("+ 0xA9B40113").count(), 1);
    assert_eq!(run.last_line(), "0 clean, 2 drifted, 1 unjudged");
}

#[test]
fn output_is_the_same_at_any_number_of_threads() {
    let project =
        Project::with(&[("traces/door.jsonl", DOOR), ("traces/step.jsonl", BLOCKED_STEP)]);
    project.write("traces/session.pcap", own_file("traces/session.pcap"));
    project.run("accept", 0);
    for (arguments, code) in [
        ("diff traces --before acdream-0d62a5ff --after retail", 1),
        ("diff traces --before acdream-0d62a5ff --after retail --format json", 1),
        ("check --build openac", 1),
        ("replay traces/session.pcap --format jsonl", 0),
    ] {
        let [one, two, seven] =
            [1, 2, 7].map(|n| project.run(&format!("{arguments} --jobs {n}"), code));
        assert!(one == two && one == seven, "{arguments}");
    }
}

#[test]
fn saved_results_differ_as_their_builds_do() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    for format in ["jsonl", "snapshot"] {
        for (side, build) in [("old", "acdream-0d62a5ff"), ("new", "acdream-4abd1b5e")] {
            let run =
                project.run(&format!("replay door.jsonl --build {build} --format {format}"), 0);
            project.write(&format!("{side}.{format}"), run.stdout);
        }
        project.run(&format!("diff old.{format} old.{format}"), 0);
        project.run(&format!("diff old.{format} new.{format}"), 1).says("+ 0xA9B40113");
    }
    project.run("diff old.jsonl new.snapshot", 2).complains("one is a snapshot");
    project.run("diff door.jsonl door.jsonl", 2).complains("--before");
    project.run("diff door.jsonl", 2).complains("--before");

    let whole = project.read("old.jsonl");
    project.write("cut.jsonl", &whole[..whole.rfind("{\"obs\":\"end\"").unwrap()]);
    project.run("diff old.jsonl cut.jsonl", 2).complains("cut.jsonl: line").complains("no \"end\"");
}

#[test]
fn a_step_that_differs_is_shown_with_what_it_hit() {
    let ethereal = BLOCKED_STEP.replace("0x00010008", "0x0001001C");
    let project = Project::with(&[("closed.jsonl", BLOCKED_STEP), ("open.jsonl", &ethereal)]);
    for name in ["closed", "open"] {
        let run = project.run(&format!("replay {name}.jsonl --format jsonl"), 0);
        project.write(&format!("{name}.out"), run.stdout);
    }
    // The whole step is (0.2178, 0.1821) long.
    let run = project.run("diff closed.out open.out", 1);
    run.says("event 3     step ends 0.284 m apart").says("hit 0x80000006").says("hit nothing");
}
