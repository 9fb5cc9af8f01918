//! The objects that the client has, and the stamps that decide which changes it obeys.

mod movements;
mod positions;

use std::collections::BTreeSet;

use floodmark_physics::event::{Event, MotionTable, Place, RESTING, Traits, Velocity};
use floodmark_physics::geometry::Rotation;
use floodmark_physics::id::{ObjectId, State};
use rustc_hash::FxHashMap;

use super::range::Range;
use super::spawn;
use super::ticks::Cue;
use super::timeline::Effect;
use crate::capture::Options;
use crate::capture::pcap::message::{
    Description, Movement, ObjectChange, PositionUpdate, Report, Stamp,
};

pub(super) struct Objects {
    /// What has happened since they were last taken.
    pub effects: Vec<Effect>,
    known: FxHashMap<ObjectId, Object>,
    /// Holders, each with an object that it holds.
    holdings: BTreeSet<(ObjectId, ObjectId)>,
    range: Range,
    player: Option<ObjectId>,
    /// The player's last report and its clock, as long as nothing else has moved him.
    walk_from: Option<(Report, i64)>,
    walk: bool,
    place: bool,
}

#[derive(Default)]
struct Object {
    /// Made up for want of a description.
    assumed: bool,
    /// The clock when it was built.
    built: i64,
    is_creature: bool,
    /// A motion table poses it, so it takes no placement.
    animated: bool,
    placement: u32,
    /// The placement that the events have given it so far.
    emitted_placement: u32,
    /// `None` while it is out of the world.
    whereabouts: Option<Whereabouts>,
    has_gravity: bool,
    holder: Option<ObjectId>,
    instance: Held,
    position: Held,
    teleport: Held,
    force_position: Held,
    state: Held,
    appearance: Held,
    vector: Held,
    movement: Held,
    server_control: Held,
}

/// The last pose that the events gave an object.
#[derive(Clone, Copy)]
struct Whereabouts {
    place: Place,
    rotation: Rotation,
    /// The placement search started there, and may have ended elsewhere.
    searched: bool,
    /// Gravity or a velocity may have moved it since.
    is_adrift: bool,
}

/// A stamp that an object holds. An assumed player starts without any.
#[derive(Clone, Copy, Default)]
struct Held(Option<Stamp>);

impl Held {
    /// Stores a stamp unless it is stale, and says whether it did.
    fn accept(&mut self, stamp: Stamp) -> bool {
        let accepted = self.0.is_none_or(|held| stamp.is_newer_than(held));
        if accepted {
            self.0 = Some(stamp);
        }
        accepted
    }

    /// The stamp held, which is `first` if there was none.
    fn or_adopt(&mut self, first: Stamp) -> Stamp {
        *self.0.get_or_insert(first)
    }
}

