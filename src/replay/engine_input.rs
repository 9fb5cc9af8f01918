//! What an outside engine would be sent, for feeding to one by hand.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use floodmark_physics::event::Prepared;

use super::{Listener, Outcome, Runner};
use crate::capture::trace::Writer;

/// Writes the prepared trace of the capture at `path`. No build is run.
pub fn write(runner: &Runner, path: &Path, out: &mut dyn Write) -> Result<Outcome> {
    let mut writer = Writer::for_engine(out)?;
    let outcome = runner.run(path, &[], &mut writer)?;
    writer.finish()?;
    Ok(outcome)
}

impl<W: Write> Listener for Writer<W> {
    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        Ok(self.prepared(prepared)?)
    }
}
