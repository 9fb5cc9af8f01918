//! A zip file's entries, read where they are. Nothing is extracted.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use self_cell::{MutBorrow, self_cell};
use zip::read::{ZipArchiveMetadata, ZipFile, ZipReadOptions};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::kind;
use super::limits::{self, MAX_ZIP_DIRECTORY_BYTES, MAX_ZIP_ENTRIES};
use crate::support::text::{grouped, quoted};

const UNPACK_IT: &str = "unpack it yourself, and give the captures";

/// Goes by content. A pipe is never looked into, since that would take its first bytes.
pub(super) fn is_zip(path: &Path) -> bool {
    let mut head = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok()
        && kind::is_zip(&head)
}

pub(super) struct Zip {
    file: File,
    directory: Arc<ZipArchiveMetadata>,
    /// The index of each entry that is not a folder.
    entries: BTreeMap<PathBuf, usize>,
}

impl Zip {
    /// Reads the directory, and holds it to the limits before anything is unpacked.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).context("cannot open the file; check its path")?;
        let mut metered = Metered { file: BufReader::new(&file), left: MAX_ZIP_DIRECTORY_BYTES };
        let directory = ZipArchive::new(&mut metered).map(|archive| archive.metadata());
        ensure!(
            metered.left > 0,
            "the zip file's directory is over the limit of {} MiB; {UNPACK_IT}",
            MAX_ZIP_DIRECTORY_BYTES >> 20
        );
        let directory = directory.map_err(damaged)?;
        ensure!(
            directory.len() <= MAX_ZIP_ENTRIES,
            "the zip file has more than the limit of {} entries; {UNPACK_IT}",
            grouped(MAX_ZIP_ENTRIES as u64)
        );

        let (mut entries, mut unpacked) = (BTreeMap::new(), 0_u64);
        let mut has_twins = directory.has_duplicate_names();
        for index in 0..directory.len() {
            let entry = directory.entry(index).map_err(damaged)?;
            let name = inner_path(&entry.name().map_err(damaged)?)?;
            unpacked = unpacked.saturating_add(entry.size());
            has_twins |= !entry.is_dir() && entries.insert(name, index).is_some();
        }
        ensure!(!has_twins, "the zip file has two entries of one name; {UNPACK_IT}");
        // The sum also catches entries that share their bytes. Reading holds each to its size.
        limits::check_expansion(file.metadata()?.len(), unpacked)?;
        Ok(Self { file, directory, entries })
    }

    /// In order.
    pub(super) fn names(&self) -> impl Iterator<Item = &Path> {
        self.entries.keys().map(PathBuf::as_path)
    }

    pub(super) fn size(&self, name: &Path) -> Option<u64> {
        Some(self.directory.entry(*self.entries.get(name)?).ok()?.size())
    }

    /// The content of one of [`Self::names`].
    pub(super) fn into_entry(self, name: &Path) -> Result<ZipMember> {
        let index = self.entries[name];
        ZipMember::try_new((self.directory, MutBorrow::new(self.file)), |(directory, file)| {
            let entry = directory.entry(index).map_err(damaged)?;
            ensure!(!entry.encrypted(), "this entry of the zip file is encrypted; {UNPACK_IT}");
            ensure!(!entry.is_symlink(), "this entry of the zip file is a link; {UNPACK_IT}");
            let known = [
                CompressionMethod::Stored,
                CompressionMethod::Deflated,
                CompressionMethod::Deflate64,
            ];
            ensure!(
                known.contains(&entry.compression()),
                "this entry of the zip file is not compressed with Deflate; {UNPACK_IT}"
            );
            entry.with_reader(file.borrow_mut(), ZipReadOptions::new()).map_err(damaged)
        })
    }
}

/// An entry's name becomes part of a path, which must stay below the zip file.
fn inner_path(name: &str) -> Result<PathBuf> {
    // Some Windows programs write backslashes.
    let parts = || name.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let has_drive = |part: &str| part.as_bytes().get(1) == Some(&b':');
    ensure!(
        !name.starts_with(['/', '\\']) && !parts().any(|part| part == ".." || has_drive(part)),
        "the entry {} leads out of the zip file; ask for a sound copy",
        quoted(&name.chars().take(100).collect::<String>())
    );
    Ok(parts().collect())
}

fn damaged(error: ZipError) -> anyhow::Error {
    anyhow!("the zip file is cut off or damaged ({error}); copy it again")
}

type Content<'a> = ZipFile<'a, File>;

self_cell!(
    /// Owns the file that the library's reader borrows.
    pub(super) struct ZipMember {
        owner: (Arc<ZipArchiveMetadata>, MutBorrow<File>),
        #[not_covariant]
        dependent: Content,
    }
);

impl Read for ZipMember {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.with_dependent_mut(|_, content| content.read(buffer))
            .map_err(|error| io::Error::other(damaged(error.into()).to_string()))
    }
}

/// Ends early, since the library reads a whole directory into memory before it tells its length.
struct Metered<R> {
    file: R,
    left: u64,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.by_ref().take(self.left).read(buffer)?;
        self.left -= count as u64;
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}
