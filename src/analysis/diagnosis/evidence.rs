//! What a diagnosis needs of one capture: its events, and what each side said of them. An engine is
//! never run again for it.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::fit::Differing;
use crate::analysis::flips::changes;
use crate::capture::Header;
use crate::diff::verdict::{CaptureResult, Report};
use crate::diff::{self, Options, client_log};
use crate::engine::Build;
use crate::engine::builtin::is_past_limit;
use crate::observation::registrations::LoggedRegistrations;
use crate::observation::{Observation, Reports};
use crate::project::Project;
use crate::project::captures::Capture;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;
use crate::replay::{Cursor, Listener, Runner};
use crate::snapshot::{Recorder, Snapshot, Stored};
use crate::support::spill::Spill;

/// A capture that shows no difference only confirms a fit, so a longer one is not kept.
const MOST_EVENTS_IF_CLEAN: u64 = 50_000;

pub struct Evidence {
    pub spool: Spool,
    /// Before and after.
    pub sides: [Side; 2],
}

#[derive(Clone)]
pub enum Side {
    Rules(Rules),
    Snapshot(Box<Snapshot>),
    /// A snapshot that is read whenever it is needed, and what its build ran.
    Stored(Arc<Stored>, Reports),
    /// What a client's probes printed.
    Log(Arc<LoggedRegistrations>),
}

impl Side {
    pub fn snapshot(&self) -> Result<Option<Cow<'_, Snapshot>>> {
        Ok(match self {
            Self::Snapshot(said) => Some(Cow::Borrowed(said)),
            Self::Stored(said, _) => Some(Cow::Owned(said.read()?)),
            Self::Rules(_) | Self::Log(_) => None,
        })
    }

    /// Moves a snapshot into the file of `store`.
    ///
    /// # Errors
    /// If that cannot be written.
    pub fn stored(self, store: &Spill<0>) -> Result<Self> {
        let Self::Snapshot(said) = &self else { return Ok(self) };
        Ok(Self::Stored(Arc::new(Stored::new(said, store)?), self.reports()))
    }

    /// A baseline of format 1 ran the steps that it does not hold.
    fn reports(&self) -> Reports {
        match self {
            Self::Snapshot(said) if !said.is_format_1 => said.reports,
            Self::Stored(_, reports) => *reports,
            _ => Reports::all(),
        }
    }
}

impl Evidence {
    /// What both sides report.
    pub fn reports(&self) -> Reports {
        self.sides[0].reports() & self.sides[1].reports()
    }

    /// Moves it into the file of `store`. A diagnosis needs that of every capture at once, and a
    /// snapshot takes over ten times its text in memory.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn stored(self, store: &Spill<0>) -> Result<Self> {
        let [before, after] = self.sides.map(|side| side.stored(store));
        Ok(Self { spool: self.spool.stored(store)?, sides: [before?, after?] })
    }
}

/// Listens to a replay of two builds.
pub struct Gatherer {
    spool: Spool,
    sides: [Result<Rules, Box<Recorder>>; 2],
    events: u64,
}

pub fn is_worth_keeping(is_clean: bool, events: u64) -> bool {
    !is_clean || events <= MOST_EVENTS_IF_CLEAN
}

impl Gatherer {
    pub fn new(builds: &[Build; 2]) -> Self {
        let side = |build: &Build| {
            build.rules().ok_or_else(|| Box::new(Recorder::default().paced(build.keeps_pace())))
        };
        Self { spool: Spool::default(), sides: builds.each_ref().map(side), events: 0 }
    }

    pub fn events(&self) -> u64 {
        self.events
    }

    pub fn finish(self) -> Evidence {
        let side = |side: Result<_, Box<Recorder>>| {
            side.map_or_else(|recorder| Side::Snapshot(Box::new(recorder.finish())), Side::Rules)
        };
        Evidence { spool: self.spool, sides: self.sides.map(side) }
    }
}

