//! The data of `--html` pages. tools/test-report tries the pages themselves in a browser.

use serde_json::{Value, json};

use super::{DOOR, EXCLUSIVITY_FIX};
use crate::support::project::{Project, Run, own_file};

const BOUNDS_CENTRE_FIX: &str = "--before acdream-4abd1b5e --after acdream-b52967de";

/// A shelf at (108, 63.3, 94) whose body reaches north into 0xA9B40024, and a walker who meets it.
fn shelf_project() -> Project {
    let project = Project::with(&[]);
    project.write("traces/shelf.jsonl", own_file("traces/tall-off-centre-prop.jsonl"));
    project
}

pub(super) struct Page(Value);

impl Page {
    pub(super) fn of(project: &Project, arguments: &str, code: i32) -> Self {
        project.run(&format!("{arguments} --html page.html"), code);
        Self::written(project)
    }

    fn written(project: &Project) -> Self {
        let page = project.read("page.html");
        let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
        Self(serde_json::from_str(data).unwrap())
    }

    pub(super) fn scene(&self, owner: &str, topic: &str) -> &Value {
        let row = items(&self.0["owners"]).iter().find(|row| row["id"] == owner).unwrap();
        items(&row["scenes"]).iter().find(|scene| scene["topic"] == topic).unwrap()
    }

    pub(super) fn shelved(&self, shelf: &str, index: &Value) -> &Value {
        &self.0[shelf][index.as_u64().unwrap() as usize]
    }

    fn section(&self, filter: &str) -> &Value {
        items(&self.0["sections"]).iter().find(|section| section["filter"] == filter).unwrap()
    }

