//! A bar of bytes read or steps done, on standard error when that is a terminal.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::capture;

/// The bar is cleared when this and all that it handed out are dropped.
pub struct Progress(Option<ProgressBar>);

impl Progress {
    pub const NONE: Self = Self(None);

    /// For work that tells of each step through [`Self::step`].
    pub fn of_steps() -> Self {
        let bar = || ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        Self(io::stderr().is_terminal().then(bar))
    }

    /// For work that tells how far it is through [`Self::phase`].
    pub fn of_phases() -> Self {
        let style = ProgressStyle::with_template("{msg:16} {bar:30} {human_pos} of {human_len}");
        let style = style.expect("the template is valid");
        Self(Self::of_steps().0.map(|bar| bar.with_style(style)))
    }

    pub fn phase(&self, name: &'static str, done: usize, all: usize) {
        if let Some(bar) = &self.0 {
            if bar.message() != name {
                bar.set_length(all as u64);
                bar.set_message(name);
            }
            bar.set_position(done as u64);
        }
    }

    /// One more of `all` steps is done.
    pub fn step(&self, all: usize) {
        if let Some(bar) = &self.0 {
            bar.set_length(all as u64);
            bar.inc(1);
        }
    }

    pub fn of(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        if !io::stderr().is_terminal() {
            return Self(None);
        }
        let total = files.into_iter().filter_map(|path| capture::source::size(path.as_ref())).sum();
        let template = match total {
            0 => "{spinner} {bytes} read",
            _ => "{bar:30} {bytes} of {total_bytes}, {eta} left",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        Self(Some(ProgressBar::new(total).with_style(style).with_finish(ProgressFinish::AndClear)))
    }

    /// For a command that streams its result: no bar if it would run into that.
    pub fn beside_output(file: &Path) -> Self {
        if io::stdout().is_terminal() { Self(None) } else { Self::of([file]) }
    }

    pub fn for_one_file(&self) -> Option<Arc<capture::Progress>> {
        let (bar, shown) = (self.0.clone()?, AtomicU64::new(0));
        Some(Arc::new(move |read: u64| {
            bar.inc(read.saturating_sub(shown.swap(read, Ordering::Relaxed)));
        }))
    }
}
