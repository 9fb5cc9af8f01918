//! What a transition has met.

use super::is_walkable;
use crate::event::Contact;
use crate::geometry::Vec3;
use crate::id::CellId;
use crate::results::Hits;

/// `COLLISIONINFO`: the ground, the walls and the objects that the mover has met.
#[derive(Default)]
pub(crate) struct CollisionInfo {
    pub contact_plane: Option<Contact>,
    /// The previous stride's contact. Not an `Option`: slides read it even when it is not valid.
    pub last_known_contact_plane: Contact,
    pub last_known_contact_plane_valid: bool,
    /// The cell of the latest contact plane, even a dropped one, under `cylinder-contact=last-cell`.
    pub last_contact_cell: CellId,
    pub collision_normal: Option<Vec3>,
    pub sliding_normal: Option<Vec3>,
    pub collide_objects: Hits,
    /// The mover struck terrain, a room, a shell or a static while it was not in contact.
    pub collided_with_environment: bool,
    /// `kill_velocity` was called.
    pub is_stopped: bool,
    /// Strides in a row without progress, 0 to 3.
    pub frames_stationary_fall: u8,
}

impl CollisionInfo {
    /// The contact plane, or else the last known one, valid or not.
    #[inline]
    pub fn latest_contact(&self) -> Contact {
        self.contact_plane.unwrap_or(self.last_known_contact_plane)
    }

    #[inline]
    pub fn is_on_walkable(&self) -> bool {
        self.contact_plane.is_some_and(|contact| is_walkable(&contact.plane))
    }
}
