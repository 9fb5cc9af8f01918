//! The lines of a text capture, however it was saved.

use std::io::BufReader;

use anyhow::{anyhow, ensure};
use encoding_rs_io::DecodeReaderBytes;

use super::Location;
use super::input::Content;
use super::limits::MAX_LINE_BYTES;
use crate::support::lines::BoundedLines;

/// A cursor over the lines that are not blank.
pub(super) struct Lines<'a>(BoundedLines<BufReader<DecodeReaderBytes<Content<'a>, Vec<u8>>>>);

impl<'a> Lines<'a> {
    pub(super) fn new(content: Content<'a>) -> Self {
        let text = BufReader::with_capacity(1 << 16, crate::support::files::decoded(content));
        Self(BoundedLines::new(text, MAX_LINE_BYTES))
    }

    /// Goes to the next line. False at the end.
    pub(super) fn advance(&mut self) -> anyhow::Result<bool> {
        while self.0.advance()? {
            ensure!(
                !self.0.is_too_long(),
                "{}: longer than the limit of {MAX_LINE_BYTES} bytes; put each event on its own line",
                self.location()
            );
            if !self.bytes().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn location(&self) -> Location {
        Location::Line(self.number())
    }

    pub(super) fn number(&self) -> u64 {
        self.0.number()
    }

    /// Whether the file ends inside the present line.
    pub(super) fn is_unfinished(&self) -> bool {
        !self.0.line().ends_with(b"\n")
    }

    /// The present line, without its end.
    pub(super) fn bytes(&self) -> &[u8] {
        self.0.line().trim_ascii_end()
    }

    pub(super) fn text(&self) -> anyhow::Result<&str> {
        str::from_utf8(self.bytes()).map_err(|error| {
            let (location, column) = (self.location(), error.valid_up_to() + 1);
            anyhow!("{location}, column {column}: this is not UTF-8; save the file as UTF-8")
        })
    }
}
