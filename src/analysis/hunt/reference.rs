//! Cases played one at a time by the built-in core, to learn what they use and what they hang on.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use floodmark_physics::behaviour::{Behaviour, Behaviours, Usage, Watching};
use floodmark_physics::event::{Event, Place};
use floodmark_physics::id::{LandblockId, ObjectId, OwnerKey};
use floodmark_physics::results::{Cells, Moved, Shape};
use floodmark_physics::world::World;
use floodmark_physics::{Change, Owner, Rules, Simulation, limits};
use rustc_hash::FxHashMap;

use super::case::Case;
use super::unsettled::is_unsettled;
use crate::diff::Tolerance;

/// How many sets of loaded landblocks a thread keeps.
const MOST_KEPT: usize = 1024;
/// In metres. A longer move has had its target put in the frame of another landblock.
const LONGEST_MOVE: f32 = 20.0;

type Core<'w> = Simulation<'w, Usage>;
type Kept<'w> = FxHashMap<(Rules, BTreeSet<LandblockId>), Core<'w>>;

/// Any thread of the current rayon pool may use it.
pub struct Reference<'w> {
    pub world: &'w World,
    pub rules: Rules,
    /// For each thread, cores that have their landblocks loaded and no live object.
    kept: Vec<Mutex<Kept<'w>>>,
}

/// How a case is played, if not plainly.
#[derive(Clone, Copy, Default)]
pub struct Playing {
    pub rules: Option<Rules>,
    pub watching: Watching,
}

impl From<Watching> for Playing {
    fn from(watching: Watching) -> Self {
        Self { rules: None, watching }
    }
}

/// What came of a case.
#[derive(Default)]
pub struct Outcome {
    /// One for each event.
    pub moments: Vec<Moment>,
    /// The behaviours that it used and that can be withheld.
    pub guarded: Behaviours,
    /// Each test that leads to a behaviour, with its outcome, if they were to be kept.
    pub tests: Vec<(Behaviour, bool)>,
    /// It reached a landblock that the world has and the case does not load.
    pub reaches_unloaded: bool,
}

/// What came of an event.
pub struct Moment {
    pub used: Behaviours,
    pub answer: Option<Moved>,
    /// Of the event's object, or else of every live object and each static that has changed.
    pub owners: Vec<(OwnerKey, Cells, Vec<Shape>)>,
}

impl Moment {
    /// Owners that only one has are not compared.
    pub fn is_like(&self, other: &Self, tolerance: Tolerance) -> bool {
        let same_answer = match (&self.answer, &other.answer) {
            (Some(own), Some(other)) => tolerance.step_difference(own, other).is_none(),
            (own, other) => own.is_none() && other.is_none(),
        };
        let same_shapes = |own: &[Shape], other: &[Shape]| {
            own.len() == other.len()
                && own.iter().zip(other).all(|(a, b)| tolerance.shape_difference(a, b).is_none())
        };
        same_answer
            && self.owners.iter().all(|(key, cells, shapes)| {
                let twin = other.owners.binary_search_by_key(key, |owner| owner.0);
                twin.ok()
                    .map(|index| &other.owners[index])
                    .is_none_or(|twin| *cells == twin.1 && same_shapes(shapes, &twin.2))
            })
    }
}

impl Outcome {
    pub fn used(&self) -> Behaviours {
        self.moments.iter().fold(Behaviours::default(), |all, moment| all | moment.used)
    }

    /// For two cases with the same kinds of event.
    pub fn is_like(&self, other: &Self, tolerance: Tolerance) -> bool {
        self.moments.iter().zip(&other.moments).all(|(own, other)| own.is_like(other, tolerance))
    }
}

impl<'w> Reference<'w> {
    pub fn new(world: &'w World, rules: Rules) -> Self {
        let kept = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Self { world, rules, kept }
    }

    /// `None` if an event is refused.
    pub fn play(&self, case: &Case) -> Option<Outcome> {
        self.play_as(case, Playing::default())
    }

    pub fn play_as(&self, case: &Case, playing: Playing) -> Option<Outcome> {
        let play =
            |run: &mut Run| case.events.iter().try_for_each(|event| run.apply(event.clone()));
        Some(self.run(&case.loads, playing, play)?.1)
    }

    /// Lets `play` give events one by one, and gives them with their outcome.
    pub fn run(
        &self,
        loads: &BTreeSet<LandblockId>,
        playing: Playing,
        play: impl FnOnce(&mut Run<'w>) -> Option<()>,
    ) -> Option<(Vec<Event>, Outcome)> {
        let key = (playing.rules.unwrap_or(self.rules), loads.clone());
        let kept = &self.kept[rayon::current_thread_index().unwrap_or(0) % self.kept.len()];
        let kept = || kept.lock().unwrap_or_else(PoisonError::into_inner);
        let core = kept().remove(&key);
        let mut core = core.or_else(|| self.loaded(key.0, loads))?;
        core.space.watcher = Usage::new(playing.watching);
        let (events, outcome, live) = Default::default();
        let mut run = Run {
            world: self.world,
            core,
            loaded: loads.clone(),
            events,
            outcome,
            live,
            is_reusable: true,
        };
        let played = play(&mut run);

        let Run { mut core, events, mut outcome, live, is_reusable, .. } = run;
        (outcome.guarded, outcome.tests) = core.space.watcher.guarded_and_tests();
        if is_reusable {
            live.into_iter().for_each(|id| core.space.despawn(id));
            let mut kept = kept();
            if kept.len() >= MOST_KEPT {
                kept.clear();
            }
            kept.insert(key, core);
        }
        played.map(|()| (events, outcome))
    }

    fn loaded(&self, rules: Rules, loads: &BTreeSet<LandblockId>) -> Option<Core<'w>> {
        let mut core = Simulation::watched(self.world, rules, Usage::default());
        loads.iter().try_for_each(|&id| core.perform(&Event::Load(id)).ok().map(drop))?;
        Some(core)
    }
}

