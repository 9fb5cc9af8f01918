//! `audit`: what a player would report, under one build and with no baseline.

mod auditor;
pub mod finding;
pub mod json;
mod listener;
mod reported;
mod stopper;
pub mod text;
mod walk;
pub mod words;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use floodmark_physics::id::OwnerKey;
use rustc_hash::FxHashMap;

pub use self::auditor::Auditor;
use self::finding::Finding;
pub use self::listener::{Audited, Auditing, GLANCE};
use crate::capture::Notes;
use crate::capture::source::name;
use crate::diff::Filter;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::observation::Reports;
use crate::replay::{Both, Listener, Runner};
use crate::support::text::listed;

/// The findings of some captures.
#[derive(Default)]
pub struct Audit {
    pub captures: Vec<AuditedCapture>,
    /// The worst first.
    pub entries: Vec<Entry>,
    /// Why the run as a whole cannot be judged.
    pub errors: Vec<String>,
}

pub struct AuditedCapture {
    pub name: String,
    pub path: String,
    /// Its findings have gone into the entries. An error is a message.
    pub result: Result<(Audited, Notes), String>,
}

/// One finding, with each capture that has it.
pub struct Entry {
    pub finding: Finding,
    /// Untrusted text: the name of its case in the first of them.
    pub case: Option<Arc<str>>,
    /// The index of each capture, and the event there.
    pub sightings: Vec<(usize, u64)>,
}

impl Runner<'_> {
    /// `other` listens too.
    ///
    /// # Errors
    /// If the capture cannot be replayed.
    pub fn audit(
        &self,
        path: &Path,
        build: &Build,
        filter: &Filter,
        other: &mut dyn Listener,
    ) -> Result<(Audited, Notes)> {
        let mut both = Both(Auditing::new(self.world, build, filter), other);
        let mut notes = self.run(path, Auditing::builds(build), &mut both)?.notes;
        let audited = both.0.finish().with_context(|| name(path))?;
        if audited.build == Build::Recorded {
            notes.use_recorded();
        }
        Ok((audited, notes))
    }
}

impl Audit {
    /// Merges what several captures have found alike.
    pub fn new(mut captures: Vec<AuditedCapture>, filter: &Filter) -> Self {
        let (mut entries, mut of_owner) =
            (Vec::<Entry>::new(), FxHashMap::<OwnerKey, Vec<usize>>::default());
        for (capture, AuditedCapture { result, .. }) in captures.iter_mut().enumerate() {
            for (finding, case) in result.iter_mut().flat_map(|done| done.0.findings.drain(..)) {
                let (own, at) = (of_owner.entry(finding.owner.key).or_default(), finding.at);
                let is_same = |&&index: &&usize| {
                    let known = &entries[index].finding;
                    known.place == finding.place && known.is_like(&finding)
                };
                let Some(&index) = own.iter().find(is_same) else {
                    own.push(entries.len());
                    entries.push(Entry { finding, case, sightings: vec![(capture, at)] });
                    continue;
                };
                let sightings = &mut entries[index].sightings;
                if sightings.last().is_some_and(|last| last.0 != capture) {
                    sightings.push((capture, at));
                }
            }
        }
        entries.sort_by_cached_key(|entry| entry.finding.rank());
        let mut audit = Self { captures, entries, errors: Vec::new() };
        audit.errors.extend(audit.what_is_missing(filter));
        audit
    }

    /// A clean verdict on nothing would be a false one.
    fn what_is_missing(&self, filter: &Filter) -> Option<String> {
        let unmatched =
            filter.unmatched(|item| self.done().any(|one| one.0.matched.contains(item)));
        let unmatched: Vec<_> = unmatched.iter().map(ToString::to_string).collect();
        match () {
            () if self.failures() > 0 => None,
            () if !unmatched.is_empty() => Some(format!(
                "nothing that was audited matches {}; correct --only or --ignore",
                listed(&unmatched, 5)
            )),
            () => (self.owners() == 0).then(|| {
                "nothing was audited: the build reports on no owner that is in the world".to_owned()
            }),
        }
    }

    pub fn done(&self) -> impl Iterator<Item = &(Audited, Notes)> {
        self.captures.iter().filter_map(|capture| capture.result.as_ref().ok())
    }

    /// Those of the captures, and then those of the run.
    pub fn all_errors(&self) -> impl Iterator<Item = &str> {
        let failures = self.captures.iter().filter_map(|capture| capture.result.as_ref().err());
        failures.chain(&self.errors).map(String::as_str)
    }

    pub fn failures(&self) -> usize {
        self.captures.len() - self.done().count()
    }

    pub fn owners(&self) -> u64 {
        self.done().map(|one| one.0.owners).sum()
    }

    pub fn left_out(&self) -> Reports {
        self.done().map(|one| one.0.left_out).collect()
    }

    /// The builds that ran, which are two if only some captures hold their own results.
    pub fn builds(&self) -> Vec<String> {
        let mut builds: Vec<_> = self.done().map(|one| one.0.build.to_string()).collect();
        builds.sort();
        builds.dedup();
        builds
    }

    pub fn verdict_name(&self) -> &'static str {
        match self.verdict() {
            Verdict::Drift => "findings",
            other => other.name(),
        }
    }

    pub fn verdict(&self) -> Verdict {
        let is_unjudged = self.failures() > 0 || !self.errors.is_empty();
        Verdict::drift_if(!self.entries.is_empty()).unjudged_if(is_unjudged)
    }
}
