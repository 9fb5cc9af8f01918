//! What a transition knows of its mover.

use super::{HEAD, Mover};

/// `OBJECTINFO`: the mover, and how it answers what it meets.
pub(super) struct ObjectInfo {
    pub mover: Mover,
    /// The foot's radius.
    pub radius: f32,
    /// How far from its centres the body can touch anything.
    pub reach: f32,
    /// The mover has the EdgeSlide bit.
    pub refuses_ledges: bool,
    /// The mover is a missile.
    pub stops_at_first_hit: bool,
    /// These two describe the previous stride. `contact_plane` describes the one under way.
    pub in_contact: bool,
    pub on_walkable: bool,
    /// A house has let it in, and under `house-entry=once` none is asked again.
    pub is_admitted: bool,
}

impl ObjectInfo {
    #[inline]
    pub fn new(mover: Mover) -> Self {
        Self {
            mover,
            radius: mover.body.foot.radius,
            reach: mover.body.foot.radius.max(mover.body.head.map_or(0.0, |head| head.radius)),
            refuses_ledges: false,
            stops_at_first_hit: false,
            in_contact: false,
            on_walkable: false,
            is_admitted: false,
        }
    }

    #[inline]
    pub fn has_head(&self) -> bool {
        self.mover.body.head.is_some()
    }

    #[inline]
    pub fn radius_of(&self, sphere: usize) -> f32 {
        self.mover.body.head.filter(|_| sphere == HEAD).map_or(self.radius, |head| head.radius)
    }
}
