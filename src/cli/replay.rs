//! `floodmark replay`

use std::path::{self, Path, PathBuf};
use std::slice;

use anyhow::Result;
use clap::ValueEnum;

use super::args::{OneBuild, Replaying, flag};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::audit::Auditing;
use crate::analysis::summary::{self, Summary};
use crate::capture::Source;
use crate::diff::Filter;
use crate::diff::verdict::Verdict;
use crate::engine::{WORLD_VARIABLE, world_folder};
use crate::project::Project;
use crate::project::output::Output;
use crate::replay::{Both, engine_input};
use crate::snapshot::Recorder;
use crate::support::text::argument;

const EXAMPLES: &str = "\
Examples:
  floodmark replay town.pcap --world \"C:/Turbine/Asheron's Call\"
  floodmark replay traces/session.pcap --world sample --build openac --format jsonl > openac.jsonl
  floodmark replay traces/session.pcap --save-input debug";

const INPUT_FILE: &str = "input.jsonl";

/// Replay a capture, and print a summary, the observations or the snapshot
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture of any kind, plain or zstd-compressed; `-` for standard input
    capture: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Run nothing, and save here what an engine is given, for a debugger: the prepared trace, and
    /// the data files unless the world is a folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["format", "build"])]
    save_input: Option<PathBuf>,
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
    if let Some(folder) = &args.save_input {
        return save_input(&Plan::new(&project, &args.replaying)?, &args.capture, folder);
    }
    let build = match args.format {
        Format::Snapshot => project.build_for_baselines(args.build.build.as_ref())?,
        Format::Text | Format::Jsonl => project.build(args.build.build.as_ref())?,
    };
    let plan = Plan::new(&project, &args.replaying)?;
    let path = &args.capture;
    let source = Source::from(path);

    match args.format {
        Format::Text => {
            let everything = Filter::default();
            let mut glance = Auditing::new(&plan.world, &build, &everything).at_a_glance();
            let mut both = Both(Summary::default(), &mut glance);
            let outcome = plan.one(Progress::of([path]), |runner| {
                runner.run(path, slice::from_ref(&build), &mut both)
            })?;
            let (summary, audited) = (both.0, glance.finish()?);
            let finding = audited.findings.iter().map(|one| &one.0).min_by_key(|one| one.rank());
            let build_flag = &flag("build", args.build.build.as_ref());
            output::remarks(&source, &outcome.notes);
            let (capture, flags) = (&path.display().to_string(), &args.replaying.flags());
            let (summary, outcome, build) = (&summary, &outcome, &build);
            output::print(summary::Text {
                summary,
                capture,
                flags,
                build_flag,
                outcome,
                build,
                finding,
            })?;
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

fn save_input(plan: &Plan, capture: &Path, folder: &Path) -> Result<Verdict> {
    let (file, world) = (folder.join(INPUT_FILE), plan.world.archive());
    let outcome = Output::new(&file, [capture])?.write(|out| {
        plan.one(Progress::of([capture]), |runner| engine_input::write(runner, capture, out))
    })?;
    output::remarks_and_gaps(Source::from(capture), &outcome.notes);
    if world.home().is_none() {
        world_folder::write(world, folder)?;
    }
    // Absolute, since a debugger chooses its own working folder.
    let word = |path: &Path| anyhow::Ok(argument(&path::absolute(path)?.display().to_string()));
    output::print(format!(
        "Start your engine with\n  {WORLD_VARIABLE}={}\nand this file on its standard input, or as \
         the argument of an adapter that `init` wrote:\n  {}\n",
        word(world.home().unwrap_or(folder))?,
        word(&file)?
    ))?;
    Ok(Verdict::Clean)
}