impl Objects {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            effects: Vec::new(),
            known: FxHashMap::default(),
            holdings: BTreeSet::new(),
            range: Range::default(),
            player: None,
            walk_from: None,
            walk: options.walk,
            place: options.place,
        }
    }

    pub(super) fn player(&self) -> Option<ObjectId> {
        self.player
    }

    pub(super) fn set_player(&mut self, id: ObjectId, clock: i64) {
        self.player = Some(id);
        self.effects.push(Effect::Cue(Cue::Player(id)));
        if let Some(block) = self.range.block_of(id) {
            self.range.centre_on(block, clock);
        }
    }

    pub(super) fn contains(&self, id: ObjectId) -> bool {
        self.known.contains_key(&id)
    }

    /// Whether a message with this instance stamp is for a later object of the same id.
    pub(super) fn is_older_than(&self, id: ObjectId, instance: Stamp) -> bool {
        let held = self.known.get(&id).and_then(|object| object.instance.0);
        held.is_some_and(|held| instance.is_newer_than(held))
    }

    /// Whether a create builds the object afresh, rather than merging or being stale.
    pub(super) fn is_replaced_by(&self, new: &Description) -> bool {
        self.known.get(&new.id).is_none_or(|old| old.assumed)
            || self.is_older_than(new.id, new.stamps.instance)
    }

    pub(super) fn build(&mut self, mut description: Description, clock: i64) {
        let (id, stamps, mut spawn) =
            (description.id, description.stamps, description.take_spawn());
        spawn.search = self.place && spawn.place.is_some();
        let object = Object {
            assumed: false,
            built: clock,
            is_creature: spawn.traits.contains(Traits::CREATURE),
            animated: spawn.motion_table != MotionTable::None,
            placement: spawn.placement,
            emitted_placement: spawn.placement,
            whereabouts: None,
            has_gravity: description.state.has(State::GRAVITY),
            holder: None,
            instance: Held(Some(stamps.instance)),
            position: Held(Some(stamps.position)),
            teleport: Held(Some(stamps.teleport)),
            force_position: Held(Some(stamps.force_position)),
            state: Held(Some(stamps.state)),
            appearance: Held(Some(stamps.appearance)),
            vector: Held(Some(stamps.vector)),
            movement: Held(Some(stamps.movement)),
            server_control: Held(Some(stamps.server_control)),
        };
        self.forget(id);
        self.known.insert(id, object);
        self.set_holder(id, description.holder());
        if let Some(place) = spawn.place {
            self.track(id, place, spawn.rotation, spawn.search, clock);
        }
        let velocity = Velocity { id, velocity: spawn.velocity, omega: spawn.omega };
        self.effects.push(spawn.into());
        if !description.is_built_in() {
            self.set_going(velocity);
        }
    }

    pub(super) fn assume_human(&mut self, id: ObjectId) {
        let object = Object {
            assumed: true,
            is_creature: true,
            animated: true,
            placement: RESTING,
            emitted_placement: RESTING,
            ..Object::default()
        };
        self.known.insert(id, object);
        self.effects.push(spawn::human(id).into());
    }

    /// A create for an object that exists is a bundle of changes, each subject to its own stamp.
    pub(super) fn merge(&mut self, description: Description, clock: i64) {
        let Description { id, stamps, .. } = description;
        if !self.is_instance(id, stamps.instance) {
            return;
        }
        let (holder, placement) = (description.holder(), description.effective_placement());
        self.apply(id, ObjectChange::Appearance(description.parts, stamps.appearance), clock);
        match description.pose {
            Some(pose) => {
                let update = PositionUpdate {
                    pose,
                    contact: true,
                    velocity: description.velocity,
                    placement: Some(placement),
                    position: stamps.position,
                    teleport: stamps.teleport,
                    force_position: stamps.force_position,
                    movement: None,
                };
                self.reposition(id, update, clock);
            }
            None => self.take_up(id, holder, stamps.position),
        }
        if description.moving {
            let (stamp, server_control) = (stamps.movement, stamps.server_control);
            self.set_movement(id, Movement { stamp, server_control, motion: description.motion });
        }
        self.apply(id, ObjectChange::State(description.state, stamps.state), clock);
        let [velocity, omega] =
            [description.velocity, description.omega].map(Option::unwrap_or_default);
        self.set_vector(Velocity { id, velocity, omega }, stamps.vector);
    }

    pub(super) fn change(
        &mut self,
        id: ObjectId,
        instance: Stamp,
        change: ObjectChange,
        clock: i64,
    ) {
        if self.is_instance(id, instance) {
            self.apply(id, change, clock);
        }
    }

    fn is_instance(&mut self, id: ObjectId, instance: Stamp) -> bool {
        self.known.get_mut(&id).is_some_and(|object| object.instance.or_adopt(instance) == instance)
    }

    fn apply(&mut self, id: ObjectId, change: ObjectChange, clock: i64) {
        let Some(object) = self.known.get_mut(&id) else { return };
        match change {
            ObjectChange::Delete => self.delete(id),
            ObjectChange::State(state, stamp) => {
                if object.state.accept(stamp) {
                    object.has_gravity = state.has(State::GRAVITY);
                    self.effects.push(Event::State(id, state).into());
                }
            }
            ObjectChange::Appearance(parts, stamp) => {
                let accepted = object.appearance.accept(stamp);
                self.effects.extend(accepted.then(|| Event::Appearance(id, parts).into()));
            }
            ObjectChange::Position(update) => {
                self.reposition(id, update, clock);
                if let Some(movement) = update.movement {
                    self.set_movement(id, movement);
                }
            }
            ObjectChange::Vector { velocity, omega, stamp } => {
                self.set_vector(Velocity { id, velocity, omega }, stamp);
            }
            ObjectChange::Movement(movement) => self.set_movement(id, movement),
            ObjectChange::Pickup(stamp) => self.take_up(id, None, stamp),
            ObjectChange::Hold { child, stamp, .. } => self.take_up(child, Some(id), stamp),
        }
    }

    /// Takes an object out of the world, into a hand or a pack.
    fn take_up(&mut self, id: ObjectId, holder: Option<ObjectId>, stamp: Stamp) {
        if self.known.get_mut(&id).is_some_and(|object| object.position.accept(stamp)) {
            self.set_holder(id, holder);
            if self.range.block_of(id).is_some() {
                self.untrack(id);
                self.effects.push(Event::Withdraw(id).into());
            }
        }
    }

    fn set_holder(&mut self, id: ObjectId, holder: Option<ObjectId>) {
        let Some(object) = self.known.get_mut(&id) else { return };
        if let Some(old) = std::mem::replace(&mut object.holder, holder) {
            self.holdings.remove(&(old, id));
        }
        self.holdings.extend(holder.map(|holder| (holder, id)));
    }

    /// The player cannot be deleted.
    pub(super) fn delete(&mut self, id: ObjectId) {
        if self.player != Some(id) && self.forget(id) {
            self.effects.push(Event::Despawn(id).into());
        }
    }

    fn forget(&mut self, id: ObjectId) -> bool {
        self.set_holder(id, None);
        self.untrack(id);
        self.known.remove(&id).is_some()
    }

    /// Deletes one object that has been out of range for too long, with all that it holds, and
    /// returns when its time was up.
    pub(super) fn expire_one(&mut self, clock: i64) -> Option<i64> {
        let (deadline, id) = self.range.first_expired(clock)?;
        self.range.stop_timer(id);
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            if self.player != Some(id) {
                self.delete(id);
                let held = self.holdings.range((id, ObjectId(0))..=(id, ObjectId(u32::MAX)));
                doomed.extend(held.map(|&(_, held)| held));
            }
        }
        Some(deadline)
    }

    /// Empties the world.
    pub(super) fn clear(&mut self) {
        let ids: BTreeSet<_> = std::mem::take(&mut self.known).into_keys().collect();
        self.effects.extend(ids.into_iter().map(|id| Event::Despawn(id).into()));
        self.holdings.clear();
        (self.range, self.player, self.walk_from) = (Range::default(), None, None);
    }
}
