//! What git makes of a project's files.

use std::path::Path;
use std::process::Stdio;

use crate::engine::process;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GitStatus {
    /// It is committed or staged, whatever any `.gitignore` says.
    Tracked,
    Ignored,
    /// `git add` would take it.
    Untracked,
}

/// `None` if the file is in no repository, or git cannot be run.
pub fn status(file: &Path) -> Option<GitStatus> {
    // After `./`, git takes no name for an option or for the magic of a pathspec.
    let name = Path::new(".").join(file.file_name()?);
    let folder = Path::new(".").join(file.parent()?);
    let says_yes = |question: &[&str]| {
        let mut git = process::command_in("git", &folder);
        match git.args(question).arg(&name).stdin(Stdio::null()).output().ok()?.status.code()? {
            0 => Some(true),
            1 => Some(false),
            _ => None,
        }
    };
    Some(if says_yes(&["--literal-pathspecs", "ls-files", "--error-unmatch"])? {
        GitStatus::Tracked
    } else if says_yes(&["check-ignore", "--quiet"])? {
        GitStatus::Ignored
    } else {
        GitStatus::Untracked
    })
}
