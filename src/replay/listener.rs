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

    /// Whether it heeds a side's observations. Copying them is saved if not.
    fn wants(&self, _side: usize) -> bool {
        true
    }

    /// Comes first.
    fn header(&mut self, _header: &Header) {}

    /// A result that the capture itself holds for event `at`.
    fn recorded(&mut self, _at: u64, _owner: OwnerKey, _fact: &Fact) {}
}

pub struct NoListener;

impl Listener for NoListener {
    fn wants(&self, _: usize) -> bool {
        false
    }
}

/// Two listeners to one replay.
pub struct Both<'a, L>(pub L, pub &'a mut dyn Listener);

impl<L: Listener> Listener for Both<'_, L> {
    fn header(&mut self, header: &Header) {
        self.0.header(header);
        self.1.header(header);
    }

    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        self.0.event(prepared)?;
        self.1.event(prepared)
    }

    fn observation(&mut self, side: usize, observation: Observation) -> Result<()> {
        let copy = self.1.wants(side).then(|| observation.clone());
        self.0.observation(side, observation)?;
        copy.map_or(Ok(()), |copy| self.1.observation(side, copy))
    }

    fn recorded(&mut self, at: u64, owner: OwnerKey, fact: &Fact) {
        self.0.recorded(at, owner, fact);
        self.1.recorded(at, owner, fact);
    }
}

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
