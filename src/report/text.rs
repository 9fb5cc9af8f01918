//! A report for a terminal. It holds colour codes, which the stream drops when it is not one.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::event::Content;
use floodmark_physics::results::StepKind;

use super::groups::{Group, GroupedOwner, groups};
use super::{basis, contract};
use crate::analysis::diagnosis;
use crate::diff::verdict::{CaptureResult, Judgement, Report, Sides, Verdict};
use crate::diff::{ChangedOwner, MovesChange, Selector, StepChange, StepChanges, describe};
use crate::observation::Reports;
use crate::snapshot::EventStamp;
use crate::support::text::{
    BOLD, DIM, GREEN, RED, aligned, argument, counted, file, grouped, listed, printable,
};

const MOST_GROUPS: usize = 15;
const MOST_IN_A_GROUP: usize = 5;
const MOST_BESIDE_A_DIAGNOSIS: usize = 20;
const BRIEF_GROUPS: usize = 1;
const MOST_CAPTURES: usize = 20;
/// With no more changed owners than this, each is shown in full.
const MOST_IN_DETAIL: usize = 3;
const MOST_CASE_NAMES: usize = 4;
const MOST_DETAIL_LINES: usize = 12;

pub struct Text<'a> {
    pub report: &'a Report,
    /// Options that a further command needs to see the same thing, builds included, each after a space.
    pub flags: &'a str,
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let groups = groups(self.report);
        self.body(f, &groups)?;
        let next = self.next_command(groups.first().map(|group| &group.entries[0]));
        let lines = match self.report.sides {
            _ if self.is_several() => [next, Some(self.tally())],
            Sides::Baselines { .. } => [Some(self.tally()), next],
            _ => [None, next],
        };
        lines.iter().flatten().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl Text<'_> {
    fn body(&self, f: &mut Formatter, groups: &[Group]) -> fmt::Result {
        if self.report.findings().next().is_some() {
            self.heading(f)?;
            self.diagnosis().iter().try_for_each(|diagnosis| write!(f, "\n{diagnosis}"))?;
            self.changes(f, groups)?;
            writeln!(f)?;
        }
        self.captures(f)?;
        self.conclusions(f)
    }

    /// What the verdict rests on, and the tally of the captures.
    pub(super) fn summary(&self) -> String {
        let basis = fmt::from_fn(|f| self.orphans(f).and_then(|()| self.basis(f)));
        format!("{basis}{}", self.tally())
    }

    pub(super) fn diagnosis(&self) -> Option<diagnosis::Text<'_>> {
        let flags = (!matches!(self.report.sides, Sides::Files { .. })).then_some(self.flags);
        Some(diagnosis::Text {
            diagnosis: self.report.diagnosis.as_ref()?,
            sides: self.report.sides.names(),
            flags,
        })
    }

    /// The diagnosis says what a long list of owners would.
    fn is_brief(&self) -> bool {
        self.report.diagnosis.is_some() && self.report.changed().count() > MOST_BESIDE_A_DIAGNOSIS
    }

    fn conclusions(&self, f: &mut Formatter) -> fmt::Result {
        self.orphans(f)?;
        self.basis(f)?;
        basis::standing(self.report)
            .iter()
            .try_for_each(|sentence| writeln!(f, "{BOLD}{sentence}{BOLD:#}"))?;
        contract::write(f, self.report)
    }

    fn is_several(&self) -> bool {
        self.report.captures.len() > 1
    }

    fn heading(&self, f: &mut Formatter) -> fmt::Result {
        let report = self.report;
        let [before, after] = report.sides.names().map(printable);
        write!(f, "{BOLD}{before} → {after}{BOLD:#}   ")?;
        match (&report.sides, &report.captures[..]) {
            (Sides::Files { .. }, _) => {}
            (_, [capture]) => write!(f, "{}   ", printable(&capture.path))?,
            (_, captures) => {
                write!(f, "{}", counted(captures.len() as u64, "capture"))?;
                if let unjudged @ 1.. = report.count(Verdict::Unjudged) {
                    write!(f, ", {RED}{unjudged} unjudged{RED:#}")?;
                }
                write!(f, "   ")?;
            }
        }
        writeln!(f, "{}", self.headline())
    }

    /// `364 owners, 1 changed; 4 cases, 2 differ`
    pub(super) fn headline(&self) -> String {
        let report = self.report;
        let owners = counted(report.compared().owners, "owner");
        let cases = basis::cases(report.case_counts()).map(|cases| format!("; {cases}"));
        let changed = grouped(report.changed().count() as u64);
        format!("{owners}, {changed} changed{}", cases.unwrap_or_default())
    }

    fn changes(&self, f: &mut Formatter, groups: &[Group]) -> fmt::Result {
        let entries = |groups: &[Group]| groups.iter().map(|group| group.entries.len()).sum();
        let in_detail = MOST_IN_DETAIL >= entries(groups);
        let (shown, rest) = groups.split_at(groups.len().min(if self.is_brief() {
            BRIEF_GROUPS
        } else {
            MOST_GROUPS
        }));
        for group in shown {
            self.group(f, group, in_detail)?;
        }
        if !rest.is_empty() {
            let owners = counted(entries(rest) as u64, "more owner");
            let kinds = counted(rest.len() as u64, "kind");
            writeln!(
                f,
                "\n… {owners} with {kinds} of change: narrow with --only, or see all with --format json"
            )?;
        }
        Ok(())
    }

    pub(super) fn group(&self, f: &mut Formatter, group: &Group, in_detail: bool) -> fmt::Result {
        let name = group.entries[0].changed.name.as_deref();
        let name = name.filter(|_| group.entries.iter().all(|e| e.changed.name.as_deref() == name));
        let owners = counted(group.entries.len() as u64, "owner");
        write!(f, "\n{BOLD}{}{BOLD:#}, {owners}", describe::model(group.model, name))?;
        if let Some(shapes) = &group.shapes {
            write!(f, ": {shapes}")?;
        }
        if group.entries[0].changed.is_harmless {
            write!(f, "   {DIM}harmless: no shape to collide with{DIM:#}")?;
        }
        if !group.causes.is_empty() {
            write!(f, "   cause: {}", printable(&group.causes.join(", ")))?;
        }
        writeln!(f)?;

        let worth_a_line = group.entries.iter().filter(|entry| !entry.is_shapes_only()).count();
        let shown = if in_detail { group.entries.len() } else { worth_a_line.max(1) };
        let (shown, rest) =
            group.entries.split_at(shown.min(if self.is_brief() { 1 } else { MOST_IN_A_GROUP }));
        for (entry, label) in shown.iter().zip(aligned(shown.iter().map(|one| one.changed.owner))) {
            self.entry(f, entry, label, in_detail)?;
        }
        let compared_cells = self.reports_everywhere(Reports::CELLS);
        match rest.first() {
            None => Ok(()),
            Some(entry) if entry.is_shapes_only() && compared_cells => {
                let owners = counted(rest.len() as u64, "more owner");
                writeln!(f, "  {DIM}and {owners} with other shapes but unchanged cells{DIM:#}")
            }
            Some(_) => writeln!(f, "  {DIM}and {} more{DIM:#}", grouped(rest.len() as u64)),
        }
    }

    fn entry(
        &self,
        f: &mut Formatter,
        entry: &GroupedOwner,
        mut label: String,
        in_detail: bool,
    ) -> fmt::Result {
        for (n, (when, line)) in self.lines(entry.changed, in_detail, false).into_iter().enumerate()
        {
            write!(f, "  {label}  {:<10}  {line}", when.map(describe::when).unwrap_or_default())?;
            if let Some(direction) = entry.changed.direction.filter(|_| n == 0) {
                write!(f, "   {BOLD}{}{BOLD:#}", direction.name())?;
            }
            if n == 0 && self.is_several() {
                let names: Vec<_> =
                    entry.captures.iter().map(|capture| printable(&capture.name)).collect();
                write!(f, "   {DIM}in {}{DIM:#}", listed(&names, 2))?;
            }
            writeln!(f)?;
            label = " ".repeat(label.len());
        }
        Ok(())
    }

    /// What is said of one owner: at least one line. `is_whole` cuts no list of cells, shapes or cases short.
    pub(super) fn lines(
        &self,
        changed: &ChangedOwner,
        in_detail: bool,
        is_whole: bool,
    ) -> Vec<(Option<EventStamp>, String)> {
        let mut lines = Vec::new();
        if let Some(first) = changed.steps().next().filter(|_| changed.is_renumbered) {
            let words = "the same results come at other events: the trace has gained or lost an \
                event, or the build gives the wrong `at`";
            lines.push((Some(first.when()), words.to_owned()));
            name_cases(changed, &mut lines, if is_whole { usize::MAX } else { MOST_CASE_NAMES });
            return lines;
        }
        if let Some(change) = &changed.presence {
            lines.push((Some(change.when), describe::presence(change)));
        }
        let later_emptied = changed.emptied.iter().filter(|_| changed.emptied != changed.cells);
        for change in changed.cells.iter().chain(later_emptied) {
            lines.push((Some(change.when), describe::cells_line(change, is_whole)));
        }
        if in_detail && changed.floods_differing > 1 {
            lines.push((
                None,
                format!("{} floods differ in all", grouped(changed.floods_differing)),
            ));
        }
        if let Some(change) = changed.shapes.first().filter(|_| in_detail || lines.is_empty()) {
            let all = match changed.shapes.len() {
                1 => String::new(),
                count => format!(", the first of {} times", grouped(count as u64)),
            };
            lines.push((Some(change.when), format!("shapes differ{all}")));
            let shapes = if in_detail { describe::shape_lines(change) } else { Vec::new() };
            let most = if is_whole { usize::MAX } else { MOST_DETAIL_LINES };
            let rest = shapes.len().checked_sub(most).filter(|&rest| rest > 0);
            lines.extend(shapes.into_iter().take(most).map(|line| (None, line)));
            lines.extend(rest.map(|rest| (None, format!("and {rest} more"))));
        }
        for change in changed.steps() {
            let [headline, before, after] = describe::moves(change);
            lines.push((Some(change.when()), headline));
            lines.push((None, format!("{RED}− {before}{RED:#}")));
            lines.push((None, format!("{GREEN}+ {after}{GREEN:#}")));
            if let (MovesChange::Steps(steps), true) = (change, in_detail) {
                let further = worth_listing(changed, steps).take(MOST_DETAIL_LINES);
                lines.extend(further.map(|step| (Some(step.when), describe::step(step))));
            }
        }
        name_cases(changed, &mut lines, if is_whole { usize::MAX } else { MOST_CASE_NAMES });
        lines
    }

    /// What is wrong with each capture, where the groups do not say.
    fn captures(&self, f: &mut Formatter) -> fmt::Result {
        let mut captures: Vec<_> = self.report.captures.iter().collect();
        captures.retain(|capture| {
            !self.is_brief() || capture.finding().is_none_or(|found| found.diff.changed.is_empty())
        });
        captures.sort_by_key(|capture| capture.is_not_run());
        let lines: Vec<_> =
            captures.into_iter().filter_map(|capture| self.capture_line(capture)).collect();
        lines.iter().take(MOST_CAPTURES).try_for_each(|line| writeln!(f, "{line}"))?;
        if lines.len() > MOST_CAPTURES {
            writeln!(f, "… and {}", counted((lines.len() - MOST_CAPTURES) as u64, "more capture"))?;
        }
        Ok(())
    }

    fn orphans(&self, f: &mut Formatter) -> fmt::Result {
        let orphans: Vec<_> =
            self.report.orphans.iter().map(|name| format!("{}.snap", printable(name))).collect();
        if !orphans.is_empty() {
            writeln!(f, "Snapshots with no trace: {}.", listed(&orphans, MOST_CAPTURES))?;
        }
        Ok(())
    }

    /// Nothing, unless baselines with no trace fail the run.
    pub(super) fn orphans_and_way_out(&self) -> String {
        let fail = self.report.demands_traces && !self.report.orphans.is_empty();
        let way_out = self.accept_command().filter(|_| fail);
        way_out
            .map(|line| format!("{}{line}", fmt::from_fn(|f| self.orphans(f))))
            .unwrap_or_default()
    }

    pub(super) fn capture_line(&self, capture: &CaptureResult) -> Option<String> {
        let content = |label: &str, content: &[Content]| {
            let names: Vec<_> = content.iter().map(ToString::to_string).collect();
            (!names.is_empty()).then(|| format!("{label} {}", listed(&names, 3)))
        };
        let said: Vec<String> = match &capture.judgement {
            Judgement::NoBaseline => vec!["no baseline".to_owned()],
            Judgement::Failed(_) if self.is_several() => vec!["could not be judged".to_owned()],
            Judgement::Failed(_) => Vec::new(),
            Judgement::Compared(_) if capture.is_not_run() => vec!["not run".to_owned()],
            Judgement::Compared(finding) => {
                let changed = finding.diff.changed.len() as u64;
                let parts = [
                    (changed > 0 && self.is_several())
                        .then(|| format!("{} changed", counted(changed, "owner"))),
                    content("no longer needs", &finding.diff.content_removed),
                    content("now needs", &finding.diff.content_added),
                ];
                parts.into_iter().flatten().collect()
            }
        };
        (!said.is_empty()).then(|| format!("{}: {}", printable(&capture.name), said.join("; ")))
    }

    fn reports_everywhere(&self, aspect: Reports) -> bool {
        self.report.findings().all(|(_, finding)| finding.diff.common.contains(aspect))
    }

    /// What the verdict rests on.
    fn basis(&self, f: &mut Formatter) -> fmt::Result {
        let report = self.report;
        if report.compared().owners > 0 {
            self.differences(f)?;
        }
        basis::limits(report).iter().try_for_each(|sentence| writeln!(f, "{sentence}"))?;
        for (_, finding) in report.findings() {
            let unmatched_creatures = describe::unmatched_creatures(
                &finding.diff.unmatched_creatures,
                report.sides.names(),
            );
            unmatched_creatures.iter().try_for_each(|sentence| writeln!(f, "{sentence}"))?;
        }
        let notes: Vec<_> = report.findings().map(|(_, finding)| &finding.notes).collect();
        describe::gaps(&notes).iter().try_for_each(|sentence| writeln!(f, "{sentence}"))
    }

    fn differences(&self, f: &mut Formatter) -> fmt::Result {
        let (report, compared) = (self.report, self.report.compared());
        let count = |has: fn(&ChangedOwner) -> bool| {
            report.changed().filter(|(_, changed)| has(changed)).count() as u64
        };
        let harmless = count(|changed| changed.is_harmless);
        match count(ChangedOwner::lost_all_cells) {
            0 if report.findings().all(|(_, found)| found.diff.is_clean()) => {
                write!(f, "{GREEN}No difference.{GREEN:#} ")?;
            }
            0 if harmless > 0 => write!(f, "No owner with a shape lost all its cells. ")?,
            0 if compared.floods > 0 => write!(f, "No owner lost all its cells. ")?,
            0 => {}
            1 => write!(f, "{RED}1 owner lost all its cells.{RED:#} ")?,
            many => write!(f, "{RED}{} owners lost all their cells.{RED:#} ", grouped(many))?,
        }
        write!(f, "Compared {}", basis::compared(compared))?;
        match count(|changed| changed.moves.is_some()) {
            0 if compared.moves == 0 => {}
            0 => write!(f, "; no move differs")?,
            movers => write!(f, "; the moves of {} differ", counted(movers, "owner"))?,
        }
        if let owners @ 1.. = count(|changed| changed.placements.is_some()) {
            write!(f, "; the placements of {} differ", counted(owners, "owner"))?;
        }
        match count(|changed| changed.ticks.is_some()) {
            0 if compared.ticks == 0 => {}
            0 => write!(f, "; no tick differs")?,
            owners => write!(f, "; the ticks of {} differ", counted(owners, "owner"))?,
        }
        writeln!(f, ".")?;

        if let owners @ 1.. = count(ChangedOwner::lost_a_reached_cell) {
            let owners = counted(owners, "owner");
            writeln!(f, "{RED}The geometry of {owners} still reaches a lost cell.{RED:#}")?;
        }
        if harmless > 0 {
            let owners = counted(harmless, "changed owner");
            writeln!(f, "Harmless, and listed last: {owners} that nothing can collide with.")?;
        }
        Ok(())
    }

    fn tally(&self) -> String {
        let style = if self.report.verdict() == Verdict::Clean { GREEN } else { RED };
        let broken = self.report.breaches().next().map_or("", |_| "; the contract is broken");
        format!("{style}{}{broken}{style:#}", basis::tally(self.report))
    }

    fn next_command(&self, first: Option<&GroupedOwner>) -> Option<String> {
        let (flags, report) = (self.flags, self.report);
        let files = match &report.sides {
            Sides::Baselines { .. } => return self.accept_command(),
            Sides::Files { before, after } => format!("{} {}", file(before)?, file(after)?),
            Sides::Builds { .. } => file(&first?.captures[0].path)?,
        };
        let owner = first?.changed.owner;
        // Only the built-in core can say why.
        Some(if matches!(report.sides, Sides::Builds { are_rule_sets: true, .. }) {
            format!("Why: floodmark explain {files} {}{flags}", argument(&owner.to_string()))
        } else if report.changed().count() > MOST_IN_DETAIL {
            let owner = argument(&Selector::Owner(owner).to_string());
            format!("One owner in full: floodmark diff {files}{flags} --only {owner}")
        } else {
            format!("The same as JSON, in full: floodmark diff {files}{flags} --format json")
        })
    }

    fn accept_command(&self) -> Option<String> {
        let (flags, report) = (self.flags, self.report);
        // A contract can be broken by the lack of a change, which leaves nothing to accept.
        let has_news = |capture: &&CaptureResult| {
            capture.verdict() == Verdict::Drift
                && capture.finding().is_none_or(|found| !found.diff.is_clean())
        };
        let mut drifted = report.captures.iter().filter(has_news);
        // A name that starts with a dash would be taken for an option.
        let name = |capture: &'_ CaptureResult| {
            format!(
                " {}",
                argument(if capture.name.starts_with('-') { &capture.path } else { &capture.name })
            )
        };
        let names: Vec<_> = drifted.clone().map(name).collect();
        let what = match names.len() {
            _ if !report.orphans.is_empty() && report.demands_traces => " --prune".to_owned(),
            0 => return None,
            1..=MOST_CAPTURES => names.concat(),
            _ => String::new(),
        };
        let worse = if report.has_broken() { " --worse" } else { "" };
        let are_all_new = report.orphans.is_empty()
            && drifted.all(|one| matches!(one.judgement, Judgement::NoBaseline));
        let lead = if are_all_new { "To write what is missing" } else { "If this is intended" };
        Some(format!("{lead}: floodmark accept{what}{worse}{flags}"))
    }
}

