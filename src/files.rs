//! Reading text as users save it, and the one way that files are written: whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::capture::trace;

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

/// Replaces the file at `path` with what `fill` writes, unless that fails. Makes its folder.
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
    path.parent().map_or(Ok(()), std::fs::create_dir_all).with_context(cannot)?;
    let mut file = AtomicWriteFile::open(path).with_context(cannot)?;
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

/// As [`write_with`], compressed if the name ends in `.zst`.
///
/// # Errors
/// As [`write_with`].
pub fn write_trace<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zst")) {
        return write_with(path, fill);
    }
    write_with(path, |file| {
        let mut encoder = trace::compressed(file)?;
        let value = fill(&mut encoder)?;
        encoder.finish().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(value)
    })
}

/// # Errors
/// If writing `output` would replace `input`.
pub fn ensure_distinct(input: &Path, output: &Path) -> Result<()> {
    let same =
        input.canonicalize().is_ok_and(|input| output.canonicalize().is_ok_and(|o| o == input));
    ensure!(
        !same,
        "{} is also the input, which would be lost; choose another name",
        output.display()
    );
    Ok(())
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
