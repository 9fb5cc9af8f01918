//! `--html`

use std::path::PathBuf;

use anyhow::Result;
use floodmark_physics::world::World;

use crate::analysis::explain::text::Text;
use crate::diff::verdict::{CaptureResult, Report};
use crate::project::output::Output;
use crate::replay::spool::Spool;
use crate::report::html::Page;
use crate::report::html::picture::{self, ComparedSide, Request};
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
    pub fn scenes(
        &self,
        result: &CaptureResult,
        compared: &[ComparedSide; 2],
        world: &World,
        events: impl FnOnce() -> Result<Spool>,
    ) -> Scenes {
        match self.requests(result, true) {
            requests if requests.is_empty() => Scenes::new(),
            requests => picture::replayed(world, events(), compared, &requests),
        }
    }

    /// The same for two files that were compared with no capture.
    pub fn scenes_of_files(&self, result: &CaptureResult, names: [&str; 2]) -> Scenes {
        let why = "The files were compared without a capture. Any rooms, ground and polygons are \
                   from the world that this command was given.";
        picture::reported(&names.map(ComparedSide::saved), &self.requests(result, false), why)
    }

    fn requests<'a>(&self, result: &'a CaptureResult, has_capture: bool) -> Vec<Request<'a>> {
        let finding = result.finding().filter(|_| self.page.is_some());
        finding.map_or(Vec::new(), |found| Request::of_changes(&found.diff.changed, has_capture))
    }

    /// # Errors
    /// If the page would replace one of these, or anything else that must not be lost.
    pub fn ensure_free<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        self.page.as_ref().map_or(Ok(()), |page| Output::new(page, inputs)?.ensure_free())
    }

    /// Writes the page, if one is wanted. `scenes` are those of each capture.
    pub fn write(
        &self,
        report: &Report,
        mut scenes: Vec<Scenes>,
        world: Option<&World>,
    ) -> Result<()> {
        let Some(page) = &self.page else { return Ok(()) };
        let atlas = picture::atlas(world, scenes.iter_mut().flat_map(Scenes::values_mut).flatten());
        files::write(page, Page::of_report(report, &scenes, &atlas).render()?.as_bytes())
    }

    /// Writes the page of one explained owner, if one is wanted.
    pub fn write_one(&self, text: &Text, world: &World, events: Spool) -> Result<()> {
        let Some(page) = &self.page else { return Ok(()) };
        let mut scenes = picture::explained(world, events, text.explanation);
        let atlas = picture::atlas(Some(world), scenes.iter_mut());
        files::write(page, Page::of_explanation(text, &scenes, &atlas).render()?.as_bytes())
    }
}
