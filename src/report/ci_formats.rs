//! JUnit, GitHub's annotations and Markdown's code blocks, for any command's failures.
//!
//! Each wraps the terminal's text, in which untrusted names are already on one line and printable,
//! and keeps that text from being read as markup.

use std::fmt::Display;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::diff::verdict::Verdict;
use crate::support::text::{counted, printable};

/// GitHub shows no more errors than this for a step, nor more warnings, nor more of each.
pub const MOST_ANNOTATIONS: usize = 10;
const MOST_ANNOTATION_BYTES: usize = 4096;
const CUT_SHORT: &str = "… The job summary has more.";
/// GitHub refuses a comment of more than 65,536 characters.
const MOST_DETAIL_CHARS: usize = 50_000;

/// A reason for the exit code not to be 0.
pub struct Failure<'a> {
    /// Its name and its path. `None` if it is a matter of the whole run.
    pub capture: Option<(&'a str, &'a str)>,
    pub verdict: Verdict,
    pub headline: String,
    pub details: String,
}

/// Without colours.
pub fn plain(text: impl Display) -> String {
    anstream::adapter::strip_str(&text.to_string()).to_string()
}

pub fn junit_status(failure: Failure) -> TestCaseStatus {
    let is_drift = failure.verdict == Verdict::Drift;
    let mut status = TestCaseStatus::non_success(if is_drift {
        NonSuccessKind::Failure
    } else {
        NonSuccessKind::Error
    });
    status
        .set_type(failure.verdict.name())
        .set_message(failure.headline)
        .set_description(failure.details);
    status
}

pub fn junit_of(suite: &str, tests: impl Iterator<Item = TestCase>) -> Result<String> {
    let mut suite = TestSuite::new(suite);
    for mut test in tests {
        test.set_classname("floodmark");
        suite.add_test_case(test);
    }
    Ok(quick_junit::Report::new("floodmark").add_test_suite(suite).to_string()?)
}

/// What stands in for the JUnit file until a run ends, so that one that does not is never taken for
/// the pass before it.
///
/// # Errors
/// If the XML cannot be made.
pub fn unfinished_junit() -> Result<String> {
    let headline = "the run did not finish".to_owned();
    let details = "Its log has the cause.".to_owned();
    let failure = Failure { capture: None, verdict: Verdict::Unjudged, headline, details };
    junit_of("floodmark", [TestCase::new("the whole run", junit_status(failure))].into_iter())
}

/// A workflow command for as many of `all` failures as GitHub shows.
pub fn error_annotations<'a>(failures: impl Iterator<Item = Failure<'a>>, all: usize) -> String {
    let here = &from_repository_root();
    let shown = if all > MOST_ANNOTATIONS { MOST_ANNOTATIONS - 1 } else { all };
    let mut text = String::new();
    for Failure { capture, headline, details, .. } in failures.take(shown) {
        let file = capture.map(|(_, path)| format!("file={},", property(&from_root(here, path))));
        let title = format!("{}: {headline}", capture.map_or("floodmark", |(name, _)| name));
        let title = property(&format!("{title:.255}"));
        text += &command(&format!("error {}title={title}", file.unwrap_or_default()), &details);
    }
    if all > shown {
        let more = counted((all - shown) as u64, "more failure");
        text += &command("error title=floodmark", &format!("And {more}: see the job summary."));
    }
    text
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    escaped(&printable(text)).replace(':', "%3A").replace(',', "%2C")
}

/// A line that holds as many lines of the message as GitHub shows.
pub fn command(head: &str, message: &str) -> String {
    let mut text = format!("::{head}::");
    let whole = escaped(message.trim_end());
    if text.len() + whole.len() < MOST_ANNOTATION_BYTES {
        return text + &whole + "\n";
    }
    for character in message.chars().map(|character| escaped(&character.to_string())) {
        if text.len() + character.len() + CUT_SHORT.len() >= MOST_ANNOTATION_BYTES {
            break;
        }
        text += &character;
    }
    text + CUT_SHORT + "\n"
}

/// The working folder, from the root of the git repository that it is in, if any.
fn from_repository_root() -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let root = here.ancestors().find(|folder| folder.join(".git").exists());
    root.and_then(|root| here.strip_prefix(root).ok()).map(Into::into).unwrap_or_default()
}

/// A path as GitHub wants it: from the repository's root, with forward slashes and no `..`.
fn from_root(here: &Path, path: &str) -> String {
    let mut plain = PathBuf::new();
    for part in here.join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Nothing in the text can close it.
pub fn code_block(details: &str) -> String {
    let cut = if details.chars().count() > MOST_DETAIL_CHARS { "\n…\n" } else { "" };
    let longest = details.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("\n{fence}text\n{details:.MOST_DETAIL_CHARS$}{cut}{fence}\n")
}
