//! Rooms and land cells, each with a pose on its floor and its statics.

use std::collections::BTreeSet;

use floodmark_physics::Owner;
use floodmark_physics::event::Place;
use floodmark_physics::geometry::{Plane, Vec3, land, vec3};
use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::transition::is_walkable;
use floodmark_physics::world::EnvCell;
use serde::Serialize;

use super::area::Area;
use super::landblock::{self, Building};
use super::measures::{Bounds, Point, Pose, slope, to_millimetre};
use super::portal::{self, Portal};
use crate::analysis::geometry::{
    Polygon, centre, height_of, height_on, plan_area, posed, round_rotation,
};
use crate::diff::describe::inventory;
use crate::observation::spelling::quaternion;

/// How many of a room's floor polygons are tried for a pose, the largest first.
const MOST_FLOORS: usize = 24;

/// A cell that is shown by itself.
#[derive(Serialize)]
pub struct Detailed<C> {
    #[serde(flatten)]
    pub cell: C,
    /// Those that lead to a room, or that stand on a land cell or open on to it.
    pub buildings: Vec<Building>,
    pub portals: Vec<Portal>,
    /// Those that stand in it, and those that it lists.
    pub statics: Vec<Static>,
}

#[derive(Serialize)]
pub struct Room {
    pub id: CellId,
    pub bounds: Bounds,
    /// Along its own axes, which may be turned.
    pub size: Point,
    /// `None` if it has no polygon that can be walked on.
    pub floor: Option<Ground>,
    /// For each portal, with `None` for the outdoors.
    pub leads_to: Vec<Option<CellId>>,
    pub seen_outside: bool,
    pub left_over: bool,
    pub house: Option<ObjectId>,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Serialize)]
pub struct LandCell {
    pub id: CellId,
    pub bounds: Bounds,
    pub ground: Ground,
    /// The most that a mover sinks in it; `None` if it is dry.
    pub water: Option<f32>,
    pub house: Option<ObjectId>,
    #[serde(flatten)]
    pub standing: Standing,
}

#[derive(Clone, Copy, Serialize)]
pub struct Ground {
    pub lowest: f32,
    pub highest: f32,
    /// In degrees.
    pub steepest: f32,
    /// None of it is too steep.
    pub walkable: bool,
}

/// A pose, or why there is none. Neither is set where no pose was looked for.
#[derive(Default, Serialize)]
pub struct Standing {
    pub stand: Option<Pose>,
    pub no_stand: Option<&'static str>,
}

#[derive(Serialize)]
pub struct Static {
    pub id: OwnerKey,
    pub model: ModelId,
    pub cell: Option<CellId>,
    pub origin: Point,
    pub rotation: [f32; 4],
    pub scale: f32,
    pub collides_with: String,
    /// Its flood set under retail.
    pub cells: Vec<CellId>,
}

pub fn room(area: &mut Area, room: &EnvCell) -> Detailed<Room> {
    let mut buildings = landblock::buildings(area);
    buildings.retain(|building| building.rooms.contains(&room.id));
    let portals = portal::openings(room).map(|opening| Portal::of(area, opening)).collect();
    let mut cell = Room::of(area, room);
    cell.find_pose(area, room);
    Detailed { cell, buildings, portals, statics: statics(area, room.id) }
}

pub fn land_cell(area: &mut Area, id: CellId) -> Detailed<LandCell> {
    let block = area.block.clone();
    let openings = landblock::rooms(&block).flat_map(portal::openings);
    let exits = openings.filter(|opening| opening.is_exit() && opening.beyond() == Some(id));
    let portals: Vec<_> = exits.map(|opening| Portal::of(area, opening)).collect();
    let mut buildings = landblock::buildings(area);
    buildings.retain(|building| {
        building.cell == Some(id) || portals.iter().any(|exit| building.rooms.contains(&exit.from))
    });
    let mut cell = LandCell::of(area, id);
    cell.find_pose(area);
    Detailed { cell, buildings, portals, statics: statics(area, id) }
}

fn statics(area: &Area, cell: CellId) -> Vec<Static> {
    let own = area.space.owners().filter(|owner| owner.cell == Some(cell)).map(|owner| owner.key);
    let keys: BTreeSet<_> = own.chain(area.space.listed_in(cell)).collect();
    let owners =
        keys.into_iter().filter(|key| !key.is_live()).filter_map(|key| area.space.owner(key));
    owners.map(|owner| Static::of(area, owner)).collect()
}

impl Static {
    pub fn is_outdoors(&self) -> bool {
        self.cell.is_some_and(|cell| !cell.is_indoor())
    }

    pub fn of(area: &Area, owner: &Owner) -> Self {
        Self {
            id: owner.key,
            model: owner.part_array.model.id,
            cell: owner.cell,
            origin: Point(owner.frame.origin),
            rotation: quaternion(round_rotation(owner.frame.rotation())),
            scale: owner.part_array.scale,
            collides_with: inventory(&owner.collision.shapes),
            cells: area.space.flood_set(owner.key).into_vec(),
        }
    }
}

/// The polygons of a room that can be walked on, in its landblock's frame.
pub fn floors(room: &EnvCell) -> Vec<Polygon> {
    let polygons = posed(room.tree(), &room.frame, 1.0);
    polygons.filter(|polygon| is_walkable(&Plane::of_polygon(polygon))).collect()
}

/// The corners of a room's drawn and solid polygons, in its own frame.
pub fn corners(room: &EnvCell) -> Vec<Vec3> {
    room.faces().chain(room.tree().polygons()).flatten().collect()
}

