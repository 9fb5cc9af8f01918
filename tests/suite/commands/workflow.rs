//! The workflow and the settings that `init` writes.

use std::process::Command;

use crate::support::project::{Project, Run, own_file};

const WORKFLOW: &str = ".github/workflows/floodmark.yml";

fn repository() -> Project {
    let project = Project::bare();
    project.git("init --quiet");
    project
}

#[test]
fn each_project_of_a_repository_gets_one_workflow_at_its_root() {
    let project = repository();
    for _ in 0..2 {
        for folder in ["ci/my-checks", "other", "."] {
            project.run(&format!("init {folder}"), 0);
        }
    }
    for (file, folder, start) in [
        ("floodmark", "ci/my-checks", "ci/my-checks/"),
        ("floodmark-other", "other", "other/"),
        ("floodmark-2", ".", ""),
    ] {
        let text = project.read(&format!(".github/workflows/{file}.yml"));
        assert!(text.contains(&format!("working-directory: \"{folder}\"\n")), "{text}");
        assert!(text.ends_with(&format!(" {start}floodmark.html\n")), "{text}");
    }
    assert_eq!(project.path(".github/workflows").read_dir().unwrap().count(), 3);
    assert!(!project.path("other/.github").exists());
}

#[test]
fn a_project_that_no_repository_takes_keeps_its_own_workflow() {
    let ignoring = repository();
    ignoring.write(".gitignore", "/demo");
    for project in [Project::bare(), ignoring] {
        project.run("init demo", 0);
        assert!(project.read(&format!("demo/{WORKFLOW}")).contains("working-directory: \".\""));
    }
}

#[test]
fn the_url_and_the_revision_stand_in_the_file_or_are_marked() {
    let project = Project::bare();
    let run = project.run("init a --git https://example.com/f.git --rev 1234567", 0);
    let text = project.read(&format!("a/{WORKFLOW}"));
    for line in [
        r#"FLOODMARK_GIT: "https://example.com/f.git""#,
        r#"FLOODMARK_REV: "1234567""#,
        "-${{ env.FLOODMARK_REV }}\n",
        "if: steps.cache.outputs.cache-hit != 'true'\n        run: >-\n          cargo install",
    ] {
        assert!(text.contains(line), "{line}");
    }
    assert!(run.stderr.is_empty() && !text.contains("FILL IN") && !text.contains("vars."));

    project.run("init b --rev v1.0", 0).complains("git URL (--git), where it is marked FILL IN");
    assert!(project.read(&format!("b/{WORKFLOW}")).contains(r#"FLOODMARK_GIT: "" # FILL IN"#));
}

#[test]
fn a_users_text_stays_text_or_is_refused() {
    let project = repository();
    let init = |arguments: &[&str], code| Run::of(project.command("init").args(arguments), code);
    init(&[r#"!a: "b" [*] @URL@"#, "--git", r#"https://example.com/$(id)" #'"#], 0);
    let text = project.read(WORKFLOW);
    assert!(text.contains(r#"working-directory: "!a: \"b\" [*] @URL@""#), "{text}");
    assert!(text.contains(r#" ./!a: "b" [[][*]] @URL@/floodmark.xml"#), "{text}");
    assert!(text.contains(r#"FLOODMARK_GIT: "https://example.com/$(id)\" #'""#), "{text}");
    assert_eq!(text.matches("$(id)").count(), 1);

    init(&["${{ secrets.KEY }}"], 2).complains("plainer name");
    init(&["x", "--git", "https://example.com/${{ secrets.KEY }}"], 2).complains("give a URL");
    init(&["x", "--git", "https://example.com/\nrun: id"], 2).complains("give a URL");
    init(&["x", "--rev", "a b"], 2).complains("hash or a tag");
    let run = init(&["x", "--git", "https://me:hunter2@example.com/f.git"], 2);
    assert!(!run.complains("would be committed").stderr.contains("hunter2"));
    assert!(!project.path("x").exists());
}

#[test]
fn the_settings_have_no_tolerance_or_excuse_and_their_comments_are_toml() {
    let project = Project::bare();
    let settings = |flag: &str| {
        project.run(&format!("init p{flag} {flag}"), 0);
        project.read(&format!("p{flag}/floodmark.toml"))
    };
    for text in ["--sample", "--engine"].map(settings) {
        let table: toml::Table = text.parse().unwrap();
        assert_eq!((table.get("tolerance"), table.get("sabotage")), (None, None));
        let table: toml::Table = text.replace("# tolerance", "tolerance").parse().unwrap();
        assert_eq!(table["tolerance"].as_float(), Some(0.001));
    }
    let table: toml::Table = settings("").replace("# world", "world").parse().unwrap();
    assert_eq!(table["world"].as_str(), Some("C:/Turbine/Asheron's Call"));
}

#[test]
fn only_a_release_build_of_floodmarks_own_repository_learns_its_commit() {
    let project = repository();
    project.git("-c user.name=a -c user.email=a@example.com commit --quiet --allow-empty -m a");
    project.write("vendored/build.rs", own_file("build.rs"));
    let mut rustc = Command::new("rustc");
    Run::of(rustc.args(["--edition=2024", "vendored/build.rs"]).current_dir(project.path("")), 0);
    let printed = |profile, folder| {
        let mut script = Command::new(project.path("build"));
        script.env("PROFILE", profile).env_remove("FLOODMARK_REVISION");
        Run::of(script.current_dir(project.path(folder)), 0)
    };
    let line = format!("rustc-env=FLOODMARK_REVISION={}", project.git("rev-parse HEAD"));
    printed("release", "").says(&line).says("rerun-if-changed=.git/logs/HEAD");
    for Run { stdout, .. } in [printed("debug", ""), printed("release", "vendored")] {
        assert!(!stdout.contains("rustc-env") && !stdout.contains(".git"), "{stdout}");
    }
}
