//! Headers and directories.

use floodmark_physics::dat::container::{Entry, Header};
use floodmark_physics::dat::{File, RecordId};

use super::archive;

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn headers() {
    let expected = [
        Header { file: File::Portal, block_size: 1024, file_size: 926_941_184, root: 0x0232_D400 },
        Header { file: File::Cell, block_size: 256, file_size: 348_127_232, root: 0x01B7_7400 },
    ];
    assert_eq!(File::BOTH.map(|file| archive().container(file).header()), expected);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn iterations() {
    assert_eq!(File::BOTH.map(|file| archive().iteration(file).unwrap()), [Some(2072), Some(982)]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn entries_with_the_sums_of_their_ids_and_sizes() {
    let sums = File::BOTH.map(|file| {
        let entries = archive().container(file).entries(0..=u32::MAX).unwrap();
        let sum = |field: fn(&Entry) -> u32| entries.iter().map(field).map(u64::from).sum::<u64>();
        (entries.len(), sum(|entry| entry.id), sum(|entry| entry.size))
    });
    let portal = (79_694, 12_954_366_271_963, 852_004_981);
    assert_eq!(sums, [portal, (805_348, 885_331_203_500_348, 210_460_134)]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn lowest_entries() {
    let lowest = File::BOTH.map(|file| {
        let entry = archive().container(file).entries(0..=u32::MAX).unwrap()[0];
        (entry.id, entry.version, entry.offset, entry.size, entry.time, entry.iteration)
    });
    let portal = (0x0100_0001, 3, 0x1DB5_9400, 5018, 1_123_748_804, 53);
    assert_eq!(lowest, [portal, (0x0000_FFFF, 2, 0xC00, 252, 1_117_233_940, 1)]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn single_entries() {
    let place = |file, id| archive().container(file).find(id).unwrap().map(|e| (e.offset, e.size));
    assert_eq!(place(File::Portal, 0xFFFF_0001), Some((0x3738_6400, 12)));
    assert_eq!(place(File::Cell, 0xFB21_FFFF), Some((0x0F18_E000, 252)));
}

/// The test that these figures come from is disabled in DatReaderWriter, so they are less certain.
#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn root_nodes() {
    let roots = File::BOTH.map(|file| {
        let entries = archive().container(file).root_entries().unwrap();
        (entries.len(), entries[0].id, entries[entries.len() - 1].id)
    });
    assert_eq!(roots, [(58, 0x0100_0D8E, 0x3300_0C0F), (21, 0x003A_044F, 0xC95B_0159)]);
}

#[test]
#[cfg_attr(not(retail_files), ignore = "needs ACDREAM_DAT_DIR")]
fn present_and_absent_records() {
    let check = |ids: &[RecordId], present: bool| {
        ids.iter().for_each(|&id| assert_eq!(archive().contains(id).unwrap(), present, "{id}"));
    };
    check(&[0x0100_22A8, 0x0600_4A07, 0x3300_0421].map(RecordId::portal), true);
    check(&[0x0400_1737, 0x0600_1C4C, 0x0A00_0999].map(RecordId::portal), false);
    check(&[0x0001_FFFE, 0x0001_0100, 0x5644_012B, 0xFEFB_FFFF].map(RecordId::cell), true);
    check(&[0x0001_0088, 0xFCFC_FFFE, 0xFFFF_FFFF].map(RecordId::cell), false);
}
