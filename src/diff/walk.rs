//! Where the two sides end each walk, which is one mover's moves in one case.

use floodmark_physics::geometry::Vec3;

use crate::snapshot::Step;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Walk {
    /// As a timeline numbers it.
    case: Option<usize>,
    /// The event of its last move.
    pub at: Option<u64>,
    /// Before and after, each in the frame of the landblock that it is in.
    pub ends: [Vec3; 2],
    /// By side: one of its moves succeeded.
    pub has_moved: [bool; 2],
    /// Both sides answered every move, and none was left out.
    pub is_whole: bool,
    /// Where that was worked out from the events.
    pub shortfall: Option<Shortfall>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Shortfall {
    /// The name of the walk's case, or else of its capture. Untrusted text.
    pub case: String,
    /// Before and after: on the level, from its end to the target of its last move.
    pub metres: [f32; 2],
}

/// Takes both sides' results of a mover's next move.
#[inline]
pub(super) fn extend(
    walks: &mut Vec<Walk>,
    case: Option<usize>,
    at: Option<u64>,
    sides: &[Option<Step>; 2],
    is_left_out: bool,
) {
    // A baseline's move that the capture no longer has belongs to the walk that it followed.
    if walks.last().is_none_or(|last| at.is_some() && last.case != case) {
        walks.push(Walk { case, is_whole: true, ..Walk::default() });
    }
    let Some(walk) = walks.last_mut() else { return };
    walk.at = at.or(walk.at);
    walk.is_whole &= !is_left_out && sides.iter().all(Option::is_some);
    for (side, step) in sides.iter().enumerate() {
        if let Some(Step { result, .. }) = step {
            walk.ends[side] = result.place.origin;
            walk.has_moved[side] |= result.ok;
        }
    }
}
