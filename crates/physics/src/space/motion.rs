//! Handing an owner to the resolver, and writing the answer back.

use super::Space;
use crate::LimitError;
use crate::event::{ContactState, Move, Place};
use crate::geometry::{Frame, Rotation};
use crate::id::{ObjectId, State};
use crate::registry::Slot;
use crate::results::Moved;
use crate::transition::{Arrival, Mover, PlacementMode, Surroundings, Transition};
use crate::watch::Watcher;

impl<W: Watcher> Space<W> {
    /// Resolves a step, leaves the mover where it ends with the footing that it has there, and
    /// floods it.
    pub fn step(&mut self, step: &Move) -> Result<Moved, LimitError> {
        let Some(slot) = self.owners.slot(step.id.into()) else { return Ok(Moved::default()) };
        let mut arrival = None;
        let moved = self.resolve_step(slot, step, Some(&mut arrival))?;
        self.relocate(slot, |space| {
            let owner = &mut space.owners[slot];
            if let Some(from) = &step.from {
                owner.frame =
                    Frame::new(from.place.origin, from.rotation.unwrap_or(owner.frame.rotation()));
                (owner.cell, owner.footing, owner.is_lost) =
                    (Some(from.place.cell), from.footing, false);
            }
            match arrival {
                Some(arrival) => owner.arrive(&arrival),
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
        self.resolve_step(slot, step, None)
    }

    /// Where the placement search would put an object. `None` if it finds no room.
    pub fn find_room(&mut self, id: ObjectId, place: Place, room: PlacementMode) -> Option<Place> {
        let slot = self.owners.slot(id.into())?;
        let rotation = self.owners[slot].frame.rotation();
        self.search(slot, place, rotation, room).map(|arrival| arrival.place)
    }

    /// Whether a live object stands inside this one, which in the game keeps a door from closing.
    pub fn is_obstructed(&mut self, id: ObjectId) -> bool {
        let Some(slot) = self.owners.slot(id.into()) else { return false };
        let rows = self.registry.cells(slot).flat_map(|cell| self.registry.rows(cell));
        let others: Vec<Slot> = rows.map(|row| row.owner).filter(|&other| other != slot).collect();
        others.into_iter().any(|other| {
            let owner = &self.owners[other];
            let Some(place) = owner.place().filter(|_| !owner.look.state.has(State::STATIC)) else {
                return false;
            };
            let (mover, rotation) = (Mover::of(other, owner), owner.frame.rotation());
            self.resolver(mover, place, rotation).stands_in(slot)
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
        let Some(arrival) = self.search(slot, place, rotation, PlacementMode::Nearby) else {
            return Box::default();
        };
        self.owners[slot].arrive(&arrival);
        let (place, contact) = (arrival.place, arrival.footing.contact);
        Box::new(Moved { ok: true, place, contact, ..Moved::default() })
    }

    #[inline(never)]
    fn search(
        &mut self,
        slot: Slot,
        place: Place,
        rotation: Rotation,
        room: PlacementMode,
    ) -> Option<Arrival> {
        let mover = Mover::of(slot, &self.owners[slot]);
        self.resolver(mover, place, rotation).place(room)
    }

    #[inline]
    fn resolve_step(
        &mut self,
        slot: Slot,
        step: &Move,
        arrival: Option<&mut Option<Arrival>>,
    ) -> Result<Moved, LimitError> {
        self.counts.moves += 1;
        let owner = &self.owners[slot];
        let rotation = step.from.and_then(|from| from.rotation).unwrap_or(owner.frame.rotation());
        let (place, footing) = match (&step.from, owner.place()) {
            (Some(from), _) => (from.place, &from.footing),
            (None, Some(place)) if !owner.is_lost => (place, &owner.footing),
            (None, place) => return Ok(Moved::failed(place.unwrap_or_default())),
        };
        let (footing, mut mover) = (*footing, Mover::of(slot, owner));
        mover.body = step.body.unwrap_or(mover.body);
        mover.aim = step.aim;
        let mut resolver = self.resolver(mover, place, rotation);
        match resolver.travel(&footing, step) {
            Ok(true) => {
                if let Some(arrival) = arrival {
                    *arrival = Some(resolver.arrival(footing.stall));
                }
                Ok(resolver.answer(step.rotation.is_some()))
            }
            // The recording is not at fault for a step that floodmark made up.
            Err(refusal) if !step.derived => Err(refusal),
            Ok(false) | Err(_) => Ok(Moved::failed(place)),
        }
    }

    #[inline]
    fn resolver(&mut self, mover: Mover, place: Place, rotation: Rotation) -> Transition<'_, W> {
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
