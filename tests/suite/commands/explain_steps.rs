//! `explain` on carried floods and ticks. The ball has a sphere of 0.5 m, 1 m above its origin, in a
//! sorting sphere of 1 m.

use serde_json::{Value, json};

use super::explain::{Scene, assert_margin, cell, data, follow};
use super::ticks::{DOOR, project};
use crate::support::project::{Project, own_file};

/// The land cells on either side of x = 48, for y from 72 to 96.
const FIELD: &str = "0xA9B4000C";
const NEXT_FIELD: &str = "0xA9B40014";
const REFLOOD: &str = "--before retail --after retail+after-step=reflood";

fn step(id: u32, x: f32) -> Value {
    json!({"ev": "move", "id": id, "target": [x, 84, 10]})
}

fn tick() -> Value {
    json!({"ev": "tick", "id": 1, "dt": 0.1})
}

fn with(mut event: Value, key: &str, value: Value) -> Value {
    event[key] = value;
    event
}

#[track_caller]
fn assert_near(vector: &Value, expected: [f64; 3]) {
    let is_near = |axis: usize| (vector[axis].as_f64().unwrap() - expected[axis]).abs() < 1e-4;
    assert!((0..3).all(is_near), "not {expected:?}: {vector}");
}

#[test]
fn a_mover_is_listed_by_its_body_and_a_reflooded_one_by_its_sorting_sphere() {
    let scene = Scene::new();
    let project = scene.trace(&[scene.ball(1, FIELD, [46.0, 84.0, 10.0], 1.0), step(1, 47.3)]);
    let found = data(project, &format!("1 {REFLOOD}"));
    let [carried, flooded] = [0, 1].map(|side| &found["builds"][side]);
    assert_eq!([&found["at"], &carried["flood"]["route"]], [&json!(2), &json!("carried")]);
    assert_eq!(carried["flood"]["chosen_by"], json!(["after-step=carried"]));
    assert_near(&carried["flood"]["volumes"][0]["centre"], [47.3, 84.0, 11.0]);
    assert_eq!(carried["flood"]["volumes"][0]["radius"], 0.5);
    assert_margin(cell(carried, NEXT_FIELD), "border", -0.2);
    assert_margin(cell(flooded, NEXT_FIELD), "border", 0.3);
    assert!(flooded["flood"]["chosen_by"].to_string().contains("after-step=reflood"));

    follow(project, &project.run(&format!("diff t.jsonl {REFLOOD}+cap=none"), 1))
        .says("First at the flood's route   after-step: carried → reflood\n")
        .says("− not listed: body sphere 0 falls short of the border from 0xA9B4000C by 0.200 m");
    assert_eq!(data(project, "1")["at"], 2, "its step is its last flood");
    assert_eq!(data(project, "1 --at 1")["builds"][0]["flood"]["route"], "sorting-sphere");
}

#[test]
fn the_flag_decides_whether_cells_are_carried() {
    let scene = Scene::new();
    let ball = with(scene.ball(1, FIELD, [46.0, 84.0, 10.0], 1.0), "state", json!("0x10408"));
    let project = scene.trace(&[ball, step(1, 47.3)]);
    let found = data(project, "1 --at 2 --before retail+flag=derived --after openac");
    let route = found["partings"].as_array().unwrap().iter().find(|one| one["stage"] == "route");
    let switches = route.unwrap()["switches"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(switches.map(|one| &one["switch"])), ["flag", "after-step"]);
    assert_eq!(
        found["builds"][0]["flood"]["chosen_by"],
        json!(["after-step=carried", "flag=derived"])
    );
}

#[test]
fn a_diff_tells_of_carried_cells_that_hang_on_rounding_or_hold_the_body() {
    let scene = Scene::new();
    let project = scene.trace(&[
        // The body stops 0.5 mm short of the border, and 2 mm.
        scene.ball(1, FIELD, [46.0, 84.0, 10.0], 1.0),
        step(1, 47.4995),
        json!({"ev": "withdraw", "id": 1}),
        scene.ball(2, FIELD, [46.0, 84.0, 10.0], 1.0),
        step(2, 47.498),
        json!({"ev": "withdraw", "id": 2}),
        // At three times its size the body crosses by 0.3 m, and the sorting sphere falls short.
        scene.ball(3, FIELD, [45.0, 84.0, 10.0], 3.0),
        step(3, 46.8),
    ]);
    let found = project.run(&format!("diff t.jsonl {REFLOOD}+cap=none --format json"), 1).json();
    let facts = |one: &Value| {
        json!([one["causes"], one["cells"]["possibly_rounding"], one["cells"]["still_reached"]])
    };
    let expected = json!([
        [["after-step"], [NEXT_FIELD], null],
        [["after-step"], null, null],
        [["after-step"], null, [NEXT_FIELD]],
    ]);
    assert_eq!(Value::from_iter(found["changed"].as_array().unwrap().iter().map(facts)), expected);
}

