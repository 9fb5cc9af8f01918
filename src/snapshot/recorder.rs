//! Events and one build's observations to a [`Record`].

use std::collections::{BTreeMap, VecDeque};

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;

use super::walk::Walk;
use super::{Change, History, Outfit, OwnCount, Record, What, When};
use crate::event::{Event, Missing, Prepared};
use crate::id::{LandblockId, ModelId, ObjectId, OwnerKey};
use crate::observation::{Fact, Moved, Observation, Reports};

/// One resolved step, once no later observation can replace it.
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub owner: OwnerKey,
    pub when: When,
    pub derived: bool,
    pub moved: Box<Moved>,
}

/// Builds a record. Each event must come before the observations of its `at`, by any distance.
#[derive(Default)]
pub struct Recorder {
    /// `None` until `Start`.
    reports: Option<Reports>,
    slots: Vec<Slot>,
    slot_of: FxHashMap<OwnerKey, u32>,
    /// Loads and unloads so far. `prepare` leaves out those that change nothing.
    landblocks: FxHashMap<LandblockId, u32>,
    /// Events that the observations have not reached, with their `at`.
    ahead: VecDeque<(u64, Subject)>,
    saw_events: bool,
    /// The `at` whose facts are arriving, and the slots that hold some.
    open_at: u64,
    open: Vec<u32>,
    /// Steps that the caller asked for and has not taken.
    steps: Option<VecDeque<Step>>,
}

enum Subject {
    Object { slot: u32, derived: bool, missing: Option<Missing> },
    Landblock(LandblockId),
}

struct Slot {
    owner: OwnerKey,
    history: History,
    /// That of its latest spawn.
    setup: Option<ModelId>,
    walk: Option<Box<Walk>>,
    /// Its own events so far, and the `at` and kind of the last.
    events: u32,
    last_event: u64,
    derived: bool,
    /// Which of `history.changes` are in force.
    shapes: Option<usize>,
    cells: Option<usize>,
    open: Option<Facts>,
}

/// The last fact of each kind at one `at`.
#[derive(Default)]
struct Facts {
    gone: bool,
    shapes: Option<What>,
    cells: Option<What>,
    moved: Option<Box<Moved>>,
}

impl Recorder {
    /// A recorder that also hands each step over, through [`Self::steps`].
    pub fn keeping_steps() -> Self {
        Self { steps: Some(VecDeque::new()), ..Self::default() }
    }

    /// What the build reports, once it has said.
    pub fn reports(&self) -> Option<Reports> {
        self.reports
    }

    /// The steps not yet taken, ascending by `at` and owner.
    pub fn steps(&mut self) -> &mut VecDeque<Step> {
        self.steps.get_or_insert_default()
    }

    /// Every observation with a lower `at` than this is in the record.
    pub fn reached(&self) -> u64 {
        self.open_at
    }

    pub fn event(&mut self, prepared: &Prepared) {
        self.saw_events = true;
        let subject = match prepared.event {
            Event::Load(id) | Event::Unload(id) => Subject::Landblock(id),
            ref event => match event.object() {
                Some(id) => self.object_event(id, prepared),
                None => return,
            },
        };
        self.ahead.push_back((prepared.at, subject));
    }

    fn object_event(&mut self, id: ObjectId, prepared: &Prepared) -> Subject {
        let slot = self.slot(id.into());
        let Slot { history, setup, .. } = &mut self.slots[slot as usize];
        let parts = match &prepared.event {
            Event::Spawn(spawn) => {
                *setup = Some(spawn.setup);
                history.model.get_or_insert(spawn.setup);
                if history.name.is_none() {
                    history.name.clone_from(&spawn.name);
                }
                Some(&spawn.parts)
            }
            Event::Appearance(_, parts) => Some(parts),
            _ => None,
        };
        if let Some((parts, model)) = parts.zip(*setup) {
            history.outfits.insert(Outfit { model, parts: parts.clone() });
        }
        history.landblocks.extend(prepared.event.place().map(|place| place.cell.landblock()));
        let derived = matches!(&prepared.event, Event::Move(step) if step.derived);
        Subject::Object { slot, derived, missing: prepared.missing }
    }

    /// # Errors
    /// If a fact comes before `Start`, for an event that is already in the record, or with a
    /// number that is not finite.
    pub fn observe(&mut self, observation: Observation) -> Result<()> {
        match observation {
            Observation::Start { reports, .. } => self.reports = Some(reports),
            Observation::Fact { at, owner, fact } => {
                ensure!(self.reports.is_some(), "an observation came before \"start\"");
                ensure!(at >= self.open_at, "event {at} was observed after event {}", self.open_at);
                fact.ensure_finite().with_context(|| format!("event {at}, owner {owner}"))?;
                self.advance(at);
                if self.reports.is_some_and(|reports| reports.covers(owner, &fact)) {
                    self.hold(owner, fact);
                }
            }
            Observation::End { .. } => self.advance(u64::MAX),
        }
        Ok(())
    }

