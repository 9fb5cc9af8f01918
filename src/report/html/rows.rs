//! The distinct changes of a report, in order of what matters most, and the scenes of those that
//! a page has room for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use floodmark_physics::id::{ModelId, OwnerKey};
use rayon::prelude::*;

use super::effect::Effect;
use super::page::MOST_ROWS;
use super::scene::Scene;
use crate::diff::ChangedOwner;
use crate::diff::diagnosis::{Direction, Example};
use crate::diff::verdict::Report;
use crate::report::contract;
use crate::report::groups::groups;

const POISONED: &str = "no thread panics while it ranks";

/// One change of one owner, in all the captures that show it.
pub struct Row<'r> {
    pub owner: OwnerKey,
    pub model: Option<ModelId>,
    /// As the first capture has it. `None` if it breaks a contract without a change.
    pub changed: Option<&'r ChangedOwner>,
    pub captures: Vec<usize>,
    pub groups: BTreeSet<usize>,
    /// Indices into [`Rows::breaches`].
    pub breaches: BTreeSet<usize>,
    /// What its breaches say of it in particular.
    pub details: BTreeSet<&'r str>,
    /// Its cases and names in any of the captures.
    pub aliases: BTreeSet<&'r str>,
    pub effect: Effect,
}

pub struct Rows<'r> {
    report: &'r Report,
    pub all: Vec<Row<'r>>,
    of_owner: BTreeMap<OwnerKey, Vec<usize>>,
    /// The headline of each kind of breach.
    pub breaches: Vec<String>,
}

/// Lower matters more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// It breaks no contract, and has not ceased to agree with the reference.
    is_allowed: bool,
    effect: Effect,
    is_unnamed: bool,
    row: usize,
}

/// The cases in which an owner differs. None is about a static, which comes with whichever loads it.
pub fn own_cases(changed: &ChangedOwner) -> impl Iterator<Item = &str> {
    changed.cases.iter().filter(|_| changed.owner.is_live()).map(|case| &*case.name)
}

impl<'r> Row<'r> {
    fn new(owner: OwnerKey, model: Option<ModelId>, changed: Option<&'r ChangedOwner>) -> Self {
        let effect = changed.map_or(Effect::Unchanged, |changed| Effect::of(changed, &[]));
        let (captures, groups, breaches, details, aliases) = Default::default();
        Self { owner, model, changed, captures, groups, breaches, details, aliases, effect }
    }

    pub fn causes(&self) -> &'r [String] {
        self.changed.map_or(&[], |changed| &changed.causes)
    }

    pub fn direction(&self) -> Option<Direction> {
        self.changed?.direction
    }

    fn rank(&self, effect: Effect, row: usize) -> Rank {
        let is_allowed = self.breaches.is_empty() && self.direction() != Some(Direction::Broken);
        let is_unnamed = self.changed.is_none_or(|changed| changed.name.is_none());
        Rank { is_allowed, effect, is_unnamed, row }
    }
}

impl<'r> Rows<'r> {
    pub fn of(report: &'r Report) -> Self {
        let index = |capture| report.captures.element_offset(capture).expect("it is the report's");
        let (all, of_owner, breaches) = Default::default();
        let mut rows = Self { report, all, of_owner, breaches };
        for entry in groups(report).into_iter().flat_map(|group| group.entries) {
            let (changed, captures) = (entry.changed, entry.captures.into_iter().map(index));
            let row = Row::new(changed.owner, changed.model, Some(changed));
            rows.push(Row { captures: captures.collect(), ..row });
        }
        for (capture, changed) in report.changed() {
            let Some(row) = rows.find(changed.owner, index(capture)) else { continue };
            rows.all[row].aliases.extend(own_cases(changed).chain(changed.name.as_deref()));
            rows.all[row].groups.extend(&changed.groups);
        }

        let headlines: BTreeSet<_> =
            report.breaches().map(|(_, breach)| contract::headline(breach)).collect();
        rows.breaches = headlines.into_iter().collect();
        for (capture, breach) in report.breaches() {
            let Some((capture, owner)) = capture.map(index).zip(breach.owner) else { continue };
            let row = rows.find(owner, capture);
            let row = row.unwrap_or_else(|| rows.add_unchanged(owner, breach.model, capture));
            let kind = rows.breaches.binary_search(&contract::headline(breach));
            rows.all[row].breaches.extend(kind);
            rows.all[row].details.extend(breach.detail.as_deref());
        }
        rows
    }

