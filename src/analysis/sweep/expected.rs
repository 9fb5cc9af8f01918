//! Holding a blast radius to a contract. A Setup is one live owner, whose history is all its poses.

use std::collections::BTreeMap;
use std::sync::Mutex;

use anyhow::Result;
use floodmark_physics::id::{ModelId, OwnerKey};
use floodmark_physics::world::World;

use super::runs::Run;
use crate::analysis::contract::Measurer;
use crate::diff::contract::{Breach, Contract, ContractCheck};
use crate::diff::{ChangedOwner, Coverage, Diff, Options};
use crate::snapshot::SetupWithSwaps;

/// What the runs of one sweep share.
pub struct Expected<'a> {
    pub measurer: Option<Measurer<'a>>,
    check: Mutex<ContractCheck<'a>>,
}

impl<'a> Expected<'a> {
    pub fn new(contract: &'a Contract, world: &'a World, options: &'a Options) -> Self {
        Self {
            measurer: Measurer::of(Some(contract), world, options.tolerance),
            check: Mutex::new(ContractCheck::new(contract, Some(world), options)),
        }
    }

    /// `model` tells that of each owner, which not every build reports.
    ///
    /// # Errors
    /// If a term cannot be judged.
    pub fn breaches(
        &self,
        run: &Run,
        model: impl Fn(OwnerKey) -> Option<ModelId>,
    ) -> Result<Vec<Breach>> {
        let Some(mut diff) = run.diff.clone() else { return Ok(Vec::new()) };
        for compared in &mut diff.compared_owners {
            if let Some(model) = model(compared.owner) {
                compared.setups = vec![SetupWithSwaps { model, parts: Vec::new() }];
            }
        }
        if let Some((measurer, evidence)) = self.measurer.zip(run.evidence.as_ref()) {
            measurer.add(&mut diff, evidence, "")?;
        }
        merge_poses(&mut diff, model);
        let mut breaches = self.check.lock().expect("checking does not panic").add(&diff, 0)?;
        // The ids of live owners are made up, and mean nothing outside their run.
        breaches.iter_mut().for_each(|one| one.owner = one.owner.filter(|key| !key.is_live()));
        Ok(breaches)
    }

    pub fn into_check(self) -> ContractCheck<'a> {
        self.check.into_inner().expect("checking does not panic")
    }
}

/// Leaves one live owner for each model, with the changes and the worst coverage of all its poses.
fn merge_poses(diff: &mut Diff, model: impl Fn(OwnerKey) -> Option<ModelId>) {
    let setup = |owner: OwnerKey| model(owner).filter(|_| owner.is_live());
    let is_same = |one, other| setup(one).is_some() && setup(one) == setup(other);
    for compared in &mut diff.compared_owners {
        // So are the numbers of events.
        if let Some(Coverage::Uncovered { at, .. }) = &mut compared.coverage {
            *at = None;
        }
    }
    diff.compared_owners.dedup_by(|later, first| {
        let is_same = is_same(later.owner, first.owner);
        if is_same {
            first.coverage = first.coverage.take().max(later.coverage.take());
        }
        is_same
    });
    diff.changed.sort_by_key(|changed| changed.owner);
    diff.changed.dedup_by(|later, first| {
        let is_same = is_same(later.owner, first.owner);
        if is_same {
            merge(first, later);
        }
        is_same
    });
    let owners = diff.compared_owners.iter().map(|compared| compared.owner);
    let firsts: BTreeMap<_, _> = owners.filter_map(|owner| Some((setup(owner)?, owner))).collect();
    for changed in &mut diff.changed {
        let first = setup(changed.owner).and_then(|model| firsts.get(&model));
        changed.owner = first.copied().unwrap_or(changed.owner);
    }
}

fn merge(first: &mut ChangedOwner, later: &mut ChangedOwner) {
    first.presence = first.presence.or(later.presence);
    first.shapes.append(&mut later.shapes);
    first.cells = first.cells.take().or(later.cells.take());
    first.emptied = first.emptied.take().or(later.emptied.take());
    first.add_cells(later.gained.to_vec(), later.lost.to_vec());
}
