//! The terms that tell a fix from its revert. The door names 0xA9B40101 and stands in 0xA9B40103.
//! A flood by boxes lists it in the first alone, so that a walker from the east goes through it.

use std::process::Command;

use super::contracts::breaches;
use crate::support::project::{Project, Run, own_file};

const FAULTY: &str = "openac";
const FIXED: &str = "openac+bsp-flood=spheres";
const DOOR: &str = "0x7A9B4010";
const WALKER: &str = "0x5FFFFFFF";

fn walks() -> String {
    String::from_utf8(own_file("tests/data/faults/door-walks.jsonl")).unwrap()
}

/// With a contract that has these terms for the door and for the walker.
fn project(door: &str, walker: &str) -> Project {
    let clause = |model| {
        format!(
            "[[change]]\nowners = 'live'\nmodels = [{model}]\nmust = []\nmay = ['cells', 'moves']"
        )
    };
    let contract =
        format!("{}\n{door}\n{}\n{walker}\n", clause("0x020000BA"), clause("0x02000001"));
    Project::with(&[("traces/walks.jsonl", &walks()), ("c.toml", &contract)])
}

fn engine(build: &str) -> String {
    format!("exec:\"{}\" engine --build {build}", env!("CARGO_BIN_EXE_floodmark"))
}

fn diff(project: &Project, [before, after]: [&str; 2]) -> Command {
    let mut command = project.command("diff traces --only live --expect c.toml");
    command.args(["--before", before, "--after", after]);
    command
}

/// The distinct breaches of a run that is to exit with 0 or 1.
#[track_caller]
fn broken(mut command: Command, is_broken: bool) -> Vec<String> {
    let mut all = breaches(&Run::of(command.args(["--format", "json"]), is_broken.into()));
    all.dedup();
    all
}

#[test]
fn each_term_is_kept_one_way_and_broken_the_other() {
    let (fix, revert) = ([FAULTY, FIXED], [FIXED, FAULTY]);
    for (owner, term, [before, after]) in [
        (DOOR, "cells-gained = 'some'", fix),
        (DOOR, "cells-gained = ['0xA9B40103']", fix),
        (DOOR, "cells-lost = 'none'", fix),
        (DOOR, "covered = true", fix),
        (DOOR, "cells-gained = 'none'", revert),
        (DOOR, "cells-lost = 'some'", revert),
        (DOOR, "cells-lost = [0xA9B40102, 0xA9B40103]", revert),
        (WALKER, "now-blocked = 'some'", fix),
        (WALKER, "now-blocked = ['Probe from east', 'Probe from north']", fix),
        (WALKER, "now-passes = 'none'", fix),
        (WALKER, "now-blocked = 'none'", revert),
        (WALKER, "now-passes = 'some'", revert),
        (WALKER, "now-passes = ['Probe from east']", revert),
    ] {
        let project = if owner == DOOR { project(term, "") } else { project("", term) };
        assert_eq!(broken(diff(&project, [before, after]), false), [""; 0], "{term}");
        let key = term.split(' ').next().unwrap();
        assert_eq!(broken(diff(&project, [after, before]), true), [format!("{key} {owner}")]);
    }
}

#[test]
fn a_contract_with_no_direction_is_kept_both_ways() {
    let project = project("", "");
    project.write("c.toml", own_file("tests/data/faults/door-fix.toml"));
    for builds in [[FAULTY, FIXED], [FIXED, FAULTY]] {
        Run::of(&mut diff(&project, builds), 0).says("is kept");
    }
}

#[test]
fn what_is_named_must_itself_change() {
    let breaks = |door, walker, builds, words| {
        Run::of(&mut diff(&project(door, walker), builds), 1).says(words);
    };
    breaks("cells-gained = ['0xA9B40101']", "", [FAULTY, FIXED], "did not gain 0xA9B40101");
    // The door stops this one under both builds.
    breaks(
        "",
        "now-blocked = ['Probe from west']",
        [FAULTY, FIXED],
        "1.65 m short of its target, and now 1.65 m",
    );
    // This one gets through the door, and a wall then stops it.
    breaks("", "now-passes = ['Probe from north']", [FIXED, FAULTY], "and now 1.18 m");
}

