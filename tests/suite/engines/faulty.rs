//! Engines that misbehave, written for `sh`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use super::{DOOR, FLOODMARK, long_trace};
use crate::support::project::{Project, Run};
use crate::support::world::{Gfx, TOWN, WorldBuilder, at};

const START: &str = r#"echo '{"obs":"start"}'"#;
/// Leaves a grandchild that holds the pipes open, and notes its id.
pub const STRAY: &str =
    r#"sleep 600 & echo $! > "$HERE/stray.new"; mv "$HERE/stray.new" "$HERE/stray""#;

/// A project whose engine is a script, in which `core` is the reference engine.
pub fn project(script: &str) -> Project {
    let project = Project::with(&[("traces/door.jsonl", DOOR), ("long.jsonl", &long_trace())]);
    project.write("floodmark.toml", "world = 'sample'\nbuild = 'exec:sh engine.sh'");
    rewrite(&project, script);
    project
}

fn rewrite(project: &Project, script: &str) {
    project.write("engine.sh", format!("HERE=.\ncore() {{ '{FLOODMARK}' engine; }}\n{script}\n"));
}

#[track_caller]
pub fn eventually(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn assert_stray_is_gone(project: &Project) {
    let id = project.read("stray");
    // A killed orphan stays a zombie where nothing reaps it.
    let is_zombie = || {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", id.trim()));
        status.is_ok_and(|status| status.contains(") Z "))
    };
    eventually(|| !signal("0", &id) || is_zombie());
}

pub fn signal(name: &str, id: &str) -> bool {
    let mut kill = Command::new("sh");
    kill.args(["-c", &format!("kill -{name} {id}")]).stderr(Stdio::null());
    kill.status().unwrap().success()
}

/// Runs floodmark until its child has run [`STRAY`], then signals it.
pub fn interrupt(project: &Project, command: &mut Command, name: &str) {
    let mut floodmark = command.spawn().unwrap();
    eventually(|| project.path("stray").exists());
    assert!(signal(name, &floodmark.id().to_string()));
    assert_eq!(floodmark.wait().unwrap().code(), Some(130));
    assert_stray_is_gone(project);
}

#[test]
fn an_interrupt_while_the_world_is_copied_leaves_no_folder() {
    let project = project("sleep 600");
    let temporary = tempfile::tempdir().unwrap();
    let is_empty = || temporary.path().read_dir().unwrap().next().is_none();
    // The copy takes a few milliseconds, so each try is interrupted a little later.
    for delay in 0..30 {
        let mut command = project.command("replay traces/door.jsonl");
        let mut floodmark = command.env("TMPDIR", temporary.path()).spawn().unwrap();
        while is_empty() {
            assert_eq!(floodmark.try_wait().unwrap(), None);
        }
        std::thread::sleep(Duration::from_micros(200 * delay));
        assert!(signal("INT", &floodmark.id().to_string()));
        assert_eq!(floodmark.wait().unwrap().code(), Some(130));
        assert!(is_empty(), "after try {delay}");
    }
}

#[test]
fn a_crash_shows_the_end_of_standard_error_and_leaves_no_process() {
    let noise = r"seq 100000 >&2; printf 'boom \033[2J\n' >&2";
    for capture in ["traces/door.jsonl", "long.jsonl"] {
        let project = project(&format!("{START}; {STRAY}; {noise}; exit 3"));
        let run = project.run(&format!("diff {capture} --before retail"), 2);
        run.complains("exit status: 3").complains("| 100000\n").complains(r"boom \u001b[2J");
        assert!(run.stderr.len() < 1000 && !run.stderr.contains(".jsonl: line"), "{}", run.stderr);
        assert_stray_is_gone(&project);
    }
}

#[test]
fn a_hang_is_timed_out_even_if_it_prints() {
    let repeat = r#"while :; do echo '{"obs":"gone","at":1,"id":1}'; echo log; done"#;
    for hang in ["wait", "cat > /dev/null; wait", repeat] {
        let project = project(&format!("{STRAY}; {START}; echo stuck >&2; {hang}"));
        project.run("replay long.jsonl --timeout 2", 2).complains("timed out").complains("| stuck");
        assert_stray_is_gone(&project);
    }
    project("core; sleep 600").run("check --timeout 3", 2).complains("did not exit");
}

#[test]
fn the_timeout_is_on_silence_and_not_on_the_whole_run() {
    let project = project(
        r#"echo '{"obs":"start","reports":["cells"],"owners":["live"]}'; cat > /dev/null
        for id in 1 2 3 4 5 6 7 8 9 10; do
            sleep 0.4; echo '{"obs":"cells","at":1,"id":'$id',"cells":[]}'
        done
        echo '{"obs":"end","at":1}'"#,
    );
    project.run("accept --timeout 3", 0);
}

#[test]
fn an_interruption_leaves_no_process_and_no_files() {
    for name in ["INT", "TERM"] {
        let project = project(&format!("echo \"$FLOODMARK_WORLD\" > world; {STRAY}; wait"));
        interrupt(&project, &mut project.command("check"), name);
        assert!(!Path::new(project.read("world").trim()).exists());
    }
}

#[test]
fn a_broken_stream_is_never_a_pass() {
    let project = project("core");
    project.run("accept", 0);
    let baseline = project.read("snapshots/door.snap");
    let without = |pattern: &str| format!("core | grep -v '{pattern}'");
    let drained = |lines: &str| format!("cat > /dev/null; {START}; echo '{lines}'");
    for (script, cause) in [
        ("true".to_owned(), "there is no \"start\""),
        ("cat > /dev/null; echo hello".to_owned(), "there is no \"start\""),
        (without(r#""end""#), "no \"end\""),
        ("core; exit 1".to_owned(), "failed after \"end\""),
        (drained("{oops"), "line 2"),
        (drained(r#"{"obs":"end","at":0}"#), "the last event was 1"),
        (drained(r#"{"obs":"gone","at":2,"id":1}"#), "event 2, which it has not been given"),
        (drained(r#"{"obs":"end","at":1}"#), "nothing on the shapes and cells of live owners"),
        (without(r#""obs":"cells""#), "nothing on the cells of live owners"),
        (without("#"), "nothing on the shapes and cells of static owners"),
    ] {
        rewrite(&project, &script);
        project.run("check", 2).complains(cause);
        project.run("accept", 2);
        run_against_itself(&project, "traces/door.jsonl").complains(cause);
    }
    assert_eq!(project.read("snapshots/door.snap"), baseline);

    rewrite(&project, &without(r#""moved""#));
    project.write(
        "step.jsonl",
        DOOR.to_owned() + r#"{"ev":"move","id":"0x80000001","target":[59,127,94]}"#,
    );
    run_against_itself(&project, "step.jsonl").complains("nothing on the moves of live owners");
    let step = "{\"ev\":\"move\",\"id\":\"0x80000001\",\"target\":[59,127,94]}\n";
    project.write("steps.jsonl", DOOR.to_owned() + &step.repeat(3));
    rewrite(&project, &without(r#""moved","at":3"#));
    run_against_itself(&project, "steps.jsonl")
        .complains("no \"moved\" for 1 move, first for 0x80000001 at event 3");
    rewrite(&project, "head -n 20 | core");
    project.run("replay long.jsonl", 2).complains("before its input had ended");
}

#[track_caller]
fn run_against_itself(project: &Project, capture: &str) -> Run {
    super::run_with(project, &format!("diff {capture} --before"), "exec:sh ./engine.sh", 2)
}

#[test]
fn an_engine_may_read_everything_first_log_and_leave_a_child() {
    let project = project(&format!("{STRAY}; cat > input; echo starting; core < input; echo done"));
    project.run("diff long.jsonl --before retail", 0).complains("2 lines of other output");
    assert_stray_is_gone(&project);
    let input = project.read("input");
    assert!(input.starts_with("{\"ev\":\"trace\",\"version\":1,\"landblocks\":\"explicit\"}\n"));
    assert!(input.contains(r#"{"ev":"load","at":2,"landblock":"0xA9B4FFFF"}"#));
}

#[test]
fn only_what_both_sides_report_is_compared() {
    let narrowed = |to: &str| format!(r#"core | sed 's/"obs":"start"/&,{to}/'"#);
    let project = project(&narrowed(r#""reports":["cells"],"owners":["live"]"#));
    let run = project.run("diff traces --before retail", 0);
    run.says("shapes not compared").says("static owners not compared");
    project.run("accept --build retail", 0);
    project.run("check", 2).complains("reports less than the baseline");

    project.write(
        "other.sh",
        format!("'{FLOODMARK}' engine | {}", &narrowed(r#""reports":["shapes"]"#)[7..]),
    );
    super::run_with(&project, "diff traces --before", "exec:sh other.sh", 2)
        .complains("nothing in common");
}

#[test]
fn the_sample_is_written_once_for_all_traces_and_paths_start_from_the_project() {
    let project = project(r#"ls "$FLOODMARK_WORLD"/*.dat >> worlds; core"#);
    project.write("traces/again.jsonl", DOOR);
    Run::of(project.command("accept").current_dir(project.path("traces")), 0);
    let worlds = project.read("worlds");
    let files: std::collections::BTreeSet<_> = worlds.lines().collect();
    assert_eq!((worlds.lines().count(), files.len()), (4, 2));
}

#[test]
fn statics_named_by_place_get_their_keys() {
    let mut world = WorldBuilder::new();
    let slab = world.gfx(Gfx::solid([-1.0, -0.1, 0.0], [1.0, 0.1, 2.5]));
    for x in [50.0, 80.0, 50.0] {
        world.land(TOWN).object(slab, at([x, 60.0, 0.0]));
    }
    let folder = world.folder();
    let project = project(r#"echo "$FLOODMARK_WORLD" > world; cat > /dev/null; cat output"#);
    project.write("load.jsonl", json!({"ev": "load", "landblock": TOWN}).to_string());
    let replay = |places: &[f32], code| {
        let facts = places.iter().flat_map(|x| {
            ["shapes", "cells"].map(|kind| {
                json!({"obs": kind, kind: [], "at": 1, "model": slab, "landblock": TOWN, "origin": [x, 60, 0]})
                    .to_string()
            })
        });
        let facts = facts.collect::<Vec<_>>().join("\n");
        project.write(
            "output",
            format!("{{\"obs\":\"start\"}}\n{facts}\n{{\"obs\":\"end\",\"at\":1}}"),
        );
        Run::of(
            project.command("replay load.jsonl --format jsonl --world").arg(folder.path()),
            code,
        )
    };

    let run = replay(&[80.001, 50.0, 50.0], 0);
    let indices: String = run.stdout.split("FFFE#").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(indices, "110022");
    assert_eq!(Path::new(project.read("world").trim()), folder.path());
    replay(&[81.0], 0).says(r#"FFFE#1","origin":[81.0,60.0,0.0],"expected":[80.0,60.0,0.0]"#);
    // A second one near the first is not taken for it.
    replay(&[80.0, 81.0], 0).says(r#"#extra.0","origin":[81.0,60.0,0.0],"expected":null"#);
}

#[test]
fn a_landblock_filter_goes_by_the_events_when_no_cells_are_reported() {
    let shapes_only = r#"s/"obs":"start"/&,"reports":["shapes"],"owners":["live"]/"#;
    let project = project(&format!(r#"core | sed '{shapes_only}; s/"radius":/&1/'"#));
    project.write("other.sh", project.read("engine.sh").replace("&1", "&2"));
    let diff = |filter: &str, code| {
        super::run_with(
            &project,
            &format!("diff traces {filter} --before"),
            "exec:sh other.sh",
            code,
        )
    };
    diff("--only 0xA9B4", 1).says("0x80000001");
    diff("--only 0xA9B5", 2);
}
