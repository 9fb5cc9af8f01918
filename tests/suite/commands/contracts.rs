use serde_json::Value;

use super::{BYSTANDER, DOOR, EXCLUSIVITY_FIX};
use crate::support::project::{Project, Run, own_file};

const DOORS: &str = "[[change]]\nowners = 'live'\nmodels = 'primitive-and-bsp'\n";

/// The worked example, with traces of doors, of walks into them and of part swaps.
fn example() -> Project {
    let project = Project::with(&[]);
    project.write("fix.toml", own_file("contracts/exclusivity.toml"));
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/traces")).unwrap() {
        let path = format!("traces/{}", entry.unwrap().file_name().display());
        if ["door", "part-swap", "session"].iter().any(|word| path.contains(word)) {
            project.write(&path, own_file(&path));
        }
    }
    project
}

fn door(contract: &str) -> Project {
    Project::with(&[("traces/door.jsonl", &[DOOR, BYSTANDER].concat()), ("c.toml", contract)])
}

/// Each breach as `term owner`.
pub(super) fn breaches(run: &Run) -> Vec<String> {
    let said = |breach: &Value| {
        [&breach["term"], &breach["id"]]
            .iter()
            .filter_map(|v| v.as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    run.json()["contract"]["breaches"].as_array().unwrap().iter().map(said).collect()
}

#[track_caller]
fn check(builds: &str, contract: &str, expected: &[&str]) {
    let code = i32::from(!expected.is_empty());
    let run =
        door(contract).run(&format!("diff traces {builds} --expect c.toml --format json"), code);
    assert_eq!(breaches(&run), expected);
    assert_eq!(run.json()["contract"]["kept"], expected.is_empty());
}

#[test]
fn the_exclusivity_fix_keeps_its_contract() {
    let project = example();
    project.run(&format!("diff traces {EXCLUSIVITY_FIX}"), 1);
    project.run(&format!("diff traces {EXCLUSIVITY_FIX} --expect fix.toml"), 0).says("is kept");
}

#[test]
fn emitting_primitives_first_breaks_it() {
    let command =
        format!("diff traces {EXCLUSIVITY_FIX}+emission=primitives-first --expect fix.toml");
    let run = example().run(&command, 1);
    run.says("shapes-removed: it lost a shape of another kind").says("moves changed");
    run.says("skipped-primitives: the second build passed over");
    assert!(run.last_line().ends_with("the contract is broken"));
}

#[test]
fn deciding_by_the_base_parts_breaks_it_where_parts_are_swapped() {
    let command = format!(
        "diff traces/part-swap.jsonl {EXCLUSIVITY_FIX}+emission=base-parts --expect fix.toml --format json"
    );
    // The door is left with nothing, and the post that gains a BSP part keeps its cylinder.
    let expected = ["never-empty 0x80000001", "must 0x80000002", "min-moves"];
    assert_eq!(breaches(&example().run(&command, 1)), expected);
}

#[test]
fn no_primitive_is_passed_over_after_the_fix() {
    let project = example();
    let skipped = |build: &str| {
        let run =
            project.run(&format!("replay traces/walk-into-closed-door.jsonl --build {build}"), 0);
        run.says("the reach filter cut");
        let rest = run.stdout.split_once("Moves passed over ").unwrap().1;
        rest.split(' ').next().unwrap().replace(',', "").parse::<u64>().unwrap()
    };
    assert!(skipped("acdream-0d62a5ff") > 0);
    assert_eq!(skipped("acdream-4abd1b5e"), 0);
}

#[test]
fn each_aspect_that_changes_must_be_named() {
    check(EXCLUSIVITY_FIX, &format!("{DOORS}must = ['shapes', 'cells']"), &[]);
    check(EXCLUSIVITY_FIX, &format!("{DOORS}must = []\nmay = ['shapes', 'cells', 'moves']"), &[]);
    check(EXCLUSIVITY_FIX, &format!("{DOORS}must = ['shapes']"), &["unexpected 0x80000001"]);
    check(EXCLUSIVITY_FIX, &format!("{DOORS}must = ['shapes']\n{DOORS}must = ['cells']"), &[]);
    check(EXCLUSIVITY_FIX, "", &["unexpected 0x80000001"]);
}

#[test]
fn must_binds_owners_that_did_not_change() {
    check(
        "--before retail --after retail",
        &format!("{DOORS}must = ['shapes']"),
        &["must 0x80000001"],
    );
    let everyone =
        "[[change]]\nowners = 'live'\nmodels = 'all'\nmust = ['shapes']\nmay = ['cells']";
    check(EXCLUSIVITY_FIX, everyone, &["must 0x70000009"]);
}

#[test]
fn a_change_that_matches_no_owner_fails() {
    let clause = |owners, models| {
        format!("[[change]]\nowners = '{owners}'\nmodels = {models}\nmust = ['shapes', 'cells']\n")
    };
    let door = clause("live", "['0x020000ba', 0x020000BA]");
    check(EXCLUSIVITY_FIX, &door, &[]);
    check(EXCLUSIVITY_FIX, &(door.clone() + &clause("static", "[0x02000001]")), &["change"]);
    check(EXCLUSIVITY_FIX, &clause("live", "'bsp-only'"), &["unexpected 0x80000001", "change"]);

    let project = self::door(&door);
    project.write("traces/no-door.jsonl", BYSTANDER);
    project.run(&format!("diff traces {EXCLUSIVITY_FIX} --expect c.toml"), 0);
}

#[test]
fn owners_tells_live_objects_from_statics() {
    let centres = "--before acdream-b52967de --after acdream-b52967de+bounds-centre=live-only";
    let clause = "[[change]]\nmodels = 'off-centre'\nmust = ['shapes']\nmay = ['cells']\nowners = 'static'\n\
        [[change]]\nmodels = 'with-bsp-part'\nmust = []\nmay = ['shapes', 'cells']\nowners = ";
    check(centres, &format!("{clause}'static'"), &[]);
    door(&format!("{clause}'live'"))
        .run(&format!("diff traces {centres} --expect c.toml"), 1)
        .says("no [[change]] matches it");
}

#[test]
fn shapes_that_are_not_removed_stay_as_they_were() {
    let removing =
        |kinds| format!("{DOORS}must = ['shapes']\nmay = ['cells']\nshapes-removed = {kinds}");
    let broken = ["shapes-removed 0x80000001"];
    check(EXCLUSIVITY_FIX, &removing("['cylinder']"), &[]);
    check(EXCLUSIVITY_FIX, &removing("['sphere']"), &broken);
    let with_centres = format!("{EXCLUSIVITY_FIX}+bounds-centre=kept --only live");
    check(&with_centres, &removing("['cylinder']"), &broken);
    check("--before acdream-4abd1b5e --after acdream-0d62a5ff", &removing("['sphere']"), &broken);
}

#[test]
fn never_empty_holds_for_cells() {
    let hidden = DOOR.replace(r#""name""#, r#""state":"0x00014008","name""#);
    let contract = format!("{DOORS}must = ['cells']\n");
    let project = Project::with(&[("t.jsonl", &hidden), ("c.toml", &contract)]);
    let command = "diff t.jsonl --before retail --after retail+hidden=suspended --expect c.toml";
    project.run(command, 0);
    project.write("c.toml", contract + "never-empty = true");
    project.run(command, 1).says("never-empty: it lost all its cells");
}

#[test]
fn never_empty_holds_for_shapes_while_the_cells_wait_for_a_move() {
    let swap = r#"{"ev":"appearance","id":"0x80000001","parts":[[0,"0x01000002"]]}"#;
    let contract = format!("{DOORS}must = ['shapes']\nmay = ['cells']\nnever-empty = true");
    let project = Project::with(&[("t.jsonl", &[DOOR, swap].concat()), ("c.toml", &contract)]);
    let command = format!("diff t.jsonl --expect c.toml {EXCLUSIVITY_FIX}");
    project.run(&command, 0);
    project.run(&format!("{command}+emission=base-parts"), 1).says("it lost all its shapes");
}

#[test]
fn check_takes_a_contract_and_leaves_the_baselines() {
    let project =
        door(&format!("skipped-primitives = 0\n{DOORS}must = ['shapes']\nmay = ['cells']"));
    project.run("check --build acdream-4abd1b5e --expect c.toml", 1).says("no baseline");
    project.run("accept --build acdream-0d62a5ff", 0);
    project.run("check --build acdream-4abd1b5e --expect c.toml", 0).says("is kept");
    project.run("check --build acdream-0d62a5ff --expect c.toml", 1).says("shapes did not change");
    project.run("check --build acdream-4abd1b5e", 1);
}

#[test]
fn what_cannot_be_judged_is_no_pass() {
    let contract = format!("{DOORS}must = ['shapes']\nmay = ['cells']");
    let project = door(&contract);
    project
        .run(&format!("diff traces {EXCLUSIVITY_FIX} --expect c.toml --ignore shapes"), 2)
        .complains("`must` is about shapes");
    for build in ["acdream-0d62a5ff", "acdream-4abd1b5e"] {
        let run =
            project.run(&format!("replay traces/door.jsonl --build {build} --format snapshot"), 0);
        project.write(build, run.stdout);
    }
    let files = "diff acdream-0d62a5ff acdream-4abd1b5e --expect c.toml";
    project.run(files, 0);
    project.write("c.toml", format!("skipped-primitives = 0\n{contract}"));
    project.run(files, 2).complains("only a rule set counts");
}

#[test]
fn slips_in_the_file_are_errors_with_a_line() {
    for (rest, complaint) in [
        ("must = ['shapes']\nnever_empty = true", "never_empty"),
        ("must = ['shape']", "line 4"),
        ("may = ['shapes']", "missing field `must`"),
        ("must = []\nshapes-removed = ['box']", "line 5"),
        ("must = []\nmin-moves = 1", "min-moves"),
        ("must = []\n[[change]]\nowners = 'all'\nmust = []\nmodels = 'doors'", "primitive-and-bsp"),
        (
            "must = []\n[[change]]\nowners = 'all'\nmust = []\nmodels = [0x80000001]",
            "neither a Setup",
        ),
    ] {
        let project = door(&format!("{DOORS}{rest}"));
        let run = project.run(&format!("diff traces {EXCLUSIVITY_FIX} --expect c.toml"), 2);
        run.complains("c.toml").complains(complaint);
    }
}

#[test]
fn a_contract_saved_on_windows_reads_the_same() {
    let text = format!("\u{FEFF}{DOORS}must = ['shapes', 'cells']\n").replace('\n', "\r\n");
    let project = door(&text);
    let command = format!("diff traces {EXCLUSIVITY_FIX} --expect c.toml");
    let with_mark = project.run(&command, 0);
    project.write("c.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.run(&command, 0), with_mark);
}
