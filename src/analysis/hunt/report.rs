//! What a hunt found, as text and as JSON.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use floodmark_physics::behaviour::Behaviour;
use floodmark_physics::event::Event;
use serde_json::{Value, json};

use super::Hunt;
use super::failures::Crash;
use super::findings::{Finding, Proof};
use crate::analysis::diagnosis;
use crate::diff::diagnosis::{Cause, Diagnosis, Example, Fit};
use crate::diff::verdict::Verdict;
use crate::diff::{Aspect, ChangedOwner, describe};
use crate::support::text::{BOLD, DIM, GREEN, RED, argument, counted, grouped, listed, printable};

pub struct Report<'a> {
    pub hunt: &'a Hunt,
    pub builds: [String; 2],
    pub seed: u64,
    /// The options that another command needs to compare the same builds, each after a space.
    pub flags: String,
}

/// Besides loads and marks.
fn length(events: &[Event]) -> u64 {
    events.iter().filter(|event| !matches!(event, Event::Load(_) | Event::Mark(_))).count() as u64
}

fn path(path: &Path) -> String {
    path.display().to_string()
}

/// How an owner first differs, in a few lines.
fn first_change(changed: &ChangedOwner, aspect: Aspect) -> Vec<String> {
    match aspect {
        Aspect::Presence => changed.presence.iter().map(describe::presence).collect(),
        Aspect::Shapes => changed.shapes.iter().take(1).map(describe::shapes).collect(),
        Aspect::Cells => {
            changed.cells.iter().map(|change| describe::cells_line(change, false)).collect()
        }
        _ => changed.steps().take(1).flat_map(describe::moves).collect(),
    }
}

