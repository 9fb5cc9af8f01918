//! Finding the commit at which an engine's answers changed.

mod search;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::search::{Found, Paths, Trial};
use crate::diff::verdict::{Finding, Report, Sides};
use crate::engine::Build;
use crate::engine::git::{Commit, Repository, Revisions};
use crate::project::captures::Capture;
use crate::support::text::{counted, printable};

/// The commits to search.
pub struct Bisection<'a> {
    revisions: &'a Revisions<'a>,
    /// Good and bad, as the user spelled them.
    spelled: [&'a str; 2],
    good: Commit,
    bad: Commit,
    paths: Paths,
}

impl<'a> Bisection<'a> {
    /// # Errors
    /// If either is no revision, or `good` does not lead to `bad`.
    pub fn new(revisions: &'a Revisions<'a>, good: &'a str, bad: &'a str) -> Result<Self> {
        let (repository, spelled) = (&revisions.repository, [good, bad]);
        let (first, last) = (repository.commit(good)?, repository.commit(bad)?);
        ensure!(
            first != last && repository.fork(&first.hash, &last.hash).as_ref() == Some(&first.hash),
            "--good {good} is not an ancestor of --bad {bad}; name an earlier commit of the same history"
        );
        Ok(Self { revisions, spelled, good: first, bad: last, paths: Paths::default() })
    }

    /// Expects the change in a commit that touches one of `paths`, which start from the working
    /// folder.
    ///
    /// # Errors
    /// If no commit does, which is most likely a slip.
    pub fn expecting(mut self, paths: &[PathBuf]) -> Result<Self> {
        if paths.is_empty() {
            return Ok(self);
        }
        let (_, here) = Repository::around(Path::new(""))?;
        let names: Vec<_> =
            paths.iter().map(|path| here.join(path).display().to_string()).collect();
        let commits =
            self.revisions.repository.descendants(&self.good.hash, &self.bad.hash, &names)?;
        let [good, bad] = self.spelled;
        ensure!(
            !commits.is_empty(),
            "no commit from {good} to {bad} touches {}; check the paths, or leave them out",
            printable(&names.join(" or "))
        );
        self.paths = Paths { names, commits: commits.into_iter().collect() };
        Ok(self)
    }

    /// Holds commits to the good one by `compare`. `note` is told how each try went.
    ///
    /// # Errors
    /// If the two ends cannot be compared or do not differ, or git fails.
    pub fn run(
        &self,
        compare: &dyn Fn(&[Build; 2]) -> Result<Finding>,
        note: &dyn Fn(&str),
    ) -> Result<Found<Finding>> {
        let build = |commit: &Commit| {
            anyhow::Ok(Build::Exec { name: name(commit), program: self.revisions.program(commit)? })
        };
        let reference = build(&self.good).context("--good")?;
        let compare = |commit: &Commit| compare(&[reference.clone(), build(commit)?]);

        let last = compare(&self.bad).context("cannot compare --good with --bad")?;
        ensure!(
            last.diff.compared.owners > 0,
            "neither revision reports that owner; check --owner"
        );
        let [good, bad] = self.spelled;
        ensure!(
            !last.diff.is_clean(),
            "{good} and {bad} do not differ on this capture, so there is nothing to find"
        );
        let reported = last.diff.common;
        search::search(
            &self.revisions.repository,
            &self.good,
            self.bad.clone(),
            last,
            &self.paths,
            |commit, left| {
                let (trial, word) = match compare(commit) {
                    Ok(finding) if !finding.diff.is_clean() => {
                        (Trial::Differs(finding), "differs".into())
                    }
                    Ok(finding) if finding.diff.common.contains(reported) => {
                        (Trial::Same, "same".into())
                    }
                    Ok(_) => {
                        (Trial::Skipped, "skipped: it reports less than the two ends do".into())
                    }
                    Err(error) => (Trial::Skipped, format!("skipped: {error:#}")),
                };
                note(&format!(
                    "{} left; {}: {word}",
                    counted(left as u64, "commit"),
                    commit.short()
                ));
                trial
            },
        )
    }

    /// Names the commit. A further search would be of `capture`, with `flags`.
    pub fn headline(&self, found: &Found<Finding>, capture: &str, flags: &str) -> String {
        let mut text = format!("first differing commit: {}\n", found.commit);
        if !self.paths.names.is_empty() && !self.paths.commits.contains(&found.commit.hash) {
            text +=
                "It touches none of the paths, so the search went on among the other commits.\n";
        }
        if !found.suspects.is_empty() {
            let skipped = counted(found.suspects.len() as u64, "skipped commit");
            text += &format!("The change may instead lie in {skipped} just before it:\n");
            found.suspects.iter().for_each(|commit| text += &format!("  {commit}\n"));
        }
        let (repository, good) = (&self.revisions.repository, &self.good.hash);
        for parent in &found.commit.parents {
            if let Some(fork) = repository.fork(good, parent).filter(|fork| fork != good) {
                text += &format!(
                    "It merges a branch that is older than --good. To search that:\n  \
                     floodmark bisect {capture} --good {fork:.12} --bad {parent:.12}{flags}\n"
                );
            }
        }
        text + "\n"
    }

    /// How that commit differs from the good one.
    pub fn report(&self, found: Found<Finding>, capture: &Capture) -> Report {
        let (before, after) = (name(&self.good), name(&found.commit));
        let sides = Sides::Builds { before, after, are_rule_sets: false };
        Report::new(sides, vec![capture.result(found.difference.into())])
    }
}

fn name(commit: &Commit) -> String {
    Build::Git(commit.short().to_owned()).to_string()
}
