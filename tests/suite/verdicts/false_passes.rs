//! Ways of comparing nothing, or less than it seems, none of which may pass.

use serde_json::json;

use super::{canned, engine, fault, line_at, narrowed, observations, own_trace, run};
use crate::support::project::Project;

fn door() -> Project {
    Project::with(&[("traces/walk.jsonl", &own_trace("walk-into-closed-door"))])
}

/// What each format says, the files' among them.
fn in_every_format(project: &Project, command: &str, code: i32) -> Vec<String> {
    let formats = ["text", "json", "markdown", "github"].map(|format| {
        let options = format!("--format {format} --junit out.xml --html out.html");
        run(project, &format!("{command} {options}"), code).stdout
    });
    [&formats[..], &["out.xml", "out.html"].map(|file| project.read(file))].concat()
}

#[test]
fn a_capture_that_holds_results_is_judged_by_them() {
    let project = Project::with(&[("traces/run.log", &fault("recorder-good.log"))]);
    project.run("accept", 0).says("recorded: 1 written");
    assert!(!project.run("check", 0).says("baseline → recorded").stdout.contains("your code"));
    project.write("traces/run.log", fault("recorder-broken.log"));
    project.run("check", 1).says("0x7A9B4010").says("emptied");

    let events = fault("recorder-good.log").lines().take(2).collect::<Vec<_>>().join("\n");
    project.write("traces/run.log", events + "\n");
    project.run("check", 2).complains("this capture has none");

    project.write("traces/run.log", fault("recorder-broken.log"));
    project.run("accept --build retail", 0).complains("none of your code ran");
    project.run("check --build retail", 0).says("None of your code ran");
    project.run("check", 2).complains("judged by its own results");
}

