//! Moves and placements: handing an owner to a [`Transition`].

use super::Space;
use super::listing::Cause;
use crate::LimitError;
use crate::behaviour::Behaviour::*;
use crate::event::{ContactState, Move, Place, Start, Traits};
use crate::geometry::Rotation;
use crate::id::{ObjectId, State};
use crate::registry::Slot;
use crate::results::Moved;
use crate::rules::AfterStep;
use crate::transition::{
    Call, MoveOutcome, Mover, PlacementOutcome, Surroundings, Transition, TransitionEnd,
};
use crate::watch::{NotListedReason, Retail, Watcher};

/// What the resolver made of a step.
pub(super) enum Resolution {
    Ended(TransitionEnd),
    /// The mover stays here.
    Failed(Place),
}

impl Resolution {
    #[inline(always)]
    fn take_answer(&mut self, step: &Move) -> Moved {
        match self {
            Self::Ended(end) => end.take_answer(step.rotation.is_some()),
            Self::Failed(start) => Moved::failed(*start),
        }
    }
}

impl Call<'_> {
    #[inline(always)]
    fn resolve(self, step: &Move, watcher: &mut impl Watcher) -> Result<Resolution, LimitError> {
        let start = self.place;
        let footing = match &step.from {
            Some(from) => &from.footing,
            None => &self.around.owners[self.mover.slot].contact_state,
        };
        let mut transition = Transition::new(self, watcher);
        match transition.find_transitional_position(footing, step) {
            Ok(MoveOutcome::Resolved) => {
                transition.show_carried_flood();
                Ok(Resolution::Ended(transition.end()))
            }
            // The recording is not at fault for a step that floodmark made up.
            Err(refusal) if !step.derived => Err(refusal),
            Ok(MoveOutcome::Failed) | Err(_) => Ok(Resolution::Failed(start)),
        }
    }

    fn search(self, watcher: &mut impl Watcher) -> (PlacementOutcome, TransitionEnd) {
        let mut transition = Transition::new(self, watcher);
        let outcome = transition.find_placement_position();
        if outcome == PlacementOutcome::Placed {
            transition.show_carried_flood();
        }
        (outcome, transition.end())
    }
}

impl<W: Watcher> Space<W> {
    /// Resolves a step and writes it back. One that fails changes nothing, though the mover is
    /// still put where the step says that it started.
    pub fn step(&mut self, step: &Move) -> Result<Moved, LimitError> {
        let Some(slot) = self.owners.slot(step.id.into()) else { return Ok(Moved::default()) };
        self.counts.moves += 1;
        let mut resolution = self.resolve_step(slot, step)?;
        let (before, fallback) = (self.owners[slot].pose(), &self.fallback_pose(slot));
        if let Some(from) = &step.from {
            self.start_from(slot, from);
        }
        match &resolution {
            Resolution::Ended(end) => {
                self.owners[slot].dynamics.velocity = step.velocity;
                self.set_position_internal(slot, end, fallback, Cause::Motion)?;
            }
            Resolution::Failed(_) if self.owners[slot].pose() == before => {}
            Resolution::Failed(_) => self.flood_at_new_pose(slot, fallback, Cause::Motion)?,
        }
        Ok(resolution.take_answer(step))
    }

    /// The answer that [`Self::step`] would give. The mover stays as it is.
    pub fn resolve(&mut self, step: &Move) -> Result<Moved, LimitError> {
        let Some(slot) = self.owners.slot(step.id.into()) else { return Ok(Moved::default()) };
        self.counts.moves += 1;
        match &mut self.resolve_step(slot, step) {
            Ok(resolution) => Ok(resolution.take_answer(step)),
            Err(refusal) => Err(refusal.clone()),
        }
    }

    /// As [`Self::resolve`], for a step with a `from`, and told to a watcher of its own.
    pub fn resolve_watched(&mut self, step: &Move, watcher: &mut impl Watcher) -> Option<Moved> {
        let (slot, from) = self.owners.slot(step.id.into()).zip(step.from)?;
        let (call, _) = self.call_for(slot, step, from.place);
        Some(call.resolve(step, watcher).ok()?.take_answer(step))
    }

    /// Where the placement search would put an object. `None` if it finds no room.
    pub fn find_placement(&mut self, id: ObjectId, place: Place) -> Option<Place> {
        let slot = self.owners.slot(id.into())?;
        let rotation = self.owners[slot].frame.rotation();
        let (outcome, end) = self.search(slot, place, rotation);
        (outcome == PlacementOutcome::Placed).then_some(end.place)
    }

    /// Whether a live object stands inside this one.
    pub(super) fn is_obstructed(&mut self, slot: Slot) -> bool {
        let shadows = self.registry.cells(slot).flat_map(|cell| self.registry.shadows(cell));
        let others: Vec<Slot> =
            shadows.map(|shadow| shadow.owner).filter(|&other| other != slot).collect();
        others.into_iter().any(|other| {
            let owner = &self.owners[other];
            let Some(place) = owner.place().filter(|_| !owner.part_array.state.has(State::STATIC))
            else {
                return false;
            };
            let (mover, rotation) = (Mover::of(other, owner), owner.frame.rotation());
            let (call, watcher) = self.call(mover, place, rotation);
            let is_inside = Transition::new(call, watcher).stands_in(slot);
            if W::ON && is_inside {
                self.watcher.obstructed(self.owners[other].key);
            }
            is_inside
        })
    }

