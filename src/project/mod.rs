//! A user's project: `floodmark.toml`, and the folders of traces and baselines beside it.

pub mod accept;
pub mod adapter;
pub mod baseline;
pub mod captures;
mod git;
pub mod init;
pub mod output;
pub mod privacy;
mod ratchet;
pub mod review;
pub mod shard;
pub mod workflow;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail, ensure};
use floodmark_physics::dat::{Archive, BOTH_NAMES, DataError};
use floodmark_physics::world::World;
use serde::Deserialize;

use crate::diff::Tolerance;
use crate::engine::Build;
use crate::engine::git::{Recipe, Revisions};
use crate::engine::process::Program;
use crate::support::toml_file;

pub const CONFIG: &str = "floodmark.toml";
pub const TRACES: &str = "traces";
pub const SNAPSHOTS: &str = "snapshots";

/// The word for the embedded world.
const SAMPLE: &str = "sample";
/// Where a world is looked for last, in order.
const WORLD_VARIABLES: [&str; 3] = ["FLOODMARK_WORLD", "ACDREAM_DAT_DIR", "OPENAC_DAT_DIR"];

/// The contents of `floodmark.toml`.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub world: Option<PathBuf>,
    pub build: Option<String>,
    pub engine: Option<Recipe>,
    /// The rule set that the build is meant to match.
    pub reference: Option<String>,
    pub tolerance: Option<Tolerance>,
    /// Faults that no trace is expected to notice, each with its reason.
    #[serde(default)]
    pub sabotage: BTreeMap<String, String>,
}

#[derive(Debug, Default)]
pub struct Project {
    /// The folder of `floodmark.toml`, from the working folder; empty if it is the same, or if
    /// there is none.
    pub root: PathBuf,
    pub config: Config,
    /// The working tree's engine, once this command has built it.
    worktree: OnceLock<Program>,
}

/// Where a world's data is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WorldSource {
    Sample,
    /// A folder of data files, or a pack.
    Path(PathBuf),
}

impl WorldSource {
    /// `word` is `sample`, or a path from `base`.
    pub fn new(word: &Path, base: &Path) -> Self {
        if word.as_os_str() == SAMPLE { Self::Sample } else { Self::Path(base.join(word)) }
    }

    /// # Errors
    /// If the data cannot be read.
    pub fn open(&self) -> Result<Archive> {
        match self {
            Self::Sample => Ok(Archive::sample()),
            Self::Path(path) => Archive::open(path).map_err(|error| match error {
                DataError::Io { .. } if !path.is_dir() => anyhow::Error::from(error).context(
                    format!("a world is a folder with {BOTH_NAMES}, a pack, or `{SAMPLE}`"),
                ),
                _ => error.into(),
            }),
        }
    }
}

impl Project {
    /// The project that the working folder lies in, or one with no settings right there.
    ///
    /// # Errors
    /// If its `floodmark.toml` cannot be read.
    pub fn find() -> Result<Self> {
        let here = env::current_dir().context("cannot tell the working folder")?;
        match here.ancestors().position(|folder| folder.join(CONFIG).is_file()) {
            Some(levels) => Self::open(std::iter::repeat_n("..", levels).collect()),
            None => Ok(Self::default()),
        }
    }

    /// # Errors
    /// If the `floodmark.toml` in `root` cannot be read.
    pub fn open(root: PathBuf) -> Result<Self> {
        let path = root.join(CONFIG);
        let config: Config = toml_file::read(&path)?;
        if config.world.as_ref().is_some_and(|world| world.as_os_str().is_empty()) {
            bail!("{}: `world` is empty; name a world, or remove the line", path.display());
        }
        let project = Self { root, config, worktree: OnceLock::new() };
        project.reference()?;
        Ok(project)
    }

    /// The world that `--world` names, else `floodmark.toml`, else the environment.
    ///
    /// # Errors
    /// If none does. The sample is no fallback: its ids overlap the game's, so a real capture
    /// would get plausible wrong answers.
    pub fn world(&self, flag: Option<&Path>) -> Result<WorldSource> {
        let here = Path::new("");
        let from_environment = || {
            let mut values = WORLD_VARIABLES.iter().filter_map(env::var_os);
            values.find(|value| !value.is_empty()).map(|v| WorldSource::new(v.as_ref(), here))
        };
        let world = (flag.map(|word| WorldSource::new(word, here)))
            .or_else(|| self.config.world.as_ref().map(|word| WorldSource::new(word, &self.root)))
            .or_else(from_environment);
        match world {
            Some(world) => Ok(world),
            None => bail!(
                "no world is named; give the folder with client_portal.dat and client_cell_1.dat \
                 as --world, as `world` in {CONFIG} or in FLOODMARK_WORLD (`--world sample` is \
                 the synthetic world)"
            ),
        }
    }

