//! Diagnosis: outside engines that are the built-in core with a secret, or behind a faulty filter.

use serde_json::{Value, json};

use super::faulty::project;
use super::{DOOR, FLOODMARK};
use crate::support::project::{Project, own_file};

const DIFF: &str = "diff traces --before retail --format json";
/// Every x that is given to the millimetre gains 0.04 mm.
const ROUNDING: &str = r#"sed -E 's/("(origin|target)":\[[0-9]+\.[0-9]{3}),/\104,/g'"#;

/// A project with some traces of the corpus.
fn with_corpus(script: &str, traces: &[&str]) -> Project {
    let project = project(script);
    std::fs::remove_file(project.path("traces/door.jsonl")).unwrap();
    for path in traces.iter().map(|name| format!("traces/{name}.jsonl")) {
        project.write(&path, own_file(&path));
    }
    project
}

fn secretly(rules: &str) -> String {
    format!("echo >> starts; {ROUNDING} | '{FLOODMARK}' engine --build {rules}")
}

fn all(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

#[test]
fn a_secret_rule_set_is_named_exactly_after_one_run() {
    for secret in
        ["retail+cap=none+hidden=suspended", "openac+bounds-centre=unscaled+default-scale=all-z"]
    {
        let project =
            with_corpus(&secretly(secret), &["switches", "flood", "shapes", "proving-ground"]);
        let report = project.run(DIFF, 1).json();
        assert_eq!(
            (&report["fit"]["build"], &report["fit"]["unexplained"]),
            (&secret.into(), &0.into())
        );
        assert_eq!(
            (&report["fit"]["explained"], &report["groups"]),
            (&report["cases_differing"], &json!([]))
        );
        assert!(all(&report["changed"]).iter().all(|changed| !all(&changed["causes"]).is_empty()));
        assert_eq!(project.read("starts").len(), 4);
    }
}

#[test]
fn an_outside_engine_gets_the_causes_and_lost_cells_that_its_rule_set_does() {
    let project = with_corpus(&secretly("acdream-4abd1b5e"), &["tall-off-centre-prop"]);
    let of = |after: &str| {
        let report = project
            .run(
                &format!("diff traces --before acdream-b52967de {after} --only live --format json"),
                1,
            )
            .json();
        (
            report["changed"][0]["causes"].clone(),
            report["changed"][0]["cells"]["still_reached"].clone(),
        )
    };
    assert_eq!(of(""), (json!(["bounds-centre"]), json!(["0xA9B40024"])));
    assert_eq!(of(""), of("--after acdream-4abd1b5e"));
}

#[test]
fn a_switch_that_would_make_new_differences_stays_out() {
    // The engine has the switch in one trace, and not in the other.
    let script = format!(
        "tee input > /dev/null; grep -q second input && rules=retail; '{FLOODMARK}' engine --build ${{rules:-retail+after-step=reflood}} < input"
    );
    let project = with_corpus(&script, &["registry"]);
    project.write(
        "traces/twin.jsonl",
        project.read("traces/registry.jsonl") + r#"{"ev":"mark","name":"second"}"#,
    );
    let report = project.run(&format!("{DIFF} --jobs 1"), 1).json();
    assert_eq!(
        (&report["fit"]["build"], &report["fit"]["explained"]),
        (&"retail".into(), &0.into())
    );
    assert!(!all(&report["groups"]).is_empty());
}

#[test]
fn unrelated_faults_fall_into_groups_of_their_own() {
    let faults = [
        r#"s/,"friction":[-0-9.]*//"#,
        r#"s/,"aim":"0x[0-9A-F]*"//"#,
        r#"/"ev":"motion"/s/,"speed":[0-9.]*//"#,
    ];
    let traces = ["tick", "missile", "events", "animation", "object"];
    let owners_of = |script: &str| {
        let report = with_corpus(script, &traces).run(DIFF, 1).json();
        let key = |changed: &Value| {
            (format!("{} {}", changed["trace"], changed["id"]), changed["groups"].clone())
        };
        (all(&report["changed"]).iter().map(key).collect::<Vec<_>>(), report)
    };
    let alone = faults.map(|fault| owners_of(&format!("sed '{fault}' | core")).0);
    let (together, report) = owners_of(&format!("sed '{}' | core", faults.join("; ")));
    assert!((3..=9).contains(&all(&report["groups"]).len()));
    for number in 0..all(&report["groups"]).len() {
        let members = || together.iter().filter(|one| all(&one.1).contains(&number.into()));
        assert!(
            alone
                .iter()
                .any(|fault| members().all(|member| fault.iter().any(|one| one.0 == member.0))),
            "{number}"
        );
    }
    let blamed: Vec<_> =
        all(&report["groups"]).iter().map(|group| &group["behaviours"][0]).collect();
    assert!(blamed.contains(&&"missile.through-bystander".into()), "{blamed:?}");
}

#[test]
fn the_text_leads_with_faults_and_its_command_shows_the_engines_result() {
    let project =
        with_corpus(r#"sed 's/,"friction":[-0-9.]*//' | core"#, &["tick", "events", "bounce"]);
    let text = project.run("diff traces --before retail", 1).stdout;
    assert!(text.lines().nth(2).unwrap().starts_with("No switch explains"), "{text}");
    assert!(text.contains("Retail [CPhysicsObj::calc_friction]"), "{text}");
    let command = text.lines().find_map(|line| line.split_once("   floodmark explain")).unwrap().1;
    let asked = project.run(&format!("explain {command}"), 0);
    assert!(asked.stdout.lines().nth(2).unwrap().starts_with("What the engine reports"));
    asked.says("Not the same: the tick");

    // With no event and no build named, it is the project's engine, at its first difference.
    let words: Vec<_> = command.split_whitespace().collect();
    let chosen = project.run(&format!("explain {} {} --format json", words[0], words[1]), 0).json();
    assert_eq!(
        (chosen["at"].to_string().as_str(), &chosen["engines"][0]["differs"]),
        (words[3], &true.into())
    );
    project.run("diff traces --before retail --format markdown", 1).says("| `tick.");
}

#[test]
fn a_tie_is_named_as_one() {
    // Two feet of 0.48 m touch within 0.9598 m. The second human is placed just outside that, and
    // the engine has him just inside.
    let trace = r#"{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40001","origin":[12,12,150]}
{"ev":"spawn","id":2,"setup":"0x02000001","cell":"0xA9B40001","origin":[11.04017,12,150],"place":true}"#;
    let project = with_corpus("sed 's/11.04017/11.04025/' | core", &[]);
    project.write("traces/graze.jsonl", trace);
    let report = project.run(DIFF, 1).json();
    assert_eq!((all(&report["groups"]).len(), &report["groups"][0]["tie"]), (1, &true.into()));
}

#[test]
fn baselines_sweeps_hunts_and_files_are_diagnosed_too() {
    let secret = "retail+bounds-centre=dropped";
    let project = with_corpus(&secretly(secret), &["shapes"]);
    project.run("accept --build retail", 0);
    for command in ["check", "sweep --before retail --models 0x020000B8", "hunt --cases 300"] {
        let fit = project.run(&format!("{command} --format json"), 1).json()["fit"].clone();
        assert_eq!(
            (&fit["build"], &fit["causes"][0]["switch"]),
            (&secret.into(), &"bounds-centre".into()),
            "{command}"
        );
    }
    project
        .run("diff hunt/bounds-centre.jsonl --before retail", 1)
        .says(&format!("Behaves like {secret}"));

    // Against a rule set, it is the baseline that is fitted.
    project.run("accept", 0);
    assert_eq!(
        project.run("check --build retail --format json", 1).json()["fit"]["before"],
        secret
    );

    project.write("door.jsonl", DOOR);
    for build in ["acdream-0d62a5ff", "acdream-4abd1b5e"] {
        project.write(
            build,
            project.run(&format!("replay door.jsonl --build {build} --format jsonl"), 0).stdout,
        );
    }
    let report = project.run("diff acdream-0d62a5ff acdream-4abd1b5e --format json", 1).json();
    assert_eq!(
        (&report["fit"], &report["groups"][0]["symptom"]["aspect"]),
        (&Value::Null, &"shapes".into())
    );
}

#[test]
fn what_follows_a_step_that_the_engine_does_not_take_is_one_group() {
    let script = format!(
        r#"sed 's/,"place":true//' | '{FLOODMARK}' engine | sed -E '1s/"reports":\[[^]]*\],?//; 1s/^\{{/{{"reports":["cells","moves","ticks"],/; /"obs":"shapes"/d; /"obs":"placed"/d'"#
    );
    let report = with_corpus(&script, &["place", "step-up"]).run(DIFF, 1).json();
    let [group] = all(&report["groups"]) else { panic!("{}", report["groups"]) };
    assert_eq!(group["symptom"]["aspect"], "placements");
    assert_eq!(
        (&group["behaviours"], &group["cases"]),
        (&json!([]), &report["fit"]["unexplained"])
    );
}

#[test]
fn an_engine_with_no_scenery_is_told_so() {
    let project = project("core | sed '/FFFF#/d'");
    project.write("traces/door.jsonl", r#"{"ev":"load","landblock":"0xA9B3FFFF"}"#);
    let report = project.run(DIFF, 1).json();
    assert_eq!(report["fit"]["build"], "retail+scenery=none");
    assert_eq!(report["groups"], json!([]));
    let text = project.run("diff traces --before retail", 1).stdout;
    assert!(text.contains("emptied") && !text.contains("no lost cell"), "{text}");
}

#[test]
fn steps_into_missing_scenery_are_not_blamed_on_the_resolver() {
    let groups_of = |filter: &str| {
        let never_slides = r#"s/"sliding":\[[^]]*\]/"sliding":null/"#;
        let script = format!("core | sed -E '{never_slides}; {filter}'");
        with_corpus(&script, &["among-statics"]).run(DIFF, 1).json()["groups"].clone()
    };
    let with_text = |groups: &Value, text: &str| {
        let says = |group: &&Value| group["symptom"]["text"].as_str().unwrap().contains(text);
        all(groups).iter().find(says).cloned()
    };
    assert_eq!(with_text(&groups_of(""), "meets a static"), None);

    // Only some, since a switch would explain the lack of all.
    let groups = groups_of("/FFFF#[267]/d");
    assert!(with_text(&groups, "The scenery is missing from the second side.").is_some());
    assert_eq!(with_text(&groups, "meets a static").unwrap()["behaviours"], json!([]));
    // The slides along other things are still the resolver's.
    assert!(all(&groups).iter().any(|group| group["behaviours"] != json!([])), "{groups}");
}
