//! Portals, with poses on either side of those that are upright and for a door across them.

use floodmark_physics::event::Place;
use floodmark_physics::geometry::{Vec3, land, unit};
use floodmark_physics::id::CellId;
use floodmark_physics::world::EnvCell;
use serde::Serialize;

use super::area::{Area, FOOT_CENTRE, HUMAN_RADIUS};
use super::cell::floors;
use super::measures::{Point, Pose, heading, to_millimetre};
use crate::analysis::geometry::{Polygon, centre, height_on};

/// A portal whose normal's z is larger than this is in a floor or a ceiling.
const FLAT: f32 = 0.7;
/// How far from a portal a human stands. The first that there is room for is taken.
const DISTANCES: [f32; 3] = [1.5, 1.0, 0.6];
/// How far above or below the sill he may stand.
const MOST_RISE: f32 = 2.0;
/// How far the placement search may shift him.
const MOST_SHIFT: f32 = 0.25;
/// A walk has arrived if it ends this near to its target. One move over a change of slope falls
/// a little short.
const ARRIVED: f32 = 0.25;
/// It must arrive both in one move and in short ones.
const MOVES: [u8; 2] = [1, 12];
/// A door stands this far inside its room, so that rounding cannot decide its cell.
const DOOR_INSET: f32 = 0.05;
/// The game's objects rest this far above the floor.
const ABOVE_FLOOR: f32 = 0.005;

/// A portal's polygon, in its landblock's frame.
pub struct Opening<'a> {
    pub room: &'a EnvCell,
    pub leads_to: Option<CellId>,
    pub corners: Polygon,
    outward: Vec3,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A human walks through it both ways.
    Doorway,
    /// Any other that is upright, such as a window.
    Opening,
    /// In a floor or a ceiling.
    Hatch,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Doorway => "doorway",
            Self::Opening => "opening",
            Self::Hatch => "hatch",
        }
    }
}

#[derive(Serialize)]
pub struct Portal {
    pub kind: Kind,
    pub from: CellId,
    /// For an exit, the land cell outside it, unless that is off the map.
    pub to: Option<CellId>,
    pub corners: Vec<Point>,
    pub middle: Point,
    /// For a hatch, along x and y.
    pub width: f32,
    pub height: f32,
    /// The way out of `from`.
    pub heading: Option<f32>,
    #[serde(flatten)]
    pub sides: Sides,
    pub door: Option<Pose>,
}

/// Poses that face a portal, of which `front` is on the side of its room.
#[derive(Default, Serialize)]
pub struct Sides {
    pub front: Option<Pose>,
    pub behind: Option<Pose>,
    /// The target of a move from `front` that arrives at `behind`, and of one back.
    pub walk_out: Option<Point>,
    pub walk_in: Option<Point>,
}

/// Those of a room's portals that have a polygon.
pub fn openings(room: &EnvCell) -> impl Iterator<Item = Opening<'_>> {
    let faces: Vec<_> = room.faces().collect();
    room.portals.iter().filter(|portal| portal.is_sound()).filter_map(move |portal| {
        let corners = faces.get(portal.face)?.iter().map(|&corner| room.frame.to_outer(corner));
        let outward = room.frame.rotate(portal.outward.normal);
        Some(Opening { room, leads_to: portal.leads_to, corners: corners.collect(), outward })
    })
}

impl Opening<'_> {
    pub fn is_exit(&self) -> bool {
        self.leads_to.is_none()
    }

    pub fn beyond(&self) -> Option<CellId> {
        let outside = centre(&self.corners) + self.outward * DISTANCES[0];
        self.leads_to.or_else(|| Some(land::look_up(self.room.id.landblock(), outside)?.0))
    }

    /// The least and the greatest of its corners along a direction.
    fn span(&self, along: Vec3) -> (f32, f32) {
        let spots = || self.corners.iter().map(|corner| corner.dot(along));
        (spots().fold(f32::INFINITY, f32::min), spots().fold(f32::NEG_INFINITY, f32::max))
    }

    fn extent(&self, along: Vec3) -> f32 {
        let (least, most) = self.span(along);
        to_millimetre(most - least)
    }

    /// The point of its lower edge that is so far along `across` from halfway.
    fn sill(&self, across: Vec3, offset: f32) -> Vec3 {
        let (least, most) = self.span(across);
        let wanted = least.midpoint(most) + offset;
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let crossings = edges.filter_map(|(&from, &to)| {
            let share = (wanted - from.dot(across)) / (to - from).dot(across);
            (0.0..=1.0).contains(&share).then(|| from.lerp(to, share))
        });
        crossings.min_by(|a, b| a.z.total_cmp(&b.z)).unwrap_or_else(|| centre(&self.corners))
    }

    /// On the sill, or on the floor where the polygon reaches below that.
    fn door(&self, outward: Vec3) -> Option<Pose> {
        let sill = self.sill(outward.cross(Vec3::Z), 0.0) - outward * DOOR_INSET;
        let floors = floors(self.room);
        let heights = floors.iter().filter_map(|floor| height_on(floor, sill));
        let lower_half = sill.z - DOOR_INSET..centre(&self.corners).z;
        let floor = heights.filter(|height| lower_half.contains(height)).reduce(f32::min);
        let origin = sill.with_z(floor.unwrap_or(sill.z) + ABOVE_FLOOR);
        let pose = Pose::new(Place::new(self.room.id, origin), outward);
        self.room.contains(pose.origin.0).then_some(pose)
    }
}

