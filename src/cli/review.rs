//! `floodmark review`

use std::io;

use anyhow::{Context, Result};

use super::args::{Corpus, Tolerating};
use super::output;
use super::plan::CorpusPlan;
use crate::diff::verdict::{Judgement, Report, Verdict};
use crate::project::review::{Choice, Review};
use crate::report::text::Text;
use crate::support::text::printable;

const EXAMPLES: &str = "\
Examples:
  floodmark review
  floodmark review session --build openac

Answer each with a, r, s or q, and Enter. The exit code is 1 while any drift is left.";

/// Show each drifted trace's diff, and ask whether to accept it as the new baseline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
    #[command(flatten)]
    tolerating: Tolerating,
    /// Also ask about traces whose results no longer agree with the project's `reference`
    #[arg(long)]
    worse: bool,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let CorpusPlan { project, build, traces, plan, orphans } = CorpusPlan::new(&args.corpus)?;
    let mut review = Review::new(&project, args.tolerating.of(&project));
    let candidates = plan.each(&traces, |runner, trace| review.judge(runner, trace, &build))?;
    let whole =
        Report::of_baselines(&build, candidates.iter().map(|one| one.result.clone()).collect())
            .with_orphans(orphans, args.corpus.names.is_empty());
    let flags = args.corpus.flags() + &args.tolerating.flags();
    let [clean, drifted, unjudged] =
        [Verdict::Clean, Verdict::Drift, Verdict::Unjudged].map(|one| whole.count(one));

    for (trace, candidate) in traces.iter().zip(candidates) {
        if let Judgement::Failed(error) = &candidate.result.judgement {
            output::error(error);
        }
        review.settle(trace, candidate, |result, number| {
            let report = &Report::of_baselines(&build, vec![result]);
            output::print(Text { report, flags: &flags }.findings())?;
            if report.has_broken() && !args.worse {
                output::note("skipped, since that would lose agreement with the reference; pass --worse to be asked");
                return Ok(Choice::Skip);
            }
            ask(&format!("{} ({number} of {drifted})", printable(&trace.name)))
        })?;
    }

    let [accepted, rejected] = [Choice::Accept, Choice::Reject].map(|choice| review.count(choice));
    let skipped = drifted - accepted - rejected;
    whole.errors().for_each(output::error);
    output::print(format!(
        "{accepted} accepted, {rejected} rejected, {skipped} skipped, {clean} clean, {unjudged} unjudged\n\
         Next: floodmark check{flags}\n"
    ))?;
    Ok(review.verdict(&whole))
}

/// The end of the input is an answer too: it skips all that are left.
fn ask(subject: &str) -> Result<Choice> {
    loop {
        output::print(format!("{subject}: [a]ccept, [r]eject, [s]kip or [q]uit, then Enter? "))?;
        let line = io::stdin().lines().next().transpose().context("cannot read the answer")?;
        output::print("\n")?;
        return Ok(match line.map(|line| line.trim().to_lowercase()).as_deref() {
            Some("a" | "accept") => Choice::Accept,
            Some("r" | "reject") => Choice::Reject,
            Some("s" | "skip") => Choice::Skip,
            Some("q" | "quit") | None => Choice::Quit,
            Some(_) => continue,
        });
    }
}
