//! `--html`

use std::borrow::Borrow;
use std::path::PathBuf;

use anyhow::Result;
use floodmark_physics::world::World;

use crate::analysis::explain::text::Text;
use crate::diff::verdict::{CaptureResult, Report};
use crate::project::output::Output;
use crate::replay::spool::Spool;
use crate::report::html;
use crate::report::html::picture::{self, ComparedSide};
use crate::report::html::scene::Scenes;
use crate::support::files;

#[derive(clap::Args)]
pub struct Html {
    /// Also write a page with a picture of each owner, which opens from disk
    #[arg(long = "html", value_name = "FILE")]
    pub page: Option<PathBuf>,
}

impl Html {
    /// The scenes of a capture's changed owners, if a page is wanted. Only then are `events` asked for.
    pub fn scenes<S: Borrow<Spool>>(
        &self,
        result: &CaptureResult,
        compared: &[ComparedSide; 2],
        world: &World,
        events: impl FnOnce() -> Result<S>,
    ) -> Scenes {
        if self.page.is_some() {
            picture::of_capture(result, compared, world, events)
        } else {
            Scenes::new()
        }
    }

    /// The same for two files that were compared with no capture.
    pub fn scenes_of_files(&self, result: &CaptureResult, names: [&str; 2]) -> Scenes {
        if self.page.is_some() { picture::of_files(result, names) } else { Scenes::new() }
    }

    /// # Errors
    /// If the page would replace one of these, or anything else that must not be lost.
    pub fn ensure_free<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        self.page.as_ref().map_or(Ok(()), |page| Output::new(page, inputs)?.ensure_free())
    }

    /// Writes the page, if one is wanted. `scenes` are those of each capture.
    pub fn write(&self, report: &Report, scenes: Vec<Scenes>, world: Option<&World>) -> Result<()> {
        let Some(page) = &self.page else { return Ok(()) };
        files::write(page, html::of_report(report, scenes, world)?.as_bytes())
    }

    /// Writes the page of one explained owner, if one is wanted.
    pub fn write_one(&self, text: &Text, world: &World, events: Spool) -> Result<()> {
        let Some(page) = &self.page else { return Ok(()) };
        files::write(page, html::of_explanation(text, world, events)?.as_bytes())
    }
}
