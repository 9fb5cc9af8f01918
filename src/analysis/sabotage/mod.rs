//! Testing a corpus: each known fault is planted in turn, to see whether any trace would drift.

mod hints;
mod report;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use floodmark_physics::Rules;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::{SWITCHES, Switch, Value};
use rayon::prelude::*;

use crate::diff::verdict::Verdict;
use crate::diff::{self, Options, Tolerance};
use crate::engine::builtin::is_past_limit;
use crate::project::captures::Capture;
use crate::replay::Runner;
use crate::replay::rerun::Rerun;
use crate::snapshot::Snapshot;

/// A value of a switch, put into a rule set that has another.
pub struct Fault {
    switch: &'static Switch,
    value: &'static Value,
    /// Why the project does not expect a trace to notice it.
    pub excuse: Option<String>,
    pub noticed: Option<Notice>,
}

/// The first drift that a fault caused.
pub struct Notice {
    pub trace: String,
    pub rule_set: &'static str,
    /// `None` if the replay went past a limit instead.
    pub owner: Option<OwnerKey>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultStatus {
    Noticed,
    Unnoticed,
    Excused,
    /// It is excused, and a trace notices it.
    NeedlessExcuse,
}

impl Fault {
    /// `cap=none`
    pub fn name(&self) -> String {
        format!("{}={}", self.switch.name, self.value.name)
    }

    /// The kind of object that would show it.
    pub fn hint(&self) -> &'static str {
        hints::hint(self.switch.id, self.value.name)
    }

    pub fn status(&self) -> FaultStatus {
        match (&self.noticed, &self.excuse) {
            (Some(_), None) => FaultStatus::Noticed,
            (Some(_), Some(_)) => FaultStatus::NeedlessExcuse,
            (None, None) => FaultStatus::Unnoticed,
            (None, Some(_)) => FaultStatus::Excused,
        }
    }

    /// `None` if the rule set has this value already.
    fn planted_in(&self, rules: Rules) -> Option<Rules> {
        self.switch.set(rules, self.value.name).filter(|&faulty| faulty != rules)
    }
}

/// Every fault, and what has become of it so far.
pub struct Sabotage {
    pub faults: Vec<Fault>,
    pub traces: u64,
    /// Why other traces could not be used.
    pub errors: Vec<String>,
}

impl Sabotage {
    /// `excuses` has a reason for each excused fault, by name.
    ///
    /// # Errors
    /// If an excuse names no fault, or gives no reason.
    pub fn new(excuses: &BTreeMap<String, String>) -> Result<Self> {
        let of_switch = |switch: &'static Switch| {
            let fault = move |value| Fault { switch, value, excuse: None, noticed: None };
            switch.values.iter().map(fault)
        };
        let mut faults: Vec<_> = (SWITCHES.iter().flat_map(of_switch))
            .filter(|fault| Rules::SETS.iter().any(|set| fault.planted_in(set.1).is_some()))
            .collect();
        for (name, reason) in excuses {
            let fault =
                faults.iter_mut().find(|fault| fault.name() == *name).with_context(|| {
                    format!(
                        "{name:?} is no fault; name one as `floodmark sabotage` does: \"cap=none\""
                    )
                })?;
            ensure!(!reason.trim().is_empty(), "{name:?} has no reason; say why it is excused");
            fault.excuse = Some(reason.clone());
        }
        Ok(Self { faults, traces: 0, errors: Vec::new() })
    }

    pub fn verdict(&self) -> Verdict {
        let fails = [FaultStatus::Unnoticed, FaultStatus::NeedlessExcuse];
        Verdict::drift_if(self.faults.iter().any(|fault| fails.contains(&fault.status())))
            .unjudged_if(!self.errors.is_empty())
    }

    /// Tries the faults on the traces, on the current rayon pool. The result does not depend on the
    /// pool's size. `progress` is told of each finished trace, with the number of all.
    pub fn run(
        &mut self,
        runner: &Runner,
        mut traces: Vec<Capture>,
        tolerance: Tolerance,
        progress: &dyn Fn(usize),
    ) {
        // Short traces go first, so that few faults are left to try on the long ones.
        traces.sort_by_cached_key(|trace| trace.path.metadata().map_or(0, |file| file.len()));
        for Capture { name, path } in &traces {
            let tried = runner.spool(path).and_then(|(spool, _)| {
                self.try_on(name, Rerun::whole(runner.world, &spool), tolerance)
                    .with_context(|| path.display().to_string())
            });
            self.errors.extend(tried.err().map(|error| format!("{error:#}")));
            progress(traces.len());
        }
    }

    /// Tries each fault that is still unnoticed on one trace, under each rule set.
    ///
    /// # Errors
    /// If the trace cannot be replayed under one of the rule sets, or shows nothing.
    fn try_on(&mut self, trace: &str, rerun: Rerun, tolerance: Tolerance) -> Result<()> {
        for (rule_set, rules) in Rules::SETS.into_iter().rev() {
            let open = self.faults.iter_mut().filter(|fault| fault.noticed.is_none());
            let open: Vec<_> = open.filter_map(|one| Some((one.planted_in(rules)?, one))).collect();
            if open.is_empty() {
                continue;
            }
            let baseline = rerun.record(rules)?;
            diff::ensure_comparable(&baseline)?;
            open.into_par_iter().with_max_len(1).try_for_each(|(faulty, fault)| {
                let notice = |owner| Notice { trace: trace.to_owned(), rule_set, owner };
                fault.noticed = match rerun.record(faulty) {
                    Err(error) if is_past_limit(&error) => Some(notice(None)),
                    snapshot => first_drift(&baseline, &snapshot?, tolerance)?
                        .map(|owner| notice(Some(owner))),
                };
                anyhow::Ok(())
            })?;
        }
        self.traces += 1;
        Ok(())
    }
}

/// As `check` compares.
fn first_drift(
    baseline: &Snapshot,
    run: &Snapshot,
    tolerance: Tolerance,
) -> Result<Option<OwnerKey>> {
    let diff = diff::compare(baseline, run, &Options { tolerance, ..Options::default() })?;
    Ok(diff.changed.first().map(|changed| changed.owner))
}
