//! The physics core for a program of your own to check itself against.

use anyhow::Result;

use crate::build::Core;
use crate::capture::{Entry, Location, limits};
use crate::event::Event;
use crate::id::{CellId, OwnerKey};
use crate::observation::{Fact, Moved, Shape};
use crate::physics::{Rules, Space};
use crate::prepare::Preparer;
use crate::world::World;

/// Takes events one at a time, as `floodmark replay` does, and says what each owner then has.
pub struct Reference<'w> {
    preparer: Preparer<'w>,
    core: Core<'w>,
}

impl<'w> Reference<'w> {
    /// An empty world. Landblocks are loaded as events name their cells.
    pub fn new(world: &'w World, rules: Rules) -> Self {
        Self { preparer: Preparer::new(world, false), core: Core::new(world, Space::new(rules)) }
    }

    /// Carries out an event, and gives the answer if it is a move. An update for an object that
    /// was never spawned does nothing.
    ///
    /// # Errors
    /// If the event is past a limit, or names a Setup or a cell that the world lacks.
    pub fn apply(&mut self, event: impl Into<Event>) -> Result<Option<Moved>> {
        let mut entry =
            Entry { event: event.into(), time: None, at: None, location: Location::Nowhere };
        limits::admit(&mut entry.event)?;
        let mut answer = None;
        self.preparer.push(entry, &mut |prepared| {
            if let Some(Fact::Moved(moved)) = self.core.perform(&prepared.event)? {
                answer = Some(*moved);
            }
            self.core.space.forget_changes();
            Ok(())
        })?;
        Ok(answer)
    }

    /// What a mover collides with, in the owner's frame. Empty for an unknown owner.
    pub fn shapes(&self, owner: impl Into<OwnerKey>) -> &[Shape] {
        self.core.space.owner(owner.into()).map_or(&[], |owner| &owner.form.shapes)
    }

    /// The cells that list an owner, ascending.
    pub fn cells(&self, owner: impl Into<OwnerKey>) -> Vec<CellId> {
        let mut cells: Vec<_> = self.core.space.cells(owner.into()).collect();
        cells.sort_unstable();
        cells
    }
}