/// The differing steps after the first. A tick hands its difference on to the next, so one is
/// listed only if it differs in another field or another case than the one before.
fn worth_listing<'a>(
    changed: &'a ChangedOwner,
    steps: &'a StepChanges,
) -> impl Iterator<Item = &'a StepChange> {
    let case =
        |step: &StepChange| changed.cases.partition_point(|mark| Some(mark.at) <= step.when.at);
    let earlier = std::iter::once(&steps.first).chain(&steps.further);
    earlier.zip(&steps.further).filter_map(move |(last, step)| {
        let follows_on = (last.field, case(last)) == (step.field, case(step));
        (step.kind != StepKind::Tick || !follows_on).then_some(step)
    })
}

/// Names the case of each line that is in another than the line above, then all of them if there
/// are more than that shows.
fn name_cases(changed: &ChangedOwner, lines: &mut Vec<(Option<EventStamp>, String)>, most: usize) {
    let mut named = Vec::new();
    for (when, line) in lines.iter_mut() {
        let case = when.and_then(|when| changed.case(when));
        if let Some(case) = case.filter(|case| named.last() != Some(case)) {
            *line += &format!("   {DIM}{}{DIM:#}", describe::case(case));
            named.push(case);
        }
    }
    if changed.cases.iter().any(|case| !named.contains(&&*case.name)) {
        let names: Vec<_> =
            changed.cases.iter().map(|one| describe::case_name(&one.name)).collect();
        let count = counted(names.len() as u64, "case");
        lines.push((None, format!("differs in {count}: {}", listed(&names, most))));
    }
}
