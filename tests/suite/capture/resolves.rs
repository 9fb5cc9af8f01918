//! Resolve captures, on the sample world: a room and a yard whose floors are at z = 98.

use floodmark_physics::event::{Event, Move, Traits};
use floodmark_physics::geometry::vec3;
use floodmark_physics::id::State;
use serde_json::{Value, json};

use crate::support::packets::{read, refusal};
use crate::support::project::{Project, own_file};

const ROOM: u32 = 0xA9B4_0101;
const YARD: u32 = 0xA9B4_0029;
const AGAINST_RETAIL: &str = "diff run.jsonl --before recorded --after retail";

fn point(x: f64, y: f64, z: f64) -> Value {
    json!({"x": x, "y": y, "z": z})
}

/// A free step of 0.25 m eastwards on a level floor.
fn step(tick: u64, cell: u32, x: f64, y: f64) -> Value {
    let (zero, end) = (point(0.0, 0.0, 0.0), point(x + 0.25, y, 98.005));
    let body = json!({
        "position": end, "velocity": point(4.0, 0.0, 0.0), "slidingNormal": zero,
        "contactPlaneValid": true, "contactPlane": {"normal": point(0.0, 0.0, 1.0), "d": -98},
        "contactPlaneCellId": cell, "contactPlaneIsWater": false, "state": 1040, "transientState": 131,
    });
    json!({
        "tick": tick, "timestampMs": 7000 + 40 * tick, "bodyBefore": body, "bodyAfter": body,
        "input": {
            "currentPos": point(x, y, 98.005), "targetPos": end, "cellId": cell,
            "sphereRadius": 0.48, "sphereHeight": 1.835, "stepUpHeight": 0.6, "stepDownHeight": 1.5,
            "isOnGround": true, "moverFlags": 768, "movingEntityId": 1_000_000,
        },
        "result": {
            "position": end, "cellId": cell, "isOnGround": true,
            "collisionNormalValid": false, "collisionNormal": zero,
        },
    })
}

fn indoors(tick: u64) -> Value {
    step(tick, ROOM, 131.25, 5.5)
}

fn outdoors(tick: u64) -> Value {
    step(tick, YARD, 125.0, 1.0)
}

fn with(mut record: Value, changes: &[(&str, Value)]) -> Value {
    changes.iter().for_each(|(path, value)| *record.pointer_mut(path).unwrap() = value.clone());
    record
}

/// With `tick` first, as the client writes it.
fn file(records: &[Value]) -> String {
    let line = |record: &Value| {
        let mut rest = record.clone();
        let tick = rest.as_object_mut().unwrap().remove("tick").unwrap();
        format!("{{\"tick\":{tick},{}\r\n", &rest.to_string()[1..])
    };
    records.iter().map(line).collect()
}

pub fn two_sessions() -> String {
    file(&[outdoors(7), with(outdoors(0), &[("/bodyBefore", Value::Null)])])
}

fn project(records: &[Value]) -> Project {
    Project::with(&[("run.jsonl", &file(records))])
}

fn only_step(record: Value) -> Move {
    let Some(Event::Move(step)) = read(file(&[record]).as_bytes()).0.pop() else { panic!() };
    *step
}

#[test]
fn the_frame_is_found_for_each_record_and_a_true_recording_agrees() {
    let project = project(&[
        indoors(5),
        step(6, ROOM, 131.25 + 384.0, 5.5 - 192.0),
        step(7, YARD, 125.0 - 576.0, 1.0 + 192.0),
        with(outdoors(8), &[("/bodyBefore", Value::Null), ("/bodyAfter", Value::Null)]),
    ]);
    let run = project.run(AGAINST_RETAIL, 0);
    run.says("4 moves; no move differs").says("whether a step succeeded, and what it hit");
    run.says("cells not compared").says("sliding normal of 1 step");
    project.run("replay run.jsonl", 0).says("Compared 4 recorded steps; none differs.");
}

#[test]
fn each_field_that_a_record_holds_is_compared() {
    for (field, changes) in [
        ("origin", vec![("/result/position/x", json!(131.4))]),
        ("cell", vec![("/result/cellId", json!(YARD))]),
        ("contact", vec![("/result/isOnGround", json!(false))]),
        ("contact", vec![("/bodyAfter/contactPlane/d", json!(-97))]),
        ("collision_normal", vec![("/result/collisionNormalValid", json!(true))]),
        (
            "sliding",
            vec![
                ("/bodyAfter/transientState", json!(135)),
                ("/bodyAfter/slidingNormal/y", json!(1)),
            ],
        ),
    ] {
        let project = project(&[indoors(1), with(indoors(9), &changes)]);
        let found = project.run(&format!("{AGAINST_RETAIL} --format json"), 1).json();
        let moves = &found["changed"][0]["moves"];
        assert_eq!((&moves["field"], &moves["at"]), (&json!(field), &json!(2)));
        assert!(moves["before"].get("ok").is_none() && moves["before"].get("hit").is_none());
        project.run("replay run.jsonl", 0).says("1 differs.").says("0x000F4240  event 2");
    }
}

