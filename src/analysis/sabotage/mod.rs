//! Testing a corpus: each known fault is planted in turn, to see whether any trace would drift, and
//! each behaviour has to be used.

mod behaviours;
mod hints;
mod page;
mod report;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use floodmark_physics::Rules;
use floodmark_physics::behaviour::Behaviour;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::{SWITCHES, Switch, Value};
use rayon::prelude::*;

use self::behaviours::{Coverage, UsingCase};
pub use self::page::Page;
use super::hunt;
use crate::diff::verdict::Verdict;
use crate::diff::{self, Options, Tolerance};
use crate::engine::builtin::is_past_limit;
use crate::project::captures::Capture;
use crate::replay::Runner;
use crate::replay::rerun::Rerun;
use crate::snapshot::Snapshot;
use crate::support::progress::Task;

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

impl FaultStatus {
    fn of(is_noticed: bool, is_excused: bool) -> Self {
        match (is_noticed, is_excused) {
            (true, false) => Self::Noticed,
            (true, true) => Self::NeedlessExcuse,
            (false, false) => Self::Unnoticed,
            (false, true) => Self::Excused,
        }
    }
}

impl Coverage {
    /// `None` if the world cannot show it.
    pub fn status(&self) -> Option<FaultStatus> {
        (!self.cannot_be_shown)
            .then(|| FaultStatus::of(!self.cases.is_empty(), self.excuse.is_some()))
    }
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
        FaultStatus::of(self.noticed.is_some(), self.excuse.is_some())
    }

    /// `None` if the rule set has this value already.
    fn planted_in(&self, rules: Rules) -> Option<Rules> {
        self.switch.set(rules, self.value.name).filter(|&faulty| faulty != rules)
    }
}

/// Every fault, and what has become of it so far.
pub struct Sabotage {
    pub faults: Vec<Fault>,
    /// One for each behaviour, in the table's order.
    pub behaviours: Vec<Coverage>,
    pub traces: u64,
    /// Why other traces could not be used.
    pub errors: Vec<String>,
}

