//! The many tests of one move, tick or placement, folded to an entry for each obstacle.

use floodmark_physics::Owner;
use floodmark_physics::event::{Event, Place, Prepared};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey, State};
use floodmark_physics::results::{Moved, StepKind};
use floodmark_physics::transition::{Pass, TransitionState};
use floodmark_physics::watch::{Encounter, Obstacle, Tested, Watcher};

use super::decision_recorder::WatchedRun;
use super::tick::ExplainedTick;
use crate::analysis::crossing::is_crossed;

/// One move, tick or placement under one rule set.
#[derive(Debug, Clone)]
pub struct ExplainedStep {
    pub kind: StepKind,
    pub mover: ObjectId,
    pub request: StepRequest,
    pub derived: bool,
    pub moved: Moved,
    /// In the order in which they were first met.
    pub obstacles: Vec<ObstacleTests>,
    /// Solid owners that the mover went into or through, and that the step never came to test.
    pub crossed: Vec<Crossed>,
    /// Each change of the obstacle that hinders or carries the mover, as an index into `obstacles`.
    pub(super) blockers: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Crossed {
    pub key: OwnerKey,
    pub model: ModelId,
    /// The cells that list it.
    pub cells: Vec<CellId>,
}

/// What the event asked for.
#[derive(Debug, Clone, Copy)]
pub enum StepRequest {
    Target(Vec3),
    Tick(ExplainedTick),
}

/// All the tests of the mover against one obstacle.
#[derive(Debug, Clone)]
pub struct ObstacleTests {
    /// For an owner, with no shape.
    pub obstacle: Obstacle,
    /// Where it was first met.
    pub cell: CellId,
    pub model: Option<ModelId>,
    pub tallies: Vec<Tally>,
}

/// Tests that came out alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tally {
    /// The index in an owner's inventory.
    pub shape: Option<usize>,
    pub result: Tested,
    pub count: u64,
}

/// The most that an obstacle did to a move, strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Hit,
    /// It carried the mover.
    Ground,
    Clear,
    PassedOver,
}

pub struct Encounters {
    mover: ObjectId,
    /// Who was found inside the mover when it tried to turn solid.
    pub occupant: Option<OwnerKey>,
    obstacles: Vec<ObstacleTests>,
    blockers: Vec<usize>,
}

impl Encounters {
    pub fn of(mover: ObjectId) -> Self {
        Self { mover, occupant: None, obstacles: Vec::new(), blockers: Vec::new() }
    }

    /// Each that was tested or passed over.
    pub fn owners(&self) -> impl Iterator<Item = OwnerKey> {
        self.obstacles.iter().filter_map(ObstacleTests::owner)
    }

    /// What hindered or carried the mover.
    pub fn touched(&self) -> impl Iterator<Item = &ObstacleTests> {
        self.obstacles.iter().filter(|tested| tested.effect() < Effect::Clear)
    }

    /// What hindered the mover, in the order in which it was first met.
    pub fn hits(&self) -> impl DoubleEndedIterator<Item = &ObstacleTests> {
        self.obstacles.iter().filter(|tested| tested.effect() == Effect::Hit)
    }
}

impl Watcher for Encounters {
    fn met(&mut self, Encounter { cell, obstacle, result }: Encounter) {
        let (obstacle, shape) = match obstacle {
            // Others are tested against a door that tries to turn solid.
            Obstacle::Owner(key, _) if key == self.mover.into() => return,
            Obstacle::Owner(key, shape) => (Obstacle::Owner(key, None), shape),
            other => (other, None),
        };
        let known = self.obstacles.iter().rposition(|tested| tested.is(obstacle, cell));
        let index = known.unwrap_or_else(|| {
            self.obstacles.push(ObstacleTests { obstacle, cell, model: None, tallies: Vec::new() });
            self.obstacles.len() - 1
        });
        let (tallies, new) =
            (&mut self.obstacles[index].tallies, Tally { shape, result, count: 1 });
        match tallies.iter_mut().find(|tally| (tally.shape, tally.result) == (shape, result)) {
            Some(tally) => tally.count += 1,
            None => tallies.push(new),
        }
        if new.effect() < Effect::Clear && self.blockers.last() != Some(&index) {
            self.blockers.push(index);
        }
    }
}

