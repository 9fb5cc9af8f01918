//! A new project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::adapter::{Adapter, Language};
use super::privacy::{self, ROOT_IGNORED, SAMPLE_ALLOWED, TRACES_IGNORED};
use super::workflow::{self, Origin};
use super::{CONFIG, SNAPSHOTS, TRACES};
use crate::support::files;

pub(super) static SAMPLE_TRACES: Dir = include_dir!("$CARGO_MANIFEST_DIR/traces");
static SAMPLE_SNAPSHOTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/snapshots");

const OWN_WORLD: &str = r#"# The folder with client_portal.dat and client_cell_1.dat, or a pack, from this file's folder.
# Use forward slashes, on Windows too. Without this line, FLOODMARK_WORLD is used.
# world = "C:/Turbine/Asheron's Call"
"#;
const SAMPLE_WORLD: &str = r#"# The synthetic world inside floodmark. Captures of the real game need the real data files.
world = "sample"
"#;
const TOLERANCE: &str = "
# How far apart two lengths may be, in metres, before `check` calls it drift. 0 is exact.
# tolerance = 0.001
";
const REFERENCE: &str = r#"
# Baselines are also the list of known differences from this rule set. `check` gives a score, and
# `accept` takes no loss of agreement without `--worse`.
reference = "retail"
"#;
const BUILD: &str = r#"
# What `check` and `accept` run. With no build and no [engine], a capture that holds results is
# judged by them. Otherwise none of your code runs: a rule set is floodmark's imitation of a build.
# build = "retail"
"#;
const ATTRIBUTES: &str = "\
*.snap text eol=lf
*.pcap binary
*.pcapng binary
*.pack binary
*.gz binary
*.zip binary
*.zst binary
";

/// What a new project starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Template {
    Empty,
    /// floodmark's own corpus, on the sample world.
    Sample,
    /// That corpus with no baselines, so that the first `accept` records the engine as it is. It
    /// has an `[engine]`, and the adapter that this builds.
    Engine(Language),
}

/// What became of a file of the new project.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Written,
    /// It was there already, and is left as it was.
    Kept,
    /// It is a `.gitignore` that was there already, and has gained lines at its end.
    Extended,
}

pub struct Created {
    pub files: Vec<(PathBuf, Fate)>,
    /// One of the files.
    pub workflow: PathBuf,
}

/// Makes a project in `folder`.
///
/// # Errors
/// If a file or folder cannot be written.
pub fn create(folder: &Path, template: Template, origin: Origin) -> Result<Created> {
    let sample = template != Template::Empty;
    let adapter = match template {
        Template::Engine(language) => Some(language.adapter()),
        Template::Empty | Template::Sample => None,
    };
    let make = |path: &Path| {
        fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))
    };
    make(folder)?;
    let (workflow, steps) = workflow::of(folder, adapter, origin)?;
    let config = [
        if sample { SAMPLE_WORLD } else { OWN_WORLD },
        TOLERANCE,
        if adapter.is_some() { REFERENCE } else { "" },
        &adapter.map_or(BUILD.to_owned(), Adapter::settings),
    ]
    .concat();
    let mut contents = vec![
        (workflow.clone(), steps.as_bytes()),
        (folder.join(CONFIG), config.as_bytes()),
        (folder.join(".gitattributes"), ATTRIBUTES.as_bytes()),
    ];
    let sources = adapter.iter().flat_map(|adapter| adapter.files);
    contents.extend(sources.map(|(path, text)| (folder.join(path), text.as_bytes())));
    for (name, embedded, is_wanted) in [
        (TRACES, &SAMPLE_TRACES, sample),
        (SNAPSHOTS, &SAMPLE_SNAPSHOTS, template == Template::Sample),
    ] {
        let path = folder.join(name);
        make(&path)?;
        // insta leaves `.snap.new` files beside the baselines while a test fails.
        let is_corpus = |file: &&include_dir::File| file.path().extension() != Some("new".as_ref());
        let corpus = embedded.files().filter(|file| is_wanted && is_corpus(file));
        contents.extend(corpus.map(|file| (path.join(file.path()), file.contents())));
    }
    let mut files: Vec<_> =
        contents.into_iter().map(|(path, bytes)| write_new(path, bytes)).collect::<Result<_>>()?;

    // By content, since a capture of the user's may have had that name first.
    let has_sample = privacy::is_the_samples(&folder.join(TRACES).join("session.pcap"));
    let in_traces = [TRACES_IGNORED, if has_sample { SAMPLE_ALLOWED } else { "" }].concat();
    files.push(ignore(folder, ROOT_IGNORED)?);
    files.push(ignore(&folder.join(TRACES), &in_traces)?);
    Ok(Created { files, workflow })
}

fn write_new(path: PathBuf, bytes: &[u8]) -> Result<(PathBuf, Fate)> {
    if path.symlink_metadata().is_ok() {
        return Ok((path, Fate::Kept));
    }
    files::write(&path, bytes)?;
    Ok((path, Fate::Written))
}

/// Adds to the folder's `.gitignore`, since most repositories have one and the lines guard a password.
fn ignore(folder: &Path, lines: &str) -> Result<(PathBuf, Fate)> {
    let path = folder.join(".gitignore");
    if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
        return write_new(path, lines.as_bytes());
    }
    let old = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    if String::from_utf8_lossy(&old).lines().any(|line| Some(line) == lines.lines().next()) {
        return Ok((path, Fate::Kept));
    }
    files::write(&path, &[&old[..], b"\n", lines.as_bytes()].concat())?;
    Ok((path, Fate::Extended))
}
