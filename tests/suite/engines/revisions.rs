//! `git:REV` and `bisect`, on an engine whose source is the name of a rule set.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::faulty::{STRAY, interrupt};
use super::{DOOR, FLOODMARK};
use crate::support::project::{Project, Run};

const GOOD: &str = "acdream-0d62a5ff";
const BAD: &str = "acdream-4abd1b5e";
const BISECT: &str = "bisect traces/door.jsonl --good start --bad HEAD";

/// The repository is `repo`. Beside it are the cache, and `builds` with a line for each build.
struct Engine(Project);

impl Engine {
    /// One good commit, tagged `start`. The adapter and the project are not committed.
    fn new() -> Self {
        let engine = Self(Project::bare());
        engine.write("traces/door.jsonl", DOOR);
        engine.configure("['adapter']");
        engine.write(
            "adapter/build.sh",
            "echo >> \"$HERE/builds\"; . src/engine.sh; echo $RULES > binary",
        );
        engine.write("adapter/run.sh", &format!("exec '{FLOODMARK}' engine --build $(cat binary)"));
        engine.git("init --quiet --initial-branch main");
        engine.commit_rules(GOOD, "Begin");
        engine.git("tag start");
        engine
    }

    fn configure(&self, overlay: &str) {
        let commands = "build = ['sh', 'adapter/build.sh']\nrun = ['sh', 'adapter/run.sh']";
        let text = format!("world = 'sample'\n[engine]\n{commands}\noverlay = {overlay}");
        self.write("floodmark.toml", &text);
    }

    fn write(&self, path: &str, text: &str) {
        self.0.write(&format!("repo/{path}"), text);
    }

    fn isolate(&self, mut command: Command) -> Command {
        command.current_dir(self.0.path("repo")).env("HERE", self.0.path(""));
        command.env("FLOODMARK_CACHE", self.0.path("cache"));
        command.env("GIT_CONFIG_GLOBAL", self.0.path("gitconfig")).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    #[track_caller]
    fn git(&self, arguments: &str) -> String {
        let mut git = self.isolate(floodmark::engine::process::command_in("git", &self.0.path("")));
        git.args("-c user.name=test -c user.email=test@example.com".split(' '));
        Run::of(git.args(arguments.split(' ')), 0).stdout.trim().to_owned()
    }

    fn commit(&self, source: &str, subject: &str) -> String {
        self.write("src/engine.sh", source);
        self.git("add src");
        self.git(&format!("commit --quiet --allow-empty -m {subject}"));
        self.git("rev-parse HEAD")
    }

    fn commit_rules(&self, rules: &str, subject: &str) -> String {
        self.commit(&format!("RULES={rules}"), subject)
    }

    fn commit_broken(&self) -> String {
        self.commit("echo 'syntax error in engine'; exit 1", "Break")
    }

    fn command(&self, arguments: &str) -> Command {
        self.isolate(self.0.command(arguments))
    }

    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> Run {
        Run::of(&mut self.command(arguments), code)
    }

    /// Demands that a build gives what a rule set gives.
    #[track_caller]
    fn assert_is(&self, build: &str, rules: &str) {
        self.run(&format!("diff traces --before {rules} --after {build}"), 0);
    }

    fn builds(&self) -> usize {
        self.0.read("builds").len()
    }

    /// Every file of the repository, git's own included.
    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let paths = walkdir::WalkDir::new(self.0.path("repo")).into_iter();
        let paths = paths.map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.clone(), std::fs::read(path).unwrap_or_default())).collect()
    }
}

