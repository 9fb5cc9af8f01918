//! `floodmark accept`

use anyhow::Result;

use super::args::Corpus;
use super::output;
use super::plan::CorpusPlan;
use crate::project::baseline::Written;
use crate::report::Verdict;
use crate::text::printable;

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
    /// Also remove the baselines that have no trace, if every trace could be replayed
    #[arg(long, conflicts_with = "names")]
    prune: bool,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let CorpusPlan { project, build, traces, plan, orphans } = CorpusPlan::new(&args.corpus)?;
    let results = plan.each(&traces, |runner, trace| {
        let (record, outcome) = runner.record_something(&trace.path, &build)?;
        anyhow::Ok((project.accept(trace, &record)?, outcome.notes))
    })?;

    let mut text = String::new();
    let (mut written, mut unchanged, mut failed) = (0, 0, 0);
    for (trace, result) in traces.iter().zip(results) {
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
        match project.prune(name)? {
            Some(path) => text += &format!("removed  {}\n", printable(&path.display().to_string())),
            None => output::note(&format!("{name}.snap is not a floodmark baseline, and was left")),
        }
    }
    let flags = args.corpus.flags();
    let build = printable(&build.to_string());
    text += &format!("{build}: {written} written, {unchanged} unchanged, {failed} failed\n");
    output::print(text + &format!("Next: floodmark check{flags}\n"))?;
    Ok(if failed > 0 { Verdict::Unjudged } else { Verdict::Clean })
}
