//! What release 27ea648 wrote still opens, and still guards all that it holds.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{canned, engine, line_at, observations_under, run};
use crate::support::project::Project;

/// What that release called `retail`.
const THEN: &str = "retail+after-step=reflood+flag=derived";
const WALK: &str = "walk-into-closed-door";

fn released() -> Project {
    let (project, data) =
        (Project::bare(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/27ea648"));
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
