//! The record that lists the patches applied to a file.

use crate::dat::reader::{Parsed, Reader};

/// A file's set of patches. It does not identify content: an edited file may keep its set.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Iterations {
    /// What is known as the file's iteration.
    pub count: u32,
    /// Each run's first iteration and length. More than one marks an unfinished patch.
    pub runs: Vec<(u32, u32)>,
}

impl Iterations {
    /// Its id in every file. Unlike other records, it does not start with it.
    pub const ID: u32 = 0xFFFF_0001;

    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut reader = Reader::new(bytes);
        let count = reader.u32()?;
        let (mut runs, mut left) = (Vec::new(), count);
        while left > 0 {
            let (first, length) = match reader.i32()? {
                run @ ..0 => (reader.u32()?, run.unsigned_abs()),
                single => (single.unsigned_abs(), 1),
            };
            runs.push((first, length));
            left = left.saturating_sub(length);
        }
        reader.finish()?;
        Ok(Self { count, runs })
    }
}
