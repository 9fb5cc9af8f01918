//! The trace: floodmark's own capture format, one JSON object a line.

mod parse;
mod wire;
mod write;

use anyhow::{anyhow, ensure};

pub(super) use self::parse::complaint;
pub use self::parse::{LineError, Parsed, parse_line};
pub(crate) use self::wire::schema;
pub use self::write::{Writer, compressed, import};
use super::lines::Lines;
use super::{Item, Notes, Sink};

/// The newest version of the format, which is the one written.
pub const VERSION: u32 = 1;

/// An engine's input: traces that are still being written, each up to an `end` or to the last line.
/// A line is passed on before the next is asked for.
pub struct Live<'a>(Lines<'a>);

impl<'a> Live<'a> {
    pub fn new(text: impl std::io::Read + 'a) -> Self {
        Self(Lines::new(Box::new(text)))
    }

    /// Waits for the first line of a trace. False if the input has ended.
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        self.0.advance()
    }

    /// Reads the trace that [`Self::advance`] found.
    pub fn read(&mut self, sink: &mut Sink) -> anyhow::Result<Notes> {
        read_until(&mut self.0, LineError::is_end, sink)
    }
}

/// Reads from the present line to the end.
pub(super) fn read(mut lines: Lines, sink: &mut Sink) -> anyhow::Result<Notes> {
    read_until(&mut lines, |_| false, sink)
}

fn read_until(
    lines: &mut Lines,
    is_end: fn(&LineError) -> bool,
    sink: &mut Sink,
) -> anyhow::Result<Notes> {
    let mut notes = None;
    let mut has_events = false;
    loop {
        let location = lines.location();
        match parse_line(lines.text()?, location) {
            Err(error) if is_end(&error) => return Ok(notes.unwrap_or_default()),
            Err(error) => return Err(anyhow!(error)),
            Ok(Parsed::Event(entry)) => {
                has_events = true;
                sink(Item::Event(entry))?;
            }
            Ok(Parsed::Header(header, found)) => {
                ensure!(
                    !has_events && notes.replace(found).is_none(),
                    "{location}: a header may only be the first line; remove this one"
                );
                sink(Item::Header(header))?;
            }
        }
        if !lines.advance()? {
            return Ok(notes.unwrap_or_default());
        }
    }
}
