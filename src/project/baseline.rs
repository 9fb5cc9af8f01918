//! The files in `snapshots/`: checking a trace against its own, and writing it.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::captures::Capture;
use super::ratchet::{Ratchet, widened};
use super::{Project, SNAPSHOTS};
use crate::diff::verdict::{CaptureResult, Finding, Judgement};
use crate::diff::{self, Diff, Options, Tolerance};
use crate::engine::Build;
use crate::replay::{Outcome, Runner};
use crate::snapshot::{self, Recorder, Snapshot};
use crate::support::files;

/// What writing a baseline came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Written {
    New,
    Updated,
    /// It was of format 1.
    Upgraded,
    Unchanged,
    /// It was left, because the run has broken what agreed with the reference.
    Kept,
}

impl Written {
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Updated => "updated",
            Self::Upgraded => "upgraded",
            Self::Unchanged => "unchanged",
            Self::Kept => "kept",
        }
    }
}

impl Project {
    pub fn baseline_path(&self, trace: &Capture) -> PathBuf {
        self.root.join(SNAPSHOTS).join(format!("{}.snap", trace.name))
    }

    /// The trace's baseline, if it has one.
    ///
    /// # Errors
    /// As [`snapshot::read`], with the path.
    pub fn baseline(&self, trace: &Capture) -> Result<Option<Snapshot>> {
        let path = self.baseline_path(trace);
        if matches!(path.try_exists(), Ok(false)) {
            return Ok(None);
        }
        snapshot::read(files::open_text(&path)?)
            .map(Some)
            .with_context(|| path.display().to_string())
    }

    /// Replays a trace and compares it with its baseline, which it never changes. A run that could
    /// be judged comes with its snapshot.
    pub fn judge(
        &self,
        runner: &Runner,
        trace: &Capture,
        build: &Build,
        options: &Options,
    ) -> (CaptureResult, Option<Snapshot>) {
        let judge = || {
            let (run, (baseline, ratchet)) = rayon::join(
                || runner.record_something(&trace.path, build, Recorder::keeping_events()),
                || (self.baseline(trace), Ratchet::of(self, runner, trace)),
            );
            let (mut snapshot, Outcome { notes, counts, .. }) = run?;
            let (baseline, ratchet) = (baseline?, ratchet?);
            let compare = |baseline: &Snapshot| {
                against(baseline, &snapshot, build, options)
                    .with_context(|| self.baseline_path(trace).display().to_string())
            };
            let mut diff = match &baseline {
                Some(baseline)
                    if ratchet.is_some() && !baseline.reports.contains(snapshot.reports) =>
                {
                    Some(compare(&widened(baseline, snapshot.reports))?)
                }
                Some(baseline) => Some(compare(baseline)?),
                None if snapshot.has_results() => None,
                // The build has nothing to say of it, so there is nothing to accept either.
                None => Some(diff::compare(&snapshot, &snapshot, options)?),
            };
            let changed = diff.as_mut().map_or(&mut [][..], |diff| &mut diff.changed);
            let score = ratchet
                .as_ref()
                .map(|one| one.judge(baseline.as_ref(), &snapshot, changed, options))
                .transpose()?;
            snapshot.case_hashes = ratchet.map(|one| one.case_hashes).unwrap_or_default();
            let is_imitation = !snapshot.is_recording && !build.is_outside();
            let judgement = diff.map_or(Judgement::NoBaseline, |diff| {
                Finding { diff, notes, counts, is_imitation }.into()
            });
            Ok((CaptureResult { score, ..trace.result(judgement) }, Some(snapshot)))
        };
        judge().unwrap_or_else(|error| (trace.result(Judgement::failed(error)), None))
    }