impl Ground {
    fn of(polygons: &[impl AsRef<[Vec3]>]) -> Self {
        let polygons = || polygons.iter().map(AsRef::as_ref);
        let bounds = Bounds::around(polygons().flatten().copied());
        let planes = || polygons().map(Plane::of_polygon);
        Self {
            lowest: to_millimetre(bounds.min.0.z),
            highest: to_millimetre(bounds.max.0.z),
            steepest: planes().map(|plane| slope(&plane)).fold(0.0, f32::max),
            walkable: planes().all(|plane| is_walkable(&plane)),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
            steepest: self.steepest.max(other.steepest),
            walkable: self.walkable && other.walkable,
        }
    }
}

impl Standing {
    /// At or near the first of some points at which a human stands in the cell.
    fn at_first(area: &mut Area, cell: CellId, points: Vec<Vec3>, otherwise: &'static str) -> Self {
        let stand = points.into_iter().find_map(|point| {
            area.stand(Place::new(cell, point), Vec3::Y).filter(|pose| pose.cell == cell)
        });
        Self { stand, no_stand: stand.is_none().then_some(otherwise) }
    }

    fn nowhere(why: &'static str) -> Self {
        Self { stand: None, no_stand: Some(why) }
    }
}

impl Room {
    pub fn of(area: &Area, room: &EnvCell) -> Self {
        let (corners, floors) = (corners(room), floors(room));
        Self {
            id: room.id,
            bounds: Bounds::around(corners.iter().map(|&corner| room.frame.to_outer(corner))),
            size: Point(Bounds::around(corners).size()),
            floor: (!floors.is_empty()).then(|| Ground::of(&floors)),
            leads_to: room.portals.iter().map(|portal| portal.leads_to).collect(),
            seen_outside: room.is_seen_outside,
            left_over: area.block.is_left_over(room.id),
            house: room.restriction,
            standing: Standing::default(),
        }
    }

    pub fn find_pose(&mut self, area: &mut Area, room: &EnvCell) {
        self.standing = if self.left_over {
            Standing::nowhere("the game never loads this room")
        } else if room.portals.is_empty() {
            Standing::nowhere("a room with no portal holds no point")
        } else {
            let why = match self.floor {
                Some(_) => "no place was found on its floor where a human fits",
                None => "it has no floor that can be walked on",
            };
            Standing::at_first(area, self.id, self.points_to_try(room), why)
        };
    }

    /// Level floors come first. Last is the room's middle, where a static may serve as a floor.
    fn points_to_try(&self, room: &EnvCell) -> Vec<Vec3> {
        let middle = self.bounds.middle();
        let mut floors = floors(room);
        let is_sloped = |floor: &Polygon| slope(&Plane::of_polygon(floor)) > 0.0;
        floors.sort_by(|a, b| {
            is_sloped(a).cmp(&is_sloped(b)).then(plan_area(b).total_cmp(&plan_area(a)))
        });
        floors.truncate(MOST_FLOORS);
        let under_middle = floors.first().and_then(|floor| height_on(floor, middle));
        let near_edges = floors.iter().take(2).flat_map(|floor| {
            let edges = floor.iter().zip(floor.iter().cycle().skip(1));
            let rim = edges.flat_map(|(&corner, &next)| [corner, corner.midpoint(next)]);
            rim.flat_map(|point| [0.4, 0.1].map(|share| point.lerp(centre(floor), share)))
        });
        (under_middle.map(|height| middle.with_z(height)).into_iter())
            .chain(floors.iter().map(|floor| centre(floor)))
            .chain(near_edges.take(2 * MOST_FLOORS))
            .chain([middle.with_z(self.bounds.min.0.z), middle])
            .collect()
    }
}

impl LandCell {
    pub fn of(area: &Area, id: CellId) -> Self {
        let terrain = &area.block.terrain;
        let triangles = terrain.triangles(id);
        let corners = || triangles.into_iter().flatten();
        Self {
            id,
            bounds: Bounds::around(corners()),
            ground: Ground::of(&triangles),
            water: corners().filter_map(|at| terrain.water_depth(id, at, &())).reduce(f32::max),
            house: area.block.restriction(id),
            standing: Standing::default(),
        }
    }

    pub fn find_pose(&mut self, area: &mut Area) {
        let points = self.points_to_try(area);
        self.standing = if area.block.terrain.is_open_sea {
            Standing::nowhere("nobody may enter the open sea")
        } else if points.is_empty() {
            Standing::nowhere("all of its ground is too steep")
        } else {
            let why = "no place was found on its ground where a human fits";
            Standing::at_first(area, self.id, points, why)
        };
    }

    /// The flattest first, and then the nearest to the middle. None is on a diagonal or a middle
    /// line, where rounding would pick the triangle or the water's depth.
    fn points_to_try(&self, area: &Area) -> Vec<Vec3> {
        let grid = [3.0, 9.0, 15.0, 21.0].into_iter();
        let grid = grid.flat_map(|x| [2.0, 8.0, 14.0, 20.0].map(|y| vec3(x, y, 0.0)));
        let mut points: Vec<_> = (grid.map(|offset| land::corner(self.id) + offset))
            .filter_map(|point| {
                let plane =
                    area.block.terrain.under(self.id, point).filter(|it| is_walkable(it))?;
                let distance = (point - self.bounds.middle()).truncate().length();
                Some((slope(plane), distance, point.with_z(height_of(plane, point))))
            })
            .collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        points.into_iter().map(|(.., point)| point).collect()
    }
}
