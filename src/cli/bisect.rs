//! `floodmark bisect`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use floodmark_physics::id::OwnerKey;

use super::args::{Replaying, Tolerating, flag};
use super::output;
use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::bisect::Bisection;
use crate::diff::Selector;
use crate::diff::verdict::Verdict;
use crate::project::Project;
use crate::project::captures::Capture;
use crate::replay::NoListener;
use crate::report::text;
use crate::support::text::argument;

const EXAMPLES: &str = "\
Example:
  A door blocks from one side only, and it was right in v1.4. Find its key, then the commit:

  floodmark diff traces/town.pcap --before git:v1.4 --after git:HEAD
  floodmark bisect traces/town.pcap --good v1.4 --bad HEAD --owner 0x7A9B4010 -- src/physics

  Each commit is built by [engine] in floodmark.toml, in a checkout of its own, so HEAD, the index
  and uncommitted work stay as they are. A commit that does not build or run is skipped.

Exit codes:
  0  the commit was found
  2  nothing to find, or one of the two ends could not be judged";

/// Find the first commit of your engine that differs from a good one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The capture that shows the difference
    capture: PathBuf,
    /// Try only the commits that touch these files or folders, unless the cause proves to be in
    /// another
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A revision that is right; every other is compared with it
    #[arg(long, value_name = "REV")]
    good: String,
    /// A later revision that differs
    #[arg(long, value_name = "REV")]
    bad: String,
    /// Count only the differences of this owner
    #[arg(long, value_name = "KEY")]
    owner: Option<OwnerKey>,
    #[command(flatten)]
    tolerating: Tolerating,
    #[command(flatten)]
    replaying: Replaying,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let path = &args.capture;
    ensure!(
        path != Path::new("-") && crate::capture::source::file_of(path).is_file(),
        "{} is not a file; name one capture, which is read again for each commit",
        path.display()
    );
    let project = Project::find()?;
    let revisions = project.revisions()?;
    let bisection = Bisection::new(&revisions, &args.good, &args.bad)?.expecting(&args.paths)?;
    let plan = Plan::new(&project, &args.replaying)?;
    let options = args.tolerating.only(&project, args.owner.map(Selector::Owner));
    let compare = |builds: &_| {
        plan.one(Progress::of([path]), |runner| {
            runner.compare(path, builds, &options, &mut NoListener)
        })
    };
    let found = bisection.run(&compare, &output::note)?;

    let flags = args.replaying.flags() + &args.tolerating.flags();
    let capture = argument(&path.display().to_string());
    let paths = args.paths.iter().map(|path| format!(" {}", argument(&path.display().to_string())));
    let dashes = if args.paths.is_empty() { "" } else { " --" };
    let again = flag("owner", args.owner) + &flags + dashes + &paths.collect::<String>();
    output::print(bisection.headline(&found, &capture, &again))?;
    output::remarks(path.display(), &found.difference.notes);
    let report = &bisection.report(found, &Capture::new(path.clone()));
    let [before, after] = report.sides.names().map(Some);
    let flags = &(flag("before", before) + &flag("after", after) + &flags);
    output::print(text::Text { report, flags })?;
    Ok(Verdict::Clean)
}
