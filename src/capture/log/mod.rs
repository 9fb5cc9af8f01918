//! A client's console log: the lines of its probes or of floodmark's recorder, among other output.
//!
//! Only the end of a log shows which of the two it holds, so nothing is passed on before then. No
//! line that is not one of theirs is ever quoted, since it may be chat.

mod line;
mod probes;
mod queue;
mod recorder;

use anyhow::{Result, bail};
use floodmark_physics::world::World;

use self::line::LogLine;
use self::probes::Probes;
use self::recorder::RecorderLines;
use super::kind::WANTED;
use super::lines::Lines;
use super::{Location, Notes, Sink};
use crate::support::text::{counted, grouped};

/// Whether some line of this text is a client's own.
pub fn is_log(text: &[u8]) -> bool {
    let mut lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    lines.any(|text| {
        !text.is_empty() && !matches!(line::parse(text), LogLine::Unknown | LogLine::Chat)
    })
}

/// Reads from the present line to the end.
pub(super) fn read(mut lines: Lines, world: Option<&World>, sink: &mut Sink) -> Result<Notes> {
    let (mut reader, start) = (Reader::default(), lines.location());
    loop {
        match lines.bytes() {
            // A progress line ends in a carriage return alone. Chat is never taken apart.
            text if text.contains(&b'\r') && !matches!(line::parse(text), LogLine::Chat) => {
                let mut parts = text.split(|&byte| byte == b'\r').filter(|part| !part.is_empty());
                parts.try_for_each(|part| reader.take(part, &lines))?;
            }
            text => reader.take(text, &lines)?,
        }
        if !lines.advance()? {
            break;
        }
    }
    let Reader { probes, recorder_lines, known, unknown, chat, damaged, first_damaged, first_json } =
        reader;
    if known + damaged == 0 {
        bail!(match first_json {
            Some(json) =>
                format!("{start}: this is not JSON, as {json} is; remove the text before that"),
            None => format!("{start}: this is no kind of capture; {WANTED}"),
        });
    }

    let mut notes = match recorder_lines {
        Some(recorder_lines) => recorder_lines.pass_on(world, sink)?,
        None => probes.pass_on(sink)?,
    };
    if unknown + chat > 0 {
        let chat =
            if chat > 0 { format!(", and {} of chat", grouped(chat)) } else { String::new() };
        notes
            .remarks
            .push(format!("Passed over {} of other output{chat}.", counted(unknown, "line")));
    }
    if let Some(first) = first_damaged {
        let lines = counted(damaged, "probe line");
        let sentence = format!("Passed over {lines} that cannot be read, the first at {first}.");
        notes.remarks.push(sentence.clone());
        notes.unrecorded.push(sentence);
    }
    Ok(notes)
}

#[derive(Default)]
struct Reader {
    probes: Probes,
    recorder_lines: Option<RecorderLines>,
    known: u64,
    unknown: u64,
    chat: u64,
    damaged: u64,
    first_damaged: Option<Location>,
    /// The file may be a trace under a title.
    first_json: Option<Location>,
}

impl Reader {
    fn take(&mut self, text: &[u8], lines: &Lines) -> Result<()> {
        match line::parse(text) {
            LogLine::Unknown => {
                self.unknown += 1;
                if text.starts_with(b"{\"") {
                    self.first_json.get_or_insert(lines.location());
                }
            }
            LogLine::Chat => self.chat += 1,
            LogLine::Damaged => {
                self.damaged += 1;
                self.first_damaged.get_or_insert(lines.location());
            }
            LogLine::Recorder(json) => {
                self.known += 1;
                self.recorder_lines.get_or_insert_with(RecorderLines::new).take(json, lines)?;
            }
            line => {
                self.known += 1;
                // The recorder's lines replace the probes', which then need not be held.
                if self.recorder_lines.is_none() {
                    self.probes.take(line, lines.location())?;
                }
            }
        }
        Ok(())
    }
}
