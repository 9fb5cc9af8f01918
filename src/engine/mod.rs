//! Prepared events to observations: by the built-in core, by an outside engine, or from the
//! capture's own results.

pub mod builtin;
pub mod git;
mod outside;
pub mod process;
mod recorded;
pub mod schema;
pub mod world_folder;

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;
use floodmark_physics::{Counts, Rules, Simulation};

use self::outside::Outside;
pub use self::outside::{EngineFailure, Settings, WORLD_VARIABLE};
use self::process::Program;
use self::recorded::Recorded;
use crate::capture::Header;
use crate::observation::{Fact, Observation, RECORDED};

/// Whatever turns events into observations.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Build {
    /// The built-in core under a rule set, as the user spelled it.
    Core { name: String, rules: Rules },
    /// The results that the capture itself holds.
    Recorded,
    /// Those if it holds any, and `retail` if not. It judges baselines when no build is named.
    RecordedOrRetail,
    /// An outside engine that is ready to run.
    Exec { name: String, program: Program },
    /// The user's engine in the working tree. `Project::build` makes an `Exec` of it.
    Worktree,
    /// The same at a revision.
    Git(String),
}

/// Takes a build's observations.
pub type Observer<'a> = dyn FnMut(Observation) -> Result<()> + 'a;

/// A build that is running. Its observations may lag behind the events that it has been given.
pub trait Engine {
    fn apply(&mut self, event: &Prepared, out: &mut Observer) -> Result<()>;

    /// Is shown a result that the capture holds for event `at`.
    fn recorded(
        &mut self,
        _at: u64,
        _owner: OwnerKey,
        _fact: &Fact,
        _out: &mut Observer,
    ) -> Result<()> {
        Ok(())
    }

    /// Gives all that is left, then `End`. `at` is the number of the last event.
    fn finish(&mut self, at: u64, out: &mut Observer) -> Result<Counts>;

    /// What a verdict should say about a run that has finished.
    fn remark(&self) -> Option<String> {
        None
    }
}

impl Build {
    pub fn retail() -> Self {
        Self::Core { name: "retail".to_owned(), rules: Rules::RETAIL }
    }

    /// What it stands for on a capture with this header.
    pub fn on(&self, header: &Header) -> Self {
        match self {
            Self::RecordedOrRetail if header.recorded.is_some() => Self::Recorded,
            Self::RecordedOrRetail => Self::retail(),
            _ => self.clone(),
        }
    }

    pub fn is_outside(&self) -> bool {
        matches!(self, Self::Exec { .. } | Self::Worktree | Self::Git(_))
    }

    /// Its rule set, if it is the built-in core.
    pub fn rules(&self) -> Option<Rules> {
        match self {
            Self::Core { rules, .. } => Some(*rules),
            _ => None,
        }
    }

    /// Whether it has given all its observations of one event before it is given the next.
    pub fn keeps_pace(&self) -> bool {
        !self.is_outside()
    }

    /// Starts a run, whose first observation is `Start`.
    pub fn start<'w>(
        &self,
        world: &'w World,
        header: &Header,
        settings: &Settings,
        out: &mut Observer,
    ) -> Result<Box<dyn Engine + 'w>> {
        Ok(match self {
            Self::Core { name, rules } => {
                out(builtin::start(name))?;
                Box::new(Simulation::new(world, *rules))
            }
            Self::Recorded => Box::new(Recorded::start(header, out)?),
            Self::RecordedOrRetail => self.on(header).start(world, header, settings, out)?,
            Self::Exec { name, program } => {
                Box::new(Outside::start(world, name, program, settings)?)
            }
            Self::Worktree | Self::Git(_) => bail!("`{self}` has not been built"),
        })
    }
}

impl FromStr for Build {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.trim() {
            RECORDED => Self::Recorded,
            "worktree" => Self::Worktree,
            name if let Some(line) = name.strip_prefix("exec:") => {
                Self::Exec { name: name.to_owned(), program: Program::parse(line)? }
            }
            name if let Some(revision) = name.strip_prefix("git:") => {
                ensure!(!revision.is_empty(), "name a revision, as in git:HEAD~1");
                Self::Git(revision.trim().to_owned())
            }
            path if path.contains(['/', '\\']) => {
                bail!("that is no rule set; to run a program as the build, put `exec:` before it")
            }
            name => Self::Core { name: name.to_owned(), rules: name.parse()? },
        })
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Core { name, .. } | Self::Exec { name, .. } => f.write_str(name),
            Self::Worktree => f.write_str("worktree"),
            Self::Git(revision) => write!(f, "git:{revision}"),
            Self::Recorded => f.write_str(RECORDED),
            Self::RecordedOrRetail => Self::retail().fmt(f),
        }
    }
}
