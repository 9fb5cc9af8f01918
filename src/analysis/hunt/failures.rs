//! Running cases through engines that may crash or hang on some of them.
//!
//! A failure ends its batch, so the case is searched for, shrunk, and the batch is run again
//! without the cases that are like it.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use floodmark_physics::behaviour::{Behaviour, Behaviours};
use floodmark_physics::event::Event;

use super::batch::{Batch, Compared, Failure};
use super::case::{Case, Script};
use super::reference::Made;
use super::reference::Reference;
use super::shrink;
use crate::analysis::blame::Uses;
use crate::replay;

/// After so many in one batch, the cases after the last are not run.
const MOST_FAILURES: usize = 6;
/// How many cases the first two searches take. An engine that flushes its output fails on the very
/// case after its last answer, and one that buffers it does so soon after.
const FIRST_WIDTHS: [usize; 2] = [1, 256];
/// While a hang is searched for, an engine gets this long, plus so many times what it takes to start.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);
const STARTS_OF_PATIENCE: u32 = 4;

/// A case on which an engine fails.
pub struct Crash {
    pub message: String,
    pub suspect: Option<Behaviour>,
    /// A trace that has been seen to fail.
    pub events: Vec<Event>,
    /// `None` if it fails only after the cases before it.
    pub story: Option<String>,
    pub cases: u64,
}

pub struct Runner<'a, 'w> {
    pub batch: Batch<'a>,
    reference: &'a Reference<'w>,
    pub crashes: Vec<Crash>,
    /// The behaviours of the cases that are no longer run.
    avoided: Behaviours,
    survived: Uses,
    /// Set once the engines are known to start.
    impatient: Option<replay::Options>,
}

impl<'a, 'w> Runner<'a, 'w> {
    pub fn new(batch: Batch<'a>, reference: &'a Reference<'w>) -> Self {
        let (crashes, avoided, survived, impatient) = Default::default();
        Self { batch, reference, crashes, avoided, survived, impatient }
    }

    /// The indices of the cases that were run, in the order of the batch, and what they showed.
    /// `found` is called whenever there is a new crash.
    pub fn run(
        &mut self,
        made: &[Made],
        found: &mut dyn FnMut(&[Crash]) -> Result<()>,
    ) -> Result<(Vec<usize>, Compared)> {
        let mut order: Vec<_> = (0..made.len()).collect();
        order.sort_by_cached_key(|&index| made[index].case.order());
        for failures in 1.. {
            order.retain(|&index| {
                !self.avoided.iter().any(|one| made[index].all_used().contains(one))
            });
            let cases: Vec<_> = order.iter().map(|&index| &made[index].case).collect();
            if cases.is_empty() {
                break;
            }
            let failure = match self.batch.run(&cases)? {
                Ok(compared) => return Ok((order, compared)),
                Err(failure) => failure,
            };
            self.ensure_engines_start(&failure)?;
            let culprit = self.first_failing(&cases, failure.survived)?;
            let survivors = culprit.unwrap_or(failure.survived);
            self.survived.extend(order[..survivors].iter().map(|&index| made[index].all_used()));
            match culprit {
                Some(index) => self.add_case(failure, cases[index], made)?,
                None => self.add_batch(failure, &cases),
            }
            found(&self.crashes)?;
            if culprit.is_none() || failures >= MOST_FAILURES {
                order.truncate(if failures > MOST_FAILURES { 0 } else { survivors });
            } else {
                order.remove(survivors);
            }
        }
        Ok((Vec::new(), Compared::default()))
    }

    /// An engine that fails with no event at all has shown nothing about physics.
    fn ensure_engines_start(&mut self, failure: &Failure) -> Result<()> {
        if self.impatient.is_none() {
            let start = Instant::now();
            self.batch.run_trace_afresh(Vec::new())?.map_err(|_| anyhow!("{}", failure.message))?;
            let patience = LEAST_PATIENCE + start.elapsed() * STARTS_OF_PATIENCE;
            self.impatient = Some(self.batch.replay.afresh(patience));
        }
        Ok(())
    }

    fn search(&self, cases: &[&Case]) -> Result<Option<Failure>> {
        let replay = self.impatient.as_ref().unwrap_or(self.batch.replay);
        Ok(Batch { replay, fits: false, ..self.batch }.run(cases)?.err())
    }

    /// The first case from `start` on that fails by itself, given that some of them fail together.
    fn first_failing(&self, cases: &[&Case], mut start: usize) -> Result<Option<usize>> {
        let (mut end, mut widths) = (cases.len(), FIRST_WIDTHS.into_iter());
        while start < end {
            let half = (end - start).div_ceil(2);
            let width = widths.next().map_or(half, |width| width.min(half));
            match self.search(&cases[start..start + width])? {
                None => start += width,
                Some(_) if width == 1 => return Ok(Some(start)),
                Some(failure) => (start, end) = (start + failure.survived, start + width),
            }
        }
        Ok(None)
    }

    fn add_case(&mut self, failure: Failure, case: &Case, made: &[Made]) -> Result<()> {
        let cause = |message: &str| message.replace(|letter: char| letter.is_ascii_hexdigit(), "");
        let known =
            self.crashes.iter().position(|crash| cause(&crash.message) == cause(&failure.message));
        let mut case = case.cleared_away();
        if known.is_none() {
            let smaller = shrink::for_failure(&case, self.reference);
            let smaller: Vec<_> = smaller.iter().collect();
            if let Some(Failure { survived, .. }) = self.search(&smaller)?
                && let Some(index) = self.first_failing(&smaller, survived)?
            {
                case = smaller[index].clone();
            }
        }
        let mut all = Uses::default();
        all.extend(made.iter().map(Made::all_used));
        let used = self.reference.play(&case).map(|outcome| outcome.used()).unwrap_or_default();
        let suspect =
            used.iter().min_by_key(|&one| (self.survived.of(one), std::cmp::Reverse(all.of(one))));
        self.avoided |= suspect.into_iter().collect();
        if let Some(known) = known {
            self.crashes[known].cases += 1;
            return Ok(());
        }
        // Its own despawns may be what fails.
        let replay = self.impatient.as_ref().unwrap_or(self.batch.replay);
        let fails_uncleared = Batch { replay, ..self.batch }.run_trace(case.alone())?.is_err();
        let events =
            if fails_uncleared { case.alone() } else { Script::default().add(&case.story, &case) };
        self.crashes.push(Crash {
            message: failure.message,
            suspect,
            events,
            story: Some(case.story),
            cases: 1,
        });
        Ok(())
    }

    fn add_batch(&mut self, failure: Failure, cases: &[&Case]) {
        if self.crashes.iter().all(|crash| crash.story.is_some()) {
            let events = Script::of(cases.iter().copied());
            self.crashes.push(Crash {
                message: failure.message,
                suspect: None,
                events,
                story: None,
                cases: 1,
            });
        }
    }
}