impl ExplainedStep {
    /// `None` unless the side has just carried out this step.
    pub(super) fn new(side: &WatchedRun, prepared: &Prepared) -> Option<Self> {
        let (kind, moved) = side.answer.as_ref()?.step();
        let recorder = &side.space().watcher;
        let &Encounters { mover, occupant, ref obstacles, ref blockers } =
            recorder.encounters.as_ref()?;
        let request = match &prepared.event {
            Event::Move(step) => StepRequest::Target(step.target),
            Event::Tick(tick) => {
                let (start, end) = (recorder.tick_start?, side.space().owner(mover.into())?);
                StepRequest::Tick(ExplainedTick::new(tick.dt, start, end, occupant))
            }
            other => StepRequest::Target(other.place()?.origin),
        };
        let with_model = |tested: &ObstacleTests| ObstacleTests {
            model: tested
                .owner()
                .and_then(|key| Some(side.space().owner(key)?.part_array.model.id)),
            ..tested.clone()
        };
        let is_untested = |owner: &&Owner| {
            owner.key != mover.into() && obstacles.iter().all(|one| one.owner() != Some(owner.key))
        };
        let (body, target) = match &prepared.event {
            Event::Move(step) => (step.body, Some(step.target)),
            _ => (None, None),
        };
        let own = side.space().owner(mover.into())?;
        let is_ethereal = own.part_array.state.has(State::ETHEREAL);
        let start = recorder.step_start.filter(|&start| moved.ok && start != moved.place);
        let body = body.unwrap_or(own.body());
        let is_in_the_way = |owner: &&Owner| {
            let blocks =
                owner.is_solid() && (!is_ethereal || owner.part_array.state.has(State::STATIC));
            start.filter(|_| blocks).is_some_and(|start| {
                let goal = target.map_or(moved.place, |origin| Place { origin, ..start });
                is_crossed(owner, &body, [start, goal, moved.place])
            })
        };
        let crossed = side.space().owners().filter(is_untested).filter(is_in_the_way);
        let mut crossed = Vec::from_iter(crossed.map(|owner| Crossed {
            key: owner.key,
            model: owner.part_array.model.id,
            cells: side.space().flood_set(owner.key).into_vec(),
        }));
        crossed.sort_by_key(|one| one.key);
        Some(Self {
            crossed,
            kind,
            mover,
            request,
            derived: prepared.event.is_derived(),
            moved: moved.clone(),
            obstacles: obstacles.iter().map(with_model).collect(),
            blockers: blockers.clone(),
        })
    }

    pub fn tick(&self) -> Option<&ExplainedTick> {
        match &self.request {
            StepRequest::Tick(tick) => Some(tick),
            StepRequest::Target(_) => None,
        }
    }

    /// Its own tests of an obstacle that another step met.
    pub fn tests_like(&self, other: &ObstacleTests) -> Option<&ObstacleTests> {
        self.obstacles.iter().find(|tested| tested.is(other.obstacle, other.cell))
    }
}

impl ObstacleTests {
    /// An owner is one obstacle, whichever cell lists it.
    pub(super) fn is(&self, obstacle: Obstacle, cell: CellId) -> bool {
        self.obstacle == obstacle && (self.cell == cell || self.owner().is_some())
    }

    pub fn owner(&self) -> Option<OwnerKey> {
        match self.obstacle {
            Obstacle::Owner(key, _) => Some(key),
            _ => None,
        }
    }

    pub fn effect(&self) -> Effect {
        self.tallies.iter().map(Tally::effect).min().unwrap_or(Effect::PassedOver)
    }
}

impl Tally {
    pub fn effect(&self) -> Effect {
        match self.result {
            Tested::PassedOver(_) => Effect::PassedOver,
            Tested::Answered(_, TransitionState::Ok) => Effect::Clear,
            Tested::Answered(Pass::CheckWalkable | Pass::StepDown, _) => Effect::Ground,
            Tested::Answered(..) => Effect::Hit,
        }
    }
}
