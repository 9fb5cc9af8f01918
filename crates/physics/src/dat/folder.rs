//! Data files on disk.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use memmap2::Mmap;

use super::archive::DataFile;
use super::container::TOO_OLD;
use super::{DataError, File, Result};

pub const BOTH_NAMES: &str = "client_portal.dat and client_cell_1.dat";

pub fn open(folder: &Path) -> Result<[DataFile; 2]> {
    let names = names_in(folder)?;
    let open = |file: File| {
        let Some(name) = find(&names, file.name()) else {
            let (folder, wanted) = (folder.display(), file.name());
            let old = find(&names, "portal.dat").or(find(&names, "cell.dat"));
            return Err(DataError::Unusable(match old {
                Some(old) => {
                    format!("{folder} has no {wanted}: its {} is {TOO_OLD}", old.display())
                }
                None => {
                    format!("{folder} has no {wanted}; name the folder that holds {BOTH_NAMES}")
                }
            }));
        };
        let path = folder.join(name);
        DataFile::new(file, path.display().to_string(), map(&path).map_err(failed("open", &path))?)
    };
    Ok([open(File::Portal)?, open(File::Cell)?])
}

pub fn map(path: &Path) -> io::Result<Mmap> {
    // Opening a pipe would wait for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    // SAFETY: the map is only read, and every offset is checked. Like any reader of a mapped
    // file, this relies on no other program changing the file in place meanwhile.
    unsafe { Mmap::map(&fs::File::open(path)?) }
}

pub(super) fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> DataError {
    move |source| DataError::Io { attempt: format!("cannot {verb} {}", path.display()), source }
}

/// The name that a folder has for one of the two files, which may be in any letter case.
pub fn name_in(folder: &Path, file: File) -> Result<Option<OsString>> {
    Ok(find(&names_in(folder)?, file.name()).cloned())
}

fn names_in(folder: &Path) -> Result<Vec<OsString>> {
    let list =
        || fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<_>>();
    list().map_err(failed("list", folder))
}

/// Of names that differ only in case, the greatest: the one in lower case, if it is there.
fn find<'a>(names: &'a [OsString], wanted: &str) -> Option<&'a OsString> {
    names.iter().filter(|name| name.eq_ignore_ascii_case(wanted)).max()
}
