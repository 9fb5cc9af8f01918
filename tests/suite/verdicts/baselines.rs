//! Rounding is not drift, a small change is a small diff, and cases are counted.

use serde_json::json;
use similar::{ChangeTag, TextDiff};

use super::{canned, fault, line_at, narrowed, observations, own_trace, run, with_noise};
use crate::support::project::Project;

const SNAPSHOT: &str = "snapshots/walk.snap";

fn door() -> Project {
    Project::with(&[("traces/walk.jsonl", &own_trace("walk-into-closed-door"))])
}

/// A player who runs in circles through several cells, and reports his place every 30 steps.
fn laps(steps: u32) -> Vec<String> {
    let point = |step: u32| {
        let (sin, cos) = libm::sincos(f64::from(step) * 0.0123);
        [24.0 + 20.0 * cos, 24.0 + 20.0 * sin, 94.0].map(|part| part as f32)
    };
    let spawn = json!({"ev": "spawn", "id": "0x50000001", "setup": "0x02000001"});
    let event = |step| match step % 30 {
        0 => {
            json!({"ev": "position", "id": "0x50000001", "cell": "0xA9B40001", "origin": point(step), "place": true})
        }
        _ => json!({"ev": "move", "id": "0x50000001", "target": point(step)}),
    };
    std::iter::once(spawn).chain((0..steps).map(event)).map(|line| format!("{line}\n")).collect()
}

/// The lines that go, and those that come.
fn changed_lines(old: &str, new: &str) -> [Vec<String>; 2] {
    let diff = TextDiff::from_lines(old, new);
    let lines = |tag| diff.iter_all_changes().filter(move |line| line.tag() == tag);
    [ChangeTag::Delete, ChangeTag::Insert].map(|tag| lines(tag).map(|l| l.to_string()).collect())
}

#[test]
fn the_tolerance_is_a_millimetre_unless_the_project_or_the_command_says() {
    let project = door();
    project.run("accept", 0);
    let mut lines = observations(&project, "traces/walk.jsonl");
    line_at(&mut lines, "moved", 5)["origin"][0] = 132.2005.into();
    canned(&project, "near", &lines);
    run(&project, "check --build @near", 0);
    run(&project, "check --build @near --tolerance 0.0001", 1).says("--tolerance 0.0001");
    run(&project, "accept --build @near", 0).says("0 written");

    project.write("floodmark.toml", "world = 'sample'\ntolerance = 0");
    run(&project, "check --build @near", 1)
        .says("event 5     step ends 5.")
        .says("e-4 m apart (origin)");
    run(&project, "diff traces --before retail --after @near", 1);
    run(&project, "check --build @near --tolerance 1", 0);
    run(&project, "accept --build @near", 0).says("1 written");
    run(&project, "check --build @near", 0);

    project.write("floodmark.toml", "world = 'sample'\ntolerance = -1");
    project.run("check", 2).complains("give a length in metres");
}

#[test]
fn a_real_change_among_noise_rewrites_its_own_line_alone() {
    let project = door();
    let sound = observations(&project, "traces/walk.jsonl");
    canned(&project, "engine", &with_noise(&sound, 1));
    run(&project, "accept --build @engine", 0);
    let old = project.read(SNAPSHOT);

    let mut lines = with_noise(&sound, 2);
    line_at(&mut lines, "moved", 9)["origin"][1] = 5.9.into();
    canned(&project, "engine", &lines);
    run(&project, "check --build @engine", 1)
        .says("event 9     step ends 0.100 m apart (origin)   case \"From the west room, off-centre\"")
        .says("1 changed; 4 cases, 1 differs");
    run(&project, "accept --build @engine", 0).says("1 written");
    let [gone, come] = changed_lines(&old, &project.read(SNAPSHOT));
    let steps = |lines: &[String]| lines.iter().filter(|line| line.contains(" move ")).count();
    assert!((steps(&gone), steps(&come)) == (1, 1) && gone.len() <= 2, "{gone:?} {come:?}");
    run(&project, "check --build @engine", 0);
}

#[test]
fn one_more_early_event_rewrites_a_few_lines_under_the_owners_name() {
    let trace = laps(3000);
    let project = Project::with(&[("traces/walk.jsonl", &trace.concat())]);
    let accept = |seed| {
        canned(&project, "engine", &with_noise(&observations(&project, "traces/walk.jsonl"), seed));
        run(&project, "accept --build @engine", 0);
        project.read(SNAPSHOT)
    };
    let old = accept(1);
    assert!(old.lines().count() > 3000);
    project.git("init -q");
    project.git("add snapshots");
    for event in [
        json!({"ev": "state", "id": "0x50000001", "state": "0x400C08"}),
        json!({"ev": "move", "id": "0x50000001", "target": [40.0, 36.0, 94.0]}),
        json!({"ev": "mark", "name": "the rest"}),
    ] {
        let (early, rest) = trace.split_at(61);
        project.write("traces/walk.jsonl", format!("{}{event}\n{}", early.concat(), rest.concat()));
        project.write(SNAPSHOT, &old);
        let lines = changed_lines(&old, &accept(2)).concat();
        assert!((1..=8).contains(&lines.len()), "{event}: {lines:?}");
        let hunks = project.git("diff");
        let mut heads = hunks.lines().filter(|line| line.starts_with("@@"));
        assert!(
            heads.all(|head| head.ends_with("@@ owner 0x50000001 setup 0x02000001")),
            "{hunks}"
        );
    }
}

