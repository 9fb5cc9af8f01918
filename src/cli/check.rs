//! `floodmark check`

use anyhow::Result;

use super::args::{Comparing, Corpus};
use super::plan::CorpusPlan;
use super::progress::Progress;
use crate::analysis::contract::Measurer;
use crate::analysis::diagnosis::{self, Side};
use crate::diff::contract::ContractCheck;
use crate::diff::verdict::{Report, Verdict};
use crate::project::shard::Shard;
use crate::support::spill::Spill;

const EXAMPLES: &str = "\
Examples:
  floodmark check
  floodmark check --html drift.html
  floodmark check --shard 2/4 --format github --junit floodmark.xml
  floodmark check session --build openac --only cells
  floodmark check --build acdream-4abd1b5e --expect contracts/exclusivity.toml";

/// Replay everything in traces/ against snapshots/. Never changes a baseline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    corpus: Corpus,
    #[command(flatten)]
    comparing: Comparing,
    /// Take only part K of N of the traces. Each trace is in exactly one part, by its name
    #[arg(long, value_name = "K/N", conflicts_with = "expect")]
    shard: Option<Shard>,
    /// Exit with 125 in place of 2, so that `git bisect run` skips a commit that cannot be judged
    #[arg(long)]
    bisect_run: bool,
}

pub fn run(args: &Args) -> Result<Verdict> {
    args.comparing.begin(&[])?;
    let CorpusPlan { project, build, traces, orphans, plan } = CorpusPlan::new(&args.corpus)?;
    let traces = match args.shard {
        Some(shard) => shard.select(traces)?,
        None => traces,
    };
    let options = args.comparing.options(&project);
    let contract = args.comparing.contract(Some(&build))?;
    let html = &args.comparing.html;
    html.ensure_free(traces.iter().map(|trace| &trace.path))?;
    let measurer = Measurer::of(contract.as_ref(), &plan.world, options.tolerance);
    let store = &Spill::store();
    let results = plan.each(&traces, |runner, trace| {
        let (mut result, run) = project.judge(runner, trace, &build, &options);
        if let Some(measurer) = measurer {
            let after = result.judge(&build);
            measurer.add_to_result(&mut result, (runner, trace), &after, None, run.as_ref());
        }
        let has_changed = result.finding().is_some_and(|found| !found.diff.changed.is_empty());
        let run = run.filter(|_| has_changed && result.judge(&build).rules().is_none());
        (result, run.map(|run| Side::Snapshot(Box::new(run)).stored(store)).transpose())
    })?;
    let (results, runs): (_, Vec<_>) = results.into_iter().unzip();
    let runs = runs.into_iter().collect::<Result<_>>()?;
    let mut report =
        Report::of_baselines(&build, results).with_orphans(orphans, args.corpus.names.is_empty());
    if report.changed().next().is_some() {
        plan.threads.install(|| {
            let runner = plan.runner(&Progress::NONE, traces.len());
            let evidence =
                diagnosis::of_baselines(&project, &runner, &traces, &build, &report, runs, store)?;
            diagnosis::add(&mut report, Some(&plan.world), &evidence, &options)
        })??;
    }
    // What a shard lacks may well be in another.
    if !args.shard.is_some_and(Shard::is_one_of_several) {
        report.demand_matches(&options.filter);
    }
    if let Some(contract) = &contract {
        report.hold_to(ContractCheck::new(contract, Some(&plan.world), &options));
    }
    let flags = args.corpus.flags() + &args.comparing.tolerating.flags();
    let verdict = args.comparing.show(&report, &flags)?;
    html.write(&report, &plan, [None, Some(&build)], &traces, &[])?;
    Ok(verdict)
}
