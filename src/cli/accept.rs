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
  floodmark accept
  floodmark accept session --build openac";

/// Write the baselines in snapshots/ from what the build gives now
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let CorpusPlan { project, build, traces, plan, .. } = CorpusPlan::new(&args.corpus)?;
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
    let flags = args.corpus.flags();
    let build = printable(&build.to_string());
    text += &format!("{build}: {written} written, {unchanged} unchanged, {failed} failed\n");
    output::print(text + &format!("Next: floodmark check{flags}\n"))?;
    Ok(if failed > 0 { Verdict::Unjudged } else { Verdict::Clean })
}
