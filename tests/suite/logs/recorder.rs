//! `[floodmark] ` lines, and the Rust recorder that prints them.

#[path = "../../../tools/Recorder/recorder.rs"]
mod copied;

use self::copied::{Details, Recorder, Ticked, bsp, contact, cylinder, sphere};
use super::*;
use crate::support::project::own_file;

const OPENAC: &str = "diff run.log --before recorded --after openac";
const UNTURNED: [f32; 4] = [1.0, 0.0, 0.0, 0.0];
const EAST: u32 = 0xA9B4_0009;

/// A post of radius 0.25 stands `x` metres along, where 24 is the border of two land cells.
fn session(post: ModelId, x: f32, cells: &[u32]) -> Vec<String> {
    let (id, mut log) = (0x8000_0001, vec!["Starting".to_owned()]);
    let mut recorder = Recorder::start(&[], |line| log.push(line));
    recorder.load(0xA9B4_FFFF);
    recorder.spawn(id, post.0, 1.0, 0x408, None, Details::default());
    recorder.shapes(id, post.0, &[cylinder([0.0; 3], 0.25, 2.0)]);
    recorder.position(id, YARD.0, [x, 12.0, 0.0], UNTURNED, 0x65);
    recorder.cells(id, cells);
    recorder.state(id, 0x40C);
    recorder.appearance(id, &[]);
    recorder.withdraw(id);
    recorder.cells(id, &[]);
    recorder.despawn(id);
    recorder.unload(0xA9B4_FFFF);
    log
}

pub fn two_sessions() -> String {
    let log = session(ModelId::HUMAN, 12.0, &[YARD.0]);
    [&log[..9], &log].concat().join("\n") + "\n"
}

#[test]
fn a_recorded_session_is_checked_cell_by_cell() {
    let town = Town::new();
    town.write("run.log", &[&town.statics(), &session(town.post, 23.9, &[EAST, YARD.0])]);
    assert!(!town.run(OPENAC, 0).says("Compared 1 owner").stdout.contains("cells not compared"));
    town.write("run.log", &[&session(town.post, 23.9, &[YARD.0])]);
    town.run(OPENAC, 1).says("event 3     + 0xA9B40009");
}

#[test]
fn the_recorder_spells_each_kind_of_shape() {
    let (town, mut log) = (Town::new(), Vec::new());
    let mut recorder = Recorder::start(&[], |line| log.push(line));
    recorder.spawn(
        1,
        town.door.0,
        2.0,
        0x408,
        None,
        Details { traits: &["creature"], ..Details::default() },
    );
    recorder.appearance(1, &[(0, town.slab.0)]);
    let part = bsp(town.slab.0, [1.0, 2.0, 3.0], [0.0, 0.0, 0.0, 1.0], 2.0, [0.0, 0.5, 0.0], 4.0);
    recorder.shapes(1, town.door.0, &[sphere([0.0, 0.0, 0.1], 0.2), part]);
    town.write("run.log", &[&log]);
    let run = town.run("replay run.log --build recorded --format snapshot", 0);
    run.says("sphere at (0, 0, 0.1) r 0.2");
    run.says("at (1, 2, 3) r 4 centre (0, 0.5, 0) rotation (0, 0, 0, 1) scale 2");
}

/// A person is placed on the flat ground, then lifted 10 m and thrown east. After 0.1 s he has
/// fallen 9.8 × 0.1² / 2 = 0.049 m, to `z`.
fn throw(person: ModelId, z: f32) -> Vec<String> {
    let (id, mut log) = (0x8000_0001, Vec::new());
    let mut recorder = Recorder::start(&["ticks", "placements"], |line| log.push(line));
    recorder.load(0xA9B4_FFFF);
    let details = Details {
        traits: &["creature"],
        velocity: Some([0.0, 1.0, 0.0]),
        omega: Some([0.0; 3]),
        friction: Some(0.5),
        elasticity: Some(0.0),
        motion: Some(0x4100_0003),
    };
    recorder.spawn(id, person.0, 1.0, 0x408, None, details);
    recorder.shapes(id, person.0, &[sphere([0.0, 0.0, 0.5], 0.5), sphere([0.0, 0.0, 1.5], 0.5)]);
    recorder.place(id, YARD.0, [12.0, 12.0, 0.0], UNTURNED, 0x65);
    let ground = contact([0.0, 0.0, 1.0], 0.0, YARD.0, false);
    recorder.placed(id, Some((YARD.0, [12.0, 12.0, 0.0])), Some(ground));
    recorder.cells(id, &[YARD.0]);
    recorder.position(id, YARD.0, [12.0, 12.0, 10.0], UNTURNED, 0x65);
    recorder.motion(id, 0x4100_0003, 0x8000_003D, 1.0);
    recorder.velocity(id, [2.0, 0.0, 0.0], [0.0; 3]);
    recorder.tick(id, 0.1);
    let (origin, velocity) = ([12.2, 12.0, z], [2.0, 0.0, -0.98]);
    let (cell, turn, state) = (YARD.0, UNTURNED, 0x408);
    recorder.ticked(
        id,
        Ticked { cell, origin, turn, velocity, state, contact: None, sliding: None, hit: &[] },
    );
    log
}

