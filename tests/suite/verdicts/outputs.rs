//! No output lands on a file that must not be lost.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{fault, own_trace};
use crate::support::archives::gzip;
use crate::support::project::{Project, own_file};

const BUILDS: &str = "--before acdream-4abd1b5e --after acdream-b52967de";

#[test]
fn no_output_option_replaces_anything_but_a_report() {
    let project = Project::with(&[
        ("traces/prop.jsonl", &own_trace("tall-off-centre-prop")),
        ("elsewhere/walk.html", &own_trace("walk-off-ledge")),
        ("elsewhere/console.txt", &fault("recorder-good.log")),
        ("fix.toml", "min-moves = 1"),
        ("elsewhere/.gitignore", "*.pcap"),
        ("elsewhere/Adapter.csproj", "<Project><!-- floodmark --></Project>"),
    ]);
    project.run("accept", 0);
    project.write("elsewhere/town", own_file("traces/session.pcap"));
    project.write("elsewhere/town.gz", gzip(&own_file("traces/session.pcap")));
    project.write("elsewhere/old", project.read("snapshots/prop.snap"));
    project.write("elsewhere/load", r#"{"ev":"load","landblock":"0xA9B4FFFF"}"#);
    project.run("pack elsewhere/load -o elsewhere/world.pack", 0);
    project.run("pack --extract elsewhere/data", 0);
    symlink("traces/prop.jsonl", project.path("link.html")).unwrap();
    let commands = [
        "check --html".to_owned(),
        "check --junit".to_owned(),
        format!("diff traces {BUILDS} --html"),
        format!("diff traces {BUILDS} --junit"),
        "explain traces/prop.jsonl 0x80000001 --html".to_owned(),
        "import traces/prop.jsonl -o".to_owned(),
        "probe traces/prop.jsonl 0x80000001 -o".to_owned(),
        format!("trim traces/prop.jsonl {BUILDS} --owner 0x80000001 -o"),
        "pack -o".to_owned(),
    ];
    let elsewhere = [
        ".gitignore",
        "Adapter.csproj",
        "walk.html",
        "console.txt",
        "town",
        "town.gz",
        "old",
        "world.pack",
        "data/client_portal.dat",
    ];
    let own =
        ["traces/prop.jsonl", "snapshots/prop.snap", "floodmark.toml", "fix.toml", "link.html"];
    for file in
        own.map(String::from).into_iter().chain(elsewhere.map(|name| format!("elsewhere/{name}")))
    {
        let bytes = fs::read(project.path(&file)).unwrap();
        for command in &commands {
            project.run(&format!("{command} {file}"), 2).complains("would be lost");
            assert!(fs::read(project.path(&file)).unwrap() == bytes, "{command} {file}");
        }
    }
    // Each may be run again, and may fill an empty file.
    for (command, number) in commands.iter().zip(0..) {
        project.write(&format!("out{number}"), "");
        let code = i32::from(command.starts_with("diff"));
        (0..2).for_each(|_| drop(project.run(&format!("{command} out{number}"), code)));
        assert_ne!(fs::read(project.path(&format!("out{number}"))).unwrap(), b"");
    }
    project.run("check --html both --junit both", 2).complains("the same file");
    project.run("check --html traces/new/page.html", 2).complains("taken for a capture");
    // A report gives way to one that says something else.
    for option in ["--html out0", "--junit out1"] {
        project.run(&format!("check --build acdream-4abd1b5e {option}"), 1);
    }
}

#[test]
fn a_baseline_that_is_a_link_stays_one() {
    let project = Project::with(&[("traces/prop.jsonl", &own_trace("tall-off-centre-prop"))]);
    let link = project.path("snapshots/prop.snap");
    fs::create_dir(project.path("snapshots")).unwrap();
    symlink("../kept/prop.snap", &link).unwrap();
    project.run("accept", 0);
    fs::set_permissions(&link, PermissionsExt::from_mode(0o640)).unwrap();
    let old = project.read("kept/prop.snap");
    project.run("accept --build acdream-4abd1b5e", 0);
    assert!(link.is_symlink() && project.read("kept/prop.snap") != old);
    assert_eq!(link.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::remove_file(&link).unwrap();
    symlink("../traces/prop.jsonl", &link).unwrap();
    project.run("accept", 2).complains("would be lost");
    assert_eq!(project.read("traces/prop.jsonl"), own_trace("tall-off-centre-prop"));
}

#[test]
fn importing_a_trace_hides_the_names_of_its_players() {
    let project = Project::with(&[("old.jsonl", &fault("failed-placement.jsonl"))]);
    assert!(!project.run("import old.jsonl -o -", 0).stdout.contains("Walker"));
    assert!(project.run("import old.jsonl -o - --keep-names", 0).stdout.contains("Walker"));
}