#[test]
fn an_hour_at_sixty_steps_a_second_stays_under_ten_megabytes() {
    let project = Project::with(&[("traces/walk.jsonl", &laps(60 * 3600).concat())]);
    project.run("accept", 0);
    let bytes = project.read(SNAPSHOT).len();
    assert!((5_000_000..10_000_000).contains(&bytes), "{bytes}");
    assert_eq!(project.run("check --format json", 0).json()["moves"], 58 * 3600);
}

#[test]
fn a_change_that_comes_late_is_drift() {
    let project = Project::with(&[("traces/reload.jsonl", &fault("reload.jsonl"))]);
    project.run("accept", 0);
    let sound = observations(&project, "traces/reload.jsonl");
    // A re-flood of the wall, the statics of a landblock, and their going.
    for (at, is_live) in [(4, true), (6, false), (7, false)] {
        let is_late = |l: &serde_json::Value| l["at"] == at && (l["id"] == "0x80000001") == is_live;
        let (mut late, mut lines): (Vec<_>, Vec<_>) = sound.iter().cloned().partition(is_late);
        assert!(!late.is_empty());
        late.iter_mut().for_each(|line| line["at"] = 9.into());
        lines.splice(lines.len() - 1..lines.len() - 1, late);
        canned(&project, "late", &lines);
        run(&project, "check --build @late", 1).says(&format!("event {at} "));
    }
}

#[test]
fn every_case_that_differs_is_counted_and_named() {
    let project = door();
    let mut lines = observations(&project, "traces/walk.jsonl");
    for at in [6, 18] {
        line_at(&mut lines, "moved", at)["hit"] = json!(["0x80000009"]);
    }
    canned(&project, "engine", &lines);
    let diff = "diff traces --before retail --after @engine";
    let report = run(&project, &format!("{diff} --format json"), 1).json();
    assert_eq!([&report["cases"], &report["cases_differing"], &report["cases_not_run"]], [4, 2, 0]);
    let names = ["From the west room, centred", "From the east room, off-centre"];
    let walker = &report["changed"][0];
    assert_eq!(walker["cases"], json!(names));
    assert_eq!([&walker["moves"]["case"], &walker["moves"]["further"][0]["case"]], names);
    for format in ["text", "markdown", "github"] {
        run(&project, &format!("{diff} --format {format}"), 1)
            .says(names[1])
            .says("4 cases, 2 differ");
    }
}

#[test]
fn what_an_engine_cannot_answer_is_not_run() {
    let still =
        "{\"ev\":\"mark\",\"name\":\"no move\"}\n{\"ev\":\"despawn\",\"id\":\"0x80000001\"}\n";
    let project = Project::with(&[
        ("traces/walk.jsonl", &(own_trace("walk-into-closed-door") + still)),
        ("traces/swap.jsonl", &own_trace("door-off-its-hinges")),
    ]);
    narrowed(&project, "moves", r#""moves""#);
    let tally = "1 clean, 0 drifted, 0 unjudged, 1 not run";
    let diff = "diff traces --before retail --after @moves";
    run(&project, &format!("{diff} --junit out.xml"), 0)
        .says("6 cases, 0 differ, 2 not run")
        .says(tally);
    assert!(project.read("out.xml").contains("<skipped"));
    let report = run(&project, &format!("{diff} --format json"), 0).json();
    assert_eq!(report["traces"][0]["verdict"], "not-run");
    run(&project, "diff traces/swap.jsonl --before retail --after @moves", 2)
        .complains("nothing compared");

    project.run("accept", 0);
    run(&project, "accept --build @moves", 0).says("2 written");
    run(&project, "check --build @moves", 0).says(tally);
    run(&project, "check swap --build @moves", 2).complains("nothing compared");

    project.run("accept", 0);
    std::fs::remove_file(project.path("traces/walk.jsonl")).unwrap();
    let baseline = project.read("snapshots/swap.snap");
    run(&project, "accept --build @moves", 2).complains("nothing to accept");
    assert_eq!(project.read("snapshots/swap.snap"), baseline);
}

#[test]
fn one_more_event_in_a_trace_is_one_difference_and_no_distance() {
    let trace = own_trace("walk-along-wall");
    let project = Project::with(&[("traces/wall.jsonl", &trace)]);
    project.run("accept", 0);
    let state = r#"{"ev":"state","id":"0x50000001","state":"0x00400C08"}"#;
    let mut lines: Vec<_> = trace.lines().collect();
    lines.insert(4, state);
    project.write("traces/wall.jsonl", lines.join("\n"));
    let text = project.run("check", 1).stdout;
    assert!(text.contains("gained or lost an event") && !text.contains("apart"), "{text}");

    // A result that has changed as well must not hide behind that.
    let baseline = project.read("snapshots/wall.snap");
    project.write("snapshots/wall.snap", baseline.replacen(" move 127.", " move 128.", 1));
    assert!(!project.run("check", 1).stdout.contains("gained or lost an event"));
}

#[test]
fn an_engine_that_has_grown_is_told_to_accept() {
    let traces = [own_trace("walk-along-wall"), own_trace("hidden-post")];
    let project =
        Project::with(&[("traces/wall.jsonl", &traces[0]), ("traces/prop.jsonl", &traces[1])]);
    super::narrowed(&project, "moves", r#""moves""#);
    super::run(&project, "accept --build @moves", 0);
    assert!(project.run("check wall", 0).stdout.contains("Accepting it again guards that too"));
    project.run("check prop", 2).complains("accept them again");
}
