//! The search for the first commit that differs.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::engine::git::{Commit, Repository};

/// What trying one commit gave. `T` describes a difference.
pub enum Trial<T> {
    Same,
    Differs(T),
    Skipped,
}

/// Where the change is expected to be. The default expects nothing.
#[derive(Default)]
pub struct Paths {
    /// From the top of the repository.
    pub names: Vec<String>,
    /// The commits of the range that touch any.
    pub commits: BTreeSet<String>,
}

pub struct Found<T> {
    pub commit: Commit,
    pub difference: T,
    /// Skipped commits just before it, any of which may be the real first.
    pub suspects: Vec<Commit>,
}

/// Searches the commits that descend from `good` and lead to `bad`, which shows `difference`.
/// Others are left out: one that lacks some of `good`'s history may differ for that reason alone.
/// `attempt` is also told how many commits are left.
///
/// The commits that touch `paths` come first, and then the parents of the one that they point to.
/// So the paths can save builds, but cannot change the answer.
///
/// # Errors
/// If git fails.
pub fn search<T>(
    repository: &Repository,
    good: &Commit,
    bad: Commit,
    difference: T,
    paths: &Paths,
    mut attempt: impl FnMut(&Commit, usize) -> Trial<T>,
) -> Result<Found<T>> {
    let range = BTreeSet::from_iter(repository.descendants(&good.hash, &bad.hash, &[])?);
    let mut found = Found { commit: bad, difference, suspects: Vec::new() };
    let mut same = vec![good.hash.clone()];
    let mut trusts_paths = !paths.names.is_empty();
    loop {
        let between = |paths| repository.between(&same, &found.commit.hash, paths);
        let mut left = between(&[])?;
        left.retain(|hash| range.contains(hash));
        found.suspects.retain(|skipped| left.contains(&skipped.hash));
        left.retain(|hash| found.suspects.iter().all(|skipped| skipped.hash != *hash));
        let mut first = Vec::new();
        if trusts_paths {
            let has_touching = left.iter().any(|hash| paths.commits.contains(hash));
            first =
                if has_touching { between(&paths.names)? } else { found.commit.parents.clone() };
            first.retain(|hash| left.contains(hash));
        }
        let candidates = if first.is_empty() { left } else { first };
        let Some(next) = candidates.first() else { return Ok(found) };
        let commit = repository.commit(next)?;
        match attempt(&commit, candidates.len()) {
            Trial::Same => same.push(commit.hash),
            Trial::Differs(difference) => {
                trusts_paths &= paths.commits.contains(&commit.hash);
                (found.commit, found.difference) = (commit, difference);
            }
            Trial::Skipped => found.suspects.push(commit),
        }
    }
}
