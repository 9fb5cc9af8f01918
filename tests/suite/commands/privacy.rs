//! Packet captures and logs stay out of git, and the way through `import` works.

use std::fs;

use super::DOOR;
use crate::support::archives::{gzip, zip};
use crate::support::project::{Project, own_file};

fn capture() -> Vec<u8> {
    let mut file = own_file("traces/session.pcap");
    // The snap length, which makes it another file than the sample's.
    file[16] ^= 1;
    file
}

#[test]
fn git_takes_traces_and_the_sample_but_no_capture_of_any_name() {
    let project = Project::bare();
    project.git("init --quiet");
    project.write(".gitignore", "/mine");
    project.run("init . --sample", 0).complains(".gitignore now also ignores");
    let ignored = project.read(".gitignore");
    assert!(ignored.starts_with("/mine\n"));
    project.run("init . --sample", 0);
    assert_eq!(project.read(".gitignore"), ignored);

    let in_traces = "a.pcap B.PCAP c.pcapng.gz d.zst e f.txt g.zip old/session.pcap client.log.1";
    let elsewhere = "a.pcap b.pcap.gz c.pcapng.zst d.zip client.log client.log.1 dumps/e.pcapng";
    in_traces.split(' ').for_each(|name| project.write(&format!("traces/{name}"), "password"));
    elsewhere.split(' ').for_each(|name| project.write(name, "password"));
    let wanted = ["traces/old/door.jsonl", "traces/town.pcap.jsonl.zst", "tools/notes.log"];
    wanted.iter().for_each(|path| project.write(path, DOOR));
    project.git("add -A");
    let staged = project.git("ls-files");
    for path in staged.lines() {
        assert_ne!(fs::read(project.path(path)).unwrap(), b"password", "{path}");
    }
    for path in wanted.into_iter().chain(["traces/session.pcap", "traces/.gitignore"]) {
        assert!(staged.lines().any(|line| line == path), "{path}");
    }
}

#[test]
fn only_the_samples_own_capture_is_let_in_and_draws_no_warning() {
    let project = Project::bare();
    project.git("init --quiet");
    project.run("init demo --sample", 0);
    let mut accept = project.command("accept session");
    let said = accept.current_dir(project.path("demo")).output().unwrap().stderr;
    assert!(!String::from_utf8(said).unwrap().contains("password"));

    project.write("traces/session.pcap", capture());
    project.run("init . --sample", 0);
    project.run("accept session", 0).complains("password").complains("Git ignores it");
}

#[test]
fn accept_tells_the_truth_about_git() {
    let project = Project::with(&[("traces/door.jsonl", DOOR)]);
    project.write("traces/t[1]", gzip(&capture()));
    project.write("traces/run.txt", format!("[floodmark] {DOOR}"));
    let both_say = |text| {
        let run = project.run("accept", 0);
        run.complains("t[1] is a packet capture").complains("run.txt is a client log");
        assert_eq!([text, "floodmark import"].map(|text| run.stderr.matches(text).count()), [2, 2]);
    };
    both_say("Do not commit");
    project.git("init --quiet");
    both_say("Git does not ignore it");
    project.run("init .", 0);
    both_say("Git ignores it");
    project.git("add --force traces");
    both_say("Git tracks it already");
}

#[test]
fn the_import_that_accept_prints_keeps_the_baseline() {
    for (path, file, flags) in [
        ("traces/Bob's town.pcap", capture(), ""),
        ("traces/shared.zip", zip(&[("old/town.pcap", &capture())]), "--no-walk"),
        ("traces/run.jsonl.zst", format!("[floodmark] {DOOR}").into(), "--build retail"),
    ] {
        let project = Project::with(&[]);
        project.write(path, file);
        let imported = project.follow(&project.run(&format!("accept {flags}"), 0).stderr);
        project.follow(&imported.stdout);
        project.run("check", 2).complains("move the original out of traces/");
        fs::remove_file(project.path(path)).unwrap();
        project.run(&format!("check {flags}"), 0).says("1 clean");
    }
}

#[test]
fn what_init_and_import_print_next_runs() {
    let project = Project::bare();
    project.follow(&project.run("init -- -it's", 0).stdout).says("floodmark import town.pcap");
    project.follow(&project.run("init demo --sample", 0).stdout).says("0 drifted");

    project.write("door.jsonl", DOOR);
    project.follow(&project.run("import door.jsonl --output=-d.jsonl --world sample", 0).stdout);
    let run = project.run("import door.jsonl -o d.jsonl", 0);
    assert!(!run.says("--world").stdout.contains("Next"));
}
