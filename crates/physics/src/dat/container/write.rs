//! Writes a data file in the plainest form, which every known reader loads: nothing compressed,
//! leaves marked with 0, whole blocks, and chains that end with a link of 0.

use super::directory::{COUNT_OFFSET, ENTRIES_OFFSET, MAX_ENTRIES, Node};
use super::{Entry, header};
use crate::dat::{DataError, File, Iterations, Result};

const FIRST_BLOCK: usize = 0x400;

/// Builds one data file. The same records give the same bytes.
pub struct Writer {
    file: File,
    bytes: Vec<u8>,
    entries: Vec<Entry>,
}

impl Writer {
    pub fn new(file: File) -> Self {
        Self { file, bytes: vec![0; FIRST_BLOCK], entries: Vec::new() }
    }

    /// Adds a record, whose id must be above all earlier ones.
    pub fn add(&mut self, id: u32, record: &[u8]) -> Result<()> {
        if self.entries.last().is_some_and(|last| last.id >= id) {
            return Err(DataError::Unwritable(format!("record 0x{id:08X} is out of order")));
        }
        let entry = self.store(id, record)?;
        self.entries.push(entry);
        Ok(())
    }

    /// The whole file. If no iteration record was added, it gets one for iteration 1.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        if let Err(index) = self.entries.binary_search_by_key(&Iterations::ID, |entry| entry.id) {
            let first_only = [1, -1, 1].map(i32::to_le_bytes);
            let entry = self.store(Iterations::ID, first_only.as_flattened())?;
            self.entries.insert(index, entry);
        }
        let root = self.directory()?;
        let (data_set, subset, engine_version) = match self.file {
            File::Portal => (1, 0, 110),
            File::Cell => (2, 1, 22),
        };
        let (block_size, file_size) = (self.block_size() as u32, self.bytes.len() as u32);
        let idle_journal = 0x004C_5000;
        put(&mut self.bytes, 0x100, &[idle_journal]);
        let identity = [header::MAGIC, block_size, file_size, data_set, subset];
        put(&mut self.bytes, header::START, &identity);
        put(&mut self.bytes, 0x160, &[root]);
        put(&mut self.bytes, 0x174, &[engine_version]);
        let minor_version = 0x1A01;
        put(&mut self.bytes, 0x18C, &[minor_version]);
        Ok(self.bytes)
    }

    fn block_size(&self) -> usize {
        match self.file {
            File::Portal => 1024,
            File::Cell => 256,
        }
    }

    fn store(&mut self, id: u32, record: &[u8]) -> Result<Entry> {
        let version = if id == Iterations::ID { 1 } else { 2 };
        let (offset, size) = (self.chain(record)?, record.len() as u32);
        Ok(Entry { compressed: false, version, id, offset, size, time: 0, iteration: 1 })
    }

    /// Appends the bytes as a chain of blocks, and returns the offset of the first.
    fn chain(&mut self, content: &[u8]) -> Result<u32> {
        let (first, block_size) = (self.bytes.len(), self.block_size());
        let end = first + content.len().div_ceil(block_size - 4) * block_size;
        // The top bit of a link marks a free block.
        if end >= 1 << 31 {
            let name = self.file.name();
            return Err(DataError::Unwritable(format!(
                "{name} would be larger than its limit of 2 GiB"
            )));
        }
        for payload in content.chunks(block_size - 4) {
            let next = self.bytes.len() + block_size;
            let link = if next == end { 0 } else { next as u32 };
            self.bytes.extend(link.to_le_bytes());
            self.bytes.extend(payload);
            self.bytes.resize(next, 0);
        }
        Ok(first as u32)
    }

    /// Writes the B-tree from its leaves up, and returns the root's offset. Each level is shared
    /// evenly among as few nodes as hold it, and the entry between two nodes moves up a level.
    fn directory(&mut self) -> Result<u32> {
        let (mut entries, mut children) = (std::mem::take(&mut self.entries), Vec::new());
        loop {
            let gaps = entries.len() + 1;
            let nodes = gaps.div_ceil(MAX_ENTRIES + 1);
            let (mut raised, mut offsets, mut start) = (Vec::new(), Vec::new(), 0);
            for number in 0..nodes {
                let end = start + (gaps - start) / (nodes - number);
                let below = children.get(start..end).unwrap_or_default();
                offsets.push(self.node(&entries[start..end - 1], below)?);
                raised.extend(entries.get(end - 1));
                start = end;
            }
            if let [root] = offsets[..] {
                return Ok(root);
            }
            (entries, children) = (raised, offsets);
        }
    }

    fn node(&mut self, entries: &[Entry], children: &[u32]) -> Result<u32> {
        let Node(mut bytes) = Node::EMPTY;
        put(&mut bytes, 0, children);
        put(&mut bytes, COUNT_OFFSET, &[entries.len() as u32]);
        for (index, entry) in entries.iter().enumerate() {
            put(&mut bytes, ENTRIES_OFFSET + index * Entry::SIZE, &entry.words());
        }
        self.chain(&bytes)
    }
}

fn put(bytes: &mut [u8], offset: usize, words: &[u32]) {
    for (slot, word) in bytes[offset..].as_chunks_mut().0.iter_mut().zip(words) {
        *slot = word.to_le_bytes();
    }
}
