//! The search for the fewest events that pass a test.
//!
//! Whole objects are taken away first and then events, in ever smaller runs, and a cut stands if
//! the test still passes without it. Any build will do, since each try is an ordinary replay.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::id::OwnerKey;
use rustc_hash::FxHashSet;

use crate::capture::{CapturedEvent, Header, Item, Location, Notes, Sink, trace};
use crate::diff::NothingCompared;
use crate::engine::EngineFailure;
use crate::engine::builtin::is_past_limit;
use crate::replay::spool::Spool;
use crate::support::progress::Task;

/// The search ends once it has replayed this many events, and this many times the capture's.
const LEAST_BUDGET: u64 = 2_000_000;
const BUDGET_IN_CAPTURES: u64 = 30;
/// What starting two builds and loading their landblocks counts as, in events.
const COST_OF_A_TRY: u64 = 1000;
/// An outside engine may refuse a cut, such as one that joins many steps into a leap.
const MOST_ENGINE_FAILURES: u32 = 20;

/// Gives some events to a sink, as a capture's reader does.
pub type Read<'a> = dyn Fn(&mut Sink) -> Result<Notes> + 'a;
/// Replays some events, and gives the last that is needed to show what is wanted, if they show it.
pub type Test<'a> = dyn Fn(&Read) -> Result<Option<u64>> + 'a;

/// What is left of a capture.
pub struct Cut {
    pub file: tempfile::NamedTempFile,
    pub events: u64,
    /// No single event can go. False if the search ended at its limit.
    pub is_minimal: bool,
}

/// The events of `spool` pass the test as far as number `until`. All of `owner`'s are not cut at once.
pub fn cut(spool: Spool, until: u64, owner: OwnerKey, test: &Test) -> Result<Cut> {
    let is_needed = |one: &Result<Prepared>| one.as_ref().is_ok_and(|one| one.at <= until);
    let length = spool.events().take_while(is_needed).count() as u64;
    let budget = LEAST_BUDGET + BUDGET_IN_CAPTURES * length;
    let mut search =
        Search { test, spool, length, budget, failures: 0, task: Task::open_ended("trying cuts") };
    search.cut_objects(owner)?;
    search.cut_events()?;
    let file = search.write().context("cannot write a temporary file")?;
    Ok(Cut { file, events: search.length, is_minimal: search.budget > 0 })
}

struct Search<'a> {
    test: &'a Test<'a>,
    /// Its first `length` events pass the test.
    spool: Spool,
    length: u64,
    budget: u64,
    failures: u32,
    task: Task,
}

impl Search<'_> {
    fn events(&self) -> impl Iterator<Item = Result<Prepared>> {
        self.spool.events().take(self.length as usize)
    }

    fn cut_objects(&mut self, owner: OwnerKey) -> Result<()> {
        let ids = self.events().filter_map(|one| one.map(|one| one.event.object()).transpose());
        let ids: BTreeSet<_> = ids.collect::<Result<_>>()?;
        let mut others: Vec<_> = ids.into_iter().filter(|&id| owner != id.into()).collect();
        let mut size = others.len();
        while size > 0 {
            let mut needed = Vec::new();
            for run in others.chunks(size) {
                let gone: FxHashSet<_> = run.iter().copied().collect();
                if !self
                    .try_without(|_, event| event.object().is_some_and(|id| gone.contains(&id)))?
                {
                    needed.extend(run);
                }
            }
            (others, size) = (needed, halved(size as u64) as usize);
        }
        Ok(())
    }

    fn cut_events(&mut self) -> Result<()> {
        let mut size = self.length.div_ceil(2);
        while size > 0 && self.budget > 0 {
            let (mut start, before) = (0, self.length);
            while start < self.length {
                if !self.try_without(|index, _| (start..start + size).contains(&index))? {
                    start += size;
                }
            }
            // One cut can make way for another, so single events are tried until none goes.
            if size > 1 || self.length == before {
                size = halved(size).min(self.length);
            }
        }
        Ok(())
    }

    /// Makes a cut if the test still passes after it, and drops what the test then has no need of.
    fn try_without(&mut self, is_cut: impl Fn(u64, &Event) -> bool) -> Result<bool> {
        if self.budget == 0 {
            return Ok(false);
        }
        let (mut rest, mut length) = (Spool::default(), 0);
        rest.header = self.spool.header;
        for (index, prepared) in (0..).zip(self.events()) {
            let prepared = prepared?;
            if !is_cut(index, &prepared.event) {
                length += 1;
                rest.push(&prepared)?;
            }
        }
        self.budget = self.budget.saturating_sub(length + COST_OF_A_TRY);
        let first = match self.task.count(self.last_needed(&rest)) {
            Err(error) if is_past_limit(&error) || error.is::<NothingCompared>() => None,
            Err(error) if error.is::<EngineFailure>() && self.failures < MOST_ENGINE_FAILURES => {
                self.failures += 1;
                None
            }
            first => first?,
        };
        Ok(first.map(|at| (self.spool, self.length) = (rest, at.clamp(1, length))).is_some())
    }

    /// Events are numbered afresh, as they will be in the written trace.
    fn last_needed(&self, events: &Spool) -> Result<Option<u64>> {
        let read = |sink: &mut Sink| {
            sink(Item::Header(Header { recorded: None, ..events.header }))?;
            for prepared in events.events() {
                let Prepared { event, time, .. } = prepared?;
                sink(Item::Event(CapturedEvent {
                    event,
                    time,
                    at: None,
                    location: Location::Nowhere,
                }))?;
            }
            Ok(Notes::default())
        };
        (self.test)(&read)
    }

    fn write(&self) -> Result<tempfile::NamedTempFile> {
        let file = tempfile::NamedTempFile::new()?;
        let mut writer = trace::Writer::new(file, self.spool.header, &Notes::default())?;
        for prepared in self.events() {
            let Prepared { event, time, .. } = prepared?;
            writer.event(&event, time, None)?;
        }
        Ok(writer.finish()?)
    }
}

/// 5, 3, 2, 1, 0
fn halved(size: u64) -> u64 {
    size.div_ceil(2).min(size - 1)
}
