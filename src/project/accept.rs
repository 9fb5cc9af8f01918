//! Writing the baselines of several traces.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Project;
use super::baseline::Written;
use super::captures::Capture;
use super::ratchet::{Ratchet, widened};
use crate::capture::Notes;
use crate::diff::diagnosis::{Direction, Score};
use crate::diff::verdict::Verdict;
use crate::diff::{self, Options, Tolerance};
use crate::engine::Build;
use crate::replay::{Outcome, Runner};
use crate::snapshot::{Recorder, Snapshot};

/// A trace that has been replayed for its baseline.
pub struct Replayed {
    is_recording: bool,
    notes: Notes,
    /// An empty snapshot waits, since a build that has nothing to say of any trace must not wipe out
    /// every baseline.
    written: Result<Written, Box<Snapshot>>,
    broken: usize,
    score: Option<Score>,
}

/// What came of each trace.
pub struct Acceptance<'a> {
    pub traces: Vec<(&'a Capture, Result<(Written, Notes)>)>,
    /// How many were judged by their own results.
    recordings: usize,
    /// How many owners agreed with the reference, and no longer do.
    pub broken: usize,
    pub score: Option<Score>,
}

impl Project {
    /// Unless it `takes_worse`, a baseline stays if the run breaks what agreed with the reference.
    ///
    /// # Errors
    /// If the trace cannot be replayed, and as [`Self::accept`].
    pub fn record_and_accept(
        &self,
        runner: &Runner,
        trace: &Capture,
        build: &Build,
        tolerance: Tolerance,
        takes_worse: bool,
    ) -> Result<Replayed> {
        let (mut snapshot, Outcome { notes, .. }) =
            runner.record_something(&trace.path, build, Recorder::keeping_events())?;
        let (mut broken, mut score) = (Vec::new(), None);
        if let Some(ratchet) = Ratchet::of(self, runner, trace)? {
            let (baseline, options) =
                (self.baseline(trace).ok().flatten(), Options { tolerance, ..Options::default() });
            // A baseline that is damaged, or of another world, guards nothing.
            let diff = baseline.as_ref().map(|old| {
                diff::compare(
                    &widened(old, snapshot.reports),
                    &widened(&snapshot, old.reports),
                    &options,
                )
            });
            broken = diff.and_then(Result::ok).map(|diff| diff.changed).unwrap_or_default();
            score = Some(ratchet.judge(baseline.as_ref(), &snapshot, &mut broken, &options)?);
            broken.retain(|changed| changed.direction == Some(Direction::Broken));
            snapshot.case_hashes = ratchet.case_hashes;
        }
        let is_recording = snapshot.is_recording;
        let written = match snapshot.has_results() {
            _ if !broken.is_empty() && !takes_worse => Ok(Written::Kept),
            true => Ok(self.accept(trace, snapshot, tolerance)?),
            false => Err(Box::new(snapshot)),
        };
        Ok(Replayed { is_recording, notes, written, broken: broken.len(), score })
    }
}

impl<'a> Acceptance<'a> {
    /// Writes the baselines that have waited. `runs` has one for each trace.
    ///
    /// # Errors
    /// If these `are_all` of the project's traces, and the build has nothing to say of any.
    pub fn finish(
        project: &Project,
        traces: &'a [Capture],
        are_all: bool,
        runs: Vec<Result<Replayed>>,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let is_empty = |run: &Result<Replayed>| run.as_ref().is_ok_and(|run| run.written.is_err());
        ensure!(
            !(are_all && runs.iter().all(is_empty)),
            "nothing to accept: no trace has a result that the build reports; report more, or add a \
             trace that has one"
        );
        let recordings = runs.iter().flatten().filter(|run| run.is_recording).count();
        let broken = runs.iter().flatten().map(|run| run.broken).sum();
        let score = Score::sum(runs.iter().flatten().filter_map(|run| run.score.as_ref()));
        let finish = |trace, run: Result<Replayed>| {
            let Replayed { written, notes, .. } = run?;
            Ok((written.or_else(|empty| project.accept(trace, *empty, tolerance))?, notes))
        };
        let traces = traces.iter().zip(runs).map(|(trace, run)| (trace, finish(trace, run)));
        Ok(Self { traces: traces.collect(), recordings, broken, score })
    }

    /// The baselines that are not as they were, or that were kept from being replaced.
    pub fn written(&self) -> impl Iterator<Item = (&Capture, Written)> {
        let done = self
            .traces
            .iter()
            .filter_map(|(trace, result)| Some((*trace, result.as_ref().ok()?.0)));
        done.filter(|&(_, written)| written != Written::Unchanged)
    }

    pub fn kept(&self) -> usize {
        self.written().filter(|one| one.1 == Written::Kept).count()
    }

    pub fn failed(&self) -> usize {
        self.traces.iter().filter(|(_, result)| result.is_err()).count()
    }

    pub fn unchanged(&self) -> usize {
        self.traces.len() - self.written().count() - self.failed()
    }

    /// Removes these baselines and gives their paths, unless some trace failed.
    ///
    /// # Errors
    /// As [`Project::prune`].
    pub fn prune(&self, project: &Project, orphans: &[String]) -> Result<Option<Vec<PathBuf>>> {
        (self.failed() == 0)
            .then(|| orphans.iter().map(|name| project.prune(name)).collect())
            .transpose()
    }

    /// Whether every baseline is from a rule set, so that none of the user's code ran.
    pub fn is_imitation(&self, build: &Build) -> bool {
        self.recordings == 0 && self.failed() < self.traces.len() && !build.is_outside()
    }

    /// What `build` stood for.
    pub fn judge(&self, build: Build) -> Build {
        if self.recordings == self.traces.len() { Build::Recorded } else { build }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::drift_if(self.kept() > 0).unjudged_if(self.failed() > 0)
    }
}
