//! What a build reports: the only thing that snapshots and diffs know of it.

pub mod digest;
mod headed;
mod near_miss;
mod reader;
pub mod registrations;
pub mod spelling;
pub mod statics;
mod step_wire;
pub mod wire;

use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{ModelId, OwnerKey};
use floodmark_physics::results::{Cells, Moved, Route, Shape, StepKind};

pub use self::reader::Reader;

/// The build whose observations are the results that a capture itself holds.
pub const RECORDED: &str = "recorded";

/// A stream is `Start`, then facts whose `at` never falls, then `End`.
#[derive(Debug, Clone, PartialEq)]
pub enum Observation {
    Start {
        build: String,
        reports: Reports,
    },
    /// Only the last fact of a kind for one owner and one `at` counts, and a build may repeat
    /// what has not changed.
    Fact {
        at: u64,
        owner: OwnerKey,
        fact: Fact,
    },
    End {
        at: u64,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub enum Fact {
    Shapes(Inventory),
    Cells(FloodSet),
    Moved(Box<Moved>),
    /// The answer to a placement search, which has only `ok`, `place` and `contact`.
    Placed(Box<Moved>),
    /// An object's own values after a tick.
    Ticked(Box<Moved>),
    Misplaced(Misplacement),
    Gone,
}

/// An owner's shape inventory.
#[derive(Debug, Clone, PartialEq)]
pub struct Inventory {
    pub model: ModelId,
    pub shapes: Vec<Shape>,
}

/// The cells that list an owner.
#[derive(Debug, Clone, PartialEq)]
pub struct FloodSet {
    /// It is shown, never compared, and not part of a snapshot's text.
    pub route: Option<Route>,
    pub cells: Cells,
}

/// Where a build has a static that does not stand where the world's data puts it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Misplacement {
    pub origin: Vec3,
    /// `None` if the data has no such static.
    pub expected: Option<Vec3>,
}

/// The `obs` that answers a kind of step.
pub fn answer_name(kind: StepKind) -> &'static str {
    match kind {
        StepKind::Placement => "placed",
        StepKind::Move => "moved",
        StepKind::Tick => "ticked",
    }
}

impl Fact {
    pub fn answer(kind: StepKind, result: Moved) -> Self {
        let result = Box::new(result);
        match kind {
            StepKind::Placement => Self::Placed(result),
            StepKind::Move => Self::Moved(result),
            StepKind::Tick => Self::Ticked(result),
        }
    }

    /// The result, if it is that of a move, a placement or a tick.
    pub fn step(&self) -> Option<(StepKind, &Moved)> {
        match self {
            Self::Moved(result) => Some((StepKind::Move, result)),
            Self::Placed(result) => Some((StepKind::Placement, result)),
            Self::Ticked(result) => Some((StepKind::Tick, result)),
            _ => None,
        }
    }

    /// A build that reports any of these may give this fact.
    pub fn reports(&self) -> Reports {
        match self {
            Self::Shapes(_) => Reports::SHAPES,
            Self::Cells(_) => Reports::CELLS,
            Self::Moved(_) => Reports::MOVES,
            Self::Placed(_) => Reports::PLACEMENTS,
            Self::Ticked(_) => Reports::TICKS,
            Self::Misplaced(_) | Self::Gone => Reports::STATE,
        }
    }

    /// # Errors
    /// If it holds a number that no file can.
    pub fn ensure_finite(&self) -> anyhow::Result<()> {
        let finite = match self {
            Self::Shapes(inventory) => inventory.shapes.iter().all(Shape::is_finite),
            Self::Moved(result) | Self::Placed(result) | Self::Ticked(result) => result.is_finite(),
            Self::Misplaced(Misplacement { origin, expected }) => {
                origin.is_finite() && expected.is_none_or(Vec3::is_finite)
            }
            Self::Cells(_) | Self::Gone => true,
        };
        anyhow::ensure!(finite, "a number is not finite");
        Ok(())
    }
}

bitflags::bitflags! {
    /// What a build reports, and about which owners.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct Reports: u8 {
        const SHAPES = 1;
        const CELLS = 1 << 1;
        const MOVES = 1 << 2;
        const PLACEMENTS = 1 << 3;
        const TICKS = 1 << 4;
        const LIVE = 1 << 5;
        const STATIC = 1 << 6;
        /// A move that gives no rotation did not turn the mover. Version 1 did not promise that.
        const ROTATIONS = 1 << 7;
    }
}

impl Reports {
    /// The facts that stay in force until they change.
    pub const STATE: Self = Self::SHAPES.union(Self::CELLS);
    /// The facts that answer one event.
    pub const STEPS: Self = Self::MOVES.union(Self::PLACEMENTS).union(Self::TICKS);
    /// Every kind of fact.
    pub const ASPECTS: Self = Self::STATE.union(Self::STEPS);
    /// Every kind of owner.
    pub const OWNERS: Self = Self::LIVE.union(Self::STATIC);

    /// As files spell them: `shapes`, `cells`, `live` and so on.
    pub fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
    }

    /// The one of these that has this name.
    pub fn named(self, name: &str) -> Option<Self> {
        self.iter_names().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, flag)| flag)
    }

    /// It has moves, which need not say when they turn the mover.
    pub fn lacks_rotations(self) -> bool {
        self.contains(Self::MOVES) && !self.contains(Self::ROTATIONS)
    }

    pub fn of_step(kind: StepKind) -> Self {
        match kind {
            StepKind::Placement => Self::PLACEMENTS,
            StepKind::Move => Self::MOVES,
            StepKind::Tick => Self::TICKS,
        }
    }

    pub fn kind_of(owner: OwnerKey) -> Self {
        if owner.is_live() { Self::LIVE } else { Self::STATIC }
    }

    pub fn covers_owner(self, owner: OwnerKey) -> bool {
        self.contains(Self::kind_of(owner))
    }

    pub fn covers(self, owner: OwnerKey, fact: &Fact) -> bool {
        self.covers_owner(owner) && self.intersects(fact.reports())
    }
}
