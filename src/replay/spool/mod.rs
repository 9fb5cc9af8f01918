//! Prepared events kept for further replays, so that a capture is decoded once, even from a pipe.

mod codec;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use anyhow::{Context, Result};
use floodmark_physics::dat::reader::Reader;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::ObjectId;

use self::codec::Codec;
use super::Listener;
use crate::capture::Header;

/// How much is held in memory by a spool, and by each reader of it.
const CHUNK_BYTES: usize = 1 << 18;

/// Chunks in a temporary file, then a last one in memory, so a short capture makes no file. Any
/// number of threads may read it at once.
#[derive(Default)]
pub struct Spool {
    /// That of the capture.
    pub header: Header,
    file: Option<Mutex<File>>,
    /// Where each chunk of the file ends.
    ends: Vec<u64>,
    tail: Vec<u8>,
}

impl Spool {
    /// # Errors
    /// If the temporary file cannot be written.
    pub fn push(&mut self, event: &Prepared) -> Result<()> {
        // The object and the length come first, so that a reader can skip the rest unread.
        event.event.object().put(&mut self.tail);
        0u32.put(&mut self.tail);
        let start = self.tail.len();
        event.put(&mut self.tail);
        let length = (self.tail.len() - start) as u32;
        self.tail[start - 4..start].copy_from_slice(&length.to_le_bytes());
        if self.tail.len() >= CHUNK_BYTES {
            self.store_tail()
                .context("cannot write a temporary file; make room in the temporary folder")?;
        }
        Ok(())
    }

    /// Every event, in order.
    pub fn events(&self) -> impl Iterator<Item = Result<Prepared>> {
        self.events_of(|_| true)
    }

    /// The loads, unloads and marks, and the events of the objects that are `wanted`.
    pub fn events_of(
        &self,
        wanted: impl Fn(ObjectId) -> bool,
    ) -> impl Iterator<Item = Result<Prepared>> {
        let (mut next_chunk, mut chunk, mut offset) = (0, Vec::new(), 0);
        let mut next = move || loop {
            while offset < chunk.len() {
                let mut reader = Reader::new(&chunk[offset..]);
                let (object, length) = (Option::take_from(&mut reader)?, reader.u32()?);
                let body = reader.take(length as usize)?;
                offset += reader.offset();
                if object.is_none_or(&wanted) {
                    return Ok(Some(Prepared::take_from(&mut Reader::new(body))?));
                }
            }
            if next_chunk > self.ends.len() {
                return anyhow::Ok(None);
            }
            (next_chunk, offset) = (next_chunk + 1, 0);
            self.read_chunk(next_chunk - 1, &mut chunk)?;
        };
        std::iter::from_fn(move || next().context("cannot read a temporary file back").transpose())
    }

    fn store_tail(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Mutex::new(tempfile::tempfile()?)),
        };
        let file = file.get_mut().expect("no thread panics while reading");
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(&self.tail)?;
        self.ends.push(start + self.tail.len() as u64);
        self.tail.clear();
        Ok(())
    }

    fn read_chunk(&self, index: usize, chunk: &mut Vec<u8>) -> io::Result<()> {
        let Some((file, &end)) = self.file.as_ref().zip(self.ends.get(index)) else {
            chunk.clone_from(&self.tail);
            return Ok(());
        };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        chunk.resize((end - start) as usize, 0);
        let mut file = file.lock().expect("no thread panics while reading");
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(chunk)
    }
}

impl Listener for Spool {
    fn header(&mut self, header: &Header) {
        self.header = *header;
    }

    fn event(&mut self, event: &Prepared) -> Result<()> {
        self.push(event)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::Location;
    use crate::capture::trace::{Parsed, parse_line};
    use floodmark_physics::event::Missing;
    use floodmark_physics::id::ModelId;

    const EVERY_KIND: &str = r#"{"ev":"load","landblock":"0xA9B4FFFF"}
{"ev":"spawn","id":1,"setup":"0x02000001","cell":"0xA9B40001","origin":[1,2,3],"scale":2,"state":4,"motion_table":"0x09000001","placement":3,"parts":[[1,"0x01000002"]],"name":"Tür","place":true,"traits":["pk"]}
{"ev":"spawn","id":2,"setup":"0x02000001","motion_table":null}
{"ev":"position","id":2,"cell":"0xA9B40001","origin":[1,2,3],"rotation":[0,0,0,1],"placement":1}
{"ev":"move","id":1,"target":[4,5,6],"velocity":[0,0,-1],"from":{"cell":"0xA9B40001","origin":[1,2,3],"contact":{"normal":[0,0,1],"d":-3,"cell":"0xA9B40001","water":true},"on_walkable":true,"sliding":[1,0,0],"stall":2}}
{"ev":"state","id":1,"state":8}
{"ev":"appearance","id":2,"parts":[[0,"0x01000012"]]}
{"ev":"withdraw","id":1}
{"ev":"despawn","id":2}
{"ev":"unload","landblock":"0xA9B4FFFF"}
{"ev":"mark","name":"cellar","t":1.5}"#;

    #[test]
    fn events_come_back_whole_or_by_object_across_chunks() {
        let prepare = |(at, line)| match parse_line(line, Location::Nowhere).unwrap() {
            Parsed::Event(entry) => {
                let missing = (at % 3 == 0).then_some(Missing::Setup(ModelId::HUMAN));
                Prepared { at, time: entry.time, event: entry.event, missing }
            }
            Parsed::Header(..) => unreachable!(),
        };
        let events: Vec<_> = (1..20_000).zip(EVERY_KIND.lines().cycle()).map(prepare).collect();
        let mut spool = Spool::default();
        events.iter().for_each(|event| spool.push(event).unwrap());
        assert!(spool.ends.len() > 1 && spool.tail.len() < CHUNK_BYTES);

        assert!(spool.events().map(Result::unwrap).eq(events.iter().cloned()));
        let of_second = events.into_iter().filter(|one| one.event.object() != Some(ObjectId(1)));
        assert!(spool.events_of(|id| id == ObjectId(2)).map(Result::unwrap).eq(of_second));
    }
}
