//! Packs, whole and partial.

use std::collections::BTreeSet;

use floodmark_physics::dat::{Archive, DataError, File, RecordId, pack};

use super::assert_refused;
use super::built_worlds::cottage;
use crate::support::bytes::bytes;
use crate::support::records;

const HALL: RecordId = RecordId::cell(0xA9B4_0100);
const PORCH: RecordId = RecordId::cell(0xA9B4_0101);
const NO_NEIGHBOUR: RecordId = RecordId::cell(0xA9B5_FFFF);

fn pack_of(archive: &Archive, wanted: &[RecordId]) -> Result<Vec<u8>, DataError> {
    pack::write(archive, Some(&BTreeSet::from_iter(wanted.iter().copied())))
}

#[test]
fn a_whole_pack_is_the_same_world() {
    let (world, folder) = (cottage().archive(), tempfile::tempdir().unwrap());
    let path = folder.path().join("world.pack");
    std::fs::write(&path, pack::write(&world, None).unwrap()).unwrap();
    let packed = Archive::open(&path).unwrap();
    assert!(!packed.is_partial() && records(&packed) == records(&world));
    assert!(!packed.contains(NO_NEIGHBOUR).unwrap());
}

#[test]
fn a_partial_pack_tells_absent_from_not_packed() {
    let world = cottage().archive();
    let packed = pack::read(&pack_of(&world, &[HALL, NO_NEIGHBOUR]).unwrap(), "ci.pack").unwrap();
    assert!(packed.is_partial());
    assert_eq!(packed.read(HALL).unwrap(), world.read(HALL).unwrap());
    assert_eq!(packed.read(NO_NEIGHBOUR).unwrap(), None);
    assert_eq!(packed.iteration(File::Portal).unwrap(), Some(1));
    assert!(matches!(packed.read(PORCH), Err(DataError::NotPacked(PORCH))));
    assert_refused(packed.contains(PORCH), "pack again");
    assert_refused(packed.contains(RecordId::portal(NO_NEIGHBOUR.id)), "pack again");
    assert_refused(pack_of(&packed, &[HALL, PORCH]), "EnvCell 0xA9B40101 is not in this pack");
}

#[test]
fn the_same_records_give_the_same_bytes_from_any_source() {
    let (world, wanted) = (cottage().archive(), [HALL, NO_NEIGHBOUR]);
    let first = pack_of(&world, &wanted).unwrap();
    let wider = pack::read(&pack_of(&world, &[HALL, PORCH, NO_NEIGHBOUR]).unwrap(), "").unwrap();
    assert_eq!(pack_of(&wider, &wanted).unwrap(), first);
    assert_eq!(pack::write(&pack::read(&first, "").unwrap(), None).unwrap(), first);
}

#[test]
fn a_cut_or_a_flipped_bit_never_gives_another_world() {
    let good = pack_of(&cottage().archive(), &[HALL, NO_NEIGHBOUR]).unwrap();
    for length in 0..good.len() {
        assert!(pack::read(&good[..length], "").is_err(), "cut to {length} bytes");
    }
    for bit in 0..8 * good.len() {
        let mut flipped = good.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        // A few bits of a zstd frame do not reach its content.
        if let Ok(archive) = pack::read(&flipped, "") {
            assert_eq!(pack::write(&archive, None).unwrap(), good, "bit {bit}");
        }
    }
    assert_refused(
        pack::read(&good[..99], "ci.pack"),
        "ci.pack as a world: it is cut off or damaged",
    );
}

#[test]
fn other_zstd_files_are_refused() {
    let read = |content: Vec<u8>| pack::read(&zstd::bulk::compress(&content, 1).unwrap(), "");
    assert_refused(read(br#"{"ev":"trace","version":1}"#.to_vec()), "it is not a pack");
    assert_refused(read(bytes![*b"floodmark pack\r\n", 2]), "a pack of format 2");
    assert_refused(read(bytes![*b"floodmark pack\r\n", 1, 1, u32::MAX]), "cut off or damaged");
    let header_of_a_terabyte = bytes![0xFD2F_B528u32, 0xE0u8, [0, 0x100]];
    assert_refused(pack::read(&header_of_a_terabyte, ""), "the limit for a pack is 1024 MiB");
}