#[test]
fn a_revision_is_built_once_for_each_commit_command_and_overlay() {
    let engine = Engine::new();
    engine.commit_rules(BAD, "Change");
    engine.write("src/engine.sh", "RULES=retail");
    engine.assert_is("git:HEAD~1", GOOD);
    engine.assert_is("git:HEAD", BAD);
    engine.run("diff traces --before git:start --after git:main", 1).says("git:start → git:main");
    assert_eq!(engine.builds(), 2);

    engine.write(".gitignore", "output");
    engine.write("adapter/output", "ignored");
    engine.assert_is("git:HEAD", BAD);
    assert_eq!(engine.builds(), 2);
    engine.write("adapter/new", "");
    engine.assert_is("git:HEAD", BAD);
    assert_eq!(engine.builds(), 3);
    let config = engine.0.read("repo/floodmark.toml");
    engine.write("floodmark.toml", &config.replace("build.sh'", "build.sh', 'again'"));
    engine.assert_is("git:HEAD", BAD);
    assert_eq!(engine.builds(), 4);
}

#[test]
fn the_working_tree_is_built_once_for_each_command() {
    let engine = Engine::new();
    engine.write("traces/again.jsonl", DOOR);
    engine.run("diff traces --before worktree --after worktree", 0);
    assert_eq!(engine.builds(), 1);
}

#[test]
fn a_failed_build_never_falls_back_on_an_older_binary() {
    let engine = Engine::new();
    engine.run("accept", 0);
    engine.run("check --build git:HEAD", 0);
    // Even one that was committed.
    engine.git("add binary");
    engine.commit_broken();
    for build in ["worktree", "git:HEAD", "git:HEAD"] {
        engine.run(&format!("check --build {build}"), 2).complains("| syntax error in engine");
    }
    engine.run("check --build git:nowhere", 2).complains("no commit `nowhere`");
}

#[test]
fn runs_at_the_same_time_share_one_build() {
    let engine = Engine::new();
    engine.commit(&format!("sleep 1; RULES={GOOD}"), "Slow");
    let arguments = format!("diff traces --before {GOOD} --after git:HEAD");
    let runs = [(); 3].map(|()| engine.command(&arguments).stdout(Stdio::null()).spawn().unwrap());
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
    assert_eq!(engine.builds(), 1);
}

#[test]
fn a_recipe_that_would_make_all_revisions_alike_is_refused() {
    let engine = Engine::new();
    for (overlay, cause) in [
        ("['adapter/..']", "whole repository"),
        ("['../cache']", "inside the repository"),
        ("['adaptor']", "no such file"),
    ] {
        engine.configure(overlay);
        engine.run("check --build git:HEAD", 2).complains(cause);
    }
    let own = engine.0.path("repo/binary");
    engine.write("floodmark.toml", &format!("world = 'sample'\n[engine]\nrun = [{own:?}]"));
    engine.run("check --build git:HEAD", 2).complains("the working tree's");
}

#[test]
fn the_overlay_replaces_what_the_revision_has_and_the_project_may_be_a_subfolder() {
    let engine = Engine::new();
    engine.write("adapter/old", "");
    engine.git("add adapter/old");
    engine.commit(&format!("test -e adapter/old && exit 1; RULES={GOOD}"), "Old");
    std::fs::remove_file(engine.0.path("repo/adapter/old")).unwrap();
    engine.write(
        "qa/floodmark.toml",
        "world = 'sample'\n[engine]\noverlay = ['../adapter']\n\
         build = ['sh', '-c', 'cd .. && sh adapter/build.sh && mv binary qa']\n\
         run = ['sh', '../adapter/run.sh']",
    );
    let mut diff = engine.command(&format!("diff ../traces --before {GOOD} --after git:HEAD"));
    Run::of(diff.current_dir(engine.0.path("repo/qa")), 0);
}

#[test]
fn submodules_are_at_the_commits_that_the_revision_names() {
    let engine = Engine::new();
    engine.0.write("gitconfig", "[protocol \"file\"]\nallow = always");
    engine.git("clone --quiet . ../library");
    engine.git("-C ../library commit --quiet --allow-empty -m Own");
    engine.git("submodule --quiet add ../library library");
    engine.commit(". library/src/engine.sh", "Depend");
    engine.write("library/src/engine.sh", &format!("RULES={BAD}"));
    engine.git("-C library commit --quiet -am Unpushed");
    engine.git("commit --quiet -am Update");
    engine.assert_is("git:HEAD~1", GOOD);

    // From the copy that git keeps of a removed submodule, and then from its address.
    engine.git("submodule --quiet deinit --force library");
    engine.assert_is("git:HEAD", BAD);
    for folder in ["repo/.git/modules", "cache"] {
        std::fs::remove_dir_all(engine.0.path(folder)).unwrap();
    }
    engine.assert_is("git:HEAD~1", GOOD);
    engine.run("check --build git:HEAD", 2).complains("submodule library");
}

