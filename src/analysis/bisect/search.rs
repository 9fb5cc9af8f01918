//! The search for the first commit that differs.

use anyhow::Result;

use crate::engine::git::{Commit, Repository};

/// What trying one commit gave. `T` describes a difference.
pub enum Trial<T> {
    Same,
    Differs(T),
    Skipped,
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
/// # Errors
/// If git fails.
pub fn search<T>(
    repository: &Repository,
    good: &Commit,
    bad: Commit,
    difference: T,
    mut attempt: impl FnMut(&Commit, usize) -> Trial<T>,
) -> Result<Found<T>> {
    let mut found = Found { commit: bad, difference, suspects: Vec::new() };
    let mut same = vec![good.hash.clone()];
    loop {
        let left = repository.between(&same, &found.commit.hash)?;
        found.suspects.retain(|skipped| left.contains(&skipped.hash));
        let is_untried = |hash: &&String| found.suspects.iter().all(|other| other.hash != **hash);
        let Some(next) = left.iter().find(is_untried) else { return Ok(found) };
        let commit = repository.commit(next)?;
        match attempt(&commit, left.len() - found.suspects.len()) {
            Trial::Same => same.push(commit.hash),
            Trial::Differs(difference) => (found.commit, found.difference) = (commit, difference),
            Trial::Skipped => found.suspects.push(commit),
        }
    }
}
