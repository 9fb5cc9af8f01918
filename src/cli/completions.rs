//! `floodmark completions`

use anyhow::Result;
use clap_complete::Shell;

use super::{command, output};
use crate::diff::verdict::Verdict;

const EXAMPLES: &str = "\
Examples:
  floodmark completions bash > ~/.local/share/bash-completion/completions/floodmark
  floodmark completions powershell >> $PROFILE";

/// Print a script that completes floodmark's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command(), "floodmark", &mut script);
    output::stream(|out| Ok(out.write_all(&script)?))?;
    Ok(Verdict::Clean)
}
