//! `audit`, and what it adds to `replay`, `trim` and `sweep`.
//!
//! On the sample, 0xA9B40101 ends at x = 133 and 0xA9B40103 begins at x = 133.2, with the doorway
//! 0xA9B40102 between them. The yard 0xA9B40031 is level at z = 98.

use serde_json::{Value, json};

use super::{canned, engine, fault, line_at, narrowed, observations, own_trace, run};
use crate::support::project::{Project, Run, own_file};
use crate::support::world::{Gfx, Setup, TOWN, WorldBuilder, at};

const DOOR: &str = r#"{"ev":"spawn","id":"0x7A9B4010","setup":"0x020000BA","cell":"0xA9B40102","origin":[133.05,5.5,98.005],"rotation":[0.70710677,0,0,0.70710677],"state":"0x00010008"}
"#;
const PLAYER: &str = r#"{"ev":"spawn","id":"0x50000001","setup":"0x02000001","traits":["creature","player"]}
"#;

/// `unlisted 0x7A9B4010 1` for each finding, in order.
fn found(report: &Value) -> Vec<String> {
    let line =
        |one: &Value| format!("{} {} {}", one["kind"], one["id"], one["at"]).replace('"', "");
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn audit(project: &Project, arguments: &str, code: i32) -> Value {
    run(project, &format!("audit {arguments} --format json"), code).json()
}

#[track_caller]
fn audit_of(trace: &str, code: i32) -> Value {
    audit(&Project::with(&[("t.jsonl", trace)]), "t.jsonl --only live", code)
}

/// The player is reported at `from`, steps of 0.25 m are derived, and he is then reported at `to`.
fn walk(cells: [&str; 2], from: [f32; 2], to: [f32; 2]) -> String {
    let id = "0x50000001";
    let report =
        |cell, [x, y]: [f32; 2]| json!({"ev":"position","id":id,"cell":cell,"origin":[x,y,98.005]});
    let step = |x, y, z| json!({"ev":"move","id":id,"target":[x,y,z],"derived":true});
    let count = ((to[0] - from[0]).abs() + (to[1] - from[1]).abs()) * 4.0;
    let point = |n: u8, axis: usize| from[axis] + (to[axis] - from[axis]) * f32::from(n) / count;
    let steps = (1..=count as u8).map(|n| step(point(n, 0), point(n, 1), 98.005));
    let start = [report(cells[0], from), step(from[0], from[1], 97.905)];
    start
        .into_iter()
        .chain(steps)
        .chain([report(cells[1], to)])
        .map(|one| format!("{one}\n"))
        .collect()
}

fn through_the_doorway() -> String {
    walk(["0xA9B40103", "0xA9B40101"], [135.0, 5.5], [131.0, 5.5])
}

#[test]
fn a_door_in_the_wrong_room_is_outside_its_cell_and_unlisted_in_the_other() {
    let report = audit_of(&fault("one-sided-door.jsonl"), 1);
    assert_eq!(found(&report), ["unlisted 0x7A9B4010 1", "outside-cell 0x7A9B4010 1"]);
    let [unlisted, outside] = [0, 1].map(|index| &report["findings"][index]);
    assert_eq!((&unlisted["cells"], &unlisted["trace"]), (&json!(["0xA9B40103"]), &json!("t")));
    assert_eq!(
        (&outside["in_cell"], &outside["retail_shares"]),
        (&json!("0xA9B40103"), &json!(true))
    );
    assert!((outside["distance"].as_f64().unwrap() - 0.85).abs() < 0.001);
    assert_eq!(audit_of(DOOR, 0)["verdict"], "clean");
}

#[test]
fn an_origin_is_outside_its_cell_under_the_ground_but_not_when_it_is_set_into_it() {
    let report = audit_of(&fault("underground-door.jsonl"), 1);
    assert_eq!(found(&report), ["outside-cell 0x80000002 2", "outside-cell 0x80000001 1"]);
    let stone = |cell: &str, origin: [f32; 3]| {
        json!({"ev":"spawn","id":1,"setup":"0x02000123","cell":cell,"origin":origin,"state":"0x14"})
            .to_string()
    };
    audit_of(&stone("0xA9B40031", [156.0, 12.0, 97.9]), 0);
    for (cell, origin, place) in [
        ("0xA9B40031", [156.0, 12.0, 97.0], "under-ground"),
        ("0xA9B40031", [170.0, 12.0, 99.0], "another-cell"),
        ("0xA9B40029", [131.0, 5.5, 98.0], "another-cell"),
        ("0xA9B40101", [133.1, 3.0, 98.0], "no-cell"),
    ] {
        assert_eq!(audit_of(&stone(cell, origin), 1)["findings"][0]["where"], place, "{origin:?}");
    }
}

#[test]
fn what_is_not_solid_is_unlisted_only_once_it_turns_solid() {
    let open = fault("one-sided-door.jsonl").replace("0x00010008", "0x0001000C");
    assert_eq!(found(&audit_of(&open, 1)), ["outside-cell 0x7A9B4010 1"]);
    let shut = open + r#"{"ev":"state","id":"0x7A9B4010","state":"0x00010008"}"#;
    assert_eq!(found(&audit_of(&shut, 1))[0], "unlisted 0x7A9B4010 2");
}

#[test]
fn a_placement_that_finds_no_cell_is_a_finding_unless_it_waits_for_its_landblock() {
    assert_eq!(found(&audit_of(&fault("failed-placement.jsonl"), 1)), ["not-placed 0x50000001 2"]);
    let late = fault("arrival-before-load.jsonl");
    audit_of(&late, 0);
    let never =
        String::from_iter(late.split_inclusive('\n').filter(|line| !line.contains(r#""load""#)));
    assert!(found(&audit_of(&never, 1)).iter().any(|one| one.starts_with("not-placed 0x50000001")));
}

#[test]
fn a_walk_that_the_record_contradicts_names_what_stopped_it() {
    let report = audit_of(&fault("walk-against-record.jsonl"), 1);
    assert_eq!(found(&report), ["walk-blocked 0x50000001 4"]);
    let finding = &report["findings"][0];
    assert_eq!(
        (&finding["stopped_by"]["id"], &finding["way_round"]),
        (&json!("0x7A9B4010"), &json!(false))
    );
    assert!((finding["distance"].as_f64().unwrap() - 2.6).abs() < 0.01);

    let in_steps = audit_of(&[DOOR, PLAYER, &through_the_doorway()].concat(), 1);
    assert_eq!(in_steps["findings"][0]["stopped_by"]["id"], "0x7A9B4010");
    let wall = walk(["0xA9B40103", "0xA9B40101"], [135.0, 3.0], [131.0, 3.0]);
    assert_eq!(audit_of(&[PLAYER, &wall].concat(), 1)["findings"][0]["stopped_by"]["what"], "room");
}

#[test]
fn a_walk_is_no_finding_if_it_is_free_or_meets_a_creature_or_ends_in_a_teleport() {
    let yard = walk(["0xA9B40031"; 2], [153.0, 12.0], [159.0, 12.0]);
    let creature = r#"{"ev":"spawn","id":2,"setup":"0x02000001","traits":["creature"],"cell":"0xA9B40031","origin":[156,12,98.005]}
"#;
    audit_of(&[PLAYER, &through_the_doorway()].concat(), 0);
    audit_of(&[creature, PLAYER, &yard].concat(), 0);
    let teleported = fault("walk-against-record.jsonl")
        .replace(r#""origin":[131.2,5.5,98.005]"#, r#""origin":[131.2,4,98.005]"#);
    audit_of(&teleported, 0);
    let post = creature.replace(r#""traits":["creature"],"#, "");
    let round = audit_of(&[&post, PLAYER, &yard].concat(), 1);
    assert_eq!(round["findings"][0]["way_round"], true);
}

#[test]
fn a_line_that_only_clips_a_corner_is_no_finding() {
    // The doorway's south side is at y = 4.6, and the walker's radius is 0.48.
    let along = |y| [PLAYER, &walk(["0xA9B40103", "0xA9B40101"], [135.0, y], [131.0, y])].concat();
    audit_of(&along(5.05), 0);
    assert_eq!(audit_of(&along(4.7), 1)["findings"][0]["way_round"], true);
}

#[test]
fn retail_shares_a_blocked_walk_only_if_its_own_steps_fall_short() {
    let trace = [PLAYER, &through_the_doorway()].concat();
    let project = Project::with(&[("t.jsonl", &trace), ("shut.jsonl", &[DOOR, &trace].concat())]);
    // The engine strays to the wall beside the doorway, where retail too would be stopped.
    let mut lines = observations(&project, "t.jsonl");
    for at in 8..=19 {
        let line = line_at(&mut lines, "moved", at);
        (line["cell"], line["origin"]) = (json!("0xA9B40103"), json!([133.68, 3.5, 98.005]));
    }
    canned(&project, "bad", &lines);
    engine(&project, "same", "core");
    for (arguments, is_shared) in
        [("t.jsonl --build @bad", false), ("shut.jsonl --build @same", true)]
    {
        let finding = &audit(&project, &format!("{arguments} --only live"), 1)["findings"][0];
        assert_eq!(
            (&finding["kind"], &finding["retail_shares"]),
            (&json!("walk-blocked"), &json!(is_shared))
        );
    }
    let why = project.run("audit shut.jsonl --only live", 1).stdout;
    project.follow(why.lines().find(|line| line.contains("Why")).unwrap()).says("hit 0x7A9B4010");
}

#[test]
fn the_builds_own_findings_come_before_those_that_retail_shares() {
    let project = Project::with(&[
        ("a.jsonl", &fault("failed-placement.jsonl")),
        ("b.jsonl", &fault("failed-placement.jsonl")),
        ("prop.jsonl", &own_trace("tall-off-centre-prop")),
    ]);
    engine(&project, "old", "core --build acdream-4abd1b5e");
    audit(&project, "prop.jsonl --only live", 0);
    for build in ["acdream-4abd1b5e", "@old"] {
        let report =
            audit(&project, &format!("a.jsonl b.jsonl prop.jsonl --only live --build {build}"), 1);
        assert_eq!(found(&report), ["unlisted 0x80000001 2", "not-placed 0x50000001 2"]);
        let [own, shared] = [0, 1].map(|index| &report["findings"][index]);
        assert_eq!((&own["retail_shares"], &own["cells"]), (&json!(false), &json!(["0xA9B40024"])));
        assert_eq!(
            (&shared["retail_shares"], &shared["also_in"]),
            (&json!(true), &json!([{"trace":"b","at":2}]))
        );
    }
}

#[test]
fn an_engine_is_judged_by_what_it_reports() {
    let trace = [PLAYER, &through_the_doorway()].concat()
        + r#"{"ev":"position","id":"0x50000001","cell":"0xA9B40031","origin":[150,12,98.005],"place":true}"#;
    let project = Project::with(&[("t.jsonl", &trace)]);
    let lines = observations(&project, "t.jsonl");
    let altered = |change: &dyn Fn(&mut [Value])| {
        let mut lines = lines.clone();
        change(&mut lines);
        canned(&project, "bad", &lines);
        audit(&project, "t.jsonl --only live --build @bad", 1)
    };
    let stuck = altered(&|lines| {
        for at in 8..=19 {
            let line = line_at(lines, "moved", at);
            (line["cell"], line["origin"]) = (json!("0xA9B40103"), json!([134.0, 5.5, 98.005]));
        }
    });
    let finding = &stuck["findings"][0];
    assert_eq!(
        (&finding["kind"], &finding["retail_shares"]),
        (&json!("walk-blocked"), &json!(false))
    );
    assert_eq!(finding["stopped_by"]["what"], "unknown");

    let sunk =
        altered(&|lines| line_at(lines, "placed", 21)["origin"] = json!([150.0, 12.0, 90.0]));
    assert_eq!(
        (found(&sunk), &sunk["findings"][0]["retail_shares"]),
        (vec!["outside-cell 0x50000001 21".to_owned()], &json!(false))
    );
    let failed = altered(&|lines| {
        *line_at(lines, "placed", 21) = json!({"obs":"placed","at":21,"id":"0x50000001","ok":false})
    });
    assert_eq!(found(&failed), ["not-placed 0x50000001 21"]);

    narrowed(&project, "shapes", r#""shapes""#);
    run(&project, "audit t.jsonl --only live --build @shapes", 0)
        .says("Left out, since the build does not report it: cells");
}

#[test]
fn a_log_is_audited_by_its_own_results() {
    let project = Project::with(&[
        (
            "good.log",
            &fault("recorder-good.log")
                .replace(r#"["0xA9B40102"]"#, r#"["0xA9B40101","0xA9B40102","0xA9B40103"]"#),
        ),
        ("bad.log", &fault("recorder-broken.log")),
    ]);
    audit(&project, "good.log", 0);
    let report = audit(&project, "bad.log", 1);
    assert_eq!(
        (found(&report), &report["builds"]),
        (vec!["unlisted 0x7A9B4010 1".to_owned()], &json!(["recorded"]))
    );
    audit(&project, "bad.log --build retail --only live", 0);
}

#[test]
fn an_audit_of_nothing_is_no_pass() {
    let project =
        Project::with(&[("t.jsonl", DOOR), ("out.jsonl", PLAYER), ("bad.jsonl", "{\"ev\":\"x\"}")]);
    project.run("audit out.jsonl", 2).complains("nothing was audited");
    project.run("audit t.jsonl --only 0x7A9B4011", 2).complains("matches 0x7A9B4011");
    project.run("audit t.jsonl --only cells", 2).complains("give an owner");
    project.run("audit t.jsonl bad.jsonl --only live", 2).says("1 capture could not be audited");
    project.run("audit t.jsonl --junit t.jsonl", 2);
    assert_eq!(project.read("t.jsonl"), DOOR);
}

#[test]
fn ci_gets_each_capture_with_its_findings_and_names_stay_text() {
    let door = fault("one-sided-door.jsonl").replace("Inner Door", "```\\n::error::<b>");
    let project = Project::with(&[("bad.jsonl", &door), ("good.jsonl", DOOR)]);
    let command = "audit bad.jsonl good.jsonl --only live";
    let github = project.run(&format!("{command} --format github --junit out.xml"), 1);
    assert_eq!(
        github.says("::error file=bad.jsonl,title=bad%3A 2 findings::").stdout.lines().count(),
        2
    );
    assert_eq!(
        ["<testcase ", "<failure "].map(|tag| project.read("out.xml").matches(tag).count()),
        [2, 1]
    );
    project.run(&format!("{command} --format markdown"), 1).says("\n````text\n");
}

#[test]
fn the_page_draws_each_finding_also_from_a_pipe_and_for_an_engine() {
    let project = Project::with(&[("t.jsonl", &fault("one-sided-door.jsonl"))]);
    engine(&project, "same", "core");
    for arguments in ["- < t.jsonl", "t.jsonl --build 'exec:sh same.sh'"] {
        Run::of(
            &mut project
                .shell(&format!("floodmark audit --only live --html page.html {arguments}")),
            1,
        );
        let page = project.read("page.html");
        let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
        let door = &serde_json::from_str::<Value>(data).unwrap()["owners"][0];
        assert_eq!(
            (&door["id"], &door["tags"]["kind"][0]),
            (&json!("0x7A9B4010"), &json!("unlisted"))
        );
        assert_eq!(door["scenes"][0]["sides"][0]["shapes"][0][0], json!([133_850, 5_500, 98_005]));
    }
}

#[test]
fn replay_mentions_a_finding_and_trim_keeps_only_what_it_needs() {
    let project =
        Project::with(&[("walk.jsonl", &[DOOR, PLAYER, &through_the_doorway()].concat())]);
    project.write("town.jsonl.zst", own_file("tests/data/faults/cluttered-door.jsonl.zst"));
    project
        .run("replay walk.jsonl", 0)
        .says("An audit has findings, such as 0x50000001 (walk-blocked)");

    project.run("trim town.jsonl.zst --owner 0x7A9B4010 --finding unlisted -o door.jsonl", 0);
    assert_eq!(project.read("door.jsonl").matches(r#""id":"#).count(), 1);
    assert_eq!(
        audit(&project, "door.jsonl --only live", 1)["findings"][0]["cells"],
        json!(["0xA9B40103"])
    );
    project.run("trim walk.jsonl --owner 0x7A9B4010 -o short.jsonl", 0).says("`walk-blocked`");
    assert!(project.read("short.jsonl").lines().count() <= 7);
    project
        .run("trim walk.jsonl --owner 0x7A9B4010 --finding unlisted -o none.jsonl", 2)
        .complains("has no unlisted finding");
}

#[test]
fn sweep_audits_every_static_and_keeps_its_exit_code() {
    let mut world = WorldBuilder::new();
    let post = world.gfx(Gfx::solid([-0.5, -0.5, 0.0], [0.5, 0.5, 2.0]).without_physics());
    // Retail floods it from its sorting sphere, which is far smaller than the sphere that collides.
    let ball = world.setup(Setup::of([post]).sphere([0.0, 0.0, 2.0], 2.0).sorting([0.0; 3], 0.1));
    let land = world.land(TOWN).flat(10.0);
    for origin in [[12.0, 12.0, 10.0], [23.0, 12.0, 10.0], [60.0, 12.0, 5.0]] {
        land.object(ball, at(origin));
    }
    let (folder, project) = (world.folder(), Project::bare());
    let report =
        project.run(&format!("sweep --format json --world {}", folder.path().display()), 0).json();
    assert_eq!(
        found(&report["audit"]),
        ["unlisted 0xA9B4FFFE#1 null", "outside-cell 0xA9B4FFFE#2 null"]
    );
    assert_eq!(
        (&report["audit"]["statics"], &report["audit"]["findings"][0]["cells"]),
        (&json!(3), &json!(["0xA9B40009"]))
    );
}

#[test]
fn a_like_finding_of_another_capture_names_it() {
    let project = Project::with(&[]);
    for name in ["tall-off-centre-prop", "four-landblock-corner", "landblock-reload"] {
        let path = format!("traces/{name}.jsonl");
        project.write(&path, own_file(&path));
    }
    project.run("audit traces --build ace --only live", 1).says(" 0x80000001 (landblock-reload)");
}
