//! The causes of a diff, and the history that the corpus shows.

use std::collections::BTreeSet;

use floodmark_physics::Rules;
use serde_json::{Value, json};

use super::EXCLUSIVITY_FIX;
use crate::support::project::{Project, own_file};

fn changed(trace: &str, builds: &str) -> Vec<Value> {
    let project = Project::with(&[]);
    project.write(trace, own_file(&format!("traces/{trace}")));
    let output = project.command(&format!("diff {trace} {builds} --format json")).output().unwrap();
    assert_ne!(output.status.code(), Some(2), "{output:?}");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    report["changed"].as_array().unwrap().clone()
}

#[test]
fn the_corpus_shows_the_exclusivity_fix() {
    let [door] = &changed("door-off-its-hinges.jsonl", EXCLUSIVITY_FIX)[..] else { panic!() };
    assert_eq!(door["causes"], json!(["emission"]));
    assert_eq!(door["cells"]["added"], json!(["0xA9B40113"]));
}

#[test]
fn the_centre_fix_lists_the_prop_and_the_reach_filter_hides_that() {
    let trace = "tall-off-centre-prop.jsonl";
    let builds = "--before acdream-4abd1b5e --after acdream-b52967de --only live";
    let [prop] = &changed(trace, builds)[..] else { panic!("the walker must not change") };
    assert_eq!(prop["causes"], json!(["bounds-centre"]));
    assert_eq!(prop["cells"]["added"], json!(["0xA9B40024"]));

    let builds = "--before acdream-b52967de --after acdream-b52967de+reach=bounds-centre";
    let [walker] = &changed(trace, builds)[..] else { panic!() };
    assert_eq!(walker["causes"], json!(["reach"]));
    assert_eq!(walker["moves"]["before"]["hit"], json!([]));
    assert_eq!(walker["moves"]["after"]["hit"], json!(["0x80000001"]));
}

#[test]
fn a_walker_is_changed_by_what_changes_its_obstacle() {
    let builds = "--before acdream-4abd1b5e+reach=none --after acdream-b52967de+reach=none";
    let found = changed("tall-off-centre-prop.jsonl", &format!("{builds} --only 0x50000001"));
    assert_eq!(found[0]["aspects"], json!(["moves"]));
    assert_eq!(found[0]["causes"], json!(["bounds-centre"]));
}

#[test]
fn a_lost_cell_is_told_apart_by_whether_the_geometry_is_in_it() {
    let project = Project::with(&[]);
    project.write("prop.jsonl", own_file("traces/tall-off-centre-prop.jsonl"));
    project
        .run("diff prop.jsonl --before acdream-b52967de --after acdream-4abd1b5e --only live", 1)
        .says("subset; its geometry still reaches 0xA9B40024")
        .says("The geometry of 1 owner still reaches a lost cell.");

    // At a tenth of its size the post is clear of a border that its authored radius crosses.
    let post = r#"{"ev":"spawn","id":1,"setup":"0x020000BA","cell":"0xA9B40023","origin":[96.5,60,94],"scale":0.1}"#;
    project.write("small.jsonl", post);
    let diff = "diff small.jsonl --before retail --after retail+flood-scale=scaled --only live";
    let cells = &project.run(&format!("{diff} --format json"), 1).json()["changed"][0]["cells"];
    assert_eq!([&cells["removed"], &cells["still_reached"]], [&json!(["0xA9B4001B"]), &json!([])]);
}

#[test]
fn causes_are_the_switches_that_whole_replays_find() {
    let (trace, names) = ("session.pcap", ["acdream-0d62a5ff", "openac"]);
    let sides: [Rules; 2] = names.map(|name| name.parse().unwrap());
    let diff = |[before, after]: [&str; 2]| {
        changed(trace, &format!("--before {before} --after {after} --ignore moves"))
    };
    let mut found = BTreeSet::new();
    let owners = diff(names);
    for owner in &owners {
        let causes = owner["causes"].as_array().into_iter().flatten();
        found.extend(causes.map(|cause| (owner["id"].to_string(), cause.as_str().unwrap())));
    }

    let mut expected = BTreeSet::new();
    for (switch, side) in sides[0].differences(sides[1]).flat_map(|one| [(one, 0), (one, 1)]) {
        let value = switch.value(&sides[1 - side]).name;
        let altered = diff([names[side], &format!("{}+{}={value}", names[side], switch.name)]);
        let both = altered.iter().filter(|one| owners.iter().any(|own| own["id"] == one["id"]));
        expected.extend(both.map(|one| (one["id"].to_string(), switch.name)));
    }
    assert!(expected.len() > 100);
    assert_eq!(found, expected);
}

#[test]
fn a_long_capture_gives_the_causes_of_its_short_form() {
    let prop =
        String::from_utf8(crate::support::project::own_file("traces/tall-off-centre-prop.jsonl"))
            .unwrap();
    let idle = |id: u32| {
        let hop = |y| {
            format!(
                "{{\"ev\":\"position\",\"id\":{id},\"cell\":\"0xA9B40001\",\"origin\":[12,{y},94]}}\n"
            )
        };
        format!("{{\"ev\":\"spawn\",\"id\":{id},\"setup\":\"0x02000001\"}}\n")
            + &(hop(11) + &hop(12)).repeat(3000)
    };
    let (head, walk) = prop.split_at(prop.find(r#"{"ev":"position""#).unwrap());
    let project = Project::with(&[
        ("short.jsonl", &prop),
        ("long.jsonl", &[head, &idle(1), walk, &idle(2)].concat()),
    ]);
    let causes = |trace: &str| {
        let builds =
            "--before acdream-4abd1b5e+reach=none --after retail --only 0x80000001,0x50000001";
        let report = project.run(&format!("diff {trace} {builds} --format json"), 1).json();
        report["changed"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| (one["id"].clone(), one["causes"].clone()))
            .collect::<Vec<_>>()
    };
    let short = causes("short.jsonl");
    // The walker is only stopped where the prop is listed, so his cause is his obstacle's.
    assert!(
        short.len() == 2 && short.iter().all(|one| one.1.to_string().contains("bounds-centre")),
        "{short:?}"
    );
    assert_eq!(causes("long.jsonl"), short);
}
