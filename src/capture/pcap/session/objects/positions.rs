//! The positions that the client obeys, and those that it reports.

use floodmark_physics::event::{Place, Position, Velocity};
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::ObjectId;

use super::{Held, Objects, Whereabouts};
use crate::capture::pcap::message::{ObjectPose, PositionUpdate, Report};
use crate::capture::pcap::session::placement::{self, Arrival};
use crate::capture::pcap::session::ticks::PASS;
use crate::capture::pcap::session::timeline::Effect;
use crate::capture::pcap::session::walk;

impl Objects {
    pub(super) fn reposition(&mut self, id: ObjectId, update: PositionUpdate, clock: i64) {
        let Some(object) = self.known.get_mut(&id) else { return };
        let is_player = self.player == Some(id);
        let is_forced = is_player && {
            object.force_position.or_adopt(update.force_position);
            object.force_position.accept(update.force_position)
        };
        if object.teleport.or_adopt(update.teleport).is_newer_than(update.teleport) {
            return;
        }
        let ObjectPose { place, rotation } = update.pose;
        if is_forced {
            object.position = Held(Some(update.position));
            return self.put(id, place, None, true, clock);
        }
        if !object.position.accept(update.position) {
            return;
        }
        if !object.animated {
            object.placement = update.placement.unwrap_or(0);
        }
        let is_teleport = object.teleport.accept(update.teleport);
        let (whereabouts, is_updated) = (object.whereabouts, clock - object.built >= PASS);
        let keeps_placement = object.placement == object.emitted_placement;
        self.set_holder(id, None);
        let Some(from) = whereabouts.filter(|_| !is_teleport) else {
            self.put(id, place, Some(rotation), true, clock);
            return self.set_going(Velocity::new(id, Vec3::ZERO));
        };
        let arrival = match (update.contact, is_player) {
            // An airborne object flies on.
            (false, _) => None,
            (true, true) => placement::of_player(from.place, place),
            (true, false) => {
                let player = self.place_of_player().filter(|_| is_updated);
                Some(placement::of_other(from.place, place, player))
            }
        };
        let Some(arrival) = arrival else { return };
        if arrival != Arrival::Turn || !self.place {
            self.put(id, place, Some(rotation), arrival == Arrival::Search, clock);
        } else if from.is_adrift || from.rotation != rotation || !keeps_placement {
            // No event only turns an object, so it is put where it was, in the same way.
            self.put(id, from.place, Some(rotation), from.searched, clock);
        }
    }

    fn place_of_player(&self) -> Option<Place> {
        Some(self.known.get(&self.player?)?.whereabouts?.place)
    }

    pub fn report(&mut self, id: ObjectId, report: Report, clock: i64) {
        if let Some(player) = self.known.get_mut(&id) {
            player.instance.or_adopt(report.instance);
            player.teleport.or_adopt(report.teleport);
            player.force_position.or_adopt(report.force_position);
        }
        if let Some((last, since)) = self.walk_from {
            self.effects.push(Effect::Walk { since, steps: walk::between(id, &last, &report) });
        }
        self.put(id, report.pose.place, Some(report.pose.rotation), false, clock);
        self.walk_from = self.walk.then_some((report, clock));
    }

    pub fn interrupt_walk(&mut self) {
        self.walk_from = None;
    }

    fn put(
        &mut self,
        id: ObjectId,
        place: Place,
        rotation: Option<Rotation>,
        search: bool,
        clock: i64,
    ) {
        let Some(object) = self.known.get_mut(&id) else { return };
        let placement = (object.placement != object.emitted_placement).then_some(object.placement);
        object.emitted_placement = object.placement;
        let heading = rotation.or(object.whereabouts.map(|last| last.rotation)).unwrap_or_default();
        let search = search && self.place;
        self.track(id, place, heading, search, clock);
        self.effects.push(Position { id, place, rotation, placement, search }.into());
    }

    pub(super) fn track(
        &mut self,
        id: ObjectId,
        place: Place,
        rotation: Rotation,
        searched: bool,
        clock: i64,
    ) {
        if self.player == Some(id) {
            self.interrupt_walk();
            self.range.centre_on(place.cell.landblock(), clock);
        }
        self.range.put(id, place.cell.landblock(), clock);
        let whereabouts = Whereabouts { place, rotation, searched, is_adrift: false };
        self.known.entry(id).and_modify(|object| object.whereabouts = Some(whereabouts));
    }

    pub(super) fn untrack(&mut self, id: ObjectId) {
        if self.player == Some(id) {
            self.interrupt_walk();
        }
        self.range.remove(id);
        self.known.entry(id).and_modify(|object| object.whereabouts = None);
    }
}
