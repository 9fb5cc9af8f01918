//! A report for a CI system: JUnit, GitHub's annotations, and Markdown for a pull request.
//!
//! Each wraps the terminal's text, in which untrusted names are already on one line and printable,
//! and keeps that text from being read as markup.

use std::fmt::Write;

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::groups::groups;
use super::text::Text;
use super::{Case, Judgement, Report, Verdict, contract, describe};
use crate::diff::contract::Ruling;
use crate::text::{counted, grouped, printable};

/// GitHub shows no more annotations than this for a job.
const MOST_ANNOTATIONS: usize = 50;
const MOST_ROWS: usize = 30;
/// GitHub refuses a comment of more than 65,536 characters.
const MOST_DETAIL_CHARS: usize = 50_000;
const NOTHING_COMPARED: &str = "nothing compared: the filter leaves no owner";

/// A reason for the exit code not to be 0.
struct Failure<'a> {
    /// `None` if it is a matter of the whole run.
    case: Option<&'a Case>,
    verdict: Verdict,
    headline: String,
    details: String,
}

impl Report {
    /// The report of one of its cases.
    pub fn of_case(&self, case: &Case) -> Self {
        let ruling = self.ruling.clone().filter(|_| case.verdict() != Verdict::Clean);
        Self {
            sides: self.sides.clone(),
            cases: vec![case.clone()],
            orphans: Vec::new(),
            ruling: ruling.map(|ruling| Ruling { breaches: Vec::new(), ..ruling }),
        }
    }
}

fn plain(report: &Report, flags: &str) -> String {
    anstream::adapter::strip_str(&Text { report, flags }.to_string()).to_string()
}

fn errors(case: &Case) -> String {
    match &case.judgement {
        Judgement::Failed(error) => error.lines().map(|line| printable(line) + "\n").collect(),
        _ => String::new(),
    }
}

fn failure<'a>(report: &Report, case: &'a Case, flags: &str) -> Option<Failure<'a>> {
    let verdict = Some(case.verdict()).filter(|&verdict| verdict != Verdict::Clean)?;
    let headline = match &case.judgement {
        Judgement::Failed(_) => "could not be judged".to_owned(),
        Judgement::NoBaseline => "no baseline".to_owned(),
        Judgement::Compared(_) if case.breaches.is_some() => "breaks the contract".to_owned(),
        Judgement::Compared(finding) if finding.diff.changed.is_empty() => {
            "needs other content".to_owned()
        }
        Judgement::Compared(finding) => {
            format!("{} changed", counted(finding.diff.changed.len() as u64, "owner"))
        }
    };
    let details = match verdict {
        Verdict::Unjudged => errors(case),
        _ => plain(&report.of_case(case), flags),
    };
    Some(Failure { case: Some(case), verdict, headline, details })
}

fn failures_of_run(report: &Report) -> impl Iterator<Item = Failure<'_>> {
    let breaches = report.breaches().filter(|(case, _)| case.is_none());
    let breaches =
        breaches.map(|(_, breach)| (Verdict::Drift, printable(&contract::headline(breach))));
    let nothing =
        report.is_filtered_out().then(|| (Verdict::Unjudged, NOTHING_COMPARED.to_owned()));
    breaches.chain(nothing).map(|(verdict, headline)| Failure {
        case: None,
        verdict,
        details: headline.clone(),
        headline,
    })
}

