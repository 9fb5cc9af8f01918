//! The container that both data files use: chains of blocks, listed by a B-tree.

mod directory;
mod header;
mod write;

use std::borrow::Cow;
use std::io::Read;
use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

pub use self::directory::Entry;
use self::directory::{NODE_SIZE, Node, id_of};
pub use self::header::Header;
pub(super) use self::header::TOO_OLD;
pub use self::write::Writer;
use super::BadBytes;
use super::error::ensure;
use super::reader::word;

type Result<T> = std::result::Result<T, BadBytes>;

/// The most bytes that a record may have, stored or inflated.
pub const MAX_RECORD_SIZE: usize = 64 << 20;
/// The most levels that a directory may have. The real ones have three and four.
const MAX_DIRECTORY_DEPTH: usize = 16;

/// A view of one data file. It reads only what it is asked for.
#[derive(Clone, Copy)]
pub struct Container<'a> {
    header: Header,
    bytes: &'a [u8],
}

/// A directory node that is yet to be read.
struct Subtree {
    offset: u32,
    level: usize,
    /// What its ancestors leave room for. Holding each node to this also refuses one met twice.
    ids: Range<u64>,
}

/// The directory nodes that searches have read and checked, from some node down.
#[derive(Default)]
pub(super) struct NodeCache(OnceLock<Box<CachedNode>>);

struct CachedNode {
    node: Node,
    /// One for each child.
    below: Box<[NodeCache]>,
}

impl Subtree {
    fn child(&self, node: &Node, slots: &[[u8; Entry::SIZE]], index: usize) -> Option<Self> {
        let id = |slot| u64::from(id_of(slot));
        let start = slots[..index].last().map_or(self.ids.start, |below| id(below) + 1);
        let end = slots.get(index).map_or(self.ids.end, id);
        Some(Self { offset: node.child(index)?, level: self.level + 1, ids: start..end })
    }
}

