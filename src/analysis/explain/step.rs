//! The many tests of one move or placement, folded to an entry for each obstacle.

use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::results::{Moved, StepKind};
use floodmark_physics::transition::{Pass, TransitionState};
use floodmark_physics::watch::{Encounter, Obstacle, Tested};

use super::decision_recorder::WatchedRun;

/// One move or placement under one rule set.
#[derive(Debug, Clone)]
pub struct ExplainedStep {
    pub kind: StepKind,
    pub mover: ObjectId,
    pub target: Vec3,
    pub derived: bool,
    pub moved: Moved,
    /// In the order in which they were first met.
    pub obstacles: Vec<ObstacleTests>,
    /// Each change of the obstacle that hinders or carries the mover, as an index into `obstacles`.
    pub(super) blockers: Vec<usize>,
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

#[derive(Default)]
pub struct Encounters {
    obstacles: Vec<ObstacleTests>,
    blockers: Vec<usize>,
}

impl Encounters {
    pub fn add(&mut self, Encounter { cell, obstacle, result }: Encounter) {
        let (obstacle, shape) = match obstacle {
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
        let (target, derived) = match &prepared.event {
            Event::Move(request) => (request.target, request.derived),
            other => (other.place()?.origin, false),
        };
        let Encounters { obstacles, blockers } = side.space().watcher.encounters.as_ref()?;
        let with_model = |tested: &ObstacleTests| ObstacleTests {
            model: tested
                .owner()
                .and_then(|key| Some(side.space().owner(key)?.part_array.model.id)),
            ..tested.clone()
        };
        Some(Self {
            kind,
            mover: prepared.event.mover()?,
            target,
            derived,
            moved: moved.clone(),
            obstacles: obstacles.iter().map(with_model).collect(),
            blockers: blockers.clone(),
        })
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
