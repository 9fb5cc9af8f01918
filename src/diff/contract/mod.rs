//! Contracts: what a change is meant to do. Anything else is a breach.

mod check;
mod models;

use std::path::Path;

use anyhow::{Result, ensure};
use floodmark_physics::id::{ModelId, OwnerKey};
use floodmark_physics::results::Shape;
use floodmark_physics::world::Models;
use serde::Deserialize;

pub use self::check::ContractCheck;
use super::Aspect;
use crate::engine::Build;
use crate::support::toml_file;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Contract {
    /// What messages call it.
    #[serde(skip)]
    pub name: String,
    /// The fewest moves that the whole run must compare.
    pub min_moves: Option<u64>,
    /// The same of ticks.
    pub min_ticks: Option<u64>,
    /// How many primitives the second build passes over at query time, in the whole run.
    pub skipped_primitives: Option<u64>,
    #[serde(default, rename = "change")]
    pub clauses: Vec<Change>,
}

/// One `[[change]]` clause. Messages about the file use this name.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Change {
    pub owners: Owners,
    #[serde(deserialize_with = "models::class_or_ids")]
    pub models: Models,
    pub must: Vec<Aspect>,
    #[serde(default)]
    pub may: Vec<Aspect>,
    /// Wherever the shapes differ, all of these kinds are gone and the rest are as they were.
    pub shapes_removed: Option<Vec<ShapeKind>>,
    /// An owner keeps at least one cell and one shape wherever it had any.
    #[serde(default)]
    pub never_empty: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Owners {
    Live,
    Static,
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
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
pub struct ContractResult {
    pub contract: String,
    /// How many owners each `[[change]]` matched.
    pub matched: Vec<u64>,
    pub breaches: Vec<Breach>,
}

impl Contract {
    /// For a run whose side after is this build, or else a file.
    ///
    /// # Errors
    /// If the file cannot be read, is no contract, or asks what that side cannot tell. The message
    /// names the file.
    pub fn read(path: &Path, after: Option<&Build>) -> Result<Self> {
        let contract = Self { name: path.display().to_string(), ..toml_file::read(path)? };
        ensure!(
            contract.skipped_primitives.is_none() || after.and_then(Build::rules).is_some(),
            "{}: only a rule set counts `skipped-primitives`, and the side after is {}; take the \
             key out",
            contract.name,
            after.map_or("a file".to_owned(), Build::to_string)
        );
        Ok(contract)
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