impl<'a> Container<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let header = Header::parse(bytes)?;
        ensure!(
            bytes.len() >= header.file_size as usize,
            "it is cut off: it has {} of its {} bytes; copy it again from the game's folder",
            bytes.len(),
            header.file_size
        );
        Ok(Self { header, bytes })
    }

    /// For bytes that [`Container::new`] has already accepted.
    pub(super) fn with_header(header: Header, bytes: &'a [u8]) -> Self {
        Self { header, bytes }
    }

    pub fn header(&self) -> Header {
        self.header
    }

    /// A record's entry. One of size 0 counts as none.
    pub fn find(&self, id: u32) -> Result<Option<Entry>> {
        self.find_with(&NodeCache::default(), id)
    }

    /// [`Self::find`], with a cache that no other file shares.
    pub(super) fn find_with(&self, mut cache: &NodeCache, id: u32) -> Result<Option<Entry>> {
        let mut subtree = self.root();
        loop {
            let CachedNode { node, below } = self.cached(&subtree, cache)?;
            let slots = node.slots().unwrap_or_default();
            let index = match slots.binary_search_by_key(&id, id_of) {
                Ok(index) => return Ok(Some(Entry::parse(&slots[index])).filter(|e| e.size > 0)),
                Err(index) => index,
            };
            let Some(child) = subtree.child(node, slots, index) else { return Ok(None) };
            (subtree, cache) = (child, &below[index]);
        }
    }

    /// The entries with ids in a range, ascending, without those of size 0.
    pub fn entries(&self, ids: RangeInclusive<u32>) -> Result<Vec<Entry>> {
        self.entries_from_low(ids, 0)
    }

    /// Those of [`Self::entries`] whose low word is at least `low`. Nodes that can hold none are
    /// not read.
    pub fn entries_from_low(&self, ids: RangeInclusive<u32>, low: u16) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        self.scan(&self.root(), &ids, low, &mut entries)?;
        Ok(entries)
    }

    /// The entries of the directory's root node alone.
    pub fn root_entries(&self) -> Result<Vec<Entry>> {
        let mut node = Node::EMPTY;
        self.load(&self.root(), &mut node)?;
        Ok(node.slots().unwrap_or_default().iter().map(Entry::parse).collect())
    }

    /// A record's bytes, inflated. They are borrowed if they lie in one block.
    pub fn read(&self, entry: &Entry) -> Result<Cow<'a, [u8]>> {
        let size = entry.size as usize;
        ensure!(size <= self.bytes.len(), "its size, {size} bytes, is more than the file's");
        ensure_allowed(size)?;
        let stored = if size <= self.payload_size() {
            Cow::Borrowed(self.block(entry.offset, size)?.1)
        } else {
            let mut bytes = Vec::with_capacity(size);
            self.follow(entry.offset, size, |_, payload| bytes.extend_from_slice(payload))?;
            Cow::Owned(bytes)
        };
        if entry.compressed { inflate(&stored).map(Cow::Owned) } else { Ok(stored) }
    }

    fn root(&self) -> Subtree {
        Subtree { offset: self.header.root, level: 1, ids: 0..1 << 32 }
    }

    fn scan(
        &self,
        at: &Subtree,
        ids: &RangeInclusive<u32>,
        low: u16,
        found: &mut Vec<Entry>,
    ) -> Result<()> {
        let first_wanted = at.ids.start & !0xFFFF | u64::from(low);
        if at.ids.start < first_wanted && at.ids.end <= first_wanted {
            return Ok(());
        }
        let mut node = Node::EMPTY;
        self.load(at, &mut node)?;
        let slots = node.slots().unwrap_or_default();
        for index in slots.partition_point(|slot| id_of(slot) < *ids.start())..=slots.len() {
            if let Some(child) = at.child(&node, slots, index) {
                self.scan(&child, ids, low, found)?;
            }
            match slots.get(index).map(Entry::parse) {
                Some(entry) if entry.id > *ids.end() => break,
                Some(entry) if entry.size > 0 && entry.id as u16 >= low => found.push(entry),
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn cached<'c>(&self, subtree: &Subtree, cache: &'c NodeCache) -> Result<&'c CachedNode> {
        if let Some(cached) = cache.0.get() {
            return Ok(cached);
        }
        let mut cached = Box::new(CachedNode { node: Node::EMPTY, below: Box::default() });
        self.load(subtree, &mut cached.node)?;
        if let Some(slots) = cached.node.child(0).and(cached.node.slots()) {
            cached.below = (0..=slots.len()).map(|_| NodeCache::default()).collect();
        }
        Ok(cache.0.get_or_init(|| cached))
    }

    fn load(&self, subtree: &Subtree, node: &mut Node) -> Result<()> {
        let mut load = || {
            ensure!(
                subtree.level <= MAX_DIRECTORY_DEPTH,
                "it is more than {MAX_DIRECTORY_DEPTH} levels deep"
            );
            self.follow(subtree.offset, NODE_SIZE, |at, payload| {
                node.0[at..at + payload.len()].copy_from_slice(payload);
            })?;
            let overfull = || BadBytes("it counts more entries than it can hold".into());
            let slots = node.slots().ok_or_else(overfull)?;
            let (mut least, mut in_order) = (subtree.ids.start, true);
            for slot in slots {
                in_order &= u64::from(id_of(slot)) >= least;
                least = u64::from(id_of(slot)) + 1;
            }
            ensure!(in_order && least <= subtree.ids.end, "its ids are out of order");
            Ok(())
        };
        let offset = subtree.offset;
        load().map_err(|why| {
            BadBytes(format!("the directory node at 0x{offset:X} is damaged: {why}"))
        })
    }

    fn payload_size(&self) -> usize {
        self.header.block_size as usize - 4
    }

    /// Hands over each payload of a chain with its position. The size bounds the loop, so a chain
    /// that forms a cycle cannot hang it.
    #[inline]
    fn follow(&self, first: u32, size: usize, mut take: impl FnMut(usize, &[u8])) -> Result<()> {
        let (mut offset, mut done) = (first, 0);
        while done < size {
            ensure!(offset != 0, "its chain of blocks ends after {done} of {size} bytes");
            let (link, payload) = self.block(offset, self.payload_size().min(size - done))?;
            take(done, payload);
            (offset, done) = (link, done + payload.len());
        }
        Ok(())
    }

    /// A block's link and the first `wanted` bytes of its payload.
    #[inline]
    fn block(&self, offset: u32, wanted: usize) -> Result<(u32, &'a [u8])> {
        let start = offset as usize;
        let rest = self.bytes.get(start..).filter(|_| start >= header::END);
        let Some(block) = rest.and_then(|rest| rest.get(..4 + wanted)) else {
            return Err(BadBytes(format!("its block at 0x{offset:X} lies outside the file")));
        };
        let link = word(block, 0);
        ensure!(link >> 31 == 0, "its block at 0x{offset:X} is marked as free");
        Ok((link, &block[4..]))
    }
}

fn ensure_allowed(size: usize) -> Result<()> {
    ensure!(
        size <= MAX_RECORD_SIZE,
        "it has {size} bytes, and the limit for a record is {} MiB",
        MAX_RECORD_SIZE >> 20
    );
    Ok(())
}

/// A compressed record is its size after inflating, then a zlib stream.
fn inflate(stored: &[u8]) -> Result<Vec<u8>> {
    let too_short = || BadBytes("it is too short to be compressed".into());
    let (size, stream) = stored.split_first_chunk().ok_or_else(too_short)?;
    let size = u32::from_le_bytes(*size) as usize;
    ensure_allowed(size)?;
    let mut bytes = Vec::with_capacity(size);
    let mut decoder = flate2::bufread::ZlibDecoder::new(stream).take(size as u64 + 1);
    decoder
        .read_to_end(&mut bytes)
        .map_err(|why| BadBytes(format!("it cannot be inflated: {why}")))?;
    ensure!(bytes.len() == size, "it does not inflate to the {size} bytes that it states");
    Ok(bytes)
}
