//! The files in `snapshots/`: checking a trace against its own, and writing it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::captures::Capture;
use super::{Project, SNAPSHOTS};
use crate::build::Build;
use crate::report::{Finding, Judgement};
use crate::runner::Runner;
use crate::snapshot::{self, Record};
use crate::{diff, files};

/// What writing a baseline came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Written {
    New,
    Updated,
    Unchanged,
}

impl Project {
    pub fn baseline_path(&self, trace: &Capture) -> PathBuf {
        self.root.join(SNAPSHOTS).join(format!("{}.snap", trace.name))
    }

    /// The trace's baseline, if it has one.
    ///
    /// # Errors
    /// As [`snapshot::read`], with the path.
    pub fn baseline(&self, trace: &Capture) -> Result<Option<Record>> {
        let path = self.baseline_path(trace);
        if matches!(path.try_exists(), Ok(false)) {
            return Ok(None);
        }
        snapshot::read(files::open_text(&path)?)
            .map(Some)
            .with_context(|| path.display().to_string())
    }

    /// Replays a trace and compares it with its baseline, which it never changes. A run that could
    /// be judged comes with its record.
    pub fn judge(
        &self,
        runner: &Runner,
        trace: &Capture,
        build: &Build,
        options: &diff::Options,
    ) -> (Judgement, Option<Record>) {
        let judge = || {
            let (record, outcome) = runner.record_something(&trace.path, build)?;
            let Some(baseline) = self.baseline(trace)? else {
                return Ok((Judgement::NoBaseline, Some(record)));
            };
            let diff = diff::against_baseline(&baseline, &record, options)
                .with_context(|| self.baseline_path(trace).display().to_string())?;
            Ok((
                Finding { diff, notes: outcome.notes, counts: outcome.counts }.into(),
                Some(record),
            ))
        };
        judge().unwrap_or_else(|error| (Judgement::failed(error), None))
    }

    /// Makes `record` the trace's baseline. A file that already says the same is left as it is,
    /// whatever its header and line ends.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn accept(&self, trace: &Capture, record: &Record) -> Result<Written> {
        let text = record.to_file();
        let written = match self.baseline(trace) {
            Ok(None) => Written::New,
            Ok(Some(old)) if old.to_file() == text => return Ok(Written::Unchanged),
            _ => Written::Updated,
        };
        files::write(&self.baseline_path(trace), text.as_bytes())?;
        Ok(written)
    }

    /// Keeps a trace's baseline, and drops the replacement that `cargo test` may have left beside it.
    ///
    /// # Errors
    /// If that file cannot be removed.
    pub fn reject(&self, trace: &Capture) -> Result<()> {
        let pending = self.baseline_path(trace).with_extension("snap.new");
        if pending.exists() { remove(&pending) } else { Ok(()) }
    }

    /// Removes one of [`Self::orphans`], and gives its path. A file that is not a baseline of ours
    /// stays, since other tests may keep theirs in the same folder.
    ///
    /// # Errors
    /// If it cannot be removed.
    pub fn prune(&self, name: &str) -> Result<Option<PathBuf>> {
        let path = self.root.join(SNAPSHOTS).join(format!("{name}.snap"));
        let is_ours = snapshot::read(files::open_text(&path)?).is_ok();
        is_ours.then(|| remove(&path).map(|()| path.clone())).transpose()
    }

    /// The names of the baselines that belong to none of `traces`, ascending.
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
                .is_ok_and(|path| !used.contains(&path))
        });
        names.into_iter().collect()
    }
}

fn remove(path: &Path) -> Result<()> {
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
}
