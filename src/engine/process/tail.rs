//! The last of what a program wrote, for an error message.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::support::text::printable;

const MOST_BYTES: usize = 4096;
const MOST_LINES: usize = 20;

/// Keeps the end of what is written to it. Clones share it.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<VecDeque<u8>>>);

impl Tail {
    pub fn of(output: impl Read) -> Self {
        let mut tail = Self::default();
        tail.follow(output);
        tail
    }

    /// Reads to the end, or as far as can be read.
    pub fn follow(&mut self, mut output: impl Read) {
        let _ = io::copy(&mut output, self);
    }

    /// Its last lines, made printable, to follow a sentence. Empty if there are none.
    pub fn quoted(&self, heading: &str) -> String {
        let text = String::from_utf8_lossy(self.bytes().make_contiguous()).replace('\t', "    ");
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let last: Vec<_> = lines.into_iter().rev().take(MOST_LINES).rev().map(printable).collect();
        if last.is_empty() { String::new() } else { format!(". {heading}:\n{}", last.join("\n")) }
    }

    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().expect("no thread panics while keeping a tail")
    }
}

impl Write for Tail {
    fn write(&mut self, new: &[u8]) -> io::Result<usize> {
        let mut bytes = self.bytes();
        bytes.extend(new);
        let excess = bytes.len().saturating_sub(MOST_BYTES);
        bytes.drain(..excess);
        Ok(new.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
