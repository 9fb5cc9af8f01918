//! A client's console log: the lines of its probes or of floodmark's recorder, among other output.
//!
//! Only the end of a log shows which of the two it holds, so nothing is passed on before then. No
//! line that is not one of theirs is ever quoted, since it may be chat.

mod line;
mod probes;
mod recorder;

use anyhow::{Result, ensure};

use self::line::Line;
use self::probes::Probes;
use self::recorder::Spool;
use super::kind::WANTED;
use super::lines::Lines;
use super::{Notes, Sink};
use crate::text::{counted, grouped};
use crate::world::World;

/// Whether some line of this text is a client's own.
pub fn is_log(text: &[u8]) -> bool {
    let mut lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end);
    lines.any(|text| !text.is_empty() && !matches!(line::parse(text), Line::Unknown | Line::Chat))
}

/// Reads from the present line to the end.
pub(super) fn read(mut lines: Lines, world: Option<&World>, sink: &mut Sink) -> Result<Notes> {
    let (mut probes, mut spool) = (Probes::default(), None);
    let (mut known, mut unknown, mut chat, mut damaged) = (0_u64, 0, 0, 0);
    let (start, mut first_damaged) = (lines.location(), None);
    loop {
        match line::parse(lines.bytes()) {
            Line::Unknown => unknown += 1,
            Line::Chat => chat += 1,
            Line::Damaged => {
                damaged += 1;
                first_damaged.get_or_insert(lines.location());
            }
            Line::Recorder(json) => {
                known += 1;
                spool.get_or_insert_with(Spool::new).take(json, &lines)?;
            }
            line => {
                known += 1;
                probes.take(line, lines.location());
            }
        }
        if !lines.advance()? {
            break;
        }
    }
    ensure!(known + damaged > 0, "{start}: this is no kind of capture; {WANTED}");

    let mut notes = match spool {
        Some(spool) => spool.pass_on(world, sink)?,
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
        notes
            .unrecorded
            .push(format!("Passed over {lines} that cannot be read, the first at {first}."));
    }
    Ok(notes)
}