#[test]
fn a_shallow_clone_and_a_linked_worktree_will_do() {
    let engine = Engine::new();
    engine.git("add .");
    engine.commit_rules(BAD, "Change");
    engine.git("clone --quiet --no-local --depth 1 . ../shallow");
    engine.git("worktree add --quiet --detach ../linked");
    for folder in ["shallow", "linked"] {
        let mut diff = engine.command(&format!("diff traces --before {BAD} --after git:HEAD"));
        diff.env("FLOODMARK_CACHE", "cache").current_dir(engine.0.path(folder));
        Run::of(&mut diff, 0);
    }
    assert_eq!(engine.builds(), 2);
}

#[test]
fn bisect_finds_the_commit_past_broken_ones_and_touches_nothing() {
    let engine = Engine::new();
    engine.commit_rules(GOOD, "Tidy");
    let culprit = engine.commit_rules(BAD, "Drop-cylinders");
    engine.commit_broken();
    engine.commit_rules("crash", "Crash");
    engine.commit_broken();
    engine.commit_rules(BAD, "Mend");
    engine.write("src/engine.sh", "staged");
    engine.git("add src");
    engine.write("src/engine.sh", "unstaged");

    let before = engine.files();
    let mut bisect = engine.command(&format!("{BISECT} --owner 0x80000001"));
    // As in a hook.
    bisect.env("GIT_DIR", engine.0.path("repo/.git"));
    let run = Run::of(bisect.env("GIT_INDEX_FILE", engine.0.path("repo/.git/index")), 0);
    assert!(
        run.stdout.starts_with(&format!("first differing commit: {culprit} Drop-cylinders\n\n"))
    );
    run.says("+ 0xA9B40113").complains("skipped: ");
    assert!(engine.files() == before);
}

#[test]
fn bisect_halves_the_range() {
    let engine = Engine::new();
    let rules = |number| if number < 11 { GOOD } else { BAD };
    let commits: Vec<_> = (0..16).map(|n| engine.commit_rules(rules(n), "Step")).collect();
    engine.run(BISECT, 0).says(&format!("first differing commit: {}", commits[11]));
    assert_eq!(engine.builds(), 2 + 4);
}

#[test]
fn bisect_tries_only_the_commits_that_touch_its_paths() {
    let engine = Engine::new();
    let mut changes = Vec::new();
    for number in 0..8 {
        let rules = if number < 5 { GOOD } else { BAD };
        changes.push(engine.commit(&format!("RULES={rules} # {number}"), "Physics"));
        (0..7).for_each(|_| drop(engine.git("commit --quiet --allow-empty -m Other")));
    }
    let mut bisect =
        engine.command("bisect ../traces/door.jsonl --good start --bad HEAD -- engine.sh");
    let run = Run::of(bisect.current_dir(engine.0.path("repo/src")), 0);
    assert!(run.stdout.starts_with(&format!("first differing commit: {} Physics\n\n", changes[5])));
    // The ends, three or four halvings, and the parent.
    assert!(engine.builds() <= 2 + 4 + 1);
    let tried = run.stderr.lines().filter(|line| line.contains(" left; "));
    assert_eq!(
        tried.filter(|line| changes.iter().all(|hash| !line.contains(&hash[..12]))).count(),
        1
    );

    engine
        .run(&format!("{BISECT} -- scr"), 2)
        .complains("no commit from start to HEAD touches scr");
}

