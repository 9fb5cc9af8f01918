//! The last of what a program wrote, for an error message.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::support::text::printable;

const MOST_BYTES: usize = 1 << 16;
const MOST_LINES: usize = 20;
const MOST_COLUMNS: usize = 400;
/// How much is shown of a long run of indented lines, at its start and at its end.
const FIRST_FRAMES: usize = 8;
const LAST_FRAMES: usize = 3;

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
        let is_frame = |line: &str| line.starts_with(' ');
        let runs = lines.chunk_by(|one, next| is_frame(one) && is_frame(next));
        let lines: Vec<_> = runs.flat_map(shortened).collect();
        let last = &lines[lines.len().saturating_sub(MOST_LINES)..];
        if last.is_empty() { String::new() } else { format!(". {heading}:\n{}", last.join("\n")) }
    }

    fn bytes(&self) -> MutexGuard<'_, VecDeque<u8>> {
        self.0.lock().expect("no thread panics while keeping a tail")
    }
}

/// .NET and Rust print the message before the stack trace, which would otherwise push it out.
fn shortened(run: &[&str]) -> Vec<String> {
    let cut = |line: &&str| printable(&line[..line.floor_char_boundary(MOST_COLUMNS)]);
    let mut lines: Vec<_> = run.iter().map(cut).collect();
    if let count @ 2.. = lines.len().saturating_sub(FIRST_FRAMES + LAST_FRAMES) {
        lines.splice(FIRST_FRAMES..FIRST_FRAMES + count, [format!("   … {count} more lines")]);
    }
    lines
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stack_trace_keeps_its_message_and_both_ends() {
        let frames = (1..=60).map(|n| format!("   at Frame{n}() in {}\n", "folder/".repeat(20)));
        let text = "Unhandled exception: no cell\n".to_owned() + &frames.collect::<String>();
        let quoted = Tail::of(text.as_bytes()).quoted("It said");
        for part in [":\nUnhandled exception: no cell\n", "Frame8()", "… 49 more", "Frame60()"] {
            assert!(quoted.contains(part), "{part} in {quoted}");
        }
        assert_eq!(quoted.lines().count(), 14);
    }
}
