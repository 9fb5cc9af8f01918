//! `floodmark engine` as the outside engine. These run on every platform.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use super::{DOOR, FLOODMARK, long_trace, reference, run_with};
use crate::support::project::{Project, Run};

#[test]
fn it_passes_the_corpus_and_leaves_no_files() {
    let project = Project::bare();
    project.run("init . --sample", 0);
    project.write("temporary/kept", "");
    let mut check = project.command("check --build");
    check.arg(reference("retail"));
    check.envs(["TMPDIR", "TMP"].map(|variable| (variable, project.path("temporary"))));
    Run::of(&mut check, 0).says(" 0 drifted, 0 unjudged");
    assert_eq!(project.path("temporary").read_dir().unwrap().count(), 1);
}

#[test]
fn a_long_trace_gives_what_the_core_gives() {
    // No build is given the last event, which is about an unknown object.
    let trace = long_trace() + r#"{"ev":"withdraw","id":99}"#;
    let project = Project::with(&[("long.jsonl", &trace)]);
    let [inside, outside] = ["retail".to_owned(), reference("retail")]
        .map(|build| run_with(&project, "replay long.jsonl --format jsonl --build", &build, 0));
    assert!(outside.last_line().starts_with(r#"{"obs":"end","at":30002,"#));
    assert!(inside.stdout.lines().skip(1).eq(outside.stdout.lines().skip(1)));
}

#[test]
fn two_outside_engines_are_compared() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    let mut diff = project.command("diff door.jsonl --only live --format json");
    diff.args(["--before", &reference("acdream-0d62a5ff")]);
    let report = Run::of(diff.args(["--after", &reference("acdream-4abd1b5e")]), 1).json();
    assert_eq!(report["changed"][0]["cells"]["added"], serde_json::json!(["0xA9B40113"]));
}

#[test]
fn a_sweep_takes_an_outside_engine() {
    let (project, sweep) =
        (Project::with(&[]), "sweep --landblocks 0xA9B4 --before retail --after");
    run_with(&project, sweep, &reference("retail"), 0);
    run_with(&project, sweep, &reference("acdream-0d62a5ff"), 1);
}

#[test]
fn it_answers_each_line_before_the_next_and_ignores_the_project() {
    let project = Project::bare();
    project.write("floodmark.toml", "not even TOML");
    let mut command = project.command("engine");
    command.env("FLOODMARK_WORLD", "sample").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut engine = command.spawn().unwrap();
    let (mut input, output) = (engine.stdin.take().unwrap(), engine.stdout.take().unwrap());
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || BufReader::new(output).lines().try_for_each(|l| sender.send(l)));
    let wait_for = |text: &str| {
        while !lines.recv_timeout(Duration::from_secs(60)).unwrap().unwrap().contains(text) {}
    };

    wait_for(r#""obs":"start""#);
    input.write_all(DOOR.as_bytes()).unwrap();
    wait_for(r#""obs":"cells","at":1,"id":"0x80000001""#);
    input.write_all(b"{\"ev\":\"despawn\",\"id\":\"0x80000001\",\"at\":7}\n").unwrap();
    wait_for(r#""obs":"gone","at":7"#);
    drop(input);
    wait_for(r#"{"obs":"end","at":7}"#);
    assert!(engine.wait().unwrap().success());

    project.run("engine --world sample --build worktree", 2).complains("not a rule set");
}

#[test]
fn the_worktree_is_the_default_and_a_failed_build_runs_nothing() {
    let project = Project::with(&[("traces/door.jsonl", DOOR)]);
    let configure = |build: &str, rules: &str| {
        let run = format!("run = ['{FLOODMARK}', 'engine', '--build', '{rules}']");
        let engine = format!("[engine]\nbuild = ['{FLOODMARK}', '{build}']\n{run}");
        project.write("floodmark.toml", format!("world = 'sample'\n{engine}"));
    };
    configure("--version", "acdream-0d62a5ff");
    project.run("accept", 0).says("worktree: 1 written");
    project.run("check --bisect-run", 0);
    configure("--version", "acdream-4abd1b5e");
    project.run("check --bisect-run", 1);

    configure("--no-such-option", "acdream-0d62a5ff");
    project
        .run("check", 2)
        .complains("cannot build the working tree")
        .complains("--no-such-option");
    project.run("check --bisect-run", 125);
    project.run("check --build acdream-0d62a5ff", 0);
    project.run("check --bisect-run --slip", 125);
}

#[test]
fn what_cannot_be_run_is_named() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    for (build, cause) in [
        ("exec:no-such-engine", "cannot start no-such-engine"),
        ("exec:", "name a program"),
        ("worktree", "needs an [engine] section"),
        ("git:HEAD", "needs an [engine] section"),
    ] {
        run_with(&project, "replay door.jsonl --build", build, 2).complains(cause);
    }
    project.run("replay door.jsonl --timeout 0", 2).complains("seconds above 0");
    project.write("floodmark.toml", "[engine]\nrun = []");
    project.run("replay door.jsonl", 2).complains("line 2").complains("name a program");
}

#[test]
fn init_writes_an_engine_project_in_each_language() {
    for (option, main, tool) in [
        ("", "tools/Adapter/Program.cs", "setup-dotnet"),
        ("--language rust", "floodmark/adapter/src/main.rs", "rustup"),
        ("--language cpp", "tools/Adapter/main.cpp", "nlohmann-json3-dev"),
    ] {
        let project = Project::bare();
        project.run(&format!("init . --engine {option}"), 0).says(main).says("floodmark accept");
        assert!(project.read(main).contains("YOUR ENGINE"));
        let settings: toml::Table = project.read("floodmark.toml").parse().unwrap();
        assert_eq!(settings["engine"]["reuse"].as_bool(), Some(true));
        assert!(main.starts_with(settings["engine"]["overlay"][0].as_str().unwrap()));
        let workflow = project.read(".github/workflows/floodmark.yml");
        assert!(workflow.contains(tool) && workflow.contains("dotnet") == option.is_empty());
        assert_eq!(project.path("snapshots").read_dir().unwrap().count(), 0);
        project.run("accept house --build retail", 0).says("1 written");
    }
    Project::bare().run("init . --language rust", 2).complains("--engine");
}

#[test]
fn the_saved_input_and_world_give_the_same_observations() {
    let project = Project::with(&[("door.jsonl", DOOR), ("ended.jsonl", r#"{"ev":"end"}"#)]);
    let run = project.run("replay door.jsonl --save-input debug", 0);
    run.says("FLOODMARK_WORLD=").says("input.jsonl");
    let input = project.read("debug/input.jsonl");
    assert!(input.contains(r#"{"ev":"load","at":1,"#) && input.contains(r#""motion_table":"#));

    let mut engine = project.command("engine --world debug");
    let fed =
        Run::of(engine.stdin(std::fs::File::open(project.path("debug/input.jsonl")).unwrap()), 0);
    let replayed = project.run("replay door.jsonl --format jsonl", 0);
    assert!(fed.stdout.lines().rev().skip(1).eq(replayed.stdout.lines().rev().skip(1)));

    project.write("mine/input.jsonl", DOOR);
    project.run("replay door.jsonl --save-input mine", 2).complains("would be lost");
    project.run("replay ended.jsonl", 2).complains("only in an engine's input");
}
