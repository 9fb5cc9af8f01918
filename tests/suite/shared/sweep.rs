//! The sweep against the figures and answers that come with the synthetic worlds.

use std::collections::BTreeMap;

use floodmark_physics::Rules;
use serde_json::Value;

use crate::support::project::{Project, Run};
use crate::support::{shared, shared_lines};

fn sweep(world: &str, options: &str, code: i32) -> Value {
    let project = Project::bare();
    let mut command = project.command(&format!("sweep --format json {options} --world"));
    Run::of(command.arg(shared(&format!("worlds/{world}"))), code).json()
}

fn facts(world: &str) -> Value {
    let text = std::fs::read(shared(&format!("worlds/{world}/world.json"))).unwrap();
    serde_json::from_slice(&text).unwrap()
}

/// The rule sets that the worlds have figures and answers for.
fn clients() -> Vec<(&'static str, Rules)> {
    Rules::SETS.into_iter().filter(|set| set.1 != Rules::ACE).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn census_and_containment_of_both_worlds() {
    for world in ["small", "full"] {
        let facts = facts(world);
        for (build, _) in clients() {
            let report = sweep(world, &format!("--build {build}"), 0);
            assert_eq!(report["census"], facts["census"], "{world}");
            let failures = &facts["containment_failures"][build];
            assert_eq!(&report["containment"]["failures"], failures, "{world}, {build}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_exclusivity_fix_changes_the_setups_that_have_both_and_no_static() {
    let report = sweep("full", "--before acdream-0d62a5ff --after acdream-4abd1b5e", 1);
    assert_eq!(report["setups"]["changed"], facts("full")["census"]["both"]);
    assert_eq!(report["statics"]["changed"], 0);
    let statics = shared_lines("worlds/full/statics.expected.jsonl").len();
    assert_eq!(report["statics"]["compared"], statics);
}

#[test]
#[ignore = "needs ../shared"]
fn the_statics_whose_cells_change_are_those_whose_answers_differ() {
    let answers = |build: &str| -> BTreeMap<_, _> {
        let lines = shared_lines(&format!("worlds/small/rules/{build}.jsonl"));
        let known =
            |line: &Value| Some((line["key"].as_str()?.to_owned(), line.get("cells")?.clone()));
        lines.iter().filter_map(known).collect()
    };
    for [(before, _), (after, _)] in clients()[1..].array_windows() {
        let report = sweep("small", &format!("--before {before} --after {after}"), 1);
        let list = report["statics"]["list"].as_array().unwrap();
        let (old, new) = (answers(before), answers(after));
        let mut differing = 0;
        for (key, cells) in old.iter().filter(|(key, _)| new.contains_key(*key)) {
            let is_listed = list.iter().any(|one| one["id"] == *key && !one["cells"].is_null());
            assert_eq!(is_listed, *cells != new[key], "{key}, {before} to {after}");
            differing += usize::from(is_listed);
        }
        assert!(differing > 0, "{before} to {after}");
    }
}
