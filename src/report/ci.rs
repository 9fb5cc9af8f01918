//! A report for a CI system: JUnit, GitHub's annotations, and Markdown for a pull request.

use std::collections::BTreeSet;
use std::fmt::Write;

use anyhow::Result;
use quick_junit::{TestCase, TestCaseStatus};

use super::ci_formats::{
    Failure, MOST_ANNOTATIONS, code_block, command, error_annotations, junit_of, junit_status,
    plain,
};
use super::groups::groups;
use super::text::Text;
use super::{basis, contract};
use crate::diff::diagnosis::Direction;
use crate::diff::verdict::{CaptureResult, Judgement, Report, Sides, Verdict};
use crate::diff::{ChangedOwner, describe};
use crate::support::text::{counted, grouped, listed, printable};

const MOST_ROWS: usize = 30;
fn errors(capture: &CaptureResult) -> String {
    match &capture.judgement {
        Judgement::Failed(error) => error.lines().map(|line| printable(line) + "\n").collect(),
        _ => String::new(),
    }
}

fn failure<'a>(report: &Report, capture: &'a CaptureResult, flags: &str) -> Option<Failure<'a>> {
    let verdict = Some(capture.verdict()).filter(|&verdict| verdict != Verdict::Clean)?;
    let headline = match &capture.judgement {
        Judgement::Failed(_) => "could not be judged".to_owned(),
        Judgement::NoBaseline => "no baseline".to_owned(),
        Judgement::Compared(_) if capture.breaches.is_some() => "breaks the contract".to_owned(),
        Judgement::Compared(finding) if finding.diff.changed.is_empty() => {
            "needs other content".to_owned()
        }
        Judgement::Compared(finding) => {
            format!("{} changed", counted(finding.diff.changed.len() as u64, "owner"))
        }
    };
    let details = match verdict {
        Verdict::Unjudged => errors(capture),
        _ => plain(Text { report: &report.of_capture(capture), flags }),
    };
    Some(Failure { capture: Some((&capture.name, &capture.path)), verdict, headline, details })
}

fn failures_of_run<'a>(report: &'a Report, flags: &str) -> impl Iterator<Item = Failure<'a>> {
    let breaches = report.breaches().filter(|(capture, _)| capture.is_none());
    let breaches =
        breaches.map(|(_, breach)| (Verdict::Drift, printable(&contract::headline(breach))));
    let errors = report.errors().map(|error| (Verdict::Unjudged, printable(error)));
    let orphans = Text { report, flags }.orphans_and_way_out();
    breaches.chain(errors).map(move |(verdict, headline)| Failure {
        capture: None,
        verdict,
        details: format!("{headline}\n{orphans}"),
        headline,
    })
}

/// One test for each capture: drift is a failure, and what could not be judged an error.
///
/// # Errors
/// If the XML cannot be made.
pub fn junit(report: &Report, flags: &str) -> Result<String> {
    let of_captures = report.captures.iter().map(|capture| {
        let passed = if capture.is_passed_over() {
            TestCaseStatus::skipped()
        } else {
            TestCaseStatus::success()
        };
        let status = failure(report, capture, flags).map_or(passed, junit_status);
        let mut test = TestCase::new(printable(&capture.name), status);
        if capture.finding().is_some() {
            test.set_system_out(summary(&report.of_capture(capture)));
        }
        test
    });
    let of_run = failures_of_run(report, flags)
        .map(|failure| TestCase::new(failure.headline.clone(), junit_status(failure)));
    junit_of(&printable(&report.sides.names().join(" → ")), of_captures.chain(of_run))
}

/// A workflow command for each failure, then the verdict. No untrusted text is outside a command.
pub fn annotations(report: &Report, flags: &str) -> String {
    let of_captures = report.captures.iter().filter(|capture| capture.verdict() != Verdict::Clean);
    let all = failures_of_run(report, flags).count() + of_captures.clone().count();
    let of_captures = of_captures.filter_map(|capture| failure(report, capture, flags));
    let mut text = error_annotations(failures_of_run(report, flags).chain(of_captures), all);
    for orphan in report.orphans.iter().filter(|_| !report.demands_traces).take(MOST_ANNOTATIONS) {
        let message = format!("{}.snap has no trace", printable(orphan));
        text += &command("warning title=floodmark", &message);
    }
    text + &summary(report) + "\n"
}

/// What was compared and what was not, with no text from a capture.
fn summary(report: &Report) -> String {
    let cases = basis::cases(report.case_counts()).map(|cases| format!(" ({cases})"));
    let (compared, tally) = (basis::compared(report.compared()), basis::tally(report));
    let verdict = format!("Compared {compared}{}: {tally}.", cases.unwrap_or_default());
    [basis::limits(report), vec![verdict]].concat().join(" ")
}

