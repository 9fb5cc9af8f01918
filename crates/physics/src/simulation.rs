//! Events in, and each owner's shapes, cells and steps out.

use rustc_hash::FxHashSet;

use crate::event::{ContactState, Event, Missing, Place, Spawn};
use crate::geometry::Rotation;
use crate::id::{CellId, ObjectId, OwnerKey};
use crate::prepare::Preparer;
use crate::results::{Moved, Shape, StepKind};
use crate::shapes::PartArray;
use crate::watch::Watcher;
use crate::world::World;
use crate::{Dynamics, Error, Object, Rules, Space, limits};

/// Takes events one at a time, as `floodmark replay` does, and says what each owner then has.
pub struct Simulation<'w, W = ()> {
    world: &'w World,
    /// For the events of [`Simulation::apply`].
    preparer: Option<Preparer<'w>>,
    statics: Option<&'w FxHashSet<OwnerKey>>,
    #[doc(hidden)]
    pub space: Space<W>,
}

/// Where a move, a tick or a placement search left its object.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    pub mover: ObjectId,
    pub kind: StepKind,
    pub result: Moved,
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

    /// Carries out an event, and gives the answer if it is a move, a tick or a placement search. An update for an object that
    /// was never spawned does nothing.
    ///
    /// # Errors
    /// If the event is past a limit, or names a Setup or a cell that the world lacks.
    ///
    /// ```
    /// use floodmark_physics::{Error, Missing, ModelId, ObjectId, Rules, Simulation, Spawn, World};
    ///
    /// let world = World::sample();
    /// let unknown = ModelId(0x0200_FFFF);
    /// let refusal = Simulation::new(&world, Rules::RETAIL).apply(Spawn::new(ObjectId(1), unknown, None));
    /// assert!(matches!(refusal, Err(Error::Missing(Missing::Setup(id))) if id == unknown));
    /// ```
    pub fn apply(&mut self, event: impl Into<Event>) -> Result<Option<Moved>, Error> {
        self.apply_event(event.into())
    }

    /// Not generic, so the unwatched physics is compiled here. An unoptimised dependent then
    /// links to this crate's optimised copy.
    fn apply_event(&mut self, event: Event) -> Result<Option<Moved>, Error> {
        self.submit(event)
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

    /// [`Simulation::apply`], for any watcher.
    #[doc(hidden)]
    pub fn submit(&mut self, mut event: Event) -> Result<Option<Moved>, Error> {
        limits::admit(&mut event)?;
        let mut preparer = self.preparer.take().unwrap_or_else(|| Preparer::new(self.world, false));
        let mut answer = None;
        let done = preparer.push(event, None, None, &mut |prepared| {
            answer = self.perform(&prepared.event)?;
            Ok(())
        });
        self.preparer = Some(preparer);
        done.map(|()| answer.map(|one| one.result))
    }

    /// What a mover collides with, in the owner's frame. Empty for an unknown owner.
    pub fn shapes(&self, owner: impl Into<OwnerKey>) -> &[Shape] {
        self.space.owner(owner.into()).map_or(&[], |owner| &owner.collision.shapes)
    }

    /// The cells that list an owner, ascending.
    pub fn cells(&self, owner: impl Into<OwnerKey>) -> Vec<CellId> {
        self.space.flood_set(owner.into()).into_vec()
    }

    /// Where an owner is. `None` for one that is unknown or out of the world.
    pub fn place(&self, owner: impl Into<OwnerKey>) -> Option<Place> {
        self.space.owner(owner.into())?.place()
    }

    /// How an owner is turned. `None` for an unknown one.
    pub fn rotation(&self, owner: impl Into<OwnerKey>) -> Option<Rotation> {
        Some(self.space.owner(owner.into())?.frame.rotation())
    }

    /// What an object carries into its next step. `None` for an unknown one.
    pub fn contact_state(&self, object: ObjectId) -> Option<ContactState> {
        Some(self.space.owner(object.into())?.contact_state)
    }

    /// Every live object, and the statics of the loaded landblocks, ascending.
    ///
    /// ```
    /// use floodmark_physics::{Event, LandblockId, Rules, Simulation, World};
    ///
    /// let world = World::sample();
    /// let mut retail = Simulation::new(&world, Rules::RETAIL);
    /// retail.apply(Event::Load(LandblockId(0xA9B4)))?;
    /// for owner in retail.owners() {
    ///     println!("{owner} is listed in {:?}", retail.cells(owner));
    /// }
    /// # assert!(retail.owners().len() > 10);
    /// # Ok::<(), floodmark_physics::Error>(())
    /// ```
    pub fn owners(&self) -> Vec<OwnerKey> {
        let mut keys: Vec<_> = self.space.owners().map(|owner| owner.key).collect();
        keys.sort_unstable();
        keys
    }

    /// The owners that a cell lists, in the order in which a mover meets them.
    pub fn owners_in(&self, cell: CellId) -> impl Iterator<Item = OwnerKey> {
        self.space.listed_in(cell)
    }

    /// Carries out an event that has been prepared. What else it changed is in [`Space::changes`]
    /// until the next.
    #[doc(hidden)]
    pub fn perform(&mut self, event: &Event) -> Result<Option<Answer>, Error> {
        self.space.forget_changes();
        let placed = |mover, result| Answer { mover, kind: StepKind::Placement, result };
        match event {
            Event::Position(to) => {
                return Ok(self.space.position(to)?.map(|end| placed(to.id, end)));
            }
            Event::Move(step) => {
                let result = self.space.step(step)?;
                return Ok(Some(Answer { mover: step.id, kind: StepKind::Move, result }));
            }
            Event::Tick(tick) => {
                let result = self.space.tick(self.world, tick)?;
                return Ok(Some(Answer { mover: tick.id, kind: StepKind::Tick, result }));
            }
            Event::Spawn(spawn) => {
                self.space.create(self.world, self.object(spawn)?, spawn.motion)?;
                let end = self.space.enter_world(spawn.id, spawn.place, spawn.search)?;
                return Ok(end.map(|end| placed(spawn.id, end)));
            }
            Event::Load(id) => {
                let landblock = self.world.landblock(*id)?;
                self.space.load_with(
                    &landblock.ok_or(Error::Missing(Missing::Cell(id.cell(0xFFFF))))?,
                    |key| self.statics.is_none_or(|only| only.contains(&key)),
                )?;
            }
            Event::Unload(id) => self.space.unload(*id),
            Event::Velocity(velocity) => self.space.set_velocity(velocity),
            Event::Motion(motion) => self.space.motion(self.world, motion)?,
            Event::State(id, state) => self.space.set_state(*id, *state),
            Event::Appearance(id, parts) => self.space.set_swaps(*id, self.world.swaps(parts)?),
            Event::Withdraw(id) => self.space.withdraw(*id),
            Event::Despawn(id) => self.space.despawn(*id),
            Event::Mark(_) => {}
        }
        Ok(None)
    }

    fn object(&self, spawn: &Spawn) -> Result<Object, Error> {
        let model = self.world.model(spawn.setup)?;
        let model = model.ok_or(Error::Missing(Missing::Setup(spawn.setup)))?;
        let motion_table = spawn.motion_table.of(model.default_motion_table);
        let fresh = PartArray::new(model, spawn.scale, None);
        let part_array = PartArray {
            swaps: self.world.swaps(&spawn.parts)?,
            state: spawn.state.unwrap_or(fresh.state),
            placement: spawn.placement,
            motion: motion_table
                .map(|table| self.world.default_state(table))
                .transpose()?
                .flatten(),
            ..fresh
        };
        let dynamics = Dynamics::of(spawn, part_array.state, &self.space.watcher);
        let Spawn { id, traits, rotation, .. } = *spawn;
        Ok(Object { id, part_array, traits, rotation, dynamics, motion_table })
    }
}
