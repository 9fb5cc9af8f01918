//! The life cycle of owners: landblocks load, and objects spawn, move, change and go.

mod extent;
mod listing;
mod motion;
mod stray;
mod tick;
mod write_back;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::listing::Cause;
pub use self::stray::{Region, Stray};
use crate::behaviour::Behaviour::*;
use crate::event::{ContactState, Motion, Place, Position, Traits};
use crate::flood::{PosedVolumes, WalkRules};
use crate::geometry::{Frame, Vec3};
use crate::id::{CellId, Command, LandblockId, ModelId, ObjectId, OwnerKey, State, StaticKey};
use crate::loaded::{Cell, Loaded, outdoor_seed};
use crate::owner::{Object, Owner};
use crate::posed_shape::PosedShape;
use crate::registry::{ShadowRegistry, Slot, in_test_order};
use crate::results::{Cells, Moved};
use crate::rules::{Flag, Hidden, HiddenBits, Rules, Scenery};
use crate::shapes::{CollisionShapes, PartArray};
use crate::watch::{NotListedReason, Watcher};
use crate::world::{Building, GfxObj, Landblock, Setup, World};
use crate::{Error, LimitError};

/// The loaded landblocks and every owner in them, under one rule set.
///
/// A call that names an unknown object does nothing.
pub struct Space<W = ()> {
    rules: Rules,
    is_retail: bool,
    walk_rules: &'static WalkRules,
    loaded: Loaded,
    registry: ShadowRegistry,
    owners: Owners,
    /// The owners that each landblock floods again when it loads.
    waiting: BTreeSet<(LandblockId, OwnerKey, Slot)>,
    /// How many times an owner has arrived where no cell is loaded.
    arrivals: u64,
    changes: Vec<Change>,
    counts: Counts,
    /// The list that a walk fills, and its volumes. They are kept so that walks allocate nothing.
    walk: Vec<CellId>,
    posed: PosedVolumes,
    pub watcher: W,
}

/// Every owner, by slot and by key.
#[derive(Default)]
pub(super) struct Owners {
    slots: Vec<Option<Box<Owner>>>,
    free: Vec<Slot>,
    live: FxHashMap<ObjectId, Slot>,
    statics: FxHashMap<OwnerKey, Slot>,
}

/// Something that a call changed about an owner.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// It is new, or its inventory changed.
    Shapes(OwnerKey),
    /// It is new, or its flood set changed.
    Cells(OwnerKey),
    Gone(OwnerKey),
}

/// How much work a space has done.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    pub floods: u64,
    pub moves: u64,
    pub ticks: u64,
    /// Cylinders and spheres that movers passed over because of HAS_PHYSICS_BSP.
    pub skipped_primitives: u64,
    /// Shapes that the reach filter cut.
    pub reach_filtered: u64,
}

impl Owners {
    #[inline(always)]
    pub fn slot(&self, key: OwnerKey) -> Option<Slot> {
        match key {
            OwnerKey::Live(id) => self.live.get(&id).copied(),
            OwnerKey::Static(..) => self.slot_of_static(key),
        }
    }

    #[inline(never)]
    fn slot_of_static(&self, key: OwnerKey) -> Option<Slot> {
        self.statics.get(&key).copied()
    }

    fn iter(&self) -> impl Iterator<Item = (Slot, &Owner)> {
        (0..).zip(&self.slots).filter_map(|(slot, owner)| Some((slot, owner.as_deref()?)))
    }
}

impl std::ops::Index<Slot> for Owners {
    type Output = Owner;

    #[inline]
    fn index(&self, slot: Slot) -> &Owner {
        self.slots[slot as usize].as_deref().expect("nothing refers to a free slot")
    }
}

impl std::ops::IndexMut<Slot> for Owners {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Owner {
        self.slots[slot as usize].as_deref_mut().expect("nothing refers to a free slot")
    }
}

impl Space {
    pub fn new(rules: Rules) -> Self {
        Self::watched(rules, ())
    }
}

