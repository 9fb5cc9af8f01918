//! `check` and `accept`.

use super::{BLOCKED_STEP, BYSTANDER, DOOR};
use crate::support::project::Project;

const BASELINE: &str = "snapshots/door.snap";

fn accepted() -> Project {
    let project = Project::with(&[("traces/door.jsonl", DOOR)]);
    project.run("accept", 0).says("1 written");
    project
}

#[test]
fn drift_fails_until_it_is_accepted() {
    let project = Project::with(&[("traces/door.jsonl", DOOR)]);
    project.run("check", 1).says("door: no baseline").says("To write what is missing: floodmark");
    assert!(!project.path("snapshots").exists());
    project.run("accept", 0);
    project.run("check", 0).says("1 clean, 0 drifted, 0 unjudged");

    let baseline = project.read(BASELINE);
    let run = project.run("check --build acdream-4abd1b5e", 1);
    assert_eq!(
        run.last_line(),
        "If this is intended: floodmark accept door --build acdream-4abd1b5e"
    );
    assert_eq!(project.read(BASELINE), baseline);
    project.run("accept door --build acdream-4abd1b5e", 0).says("updated");
    project.run("check --build acdream-4abd1b5e", 0);
    project.run("check", 1);
}

#[test]
fn with_no_tolerance_the_least_change_of_a_step_or_a_shape_is_drift() {
    let open = BLOCKED_STEP.replace("0x00010008", "0x0001001C");
    for (trace, changed, aspect) in [
        (&open[..], open.replace("129.2001", "129.2002"), "moves"),
        (DOOR, DOOR.replace("\"name\"", "\"scale\":1.0001,\"name\""), "shapes"),
    ] {
        let project = Project::with(&[("traces/t.jsonl", trace)]);
        project.run("accept", 0);
        project.write("traces/t.jsonl", changed);
        let report = project.run("check --tolerance 0 --format json", 1).json();
        assert_eq!(report["changed"][0]["aspects"], serde_json::json!([aspect]));
        project.run("check", 0);
    }
}

#[test]
fn a_baseline_that_cannot_be_trusted_is_unjudged() {
    let project = accepted();
    let baseline = project.read(BASELINE);
    project.write(BASELINE, &baseline[..baseline.find("\n\nowner 0xA9B4").unwrap()]);
    project.run("check", 2).complains("door.snap: line").complains("cut off");

    let hash = baseline.lines().find(|line| line.starts_with("  setup 0x020000BA")).unwrap();
    project.write(BASELINE, baseline.replace(hash, "  setup 0x020000BA  0000000000000000"));
    project.run("check", 2).complains("another world");

    project.run("accept", 0);
    assert_eq!(project.read(BASELINE), baseline);
}

#[test]
fn a_baseline_saved_on_windows_passes_and_is_left_alone() {
    let project = accepted();
    let saved = format!("\u{FEFF}{}", project.read(BASELINE).replace('\n', "\r\n"));
    project.write(BASELINE, &saved);
    project.run("check", 0);
    project.run("accept", 0).says("1 unchanged");
    assert_eq!(project.read(BASELINE), saved);
}

#[test]
fn a_new_owner_and_its_content_are_drift() {
    let project = accepted();
    project.write("traces/door.jsonl", format!("{BYSTANDER}{DOOR}"));
    project.run("check", 1).says("absent → present").says("now needs setup 0x02000001");
}

#[test]
fn a_bad_trace_outranks_drift_and_stops_no_other() {
    let project =
        Project::with(&[("traces/door.jsonl", DOOR), ("traces/bad.jsonl", "{\"ev\":\"spwan\"}")]);
    project.run("check", 2).says("door: no baseline");
    project.run("accept", 2).complains("bad.jsonl: line 1");
    assert_eq!(project.run("check", 2).last_line(), "1 clean, 0 drifted, 1 unjudged");
    project.run("check", 2).says("2 captures, 1 unjudged   ");
    project.run("check door", 0);
    project.run("check traces/door.jsonl", 0);
    project.run("check dor", 2).complains("no trace is named dor");
}

#[test]
fn a_run_that_compares_nothing_is_unjudged() {
    let project = Project::with(&[("traces/.gitkeep", "")]);
    project.run("check", 2).complains("holds no captures");
    project.write("traces/idle.jsonl", r#"{"ev":"mark","name":"nothing happens"}"#);
    for command in ["accept", "check", "diff traces --before retail --after openac"] {
        project.run(command, 2).complains("nothing compared");
    }
}

#[test]
fn stray_baselines_are_reported_and_two_traces_cannot_share_one() {
    let project = accepted();
    project.write("snapshots/old.snap", project.read(BASELINE));
    project.run("check door", 0).says("no trace: old.snap");
    project.write("traces/door.pcap", "");
    project.run("accept", 2).complains("would share the baseline door.snap");
}
