//! Placements, turns and the places of statics are results.

use serde_json::{Value, json};

use super::{canned, engine, fault, line_at, observations, run};
use crate::support::project::Project;

fn stone() -> Project {
    let project = Project::with(&[("traces/stone.jsonl", &fault("arrival-on-a-stone.jsonl"))]);
    let mut lines = observations(&project, "traces/stone.jsonl");
    line_at(&mut lines, "placed", 3)["origin"] = json!([156.2, 12.0, 98.005]);
    canned(&project, "no-search", &lines);
    project
}

#[test]
fn an_engine_with_no_placement_search_differs() {
    let project = stone();
    project.run("accept", 0);
    for command in ["check --build @no-search", "diff traces --before retail --after @no-search"] {
        run(&project, command, 1)
            .says("placement ends 2.667 m apart")
            .says("placements of 1 owner differ");
        let report = run(&project, &format!("{command} --format json --html page.html"), 1).json();
        let walker = &report["changed"][0];
        assert_eq!(walker["aspects"], json!(["placements"]));
        let y = walker["placements"]["before"]["origin"][1].as_f64().unwrap();
        assert!((y - 14.667).abs() < 0.001 && walker["placements"]["at"] == 3, "{walker}");
        let page = project.read("page.html");
        assert!(
            page.contains(r#""topic":"placement""#)
                && page.contains(r#""obstacles":[["0x7A9B4001""#)
        );
        run(&project, &format!("{command} --ignore placements"), 0);
    }
    project.write(
        "may.toml",
        "[[change]]\nowners = 'live'\nmodels = ['0x02000001']\nmust = ['placements']",
    );
    run(&project, "check --build @no-search --expect may.toml", 0);
}

#[test]
fn a_placement_must_be_answered() {
    let project = stone();
    project.write("twice.jsonl", fault("arrival-on-a-stone.jsonl").repeat(2));
    engine(&project, "skips", r#"core | grep -v '"placed","at":6'"#);
    run(&project, "diff twice.jsonl --before retail --after @skips", 2)
        .complains(r#"no "placed" for 1 placement, first for 0x50000001 at event 6"#);
}

#[test]
fn a_placement_is_explained_and_so_is_its_failure() {
    let project = stone();
    project
        .run("explain traces/stone.jsonl 0x50000001 --html page.html", 0)
        .says("Placement of 0x50000001 at (156.2, 12, 98.005): ends 0xA9B40031 (156.2, 14.66")
        .says("0x7A9B4001 setup 0x02000123 \"Stone\": shape 0 overlapped it");
    assert!(project.read("page.html").contains(r#""topic":"placement""#));

    project.write("nowhere.jsonl", fault("failed-placement.jsonl"));
    for at in ["", "--at 2", "--at 4"] {
        let run = project.run(&format!("explain nowhere.jsonl 0x50000001 {at}"), 0);
        run.says("the placement at event 2 failed: (10, 10, 0) is neither in 0xA9B40120 nor");
        assert!(!run.stdout.contains("not loaded"), "{}", run.stdout);
    }
    let giant = r#""state":"0x408","scale":9"#;
    project.write(
        "full.jsonl",
        fault("arrival-on-a-stone.jsonl").replace(r#""state":"0x408""#, giant),
    );
    project.run("explain full.jsonl 0x50000001", 0).says("at event 3 failed: it found no room");
    assert!(
        observations(&project, "full.jsonl")
            .contains(&json!({"obs": "placed", "at": 3, "id": "0x50000001", "ok": false}))
    );
}

#[test]
fn a_move_that_turns_reports_its_rotation() {
    let turn = r#"{"ev":"move","id":"0x50000001","target":[156.2,15,98.005],"rotation":[0,0,0,1]}"#;
    let project =
        Project::with(&[("traces/turn.jsonl", &(fault("arrival-on-a-stone.jsonl") + turn))]);
    let mut lines = observations(&project, "traces/turn.jsonl");
    let rotation =
        line_at(&mut lines, "moved", 4).as_object_mut().unwrap().remove("rotation").unwrap();
    assert!(rotation[3].as_f64().unwrap() > 0.99999, "{rotation}");
    project.run("accept", 0);
    canned(&project, "unturned", &lines);
    run(&project, "check --build @unturned", 1).says("step differs in rotation by 180.00°");

    lines[0] = json!({"obs": "start", "version": 1});
    canned(&project, "older", &lines);
    run(&project, "diff traces --before retail --after @older", 0).says("rotations not compared");
}

#[test]
fn saved_observations_agree_whether_or_not_an_engine_repeats_a_rotation() {
    let events = r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0x40400001","origin":[12,12,25],"rotation":[0.6,0,0,0.8]}
{"ev":"move","id":1,"target":[13,12,25]}
{"ev":"move","id":1,"target":[14,12,25],"rotation":[0,0,0,1]}
{"ev":"move","id":1,"target":[15,12,25]}"#;
    let project = Project::with(&[("traces/turn.jsonl", events)]);
    let save = |name: &str, build: &str| {
        let command = format!("replay traces/turn.jsonl --format jsonl --build {build}");
        project.write(name, run(&project, &command, 0).stdout);
    };
    save("retail.jsonl", "retail");
    let mut lines = observations(&project, "traces/turn.jsonl");
    line_at(&mut lines, "moved", 2)["rotation"] = json!([0.6, 0, 0, 0.8]);
    for (last, code) in [([0.0, 0.0, 0.0, 1.0], 0), ([0.6, 0.0, 0.0, 0.8], 1)] {
        line_at(&mut lines, "moved", 4)["rotation"] = json!(last);
        canned(&project, "repeating", &lines);
        save("engine.jsonl", "@repeating");
        project.run("diff retail.jsonl engine.jsonl", code);
    }
}

#[test]
fn a_static_that_stands_elsewhere_or_is_not_in_the_data_is_drift() {
    const KEY: &str = "0xAAB5FFFF#8.3.1";
    let load = r#"{"ev":"load","landblock":"0xAAB5FFFF"}"#;
    let project = Project::with(&[("traces/wood.jsonl", load)]);
    let tree = project.run(&format!("explain traces/wood.jsonl {KEY} --format json"), 0).json();
    let tree = &tree["builds"][0];
    let sound = observations(&project, "traces/wood.jsonl");
    let by_place = |line: &Value, [east, up]: [f64; 2]| {
        let [x, y, z] = [0, 1, 2].map(|axis| tree["origin"][axis].as_f64().unwrap());
        let mut line = line.clone();
        line.as_object_mut().unwrap().remove("id");
        (line["model"], line["landblock"]) = (tree["model"].clone(), "0xAAB5FFFF".into());
        line["origin"] = json!([x + east, y, z + up]);
        line
    };
    let changed = |command: &str, offset, code| {
        let lines =
            sound.iter().map(|l| if l["id"] == KEY { by_place(l, offset) } else { l.clone() });
        canned(&project, "engine", &Vec::from_iter(lines));
        let report = run(&project, &format!("{command} @engine --format json"), code).json();
        let owners = report["changed"].as_array().unwrap().iter();
        Vec::from_iter(owners.map(|one| format!("{} {}", one["id"], one["presence"]["after"])))
    };
    let diff = "diff traces --before retail --after";
    assert_eq!(changed(diff, [0.001, 0.0], 0), [""; 0]);
    let [absent, extra] = &changed(diff, [-70.0, 0.0], 1)[..] else { panic!() };
    assert!(
        absent.contains(KEY) && extra.contains("#extra.0") && extra.contains("has none"),
        "{extra}"
    );
    let [raised] = &changed(diff, [0.0, 0.63], 1)[..] else { panic!() };
    assert!(raised.contains(KEY) && raised.contains("0.630 m from its place"), "{raised}");

    run(&project, "accept --build @engine", 0);
    assert_eq!(changed("check --build", [0.0, 0.63002], 0), [""; 0]);
    assert_eq!(changed("check --build", [0.0, 0.7], 1).len(), 1);
}

#[test]
fn a_placement_that_finds_no_cell_is_no_evidence() {
    let project = Project::with(&[("traces/lost.jsonl", &super::fault("failed-placement.jsonl"))]);
    project.run("accept", 0);
    project.run("check --only placements", 2).complains("nothing compared");
    let text = project.run("check", 0).stdout;
    assert!(text.contains("2 failed moves and 1 failed placement"), "{text}");
}
