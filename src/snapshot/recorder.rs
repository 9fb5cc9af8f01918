//! Events and one build's observations to a [`Snapshot`].

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use floodmark_physics::event::{Event, Missing, Prepared};
use floodmark_physics::id::{LandblockId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::results::{Moved, StepKind};
use rustc_hash::FxHashMap;

use super::facing::{Facing, Turn};
use super::ticking::{Effect, Ticking};
use super::{
    ChangeKind, EventStamp, History, HistoryChange, SetupWithSwaps, Snapshot, Step, Timeline,
};
use crate::observation::{Fact, FloodSet, Inventory, Observation, RECORDED, Reports};

/// Builds a snapshot. Each event must come before the observations of its `at`, by any distance.
#[derive(Default)]
pub struct Recorder {
    /// The build gives all its observations of one event before the next comes. Events then do not
    /// pile up while it has nothing to say.
    keeps_pace: bool,
    /// `None` until `Start`.
    reports: Option<Reports>,
    is_recording: bool,
    slots: Vec<Slot>,
    slot_of: FxHashMap<OwnerKey, u32>,
    saw_events: bool,
    /// The events that the observations have reached, and those that they have not.
    timeline: Timeline,
    ahead: VecDeque<(u64, Subject)>,
    ticking: Ticking,
    /// The `at` whose facts are arriving, and the slots that hold some.
    open_at: u64,
    open: Vec<u32>,
    /// Steps that the caller takes, in place of the snapshot.
    handed_over: Option<VecDeque<(OwnerKey, Step)>>,
}

enum Subject {
    Object(ObjectEvent),
    Landblock(LandblockId),
    Mark(Arc<str>),
}

/// What an event adds to the facts about it.
struct ObjectEvent {
    id: ObjectId,
    slot: u32,
    derived: bool,
    turn: Turn,
    effect: Effect,
    missing: Option<Missing>,
}

struct Slot {
    owner: OwnerKey,
    history: History,
    has_steps: bool,
    /// That of its latest spawn.
    setup: Option<ModelId>,
    facing: Facing,
    /// Its latest derived move or tick.
    derived_at: Option<u64>,
    /// Which of `history.changes` are in force: its misplacement, shapes and cells.
    in_force: [Option<usize>; 3],
    open: Option<Facts>,
}

/// The last fact of each kind at one `at`.
#[derive(Default)]
struct Facts {
    gone: bool,
    /// In the order of [`Slot::in_force`].
    state: [Option<ChangeKind>; 3],
    /// By [`StepKind`].
    steps: [Option<Box<Moved>>; StepKind::ALL.len()],
}

impl Recorder {
    /// A recorder that hands each step over through [`Self::steps`], and keeps none.
    pub fn handing_steps_over() -> Self {
        Self { handed_over: Some(VecDeque::new()), ..Self::default() }
    }

    /// A recorder whose snapshot can tell the event of any moment in a baseline.
    pub fn keeping_events() -> Self {
        let mut recorder = Self::default();
        recorder.timeline.is_whole = true;
        recorder
    }

    /// Says whether the build keeps pace with its events.
    pub fn paced(self, keeps_pace: bool) -> Self {
        Self { keeps_pace, ..self }
    }

    /// What the build reports, once it has said.
    pub fn reports(&self) -> Option<Reports> {
        self.reports
    }

    /// The steps not yet taken, ascending by `at`, owner and kind.
    pub fn steps(&mut self) -> &mut VecDeque<(OwnerKey, Step)> {
        self.handed_over.get_or_insert_default()
    }

    /// The events that the observations have reached, if it is given events.
    pub fn timeline(&self) -> Option<&Timeline> {
        self.saw_events.then_some(&self.timeline)
    }

    pub fn ticking(&self) -> &Ticking {
        &self.ticking
    }

    /// Every observation with a lower `at` than this is in the snapshot.
    pub fn reached(&self) -> u64 {
        self.open_at
    }

    pub fn event(&mut self, prepared: &Prepared) {
        if self.keeps_pace {
            self.advance(prepared.at);
        }
        self.saw_events = true;
        let subject = match prepared.event {
            Event::Mark(ref name) => Some(Subject::Mark(name[..].into())),
            Event::Load(id) | Event::Unload(id) => Some(Subject::Landblock(id)),
            ref event => event.object().map(|id| Subject::Object(self.object_event(id, prepared))),
        };
        self.ahead.extend(subject.map(|subject| (prepared.at, subject)));
    }

    fn object_event(
        &mut self,
        id: ObjectId,
        &Prepared { ref event, missing, .. }: &Prepared,
    ) -> ObjectEvent {
        let slot = self.slot(id.into());
        let Slot { history, setup, .. } = &mut self.slots[slot as usize];
        let parts = match event {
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
            history.setups.insert(SetupWithSwaps { model, parts: parts.clone() });
        }
        history.landblocks.extend(event.place().map(|place| place.cell.landblock()));
        let (derived, turn, effect) = (event.is_derived(), Turn::of(event), Effect::of(event));
        ObjectEvent { id, slot, derived, turn, effect, missing }
    }

    /// # Errors
    /// If a fact comes before `Start`, for an event that is already in the snapshot, or with a
    /// number that is not finite, or if one step has two answers.
    pub fn observe(&mut self, observation: Observation) -> Result<()> {
        match observation {
            Observation::Start { build, reports } => {
                (self.reports, self.is_recording) = (Some(reports), build == RECORDED);
            }
            Observation::Fact { at, owner, fact } => {
                ensure!(self.reports.is_some(), "an observation came before \"start\"");
                ensure!(at >= self.open_at, "event {at} was observed after event {}", self.open_at);
                let name = || format!("event {at}, owner {owner}");
                fact.ensure_finite().with_context(name)?;
                self.advance(at);
                if self.reports.is_some_and(|reports| reports.covers(owner, &fact)) {
                    self.hold(owner, fact).with_context(name)?;
                }
            }
            Observation::End { .. } => self.advance(u64::MAX),
        }
        Ok(())
    }

    /// Declares that no observation with a lower `at` will come.
    pub fn advance(&mut self, at: u64) {
        if at <= self.open_at {
            return;
        }
        if !self.open.is_empty() {
            self.take_events_before(self.open_at + 1);
            self.commit();
        }
        self.take_events_before(at);
        self.open_at = at;
    }

    /// The snapshot, with no content hashes: those come from the world.
    pub fn finish(mut self) -> Snapshot {
        self.advance(u64::MAX);
        let timeline = self.timeline;
        let slots = self.slots.into_iter();
        let slots = slots.filter(|slot| slot.has_steps || !slot.history.changes.is_empty());
        let owners = slots.map(|Slot { owner, mut history, .. }| {
            history.cases = timeline.case_starts(owner);
            (owner, history)
        });
        let snapshot = Snapshot::new(self.reports.unwrap_or(Reports::empty()), owners.collect());
        let timeline = self.saw_events.then_some(timeline);
        Snapshot { is_recording: self.is_recording, timeline, ticking: self.ticking, ..snapshot }
    }

    fn slot(&mut self, owner: OwnerKey) -> u32 {
        *self.slot_of.entry(owner).or_insert_with(|| {
            self.slots.push(Slot::new(owner));
            self.slots.len() as u32 - 1
        })
    }

    fn hold(&mut self, owner: OwnerKey, fact: Fact) -> Result<()> {
        let slot = self.slot(owner);
        let facts = self.slots[slot as usize].open.get_or_insert_with(|| {
            self.open.push(slot);
            Facts::default()
        });
        let [misplaced, shapes, cells] = &mut facts.state;
        match fact {
            Fact::Misplaced(misplacement) => *misplaced = Some(ChangeKind::Misplaced(misplacement)),
            Fact::Shapes(inventory) => *shapes = Some(ChangeKind::Shapes(inventory)),
            Fact::Cells(set) => *cells = Some(ChangeKind::Cells(set)),
            Fact::Moved(result) => return facts.answer(StepKind::Move, result),
            Fact::Placed(result) => return facts.answer(StepKind::Placement, result),
            Fact::Ticked(result) => return facts.answer(StepKind::Tick, result),
            Fact::Gone => (facts.gone, facts.state) = (true, Default::default()),
        }
        Ok(())
    }

    fn take_events_before(&mut self, end: u64) {
        while let Some((at, subject)) = self.ahead.pop_front_if(|(at, _)| *at < end) {
            match subject {
                Subject::Object(event) => {
                    self.timeline.add_event(at, event.id);
                    self.ticking.add(at, event.id.into(), event.effect);
                    self.slots[event.slot as usize].take_event(at, &event, &self.timeline);
                }
                Subject::Landblock(id) => self.timeline.add_load(at, id),
                Subject::Mark(name) => self.timeline.add_mark(at, name),
            }
        }
    }

    fn commit(&mut self) {
        if self.handed_over.is_some() {
            self.open.sort_unstable_by_key(|&slot| self.slots[slot as usize].owner);
        }
        let (at, reports) = (self.open_at, self.reports.unwrap_or(Reports::empty()));
        for slot in self.open.drain(..) {
            let slot = &mut self.slots[slot as usize];
            let count = self.saw_events.then(|| self.timeline.count(slot.owner, at));
            let when = EventStamp { at: Some(at), count };
            let Some(Facts { gone, state, steps }) = slot.open.take() else { continue };
            if !self.saw_events {
                // Observations alone tell of a spawn only when the object was gone before it.
                let has = |kind: StepKind| steps[kind as usize].is_some();
                let effect = match () {
                    () if has(StepKind::Tick) => Effect::Ticks,
                    () if gone => Effect::Remakes,
                    () if has(StepKind::Placement) => Effect::Repositions,
                    () => Effect::None,
                };
                self.ticking.add(at, slot.owner, effect);
            }
            slot.change(when, gone, state);
            for (kind, result) in std::iter::zip(StepKind::ALL, steps) {
                let Some(mut result) = result else { continue };
                match kind {
                    _ if !self.saw_events => {}
                    StepKind::Placement => slot.facing.placed(result.ok),
                    StepKind::Tick => slot.facing.ticked(&result),
                    StepKind::Move => {
                        slot.facing.moved(at, &mut result, reports.contains(Reports::ROTATIONS));
                    }
                }
                let derived = kind != StepKind::Placement && slot.derived_at == Some(at);
                let is_lost = kind != StepKind::Move
                    && reports.contains(Reports::CELLS)
                    && result.contact.is_none()
                    && !slot.is_listed();
                let step = Step { kind, when, derived, is_lost, result: *result };
                slot.history.visit(&step);
                slot.has_steps = true;
                match &mut self.handed_over {
                    Some(steps) => steps.push_back((slot.owner, step)),
                    None => slot.history.steps.push(step),
                }
            }
        }
    }
}

impl Facts {
    fn answer(&mut self, kind: StepKind, result: Box<Moved>) -> Result<()> {
        let held = &mut self.steps[kind as usize];
        ensure!(
            held.as_ref().is_none_or(|held| *held == result),
            "there are two different \"{}\", and one would be lost; give each {} an `at` of its own",
            crate::observation::answer_name(kind),
            kind.noun()
        );
        *held = Some(result);
        Ok(())
    }
}

impl Slot {
    fn new(owner: OwnerKey) -> Self {
        let (history, has_steps, setup, facing, derived_at, in_force, open) = Default::default();
        Self { owner, history, has_steps, setup, facing, derived_at, in_force, open }
    }

    fn take_event(&mut self, at: u64, event: &ObjectEvent, timeline: &Timeline) {
        let &ObjectEvent { derived, turn, missing, .. } = event;
        self.facing.begin(at, turn);
        if derived {
            self.derived_at = Some(at);
        }
        let Some(kind) = missing.map(ChangeKind::Missing) else { return };
        let changes = &mut self.history.changes;
        if changes.last().is_none_or(|last| last.kind != kind) {
            let when = EventStamp { at: Some(at), count: Some(timeline.count(self.owner, at)) };
            changes.push(HistoryChange { when, kind });
        }
    }

    fn is_listed(&self) -> bool {
        let [.., cells] = self.in_force;
        let kind = cells.map(|index| &self.history.changes[index].kind);
        matches!(kind, Some(ChangeKind::Cells(FloodSet { cells, .. })) if !cells.is_empty())
    }

    /// Adds what differs from the state in force.
    fn change(&mut self, when: EventStamp, gone: bool, state: [Option<ChangeKind>; 3]) {
        let changes = &mut self.history.changes;
        // Most owners are statics, whose first shapes and cells are all that they ever have.
        if changes.is_empty() {
            changes.reserve_exact(state.iter().flatten().count());
        }
        // An owner that is removed and made again within one event was never seen to be gone.
        let lacks =
            |(held, new): (&Option<usize>, &Option<ChangeKind>)| held.is_some() && new.is_none();
        if gone && self.in_force.iter().zip(&state).any(lacks) {
            self.in_force = Default::default();
            changes.push(HistoryChange { when, kind: ChangeKind::Gone });
        }
        for (held, new) in self.in_force.iter_mut().zip(state) {
            let Some(kind) = new else { continue };
            if let ChangeKind::Shapes(Inventory { model, .. }) = kind {
                self.history.model.get_or_insert(model);
            }
            if held.is_none_or(|held| !repeats(&changes[held].kind, &kind)) {
                *held = Some(changes.len());
                changes.push(HistoryChange { when, kind });
            }
        }
    }
}

fn repeats(held: &ChangeKind, new: &ChangeKind) -> bool {
    match (held, new) {
        (
            ChangeKind::Cells(FloodSet { cells: held, .. }),
            ChangeKind::Cells(FloodSet { cells: new, .. }),
        ) => held == new,
        _ => held == new,
    }
}
