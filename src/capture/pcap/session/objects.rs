//! The objects that the client has, and the stamps that decide which changes it obeys.

use std::collections::BTreeSet;

use floodmark_physics::event::{Event, MotionTable, Place, Position, RESTING};
use floodmark_physics::geometry::Rotation;
use floodmark_physics::id::ObjectId;
use rustc_hash::FxHashMap;

use super::range::Range;
use super::{spawn, walk};
use crate::capture::pcap::message::{Description, ObjectChange, PositionUpdate, Report, Stamp};

pub(super) struct Objects {
    /// What has happened since they were last taken.
    pub events: Vec<Event>,
    known: FxHashMap<ObjectId, Object>,
    /// Holders, each with an object that it holds.
    holdings: BTreeSet<(ObjectId, ObjectId)>,
    range: Range,
    player: Option<ObjectId>,
    /// The player's last report, as long as nothing else has moved him.
    walk_from: Option<Report>,
    walk: bool,
}

#[derive(Default)]
struct Object {
    /// Made up for want of a description.
    assumed: bool,
    /// A motion table poses it, so it takes no placement.
    animated: bool,
    placement: u32,
    /// The placement that the events have given it so far.
    emitted_placement: u32,
    holder: Option<ObjectId>,
    instance: Held,
    position: Held,
    teleport: Held,
    force_position: Held,
    state: Held,
    appearance: Held,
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
    pub(super) fn new(walk: bool) -> Self {
        Self {
            events: Vec::new(),
            known: FxHashMap::default(),
            holdings: BTreeSet::new(),
            range: Range::default(),
            player: None,
            walk_from: None,
            walk,
        }
    }

    pub(super) fn player(&self) -> Option<ObjectId> {
        self.player
    }

    pub(super) fn set_player(&mut self, id: ObjectId, clock: i64) {
        self.player = Some(id);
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
        let (id, stamps, spawn) = (description.id, description.stamps, description.take_spawn());
        let object = Object {
            assumed: false,
            animated: spawn.motion_table != MotionTable::None,
            placement: spawn.placement,
            emitted_placement: spawn.placement,
            holder: None,
            instance: Held(Some(stamps.instance)),
            position: Held(Some(stamps.position)),
            teleport: Held(Some(stamps.teleport)),
            force_position: Held(Some(stamps.force_position)),
            state: Held(Some(stamps.state)),
            appearance: Held(Some(stamps.appearance)),
        };
        self.forget(id);
        self.known.insert(id, object);
        self.set_holder(id, description.holder());
        if let Some(place) = spawn.place {
            self.track(id, place, clock);
        }
        self.events.push(spawn.into());
    }

    pub(super) fn assume_human(&mut self, id: ObjectId) {
        let object = Object {
            assumed: true,
            animated: true,
            placement: RESTING,
            emitted_placement: RESTING,
            ..Object::default()
        };
        self.known.insert(id, object);
        self.events.push(spawn::human(id).into());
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
        self.apply(id, ObjectChange::State(description.state, stamps.state), clock);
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
                self.events.extend(object.state.accept(stamp).then_some(Event::State(id, state)));
            }
            ObjectChange::Appearance(parts, stamp) => {
                let accepted = object.appearance.accept(stamp);
                self.events.extend(accepted.then_some(Event::Appearance(id, parts)));
            }
            ObjectChange::Position(update) => self.reposition(id, update, clock),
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
                self.events.push(Event::Withdraw(id));
            }
        }
    }

    fn reposition(&mut self, id: ObjectId, update: PositionUpdate, clock: i64) {
        let Some(object) = self.known.get_mut(&id) else { return };
        let is_player = self.player == Some(id);
        let is_forced = is_player && {
            object.force_position.or_adopt(update.force_position);
            object.force_position.accept(update.force_position)
        };
        if object.teleport.or_adopt(update.teleport).is_newer_than(update.teleport) {
            return;
        }
        if is_forced {
            object.position = Held(Some(update.position));
            return self.put(id, update.pose.place, None, clock);
        }
        if !object.position.accept(update.position) {
            return;
        }
        if !object.animated {
            object.placement = update.placement.unwrap_or(0);
        }
        let is_teleport = object.teleport.accept(update.teleport);
        self.set_holder(id, None);
        // The client trusts its own position, and lets an airborne object fly on.
        if is_teleport || self.range.block_of(id).is_none() || (update.contact && !is_player) {
            self.put(id, update.pose.place, Some(update.pose.rotation), clock);
        }
    }

    pub(super) fn report(&mut self, id: ObjectId, report: Report, clock: i64) {
        if let Some(player) = self.known.get_mut(&id) {
            player.instance.or_adopt(report.instance);
            player.teleport.or_adopt(report.teleport);
            player.force_position.or_adopt(report.force_position);
        }
        if let Some(last) = self.walk_from {
            let steps = walk::between(id, &last, &report);
            self.events.extend(steps.into_iter().map(Event::from));
        }
        self.put(id, report.pose.place, Some(report.pose.rotation), clock);
        self.walk_from = self.walk.then_some(report);
    }

    pub(super) fn interrupt_walk(&mut self) {
        self.walk_from = None;
    }

    fn put(&mut self, id: ObjectId, place: Place, rotation: Option<Rotation>, clock: i64) {
        let Some(object) = self.known.get_mut(&id) else { return };
        let placement = (object.placement != object.emitted_placement).then_some(object.placement);
        object.emitted_placement = object.placement;
        self.track(id, place, clock);
        let position = Position { id, place, rotation, placement, search: false };
        self.events.push(Event::Position(position));
    }

    fn track(&mut self, id: ObjectId, place: Place, clock: i64) {
        if self.player == Some(id) {
            self.interrupt_walk();
            self.range.centre_on(place.cell.landblock(), clock);
        }
        self.range.put(id, place.cell.landblock(), clock);
    }

    fn untrack(&mut self, id: ObjectId) {
        if self.player == Some(id) {
            self.interrupt_walk();
        }
        self.range.remove(id);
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
            self.events.push(Event::Despawn(id));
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
        self.events.extend(ids.into_iter().map(Event::Despawn));
        self.holdings.clear();
        (self.range, self.player, self.walk_from) = (Range::default(), None, None);
    }
}
