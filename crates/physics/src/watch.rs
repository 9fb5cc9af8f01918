//! A view into the real walk and the real resolver, for explaining them.
//!
//! The hooks of the default watcher, `()`, are empty, and what only a hook needs is worked out
//! behind a constant, so it compiles to nothing.

use crate::Owner;
use crate::behaviour::Behaviour;
use crate::event::Place;
use crate::geometry::Sphere;
use crate::id::{CellId, LandblockId, OwnerKey};
use crate::rules::Rules;
use crate::transition::{Pass, TransitionState};

/// Is told each decision as the physics takes it.
pub trait Watcher {
    const ON: bool = true;
    /// Tests turn this off, to show that no shortcut changes an answer.
    const SHORTCUTS: bool = true;
    /// Whether it heeds [`Self::note`] and [`Self::when`].
    const BEHAVIOURS: bool = false;
    /// Whether the shortcuts are taken that skip tests of which a watcher would be told.
    const UNWATCHED_SHORTCUTS: bool = Self::SHORTCUTS && !Self::ON && !Self::BEHAVIOURS;
    /// It is only used under [`Rules::RETAIL`].
    const IS_RETAIL: bool = false;

    /// The rules to go by. Where they are a constant, every test of a switch compiles to nothing.
    #[inline(always)]
    fn rules(given: &Rules) -> &Rules {
        if Self::IS_RETAIL { &Rules::RETAIL } else { given }
    }

    /// Is told whether a behaviour follows from what has been decided.
    #[inline(always)]
    fn note(&self, _behaviour: Behaviour, _is_used: bool) {}

    /// Passes on the test that leads to a behaviour. A watcher plants a fault by withholding it.
    #[inline(always)]
    fn when(&self, _behaviour: Behaviour, is_used: bool) -> bool {
        is_used
    }

    /// [`Self::when`], for a test with a behaviour on either side.
    #[inline(always)]
    fn either(&self, passes: bool, passed: Behaviour, failed: Behaviour) -> bool {
        !self.when(failed, !self.when(passed, passes))
    }

    /// Passes on a number whose sign is about to be tested, and that is often zero but for rounding.
    /// No nudge of a case changes that, so a watcher that looks for ties leans on it.
    #[inline(always)]
    fn lean(&self, number: f32) -> f32 {
        number
    }

    /// An owner is about to be flooded at its present pose. The decisions that follow are its.
    fn flood_begins(&mut self, _owner: &Owner) {}

    /// A mover is about to be listed in the last cell list of its step. The decisions that follow
    /// are those of that list: a sphere walk of `body`, which is in the frame of `seed`'s landblock.
    fn carried_flood_begins(&mut self, _mover: OwnerKey, _seed: CellId, _body: &[Sphere]) {}

    /// A flood took a decision.
    fn decided(&mut self, _decision: Decision) {}

    /// An owner's cells are not what a walk from its present pose would give.
    fn not_listed(&mut self, _owner: OwnerKey, _why: NotListedReason) {}

    /// A mover met an obstacle.
    fn met(&mut self, _encounter: Encounter) {}

    /// A stride of a move or a tick has left the mover here.
    fn stride_ends(&mut self, _place: Place) {}

    /// An object may not turn solid, because `occupant` stands inside it.
    fn obstructed(&mut self, _occupant: OwnerKey) {}
}

impl Watcher for () {
    const ON: bool = false;
}

/// Stands in for `()` in the floods and steps of [`Rules::RETAIL`], so that they pay nothing for
/// the departures of other rule sets.
pub(crate) struct Retail;

impl Watcher for Retail {
    const ON: bool = false;
    const IS_RETAIL: bool = true;
}

/// Hears of another watcher's behaviours, and of nothing else.
pub(crate) struct OnlyBehaviours<'a, W>(pub &'a W);

