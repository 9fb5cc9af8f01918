//! Finding captures, and naming them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::{Project, TRACES};
use crate::capture::source;
use crate::diff::verdict::{CaptureResult, Judgement};
use crate::support::text::listed;

/// Extensions that may be stacked, as in `town.pcap.zst`. Any other dot is part of the name.
const EXTENSIONS: [&str; 8] = ["jsonl", "json", "ndjson", "trace", "pcap", "pcapng", "cap", "log"];
const COMPRESSIONS: [&str; 2] = ["zst", "gz"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Capture {
    /// The file's name without extensions.
    pub name: String,
    pub path: PathBuf,
}

impl Capture {
    pub fn new(path: PathBuf) -> Self {
        let file = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let (mut name, mut kind_is_off) = (&*file, false);
        while let Some((stem, last)) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()) {
            let last = last.to_ascii_lowercase();
            let is_compression = COMPRESSIONS.contains(&last.as_str());
            if kind_is_off && !is_compression && !EXTENSIONS.contains(&last.as_str()) {
                break;
            }
            (name, kind_is_off) = (stem, kind_is_off || !is_compression);
        }
        Self { name: name.to_owned(), path }
    }

    /// Its entry in a report.
    pub fn result(&self, judgement: Judgement) -> CaptureResult {
        CaptureResult {
            name: self.name.clone(),
            path: self.path.display().to_string(),
            judgement,
            breaches: None,
            score: None,
        }
    }
}

/// The files named, and those in the folders and zip files named, at any depth and in order of
/// name. Captures that would share a name go by their paths.
///
/// # Errors
/// If a folder cannot be read or holds no capture.
pub fn expand(paths: &[PathBuf]) -> Result<Vec<Capture>> {
    let mut captures = Vec::new();
    for path in paths {
        if path.is_dir() {
            captures.extend(in_folder(path)?);
        } else {
            captures.extend(in_file(path.clone())?);
        }
    }
    let mut uses = BTreeMap::<String, usize>::new();
    captures.iter().for_each(|capture| *uses.entry(capture.name.clone()).or_default() += 1);
    for capture in captures.iter_mut().filter(|capture| uses[&capture.name] > 1) {
        capture.name = capture.path.display().to_string();
    }
    Ok(captures)
}

/// The file itself, unless it is a zip file.
fn in_file(path: PathBuf) -> Result<Vec<Capture>> {
    let inside = source::in_zip(&path).with_context(|| path.display().to_string())?;
    Ok(inside.unwrap_or(vec![path]).into_iter().map(Capture::new).collect())
}

fn in_folder(folder: &Path) -> Result<Vec<Capture>> {
    let wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !source::is_passed_over(&entry.file_name().to_string_lossy())
    };
    let mut captures = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(wanted) {
        let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
        if !entry.path().is_dir() {
            captures.extend(in_file(entry.into_path())?);
        } else if entry.depth() > 0 && entry.path_is_symlink() {
            bail!("{} is a link to a folder; link to the files instead", entry.path().display());
        }
    }
    ensure!(
        !captures.is_empty(),
        "{} holds no captures; put some there, or start from the corpus, which `init` writes with \
         --sample or --engine",
        folder.display()
    );
    Ok(captures)
}

impl Project {
    /// Every capture in `traces/`, in order of path.
    ///
    /// # Errors
    /// If there is none, or two would share a baseline.
    pub fn traces(&self) -> Result<Vec<Capture>> {
        let folder = self.root.join(TRACES);
        ensure!(
            folder.is_dir(),
            "there is no {} folder; run this inside a project, or make one with `floodmark init DIR`",
            folder.display()
        );
        let traces = in_folder(&folder)?;
        let mut paths = BTreeMap::new();
        for trace in &traces {
            // File names that differ only in case are one file on Windows.
            if let Some(other) = paths.insert(trace.name.to_lowercase(), &trace.path) {
                let (one, other) = (trace.path.display(), other.display());
                bail!(
                    "{other} and {one} would share the baseline {}.snap; rename one, or, if one \
                     was imported from the other, move the original out of {TRACES}/",
                    trace.name
                );
            }
        }
        Ok(traces)
    }
}

/// The traces that these names or file names mean; all of them for none.
///
/// # Errors
/// If a name means none.
pub fn select(traces: &[Capture], names: &[String]) -> Result<Vec<Capture>> {
    let means = |name: &String, trace: &Capture| {
        *name == trace.name || Path::new(name).file_name() == trace.path.file_name()
    };
    if let Some(unknown) = names.iter().find(|name| !traces.iter().any(|trace| means(name, trace)))
    {
        let known: Vec<_> = traces.iter().map(|trace| &trace.name).collect();
        bail!("no trace is named {unknown}; {TRACES}/ has {}", listed(&known, 8));
    }
    let wanted = |trace: &&Capture| names.is_empty() || names.iter().any(|name| means(name, trace));
    Ok(traces.iter().filter(wanted).cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_file_name_without_extensions() {
        for (file, name) in [
            ("traces/town.pcap", "town"),
            ("town.JSONL.zst", "town"),
            ("town.pcap.jsonl", "town"),
            ("town.txt.zst", "town"),
            ("shared.zip/town.pcapng.gz", "town"),
            ("pkt_2017.1.30.pcap", "pkt_2017.1.30"),
            ("town", "town"),
            ("-", "-"),
        ] {
            assert_eq!(Capture::new(file.into()).name, name);
        }
    }
}
