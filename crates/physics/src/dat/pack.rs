//! Packs: a world, or the part of it that some traces need, as one checksummed zstd frame.
//!
//! Inside the frame, with every number a little-endian `u32`:
//!
//! | Field | |
//! |---|---|
//! | `floodmark pack\r\n` | 16 bytes |
//! | Format version | 1 |
//! | Partial | 0 for a whole world, else 1 |
//! | For the portal file, then the cell file | a count and that many absent ids, a size and the data file |

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use zstd::zstd_safe;

use super::archive::DataFile;
use super::container::Header;
use super::error::ensure;
use super::folder::BOTH_NAMES;
use super::reader::{Parsed, Reader};
use super::{Archive, BadBytes, DataError, File, Iterations, RecordId, Result};

const MAGIC: &[u8; 16] = b"floodmark pack\r\n";
const VERSION: u32 = 1;
/// The most bytes that a pack may inflate to.
pub const MAX_SIZE: usize = 1 << 30;
const COMPRESSION_LEVEL: i32 = 9;

/// Packs the `wanted` records, or with `None` all that the archive knows. Wanted records that do
/// not exist are listed as absent. The same records give the same bytes.
pub fn write(archive: &Archive, wanted: Option<&BTreeSet<RecordId>>) -> Result<Vec<u8>> {
    let is_partial = wanted.is_some() || archive.is_partial();
    let mut content = MAGIC.to_vec();
    content.extend([VERSION, is_partial.into()].map(u32::to_le_bytes).as_flattened());
    for file in File::BOTH {
        let in_file = |ids: &BTreeSet<RecordId>| -> BTreeSet<u32> {
            ids.iter().filter(|id| id.file == file).map(|id| id.id).collect()
        };
        let mut ids = in_file(wanted.or(archive.known_absent()).unwrap_or(&BTreeSet::new()));
        let always = if wanted.is_some() { Iterations::ID..=Iterations::ID } else { 0..=u32::MAX };
        ids.extend(archive.ids(file, always)?);
        let (mut held, mut absent) = (Vec::new(), Vec::new());
        for id in ids {
            (if archive.contains(RecordId { file, id })? { &mut held } else { &mut absent })
                .push(id);
        }
        content.extend((absent.len() as u32).to_le_bytes());
        content.extend(absent.into_iter().flat_map(u32::to_le_bytes));
        let data_file = archive.rewrite(file, held)?;
        content.extend((data_file.len() as u32).to_le_bytes());
        content.extend(data_file);
        if content.len() > MAX_SIZE {
            return Err(DataError::Unwritable(format!(
                "the pack would hold more than its limit of {} MiB; use the data files themselves",
                MAX_SIZE >> 20
            )));
        }
    }
    compress(&content).map_err(|error| DataError::Unwritable(error.to_string()))
}

fn compress(content: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
    compressor.include_checksum(true)?;
    compressor.compress(content)
}

/// Opens a pack. Messages call it `name`.
pub fn read(bytes: &[u8], name: &str) -> Result<Archive> {
    let unpack = || {
        let content = inflate(bytes)?;
        Ok::<_, BadBytes>((Layout::parse(&content)?, Arc::new(content)))
    };
    let (layout, content) = unpack()
        .map_err(|why| DataError::Unusable(format!("cannot use {name} as a world: {why}")))?;
    let open = |file: File| {
        let name = format!("{} in {name}", file.name());
        DataFile::within(file, name, content.clone(), layout.files[file as usize].clone())
    };
    Ok(Archive::new([open(File::Portal)?, open(File::Cell)?], layout.absent))
}

fn inflate(bytes: &[u8]) -> Result<Vec<u8>, BadBytes> {
    let Ok(Some(size)) = zstd_safe::get_frame_content_size(bytes) else {
        ensure!(
            Header::parse(bytes).is_err(),
            "it is one data file; name the folder that holds {BOTH_NAMES}"
        );
        return Err(not_a_pack());
    };
    let mut content = Vec::new();
    ensure!(
        size <= MAX_SIZE as u64 && content.try_reserve_exact(size as usize).is_ok(),
        "it claims to hold {size} bytes, which is too many (the limit for a pack is {} MiB)",
        MAX_SIZE >> 20
    );
    zstd::bulk::Decompressor::new()
        .and_then(|mut decompressor| decompressor.decompress_to_buffer(bytes, &mut content))
        .map_err(damaged)?;
    Ok(content)
}

fn not_a_pack() -> BadBytes {
    BadBytes(format!(
        "it is not a pack; name a folder with {BOTH_NAMES}, or a file that `pack` wrote"
    ))
}

fn damaged(cause: impl std::fmt::Display) -> BadBytes {
    BadBytes(format!("it is cut off or damaged ({cause}); copy it again, or pack again"))
}

/// What an inflated pack holds, and where.
struct Layout {
    files: [Range<usize>; 2],
    absent: Option<BTreeSet<RecordId>>,
}

impl Layout {
    fn parse(content: &[u8]) -> Result<Self, BadBytes> {
        let mut reader = Reader::new(content);
        if reader.array() != Ok(MAGIC) {
            return Err(not_a_pack());
        }
        match reader.u32().map_err(damaged)? {
            VERSION => Self::read(&mut reader).map_err(damaged),
            other => Err(BadBytes(format!(
                "it is a pack of format {other}, and this floodmark reads format {VERSION}; \
                 update floodmark, or pack again"
            ))),
        }
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        let is_partial = reader.u32()? != 0;
        let mut absent = BTreeSet::new();
        let mut part = |file| {
            let ids = reader.chunk_list()?.iter().copied().map(u32::from_le_bytes);
            absent.extend(ids.map(|id| RecordId { file, id }));
            let size = reader.chunk_list::<1>()?.len();
            Ok(reader.offset() - size..reader.offset())
        };
        let files = [part(File::Portal)?, part(File::Cell)?];
        reader.finish()?;
        Ok(Self { files, absent: is_partial.then_some(absent) })
    }
}