#[test]
fn a_step_that_failed_in_both_is_no_drift() {
    let against_a_wall = [
        ("/bodyBefore/transientState", json!(135)),
        ("/bodyBefore/slidingNormal/x", json!(-1)),
        ("/bodyAfter/transientState", json!(135)),
        ("/bodyAfter/slidingNormal/x", json!(-1)),
        ("/result/position/x", json!(131.25)),
    ];
    let project = project(&[with(indoors(1), &against_a_wall)]);
    project.run("replay run.jsonl --format jsonl", 0).says(r#""ok":false"#);
    project.run(AGAINST_RETAIL, 0);
}

#[test]
fn the_list_of_steps_that_differ_is_capped() {
    let wrong = |tick| with(indoors(tick), &[("/result/position/x", json!(131.4))]);
    let run = project(&(1..=23).map(wrong).collect::<Vec<_>>()).run("replay run.jsonl", 0);
    run.says("23 differ.").says("ends 0.100 m apart").says("… and 3 more");
}

#[test]
fn the_body_and_the_footing_come_from_the_record() {
    let heights = |height: f64| {
        let body = only_step(with(outdoors(1), &[("/input/sphereHeight", json!(height))])).body;
        (body.unwrap().foot.centre.z, body.unwrap().head.map(|head| head.centre.z))
    };
    assert_eq!(heights(1.835), (0.475, Some(1.35)));
    assert_eq!(heights(1.2), (0.48, Some(1.2 - 0.48)));
    assert_eq!(heights(0.0), (0.48, None));

    let slope = json!({"normal": point(0.5, 0.0, 0.75), "d": -200});
    let changes =
        [("/bodyBefore/contactPlane", slope), ("/bodyBefore/transientState", json!(0x31))];
    let step = only_step(with(step(1, YARD, 125.0 + 192.0, 1.0), &changes));
    let footing = step.from.unwrap().footing;
    assert_eq!((footing.contact.unwrap().plane.d, footing.on_walkable), (-104.0, false));
    assert_eq!((footing.stall, step.target), (2, vec3(125.25, 1.0, 98.005)));
}

#[test]
fn movers_are_told_apart_and_only_tick_0_starts_a_session() {
    let killer = [("/input/movingEntityId", json!(7)), ("/input/moverFlags", json!(0x900))];
    let records = [outdoors(9), with(outdoors(10), &killer), outdoors(3), outdoors(0)];
    let (events, notes) = read(file(&records).as_bytes());
    let kinds: Vec<_> = events.iter().map(|event| format!("{event:?}")[..4].to_owned()).collect();
    assert_eq!(kinds.join(" "), "Spaw Move Spaw Move Move Mark Desp Desp Spaw Move");
    let Event::Spawn(killer) = &events[2] else { panic!() };
    assert!(killer.traits.contains(Traits::PK) && killer.state == Some(State::GRAVITY));
    assert_eq!(notes.remarks, ["The file holds 2 sessions."]);
}

#[test]
fn a_partial_record_may_only_end_a_session() {
    let [first, later] = [0, 1].map(|tick| file(&[outdoors(tick)]));
    let part = &later[..300];
    for rest in ["", "\n", &first, &format!("\n{first}")] {
        let (_, notes) = read(format!("{first}{part}{rest}").as_bytes());
        assert_eq!(
            notes.remarks.last().unwrap(),
            "Passed over 1 partial record, cut off at line 2."
        );
    }
    assert!(refusal(format!("{first}{part}\n{later}").as_bytes()).starts_with("line 2, column"));
    assert!(refusal(part.as_bytes()).contains("cut off"));
}

#[test]
fn the_camera_is_refused_by_name() {
    let camera = with(outdoors(2), &[("/input/moverFlags", json!(0x15C))]);
    let message = refusal(file(&[outdoors(1), camera]).as_bytes());
    assert!(message.starts_with("line 2") && message.contains("camera"), "{message}");
}

#[test]
fn an_import_needs_a_world_indoors_and_replays_the_same() {
    let text = file(&[step(1, ROOM, 131.25 + 384.0, 5.5), outdoors(0)]);
    let project = Project::bare();
    project.write("run.jsonl", text);
    project.run("import run.jsonl -o t.jsonl", 2).complains("line 1").complains("give --world");
    project.run("import run.jsonl -o t.jsonl --world sample", 0).complains("give the original");
    let replay = |file| project.run(&format!("replay {file} --world sample --format jsonl"), 0);
    assert_eq!(replay("t.jsonl").stdout, replay("run.jsonl").stdout);
    project.run("diff t.jsonl --world sample --before recorded", 2).complains("no results");
}

#[test]
fn a_step_in_a_room_that_the_world_lacks_is_not_judged() {
    let project = project(&[indoors(1), step(2, 0xA9B4_7777, 1.0, 1.0)]);
    project.run(AGAINST_RETAIL, 2).complains("line 2: the world has no cell 0xA9B47777");
    project.run(&format!("{AGAINST_RETAIL} --allow-missing"), 0).says("1 move;");
}

#[test]
fn another_player_sweeps_with_a_humans_spheres_at_his_scale() {
    // He passes a wall that spheres of 0.48 m clear, and that the 0.68 m written would not.
    let project = Project::with(&[]);
    project.write("run.jsonl", own_file("tests/data/faults/other-player.jsonl"));
    project.run(AGAINST_RETAIL, 0).says("no move differs");

    let sized = |radius: f64, height: f64| {
        let size = [("/input/sphereRadius", json!(radius)), ("/input/sphereHeight", json!(height))];
        read(file(&[with(outdoors(1), &size)]).as_bytes())
    };
    let (events, notes) = sized(1.357_645, 3.67);
    let [Event::Spawn(giant), Event::Move(step)] = &events[..] else { panic!("{events:?}") };
    let (foot, head) = (step.body.unwrap().foot, step.body.unwrap().head.unwrap());
    assert_eq!((giant.scale, foot.radius, foot.centre.z, head.centre.z), (2.0, 0.96, 0.95, 2.7));
    assert!(!notes.caveats.concat().contains("guessed"));
    assert!(sized(0.9, 2.5).1.caveats.concat().contains("1 step is no human"));
}