#[test]
fn a_chest_keeps_its_cells_and_an_emitter_has_only_its_own() {
    let scene = Scene::new();
    let project = scene.trace(&[
        with(scene.ball(1, FIELD, [46.0, 84.0, 10.0], 1.0), "traits", json!(["as-sent"])),
        json!({"ev": "position", "id": 1, "cell": FIELD, "origin": [47.8, 84, 10], "place": true}),
        with(scene.ball(2, FIELD, [47.8, 90.0, 10.0], 1.0), "state", json!("0x1000")),
    ]);
    project
        .run(&format!("explain t.jsonl 1 {REFLOOD}"), 0)
        .says("First at cell 0xA9B40014   after-step: carried → reflood")
        .says("Flood at event 1")
        .says("But it has since been put as sent within its own cell");
    project
        .run("explain t.jsonl 2", 0)
        .says("0xA9B40014  never tested: a particle emitter is listed in its own cell alone");
}

#[test]
fn a_fall_has_its_velocity_and_a_short_history_that_ends_in_sleep() {
    let scene = Scene::new();
    let start = [
        scene.ball(1, FIELD, [36.0, 84.0, 2.0], 1.0),
        json!({"ev": "velocity", "id": 1, "velocity": [1, 0, 0]}),
    ];
    let project = scene.trace(&[&start[..], &vec![tick(); 200]].concat());
    let first = &data(project, "1 --at 3")["builds"][0]["tick"];
    assert_near(&first["from"]["origin"], [36.0, 84.0, 2.0]);
    assert_near(&first["result"]["origin"], [36.1, 84.0, 2.0 - 9.8 * 0.01 / 2.0]);
    assert_near(&first["result"]["velocity"], [1.0, 0.0, -0.98]);
    assert_eq!(first["activity"], "awake");

    let found = data(project, "1 --at 202");
    assert_eq!(found["builds"][0]["tick"]["activity"], "asleep");
    let [_, push, rest] = &found["history"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_near(&push["velocity"], [1.0, 0.0, 0.0]);
    assert_eq!(rest["asleep"], true);
    project.run(&format!("explain t.jsonl 1 --at {}", rest["at"]), 0).says("It has come to rest");
    project.run("explain t.jsonl 1 --at 202", 0).says("It slept, so nothing happened. A velocity");
    // It has 2.5 m to fall, which takes 0.71 s, so it lands in its eighth tick.
    project.run("explain t.jsonl 1 --at 9", 0).says("clear        the terrain of 0xA9B4000C");
    project.run("explain t.jsonl 1 --at 10", 0).says("hit          the terrain of 0xA9B4000C");
}

#[test]
fn a_tick_that_does_nothing_says_why() {
    let scene = Scene::new();
    let ball = scene.ball(1, FIELD, [36.0, 84.0, 2.0], 1.0);
    for (event, activity) in [
        (json!({"ev": "state", "id": 1, "state": "0x1000400"}), "frozen"),
        (json!({"ev": "withdraw", "id": 1}), "no-cell"),
        (with(ball.clone(), "state", json!(1)), "static"),
    ] {
        let project = scene.trace(&[ball.clone(), event, tick()]);
        assert_eq!(data(project, "1 --at 3")["builds"][0]["tick"]["activity"], activity);
        project.run("explain t.jsonl 1 --at 3 --html page.html", 0).says("nothing happened");
    }
}

#[test]
fn a_door_swings_in_one_line_and_names_who_keeps_it_ethereal() {
    let project = project();
    let run = project.run(&format!("explain door.jsonl {DOOR} --at 15"), 0);
    run.says("It stays Ethereal while 0x50000001 \"Walker\" stands inside it.")
        .says("; command 0x4000000C");
    assert_eq!(run.stdout.matches("  tick  ").count(), 1, "{}", run.stdout);
    let tick = &follow(&project, &run).json()["builds"][0]["tick"];
    assert_eq!([&tick["waits_for"], &tick["obstacles"]], [&json!("0x50000001"), &json!([])]);
    project.run(&format!("explain door.jsonl {DOOR} --at 7"), 0).says("> event 4      tick");
}

#[test]
fn two_ticks_part_at_the_obstacle() {
    let project = project();
    let run = project.run("explain bolt.jsonl 0x80000002 --after retail+flag=derived", 0);
    run.says("First at the tick, over 0x80000001")
        .says("state 0x00020008 → 0x00020348 (missile)")
        .says(
            "hit 0x80000001; velocity (0, 0, 0) m/s, state 0x00020008\n  Its state was 0x00020348",
        );
    follow(&project, &run)
        .says("First at the shapes   flag: wire → derived")
        .says("Tick of 0x80000002");
}

#[test]
fn the_history_has_the_event_that_was_asked_for_though_it_changed_nothing() {
    let trace = own_file("traces/walk-along-wall.jsonl");
    let project = Project::with(&[("walk.jsonl", str::from_utf8(&trace).unwrap())]);
    project.run("explain walk.jsonl 0x50000001 --at 5", 0).says("\n> event 5      move");
}
