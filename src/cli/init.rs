//! `floodmark init`

use std::path::PathBuf;

use anyhow::Result;

use super::output;
use crate::project::init::{self, Template};
use crate::report::Verdict;
use crate::text::{argument, counted, printable};

const EXAMPLES: &str = "\
Examples:
  floodmark init demo --sample
  floodmark init . --engine
  floodmark init .";

/// Make a project: floodmark.toml, traces/, snapshots/ and a GitHub Actions workflow. Never replaces a file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The project's folder, which is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Use the synthetic world, and add traces and baselines for it
    #[arg(long)]
    sample: bool,
    /// As --sample, and add a C# adapter for your own engine, with the [engine] that builds it
    #[arg(long)]
    engine: bool,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let (template, next) = match args {
        Args { engine: true, .. } => (
            Template::Engine,
            "floodmark accept; tools/Adapter/Program.cs marks where your engine goes",
        ),
        Args { sample: true, .. } => (Template::Sample, "floodmark check"),
        _ => (
            Template::Empty,
            "name your world in floodmark.toml, put captures in traces/, and run floodmark accept",
        ),
    };
    let files = init::create(&args.folder, template)?;
    for file in files.iter().filter(|file| file.kept) {
        output::note(&format!("{} is there already, and was left as it is", file.path.display()));
    }
    let written = counted(files.iter().filter(|file| !file.kept).count() as u64, "file");
    let folder = args.folder.display().to_string();
    let enter =
        if folder == "." { String::new() } else { format!("cd {}, then ", argument(&folder)) };
    output::print(format!("Wrote {written} in {}\nNext: {enter}{next}\n", printable(&folder)))?;
    Ok(Verdict::Clean)
}
