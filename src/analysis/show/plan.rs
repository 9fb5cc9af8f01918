//! Draws the things of a landblock on a figure.

use floodmark_physics::PosedShape;
use floodmark_physics::geometry::{Frame, Plane, Vec3, land, vec3};
use floodmark_physics::id::{CellId, OwnerKey, StaticKey};
use floodmark_physics::transition::is_walkable;

use super::area::Area;
use super::cell::{LandCell, Room, Standing, Static, floors};
use super::figure::{Figure, View};
use super::landblock::Building;
use super::measures::{Bounds, Pose, slope, to_millimetre};
use super::portal::Portal;
use crate::analysis::geometry::{Polygon, posed};

/// Rooms whose floors are further apart than this are on different storeys.
const STOREY: f32 = 2.0;

pub struct Plan<'a> {
    area: &'a Area,
    pub figure: Figure,
}

/// Rooms in groups of about the same floor height, lowest first, of which none is over another.
pub fn storeys(mut rooms: Vec<&Room>) -> Vec<(f32, Vec<&Room>)> {
    let height =
        |room: &Room| room.floor.map_or(to_millimetre(room.bounds.min.0.z), |it| it.lowest);
    let is_over = |upper: &Room, lower: &Room| {
        let (middle, [min, max]) = (upper.bounds.middle(), lower.bounds.ends());
        // A shaft is drawn in the floor that it opens in.
        lower.floor.is_some()
            && middle.z > max.z
            && (0..2).all(|axis| (min[axis]..max[axis]).contains(&middle[axis]))
    };
    rooms.sort_by(|a, b| height(a).total_cmp(&height(b)));
    let mut storeys: Vec<(f32, Vec<&Room>)> = Vec::new();
    for room in rooms {
        let fits = |(floor, others): &&mut (f32, Vec<&Room>)| {
            height(room) - floor <= STOREY && !others.iter().any(|other| is_over(room, other))
        };
        match storeys.iter_mut().find(fits) {
            Some((_, others)) => others.push(room),
            None => storeys.push((height(room), vec![room])),
        }
    }
    for (floor, rooms) in &mut storeys {
        *floor = height(rooms[rooms.len() / 2]);
        rooms.sort_by_key(|room| room.id);
    }
    storeys
}

fn name(cell: CellId) -> String {
    format!("{:04X}", cell.low())
}

impl<'a> Plan<'a> {
    /// Takes what [`Figure::new`] does.
    pub fn new(area: &'a Area, view: View, bounds: Bounds, share: f32, least_scale: f32) -> Self {
        Self { area, figure: Figure::new(view, bounds, share, least_scale) }
    }

    pub fn land_cell(&mut self, cell: &LandCell) {
        let tip = format!("{}: {}", cell.id, cell.ground);
        for triangle in self.area.block.terrain.triangles(cell.id) {
            let class = match is_walkable(&Plane::of_polygon(&triangle)) {
                false => "steep",
                true if cell.water.is_some() => "water",
                true => "ground",
            };
            self.figure.polygons(class, [triangle.into()], &tip);
        }
        let corner = |x, y| land::corner(cell.id) + vec3(x, y, 0.0) * land::CELL_SIDE;
        let outline = vec![corner(0.0, 0.0), corner(1.0, 0.0), corner(1.0, 1.0), corner(0.0, 1.0)];
        self.figure.polygons("cell", [outline], &tip);
        let label = format!("{} z{:.0}", name(cell.id), cell.bounds.middle().z);
        self.figure.label("faint", corner(0.5, 1.0), -0.7, &label);
    }

    pub fn building(&mut self, building: &Building) {
        let tip = building.to_string();
        match &building.shell {
            Some(shell) => self.figure.solid("building", shell, &tip),
            None => self.figure.circle("building", building.origin.0, 5.0, &tip),
        }
        self.figure.label("name", building.origin.0, 0.0, &format!("B{}", building.index));
    }