/// A line for what was broken and one for what was fixed, each with the switches and behaviours to
/// blame.
fn directions(report: &Report) -> String {
    let line = |direction: Direction| {
        let changed = || {
            report.changed().map(|one| one.1).filter(move |one| one.direction == Some(direction))
        };
        let groups = changed()
            .flat_map(|one| &one.groups)
            .filter_map(|&index| report.diagnosis.as_ref()?.groups[index].suspects.first());
        let names = changed()
            .flat_map(|one| &one.causes)
            .map(String::as_str)
            .chain(groups.map(|one| one.name()));
        let names: Vec<_> =
            names.collect::<BTreeSet<_>>().into_iter().map(|name| format!("`{name}`")).collect();
        let names = if names.is_empty() {
            String::new()
        } else {
            format!(": {}", listed(&names, MOST_ROWS))
        };
        let owners = Some(changed().count() as u64).filter(|&count| count > 0)?;
        Some(format!("- {} {}{names}\n\n", counted(owners, "owner"), direction.name()))
    };
    [Direction::Broken, Direction::Fixed].into_iter().filter_map(line).collect()
}

/// The diagnosis as a table.
fn faults(report: &Report) -> String {
    let Some(diagnosis) = &report.diagnosis else { return String::new() };
    let fit = diagnosis.fit.as_ref().filter(|fit| !fit.causes.is_empty());
    let causes = fit.iter().flat_map(|fit| &fit.causes).map(|cause| {
        (
            cause.switch.name,
            cause.count,
            format!("{}: {}", cause.switch.meaning, cause.values[1].meaning),
        )
    });
    let groups =
        diagnosis.groups.iter().map(|group| (group.title(), group.count, group.symptom.clone()));
    let rows = causes
        .chain(groups.take(MOST_ROWS))
        .map(|(name, count, what)| format!("| `{name}` | {} | {what} |\n", grouped(count)));
    let lead = fit.map_or(String::new(), |fit| {
        let subject = match report.sides {
            _ if fit.is_fitted[1] => "Behaves",
            Sides::Baselines { .. } => "The baseline behaves",
            _ => "The side before behaves",
        };
        format!("{subject} like `{}`.\n\n", fit.build())
    });
    let counts = if diagnosis.counts_cases { "Cases" } else { "Owners" };
    format!(
        "{lead}| Fault | {counts} | What happens |\n|---|--:|---|\n{}\n",
        rows.collect::<String>()
    )
}

/// Untrusted text appears only inside a code block, which nothing in it can close.
pub fn markdown(report: &Report, flags: &str) -> String {
    let verdict = match report.verdict() {
        Verdict::Clean if report.contract_result.is_some() => "the contract is kept",
        Verdict::Clean => "no drift",
        Verdict::Drift if report.breaches().next().is_some() => "the contract is broken",
        Verdict::Drift => "drift",
        Verdict::Unjudged => "could not judge",
    };
    let standing =
        basis::standing(report).map(|sentence| format!("**{sentence}**\n\n{}", directions(report)));
    let mut text = format!(
        "### floodmark: {verdict}\n\n{}{}{}\n",
        standing.unwrap_or_default(),
        faults(report),
        summary(report)
    );
    let mut groups = groups(report);
    groups.retain(|_| report.diagnosis.is_none() || report.changed().count() <= MOST_ROWS);
    if !groups.is_empty() {
        text += "\n| Model | Owners | Lost all cells | Other cells | Other steps | Shapes | Cause |\n|---|--:|--:|--:|--:|---|---|\n";
    }
    for group in groups.iter().take(MOST_ROWS) {
        let count = |has: fn(&ChangedOwner) -> bool| {
            grouped(group.entries.iter().filter(|entry| has(entry.changed)).count() as u64)
        };
        let columns = [
            describe::model(group.model, None),
            count(|_| true),
            count(ChangedOwner::lost_all_cells),
            count(|changed| changed.cells.is_some()),
            count(|changed| changed.steps().next().is_some()),
            group.shapes.clone().unwrap_or_default(),
            group.causes.join(", "),
        ];
        let _ = writeln!(text, "| {} |", columns.join(" | "));
    }
    if groups.len() > MOST_ROWS {
        let _ = writeln!(text, "\nAnd {}.", counted((groups.len() - MOST_ROWS) as u64, "more row"));
    }

    let of_run = report.errors().map(|error| printable(error) + "\n");
    let details = plain(Text { report, flags })
        + &String::from_iter(report.captures.iter().map(errors).chain(of_run));
    text + &code_block(&details)
}
