//! Whether an owner is in its cell, and is listed wherever it is.

use floodmark_physics::event::{Place, Traits};
use floodmark_physics::geometry::Aabb;
use floodmark_physics::id::CellId;
use floodmark_physics::watch::Watcher;
use floodmark_physics::{Owner, Space, Stray};

/// The cells in which a mover can meet an owner's geometry and is not told of it, with what is in each.
pub fn unlisted<W: Watcher>(
    space: &Space<W>,
    owner: &Owner,
    listed: &[CellId],
) -> Vec<(CellId, Aabb)> {
    let mut parts = space.parts_in_cells(owner.key, |cell| !listed.contains(&cell));
    parts.retain(|part| space.can_be_entered(part.0));
    parts
}

/// Where an owner's origin is, if not in its cell. The resolver goes by a body's foot, so that counts
/// too for a creature, and for an owner that it `has_stepped` there.
pub fn stray<W: Watcher>(space: &Space<W>, owner: &Owner, has_stepped: bool) -> Option<Stray> {
    let place = owner.place()?;
    let foot = || Place { origin: owner.frame.to_outer(owner.body().foot.centre), ..place };
    let goes_by_foot = has_stepped || owner.traits.intersects(Traits::CREATURE | Traits::PLAYER);
    space.stray(place).filter(|_| !goes_by_foot || space.stray(foot()).is_some())
}