impl Sabotage {
    /// `excuses` has a reason for each excused fault or behaviour, by name.
    ///
    /// # Errors
    /// If an excuse names neither, or gives no reason.
    pub fn new(excuses: &BTreeMap<String, String>) -> Result<Self> {
        let of_switch = |switch: &'static Switch| {
            let fault = move |value| Fault { switch, value, excuse: None, noticed: None };
            switch.values.iter().map(fault)
        };
        let mut faults: Vec<_> = (SWITCHES.iter().flat_map(of_switch))
            .filter(|fault| Rules::SETS.iter().any(|set| fault.planted_in(set.1).is_some()))
            .collect();
        let coverage = |&behaviour| Coverage {
            behaviour,
            excuse: None,
            cases: Vec::new(),
            cannot_be_shown: false,
        };
        let mut behaviours: Vec<_> = Behaviour::ALL.iter().map(coverage).collect();
        for (name, reason) in excuses {
            let of_fault = faults
                .iter_mut()
                .find(|fault| fault.name() == *name)
                .map(|fault| &mut fault.excuse);
            let of_behaviour = behaviours
                .iter_mut()
                .find(|one| one.behaviour.name() == name)
                .map(|one| &mut one.excuse);
            let excuse = of_fault.or(of_behaviour).with_context(|| {
                format!(
                    "{name:?} is no fault and no behaviour; name one as `floodmark sabotage` does, such as \"cap=none\" or \"cylinder.land\""
                )
            })?;
            ensure!(!reason.trim().is_empty(), "{name:?} has no reason; say why it is excused");
            *excuse = Some(reason.clone());
        }
        Ok(Self { faults, behaviours, traces: 0, errors: Vec::new() })
    }

    pub fn verdict(&self) -> Verdict {
        let mut statuses = self
            .faults
            .iter()
            .map(Fault::status)
            .chain(self.behaviours.iter().filter_map(Coverage::status));
        Verdict::drift_if(
            statuses.any(|status| {
                matches!(status, FaultStatus::Unnoticed | FaultStatus::NeedlessExcuse)
            }),
        )
        .unjudged_if(!self.errors.is_empty())
    }

    /// Tries the faults on the traces, on the current rayon pool. The result does not depend on the
    /// pool's size.
    ///
    /// # Errors
    /// If the world cannot be searched for the behaviours that no trace uses.
    pub fn run(
        &mut self,
        runner: &Runner,
        mut traces: Vec<Capture>,
        tolerance: Tolerance,
    ) -> Result<()> {
        // Short traces go first, so that few faults are left to try on the long ones.
        traces.sort_by_cached_key(|trace| trace.path.metadata().map_or(0, |file| file.len()));
        let task = Task::new("traces", traces.len());
        for trace @ Capture { name, path } in &traces {
            let tried = runner.spool(path).and_then(|(spool, _)| {
                let rerun = Rerun::whole(runner.world, &spool);
                let tried = self
                    .try_on(name, rerun, tolerance)
                    .and_then(|()| self.note_behaviours(trace, rerun));
                tried.with_context(|| path.display().to_string())
            });
            self.errors.extend(tried.err().map(|error| format!("{error:#}")));
            task.advance(1);
        }
        self.behaviours.iter_mut().for_each(|coverage| coverage.cases.sort());
        let is_unused =
            |coverage: &&mut Coverage| coverage.status() == Some(FaultStatus::Unnoticed);
        let unused: Vec<_> = self.behaviours.iter_mut().filter(is_unused).collect();
        if !unused.is_empty() {
            let showable = hunt::cover::showable(
                runner.world,
                unused.iter().map(|one| one.behaviour).collect(),
            )?;
            unused
                .into_iter()
                .for_each(|one| one.cannot_be_shown = !showable.contains(one.behaviour));
        }
        Ok(())
    }

    fn note_behaviours(&mut self, trace: &Capture, rerun: Rerun) -> Result<()> {
        let folders = trace
            .name
            .rsplit_once('/')
            .map(|(folders, _)| format!("{folders}/"))
            .unwrap_or_default();
        let file = folders + &trace.path.file_name().unwrap_or_default().to_string_lossy();
        for (mark, [by_objects, by_loads]) in behaviours::of_cases(rerun)? {
            for behaviour in (by_objects | by_loads).iter() {
                let (trace, file, mark) = (trace.name.clone(), file.clone(), mark.clone());
                let case =
                    UsingCase { is_by_load: !by_objects.contains(behaviour), trace, file, mark };
                self.behaviours[behaviour as usize].cases.push(case);
            }
        }
        Ok(())
    }

    /// Tries each fault that is still unnoticed on one trace, under each rule set.
    ///
    /// # Errors
    /// If the trace cannot be replayed under one of the rule sets, or shows nothing.
    fn try_on(&mut self, trace: &str, rerun: Rerun, tolerance: Tolerance) -> Result<()> {
        let mut sets = Rules::SETS;
        sets.reverse();
        sets.sort_by_key(|set| set.1 != Rules::RETAIL);
        for (rule_set, rules) in sets {
            let open = self.faults.iter_mut().filter(|fault| fault.noticed.is_none());
            let open: Vec<_> = open.filter_map(|one| Some((one.planted_in(rules)?, one))).collect();
            if open.is_empty() {
                continue;
            }
            let baseline = rerun.record(rules, |_| true)?;
            diff::ensure_comparable(&baseline)?;
            let task = Task::new("trying faults", open.len());
            open.into_par_iter().with_max_len(1).try_for_each(|(faulty, fault)| {
                let notice = |owner| Notice { trace: trace.to_owned(), rule_set, owner };
                fault.noticed = match task.count(rerun.record(faulty, |_| true)) {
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