#[test]
fn bisect_finds_a_cause_outside_its_paths_and_says_so() {
    for touches_later in [false, true] {
        let engine = Engine::new();
        let touch = |rules, text| {
            engine.write("src/notes", text);
            engine.commit_rules(rules, "Notes")
        };
        touch(GOOD, "one");
        engine.commit_rules(GOOD, "Tidy");
        let culprit = engine.commit_rules(BAD, "Elsewhere");
        engine.commit_rules(BAD, "Tidy");
        if touches_later {
            touch(BAD, "two");
        }
        let run = engine.run(&format!("{BISECT} src/notes"), 0);
        run.says(&format!(
            "first differing commit: {culprit} Elsewhere\nIt touches none of the paths"
        ));
    }
}

#[test]
fn a_revision_is_reused_whether_it_is_built_or_cached() {
    let engine = Engine::new();
    engine.write("traces/again.jsonl", DOOR);
    engine.configure("['adapter']\nreuse = true");
    engine.write("adapter/run.sh", &format!("echo >> \"$HERE/starts\"; exec '{FLOODMARK}' engine"));
    for starts in 1..=2 {
        engine.run("diff traces --before retail --after git:HEAD --jobs 1", 0);
        assert_eq!(engine.0.read("starts").len(), starts);
    }
}

#[test]
fn bisect_names_skipped_commits_that_may_be_the_cause() {
    let engine = Engine::new();
    let (broken, bad) = (engine.commit_broken(), engine.commit_rules(BAD, "Mend"));
    let run = engine.run(BISECT, 0);
    run.says(&format!("first differing commit: {bad}")).says(&format!("\n  {broken} Break\n"));
}

#[test]
fn bisect_follows_merges() {
    let engine = Engine::new();
    engine.git("switch --quiet -c side");
    let culprit = engine.commit_rules(BAD, "Side");
    engine.git("switch --quiet main");
    engine.commit_rules(GOOD, "Main");
    engine.git("merge --quiet --no-edit side");
    engine.run(BISECT, 0).says(&format!("first differing commit: {culprit}"));

    let run = engine.run("bisect traces/door.jsonl --good HEAD^ --bad HEAD", 0);
    run.says(&format!("first differing commit: {}", engine.git("rev-parse HEAD")));
    run.says(&format!("--good {:.12} --bad {culprit:.12}", engine.git("rev-parse start")));
}

#[test]
fn bisect_enters_a_branch_whose_fork_it_has_not_tried() {
    let engine = Engine::new();
    engine.commit_rules(GOOD, "Fork");
    engine.git("switch --quiet -c side");
    let culprit = engine.commit_rules(BAD, "Side");
    engine.git("switch --quiet main");
    (0..4).for_each(|_| drop(engine.commit_rules(GOOD, "Main")));
    engine.git("merge --quiet --no-edit side");
    for paths in ["", "src"] {
        let run = engine.run(&format!("{BISECT} {paths}"), 0);
        run.says(&format!("first differing commit: {culprit}"));
    }
}

#[test]
fn bisect_refuses_ends_that_prove_nothing() {
    let engine = Engine::new();
    engine.commit_rules(GOOD, "Tidy");
    engine.run(BISECT, 2).complains("do not differ");
    engine.run(&format!("{BISECT} --owner 7"), 2).complains("check --owner");
    engine.run("bisect traces/door.jsonl --good HEAD --bad start", 2).complains("not an ancestor");
    engine.commit_broken();
    engine.run(BISECT, 2).complains("syntax error in engine");
}

#[test]
fn an_interrupted_build_is_not_kept_and_the_repository_is_as_it_was() {
    let engine = Engine::new();
    let once = format!("echo {GOOD} > binary; test -e \"$HERE/stray\" || {{ {STRAY}; wait; }}");
    let culprit = engine.commit(&format!("{once}; RULES={BAD}"), "Stall");
    engine.commit_rules(BAD, "Last");
    let before = engine.files();
    interrupt(&engine.0, &mut engine.command(BISECT), "INT");
    assert!(engine.files() == before);
    engine.run(BISECT, 0).says(&format!("first differing commit: {culprit}"));
}
