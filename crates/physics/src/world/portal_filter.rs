//! Ruling out at one stroke the portals that a volume is too far from to pass.

use smallvec::SmallVec;

use super::{Building, EnvCell, Landblock};
use crate::geometry::{FourPlanes, Plane, Sphere, Vec3};

/// Metres: more than a walk's paddings and its rounding together, even 100 km from a corner.
const SLACK: f32 = 0.06;
const EVERYWHERE: Plane = Plane { normal: Vec3::ZERO, d: f32::INFINITY };

/// For each portal a plane, in the landblock's frame, whose positive side a volume must reach.
#[derive(Debug)]
pub struct PortalFilter {
    first: FourPlanes,
    /// Few rooms have more.
    rest: Box<[FourPlanes]>,
}

/// Some of a room's portals or of a building's entrances. Those past the 32nd are in every set
/// that is not empty.
#[derive(Clone, Copy, Default)]
pub struct PortalSet(u32);

impl PortalSet {
    pub const ALL: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn has(self, index: usize) -> bool {
        index >= 32 || self.0 >> index & 1 != 0
    }
}

impl std::ops::BitOr for PortalSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl PortalFilter {
    /// To pass, a volume must reach within all the planes of the room beyond, of which the one at
    /// the portal says most. Where there is no such room it must reach the portal's own plane.
    pub(super) fn of_room(room: &EnvCell, block: &Landblock) -> Self {
        Self::new(room.portals.iter().map(|portal| {
            match portal.leads_to.and_then(|other| block.env_cell(other)) {
                Some(other) => {
                    let way = other.frame.unrotate(room.frame.rotate(portal.outward.normal));
                    bound_facing(other, way)
                }
                None => in_landblock(room, &portal.outward),
            }
        }))
    }

    pub(super) fn of_building(building: &Building, block: &Landblock) -> Self {
        Self::new(building.entrances.iter().map(|entrance| {
            let room = block.env_cell(entrance.cell)?;
            bound_facing(room, -room.portals.get(entrance.portal)?.outward.normal)
        }))
    }

    /// A portal without a plane is never ruled out, and with too many portals none is.
    fn new(planes: impl ExactSizeIterator<Item = Option<Plane>>) -> Self {
        let has_too_many = planes.len() > 32;
        let planes = planes.take(32).map(|one| one.filter(|_| !has_too_many).unwrap_or(EVERYWHERE));
        let planes: SmallVec<[Plane; 8]> = planes.collect();
        let four = |planes| FourPlanes::new(planes, f32::NEG_INFINITY);
        Self { first: four(&planes), rest: planes.chunks(4).skip(1).map(four).collect() }
    }

    /// A box cannot pass the portal if a sphere around it is wholly behind this plane. Where the
    /// plane is upright, an upright cylinder will do.
    #[inline(always)]
    pub fn plane(&self, portal: usize) -> Plane {
        let four = if portal < 4 { Some(&self.first) } else { self.rest.get(portal / 4 - 1) };
        four.map_or(EVERYWHERE, |four| four.plane(portal % 4))
    }

    /// The portals that a sphere might pass.
    #[inline(always)]
    pub fn near(&self, &Sphere { centre, radius }: &Sphere) -> PortalSet {
        let reached =
            |four: &FourPlanes| four.margins_of_point(centre, radius.abs()).below(0.0) ^ 0b1111;
        let later = self.rest.iter().rfold(0, |later, four| (later | reached(four)) << 4);
        PortalSet(later | reached(&self.first))
    }
}

/// The bounding plane of a room whose normal is nearest to a direction in the room's space.
fn bound_facing(room: &EnvCell, way: Vec3) -> Option<Plane> {
    let along = room.bounds().iter().map(|plane| (plane.normal.dot(way), plane));
    in_landblock(room, along.reduce(|best, next| if next.0 > best.0 { next } else { best })?.1)
}

fn in_landblock(room: &EnvCell, plane: &Plane) -> Option<Plane> {
    // A box is refitted to the room's axes, and then reaches this many radii along the normal.
    let radii = plane.normal.abs().element_sum().max(1.0);
    let (origin, normal) = (room.frame.origin, room.frame.rotate(plane.normal / radii));
    let slack = SLACK + 1e-5 * origin.abs().element_sum();
    let d = plane.d / radii - normal.dot(origin) + slack;
    let rotation = room.frame.rotation();
    (rotation.is_unit() && (rotation.is_upright() || normal.z != 0.0) && d.is_finite())
        .then_some(Plane { normal, d })
}
