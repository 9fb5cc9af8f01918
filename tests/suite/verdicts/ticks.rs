//! Ticks in baselines and diffs, and against an engine that has none.

use serde_json::{Value, json};

use super::{canned, engine, fault, line_at, observations, run, with_noise};
use crate::support::project::{Project, own_file};

const DOOR: &str = r#"{"ev":"spawn","id":"0x80000001","setup":"0x02000005","cell":"0xA9B40102","origin":[133.05,5.5,98.005],"rotation":[0.70710677,0,0,0.70710677],"state":"0x00010008","motion":"0x4000000C"}"#;
const WALKER: &str = r#"{"ev":"spawn","id":"0x50000001","setup":"0x02000001","cell":"0xA9B40101","origin":[131.2,5.5,98.005],"place":true}"#;
const ONWARDS: &str = r#"{"ev":"move","id":"0x50000001","target":[134.5,5.5,98.005]}"#;
/// An engine that passes over the events of time, and says so.
const WITHOUT_TICKS: &str = r#"grep -v '"ev":"tick"' | core | sed 's/"obs":"start"/&,"reports":["shapes","cells","moves","placements"]/'"#;

/// A command to the door, and two seconds of its ticks.
fn swing(command: &str) -> String {
    format!(r#"{{"ev":"motion","id":"0x80000001","command":"{command}"}}"#)
        + &"\n{\"ev\":\"tick\",\"id\":\"0x80000001\",\"dt\":0.033333335}".repeat(60)
}

fn project(lines: &[&str]) -> Project {
    Project::with(&[("traces/t.jsonl", &lines.join("\n"))])
}

#[test]
fn a_swing_of_a_door_takes_a_few_lines_that_still_guard_each_frame() {
    let project = project(&[DOOR, &swing("0x4000000B"), &swing("0x4000000C")]);
    project.run("accept", 0);
    let baseline = project.read("snapshots/t.snap");
    let own = baseline.split("\nowner ").find(|owner| owner.starts_with("0x80000001")).unwrap();
    assert!(own.lines().count() < 20, "{own}");
    assert_eq!(project.run("check --tolerance 0 --format json", 0).json()["ticks"], 120);

    let sound = observations(&project, "traces/t.jsonl");
    let frames = sound.iter().filter(|line| line["obs"] == "shapes" && line["id"] == "0x80000001");
    let frames: Vec<_> = frames.map(|line| line["at"].as_u64().unwrap()).collect();
    assert_eq!(frames.len(), 1 + 2 * 9, "its animation has ten frames: {frames:?}");
    for at in [frames[3], frames[frames.len() - 2]] {
        let mut lines = sound.clone();
        line_at(&mut lines, "shapes", at)["shapes"][0]["origin"][2] = 7.0.into();
        canned(&project, "bent", &lines);
        let report = run(&project, "check --build @bent --format json", 1).json();
        assert_eq!(report["changed"][0]["shapes"]["at"], at);
    }
}

#[test]
fn each_field_of_a_tick_is_guarded_and_rounding_is_not() {
    let thrown = WALKER.replace(r#""place":true"#, r#""velocity":[-1,0,3]"#);
    let tick = r#"{"ev":"tick","id":"0x50000001","dt":0.1}"#;
    let project = project(&[&[&thrown[..]][..], &[tick; 30]].concat());
    project.run("accept", 0);
    let sound = observations(&project, "traces/t.jsonl");
    canned(&project, "noisy", &with_noise(&sound, 1));
    run(&project, "accept --build @noisy", 0).says("0 written");
    // By the last ticks it lies still, and they share one line of the baseline.
    assert!(project.read("snapshots/t.snap").contains(" times "));
    for (at, field, value) in [
        (3, "origin", json!([131.0, 5.5, 99.0])),
        (30, "velocity", json!([0.0, 0.003, 0.0])),
        (30, "rotation", json!([0.0, 0.0, 0.0, 1.0])),
        (30, "state", json!("0x00400C0C")),
        (30, "contact", Value::Null),
        (4, "sliding", json!([1.0, 0.0, 0.0])),
        (4, "hit", json!(["0x80000009"])),
        (4, "cell", json!("0xA9B40102")),
    ] {
        let mut lines = sound.clone();
        line_at(&mut lines, "ticked", at)[field] = value;
        canned(&project, "faulty", &lines);
        for command in ["check --build @faulty", "diff traces --before retail --after @faulty"] {
            let report = run(&project, &format!("{command} --format json"), 1).json();
            let ticks = &report["changed"][0]["ticks"];
            assert_eq!(
                [&ticks["at"], &ticks["field"], &ticks["differing"]],
                [&json!(at), &json!(field), &json!(1)]
            );
        }
    }
    canned(&project, "silent", &Vec::from_iter(sound.into_iter().filter(|line| line["at"] != 9)));
    run(&project, "check --build @silent", 2).complains("gave no \"ticked\" for 1 tick");
}

#[test]
fn the_reference_ticks_survive_a_baseline_and_the_protocol() {
    let project = Project::with(&[]);
    project.write("traces/ticks.jsonl.zst", own_file("tests/data/small/ticks.jsonl.zst"));
    project.run("accept", 0);
    engine(&project, "same", "core");
    let report = run(&project, "check --build @same --tolerance 0 --format json", 0).json();
    assert_eq!(
        report["ticks"].as_u64().unwrap() + report["failed_ticks"].as_u64().unwrap(),
        11_215
    );

    engine(&project, "still", WITHOUT_TICKS);
    run(&project, "diff traces --before retail --after @still", 0).says("ticks not compared");
    run(&project, "check --build @still", 2).complains("nothing on ticks");
}

#[test]
fn against_an_engine_without_ticks_only_what_they_moved_is_left_out() {
    let mark = |name| format!(r#"{{"ev":"mark","name":"{name}"}}"#);
    let further = ONWARDS.replace("134.5", "134.8");
    let (open, shut) = (swing("0x4000000B"), swing("0x4000000C"));
    let project = project(&[
        &mark("opened"),
        DOOR,
        &open,
        WALKER,
        ONWARDS,
        &further,
        &mark("only ticks"),
        &shut,
        &mark("made again"),
        DOOR,
        WALKER,
        ONWARDS,
    ]);
    engine(&project, "still", WITHOUT_TICKS);
    run(&project, "accept --build @still", 0);
    for command in ["diff traces --before retail --after @still", "check --build retail"] {
        let report = run(&project, &format!("{command} --format json"), 0).json();
        let counts = ["moves", "unticked_steps", "cases", "cases_not_run"].map(|key| &report[key]);
        assert_eq!(counts, [1, 2, 3, 1].map(Value::from).each_ref(), "{command}");
    }

    // The door's next spawn is event 130, and the walker's next step is event 132.
    for (fault, aspect, at) in [
        (r#"/"obs":"moved","at":132/s/"hit":\[[^]]*/"hit":[/"#, "moves", 132),
        (r#"/"obs":"cells","at":130/s/"cells":\[[^]]*/"cells":[/"#, "cells", 130),
    ] {
        engine(&project, "faulty", &format!("{WITHOUT_TICKS} | sed '{fault}'"));
        let report =
            run(&project, "diff traces --before retail --after @faulty --format json", 1).json();
        assert_eq!(report["changed"][0][aspect]["at"], at);
    }
}

#[test]
fn a_giant_is_listed_in_the_cells_of_his_own_spheres() {
    let project = project(&[&fault("giant-at-a-border.jsonl")]);
    let mut lines = observations(&project, "traces/t.jsonl");
    lines.retain(|line| line["id"].as_str().is_some_and(|id| !id.contains('#')));
    assert_eq!(line_at(&mut lines, "cells", 1)["cells"], json!(["0xA9B40031", "0xA9B40039"]));
    assert_eq!(line_at(&mut lines, "moved", 3)["origin"][0], 167.1);
}

#[test]
fn one_who_arrives_before_his_landblock_is_placed_when_it_loads() {
    let tick = r#"{"ev":"tick","id":"0x50000001","dt":0.01}"#;
    let project = project(&[fault("arrival-before-load.jsonl").trim_end(), tick]);
    let mut lines = observations(&project, "traces/t.jsonl");
    let origin: [f32; 3] =
        serde_json::from_value(line_at(&mut lines, "ticked", 5)["origin"].take()).unwrap();
    crate::support::stage::assert_near(origin.into(), [156.2, 14.667, 98.005]);
}