#[test]
fn only_a_term_that_demands_a_change_allows_it() {
    let project = project("", "");
    let with = |door: &str| {
        let clause = |model| format!("[[change]]\nowners = 'live'\nmodels = [{model}]\nmust = []");
        let walker = "may = ['cells']\nnow-blocked = 'some'";
        let [first, second] = ["0x020000BA", "0x02000001"].map(clause);
        project.write("c.toml", format!("{first}\n{door}\n{second}\n{walker}"));
        diff(&project, [FAULTY, FIXED])
    };
    broken(with("cells-gained = 'some'"), false);
    assert_eq!(broken(with("cells-lost = 'none'"), true), [format!("unexpected {DOOR}")]);
}

#[test]
fn the_example_holds_for_engines_and_baselines_and_in_every_format() {
    let project = project("", "");
    project.write("c.toml", own_file("contracts/one-sided-door.toml"));
    let of_door = ["cells-gained", "cells-lost", "covered"].map(|term| format!("{term} {DOOR}"));
    let of_walker = ["now-blocked", "now-passes"].map(|term| format!("{term} {WALKER}"));
    let all = [&of_walker[..], &of_door].concat();
    for [faulty, fixed] in [[FAULTY, FIXED].map(str::to_owned), [FAULTY, FIXED].map(engine)] {
        broken(diff(&project, [&faulty, &fixed]), false);
        assert_eq!(broken(diff(&project, [&fixed, &faulty]), true), all);
        for (baseline, build, expected) in [(FAULTY, &fixed, &[][..]), (FIXED, &faulty, &all)] {
            project.run(&format!("accept --build {baseline}"), 0);
            let mut check = project.command("check --only live --expect c.toml --build");
            check.arg(build);
            assert_eq!(broken(check, !expected.is_empty()), expected);
        }
    }

    let words = "covered: its collision geometry is in a cell that does not list it";
    for format in ["text", "markdown", "github"] {
        let mut revert = diff(&project, [FIXED, FAULTY]);
        revert.args(["--format", format, "--junit", "j.xml", "--html", "p.html"]);
        Run::of(revert.env_remove("GITHUB_STEP_SUMMARY"), 1)
            .says(words)
            .says("0xA9B40103 at event 10");
    }
    assert!(project.read("j.xml").contains(words) && project.read("p.html").contains(words));
}

#[test]
fn a_later_flood_counts_as_much_as_the_first() {
    let project = project("", "");
    let contract = "[[change]]\nowners = 'live'\nmodels = 'all'\nmust = []\nmay = ['cells']\n";
    let door = walks().lines().find(|line| line.contains(DOOR)).unwrap().to_owned();
    let outdoors = door.replace("0xA9B40101", "0xA9B40001").replace("133.85,5.5,98", "12,12,94");
    project.write("c.toml", format!("{contract}covered = true"));
    project.write("traces/walks.jsonl", &outdoors);
    broken(diff(&project, [FIXED, FAULTY]), false);
    project.write("traces/walks.jsonl", format!("{outdoors}\n{door}\n{outdoors}"));
    Run::of(&mut diff(&project, [FIXED, FAULTY]), 1).says("0xA9B40103 at event 2");

    // The walker's first differing flood only gains a cell.
    let project = self::project("", "cells-lost = 'none'");
    assert_eq!(broken(diff(&project, [FIXED, FAULTY]), true), [format!("cells-lost {WALKER}")]);
}

#[test]
fn a_long_capture_that_shows_no_difference_is_still_judged() {
    let project = project("covered = true", "");
    let idle = format!("{{\"ev\":\"state\",\"id\":\"{WALKER}\",\"state\":8}}\n");
    project.write("traces/walks.jsonl", walks() + &idle.repeat(50_000));
    assert_eq!(
        broken(diff(&project, [FAULTY, &engine(FAULTY)]), true),
        [format!("covered {DOOR}")]
    );
}

