//! What a contract's terms need from the events: whether owners are covered, and where walks aim.

mod coverage;

use anyhow::{Context, Result, bail};
use floodmark_physics::Rules;
use floodmark_physics::event::Event;
use floodmark_physics::geometry::{Vec3, land};
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;
use rustc_hash::{FxHashMap, FxHashSet};

use super::diagnosis::{Evidence, Side};
use crate::diff::contract::Contract;
use crate::diff::verdict::{CaptureResult, Judgement};
use crate::diff::{ComparedOwner, Diff, Shortfall, Tolerance};
use crate::engine::Build;
use crate::observation::Reports;
use crate::project::captures::Capture;
use crate::replay::Runner;
use crate::replay::spool::Spool;
use crate::snapshot::{Recorder, Snapshot};

/// Where the results of the side after are to be had.
#[derive(Clone, Copy)]
enum After<'a> {
    Rules(Rules),
    Snapshot(&'a Snapshot),
}

/// Works out what one contract asks of each diff.
#[derive(Clone, Copy)]
pub struct Measurer<'a> {
    contract: &'a Contract,
    world: &'a World,
    tolerance: Tolerance,
}

impl<'a> Measurer<'a> {
    /// `None` if there is no contract, or a diff alone tells all that it asks.
    pub fn of(
        contract: Option<&'a Contract>,
        world: &'a World,
        tolerance: Tolerance,
    ) -> Option<Self> {
        let contract = contract.filter(|contract| contract.term_that_needs_events().is_some())?;
        Some(Self { contract, world, tolerance })
    }

    /// For a capture that was compared with `build` as the side after. Where neither the `evidence`
    /// nor the build's `run` was kept, it is replayed again. If that fails, so does the result.
    pub fn add_to_result(
        self,
        result: &mut CaptureResult,
        (runner, capture): (&Runner, &Capture),
        build: &Build,
        evidence: Option<&Evidence>,
        run: Option<&Snapshot>,
    ) {
        let Some(diff) = result.diff_mut() else { return };
        let mut add = || {
            if let Some(evidence) = evidence {
                return self.add(diff, evidence, &capture.name);
            }
            let (spool, again) = (runner.spool(&capture.path)?.0, &mut None);
            let after = match (build.rules(), run) {
                (Some(rules), _) => After::Rules(rules),
                (None, Some(run)) => After::Snapshot(run),
                (None, None) => After::Snapshot(
                    again.insert(runner.record(&capture.path, build, Recorder::default())?.0),
                ),
            };
            self.measure(diff, &spool, after, &capture.name)
        };
        if let Err(error) = add() {
            result.judgement = Judgement::failed(error.context(result.path.clone()));
        }
    }

    /// `name` is that of a walk which comes before any mark.
    ///
    /// # Errors
    /// If a term cannot be judged, or the events cannot be replayed.
    pub fn add(self, diff: &mut Diff, evidence: &Evidence, name: &str) -> Result<()> {
        let said;
        let after = match &evidence.sides {
            [Side::Log(_), _] | [_, Side::Log(_)] => bail!(
                "{}: a log of probes does not tell enough to judge `{}`; add floodmark's recorder \
                 to the client, or take the term out",
                self.contract.name,
                self.contract.term_that_needs_events().unwrap_or_default()
            ),
            [_, Side::Rules(rules)] => After::Rules(*rules),
            [_, side] => {
                said = side.snapshot()?.context("the side after has no results")?;
                After::Snapshot(&said)
            }
        };
        self.measure(diff, &evidence.spool, after, name)
    }

    fn measure(self, diff: &mut Diff, spool: &Spool, after: After, name: &str) -> Result<()> {
        let Self { contract, world, tolerance } = self;
        if contract.clauses.iter().any(|clause| clause.walk_terms().next().is_some()) {
            add_shortfalls(&mut diff.compared_owners, spool, name)?;
        }
        let mut bound = FxHashSet::default();
        // Without cells, the contract's check says what is wrong.
        let has_cells = diff.common.contains(Reports::CELLS);
        for clause in contract.clauses.iter().filter(|clause| clause.covered && has_cells) {
            for compared in &diff.compared_owners {
                bound.extend(clause.matches(compared, Some(world))?.then_some(compared.owner));
            }
        }
        let mut found = coverage::of(bound, world, spool, after, tolerance)
            .with_context(|| format!("{}: `covered` cannot be judged", contract.name))?;
        for compared in &mut diff.compared_owners {
            compared.coverage = found.remove(&compared.owner);
        }
        Ok(())
    }
}

fn add_shortfalls(owners: &mut [ComparedOwner], spool: &Spool, name: &str) -> Result<()> {
    let mut walks: FxHashMap<(OwnerKey, u64), _> = (owners.iter_mut())
        .flat_map(|ComparedOwner { owner, walks, .. }| {
            walks.iter_mut().filter_map(|walk| Some(((*owner, walk.at?), walk)))
        })
        .collect();
    let mut case = name.to_owned();
    for prepared in spool.events() {
        let prepared = prepared?;
        match prepared.event {
            Event::Mark(name) => case = name,
            Event::Move(step) => {
                if let Some(walk) = walks.remove(&(step.id.into(), prepared.at)) {
                    let metres = walk.ends.map(|end| level_distance(end, step.target));
                    walk.shortfall = Some(Shortfall { case: case.clone(), metres });
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// A target is in the frame of the landblock where its move starts, and an end in that of the one
/// where it stops. Whole landblocks between the two are taken for that change of frame.
fn level_distance(end: Vec3, target: Vec3) -> f32 {
    let offset = (target - end).with_z(0.0);
    (offset - (offset / land::BLOCK_SIDE).round() * land::BLOCK_SIDE).length()
}
