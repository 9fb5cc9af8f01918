//! An audit for a CI system.

use anyhow::Result;
use quick_junit::{TestCase, TestCaseStatus};

use super::ci_formats::{Failure, code_block, error_annotations, junit_of, junit_status, plain};
use crate::analysis::audit::text::Text;
use crate::diff::verdict::Verdict;
use crate::support::text::{counted, printable};

fn failure<'a>(text: &Text<'a>, index: usize) -> Option<Failure<'a>> {
    let (capture, own) = (&text.audit.captures[index], Text { only: Some(index), ..*text });
    let (verdict, headline, details) = match (&capture.result, own.entries().count() as u64) {
        (Err(error), _) => (Verdict::Unjudged, "could not be audited".to_owned(), lines(error)),
        (_, 0) => return None,
        (_, count) => (Verdict::Drift, counted(count, "finding"), plain(own)),
    };
    Some(Failure { capture: Some((&capture.name, &capture.path)), verdict, headline, details })
}

fn lines(error: &str) -> String {
    error.lines().map(|line| printable(line) + "\n").collect()
}

fn failures_of_run<'a>(text: &Text<'a>) -> impl Iterator<Item = Failure<'a>> {
    text.audit.errors.iter().map(|error| Failure {
        capture: None,
        verdict: Verdict::Unjudged,
        headline: printable(error),
        details: lines(error),
    })
}

fn failures<'a>(text: &Text<'a>) -> Vec<Failure<'a>> {
    let of_captures = (0..text.audit.captures.len()).filter_map(|index| failure(text, index));
    failures_of_run(text).chain(of_captures).collect()
}

/// One test for each capture: a finding is a failure, and what could not be audited an error.
///
/// # Errors
/// If the XML cannot be made.
pub fn junit(text: &Text) -> Result<String> {
    let of_captures = text.audit.captures.iter().enumerate().map(|(index, capture)| {
        let passed = match &capture.result {
            Ok((audited, _)) if audited.owners == 0 => TestCaseStatus::skipped(),
            _ => TestCaseStatus::success(),
        };
        TestCase::new(printable(&capture.name), failure(text, index).map_or(passed, junit_status))
    });
    let of_run = failures_of_run(text)
        .map(|failure| TestCase::new(failure.headline.clone(), junit_status(failure)));
    let suite = printable(&format!("audit of {}", text.audit.builds().join(" and ")));
    junit_of(&suite, of_captures.chain(of_run))
}

/// A workflow command for each failure, then the verdict.
pub fn annotations(text: &Text) -> String {
    let failures = failures(text);
    let all = failures.len();
    error_annotations(failures.into_iter(), all) + &text.tally() + "\n"
}

/// Untrusted text appears only inside a code block.
pub fn markdown(text: &Text) -> String {
    let verdict = match text.audit.verdict() {
        Verdict::Clean => "nothing found",
        Verdict::Drift => "findings",
        Verdict::Unjudged => "could not judge",
    };
    let errors = failures(text).into_iter().filter(|one| one.verdict == Verdict::Unjudged);
    let details = plain(text) + &errors.map(|one| one.details).collect::<String>();
    format!("### floodmark audit: {verdict}\n\n{}\n{}", text.tally(), code_block(&details))
}
