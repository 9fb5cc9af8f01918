//! The lines of a text capture, however it was saved.

use std::io::{BufRead, BufReader, Read};

use anyhow::{anyhow, ensure};
use encoding_rs_io::DecodeReaderBytes;

use super::Location;
use super::input::Content;
use super::limits::MAX_LINE_BYTES;

/// A cursor over the lines that are not blank.
pub(super) struct Lines<'a> {
    text: BufReader<DecodeReaderBytes<Content<'a>, Vec<u8>>>,
    line: Vec<u8>,
    number: u64,
}

impl<'a> Lines<'a> {
    pub(super) fn new(content: Content<'a>) -> Self {
        let text = crate::support::files::decoded(content);
        Self { text: BufReader::with_capacity(1 << 16, text), line: Vec::new(), number: 0 }
    }

    /// Goes to the next line. False at the end.
    pub(super) fn advance(&mut self) -> anyhow::Result<bool> {
        loop {
            self.line.clear();
            self.number += 1;
            let mut bounded = self.text.by_ref().take(MAX_LINE_BYTES as u64 + 1);
            if bounded.read_until(b'\n', &mut self.line)? == 0 {
                return Ok(false);
            }
            ensure!(
                self.line.len() <= MAX_LINE_BYTES,
                "{}: longer than the limit of {MAX_LINE_BYTES} bytes; put each event on its own line",
                self.location()
            );
            if !self.bytes().is_empty() {
                return Ok(true);
            }
        }
    }

    pub(super) fn location(&self) -> Location {
        Location::Line(self.number)
    }

    pub(super) fn number(&self) -> u64 {
        self.number
    }

    /// Whether the file ends inside the present line.
    pub(super) fn is_unfinished(&self) -> bool {
        !self.line.ends_with(b"\n")
    }

    /// The present line, without its end.
    pub(super) fn bytes(&self) -> &[u8] {
        self.line.trim_ascii_end()
    }

    pub(super) fn text(&self) -> anyhow::Result<&str> {
        str::from_utf8(self.bytes()).map_err(|error| {
            let (location, column) = (self.location(), error.valid_up_to() + 1);
            anyhow!("{location}, column {column}: this is not UTF-8; save the file as UTF-8")
        })
    }
}
