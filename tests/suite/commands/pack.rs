//! `pack`.

use std::fs;

use floodmark_physics::Rules;

use super::{BYSTANDER, DOOR};
use crate::support::project::{Project, own_file};

#[test]
fn a_pack_is_the_same_each_time_and_passes_under_every_rule_set() {
    let project = Project::with(&[("traces/door.jsonl", DOOR)]);
    project.write("traces/swap.jsonl", own_file("traces/part-swap.jsonl"));
    project.write("traces/session.pcap", own_file("traces/session.pcap"));
    project.run("pack -o one.pack --jobs 1", 0);
    project.run("pack --extract files", 0);
    project.run("pack -o two.pack --world files", 0).complains("game data");
    project.run("pack -o three.pack --world one.pack", 0);
    let bytes = |name| fs::read(project.path(name)).unwrap();
    assert!(bytes("one.pack") == bytes("two.pack") && bytes("one.pack") == bytes("three.pack"));

    for (name, _) in Rules::SETS {
        project.run(&format!("accept --build {name}"), 0);
        project.run(&format!("check --build {name} --world one.pack"), 0);
    }
}

#[test]
fn a_trace_that_needs_more_is_told_to_pack_again() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    project.run("pack door.jsonl -o door.pack", 0);
    let swap = r#"{"ev":"appearance","id":"0x80000001","parts":[[0,"0x01007777"]]}"#;
    let dungeon = r#"{"ev":"load","landblock":"0x01D9FFFF"}"#;
    for more in [BYSTANDER, swap, dungeon] {
        project.write("more.jsonl", [DOOR, more].concat());
        for flag in ["", "--allow-missing"] {
            project
                .run(&format!("replay more.jsonl --world door.pack {flag}"), 2)
                .complains("pack again");
        }
    }
}

#[test]
fn a_pack_is_written_whole_and_never_over_an_input() {
    let project = Project::with(&[("traces/door.jsonl", DOOR), ("traces/bad.jsonl", "{")]);
    project.run("pack -o all.pack", 2).complains("bad.jsonl");
    assert!(!project.path("all.pack").exists());
    project.run("pack traces/door.jsonl -o traces/door.jsonl", 2).complains("would be lost");
    project.run("pack --extract files", 0);
    let over_the_world = "pack traces/door.jsonl --world files -o files/client_portal.dat";
    project.run(over_the_world, 2).complains("would be lost");
}
