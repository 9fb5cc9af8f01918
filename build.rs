//! What the build depends on besides its sources.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    // `init --sample` embeds the corpus, so a file added to it must cause a rebuild.
    println!("cargo::rerun-if-changed=traces");
    println!("cargo::rerun-if-changed=snapshots");

    // The tests of the real data files run when this is set, and show as ignored when it is not.
    println!("cargo::rerun-if-env-changed=ACDREAM_DAT_DIR");
    println!("cargo::rustc-check-cfg=cfg(retail_files)");
    if env::var_os("ACDREAM_DAT_DIR").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=retail_files");
    }

    // `init` pins its workflow to this commit. Only a release build asks, since the answer changes
    // with every commit and each change is a rebuild. A packager may set the variable instead.
    println!("cargo::rerun-if-env-changed=FLOODMARK_REVISION");
    if env::var("PROFILE").is_ok_and(|profile| profile == "release")
        && env::var_os("FLOODMARK_REVISION").is_none()
        && let Some(commit) = own_commit()
    {
        println!("cargo::rustc-env=FLOODMARK_REVISION={commit}");
    }
}

fn own_commit() -> Option<String> {
    let rev_parse = |arguments: &[&str]| {
        // Named outright, so that a copy inside another repository does not get that one's commit.
        let mut git = Command::new("git");
        let output = git.args(["--git-dir=.git", "rev-parse"]).args(arguments).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    // The log grows whenever HEAD comes to mean another commit.
    for name in ["HEAD", "logs/HEAD"] {
        let path = rev_parse(&["--git-path", name])?;
        if Path::new(&path).exists() {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    rev_parse(&["--verify", "HEAD"])
}
