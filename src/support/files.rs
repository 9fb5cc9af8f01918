//! Reading text as users save it, and the one way that files are written: whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Text as UTF-8, whether it was saved so or as UTF-16, without its byte order mark.
pub fn decoded<R: Read>(bytes: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// A text file, [`decoded`].
///
/// # Errors
/// If it cannot be opened.
pub fn open_text(path: &Path) -> Result<impl Read + use<>> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(decoded(file))
}

/// Replaces the file at `path` with what `fill` writes, unless that fails. Makes its folder. Of a
/// symbolic link, it is the file behind it that is replaced.
///
/// # Errors
/// Those of `fill` as they are, and those of the file system with the path.
pub fn write_with<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let cannot = || format!("cannot write {}", path.display());
    let buffered = |file: &mut dyn Write| {
        let mut writer = BufWriter::with_capacity(1 << 16, file);
        let value = fill(&mut writer)?;
        writer.flush().with_context(cannot)?;
        Ok(value)
    };
    // A device or a pipe, such as /dev/null, must not be replaced by a file.
    if path.exists() && !path.is_file() {
        return buffered(&mut File::create(path).with_context(cannot)?);
    }
    let target = behind_links(path);
    ensure!(!target.is_symlink(), "{}: its links go round in a circle", cannot());
    target.parent().map_or(Ok(()), std::fs::create_dir_all).with_context(cannot)?;
    let mut file = AtomicWriteFile::open(target).with_context(cannot)?;
    let value = buffered(&mut file)?;
    file.commit().with_context(cannot)?;
    Ok(value)
}

/// Replaces the file at `path` with these bytes.
///
/// # Errors
/// Those of the file system, with the path.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let cannot = || format!("cannot write {}", path.display());
    write_with(path, |file| file.write_all(bytes).with_context(cannot))
}

/// Where a chain of symbolic links ends, whether or not there is a file.
fn behind_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("town.snap");
        write(&path, b"old").unwrap();
        let failed: Result<()> = write_with(&path, |file| {
            file.write_all(&vec![0; 1 << 20])?;
            anyhow::bail!("interrupted")
        });
        assert!(failed.is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
