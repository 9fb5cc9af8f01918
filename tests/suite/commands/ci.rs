//! Output for CI, shards, help and completions.

use super::{DOOR, EXCLUSIVITY_FIX};
use crate::support::project::{Project, Run};

const HOSTILE: &str = r#"<b>&\"]]>``````|%0A\n::error::x\u001b[31m\uffff"#;

/// One trace that drifts under the exclusivity fix, one that does not, and one that is broken.
fn project() -> Project {
    Project::with(&[
        ("traces/a,door.jsonl", &DOOR.replace("Door", HOSTILE)),
        ("traces/plain.jsonl", &DOOR.replace("0x020000BA", "0x02000115")),
        ("broken.jsonl", "{\"ev\":\"<jump>\"}"),
    ])
}

#[test]
fn junit_tells_drift_from_errors_and_keeps_names_as_text() {
    let project = project();
    project.run(&format!("diff traces broken.jsonl {EXCLUSIVITY_FIX} --junit out/junit.xml"), 2);
    let xml = project.read("out/junit.xml");
    assert!(
        xml.contains(r#"tests="3""#)
            && xml.contains(r#"failures="1""#)
            && xml.contains(r#"errors="1""#),
        "{xml}"
    );
    assert!(xml.contains("&lt;b&gt;&amp;") && xml.contains("&lt;jump&gt;"), "{xml}");
    assert!(["<b>", "]]>", "\u{1b}", "\u{ffff}"].iter().all(|raw| !xml.contains(raw)), "{xml}");
}

#[test]
fn a_run_that_stops_early_leaves_no_pass_behind() {
    let project = project();
    project.run("accept", 0);
    project.run("check --junit junit.xml", 0);
    assert!(project.read("junit.xml").contains(r#"errors="0""#));
    project.run("check --junit junit.xml --world nowhere", 2);
    assert!(project.read("junit.xml").contains("did not finish"));
    project
        .run(&format!("diff broken.jsonl {EXCLUSIVITY_FIX} --junit broken.jsonl"), 2)
        .complains("also the input");
}

#[test]
fn annotations_are_one_line_each_and_the_summary_is_added_to() {
    let project = project();
    project.write("summary.md", "earlier step\n");
    let mut command = project.command(&format!("diff traces {EXCLUSIVITY_FIX} --format github"));
    let run = Run::of(command.env("GITHUB_STEP_SUMMARY", "summary.md"), 1);
    let [annotation, verdict] = run.stdout.lines().collect::<Vec<_>>()[..] else {
        panic!("{}", run.stdout)
    };
    assert!(
        annotation
            .starts_with("::error file=traces/a%2Cdoor.jsonl,title=a%2Cdoor%3A 1 owner changed::"),
        "{annotation}"
    );
    assert!(annotation.contains("%250A") && annotation.contains("0x80000001"));
    assert!(verdict.ends_with("1 clean, 1 drifted, 0 unjudged."));
    assert!(project.read("summary.md").starts_with("earlier step\n### floodmark: drift\n"));
}

#[test]
fn a_small_drift_is_diagnosed_with_no_temporary_folder() {
    let project = project();
    project.run("accept", 0);
    let mut command = project.command("check --build retail+emission=additive");
    Run::of(command.env("TMPDIR", "nowhere"), 1).says("behaves like retail");
}

#[test]
fn markdown_says_when_it_is_the_baseline_that_behaves_like_a_rule_set() {
    let project = project();
    project.run("accept", 0);
    let run = project.run("check --build retail+emission=additive --format markdown", 1);
    run.says("The baseline behaves like `retail`.");
}

#[test]
fn in_markdown_a_name_cannot_leave_its_code_block() {
    let run = project().run(&format!("diff traces {EXCLUSIVITY_FIX} --format markdown"), 1);
    let [outside, inside, after] = run.stdout.split("```````").collect::<Vec<_>>()[..] else {
        panic!("{}", run.stdout)
    };
    assert!(
        outside.contains("| setup 0x020000BA | 1 | 0 | 1 | 0 | cylinder + 1 bsp → 1 bsp |")
            && !outside.contains("<b>"),
        "{outside}"
    );
    assert!(inside.contains("<b>") && !inside.contains('\u{1b}'));
    assert_eq!(after, "\n");
}

#[test]
fn every_trace_is_in_one_shard_and_stays_there() {
    let project = Project::with(&[]);
    let add = |numbers: std::ops::Range<u32>| {
        numbers.for_each(|n| project.write(&format!("traces/{n:02}.jsonl"), DOOR))
    };
    let shards = || {
        [1, 2, 3].map(|k| {
            let report = project.run(&format!("check --shard {k}/3 --format json"), 1).json();
            report["traces"]
                .as_array()
                .unwrap()
                .iter()
                .map(|trace| trace["trace"].as_str().unwrap().to_owned())
                .collect::<Vec<_>>()
        })
    };
    add(1..13);
    let before = shards();
    let mut all = before.concat();
    all.sort();
    assert_eq!(all, (1..13).map(|n| format!("{n:02}")).collect::<Vec<_>>());
    add(0..1);
    assert_eq!(
        shards().map(|mut names| {
            names.retain(|name| name != "00");
            names
        }),
        before
    );
    project.run("check --shard 0/3", 2);
    project.run("check --shard 999/1000000", 2).complains("use fewer shards");
}

#[test]
fn every_command_has_an_example_and_completes() {
    let project = Project::bare();
    let commands = project.commands();
    assert!(commands.len() > 12, "{commands:?}");
    let script = project.run("completions bash", 0);
    for command in commands.into_iter().filter(|command| command != "help") {
        let help = project.run(&format!("{command} --help"), 0).stdout;
        let (_, examples) = help.split_once("Example").unwrap_or_else(|| panic!("{help}"));
        assert!(examples.contains(&format!("floodmark {command}")), "{help}");
        script.says(&format!("floodmark,{command})"));
    }
}
