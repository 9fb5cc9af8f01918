//! What a diagnosis needs of one capture: its events, and what each side said of them. An engine is
//! never run again for it.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::analysis::flips::changes;
use crate::capture::Header;
use crate::diff::verdict::{CaptureResult, Report};
use crate::diff::{self, ChangedOwner, Options, client_log};
use crate::engine::Build;
use crate::engine::builtin::is_past_limit;
use crate::observation::registrations::LoggedRegistrations;
use crate::observation::{Observation, Reports};
use crate::project::Project;
use crate::project::captures::Capture;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;
use crate::replay::{Cursor, Listener, Runner};
use crate::snapshot::{self, Recorder, Snapshot};
use crate::support::files;

/// A capture that shows no difference only confirms a fit, so a longer one is not kept.
const MOST_EVENTS_IF_CLEAN: u64 = 50_000;
/// A snapshot takes over ten times its file in memory, so a larger baseline is not held.
const MOST_BYTES_HELD: u64 = 1 << 18;

pub struct Evidence {
    pub spool: Spool,
    /// Before and after.
    pub sides: [Side; 2],
}

#[derive(Clone)]
pub enum Side {
    Rules(Rules),
    Snapshot(Box<Snapshot>),
    /// A large one, which is read whenever it is needed, and what it reports.
    Baseline(PathBuf, Reports),
    /// What a client's probes printed.
    Log(Arc<LoggedRegistrations>),
}

impl Side {
    pub fn snapshot(&self) -> Result<Option<Cow<'_, Snapshot>>> {
        Ok(match self {
            Self::Snapshot(said) => Some(Cow::Borrowed(said)),
            Self::Baseline(path, _) => Some(Cow::Owned(snapshot::read(files::open_text(path)?)?)),
            Self::Rules(_) | Self::Log(_) => None,
        })
    }
}

impl Evidence {
    /// What both sides report. A baseline of format 1 ran the steps that it does not hold.
    pub fn reports(&self) -> Reports {
        self.sides.iter().fold(Reports::all(), |common, side| match side {
            Side::Snapshot(said) if !said.is_format_1 => common & said.reports,
            Side::Baseline(_, reports) => common & *reports,
            _ => common,
        })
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
    ) -> Result<Option<Vec<ChangedOwner>>> {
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
        Ok(Some(changed))
    }
}

/// The evidence of a `check`, for each trace. `runs` has the snapshots of those that drifted under
/// a build that is no rule set; any other said what its baseline does.
pub fn of_baselines(
    project: &Project,
    runner: &Runner,
    traces: &[Capture],
    build: &Build,
    report: &Report,
    runs: Vec<Option<Snapshot>>,
) -> Vec<Option<Evidence>> {
    let evidence = |((trace, result), run): ((&Capture, &CaptureResult), Option<Snapshot>)| {
        let is_clean = result.finding()?.diff.changed.is_empty();
        let ((spool, outcome), baseline) =
            (runner.spool(&trace.path).ok()?, project.baseline(trace).ok()??);
        is_worth_keeping(is_clean, outcome.events).then_some(())?;
        let path = project.baseline_path(trace);
        let before = match path.metadata().ok()?.len() > MOST_BYTES_HELD && !baseline.is_format_1 {
            true => Side::Baseline(path, baseline.reports),
            false => Side::Snapshot(Box::new(baseline)),
        };
        let said = || run.map_or_else(|| before.clone(), |run| Side::Snapshot(Box::new(run)));
        let after = result.judge(build).rules().map_or_else(said, Side::Rules);
        Some(Evidence { spool, sides: [before, after] })
    };
    traces.par_iter().zip(&report.captures).zip(runs).map(evidence).collect()
}
