//! A new project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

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
const BUILD: &str = r#"
# What `check` and `accept` run. With no build and no [engine], a capture that holds results is
# judged by them. Otherwise none of your code runs: a rule set is floodmark's imitation of a build.
# build = "retail"
"#;
const ENGINE: &str = r#"
# Your engine, which `check` and `accept` build and run. The commands run in this file's folder,
# with no shell.
[engine]
build = ["dotnet", "build", "-c", "Release", "tools/Adapter"]
run = ["dotnet", "tools/Adapter/bin/Release/Adapter.dll"]
# Copied from the working tree for `git:REV` and `bisect`, so that older commits have the adapter.
overlay = ["tools/Adapter"]
"#;

macro_rules! own_files {
    ($($path:literal),*) => {
        [$(($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)))),*]
    };
}

const ADAPTER: [(&str, &str); 4] = own_files![
    "tools/Adapter/.gitignore",
    "tools/Adapter/Adapter.csproj",
    "tools/Adapter/Program.cs",
    "tools/StandIn/LandCellEngine.cs"
];
const ATTRIBUTES: &str = "\
*.snap text eol=lf
*.pcap binary
*.pcapng binary
*.pack binary
*.gz binary
*.zip binary
*.zst binary
";

/// What a new project starts with. Each has all that the one before it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Template {
    Empty,
    /// floodmark's own corpus, on the sample world.
    Sample,
    /// An `[engine]`, and the adapter that it builds.
    Engine,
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
    let (sample, engine) = (template >= Template::Sample, template == Template::Engine);
    let make = |path: &Path| {
        fs::create_dir_all(path).with_context(|| format!("cannot make {}", path.display()))
    };
    make(folder)?;
    let (workflow, steps) = workflow::of(folder, engine, origin)?;
    let config = [
        if sample { SAMPLE_WORLD } else { OWN_WORLD },
        TOLERANCE,
        if engine { ENGINE } else { BUILD },
    ]
    .concat();
    let mut contents = vec![
        (workflow.clone(), steps.as_bytes()),
        (folder.join(CONFIG), config.as_bytes()),
        (folder.join(".gitattributes"), ATTRIBUTES.as_bytes()),
    ];
    if engine {
        contents.extend(ADAPTER.map(|(path, text)| (folder.join(path), text.as_bytes())));
    }
    for (name, embedded) in [(TRACES, &SAMPLE_TRACES), (SNAPSHOTS, &SAMPLE_SNAPSHOTS)] {
        let path = folder.join(name);
        make(&path)?;
        // insta leaves `.snap.new` files beside the baselines while a test fails.
        let is_corpus = |file: &&include_dir::File| file.path().extension() != Some("new".as_ref());
        let corpus = embedded.files().filter(|file| sample && is_corpus(file));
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
