//! `floodmark init`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::output;
use crate::diff::verdict::Verdict;
use crate::project::adapter::{Adapter, Language};
use crate::project::init::{self, Created, Fate, Template};
use crate::project::workflow::{self, OWN_REVISION, Origin};
use crate::support::text::{argument, counted, listed, printable};

const EXAMPLES: &str = "\
Examples:
  floodmark init demo --sample
  floodmark init . --engine --language rust
  floodmark init my-checks --git https://example.com/floodmark.git";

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
    /// Add the sample's traces and an adapter for your own engine, with the [engine] that builds it
    #[arg(long)]
    engine: bool,
    /// The adapter's language
    #[arg(long, value_enum, default_value_t, requires = "engine")]
    language: Language,
    /// The git URL that the workflow installs floodmark from [default: a line to fill in]
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// The commit or tag that it installs [default: the commit that this program was built from]
    #[arg(long, value_name = "REV", value_parser = workflow::revision)]
    rev: Option<String>,
}

const FIRST_STEPS: &str = "\
Name your data files in floodmark.toml. Then `import` each capture as traces/NAME.jsonl.zst, which
leaves out passwords, chat and players' names, and `accept` to write the baselines. With no data
files, `init --sample` or `init --engine` in a new folder starts from the corpus.
";

pub fn run(args: &Args) -> Result<Verdict> {
    let Adapter { folder, main, .. } = args.language.adapter();
    let marks = format!("{folder}/{main} marks where your engine goes.\n");
    let (template, advice, next) = match args {
        Args { engine: true, .. } => (Template::Engine(args.language), &marks[..], "accept"),
        Args { sample: true, .. } => (Template::Sample, "", "check"),
        _ => (Template::Empty, FIRST_STEPS, "import --help"),
    };
    // Not left to clap, whose message would repeat a password.
    args.git.as_deref().map_or(Ok(()), workflow::check_url).context("--git")?;
    let origin =
        Origin { url: args.git.as_deref(), revision: args.rev.as_deref().or(OWN_REVISION) };
    let Created { files, workflow } = init::create(&args.folder, template, origin)?;
    for (file, fate) in &files {
        let path = file.display();
        match fate {
            Fate::Kept => output::note(&format!("{path} is there already, and was left as it is")),
            Fate::Extended => output::note(&format!("{path} now also ignores captures and logs")),
            Fate::Written if *file == workflow => note_gaps(file, origin),
            Fate::Written => {}
        }
    }

    let written = files.iter().filter(|(_, fate)| *fate == Fate::Written).count();
    let folder = args.folder.display().to_string();
    let enter = if folder == "." { String::new() } else { format!("cd {} && ", argument(&folder)) };
    output::print(format!(
        "Wrote {} for {}\nThe workflow is {}\n{advice}Next: {enter}floodmark {next}\n",
        counted(written as u64, "file"),
        printable(&folder),
        printable(&workflow.display().to_string())
    ))?;
    Ok(Verdict::Clean)
}

fn note_gaps(workflow: &Path, origin: Origin) {
    let gaps = [(origin.url, "git URL (--git)"), (origin.revision, "commit (--rev)")];
    let gaps: Vec<_> = gaps.iter().filter(|(value, _)| value.is_none()).map(|gap| gap.1).collect();
    if !gaps.is_empty() {
        output::note(&format!(
            "{} will not run until you give it floodmark's {}, where it is marked FILL IN",
            workflow.display(),
            listed(&gaps, 2)
        ));
    }
}
