//! `floodmark trim`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use floodmark_physics::id::OwnerKey;

use super::args::{Replaying, Tolerating, TwoBuilds, flag};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::diff::verdict::Verdict;
use crate::diff::{Aspect, Selector};
use crate::project::Project;
use crate::project::output::Output;
use crate::support::text::{argument, counted, printable};

const EXAMPLES: &str = "\
Example:
  A diff shows that door 0x7A9B4010 changed. Make a bug report that needs no data files:

  floodmark trim town.pcap --before retail --after worktree --owner 0x7A9B4010 -o door.jsonl
  floodmark pack door.jsonl -o door.pack
  floodmark diff door.jsonl --world door.pack --before retail --after worktree";

/// Cut a capture to the fewest events that still show one owner's difference
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_group("two", |group| group.required(true)))]
pub struct Args {
    /// A capture of any kind; `-` for standard input
    capture: PathBuf,
    #[command(flatten)]
    builds: TwoBuilds,
    /// The owner that must still differ
    #[arg(long, value_name = "KEY")]
    owner: OwnerKey,
    /// The way in which it must still differ [default: any in which it does]
    #[arg(long, value_name = "ASPECT", value_parser = aspects())]
    only: Option<Selector>,
    #[command(flatten)]
    tolerating: Tolerating,
    /// The trace to write, compressed if its name ends in .zst; `-` for standard output
    #[arg(long, short, value_name = "TRACE")]
    output: PathBuf,
    #[command(flatten)]
    replaying: Replaying,
}

fn aspects() -> impl TypedValueParser<Value = Selector> {
    PossibleValuesParser::new(Aspect::ALL.map(Aspect::name)).try_map(|name| name.parse())
}

pub fn run(args: &Args) -> Result<Verdict> {
    let (path, owner) = (&args.capture, args.owner);
    let trace = Output::new(&args.output, [path])?;
    let project = Project::find()?;
    let plan = Plan::new(&project, &args.replaying)?;
    let builds = project.two_builds(args.builds.asked())?;
    let options = args.tolerating.only(&project, args.only);
    let trimmed = plan.one(Progress::of([path]), |run| run.trim(path, &builds, owner, &options))?;

    output::remarks(path.display(), &trimmed.notes);
    trimmed.shortfalls().iter().for_each(|sentence| output::note(sentence));
    if args.output == Path::new("-") {
        return output::stream(|out| trimmed.write(out)).map(|_| Verdict::Clean);
    }
    trace.write_trace(|out| trimmed.write(out))?;

    let name = args.output.display().to_string();
    let flags = [
        args.builds.flags(),
        flag("only", Some(Selector::Owner(owner))),
        args.replaying.world_flag(),
        args.tolerating.flags(),
    ];
    output::print(format!(
        "Wrote {} to {}. Replayed, {owner} differs in {}.\nNext: floodmark diff {}{}\n",
        counted(trimmed.events, "event"),
        printable(&name),
        Aspect::listed(&trimmed.aspects()),
        argument(&name),
        flags.concat()
    ))?;
    Ok(Verdict::Clean)
}
