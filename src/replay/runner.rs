//! One capture through one build or two, to a snapshot, a diff or a stream of observations.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floodmark_physics::event::{Content, Prepared};
use floodmark_physics::world::World;

use super::spool::Spool;
use super::{Both, Listener, NoListener, Outcome, logs};
use crate::capture::source::name;
use crate::capture::{self, Source};
use crate::diff::verdict::Finding;
use crate::diff::{self, Diff, Pair};
use crate::engine::Build;
use crate::observation::digest::CaptureDigest;
use crate::observation::{Observation, wire};
use crate::replay;
use crate::snapshot::{Facings, Recorder, Snapshot};

/// How captures are read and replayed. Each error of its methods names the capture.
pub struct Runner<'a> {
    pub world: &'a World,
    pub capture: capture::Options,
    pub replay: &'a replay::Options,
}

impl Runner<'_> {
    /// Replays the capture at `path`, which is `-` for standard input.
    pub fn run(
        &self,
        path: &Path,
        builds: &[Build],
        listener: &mut dyn Listener,
    ) -> Result<Outcome> {
        let source = Source::from(path);
        let read = |sink: &mut capture::Sink| capture::read(&source, &self.capture, sink);
        replay::run(self.world, builds, self.replay, listener, read).with_context(|| name(path))
    }

    /// The prepared events, for replaying them many times.
    pub fn spool(&self, path: &Path) -> Result<(Spool, Outcome)> {
        let mut spool = Spool::default();
        let outcome = self.run(path, &[], &mut spool)?;
        Ok((spool, outcome))
    }

    /// What the capture's events need from the world.
    pub fn needs(&self, path: &Path) -> Result<BTreeSet<Content>> {
        let outcome = self.run(path, &[], &mut NoListener)?;
        ensure!(
            !outcome.lacks_animations,
            "{}: the world is a pack that lacks animations that this capture plays; give --world \
             the full data files",
            name(path)
        );
        Ok(outcome.needs)
    }

    /// Writes the observations as JSON Lines.
    pub fn write(&self, path: &Path, build: &Build, out: &mut dyn Write) -> Result<Outcome> {
        let facings = build.is_outside().then(Facings::default);
        let mut writing = Writing { out, digest: CaptureDigest::default(), facings };
        self.run(path, std::slice::from_ref(build), &mut writing)
    }

    /// The snapshot, with its content hashes.
    pub fn record(
        &self,
        path: &Path,
        build: &Build,
        recorder: Recorder,
    ) -> Result<(Snapshot, Outcome)> {
        let mut recorder = recorder.paced(build.keeps_pace());
        let outcome = self.run(path, std::slice::from_ref(build), &mut recorder)?;
        let hashes = outcome.needs.iter().map(|&content| Ok((content, self.world.hash(content)?)));
        let content = hashes.collect::<Result<_>>().with_context(|| name(path))?;
        Ok((Snapshot { content, ..recorder.finish() }, outcome))
    }

    /// As [`Self::record`], but a snapshot that is empty for want of owners is an error.
    pub fn record_something(
        &self,
        path: &Path,
        build: &Build,
        recorder: Recorder,
    ) -> Result<(Snapshot, Outcome)> {
        let (snapshot, outcome) = self.record(path, build, recorder)?;
        diff::ensure_comparable(&snapshot).with_context(|| name(path))?;
        Ok((snapshot, outcome))
    }

    /// Compares two builds, decoding the capture once. `other` listens too.
    pub fn compare(
        &self,
        path: &Path,
        builds: &[Build; 2],
        options: &diff::Options,
        other: &mut dyn Listener,
    ) -> Result<Finding> {
        let mut both = Both(Pair::of_builds(builds, options), other);
        let read = |sink: &mut capture::Sink| {
            let sink = &mut |item| sink(logs::with_registrations_as_recorded(item));
            capture::read(&Source::from(path), &self.capture, sink)
        };
        let outcome = replay::run(self.world, builds, self.replay, &mut both, read);
        let outcome = outcome.with_context(|| name(path))?;
        if let Some(registrations) = outcome.notes.registrations.clone()
            && builds.contains(&Build::Recorded)
        {
            return logs::against_build(
                &registrations,
                both.0,
                builds,
                outcome,
                self.world,
                options,
            )
            .with_context(|| name(path));
        }
        let Outcome { mut notes, counts, .. } = outcome;
        let diff = both.0.finish().with_context(|| name(path))?;
        ensure_no_shrinking(builds, &diff).with_context(|| name(path))?;
        if builds[0].rules().is_some_and(|rules| builds[1].rules() == Some(rules)) {
            let caveat = "Both sides are the same rule set, so nothing could have differed.";
            notes.caveats.push(caveat.to_owned());
        }
        Ok(Finding::new(diff, notes, counts))
    }
}

/// # Errors
/// If both builds are outside engines, and the second reports less.
pub fn ensure_no_shrinking(builds: &[Build; 2], diff: &Diff) -> Result<()> {
    if !builds.iter().all(Build::is_outside) {
        return Ok(());
    }
    diff.ensure_no_less_than("the one before it", &diff.how_to_ignore())
}

struct Writing<'a> {
    out: &'a mut dyn Write,
    digest: CaptureDigest,
    /// Only an outside engine gives rotations that did not change.
    facings: Option<Facings>,
}

impl Listener for Writing<'_> {
    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        self.digest.add(prepared);
        self.facings.iter_mut().for_each(|facings| facings.event(prepared));
        Ok(())
    }

    fn observation(&mut self, _: usize, mut observation: Observation) -> Result<()> {
        self.facings.iter_mut().for_each(|facings| facings.normalise(&mut observation));
        match observation {
            Observation::End { at } => {
                wire::Line::End { at, capture: Some(self.digest.finish()) }.write(&mut *self.out)
            }
            _ => wire::write(&mut *self.out, &observation),
        }
    }
}
