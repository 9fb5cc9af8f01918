//! `hunt` between rule sets, and `hunt --cover`.

use serde_json::Value;

use crate::support::project::Project;
use crate::support::world::{Gfx, Setup, TOWN, WorldBuilder};

const HUNT: &str = "hunt --after retail+after-step=reflood --cases 500 --format json";

fn traces(report: &Value) -> Vec<&str> {
    report["groups"]
        .as_array()
        .unwrap()
        .iter()
        .map(|group| group["trace"].as_str().unwrap())
        .collect()
}

#[test]
fn each_group_has_a_short_trace_that_differs_and_can_join_the_corpus() {
    let project = Project::with(&[]);
    let report = project.run(&format!("{HUNT} -o traces"), 1).json();
    assert_eq!(report["cases"], 500);
    assert_eq!(report["groups"][0]["behaviours"][0], "registry.carried");
    assert_eq!(report["groups"][0]["symptom"]["aspect"], "cells");
    for trace in traces(&report) {
        let text = project.read(trace);
        let events = text.lines().skip(1).filter(|line| !line.contains(r#""ev":"load""#));
        assert!((1..=8).contains(&events.count()), "{text}");
        project.run(&format!("diff {trace} --before retail --after retail+after-step=reflood"), 1);
    }
    // One placement shows this fault, and needs no more than a decimal.
    let shortest = project.read(traces(&report)[0]);
    let spawn: Value = serde_json::from_str(shortest.lines().last().unwrap()).unwrap();
    assert_eq!((&report["groups"][0]["events"], &spawn["place"]), (&1.into(), &true.into()));
    let is_round = |number: &Value| {
        number.to_string().split('.').nth(1).is_none_or(|decimals| decimals.len() <= 1)
    };
    assert!(spawn["origin"].as_array().unwrap().iter().all(is_round), "{spawn}");

    project.run("accept", 0);
    project.run("check --build retail+after-step=reflood", 1);
}

#[test]
fn the_seed_decides_the_result_and_no_file_is_replaced() {
    let project = Project::with(&[("hunt/registry-carried.jsonl", "mine")]);
    let first = project.run(&format!("{HUNT} --jobs 1"), 1);
    assert!(traces(&first.json())[0].ends_with("registry-carried-2.jsonl"));
    assert_eq!(project.read("hunt/registry-carried.jsonl"), "mine");
    let files = || project.path("hunt").read_dir().unwrap().count();
    assert_eq!(files(), traces(&first.json()).len() + 1);

    assert_eq!(project.run(&format!("{HUNT} --jobs 3"), 1), first);
    assert_eq!(files(), traces(&first.json()).len() + 1);
    let other = project.run(&format!("{HUNT} --seed 7 -o other"), 1).json();
    assert_ne!(project.read(traces(&other)[0]), project.read(traces(&first.json())[0]));
}

#[test]
fn a_hunt_that_cannot_judge_says_why() {
    let project = Project::with(&[("file", "")]);
    project.run("hunt", 2).complains("nothing compared");
    project.run("hunt --after openac -o file/under", 2).complains("is a file");
    project.run("hunt --cover", 2).complains("--output");
    project.run("hunt --cases 50 --after exec:no-such-program", 2).complains("cannot start");
    assert!(!project.path("hunt").exists());
}

#[test]
fn a_corpus_for_another_world_uses_all_that_this_can_show() {
    let mut world = WorldBuilder::new();
    world.land(TOWN).flat(10.0);
    let slab = world.gfx(Gfx::solid([-1.0, -0.1, 0.0], [1.0, 0.1, 2.5]));
    world.setup(Setup::of([slab]));
    let (folder, project) = (world.folder(), Project::bare());
    project.write("floodmark.toml", format!("world = {:?}", folder.path()));

    let cover = "hunt --cover --cases 1500 -o traces --format json";
    let report = project.run(cover, 0).json();
    let lacking = report["behaviours_not_shown"].as_array().unwrap();
    let is_lacking = |name: &str| lacking.contains(&name.into());
    assert!(is_lacking("cylinder.land") && is_lacking("water.deep") && is_lacking("cell.room"));
    assert!(
        !is_lacking("tree.foot-strikes")
            && !is_lacking("sphere.foot")
            && !is_lacking("tick.friction")
    );
    project.run("accept", 0);
    assert_eq!(project.run("check --format json", 0).json()["cases"], report["cases"]);

    assert_eq!(project.run(cover, 0).json(), report);
    let before = project.read("traces/tick.jsonl");
    project.run(&format!("{cover} --seed 1"), 2).complains("delete it first");
    assert_eq!(project.read("traces/tick.jsonl"), before);
}
