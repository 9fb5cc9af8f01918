//! `floodmark import`

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::args::{Replaying, flag};
use super::output;
use super::progress::Progress;
use super::reading::Reading;
use crate::capture::{self, Notes, Source, trace};
use crate::diff::verdict::Verdict;
use crate::project::captures::Capture;
use crate::project::output::Output;
use crate::project::{Project, privacy};
use crate::support::text::{argument, counted, printable};

const EXAMPLES: &str = "\
Examples:
  floodmark import town.pcap -o traces/town.jsonl.zst
  floodmark import town.pcap --client 2 --no-walk -o -";

/// Write a capture as a trace, which holds no passwords, chat or names of players. Only a resolve capture
/// with steps indoors needs a world
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture of any kind, plain or compressed, or a zip file that holds one; `-` for standard input
    capture: PathBuf,
    /// The trace to write, compressed if its name ends in .zst; `-` for standard output
    #[arg(long, short, value_name = "TRACE")]
    output: PathBuf,
    /// The world, as for `replay`
    #[arg(long)]
    world: Option<PathBuf>,
    /// With 2 or more, decode on a thread of its own [default: 2]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let source = Source::from(&args.capture);
    let world =
        match Project::find().and_then(|project| project.world_if_any(args.world.as_deref())) {
            // Most captures need none, so a project's world may be out of reach.
            Err(_) if args.world.is_none() => None,
            world => world?,
        };
    let has_world = world.is_some();
    let import = |out: &mut dyn Write| {
        let progress = Progress::of([&args.capture]).for_one_file();
        let own_thread = args.jobs != Some(NonZeroUsize::MIN);
        let options = capture::Options { own_thread, progress, world, ..args.reading.options() };
        trace::import(&source, &options, out).with_context(|| source.to_string())
    };

    if args.output == Path::new("-") {
        if let Some((_, notes)) = output::stream(import)? {
            output::remarks_and_gaps(&source, &notes);
        }
        return Ok(Verdict::Clean);
    }
    let (events, notes) = Output::new(&args.output, [&args.capture])?.write_trace(import)?;
    output::remarks_and_gaps(&source, &notes);
    let (events, path) = (counted(events, "event"), args.output.display().to_string());
    let next = if !args.output.is_file() {
        String::new()
    } else if has_world {
        let world = flag("world", args.world.as_deref().map(Path::display));
        format!("Next: floodmark replay {}{world}\n", argument(&path))
    } else {
        "To replay it, name the game's data files in floodmark.toml or with --world.\n".to_owned()
    };
    output::print(format!("Wrote {events} to {}\n{next}", printable(&path)))?;
    Ok(Verdict::Clean)
}

/// Says so if a trace of the project should be imported, and with which options it stays the same.
pub fn advise(project: &Project, trace: &Capture, notes: &Notes, replaying: &Replaying) {
    if let Some(warning) = privacy::warning(project, trace, notes) {
        output::note(&(warning + &replaying.world_flag() + &replaying.reading.flags()));
    }
}
