//! Where a capture comes from: a file, a path into a zip file, or standard input.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::zip::{Zip, is_zip};
use crate::support::text::{argument, grouped};

/// What lies about in folders and is no capture.
const OTHER_ENDINGS: [&str; 7] =
    [".md", ".toml", ".snap", ".snap.new", "~", "thumbs.db", "desktop.ini"];

type Bytes = Box<dyn Read + Send>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// It may lead into a zip file, or be one that holds one capture.
    File(PathBuf),
    Stdin,
}

impl Source {
    pub(super) fn open(&self) -> Result<Bytes> {
        let Self::File(path) = self else { return Ok(Box::new(io::stdin())) };
        let mut bytes = open(path)?;
        for earlier in self.rotated() {
            bytes = Box::new(open(&earlier)?.chain(bytes));
        }
        Ok(bytes)
    }

    /// The earlier parts of the log that OpenAC's launcher keeps, newest first.
    fn rotated(&self) -> Vec<PathBuf> {
        match self {
            Self::File(path) if path.ends_with("client.log") => (1..)
                .map(|number| path.with_added_extension(format!("{number}")))
                .take_while(|earlier| size(earlier).is_some())
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A remark, if more files are read than the one named.
    pub fn rotation(&self) -> Option<String> {
        let files = Some(self.rotated().len()).filter(|&files| files > 0)?;
        Some(format!("Read with the parts rotated out of it, from client.log.{files} on."))
    }
}

impl<P: AsRef<Path>> From<P> for Source {
    /// `-` is standard input.
    fn from(path: P) -> Self {
        let path = path.as_ref();
        if path == Path::new("-") { Self::Stdin } else { Self::File(path.to_owned()) }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
        }
    }
}

/// The file on the disk: the zip file that `path` leads into, or else `path` itself.
pub fn file_of(path: &Path) -> &Path {
    zip_around(path).map_or(path, |(zip, _)| zip)
}

/// How many bytes reading the capture takes in, if it is a file or is in a zip file.
pub fn size(path: &Path) -> Option<u64> {
    match zip_around(path) {
        Some((file, inner)) => {
            let zip = Zip::open(file).ok()?;
            zip.size(&only_capture(&zip, file, inner).ok()?)
        }
        None => path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()),
    }
}

/// Whether a file or folder of this name is left out when its folder is taken for captures.
pub fn is_passed_over(name: &str) -> bool {
    let name = name.to_lowercase();
    name.starts_with('.') || OTHER_ENDINGS.iter().any(|end| name.ends_with(end))
}

/// The captures at or below a path that is a zip file or leads into one, in order of name. `None`
/// for any other path.
///
/// # Errors
/// If the zip file cannot be read, is past a limit, or has no capture there.
pub fn in_zip(path: &Path) -> Result<Option<Vec<PathBuf>>> {
    let Some((file, inner)) = zip_around(path) else { return Ok(None) };
    let found = captures(&Zip::open(file)?, inner)?;
    Ok(Some(found.into_iter().map(|name| file.join(name)).collect()))
}

fn open(path: &Path) -> Result<Bytes> {
    ensure!(!path.is_dir(), "this is a folder; name a capture inside it");
    let Some((file, inner)) = zip_around(path) else {
        return Ok(Box::new(File::open(path).context("cannot open the file; check its path")?));
    };
    let zip = Zip::open(file)?;
    let name = only_capture(&zip, file, inner)?;
    Ok(Box::new(zip.into_entry(&name)?))
}

/// The zip file on a path, and the rest of the path.
fn zip_around(path: &Path) -> Option<(&Path, &Path)> {
    let file = path.ancestors().find(|above| above.exists()).filter(|file| is_zip(file))?;
    Some((file, path.strip_prefix(file).ok()?))
}

fn captures(zip: &Zip, inner: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |name: &&Path| {
        let below = name.strip_prefix(inner);
        below.is_ok_and(|rest| !rest.iter().any(|part| is_passed_over(&part.to_string_lossy())))
    };
    let found: Vec<_> = zip.names().filter(is_wanted).map(Path::to_owned).collect();
    match &found[..] {
        [] if inner.as_os_str().is_empty() => bail!("this zip file holds no captures"),
        [] => bail!("the zip file has no such capture; check the path"),
        _ => Ok(found),
    }
}

fn only_capture(zip: &Zip, file: &Path, inner: &Path) -> Result<PathBuf> {
    let mut found = captures(zip, inner)?;
    ensure!(
        found.len() == 1,
        "this holds {} captures; name one of them, such as {}",
        grouped(found.len() as u64),
        argument(&file.join(&found[0]).display().to_string())
    );
    Ok(found.remove(0))
}

/// What messages call the capture at a path.
pub fn name(path: &Path) -> String {
    Source::from(path).to_string()
}
