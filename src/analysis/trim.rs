//! Cutting a capture down to the events that one owner's difference needs.
//!
//! Whole objects are taken away first and then events, in ever smaller runs, and a cut stands if
//! the builds still differ without it. Any build will do, since each try is an ordinary replay.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::id::OwnerKey;
use rustc_hash::FxHashSet;

use crate::capture::source::name;
use crate::capture::{self, CapturedEvent, Header, Item, Location, Notes, Sink, trace};
use crate::diff::verdict::Finding;
use crate::diff::{Aspect, ChangedOwner, Filter, NothingCompared, Options, Pair, Selector};
use crate::engine::builtin::is_past_limit;
use crate::engine::{Build, EngineFailure};
use crate::replay::NoListener;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;
use crate::replay::{self, Runner};

/// The search ends once it has replayed this many events, and this many times the capture's.
const LEAST_BUDGET: u64 = 2_000_000;
const BUDGET_IN_CAPTURES: u64 = 30;
/// What starting two builds and loading their landblocks counts as, in events.
const COST_OF_A_TRY: u64 = 1000;
/// An outside engine may refuse a cut, such as one that joins many steps into a leap.
const MOST_ENGINE_FAILURES: u32 = 20;

/// A short trace that has been replayed and shows the difference.
pub struct Trimmed {
    file: tempfile::NamedTempFile,
    pub events: u64,
    /// No single event can go. False if the search ended at its limit.
    is_minimal: bool,
    /// What reading the capture found.
    pub notes: Notes,
    original: ChangedOwner,
    replayed: ChangedOwner,
}

impl Trimmed {
    /// The ways in which the owner still differs in the short trace.
    pub fn aspects(&self) -> Vec<Aspect> {
        let mut aspects = self.original.aspects();
        aspects.retain(|one| self.replayed.aspects().contains(one));
        aspects
    }

    /// Sentences on how it is longer, or shows less, than it might.
    pub fn shortfalls(&self) -> Vec<String> {
        let limit = "the search reached its limit; trim the result again to cut more";
        let lost = self.original.aspects().into_iter().filter(|one| !self.aspects().contains(one));
        let lost = (lost.map(Aspect::name)).map(|aspect| {
            format!("the difference in {aspect} is cut away; --only {aspect} keeps it")
        });
        (!self.is_minimal).then(|| limit.to_owned()).into_iter().chain(lost).collect()
    }

    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        io::copy(&mut self.file.reopen()?, out)?;
        Ok(())
    }
}

impl Runner<'_> {
    /// `options` may name the aspects that count.
    ///
    /// # Errors
    /// If the capture cannot be replayed, or the owner does not differ in it.
    pub fn trim(
        &self,
        path: &Path,
        builds: &[Build; 2],
        owner: OwnerKey,
        options: &Options,
    ) -> Result<Trimmed> {
        ensure!(
            !builds.contains(&Build::Recorded),
            "a capture's own results hold only for all of its events, so `recorded` cannot be \
             trimmed; name two builds that can be run"
        );
        let of_owner = |aspects: Vec<Selector>| {
            let only = [aspects, vec![Selector::Owner(owner)]].concat();
            Options { filter: Filter { only, ignore: Vec::new() }, ..options.clone() }
        };
        let mut spool = Spool::default();
        let wanted = of_owner(options.filter.of_aspects().only);
        let Finding { mut diff, notes, .. } = self.compare(path, builds, &wanted, &mut spool)?;
        let original = diff.changed.pop().with_context(|| {
            let what = if diff.compared.owners == 0 {
                "is reported by neither build"
            } else {
                "does not differ"
            };
            format!(
                "{}: {owner} {what}, so there is nothing to trim; a diff of the \
                 same builds lists the owners that differ",
                name(path)
            )
        })?;

        // A cut must not pass by making the owner differ in a way that the capture never showed.
        let options = &of_owner(original.aspects().into_iter().map(Selector::Aspect).collect());
        let until = original.first_at().unwrap_or(u64::MAX);
        let length = Rerun { until, ..Rerun::whole(self.world, &spool) }.events().count() as u64;
        let budget = LEAST_BUDGET + BUDGET_IN_CAPTURES * length;
        let mut search =
            Search { runner: self, builds, options, spool, length, budget, failures: 0 };
        search.cut_objects(owner).and_then(|()| search.cut_events()).with_context(|| name(path))?;

        let file = search.write().context("cannot write a temporary file")?;
        let capture = capture::Options::default();
        let mut finding =
            Runner { capture, ..*self }.compare(file.path(), builds, options, &mut NoListener)?;
        let replayed = finding.diff.changed.pop().with_context(|| format!(
            "{}: {owner} did not differ when the short trace was replayed; check that each build \
             gives the same answers on every run",
            name(path)
        ))?;
        let (events, is_minimal) = (search.length, search.budget > 0);
        Ok(Trimmed { file, events, is_minimal, original, notes, replayed })
    }
}

struct Search<'a> {
    runner: &'a Runner<'a>,
    builds: &'a [Build; 2],
    options: &'a Options,
    /// Its first `length` events show the difference.
    spool: Spool,
    length: u64,
    budget: u64,
    failures: u32,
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

    /// Makes a cut if the owner still differs after it, and drops all that follows the difference.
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
        let first = match self.first_difference(&rest) {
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
    fn first_difference(&self, events: &Spool) -> Result<Option<u64>> {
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
        let (Runner { world, replay, .. }, builds) = (self.runner, self.builds);
        let mut pair = Pair::of_builds(builds, self.options);
        replay::run(world, builds, replay, &mut pair, read)?;
        Ok(pair.finish()?.changed.first().and_then(ChangedOwner::first_at))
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
