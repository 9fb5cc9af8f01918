//! What `review` shows: each change, and the traces that were held back.

use std::collections::BTreeMap;
use std::fmt;

use super::groups::groups;
use super::text::Text;
use crate::diff::ChangedOwner;
use crate::diff::verdict::{CaptureResult, Finding, Report};
use crate::engine::Build;
use crate::project::review::{Outcome, Question, Review};
use crate::support::text::{BOLD, DIM, RED, counted, grouped, listed, printable};

/// With its heading and its prompt, a question fits on 24 lines.
const MOST_LINES: usize = 16;
const MOST_NAMES: usize = 3;
/// With no more owners than this, each is shown in full.
const MOST_IN_DETAIL: usize = 3;

/// The most alarming comes first. Unless it `is_whole`, the rest is cut.
pub fn change(question: &Question, build: &Build, is_whole: bool) -> String {
    let Question { number, all, traces, examples } = question;
    let report = &Report::of_baselines(build, examples.clone());
    let (text, owners) = (Text { report, flags: "" }, report.changed().count());
    let names = Vec::from_iter(traces.iter().map(|trace| printable(&trace.name)));
    let names = listed(&names, if is_whole { usize::MAX } else { MOST_NAMES });
    let traces = counted(traces.len() as u64, "trace");
    let mut shown = format!("{BOLD}Change {number} of {all}{BOLD:#}, in {traces}: {names}\n");
    let is_of_more_than_owners = |example: &&CaptureResult| {
        example.finding().is_none_or(|Finding { diff, .. }| {
            !diff.content_added.is_empty() || !diff.content_removed.is_empty()
        })
    };
    let others = examples.iter().filter(is_of_more_than_owners);
    shown.extend(others.filter_map(|example| Some(text.capture_line(example)? + "\n")));
    if owners > 0 {
        shown += &format!("{}\n", summary(report));
    }

    let groups = groups(report);
    let body = fmt::from_fn(|f| {
        groups.iter().try_for_each(|group| text.group(f, group, owners <= MOST_IN_DETAIL))
    });
    let body = body.to_string();
    let lines = Vec::from_iter(body.lines().filter(|line| !line.is_empty()));
    let most = if is_whole { usize::MAX } else { MOST_LINES };
    shown.extend(lines.iter().take(most).map(|line| format!("  {line}\n")));
    if lines.len() > most {
        let more = counted((lines.len() - most) as u64, "more line");
        shown += &format!("  {DIM}… and {more}: answer d to see them{DIM:#}\n");
    }
    shown
}

/// `12 owners changed: 3 in shapes, 11 in cells. 1 lost all its cells.`
fn summary(report: &Report) -> String {
    let count = |has: fn(&ChangedOwner) -> bool| report.changed().filter(|one| has(one.1)).count();
    let mut aspects = BTreeMap::<_, u64>::new();
    for aspect in report.changed().flat_map(|(_, changed)| changed.aspects()) {
        *aspects.entry(aspect).or_default() += 1;
    }
    let aspects = aspects.iter().map(|(aspect, n)| format!("{} in {}", grouped(*n), aspect.name()));
    let owners = counted(count(|_| true) as u64, "owner");
    let mut text = format!("{owners} changed: {}.", Vec::from_iter(aspects).join(", "));
    if let lost @ 1.. = count(ChangedOwner::lost_all_cells) {
        text += &format!(" {RED}{} lost every cell.{RED:#}", grouped(lost as u64));
    }
    if let harmless @ 1.. = count(|changed| changed.is_harmless) {
        text += &format!(" Nothing can collide with {}.", grouped(harmless as u64));
    }
    if report.has_broken() {
        text += &format!(" {RED}This loses agreement with the reference.{RED:#}");
    }
    text
}

/// A line for each reason, with every trace that it holds back.
pub fn held_back(review: &Review) -> String {
    let mut reasons = Vec::<(String, Vec<String>)>::new();
    for (trace, outcome) in review.outcomes() {
        let name = printable(&trace.name);
        let (reason, name) = match outcome {
            Outcome::Accepted => continue,
            Outcome::Rejected { change } => (format!("change {change} was rejected"), name),
            Outcome::Skipped { change } => (format!("change {change} was skipped"), name),
            Outcome::Unanswered { .. } => ("a change has no answer".to_owned(), name),
            Outcome::Worse { owners } => (
                "that would lose agreement with the reference (pass --worse to be asked)"
                    .to_owned(),
                format!("{name} ({})", counted(owners as u64, "owner")),
            ),
        };
        match reasons.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, names)) => names.push(name),
            None => reasons.push((reason, vec![name])),
        }
    }
    let line = |(reason, names): &(String, Vec<String>)| {
        format!("Held back, since {reason}: {}.\n", listed(names, usize::MAX))
    };
    reasons.iter().map(line).collect()
}
