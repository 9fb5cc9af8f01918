//! What `sabotage` found, as text and as JSON.

use std::fmt::{self, Display, Formatter};

use serde_json::{Value, json};

use super::{Fault, FaultStatus, Sabotage};
use crate::diff::verdict::Verdict;
use crate::project::CONFIG;
use crate::support::text::{BOLD, DIM, GREEN, RED, aligned, counted, printable};

impl Sabotage {
    fn with(&self, status: FaultStatus) -> Vec<&Fault> {
        self.faults.iter().filter(|fault| fault.status() == status).collect()
    }

    pub fn json(&self) -> Value {
        let names = |status| self.with(status).into_iter().map(Fault::name).collect::<Vec<_>>();
        let fault = |fault: &Fault| {
            let noticed = fault.noticed.as_ref().map(
                |notice| json!({"trace": notice.trace, "build": notice.rule_set, "id": notice.owner}),
            );
            json!({"fault": fault.name(), "hint": fault.hint(), "excuse": fault.excuse, "noticed": noticed})
        };
        json!({
            "verdict": self.verdict().name(),
            "traces": self.traces,
            "unnoticed": names(FaultStatus::Unnoticed),
            "excused": names(FaultStatus::Excused),
            "needless_excuses": names(FaultStatus::NeedlessExcuse),
            "faults": self.faults.iter().map(fault).collect::<Vec<_>>(),
            "errors": self.errors,
        })
    }

    fn section(
        &self,
        f: &mut Formatter,
        status: FaultStatus,
        heading: &str,
        remark: impl Fn(&Fault) -> Option<String>,
    ) -> fmt::Result {
        let faults = self.with(status);
        if faults.is_empty() {
            return Ok(());
        }
        writeln!(f, "{BOLD}{heading}{BOLD:#}")?;
        for (fault, name) in faults.iter().zip(aligned(faults.iter().map(|fault| fault.name()))) {
            let remark = printable(&remark(fault).unwrap_or_default());
            writeln!(f, "  {name}  {DIM}{remark}{DIM:#}")?;
        }
        writeln!(f)
    }
}

impl Display for Sabotage {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let heading = "No trace notices these. Add one with:";
        self.section(f, FaultStatus::Unnoticed, heading, |fault| Some(fault.hint().to_owned()))?;
        let heading = format!("These excuses are no longer needed. Take them out of {CONFIG}:");
        self.section(f, FaultStatus::NeedlessExcuse, &heading, |fault| {
            let notice = fault.noticed.as_ref()?;
            Some(format!("noticed by {} under {}", notice.trace, notice.rule_set))
        })?;
        self.section(f, FaultStatus::Excused, "Excused:", |fault| fault.excuse.clone())?;

        let [unnoticed, excused] =
            [FaultStatus::Unnoticed, FaultStatus::Excused].map(|s| self.with(s).len());
        let style = if self.verdict() == Verdict::Clean { GREEN } else { RED };
        write!(
            f,
            "{style}{} on {}: {} noticed, {excused} excused, {unnoticed} unnoticed",
            counted(self.faults.len() as u64, "fault"),
            counted(self.traces, "trace"),
            self.faults.len() - unnoticed - excused,
        )?;
        if let needless @ 1.. = self.with(FaultStatus::NeedlessExcuse).len() {
            write!(f, "; {}", counted(needless as u64, "needless excuse"))?;
        }
        if !self.errors.is_empty() {
            write!(f, "; {} could not be used", counted(self.errors.len() as u64, "trace"))?;
        }
        writeln!(f, "{style:#}")
    }
}
