//! A queue that outgrows memory into a temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use tempfile::SpooledTempFile;

/// How much is held in memory by a queue, and by each reader of it.
const CHUNK_BYTES: usize = 1 << 18;
/// The same where there may be a thousand queues.
const SHARED_CHUNK_BYTES: usize = 1 << 15;
/// How much a store holds in memory, so that a small project needs no temporary folder.
const STORE_BYTES: usize = 1 << 23;
pub const UNWRITABLE: &str = "cannot write a temporary file; make room in the temporary folder";
pub const UNREADABLE: &str = "cannot read a temporary file back";
const POISONED: &str = "no thread panics while it uses the file";

/// An item: a fixed count of numbers, and any bytes.
pub type Spilled<'a, const N: usize> = ([u64; N], &'a [u8]);

/// Chunks in a temporary file, then a last one in memory, so a short queue makes no file. Any
/// number of threads may read it at once.
pub struct Spill<const N: usize> {
    file: Arc<Mutex<SpooledTempFile>>,
    chunk_bytes: usize,
    /// Offsets and lengths.
    chunks: Vec<(u64, usize)>,
    tail: Vec<u8>,
}

impl<const N: usize> Default for Spill<N> {
    fn default() -> Self {
        Self::with_file_past(0)
    }
}

impl<const N: usize> Spill<N> {
    /// A queue that is there for others to share its file.
    pub fn store() -> Self {
        Self::with_file_past(STORE_BYTES)
    }

    fn with_file_past(bytes: usize) -> Self {
        let file = Arc::new(Mutex::new(SpooledTempFile::new(bytes)));
        Self { file, chunk_bytes: CHUNK_BYTES, chunks: Vec::new(), tail: Vec::new() }
    }

    /// An empty queue in the same file, since a process may open only so many.
    pub fn sharing_file(&self) -> Self {
        Self { file: self.file.clone(), chunk_bytes: SHARED_CHUNK_BYTES, ..Self::default() }
    }

    /// Adds `numbers`, and the bytes that `write` appends.
    #[inline]
    pub fn push(&mut self, numbers: [u64; N], write: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        self.tail.extend_from_slice(numbers.map(u64::to_le_bytes).as_flattened());
        self.tail.extend_from_slice(&[0; 4]);
        let start = self.tail.len();
        write(&mut self.tail);
        let length = u32::try_from(self.tail.len() - start).map_err(io::Error::other)?;
        self.tail[start - 4..start].copy_from_slice(&length.to_le_bytes());
        if self.tail.len() >= self.chunk_bytes { self.store_tail() } else { Ok(()) }
    }

    /// Puts all that it holds in the file, and frees its memory.
    pub fn flush(&mut self) -> io::Result<()> {
        if !self.tail.is_empty() {
            self.store_tail()?;
        }
        self.tail = Vec::new();
        Ok(())
    }

    /// A copy that lies wholly in the file of `store`.
    pub fn copied_to(&self, store: &Self) -> io::Result<Self> {
        let mut copy = store.sharing_file();
        for index in 0..=self.chunks.len() {
            self.read_chunk(index, &mut copy.tail)?;
            copy.flush()?;
        }
        Ok(copy)
    }

    /// From the first item on.
    pub fn reader(&self) -> SpillReader<'_, N> {
        SpillReader { spill: self, next_chunk: 0, chunk: Vec::new(), offset: 0 }
    }

    #[cfg(test)]
    pub fn spans_chunks(&self) -> bool {
        self.chunks.len() > 1 && self.tail.len() < self.chunk_bytes
    }

    fn store_tail(&mut self) -> io::Result<()> {
        let mut file = self.file.lock().expect(POISONED);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(&self.tail)?;
        self.chunks.push((start, self.tail.len()));
        self.tail.clear();
        Ok(())
    }

    fn read_chunk(&self, index: usize, chunk: &mut Vec<u8>) -> io::Result<()> {
        let Some(&(start, length)) = self.chunks.get(index) else {
            chunk.clone_from(&self.tail);
            return Ok(());
        };
        chunk.resize(length, 0);
        let mut file = self.file.lock().expect(POISONED);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(chunk)
    }
}

pub struct SpillReader<'a, const N: usize> {
    spill: &'a Spill<N>,
    next_chunk: usize,
    chunk: Vec<u8>,
    offset: usize,
}

impl<const N: usize> SpillReader<'_, N> {
    /// The numbers of the next item, which stays.
    #[inline]
    pub fn peek(&mut self) -> io::Result<Option<[u64; N]>> {
        while self.offset == self.chunk.len() {
            if self.next_chunk > self.spill.chunks.len() {
                return Ok(None);
            }
            self.spill.read_chunk(self.next_chunk, &mut self.chunk)?;
            (self.next_chunk, self.offset) = (self.next_chunk + 1, 0);
        }
        let (words, _) = self.chunk[self.offset..].as_chunks();
        Ok(Some(std::array::from_fn(|index| u64::from_le_bytes(words[index]))))
    }

    #[inline]
    pub fn take(&mut self) -> io::Result<Option<Spilled<'_, N>>> {
        let Some(numbers) = self.peek()? else { return Ok(None) };
        let rest = &self.chunk[self.offset + 8 * N..];
        let (length, rest) = rest.split_first_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
        let bytes = &rest[..u32::from_le_bytes(*length) as usize];
        self.offset += 8 * N + 4 + bytes.len();
        Ok(Some((numbers, bytes)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queues_that_share_a_file_each_give_back_their_own() {
        let first = Spill::default();
        let mut queues = [first.sharing_file(), first];
        let bytes = |n: u64| vec![n as u8; n as usize % 300];
        for n in 0..10_000 {
            queues[n as usize % 2].push([n, !n], |out| out.extend(bytes(n))).unwrap();
        }
        for (start, queue) in (0..).zip(&queues) {
            assert!(queue.spans_chunks());
            let mut reader = queue.reader();
            for n in (start..10_000).step_by(2) {
                assert_eq!(reader.peek().unwrap(), Some([n, !n]));
                assert_eq!(reader.take().unwrap(), Some(([n, !n], &bytes(n)[..])));
            }
            assert_eq!(reader.take().unwrap(), None);
        }
    }
}
