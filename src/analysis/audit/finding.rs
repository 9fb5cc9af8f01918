//! One thing that a player would report.

use std::sync::Arc;

use floodmark_physics::event::Place;
use floodmark_physics::geometry::Aabb;
use floodmark_physics::id::{CellId, ModelId, OwnerKey};
use floodmark_physics::watch::Obstacle;
use floodmark_physics::{Owner, Stray};
use serde::Serialize;

/// The worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    WalkBlocked,
    Unlisted,
    NotPlaced,
    OutsideCell,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::WalkBlocked => "walk-blocked",
            Self::Unlisted => "unlisted",
            Self::NotPlaced => "not-placed",
            Self::OutsideCell => "outside-cell",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::WalkBlocked => "The recording has a mover pass where the replay stops him.",
            Self::Unlisted => {
                "Its geometry is in a cell that does not list it, so a mover there passes through."
            }
            Self::NotPlaced => "Its placement failed, or found no cell.",
            Self::OutsideCell => "Its origin is not in the cell that it names.",
        }
    }
}

/// An owner, as a finding names it.
#[derive(Debug, Clone, PartialEq)]
pub struct Named {
    pub key: OwnerKey,
    pub model: ModelId,
    /// Untrusted text.
    pub name: Option<Arc<str>>,
}

impl Named {
    pub fn of(owner: &Owner) -> Self {
        Self { key: owner.key, model: owner.part_array.model.id, name: None }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    /// Of a walk, the mover.
    pub owner: Named,
    pub at: u64,
    /// Where it is, was to be placed, or was stopped.
    pub place: Place,
    /// The same is so under `retail`.
    pub is_shared: bool,
    pub detail: Detail,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Detail {
    Unlisted {
        /// Those that it reaches and that do not list it.
        cells: Vec<CellId>,
        listed: Vec<CellId>,
        /// Around what is in them.
        part: Aabb,
    },
    OutsideCell(Stray),
    NotPlaced {
        /// The search succeeded, but in no cell.
        is_lost: bool,
    },
    WalkBlocked(Box<BlockedWalk>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct BlockedWalk {
    pub stopper: Stopper,
    /// Where the recording has him, and the event that says so.
    pub recorded: (Place, u64),
    /// Level metres by which the replay fell short.
    pub shortfall: f32,
    /// A short detour leads there, which he may have taken between two reports.
    pub has_way_round: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Stopper {
    Owner(Named),
    /// Part of a cell.
    World(Obstacle, CellId),
    /// He hit nothing, and was held back from a drop.
    Edge,
    /// An outside engine met something that it does not name, and retail does not meet.
    Unknown,
}

impl Finding {
    pub fn kind(&self) -> Kind {
        match self.detail {
            Detail::WalkBlocked(_) => Kind::WalkBlocked,
            Detail::Unlisted { .. } => Kind::Unlisted,
            Detail::NotPlaced { .. } => Kind::NotPlaced,
            Detail::OutsideCell(_) => Kind::OutsideCell,
        }
    }

    pub fn walk(&self) -> Option<&BlockedWalk> {
        if let Detail::WalkBlocked(walk) = &self.detail { Some(walk) } else { None }
    }

    /// The owner to look into: what stopped a walk, if that is one.
    pub fn subject(&self) -> &Named {
        match self.walk().map(|walk| &walk.stopper) {
            Some(Stopper::Owner(stopper)) => stopper,
            _ => &self.owner,
        }
    }

    /// The last event that it rests on.
    pub fn until(&self) -> u64 {
        self.walk().map_or(self.at, |walk| walk.recorded.1)
    }

    /// Whether another capture, or a shorter one, has found the same thing.
    pub fn is_like(&self, other: &Self) -> bool {
        let sort = |one: &Self| (one.kind(), one.owner.key, one.owner.model, one.is_shared);
        let is_same_spot = match (self.walk(), other.walk()) {
            (Some(one), Some(other)) => one.stopper == other.stopper,
            _ => self.place == other.place,
        };
        sort(self) == sort(other) && is_same_spot
    }

    /// The worst sorts first.
    pub fn rank(&self) -> impl Ord + use<> {
        let size = match &self.detail {
            Detail::Unlisted { part, .. } => face(part).into_iter().product(),
            Detail::OutsideCell(stray) => stray.distance,
            Detail::NotPlaced { .. } => 0.0,
            Detail::WalkBlocked(walk) => walk.shortfall,
        };
        let is_doubtful = self.walk().is_some_and(|walk| walk.has_way_round);
        // Lengths that are not negative sort as their bits do.
        let size = std::cmp::Reverse(size.to_bits());
        (self.is_shared, !self.owner.key.is_live(), is_doubtful, self.kind(), size)
    }
}

/// The greater level side of a box, and its height.
pub fn face(part: &Aabb) -> [f32; 2] {
    let size = part.max - part.min;
    [size.x.max(size.y), size.z]
}
