//! Events in, and each owner's shapes, cells and steps out.

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use crate::event::{Event, MotionTable, Spawn};
use crate::id::{CellId, ObjectId, OwnerKey};
use crate::prepare::Preparer;
use crate::results::{Moved, Shape, StepKind};
use crate::shapes::PartArray;
use crate::watch::Watcher;
use crate::world::World;
use crate::{Object, Rules, Space, limits};

/// Takes events one at a time, as `floodmark replay` does, and says what each owner then has.
pub struct Simulation<'w, W = ()> {
    world: &'w World,
    /// For the events of [`Self::apply`].
    preparer: Option<Preparer<'w>>,
    statics: Option<&'w FxHashSet<OwnerKey>>,
    #[doc(hidden)]
    pub space: Space<W>,
}

/// Where a move or a placement search left its object.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub mover: ObjectId,
    pub kind: StepKind,
    pub result: Box<Moved>,
}

impl Answer {
    pub fn step(&self) -> (StepKind, &Moved) {
        (self.kind, &self.result)
    }
}

impl<'w> Simulation<'w> {
    /// An empty world. Landblocks are loaded as events name their cells.
    pub fn new(world: &'w World, rules: Rules) -> Self {
        Self::watched(world, rules, ())
    }
}

impl<'w, W: Watcher> Simulation<'w, W> {
    #[doc(hidden)]
    pub fn watched(world: &'w World, rules: Rules, watcher: W) -> Self {
        Self { world, preparer: None, statics: None, space: Space::watched(rules, watcher) }
    }

    /// Makes loads register no statics but these, if any are given.
    #[doc(hidden)]
    #[must_use]
    pub fn with_statics(self, statics: Option<&'w FxHashSet<OwnerKey>>) -> Self {
        Self { statics, ..self }
    }

    /// Carries out an event, and gives the answer if it is a move. An update for an object that
    /// was never spawned does nothing.
    ///
    /// # Errors
    /// If the event is past a limit, or names a Setup or a cell that the world lacks.
    pub fn apply(&mut self, event: impl Into<Event>) -> Result<Option<Moved>> {
        let mut event = event.into();
        limits::admit(&mut event)?;
        let mut preparer = self.preparer.take().unwrap_or_else(|| Preparer::new(self.world, false));
        let mut answer = None;
        let done = preparer.push(event, None, None, &mut |prepared| {
            answer = self.perform(&prepared.event)?;
            Ok(())
        });
        self.preparer = Some(preparer);
        done.map(|()| answer.filter(|one| one.kind == StepKind::Move).map(|one| *one.result))
    }

    /// What a mover collides with, in the owner's frame. Empty for an unknown owner.
    pub fn shapes(&self, owner: impl Into<OwnerKey>) -> &[Shape] {
        self.space.owner(owner.into()).map_or(&[], |owner| &owner.form.shapes)
    }

    /// The cells that list an owner, ascending.
    pub fn cells(&self, owner: impl Into<OwnerKey>) -> Vec<CellId> {
        self.space.flood_set(owner.into()).into_vec()
    }

    /// Carries out an event that has been prepared. What else it changed is in [`Space::changes`]
    /// until the next.
    #[doc(hidden)]
    #[inline]
    pub fn perform(&mut self, event: &Event) -> Result<Option<Answer>> {
        self.space.forget_changes();
        let placed = |mover, result| Answer { mover, kind: StepKind::Placement, result };
        match event {
            Event::Position(to) => {
                return Ok(self.space.position(to)?.map(|end| placed(to.id, end)));
            }
            Event::Move(step) => {
                let result = Box::new(self.space.step(step)?);
                return Ok(Some(Answer { mover: step.id, kind: StepKind::Move, result }));
            }
            Event::Spawn(spawn) => {
                let end = self.space.spawn(self.object(spawn)?, spawn.place, spawn.search)?;
                return Ok(end.map(|end| placed(spawn.id, end)));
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
        let fresh = PartArray::new(model, spawn.scale, None);
        let look = PartArray {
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
}
