//! Holding the diffs of one run to a contract.

use anyhow::{Context, Result, bail, ensure};
use floodmark_physics::id::ModelId;
use floodmark_physics::world::{Models, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Breach, Change, Contract, ContractResult, Fault, ShapeKind, direction};
use crate::diff::{
    Aspect, ChangedOwner, Compared, ComparedOwner, Coverage, Diff, Options, ShapesChange, describe,
};
use crate::support::text::{counted, grouped, listed};

/// How many models or cases an error names.
const MOST_NAMED: usize = 5;

pub struct ContractCheck<'a> {
    contract: &'a Contract,
    world: Option<&'a World>,
    options: &'a Options,
    /// For each clause.
    matched: Vec<Matched>,
    /// The models of the owners compared.
    models: FxHashSet<ModelId>,
    compared: Compared,
    skipped_primitives: u64,
}

/// The owners that one clause has matched.
#[derive(Clone, Default)]
struct Matched {
    owners: u64,
    /// One of them had geometry to cover.
    has_geometry: bool,
    /// The names of their walks.
    walks: FxHashSet<String>,
}

impl<'a> ContractCheck<'a> {
    /// `options` are those of the diffs, and list the owners. There is a world if the contract
    /// needs one.
    pub fn new(contract: &'a Contract, world: Option<&'a World>, options: &'a Options) -> Self {
        let matched = vec![Matched::default(); contract.clauses.len()];
        let (models, compared) = Default::default();
        Self { contract, world, options, matched, models, compared, skipped_primitives: 0 }
    }

    /// The breaches in one capture's diff, whose second build passed over so many primitives.
    ///
    /// # Errors
    /// If the contract binds something that was not compared, or a record is damaged.
    pub fn add(&mut self, diff: &Diff, skipped_primitives: u64) -> Result<Vec<Breach>> {
        self.ensure_compared(diff)?;
        self.compared += diff.compared;
        self.skipped_primitives += skipped_primitives;

        let changed: FxHashMap<_, _> = diff.changed.iter().map(|one| (one.owner, one)).collect();
        let mut breaches = Vec::new();
        for compared in &diff.compared_owners {
            let changed = changed.get(&compared.owner).copied();
            let model = compared.setups.first().map(|setup| setup.model);
            self.models.extend(compared.setups.iter().map(|setup| setup.model));
            let mut breach = |clause, Fault { term, message, detail }| {
                let owner = Some(compared.owner);
                breaches.push(Breach { term, clause, owner, model, message, detail });
            };
            let mut unexpected = changed.map(ChangedOwner::aspects).unwrap_or_default();
            let mut first_match = None;
            for (number, clause) in (1..).zip(&self.contract.clauses) {
                if clause.matches(compared, self.world)? {
                    self.matched[number - 1].add(compared);
                    first_match.get_or_insert(number);
                    unexpected.retain(|&aspect| !clause.allows(aspect));
                    let faults = self.faults(clause, compared, changed);
                    for fault in faults.with_context(|| self.contract.name.clone())? {
                        breach(Some(number), fault);
                    }
                }
            }
            if !unexpected.is_empty() {
                let why = match first_match {
                    Some(_) => "which neither `must` nor `may` names",
                    None => "and no [[change]] matches it",
                };
                let message = format!("{} changed, {why}", Aspect::listed(&unexpected));
                breach(first_match, Fault::new("unexpected", message));
            }
        }
        if !diff.content_removed.is_empty() || !diff.content_added.is_empty() {
            let message = "the trace needs other Setups or landblocks than its baseline did";
            breaches.push(Breach::of_no_owner("unexpected", None, message.to_owned()));
        }
        Ok(breaches)
    }

    /// Why terms cannot be judged, when every capture has been added: they are about something that
    /// none of them had.
    pub fn unjudged_terms(&self) -> Vec<String> {
        let Contract { name, clauses, .. } = self.contract;
        let named = clauses.iter().flat_map(|clause| match &clause.models {
            Models::Ids(ids) => &ids[..],
            Models::Class(_) => &[],
        });
        let models = named.filter(|model| !self.models.contains(model)).map(ModelId::to_string);
        let models = listed(&Vec::from_iter(models), MOST_NAMED);
        let mut errors = Vec::from_iter((!models.is_empty()).then(|| {
            format!(
                "{name}: no owner that was compared has {models}; correct `models`, or add a \
                 capture with it"
            )
        }));
        let numbered = (1..).zip(clauses.iter().zip(&self.matched));
        for (number, (clause, matched)) in numbered.filter(|(_, one)| one.1.owners > 0) {
            let mut lacks = |term: &str, what: &str| {
                errors.push(format!(
                    "{name}: `{term}` cannot be judged, since no owner that [[change]] {number} \
                     matches has {what}"
                ));
            };
            if clause.covered && !matched.has_geometry {
                lacks("covered", "collision geometry in the world");
            }
            for (change, which) in clause.walk_changes() {
                let cases = which.named().iter().filter(|&case| !matched.walks.contains(case));
                let cases: Vec<_> = cases.map(|case| describe::case_name(case)).collect();
                if !cases.is_empty() {
                    let cases = listed(&cases, MOST_NAMED);
                    lacks(change.term(), &format!("a move in a case named {cases}"));
                } else if matched.walks.is_empty() {
                    lacks(change.term(), "a move");
                }
            }
        }
        errors
    }

