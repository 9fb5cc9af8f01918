//! Prepared events kept for further replays, so that a capture is decoded once, even from a pipe.

mod codec;

use anyhow::{Context, Result};
use floodmark_physics::event::Prepared;
use floodmark_physics::id::{ObjectId, OwnerKey};
use rustc_hash::FxHashSet;

use super::Listener;
use crate::capture::Header;
use crate::support::codec::{Codec, Reader};
use crate::support::progress::Task;
use crate::support::spill::{Spill, SpillReader, UNREADABLE, UNWRITABLE};

/// Any number of threads may read it at once.
#[derive(Default)]
pub struct Spool {
    /// That of the capture.
    pub header: Header,
    /// Each comes after its object, so that a reader can skip it undecoded.
    events: Spill<0>,
    length: usize,
}

impl Spool {
    /// # Errors
    /// If the temporary file cannot be written.
    pub fn push(&mut self, event: &Prepared) -> Result<()> {
        let write = |out: &mut _| {
            event.event.object().put(out);
            event.put(out);
        };
        self.length += 1;
        self.events.push([], write).context(UNWRITABLE)
    }

    /// A copy with the events whose item is true.
    ///
    /// # Errors
    /// If a temporary file cannot be read or written.
    pub fn with_only(&self, is_kept: &[bool]) -> Result<Self> {
        let (mut copy, mut reader) =
            (Self { header: self.header, ..Self::default() }, self.events.reader());
        for &is_kept in is_kept {
            if let Some(([], bytes)) = reader.take().context(UNREADABLE)?.filter(|_| is_kept) {
                copy.length += 1;
                copy.events.push([], |out| out.extend_from_slice(bytes)).context(UNWRITABLE)?;
            }
        }
        Ok(copy)
    }

    /// Moves it into the file of `store`, so that it takes no memory and no open file of its own.
    ///
    /// # Errors
    /// If a temporary file cannot be read or written.
    pub fn stored(self, store: &Spill<0>) -> Result<Self> {
        Ok(Self { events: self.events.copied_to(store).context(UNWRITABLE)?, ..self })
    }

    /// How many events it holds.
    pub fn length(&self) -> usize {
        self.length
    }

    /// Every event, in order.
    pub fn events(&self) -> Events<'_> {
        self.events_of(None)
    }

    /// The loads, unloads and marks, and the events of these objects or else of all.
    pub fn events_of<'a>(&'a self, objects: Option<&'a FxHashSet<OwnerKey>>) -> Events<'a> {
        Events {
            reader: self.events.reader(),
            objects,
            read: 0,
            task: Task::new("replaying", self.length),
        }
    }
}

pub struct Events<'a> {
    reader: SpillReader<'a, 0>,
    objects: Option<&'a FxHashSet<OwnerKey>>,
    read: usize,
    task: Task,
}

impl Events<'_> {
    fn read(&mut self) -> Result<Option<Prepared>> {
        while let Some(([], bytes)) = self.reader.take()? {
            self.read += 1;
            if self.read.is_multiple_of(4096) {
                self.task.reach(self.read);
            }
            let mut reader = Reader::new(bytes);
            let object = Option::<ObjectId>::take_from(&mut reader)?;
            if self.objects.zip(object).is_none_or(|(wanted, id)| wanted.contains(&id.into())) {
                return Ok(Some(Prepared::take_from(&mut reader)?));
            }
        }
        Ok(None)
    }
}

impl Iterator for Events<'_> {
    type Item = Result<Prepared>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().context(UNREADABLE).transpose()
    }
}

impl Listener for Spool {
    fn header(&mut self, header: &Header) {
        self.header = *header;
    }

    fn event(&mut self, event: &Prepared) -> Result<()> {
        self.push(event)
    }

    fn wants(&self, _: usize) -> bool {
        false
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
        assert!(spool.events.spans_chunks());

        assert!(spool.events().map(Result::unwrap).eq(events.iter().cloned()));
        let spool = spool.stored(&Spill::default()).unwrap();
        assert!(spool.events().map(Result::unwrap).eq(events.iter().cloned()));
        let of_second = events.into_iter().filter(|one| one.event.object() != Some(ObjectId(1)));
        let second = FxHashSet::from_iter([ObjectId(2).into()]);
        assert!(spool.events_of(Some(&second)).map(Result::unwrap).eq(of_second));
    }
}
