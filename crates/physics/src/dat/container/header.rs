//! A data file's header, and telling the kinds of file apart by it.

use crate::dat::error::ensure;
use crate::dat::reader::word;
use crate::dat::{BadBytes, File};

pub(super) const START: usize = 0x140;
pub(super) const END: usize = 0x190;
pub(super) const MAGIC: u32 = 0x5442;

/// Why files from before June 2005 are refused.
pub(in crate::dat) const TOO_OLD: &str = "from before Throne of Destiny (June 2005), and those \
    files have another layout; use client_portal.dat and client_cell_1.dat from a later client";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Header {
    pub file: File,
    /// The four bytes of the link included.
    pub block_size: u32,
    pub file_size: u32,
    /// The offset of the directory's root node.
    pub root: u32,
}

impl Header {
    /// Reads the header from the start of a file, and refuses all but the portal and cell files.
    pub fn parse(bytes: &[u8]) -> Result<Self, BadBytes> {
        let has_magic = |offset| bytes.len() >= END && word(bytes, offset) == MAGIC;
        // In a later file the older header's offset lies in the journal, so it is tested second.
        ensure!(has_magic(START) || !has_magic(0x12C), "it is {TOO_OLD}");
        ensure!(
            has_magic(START),
            "it is not one of the game's data files; copy it again from the game's folder"
        );
        let [block_size, file_size, data_set, subset, root] =
            [0x144, 0x148, 0x14C, 0x150, 0x160].map(|offset| word(bytes, offset));
        let unwanted = |kind: &str| {
            Err(BadBytes(format!(
                "it is {kind}; use client_portal.dat and client_cell_1.dat as the game named them"
            )))
        };
        let file = match (data_set, &subset.to_le_bytes()) {
            (1, [0, 0, 0, 0]) => File::Portal,
            (2, _) => File::Cell,
            (1, b"HiFi") => return unwanted("client_highres.dat, which holds only textures"),
            (3, _) => return unwanted("a language file, such as client_local_English.dat"),
            _ => return unwanted(&format!("a data file of unknown kind (data set {data_set})")),
        };
        ensure!(
            (8..=65_536).contains(&block_size),
            "its header is damaged (a block size of {block_size}); copy it again from the game's folder"
        );
        Ok(Self { file, block_size, file_size, root })
    }
}
