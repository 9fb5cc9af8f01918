//! Keeps the messages of clients that must wait their turn, in one temporary file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use floodmark_physics::dat::reader::{Parsed, Reader};

use super::Moment;

const CHUNK_BYTES: usize = 1 << 15;

/// One client's messages: chunks in the file, then a last one in memory.
#[derive(Default)]
pub(super) struct Backlog {
    /// Offsets and lengths.
    chunks: Vec<(u64, usize)>,
    tail: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Spool {
    file: Option<File>,
}

impl Spool {
    pub(super) fn push(
        &mut self,
        backlog: &mut Backlog,
        moment: Moment,
        message: &[u8],
    ) -> io::Result<()> {
        let Moment { micros, number, offset } = moment;
        let head = [micros.cast_unsigned(), number, offset, message.len() as u64];
        backlog.tail.extend(head.map(u64::to_le_bytes).as_flattened());
        backlog.tail.extend(message);
        if backlog.tail.len() >= CHUNK_BYTES {
            let file = self.file()?;
            backlog.chunks.push((file.seek(SeekFrom::End(0))?, backlog.tail.len()));
            file.write_all(&std::mem::take(&mut backlog.tail))?;
        }
        Ok(())
    }

    pub(super) fn replay(
        &mut self,
        backlog: Backlog,
        mut visit: impl FnMut(Moment, &[u8]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let stored = backlog.chunks.iter().map(|&(offset, length)| self.chunk(offset, length));
        for chunk in stored.chain([Ok(backlog.tail)]) {
            let chunk = chunk?;
            let mut reader = Reader::new(&chunk);
            while reader.offset() < chunk.len() {
                let (moment, message) = entry(&mut reader)?;
                visit(moment, message)?;
            }
        }
        Ok(())
    }

    fn chunk(&mut self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let (file, mut chunk) = (self.file()?, vec![0; length]);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut chunk)?;
        Ok(chunk)
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        Ok(self.file.insert(file))
    }
}

fn entry<'a>(reader: &mut Reader<'a>) -> Parsed<(Moment, &'a [u8])> {
    let mut next = || reader.array().copied().map(u64::from_le_bytes);
    let moment = Moment { micros: next()?.cast_signed(), number: next()?, offset: next()? };
    let length = next()?;
    Ok((moment, reader.take(length as usize)?))
}
