//! A long capture cut down to what leads up to some differences, so that many rule sets can be
//! tried on them.
//!
//! An owner keeps what made it as it was at a difference, and its next few events. A mover also
//! keeps the objects around it, as they then were.

use anyhow::Result;
use floodmark_physics::event::{Event, Place};
use floodmark_physics::id::{LandblockId, ObjectId, OwnerKey};
use rustc_hash::FxHashMap;

use crate::diff::ChangedOwner;
use crate::replay::spool::Spool;

/// A capture of no more events is tried whole.
pub const SHORT: usize = 10_000;
/// For how many of its own events an owner is followed past a difference.
const FOLLOWED: u32 = 8;
/// Metres within which another object may be a mover's obstacle.
const NEAR: f32 = 40.0;

/// Where an owner begins to differ in some way.
struct Moment {
    at: u64,
    id: ObjectId,
    /// The objects that its differing steps hit.
    hit: Vec<ObjectId>,
}

/// The events of an object that have not been kept so far, as indices.
#[derive(Default)]
struct Object {
    /// All but its travels.
    lasting: Vec<usize>,
    /// Its travels before its latest given pose, and since. Earlier ones have left nothing behind.
    legs: [Vec<(usize, Travel)>; 2],
    /// The latest of them that gave it a rotation.
    turn: Option<usize>,
    place: Option<Place>,
    /// Where the excerpt has it, if it has it at all.
    kept: Option<Option<Place>>,
    /// Its ticks pose its parts.
    is_animated: bool,
    is_mover: bool,
    /// How many more of its events are kept as they come.
    followed: u32,
    /// The landblock in whose list it waits.
    waits_in: Option<LandblockId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Travel {
    Pose,
    Step,
}

struct Cutter {
    is_kept: Vec<bool>,
    objects: FxHashMap<ObjectId, Object>,
    /// The objects that the excerpt does not have as they now are.
    waiting: FxHashMap<LandblockId, Vec<ObjectId>>,
}

fn moments(changed: &ChangedOwner) -> impl Iterator<Item = Moment> {
    let id = if let OwnerKey::Live(id) = changed.owner { Some(id) } else { None };
    let emptied = changed.emptied.as_ref().and_then(|cells| cells.when.at);
    let onsets = changed.onsets.iter().filter_map(|onset| onset.at);
    onsets
        .chain(emptied)
        .filter_map(move |at| Some(Moment { at, id: id?, hit: changed.first_hits() }))
}

/// `None` if the capture is short. The events keep their numbers.
///
/// # Errors
/// If a spool cannot be read or written.
pub fn of<'a>(
    spool: &Spool,
    changed: impl Iterator<Item = &'a ChangedOwner>,
) -> Result<Option<Spool>> {
    if spool.length() <= SHORT {
        return Ok(None);
    }
    let mut moments: Vec<_> = changed.flat_map(moments).collect();
    moments.sort_by_key(|moment| std::cmp::Reverse(moment.at));
    let (objects, waiting) = Default::default();
    let mut cutter = Cutter { is_kept: vec![false; spool.length()], objects, waiting };
    for (index, prepared) in spool.events().enumerate() {
        let prepared = prepared?;
        while let Some(moment) = moments.pop_if(|moment| moment.at < prepared.at) {
            cutter.keep(&moment);
        }
        cutter.take(index, &prepared.event);
    }
    moments.iter().for_each(|moment| cutter.keep(moment));
    spool.with_only(&cutter.is_kept).map(Some)
}

impl Cutter {
    fn take(&mut self, index: usize, event: &Event) {
        let Some(id) = event.object() else { return self.is_kept[index] = true };
        if let Event::Spawn(_) | Event::Despawn(_) = event {
            let earlier = self.objects.remove(&id).unwrap_or_default();
            self.is_kept[index] = earlier.kept.is_some();
            if let Event::Despawn(_) = event {
                return;
            }
            self.objects.entry(id).or_default().kept = earlier.kept.map(|_| event.place());
        }
        let object = self.objects.entry(id).or_default();
        object.take(index, event);
        if object.followed > 0 {
            object.followed -= 1;
            object.keep(true, &mut self.is_kept);
        } else if let Some(place) = object.kept.flatten().or(object.place) {
            for home in
                [Some(place), object.place].into_iter().flatten().map(|one| one.cell.landblock())
            {
                if object.waits_in.replace(home) != Some(home) {
                    self.waiting.entry(home).or_default().push(id);
                }
            }
        }
    }

    fn keep(&mut self, moment: &Moment) {
        let Some(owner) = self.objects.get_mut(&moment.id) else { return };
        owner.keep(true, &mut self.is_kept);
        owner.followed = FOLLOWED;
        let Some(centre) = owner.place.filter(|_| owner.is_mover) else { return };
        let home = centre.cell.landblock();
        let is_near = |place: Place| place.in_frame_of(home).distance(centre.origin) < NEAR;
        for landblock in home.neighbours().chain([home]) {
            let Some(waiting) = self.waiting.get_mut(&landblock) else { continue };
            waiting.sort_unstable();
            waiting.dedup();
            waiting.retain(|id| {
                let Some(other) = self.objects.get_mut(id) else { return false };
                let places = [other.place, other.kept.flatten()].into_iter().flatten();
                if places.clone().any(is_near) {
                    other.keep(false, &mut self.is_kept);
                    return false;
                }
                places.clone().any(|place| place.cell.landblock() == landblock)
            });
        }
        for id in &moment.hit {
            self.objects
                .get_mut(id)
                .into_iter()
                .for_each(|other| other.keep(true, &mut self.is_kept));
        }
    }
}

impl Object {
    fn take(&mut self, index: usize, event: &Event) {
        self.is_mover |= event.mover().is_some();
        self.place = event.place().or(self.place);
        let (travel, is_pose_given, turns) = match event {
            Event::Position(to) if to.placement.is_none() => {
                (Travel::Pose, !to.search, to.rotation.is_some())
            }
            Event::Move(step) => (Travel::Step, step.from.is_some(), false),
            Event::Tick(_) if !self.is_animated => (Travel::Step, false, false),
            _ => {
                self.is_animated |= matches!(event, Event::Motion(_));
                return self.lasting.push(index);
            }
        };
        if is_pose_given {
            self.legs.swap(0, 1);
            self.legs[1].clear();
        }
        self.turn = turns.then_some(index).or(self.turn);
        self.legs[1].push((index, travel));
    }

    /// Without its steps, an obstacle stands where it was last put.
    fn keep(&mut self, with_steps: bool, is_kept: &mut [bool]) {
        self.lasting.drain(..).chain(self.turn.take()).for_each(|index| is_kept[index] = true);
        for (leg, travels) in self.legs.iter_mut().enumerate() {
            travels.retain(|&(index, travel)| {
                is_kept[index] |= with_steps || (leg == 1 && travel == Travel::Pose);
                !is_kept[index]
            });
        }
        (self.kept, self.waits_in) = (Some(self.place), None);
    }
}