impl Listener for Gatherer {
    fn header(&mut self, header: &Header) {
        self.spool.header(header);
    }

    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        self.events = prepared.at;
        self.sides
            .iter_mut()
            .filter_map(|side| side.as_mut().err())
            .for_each(|recorder| Recorder::event(recorder, prepared));
        self.spool.push(prepared)
    }

    fn observation(&mut self, side: usize, observation: Observation) -> Result<()> {
        self.sides[side].as_mut().err().map_or(Ok(()), |recorder| recorder.observe(observation))
    }

    fn wants(&self, side: usize) -> bool {
        self.sides[side].is_err()
    }
}

/// Some events, with what one side said of them.
#[derive(Clone, Copy)]
pub struct Exhibit<'a> {
    pub spool: &'a Spool,
    pub said: &'a Side,
    /// The side is the one after.
    pub is_after: bool,
    /// The only owners that count, if not all.
    pub owners: Option<&'a FxHashSet<OwnerKey>>,
    /// The only statics to register, if not all.
    pub statics: Option<&'a FxHashSet<OwnerKey>>,
}

/// A rule set's snapshot, which can stand after a baseline. `None` if it goes past a limit.
pub fn record(
    rerun: Rerun,
    rules: Rules,
    owners: Option<&FxHashSet<OwnerKey>>,
) -> Result<Option<Snapshot>> {
    let mut recorder = Recorder::keeping_events().paced(true);
    let is_wanted = |owner| owners.is_none_or(|owners| owners.contains(&owner));
    match Cursor::new(rerun, &[rules]).feed(&mut recorder, is_wanted) {
        Err(error) if is_past_limit(&error) => Ok(None),
        fed => fed.map(|()| Some(recorder.finish())),
    }
}

impl Exhibit<'_> {
    /// Where the side differs from a rule set. `None` if that goes past a limit.
    pub fn differences(
        &self,
        world: &World,
        rules: Rules,
        options: &Options,
    ) -> Result<Option<Vec<Differing>>> {
        let rerun = Rerun { statics: self.statics, ..Rerun::whole(world, self.spool) };
        let Some(run) = record(rerun, rules, self.owners)? else {
            return Ok(None);
        };
        let mut changed = changes(match (self.said, self.said.snapshot()?) {
            // Events are known from the second side, and a baseline has none.
            (_, Some(said)) if self.is_after && said.timeline.is_some() => {
                diff::compare(&run, &said, options)
            }
            (_, Some(said)) => diff::compare(&said, &run, options),
            (Side::Log(said), _) => client_log::against_build(
                said,
                self.is_after,
                &run,
                world,
                options,
                &mut Vec::new(),
            ),
            _ => return Ok(Some(Vec::new())),
        })?;
        changed.retain(|changed| self.owners.is_none_or(|owners| owners.contains(&changed.owner)));
        Ok(Some(Differing::all(&changed)))
    }
}

/// The evidence of a `check`, for each trace, in the file of `store`. `runs` has the results of those
/// that drifted under a build that is no rule set; any other said what its baseline does.
///
/// # Errors
/// If the file cannot be written.
pub fn of_baselines(
    project: &Project,
    runner: &Runner,
    traces: &[Capture],
    build: &Build,
    report: &Report,
    runs: Vec<Option<Side>>,
    store: &Spill<0>,
) -> Result<Vec<Option<Evidence>>> {
    let read = |trace: &Capture, result: &CaptureResult| {
        let is_clean = result.finding()?.diff.changed.is_empty();
        let (spool, outcome) = runner.spool(&trace.path).ok()?;
        is_worth_keeping(is_clean, outcome.events).then_some(())?;
        Some((spool, project.baseline(trace).ok()??))
    };
    let evidence = |((trace, result), run): ((&Capture, &CaptureResult), Option<Side>)| {
        let Some((spool, baseline)) = read(trace, result) else { return Ok(None) };
        let before = Side::Snapshot(Box::new(baseline)).stored(store)?;
        let after = result.judge(build).rules().map(Side::Rules).or(run);
        let sides = [before.clone(), after.unwrap_or(before)];
        Evidence { spool, sides }.stored(store).map(Some)
    };
    traces.par_iter().zip(&report.captures).zip(runs).map(evidence).collect()
}
