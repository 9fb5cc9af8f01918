//! A new project.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use super::{CONFIG, SNAPSHOTS, TRACES};
use crate::files;

static SAMPLE_TRACES: Dir = include_dir!("$CARGO_MANIFEST_DIR/traces");
static SAMPLE_SNAPSHOTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/snapshots");

const OWN_WORLD: &str = r#"# The folder with client_portal.dat and client_cell_1.dat, or a pack, from this file's folder.
# Use forward slashes, on Windows too. Without this line, FLOODMARK_WORLD is used.
# world = "C:/Turbine/Asheron's Call"
"#;
const SAMPLE_WORLD: &str = r#"# The synthetic world inside floodmark. Captures of the real game need the real data files.
world = "sample"
"#;
/// floodmark's own `floodmark.toml`, whose excuses go with its corpus.
const SAMPLE_CONFIG: &str = include_str!("../../floodmark.toml");
const BUILD: &str = r#"
# What `check` and `accept` run.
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

/// A file of the new project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Created {
    pub path: PathBuf,
    /// It was there already, and is left as it was.
    pub kept: bool,
}

/// The lines that end in `# engine` are only for a project that builds the C# adapter.
fn workflow(has_engine: bool) -> String {
    let lines = include_str!("workflow.yml").lines().filter_map(|line| {
        match line.strip_suffix(" # engine") {
            Some(line) => has_engine.then_some(line),
            None => Some(line),
        }
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Makes a project in `folder`.
///
/// # Errors
/// If a file or folder cannot be written.
pub fn create(folder: &Path, template: Template) -> Result<Vec<Created>> {
    let (sample, engine) = (template >= Template::Sample, template == Template::Engine);
    let excuses = SAMPLE_CONFIG.split_once('\n').filter(|_| sample).map_or("", |(_, rest)| rest);
    let config = [
        if sample { SAMPLE_WORLD } else { OWN_WORLD },
        if engine { ENGINE } else { BUILD },
        excuses,
    ]
    .concat();
    let workflow = workflow(engine);
    let mut contents = vec![
        (folder.join(".github/workflows/floodmark.yml"), workflow.as_bytes()),
        (folder.join(CONFIG), config.as_bytes()),
        (folder.join(".gitattributes"), ATTRIBUTES.as_bytes()),
    ];
    if engine {
        contents.extend(ADAPTER.map(|(path, text)| (folder.join(path), text.as_bytes())));
    }
    for (name, embedded) in [(TRACES, &SAMPLE_TRACES), (SNAPSHOTS, &SAMPLE_SNAPSHOTS)] {
        let path = folder.join(name);
        fs::create_dir_all(&path).with_context(|| format!("cannot make {}", path.display()))?;
        // insta leaves `.snap.new` files beside the baselines while a test fails.
        let is_corpus = |file: &&include_dir::File| file.path().extension() != Some("new".as_ref());
        let corpus = embedded.files().filter(|file| sample && is_corpus(file));
        contents.extend(corpus.map(|file| (path.join(file.path()), file.contents())));
    }

    let write = |(path, bytes): (PathBuf, &[u8])| {
        let kept = path.symlink_metadata().is_ok();
        if !kept {
            files::write(&path, bytes)?;
        }
        Ok(Created { path, kept })
    };
    contents.into_iter().map(write).collect()
}
