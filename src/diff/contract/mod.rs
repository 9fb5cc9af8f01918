//! Contracts: what a change is meant to do. Anything else is a breach.

mod check;
mod direction;
mod figures;
mod models;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use floodmark_physics::id::{CellId, ModelId, OwnerKey};
use floodmark_physics::results::Shape;
use floodmark_physics::world::{Models, World};
use serde::Deserialize;

pub use self::check::ContractCheck;
use self::direction::{WalkChange, Which};
use self::figures::Figure;
use super::{Aspect, ComparedOwner};
use crate::engine::Build;
use crate::snapshot::SetupWithSwaps;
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
    // The tables of a sweep's figures, which are read into `figures`.
    census: Option<toml::Table>,
    extremes: Option<toml::Table>,
    sizes: Option<toml::Table>,
    containment: Option<toml::Table>,
    setups: Option<toml::Table>,
    statics: Option<toml::Table>,
    #[serde(skip)]
    figures: Vec<Figure>,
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
    /// Cells that at some moment list an owner only after.
    cells_gained: Option<Which<CellId>>,
    cells_lost: Option<Which<CellId>>,
    /// On the side after, every cell that an owner's collision geometry is in lists it.
    #[serde(default)]
    pub covered: bool,
    /// Walks, by the names of their cases.
    now_blocked: Option<Which<String>>,
    now_passes: Option<Which<String>>,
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
    /// The same for all owners that break the term in the same way.
    pub message: String,
    /// The cells or distances of this owner.
    pub detail: Option<String>,
}

/// How one owner breaks one term.
struct Fault {
    term: &'static str,
    message: String,
    detail: Option<String>,
}

/// What a whole run came to, apart from the breaches of each capture.
#[derive(Debug, Clone, PartialEq)]
pub struct ContractResult {
    pub contract: String,
    /// How many owners each `[[change]]` matched.
    pub matched: Vec<u64>,
    pub breaches: Vec<Breach>,
    /// How many more a sweep found than it keeps.
    pub unlisted_breaches: u64,
}

impl Contract {
    /// For a run whose side after is this build, or else a file.
    ///
    /// # Errors
    /// If the file cannot be read, is no contract, or asks what that side cannot tell. The message
    /// names the file.
    pub fn read(path: &Path, after: Option<&Build>) -> Result<Self> {
        let contract = Self::of_file(path)?;
        if let Some(Figure { table, .. }) = contract.figures.first() {
            bail!("{}: only `sweep` has the figures of [{table}]; take it out", contract.name);
        }
        if let Some(term) = contract.term_that_needs_events().filter(|_| after.is_none()) {
            bail!(
                "{}: `{term}` needs a capture's events and a world, which two saved files do not \
                 hold; compare two builds on the capture, or take the term out",
                contract.name
            );
        }
        ensure!(
            contract.skipped_primitives.is_none() || after.and_then(Build::rules).is_some(),
            "{}: only a rule set counts `skipped-primitives`, and the side after is {}; take the \
             key out",
            contract.name,
            after.map_or("a file".to_owned(), Build::to_string)
        );
        Ok(contract)
    }

    /// For a sweep of two builds, or else of one.
    ///
    /// # Errors
    /// As [`Self::read`].
    pub fn read_for_sweep(path: &Path, has_two_builds: bool) -> Result<Self> {
        let contract = Self::of_file(path)?;
        let Self { name, clauses, figures, .. } = &contract;
        let counts = [
            ("min-moves", contract.min_moves),
            ("min-ticks", contract.min_ticks),
            ("skipped-primitives", contract.skipped_primitives),
        ];
        let counts = counts.into_iter().filter_map(|(term, count)| count.and(Some(term)));
        let bound = clauses.iter().flat_map(Change::bound_aspects);
        let of_steps = bound.filter(|(_, aspect)| *aspect >= Aspect::Moves).map(|(term, _)| term);
        if let Some(term) = counts.chain(of_steps).next() {
            bail!(
                "{name}: `{term}` is about steps, and a sweep takes none; take it out, or use \
                 `diff` on captures"
            );
        }
        let has = |table| figures.iter().any(|figure| figure.table == table);
        if has_two_builds {
            ensure!(
                !has("containment"),
                "{name}: [containment] is about one build; take it out, or sweep with --build"
            );
        } else {
            ensure!(
                clauses.is_empty() && !has("setups") && !has("statics"),
                "{name}: [[change]], [setups] and [statics] are about two builds; give --before \
                 and --after"
            );
            ensure!(!figures.is_empty(), "{name} expects no figure; name one under [census]");
        }
        Ok(contract)
    }

