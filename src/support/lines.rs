//! Numbered lines, read so that an endless one cannot fill the memory.

use std::io::{self, BufRead};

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
        // `read_until` searches a word at a time, which is a sixth of the work of reading a trace.
        while !self.line.ends_with(b"\n") && !self.is_too_long() {
            let bytes = match self.input.fill_buf() {
                Ok([]) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                bytes => bytes?,
            };
            let end = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
            let length = end.min(self.longest + 1 - self.line.len());
            self.line.extend_from_slice(&bytes[..length]);
            self.input.consume(length);
        }
        Ok(!self.line.is_empty())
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