#[test]
fn every_format_says_what_was_left_out_and_that_no_code_of_the_users_ran() {
    let project = door();
    narrowed(&project, "shapes", r#""shapes""#);
    run(&project, "accept --build @shapes", 0);
    for text in in_every_format(&project, "check", 0) {
        assert!(
            text.contains("Left out: cells not") && text.contains("None of your code ran"),
            "{text}"
        );
    }
    assert!(!run(&project, "check --build @shapes", 0).stdout.contains("your code"));
}

#[test]
fn failed_steps_are_counted_apart_and_are_no_evidence() {
    let step = "{\"ev\":\"move\",\"id\":1,\"target\":[1,1,1]}\n";
    let unplaced =
        "{\"ev\":\"spawn\",\"id\":1,\"setup\":\"0x02000001\"}\n".to_owned() + &step.repeat(150);
    let project =
        Project::with(&[("a.jsonl", &unplaced), ("b.jsonl", &fault("failed-placement.jsonl"))]);
    for (trace, least, failed) in [("a", 100, 150), ("b", 1, 2)] {
        project.write("moves.toml", format!("min-moves = {least}"));
        let diff = format!("diff {trace}.jsonl --before retail --after retail+cap=none");
        project
            .run(&format!("{diff} --expect moves.toml"), 1)
            .says("compared 0 moves")
            .says(&format!("{failed} failed moves"));
        let report = project.run(&format!("{diff} --format json"), 0).json();
        assert_eq!([&report["moves"], &report["failed_moves"]], [0, failed]);
        project.run(&format!("{diff} --only moves"), 2).complains("nothing compared");
    }
}

#[test]
fn a_baseline_whose_trace_is_gone_fails_the_whole_check() {
    let project = door();
    project.write("traces/other.jsonl", own_trace("part-swap"));
    project.write("snapshots/other_test.snap", "---\nsource: tests/other.rs\n---\nhello\n");
    project.run("accept", 0);
    project.run("check", 0);
    std::fs::remove_file(project.path("traces/other.jsonl")).unwrap();
    for text in in_every_format(&project, "check", 2) {
        assert!(text.contains("other.snap") || text.contains(r#""orphans":["other"]"#), "{text}");
    }
    assert!(project.read("out.xml").contains(r#"errors="1""#));
    project.run("check --shard 1/1", 2);
    project.run("review", 2).complains("no trace for 1 baseline");
    project.run("check walk", 0);
    project.follow(&project.run("check", 2).stdout).says("removed  snapshots/other.snap");
    project.run("check", 0);
    assert!(project.path("snapshots/other_test.snap").exists());
}

#[test]
fn a_filter_item_or_a_contracts_model_that_matches_nothing_is_an_error() {
    let project = door();
    project.write("traces/unplaced.jsonl", r#"{"ev":"spawn","id":9,"setup":"0x02000001"}"#);
    project.run("accept", 0);
    for filter in
        ["--only 0xA9B4", "--only 0x80000001,0x02000001,moves", "--ignore 0x00000009,placements"]
    {
        project.run(&format!("check {filter}"), 0);
    }
    for (filter, item) in [
        ("--only 0x9AB4", "0x9AB4FFFF"),
        ("--only 0xA9B4,0x80000002", "0x80000002"),
        ("--only 0x020000BB,live", "0x020000BB"),
        ("--only 0x80000001,cells,moves", "moves"),
        ("--ignore 0x7A9B4010", "0x7A9B4010"),
    ] {
        project.run(&format!("check {filter}"), 2).complains(&format!("matches {item};"));
        project.run(&format!("diff traces --before openac {filter}"), 2).complains(item);
    }
    project.write(
        "may.toml",
        "[[change]]\nowners = 'all'\nmodels = ['0x020000BA', '0x020000BB']\nmust = []",
    );
    project.run("check --expect may.toml", 2).complains("has 0x020000BB;");
}

#[test]
fn only_a_recording_may_leave_fields_unknown() {
    let project = door();
    let mut lines = observations(&project, "traces/walk.jsonl");
    canned(&project, "sound", &lines);
    line_at(&mut lines, "moved", 6)["unknown"] = json!(["ok", "hit", "contact", "sliding"]);
    canned(&project, "vague", &lines);
    for command in ["diff traces --before retail --after @vague", "diff sound.out vague.out"] {
        run(&project, command, 2).complains("only a recording may");
    }
    engine(&project, "camel", "core | sed 's/collision_normal/collisionNormal/'");
    run(&project, "accept --build @camel", 2).complains("write `collision_normal`");
    engine(&project, "typo", r#"core | sed 's/"obs":"start"/&,"report":["cells"]/'"#);
    run(&project, "accept --build @typo", 2).complains("write `reports`");
}

#[test]
fn a_baseline_may_not_hold_more_than_its_header_says() {
    let project = door();
    project.run("accept", 0);
    let baseline = project.read("snapshots/walk.snap");
    for (from, to) in
        [("shapes cells moves placements", "shapes"), ("owners live static", "owners static")]
    {
        project.write("snapshots/walk.snap", baseline.replace(from, to));
        project.run("check --build openac", 2).complains("holds more than the header says");
    }
}

#[test]
fn a_second_side_may_not_report_less_than_an_engine_or_a_baseline() {
    let project = door();
    engine(&project, "all", "core");
    narrowed(&project, "less", r#""shapes","cells","placements","ticks""#);
    let diff = "diff traces --before @all --after @less";
    run(&project, diff, 2).complains("reports less than the one before it (nothing on moves)");
    run(&project, &format!("{diff} --ignore moves"), 0);
    run(&project, "diff traces --before @less --after @all", 0);
    narrowed(&project, "cells", r#""cells""#);
    run(&project, "sweep --before @all --after @cells --landblocks 0xA9B4", 2)
        .complains("on shapes");
    run(&project, "sweep --before @all --after @less --landblocks 0xA9B4", 0);
    for format in ["jsonl", "snapshot"] {
        for build in ["all", "less"] {
            let replay = format!("replay traces/walk.jsonl --format {format} --build @{build}");
            project.write(build, run(&project, &replay, 0).stdout);
        }
        project.run("diff all less", 2).complains("reports less than the first file");
        project.run("diff less all", 0);
    }
}

#[test]
fn a_build_is_not_compared_with_itself_by_default_nor_a_capture_with_another() {
    let project = door();
    for command in ["diff traces", "sweep", "probe traces/walk.jsonl 0x80000001"] {
        project
            .run(&format!("{command} --after retail"), 2)
            .complains("give both --before and --after");
    }
    project.run("diff traces --before retail+pose=playing", 2).complains("is the same as");
    project
        .run("diff traces --before retail --after retail", 0)
        .says("nothing could have differed");

    project.write(
        "longer.jsonl",
        own_trace("walk-into-closed-door") + r#"{"ev":"mark","name":"end"}"#,
    );
    canned(&project, "one", &observations(&project, "traces/walk.jsonl"));
    canned(&project, "other", &observations(&project, "longer.jsonl"));
    project.run("diff one.out other.out", 2).complains("not of the same capture");
}

#[test]
fn two_steps_of_one_object_cannot_share_a_number() {
    let spawn =
        r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40001","origin":[12,12,94]}"#;
    let step = r#"{"ev":"move","at":2,"id":1,"target":[13,12,94]}"#;
    let placement =
        r#"{"ev":"position","at":2,"id":1,"cell":"0xA9B40001","origin":[9,9,94],"place":true}"#;
    let project = Project::with(&[("traces/t.jsonl", &[spawn, placement, step].join("\n"))]);
    project.run("accept", 0);
    project.run("check", 0).says("1 move and 1 placement");
    let mut lines = observations(&project, "traces/t.jsonl");
    let mut again = line_at(&mut lines, "moved", 2).clone();
    again["origin"][0] = 0.0.into();
    lines.insert(lines.len() - 1, again);
    canned(&project, "twice", &lines);
    run(&project, "check --build @twice", 2).complains("two different \"moved\"");

    for (event, noun) in [(step, "move"), (placement, "placement")] {
        project.write("traces/t.jsonl", [spawn, event, event].join("\n"));
        project
            .run("check", 2)
            .complains("line 3")
            .complains(&format!("second {noun} of 0x00000001"));
    }
}

#[test]
fn observations_of_two_captures_of_one_length_are_refused() {
    let trace = own_trace("walk-along-wall");
    let other = trace.replace("0x50000001", "0x50000002");
    let project = Project::with(&[("one.jsonl", &trace), ("other.jsonl", &other)]);
    for name in ["one", "other"] {
        let text = project.run(&format!("replay {name}.jsonl --format jsonl"), 0).stdout;
        project.write(&format!("{name}.obs"), text);
    }
    project.run("diff one.obs other.obs", 2).complains("not of the same capture");
}

#[test]
fn the_snapshots_word_for_a_field_is_no_field_of_an_engines_own() {
    let project = Project::with(&[("wall.jsonl", &own_trace("walk-along-wall"))]);
    engine(&project, "short", "core | sed 's/collision_normal/normal/'");
    run(&project, "replay wall.jsonl --build @short", 2).complains("write `collision_normal`");
}