/// A case that is being played.
pub struct Run<'w> {
    world: &'w World,
    core: Core<'w>,
    loaded: BTreeSet<LandblockId>,
    events: Vec<Event>,
    outcome: Outcome,
    live: BTreeSet<ObjectId>,
    is_reusable: bool,
}

impl Run<'_> {
    pub fn events(&self) -> usize {
        self.events.len()
    }

    pub fn owner(&self, id: ObjectId) -> Option<&Owner> {
        self.core.space.owner(id.into())
    }

    /// What `look` makes of the object after a spawn that is no part of the case.
    pub fn try_out<T>(&mut self, spawn: Event, look: impl FnOnce(&Owner) -> T) -> Option<T> {
        let id = spawn.object()?;
        let seen = self.perform(&spawn).and_then(|_| self.owner(id).map(look));
        self.core.space.despawn(id);
        self.core.space.watcher.take();
        seen
    }

    /// `None` if a replay would refuse the event or pass over it, or if retail's answer is not known.
    pub fn apply(&mut self, mut event: Event) -> Option<()> {
        limits::admit(&mut event).ok()?;
        match &event {
            Event::Spawn(spawn) => drop(self.live.insert(spawn.id)),
            Event::Load(id) => self.change_loads(|loaded| loaded.insert(*id))?,
            Event::Unload(id) => self.change_loads(|loaded| loaded.remove(id))?,
            update => drop(self.owner(update.object()?)?),
        }
        if let Event::Move(step) = &event
            && let Some(start) = event.place().or(self.owner(step.id)?.place())
            && start.origin.distance(step.target) > LONGEST_MOVE
        {
            return None;
        }
        let answer = self.perform(&event)?;
        let moment = Moment {
            used: self.core.space.watcher.take(),
            answer,
            owners: self.owners_after(&event),
        };
        let owner = event.object().and_then(|id| self.owner(id));
        if owner.is_some_and(|owner| is_unsettled(&event, owner, moment.used)) {
            return None;
        }
        let listed =
            moment.owners.iter().filter(|owner| owner.0.is_live()).flat_map(|owner| &owner.1);
        let named = [event.place(), moment.answer.as_ref().map(|answer| answer.place)];
        let mut reached =
            listed.copied().chain(named.into_iter().flatten().map(|place| place.cell));
        self.outcome.reaches_unloaded |= reached.any(|cell| {
            let id = cell.landblock();
            !self.loaded.contains(&id)
                && self.world.landblock(id).is_ok_and(|block| block.is_some())
        });
        self.outcome.moments.push(moment);
        self.events.push(event);
        Some(())
    }

    fn change_loads(
        &mut self,
        change: impl FnOnce(&mut BTreeSet<LandblockId>) -> bool,
    ) -> Option<()> {
        self.is_reusable = false;
        change(&mut self.loaded).then_some(())
    }

    fn perform(&mut self, event: &Event) -> Option<Option<Moved>> {
        if let Some(Place { cell, .. }) = event.place() {
            let block = self.world.landblock(cell.landblock()).ok()??;
            (!cell.is_indoor() || block.env_cell(cell).is_some()).then_some(())?;
        }
        let answer = self.core.perform(event).ok()?.map(|answer| answer.result);
        answer.as_ref().is_none_or(Moved::is_finite).then_some(answer)
    }

    fn owners_after(&self, event: &Event) -> Vec<(OwnerKey, Cells, Vec<Shape>)> {
        let state =
            |key: OwnerKey| (key, self.core.space.flood_set(key), self.core.shapes(key).to_vec());
        if let Some(id) = event.object() {
            return vec![state(id.into())];
        }
        let changed = self.core.space.changes().iter();
        let changed =
            changed.map(|&(Change::Shapes(key) | Change::Cells(key) | Change::Gone(key))| key);
        let keys: BTreeSet<_> = changed.chain(self.live.iter().map(|&id| id.into())).collect();
        keys.into_iter().map(state).collect()
    }
}

/// A case, with the behaviours that each of its events uses.
#[derive(Clone)]
pub struct Made {
    pub case: Case,
    pub used: Vec<Behaviours>,
    /// Those of them that can be withheld.
    pub guarded: Behaviours,
}

impl Made {
    pub fn new((mut case, outcome): (Case, Outcome)) -> Self {
        case.loads_are_exact |= outcome.reaches_unloaded;
        Self {
            case,
            used: outcome.moments.iter().map(|moment| moment.used).collect(),
            guarded: outcome.guarded,
        }
    }

    pub fn all_used(&self) -> Behaviours {
        self.used.iter().fold(Behaviours::default(), |all, &used| all | used)
    }
}
