//! Cutting a capture down to the events that one owner's difference, or one finding, needs.

mod search;

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use floodmark_physics::id::OwnerKey;

use self::search::{Cut, Read, cut};
use super::audit::finding::Kind;
use super::audit::{Audited, Auditing};
use crate::capture::source::name;
use crate::capture::{self, Notes};
use crate::diff::verdict::Finding;
use crate::diff::{Aspect, ChangedOwner, Filter, Options, Pair, Selector};
use crate::engine::Build;
use crate::replay::spool::Spool;
use crate::replay::{self, NoListener, Runner};

const NOT_RUNNABLE: &str = "a capture's own results hold only for all of its events, so `recorded` \
    cannot be trimmed; name a build that can be run";
const NOT_REPEATED: &str = "check that each build gives the same answers on every run";

/// A short trace that has been replayed, and shows what was wanted.
pub struct Trimmed {
    cut: Cut,
    /// What reading the capture found.
    pub notes: Notes,
    /// What it shows of the owner, as the end of a sentence: `differs in cells`.
    pub shown: String,
    /// The ways in which the owner differed in the capture, and does not here.
    lost: Vec<Aspect>,
}

impl Trimmed {
    pub fn events(&self) -> u64 {
        self.cut.events
    }

    /// Sentences on how it is longer, or shows less, than it might.
    pub fn shortfalls(&self) -> Vec<String> {
        let limit = "the search reached its limit; trim the result again to cut more";
        let lost = self.lost.iter().map(|aspect| aspect.name()).map(|aspect| {
            format!("the difference in {aspect} is cut away; --only {aspect} keeps it")
        });
        (!self.cut.is_minimal).then(|| limit.to_owned()).into_iter().chain(lost).collect()
    }

    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        io::copy(&mut self.cut.file.reopen()?, out)?;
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
        ensure!(!builds.contains(&Build::Recorded), NOT_RUNNABLE);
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
        let first_difference = |read: &Read| {
            let mut pair = Pair::of_builds(builds, options);
            replay::run(self.world, builds, self.replay, &mut pair, read)?;
            Ok(pair.finish()?.changed.first().and_then(ChangedOwner::first_at))
        };
        let until = original.first_at().unwrap_or(u64::MAX);
        let cut = cut(spool, until, owner, &first_difference).with_context(|| name(path))?;

        let mut finding =
            self.of_traces().compare(cut.file.path(), builds, options, &mut NoListener)?;
        let replayed = finding.diff.changed.pop().with_context(|| {
            format!(
                "{}: {owner} did not differ when the short trace was replayed; {NOT_REPEATED}",
                name(path)
            )
        })?;
        let (kept, lost): (Vec<_>, _) =
            original.aspects().into_iter().partition(|one| replayed.aspects().contains(one));
        Ok(Trimmed { cut, notes, shown: format!("differs in {}", Aspect::listed(&kept)), lost })
    }

    /// Keeps the worst finding of an audit, of any kind or of one, that is of this owner or that it stopped.
    ///
    /// # Errors
    /// If the capture cannot be replayed, or has no such finding.
    pub fn trim_to_finding(
        &self,
        path: &Path,
        build: &Build,
        owner: OwnerKey,
        kind: Option<Kind>,
    ) -> Result<Trimmed> {
        ensure!(*build != Build::Recorded, NOT_RUNNABLE);
        let filter = &Filter { only: vec![Selector::Owner(owner)], ignore: Vec::new() };
        let mut spool = Spool::default();
        let (audited, notes) = self.audit(path, build, filter, &mut spool)?;
        let findings = audited.findings.into_iter().map(|one| one.0);
        let wanted = findings.filter(|one| kind.is_none_or(|kind| kind == one.kind()));
        let original = wanted.min_by_key(|one| one.rank()).with_context(|| {
            format!(
                "{}: {owner} has no {}finding under {build}, so there is nothing to trim; `audit` lists \
                 the findings, and --before with --after trims for a difference",
                name(path),
                kind.map(|kind| format!("{} ", kind.name())).unwrap_or_default()
            )
        })?;

        let until = |audited: Audited| {
            audited.findings.iter().find(|one| one.0.is_like(&original)).map(|one| one.0.until())
        };
        let last_needed = |read: &Read| {
            let mut auditing = Auditing::new(self.world, build, filter);
            replay::run(self.world, Auditing::builds(build), self.replay, &mut auditing, read)?;
            auditing.finish().map(until)
        };
        let cut = cut(spool, original.until(), owner, &last_needed).with_context(|| name(path))?;
        let (replayed, _) =
            self.of_traces().audit(cut.file.path(), build, filter, &mut NoListener)?;
        ensure!(
            until(replayed).is_some(),
            "{}: the short trace lacks the finding; {NOT_REPEATED}",
            name(path)
        );
        let shown = format!("has the finding `{}`", original.kind().name());
        Ok(Trimmed { cut, notes, shown, lost: Vec::new() })
    }

    /// The options for reading a capture do not apply to the trace that was cut from it.
    fn of_traces(&self) -> Runner<'_> {
        Runner { capture: capture::Options::default(), ..*self }
    }
}
