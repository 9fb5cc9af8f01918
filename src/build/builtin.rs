//! The built-in core as a build: events in, the physics' changes out.

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use super::{Engine, Observer};
use crate::event::{Event, MotionTable, Prepared, Spawn};
use crate::id::OwnerKey;
use crate::observation::{Cells, Fact, Observation, Reports, Route};
use crate::physics::shapes::Look;
use crate::physics::watch::Watcher;
use crate::physics::{Change, Counts, Object, Rules, Space};
use crate::world::World;

pub struct Core<'w, W = ()> {
    world: &'w World,
    statics: Option<&'w FxHashSet<OwnerKey>>,
    pub space: Space<W>,
}

impl<'w> Core<'w> {
    pub(super) fn start(
        world: &'w World,
        name: &str,
        rules: Rules,
        out: &mut Observer,
    ) -> Result<Self> {
        out(Observation::Start { build: name.to_owned(), reports: Reports::all() })?;
        Ok(Self::new(world, Space::new(rules)))
    }
}

impl<'w, W: Watcher> Core<'w, W> {
    pub fn new(world: &'w World, space: Space<W>) -> Self {
        Self { world, statics: None, space }
    }

    /// Makes loads register no statics but these, if any are given.
    #[must_use]
    pub fn with_statics(self, statics: Option<&'w FxHashSet<OwnerKey>>) -> Self {
        Self { statics, ..self }
    }

    /// Carries out an event, and gives the answer if it is a move or a placement. What else it
    /// changed is left in [`Space::changes`].
    #[inline]
    pub fn perform(&mut self, event: &Event) -> Result<Option<Fact>> {
        match event {
            Event::Position(position) => {
                return Ok(self.space.position(position)?.map(Fact::Placed));
            }
            Event::Move(step) => return Ok(Some(Fact::Moved(Box::new(self.space.step(step)?)))),
            Event::Spawn(spawn) => {
                let placed = self.space.spawn(self.object(spawn)?, spawn.place, spawn.search)?;
                return Ok(placed.map(Fact::Placed));
            }
            Event::Load(id) => {
                let landblock = self.world.landblock(*id)?;
                self.space.load_with(
                    &landblock.with_context(|| format!("the world has no landblock {id}"))?,
                    |key| self.statics.is_none_or(|only| only.contains(&key)),
                )?;
            }
            Event::Unload(id) => self.space.unload(*id),
            Event::State(id, state) => self.space.set_state(*id, *state),
            Event::Appearance(id, parts) => self.space.set_swaps(*id, self.world.swaps(parts)?),
            Event::Withdraw(id) => self.space.withdraw(*id),
            Event::Despawn(id) => self.space.despawn(*id),
            Event::Mark(_) => {}
        }
        Ok(None)
    }

    fn object(&self, spawn: &Spawn) -> Result<Object> {
        let model = self.world.model(spawn.setup)?;
        let model = model.with_context(|| format!("the world has no setup {}", spawn.setup))?;
        let fresh = Look::new(model, spawn.scale, None);
        let look = Look {
            swaps: self.world.swaps(&spawn.parts)?,
            state: spawn.state.unwrap_or(fresh.state),
            placement: spawn.placement,
            motion: match spawn.motion_table {
                MotionTable::OfSetup => fresh.motion.clone(),
                MotionTable::None => None,
                MotionTable::Named(table) => self.world.default_state(table)?,
            },
            ..fresh
        };
        Ok(Object { id: spawn.id, look, traits: spawn.traits, rotation: spawn.rotation })
    }

    #[inline]
    fn report(&self, at: u64, change: Change, out: &mut Observer) -> Result<()> {
        let (Change::Shapes(key) | Change::Cells(key) | Change::Gone(key)) = change;
        let fact = match (change, self.space.owner(key)) {
            (Change::Shapes(_), Some(owner)) => {
                Fact::Shapes { model: owner.look.model.id, shapes: owner.form.shapes.clone() }
            }
            (Change::Cells(_), Some(owner)) => {
                let mut cells: Cells = self.space.cells(key).collect();
                cells.sort_unstable();
                Fact::Cells {
                    route: Some(if cells.is_empty() { Route::None } else { owner.form.route }),
                    cells,
                }
            }
            _ => Fact::Gone,
        };
        out(Observation::Fact { at, owner: key, fact })
    }
}

impl<W: Watcher> Engine for Core<'_, W> {
    fn apply(
        &mut self,
        &Prepared { at, ref event, .. }: &Prepared,
        out: &mut Observer,
    ) -> Result<()> {
        if let Some(fact) = self.perform(event)?
            && let Some(mover) = event.object()
        {
            out(Observation::Fact { at, owner: mover.into(), fact })?;
        }
        self.space.changes().iter().try_for_each(|&change| self.report(at, change, out))?;
        self.space.forget_changes();
        Ok(())
    }

    fn finish(&mut self, at: u64, out: &mut Observer) -> Result<Counts> {
        out(Observation::End { at })?;
        Ok(self.space.counts())
    }
}
