//! How much of some captures has been read.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::capture;
use crate::support::progress::Task;

/// The bar is cleared when this and all that it handed out are dropped.
pub struct Progress(Option<Arc<Task>>);

impl Progress {
    pub const NONE: Self = Self(None);

    pub fn of(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let all =
            || files.into_iter().filter_map(|path| capture::source::size(path.as_ref())).sum();
        Self(io::stderr().is_terminal().then(|| Arc::new(Task::of_bytes("reading", all()))))
    }

    /// For a command that streams its result: no bar if it would run into that.
    pub fn beside_output(file: &Path) -> Self {
        if io::stdout().is_terminal() { Self(None) } else { Self::of([file]) }
    }

    pub fn for_one_file(&self) -> Option<Arc<capture::Progress>> {
        let (task, shown) = (self.0.clone()?, AtomicU64::new(0));
        Some(Arc::new(move |read: u64| {
            task.advance(read.saturating_sub(shown.swap(read, Ordering::Relaxed)) as usize);
        }))
    }
}
