//! A replay of the real core that notes what it decides about a few owners.

use anyhow::{Context, Result};
use floodmark_physics::event::{Event, Place, Prepared};
use floodmark_physics::geometry::Sphere;
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::StepKind;
use floodmark_physics::watch::{Decision, Encounter, NotListedReason, Watcher};
use floodmark_physics::{Answer, Owner, Rules};
use rustc_hash::{FxHashMap, FxHashSet};

use super::step::Encounters;
use super::tick::TickStart;
use crate::replay::rerun::Rerun;
use crate::replay::{Cursor, EventWatcher, LastFlood, LastFloods, RuleSetRun};

pub struct DecisionRecorder {
    floods: LastFloods,
    /// The owners of interest.
    flood_logs: FxHashMap<OwnerKey, FloodLog>,
    flooding: Option<OwnerKey>,
    /// The event whose step is of interest.
    step_at: u64,
    /// `Some` during and after that step.
    pub encounters: Option<Encounters>,
    /// How its object was before that step, if the step is a tick.
    pub tick_start: Option<TickStart>,
    /// Where its object was before that step, if the step is a move or a tick.
    pub step_start: Option<Place>,
    /// Of each object whose last pose was to come from one.
    failed_placements: FxHashMap<OwnerKey, FailedPlacement>,
}

/// How an owner came by the cells that it has.
#[derive(Default)]
pub struct FloodLog {
    pub decisions: Vec<Decision>,
    pub withheld: Option<NotListedReason>,
}

/// A placement search that did not put its object in a cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FailedPlacement {
    pub at: u64,
    pub asked: Place,
    pub cause: PlacementFailure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlacementFailure {
    NotLoaded,
    /// No cell holds the pose. The search calls that a success, and lists the object nowhere.
    NoCell,
    NoRoom,
}

impl DecisionRecorder {
    fn begin_log(&mut self, owner: OwnerKey) {
        self.flooding = self.flood_logs.get_mut(&owner).map(|flood_log| {
            *flood_log = FloodLog::default();
            owner
        });
    }
}

impl Watcher for DecisionRecorder {
    fn flood_begins(&mut self, owner: &Owner) {
        self.floods.flood_begins(owner);
        self.begin_log(owner.key);
    }

    fn carried_flood_begins(&mut self, mover: OwnerKey, seed: CellId, body: &[Sphere]) {
        self.floods.carried_flood_begins(mover, seed, body);
        self.begin_log(mover);
    }

    fn decided(&mut self, decision: Decision) {
        if let Some(flood_log) = self.flooding.and_then(|key| self.flood_logs.get_mut(&key)) {
            flood_log.decisions.push(decision);
        }
    }

    fn not_listed(&mut self, owner: OwnerKey, why: NotListedReason) {
        if let Some(flood_log) = self.flood_logs.get_mut(&owner) {
            use NotListedReason::{AsSent, CellUnloaded, EmptyFlood, Unloaded};
            // What it keeps may be no cell at all, and the reason for that still holds.
            if why == AsSent && flood_log.withheld.is_some() {
                return;
            }
            if !matches!(why, Unloaded(_) | CellUnloaded | EmptyFlood | AsSent) {
                *flood_log = FloodLog::default();
                self.floods.forget(owner);
            }
            flood_log.withheld = Some(why);
        }
    }

    fn met(&mut self, encounter: Encounter) {
        if let Some(encounters) = &mut self.encounters {
            encounters.met(encounter);
        }
    }

    fn obstructed(&mut self, occupant: OwnerKey) {
        if let Some(encounters) = &mut self.encounters {
            encounters.occupant = Some(occupant);
        }
    }
}

impl EventWatcher for DecisionRecorder {
    fn event_begins(&mut self, prepared: &Prepared) {
        self.floods.event_begins(prepared);
        let mover = prepared.event.mover().filter(|_| prepared.at == self.step_at);
        self.encounters = mover.map(Encounters::of);
    }
}

pub type WatchedRun<'a> = RuleSetRun<'a, DecisionRecorder>;

