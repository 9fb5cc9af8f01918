//! Keeping an owner's shadows in step with its flood.

use smallvec::SmallVec;

use super::{Change, Space};
use crate::behaviour::Behaviour::*;
use crate::flood::Flood;
use crate::geometry::Frame;
use crate::id::{CellId, LandblockId, State};
use crate::owner::OwnerPose;
use crate::registry::Slot;
use crate::results::Cells;
use crate::rules::{FloodList, Hidden, UnloadedCells};
use crate::shapes::Volumes;
use crate::watch::{NotListedReason, Retail, Watcher};
use crate::{LimitError, Owner};

type Landblocks = SmallVec<[LandblockId; 4]>;

/// What a walk needed and found unloaded.
#[derive(Clone, Copy, Default)]
struct Unloaded {
    seed: bool,
    /// The landblock under the first part.
    anchor: Option<LandblockId>,
}

/// Why an owner is flooded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    Birth,
    Motion,
    Load,
}

#[derive(PartialEq, Eq)]
enum Walked {
    Yes,
    /// The owner is not to be flooded at all.
    No,
}

impl<W: Watcher> Space<W> {
    /// The pose that an owner goes back to if its next flood is abandoned, where any can be.
    #[inline(always)]
    pub(super) fn fallback_pose(&self, slot: Slot) -> Option<OwnerPose> {
        self.walk_rules.abandons_empty_floods.then(|| self.owners[slot].pose())
    }

    /// Floods an owner that has just been given a pose.
    #[inline]
    pub(super) fn flood_at_new_pose(
        &mut self,
        slot: Slot,
        fallback: &Option<OwnerPose>,
        cause: Cause,
    ) -> Result<(), LimitError> {
        self.calc_cross_cells(slot, cause)?;
        if let Some(before) = fallback
            && self.walk.is_empty()
            && self.registry.cells(slot).len() > 0
        {
            let owner = &mut self.owners[slot];
            (owner.cell, owner.frame) = (before.cell, Frame::new(before.origin, before.rotation));
            self.update_bounds(slot);
        }
        Ok(())
    }

    /// Lists a mover in its step's last cell list, `self.walk`. If that is empty its cells stay.
    #[inline]
    pub(super) fn list_carried(&mut self, slot: Slot, cause: Cause) {
        if self.walk.is_empty() && cause != Cause::Birth {
            return self.update_bounds(slot);
        }
        self.counts.floods += 1;
        self.owners[slot].has_carried_cells = true;
        self.await_unloaded(slot, Unloaded::default());
        self.list(slot, cause);
    }

    /// Walks from an owner's seed and lists it in the cells found, which stay in `self.walk`.
    pub(super) fn calc_cross_cells(&mut self, slot: Slot, cause: Cause) -> Result<(), LimitError> {
        let mut unloaded = Unloaded::default();
        let walked = self.walk_from(slot, &mut unloaded)?;
        if walked == Walked::Yes
            && self.walk.is_empty()
            && self.walk_rules.abandons_empty_floods
            && cause != Cause::Birth
        {
            self.note_not_listed(slot, NotListedReason::EmptyFlood);
            return Ok(());
        }
        self.owners[slot].has_carried_cells = false;
        self.await_unloaded(slot, unloaded);
        self.list(slot, cause);
        Ok(())
    }

    /// Fills `self.walk` and `unloaded`.
    #[inline(always)]
    fn walk_from(&mut self, slot: Slot, unloaded: &mut Unloaded) -> Result<Walked, LimitError> {
        self.walk.clear();
        let owner = &self.owners[slot];
        let Some(seed) = owner.cell.filter(|_| !self.is_suspended(owner)) else {
            let why = if owner.cell.is_some() {
                NotListedReason::Hidden
            } else {
                NotListedReason::OutOfWorld
            };
            self.note_not_listed(slot, why);
            return Ok(Walked::No);
        };
        let seed = self.loaded.seed(seed);
        if owner.is_lost || seed.cell.is_none() {
            self.watcher.note(RegistrySeedUnloaded, !owner.is_lost);
            unloaded.seed = true;
            if owner.is_lost || self.walk_rules.needs_loaded_seed {
                let is_loaded = seed.cell.is_some();
                self.note_not_listed(
                    slot,
                    if is_loaded { NotListedReason::Lost } else { NotListedReason::SeedUnloaded },
                );
                return Ok(Walked::No);
            }
        }
        self.watcher.flood_begins(owner);
        owner.collision.note_flood_behaviours(&owner.part_array, &self.watcher);
        if matches!(owner.collision.volumes, Volumes::None) {
            return Ok(Walked::No);
        }
        let is_plain_retail = self.is_plain_retail();
        let Self {
            ref loaded,
            ref rules,
            walk_rules,
            ref mut walk,
            ref mut posed,
            ref mut watcher,
            ..
        } = *self;
        unloaded.anchor = if is_plain_retail {
            Flood::new(loaded, rules, walk_rules, seed, walk, &mut Retail).spread(owner, posed)?
        } else {
            walk.extend(&owner.flooded_cells);
            let anchor =
                Flood::new(loaded, rules, walk_rules, seed, walk, watcher).spread(owner, posed)?;
            if rules.flood_list == FloodList::Accumulated && owner.key.is_live() {
                self.owners[slot].flooded_cells.clone_from(walk);
            }
            anchor
        };
        self.counts.floods += 1;
        Ok(Walked::Yes)
    }

