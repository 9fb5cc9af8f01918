//! `floodmark trim`

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use floodmark_physics::id::OwnerKey;

use super::args::{OneOrTwoBuilds, Replaying, Tolerating, flag};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::audit::finding::Kind;
use crate::diff::verdict::Verdict;
use crate::diff::{Aspect, Selector};
use crate::project::Project;
use crate::project::output::Output;
use crate::support::text::{argument, counted, printable};

const EXAMPLES: &str = "\
Examples:
  An audit finds door 0x7A9B4010 unlisted. Keep only what shows that:

  floodmark trim town.pcap --owner 0x7A9B4010 --finding unlisted -o door.jsonl

  A diff shows that door 0x7A9B4010 changed. Make a bug report that needs no data files:

  floodmark trim town.pcap --before retail --after worktree --owner 0x7A9B4010 -o door.jsonl
  floodmark pack door.jsonl -o door.pack
  floodmark diff door.jsonl --world door.pack --before retail --after worktree";

/// Cut a capture to the fewest events that still show one owner's finding or difference
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A capture of any kind; `-` for standard input
    capture: PathBuf,
    #[command(flatten)]
    builds: OneOrTwoBuilds,
    /// The owner that must still have a finding, or with two builds still differ
    #[arg(long, value_name = "KEY")]
    owner: OwnerKey,
    /// The way in which it must still differ [default: any in which it does]
    #[arg(long, value_name = "ASPECT", value_parser = aspects(), requires = "two")]
    only: Option<Selector>,
    /// The kind of finding that it must still have [default: its worst]
    #[arg(long, value_name = "KIND", value_enum, conflicts_with = "two")]
    finding: Option<Kind>,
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
    let (trimmed, next) = if let [before, after] = args.builds.asked()[..] {
        let builds = project.two_builds([before, after])?;
        let options = args.tolerating.only(&project, args.only);
        (plan.one(Progress::of([path]), |run| run.trim(path, &builds, owner, &options))?, "diff")
    } else {
        let (build, kind) = (project.build(args.builds.one.build.as_ref())?, args.finding);
        let trimmed =
            plan.one(Progress::of([path]), |run| run.trim_to_finding(path, &build, owner, kind));
        (trimmed?, "audit")
    };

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
        if next == "diff" { args.tolerating.flags() } else { String::new() },
    ];
    output::print(format!(
        "Wrote {} to {}. Replayed, {owner} {}.\nNext: floodmark {next} {}{}\n",
        counted(trimmed.events(), "event"),
        printable(&name),
        trimmed.shown,
        argument(&name),
        flags.concat()
    ))?;
    Ok(Verdict::Clean)
}
