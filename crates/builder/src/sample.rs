//! The two halves of the sample: its original records, which nothing here can make again, and the
//! proving ground.

use floodmark_physics::dat::{Archive, File, Iterations, RecordId};
use floodmark_physics::id::CellId;

use crate::ground;
use crate::records::{self, Records};

/// Told by id alone, so that a record which the proving ground no longer has is dropped.
pub fn is_original(RecordId { file, id }: RecordId) -> bool {
    let landblock = CellId(id).landblock();
    let is_in_town =
        (0xA8..=0xAA).contains(&landblock.x()) && (0xB3..=0xB5).contains(&landblock.y());
    match file {
        _ if id == Iterations::ID => true,
        File::Portal => id & 0xFF_FFFF < 0x1000,
        File::Cell => is_in_town || landblock.0 == 0x01D9,
    }
}

/// The embedded sample without its proving ground.
pub fn original() -> Archive {
    records::archive(&original_records())
}

/// The original records, and the proving ground as it is built today.
pub fn rebuilt() -> Archive {
    let mut records = original_records();
    records.extend(ground::records());
    records::archive(&records)
}

fn original_records() -> Records {
    let mut records = records::of(&Archive::sample());
    records.retain(|&id, _| is_original(id));
    records
}
