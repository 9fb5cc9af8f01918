//! Ruling out quickly the portals that a volume is too far from to pass.

use smallvec::SmallVec;

use super::{Building, EnvCell, Landblock};
use crate::geometry::{FourPlanes, Plane, Sphere, Vec3};

/// Metres: more than a walk's paddings and its rounding together, even 100 km from a corner.
const SLACK: f32 = 0.06;
const EVERYWHERE: Plane = Plane { normal: Vec3::ZERO, d: f32::INFINITY };

/// For a room's portals or a building's entrances, in the frame of their landblock.
#[derive(Debug)]
pub struct PortalFilter {
    each: Box<[Beyond]>,
    /// The first plane of each, if there are at most four. Most volumes are short of them all.
    firsts: FourPlanes,
}

/// Planes that hold all that is beyond a portal. To pass, a volume must reach within each.
#[derive(Debug)]
pub struct Beyond {
    planes: FourPlanes,
    is_upright: bool,
}

impl Beyond {
    /// With no planes it rules nothing out.
    fn new(planes: &[Plane]) -> Self {
        let is_upright = planes.iter().all(|plane| plane.normal.z == 0.0);
        Self { planes: FourPlanes::new(planes, f32::INFINITY), is_upright }
    }

    /// The bounding plane of a room that most nearly faces `way`, in the room's space, and some
    /// of the room's other walls.
    fn room(room: &EnvCell, way: Vec3) -> Self {
        let along = room.bounds().iter().map(|plane| (plane.normal.dot(way), plane));
        let first = along.reduce(|best, next| if next.0 > best.0 { next } else { best });
        let first = first.map(|(_, plane)| plane);
        let walls = room.bounds().iter().filter(|&one| one.normal.z == 0.0 && Some(one) != first);
        let planes = first.into_iter().chain(walls).filter_map(|plane| in_landblock(room, plane));
        Self::new(&planes.take(4).collect::<SmallVec<[Plane; 4]>>())
    }

    /// Whether a sphere, or a box within it, might pass.
    #[inline(always)]
    pub fn might_reach(&self, &Sphere { centre, radius }: &Sphere) -> bool {
        !self.planes.margins_of_point(centre, radius.abs()).any_below(0.0)
    }

    /// Whether height plays no part, so that the radius of an upright cylinder will do.
    #[inline(always)]
    pub fn is_upright(&self) -> bool {
        self.is_upright
    }
}

impl PortalFilter {
    /// Where there is no room beyond a portal, a volume must reach the portal's own plane.
    pub(super) fn of_room(room: &EnvCell, block: &Landblock) -> Self {
        Self::new(room.portals.iter().map(|portal| {
            match portal.leads_to.and_then(|other| block.env_cell(other)) {
                Some(other) => {
                    let way = other.frame.unrotate(room.frame.rotate(portal.outward.normal));
                    Beyond::room(other, way)
                }
                None => Beyond::new(in_landblock(room, &portal.outward).as_slice()),
            }
        }))
    }

    pub(super) fn of_building(building: &Building, block: &Landblock) -> Self {
        Self::new(building.entrances.iter().map(|entrance| {
            let Some(room) = block.env_cell(entrance.cell) else { return Beyond::new(&[]) };
            let portal = room.portals.get(entrance.portal);
            Beyond::room(room, portal.map_or(Vec3::X, |portal| -portal.outward.normal))
        }))
    }

    fn new(each: impl Iterator<Item = Beyond>) -> Self {
        let each: Box<[Beyond]> = each.collect();
        let firsts: SmallVec<[Plane; 4]> = match each.len() {
            ..=4 => each.iter().map(|beyond| beyond.planes.plane(0)).collect(),
            _ => SmallVec::from_slice(&[EVERYWHERE]),
        };
        Self { each, firsts: FourPlanes::new(&firsts, f32::NEG_INFINITY) }
    }

    #[inline(always)]
    pub fn beyond(&self, portal: usize) -> &Beyond {
        &self.each[portal]
    }

    /// Whether any of the spheres might pass any portal.
    #[inline(always)]
    pub fn is_near(&self, spheres: &[Sphere]) -> bool {
        let is_short = |&Sphere { centre, radius }: &Sphere| {
            self.firsts.margins_of_point(centre, radius.abs()).all_below(0.0)
        };
        !spheres.iter().all(is_short)
            && self.each.iter().any(|beyond| spheres.iter().any(|one| beyond.might_reach(one)))
    }
}

/// A plane of a room's space, moved out by the slack. `None` if it cannot be relied on.
fn in_landblock(room: &EnvCell, plane: &Plane) -> Option<Plane> {
    // A box is refitted to the room's axes, and then reaches this many radii along the normal.
    let radii = plane.normal.abs().element_sum().max(1.0);
    let (origin, normal) = (room.frame.origin, room.frame.rotate(plane.normal / radii));
    let slack = SLACK + 1e-5 * origin.abs().element_sum();
    let d = plane.d / radii - normal.dot(origin) + slack;
    // Refitted to tilted axes, a box's height can add to its reach along a level normal.
    let rotation = room.frame.rotation();
    let is_sound = rotation.is_unit() && (rotation.is_upright() || normal.z != 0.0);
    (is_sound && d.is_finite()).then_some(Plane { normal, d })
}
