//! Whatever ends `accept`, each baseline is whole: the old one or the new.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use super::restricted;
use crate::support::project::{Project, Run, own_file};

const BASELINE: &str = "snapshots/door.snap";
/// A few KiB, so that a baseline's write fails part of the way through.
const SMALL_DISK: &str = "ulimit -f 8";

/// A project whose baseline is out of date, and that baseline.
fn drifted() -> (Project, String) {
    let project = Project::with(&[]);
    project.write("traces/door.jsonl", own_file("traces/door-across-doorway.jsonl"));
    project.run("accept --build acdream-0d62a5ff", 0);
    let old = project.read(BASELINE);
    (project, old)
}

#[test]
fn a_full_disk_keeps_the_old_baseline_and_leaves_nothing_else() {
    let (project, old) = drifted();
    let mut accept = restricted(&project, &format!("trap '' XFSZ; {SMALL_DISK}"), "accept");
    Run::of(&mut accept, 2).complains("cannot write").complains("door.snap");
    assert_eq!(project.read(BASELINE), old);
    assert_eq!(fs::read_dir(project.path("snapshots")).unwrap().count(), 1);
}

/// Without the trap, the write that passes the limit kills the process.
#[test]
fn being_killed_in_mid_write_keeps_the_old_baseline_and_does_not_disturb_check() {
    let (project, old) = drifted();
    let before = project.run("check --build acdream-0d62a5ff", 0);
    let killed = restricted(&project, SMALL_DISK, "accept").output().unwrap();
    assert!(killed.status.signal().is_some(), "{killed:?}");
    assert_eq!(project.read(BASELINE), old);
    assert_eq!(project.run("check --build acdream-0d62a5ff", 0), before);
    project.run("accept --prune", 0).says("1 written");
    project.run("check", 0);
}

#[test]
fn a_closed_pipe_leaves_the_new_baseline() {
    let (project, _) = drifted();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Run::of(project.command("accept").stdout(writer.try_clone().unwrap()).stderr(writer), 0);
    project.run("check", 0);
}

#[test]
#[cfg(target_os = "linux")]
fn full_standard_output_is_exit_2_and_leaves_the_new_baseline() {
    let (project, _) = drifted();
    for arguments in ["accept", "check", "replay traces/door.jsonl --format jsonl"] {
        let full = fs::File::create("/dev/full").unwrap();
        Run::of(project.command(arguments).stdout(full), 2).complains("standard output");
    }
    project.run("check", 0);
}
