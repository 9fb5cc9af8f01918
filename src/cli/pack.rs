//! `floodmark pack`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::HumanBytes;

use super::args::Replaying;
use super::output;
use super::plan::Plan;
use crate::analysis::pack;
use crate::diff::verdict::Verdict;
use crate::engine::world_folder;
use crate::project::output::Output;
use crate::project::{Project, WorldSource, captures};
use crate::support::text::{argument, counted, printable};

const EXAMPLES: &str = "\
Examples:
  floodmark pack --world \"C:/Turbine/Asheron's Call\" -o world.pack
  floodmark check --world world.pack

  floodmark pack bug.jsonl -o bug.pack
  floodmark pack --world sample --extract sample-files

A pack of the real files holds game data. Keep it in private repositories and private CI.";

/// Write the part of the world that the traces need as one small file, or a world as data files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(clap::ArgGroup::new("to").args(["output", "extract"]).required(true)))]
pub struct Args {
    /// Captures and folders of them [default: the project's traces]
    #[arg(value_name = "CAPTURE", conflicts_with = "extract")]
    captures: Vec<PathBuf>,
    /// The pack to write; `-` for standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write all of the world into this folder, as client_portal.dat and client_cell_1.dat
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,
    #[command(flatten)]
    replaying: Replaying,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    let plan = Plan::new(&project, &args.replaying)?;
    args.extract.iter().try_for_each(|folder| extract(&plan, folder))?;
    args.output.iter().try_for_each(|path| write(args, &project, &plan, path))?;
    Ok(Verdict::Clean)
}

fn write(args: &Args, project: &Project, plan: &Plan, path: &Path) -> Result<()> {
    let captures = match &args.captures[..] {
        [] => project.traces()?,
        named => captures::expand(named)?,
    };
    let source = project.world(args.replaying.world.as_deref())?;
    let world = if let WorldSource::Path(world) = &source { Some(world) } else { None };
    let file = Output::new(path, captures.iter().map(|capture| &capture.path).chain(world))?;

    let needs = plan.each(&captures, |runner, capture| runner.needs(&capture.path))?;
    needs.iter().filter_map(|one| one.as_ref().err()).for_each(output::failure);
    let bytes = pack::of(&plan.world, &needs)?;

    if source != WorldSource::Sample {
        output::note("a pack of the real files holds game data; keep it out of public places");
    }
    if path == Path::new("-") {
        return output::stream(|out| Ok(out.write_all(&bytes)?)).map(drop);
    }
    file.write(|out| {
        out.write_all(&bytes).with_context(|| format!("cannot write {}", path.display()))
    })?;
    let (name, size) = (path.display().to_string(), HumanBytes(bytes.len() as u64));
    output::print(format!(
        "Wrote {} ({size}) for {}\nUse it with --world {}\n",
        printable(&name),
        counted(captures.len() as u64, "capture"),
        argument(&name)
    ))
}

fn extract(plan: &Plan, folder: &Path) -> Result<()> {
    world_folder::write(plan.world.archive(), folder)?;
    if plan.world.archive().is_partial() {
        output::note(
            "data files cannot tell what was left out of the pack from what the world lacks, so \
             give floodmark the pack itself",
        );
    }
    output::print(format!("Wrote two data files to {}\n", printable(&folder.display().to_string())))
}
