//! What a changed owner's change does to a mover, which decides its place on the page.

use std::iter::zip;

use floodmark_physics::results::{BspShape, Shape};

use super::page::Tone;
use super::scene::Scene;
use crate::diff::{ChangedOwner, ShapesChange};

/// The worst comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Emptied,
    LostReached,
    Steps,
    GainedReached,
    Geometry,
    Cells,
    Bounds,
    Harmless,
    /// It is on the page only because it breaks a contract.
    Unchanged,
}

impl Effect {
    /// Only scenes can tell that a gained cell is one that the geometry reaches.
    pub fn of(changed: &ChangedOwner, scenes: &[Scene]) -> Self {
        let misses = |side| scenes.iter().any(|scene| scene.misses_a_cell(side));
        match changed {
            _ if changed.is_harmless => Self::Harmless,
            _ if changed.emptied.is_some() => Self::Emptied,
            _ if changed.lost_a_reached_cell() || misses(1) => Self::LostReached,
            _ if changed.steps().next().is_some() => Self::Steps,
            _ if misses(0) => Self::GainedReached,
            _ if changed.presence.is_some() || !changed.shapes.iter().all(is_of_bounds) => {
                Self::Geometry
            }
            _ if changed.cells.is_some() => Self::Cells,
            _ => Self::Bounds,
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Emptied | Self::LostReached => Tone::Hazard,
            Self::Steps | Self::GainedReached | Self::Geometry => Tone::Felt,
            Self::Cells | Self::Bounds | Self::Harmless | Self::Unchanged => Tone::Plain,
        }
    }

    /// Its name in a page's address, and its words.
    pub fn name_and_words(self) -> (&'static str, &'static str) {
        match self {
            Self::Emptied => ("emptied", "Lost every cell"),
            Self::LostReached => ("lost-reached", "Lost a cell that its geometry reaches"),
            Self::Steps => ("steps", "Moves or is placed differently"),
            Self::GainedReached => ("gained-reached", "Gained a cell that its geometry reaches"),
            Self::Geometry => ("geometry", "Has other collision geometry"),
            Self::Cells => ("cells", "Has other cells, with no known effect"),
            Self::Bounds => ("bounds", "Has only other bounding spheres"),
            Self::Harmless => ("harmless", "Has no shape to collide with"),
            Self::Unchanged => ("unchanged", "Did not change"),
        }
    }
}

/// Nothing differs but the bounding spheres of BSP parts.
fn is_of_bounds(ShapesChange { before, after, .. }: &ShapesChange) -> bool {
    let is_alike = |pair| match pair {
        (&Shape::Bsp(old), &Shape::Bsp(new)) => BspShape { bounds: new.bounds, ..old } == new,
        (old, new) => old == new,
    };
    before.len() == after.len() && zip(before, after).all(is_alike)
}