impl Report<'_> {
    fn crashes(&self) -> impl Iterator<Item = (&Crash, &PathBuf)> {
        self.hunt.crashes.iter().zip(&self.hunt.paths)
    }

    fn all_findings(&self) -> impl Iterator<Item = (&Finding, &PathBuf)> {
        self.hunt.findings.iter().zip(&self.hunt.paths[self.hunt.crashes.len()..])
    }

    /// Those that no switch explains.
    fn findings(&self) -> impl Iterator<Item = (&Finding, &PathBuf)> {
        self.all_findings().filter(|one| one.0.cause.is_none())
    }

    /// Each cause's example is its trace.
    fn diagnosis(&self) -> Option<Diagnosis> {
        let (rules, is_fitted) = self.hunt.fits?;
        let cause = |(finding, trace): (&Finding, &PathBuf)| {
            let (switch, changed) = (finding.cause?.switch, &finding.shown().changed);
            let shortest = Example {
                trace: path(trace),
                path: path(trace),
                case: None,
                owner: changed.owner,
                at: changed.first_at(),
            };
            Some(Cause {
                switch,
                values: rules.each_ref().map(|rules| switch.value(rules)),
                count: finding.cases as u64,
                shortest,
            })
        };
        let causes: Vec<_> = self.all_findings().filter_map(cause).collect();
        let explained = causes.iter().map(|cause| cause.count).sum();
        let unexplained = self.hunt.differing as u64 - explained;
        let fit =
            Fit { builds: rules.map(diagnosis::name), is_fitted, explained, unexplained, causes };
        Some(Diagnosis { fit: Some(fit), groups: Vec::new(), counts_cases: true })
    }

    pub fn json(&self) -> Value {
        let hunt = self.hunt;
        let names =
            |suspects: &[Behaviour]| suspects.iter().map(|one| one.name()).collect::<Vec<_>>();
        let crashes = self.crashes().map(|(crash, trace)| {
            json!({
                "symptom": {"aspect": "failure", "field": null, "owners": null},
                "behaviours": names(crash.suspect.as_slice()),
                "cases": crash.cases,
                "trace": path(trace),
                "events": length(&crash.events),
                "shrunk": crash.story.is_some(),
                "repeated": true,
                "error": crash.message,
            })
        });
        let findings = self.findings().map(|(finding, trace)| {
            let (symptom, changed) = (finding.shown().symptom, &finding.shown().changed);
            let owners = if symptom.is_of_static { "static" } else { "live" };
            json!({
                "symptom": {"aspect": symptom.aspect.name(), "field": symptom.field, "owners": owners},
                "behaviours": names(&finding.suspects),
                "cases": finding.cases,
                "trace": path(trace),
                "events": length(&finding.events),
                "shrunk": !matches!(finding.proof, Proof::DiffersAfter(_)),
                "repeated": finding.proof != Proof::NotRepeated,
                "id": changed.owner,
                "at": changed.first_at(),
            })
        });
        json!({
            "verdict": hunt.verdict().name(),
            "before": self.builds[0],
            "after": self.builds[1],
            "seed": self.seed,
            "cases": hunt.cases,
            "cases_differing": hunt.differing,
            "cases_not_run": hunt.not_run,
            "ties": hunt.ties,
            "behaviours_used": hunt.used.iter().count(),
            "left_out": hunt.left_out.map(|reports| reports.names()).unwrap_or_default(),
            "fit": self.diagnosis().and_then(|diagnosis| diagnosis::Json::from(&diagnosis).fit),
            "groups": crashes.chain(findings).collect::<Vec<_>>(),
            "remarks": hunt.remarks,
        })
    }

    fn crash(&self, f: &mut Formatter, crash: &Crash, trace: &Path) -> fmt::Result {
        let suspect =
            crash.suspect.map(|one| format!(", perhaps in {}", one.name())).unwrap_or_default();
        writeln!(f, "{BOLD}An engine fails{suspect}{BOLD:#}")?;
        crash.message.lines().try_for_each(|line| writeln!(f, "      {}", printable(line)))?;
        let story =
            crash.story.as_deref().unwrap_or("no case fails by itself, so this is the whole batch");
        writeln!(f, "      {}: {story}", counted(length(&crash.events), "event"))?;
        writeln!(f, "      {DIM}floodmark diff {}{}{DIM:#}", argument(&path(trace)), self.flags)
    }

    fn finding(&self, f: &mut Formatter, finding: &Finding, trace: &Path) -> fmt::Result {
        let (shown, cases) = (finding.shown(), counted(finding.cases as u64, "case"));
        match finding.suspects.split_first() {
            Some((chief, others)) => {
                let (account, agreeing) = (chief.account(), self.hunt.agreeing.of(*chief));
                let agreeing =
                    if agreeing == 0 { "no event".to_owned() } else { counted(agreeing, "event") };
                write!(
                    f,
                    "{BOLD}{}{BOLD:#}   {cases}; {agreeing} used it and agreed",
                    account.name
                )?;
                if !others.is_empty() {
                    let others: Vec<_> = others.iter().map(|one| one.name()).collect();
                    write!(f, " {DIM}(or: {}){DIM:#}", others.join(", "))?;
                }
                writeln!(f, "\n      Retail [{}]: {}", account.symbol, account.says)?;
            }
            None => {
                let owners = if shown.symptom.is_of_static { "statics" } else { "live objects" };
                writeln!(
                    f,
                    "{BOLD}The {} of {owners}{BOLD:#}   {cases}",
                    shown.symptom.aspect.name()
                )?;
            }
        }
        writeln!(f, "      {}: {}", counted(length(&finding.events), "event"), shown.case.story)?;
        let lines = first_change(&shown.changed, shown.symptom.aspect);
        for (index, line) in lines.iter().filter(|line| !line.is_empty()).enumerate() {
            let owner =
                if index == 0 { format!("{} ", shown.changed.owner) } else { "  ".to_owned() };
            writeln!(f, "      {owner}{line}")?;
        }
        match finding.proof {
            Proof::DiffersAfter(cases) => {
                let cases = counted(cases as u64, "earlier case");
                writeln!(
                    f,
                    "      It differs only after {cases}, so an engine keeps something that it should forget."
                )?;
            }
            Proof::NotRepeated => writeln!(
                f,
                "      It did not differ again, so an engine does not always answer alike."
            )?,
            Proof::Differs | Proof::Untried => {}
        }
        writeln!(f, "      {DIM}floodmark diff {}{}{DIM:#}", argument(&path(trace)), self.flags)
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (hunt, [before, after]) =
            (self.hunt, self.builds.each_ref().map(|build| printable(build)));
        writeln!(f, "{BOLD}{before} → {after}{BOLD:#}   seed {}\n", self.seed)?;
        if let Some(diagnosis) = &self.diagnosis() {
            writeln!(
                f,
                "{}",
                diagnosis::Text { diagnosis, sides: [&before, &after], flags: Some("") }
            )?;
        }
        for (number, (crash, trace)) in (1..).zip(self.crashes()) {
            write!(f, "{number:>4}  ")?;
            self.crash(f, crash, trace)?;
            writeln!(f)?;
        }
        for (number, (finding, trace)) in (1 + hunt.crashes.len()..).zip(self.findings()) {
            write!(f, "{number:>4}  ")?;
            self.finding(f, finding, trace)?;
            writeln!(f)?;
        }
        if let Some(left_out) = hunt.left_out.filter(|reports| !reports.is_empty()) {
            writeln!(
                f,
                "Only one side reports {}, so that was left out.",
                listed(&left_out.names(), usize::MAX)
            )?;
        }
        let style = if hunt.verdict() == Verdict::Clean { GREEN } else { RED };
        let (cases, used) = (counted(hunt.cases as u64, "case"), hunt.used.iter().count());
        write!(f, "{style}{cases} using {used} of {} behaviours: ", Behaviour::ALL.len())?;
        match hunt.differing {
            0 => write!(f, "none differs")?,
            count => write!(
                f,
                "{} differing, in {}",
                grouped(count as u64),
                counted(hunt.findings.len() as u64, "group")
            )?,
        }
        let failures = hunt.crashes.iter().map(|crash| crash.cases).sum();
        let tails = [
            (failures, counted(failures, "failure")),
            (hunt.ties as u64, format!("{} left out", counted(hunt.ties as u64, "tie"))),
            (hunt.not_run as u64, format!("{} not run", grouped(hunt.not_run as u64))),
        ];
        tails.iter().filter(|tail| tail.0 > 0).try_for_each(|tail| write!(f, "; {}", tail.1))?;
        writeln!(f, ".{style:#}")
    }
}
