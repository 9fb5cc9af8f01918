//! Follows each walkthrough as a reader would, from the fenced blocks of its page:
//!
//! - `console` holds commands after `$ `, each with `# exits N` unless that is 0, and then its standard
//!   output, if any is shown. There, `…` stands for any text.
//! - `diff file=PATH` replaces the text of its `-` line with that of its `+` line.
//! - Any other with `file=PATH` is that file.

use super::page;
use crate::support::project::{Project, Run};

enum Step<'a> {
    Write { path: &'a str, text: &'a str },
    Replace { path: &'a str, old: &'a str, new: &'a str },
    Run { command: &'a str, code: i32, shown: &'a str },
}

fn steps(page: &str) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    // A body keeps the line end before its first line.
    for block in page.split("```").skip(1).step_by(2) {
        let (label, body) = block.split_at(block.find('\n').unwrap());
        match label.split_once(" file=") {
            Some(("diff", path)) => {
                let change = body.trim_end().strip_prefix("\n-");
                let (old, new) = change.and_then(|change| change.split_once("\n+")).expect(body);
                steps.push(Step::Replace { path, old, new });
            }
            Some((_, path)) => steps.push(Step::Write { path, text: &body[1..] }),
            None => {
                assert!(label == "console" && body.starts_with("\n$ "), "cannot follow:\n{block}");
                steps.extend(body.split("\n$ ").skip(1).map(run_step));
            }
        }
    }
    steps
}

fn run_step(text: &str) -> Step<'_> {
    let (line, shown) = text.split_once('\n').unwrap_or((text, ""));
    let (command, code) = line.split_once("# exits ").unwrap_or((line, "0"));
    Step::Run { command: command.trim(), code: code.parse().unwrap(), shown: shown.trim_end() }
}

/// Whether `shown` is `output`, with `…` for each part that was cut.
fn is_excerpt(shown: &str, output: &str) -> bool {
    let Some((first, rest)) = shown.split_once('…') else { return shown == output };
    let (middle, last) = rest.rsplit_once('…').unwrap_or(("", rest));
    let between = output.strip_prefix(first).and_then(|output| output.strip_suffix(last));
    let after = |output, piece| str::split_once(output, piece).map(|(_, after)| after);
    between.and_then(|between| middle.split('…').try_fold(between, after)).is_some()
}

/// Returns the project, and the exit code of each floodmark command.
fn follow(name: &str) -> (Project, Vec<i32>) {
    let page = page(&format!("docs/walkthroughs/{name}.md"));
    let (project, mut folder, mut codes) = (Project::bare(), String::new(), Vec::new());
    for step in steps(&page) {
        match step {
            Step::Write { path, text } => project.write(&format!("{folder}{path}"), text),
            Step::Replace { path, old, new } => {
                let path = format!("{folder}{path}");
                let text = project.read(&path);
                assert_eq!(text.matches(old).count(), 1, "{old} in {path}");
                project.write(&path, text.replace(old, new));
            }
            Step::Run { command, .. } if command.starts_with("cd ") => {
                folder = format!("{folder}{}/", &command["cd ".len()..]);
            }
            Step::Run { command, code, shown } => {
                let mut shell = project.shell(command);
                shell.current_dir(project.path(&folder)).env_remove("GITHUB_STEP_SUMMARY");
                // The Rust adapter's crates are among our own, so Cargo has them already.
                shell.env("CARGO_NET_OFFLINE", "true").env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
                let output = Run::of(&mut shell, code).stdout;
                assert!(
                    shown.is_empty() || is_excerpt(shown, output.trim_end()),
                    "{command}\nis shown to print:\n{shown}\nbut printed:\n{output}"
                );
                codes.push(code);
            }
        }
    }
    (project, codes)
}

#[test]
fn an_engine_is_guarded_with_the_workflows_own_command() {
    let (project, codes) = follow("guard-your-engine");
    assert_eq!(codes, [0, 0, 0, 1, 0, 1, 0, 0]);
    let options = "--format github --junit floodmark.xml --html floodmark.html";
    assert!(page("docs/walkthroughs/guard-your-engine.md").contains(options));
    assert!(project.read(".github/workflows/floodmark.yml").contains(options));
}

#[test]
fn a_report_becomes_a_failing_test_in_five_commands_and_the_fix_passes_it() {
    let (project, codes) = follow("report-to-fix");
    assert_eq!(codes[..6], [1, 0, 0, 0, 1, 0]);
    let reported = page("tests/data/faults/one-sided-door.jsonl");
    assert_eq!(project.read("one-sided-door.jsonl"), reported);
}

#[test]
fn a_case_written_by_hand_is_recorded_and_notices_a_fault() {
    let (project, codes) = follow("write-a-case");
    assert_eq!(codes.last(), Some(&1));
    assert!(project.read("demo/snapshots/my-door.snap").contains("An open door lets him through"));
}

#[test]
fn the_readmes_first_command_shows_a_prop_that_gained_a_cell() {
    let readme = page("README.md");
    let arguments = readme.lines().find_map(|line| line.trim().strip_prefix("cargo run -- "));
    let project = Project::bare();
    let mut command = project.command(arguments.unwrap());
    Run::of(command.current_dir(env!("CARGO_MANIFEST_DIR")), 1).says("+ 0xA9B40024   superset");
}

#[test]
fn an_excerpt_leaves_out_only_what_it_marks() {
    for shown in ["a\nb\nc", "a\n…\nc", "…b…", "…\nc", "a…b…c"] {
        assert!(is_excerpt(shown, "a\nb\nc"), "{shown}");
    }
    for shown in ["a\nc", "b\n…", "…\nb", "…c…b…", "a\nb…b\nc"] {
        assert!(!is_excerpt(shown, "a\nb\nc"), "{shown}");
    }
}