#[test]
fn a_walk_with_no_mark_has_the_name_of_its_trace_and_may_cross_a_border() {
    // High in the air, so nothing is in the way. It ends at x = 2 of the next landblock.
    let trace = r#"{"ev":"spawn","id":2,"setup":"0x02000001","cell":"0xA9B40039","origin":[190,12,300]}
{"ev":"move","id":2,"target":[194,12,300]}"#;
    let contract = "[[change]]\nowners = 'live'\nmodels = 'all'\nmust = []\nnow-passes = ['seam']";
    let project = Project::with(&[("traces/seam.jsonl", trace), ("c.toml", contract)]);
    Run::of(&mut diff(&project, ["retail", FAULTY]), 1)
        .says("\"seam\" ended 0.00 m short of its target, and now 0.00 m");
}

#[test]
fn a_term_that_cannot_be_judged_is_never_kept() {
    let unjudged = |project: &Project, more: &[&str], words| {
        Run::of(diff(project, [FAULTY, FIXED]).args(more), 2).complains(words);
    };
    let named = project("", "now-blocked = ['Probe from eats']");
    unjudged(&named, &[], "a move in a case named \"Probe from eats\"");
    unjudged(&named, &["--ignore", "moves"], "`now-blocked` is about moves");
    unjudged(&project("now-passes = 'none'", ""), &[], "matches has a move");
    unjudged(&project("cells-lost = 'none'", ""), &["--ignore", "cells"], "is about cells");
    unjudged(&project("cells-lost = []", ""), &[], "a list that is not empty");
    unjudged(&project("cells-lost = 'all'", ""), &[], "line 6");
    unjudged(&project("", "[census]\nsetups = 1"), &[], "only `sweep`");

    let covered = project("covered = true", "");
    for build in [FAULTY, FIXED] {
        let replay = format!("replay traces/walks.jsonl --format snapshot --build {build}");
        covered.write(build, covered.run(&replay, 0).stdout);
    }
    let files = format!("diff {FAULTY} {FIXED} --only live --expect c.toml");
    covered.run(&files, 2).complains("`covered` needs a capture's events");
    covered.write("c.toml", project("cells-gained = 'some'", "").read("c.toml"));
    covered.run(&files, 0);

    let nowhere = project("covered = true", "");
    nowhere.write(
        "traces/walks.jsonl",
        walks().replace(r#""cell":"0xA9B40101","origin":[133.85,5.5,98.005],"#, ""),
    );
    unjudged(&nowhere, &[], "collision geometry in the world");

    // The baseline has not seen the walk's last move.
    let longer = project("", "now-blocked = ['Probe from 0xA9B40107']");
    longer.run(&format!("accept --build {FAULTY}"), 0);
    longer.write("traces/walks.jsonl", walks() + walks().lines().last().unwrap());
    let check = format!("check --only live --expect c.toml --build {FIXED}");
    longer.run(&check, 2).complains("a side lacks some of its moves");
}

#[cfg(unix)]
#[test]
fn an_engine_is_judged_by_its_own_cells_where_its_geometry_is_known() {
    let project = project("covered = true", "");
    let altered = |edit: &str, code| {
        let core = env!("CARGO_BIN_EXE_floodmark");
        project
            .write("e.sh", format!("'{core}' engine --build {FIXED} | sed '/id.:.{DOOR}/{edit}'"));
        Run::of(&mut diff(&project, [FIXED, "exec:sh e.sh"]), code)
    };
    altered(r#"s/"0xA9B40102",//"#, 0);
    altered(r#"s/,"0xA9B40103"//"#, 1).says("0xA9B40103 at event 10");
    altered(r#"s/"scale":1.0/"scale":2.0/"#, 2).complains("no named rule set");
}
