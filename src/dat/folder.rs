//! Data files on disk.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use memmap2::Mmap;

use super::File;
use super::archive::DataFile;
use super::container::TOO_OLD;

pub const BOTH_NAMES: &str = "client_portal.dat and client_cell_1.dat";

pub fn open(folder: &Path) -> Result<[DataFile; 2]> {
    let names = names_in(folder)?;
    let open = |file: File| {
        let Some(name) = find(&names, file.name()) else {
            let (folder, wanted) = (folder.display(), file.name());
            if let Some(old) = find(&names, "portal.dat").or(find(&names, "cell.dat")) {
                bail!("{folder} has no {wanted}: its {} is {TOO_OLD}", old.display());
            }
            bail!("{folder} has no {wanted}; name the folder that holds {BOTH_NAMES}");
        };
        let path = folder.join(name);
        DataFile::new(file, path.display().to_string(), map(&path)?)
    };
    Ok([open(File::Portal)?, open(File::Cell)?])
}

pub fn map(path: &Path) -> Result<Mmap> {
    let map = || {
        // Opening a pipe would wait for a writer.
        ensure!(fs::metadata(path)?.is_file(), "it is not an ordinary file");
        // SAFETY: the map is only read, and every offset is checked. Like any reader of a mapped
        // file, this relies on no other program changing the file in place meanwhile.
        Ok(unsafe { Mmap::map(&fs::File::open(path)?) }?)
    };
    map().with_context(|| format!("cannot open {}", path.display()))
}

/// Writes the portal file and the cell file.
pub fn write(folder: &Path, contents: [Vec<u8>; 2]) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let names = names_in(folder)?;
    let mut missing = Vec::new();
    for (file, content) in File::BOTH.into_iter().zip(contents) {
        match find(&names, file.name()) {
            // It could be the user's only copy of the game's own file.
            Some(name) => ensure!(
                *map(&folder.join(name))? == content,
                "{} already has {}, with other content; remove it, or name another folder",
                folder.display(),
                name.display()
            ),
            None => missing.push((folder.join(file.name()), content)),
        }
    }
    missing.iter().try_for_each(|(path, content)| crate::files::write(path, content))
}

fn names_in(folder: &Path) -> Result<Vec<OsString>> {
    let list =
        || fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>();
    list().with_context(|| format!("cannot list {}", folder.display()))
}

/// Of names that differ only in case, the greatest: the one in lower case, if it is there.
fn find<'a>(names: &'a [OsString], wanted: &str) -> Option<&'a OsString> {
    names.iter().filter(|name| name.eq_ignore_ascii_case(wanted)).max()
}
