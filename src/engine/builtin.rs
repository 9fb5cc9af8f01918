//! The built-in core as a build: events in, the physics' changes out.

use anyhow::Result;
use floodmark_physics::event::Prepared;
use floodmark_physics::results::Route;
use floodmark_physics::watch::Watcher;
use floodmark_physics::{Answer, Change, Counts, Simulation};

use super::{Engine, Observer};
use crate::observation::{Fact, FloodSet, Inventory, Observation, Reports};

/// Whether the core refused an event as too much work.
pub fn is_past_limit(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(floodmark_physics::Error::Limit(_)))
}

pub fn start(name: &str) -> Observation {
    Observation::Start { build: name.to_owned(), reports: Reports::all() }
}

/// What the simulation's latest event came to. That was event `at`.
#[inline]
pub fn observe<W: Watcher>(
    core: &Simulation<W>,
    at: u64,
    answer: Option<Answer>,
    out: &mut Observer,
) -> Result<()> {
    if let Some(Answer { mover, kind, result }) = answer {
        out(Observation::Fact { at, owner: mover.into(), fact: Fact::answer(kind, result) })?;
    }
    core.space.changes().iter().try_for_each(|&change| report(core, at, change, out))
}

#[inline]
fn report<W: Watcher>(
    core: &Simulation<W>,
    at: u64,
    change: Change,
    out: &mut Observer,
) -> Result<()> {
    let (Change::Shapes(key) | Change::Cells(key) | Change::Gone(key)) = change;
    let fact = match (change, core.space.owner(key)) {
        (Change::Shapes(_), Some(owner)) => Fact::Shapes(Inventory {
            model: owner.part_array.model.id,
            shapes: owner.collision.shapes.clone(),
        }),
        (Change::Cells(_), Some(owner)) => {
            let cells = core.space.flood_set(key);
            Fact::Cells(FloodSet {
                route: Some(if cells.is_empty() { Route::None } else { owner.route() }),
                cells,
            })
        }
        _ => Fact::Gone,
    };
    out(Observation::Fact { at, owner: key, fact })
}

impl<W: Watcher> Engine for Simulation<'_, W> {
    fn apply(
        &mut self,
        &Prepared { at, ref event, .. }: &Prepared,
        out: &mut Observer,
    ) -> Result<()> {
        let answer = self.perform(event)?;
        observe(self, at, answer, out)
    }

    fn finish(&mut self, at: u64, out: &mut Observer) -> Result<Counts> {
        out(Observation::End { at })?;
        Ok(self.space.counts())
    }
}
