//! What release 27ea648 wrote still opens, and still guards all that it holds.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{canned, engine, line_at, observations_under, run};
use crate::support::project::{Project, Run};

/// What that release called `retail`.
const THEN: &str = "retail+after-step=reflood+flag=derived";
const WALK: &str = "walk-into-closed-door";
const READ_ANEW: &str = "A packet capture now gives placements";
const PACK_AGAIN: &str = "were left out; pack again";

fn released() -> Project {
    copy_of("tests/data/27ea648")
}

/// A project with one packet capture, whose world is its pack.
fn released_capture() -> Project {
    copy_of("tests/data/27ea648/capture")
}

fn copy_of(folder: &str) -> Project {
    let (project, data) = (Project::bare(), Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    for file in
        walkdir::WalkDir::new(&data).into_iter().flatten().filter(|one| one.path().is_file())
    {
        let name = file.path().strip_prefix(&data).unwrap().to_str().unwrap();
        project.write(name, fs::read(file.path()).unwrap());
    }
    project
}

#[test]
fn its_baselines_hold_and_accept_upgrades_them() {
    let project = released();
    project
        .run(&format!("check --tolerance 0 --build {THEN}"), 0)
        .says("5 clean")
        .says("placements not compared")
        .says("format 1");
    project.run(&format!("check {WALK} --world door.pack --build {THEN}"), 0);
    let drift = project.run("check --format json", 1).json();
    assert_eq!(drift["unjudged"], 0);
    assert!(!drift["limits"].to_string().contains(READ_ANEW), "these are traces");
    for changed in drift["changed"].as_array().unwrap() {
        assert_eq!(changed["aspects"], json!(["cells"]), "only carried floods are new");
    }
    project.write("old.snap", project.read(&format!("snapshots/{WALK}.snap")));

    project
        .run(&format!("accept --build {THEN}"), 0)
        .says(&format!("upgraded snapshots/{WALK}.snap"))
        .says("5 written");
    let run = project.run(&format!("check --tolerance 0 --build {THEN}"), 0);
    assert!(!run.stdout.contains("not compared") && !run.stdout.contains("format 1"));
    project.run(&format!("diff old.snap snapshots/{WALK}.snap"), 0).says("8 moves");
    project.run(&format!("diff snapshots/{WALK}.snap old.snap"), 0).says("8 moves");
}

#[test]
fn its_baselines_guard_shapes_cells_and_every_bit_of_a_move() {
    let (project, name) = (released(), "door-from-every-side");
    let sound = observations_under(THEN, &project, &format!("traces/{name}.jsonl"));
    for (kind, at, field, value, aspect) in [
        ("moved", 150, "/origin/2", json!(98.00502), "moves"),
        ("moved", 62, "/hit", json!([]), "moves"),
        ("cells", 10, "/cells", json!([]), "cells"),
        ("shapes", 10, "/shapes/0/radius", json!(9.0), "shapes"),
    ] {
        let mut lines = sound.clone();
        *line_at(&mut lines, kind, at).pointer_mut(field).unwrap() = value;
        canned(&project, "engine", &lines);
        let report =
            run(&project, &format!("check {name} --build @engine --format json"), 1).json();
        assert_eq!(report["changed"][0]["aspects"], json!([aspect]));
    }
}

#[test]
fn its_observations_open_and_an_engine_of_its_protocol_still_runs() {
    let project = released();
    let old = format!("observations/{WALK}.jsonl.zst");
    canned(&project, "new", &observations_under(THEN, &project, &format!("traces/{WALK}.jsonl")));
    project.run(&format!("diff {old} new.out --tolerance 0"), 0).says("8 moves; no move differs");
    project.run("diff observations/recorded.jsonl observations/recorded.jsonl", 0).says("1 move");

    project.write("old.out", zstd::decode_all(&fs::read(project.path(&old)).unwrap()[..]).unwrap());
    engine(&project, "old", "cat > /dev/null; cat old.out");
    run(&project, &format!("check {WALK} --build @old"), 0);
    run(&project, &format!("diff traces/{WALK}.jsonl --before {THEN} --after @old"), 0)
        .says("placements not compared");
    run(&project, &format!("accept {WALK} --build @old"), 0);
    run(&project, &format!("check {WALK} --build @old"), 0).says("8 moves");
    let again =
        run(&project, &format!("replay traces/{WALK}.jsonl --build @old --format jsonl"), 0);
    assert!(again.stdout.starts_with(r#"{"obs":"start","version":1,"build":"exec:sh old.sh"}"#));
}

#[test]
fn its_baseline_of_a_packet_capture_drifts_on_the_same_world_and_says_why() {
    let project = released_capture();
    for world in ["doorway.pack", "sample"] {
        let report = project.run(&format!("check --world {world} --format json"), 1).json();
        assert_eq!(report["traces"][0]["content_removed"], json!([]));
        assert!(report["limits"].to_string().contains(READ_ANEW));
    }
    let hashes = || {
        let baseline = project.read("snapshots/doorway.snap");
        let content = baseline.split_once("\ncontent\n").unwrap().1.lines();
        Vec::from_iter(content.filter(|line| !line.contains("animation")).map(str::to_owned))
    };
    let old = hashes();
    assert!(old.iter().any(|line| line.contains("0x09000003")), "{old:?}");
    project.run("accept", 0).says("upgraded");
    assert_eq!(hashes(), old);
    let drift = project.run("check --no-place", 1);
    assert!(!drift.stdout.contains(READ_ANEW));
}

#[test]
fn the_trace_that_it_imported_still_matches_the_baseline_of_the_capture() {
    let project = released_capture();
    fs::remove_file(project.path("traces/doorway.pcap")).unwrap();
    fs::rename(project.path("doorway.jsonl"), project.path("traces/doorway.jsonl")).unwrap();
    project.run(&format!("check --tolerance 0 --build {THEN}"), 0).says("7 moves");
}

#[test]
fn ticks_whose_animation_its_pack_lacks_are_left_out_until_it_is_packed_again() {
    let project = released_capture();
    let replay = |world: &str| {
        project.run(&format!("replay traces/doorway.pcap --world {world} --format jsonl"), 0)
    };
    let (full, partial) = (replay("sample"), replay("doorway.pack"));
    let ticks = |run: &Run| {
        let lines = run.stdout.lines().filter(|line| line.contains("ticked"));
        ["0x7A9B4001", "0x80000001", "0x7A9B4002"]
            .map(|id| lines.clone().filter(|line| line.contains(&format!("\"id\":\"{id}"))).count())
    };
    // The door and the arrow need no more than the pack has. The machine's motion does.
    assert_eq!([ticks(&full), ticks(&partial)], [[120, 30, 120], [120, 30, 0]]);
    partial.complains("for 121 of the motions and derived ticks").complains(PACK_AGAIN);
    project.run("check", 1).says(PACK_AGAIN);

    project.run("pack -o new.pack", 2).complains("give --world the full data files");
    project.run("pack --world sample -o new.pack", 0);
    assert_eq!(replay("new.pack"), full);
    assert!(!full.stderr.contains(PACK_AGAIN));
}
