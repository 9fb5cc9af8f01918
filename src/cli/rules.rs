//! `floodmark rules`

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::output;
use crate::analysis::rules;
use crate::diff::verdict::Verdict;
use crate::engine::Build;

const EXAMPLES: &str = "\
Examples:
  floodmark rules
  floodmark rules acdream-4abd1b5e acdream-b52967de
  floodmark rules openac+cap=none";

/// Print the switches and their value in each rule set, or where two rule sets differ
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A rule set, such as `openac` or `retail+cap=none`
    #[arg(value_name = "A")]
    first: Option<Build>,
    /// The rule set to compare it with
    #[arg(value_name = "B", default_value = "retail")]
    second: Build,
    /// How to print the whole table
    #[arg(long, value_enum, default_value_t, conflicts_with = "first")]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    /// The page docs/rules.md
    Markdown,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let named = |build: &Build| {
        let rules = build.rules().with_context(|| {
            format!("{build} is no rule set, so it has no switches; `floodmark rules` lists them")
        });
        rules.map(|rules| (build.to_string(), rules))
    };
    match (&args.first, args.format) {
        (Some(first), _) => {
            output::print(rules::Differences([named(first)?, named(&args.second)?]))
        }
        (None, Format::Text) => output::print(rules::Table),
        (None, Format::Markdown) => output::print(rules::Page),
    }?;
    Ok(Verdict::Clean)
}