    fn notes(&self, scene: &Value) -> String {
        items(&scene["notes"]).iter().map(|note| self.shelved("notes", note).to_string()).collect()
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

#[test]
fn the_shelf_floods_from_its_origin_before_and_from_its_body_after() {
    let page = Page::of(&shelf_project(), &format!("diff traces {BOUNDS_CENTRE_FIX}"), 1);
    let scene = page.scene("0x80000001", "cells");
    let [before, after] = [0, 1].map(|side| &scene["sides"][side]);
    assert_eq!(before["shapes"][0][0], json!([108_000, 63_300, 94_000]));
    assert_eq!(page.shelved("sets", &before["cells"]), &json!(["0xA9B40023"]));
    for both in [&before["reached"], &after["cells"]] {
        assert_eq!(page.shelved("sets", both), &json!(["0xA9B40023", "0xA9B40024"]));
    }
    let north =
        |side: &Value| page.shelved("solids", &side["volumes"][1])[0]["sphere"][0][1].clone();
    assert_eq!(north(before), 0);
    assert!(north(after).as_i64().unwrap() > 3_000);
    assert!(page.0["atlas"]["cells"]["0xA9B40024"]["land"].is_array());
    assert_eq!(page.0["owners"][0]["id"], "0x80000001", "a missed cell comes first");
}

#[test]
fn the_walker_goes_through_the_shelf_before_and_stops_at_it_after() {
    let page =
        Page::of(&shelf_project(), "diff traces --before acdream-4abd1b5e --after retail", 1);
    let walk = page.scene("0x50000001", "walk");
    assert_eq!(walk["start"], json!([108_000, 75_200, 94_005]));
    assert_eq!(walk["parting"], walk["sides"][1]["path"][0][1]);
    assert_eq!(walk["approach"][0][1], json!([102_000, 75_200, 94_005]));
    assert_eq!(walk["sides"][0]["path"][0][1], json!([116_000, 75_200, 94_005]));
    assert!(walk["sides"][1]["path"][0][1][0].as_i64().unwrap() < 113_000);
    let [shelf] = items(&walk["obstacles"]) else { panic!("{}", walk["obstacles"]) };
    let role = json!({"label": "Rock Shelf", "isMet": [false, true], "isShell": false});
    assert_eq!([&shelf[0], &shelf[2], &shelf[3]], [&json!("0x80000001"), &json!("both"), &role]);
}

#[test]
fn a_page_changes_neither_the_output_nor_with_the_threads() {
    let project = shelf_project();
    project.write("traces/door.jsonl", DOOR);
    let diff = "diff traces --before acdream-0d62a5ff --after retail";
    let plain = project.run(diff, 1);
    for jobs in [1, 3] {
        assert_eq!(project.run(&format!("{diff} -j {jobs} --html {jobs}.html"), 1), plain);
    }
    assert!(project.read("1.html") == project.read("3.html"));
    let clean = Page::of(&project, "diff traces --before retail --after retail", 0);
    assert_eq!([&clean.0["verdict"], &clean.0["owners"]], [&json!("clean"), &json!([])]);
}

#[test]
fn a_baseline_has_cells_and_shapes_but_no_volumes() {
    let project = shelf_project();
    project.run("accept --build acdream-4abd1b5e", 0);
    project.write("traces/new.jsonl", DOOR);
    project.write("traces/torn.jsonl", "{");
    let page = Page::of(&project, "check --build retail", 2);
    let scene = page.scene("0x80000001", "cells");
    let [before, after] = [0, 1].map(|side| &scene["sides"][side]);
    assert!(before["volumes"].is_null() && after["volumes"].is_array());
    assert_eq!(before["shapes"][0], after["shapes"][0]);
    assert_ne!(before["shapes"][1], after["shapes"][1]);
    assert!(page.notes(scene).contains("The flood volumes of the baseline are not known."));
    assert!(
        page.notes(page.scene("0x50000001", "walk")).contains("Of the baseline, only the ends")
    );

    let captures = items(&page.0["captures"]);
    let problems: Vec<_> = captures.iter().map(|capture| &capture["isProblem"]).collect();
    assert_eq!(problems, [true, false, true]);
    assert_eq!([&captures[0]["line"], &captures[2]["verdict"]], ["new: no baseline", "unjudged"]);
    assert!(captures[2]["line"].as_str().unwrap().contains("torn.jsonl"));
}

#[test]
fn a_change_that_only_the_baseline_has_is_drawn_at_the_owners_own_event() {
    let step = |x| {
        format!(r#"{{"ev":"position","id":1,"cell":"0xA9B40001","origin":[{x},12,94]}}"#) + "\n"
    };
    let spawn =
        r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40001","origin":[12,12,94]}"#;
    let trace = |second| format!("{spawn}\n{}{}", step(second), step(14.0));
    let project = Project::with(&[("traces/a.jsonl", &trace(23.9))]);
    project.run("accept", 0);
    project.write("traces/a.jsonl", trace(13.0));
    let page = Page::of(&project, "check", 1);
    let scene = page.scene("0x00000001", "cells");
    assert_eq!(scene["when"], "event 2");
    assert_eq!(scene["sides"][1]["shapes"][0][0], json!([13_000, 12_000, 94_000]));
}

#[test]
fn two_files_give_cells_and_shapes_and_no_pose() {
    let project = shelf_project();
    for (file, build) in [("a.snap", "acdream-4abd1b5e"), ("b.snap", "acdream-b52967de")] {
        let replay = format!("replay traces/shelf.jsonl --format snapshot --build {build}");
        project.write(file, project.run(&replay, 0).stdout);
    }
    let page = Page::of(&project, "diff a.snap b.snap", 1);
    let cells = page.scene("0x80000001", "cells");
    assert!(items(&cells["sides"]).iter().all(|s| s["shapes"].is_null() && s["volumes"].is_null()));
    assert!(page.notes(cells).contains("pose is not known"));
    let shapes = page.scene("0x80000001", "shapes");
    assert!(shapes["home"].is_null() && page.notes(shapes).contains("in its own frame"));
}

#[test]
fn a_broken_contract_is_in_the_lead_and_on_its_owner() {
    let contract =
        "[[change]]\nowners = \"live\"\nmodels = [\"0x020000BA\"]\nmust = [\"shapes\"]\n";
    let project = Project::with(&[("door.jsonl", DOOR), ("fix.toml", contract)]);
    let page =
        Page::of(&project, &format!("diff door.jsonl {EXCLUSIVITY_FIX} --expect fix.toml"), 1);
    let contract = page.section("breach");
    assert_eq!(contract["sentence"], "The contract fix.toml is broken:");
    assert_eq!(page.0["owners"][0]["tags"]["breach"][0], contract["items"][0]["value"]);

    // An owner that was to change and did not has a row too, and one for all its captures.
    project.write("again.jsonl", DOOR);
    let diff = "diff door.jsonl again.jsonl --before retail --after retail --expect fix.toml";
    let page = Page::of(&project, diff, 1);
    let [door] = items(&page.0["owners"]) else { panic!("{}", page.0["owners"]) };
    assert_eq!(door["tags"], json!({"breach": ["1", "any"], "effect": ["unchanged"]}));
    assert_eq!(door["captures"], json!([0, 1]));
}

#[test]
fn a_name_cannot_end_the_data_and_a_page_cannot_replace_an_input() {
    let door = DOOR.replace("Door", r"</script><!--\n\u001b");
    let project = Project::with(&[("in/door.jsonl", &door)]);
    let diff = format!("diff in {EXCLUSIVITY_FIX}");
    assert_eq!(Page::of(&project, &diff, 1).0["owners"][0]["name"], r"</script><!--\u000a\u001b");
    project.run(&format!("{diff} --html in/door.jsonl"), 2).complains("would be lost");
    assert_eq!(project.read("in/door.jsonl"), door);
}

#[test]
fn an_explanation_has_a_page_of_its_one_owner() {
    let project = shelf_project();
    let page = Page::of(&project, "explain traces/shelf.jsonl 0x80000001", 0);
    assert_eq!([&page.0["sides"], &page.0["verdict"]], [&json!(["retail"]), &Value::Null]);
    let side = &page.scene("0x80000001", "cells")["sides"][1];
    assert!(page.shelved("solids", &side["volumes"][1])[0]["box"].is_array());
    let page = Page::of(&project, "explain traces/shelf.jsonl 0x50000001 --at 6", 0);
    let path = &page.scene("0x50000001", "walk")["sides"][1]["path"];
    assert_eq!(path[0][1], json!([102_000, 75_200, 94_005]));
}

#[test]
fn an_outside_engine_has_its_reported_ends_and_what_it_hit() {
    let project = shelf_project();
    let engine = format!("exec:\"{}\" engine", env!("CARGO_BIN_EXE_floodmark"));
    let diff = "diff traces --before acdream-4abd1b5e --html page.html --after";
    Run::of(project.command(diff).arg(&engine), 1);
    let page = Page::written(&project);
    assert!(page.scene("0x80000001", "cells")["sides"][1]["volumes"].is_null());
    let walk = page.scene("0x50000001", "walk");
    assert_eq!(walk["sides"][1]["path"][0][0], json!([108_000, 75_200, 94_005]));
    assert_eq!(walk["obstacles"][0][0], "0x80000001");
    assert!(page.notes(walk).contains("only the ends of the steps that differ are known"));
    assert_eq!(walk["parting"], walk["sides"][1]["path"][0][1]);
    assert_eq!(walk["sides"][1]["outcome"]["met"], json!([r#"0x80000001 "Rock Shelf""#]));

    let explain =
        "explain traces/shelf.jsonl 0x80000001 --before acdream-4abd1b5e --html page.html";
    Run::of(project.command(explain).args(["--after", &engine]), 0);
    let page = Page::written(&project);
    let sides = &page.scene("0x80000001", "cells")["sides"];
    let cells = [0, 1].map(|side| page.shelved("sets", &sides[side]["cells"]));
    assert_eq!(cells, [&json!(["0xA9B40023"]), &json!(["0xA9B40023", "0xA9B40024"])]);
}

fn shelf(id: u32, y: f32) -> String {
    let spawn = json!({"ev": "spawn", "id": 0x8000_0000 + id, "setup": "0x020000B8",
        "cell": "0xA9B40023", "origin": [108, y, 94], "scale": 1.4});
    format!("{spawn}\n")
}

#[test]
fn a_full_page_keeps_what_matters_most_and_counts_the_rest() {
    // At y = 58 a shelf ends within its cell. Only the last capture's reaches over the border.
    let project = Project::with(&[("traces/z.jsonl", &shelf(9_999, 63.3))]);
    for (name, ids) in [("a", 0..2_600), ("b", 2_500..5_100)] {
        project
            .write(&format!("traces/{name}.jsonl"), String::from_iter(ids.map(|n| shelf(n, 58.0))));
    }
    let page = Page::of(&project, &format!("diff traces {BOUNDS_CENTRE_FIX} --only live"), 1);
    let owners = items(&page.0["owners"]);
    assert_eq!((owners.len(), &owners[0]["id"]), (5_000, &json!("0x8000270F")));
    assert_eq!(owners[0]["tags"]["effect"], json!(["gained-reached", "felt"]));
    assert!(owners.iter().all(|owner| !items(&owner["scenes"]).is_empty()));
    let left_out = page.0["leftOut"].as_str().unwrap();
    assert!(left_out.contains("the 5,000 owners that matter most, of 5,101"), "{left_out}");
    assert_eq!(
        page.section("effect")["sentence"],
        "5,101 distinct changes (5,201 with their repeats in other captures). A mover can feel 1. Each counts under its worst effect only."
    );
}

#[test]
fn the_revert_of_a_fix_is_a_hazard_and_its_cause_is_in_words() {
    let diff = "diff traces --before acdream-b52967de --after acdream-4abd1b5e";
    let page = Page::of(&shelf_project(), diff, 1);
    assert_eq!(page.0["owners"][0]["tags"]["effect"], json!(["lost-reached", "felt"]));
    let cause = &page.section("cause")["items"][0];
    assert_eq!(cause["value"], "bounds-centre");
    assert_eq!(cause["sentences"][2], json!(["After (dropped)", "On the part's origin."]));
}

#[test]
fn a_capture_from_a_pipe_is_drawn_too() {
    let project = shelf_project();
    let input = std::fs::File::open(project.path("traces/shelf.jsonl")).unwrap();
    Run::of(
        project.command(&format!("diff - {BOUNDS_CENTRE_FIX} --html page.html")).stdin(input),
        1,
    );
    let page = Page::written(&project);
    assert!(page.scene("0x80000001", "cells")["sides"][1]["volumes"].is_array());
}

#[test]
fn a_building_that_turns_a_step_aside_is_drawn_with_the_bend() {
    // The walker slants into the west wall of the building on 0xA9B40029.
    let trace = r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40029","origin":[124,2,98.005],"place":true}
{"ev":"move","id":1,"target":[129,5,98.005]}"#;
    let project = Project::with(&[("wall.jsonl", trace)]);
    let page = Page::of(&project, "explain wall.jsonl 1 --at 2", 0);
    let walk = page.scene("0x00000001", "walk");
    let (side, building) = (&walk["sides"][1], items(&walk["obstacles"]).last().unwrap());
    assert_eq!(side["outcome"]["met"], json!(["the building on 0xA9B40029"]));
    assert_eq!(building[3], json!({"label": "building", "isMet": [true, true], "isShell": true}));
    let model = &page.shelved("solids", &building[1][1])[0]["part"][0];
    assert!(page.0["atlas"]["parts"][model.as_str().unwrap()].is_number());
    let [bend] = items(&side["bends"]) else { panic!("{side}") };
    assert_eq!(bend[0], side["path"][0][1][0], "from the bend it goes along the wall");

    let page = Page::of(&project, "explain wall.jsonl 1 --at 1", 0);
    assert_eq!(page.scene("0x00000001", "placement")["start"], json!([124_000, 2_000, 98_005]));
}

#[test]
fn a_large_baseline_is_diagnosed_like_a_small_one() {
    let shelves = String::from_iter((0..2_500).map(|n| shelf(n, 63.3)));
    let project = Project::with(&[("traces/many.jsonl", &shelves)]);
    project.run("accept --build openac+bounds-centre=dropped", 0);
    assert!(project.read("snapshots/many.snap").len() > 1 << 18);
    let page = Page::of(&project, "check --build openac --only live", 1);
    let causes = items(&page.section("cause")["items"]);
    assert_eq!(
        Value::from_iter(causes.iter().map(|one| one["value"].clone())),
        json!(["bounds-centre"])
    );
    assert_eq!(causes[0]["count"], "2,500 owners");
}

#[test]
fn a_breach_keeps_what_it_says_of_its_owner() {
    let project = Project::with(&[]);
    project.write("walks.jsonl", own_file("tests/data/faults/door-walks.jsonl"));
    project.write("fix.toml", own_file("contracts/one-sided-door.toml"));
    let revert = "--before openac+bsp-flood=spheres --after openac --only live --expect fix.toml";
    let page = Page::of(&project, &format!("diff walks.jsonl {revert}"), 1);
    let door = items(&page.0["owners"]).iter().find(|row| row["model"] == "0x020000BA").unwrap();
    assert!(door["details"].to_string().contains("0xA9B40103"), "{door}");
}
