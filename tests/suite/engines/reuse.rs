//! `reuse = true`: one process for many traces.

use std::time::{Duration, Instant};

use super::faulty::{self, STRAY, assert_stray_is_gone};
use super::{DOOR, FLOODMARK};
use crate::support::project::Project;

/// As [`faulty::project`], with three traces and their baselines. Each start adds a byte to `starts`.
fn project(script: &str) -> Project {
    let project = faulty::project(&format!("echo >> starts; {script}"));
    project.write("traces/again.jsonl", DOOR);
    project.write(
        "traces/swap.jsonl",
        format!(r#"{DOOR}{{"ev":"appearance","id":"0x80000001","parts":[]}}"#),
    );
    project.run("accept --build retail", 0);
    project.write(
        "floodmark.toml",
        "world = 'sample'\n[engine]\nrun = ['sh', 'engine.sh']\nreuse = true",
    );
    project
}

/// Passes each line on at once, after `cases` have had their way with it.
fn filter(cases: &str) -> String {
    format!(r#"while read -r line; do case $line in {cases} esac; echo "$line"; done | core"#)
}

fn starts(project: &Project) -> usize {
    project.read("starts").len()
}

#[test]
fn the_corpus_takes_one_process_for_each_thread_and_none_is_left() {
    let project = Project::bare();
    project.run("init . --sample", 0);
    let script = format!("HERE=.; echo >> starts; {STRAY}; '{FLOODMARK}' engine; echo >> exits");
    project.write("engine.sh", script.replace("stray.new", "stray.$$"));
    project.write(
        "floodmark.toml",
        "world = 'sample'\n[engine]\nrun = ['sh', 'engine.sh']\nreuse = true",
    );
    project.run("check --jobs 2", 0).says(" 0 drifted, 0 unjudged");
    assert!(starts(&project) <= 2);
    assert_eq!(project.read("exits").len(), starts(&project), "each may exit by itself");
    assert_stray_is_gone(&project);
}

#[test]
fn a_process_that_failed_is_not_reused() {
    // From the first `appearance` on it loses every event, though it still answers `end`.
    let project =
        project(&filter(r#"*appearance*) deaf=1; continue;; *'"at"'*) [ $deaf ] && continue;;"#));
    project.write("traces/tail.jsonl", DOOR);
    project.run("accept tail --build retail", 0);
    let run = project.run("check --jobs 1", 2);
    run.says("3 clean, 0 drifted, 1 unjudged");
    assert!((run.stdout + &run.stderr).contains("had taken 2 traces before; `reuse = false`"));
}

#[test]
fn an_engine_that_takes_one_trace_is_told_so_without_the_long_wait() {
    let passes_over_it = filter(r#"*'"end"'*) continue;;"#);
    let chokes_on_it = r#"sed -u 's/"end"/"what"/' | core"#;
    let exits_after_it = r#"sed -u '/"end"/q' | core"#;
    for script in [&passes_over_it, chokes_on_it, exits_after_it] {
        let (project, start) = (project(script), Instant::now());
        let run = project.run("check --jobs 1 --timeout 300", 2);
        assert!(
            (run.stdout + &run.stderr).contains("takes only one trace, but [engine] has `reuse")
        );
        assert!(start.elapsed() < Duration::from_secs(100));
        // The engine, and two to find out. The later traces start none.
        assert_eq!(starts(&project), 3);
    }
    project(chokes_on_it).run("hunt --cases 50", 2).complains("takes only one trace");
}

#[test]
fn reuse_is_not_blamed_for_an_engine_that_never_works() {
    let run = project("echo 'no data' >&2; exit 3").run("replay traces/door.jsonl", 2);
    assert!(!run.complains("| no data").stderr.contains("reuse"));
}

#[test]
fn an_engine_that_holds_its_answers_back_is_told_to_flush() {
    project("cat > input.$$; core < input.$$")
        .run("replay traces/door.jsonl --timeout 4", 2)
        .complains("With `reuse` its input stays open");
}

#[test]
fn hunt_replays_each_saved_trace_in_a_new_process() {
    let project = project(r#"sed -u 's/,"scale":[0-9.]*//' | core"#);
    let report = project.run("hunt --cases 300 --format json", 1).json();
    assert_eq!(starts(&project), 1 + report["groups"].as_array().unwrap().len());
}

#[test]
fn hunt_searches_for_a_crash_in_new_processes() {
    let project = project(r#"tee input.$$ | sed -u '/"ev":"appearance"/Q' | core"#);
    let report = project.run("hunt --cases 300 --format json", 1).json();
    assert_eq!(report["groups"][0]["events"], 2);
    let inputs = project.path("").read_dir().unwrap().map(|file| file.unwrap().path());
    let inputs = inputs.filter(|path| path.file_stem().is_some_and(|stem| stem == "input"));
    let unended = inputs.map(|path| std::fs::read_to_string(path).unwrap());
    let searches = unended.filter(|text| !text.contains(r#""end""#) && text.lines().count() < 100);
    assert!(searches.filter(|text| text.contains("appearance")).count() >= 2);
}
