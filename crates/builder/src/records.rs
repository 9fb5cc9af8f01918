//! A world as the bytes of its records, to and from the product's container.

use std::collections::BTreeMap;

use floodmark_physics::dat::container::Writer;
use floodmark_physics::dat::{Archive, File, RecordId};

pub type Records = BTreeMap<RecordId, Vec<u8>>;

/// Every record of a world, inflated.
pub fn of(archive: &Archive) -> Records {
    let ids = |file| {
        archive.ids(file, 0..=u32::MAX).unwrap().into_iter().map(move |id| RecordId { file, id })
    };
    let read = |id| (id, archive.read(id).unwrap().unwrap().into_owned());
    File::BOTH.into_iter().flat_map(ids).map(read).collect()
}

/// The bytes of the portal file and of the cell file.
pub fn files(records: &Records) -> [Vec<u8>; 2] {
    let mut writers = File::BOTH.map(Writer::new);
    for (id, record) in records {
        writers[id.file as usize].add(id.id, record).unwrap();
    }
    writers.map(|writer| writer.finish().unwrap())
}

pub fn archive(records: &Records) -> Archive {
    let [portal, cell] = files(records);
    Archive::from_bytes(portal, cell).unwrap()
}
