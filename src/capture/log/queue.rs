//! Lines that wait until their log has ended.

use anyhow::{Context, Result};

use crate::capture::Location;
use crate::support::spill::{Spill, SpillReader};

const SPOOLING: &str = "cannot use a temporary file; make room in the temporary folder";

/// A line's text, the number of its event, and its own.
pub(super) type Waiting<'a> = (&'a str, u64, Location);

#[derive(Default)]
pub(super) struct Queue(Spill<2>);

impl Queue {
    /// Adds the line that `pieces` make together.
    pub fn push(&mut self, pieces: &[&str], at: u64, line: u64) -> Result<()> {
        let write =
            |out: &mut Vec<u8>| pieces.iter().for_each(|piece| out.extend(piece.as_bytes()));
        self.0.push([at, line], write).context(SPOOLING)
    }

    /// Gives the lines back, without those of event `end` or later.
    pub fn drain(&self, end: u64) -> Drain<'_> {
        Drain { lines: self.0.reader(), end }
    }
}

pub(super) struct Drain<'a> {
    lines: SpillReader<'a, 2>,
    end: u64,
}

impl Drain<'_> {
    /// The next line, if it belongs to an earlier event than `limit`.
    pub fn next_before(&mut self, limit: u64) -> Result<Option<Waiting<'_>>> {
        loop {
            match self.lines.peek().context(SPOOLING)? {
                Some([at, _]) if at >= self.end => drop(self.lines.take().context(SPOOLING)?),
                Some([at, _]) if at < limit => break,
                _ => return Ok(None),
            }
        }
        let Some(([at, line], text)) = self.lines.take().context(SPOOLING)? else {
            return Ok(None);
        };
        Ok(Some((str::from_utf8(text).context(SPOOLING)?, at, Location::Line(line))))
    }
}
