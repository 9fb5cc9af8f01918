//! Bars on standard error, when that is a terminal, for work that turns out to take a while.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

/// Work that ends sooner is never shown.
const UNSHOWN: Duration = Duration::from_millis(400);

/// Tasks nest and run side by side, and each has a line here.
static BARS: LazyLock<Option<MultiProgress>> =
    LazyLock::new(|| io::stderr().is_terminal().then(MultiProgress::new));

/// Its bar is cleared when it is dropped.
pub struct Task {
    label: &'static str,
    template: &'static str,
    all: Option<u64>,
    done: AtomicU64,
    start: Option<Instant>,
    bar: OnceLock<ProgressBar>,
}

impl Task {
    /// Of so many steps.
    pub fn new(label: &'static str, all: usize) -> Self {
        Self::of(label, "{msg:20} {bar:30} {human_pos} of {human_len}", Some(all as u64))
    }

    /// For a search, whose steps can only be counted.
    pub fn open_ended(label: &'static str) -> Self {
        Self::of(label, "{msg:20} {human_pos} so far", None)
    }

    /// `all` is 0 if it is not known.
    pub fn of_bytes(label: &'static str, all: u64) -> Self {
        match all {
            0 => Self::of(label, "{msg:20} {bytes} so far", None),
            _ => Self::of(label, "{msg:20} {bar:30} {bytes} of {total_bytes}", Some(all)),
        }
    }

    fn of(label: &'static str, template: &'static str, all: Option<u64>) -> Self {
        let start = BARS.is_some().then(Instant::now);
        Self { label, template, all, done: AtomicU64::new(0), start, bar: OnceLock::new() }
    }

    pub fn advance(&self, steps: usize) {
        if self.start.is_some() {
            self.show(self.done.fetch_add(steps as u64, Ordering::Relaxed) + steps as u64);
        }
    }

    pub fn reach(&self, done: usize) {
        if self.start.is_some() {
            self.done.store(done as u64, Ordering::Relaxed);
            self.show(done as u64);
        }
    }

    /// Counts a step that has just given this result.
    pub fn count<T>(&self, result: T) -> T {
        self.advance(1);
        result
    }

    fn show(&self, done: u64) {
        let Some(bars) =
            BARS.as_ref().filter(|_| self.start.is_some_and(|at| at.elapsed() > UNSHOWN))
        else {
            return;
        };
        let bar = self.bar.get_or_init(|| {
            let style = ProgressStyle::with_template(self.template).expect("the template is valid");
            let bar = self.all.map_or_else(ProgressBar::no_length, ProgressBar::new);
            bars.add(bar.with_style(style).with_message(self.label))
        });
        bar.set_position(done);
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        if let Some((bars, bar)) = BARS.as_ref().zip(self.bar.get()) {
            bar.finish_and_clear();
            bars.remove(bar);
        }
    }
}