impl<W: Watcher> Space<W> {
    pub fn watched(rules: Rules, watcher: W) -> Self {
        Self {
            rules,
            is_retail: rules == Rules::RETAIL,
            walk_rules: WalkRules::of(rules.walk),
            loaded: Loaded::default(),
            registry: ShadowRegistry::new(rules.object_removal),
            owners: Owners::default(),
            waiting: BTreeSet::new(),
            arrivals: 0,
            changes: Vec::new(),
            counts: Counts::default(),
            walk: Vec::new(),
            posed: PosedVolumes::default(),
            watcher,
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Whether [`Retail`](crate::watch::Retail) can stand in for the watcher.
    #[inline(always)]
    fn is_plain_retail(&self) -> bool {
        W::UNWATCHED_SHORTCUTS && self.is_retail
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    #[inline]
    pub fn owner(&self, key: OwnerKey) -> Option<&Owner> {
        Some(&self.owners[self.owners.slot(key)?])
    }

    /// Every owner, in no particular order.
    pub fn owners(&self) -> impl Iterator<Item = &Owner> {
        self.owners.iter().map(|(_, owner)| owner)
    }

    /// An owner's flood set, in the order of the walk.
    pub fn cells(&self, key: OwnerKey) -> impl Iterator<Item = CellId> {
        self.owners.slot(key).into_iter().flat_map(|slot| self.registry.cells(slot))
    }

    /// The same, ascending.
    #[inline]
    pub fn flood_set(&self, key: OwnerKey) -> Cells {
        let mut cells: Cells = self.cells(key).collect();
        cells.sort_unstable();
        cells
    }

    /// The owners that a cell lists, in the order in which a mover meets them.
    pub fn listed_in(&self, cell: CellId) -> impl Iterator<Item = OwnerKey> {
        let shadows = in_test_order(self.registry.shadows(cell), self.rules.object_order);
        shadows.map(|shadow| self.owners[shadow.owner].key)
    }

    pub fn is_loaded(&self, cell: CellId) -> bool {
        self.loaded.cell(cell).is_some()
    }

    /// The cells from which a walk can enter a room: its neighbours, and the land cells of the
    /// buildings that lead into it. `None` for a cell that is not loaded.
    pub fn ways_into(&self, cell: CellId) -> Option<Vec<CellId>> {
        let Cell::EnvCell(block, _) = self.loaded.cell(cell)? else { return Some(Vec::new()) };
        let outdoors = (1..=64).map(|low| cell.landblock().cell(low)).filter(|&land| {
            block
                .building(land)
                .is_some_and(|placed| placed.building.entrances.iter().any(|way| way.cell == cell))
        });
        let env_cells = block.content.env_cells().iter();
        let env_cells = env_cells
            .filter(|env_cell| env_cell.portals.iter().any(|way| way.leads_to == Some(cell)));
        Some(outdoors.chain(env_cells.map(|env_cell| env_cell.id)).collect())
    }

    /// What a mover collides with of the building that is attached to a land cell.
    pub fn shell(&self, cell: CellId) -> Option<(&Arc<Building>, PosedShape)> {
        let placed = self.loaded.block(cell.landblock())?.building(cell)?;
        Some((&placed.building, PosedShape::Tree(placed.shell.clone()?)))
    }

    /// The same as a GfxObj, its frame and its scale.
    pub fn shell_part(&self, cell: CellId) -> Option<(ModelId, Frame, f32)> {
        let placed = self.loaded.block(cell.landblock())?.building(cell)?;
        let shell = placed.shell.as_ref()?;
        Some((placed.shell_model?, shell.frame, shell.scale))
    }

    /// What has changed since [`Self::forget_changes`], in order.
    #[inline]
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    #[inline]
    pub fn forget_changes(&mut self) {
        self.changes.clear();
    }

    /// Installs a landblock, registers its statics, and floods again whoever waited for it.
    pub fn load(&mut self, landblock: &Arc<Landblock>) -> Result<(), LimitError> {
        self.load_with(landblock, |_| true)
    }

    /// As [`Self::load`], with only the statics that are wanted.
    pub fn load_with(
        &mut self,
        landblock: &Arc<Landblock>,
        is_wanted: impl Fn(OwnerKey) -> bool,
    ) -> Result<(), LimitError> {
        let id = landblock.id;
        if self.loaded.block(id).is_some() {
            return Ok(());
        }
        self.loaded.insert(landblock.clone(), &self.rules);
        // No mover's list can be longer, so a resolve never has to grow it.
        self.walk.reserve(landblock.reach() + 64);
        for object in
            landblock.statics.iter().filter(|one| is_wanted(OwnerKey::Static(id, one.key)))
        {
            let seed = match object.key {
                StaticKey::CellObject { cell, .. } => Some(id.cell(cell)),
                StaticKey::Scenery { .. } if self.rules.scenery == Scenery::None => continue,
                _ => outdoor_seed(id, object.frame.origin, &self.rules),
            };
            self.watcher.note(ShapesStaticOutside, seed.is_none());
            if seed.is_some() {
                let part_array =
                    PartArray::new(object.model.clone(), object.scale, Some(object.key));
                let key = OwnerKey::Static(id, object.key);
                let slot = self.add(Owner::new(
                    key,
                    part_array,
                    Traits::empty(),
                    object.frame_under(&self.rules),
                    &self.rules,
                ));
                self.owners[slot].cell = seed;
                self.update_parts(slot);
                self.calc_cross_cells(slot, Cause::Birth)?;
            }
        }
        let first = (id, OwnerKey::Live(ObjectId(0)), 0);
        let waiting = self.waiting.range(first..).take_while(|entry| entry.0 == id);
        let mut waiting: Vec<_> = waiting.map(|entry| entry.2).collect();
        // Those that arrived before their landblock are placed last, in the order of arrival.
        waiting.sort_by_key(|&slot| self.owners[slot].is_lost.then_some(self.owners[slot].arrival));
        for slot in waiting {
            let owner = &self.owners[slot];
            if !self.watcher.when(if owner.is_lost { PlaceAfterLoad } else { RegistryLoad }, true) {
                continue;
            }
            match owner.place().filter(|_| owner.is_lost) {
                Some(place) => {
                    drop(self.place(slot, place, owner.frame.rotation(), Cause::Motion)?)
                }
                None => self.calc_cross_cells(slot, Cause::Load)?,
            }
        }
        Ok(())
    }

    /// Removes a landblock with its statics. Other owners lose their cells in it.
    pub fn unload(&mut self, id: LandblockId) {
        if !self.loaded.remove(id) {
            return;
        }
        let is_in = |cell: CellId| cell.landblock() == id;
        let affected = self.owners.iter().filter(|&(slot, owner)| {
            owner.cell.is_some_and(is_in) || self.registry.cells(slot).any(is_in)
        });
        let mut affected: Vec<_> = affected.map(|(slot, owner)| (owner.key, slot)).collect();
        affected.sort_unstable();
        for (key, slot) in affected {
            if key.landblock() == Some(id) {
                self.remove(slot);
                self.changes.push(Change::Gone(key));
            } else {
                self.unlist_from(slot, id);
            }
        }
        self.registry.release(id);
    }

    /// Makes or replaces a live object, out of the world. [`Self::enter_world`] must follow.
    pub fn create(
        &mut self,
        world: &World,
        object: Object,
        motion: Option<Command>,
    ) -> Result<(), Error> {
        let Object { id, mut part_array, traits, rotation, dynamics, motion_table } = object;
        part_array.state = self.state_after(State(0), part_array.state, &part_array.model);
        let frame = Frame::new(Vec3::ZERO, rotation);
        let fresh = Owner::new(id.into(), part_array, traits, frame, &self.rules);
        let mut owner = Owner { dynamics, motion_table, ..fresh };
        if let Some(command) = motion {
            owner.animator(world, &self.rules)?.start_in(
                world,
                &Motion::new(id, command),
                &self.watcher,
            )?;
        }
        if let Some(replaced) = self.owners.slot(id.into()) {
            self.watcher.note(RegistryRespawn, true);
            self.remove(replaced);
        }
        let slot = self.add(owner);
        self.update_parts(slot);
        Ok(())
    }

    /// Gives a new object its first cells, which are none without a place. `search` runs the
    /// placement search, whose answer is given; an object that finds no room stays out.
    pub fn enter_world(
        &mut self,
        id: ObjectId,
        place: Option<Place>,
        search: bool,
    ) -> Result<Option<Moved>, LimitError> {
        let Some(slot) = self.owners.slot(id.into()) else { return Ok(None) };
        let rotation = self.owners[slot].frame.rotation();
        match place {
            Some(place) if search => self.place(slot, place, rotation, Cause::Birth).map(Some),
            Some(place) => self.put(slot, place, rotation, Cause::Birth).map(|()| None),
            None => self.calc_cross_cells(slot, Cause::Birth).map(|()| None),
        }
    }

    /// Puts an object at a pose and lists it, and gives the answer of a placement search.
    #[inline]
    pub fn position(&mut self, position: &Position) -> Result<Option<Moved>, LimitError> {
        let Some(slot) = self.owners.slot(position.id.into()) else { return Ok(None) };
        if let Some(placement) = position.placement
            && placement != self.owners[slot].part_array.placement
        {
            self.restyle(slot, |part_array| part_array.placement = placement);
        }
        let owner = &mut self.owners[slot];
        owner.dynamics.wake(owner.part_array.state);
        let rotation = position.rotation.unwrap_or(owner.frame.rotation());
        if position.search {
            self.place(slot, position.place, rotation, Cause::Motion).map(Some)
        } else {
            self.put(slot, position.place, rotation, Cause::Motion).map(|()| None)
        }
    }

    /// `set_hidden`: a word that turns Hidden on or off also changes how collisions are reported.
    fn state_after(&self, old: State, mut new: State, model: &Setup) -> State {
        if self.rules.flag == Flag::Setup {
            new = new.with(State::HAS_PHYSICS_BSP, model.claims_bsp);
        }
        let is_hidden = new.has(State::HIDDEN);
        let changes = is_hidden != old.has(State::HIDDEN);
        let is_as_sent =
            self.rules.hidden == Hidden::Suspended || self.rules.hidden_bits == HiddenBits::AsSent;
        if is_as_sent || !self.watcher.when(RegistryHidden, changes) {
            return new;
        }
        new.with(State::IGNORE_COLLISIONS, is_hidden).with(State::REPORT_COLLISIONS, !is_hidden)
    }

    /// Replaces an object's state word. Its shapes follow; its cells stay.
    pub fn set_state(&mut self, id: ObjectId, state: State) {
        let Some(slot) = self.owners.slot(id.into()) else { return };
        let PartArray { state: old, ref model, .. } = self.owners[slot].part_array;
        let state = self.state_after(old, state, model);
        self.watcher.note(RegistryState, true);
        self.restyle(slot, |part_array| part_array.state = state);
        if self.is_suspended(&self.owners[slot]) {
            self.unlist(slot, NotListedReason::Hidden);
        }
    }

    /// Replaces an object's part swaps. Its shapes follow; its cells wait for the next flood.
    pub fn set_swaps(&mut self, id: ObjectId, swaps: Vec<(u32, Arc<GfxObj>)>) {
        if let Some(slot) = self.owners.slot(id.into()) {
            self.watcher.note(RegistrySwap, true);
            self.restyle(slot, |part_array| part_array.swaps = swaps);
        }
    }

    /// Takes an object out of the world. It stays known.
    #[inline]
    pub fn withdraw(&mut self, id: ObjectId) {
        if let Some(slot) = self.owners.slot(id.into()) {
            self.watcher.note(RegistryWithdraw, true);
            let owner = &mut self.owners[slot];
            (owner.cell, owner.contact_state) = (None, ContactState::default());
            self.unlist(slot, NotListedReason::OutOfWorld);
        }
    }

    pub fn despawn(&mut self, id: ObjectId) {
        if let Some(slot) = self.owners.slot(id.into()) {
            self.watcher.note(RegistryDespawn, true);
            self.remove(slot);
            self.changes.push(Change::Gone(id.into()));
        }
    }

    fn add(&mut self, owner: Owner) -> Slot {
        let slot = self.owners.free.pop().unwrap_or_else(|| {
            self.registry.add_slot();
            self.owners.slots.push(None);
            (self.owners.slots.len() - 1) as Slot
        });
        match owner.key {
            OwnerKey::Live(id) => self.owners.live.insert(id, slot),
            key => self.owners.statics.insert(key, slot),
        };
        owner.collision.note_behaviours(&owner.part_array, &self.rules, &self.watcher);
        self.changes.push(Change::Shapes(owner.key));
        self.owners.slots[slot as usize] = Some(Box::new(owner));
        slot
    }

    fn remove(&mut self, slot: Slot) {
        self.registry.unlist(slot);
        self.await_only(slot, &[]);
        match self.owners[slot].key {
            OwnerKey::Live(id) => self.owners.live.remove(&id),
            key => self.owners.statics.remove(&key),
        };
        self.owners.slots[slot as usize] = None;
        self.owners.free.push(slot);
    }

    /// Changes how an owner looks and emits its shapes again, without flooding.
    fn restyle(&mut self, slot: Slot, change: impl FnOnce(&mut PartArray)) {
        let owner = &mut self.owners[slot];
        change(&mut owner.part_array);
        let collision = CollisionShapes::new(&owner.part_array, &self.rules);
        collision.note_behaviours(&owner.part_array, &self.rules, &self.watcher);
        let change = Change::Shapes(owner.key);
        if collision.shapes != owner.collision.shapes && self.changes.last() != Some(&change) {
            self.changes.push(change);
        }
        owner.collision = collision;
        self.update_bounds(slot);
    }
}
