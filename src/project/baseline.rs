//! The files in `snapshots/`: checking a trace against its own, and writing it.

use std::collections::BTreeSet;
use std::path::PathBuf;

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

    /// Replays a trace and compares it with its baseline, which it never changes.
    pub fn check(
        &self,
        runner: &Runner,
        trace: &Capture,
        build: &Build,
        options: &diff::Options,
    ) -> Judgement {
        let judge = || {
            let (record, outcome) = runner.record_something(&trace.path, build)?;
            let Some(baseline) = self.baseline(trace)? else { return Ok(Judgement::NoBaseline) };
            let diff = diff::against_baseline(&baseline, &record, options)
                .with_context(|| self.baseline_path(trace).display().to_string())?;
            Ok(Finding { diff, notes: outcome.notes, counts: outcome.counts }.into())
        };
        judge().unwrap_or_else(Judgement::failed)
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

    /// The names of the baselines that belong to none of `traces`, ascending.
    pub fn orphans(&self, traces: &[Capture]) -> Vec<String> {
        let files = self.root.join(SNAPSHOTS).read_dir().into_iter().flatten().flatten();
        let mut names: BTreeSet<String> = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".snap")?.to_owned()))
            .collect();
        for trace in traces {
            names.remove(&trace.name);
        }
        names.into_iter().collect()
    }
}
