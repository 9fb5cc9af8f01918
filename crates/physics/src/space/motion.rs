//! Handing an owner to a [`Transition`], and writing the answer back.

use super::Space;
use crate::LimitError;
use crate::event::{ContactState, Move, Place};
use crate::geometry::{Frame, Rotation};
use crate::id::{ObjectId, State};
use crate::registry::Slot;
use crate::results::Moved;
use crate::transition::{
    MoveOutcome, Mover, PlacementMode, Surroundings, Transition, TransitionEnd,
};
use crate::watch::Watcher;

/// A step's answer, and what is to be written back unless it failed.
struct Resolved {
    moved: Moved,
    end: Option<TransitionEnd>,
}

impl Resolved {
    fn failed(start: Place) -> Self {
        Self { moved: Moved::failed(start), end: None }
    }
}

impl<W: Watcher> Space<W> {
    /// Resolves a step, leaves the mover where it ends with the footing that it has there, and
    /// floods it.
    pub fn step(&mut self, step: &Move) -> Result<Moved, LimitError> {
        let Some(slot) = self.owners.slot(step.id.into()) else { return Ok(Moved::default()) };
        let Resolved { moved, end } = self.resolve_step(slot, step)?;
        self.relocate(slot, |space| {
            let owner = &mut space.owners[slot];
            if let Some(from) = &step.from {
                owner.frame =
                    Frame::new(from.place.origin, from.rotation.unwrap_or(owner.frame.rotation()));
                (owner.cell, owner.footing, owner.is_lost) =
                    (Some(from.place.cell), from.footing, false);
            }
            match end {
                Some(end) => owner.arrive(&end),
                None => {
                    owner.frame = Frame::new(
                        owner.frame.origin,
                        step.rotation.unwrap_or(owner.frame.rotation()),
                    )
                }
            }
            true
        })?;
        Ok(moved)
    }

    /// The answer that [`Self::step`] would give. The mover stays as it is.
    #[inline]
    pub fn resolve(&mut self, step: &Move) -> Result<Moved, LimitError> {
        let Some(slot) = self.owners.slot(step.id.into()) else { return Ok(Moved::default()) };
        Ok(self.resolve_step(slot, step)?.moved)
    }

    /// Where the placement search would put an object. `None` if it finds no room.
    pub fn find_placement(
        &mut self,
        id: ObjectId,
        place: Place,
        mode: PlacementMode,
    ) -> Option<Place> {
        let slot = self.owners.slot(id.into())?;
        let rotation = self.owners[slot].frame.rotation();
        self.search(slot, place, rotation, mode).map(|end| end.place)
    }

    /// Whether a live object stands inside this one, which in the game keeps a door from closing.
    pub fn is_obstructed(&mut self, id: ObjectId) -> bool {
        let Some(slot) = self.owners.slot(id.into()) else { return false };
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
            self.transition(mover, place, rotation).stands_in(slot)
        })
    }

    /// Gives an owner a pose, without flooding it.
    #[inline]
    pub(super) fn put(&mut self, slot: Slot, place: Place, rotation: Rotation) {
        let owner = &mut self.owners[slot];
        owner.frame = Frame::new(place.origin, rotation);
        (owner.cell, owner.footing, owner.is_lost) =
            (Some(place.cell), ContactState::default(), false);
    }

    /// As [`Self::put`], by the placement search. An owner that finds no room stays as it was.
    pub(super) fn place(&mut self, slot: Slot, place: Place, rotation: Rotation) -> Box<Moved> {
        let Some(end) = self.search(slot, place, rotation, PlacementMode::Nearby) else {
            return Box::default();
        };
        self.owners[slot].arrive(&end);
        let (place, contact) = (end.place, end.footing.contact);
        Box::new(Moved { ok: true, place, contact, ..Moved::default() })
    }

    #[inline(never)]
    fn search(
        &mut self,
        slot: Slot,
        place: Place,
        rotation: Rotation,
        mode: PlacementMode,
    ) -> Option<TransitionEnd> {
        let mover = Mover::of(slot, &self.owners[slot]);
        self.transition(mover, place, rotation).find_placement_position(mode)
    }

    #[inline]
    fn resolve_step(&mut self, slot: Slot, step: &Move) -> Result<Resolved, LimitError> {
        self.counts.moves += 1;
        let owner = &self.owners[slot];
        let rotation = step.from.and_then(|from| from.rotation).unwrap_or(owner.frame.rotation());
        let (place, footing) = match (&step.from, owner.place()) {
            (Some(from), _) => (from.place, &from.footing),
            (None, Some(place)) if !owner.is_lost => (place, &owner.footing),
            (None, place) => return Ok(Resolved::failed(place.unwrap_or_default())),
        };
        let (footing, mut mover) = (*footing, Mover::of(slot, owner));
        mover.body = step.body.unwrap_or(mover.body);
        mover.aim = step.aim;
        let mut transition = self.transition(mover, place, rotation);
        match transition.find_transitional_position(&footing, step) {
            Ok(MoveOutcome::Resolved) => {
                let end = Some(transition.end(footing.stall));
                Ok(Resolved { moved: transition.answer(step.rotation.is_some()), end })
            }
            // The recording is not at fault for a step that floodmark made up.
            Err(refusal) if !step.derived => Err(refusal),
            Ok(MoveOutcome::Failed) | Err(_) => Ok(Resolved::failed(place)),
        }
    }

    #[inline]
    fn transition(&mut self, mover: Mover, place: Place, rotation: Rotation) -> Transition<'_, W> {
        if !self.unposed.is_empty() {
            self.pose_owners();
        }
        let Self { rules, loaded, registry, owners, .. } = self;
        let around = Surroundings { rules, loaded, registry, owners };
        Transition::new(
            around,
            mover,
            place,
            rotation,
            &mut self.walk,
            &mut self.counts,
            &mut self.watcher,
        )
    }

    /// Poses the shapes of every owner that has changed since the last move.
    fn pose_owners(&mut self) {
        for slot in self.unposed.drain(..) {
            self.is_unposed[slot as usize] = false;
            if let Some(owner) = &mut self.owners.slots[slot as usize]
                && let Some(cell) = owner.cell
            {
                self.registry.set_bounds(slot, owner.pose(&self.rules).into(), cell.landblock());
            }
        }
    }
}
