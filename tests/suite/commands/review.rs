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

/// Every trace has the same door. Those with a number also have a second door of their own.
fn with_own_doors() -> Project {
    let project = Project::with(&[("traces/plain.jsonl", DOOR)]);
    for n in 2..=4 {
        let own = DOOR.replace("0x80000001", &format!("0x8000000{n}"));
        project.write(&format!("traces/t{n}.jsonl"), own + DOOR);
    }
    project.run("accept", 0);
    project
}

/// The traces that still drift.
fn drifting(project: &Project) -> Vec<&'static str> {
    let drifts = |name: &&str| {
        let check = project.command(&format!("check {name} {OTHER_BUILD}")).output();
        check.unwrap().status.code() == Some(1)
    };
    ["plain", "t2", "t3", "t4"].into_iter().filter(drifts).collect()
}

fn questions(run: &Run) -> Vec<&str> {
    run.stdout.lines().filter(|line| line.starts_with("Change ")).collect()
}

#[test]
fn a_baseline_is_written_only_when_all_its_changes_are_accepted() {
    let project = with_own_doors();
    project.write("snapshots/t3.snap.new", "pending");
    project.write("snapshots/t4.snap.new", "pending");
    let run = review(&project, "A\r\naccept\nr\ns\n", 1);
    assert_eq!(questions(&run)[0], "Change 1 of 4, in 4 traces: plain, t2, t3 and 1 more");
    assert_eq!(run.stdout.matches("  0x80000001  ").count(), 1, "{}", run.stdout);
    run.says("Held back, since change 3 was rejected: t3.")
        .says("Held back, since change 4 was skipped: t4.")
        .says("2 accepted, 1 rejected, 1 skipped");
    assert_eq!(drifting(&project), ["t3", "t4"]);
    let is_pending = |name| project.path(&format!("snapshots/{name}.snap.new")).exists();
    assert_eq!(["t3", "t4"].map(is_pending), [false, true]);

    review(&project, "a\na\na\n", 0).says("2 accepted, 0 rejected, 0 skipped, 2 clean");
    assert!(drifting(&project).is_empty());
}

#[test]
fn a_shared_change_that_is_refused_holds_back_all_its_traces() {
    let project = with_own_doors();
    let run = review(&project, "r\nall\n", 1);
    assert_eq!(questions(&run).len(), 1);
    run.says("change 1 was rejected: plain, t2, t3 and t4.");
    assert_eq!(drifting(&project).len(), 4);
}

#[test]
fn accepting_the_rest_leaves_what_was_skipped() {
    let project = with_own_doors();
    let run = review(&project, "?\na\ns\nall\n", 1);
    assert_eq!(questions(run.says("Accept this change and all that are left")).len(), 3);
    assert_eq!(drifting(&project), ["t2"]);
}

#[test]
fn quitting_and_the_end_of_the_input_keep_what_was_accepted() {
    for answers in ["a\na\nq\na\na\n", "a\na"] {
        let project = with_own_doors();
        review(&project, answers, 1).says("since a change has no answer: t3 and t4.");
        assert_eq!(drifting(&project), ["t3", "t4"]);
    }
}

#[test]
fn the_same_owner_with_another_change_is_another_question() {
    let larger = DOOR.replace(r#""name""#, r#""scale":1.5,"name""#);
    let project = Project::with(&[("traces/plain.jsonl", DOOR), ("traces/t2.jsonl", &larger)]);
    project.run("accept", 0);
    project.write("traces/t3.jsonl", DOOR);
    review(&project, "a\ns\ns\n", 1).says("t3: no baseline");
    assert_eq!(drifting(&project), ["t2", "t3"]);
}

#[test]
fn the_statics_of_the_whole_sample_are_one_short_question() {
    let project = Project::bare();
    project.run("init . --sample", 0);
    project.write("answers", "d\nall\n");
    let answers = File::open(project.path("answers")).unwrap();
    let run = Run::of(project.command("review --build acdream-4abd1b5e").stdin(answers), 0);
    let [short, whole, ..] = run.stdout.split("then Enter:").collect::<Vec<_>>()[..] else {
        panic!("{}", run.stdout)
    };
    assert!(short.lines().count() <= 24 && whole.lines().count() > 100, "{short}");
    // Statics of the town, and of the proving ground, which other traces load.
    assert!(whole.contains("  0xA9B4FFFE#") && whole.contains("  0x5050FFFE#"), "{whole}");
    project.run("check --build acdream-4abd1b5e", 0);
}

#[test]
fn accepting_the_rest_does_not_pass_the_ratchet() {
    let project = accepted(&["door"]);
    project.write("floodmark.toml", "world = 'sample'\nreference = 'retail'");
    let old = project.read("snapshots/door.snap");
    project.write("traces/new.jsonl", DOOR);
    review(&project, "all\n", 1).says("(pass --worse to be asked): door (1 owner).");
    assert_eq!(project.read("snapshots/door.snap"), old);
    assert!(project.path("snapshots/new.snap").exists());

    let answers = File::open(project.path("answers")).unwrap();
    let mut worse = project.command(&format!("review --worse {OTHER_BUILD}"));
    Run::of(worse.stdin(answers), 0).says("loses agreement");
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
