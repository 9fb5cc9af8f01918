//! The page of a `diff` or a `check`.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::world::World;

use super::lead::{Sections, tags};
use super::page::{self, CaptureRow, Lead, OwnerRow, plain};
use super::picture::{self, ComparedSide, Events};
use super::rows::{Row, Rows, own_cases};
use super::scene::Scene;
use crate::diff::verdict::{CaptureResult, Finding, Judgement, Report};
use crate::diff::{Aspect, ChangedOwner, describe};
use crate::engine::Build;
use crate::report::text::Text;
use crate::support::text::printable;

/// Past so many rows, an owner's shapes and later steps are drawn but not listed.
const MOST_IN_DETAIL: usize = 500;

/// Works on the current rayon pool. A build that is `None` is the baseline, and `events` are those
/// of each capture.
pub fn of_replays(
    report: &Report,
    world: &World,
    builds: [Option<&Build>; 2],
    events: &[Events],
) -> Result<String> {
    let scenes_of = |capture: usize, owners: &[&ChangedOwner]| {
        let compared = builds.map(|build| match build {
            Some(build) => (&report.captures[capture].judge(build)).into(),
            None => ComparedSide::reporting("the baseline"),
        });
        picture::of_changes(owners, &compared, world, events[capture])
    };
    let [before, after] = builds.map(|build| build?.rules());
    of_report(report, Some(world), before.zip(after).map(Into::into), scenes_of)
}

/// The page of two files that were compared with no capture.
pub fn of_files(report: &Report, world: Option<&World>) -> Result<String> {
    of_report(report, world, None, |_, owners| picture::of_files(owners, report.sides.names()))
}

fn of_report(
    report: &Report,
    world: Option<&World>,
    rule_sets: Option<[Rules; 2]>,
    scenes_of: impl Fn(usize, &[&ChangedOwner]) -> Vec<Vec<Scene>> + Sync,
) -> Result<String> {
    let (text, mut rows) = (Text { report, flags: "" }, Rows::of(report));
    let shown = rows.draw(scenes_of);
    let places: BTreeMap<_, _> = shown.iter().map(|row| row.0).zip(0..).collect();
    let lead = Lead {
        sides: report.sides.names().map(printable).into(),
        verdict: Some(report.verdict().name()),
        headline: text.headline(),
        errors: report.errors().map(plain).collect(),
        left_out: page::left_out(rows.all.len()),
        sections: Sections { text: &text, rows: &rows, places: &places, rule_sets }.all(),
        summary: text.summary().lines().map(plain).collect(),
        captures: report.captures.iter().map(|capture| capture_row(capture, &text)).collect(),
    };
    let owners = shown.into_iter().enumerate().map(|(place, (index, scenes))| {
        (owner_row(&rows.all[index], &text, place < MOST_IN_DETAIL), scenes)
    });
    page::write(lead, owners.collect(), world)
}

fn owner_row(row: &Row, text: &Text, in_detail: bool) -> OwnerRow {
    let name = row.changed.and_then(|changed| changed.name.as_deref());
    let lines = row.changed.into_iter().flat_map(|changed| text.lines(changed, in_detail, true));
    let lines = lines.map(|(when, line)| {
        plain(format!("{:<12}{line}", when.map(describe::when).unwrap_or_default()))
    });
    let case = row.changed.and_then(|changed| own_cases(changed).next());
    let aliases = row.aliases.iter().filter(|&&alias| ![name, case].contains(&Some(alias)));
    OwnerRow {
        id: row.owner,
        name: name.map(printable),
        model: row.model,
        captures: row.captures.clone(),
        tags: tags(row),
        headline: row.changed.map(change).unwrap_or_default(),
        details: row.details.iter().map(plain).collect(),
        case: case.map(printable),
        aliases: aliases.map(|alias| printable(alias)).collect(),
        lines: lines.collect(),
        whole_lines: Vec::new(),
    }
}

fn capture_row(capture: &CaptureResult, text: &Text) -> CaptureRow {
    let name = printable(&capture.name);
    let line = match &capture.judgement {
        Judgement::Failed(error) => Some(printable(error)),
        _ => text.capture_line(capture),
    };
    let is_problem = capture.finding().is_none_or(|Finding { diff, .. }| {
        !(diff.content_added.is_empty() && diff.content_removed.is_empty())
    });
    let verdict = Some(match capture {
        _ if capture.is_filtered_out() => "left out",
        _ if capture.is_not_run() => "not run",
        _ => capture.verdict().name(),
    });
    CaptureRow { line: line.unwrap_or_else(|| name.clone()), name, verdict, is_problem }
}

/// `shapes, cells −1 +2`
fn change(owner: &ChangedOwner) -> String {
    let words = owner.aspects().into_iter().map(|aspect| match (aspect, &owner.cells) {
        (Aspect::Cells, Some(cells)) => {
            let counts = [('−', cells.removed().len()), ('+', cells.added().len())];
            let counts = counts.iter().filter(|(_, count)| *count > 0);
            counts.fold("cells".to_owned(), |text, (sign, count)| format!("{text} {sign}{count}"))
        }
        _ => aspect.name().to_owned(),
    });
    words.collect::<Vec<_>>().join(", ")
}
