//! Numbered lines, read so that an endless one cannot fill the memory.

use std::io::{self, BufRead, Read};

pub struct BoundedLines<R> {
    input: R,
    /// In bytes, with the line's end.
    longest: usize,
    line: Vec<u8>,
    number: u64,
}

impl<R: BufRead> BoundedLines<R> {
    pub fn new(input: R, longest: usize) -> Self {
        Self { input, longest, line: Vec::new(), number: 0 }
    }

    /// Goes to the next line. False at the end.
    #[inline]
    pub fn advance(&mut self) -> io::Result<bool> {
        self.line.clear();
        self.number += 1;
        let mut bounded = self.input.by_ref().take(self.longest as u64 + 1);
        Ok(bounded.read_until(b'\n', &mut self.line)? > 0)
    }

    /// The present line, with its end.
    pub fn line(&self) -> &[u8] {
        &self.line
    }

    /// From 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Then only its start has been read.
    pub fn is_too_long(&self) -> bool {
        self.line.len() > self.longest
    }
}
