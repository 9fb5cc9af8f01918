//! What a verdict says is true, and is enough to act on.

use serde_json::json;

use super::{canned, engine, line_at, narrowed, observations, own_trace, run};
use crate::support::project::{Project, Run};

fn door() -> Project {
    Project::with(&[("traces/walk.jsonl", &own_trace("walk-into-closed-door"))])
}

#[test]
fn the_field_that_differs_is_shown_with_its_distance() {
    let project = door();
    let sound = observations(&project, "traces/walk.jsonl");
    for (field, value, headline, shown) in [
        ("/sliding", json!([0.0, 1.0, 0.0]), "in sliding by 90.00°", "; sliding (0, 1, 0)"),
        ("/sliding/0", json!(-0.5), "in sliding by 0.500 in length", "; sliding (-0.5, "),
        ("/collision_normal", json!(null), "in collision_normal", "; collision_normal none"),
        ("/contact/cell", json!("0xA9B40001"), "in contact", " of 0xA9B40001"),
        ("/contact/d", json!(-12.0), "in contact by 86.000 m", " d -12 "),
    ] {
        let mut lines = sound.clone();
        *line_at(&mut lines, "moved", 6).pointer_mut(field).unwrap() = value;
        canned(&project, "engine", &lines);
        run(&project, "diff traces --before retail --after @engine", 1).says(headline).says(shown);
    }
}

#[test]
fn an_owner_that_nothing_can_collide_with_comes_last_and_is_called_harmless() {
    let project = door();
    project.run("accept", 0);
    let report = project.run("check --build openac --format json", 1).json();
    let changed = report["changed"].as_array().unwrap();
    let shapeless: Vec<_> = (observations(&project, "traces/walk.jsonl").into_iter())
        .filter(|line| line["shapes"] == json!([]))
        .map(|mut line| line["id"].take())
        .collect();
    let (solid, harmless) =
        changed.split_at(changed.iter().position(|one| one["harmless"] == true).unwrap());
    assert!(!solid.is_empty() && solid.iter().all(|one| !shapeless.contains(&one["id"])));
    assert!(harmless.iter().all(|one| one["harmless"] == true && shapeless.contains(&one["id"])));
    let run = project.run("check --build openac", 1);
    run.says("No owner with a shape lost all its cells.")
        .says(&format!("last: {} changed owners", harmless.len()));
    assert!(!run.stdout.lines().nth(2).unwrap().contains("harmless"));
}

#[test]
fn replay_counts_what_an_engine_reported() {
    let project = door();
    let lines = observations(&project, "traces/walk.jsonl");
    let floods = lines.iter().filter(|line| line["obs"] == "cells");
    let statics =
        floods.clone().filter_map(|line| line["id"].as_str()).filter(|id| id.contains('#'));
    let statics = std::collections::BTreeSet::from_iter(statics).len();
    narrowed(&project, "engine", r#""cells","moves","placements""#);
    run(&project, "replay traces/walk.jsonl --build @engine", 0)
        .says(&format!("2 live owners, {statics} statics"))
        .says(&format!("Reported {} flood sets, 8 moves and 4 placements.", floods.count()));
}

#[test]
fn every_listed_cell_is_shown() {
    let wall = r#"{"ev":"spawn","id":1,"setup":"0x020001B0","cell":"0xA9B4001C","origin":[96,96,94],"scale":70,"rotation":[0.92,0,0,0.38]}"#;
    let project = Project::with(&[("wall.jsonl", wall)]);
    let lines = observations(&project, "wall.jsonl");
    let own =
        lines.iter().find(|line| line["obs"] == "cells" && line["id"] == "0x00000001").unwrap();
    let cells = own["cells"].as_array().unwrap();
    assert!(cells.len() > 12, "{own}");
    let run = project.run("explain wall.jsonl 1", 0);
    engine(&project, "none", r#"core | sed '/"id":"0x00000001"/s/"cells":\[.*\]/"cells":[]/'"#);
    super::run(&project, "diff wall.jsonl --before retail --after @none --html page.html", 1);
    let all = String::from_iter(cells.iter().map(|cell| format!(" {}", cell.as_str().unwrap())));
    assert!(project.read("page.html").contains(&all));
    assert!(all.split_whitespace().all(|cell| run.stdout.contains(&format!("\n  {cell}  "))));
}

#[test]
fn github_gets_ten_short_errors_with_paths_from_the_repositorys_root() {
    let project = Project::bare();
    project.git("init -q");
    project.run("init my-checks --sample", 0);
    let traces = project.path("my-checks/traces").read_dir().unwrap().flatten();
    let traces = traces.filter(|file| file.file_name() != ".gitignore").count();
    for folder in ["my-checks", "my-checks/snapshots"] {
        let mut command = project.command("check --build acdream-0d62a5ff --format github");
        let run = Run::of(command.current_dir(project.path(folder)), 1);
        let errors: Vec<_> =
            run.stdout.lines().filter(|line| line.starts_with("::error")).collect();
        assert_eq!(errors.len(), 10);
        assert!(errors[..9].iter().all(|line| line.starts_with("::error file=my-checks/traces/")));
        assert!(errors.iter().all(|line| line.len() < 4096) && errors[0].len() > 4000);
        assert!(errors[9].contains(&format!("And {} more", traces - 9)), "{}", errors[9]);
    }
}
