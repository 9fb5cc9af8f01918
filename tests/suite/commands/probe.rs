//! `probe`.

use serde_json::Value;

use crate::support::project::{Project, own_file};
use crate::support::world::{Gfx, Setup, TOWN, WorldBuilder, polygon};

/// A slab 0.1 to 0.3 m thick, turned to face east and west, in the doorway between 0101 and 0103.
const DOOR: &str = r#"{"ev":"spawn","id":"0x80000001","setup":"0x020000BA","cell":"0xA9B40102","origin":[133.05,5.5,98.005],"rotation":[0.70710677,0,0,0.70710677],"state":"0x00010008"}
"#;
const OPENED: &str = "{\"ev\":\"state\",\"id\":\"0x80000001\",\"state\":\"0x0001000C\"}\n";

fn results<'a>(report: &'a Value, side: &str) -> &'a Value {
    let walks = report["walks"].as_array().unwrap();
    &walks
        .iter()
        .find(|walk| walk["from"] == side)
        .unwrap_or_else(|| panic!("no {side} in {report}"))["results"]
}

#[test]
fn a_closed_door_blocks_from_both_sides_and_an_open_one_from_neither() {
    let project = Project::with(&[("door.jsonl", &[DOOR, OPENED].concat())]);
    let closed = project.run("probe door.jsonl 0x80000001 --at 1 --format json", 0).json();
    let open = project.run("probe door.jsonl 0x80000001 --format json", 0).json();
    for side in ["east", "west", "0xA9B40101", "0xA9B40103"] {
        let (closed, open) = (&results(&closed, side)[0], &results(&open, side)[0]);
        assert_eq!(
            (&closed["result"], &closed["met_owner"]),
            (&"blocked".into(), &true.into()),
            "{side}"
        );
        // Half the slab and the walker's radius, and at most one step more.
        assert!((0.53..0.88).contains(&closed["distance"].as_f64().unwrap()), "{side}: {closed}");
        assert_eq!(
            (&open["result"], &open["met_owner"]),
            (&"passed".into(), &true.into()),
            "{side}"
        );
    }
}

#[test]
fn two_builds_differ_where_a_prop_is_not_listed_and_the_saved_walks_show_it_too() {
    let project = Project::with(&[]);
    project.write("prop.jsonl", own_file("traces/tall-off-centre-prop.jsonl"));
    let builds = "--before acdream-4abd1b5e+reach=none --after retail";
    let report = project
        .run(&format!("probe prop.jsonl 0x80000001 {builds} -o walks.jsonl --format json"), 1)
        .json();
    // Without its centre the prop is listed only south of y = 72, so its north end is not there.
    let [north, south] = ["north-east", "south"].map(|side| results(&report, side));
    assert!(north[0] != north[1] && south[0] == south[1], "{report}");
    assert!(
        project
            .read("walks.jsonl")
            .lines()
            .filter(|line| line.contains("\"move\""))
            .all(|line| line.contains("\"derived\":true"))
    );
    project.run(&format!("diff walks.jsonl {builds} --only moves"), 1).says("derived step");
    project
        .run("probe prop.jsonl 0x80000001 --before retail --after retail+cap=none", 0)
        .says("none differs");
}

#[test]
fn an_owner_that_is_never_in_the_world_cannot_be_probed() {
    let project = Project::with(&[("door.jsonl", DOOR)]);
    project.run("probe door.jsonl 0x80000002", 2).complains("0x80000002 is not in the world");
}

#[test]
fn a_walker_that_is_stopped_inside_a_hollow_owner_is_blocked() {
    let mut world = WorldBuilder::new();
    world.land(TOWN).flat(0.0);
    let back = polygon(&[[2.0, -2.0, 0.0], [2.0, -2.0, 3.0], [2.0, 2.0, 3.0], [2.0, 2.0, 0.0]]);
    let roof = polygon(&[[-2.0, -2.0, 3.0], [2.0, -2.0, 3.0], [2.0, 2.0, 3.0], [-2.0, 2.0, 3.0]]);
    let shed = world.gfx(Gfx::surfaces(vec![back, roof]));
    let shed = world.setup(Setup::of([shed]));
    let folder = world.folder();
    let spawn = format!(
        r#"{{"ev":"spawn","id":1,"setup":"{shed}","cell":"0xA9B4000A","origin":[36,36,0],"state":"0x00010008"}}"#
    );
    let project = Project::with(&[("shed.jsonl", &spawn)]);
    let command = format!("probe shed.jsonl 1 --format json --world {}", folder.path().display());
    let report = project.run(&command, 0).json();
    assert_eq!(results(&report, "west")[0]["result"], "blocked", "{report}");
    assert_eq!(results(&report, "north")[0]["result"], "passed");
}

#[test]
fn a_walk_goes_through_the_part_of_an_owner_that_its_cell_does_not_list() {
    let project = Project::with(&[]);
    project.write("prop.jsonl", own_file("traces/tall-off-centre-prop.jsonl"));
    let through = |build: &str| {
        let command = format!("probe prop.jsonl 0x80000001 --build {build} --format json");
        let report = project.run(&command, 0).json();
        let walks = report["walks"].as_array().unwrap().iter();
        let walks = walks.filter(|walk| walk["results"][0]["result"] == "through");
        walks.map(|walk| walk["aim"][1].as_f64().unwrap()).collect::<Vec<_>>()
    };
    // The first build lists it only south of y = 72.
    assert!(through("acdream-4abd1b5e+reach=none").iter().any(|&y| y > 73.0));
    assert_eq!(through("acdream-b52967de+reach=none"), [0.0; 0]);

    let step = "explain prop.jsonl 0x50000001 --at 8 --format json --build";
    let crossed = |build: &str| project.run(&format!("{step} {build}"), 0).stdout;
    assert!(crossed("acdream-4abd1b5e").contains(r#""crossed":["0x80000001"]"#));
    assert!(crossed("acdream-b52967de").contains(r#""crossed":[]"#));
}

#[test]
fn neighbours_in_the_way_are_left_out_and_named() {
    let project = Project::with(&[]);
    project.write("town.jsonl.zst", own_file("tests/data/faults/cluttered-door.jsonl.zst"));
    project.run("probe town.jsonl.zst 0x7A9B4010", 0).says("neighbours in the way: 0x7");
    let report = project.run("probe town.jsonl.zst 0x7A9B4010 --format json", 0).json();
    // The door is listed only west of where it stands.
    let [east, west] = ["east", "west"].map(|side| &results(&report, side)[0]);
    assert_eq!([&east["result"], &west["result"]], ["through", "blocked"]);
    assert_eq!(west["others"], serde_json::json!([]));
}
