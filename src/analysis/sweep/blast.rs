//! The blast radius between two builds: which Setups change, and which statics.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use floodmark_physics::id::{LandblockId, ModelId, OwnerKey};
use floodmark_physics::results::StepKind;
use floodmark_physics::world::{Models, World};
use rayon::prelude::*;
use serde_json::{Map, Value as Json};

use super::census::Census;
use super::expected::Expected;
pub use super::poses::SweepPose;
use super::runs::{Run, Runs};
use super::tiles;
use super::{Selection, poses};
use crate::analysis::diagnosis::{Capture, Evidence, diagnose};
use crate::diff::contract::{Breach, Contract, ContractCheck, ContractResult};
use crate::diff::describe;
use crate::diff::diagnosis::Diagnosis;
use crate::diff::verdict::Verdict;
use crate::diff::{
    Aspect, CellsChange, CellsClass, ChangedOwner, Filter, Options, Selector, ShapesChange,
    Tolerance,
};
use crate::engine::Build;
use crate::engine::builtin::is_past_limit;
use crate::observation::Reports;
use crate::replay;
use crate::support::progress::Task;

/// The most changed statics, or breaches, that are kept one by one. All of them are counted.
pub const MOST_STATICS_KEPT: usize = 100_000;

const MODELS_IN_A_RUN: usize = 1000;
/// The game's Setups take seven.
const MOST_RUNS_DIAGNOSED: usize = 16;

/// What is to be compared.
pub struct Scope<'a> {
    pub builds: &'a [Build; 2],
    pub tolerance: Tolerance,
    pub replay: &'a replay::Options,
    pub models: &'a Models,
    /// Whose statics. If empty, every landblock's, and the Setups too.
    pub landblocks: &'a [LandblockId],
    pub contract: Option<&'a Contract>,
}

#[derive(Default)]
pub struct Blast {
    pub poses: Vec<SweepPose>,
    /// What both builds report; `None` if nothing was compared.
    pub common: Option<Reports>,
    pub setups_compared: u64,
    /// Those that lose all their cells somewhere first, then ascending; so are `statics`.
    pub setups: Vec<ChangedSetup>,
    /// At most [`MOST_STATICS_KEPT`].
    pub statics: Vec<ChangedStatic>,
    /// Every landblock that has a static which was compared.
    pub landblocks: BTreeMap<LandblockId, Share>,
    /// How many statics of each model changed.
    pub static_models: BTreeMap<ModelId, u64>,
    /// How many changed statics are of each class; `None` for those with the same cells.
    pub static_classes: BTreeMap<Option<CellsClass>, u64>,
    /// What could not be compared, and why.
    pub errors: BTreeSet<String>,
    /// If something differs, and a build is no rule set.
    pub diagnosis: Option<Diagnosis>,
    /// If the scope has a contract.
    pub contract_result: Option<ContractResult>,
    /// Those of owners, until they join that, and how many of them were dropped.
    breaches: Vec<Breach>,
    unlisted_breaches: u64,
    /// The first few runs that differ, by their first model or landblock.
    kept: BTreeMap<(bool, u32), (Vec<ChangedOwner>, Evidence)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Share {
    pub compared: u64,
    pub changed: u64,
}

#[derive(Debug)]
pub struct ChangedSetup {
    pub model: ModelId,
    pub aspects: Vec<Aspect>,
    /// At the first pose where they differ.
    pub shapes: Option<ShapesChange>,
    /// The index of each pose at which the cells differ.
    pub cells: Vec<(usize, CellsChange)>,
    pub causes: BTreeSet<String>,
}

#[derive(Debug)]
pub struct ChangedStatic {
    pub owner: OwnerKey,
    pub model: Option<ModelId>,
    pub aspects: Vec<Aspect>,
    pub cells: Option<CellsChange>,
    pub causes: BTreeSet<String>,
}

impl ChangedSetup {
    /// Over all poses: a subset or a superset only if it is one wherever it differs.
    pub fn class(&self) -> Option<CellsClass> {
        self.cells.iter().map(|(_, change)| change.class()).reduce(|one, other| match one {
            _ if one == other => one,
            _ => one.min(other).min(CellsClass::Shifted),
        })
    }

