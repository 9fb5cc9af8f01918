//! `floodmark accept`

use std::path::PathBuf;

use anyhow::Result;

use super::args::{Corpus, Tolerating};
use super::output;
use super::plan::CorpusPlan;
use crate::diff::verdict::Verdict;
use crate::project::accept::Acceptance;
use crate::report::basis;
use crate::support::text::{counted, printable};

const EXAMPLES: &str = "\
Examples:
  floodmark accept --prune
  floodmark accept session --build openac";

/// Write the baselines in snapshots/ from what the build gives now
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
    #[command(flatten)]
    tolerating: Tolerating,
    /// Also remove the baselines that have no trace, if every trace could be replayed
    #[arg(long, conflicts_with = "names")]
    prune: bool,
    /// Also take results that no longer agree with the project's `reference`
    #[arg(long)]
    worse: bool,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let CorpusPlan { project, build, traces, plan, orphans } = CorpusPlan::new(&args.corpus)?;
    let tolerance = args.tolerating.of(&project);
    let results = plan.each(&traces, |runner, trace| {
        project.record_and_accept(runner, trace, &build, tolerance, args.worse)
    })?;
    let are_all = args.corpus.names.is_empty();
    let done = Acceptance::finish(&project, &traces, are_all, results, tolerance)?;
    for (trace, result) in &done.traces {
        match result {
            Ok((_, notes)) => {
                output::remarks_and_gaps(trace.path.display(), notes);
                super::import::advise(&project, trace, notes, &args.corpus.replaying);
            }
            Err(error) => output::failure(error),
        }
    }

    let line = |label: &str, path: PathBuf| {
        format!("{label:<8} {}\n", printable(&path.display().to_string()))
    };
    let mut text: String =
        done.written().map(|(trace, how)| line(how.name(), project.baseline_path(trace))).collect();
    if args.prune {
        match done.prune(&project, &orphans)? {
            Some(paths) => text.extend(paths.into_iter().map(|path| line("removed", path))),
            None => output::note("nothing was pruned, since not every trace could be replayed"),
        }
    }
    if done.is_imitation(&build) {
        output::note(&format!("none of your code ran: {}", basis::IMITATION));
    }
    let flags = args.corpus.flags() + &args.tolerating.flags();
    let build = printable(&done.judge(build).to_string());
    let (kept, unchanged, failed) = (done.kept(), done.unchanged(), done.failed());
    // A kept baseline still has its old score.
    text.extend(done.score.iter().filter(|_| kept == 0).map(|score| format!("{score}\n")));
    let also_kept = if kept > 0 { format!(", {kept} kept") } else { String::new() };
    text += &format!(
        "{build}: {} written, {unchanged} unchanged{also_kept}, {failed} failed\n",
        done.written().count() - kept
    );
    if kept > 0 {
        let (baselines, owners, names) = (
            counted(kept as u64, "baseline"),
            counted(done.broken as u64, "owner"),
            args.corpus.names(),
        );
        text += &format!(
            "Kept {baselines}, since that would lose the agreement of {owners}; `check` shows which.\n\
             If that is intended: floodmark accept{names} --worse{flags}\n"
        );
    } else if !orphans.is_empty() && !args.prune && are_all {
        text += &format!(
            "Some baselines have no trace. To remove them: floodmark accept --prune{flags}\n"
        );
    } else {
        text += &format!("Next: floodmark check{}{flags}\n", args.corpus.names());
    }
    output::print(text)?;
    Ok(done.verdict())
}
