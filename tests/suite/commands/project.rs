//! `init`, `floodmark.toml`, and how a world and a build are chosen.

use super::DOOR;
use crate::support::project::{Project, Run};

#[test]
fn a_sample_project_passes_at_once_from_any_of_its_folders() {
    let project = Project::bare();
    project.run("init demo --sample", 0);
    for folder in ["demo", "demo/traces"] {
        let run = Run::of(project.command("check").current_dir(project.path(folder)), 0);
        assert_eq!(run.says("0 drifted").stderr, "");
    }
}

#[test]
fn init_keeps_the_users_files() {
    let project = Project::with(&[(".gitattributes", "mine")]);
    project.run("init .", 0).complains(".gitattributes is there already");
    assert_eq!(project.read(".gitattributes"), "mine");
    assert_eq!(project.read("floodmark.toml"), "world = \"sample\"\n");
    assert!(project.path("traces").is_dir() && project.path("snapshots").is_dir());
}

#[test]
fn the_world_comes_from_the_flag_then_the_file_then_the_environment() {
    let project = Project::bare();
    project.write("door.jsonl", DOOR);
    project.run("replay door.jsonl", 2).complains("no world is named");

    let mut command = project.command("replay door.jsonl");
    Run::of(command.env("ACDREAM_DAT_DIR", "fourth").env("FLOODMARK_WORLD", ""), 2)
        .complains("fourth");
    Run::of(command.env("FLOODMARK_WORLD", "third"), 2).complains("third");
    project.write("floodmark.toml", "world = 'second'");
    Run::of(&mut command, 2).complains("second");
    Run::of(command.args(["--world", "sample"]), 0);
}

#[test]
fn paths_in_the_file_start_from_its_own_folder() {
    let project = Project::bare();
    project.write("floodmark.toml", "world = 'data'");
    project.write("data/notes.txt", "");
    project.write("deep/door.jsonl", DOOR);
    let mut command = project.command("replay door.jsonl");
    Run::of(command.current_dir(project.path("deep")), 2)
        .complains("data has no client_portal.dat");
}

#[test]
fn the_file_may_be_utf16_but_may_not_hold_a_slip() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    let text = "\u{FEFF}world = \"sample\"\r\nbuild = \"openac\"\r\n";
    project.write("floodmark.toml", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    project.run("replay door.jsonl", 0).says("openac   door.jsonl");
    project.run("replay door.jsonl --build retail", 0).says("retail   door.jsonl");

    project.write("floodmark.toml", "world = \"sample\"\nbiuld = \"openac\"\n");
    project.run("replay door.jsonl", 2).complains("floodmark.toml").complains("line 2");
}

#[test]
fn every_commands_help_has_an_example() {
    let project = Project::bare();
    let commands = project.commands();
    assert!(commands.contains(&"check".to_owned()));
    for command in commands.into_iter().filter(|command| command != "help") {
        let help = project.run(&format!("{command} --help"), 0);
        help.says("Example").says(&format!("  floodmark {command}"));
    }
}
