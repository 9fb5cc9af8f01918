//! `floodmark show`

use std::path::PathBuf;

use anyhow::Result;

use super::args::{Format, flag};
use super::output;
use super::plan::Plan;
use crate::analysis::show::page::Page;
use crate::analysis::show::subject::{Subject, TypedId, is_on_map};
use crate::analysis::show::text::Text;
use crate::analysis::show::{Description, Detail};
use crate::diff::verdict::Verdict;
use crate::project::Project;
use crate::project::output::Output;
use crate::replay::Threads;
use crate::support::files;

const MOST_THREADS: usize = 4;
const EXAMPLES: &str = "\
Examples:
  floodmark show --world sample
  floodmark show 0xA9B4 --world sample --html town.html
  floodmark show 0xA9B40101 --world sample
  floodmark show 0x020000BA --world sample

A pose is printed as the fields `cell`, `origin` and `rotation`, to paste into a spawn or a position.";

/// Describe a landblock, a cell, a Setup or a GfxObj, with poses to paste into a trace
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Such as 0xA9B4, 0xA9B40101 or 0x02000001; the 0x may be left out [default: list what the
    /// world has]
    id: Option<TypedId>,
    /// Take the id for a cell or a landblock, though a model has the same one
    #[arg(long, requires = "id")]
    cell: bool,
    /// A folder with the two data files, a pack, or `sample` [default: as for replay]
    #[arg(long)]
    world: Option<PathBuf>,
    /// How to print the result; JSON cuts no list short
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write a page with plans of it, which opens from disk
    #[arg(long, value_name = "FILE", requires = "id")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let project = Project::find()?;
    args.html.iter().try_for_each(|page| Output::new(page, &args.world)?.ensure_free())?;
    let plan = Plan::of_world(&project, args.world.as_deref(), Threads::new(None, MOST_THREADS))?;
    let (world, flags) = (&plan.world, flag("world", args.world.as_ref().map(|it| it.display())));

    let subject = args.id.as_ref().map(|id| id.find(world, args.cell, &flags)).transpose()?;
    if let Some(Subject::Model(model)) = &subject
        && is_on_map(world, model.id.0)?
    {
        let id = model.id;
        output::note(&format!("{id} is also on the map: `floodmark show {id} --cell{flags}`"));
    }
    let is_brief = matches!(args.format, Format::Text) && args.html.is_none();
    let detail = if is_brief { Detail::Brief } else { Detail::Full };
    let description = plan.in_parallel(|| Description::of(world, subject, detail))?;
    if let Some(page) = &args.html {
        files::write(page, Page(&description).to_string().as_bytes())?;
    }
    let text = Text { description: &description, flags: &flags };
    // It holds no text of a user's, so megabytes need not be searched for control characters.
    args.format.print(text, || Ok(serde_json::to_string(&description)? + "\n"))?;
    Ok(Verdict::Clean)
}