    /// Judges the terms that are about the whole run.
    pub fn finish(self) -> ContractResult {
        let matched: Vec<_> = self.matched.iter().map(|matched| matched.owners).collect();
        let unmatched = (1..).zip(&matched).filter(|(_, owners)| **owners == 0);
        let proves_nothing = "no owner matches it, so this run proves nothing about it";
        let mut breaches: Vec<_> = unmatched
            .map(|(number, _)| {
                Breach::of_no_owner("change", Some(number), proves_nothing.to_owned())
            })
            .collect();
        let Compared { moves, failed_moves, ticks, failed_ticks, .. } = self.compared;
        for (term, least, noun, count, failed, how) in [
            ("min-moves", self.contract.min_moves, "move", moves, failed_moves, "failed"),
            ("min-ticks", self.contract.min_ticks, "tick", ticks, failed_ticks, "had no cell"),
        ] {
            let Some(least) = least.filter(|&least| count < least) else { continue };
            let mut message =
                format!("compared {}, fewer than {}", counted(count, noun), grouped(least));
            if failed > 0 {
                message += &format!("; {} {how}, which is no evidence", grouped(failed));
            }
            breaches.push(Breach::of_no_owner(term, None, message));
        }
        let skipped = self.skipped_primitives;
        if let Some(wanted) = self.contract.skipped_primitives.filter(|&wanted| skipped != wanted) {
            let (skipped, wanted) = (counted(skipped, "primitive"), grouped(wanted));
            let message =
                format!("the second build passed over {skipped} at query time, not {wanted}");
            breaches.push(Breach::of_no_owner("skipped-primitives", None, message));
        }
        let contract = self.contract.name.clone();
        ContractResult { contract, matched, breaches, unlisted_breaches: 0 }
    }

    /// A term about something that nobody looked at would hold whatever the builds do.
    fn ensure_compared(&self, diff: &Diff) -> Result<()> {
        for clause in &self.contract.clauses {
            if let Some(term) = clause.walk_terms().next() {
                ensure!(
                    !diff.has_format_1,
                    "{}: `{term}` needs each move's result, which a baseline of format 1 does not \
                     hold; accept it again with the build that made it",
                    self.contract.name
                );
            }
            for (term, aspect) in clause.bound_aspects() {
                if !self.options.compares(aspect, diff.common) {
                    bail!(
                        "{}: `{term}` is about {}, which a side does not report or the filter \
                         leaves out; compare them, or take the term out",
                        self.contract.name,
                        aspect.name()
                    );
                }
            }
        }
        Ok(())
    }

    fn faults(
        &self,
        clause: &Change,
        compared: &ComparedOwner,
        changed: Option<&ChangedOwner>,
    ) -> Result<Vec<Fault>> {
        let mut faults = Vec::new();
        let differing = changed.map(ChangedOwner::aspects).unwrap_or_default();
        let mut same = clause.must.clone();
        same.retain(|aspect| !differing.contains(aspect));
        if !same.is_empty() {
            faults.push(Fault::new("must", format!("{} did not change", Aspect::listed(&same))));
        }
        faults.extend(direction::cell_faults(clause, changed));
        if clause.covered {
            let coverage = compared.coverage.as_ref().context("`covered` was not worked out")?;
            faults.extend(direction::coverage_fault(coverage));
        }
        for (change, which) in clause.walk_changes() {
            faults.extend(change.faults(which, compared)?);
        }
        let Some(changed) = changed else { return Ok(faults) };
        if let Some(kinds) = &clause.shapes_removed {
            let fault = changed.shapes.iter().find_map(|change| self.removal_fault(change, kinds));
            faults.extend(fault.map(|fault| Fault::new("shapes-removed", fault)));
        }
        let loses_all =
            |change: &ShapesChange| !change.before.is_empty() && change.after.is_empty();
        if clause.never_empty && changed.emptied.is_some() {
            faults.push(Fault::new("never-empty", "it lost all its cells"));
        } else if clause.never_empty && changed.shapes.iter().any(loses_all) {
            faults.push(Fault::new("never-empty", "it lost all its shapes"));
        }
        Ok(faults)
    }

    fn removal_fault(&self, change: &ShapesChange, kinds: &[ShapeKind]) -> Option<&'static str> {
        let is_removed = |shape| kinds.contains(&ShapeKind::of(shape));
        let kept: Vec<_> = change.before.iter().filter(|shape| !is_removed(shape)).collect();
        let differs = |(old, new)| self.options.tolerance.shape_difference(old, new).is_some();
        if change.after.len() < kept.len() {
            Some("it lost a shape of another kind")
        } else if change.after.iter().any(is_removed) {
            Some("it still has a shape of a kind that was to go")
        } else if change.after.len() > kept.len() {
            Some("it gained a shape")
        } else if std::iter::zip(kept, &change.after).any(differs) {
            Some("a shape that was to stay is not as it was")
        } else {
            matches!(change.models, [Some(old), Some(new)] if old != new)
                .then_some("it has another model")
        }
    }
}

impl Matched {
    fn add(&mut self, compared: &ComparedOwner) {
        self.owners += 1;
        self.has_geometry |= compared.coverage > Some(Coverage::NoGeometry);
        let shortfalls = compared.walks.iter().filter_map(|walk| walk.shortfall.as_ref());
        self.walks.extend(shortfalls.map(|shortfall| shortfall.case.clone()));
    }
}
