//! An outside engine that gets one tick wrong, through the commands that take two builds.

use serde_json::json;

use super::{engine, fault, narrowed, run};
use crate::support::project::Project;

/// The bolt stops at event 3. The engine `bounces` says that it flies back from its second tick on.
fn project() -> Project {
    let project = Project::with(&[("traces/bolt.jsonl", &fault("missile-at-a-door.jsonl"))]);
    engine(&project, "sound", "core");
    let script = r#"core | sed '/"ticked","at":[4-8]/s/"velocity":[^]]*]/"velocity":[-2,0,0]/'"#;
    engine(&project, "bounces", script);
    project
}

#[test]
fn a_wrong_velocity_is_drift_that_breaks_a_contract_and_is_drawn() {
    let project = project();
    project.run("accept", 0);
    project.write("c.toml", "[[change]]\nowners='live'\nmodels='all'\nmust=[]\nmay=['moves']");
    for command in ["check --build", "diff traces --before retail --after"] {
        run(&project, &format!("{command} @sound --expect c.toml"), 0);
        run(&project, &format!("{command} @bounces --expect c.toml --html page.html"), 1)
            .says("tick differs in velocity by 2.000 m/s, the first of 5 that differ")
            .says("ticks changed, which neither");
        assert!(project.read("page.html").contains(r#""topic":"tick","when":"event 4""#));
    }
    run(&project, "replay traces/bolt.jsonl --build @sound", 0).says("and 6 ticks.");
}

#[test]
fn a_contract_on_ticks_is_not_kept_by_an_engine_that_has_none() {
    let project = project();
    narrowed(&project, "timeless", r#""shapes","cells","moves""#);
    let diff = "diff traces --before @timeless --after retail --expect c.toml";
    project.write("c.toml", "min-ticks=1");
    run(&project, diff, 1).says("min-ticks: compared 0 ticks");
    project.write("c.toml", "[[change]]\nowners='live'\nmodels='all'\nmust=['ticks']");
    run(&project, diff, 2).complains("`must` is about ticks");
}

#[test]
fn it_is_trimmed_to_the_tick() {
    let project = project();
    engine(&project, "hits-nothing", r#"core | sed '/"ticked"/s/"hit":[^]]*]/"hit":[]/'"#);
    let builds = "--before retail --after @hits-nothing";
    run(&project, &format!("trim traces/bolt.jsonl {builds} --owner 0x80000002 -o t.jsonl"), 0)
        .says("Wrote 3 events");
    let report = run(&project, &format!("diff t.jsonl {builds} --format json"), 1).json();
    assert_eq!(report["changed"][0]["ticks"]["field"], json!("hit"));
}
