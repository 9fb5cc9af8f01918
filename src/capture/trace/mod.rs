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

/// Reads a trace that is still being written: each line is passed on before the next is asked for.
pub fn read_live(text: impl std::io::Read, sink: &mut Sink) -> anyhow::Result<Notes> {
    let mut lines = Lines::new(Box::new(text));
    ensure!(lines.advance()?, "it is empty; send a trace");
    read(lines, sink)
}

/// Reads from the present line to the end.
pub(super) fn read(mut lines: Lines, sink: &mut Sink) -> anyhow::Result<Notes> {
    let mut notes = None;
    let mut has_events = false;
    loop {
        let location = lines.location();
        match parse_line(lines.text()?, location).map_err(|error| anyhow!(error))? {
            Parsed::Event(entry) => {
                has_events = true;
                sink(Item::Event(entry))?;
            }
            Parsed::Header(header, found) => {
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
