//! What `sabotage` found, as text and as JSON.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::behaviour::Account;
use serde_json::{Value, json};

use super::behaviours::Coverage;
use super::{Fault, FaultStatus, Sabotage};
use crate::diff::verdict::Verdict;
use crate::project::CONFIG;
use crate::support::text::{BOLD, DIM, GREEN, RED, aligned, counted, printable};

impl Sabotage {
    fn with(&self, status: FaultStatus) -> Vec<&Fault> {
        self.faults.iter().filter(|fault| fault.status() == status).collect()
    }

    /// `None` for those that the world cannot show.
    fn behaviours_with(&self, status: Option<FaultStatus>) -> Vec<&Coverage> {
        self.behaviours.iter().filter(|one| one.status() == status).collect()
    }

    pub fn json(&self) -> Value {
        let names = |status| self.with(status).into_iter().map(Fault::name).collect::<Vec<_>>();
        let fault = |fault: &Fault| {
            let noticed = fault.noticed.as_ref().map(
                |notice| json!({"trace": notice.trace, "build": notice.rule_set, "id": notice.owner}),
            );
            json!({"fault": fault.name(), "hint": fault.hint(), "excuse": fault.excuse, "noticed": noticed})
        };
        let behaviours = |status| {
            self.behaviours_with(status)
                .into_iter()
                .map(|one| one.behaviour.name().to_owned())
                .collect::<Vec<_>>()
        };
        let both = |status| [names(status), behaviours(Some(status))].concat();
        let coverage = |one: &Coverage| json!({"behaviour": one.behaviour.name(), "cases": one.cases.len(), "excuse": one.excuse});
        json!({
            "verdict": self.verdict().name(),
            "traces": self.traces,
            "unnoticed": names(FaultStatus::Unnoticed),
            "unused": behaviours(Some(FaultStatus::Unnoticed)),
            "not_shown_by_world": behaviours(None),
            "excused": both(FaultStatus::Excused),
            "needless_excuses": both(FaultStatus::NeedlessExcuse),
            "faults": self.faults.iter().map(fault).collect::<Vec<_>>(),
            "behaviours": self.behaviours.iter().map(coverage).collect::<Vec<_>>(),
            "errors": self.errors,
        })
    }

    /// The faults and the behaviours that have a status, each with a remark.
    fn rows(
        &self,
        status: FaultStatus,
        of_fault: impl Fn(&Fault) -> Option<String>,
        of_behaviour: impl Fn(&Coverage) -> Option<String>,
    ) -> Vec<(String, String)> {
        let faults = self
            .with(status)
            .into_iter()
            .filter_map(|fault| Some((fault.name(), of_fault(fault)?)));
        let behaviours = self.behaviours_with(Some(status)).into_iter();
        faults
            .chain(
                behaviours
                    .filter_map(|one| Some((one.behaviour.name().to_owned(), of_behaviour(one)?))),
            )
            .collect()
    }

    /// A row for each topic, so that a small corpus does not get hundreds.
    fn by_topic(&self, status: Option<FaultStatus>) -> Vec<(String, String)> {
        let names: Vec<_> =
            self.behaviours_with(status).iter().map(|one| one.behaviour.account()).collect();
        let row = |topic: &[&Account]| {
            let names: Vec<_> = topic.iter().map(|one| one.name).collect();
            (topic[0].topic.to_owned(), names.join(" "))
        };
        names.chunk_by(|one, other| one.topic == other.topic).map(row).collect()
    }
}

fn section(f: &mut Formatter, heading: &str, rows: &[(String, String)]) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(f, "{BOLD}{heading}{BOLD:#}")?;
    for (row, name) in rows.iter().zip(aligned(rows.iter().map(|row| &row.0))) {
        writeln!(f, "  {name}  {DIM}{}{DIM:#}", printable(&row.1))?;
    }
    writeln!(f)
}

impl Display for Sabotage {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let unnoticed =
            self.rows(FaultStatus::Unnoticed, |fault| Some(fault.hint().to_owned()), |_| None);
        section(f, "No trace notices these. Add one with:", &unnoticed)?;
        let heading = "No trace uses these behaviours. `floodmark hunt --cover -o traces` writes some that do:";
        section(f, heading, &self.by_topic(Some(FaultStatus::Unnoticed)))?;
        let needless = self.rows(
            FaultStatus::NeedlessExcuse,
            |fault| {
                fault
                    .noticed
                    .as_ref()
                    .map(|notice| format!("noticed by {} under {}", notice.trace, notice.rule_set))
            },
            |behaviour| behaviour.cases.first().map(|case| format!("used by {}", case.trace)),
        );
        section(
            f,
            &format!("These excuses are no longer needed. Take them out of {CONFIG}:"),
            &needless,
        )?;
        section(
            f,
            "Excused:",
            &self.rows(FaultStatus::Excused, |one| one.excuse.clone(), |one| one.excuse.clone()),
        )?;
        section(f, "No case was found on this world for these behaviours:", &self.by_topic(None))?;

        let style = if self.verdict() == Verdict::Clean { GREEN } else { RED };
        let statuses = [Some(FaultStatus::Unnoticed), Some(FaultStatus::Excused), None];
        let [unused, excused, not_shown] =
            statuses.map(|status| self.behaviours_with(status).len());
        let used = self.behaviours.len() - unused - excused - not_shown;
        writeln!(
            f,
            "{style}{} behaviours: {used} used, {excused} excused, {not_shown} beyond this world, {unused} unused",
            self.behaviours.len()
        )?;
        let [unnoticed, excused] =
            [FaultStatus::Unnoticed, FaultStatus::Excused].map(|s| self.with(s).len());
        write!(
            f,
            "{} on {}: {} noticed, {excused} excused, {unnoticed} unnoticed",
            counted(self.faults.len() as u64, "fault"),
            counted(self.traces, "trace"),
            self.faults.len() - unnoticed - excused,
        )?;
        if !needless.is_empty() {
            write!(f, "; {}", counted(needless.len() as u64, "needless excuse"))?;
        }
        if !self.errors.is_empty() {
            write!(f, "; {} could not be used", counted(self.errors.len() as u64, "trace"))?;
        }
        writeln!(f, "{style:#}")
    }
}
