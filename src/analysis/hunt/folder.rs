//! The folder that a hunt keeps its traces in. It is brought up to date whenever more is known, so
//! an interrupt loses nothing, and it never replaces a file that this hunt did not write.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use floodmark_physics::event::Event;

use super::case::write_trace;
use crate::support::files;

pub struct Folder {
    path: PathBuf,
    written: BTreeSet<PathBuf>,
}

impl Folder {
    /// # Errors
    /// If a file is in the way, which is better known before the hunt than after.
    pub fn new(path: &Path) -> Result<Self> {
        let nearest = path.ancestors().find(|folder| folder.exists());
        if let Some(file) = nearest.filter(|nearest| !nearest.is_dir()) {
            anyhow::bail!("{} is a file; name a folder with -o", file.display());
        }
        Ok(Self { path: path.to_owned(), written: BTreeSet::new() })
    }

    /// Makes these the hunt's traces, and gives their paths. A name that is taken gets a number.
    pub fn hold(&mut self, traces: &[(String, &[Event])]) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for (name, events) in traces {
            let mut text = Vec::new();
            write_trace(events, &mut text)?;
            let is_same = |path: &PathBuf| fs::read(path).is_ok_and(|old| old == text);
            let is_free =
                |path: &PathBuf| self.written.contains(path) || path.symlink_metadata().is_err();
            let names =
                std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
            let mut choices = names.map(|name| self.path.join(name + ".jsonl"));
            let path =
                choices.find(|path| !paths.contains(path) && (is_free(path) || is_same(path)));
            let path = path.expect("numbers do not run out");
            if !is_same(&path) {
                fs::create_dir_all(&self.path)
                    .with_context(|| format!("cannot make {}", self.path.display()))?;
                files::write(&path, &text)?;
                self.written.insert(path.clone());
            }
            paths.push(path);
        }
        for stale in self.written.extract_if(.., |path| !paths.contains(path)) {
            fs::remove_file(&stale)
                .with_context(|| format!("cannot remove {}", stale.display()))?;
        }
        Ok(paths)
    }
}
