//! The threads that a command may use. No result depends on how many they are.

use std::num::NonZeroUsize;

use anyhow::Result;
use rayon::prelude::*;

#[derive(Debug, Clone, Copy)]
pub struct Threads(usize);

impl Threads {
    /// As many as were `asked` for, or else one for each core, up to `most_unasked`.
    pub fn new(asked: Option<NonZeroUsize>, most_unasked: usize) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self(asked.map_or_else(|| cores().min(most_unasked), NonZeroUsize::get))
    }

    /// Whether any is left to decode with, while so many captures are replayed.
    pub fn outnumber(self, captures: usize) -> bool {
        self.0 > captures
    }

    /// Does `work` with these threads as the current rayon pool.
    ///
    /// # Errors
    /// If they cannot be started.
    pub fn install<T: Send>(self, work: impl FnOnce() -> T + Send) -> Result<T> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.0).build()?.install(work))
    }

    /// Does `work` on each item, in parallel. The results are in the order of the items.
    ///
    /// # Errors
    /// As [`Self::install`].
    pub fn map<I: Sync, T: Send>(
        self,
        items: &[I],
        work: impl Fn(&I) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.install(|| items.par_iter().with_max_len(1).map(&work).collect())
    }
}
