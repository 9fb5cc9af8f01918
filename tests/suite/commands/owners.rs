//! `owners`

use serde_json::{Value, json};

use crate::support::project::{Project, own_file};

/// The player walks along y = 12 past three doors, of which the last is in the next landblock.
const STREET: &str = r#"{"ev":"spawn","t":0,"id":"0x50000002","setup":"0x02000001","cell":"0xA9B40001","origin":[5,5,200],"traits":["player"],"name":"Stranger"}
{"ev":"spawn","t":0,"id":"0x50000001","setup":"0x02000001","cell":"0xA9B40001","origin":[10,12,200],"traits":["player"]}
{"ev":"spawn","t":1,"id":"0x80000001","setup":"0x020000BA","cell":"0xA9B40001","origin":[13,16,200],"name":"Oak Door"}
{"ev":"spawn","t":1,"id":"0x80000002","setup":"0x02000047","cell":"0xA9B40039","origin":[170,12,200],"name":"DOOR"}
{"ev":"spawn","t":2,"id":"0x80000003","setup":"0x020000BA","cell":"0xAAB40001","origin":[2,12,200],"name":"Trapdoor"}
{"ev":"position","t":10,"id":"0x50000001","cell":"0xA9B40039","origin":[189,12,200]}
{"ev":"move","t":10,"id":"0x50000001","target":[190,12,200]}
{"ev":"despawn","t":20,"id":"0x80000002"}
"#;

fn found(project: &Project, arguments: &str) -> Value {
    let found = project.run(&format!("owners t.jsonl {arguments} --format json"), 0).json();
    let row = |one: &Value| json!([one["id"], one["distance"].as_f64().unwrap().round() as u32]);
    found["owners"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_nearest_comes_first_at_the_time_asked_for() {
    let project = Project::with(&[("t.jsonl", STREET)]);
    let [oak, plain, trap] = ["0x80000001", "0x80000002", "0x80000003"];
    assert_eq!(found(&project, "--name door"), json!([[trap, 4], [plain, 20], [oak, 177]]));
    assert_eq!(
        found(&project, "--name door --near player --time 1.5"),
        json!([[oak, 5], [plain, 160]])
    );
    assert_eq!(found(&project, "--name door --time 20"), json!([[trap, 4], [oak, 177]]));
    // From (180, 12), whatever the height.
    assert_eq!(
        found(&project, "--name door --near 0xA9B40039"),
        json!([[plain, 10], [trap, 14], [oak, 167]])
    );
    assert_eq!(found(&project, "--name door --setup 0x02000047"), json!([[plain, 20]]));

    project.run("owners t.jsonl --name door", 0).says("\"DOOR\"   gone at event 8");
    let run = project.run("owners t.jsonl --name door --time 1.5", 0);
    assert_eq!(run.last_line(), "Next: floodmark explain t.jsonl 0x80000001 --at 4");
    project.run("owners t.jsonl --name window", 0).says("None matches");
}

#[test]
fn a_recording_lists_statics_too_and_the_text_is_capped() {
    let project = Project::with(&[]);
    project.write("s.pcap", own_file("traces/session.pcap"));
    let run = project.run("owners s.pcap --near 0xA9B40101", 0);
    run.says("0xA9B40101#0").says("more: narrow with --name");
    assert!(run.stdout.lines().count() < 30);
    project
        .run("explain s.pcap 0x50000001 --before openac --after retail", 0)
        .says("Where they part");
}

#[test]
fn a_search_that_cannot_be_answered_is_refused() {
    let project = Project::with(&[("t.jsonl", super::DOOR)]);
    project.run("owners t.jsonl --time 5", 2).complains("has no times");
    project.run("owners t.jsonl --near player", 2).complains("no player is in the world");
    project
        .run("owners t.jsonl --near 0xA9B40FFF", 2)
        .complains("the world has no cell 0xA9B40FFF");
    project.run("owners t.jsonl --near door", 2).complains("give `player`, or a cell");
}

#[test]
fn a_time_outside_the_capture_is_named_as_such() {
    let project = Project::with(&[("late.jsonl", &STREET.replace("\"t\":0", "\"t\":0.5"))]);
    project.write("s.pcap", own_file("traces/session.pcap"));
    project.run("owners s.pcap --time 95", 2).complains("past the end").complains("to 31.5 s");
    project.run("owners late.jsonl --time 0", 2).complains("before the start").complains("0.5 s");
}

#[test]
fn an_object_whose_setup_is_missing_is_listed_and_was_not_never_made() {
    let project = Project::with(&[]);
    project.write("t.jsonl", own_file("tests/data/faults/missing-door.pcap"));
    let run = project.run("owners t.jsonl --allow-missing --name door", 0);
    run.says("0x7A9B4001").says("1.9 m").says("\"Door\"   its Setup is missing from the world");
    run.complains("1 update for objects whose Setup is missing from the world");
    assert!(!run.stderr.contains("never made") && !run.stdout.contains("Next"), "{run:?}");

    let door = |time| {
        let search = format!("--allow-missing --name door --time {time} --format json");
        project.run(&format!("owners t.jsonl {search}"), 0).json()["owners"][0].clone()
    };
    assert_eq!(door(0.05), Value::Null);
    assert_eq!([&door(0.5)["state"], &door(1.0)["state"]], ["0x00010008", "0x0001000C"]);
    assert_eq!(door(1.0)["missing"], "setup 0x020019FF");
}

#[test]
#[cfg(unix)]
fn the_next_command_runs() {
    let lost = super::DOOR.replace("0xA9B40114", "0xA9B47777");
    let project = Project::with(&[("-t's.jsonl", STREET), ("lost.jsonl", &lost)]);
    for search in ["", "--name window", "--time 10", "--name DOOR --setup 0x02000047"] {
        project.follow(&project.run(&format!("owners {search} -- -t's.jsonl"), 0).stdout);
    }
    let run = project.run("owners lost.jsonl --allow-missing", 0);
    project.follow(&run.says("its cell 0xA9B47777 is missing from the world").stdout);
}
