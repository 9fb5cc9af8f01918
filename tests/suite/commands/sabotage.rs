//! `sabotage`.

use floodmark_physics::behaviour::Behaviour;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::project::{Project, own_file};
use crate::support::world::{TOWN, WorldBuilder};

#[test]
fn the_sample_corpus_needs_no_excuse_and_is_what_the_page_links_to() {
    let project = Project::bare();
    project.run("init . --sample", 0);
    assert!(!project.read("floodmark.toml").contains("sabotage"));
    let page = project.run("sabotage --format markdown", 0).stdout;
    assert!(
        page.as_bytes() == own_file("docs/behaviours.md"),
        "run tools/corpus, or write the page again"
    );

    let entries: Vec<_> = page.split("\n- **").skip(1).collect();
    assert_eq!(entries.len(), Behaviour::ALL.len());
    for entry in entries {
        let cases = entry.split("<sub>").nth(1).and_then(|rest| rest.split(' ').next()).unwrap();
        assert!(cases.replace(',', "").parse::<u32>().is_ok_and(|count| count >= 2), "{entry}");
    }
    let land = page.split("**cylinder.land**").nth(1).unwrap();
    let (file, line) = land
        .split("](../")
        .nth(1)
        .and_then(|link| link.split(')').next()?.split_once("#L"))
        .unwrap();
    let text = project.read(file);
    assert!(
        text.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap().contains(r#""ev":"mark""#)
    );
}

/// A project with one trace, on a world with only flat ground and the human, which is soon searched.
fn bare_world() -> (Project, TempDir) {
    let mut world = WorldBuilder::new();
    world.land(TOWN).flat(10.0);
    let (folder, project) = (world.folder(), Project::bare());
    let human =
        r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40001","origin":[12,12,10]}"#;
    project.write("traces/human.jsonl", human);
    project.write("floodmark.toml", format!("world = {:?}", folder.path()));
    (project, folder)
}

#[test]
fn a_corpus_with_no_walk_misses_the_faults_of_queries_and_the_behaviours_of_moves() {
    let (project, _world) = bare_world();
    let run = project.run("sabotage --jobs 1", 1);
    run.says("query-dispatch=none").says("a walk into the primitive");
    let (unused, beyond) = run.stdout.split_once("No case was found on this world").unwrap();
    assert!(unused.contains(" terrain.lift") && !unused.contains("shapes.spheres"));
    assert!(beyond.contains(" cylinder.land") && !unused.contains("cylinder.land"));
    assert_eq!(run, project.run("sabotage --jobs 3", 1));

    project.write("traces/bad.jsonl", "{");
    project.run("sabotage", 2).complains("bad.jsonl").says("1 trace could not be used");
}

#[test]
fn an_excuse_needs_a_fault_or_a_behaviour_a_reason_and_a_need() {
    let (project, world) = bare_world();
    let excuse = |lines: &str, code| {
        project.write("floodmark.toml", format!("world = {:?}\n[sabotage]\n{lines}", world.path()));
        project.run("sabotage --format json", code)
    };
    excuse("'cap=some' = 'Why not'", 2).complains("floodmark.toml").complains("is no fault");
    excuse("'cap=none' = ' '", 2).complains("has no reason");

    let report = excuse("", 1).json();
    let [faults, behaviours] =
        ["unnoticed", "unused"].map(|key| report[key].as_array().unwrap().clone());
    let lines = |names: &[Value]| {
        names.iter().map(|name| format!("{name} = 'Only a human'\n")).collect::<String>()
    };
    excuse(&lines(&faults), 1);
    let all = [faults, behaviours].concat();
    assert_eq!(excuse(&lines(&all), 0).json()["excused"], json!(all));
    let report = excuse(&(lines(&all) + "'shapes.spheres' = 'None'"), 1).json();
    assert!(report["needless_excuses"].as_array().unwrap().contains(&json!("shapes.spheres")));
}
