//! What is told of a replay as it goes.

use anyhow::Result;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;

use crate::capture::Header;
use crate::diff::Pair;
use crate::observation::{Fact, Observation};
use crate::snapshot::Recorder;

/// Follows a replay. It gets an event before any observation of that event, but a build's
/// observations may lag far behind.
pub trait Listener {
    fn event(&mut self, _event: &Prepared) -> Result<()> {
        Ok(())
    }

    /// `side` is the build's index.
    fn observation(&mut self, _side: usize, _observation: Observation) -> Result<()> {
        Ok(())
    }

    /// Comes first.
    fn header(&mut self, _header: &Header) {}

    /// A result that the capture itself holds for event `at`.
    fn recorded(&mut self, _at: u64, _owner: OwnerKey, _fact: &Fact) {}
}

pub(super) struct NoListener;

impl Listener for NoListener {}

impl Listener for Recorder {
    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        Recorder::event(self, prepared);
        Ok(())
    }

    fn observation(&mut self, _: usize, observation: Observation) -> Result<()> {
        self.observe(observation)
    }
}

impl Listener for Pair<'_> {
    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        self.recorders.iter_mut().for_each(|recorder| recorder.event(prepared));
        Ok(())
    }

    fn observation(&mut self, side: usize, observation: Observation) -> Result<()> {
        self.observe(side, observation)
    }
}