    fn push(&mut self, row: Row<'r>) -> usize {
        self.of_owner.entry(row.owner).or_default().push(self.all.len());
        self.all.push(row);
        self.all.len() - 1
    }

    fn find_where(&self, owner: OwnerKey, is_it: impl Fn(&Row) -> bool) -> Option<usize> {
        self.of_owner.get(&owner)?.iter().copied().find(|&row| is_it(&self.all[row]))
    }

    fn find(&self, owner: OwnerKey, capture: usize) -> Option<usize> {
        self.find_where(owner, |row| row.captures.binary_search(&capture).is_ok())
    }

    fn add_unchanged(&mut self, owner: OwnerKey, model: Option<ModelId>, capture: usize) -> usize {
        let row = self.find_where(owner, |row| row.changed.is_none() && row.model == model);
        let row = row.unwrap_or_else(|| self.push(Row::new(owner, model, None)));
        self.all[row].captures.push(capture);
        row
    }

    pub fn of_example(&self, example: &Example) -> Option<usize> {
        let capture = self.report.captures.iter().position(|one| one.path == example.path)?;
        self.find(example.owner, capture)
    }

    /// Those that stay on any page: each example of the diagnosis, and the worst of each cause.
    fn indispensable(&self) -> BTreeSet<usize> {
        let mut worst = BTreeMap::new();
        for (index, row) in self.all.iter().enumerate() {
            let rank = row.rank(row.effect, index);
            for cause in row.causes() {
                worst.entry(cause).and_modify(|old| *old = rank.min(*old)).or_insert(rank);
            }
        }
        let examples = self.report.diagnosis.iter().flat_map(|diagnosis| {
            let causes = diagnosis.fit.iter().flat_map(|fit| &fit.causes);
            let groups = diagnosis.groups.iter().map(|group| &group.shortest);
            causes.map(|cause| &cause.shortest).chain(groups)
        });
        let examples = examples.filter_map(|example| self.of_example(example));
        worst.into_values().map(|rank| rank.row).chain(examples).collect()
    }

    /// Settles each row's effect, and gives the page's rows in order, each with its scenes. Only
    /// the scenes of the best so far outlast their capture, so more captures take no more memory.
    pub fn draw(
        &mut self,
        scenes_of: impl Fn(usize, &[&ChangedOwner]) -> Vec<Vec<Scene>> + Sync,
    ) -> Vec<(usize, Vec<Scene>)> {
        let (indispensable, best) = (self.indispensable(), Mutex::new(BTreeMap::new()));
        let offer = |index: usize, effect, scenes| {
            let mut best = best.lock().expect(POISONED);
            let rank = self.all[index].rank(effect, index);
            best.insert((!indispensable.contains(&index), rank), scenes);
            if best.len() > MOST_ROWS {
                best.pop_last();
            }
        };
        let mut by_capture = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (index, row) in self.all.iter().enumerate() {
            match row.changed {
                Some(one) => by_capture.entry(row.captures[0]).or_default().extend([(index, one)]),
                None => offer(index, row.effect, Vec::new()),
            }
        }
        let effects = by_capture.into_par_iter().flat_map_iter(|(capture, (indices, owners))| {
            let scenes = scenes_of(capture, &owners);
            indices.into_iter().zip(owners).zip(scenes).map(|((index, changed), scenes)| {
                let effect = Effect::of(changed, &scenes);
                offer(index, effect, scenes);
                (index, effect)
            })
        });
        for (index, effect) in effects.collect::<Vec<_>>() {
            self.all[index].effect = effect;
        }
        let mut best = Vec::from_iter(best.into_inner().expect(POISONED));
        best.sort_by_key(|((_, rank), _)| *rank);
        best.into_iter().map(|((_, rank), scenes)| (rank.row, scenes)).collect()
    }
}
