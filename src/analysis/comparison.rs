//! One capture under two builds, with what is needed to say why they differ.

use std::path::Path;

use anyhow::{Context, Result};

use super::causes;
use super::diagnosis::{Evidence, Gatherer, Side, is_worth_keeping};
use crate::capture::source::name;
use crate::diff::Options;
use crate::diff::verdict::Finding;
use crate::engine::Build;
use crate::replay::Runner;

/// As [`Runner::compare`]. Between two rule sets, it also finds the causes of each change, and
/// otherwise it keeps what a diagnosis needs.
///
/// # Errors
/// As that.
pub fn compare(
    runner: &Runner,
    path: &Path,
    builds: &[Build; 2],
    options: &Options,
) -> Result<(Finding, Option<Evidence>)> {
    let mut gatherer = Gatherer::new(builds);
    let mut finding = runner.compare(path, builds, options, &mut gatherer)?;
    let is_wanted = is_worth_keeping(finding.diff.is_clean(), gatherer.events());
    let mut evidence = gatherer.finish();
    if let [Side::Rules(before), Side::Rules(after)] = evidence.sides {
        causes::add(&mut finding.diff, runner.world, &evidence.spool, [before, after], options)
            .with_context(|| name(path))?;
    }
    let logged = builds.iter().position(|build| *build == Build::Recorded);
    if let Some((side, registrations)) = logged.zip(finding.notes.registrations.clone()) {
        evidence.sides[side] = Side::Log(registrations);
    }
    Ok((finding, is_wanted.then_some(evidence)))
}
