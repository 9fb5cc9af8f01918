//! `floodmark review`

use std::io::{self, BufRead};

use anyhow::{Context, Result};

use super::args::{Corpus, Tolerating};
use super::output;
use super::plan::CorpusPlan;
use crate::diff::verdict::{Judgement, Report, Verdict};
use crate::engine::Build;
use crate::project::review::{Candidate, Choice, Outcome, Question, Review};
use crate::report::review::{change, held_back};
use crate::support::spill::Spill;

const EXAMPLES: &str = "\
Examples:
  floodmark review
  floodmark review session --build openac

Answer each with a, r, s, all or q, and Enter; ? explains them. The exit code is 1 while any drift
is left.";

const PROMPT: &str =
    "[a]ccept, [r]eject, [s]kip, accept [all] the rest, [q]uit or [?] for help, then Enter: ";

const HELP: &str = "\
a    Accept this change. A trace's baseline is written once all its changes are accepted.
r    Reject it. Its traces keep their baselines, and lose any .snap.new that `cargo test` left.
s    Skip it. Its traces keep their baselines.
all  Accept this change and all that are left. What was rejected or skipped stays so.
d    Show more of this change, and all of its traces.
q    Quit, as the end of the input does. The baselines written so far stay written.
";

/// Show each distinct change once, and write the baselines whose changes are all accepted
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
    let tolerance = args.tolerating.of(&project);
    let store = &Spill::store();
    let judged = plan.each(&traces, |runner, trace| {
        Candidate::new(&project, runner, trace, &build, tolerance, store)
    })?;
    let judged: Vec<_> = judged.into_iter().collect::<Result<_>>()?;
    let whole = Report::of_baselines(&build, judged.iter().map(|one| one.result.clone()).collect())
        .with_orphans(orphans, args.corpus.names.is_empty());
    let flags = args.corpus.flags() + &args.tolerating.flags();
    for result in &whole.captures {
        if let Judgement::Failed(error) = &result.judgement {
            output::error(error);
        }
    }

    let mut review = Review::new(&project, tolerance, judged, args.worse);
    review.go_through(|question| ask(&question, &build))?;

    let count = |is: fn(Outcome) -> bool| review.outcomes().filter(|one| is(one.1)).count();
    let accepted = count(|outcome| outcome == Outcome::Accepted);
    let rejected = count(|outcome| matches!(outcome, Outcome::Rejected { .. }));
    let [clean, drifted, unjudged] =
        [Verdict::Clean, Verdict::Drift, Verdict::Unjudged].map(|one| whole.count(one));
    let (skipped, held_back) = (drifted - accepted - rejected, held_back(&review));
    whole.errors().for_each(output::error);
    output::print(format!(
        "{held_back}Traces: {accepted} accepted, {rejected} rejected, {skipped} skipped, {clean} clean, \
         {unjudged} unjudged\n\
         Next: floodmark check{flags}\n"
    ))?;
    Ok(review.verdict().unjudged_if(whole.verdict() == Verdict::Unjudged))
}

/// The end of the input is an answer too: it quits.
fn ask(question: &Question, build: &Build) -> Result<Choice> {
    output::print(change(question, build, false))?;
    loop {
        output::print(PROMPT)?;
        let line = io::stdin().lock().split(b'\n').next();
        let line = line.transpose().context("cannot read the answer")?;
        output::print("\n")?;
        let Some(line) = line else { return Ok(Choice::Quit) };
        // PowerShell starts what it pipes with a byte order mark.
        let answer = String::from_utf8_lossy(&line).replace('\u{FEFF}', "").to_lowercase();
        match answer.trim() {
            "a" | "accept" => return Ok(Choice::Accept),
            "r" | "reject" => return Ok(Choice::Reject),
            "s" | "skip" => return Ok(Choice::Skip),
            "all" => return Ok(Choice::AcceptRest),
            "q" | "quit" => return Ok(Choice::Quit),
            "d" | "details" => output::print(change(question, build, true))?,
            _ => output::print(HELP)?,
        }
    }
}
