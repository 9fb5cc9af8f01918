//! The container, from files laid out here block by block, and the writer.

use std::borrow::Cow;
use std::io::Write;

use floodmark_physics::dat::container::{Container, Writer};
use floodmark_physics::dat::{Archive, File, Iterations, RecordId};

use super::assert_refused;
use crate::support::bytes::bytes;

const BLOCK: usize = 256;
const FILLER: u32 = 0xCDCD_CDCD;

/// A cell file as DatReaderWriter starts one: blocks from 0x200, and filler in unused slots.
pub struct RawFile(Vec<u8>);

impl RawFile {
    pub fn new() -> Self {
        Self(vec![0; 0x200])
    }

    /// Stores the chain backwards, after a free block that is not marked as such.
    fn chain(&mut self, content: &[u8]) -> u32 {
        self.0.extend([0; BLOCK]);
        content.chunks(BLOCK - 4).rfold(0, |link, payload| {
            let offset = self.0.len();
            self.0.extend(bytes![link, payload.to_vec()]);
            self.0.resize(offset + BLOCK, 0xEE);
            offset as u32
        })
    }

    pub fn entry(&mut self, id: u32, content: &[u8]) -> [u32; 6] {
        [2 << 16, id, self.chain(content), content.len() as u32, 0, 1]
    }

    pub fn compressed(&mut self, id: u32, stated_size: u32, content: &[u8]) -> [u32; 6] {
        let mut encoder = flate2::write::ZlibEncoder::new(bytes![stated_size], Default::default());
        encoder.write_all(content).unwrap();
        let mut entry = self.entry(id, &encoder.finish().unwrap());
        entry[0] |= 1;
        entry
    }

    pub fn node(&mut self, entries: &[[u32; 6]], children: &[u32]) -> u32 {
        let mut slots = children.to_vec();
        slots.resize(62, FILLER);
        let mut node = bytes![slots, entries.len(), entries.to_vec()];
        node.resize(1716, 0xCD);
        self.chain(&node)
    }

    /// A full tree with one entry in each node. Each record holds its own id.
    pub fn tree(&mut self, ids: &[u32]) -> u32 {
        let (below, rest) = ids.split_at(ids.len() / 2);
        let halves = [below, &rest[1..]].into_iter().filter(|half| !half.is_empty());
        let children: Vec<u32> = halves.map(|half| self.tree(half)).collect();
        let entry = self.entry(rest[0], &rest[0].to_le_bytes());
        self.node(&[entry], &children)
    }

    pub fn finish(mut self, root: u32) -> Vec<u8> {
        let header = bytes![0x5442, BLOCK, self.0.len(), 2, 1, [0; 3], root];
        self.0[0x140..][..header.len()].copy_from_slice(&header);
        self.0
    }

    fn archive(self, root: u32) -> Archive {
        Archive::from_bytes(Writer::new(File::Portal).finish().unwrap(), self.finish(root)).unwrap()
    }

    fn flat(mut self, entries: &[[u32; 6]]) -> Archive {
        let root = self.node(entries, &[]);
        self.archive(root)
    }
}

fn read(archive: &Archive, id: u32) -> anyhow::Result<Option<Vec<u8>>> {
    Ok(archive.read(RecordId::cell(id))?.map(Cow::into_owned))
}

#[test]
fn four_levels_are_searched_and_scanned_as_unsigned() {
    let ids: Vec<u32> = (1..=15).map(|n| n << 28).collect();
    let mut file = RawFile::new();
    let root = file.tree(&ids);
    let archive = file.archive(root);
    for (index, &id) in ids.iter().enumerate() {
        assert_eq!(read(&archive, id).unwrap(), Some(bytes![id]));
        assert_eq!(read(&archive, id + 1).unwrap(), None);
        for end in index..ids.len() {
            assert_eq!(archive.ids(File::Cell, id..=ids[end]).unwrap(), ids[index..=end]);
            assert_eq!(
                archive.ids(File::Cell, id + 1..=ids[end] + 1).unwrap(),
                ids[index + 1..=end]
            );
        }
    }
    assert!(!archive.contains(RecordId::portal(ids[0])).unwrap());
}

#[test]
fn an_empty_record_does_not_exist() {
    let mut file = RawFile::new();
    let entries = [file.entry(1, b""), file.entry(2, b"two")];
    let archive = file.flat(&entries);
    assert_eq!(read(&archive, 1).unwrap(), None);
    assert_eq!(archive.ids(File::Cell, 0..=9).unwrap(), [2]);
}

#[test]
fn a_record_is_borrowed_from_one_block_or_gathered_from_several() {
    let content: Vec<u8> = (0..600).map(|n| (n % 251) as u8).collect();
    let sizes = [1, 252, 253, 504, 505];
    let mut file = RawFile::new();
    let entries = sizes.map(|size| file.entry(size as u32, &content[..size]));
    let archive = file.flat(&entries);
    for size in sizes {
        let record = archive.read(RecordId::cell(size as u32)).unwrap().unwrap();
        assert_eq!(*record, content[..size]);
        assert_eq!(matches!(record, Cow::Borrowed(_)), size <= 252);
    }
}