    /// That world, open, for a command that can often do without one.
    ///
    /// # Errors
    /// If one is named, and cannot be read.
    pub fn world_if_any(&self, flag: Option<&Path>) -> Result<Option<Arc<World>>> {
        self.world(flag).ok().map(|source| Ok(Arc::new(World::new(source.open()?)))).transpose()
    }

    /// The build that `--build` names, else `floodmark.toml`, else `worktree` if there is an
    /// `[engine]`, else `retail`. The user's engine is built here, so it is ready to start.
    ///
    /// # Errors
    /// If `floodmark.toml` names no known build, or the engine cannot be built.
    pub fn build(&self, flag: Option<&Build>) -> Result<Build> {
        let build = flag.cloned().map_or_else(|| self.default_build(), Ok)?;
        let name = build.to_string();
        let program = match &build {
            Build::Worktree if let Some(program) = self.worktree.get() => program.clone(),
            Build::Worktree => {
                let program = self.recipe()?.make("the working tree", &self.root)?;
                self.worktree.get_or_init(|| program).clone()
            }
            Build::Git(revision) => {
                let revisions = self.revisions()?;
                revisions.program(&revisions.repository.commit(revision)?)?
            }
            Build::Exec { program, .. } if flag.is_none() => program.within(&self.root),
            _ => return Ok(build),
        };
        Ok(Build::Exec { name, program })
    }

    /// As [`Self::build`], for writing or checking baselines. With none named anywhere, a capture
    /// that holds results is judged by them, since they are all there is of the user's code.
    ///
    /// # Errors
    /// As [`Self::build`].
    pub fn build_for_baselines(&self, flag: Option<&Build>) -> Result<Build> {
        let is_named =
            flag.is_some() || self.config.build.is_some() || self.config.engine.is_some();
        if is_named { self.build(flag) } else { Ok(Build::RecordedOrRetail) }
    }

    /// The builds of `--before` and `--after`. One that is left out is the project's own.
    ///
    /// # Errors
    /// If that is the same as the other, and as [`Self::build`].
    pub fn two_builds(&self, asked: [Option<&Build>; 2]) -> Result<[Build; 2]> {
        if let [Some(named), None] | [None, Some(named)] = asked {
            let own = self.default_build()?;
            ensure!(
                *named != own && named.rules().is_none_or(|rules| own.rules() != Some(rules)),
                "nothing compared: the side that is left out is the project's build, `{own}`, which \
                 is the same as `{named}`; give both --before and --after"
            );
        }
        Ok([self.build(asked[0])?, self.build(asked[1])?])
    }

    /// That of `--tolerance`, else of `floodmark.toml`, else a millimetre.
    pub fn tolerance(&self, flag: Option<Tolerance>) -> Tolerance {
        flag.or(self.config.tolerance).unwrap_or_default()
    }

    /// The project's own build, with nothing built yet.
    ///
    /// # Errors
    /// If `floodmark.toml` names no known build.
    pub fn default_build(&self) -> Result<Build> {
        let path = self.root.join(CONFIG);
        match &self.config.build {
            Some(name) => {
                name.parse().map_err(|error| anyhow!("{}: `build`: {error:#}", path.display()))
            }
            None if self.config.engine.is_some() => Ok(Build::Worktree),
            None => Ok(Build::retail()),
        }
    }

    /// The build that `--build` names, else the project's own if that is a rule set, else `retail`.
    ///
    /// # Errors
    /// As [`Self::default_build`].
    pub fn build_or_rule_set(&self, flag: Option<&Build>) -> Result<Build> {
        let own = || {
            Ok(Some(self.default_build()?)
                .filter(|own| own.rules().is_some())
                .unwrap_or(Build::retail()))
        };
        flag.cloned().map_or_else(own, Ok)
    }

    /// What builds the user's engine at its revisions.
    ///
    /// # Errors
    /// If there is no `[engine]`, and as [`Revisions::new`].
    pub fn revisions(&self) -> Result<Revisions<'_>> {
        Revisions::new(self.recipe()?, &self.root)
    }

    fn recipe(&self) -> Result<&Recipe> {
        self.config.engine.as_ref().with_context(|| {
            format!(
                "building your engine needs an [engine] section in {CONFIG}, with the commands \
                 `build` and `run`; `init --engine` writes an example"
            )
        })
    }
}