fn junit_status(failure: Failure) -> TestCaseStatus {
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

fn junit_of(suite: &str, tests: impl Iterator<Item = (String, TestCaseStatus)>) -> Result<String> {
    let mut suite = TestSuite::new(suite);
    for (name, status) in tests {
        let mut test = TestCase::new(name, status);
        test.set_classname("floodmark");
        suite.add_test_case(test);
    }
    Ok(quick_junit::Report::new("floodmark").add_test_suite(suite).to_string()?)
}

/// One test for each capture: drift is a failure, and what could not be judged an error.
///
/// # Errors
/// If the XML cannot be made.
pub fn junit(report: &Report, flags: &str) -> Result<String> {
    let of_cases = report.cases.iter().map(|case| {
        let passed = if case.is_filtered_out() {
            TestCaseStatus::skipped()
        } else {
            TestCaseStatus::success()
        };
        (printable(&case.name), failure(report, case, flags).map_or(passed, junit_status))
    });
    let of_run =
        failures_of_run(report).map(|failure| (failure.headline.clone(), junit_status(failure)));
    junit_of(&printable(&report.sides.names().join(" → ")), of_cases.chain(of_run))
}

/// What stands in for [`junit`] until a run ends, so that one that does not is never taken for
/// the pass before it.
///
/// # Errors
/// If the XML cannot be made.
pub fn unfinished_junit() -> Result<String> {
    let headline = "the run did not finish".to_owned();
    let details = "Its log has the cause.".to_owned();
    let failure = Failure { case: None, verdict: Verdict::Unjudged, headline, details };
    junit_of("floodmark", [("the whole run".to_owned(), junit_status(failure))].into_iter())
}

fn tally(report: &Report) -> String {
    let [clean, drifted, unjudged] =
        [Verdict::Clean, Verdict::Drift, Verdict::Unjudged].map(|v| report.count(v));
    format!("{clean} clean, {drifted} drifted, {unjudged} unjudged")
}

/// A workflow command for each failure, then the verdict. No untrusted text is outside a command.
pub fn annotations(report: &Report, flags: &str) -> String {
    let data =
        |text: &str| text.trim_end().replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(&printable(text)).replace(':', "%3A").replace(',', "%2C");
    let of_cases = report.cases.iter().filter_map(|case| failure(report, case, flags));
    let mut text = String::new();
    for Failure { case, headline, details, .. } in
        failures_of_run(report).chain(of_cases).take(MOST_ANNOTATIONS)
    {
        let file = case.map(|case| {
            format!("file={},", property(&case.path.replace(std::path::MAIN_SEPARATOR, "/")))
        });
        let title =
            property(&format!("{}: {headline}", case.map_or("floodmark", |case| &case.name)));
        let _ =
            writeln!(text, "::error {}title={title}::{}", file.unwrap_or_default(), data(&details));
    }
    for orphan in report.orphans.iter().take(MOST_ANNOTATIONS) {
        let _ = writeln!(
            text,
            "::warning title=floodmark::{}.snap has no trace",
            data(&printable(orphan))
        );
    }
    text + &basis(report) + "\n"
}

fn basis(report: &Report) -> String {
    let compared = report.compared();
    let [owners, floods, moves] =
        [(compared.owners, "owner"), (compared.floods, "flood"), (compared.moves, "move")]
            .map(|(count, noun)| counted(count, noun));
    format!("Compared {owners}, {floods} and {moves}: {}.", tally(report))
}

/// Untrusted text appears only inside a code block, which nothing in it can close.
pub fn markdown(report: &Report, flags: &str) -> String {
    let verdict = match report.verdict() {
        Verdict::Clean if report.ruling.is_some() => "the contract is kept",
        Verdict::Clean => "no drift",
        Verdict::Drift if report.breaches().next().is_some() => "the contract is broken",
        Verdict::Drift => "drift",
        Verdict::Unjudged => "could not judge",
    };
    let mut text = format!("### floodmark: {verdict}\n\n{}\n", basis(report));
    let groups = groups(report);
    if !groups.is_empty() {
        text += "\n| Model | Owners | Lost all cells | Other cells | Other moves | Shapes | Cause |\n|---|--:|--:|--:|--:|---|---|\n";
    }
    for group in groups.iter().take(MOST_ROWS) {
        let count = |has: fn(&crate::diff::ChangedOwner) -> bool| {
            grouped(group.entries.iter().filter(|entry| has(entry.changed)).count() as u64)
        };
        let columns = [
            describe::model(group.model, None),
            count(|_| true),
            count(|changed| changed.emptied.is_some()),
            count(|changed| changed.cells.is_some()),
            count(|changed| changed.moves.is_some()),
            group.shapes.clone().unwrap_or_default(),
            group.causes.join(", "),
        ];
        let _ = writeln!(text, "| {} |", columns.join(" | "));
    }
    if groups.len() > MOST_ROWS {
        let _ =
            writeln!(text, "\nAnd {}.", counted((groups.len() - MOST_ROWS) as u64, "more group"));
    }

    let details = plain(report, flags) + &report.cases.iter().map(errors).collect::<String>();
    let cut = if details.chars().count() > MOST_DETAIL_CHARS { "\n…\n" } else { "" };
    let longest = details.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    text + &format!("\n{fence}text\n{details:.MOST_DETAIL_CHARS$}{cut}{fence}\n")
}
