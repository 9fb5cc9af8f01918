//! Lines that wait, in memory and then in a temporary file, until their log has ended.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use anyhow::{Context, Result};
use tempfile::SpooledTempFile;

use crate::capture::Location;

const SPOOLING: &str = "cannot use a temporary file; make room in the temporary folder";
/// Small, since faulting in fresh memory costs more than the file does.
const IN_MEMORY_BYTES: usize = 256 << 10;
const BUFFER_BYTES: usize = 64 << 10;

/// A line's text, the number of its event, and its own.
pub(super) type Waiting<'a> = (&'a str, u64, Location);

pub(super) struct Queue(BufWriter<SpooledTempFile>);

impl Queue {
    pub fn new() -> Self {
        Self(BufWriter::with_capacity(BUFFER_BYTES, SpooledTempFile::new(IN_MEMORY_BYTES)))
    }

    /// Adds the line that `pieces` make together.
    pub fn push(&mut self, pieces: &[&str], at: u64, line: u64) -> Result<()> {
        let length = pieces.iter().map(|piece| piece.len() as u64).sum();
        self.0
            .write_all([at, line, length].map(u64::to_le_bytes).as_flattened())
            .context(SPOOLING)?;
        pieces.iter().try_for_each(|piece| self.0.write_all(piece.as_bytes())).context(SPOOLING)
    }

    /// Gives the lines back, without those of event `end` or later.
    pub fn drain(self, end: u64) -> Result<Drain> {
        let mut file = self.0.into_inner().map_err(|error| error.into_error()).context(SPOOLING)?;
        file.rewind().context(SPOOLING)?;
        let file = BufReader::with_capacity(BUFFER_BYTES, file);
        Ok(Drain { file, end, held: None, text: Vec::new() })
    }
}

pub(super) struct Drain {
    file: BufReader<SpooledTempFile>,
    end: u64,
    /// The numbers of the line in `text`, until it is taken.
    held: Option<(u64, u64)>,
    text: Vec<u8>,
}

impl Drain {
    /// The next line, if it belongs to an earlier event than `limit`.
    pub fn next_before(&mut self, limit: u64) -> Result<Option<Waiting<'_>>> {
        self.hold_next().context(SPOOLING)?;
        let Some((at, line)) = self.held.take_if(|(at, _)| *at < limit) else { return Ok(None) };
        Ok(Some((str::from_utf8(&self.text).context(SPOOLING)?, at, Location::Line(line))))
    }

    fn hold_next(&mut self) -> io::Result<()> {
        while self.held.is_none() && !self.file.fill_buf()?.is_empty() {
            let mut numbers = [[0; 8]; 3];
            self.file.read_exact(numbers.as_flattened_mut())?;
            let [at, line, length] = numbers.map(u64::from_le_bytes);
            self.text.resize(length as usize, 0);
            self.file.read_exact(&mut self.text)?;
            self.held = (at < self.end).then_some((at, line));
        }
        Ok(())
    }
}
