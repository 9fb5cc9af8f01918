//! Ticks through the commands that work on a diff or a capture.

use floodmark_physics::Rules;
use serde_json::{Value, json};

use super::html::Page;
use crate::support::project::{Project, own_file};

pub(super) const DOOR: &str = "0x80000001";
const BOLT: &str = "0x80000002";
const FLAG: &str = "--before retail --after retail+flag=derived";
const POSE: &str = "--before retail --after retail+pose=resting";

/// In `door.jsonl` a door closes on a walker, in 12 ticks. In `bolt.jsonl` a bolt flies east from
/// x = 131.2 at 5 m/s, in 6 ticks of 0.1 s, at a door that is sent without HAS_PHYSICS_BSP. The
/// door's wide cylinder stops it in the first tick, and its slab at x = 133 would in the fourth.
pub(super) fn project() -> Project {
    let project = Project::with(&[]);
    project.write("door.jsonl", own_file("tests/data/faults/shut-in-a-door.jsonl"));
    project.write("bolt.jsonl", own_file("tests/data/faults/missile-at-a-door.jsonl"));
    project
}

fn changed(project: &Project, arguments: &str, owner: &str) -> Value {
    let report = project.run(&format!("diff {arguments} --format json"), 1).json();
    report["changed"].as_array().unwrap().iter().find(|one| one["id"] == owner).unwrap().clone()
}

#[test]
fn a_missile_is_changed_by_what_changes_its_obstacle() {
    let bolt = changed(&project(), &format!("bolt.jsonl {FLAG}+cap=none --only {BOLT}"), BOLT);
    assert_eq!([&bolt["aspects"], &bolt["causes"]], [&json!(["ticks"]), &json!(["flag"])]);
}

/// In long ticks the hook sees a leaf that is still wide open, and the door shuts the walker in.
/// A leaf that never leaves the doorway finds him there.
#[test]
fn a_door_is_changed_by_who_stands_in_it() {
    let project = project();
    project.write("slow.jsonl", project.read("door.jsonl").replace("0.033333335", "0.1"));
    let door = changed(&project, "slow.jsonl --before retail --after openac --only ticks", DOOR);
    assert_eq!([&door["ticks"]["field"], &door["causes"]], [&json!("state"), &json!(["pose"])]);
}

#[test]
fn a_contract_binds_ticks_apart_from_moves() {
    let project = project();
    let expect = |head: &str, terms: &str, code| {
        let change =
            |model, terms| format!("[[change]]\nowners='live'\nmodels=['{model}']\n{terms}\n");
        let door = change("0x020000BA", "must=['shapes','cells']");
        project.write("c.toml", format!("{head}\n{door}{}", change("0x02000003", terms)));
        project.run(&format!("diff bolt.jsonl {FLAG} --expect c.toml"), code)
    };
    expect("min-ticks=6", "must=['ticks']", 0);
    expect("", "must=[]\nmay=['ticks']", 0);
    expect("", "must=[]\nmay=['moves','cells']", 1).says("ticks changed, which neither");
    expect("min-ticks=7", "must=['ticks']", 1).says("min-ticks: compared 6 ticks, fewer than 7");
    expect("min-moves=1", "must=['ticks']", 1).says("min-moves: compared 0 moves");
}

#[test]
fn a_swing_is_one_finding_and_so_is_a_flight() {
    let project = project();
    for format in ["text", "markdown", "github"] {
        let run = project.run(&format!("diff door.jsonl {POSE} --only live --format {format}"), 1);
        run.says("shapes differ, the first of 9 times").says("12 ticks; no tick differs");
        assert_eq!(run.stdout.matches("shapes differ").count(), 1);
        let run = project.run(&format!("diff bolt.jsonl {FLAG} --format {format}"), 1);
        run.says("the first of 6 that differ");
        assert_eq!(run.stdout.matches("tick ends").count(), 1);
    }
    project.run(&format!("diff bolt.jsonl {FLAG} --junit r.xml"), 1);
    assert_eq!(project.read("r.xml").matches("tick ends").count(), 1);
}

#[test]
fn the_page_draws_a_flight_and_each_side_of_its_obstacle() {
    let page = Page::of(&project(), &format!("diff bolt.jsonl {FLAG}"), 1);
    let scene = page.scene(BOLT, "tick");
    let path = scene["sides"][1]["path"][0].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(path[..4].iter().map(|point| &point[0])),
        [131_200, 131_700, 132_200, 132_700]
    );
    let doors = scene["obstacles"].as_array().unwrap().iter().filter(|one| one[0] == DOOR);
    let solid = |one: &Value| {
        let solid = page.shelved("solids", &one[1][1])[0].as_object().unwrap();
        json!([one[2], solid.keys().next()])
    };
    assert_eq!(
        Value::from_iter(doors.map(solid)),
        json!([["before", "cylinder"], ["after", "part"]])
    );
}

