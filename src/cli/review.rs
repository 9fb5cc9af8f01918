//! `floodmark review`

use std::io;

use anyhow::{Context, Result};

use super::args::{Corpus, Tolerating};
use super::output;
use super::plan::CorpusPlan;
use crate::diff::Options;
use crate::diff::verdict::{Judgement, Report, Verdict};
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
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Accept,
    Reject,
    Skip,
    Quit,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let CorpusPlan { project, build, traces, plan, orphans } = CorpusPlan::new(&args.corpus)?;
    let tolerance = args.tolerating.of(&project);
    let options = Options { tolerance, ..Options::default() };
    let results = plan.each(&traces, |runner, trace| {
        let (judgement, record) = project.judge(runner, trace, &build, &options);
        let case = trace.case(judgement);
        // What is accepted is the very run that was shown.
        let record = record.filter(|_| case.verdict() == Verdict::Drift);
        (case, record)
    })?;

    let mut whole = Report::of_baselines(&build, results.iter().map(|one| one.0.clone()).collect());
    whole.orphans = orphans;
    if args.corpus.names.is_empty() {
        whole.demand_traces();
    }
    let flags = args.corpus.flags() + &args.tolerating.flags();
    let drifted = whole.count(Verdict::Drift);
    let (mut answers, mut unjudged) = (Vec::new(), 0);
    for (trace, (case, record)) in traces.iter().zip(results) {
        if let Judgement::Failed(error) = &case.judgement {
            output::error(error);
            unjudged += 1;
        }
        let Some(record) = record.filter(|_| answers.last() != Some(&Answer::Quit)) else {
            continue;
        };
        let report = Report::of_baselines(&build, vec![case]);
        output::print(Text { report: &report, flags: &flags }.findings())?;
        let answer =
            ask(&format!("{} ({} of {drifted})", printable(&trace.name), answers.len() + 1))?;
        match answer {
            Answer::Accept => drop(project.accept(trace, record, tolerance)?),
            Answer::Reject => project.reject(trace)?,
            Answer::Skip | Answer::Quit => {}
        }
        answers.push(answer);
    }

    let [accepted, rejected] = [Answer::Accept, Answer::Reject]
        .map(|kind| answers.iter().filter(|&&answer| answer == kind).count());
    let (skipped, clean) = (drifted - accepted - rejected, whole.count(Verdict::Clean));
    whole.errors().for_each(output::error);
    output::print(format!(
        "{accepted} accepted, {rejected} rejected, {skipped} skipped, {clean} clean, {unjudged} unjudged\n\
         Next: floodmark check{flags}\n"
    ))?;
    Ok(match () {
        () if whole.verdict() == Verdict::Unjudged => Verdict::Unjudged,
        () if accepted < drifted => Verdict::Drift,
        () => Verdict::Clean,
    })
}

/// The end of the input is an answer too: it skips all that are left.
fn ask(subject: &str) -> Result<Answer> {
    loop {
        output::print(format!("{subject}: [a]ccept, [r]eject, [s]kip or [q]uit, then Enter? "))?;
        let line = io::stdin().lines().next().transpose().context("cannot read the answer")?;
        output::print("\n")?;
        return Ok(match line.map(|line| line.trim().to_lowercase()).as_deref() {
            Some("a" | "accept") => Answer::Accept,
            Some("r" | "reject") => Answer::Reject,
            Some("s" | "skip") => Answer::Skip,
            Some("q" | "quit") | None => Answer::Quit,
            Some(_) => continue,
        });
    }
}
