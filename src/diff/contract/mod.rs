//! Contracts: what a change is meant to do. Anything else is a breach.

mod file;
mod trial;

use std::path::Path;

use anyhow::Result;
use floodmark_physics::id::{ModelId, OwnerKey};
use floodmark_physics::results::Shape;
use floodmark_physics::world::Models;

pub use self::trial::Trial;
use super::Aspect;

#[derive(Debug, Clone, PartialEq)]
pub struct Contract {
    /// What messages call it.
    pub name: String,
    /// The fewest moves that the whole run must compare.
    pub min_moves: Option<u64>,
    /// How many primitives the second build passes over at query time, in the whole run.
    pub skipped_primitives: Option<u64>,
    pub clauses: Vec<Clause>,
}

/// One `[[change]]`.
#[derive(Debug, Clone, PartialEq)]
pub struct Clause {
    pub owners: Owners,
    pub models: Models,
    pub must: Vec<Aspect>,
    pub may: Vec<Aspect>,
    /// Wherever the shapes differ, all of these kinds are gone and the rest are as they were.
    pub shapes_removed: Option<Vec<ShapeKind>>,
    /// An owner keeps at least one cell and one shape wherever it had any.
    pub never_empty: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owners {
    Live,
    Static,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShapeKind {
    Bsp,
    Cylinder,
    Sphere,
}

/// One way in which a run departs from its contract.
#[derive(Debug, Clone, PartialEq)]
pub struct Breach {
    /// The key of the contract that it breaks, or `unexpected` for a change that nothing allows.
    pub term: &'static str,
    /// Which `[[change]]` has that key, counted from 1.
    pub clause: Option<usize>,
    pub owner: Option<OwnerKey>,
    pub model: Option<ModelId>,
    pub message: String,
}

/// What a whole run came to, apart from the breaches of each capture.
#[derive(Debug, Clone, PartialEq)]
pub struct Ruling {
    pub contract: String,
    /// How many owners each `[[change]]` matched.
    pub matched: Vec<u64>,
    pub breaches: Vec<Breach>,
}

impl Contract {
    /// # Errors
    /// If the file cannot be read or is no contract. The message names the file and the line.
    pub fn read(path: &Path) -> Result<Self> {
        let terms: file::Terms = crate::support::toml_file::read(path)?;
        Ok(terms.into_contract(path.display().to_string()))
    }

    /// Whether it names a class of models, which only a world can tell.
    pub fn needs_world(&self) -> bool {
        self.clauses.iter().any(|clause| clause.models.needs_world())
    }
}

impl Owners {
    fn include(self, owner: OwnerKey) -> bool {
        self == Self::All || (self == Self::Live) == owner.is_live()
    }
}

impl ShapeKind {
    fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Bsp(_) => Self::Bsp,
            Shape::Cylinder(_) => Self::Cylinder,
            Shape::Sphere(_) => Self::Sphere,
        }
    }
}