    /// Declares that no observation with a lower `at` will come. Calling this for a build that
    /// keeps pace with its events stops them from piling up while it has nothing to say.
    pub fn advance(&mut self, at: u64) {
        if at <= self.open_at {
            return;
        }
        if !self.open.is_empty() {
            self.count_events_before(self.open_at + 1);
            self.commit();
        }
        self.count_events_before(at);
        self.open_at = at;
    }

    /// The record, with no content hashes: those come from the world.
    pub fn finish(mut self) -> Record {
        self.advance(u64::MAX);
        let histories = self.slots.into_iter().map(|slot| {
            let moves = slot.walk.map(|walk| walk.into_lines()).unwrap_or_default();
            (slot.owner, History { moves, ..slot.history })
        });
        Record {
            reports: self.reports.unwrap_or(Reports::empty()),
            owners: histories
                .filter(|(_, history)| !history.changes.is_empty() || !history.moves.is_empty())
                .collect(),
            content: BTreeMap::new(),
        }
    }

    fn slot(&mut self, owner: OwnerKey) -> u32 {
        *self.slot_of.entry(owner).or_insert_with(|| {
            self.slots.push(Slot::new(owner));
            self.slots.len() as u32 - 1
        })
    }

    fn hold(&mut self, owner: OwnerKey, fact: Fact) {
        let slot = self.slot(owner);
        let facts = self.slots[slot as usize].open.get_or_insert_with(|| {
            self.open.push(slot);
            Facts::default()
        });
        match fact {
            Fact::Shapes { model, shapes } => facts.shapes = Some(What::Shapes { model, shapes }),
            Fact::Cells { route, cells } => facts.cells = Some(What::Cells { route, cells }),
            Fact::Moved(moved) => facts.moved = Some(moved),
            Fact::Gone => (facts.gone, facts.shapes, facts.cells) = (true, None, None),
        }
    }

    fn count_events_before(&mut self, end: u64) {
        while let Some((at, subject)) = self.ahead.pop_front_if(|(at, _)| *at < end) {
            match subject {
                Subject::Object { slot, derived, missing } => {
                    self.slots[slot as usize].count_event(at, derived, missing);
                }
                Subject::Landblock(id) => {
                    let count = self.landblocks.entry(id).or_default();
                    *count = count.saturating_add(1);
                }
            }
        }
    }

    fn commit(&mut self) {
        if self.steps.is_some() {
            self.open.sort_unstable_by_key(|&slot| self.slots[slot as usize].owner);
        }
        for slot in self.open.drain(..) {
            let slot = &mut self.slots[slot as usize];
            let own_event = slot.last_event == self.open_at;
            let count = match slot.owner.landblock() {
                Some(id) => OwnCount {
                    events: self.landblocks.get(&id).copied().unwrap_or(0),
                    by_load: false,
                },
                None => OwnCount { events: slot.events, by_load: !own_event },
            };
            let when = When { at: Some(self.open_at), count: self.saw_events.then_some(count) };
            let mut facts = slot.open.take().unwrap_or_default();
            if let Some(moved) = facts.moved.take() {
                let derived = own_event && slot.derived;
                let step = Step { owner: slot.owner, when, derived, moved };
                slot.walk.get_or_insert_default().add(&step);
                if let Some(steps) = &mut self.steps {
                    steps.push_back(step);
                }
            }
            slot.change(when, facts);
        }
    }
}

impl Slot {
    fn new(owner: OwnerKey) -> Self {
        Self {
            owner,
            history: History::default(),
            setup: None,
            walk: None,
            events: 0,
            last_event: 0,
            derived: false,
            shapes: None,
            cells: None,
            open: None,
        }
    }

    fn count_event(&mut self, at: u64, derived: bool, missing: Option<Missing>) {
        self.events = self.events.saturating_add(1);
        (self.last_event, self.derived) = (at, derived);
        let Some(what) = missing.map(What::Missing) else { return };
        let changes = &mut self.history.changes;
        if changes.last().is_none_or(|last| last.what != what) {
            let count = Some(OwnCount { events: self.events, by_load: false });
            changes.push(Change { when: When { at: Some(at), count }, what });
        }
    }

    /// Adds what differs from the state in force.
    fn change(&mut self, when: When, Facts { gone, shapes, cells, .. }: Facts) {
        let changes = &mut self.history.changes;
        // An owner that is removed and made again within one event was never seen to be gone.
        let lacks = |held: Option<usize>, new: &Option<What>| held.is_some() && new.is_none();
        if gone && (lacks(self.shapes, &shapes) || lacks(self.cells, &cells)) {
            (self.shapes, self.cells) = (None, None);
            changes.push(Change { when, what: What::Gone });
        }
        if let Some(What::Shapes { model, .. }) = shapes {
            self.history.model.get_or_insert(model);
        }
        for (held, new) in [(&mut self.shapes, shapes), (&mut self.cells, cells)] {
            let Some(what) = new else { continue };
            if held.is_none_or(|held| !repeats(&changes[held].what, &what)) {
                *held = Some(changes.len());
                changes.push(Change { when, what });
            }
        }
    }
}

fn repeats(held: &What, new: &What) -> bool {
    match (held, new) {
        (What::Cells { cells: held, .. }, What::Cells { cells: new, .. }) => held == new,
        _ => held == new,
    }
}
