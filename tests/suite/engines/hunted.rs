//! `hunt` against outside engines: the built-in core behind a filter that plants a fault.

use serde_json::Value;

use super::faulty::{eventually, project, signal};
use crate::support::project::Project;

const HUNT: &str = "hunt --cases 600 --format json";

fn trace(project: &Project, group: &Value) -> String {
    project.read(group["trace"].as_str().unwrap())
}

#[test]
fn a_fault_of_one_kind_of_event_is_found_in_a_few_starts() {
    let project = project(r#"echo >> starts; sed 's/,"friction":[-0-9.]*//' | core"#);
    let report = project.run("hunt --cases 1500 --format json", 1).json();
    let groups = report["groups"].as_array().unwrap();
    for group in groups {
        assert_eq!(
            (&group["symptom"]["aspect"], &group["repeated"]),
            (&"ticks".into(), &true.into())
        );
        assert!(trace(&project, group).contains("friction"));
    }
    assert_eq!(groups[0]["behaviours"][0], "tick.friction");
    // One for the cases, three to shrink them, and one for each trace.
    assert!(project.read("starts").len() <= 4 + groups.len());
}

#[test]
fn an_engine_that_only_rounds_differently_gives_nothing() {
    // Every x that is given to the millimetre gains 0.04 mm.
    let project = project(r#"sed -E 's/("(origin|target)":\[[0-9]+\.[0-9]{3}),/\104,/g' | core"#);
    let report = project.run("hunt --cases 4000 --format json", 0).json();
    assert!(report["ties"].as_u64().unwrap() > 0, "the filter has to change some result");
    assert!(!project.path("hunt").exists());
}

#[test]
fn a_crash_is_shrunk_and_the_hunt_goes_on() {
    let project = project(
        r#"awk '/"ev":"appearance"/ { print "no swaps" > "/dev/stderr"; exit } { sub(/,"scale":[0-9.]*/, ""); print }' | core"#,
    );
    let report = project.run(HUNT, 1).json();
    let (crash, other) = (&report["groups"][0], &report["groups"][1]);
    assert_eq!((&crash["symptom"]["aspect"], &crash["events"]), (&"failure".into(), &2.into()));
    assert!(crash["error"].as_str().unwrap().contains("no swaps"));
    assert!(trace(&project, crash).lines().last().unwrap().contains("appearance"));
    project
        .run(&format!("diff {} --before retail", crash["trace"].as_str().unwrap()), 2)
        .complains("no swaps");
    assert_eq!(other["behaviours"][0], "shapes.scaled");
    assert!((1..100).contains(&report["cases_not_run"].as_u64().unwrap()));
}

#[test]
fn a_hang_is_a_finding_too() {
    let project = project(
        r#"while read -r line; do case $line in *'"ev":"withdraw"'*) sleep 600;; esac; echo "$line"; done | core"#,
    );
    let report = project.run("hunt --cases 300 --timeout 3 --format json", 1).json();
    let hang = &report["groups"][0];
    assert!(hang["error"].as_str().unwrap().contains("timed out"));
    assert!(trace(&project, hang).lines().last().unwrap().contains("withdraw"));
    assert_eq!(hang["events"], 2);
}

#[test]
fn a_difference_that_needs_earlier_cases_keeps_them() {
    let project = project(
        r#"awk '/"ev":"despawn"/ { n++ } n > 0 { sub(/,"scale":[0-9.]*/, "") } { print }' | core"#,
    );
    let report = project.run(HUNT, 1).json();
    let group = &report["groups"][0];
    assert_eq!((&group["shrunk"], &group["repeated"]), (&false.into(), &true.into()));
    project.run(&format!("diff {} --before retail", group["trace"].as_str().unwrap()), 1);
}

#[test]
fn an_interrupt_keeps_what_was_found() {
    let project =
        project(r#"[ -e started ] && sleep 600; : > started; sed 's/,"scale":[0-9.]*//' | core"#);
    let mut hunt = project.command("hunt --cases 300").spawn().unwrap();
    let found = project.path("hunt/shapes-scaled.jsonl");
    eventually(|| found.exists());
    assert!(signal("INT", &hunt.id().to_string()));
    assert_eq!(hunt.wait().unwrap().code(), Some(130));
    std::fs::remove_file(project.path("started")).unwrap();
    project.run("diff hunt/shapes-scaled.jsonl --before retail", 1);
}