impl Portal {
    pub fn of(area: &mut Area, opening: Opening) -> Self {
        let outward = unit(opening.outward.with_z(0.0)).filter(|_| opening.outward.z.abs() < FLAT);
        let usable = outward.filter(|_| !area.block.is_left_over(opening.room.id));
        let sides = usable.map(|outward| Sides::of(area, &opening, outward)).unwrap_or_default();
        let [across, up] = outward.map_or([Vec3::X, Vec3::Y], |out| [out.cross(Vec3::Z), Vec3::Z]);
        Self {
            kind: match outward {
                None => Kind::Hatch,
                Some(_) if sides.walks() == 2 => Kind::Doorway,
                Some(_) => Kind::Opening,
            },
            from: opening.room.id,
            to: opening.beyond(),
            corners: opening.corners.iter().copied().map(Point).collect(),
            middle: Point(centre(&opening.corners)),
            width: opening.extent(across),
            height: opening.extent(up),
            heading: outward.map(heading),
            sides,
            door: usable.and_then(|outward| opening.door(outward)),
        }
    }
}

/// The search for poses on a line through a portal.
struct Crossing<'a> {
    /// The portal's rooms and their neighbours: the room in a wall's thickness has no space for a
    /// run-up.
    rooms: &'a [&'a EnvCell],
    sill: Vec3,
    outward: Vec3,
    distances: &'a [f32],
}

impl Sides {
    /// Through the middle, or else nearer to a side.
    fn of(area: &mut Area, opening: &Opening, outward: Vec3) -> Self {
        let block = area.block.clone();
        let mut rooms = vec![opening.room];
        rooms.extend(opening.leads_to.and_then(|id| block.env_cell(id)));
        let next = rooms.iter().flat_map(|room| &room.portals).filter_map(|portal| portal.leads_to);
        let next: Vec<_> = next.filter_map(|id| block.env_cell(id)).collect();
        rooms.extend(next);

        let across = outward.cross(Vec3::Z);
        let spare = opening.extent(across) / 2.0 - HUMAN_RADIUS - DOOR_INSET;
        let shares = [0.0, 0.5, -0.5, 1.0, -1.0];
        let mut best = Self::default();
        let shares = &shares[..if spare > 0.0 { shares.len() } else { 1 }];
        // A shorter walk falls less short on a ramp.
        for (share, distances) in
            shares.iter().flat_map(|it| [(it, &DISTANCES[..]), (it, &DISTANCES[1..])])
        {
            let sill = opening.sill(across, share * spare);
            let sides = Crossing { rooms: &rooms, sill, outward, distances }.sides(area);
            if sides.walks() == 2 {
                return sides;
            }
            if sides.score() > best.score() {
                best = sides;
            }
        }
        best
    }

    fn walks(&self) -> usize {
        [self.walk_out, self.walk_in].iter().flatten().count()
    }

    fn score(&self) -> (usize, usize) {
        (self.walks(), [self.front, self.behind].iter().flatten().count())
    }
}

impl Crossing<'_> {
    fn sides(&self, area: &mut Area) -> Sides {
        let [front, behind] = [self.outward, -self.outward].map(|facing| self.stand(area, facing));
        let mut walk = |from: Option<Pose>, to: Option<Pose>| self.walk(area, from?, to?);
        Sides { front, behind, walk_out: walk(front, behind), walk_in: walk(behind, front) }
    }

    /// A pose from which a human can walk up to the portal.
    fn stand(&self, area: &mut Area, facing: Vec3) -> Option<Pose> {
        let block = area.block.id;
        self.distances.iter().find_map(|&distance| {
            let point = self.sill - facing * distance;
            self.places_at(area, point).into_iter().find_map(|place| {
                let pose = area.stand(place, facing)?;
                let shift = pose.place().in_frame_of(block) - point;
                let is_near = shift.truncate().length() <= MOST_SHIFT && shift.z.abs() <= MOST_RISE;
                let left = is_near.then(|| self.walk_to_sill(area, pose))??;
                (left.truncate().length() < HUMAN_RADIUS + ARRIVED).then_some(pose)
            })
        })
    }

    /// Where the ground may be over or under a point: level with the sill or a little higher,
    /// from where a placement drops to it, or on the terrain.
    fn places_at(&self, area: &Area, point: Vec3) -> Vec<Place> {
        let has_exit = |room: &&EnvCell| room.portals.iter().any(|way| way.leads_to.is_none());
        let terrain = area.terrain_under(point).filter(|_| self.rooms.iter().any(has_exit));
        let heights = [0.0, 0.7, 1.4, -1.0].map(|rise| point.z + rise);
        let place = |height: f32| {
            let point = point.with_z(height);
            let room = self.rooms.iter().find(|room| room.contains(point + FOOT_CENTRE));
            room.map(|room| Place::new(room.id, point)).or_else(|| {
                terrain.map(|ground| Place { origin: ground.origin.with_z(height), ..ground })
            })
        };
        heights.into_iter().filter_map(place).collect()
    }

    /// From the sill to where a human ends who walks at it.
    fn walk_to_sill(&self, area: &mut Area, from: Pose) -> Option<Vec3> {
        let target = self.sill + land::shift(area.block.id, from.cell.landblock());
        let level = target.with_z(from.origin.0.z);
        let end = area.walk(from, if target.z - level.z > 1.0 { level } else { target }, 1)?;
        Some(end.in_frame_of(area.block.id) - self.sill)
    }

    /// The target of a move that arrives, through the portal and not under it.
    fn walk(&self, area: &mut Area, from: Pose, to: Pose) -> Option<Point> {
        let target = to.place().in_frame_of(from.cell.landblock());
        let arrives = MOVES.into_iter().all(|moves| {
            let end = area.walk(from, target, moves);
            end.is_some_and(|end| {
                end.cell == to.cell && end.origin.distance(to.origin.0) <= ARRIVED
            })
        });
        let is_through = arrives && self.walk_to_sill(area, from)?.z > -FOOT_CENTRE.z;
        is_through.then_some(Point(target))
    }
}
