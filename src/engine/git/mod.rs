//! The user's engine, built from the working tree or at a revision of its repository.

mod overlay;
mod repository;

use std::hash::{Hash, Hasher};
use std::path::{self, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressFinish};
use serde::{Deserialize, Deserializer, de};
use xxhash_rust::xxh3::Xxh3Default;

use self::overlay::Overlay;
pub use self::repository::{Commit, Repository};
use super::process::{self, Program, Scratch};
use crate::support::files;

const CACHE_VARIABLE: &str = "FLOODMARK_CACHE";

/// `[engine]` in `floodmark.toml`. Its paths start from that file's folder.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// Empty for an engine that needs no building.
    #[serde(default)]
    build: Vec<String>,
    #[serde(deserialize_with = "program")]
    run: Program,
    /// Copied from the working tree into each revision, so that older commits have the adapter.
    #[serde(default)]
    overlay: Vec<PathBuf>,
    /// One process takes many traces.
    #[serde(default)]
    reuse: bool,
}

fn program<'de, D: Deserializer<'de>>(from: D) -> Result<Program, D::Error> {
    let words = Vec::<String>::deserialize(from)?;
    Program::new(words).ok_or_else(|| de::Error::custom("name a program, then its arguments"))
}

impl Recipe {
    /// Builds in `folder`, and gives the program to run there. `name` is for messages.
    ///
    /// # Errors
    /// If the build fails, whatever an earlier one left behind.
    pub fn make(&self, name: &str, folder: &Path) -> Result<Program> {
        if !self.build.is_empty() {
            let build =
                Program::new(&self.build).context("`build` in [engine] names no program")?;
            let _spinner = spinner(format!("building {name}"));
            process::complete(build.within(folder).command()?)
                .with_context(|| format!("cannot build {name} with `{build}`"))?;
        }
        Ok(self.program(folder))
    }

    fn program(&self, folder: &Path) -> Program {
        let mut program = self.run.within(folder);
        program.is_reusable = self.reuse;
        program
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.build.iter().map(String::as_str).chain(self.run.words())
    }
}

/// Shown only on a terminal.
fn spinner(message: String) -> ProgressBar {
    let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(Duration::from_millis(100));
    bar.with_message(message)
}

/// Builds revisions, each in a checkout of its own in the cache.
pub struct Revisions<'a> {
    pub repository: Repository,
    recipe: &'a Recipe,
    /// The project's folder, from the top of the repository.
    prefix: PathBuf,
    overlay: Overlay,
    cache: PathBuf,
}

impl<'a> Revisions<'a> {
    /// For the repository that the project in `root` lies in.
    ///
    /// # Errors
    /// If there is none, or the recipe would not give each revision's own engine.
    pub fn new(recipe: &'a Recipe, root: &Path) -> Result<Self> {
        let (repository, prefix) = Repository::around(root)?;
        let top = repository.top().canonicalize()?;
        let leads_back = |word: &&str| {
            let path = Path::new(word);
            let mut real = path.ancestors().filter_map(|folder| folder.canonicalize().ok());
            path.is_absolute() && real.next().is_some_and(|folder| folder.starts_with(&top))
        };
        if let Some(word) = recipe.words().find(leads_back) {
            bail!(
                "[engine] names {word}, so every revision would use the working tree's; give the \
                 path from the folder of floodmark.toml"
            );
        }
        let overlay = Overlay::read(&repository, &prefix, &recipe.overlay)?;
        Ok(Self { repository, recipe, prefix, overlay, cache: cache_folder()? })
    }

    /// The engine at a commit, which is built unless the cache has it.
    ///
    /// # Errors
    /// If it cannot be checked out or built. Nothing of a failed attempt is kept.
    pub fn program(&self, commit: &Commit) -> Result<Program> {
        let entry = self.cache.join(self.key(commit));
        let _lock = lock(&entry.with_extension("lock"))?;
        // Written last, with the name of the checkout whose build succeeded.
        let ready = entry.join("ready");
        let built = fs::read_to_string(&ready).map(|name| entry.join(name).join(&self.prefix));
        if let Some(folder) = built.ok().filter(|folder| folder.is_dir()) {
            return Ok(self.recipe.program(&folder));
        }

        // Each attempt has a new folder, in case a killed one is still writing to its own.
        let _ = fs::remove_dir_all(&entry);
        fs::create_dir_all(&entry).with_context(|| format!("cannot make {}", entry.display()))?;
        let checkout = Scratch::within(&entry, "at-")?;
        let (name, folder) =
            (format!("commit {}", commit.short()), checkout.path().join(&self.prefix));
        let check_out = || {
            let _spinner = spinner(format!("checking out {name}"));
            self.repository.check_out(&commit.hash, checkout.path())?;
            self.overlay.apply(checkout.path())?;
            anyhow::Ok(fs::create_dir_all(&folder)?)
        };
        check_out().with_context(|| format!("cannot check out {name}"))?;
        let program = self.recipe.make(&name, &folder)?;
        files::write(&ready, checkout.keep().file_name().unwrap_or_default().as_encoded_bytes())?;
        Ok(program)
    }

    fn key(&self, commit: &Commit) -> String {
        let mut hasher = Xxh3Default::new();
        let run: Vec<_> = self.recipe.run.words().collect();
        (&commit.hash, &self.prefix, &self.recipe.build, run, &self.overlay).hash(&mut hasher);
        format!("{}-{:016x}", commit.short(), hasher.finish())
    }
}

/// Outside the repository, since build tools pick up settings from the folders above a project.
fn cache_folder() -> Result<PathBuf> {
    let named = env::var_os(CACHE_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder = (named.or_else(|| Some(dirs::cache_dir()?.join("floodmark"))))
        .with_context(|| format!("there is no folder for caches; name one in {CACHE_VARIABLE}"))?;
    let folder = path::absolute(folder.join("builds"))?;
    fs::create_dir_all(&folder).with_context(|| {
        format!("cannot make {}; name another cache in {CACHE_VARIABLE}", folder.display())
    })?;
    Ok(folder)
}

/// Waits for any other run that holds the lock. The system releases it however a run ends.
fn lock(path: &Path) -> Result<fs::File> {
    let _spinner = spinner("waiting for another run to finish this build".to_owned());
    let file = fs::File::options().create(true).truncate(false).write(true).open(path);
    file.and_then(|file| file.lock().map(|()| file))
        .with_context(|| format!("cannot lock {}", path.display()))
}
