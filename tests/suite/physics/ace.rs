//! Each of ACE's departures, against what ACE itself did.

use floodmark_physics::Rules;
use serde_json::json;

use crate::support::project::{Project, own_file};

#[test]
fn ace_does_what_the_server_did_and_needs_each_of_its_switches_for_that() {
    let project = Project::with(&[]);
    project.write("cases.jsonl", own_file("tests/data/small/ace/departures.jsonl"));
    project.write("server.jsonl.zst", own_file("tests/data/small/ace/departures.observed.zst"));
    let compare = |build: &str, code| {
        let replayed =
            project.run(&format!("replay cases.jsonl --build {build} --format jsonl"), 0);
        project.write(&format!("{build}.jsonl"), replayed.stdout);
        project.run(&format!("diff server.jsonl.zst {build}.jsonl"), code);
    };
    compare("ace", 0);
    for switch in Rules::ACE.differences(Rules::RETAIL) {
        compare(&format!("ace+{}={}", switch.name, switch.value(&Rules::RETAIL).name), 1);
    }
}

#[test]
fn a_cell_that_is_left_over_from_an_earlier_flood_has_its_cause_and_its_explanation() {
    let events = r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40001","origin":[12,12,94]}
{"ev":"position","id":1,"cell":"0xA9B40002","origin":[12,36,94]}"#;
    let project = Project::with(&[("moved.jsonl", events)]);
    let builds = "--before retail --after ace";
    let report =
        project.run(&format!("diff moved.jsonl {builds} --only live --format json"), 1).json();
    assert_eq!(report["changed"][0]["cells"]["added"], json!(["0xA9B40001"]));
    assert_eq!(report["changed"][0]["causes"], json!(["flood-list"]));
    project
        .run(&format!("explain moved.jsonl 0x00000001 {builds}"), 0)
        .says("First at cell 0xA9B40001   flood-list: emptied → accumulated\n")
        .says("it is left over from an earlier flood");
}

#[test]
fn a_step_that_differs_is_explained_by_the_switch_that_alters_it() {
    let events = r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0x40400001","origin":[12,12,25],"velocity":[0,0,-1],"omega":[-2.5,3.4,0.7]}
{"ev":"tick","id":1,"dt":0.1}"#;
    Project::with(&[("spin.jsonl", events)])
        .run("explain spin.jsonl 0x00000001 --before retail --after ace", 0)
        .says("   spin: axis → euler\n");
}
