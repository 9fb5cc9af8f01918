//! What all the runs of outside engines in one command share.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use floodmark_physics::dat::Archive;

use super::pool::{Idle, Pool};
use super::running::Launch;
use crate::engine::process::Program;
use crate::engine::world_folder::WorldFolder;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Settings {
    /// How long an engine may get no further.
    timeout: Duration,
    /// `None` gives each trace a new process. It is dropped before the files that they have open.
    pool: Option<Pool>,
    world_folder: Arc<WorldFolder>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Settings {
    pub fn new(timeout: Option<Duration>) -> Self {
        let (timeout, pool) = (timeout.unwrap_or(DEFAULT_TIMEOUT), Some(Pool::default()));
        Self { timeout, pool, world_folder: Arc::default() }
    }

    /// The same with a new process for each trace, and a timeout of at most `patience`.
    #[must_use]
    pub fn afresh(&self, patience: Duration) -> Self {
        let timeout = self.timeout.min(patience);
        Self { timeout, pool: None, world_folder: self.world_folder.clone() }
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub(super) fn launch(&self, program: &Program, world: &Archive) -> Result<Launch> {
        let world_folder = self.world_folder.of(world)?;
        Ok(Launch { program: program.clone(), world: world.clone(), world_folder })
    }

    /// `None` if the program's processes are not to be reused.
    pub(super) fn idle(&self, program: &Program) -> Option<Arc<Idle>> {
        self.pool.as_ref().filter(|_| program.is_reusable).map(|pool| pool.of(program))
    }
}
