//! What a verdict rests on and what it leaves out, in sentences that every format shares. None
//! holds text from a capture.

use crate::capture::Private;
use crate::diff::diagnosis::Direction;
use crate::diff::verdict::{CaptureResult, Finding, Report, Verdict};
use crate::diff::{Cases, Compared, Diff};
use crate::observation::Reports;
use crate::support::text::{counted, grouped, listed};

pub const IMITATION: &str = "a rule set is floodmark's imitation of a build. Add an [engine] to \
    floodmark.toml, or put a log of floodmark's recorder in traces/";

/// `5 owners, 9 floods and 12 moves`
pub fn compared(Compared { owners, floods, moves, placements, ticks, .. }: Compared) -> String {
    let mut parts =
        vec![counted(owners, "owner"), counted(floods, "flood"), counted(moves, "move")];
    parts.extend((placements > 0).then(|| counted(placements, "placement")));
    parts.extend((ticks > 0).then(|| counted(ticks, "tick")));
    listed(&parts, parts.len())
}

/// `40 cases, 2 differ, 3 not run`, if the cases are known.
pub fn cases(Cases { all, differing, not_run }: Cases) -> Option<String> {
    let verb = if differing == 1 { "differs" } else { "differ" };
    let not_run = (not_run > 0).then(|| format!(", {} not run", grouped(not_run)));
    let (count, not_run) = (counted(all, "case"), not_run.unwrap_or_default());
    (all > 0).then(|| format!("{count}, {} {verb}{not_run}", grouped(differing)))
}

/// `16 clean, 1 drifted, 0 unjudged`, of the captures.
pub fn tally(report: &Report) -> String {
    let [clean, drifted, unjudged] =
        [Verdict::Clean, Verdict::Drift, Verdict::Unjudged].map(|one| report.count(one));
    let also = |is: fn(&CaptureResult) -> bool, words| match report
        .captures
        .iter()
        .filter(|c| is(c))
        .count()
    {
        0 => String::new(),
        count => format!(", {count} {words}"),
    };
    format!(
        "{clean} clean, {drifted} drifted, {unjudged} unjudged{}{}",
        also(CaptureResult::is_not_run, "not run"),
        also(CaptureResult::is_filtered_out, "left out by the filter")
    )
}

/// The score, and what has become of the changed owners, if the project has a reference.
pub fn standing(report: &Report) -> Option<String> {
    let count = |direction: Direction| {
        let owners =
            report.changed().filter(|(_, changed)| changed.direction == Some(direction)).count()
                as u64;
        (owners > 0).then(|| format!("{} {}", grouped(owners), direction.name()))
    };
    let counts: Vec<_> = Direction::ALL.into_iter().rev().filter_map(count).collect();
    let owners = (!counts.is_empty()).then(|| format!(" Owners: {}.", counts.join(", ")));
    Some(format!("{}{}", report.score()?, owners.unwrap_or_default()))
}

/// What the verdict does not vouch for.
pub fn limits(report: &Report) -> Vec<String> {
    let diffs = || report.findings().map(|(_, finding)| &finding.diff);
    let mut sentences = Vec::from_iter(failed(report.compared()));
    for name in diffs().map(left_out).collect::<Reports>().names() {
        let owners = if Reports::OWNERS.named(&name).is_some() { " owners" } else { "" };
        sentences.push(format!(
            "Left out: {name}{owners} not compared, since a side does not report them."
        ));
    }
    if let steps @ 1.. = report.compared().unticked_steps {
        sentences.push(format!(
            "Left out: {} of objects that ticks had moved, or of movers that met one.",
            counted(steps, "step")
        ));
    }
    if report.has_grown() {
        let sentence =
            "The build reports more than a baseline holds. Accepting it again guards that too.";
        sentences.push(sentence.to_owned());
    }
    if diffs().any(|diff| diff.has_format_1) {
        let sentence = "A snapshot of format 1 holds no placements or ticks, and moves only as exact digests. \
            Accepting it again upgrades it.";
        sentences.push(sentence.to_owned());
    }
    if report.findings().any(|(_, finding)| is_read_anew(finding)) {
        let sentence = "A packet capture now gives placements, motions and ticks, so its snapshot of \
            format 1 drifts under any build. See CHANGELOG.md.";
        sentences.push(sentence.to_owned());
    }
    if let owners @ 1.. = diffs().map(|diff| diff.filtered_out).sum() {
        sentences.push(format!("The filter left out {}.", counted(owners, "owner")));
    }
    match report.findings().filter(|(_, finding)| finding.is_imitation).count() {
        0 => {}
        all if all == diffs().count() => {
            sentences.push(format!("None of your code ran: {IMITATION}."))
        }
        some => sentences.push(format!(
            "None of your code ran on {}: {IMITATION}.",
            counted(some as u64, "capture")
        )),
    }
    sentences
}

/// It drifts, and the baseline was made from fewer events than the capture now gives.
fn is_read_anew(Finding { diff, notes, .. }: &Finding) -> bool {
    diff.has_format_1 && !diff.is_clean() && notes.private == Some(Private::Packets)
}

fn left_out(diff: &Diff) -> Reports {
    ((Reports::ASPECTS | Reports::OWNERS) - diff.common) | diff.left_out
}

fn failed(
    Compared { failed_moves, failed_placements, failed_ticks, .. }: Compared,
) -> Option<String> {
    let counts = [
        (failed_moves, "failed move"),
        (failed_placements, "failed placement"),
        (failed_ticks, "unplaced tick"),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    let parts: Vec<_> = counts.map(|(count, noun)| counted(count, noun)).collect();
    (!parts.is_empty())
        .then(|| format!("Counted apart, as no evidence: {}.", listed(&parts, parts.len())))
}
