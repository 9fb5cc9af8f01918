//! The nodes and entries of the B-tree that lists a file's records.

use crate::dat::reader::word;

pub(super) const MAX_ENTRIES: usize = 61;
pub(super) const COUNT_OFFSET: usize = 4 * (MAX_ENTRIES + 1);
pub(super) const ENTRIES_OFFSET: usize = COUNT_OFFSET + 4;
pub(super) const NODE_SIZE: usize = ENTRIES_OFFSET + MAX_ENTRIES * Entry::SIZE;

/// Where one record is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub compressed: bool,
    pub version: u16,
    pub id: u32,
    /// Of the first block.
    pub offset: u32,
    /// In bytes, as stored.
    pub size: u32,
    /// Unix seconds.
    pub time: u32,
    pub iteration: u32,
}

impl Entry {
    pub const SIZE: usize = 24;

    #[inline]
    pub fn parse(bytes: &[u8; Self::SIZE]) -> Self {
        let [flags, id, offset, size, time, iteration] =
            std::array::from_fn(|n| word(bytes, 4 * n));
        let (compressed, version) = (flags & 1 != 0, (flags >> 16) as u16);
        Self { compressed, version, id, offset, size, time, iteration }
    }

    pub(super) fn words(&self) -> [u32; 6] {
        let flags = u32::from(self.version) << 16 | u32::from(self.compressed);
        [flags, self.id, self.offset, self.size, self.time, self.iteration]
    }
}

/// A node's bytes. Its unused slots hold junk that can look valid.
pub(super) struct Node(pub [u8; NODE_SIZE]);

impl Node {
    pub const EMPTY: Self = Self([0; NODE_SIZE]);

    /// The slots in use, or `None` if it claims more than it has.
    #[inline]
    pub fn slots(&self) -> Option<&[[u8; Entry::SIZE]]> {
        self.0[ENTRIES_OFFSET..].as_chunks().0.get(..word(&self.0, COUNT_OFFSET) as usize)
    }

    /// The offset of the node that holds the ids just below entry `index`. A leaf has none.
    #[inline]
    pub fn child(&self, index: usize) -> Option<u32> {
        // DatReaderWriter marks the leaves that it writes with filler.
        let is_leaf = matches!(word(&self.0, 0), 0 | 0xCDCD_CDCD);
        (!is_leaf).then(|| word(&self.0, 4 * index))
    }
}

#[inline]
pub(super) fn id_of(slot: &[u8; Entry::SIZE]) -> u32 {
    word(slot, 4)
}
