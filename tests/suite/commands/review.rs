//! `review` and `accept --prune`.

use std::fs::File;

use super::DOOR;
use crate::support::project::{Project, Run};

const OTHER_BUILD: &str = "--build retail+emission=additive";

fn accepted(names: &[&str]) -> Project {
    let project = Project::with(&[]);
    names.iter().for_each(|name| project.write(&format!("traces/{name}.jsonl"), DOOR));
    project.run("accept", 0);
    project
}

fn review(project: &Project, answers: &str, code: i32) -> Run {
    project.write("answers", answers);
    let answers = File::open(project.path("answers")).unwrap();
    Run::of(project.command(&format!("review {OTHER_BUILD}")).stdin(answers), code)
}

#[test]
fn only_what_is_accepted_becomes_a_baseline() {
    let project = accepted(&["a", "b", "c", "d"]);
    let old = project.read("snapshots/a.snap");
    project.write("snapshots/b.snap.new", "pending");
    project.write("snapshots/c.snap.new", "pending");
    review(&project, "what?\nA\nr\ns\n", 1)
        .says("0x80000001")
        .says("1 accepted, 1 rejected, 2 skipped");

    project.run(&format!("check a {OTHER_BUILD}"), 0);
    for name in ["b", "c", "d"] {
        assert_eq!(project.read(&format!("snapshots/{name}.snap")), old);
    }
    assert!(
        !project.path("snapshots/b.snap.new").exists()
            && project.path("snapshots/c.snap.new").exists()
    );
    review(&project, "a\na\na\n", 0).says("3 accepted, 0 rejected, 0 skipped, 1 clean");
    project.run(&format!("check {OTHER_BUILD}"), 0);
}

#[test]
fn pruning_waits_for_a_complete_run_and_spares_other_files() {
    let project = accepted(&["gone", "kept"]);
    std::fs::remove_file(project.path("traces/gone.jsonl")).unwrap();
    project.write("snapshots/foreign.snap", "---\nsource: other.rs\n---\n42\n");
    project.write("traces/bad.jsonl", "{\"ev\":");
    project.run("accept --prune", 2).complains("nothing was pruned");
    project.run("accept kept --prune", 2);
    assert!(project.path("snapshots/gone.snap").exists());

    std::fs::remove_file(project.path("traces/bad.jsonl")).unwrap();
    project.run("accept --prune", 0).says("removed");
    let left = ["gone", "kept", "foreign"]
        .map(|name| project.path(&format!("snapshots/{name}.snap")).exists());
    assert_eq!(left, [false, true, true]);
}
