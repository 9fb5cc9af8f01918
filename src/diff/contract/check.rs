//! Holding the diffs of one run to a contract.

use anyhow::{Context, Result, bail};
use floodmark_physics::id::ModelId;
use floodmark_physics::world::{Models, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Breach, Change, Contract, ContractResult, ShapeKind};
use crate::diff::{Aspect, ChangedOwner, Compared, ComparedOwner, Diff, Options, ShapesChange};
use crate::observation::Reports;
use crate::snapshot::SetupWithSwaps;
use crate::support::text::{counted, grouped};

pub struct ContractCheck<'a> {
    contract: &'a Contract,
    world: Option<&'a World>,
    options: &'a Options,
    matched: Vec<u64>,
    /// The models of the owners compared.
    models: FxHashSet<ModelId>,
    compared: Compared,
    skipped_primitives: u64,
}

impl<'a> ContractCheck<'a> {
    /// `options` are those of the diffs, and list the owners. There is a world if the contract
    /// needs one.
    pub fn new(contract: &'a Contract, world: Option<&'a World>, options: &'a Options) -> Self {
        let matched = vec![0; contract.clauses.len()];
        let (models, compared) = Default::default();
        Self { contract, world, options, matched, models, compared, skipped_primitives: 0 }
    }

    /// The breaches in one capture's diff, whose second build passed over so many primitives.
    ///
    /// # Errors
    /// If the contract binds something that was not compared, or a record is damaged.
    pub fn add(&mut self, diff: &Diff, skipped_primitives: u64) -> Result<Vec<Breach>> {
        self.ensure_compared(diff.common)?;
        self.compared += diff.compared;
        self.skipped_primitives += skipped_primitives;

        let changed: FxHashMap<_, _> = diff.changed.iter().map(|one| (one.owner, one)).collect();
        let mut breaches = Vec::new();
        for compared in &diff.compared_owners {
            let changed = changed.get(&compared.owner).copied();
            let model = compared.setups.first().map(|setup| setup.model);
            self.models.extend(compared.setups.iter().map(|setup| setup.model));
            let mut breach = |term, clause, message| {
                breaches.push(Breach { term, clause, owner: Some(compared.owner), model, message });
            };
            let mut unexpected = changed.map(ChangedOwner::aspects).unwrap_or_default();
            let mut first_match = None;
            for (number, clause) in (1..).zip(&self.contract.clauses) {
                if self.matches(clause, compared)? {
                    self.matched[number - 1] += 1;
                    first_match.get_or_insert(number);
                    unexpected
                        .retain(|one| !clause.must.contains(one) && !clause.may.contains(one));
                    for (term, message) in self.broken_terms(clause, changed) {
                        breach(term, Some(number), message);
                    }
                }
            }
            if !unexpected.is_empty() {
                let why = match first_match {
                    Some(_) => "which neither `must` nor `may` names",
                    None => "and no [[change]] matches it",
                };
                breach(
                    "unexpected",
                    first_match,
                    format!("{} changed, {why}", Aspect::listed(&unexpected)),
                );
            }
        }
        if !diff.content_removed.is_empty() || !diff.content_added.is_empty() {
            let message = "the trace needs other Setups or landblocks than its baseline did";
            breaches.push(of_no_owner("unexpected", None, message.to_owned()));
        }
        Ok(breaches)
    }

    /// The models that the contract names and no compared owner has.
    pub fn unmatched_models(&self) -> Vec<ModelId> {
        let named = self.contract.clauses.iter().flat_map(|clause| match &clause.models {
            Models::Ids(ids) => &ids[..],
            Models::Class(_) => &[],
        });
        named.filter(|model| !self.models.contains(model)).copied().collect()
    }

    /// Judges the terms that are about the whole run.
    pub fn finish(self) -> ContractResult {
        let unmatched = (1..).zip(&self.matched).filter(|(_, owners)| **owners == 0);
        let proves_nothing = "no owner matches it, so this run proves nothing about it";
        let mut breaches: Vec<_> = unmatched
            .map(|(number, _)| of_no_owner("change", Some(number), proves_nothing.to_owned()))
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
            breaches.push(of_no_owner(term, None, message));
        }
        let skipped = self.skipped_primitives;
        if let Some(wanted) = self.contract.skipped_primitives.filter(|&wanted| skipped != wanted) {
            let (skipped, wanted) = (counted(skipped, "primitive"), grouped(wanted));
            let message =
                format!("the second build passed over {skipped} at query time, not {wanted}");
            breaches.push(of_no_owner("skipped-primitives", None, message));
        }
        ContractResult { contract: self.contract.name.clone(), matched: self.matched, breaches }
    }

    /// A term about something that nobody looked at would hold whatever the builds do.
    fn ensure_compared(&self, common: Reports) -> Result<()> {
        for clause in &self.contract.clauses {
            let bound = (clause.must.iter().map(|&aspect| ("must", aspect)))
                .chain(clause.shapes_removed.as_ref().map(|_| ("shapes-removed", Aspect::Shapes)))
                .chain(clause.never_empty.then_some(("never-empty", Aspect::Cells)));
            for (term, aspect) in bound {
                if !self.options.compares(aspect, common) {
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

    fn matches(&self, clause: &Change, compared: &ComparedOwner) -> Result<bool> {
        if !clause.owners.include(compared.owner) {
            return Ok(false);
        }
        for SetupWithSwaps { model, parts } in &compared.setups {
            let is_included = match self.world {
                Some(world) => clause.models.include(world, *model, parts)?,
                None => clause.models.names(*model).context("a class of models needs a world")?,
            };
            if is_included {
                return Ok(true);
            }
        }
        // An engine that reports cells alone does not say what a static's model is.
        Ok(clause.models == Models::ALL)
    }

    fn broken_terms(
        &self,
        clause: &Change,
        changed: Option<&ChangedOwner>,
    ) -> Vec<(&'static str, String)> {
        let mut broken = Vec::new();
        let differing = changed.map(ChangedOwner::aspects).unwrap_or_default();
        let mut same = clause.must.clone();
        same.retain(|aspect| !differing.contains(aspect));
        if !same.is_empty() {
            broken.push(("must", format!("{} did not change", Aspect::listed(&same))));
        }
        let Some(changed) = changed else { return broken };
        if let Some(kinds) = &clause.shapes_removed {
            let fault = changed.shapes.iter().find_map(|change| self.removal_fault(change, kinds));
            broken.extend(fault.map(|fault| ("shapes-removed", fault.to_owned())));
        }
        let loses_all =
            |change: &ShapesChange| !change.before.is_empty() && change.after.is_empty();
        if clause.never_empty && changed.emptied.is_some() {
            broken.push(("never-empty", "it lost all its cells".to_owned()));
        } else if clause.never_empty && changed.shapes.iter().any(loses_all) {
            broken.push(("never-empty", "it lost all its shapes".to_owned()));
        }
        broken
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

fn of_no_owner(term: &'static str, clause: Option<usize>, message: String) -> Breach {
    Breach { term, clause, owner: None, model: None, message }
}
