//! `floodmark engine`

use std::io;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use floodmark_physics::world::World;

use super::output;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::project::Project;
use crate::replay::serve;

const EXAMPLES: &str = "\
It reads a trace on standard input and writes observations on standard output. After
{\"ev\":\"end\"} it takes another, as `reuse = true` asks. It ignores floodmark.toml, so that it
cannot call itself or read another world.

Examples:
  floodmark diff traces --before retail --after \"exec:floodmark engine --build openac\"
  floodmark engine --world sample < traces/door-across-doorway.jsonl";

/// Run the built-in core as an outside engine: the reference for adapters
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A rule set, such as `openac` or `retail+cap=none`
    #[arg(long, value_name = "RULES", default_value = "retail")]
    build: Build,
    /// A folder with the two data files, a pack, or `sample` [default: FLOODMARK_WORLD, else
    /// ACDREAM_DAT_DIR, else OPENAC_DAT_DIR]
    #[arg(long)]
    world: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let build = &args.build;
    ensure!(build.rules().is_some(), "`{build}` is not a rule set; give one such as `openac`");
    let world = World::new(Project::default().world(args.world.as_deref())?.open()?);
    output::stream(|out| serve::serve(&world, build, io::stdin().lock(), out))?;
    Ok(Verdict::Clean)
}