impl<W: Watcher> Watcher for OnlyBehaviours<'_, W> {
    const ON: bool = false;
    const SHORTCUTS: bool = W::SHORTCUTS;
    const BEHAVIOURS: bool = W::BEHAVIOURS;
    const IS_RETAIL: bool = W::IS_RETAIL;

    #[inline(always)]
    fn note(&self, behaviour: Behaviour, is_used: bool) {
        self.0.note(behaviour, is_used);
    }

    #[inline(always)]
    fn when(&self, behaviour: Behaviour, is_used: bool) -> bool {
        self.0.when(behaviour, is_used)
    }
}

/// Why an owner is not listed as a walk would list it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NotListedReason {
    OutOfWorld,
    /// It is or was hidden, and the rule set suspends such owners.
    Hidden,
    /// Its own cell is not loaded.
    SeedUnloaded,
    /// Its last placement or move ended in no cell.
    Lost,
    /// It lost its cells in this landblock, which went.
    Unloaded(LandblockId),
    /// Some cells of its flood are not loaded, and the rule set has those list no live object.
    CellUnloaded,
    /// The walk found no cell, so it keeps those that it had.
    EmptyFlood,
    /// It took a pose as sent within its own cell, so it keeps the cells that it had.
    AsSent,
}

/// One test of a flood walk.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decision {
    pub test: Test,
    /// The cell that the walk was visiting.
    pub from: CellId,
    /// The cell at stake; `None` for the outdoors as a whole.
    pub to: Option<CellId>,
    /// The portal's index in `from`, or in the building on it.
    pub portal: Option<usize>,
    /// The index of the sphere or part among the owner's flood volumes.
    pub volume: Option<usize>,
    /// Metres by which the test passed; negative by as much as it fell short.
    pub margin: Option<f32>,
    pub passed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Test {
    /// The owner's own cell is listed.
    Seed,
    /// The land cell under a sphere's centre is listed.
    UnderSphere,
    /// A sphere reaches over the border into a neighbouring land cell.
    Border,
    /// The land cell under the first part is on the map and loaded.
    Anchor,
    /// A land cell is within the rectangle that holds every part's box.
    Rectangle,
    /// A part's gate sphere reaches a portal's plane. Passing only leads to the next test.
    Gate,
    /// A sphere or box reaches a portal's plane. This decides for an exit and for a cell that is
    /// not loaded; otherwise it leads to the next test.
    PortalPlane,
    /// A sphere or box reaches within the planes that bound the other cell.
    CellBounds,
    /// A static keeps only the cells that its own cell can see.
    Visible,
    /// The list was not emptied, and holds the cell from an earlier walk.
    LeftOver,
    /// A land cell within the rectangle is in the seed's landblock, where the rule set asks that.
    OwnLandblock,
}

/// One test of a mover against one obstacle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Encounter {
    /// The cell that lists the obstacle.
    pub cell: CellId,
    pub obstacle: Obstacle,
    pub result: Tested,
}

/// What came of an [`Encounter`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tested {
    /// The obstacle was asked this question, and gave this answer.
    Answered(Pass, TransitionState),
    PassedOver(PassedOver),
}

impl Tested {
    pub fn pass(self) -> Option<Pass> {
        match self {
            Self::Answered(pass, _) => Some(pass),
            Self::PassedOver(_) => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// A house that restricts entry to the cell.
    Restriction,
    Terrain,
    /// The EnvCell's own floor and walls.
    EnvCell,
    /// The shell of the building on the land cell.
    Shell,
    /// An owner, or the shape with this index in its inventory.
    Owner(OwnerKey, Option<usize>),
}

/// Why an obstacle was not tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PassedOver {
    /// Its bounds are clear of the mover's.
    OutOfTouch,
    /// It is both Ethereal and IgnoreCollisions.
    IgnoresCollisions,
    /// Nobody stands on something intangible.
    Intangible,
    /// Players pass through each other unless both fight.
    FellowPlayer,
    /// Missiles block nobody.
    Missile,
    /// A missile flies through what is Ethereal, and through creatures that it is not aimed at.
    NotTheTarget,
    /// A primitive of an owner with HAS_PHYSICS_BSP.
    PrimitiveUnderFlag,
    /// The rule set's reach filter cut it.
    ReachFilter,
}