    /// Each layer is drawn for all of them, so that no room covers its neighbour's wall.
    pub fn rooms<'s>(
        &mut self,
        rooms: &[&Room],
        portals: &[&Portal],
        statics: impl Iterator<Item = &'s Static>,
    ) {
        let block = &self.area.block;
        let shaped = || rooms.iter().filter_map(|room| block.env_cell(room.id));
        for room in shaped() {
            let tip = room.id.to_string();
            let faces =
                room.faces().map(|face| face.iter().map(|&at| room.frame.to_outer(at)).collect());
            self.figure.polygons("room", faces, &tip);
            let is_level = |floor: &Polygon| slope(&Plane::of_polygon(floor)) < 1.0;
            let (level, ramps): (Vec<_>, Vec<_>) = floors(room).into_iter().partition(is_level);
            self.figure.polygons("floor", level, &tip);
            self.figure.polygons("ramp", ramps, &tip);
        }
        for room in shaped() {
            let is_wall = |polygon: &Polygon| {
                let plane = Plane::of_polygon(polygon);
                !is_walkable(&plane) && !is_walkable(&plane.flipped())
            };
            let walls = posed(room.tree(), &room.frame, 1.0).filter(is_wall);
            self.figure.polygons("wall", walls, &room.id.to_string());
        }
        rooms
            .iter()
            .for_each(|room| self.figure.label("name", room.bounds.middle(), 1.2, &name(room.id)));
        statics.for_each(|object| self.object(object));
        portals.iter().for_each(|portal| self.portal(portal));
        rooms.iter().for_each(|room| self.standing(&room.standing));
    }

    /// One with no shape is a dot. Scenery has no label.
    pub fn object(&mut self, object: &Static) {
        let (Some(owner), OwnerKey::Static(block, key)) =
            (self.area.space.owner(object.id), object.id)
        else {
            return;
        };
        let class = if matches!(key, StaticKey::Scenery { .. }) { "scenery" } else { "static" };
        let tip = format!(
            "{} {}, {}, at {}",
            object.id, object.model, object.collides_with, object.origin
        );
        let shift = land::shift(block, self.area.block.id);
        for mut shape in owner.posed_shapes() {
            match &mut shape {
                PosedShape::Tree(part) => part.frame.origin += shift,
                PosedShape::Cylinder(cylinder) => cylinder.base += shift,
                PosedShape::Sphere(sphere) => sphere.centre += shift,
            }
            self.figure.solid(class, &shape, &tip);
        }
        self.figure.circle(class, object.origin.0 + shift, 1.5, &tip);
        if let StaticKey::LandblockObject { index } | StaticKey::CellObject { index, .. } = key {
            self.figure.label("object", object.origin.0 + shift, -0.8, &format!("#{index}"));
        }
    }

    pub fn portal(&mut self, portal: &Portal) {
        let corners = portal.corners.iter().map(|corner| corner.0).collect();
        self.figure.polygons(portal.kind.name(), [corners], &portal.to_string());
        [portal.sides.front, portal.sides.behind]
            .iter()
            .flatten()
            .for_each(|it| self.pose("approach", it));
    }

    /// Names the cell that a portal leads to.
    pub fn destination(&mut self, portal: &Portal) {
        let to = portal.to.filter(|to| to.is_indoor()).map_or("outdoors".to_owned(), name);
        self.figure.label("faint", portal.middle.0, -2.0, &format!("to {to}"));
    }

    pub fn standing(&mut self, standing: &Standing) {
        standing.stand.iter().for_each(|pose| self.pose("stand", pose));
    }

    fn pose(&mut self, class: &str, pose: &Pose) {
        let frame = Frame::new(pose.place().in_frame_of(self.area.block.id), pose.rotation.into());
        self.figure.pose(class, frame.origin, frame.rotate(Vec3::Y), &pose.to_string());
    }
}
