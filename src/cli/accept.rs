//! `floodmark accept`

use anyhow::{Result, ensure};

use super::args::{Corpus, Tolerating};
use super::output;
use super::plan::CorpusPlan;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::project::baseline::{Accepted, Written};
use crate::report::basis;
use crate::support::text::printable;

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
}

pub fn run(args: &Args) -> Result<Verdict> {
    let CorpusPlan { project, build, traces, plan, orphans } = CorpusPlan::new(&args.corpus)?;
    let tolerance = args.tolerating.of(&project);
    let results = plan.each(&traces, |runner, trace| {
        project.record_and_accept(runner, trace, &build, tolerance)
    })?;
    let is_empty = |run: &Result<Accepted>| run.as_ref().is_ok_and(Accepted::is_empty);
    ensure!(
        !(results.iter().all(is_empty) && args.corpus.names.is_empty()),
        "nothing to accept: no trace has a result that the build reports; report more, or add a \
         trace that has one"
    );
    let recordings = results.iter().flatten().filter(|run| run.is_recording).count();

    let mut text = String::new();
    let (mut written, mut unchanged, mut failed) = (0, 0, 0);
    for (trace, result) in traces.iter().zip(results) {
        let result = result.and_then(|run| run.finish(&project, trace, tolerance));
        let Ok((outcome, notes)) = result.map_err(|error| output::error(&format!("{error:#}")))
        else {
            failed += 1;
            continue;
        };
        output::remarks_and_gaps(trace.path.display(), &notes);
        super::import::advise(&project, trace, &notes, &args.corpus.replaying);
        let label = match outcome {
            Written::New => "new",
            Written::Updated => "updated",
            Written::Upgraded => "upgraded",
            Written::Unchanged => {
                unchanged += 1;
                continue;
            }
        };
        written += 1;
        let path = printable(&project.baseline_path(trace).display().to_string());
        text += &format!("{label:<8} {path}\n");
    }
    if args.prune && failed > 0 {
        output::note("nothing was pruned, since not every trace could be replayed");
    }
    for name in orphans.iter().filter(|_| args.prune && failed == 0) {
        text += &format!("removed  {}\n", printable(&project.prune(name)?.display().to_string()));
    }
    if recordings == 0 && written + unchanged > 0 && !build.is_outside() {
        output::note(&format!("none of your code ran: {}", basis::IMITATION));
    }
    let flags = args.corpus.flags() + &args.tolerating.flags();
    let build =
        printable(&if recordings == traces.len() { Build::Recorded } else { build }.to_string());
    text += &format!("{build}: {written} written, {unchanged} unchanged, {failed} failed\n");
    if !orphans.is_empty() && !args.prune && args.corpus.names.is_empty() {
        text += &format!(
            "Some baselines have no trace. To remove them: floodmark accept --prune{flags}\n"
        );
    } else {
        text += &format!("Next: floodmark check{}{flags}\n", args.corpus.names());
    }
    output::print(text)?;
    Ok(if failed > 0 { Verdict::Unjudged } else { Verdict::Clean })
}