#[test]
fn recorded_ticks_are_compared_whether_or_not_the_log_declares_them() {
    let (town, diff) = (Town::new(), "diff run.log --before recorded --after retail");
    for is_declared in [true, false] {
        let write = |name, z| {
            let mut log = throw(town.person, z);
            log.retain(|line| is_declared || !line.contains("\"start\""));
            town.write(name, &[&log]);
        };
        write("run.log", 9.951);
        town.run(diff, 0).says("1 tick").says("1 placement");
        town.run("replay run.log --build recorded --format jsonl", 0).says("[12.2,12.0,9.951]");
        write("old.log", 9.951);
        write("run.log", 10.0);
        town.run(diff, 1).says("tick");
        town.run("diff old.log run.log", 1).says("tick");
    }
}

#[test]
fn a_killed_session_and_a_lost_start_are_no_drift() {
    let town = Town::new();
    let whole = session(town.post, 12.0, &[YARD.0]);
    town.write("run.log", &[&whole[..9], &whole]);
    town.run(OPENAC, 0);
    town.write("run.log", &[&whole[6..], &whole[3..]]);
    town.run(OPENAC, 0).says("static owners not compared").says("never made");
    town.project.write("run.log", format!("{}\n{}", whole[..8].join("\n"), &whole[8][..30]));
    town.run(OPENAC, 0).complains("cut off at line 9");
    town.write("run.log", &[&whole[..8], &[whole[8][..30].to_owned()], &whole[9..]]);
    town.run(OPENAC, 2).complains("line 9");
}

#[test]
fn two_recorded_runs_are_compared_where_their_poses_agree() {
    let town = Town::new();
    let diff = |x, cells: &[u32], more: &str, code| {
        town.write("new.log", &[&session(town.post, x, cells), &lines(more)]);
        town.run("diff old.log new.log", code)
    };
    town.write("old.log", &[&session(town.post, 23.9, &[YARD.0, EAST])]);
    diff(23.9, &[EAST, YARD.0], "", 0);
    diff(23.9, &[YARD.0], "", 1).says("− 0xA9B40009");
    let mark = r#"[floodmark] {"ev":"mark","name":""}"#;
    assert!(!diff(23.9, &[YARD.0], mark, 1).stdout.contains("other events"));
    let despawn = r#"[floodmark] {"ev":"despawn","id":"0x80000001"}"#;
    diff(23.9, &[YARD.0], despawn, 1).says("− 0xA9B40009").says("other events");
    diff(12.0, &[YARD.0], "", 0).says("cells of 1 owner that spawned in another pose");
}

#[test]
fn a_trace_and_its_observations_make_a_log_that_holds_everything() {
    let trace = String::from_utf8(own_file("traces/walk-into-closed-door.jsonl")).unwrap();
    let project = Project::with(&[("t.jsonl", &trace)]);
    let results = project.run("replay t.jsonl --format jsonl", 0).stdout;
    let log = trace.lines().chain(results.lines()).map(|line| format!("[floodmark] {line}\n"));
    project.write("run.log", log.collect::<String>());
    let snapshot = |what| project.run(&format!("replay {what} --format snapshot"), 0).stdout;
    assert_eq!(snapshot("run.log --keep-names").replace("\nrecorded\n", "\n"), snapshot("t.jsonl"));
    project.run("diff run.log --before recorded --after retail", 0).says("no move differs");
    project.run(OPENAC, 1);
}
