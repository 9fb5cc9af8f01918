//! The command line: arguments to a checked plan, and a verdict to an exit code.
//!
//! Each command has a file with its arguments, its help and the calls that do its work.

mod accept;
mod args;
mod audit;
mod bisect;
mod check;
mod completions;
mod diff;
mod engine;
mod explain;
mod html;
mod hunt;
mod import;
mod init;
mod output;
mod owners;
mod pack;
mod plan;
mod probe;
mod progress;
mod reading;
mod replay;
mod reporting;
mod review;
mod rules;
mod sabotage;
mod sweep;
mod trim;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::diff::verdict::Verdict;

const AFTER_HELP: &str = "\
Start here:
  floodmark init demo --sample
  cd demo
  floodmark check

Exit codes:
  0  done, and no difference, or only what --expect allows
  1  drift, a missing baseline, or a broken contract
  2  could not judge: bad arguments, unreadable input, another world, nothing compared";

/// A regression harness for Asheron's Call physics: replay a capture, snapshot its flood sets,
/// fail CI on drift.
#[derive(Parser)]
#[command(name = "floodmark", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Replay(replay::Args),
    Diff(diff::Args),
    Check(check::Args),
    Accept(accept::Args),
    Review(review::Args),
    Import(import::Args),
    Audit(audit::Args),
    Probe(probe::Args),
    Owners(owners::Args),
    Explain(explain::Args),
    Hunt(hunt::Args),
    Sweep(sweep::Args),
    Sabotage(sabotage::Args),
    Pack(pack::Args),
    Trim(trim::Args),
    Rules(rules::Args),
    Bisect(bisect::Args),
    Engine(engine::Args),
    Init(init::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Result<Verdict> {
        match self {
            Self::Replay(args) => replay::run(&args),
            Self::Diff(args) => diff::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Accept(args) => accept::run(&args),
            Self::Audit(args) => audit::run(&args),
            Self::Import(args) => import::run(&args),
            Self::Owners(args) => owners::run(&args),
            Self::Explain(args) => explain::run(&args),
            Self::Hunt(args) => hunt::run(&args),
            Self::Sweep(args) => sweep::run(&args),
            Self::Sabotage(args) => sabotage::run(&args),
            Self::Pack(args) => pack::run(&args),
            Self::Trim(args) => trim::run(&args),
            Self::Rules(args) => rules::run(&args),
            Self::Bisect(args) => bisect::run(&args),
            Self::Engine(args) => engine::run(&args),
            Self::Review(args) => review::run(&args),
            Self::Probe(args) => probe::run(&args),
            Self::Completions(args) => completions::run(&args),
            Self::Init(args) => init::run(&args),
        }
    }
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    // Looked for by hand, since `git bisect run` must not take a refused argument for drift.
    let is_bisecting = std::env::args_os().any(|argument| argument == "--bisect-run");
    let outcome = match Cli::try_parse() {
        Ok(cli) => cli.command.run(),
        Err(error) if error.use_stderr() => {
            error.print().map(|()| Verdict::Unjudged).map_err(Into::into)
        }
        Err(help) => help.exit(),
    };
    let verdict = outcome.unwrap_or_else(|error| {
        output::failure(&error);
        Verdict::Unjudged
    });
    ExitCode::from(match verdict {
        Verdict::Clean => 0,
        Verdict::Drift => 1,
        Verdict::Unjudged if is_bisecting => 125,
        Verdict::Unjudged => 2,
    })
}