    /// Makes an owner wait for these landblocks, and for the others that `self.walk` has cells in
    /// and that are not loaded.
    #[inline(always)]
    fn await_unloaded(&mut self, slot: Slot, known: Unloaded) {
        let owner = &self.owners[slot];
        let home = owner.cell.unwrap_or_default().landblock();
        if !known.seed
            && known.anchor.is_none()
            && owner.awaits.is_empty()
            && self.walk.iter().all(|cell| cell.landblock() == home)
        {
            return;
        }
        self.await_unloaded_around(slot, home, [known.seed.then_some(home), known.anchor]);
    }

    #[inline(never)]
    fn await_unloaded_around(
        &mut self,
        slot: Slot,
        home: LandblockId,
        known: [Option<LandblockId>; 2],
    ) {
        let mut awaits: Landblocks = known.into_iter().flatten().collect();
        for block in self.walk.iter().map(|cell| cell.landblock()) {
            if block != home && self.loaded.block(block).is_none() && !awaits.contains(&block) {
                self.watcher.note(RegistryUnloadedCell, true);
                awaits.push(block);
            }
        }
        self.await_only(slot, &awaits);
    }

    /// Lists an owner in the cells of `self.walk`.
    #[inline(always)]
    fn list(&mut self, slot: Slot, cause: Cause) {
        if self.rules.unloaded_cells == UnloadedCells::Empty && self.owners[slot].key.is_live() {
            self.drop_unloaded_cells(slot);
        }
        let owner = &mut self.owners[slot];
        if cause == Cause::Birth || !is_same_set(self.registry.cells(slot), &self.walk) {
            self.changes.push(Change::Cells(owner.key));
        }
        if cause == Cause::Load {
            self.registry.amend(slot, &self.walk);
            return self.update_bounds(slot);
        }
        let home = owner.cell.unwrap_or_default().landblock();
        self.registry.list(slot, &self.walk, owner.unpose(), home);
    }

    #[cold]
    fn drop_unloaded_cells(&mut self, slot: Slot) {
        let count = self.walk.len();
        self.walk.retain(|&cell| self.loaded.cell(cell).is_some());
        if self.walk.len() < count {
            self.note_not_listed(slot, NotListedReason::CellUnloaded);
        }
    }

    #[inline]
    pub(super) fn note_not_listed(&mut self, slot: Slot, why: NotListedReason) {
        if W::ON {
            self.watcher.not_listed(self.owners[slot].key, why);
        }
    }

    #[inline(always)]
    pub(super) fn unlist(&mut self, slot: Slot, why: NotListedReason) {
        self.note_not_listed(slot, why);
        self.await_only(slot, &[]);
        if self.registry.cells(slot).len() > 0 {
            self.changes.push(Change::Cells(self.owners[slot].key));
        }
        self.registry.unlist(slot);
    }

    /// Takes an owner out of a landblock that is going, until it comes back. In retail an owner
    /// whose own cell goes is not in the world at all.
    pub(super) fn unlist_from(&mut self, slot: Slot, block: LandblockId) {
        let owner = &self.owners[slot];
        // A suspended owner, even one that has been shown again, waits for a move and not a load.
        if self.registry.cells(slot).len() == 0 && owner.awaits.is_empty() {
            return;
        }
        let loses_seed = owner.cell.is_some_and(|seed| seed.landblock() == block);
        let loses_all = loses_seed && self.walk_rules.needs_loaded_seed;
        let loses_all = self.watcher.either(loses_all, RegistryUnloadOwn, RegistryUnloadNeighbour);
        let mut awaits = owner.awaits.clone();
        awaits.push(block);
        self.walk.clear();
        let kept = self.registry.cells(slot).filter(|cell| !loses_all && cell.landblock() != block);
        self.walk.extend(kept);
        self.note_not_listed(
            slot,
            if loses_all {
                NotListedReason::SeedUnloaded
            } else {
                NotListedReason::Unloaded(block)
            },
        );
        self.list(slot, Cause::Load);
        self.await_only(slot, &awaits);
        self.owners[slot].flooded_cells.retain(|cell| !loses_all && cell.landblock() != block);
    }

    #[inline]
    pub(super) fn await_only(&mut self, slot: Slot, blocks: &[LandblockId]) {
        if !blocks.is_empty() || !self.owners[slot].awaits.is_empty() {
            self.change_awaits(slot, blocks);
        }
    }

    fn change_awaits(&mut self, slot: Slot, blocks: &[LandblockId]) {
        let owner = &mut self.owners[slot];
        for block in owner.awaits.drain(..) {
            self.waiting.remove(&(block, owner.key, slot));
        }
        for &block in blocks {
            if self.waiting.insert((block, owner.key, slot)) {
                owner.awaits.push(block);
            }
        }
    }

    #[inline]
    pub(super) fn is_suspended(&self, owner: &Owner) -> bool {
        self.rules.hidden == Hidden::Suspended && owner.part_array.state.has(State::HIDDEN)
    }

    /// For an owner whose pose or shapes have changed, and whose cells stay.
    pub(super) fn update_bounds(&mut self, slot: Slot) {
        let owner = &mut self.owners[slot];
        self.registry.set_bounds(slot, owner.unpose(), owner.cell.unwrap_or_default().landblock());
    }
}

#[inline]
fn is_same_set(old: impl ExactSizeIterator<Item = CellId> + Clone, new: &[CellId]) -> bool {
    old.len() == new.len()
        && (old.clone().zip(new).all(|(old, &new)| old == new)
            || (new.len() > 1 && is_same_when_sorted(old, new)))
}

#[inline(never)]
fn is_same_when_sorted(old: impl Iterator<Item = CellId>, new: &[CellId]) -> bool {
    let sorted = |mut cells: Cells| {
        cells.sort_unstable();
        cells
    };
    sorted(old.collect()) == sorted(new.into())
}