    fn of_file(path: &Path) -> Result<Self> {
        let mut contract = Self { name: path.display().to_string(), ..toml_file::read(path)? };
        for (table, entries) in [
            ("census", &contract.census),
            ("extremes", &contract.extremes),
            ("sizes", &contract.sizes),
            ("containment", &contract.containment),
            ("setups", &contract.setups),
            ("statics", &contract.statics),
        ] {
            let Some(entries) = entries else { continue };
            Figure::read(table, table, entries, &mut contract.figures)
                .with_context(|| contract.name.clone())?;
        }
        Ok(contract)
    }

    /// The breaches among a sweep's figures. `found` has a field for each table.
    ///
    /// # Errors
    /// If the contract names a figure that is not there, has no value, or is of another kind.
    pub fn figure_breaches(&self, found: &serde_json::Value) -> Result<Vec<Breach>> {
        figures::breaches(&self.figures, found).with_context(|| self.name.clone())
    }

    pub fn has_figures(&self) -> bool {
        !self.figures.is_empty()
    }

    /// The first term that a diff alone cannot judge.
    pub fn term_that_needs_events(&self) -> Option<&'static str> {
        self.clauses
            .iter()
            .find_map(|clause| clause.covered.then_some("covered").or(clause.walk_terms().next()))
    }

    /// Whether it names a class of models, which only a world can tell.
    pub fn needs_world(&self) -> bool {
        self.clauses.iter().any(|clause| clause.models.needs_world())
    }
}

impl Change {
    /// # Errors
    /// If a record is damaged, or it names a class of models and there is no world.
    pub fn matches(&self, compared: &ComparedOwner, world: Option<&World>) -> Result<bool> {
        if !self.owners.include(compared.owner) {
            return Ok(false);
        }
        for SetupWithSwaps { model, parts } in &compared.setups {
            let is_included = match world {
                Some(world) => self.models.include(world, *model, parts)?,
                None => self.models.names(*model).context("a class of models needs a world")?,
            };
            if is_included {
                return Ok(true);
            }
        }
        // An engine that reports cells alone does not say what a static's model is.
        Ok(self.models == Models::ALL)
    }

    pub fn walk_terms(&self) -> impl Iterator<Item = &'static str> {
        self.walk_changes().map(|(change, _)| change.term())
    }

    fn walk_changes(&self) -> impl Iterator<Item = (WalkChange, &Which<String>)> {
        let walk_changes =
            [(WalkChange::Blocked, &self.now_blocked), (WalkChange::Passes, &self.now_passes)];
        walk_changes.into_iter().filter_map(|(change, which)| Some((change, which.as_ref()?)))
    }

    /// Each term, with the aspect that must be compared to judge it.
    fn bound_aspects(&self) -> impl Iterator<Item = (&'static str, Aspect)> {
        let others = [
            ("shapes-removed", Aspect::Shapes, self.shapes_removed.is_some()),
            ("never-empty", Aspect::Cells, self.never_empty),
            ("cells-gained", Aspect::Cells, self.cells_gained.is_some()),
            ("cells-lost", Aspect::Cells, self.cells_lost.is_some()),
            ("covered", Aspect::Cells, self.covered),
        ];
        (self.must.iter().map(|&aspect| ("must", aspect)))
            .chain(others.into_iter().filter(|one| one.2).map(|(term, aspect, _)| (term, aspect)))
            .chain(self.walk_terms().map(|term| (term, Aspect::Moves)))
    }

    /// A term that demands a change also allows it.
    fn allows(&self, aspect: Aspect) -> bool {
        let is_demanded = match aspect {
            Aspect::Cells => {
                self.cells_gained.iter().chain(&self.cells_lost).any(Which::demands_a_change)
            }
            Aspect::Moves => self.walk_changes().any(|(_, which)| which.demands_a_change()),
            _ => false,
        };
        is_demanded || self.must.contains(&aspect) || self.may.contains(&aspect)
    }
}

impl Breach {
    fn of_no_owner(term: &'static str, clause: Option<usize>, message: String) -> Self {
        Self { term, clause, owner: None, model: None, message, detail: None }
    }
}

impl Fault {
    fn new(term: &'static str, message: impl Into<String>) -> Self {
        Self { term, message: message.into(), detail: None }
    }

    fn with(self, detail: String) -> Self {
        Self { detail: Some(detail), ..self }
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
