//! Keeping packet captures and logs, which can hold passwords and chat, out of git.

use std::fs;
use std::path::{Path, PathBuf};

use super::captures::Capture;
use super::git::{self, GitStatus};
use super::{Project, TRACES, init};
use crate::capture::{Notes, Private, source};
use crate::support::text::{argument, printable};

/// For `traces/`. It lists what may go in, since a capture can have any name.
pub(super) const TRACES_IGNORED: &str = "\
# floodmark: packet captures and logs can hold passwords and chat, so only traces are committed.
# `floodmark import CAPTURE -o traces/NAME.jsonl.zst` makes one.
*
!*/
!.gitignore
!*.md
!*.jsonl
!*.jsonl.gz
!*.jsonl.zst
";
/// The sample's capture is synthetic.
pub(super) const SAMPLE_ALLOWED: &str = "!/session.pcap\n";
/// For the project's folder, which may be shared with other work.
pub(super) const ROOT_IGNORED: &str = "\
# floodmark: packet captures and logs can hold passwords and chat.
*.pcap
*.pcapng
/*.PCAP
/*.PCAPNG
/*.pcap[0-9]*
/*.cap
/*.log
/*.log.[0-9]*
/*.7z
/*.gz
/*.rar
/*.xz
/*.zip
/*.zst
!/*.jsonl.gz
!/*.jsonl.zst
# The workflow's reports.
/floodmark.html
/floodmark.xml
";

/// What to tell someone who has a packet capture or a log among his traces. It ends with the
/// `import` command that makes a trace of the same name, which keeps the baseline.
pub fn warning(project: &Project, trace: &Capture, notes: &Notes) -> Option<String> {
    let danger = match notes.private? {
        Private::Packets if is_the_samples(&trace.path) => return None,
        Private::Packets => {
            "a packet capture, which can hold an account's name, its password and chat"
        }
        Private::Log => "a client log, which can hold chat and names",
    };
    let status = match git::status(source::file_of(&trace.path)) {
        Some(GitStatus::Tracked) if notes.private == Some(Private::Log) => "Git tracks it already.",
        Some(GitStatus::Tracked) => {
            "Git tracks it already: take it out with `git rm --cached`, and out of any commit \
             that has it."
        }
        Some(GitStatus::Untracked) => "Git does not ignore it, so `git add` would stage it.",
        Some(GitStatus::Ignored) => {
            "Git ignores it, so CI would have its baseline and no trace, and fail."
        }
        None => "Do not commit or publish it.",
    };
    let advice = if notes.private == Some(Private::Log) {
        format!(
            "To guard its results, have CI write it anew before `check`, or keep only its probes' \
             lines, look them over for names, and commit it with `git add -f`. To guard the events \
             alone, make a trace of it, move the original out of {TRACES}/, and accept again"
        )
    } else {
        format!("Make a trace of it to commit, and then move the original out of {TRACES}/")
    };
    let path = trace.path.display().to_string();
    Some(format!(
        "{} is {danger}. {status} {advice}: floodmark import {} -o {}",
        printable(&path),
        argument(&path),
        argument(&imported_path(project, trace).display().to_string())
    ))
}

fn imported_path(project: &Project, trace: &Capture) -> PathBuf {
    let path = |ending| project.root.join(TRACES).join(format!("{}.{ending}", trace.name));
    // A log may itself be named like a trace.
    let usual = path("jsonl.zst");
    if usual.exists() { path("trace.jsonl.zst") } else { usual }
}

pub(super) fn is_the_samples(path: &Path) -> bool {
    init::SAMPLE_TRACES.files().map(include_dir::File::contents).any(|sample| {
        path.metadata().is_ok_and(|file| file.len() == sample.len() as u64)
            && fs::read(path).is_ok_and(|bytes| bytes == sample)
    })
}
