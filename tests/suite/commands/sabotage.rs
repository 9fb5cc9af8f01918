//! `sabotage`.

use serde_json::json;

use super::DOOR;
use crate::support::project::Project;

#[test]
fn the_sample_corpus_notices_every_fault_with_no_excuse() {
    let project = Project::bare();
    project.run("init . --sample", 0);
    project.run("sabotage", 0).says("55 noticed, 0 excused, 0 unnoticed");
}

#[test]
fn a_corpus_with_no_walk_misses_the_faults_of_queries() {
    let project = Project::with(&[("traces/door.jsonl", DOOR)]);
    let run = project.run("sabotage --jobs 1", 1);
    run.says("query-dispatch=none").says("a walk into the primitive");
    assert!(!run.stdout.contains("emission=additive"));
    assert_eq!(run, project.run("sabotage --jobs 3", 1));

    project.write("traces/bad.jsonl", "{");
    project.run("sabotage", 2).complains("bad.jsonl").says("1 trace could not be used");
}

#[test]
fn an_excuse_needs_a_fault_a_reason_and_a_need() {
    let project = Project::with(&[("traces/door.jsonl", DOOR)]);
    let excuse = |lines: &str, code| {
        project.write("floodmark.toml", format!("world = 'sample'\n[sabotage]\n{lines}"));
        project.run("sabotage --format json", code)
    };
    excuse("'cap=some' = 'Why not'", 2).complains("floodmark.toml").complains("is no fault");
    excuse("'cap=none' = ' '", 2).complains("has no reason");

    let unnoticed = excuse("", 1).json()["unnoticed"].as_array().unwrap().clone();
    let all: String = unnoticed.iter().map(|name| format!("{name} = 'Only a door'\n")).collect();
    assert_eq!(excuse(&all, 0).json()["excused"], json!(unnoticed));
    let report = excuse(&(all + "'emission=additive' = 'No doors'"), 1).json();
    assert_eq!(report["needless_excuses"], json!(["emission=additive"]));
}
