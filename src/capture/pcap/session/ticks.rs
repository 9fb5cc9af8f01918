//! `CPhysics::UseTime`: derives ticks from the session's clock.
//!
//! The client ticks every object near the player all the time. Only physics knows when one has come
//! to rest, so here an object is due a fixed number of ticks after whatever set it going.

use std::collections::{BTreeMap, BTreeSet};

use floodmark_physics::event::{Event, Place, Tick, Traits};
use floodmark_physics::id::{ObjectId, State};
use rustc_hash::FxHashMap;

use super::doorways::Doorways;
use super::placement::{ACTIVE_RADIUS, distance};
use crate::capture::limits::MAX_TICKED_OBJECTS;
use crate::capture::pcap::MICROS_PER_SECOND;

const PASSES_PER_SECOND: i64 = 30;
/// In microseconds: by then the client has made a pass over its objects.
pub(super) const PASS: i64 = MICROS_PER_SECOND / PASSES_PER_SECOND + 1;
/// The client loses a time this short.
const SHORTEST_TICK: i64 = 200;
/// In seconds, like the rest. An arrow flies about 100 m in it.
const FLIGHT: f32 = 5.0;
/// A fall of 19 m.
const FALL: f32 = 2.0;
/// At speed 1. A motion waits for those before it, so their times add up.
const SWING: f32 = 4.0;
const LONGEST_SWING: f32 = 12.0;

/// What the events alone do not tell.
#[derive(Clone, Copy)]
pub(super) enum Cue {
    Player(ObjectId),
    /// It has a velocity or a spin.
    Flight(ObjectId),
    /// Gravity alone may move it.
    Fall(ObjectId),
    /// Its motion table plays a command at this speed.
    Swing(ObjectId, f32),
}

#[derive(Default)]
pub(super) struct Ticks {
    clock: i64,
    objects: FxHashMap<ObjectId, Object>,
    player: Option<ObjectId>,
    due: BTreeMap<ObjectId, Due>,
    /// Those of `due` that the next pass ticks. The rest keep their ticks for later.
    awake: BTreeSet<ObjectId>,
    doorways: Doorways,
    refused: u64,
}

struct Object {
    place: Option<Place>,
    state: State,
    is_creature: bool,
}

/// The ticks that an object has left, for each reason. One tick serves both.
#[derive(Default)]
struct Due {
    travel: u32,
    swing: u32,
    /// The clock at its waking, until its first tick.
    woken: Option<i64>,
}

impl Ticks {
    pub(super) fn refused(&self) -> u64 {
        self.refused
    }

    /// Makes every pass up to `clock`, and gives each tick with the clock of its pass.
    pub(super) fn run_until(
        &mut self,
        clock: i64,
        mut out: impl FnMut(i64, Tick) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let passes_by = |clock| clock * PASSES_PER_SECOND / MICROS_PER_SECOND;
        for pass in passes_by(self.clock) + 1..=passes_by(clock) {
            if self.awake.is_empty() {
                break;
            }
            let now = (pass * MICROS_PER_SECOND + PASSES_PER_SECOND - 1) / PASSES_PER_SECOND;
            for id in self.awake.clone() {
                self.tick(id, now).map_or(Ok(()), |tick| out(now, tick))?;
            }
        }
        self.clock = clock;
        Ok(())
    }

    fn tick(&mut self, id: ObjectId, now: i64) -> Option<Tick> {
        let due = self.due.get_mut(&id)?;
        let dt = match due.woken.take() {
            Some(woken) if now - woken <= SHORTEST_TICK => return None,
            Some(woken) if now - woken < PASS => (now - woken) as f32 / MICROS_PER_SECOND as f32,
            _ => 1.0 / PASSES_PER_SECOND as f32,
        };
        let ends_swing = due.swing == 1;
        (due.travel, due.swing) = (due.travel.saturating_sub(1), due.swing.saturating_sub(1));
        if ends_swing && let Some(place) = self.place_of(id) {
            let creatures = self.objects.values().filter(|object| object.is_creature);
            self.doorways.watch(id, place, creatures.filter_map(|creature| creature.place));
        }
        self.review(id);
        Some(Tick { id, dt, derived: true })
    }