#[test]
fn a_bad_record_fails_alone_and_is_named() {
    let mut file = RawFile::new();
    let mut entries: Vec<_> = (0x100..0x106).map(|id| file.entry(id, &[7; 300])).collect();
    file.0[entries[0][2] as usize + 3] |= 0x80;
    entries[1][2] = 0x7000_0000;
    entries[2][2] = 0x100;
    entries[3][3] = 600;
    entries[4][3] = u32::MAX;
    entries.push(file.compressed(0x106, 99, &[7; 100]));
    entries.push(file.compressed(0x107, 101, &[7; 100]));
    entries.push(file.compressed(0x108, u32::MAX, &[7; 100]));
    entries.push(file.compressed(0x109, 100, &[7; 100]));
    let archive = file.flat(&entries);
    assert_refused(read(&archive, 0x100), "EnvCell 0x00000100 from client_cell_1.dat");
    assert_refused(read(&archive, 0x100), "marked as free");
    assert_refused(read(&archive, 0x101), "outside the file");
    assert_refused(read(&archive, 0x102), "outside the file");
    assert_refused(read(&archive, 0x103), "ends after 504 of 600 bytes");
    assert_refused(read(&archive, 0x104), "more than the file's");
    assert_refused(read(&archive, 0x106), "does not inflate to the 99 bytes");
    assert_refused(read(&archive, 0x107), "does not inflate to the 101 bytes");
    assert_refused(read(&archive, 0x108), "the limit for a record is 64 MiB");
    assert_eq!(read(&archive, 0x105).unwrap(), Some(vec![7; 300]));
    assert_eq!(read(&archive, 0x109).unwrap(), Some(vec![7; 100]));
}

#[test]
fn a_chain_ends_by_size_whatever_its_last_link() {
    let mut file = RawFile::new();
    let mut entry = file.entry(1, &[7; 252]);
    file.0[entry[2] as usize..][..4].copy_from_slice(&entry[2].to_le_bytes());
    entry[3] = 600;
    assert_eq!(read(&file.flat(&[entry]), 1).unwrap(), Some(vec![7; 600]));
}

#[test]
fn a_damaged_directory_is_an_error_and_never_an_absent_record() {
    let refused = |words: &str, root: fn(&mut RawFile) -> u32| {
        let mut file = RawFile::new();
        let root = root(&mut file);
        let archive = file.archive(root);
        assert_refused(read(&archive, 9), words);
        assert_refused(archive.ids(File::Cell, 0..=u32::MAX), words);
    };
    const fn entry(id: u32) -> [u32; 6] {
        [0, id, 0x200, 1, 0, 0]
    }
    refused("out of order", |file| file.node(&[entry(2), entry(1)], &[]));
    refused("out of order", |file| file.node(&[entry(2), entry(2)], &[]));
    refused("more entries", |file| file.node(&Vec::from_iter((0..62).map(entry)), &[]));
    refused("out of order", |file| {
        let met_twice = file.tree(&[1]);
        file.node(&[entry(5)], &[met_twice, met_twice])
    });
    refused("out of order", |file| {
        let children = [file.tree(&[11]), file.tree(&[12])];
        file.node(&[entry(10)], &children)
    });
    refused("16 levels", |file| (0..16).fold(file.tree(&[9]), |child, _| file.node(&[], &[child])));
}

#[test]
fn an_iteration_set_may_have_gaps() {
    let set = bytes![7, (-4, 1), 9, (-2, 20)];
    assert_eq!(Iterations::parse(&set).unwrap().runs, [(1, 4), (9, 1), (20, 2)]);
    let mut file = RawFile::new();
    let entry = file.entry(Iterations::ID, &set);
    assert_eq!(file.flat(&[entry]).iteration(File::Cell).unwrap(), Some(7));
    assert_eq!(RawFile::new().flat(&[]).iteration(File::Cell).unwrap(), None);
    assert_refused(Iterations::parse(&bytes![i32::MAX, 1]), "ends too soon");
}

/// Walks a written file as ACE does, following links until one is 0 and taking only 0 as the mark
/// of a leaf. Lists each id with the level of its node, or with no level if that is not a leaf.
fn walk(file: &[u8], node: u32, level: u32, found: &mut Vec<(u32, Option<u32>)>) {
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    let (mut bytes, mut next) = (Vec::new(), node as usize);
    while next != 0 {
        bytes.extend(&file[next + 4..next + BLOCK]);
        next = word(file, next) as usize;
    }
    let (count, is_leaf) = (word(&bytes, 248) as usize, word(&bytes, 0) == 0);
    assert!(count <= 61 && count >= if level == 1 { 1 } else { 30 }, "{count} entries");
    for index in 0..=count {
        if !is_leaf {
            walk(file, word(&bytes, 4 * index), level + 1, found);
        }
        if index < count {
            found.push((word(&bytes, 256 + 24 * index), is_leaf.then_some(level)));
        }
    }
}

#[test]
fn the_writer_makes_a_balanced_tree_at_every_boundary() {
    for (count, levels) in [(1, 1), (61, 1), (62, 2), (123, 2), (124, 2), (3843, 2), (3844, 3)] {
        let mut writer = Writer::new(File::Cell);
        (1..count).for_each(|id| writer.add(id, &vec![id as u8; id as usize % 600 + 1]).unwrap());
        let file = writer.finish().unwrap();
        let container = Container::new(&file).unwrap();
        assert_eq!(container.header().file_size as usize, file.len());

        let mut found = Vec::new();
        walk(&file, container.header().root, 1, &mut found);
        assert!(found.iter().map(|&(id, _)| id).eq((1..count).chain([Iterations::ID])));
        assert!(found.iter().filter_map(|&(_, level)| level).all(|level| level == levels));
        for id in 1..count {
            let record = container.read(&container.find(id).unwrap().unwrap()).unwrap();
            assert_eq!(*record, vec![id as u8; id as usize % 600 + 1]);
        }
    }
}

#[test]
fn the_writer_refuses_ids_out_of_order() {
    let mut writer = Writer::new(File::Portal);
    writer.add(2, b"two").unwrap();
    assert_refused(writer.add(2, b"again"), "out of order");
}
