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
mod show;
mod sweep;
mod trim;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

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

/// Makes `Command` and `HEADINGS` from a table of headings, each with its commands and their modules.
macro_rules! commands {
    ($($heading:literal: $($variant:ident $module:ident),+;)+) => {
        #[derive(Subcommand)]
        enum Command { $($($variant($module::Args),)+)+ }

        impl Command {
            fn run(self) -> Result<Verdict> {
                match self { $($(Self::$variant(args) => $module::run(&args),)+)+ }
            }
        }

        /// Each heading of the help, with the first command under it.
        const HEADINGS: &[(&str, &str)] = &[$(($heading, [$(stringify!($module)),+][0])),+];
    };
}

commands! {
    "Guard an engine": Init init, Check check, Accept accept, Review review, Import import;
    "Run and compare builds": Replay replay, Diff diff, Hunt hunt, Sweep sweep, Bisect bisect;
    "Look into a fault": Audit audit, Owners owners, Explain explain, Probe probe, Show show, Trim trim;
    "Other commands": Sabotage sabotage, Pack pack, Rules rules, Engine engine,
        Completions completions;
}

/// The command line, which reads each argument's value and runs nothing.
pub fn command() -> clap::Command {
    Cli::command()
}

/// The command line, with a help that lists the commands under [`HEADINGS`]. clap has only one
/// heading for them, so the others are put into the list that it lays out.
fn with_headings() -> clap::Command {
    let command = command();
    let style = *command.get_styles().get_header();
    let heading = |text: &str| format!("\n{style}{text}:{style:#}\n");
    let list = command.clone().help_template("{subcommands}").render_help();
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (plain, styled) in list.to_string().lines().zip(list.ansi().to_string().lines()) {
        // Lines that continue a summary are indented further.
        let name = plain.split_whitespace().next().filter(|_| !plain.starts_with("   "));
        let starts = HEADINGS.iter().find(|(_, first)| Some(*first) == name);
        template.extend(starts.map(|(text, _)| heading(text)));
        template += &format!("{styled}\n");
    }
    command.help_template(template + &heading("Options") + "{options}{after-help}")
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    // Looked for by hand, since `git bisect run` must not take a refused argument for drift.
    let is_bisecting = std::env::args_os().any(|argument| argument == "--bisect-run");
    // Only a run that ends in help or an error pays for laying out the help.
    let parsed =
        Cli::try_parse().or_else(|_| Cli::from_arg_matches(&with_headings().try_get_matches()?));
    let outcome = match parsed {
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
