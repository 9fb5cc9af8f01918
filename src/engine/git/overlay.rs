//! Files of the working tree that replace a revision's own.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::hash::{Hash, Hasher};
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::Repository;

const MOST_BYTES: u64 = 256 << 20;

/// Read once, so that what is hashed is what is built. Paths start from the repository's top.
#[derive(Default, Hash)]
pub struct Overlay {
    roots: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Content>,
    bytes: u64,
}

struct Content {
    bytes: Vec<u8>,
    permissions: Permissions,
    modified: SystemTime,
}

impl Hash for Content {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.bytes.hash(hasher);
        #[cfg(unix)]
        std::os::unix::fs::PermissionsExt::mode(&self.permissions).hash(hasher);
    }
}

impl Overlay {
    /// `paths` start from `prefix`.
    pub fn read(repository: &Repository, prefix: &Path, paths: &[PathBuf]) -> Result<Self> {
        let mut overlay = Self::default();
        for path in paths {
            let added = from_top(&prefix.join(path)).and_then(|root| overlay.add(repository, root));
            added.with_context(|| format!("`overlay` in [engine] names {}", path.display()))?;
        }
        Ok(overlay)
    }

    /// Leaves out what git ignores, which is where the working tree's binaries are, unless git
    /// ignores all of `root`.
    fn add(&mut self, repository: &Repository, root: PathBuf) -> Result<()> {
        let top = repository.top();
        ensure!(top.join(&root).exists(), "the working tree has no such file or folder");
        let mut listed = repository.files(&root)?;
        if listed.is_empty() {
            listed.push(root.clone());
        }
        for path in listed.iter().map(|path| top.join(path)).filter(|path| path.exists()) {
            let walk = WalkDir::new(path).follow_links(true).into_iter();
            for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
                let entry = entry?;
                let metadata = fs::metadata(entry.path())?;
                if metadata.is_file() {
                    self.bytes += metadata.len();
                    ensure!(self.bytes <= MOST_BYTES, "it is over 256 MiB; name only the adapter");
                    let (permissions, modified) = (metadata.permissions(), metadata.modified()?);
                    let content = Content { bytes: fs::read(entry.path())?, permissions, modified };
                    self.files.insert(entry.path().strip_prefix(top)?.to_owned(), content);
                }
            }
        }
        self.roots.push(root);
        Ok(())
    }

    pub fn apply(&self, checkout: &Path) -> Result<()> {
        for root in &self.roots {
            let mut above = root.ancestors().skip(1).map(|folder| checkout.join(folder));
            ensure!(
                !above.any(|folder| folder.is_symlink()),
                "the overlay {} lies behind a link, which may lead out of the checkout",
                root.display()
            );
            let own = checkout.join(root);
            match own.symlink_metadata() {
                Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(own)?,
                Ok(_) => fs::remove_file(own)?,
                Err(_) => {}
            }
        }
        for (path, content) in &self.files {
            let path = checkout.join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = fs::File::create(path)?;
            file.write_all(&content.bytes)?;
            // A binary that came along must look older than the revision's sources, and be remade.
            file.set_modified(content.modified)?;
            file.set_permissions(content.permissions.clone())?;
        }
        Ok(())
    }
}

/// The same path without `.` and `..`.
fn from_top(path: &Path) -> Result<PathBuf> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::CurDir => {}
            Component::ParentDir if plain.pop() => {}
            _ => bail!("give a path inside the repository, from the folder of floodmark.toml"),
        }
    }
    ensure!(
        plain.file_name().is_some(),
        "that is the whole repository, so every revision would be the same; name only the adapter"
    );
    Ok(plain)
}