    pub(super) fn take(&mut self, cue: Cue) {
        let ticks = |seconds: f32| (seconds * PASSES_PER_SECOND as f32).ceil() as u32;
        match cue {
            Cue::Player(id) => {
                self.player = Some(id);
                self.review_all();
            }
            Cue::Flight(id) => self.grant(id, |due| due.travel = ticks(FLIGHT)),
            Cue::Fall(id) => self.grant(id, |due| due.travel = ticks(FALL)),
            Cue::Swing(id, speed) => self.grant(id, |due| {
                due.swing =
                    due.swing.saturating_add(ticks(SWING / speed)).min(ticks(LONGEST_SWING));
            }),
        }
    }

    pub(super) fn follow(&mut self, event: &Event) {
        let Some(id) = event.object() else { return };
        if let Some(&Object { place: Some(place), is_creature: true, .. }) = self.objects.get(&id) {
            for door in self.doorways.take_near(place) {
                self.grant(door, |due| due.swing = due.swing.max(1));
            }
        }
        match (event, self.objects.get_mut(&id)) {
            (Event::Spawn(spawn), _) => {
                self.forget(id);
                let (state, is_creature) =
                    (spawn.state.unwrap_or_default(), spawn.traits.contains(Traits::CREATURE));
                self.objects.insert(id, Object { place: spawn.place, state, is_creature });
            }
            (Event::Despawn(_), _) => self.forget(id),
            (Event::State(_, state), Some(object)) => object.state = *state,
            (Event::Position(_) | Event::Withdraw(_), Some(object)) => {
                object.place = event.place();
                self.end_travel(id);
            }
            (Event::Velocity(_), _) => self.end_travel(id),
            _ => return,
        }
        if self.player == Some(id) { self.review_all() } else { self.review(id) }
    }

    fn end_travel(&mut self, id: ObjectId) {
        self.due.entry(id).and_modify(|due| due.travel = 0);
    }

    fn forget(&mut self, id: ObjectId) {
        self.objects.remove(&id);
        self.due.remove(&id);
        self.awake.remove(&id);
        self.doorways.forget(id);
    }

    fn grant(&mut self, id: ObjectId, add: impl FnOnce(&mut Due)) {
        if self.due.len() >= MAX_TICKED_OBJECTS && !self.due.contains_key(&id) {
            self.refused += 1;
            return;
        }
        add(self.due.entry(id).or_default());
        self.review(id);
    }

    fn review_all(&mut self) {
        for id in self.due.keys().copied().collect::<Vec<_>>() {
            self.review(id);
        }
    }

    /// Wakes an object that is due ticks, puts it to sleep, or is done with it.
    fn review(&mut self, id: ObjectId) {
        let Some(due) = self.due.get(&id) else { return };
        let object = self.objects.get(&id);
        let object = object.filter(|one| one.place.is_some() && !one.state.has(State::STATIC));
        let Some(object) = object.filter(|_| due.travel + due.swing > 0) else {
            self.due.remove(&id);
            self.awake.remove(&id);
            return;
        };
        let player = self.player.and_then(|player| self.place_of(player));
        let is_far = player.zip(object.place).is_some_and(|(a, b)| distance(a, b) > ACTIVE_RADIUS);
        // A tick neither moves nor animates a Hidden object.
        if is_far || object.state.has(State::FROZEN) || object.state.has(State::HIDDEN) {
            self.awake.remove(&id);
        } else if self.awake.insert(id) {
            self.due.entry(id).and_modify(|due| due.woken = Some(self.clock));
        }
    }

    fn place_of(&self, id: ObjectId) -> Option<Place> {
        self.objects.get(&id)?.place
    }
}