    fn start_from(&mut self, slot: Slot, from: &Start) {
        let owner = &mut self.owners[slot];
        owner.set_pose(from.place, from.rotation.unwrap_or(owner.frame.rotation()));
        owner.contact_state = from.footing;
    }

    /// Gives an owner a pose as it stands, and floods it.
    #[inline(always)]
    pub(super) fn put(
        &mut self,
        slot: Slot,
        place: Place,
        rotation: Rotation,
        cause: Cause,
    ) -> Result<(), LimitError> {
        let fallback = &self.fallback_pose(slot);
        let owner = &mut self.owners[slot];
        let is_as_sent = owner.traits.contains(Traits::AS_SENT);
        let keeps_cells = is_as_sent
            && self.rules.after_step == AfterStep::Carried
            && owner.cell == Some(place.cell)
            && !owner.is_lost;
        owner.set_pose(place, rotation);
        if self.watcher.when(RegistryPosition, !is_as_sent && cause != Cause::Birth) {
            owner.contact_state = ContactState::default();
        }
        let is_standing = owner.contact_state.contact.is_some() && owner.contact_state.on_walkable;
        owner.dynamics.calc_acceleration(
            owner.part_array.state,
            is_standing,
            &self.rules,
            &self.watcher,
        );
        self.update_parts(slot);
        if self.watcher.when(RegistryAsSent, keeps_cells) {
            self.note_not_listed(slot, NotListedReason::AsSent);
            self.update_bounds(slot);
            return Ok(());
        }
        self.flood_at_new_pose(slot, fallback, cause)
    }

    /// `SetPosition`: the placement search, written back. An owner that finds no room stays where
    /// it was.
    #[inline(never)]
    pub(super) fn place(
        &mut self,
        slot: Slot,
        place: Place,
        rotation: Rotation,
        cause: Cause,
    ) -> Result<Moved, LimitError> {
        let fallback = &self.fallback_pose(slot);
        let is_as_sent = self.owners[slot].traits.contains(Traits::AS_SENT);
        let (outcome, end) = self.search(slot, place, rotation);
        if outcome == PlacementOutcome::NoRoom {
            let was_on_walkable = self.owners[slot].contact_state.on_walkable;
            self.handle_all_collisions(slot, &end.collisions, was_on_walkable);
            if cause == Cause::Birth {
                self.calc_cross_cells(slot, cause)?;
            }
            return Ok(Moved::default());
        }
        if is_as_sent && end.has_cell {
            self.put(slot, end.place, rotation, cause)?;
        } else {
            self.set_position_internal(slot, &end, fallback, cause)?;
        }
        let contact = self.owners[slot].contact_state.contact.filter(|_| end.has_cell);
        Ok(Moved { ok: true, place: end.place, contact, ..Moved::default() })
    }

    fn search(
        &mut self,
        slot: Slot,
        place: Place,
        rotation: Rotation,
    ) -> (PlacementOutcome, TransitionEnd) {
        let is_plain_retail = self.is_plain_retail();
        let (call, watcher) = self.call(self.mover(slot), place, rotation);
        if is_plain_retail { call.search(&mut Retail) } else { call.search(watcher) }
    }

    /// `CPhysicsObj::transition`
    #[inline(always)]
    pub(super) fn resolve_step(
        &mut self,
        slot: Slot,
        step: &Move,
    ) -> Result<Resolution, LimitError> {
        if self.is_plain_retail() {
            self.resolve_step_as::<true>(slot, step)
        } else {
            self.resolve_step_as::<false>(slot, step)
        }
    }

    #[inline(never)]
    fn resolve_step_as<const IS_PLAIN_RETAIL: bool>(
        &mut self,
        slot: Slot,
        step: &Move,
    ) -> Result<Resolution, LimitError> {
        let owner = &self.owners[slot];
        let place = match (&step.from, owner.place()) {
            (Some(from), _) => from.place,
            (None, Some(place)) if !owner.is_lost => place,
            (None, place) => {
                self.watcher.note(MoveNoCell, true);
                return Ok(Resolution::Failed(place.unwrap_or_default()));
            }
        };
        self.watcher.note(
            MoveStandInBody,
            step.body.is_none() && owner.part_array.model.spheres.is_empty(),
        );
        let (call, watcher) = self.call_for(slot, step, place);
        if IS_PLAIN_RETAIL { call.resolve(step, &mut Retail) } else { call.resolve(step, watcher) }
    }

    #[inline(always)]
    fn call_for(&mut self, slot: Slot, step: &Move, place: Place) -> (Call<'_>, &mut W) {
        let turned = step.from.and_then(|from| from.rotation);
        let rotation = turned.unwrap_or(self.owners[slot].frame.rotation());
        let mut mover = self.mover(slot);
        mover.body = step.body.unwrap_or(mover.body);
        mover.aim = step.aim;
        self.call(mover, place, rotation)
    }

    #[inline(always)]
    fn mover(&self, slot: Slot) -> Mover {
        let mut mover = Mover::of(slot, &self.owners[slot]);
        mover.carries_cells = W::ON && self.carries_cells(slot);
        mover
    }

    #[inline(always)]
    fn call(&mut self, mover: Mover, place: Place, rotation: Rotation) -> (Call<'_>, &mut W) {
        let Self { rules, loaded, registry, owners, .. } = self;
        let around = Surroundings { rules, loaded, registry, owners };
        let (cells, counts) = (&mut self.walk, &mut self.counts);
        (Call { around, mover, place, rotation, cells, counts }, &mut self.watcher)
    }
}