#[test]
fn the_page_draws_a_door_as_it_stands_then_and_a_carried_flood_as_the_body() {
    let project = project();
    let leaf = |at: u32| {
        let page = Page::of(&project, &format!("explain door.jsonl {DOOR} --at {at}"), 0);
        page.shelved("solids", &page.scene(DOOR, "cells")["sides"][1]["shapes"][1])[0]["part"][1][0]
            .clone()
    };
    // The leaf is 1.8 m wide, and turns about one end.
    assert_eq!([leaf(3), leaf(15)], [json!([-900, 900, 0]), json!([0, 0, 0])]);

    let page = Page::of(
        &project,
        &format!("explain bolt.jsonl {BOLT} --at 4 --build retail+flag=derived"),
        0,
    );
    let side = &page.scene(BOLT, "cells")["sides"][1];
    assert_eq!(
        [&side["route"], &side["volumes"][0][0]],
        [&json!("carried"), &json!([132_200, 5_900, 99_600])]
    );
    assert_eq!(page.shelved("solids", &side["volumes"][1]), &json!([{"sphere": [[0, 0, 0], 100]}]));
}

#[test]
fn a_trim_keeps_the_ticks_that_the_difference_needs() {
    let project = project();
    let kinds = |arguments: &str| {
        let short = project.run(&format!("trim {arguments} -o -"), 0).stdout;
        let kind = |line: &str| serde_json::from_str::<Value>(line).unwrap()["ev"].clone();
        Value::from_iter(short.lines().skip(1).map(kind))
    };
    assert_eq!(
        kinds(&format!("bolt.jsonl {FLAG} --owner {BOLT}")),
        json!(["spawn", "spawn", "tick"])
    );

    // The leaf comes towards the walker as the door opens.
    let swing = r#"{"ev":"spawn","id":2,"setup":"0x02000005","cell":"0xAAB40029","origin":[129.5865,4.3846,96.7989],"state":"0x10008","rotation":[0.981541,0,0,0.1912517]}
{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xAAB40029","origin":[128.7758,5.6541,96.8489],"place":true}
{"ev":"tick","id":2,"dt":0.03}
{"ev":"motion","id":2,"command":"0x4000000B"}
{"ev":"tick","id":2,"dt":0.034}
{"ev":"move","id":1,"target":[129.534,3.8444,96.7989]}
{"ev":"tick","id":2,"dt":0.034}
"#;
    project.write("swing.jsonl", swing);
    assert_eq!(
        kinds(&format!("swing.jsonl {POSE} --owner 1")),
        json!(["spawn", "spawn", "motion", "tick", "move"])
    );
}

#[test]
fn a_pack_holds_the_animations_that_motions_and_ticks_play() {
    let project = project();
    project.write("all.jsonl.zst", own_file("tests/data/small/ticks.jsonl.zst"));
    let builds = Rules::SETS.map(|set| set.0);
    for (trace, builds) in [("door.jsonl", &builds[..]), ("all.jsonl.zst", &["retail"])] {
        project.run(&format!("pack {trace} -o {trace}.pack"), 0);
        for build in builds {
            let replay = format!("replay {trace} --format snapshot --build {build}");
            let whole = project.run(&replay, 0);
            assert!(whole.stdout.contains("animation 0x03"));
            assert!(whole == project.run(&format!("{replay} --world {trace}.pack"), 0), "{build}");
        }
    }
}

#[test]
fn a_replay_counts_ticks_and_a_search_finds_where_they_led() {
    let project = project();
    project.run("replay bolt.jsonl", 0).says("0 moves and 6 ticks.");
    let found = project.run("owners bolt.jsonl --name bolt --format json", 0).json();
    assert_eq!(
        [&found["owners"][0]["state"], &found["player"]],
        [&json!("0x00020008"), &Value::Null]
    );
    assert!(found["owners"][0]["origin"][0].as_f64().unwrap() > 131.5);
}

#[test]
fn a_door_that_waits_for_a_creature_is_probed_as_ethereal() {
    let project = project();
    let spawn = project.read("door.jsonl").lines().next().unwrap().to_owned();
    project.write("ethereal.jsonl", spawn.replace(r#","motion":"0x4000000B""#, ""));
    let [waiting, ethereal] = ["door", "ethereal"].map(|name| {
        let run = project.run(&format!("probe {name}.jsonl {DOOR}"), 0);
        run.says("north       passed");
        Vec::from_iter(run.stdout.lines().skip(3).take(9).map(str::to_owned))
    });
    assert_eq!(waiting, ethereal);
}

#[test]
fn an_object_that_came_before_its_landblock_is_found_where_the_load_put_it() {
    let early = r#"{"ev":"trace","version":1,"landblocks":"explicit"}
{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40101","origin":[131.2,5.5,98.055],"place":true}
{"ev":"load","landblock":"0xA9B4FFFF"}
"#;
    let project = Project::with(&[("t.jsonl", early)]);
    project.run("explain t.jsonl 1 --at 1", 0).says("the landblock of 0xA9B40101 was not loaded");
    let run = project.run("explain t.jsonl 1", 0);
    run.says("Flood at event 2: the last cell list of its step");
    assert!(!run.stdout.contains("failed"), "{}", run.stdout);
    project.run("owners t.jsonl --setup 0x02000001", 0).says("(131.2, 5.5, 98.005)");
}
