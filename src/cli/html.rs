//! `--html`

use std::path::{Path, PathBuf};

use anyhow::Result;
use floodmark_physics::world::World;

use super::plan::Plan;
use super::progress::Progress;
use crate::analysis::diagnosis::Evidence;
use crate::analysis::explain::text::Text;
use crate::diff::verdict::Report;
use crate::engine::Build;
use crate::project::captures::Capture;
use crate::project::output::Output;
use crate::replay::spool::Spool;
use crate::report::html;
use crate::report::html::listing::Listing;
use crate::report::html::picture::Events;
use crate::support::files;

#[derive(clap::Args)]
pub struct Html {
    /// Also write a page with a picture of each owner, which opens from disk
    #[arg(long = "html", value_name = "FILE")]
    pub page: Option<PathBuf>,
}

impl Html {
    /// A page reads each capture again, so that none stays in memory. A pipe can be read only once.
    pub fn needs_events_kept(&self, capture: &Path) -> bool {
        let is_pipe = capture == "-" || capture.metadata().is_ok_and(|found| !found.is_file());
        self.page.is_some() && is_pipe
    }

    /// # Errors
    /// If the page would replace one of these, or anything else that must not be lost.
    pub fn ensure_free<'a>(&self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        self.page.as_ref().map_or(Ok(()), |page| Output::new(page, inputs)?.ensure_free())
    }

    /// Writes the page of a report, if one is wanted. A build that is `None` is the baseline, and
    /// `kept` is empty or has an item for each capture.
    pub fn write(
        &self,
        report: &Report,
        plan: &Plan,
        builds: [Option<&Build>; 2],
        captures: &[Capture],
        kept: &[Option<Evidence>],
    ) -> Result<()> {
        self.write_with(|| {
            let runner = plan.runner(&Progress::NONE, captures.len());
            let events =
                captures.iter().enumerate().map(|(index, capture)| match kept.get(index) {
                    Some(Some(evidence)) => Events::Kept(&evidence.spool),
                    _ => Events::Read(&runner, &capture.path),
                });
            let events: Vec<_> = events.collect();
            plan.threads.install(|| html::of_replays(report, &plan.world, builds, &events))?
        })
    }

    /// The same for two files that were compared with no capture.
    pub fn write_of_files(&self, report: &Report, world: Option<&World>) -> Result<()> {
        self.write_with(|| html::of_files(report, world))
    }

    /// The same for one explained owner.
    pub fn write_one(&self, text: &Text, world: &World, events: &Spool) -> Result<()> {
        self.write_with(|| Listing::of_explanation(text, events).page(world))
    }

    /// Writes what `page` makes, if a page is wanted.
    pub fn write_with(&self, page: impl FnOnce() -> Result<String>) -> Result<()> {
        self.page.as_ref().map_or(Ok(()), |path| files::write(path, page()?.as_bytes()))
    }
}
