//! Tests of the unmodified end-of-retail data files, in the folder that `ACDREAM_DAT_DIR` names.
//!
//! The figures are those in the tests of OpenAC, Dereth, DatReaderWriter and ACE.

mod census;
mod containers;
mod physics;
mod records;
mod totals;

use floodmark_physics::dat::{Archive, Record, RecordId};

pub fn archive() -> Archive {
    let folder =
        std::env::var_os("ACDREAM_DAT_DIR").expect("ACDREAM_DAT_DIR names the game's folder");
    Archive::open(folder.as_ref()).unwrap()
}

#[track_caller]
fn get<T: Record>(id: u32) -> T {
    let Some(record) = archive().get(id).unwrap() else {
        panic!("these data files have no {}", RecordId::of::<T>(id));
    };
    record
}