    /// It loses a cell at some pose, and gains none at any.
    pub fn shrinks(&self) -> bool {
        !self.cells.is_empty() && self.cells.iter().all(|(_, change)| change.added().is_empty())
    }
}

impl ChangedStatic {
    pub fn class(&self) -> Option<CellsClass> {
        self.cells.as_ref().map(CellsChange::class)
    }
}

/// The subjects of one run.
#[derive(Clone, Copy)]
enum Batch<'a> {
    Models(&'a [ModelId]),
    Landblocks(&'a [LandblockId]),
}

impl Blast {
    /// # Errors
    /// If a build fails, the world lacks a landblock of the scope, or a term cannot be judged.
    pub fn of(world: &World, scope: &Scope) -> Result<Self> {
        let landblocks: BTreeSet<_> = world.landblock_ids()?.into_iter().collect();
        let mut blast = Self::default();
        let mut census = Map::new();
        if let Some(contract) = scope.contract.filter(|contract| contract.has_figures()) {
            let selection = Selection::new(world, scope.models)?;
            blast.errors.extend(selection.errors);
            census = Census::of(&selection.models).figures();
            // A slip in a figure's name must not wait for the whole sweep.
            contract.figure_breaches(&blast.figures(census.clone()))?;
        }
        let mut models = Vec::new();
        let tiles = tiles::of(&landblocks, scope.landblocks)?;
        if scope.landblocks.is_empty() {
            let selection = Selection::new(world, scope.models)?;
            blast.errors.extend(selection.errors);
            blast.poses = poses::choose(world, &landblocks);
            models.extend(selection.models.iter().map(|model| model.id));
            if blast.poses.is_empty() {
                bail!("the world has no sound landblock in which to place the Setups");
            }
        }
        let batches: Vec<_> = (models.chunks(MODELS_IN_A_RUN).map(Batch::Models))
            .chain(tiles.iter().map(|tile| Batch::Landblocks(tile)))
            .collect();

        // A sweep takes no steps, so what the builds report of them does not matter.
        let ignore = StepKind::ALL.map(|kind| Selector::Aspect(kind.into())).into();
        let filter = Filter { ignore, ..Filter::default() };
        let options = &Options { tolerance: scope.tolerance, filter, lists_owners: true };
        let (Scope { builds, replay, models, .. }, poses) = (scope, &blast.poses);
        let expected = scope.contract.map(|contract| Expected::new(contract, world, options));
        let landblocks = &landblocks;
        let runs = Runs {
            world,
            builds,
            replay,
            options,
            landblocks,
            poses,
            models,
            expected: expected.as_ref(),
        };
        // One total, in place of one for each thread. The order of merging leaves no trace in it.
        let total = Mutex::new(Self::default());
        let task = Task::new("sweeping", batches.len());
        let failure = batches.par_iter().with_max_len(1).find_map_first(|&batch| {
            let found = Self::of_batch(&runs, batch);
            task.advance(1);
            found.map(|found| total.lock().expect("merging does not panic").merge(found)).err()
        });
        failure.map_or(Ok(()), Err)?;
        blast.merge(total.into_inner().expect("merging does not panic"));
        blast.setups.sort_by_key(|one| (one.class() != Some(CellsClass::Emptied), one.model));
        blast.keep_first_statics();
        blast.diagnose(world, options)?;
        if let Some((contract, expected)) = scope.contract.zip(expected) {
            let of_figures = contract.figure_breaches(&blast.figures(census))?;
            blast.conclude(expected.into_check(), of_figures);
        }
        Ok(blast)
    }

    /// Its counts beside those of the census, as a contract names them.
    fn figures(&self, mut census: Map<String, Json>) -> Json {
        census.extend(super::radius::figures(self));
        census.into()
    }

    fn conclude(&mut self, check: ContractCheck, of_figures: Vec<Breach>) {
        self.errors.extend(check.unjudged_terms());
        let mut result = check.finish();
        self.keep_first_breaches();
        result.breaches.extend(of_figures);
        result.breaches.append(&mut self.breaches);
        result.unlisted_breaches = self.unlisted_breaches;
        self.contract_result = Some(result);
    }

    /// Works from the runs that were kept, whose Setups and statics get their causes.
    fn diagnose(&mut self, world: &World, options: &Options) -> Result<()> {
        let mut kept: Vec<_> = std::mem::take(&mut self.kept).into_values().collect();
        if kept.is_empty() {
            return Ok(());
        }
        let captures = kept.iter_mut().map(|(changed, evidence)| Capture {
            name: "",
            path: "",
            changed,
            has_cases: false,
            evidence: Some(evidence),
        });
        let mut diagnosis =
            diagnose(Some(world), &mut captures.collect::<Vec<_>>(), None, options)?;
        let changed = || kept.iter().flat_map(|run| &run.0);
        for changed in changed().filter(|changed| !changed.causes.is_empty()) {
            let causes = match changed.owner {
                OwnerKey::Live(_) => self
                    .setups
                    .iter_mut()
                    .find(|one| Some(one.model) == changed.model)
                    .map(|one| &mut one.causes),
                owner => self
                    .statics
                    .iter_mut()
                    .find(|one| one.owner == owner)
                    .map(|one| &mut one.causes),
            };
            causes.into_iter().for_each(|causes| causes.extend(changed.causes.iter().cloned()));
        }
        for (index, group) in diagnosis.groups.iter_mut().enumerate() {
            let example = changed()
                .find(|one| one.owner == group.shortest.owner && one.groups.contains(&index));
            group.shortest.trace = describe::model(example.and_then(|one| one.model), None);
        }
        self.diagnosis = Some(diagnosis);
        Ok(())
    }

    pub fn is_of_nothing(&self) -> bool {
        self.setups_compared == 0 && self.landblocks.is_empty()
    }

    pub fn differs(&self) -> bool {
        !self.setups.is_empty() || !self.statics.is_empty()
    }

    pub fn verdict(&self) -> Verdict {
        let is_broken = self.contract_result.as_ref().map(|result| !result.breaches.is_empty());
        Verdict::drift_if(is_broken.unwrap_or(self.differs()))
            .unjudged_if(!self.errors.is_empty() || self.is_of_nothing())
    }

    /// Over all landblocks.
    pub fn statics_share(&self) -> Share {
        self.landblocks.values().fold(Share::default(), |total, share| Share {
            compared: total.compared + share.compared,
            changed: total.changed + share.changed,
        })
    }

    /// A batch with an object past the core's limits is halved until that one fails alone.
    fn of_batch(runs: &Runs, batch: Batch) -> Result<Self> {
        let result = match batch {
            Batch::Models(models) => {
                runs.of_models(models).and_then(|run| Self::of_setups(runs, models, run))
            }
            Batch::Landblocks(ids) => {
                runs.of_landblocks(ids).and_then(|run| Self::of_statics(runs, ids[0], run))
            }
        };
        let error = match result {
            Err(error) if is_past_limit(&error) => error,
            other => return other,
        };
        let alone = |subject: String| {
            let errors = BTreeSet::from([format!("left out {subject}: {error:#}")]);
            Ok(Self { errors, ..Self::default() })
        };
        let halves = match batch {
            Batch::Models([model]) => return alone(format!("{} {model}", model.kind())),
            Batch::Landblocks([id]) => return alone(format!("landblock {id}")),
            Batch::Models(models) => halves(models).map(Batch::Models),
            Batch::Landblocks(ids) => halves(ids).map(Batch::Landblocks),
        };
        let mut blast = Self::of_batch(runs, halves[0])?;
        blast.merge(Self::of_batch(runs, halves[1])?);
        Ok(blast)
    }

    fn of_run(
        runs: &Runs,
        run: &mut Run,
        key: (bool, u32),
        model: impl Fn(&Run, OwnerKey) -> Option<ModelId>,
    ) -> Result<Self> {
        let breaches = runs.expected.map(|one| one.breaches(run, |owner| model(run, owner)));
        let breaches = breaches.transpose()?.unwrap_or_default();
        let evidence = run.evidence.take().filter(|_| runs.is_diagnosed());
        let common = run.diff.as_ref().map(|diff| diff.common);
        let differing = run.diff.as_ref().filter(|diff| !diff.changed.is_empty()).zip(evidence);
        let kept = differing
            .map(|(diff, evidence)| (key, (diff.changed.clone(), evidence)))
            .into_iter()
            .collect();
        let errors = run.damaged.iter().cloned().collect();
        Ok(Self { common, kept, errors, breaches, ..Self::default() })
    }

    fn of_setups(runs: &Runs, models: &[ModelId], mut run: Run) -> Result<Self> {
        let spawned = |owner| {
            let found = runs.spawned(owner).and_then(|(n, pose)| Some((*models.get(n)?, pose)));
            found.with_context(|| format!("a build reports {owner}, which no event made"))
        };
        let model = |_: &Run, owner| spawned(owner).ok().map(|(model, _)| model);
        let mut blast = Self::of_run(runs, &mut run, (false, models[0].0), model)?;
        let Some(mut diff) = run.diff else { return Ok(blast) };
        let compared = diff.compared_owners.iter().map(|one| Ok(spawned(one.owner)?.0));
        blast.setups_compared = compared.collect::<Result<BTreeSet<_>>>()?.len() as u64;

        diff.changed.sort_by_key(|changed| changed.owner);
        let mut setups = BTreeMap::new();
        for changed in diff.changed {
            let (model, pose) = spawned(changed.owner)?;
            let new = ChangedSetup {
                model,
                aspects: Vec::new(),
                shapes: None,
                cells: Vec::new(),
                causes: BTreeSet::new(),
            };
            setups.entry(model).or_insert(new).add(pose, changed);
        }
        blast.setups = setups.into_values().collect();
        Ok(blast)
    }

    fn of_statics(runs: &Runs, first: LandblockId, mut run: Run) -> Result<Self> {
        let mut blast = Self::of_run(runs, &mut run, (true, first.0.into()), Run::model_of_static)?;
        let Some(diff) = run.diff.take() else { return Ok(blast) };
        for landblock in
            diff.compared_owners.iter().filter_map(|compared| compared.owner.landblock())
        {
            blast.landblocks.entry(landblock).or_default().compared += 1;
        }
        for changed in diff.changed {
            let (owner, aspects) = (changed.owner, changed.aspects());
            let model = run.model_of_static(owner).or(changed.model);
            let changed = ChangedStatic {
                owner,
                model,
                aspects,
                cells: changed.cells,
                causes: BTreeSet::new(),
            };
            if let Some(landblock) = owner.landblock() {
                blast.landblocks.entry(landblock).or_default().changed += 1;
            }
            if let Some(model) = model {
                *blast.static_models.entry(model).or_default() += 1;
            }
            *blast.static_classes.entry(changed.class()).or_default() += 1;
            blast.statics.push(changed);
        }
        Ok(blast)
    }

    fn merge(&mut self, other: Self) {
        self.common = self.common.into_iter().chain(other.common).reduce(Reports::intersection);
        self.setups_compared += other.setups_compared;
        self.setups.extend(other.setups);
        self.statics.extend(other.statics);
        if self.statics.len() > 2 * MOST_STATICS_KEPT {
            self.keep_first_statics();
        }
        self.breaches.extend(other.breaches);
        self.unlisted_breaches += other.unlisted_breaches;
        if self.breaches.len() > 2 * MOST_STATICS_KEPT {
            self.keep_first_breaches();
        }
        self.landblocks.extend(other.landblocks);
        add_counts(&mut self.static_models, other.static_models);
        add_counts(&mut self.static_classes, other.static_classes);
        self.errors.extend(other.errors);
        self.kept.extend(other.kept);
        while self.kept.len() > MOST_RUNS_DIAGNOSED {
            self.kept.pop_last();
        }
    }

    fn keep_first_breaches(&mut self) {
        self.breaches.sort_by_key(|breach| (breach.owner, breach.model));
        self.unlisted_breaches += self.breaches.len().saturating_sub(MOST_STATICS_KEPT) as u64;
        self.breaches.truncate(MOST_STATICS_KEPT);
    }

    fn keep_first_statics(&mut self) {
        let keeps_cells =
            |one: &ChangedStatic| one.cells.as_ref().is_none_or(|cells| !cells.after.is_empty());
        self.statics.sort_unstable_by_key(|one| (keeps_cells(one), one.owner));
        self.statics.truncate(MOST_STATICS_KEPT);
    }
}

impl ChangedSetup {
    fn add(&mut self, pose: usize, changed: ChangedOwner) {
        let aspects = changed.aspects();
        let differs = |aspect: &Aspect| aspects.contains(aspect) || self.aspects.contains(aspect);
        self.aspects = Aspect::ALL.into_iter().filter(differs).collect();
        self.shapes = self.shapes.take().or(changed.shapes.into_iter().next());
        self.cells.extend(changed.cells.map(|change| (pose, change)));
    }
}

fn halves<T>(items: &[T]) -> [&[T]; 2] {
    items.split_at(items.len() / 2).into()
}

fn add_counts<K: Ord>(totals: &mut BTreeMap<K, u64>, more: BTreeMap<K, u64>) {
    more.into_iter().for_each(|(key, count)| *totals.entry(key).or_default() += count);
}