impl WatchedRun<'_> {
    /// Of an owner that the replay was asked to watch.
    pub fn flood_log(&self, owner: OwnerKey) -> &FloodLog {
        &self.space().watcher.flood_logs[&owner]
    }

    /// The flood that an owner's cells come from.
    pub fn last_flood(&self, owner: OwnerKey) -> Option<&LastFlood> {
        self.space().watcher.floods.get(owner)
    }

    pub fn failed_placement(&self, owner: OwnerKey) -> Option<FailedPlacement> {
        self.space().watcher.failed_placements.get(&owner).copied()
    }

    fn note_placement(&mut self, &Prepared { at, ref event, .. }: &Prepared) {
        if let Event::Load(_) = event {
            return self.forget_placed_by_load();
        }
        let Some((key, asked)) = event.object().map(OwnerKey::from).zip(event.place()) else {
            return;
        };
        let space = self.space();
        let cause = match self.answer.as_ref().map(Answer::step) {
            Some((StepKind::Placement, placed)) if !placed.ok => Some(PlacementFailure::NoRoom),
            Some((StepKind::Placement, _)) if space.owner(key).is_some_and(Owner::is_lost) => {
                let is_loaded = space.is_loaded(asked.cell);
                Some(if is_loaded { PlacementFailure::NoCell } else { PlacementFailure::NotLoaded })
            }
            _ => None,
        };
        let failures = &mut self.core.space.watcher.failed_placements;
        match cause {
            Some(cause) => failures.insert(key, FailedPlacement { at, asked, cause }),
            None => failures.remove(&key),
        };
    }

    /// An object that came before its landblock is placed again when that loads.
    fn forget_placed_by_load(&mut self) {
        let mut failures = std::mem::take(&mut self.core.space.watcher.failed_placements);
        failures.retain(|&key, failure| {
            failure.cause == PlacementFailure::NoRoom
                || self.space().owner(key).is_some_and(Owner::is_lost)
        });
        self.core.space.watcher.failed_placements = failures;
    }

    fn note_start(&mut self, event: &Event) {
        let owner = event.mover().and_then(|id| self.space().owner(id.into()));
        let own = owner.and_then(Owner::place);
        let starts = match event {
            Event::Tick(_) => (owner.map(TickStart::of), own),
            Event::Move(step) => (None, step.from.map(|from| from.place).or(own)),
            _ => (None, None),
        };
        let watcher = &mut self.core.space.watcher;
        (watcher.tick_start, watcher.step_start) = starts;
    }
}

/// Replays under each rule set, watching `owners` and the last event's step. `after` is shown the
/// last event of each number, which is the cause of any loads before it.
pub fn replay<'a>(
    rerun: Rerun<'a>,
    rules: &[Rules],
    owners: &'a FxHashSet<OwnerKey>,
    after: &mut dyn FnMut(&Prepared, &[WatchedRun]),
) -> Result<Vec<WatchedRun<'a>>> {
    let watcher = || DecisionRecorder {
        floods: LastFloods::of(owners.iter().copied()),
        flood_logs: owners.iter().map(|&owner| (owner, FloodLog::default())).collect(),
        flooding: None,
        step_at: rerun.until,
        encounters: None,
        tick_start: None,
        step_start: None,
        failed_placements: FxHashMap::default(),
    };
    let objects = (!meets_others(rerun, owners)?).then_some(owners).or(rerun.objects);
    let mut cursor = Cursor::watched(Rerun { objects, ..rerun }, rules, &watcher);
    while let Some(&Prepared { at, ref event, .. }) = cursor.peek()? {
        if at == rerun.until {
            let event = event.clone();
            cursor.runs.iter_mut().for_each(|side| side.note_start(&event));
        }
        let Some(prepared) = cursor.step().with_context(|| format!("event {at}"))? else { break };
        cursor.runs.iter_mut().for_each(|side| side.note_placement(&prepared));
        if cursor.peek()?.is_none_or(|next| next.at != at) {
            after(&prepared, &cursor.runs);
        }
    }
    Ok(cursor.runs)
}

/// Whether other objects matter: only a move, a tick or a placement search meets them.
fn meets_others(rerun: Rerun, owners: &FxHashSet<OwnerKey>) -> Result<bool> {
    for prepared in rerun.events() {
        let Prepared { at, event, .. } = prepared?;
        if event.mover().is_some_and(|mover| at == rerun.until || owners.contains(&mover.into())) {
            return Ok(true);
        }
    }
    Ok(false)
}
