//! The auditor's look at an owner where it stands.

use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::{Owner, Space};

use super::{Auditor, Pose};
use crate::analysis::audit::finding::{Detail, Kind};
use crate::analysis::listing;

impl Auditor<'_> {
    pub(super) fn look_at_last_step(&mut self, id: ObjectId) {
        if let Some(at) = self.objects.get_mut(&id).and_then(|object| object.unseen_step.take()) {
            self.look_at(id.into(), at);
        }
    }

    /// Whether an owner is in its cell, and is listed wherever it is.
    pub(super) fn look_at(&mut self, key: OwnerKey, at: u64) {
        let pose = match key {
            OwnerKey::Live(id) => self.objects.get(&id).map_or(Pose::Unknown, |one| one.pose),
            OwnerKey::Static(..) => Pose::Given,
        };
        let space = self.space();
        let place = space.owner(key).filter(|owner| !owner.is_lost()).and_then(Owner::place);
        let Some(place) = place.filter(|place| space.is_loaded(place.cell)) else { return };
        let is_covered = self.reported.as_ref().is_none_or(|reported| reported.covers(key));
        if pose == Pose::Unknown || !is_covered || !self.takes(key, place) {
            return;
        }
        let stray = |space: &Space| listing::stray(space, space.owner(key)?, pose != Pose::Given);
        let is_elsewhere = || pose == Pose::Diverged || self.retail.place(key) != Some(place);
        if self.is_open(key, Kind::OutsideCell, is_elsewhere)
            && let Some(found) = stray(self.space())
        {
            let is_shared = pose != Pose::Diverged && stray(&self.retail.space).is_some();
            self.add(key, at, place, is_shared, Detail::OutsideCell(found));
        }
        if let Some((is_shared, detail)) = self.unlisted(key) {
            self.add(key, at, place, is_shared, detail);
        }
    }

    fn unlisted(&self, key: OwnerKey) -> Option<(bool, Detail)> {
        let space = self.space();
        let owner = space.owner(key).filter(|owner| owner.is_solid())?;
        let listed = match &self.reported {
            Some(reported) => reported.cells(key)?.into(),
            None => space.flood_set(key),
        };
        let retail = &self.retail.space;
        let is_unlike_retails = || {
            let has_other_shapes = |own: &Owner| own.collision.shapes != owner.collision.shapes;
            retail.cells(key).any(|cell| !listed.contains(&cell))
                || retail.owner(key).is_none_or(has_other_shapes)
        };
        self.is_open(key, Kind::Unlisted, is_unlike_retails).then_some(())?;
        let (cells, parts): (Vec<_>, Vec<_>) =
            listing::unlisted(space, owner, &listed).into_iter().unzip();
        let part = parts.into_iter().reduce(|all, part| all.union(&part))?;
        let is_shared = self.is_retail()
            || cells.iter().all(|&cell| {
                !retail.cells(key).any(|own| own == cell) && retail.geometry_reaches(key, cell)
            });
        Some((is_shared, Detail::Unlisted { cells, listed: listed.into_vec(), part }))
    }

    /// An owner is found once in each way, and once more if retail shares only the first.
    fn is_open(&self, key: OwnerKey, kind: Kind, is_unlike_retails: impl Fn() -> bool) -> bool {
        let found = self.found.get(&(key, kind));
        found.is_none_or(|&is_shared| is_shared && !self.is_retail() && is_unlike_retails())
    }
}
