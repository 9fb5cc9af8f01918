//! `floodmark replay`

use std::path::PathBuf;
use std::slice;

use anyhow::Result;
use clap::ValueEnum;

use super::args::{OneBuild, Replaying};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::summary::{self, Summary};
use crate::capture::Source;
use crate::diff::verdict::Verdict;
use crate::project::Project;
use crate::snapshot::Recorder;

const EXAMPLES: &str = "\
Examples:
  floodmark replay town.pcap --world \"C:/Turbine/Asheron's Call\"
  floodmark replay traces/session.pcap --world sample --build openac --format jsonl > openac.jsonl";

/// Replay a capture, and print a summary, the observations or the snapshot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture of any kind, plain or zstd-compressed; `-` for standard input
    capture: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    build: OneBuild,
    #[command(flatten)]
    replaying: Replaying,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    /// A summary for people
    #[default]
    Text,
    /// Every observation, one a line
    Jsonl,
    /// What `accept` would write
    Snapshot,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let build = match args.format {
        Format::Snapshot => project.build_for_baselines(args.build.build.as_ref())?,
        Format::Text | Format::Jsonl => project.build(args.build.build.as_ref())?,
    };
    let plan = Plan::new(&project, &args.replaying)?;
    let path = &args.capture;
    let source = Source::from(path);

    match args.format {
        Format::Text => {
            let mut summary = Summary::default();
            let outcome = plan.one(Progress::of([path]), |runner| {
                runner.run(path, slice::from_ref(&build), &mut summary)
            })?;
            output::remarks(&source, &outcome.notes);
            let (capture, flags) = (&path.display().to_string(), &args.replaying.flags());
            let (summary, outcome, build) = (&summary, &outcome, &build);
            output::print(summary::Text { summary, capture, flags, outcome, build })?;
        }
        Format::Jsonl => {
            let progress = Progress::beside_output(path);
            let written = output::stream(|out| plan.one(progress, |r| r.write(path, &build, out)))?;
            if let Some(outcome) = written {
                output::remarks_and_gaps(&source, &outcome.notes);
            }
        }
        Format::Snapshot => {
            let (snapshot, outcome) = plan.one(Progress::of([path]), |runner| {
                runner.record(path, &build, Recorder::default())
            })?;
            output::remarks_and_gaps(&source, &outcome.notes);
            output::stream(|out| Ok(out.write_all(snapshot.to_file().as_bytes())?))?;
        }
    }
    Ok(Verdict::Clean)
}