    /// Makes `snapshot` the trace's baseline. One that is within the tolerance is left as it is,
    /// whatever its header and line ends, and of any other, the values that are within it stay.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn accept(
        &self,
        trace: &Capture,
        mut snapshot: Snapshot,
        tolerance: Tolerance,
    ) -> Result<Written> {
        let path = self.baseline_path(trace);
        let written = match self.baseline(trace) {
            Ok(None) => Written::New,
            Ok(Some(old)) if says_the_same(&old, &snapshot, tolerance) => {
                return Ok(Written::Unchanged);
            }
            Ok(Some(old)) => {
                diff::keep_values(&mut snapshot, &old, tolerance);
                if old.is_format_1 { Written::Upgraded } else { Written::Updated }
            }
            Err(_) => {
                ensure!(
                    !path.is_symlink() || is_ours(&path),
                    "{} is a link to a file that is no baseline, and would be lost; remove the link",
                    path.display()
                );
                Written::Updated
            }
        };
        let text = snapshot.to_file();
        ensure!(
            text.len() as u64 <= snapshot::LARGEST,
            "{}: the snapshot would be larger than 1 GiB; split its trace",
            path.display()
        );
        files::write(&path, text.as_bytes()).map(|()| written)
    }

    /// Keeps a trace's baseline, and drops the replacement that `cargo test` may have left beside it.
    ///
    /// # Errors
    /// If that file cannot be removed.
    pub fn reject(&self, trace: &Capture) -> Result<()> {
        let pending = self.baseline_path(trace).with_extension("snap.new");
        if pending.exists() { remove(&pending) } else { Ok(()) }
    }

    /// Removes one of [`Self::orphans`], and gives its path.
    ///
    /// # Errors
    /// If it cannot be removed.
    pub fn prune(&self, name: &str) -> Result<PathBuf> {
        let path = self.root.join(SNAPSHOTS).join(format!("{name}.snap"));
        remove(&path).map(|()| path)
    }

    /// The names of the baselines that belong to none of `traces`, ascending. A file that is not a
    /// baseline of ours is none, since other tests may keep theirs in the same folder.
    pub fn orphans(&self, traces: &[Capture]) -> Vec<String> {
        let files = self.root.join(SNAPSHOTS).read_dir().into_iter().flatten().flatten();
        let mut names: BTreeSet<String> = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".snap")?.to_owned()))
            .collect();
        // Where file names ignore letter case, a baseline spelled otherwise is still its trace's.
        let used: BTreeSet<_> = traces
            .iter()
            .filter_map(|trace| self.baseline_path(trace).canonicalize().ok())
            .collect();
        let folder = self.root.join(SNAPSHOTS);
        names.retain(|name| {
            folder
                .join(format!("{name}.snap"))
                .canonicalize()
                .is_ok_and(|path| !used.contains(&path) && is_ours(&path))
        });
        names.into_iter().collect()
    }
}

fn against(baseline: &Snapshot, run: &Snapshot, build: &Build, options: &Options) -> Result<Diff> {
    let is_unnamed = *build == Build::RecordedOrRetail;
    ensure!(
        !(is_unnamed && baseline.is_recording && !run.is_recording),
        "the baseline holds a capture's own results, and this capture has none; record it again, or \
         accept a baseline that none of your code has a part in"
    );
    let diff = diff::compare(baseline, run, options)?;
    let way_out = if is_unnamed && run.is_recording && !baseline.is_recording {
        "accept a new baseline: with no build named, this capture is judged by its own results"
    } else {
        "accept a smaller baseline"
    };
    diff.ensure_no_less_than("the baseline holds", way_out)?;
    Ok(diff)
}

fn says_the_same(old: &Snapshot, new: &Snapshot, tolerance: Tolerance) -> bool {
    let labels = |snapshot: &'_ Snapshot| {
        let owners = snapshot.owners.iter();
        let owners =
            owners.map(|(&key, own)| (key, own.name.clone(), own.model, own.cases.clone()));
        (snapshot.reports, snapshot.is_recording, snapshot.is_format_1, owners.collect::<Vec<_>>())
    };
    let options = Options { tolerance, ..Options::default() };
    labels(old) == labels(new)
        && (new.case_hashes.is_empty() || new.case_hashes == old.case_hashes)
        && diff::compare(old, new, &options).is_ok_and(|diff| diff.is_clean())
}

fn is_ours(path: &Path) -> bool {
    let mut head = Vec::new();
    let read = files::open_text(path).map(|text| text.take(1 << 16).read_to_end(&mut head));
    read.is_ok() && snapshot::is_ours(&head)
}

fn remove(path: &Path) -> Result<()> {
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}
