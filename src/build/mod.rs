//! Prepared events to observations: by the built-in core, or from the capture's own results.

mod builtin;
mod recorded;

use std::fmt;
use std::str::FromStr;

use anyhow::Result;

pub use self::builtin::Core;
use self::recorded::Recorded;
use crate::capture::Header;
use crate::event::Prepared;
use crate::id::OwnerKey;
use crate::observation::{Fact, Observation};
use crate::physics::{Counts, Rules};
use crate::world::World;

/// Whatever turns events into observations.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Build {
    /// The built-in core under a rule set, as the user spelled it.
    Core { name: String, rules: Rules },
    /// The results that the capture itself holds.
    Recorded,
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
}

impl Build {
    pub fn retail() -> Self {
        Self::Core { name: "retail".to_owned(), rules: Rules::RETAIL }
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
        match self {
            Self::Core { .. } | Self::Recorded => true,
        }
    }

    /// Starts a run, whose first observation is `Start`.
    pub fn start<'w>(
        &self,
        world: &'w World,
        header: &Header,
        out: &mut Observer,
    ) -> Result<Box<dyn Engine + 'w>> {
        Ok(match self {
            Self::Core { name, rules } => Box::new(Core::start(world, name, *rules, out)?),
            Self::Recorded => Box::new(Recorded::start(header, out)?),
        })
    }
}

impl FromStr for Build {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.trim() {
            "recorded" => Self::Recorded,
            name => Self::Core { name: name.to_owned(), rules: name.parse()? },
        })
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Core { name, .. } => f.write_str(name),
            Self::Recorded => f.write_str("recorded"),
        }
    }
}
