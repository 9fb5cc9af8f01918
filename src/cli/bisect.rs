//! `floodmark bisect`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use floodmark_physics::id::OwnerKey;

use super::args::{Replaying, Tolerating, flag};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::bisect::search::{self, Found, Trial};
use crate::diff::verdict::{Report, Sides, Verdict};
use crate::diff::{Filter, Options, Selector};
use crate::engine::Build;
use crate::engine::git::{Commit, Repository};
use crate::project::Project;
use crate::project::captures::Capture;
use crate::report::text;
use crate::support::text::{argument, counted};

const EXAMPLES: &str = "\
Example:
  A door blocks from one side only, and it was right in v1.4. Find its key, then the commit:

  floodmark diff traces/town.pcap --before git:v1.4 --after git:HEAD
  floodmark bisect traces/town.pcap --good v1.4 --bad HEAD --owner 0x7A9B4010

  Each commit is built by [engine] in floodmark.toml, in a checkout of its own, so HEAD, the index
  and uncommitted work stay as they are. A commit that does not build or run is skipped.

Exit codes:
  0  the commit was found
  2  nothing to find, or one of the two ends could not be judged";

/// Find the first commit of your engine that differs from a good one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The capture that shows the difference
    capture: PathBuf,
    /// A revision that is right; every other is compared with it
    #[arg(long, value_name = "REV")]
    good: String,
    /// A later revision that differs
    #[arg(long, value_name = "REV")]
    bad: String,
    /// Count only the differences of this owner
    #[arg(long, value_name = "KEY")]
    owner: Option<OwnerKey>,
    #[command(flatten)]
    tolerating: Tolerating,
    #[command(flatten)]
    replaying: Replaying,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let path = &args.capture;
    ensure!(
        path != Path::new("-") && crate::capture::source::file_of(path).is_file(),
        "{} is not a file; name one capture, which is read again for each commit",
        path.display()
    );
    let project = Project::find()?;
    let revisions = project.revisions()?;
    let repository = &revisions.repository;
    let (good, bad) = (repository.commit(&args.good)?, repository.commit(&args.bad)?);
    ensure!(
        good != bad && repository.fork(&good.hash, &bad.hash).as_ref() == Some(&good.hash),
        "--good {} is not an ancestor of --bad {}; name an earlier commit of the same history",
        args.good,
        args.bad
    );

    let plan = Plan::new(&project, &args.replaying)?;
    let only = args.owner.map(Selector::Owner).into_iter().collect();
    let options = Options {
        tolerance: args.tolerating.of(&project),
        filter: Filter { only, ..Filter::default() },
        ..Options::default()
    };
    let build = |commit: &Commit| {
        anyhow::Ok(Build::Exec { name: name(commit), program: revisions.program(commit)? })
    };
    let reference = build(&good).context("--good")?;
    let compare = |commit: &Commit| {
        let builds = [reference.clone(), build(commit)?];
        plan.one(Progress::of([path]), |runner| runner.compare(path, &builds, &options, None))
    };

    let last = compare(&bad).context("cannot compare --good with --bad")?;
    ensure!(last.diff.compared.owners > 0, "neither revision reports that owner; check --owner");
    ensure!(
        !last.diff.is_clean(),
        "{} and {} do not differ on this capture, so there is nothing to find",
        args.good,
        args.bad
    );
    let reported = last.diff.common;
    let found = search::search(repository, &good, bad, last, |commit, left| {
        let (trial, word) = match compare(commit) {
            Ok(finding) if !finding.diff.is_clean() => (Trial::Differs(finding), "differs".into()),
            Ok(finding) if finding.diff.common.contains(reported) => (Trial::Same, "same".into()),
            Ok(_) => (Trial::Skipped, "skipped: it reports less than the two ends do".into()),
            Err(error) => (Trial::Skipped, format!("skipped: {error:#}")),
        };
        output::note(&format!(
            "{} left; {}: {word}",
            counted(left as u64, "commit"),
            commit.short()
        ));
        trial
    })?;

    output::print(headline(args, repository, &good, &found))?;
    output::remarks(path.display(), &found.difference.notes);
    let (before, after) = (name(&good), name(&found.commit));
    let flags = flag("before", Some(&before)) + &flag("after", Some(&after));
    let flags = &(flags + &args.replaying.flags() + &args.tolerating.flags());
    let cases = vec![Capture::new(path.clone()).case(found.difference.into())];
    let report = Report::new(Sides::Builds { before, after, are_rule_sets: false }, cases);
    output::print(text::Text { report: &report, flags })?;
    Ok(Verdict::Clean)
}

fn name(commit: &Commit) -> String {
    Build::Git(commit.short().to_owned()).to_string()
}

fn headline<T>(args: &Args, repository: &Repository, good: &Commit, found: &Found<T>) -> String {
    let mut text = format!("first differing commit: {}\n", found.commit);
    if !found.suspects.is_empty() {
        let skipped = counted(found.suspects.len() as u64, "skipped commit");
        text += &format!("The change may instead lie in {skipped} just before it:\n");
        found.suspects.iter().for_each(|commit| text += &format!("  {commit}\n"));
    }
    for parent in &found.commit.parents {
        if let Some(fork) = repository.fork(&good.hash, parent).filter(|fork| *fork != good.hash) {
            let capture = argument(&args.capture.display().to_string());
            let flags =
                flag("owner", args.owner) + &args.replaying.flags() + &args.tolerating.flags();
            text += &format!(
                "It merges a branch that is older than --good. To search that:\n  \
                 floodmark bisect {capture} --good {fork:.12} --bad {parent:.12}{flags}\n"
            );
        }
    }
    text + "\n"
}
