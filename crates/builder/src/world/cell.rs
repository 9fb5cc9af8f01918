//! EnvCells, each with an Environment of its own.

use floodmark_physics::geometry::{Aabb, Frame, Plane, Vec3};
use floodmark_physics::id::{CellId, ModelId};

use super::WorldBuilder;
use super::mesh::{self, Polygon, Solid, Vertices};
use crate::bytes::{aligned, bytes, each, list, tag};

/// A portal's side flag.
const FACES_IN: u16 = 0x2;

/// A side of a box.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    West,
    East,
    South,
    North,
    Floor,
    Ceiling,
}

impl Side {
    pub(super) const ALL: [Self; 6] =
        [Self::West, Self::East, Self::South, Self::North, Self::Floor, Self::Ceiling];

    fn axis(self) -> usize {
        self as usize / 2
    }

    fn is_far(self) -> bool {
        self as usize % 2 == 1
    }

    /// This side of a box, as a flat box.
    pub(super) fn of(self, mut bounds: Aabb) -> Aabb {
        let level = if self.is_far() { bounds.max } else { bounds.min }[self.axis()];
        (bounds.min[self.axis()], bounds.max[self.axis()]) = (level, level);
        bounds
    }

    pub(super) fn face(self, bounds: Aabb, outwards: bool) -> Polygon {
        mesh::rectangle(self.of(bounds), self.axis(), self.is_far() == outwards)
    }
}

#[derive(Clone)]
pub struct Portal {
    pub polygon: Polygon,
    /// The cell beyond, or `None` for outdoors.
    pub to: Option<CellId>,
    pub flags: u16,
}

impl Portal {
    /// Turns its polygon round, and its side flag with it.
    pub fn flip(&mut self) {
        self.polygon.reverse();
        self.flags ^= FACES_IN;
    }

    pub(super) fn faces_in(&self) -> bool {
        self.flags & FACES_IN != 0
    }
}

/// A convex cell. Its planes are those of its walls and portals.
#[derive(Clone, Default)]
pub struct Cell {
    pub frame: Frame,
    /// In the cell's frame, facing inwards.
    pub walls: Vec<Polygon>,
    pub portals: Vec<Portal>,
    /// Its structure lists the portals in the opposite order to its own.
    pub reverses_portals: bool,
    /// What is built into it, in the cell's frame. They may touch but not overlap.
    pub solids: Vec<Solid>,
    /// Physics polygons in one open leaf, in place of a real tree over the walls.
    pub one_leaf: Option<Vec<Polygon>>,
    /// By default, every other cell of the landblock.
    pub visible: Option<Vec<CellId>>,
    /// By default, whether any cell of the landblock has an exit.
    pub seen_outside: Option<bool>,
    /// In the landblock's frame.
    pub objects: Vec<(ModelId, Frame)>,
    /// The house that restricts entry.
    pub restriction: Option<u32>,
}

impl Cell {
    pub fn convex(walls: Vec<Polygon>) -> Self {
        Self { walls, ..Self::default() }
    }

    pub fn room(min: [f32; 3], max: [f32; 3]) -> Self {
        let bounds = Aabb { min: min.into(), max: max.into() };
        Self::convex(Side::ALL.map(|side| side.face(bounds, false)).to_vec())
    }

    pub fn object(&mut self, model: ModelId, frame: Frame) -> &mut Self {
        self.objects.push((model, frame));
        self
    }

    /// Adds a portal where there is no wall. It may face either way: the side flag follows.
    pub fn portal(&mut self, polygon: Polygon, to: Option<CellId>) -> &mut Self {
        let faces_in = Plane::of_polygon(&polygon).distance(self.middle()) > 0.0;
        let flags = 0x1 | if faces_in { FACES_IN } else { 0 } | u16::from(to.is_none()) << 2;
        self.portals.push(Portal { polygon, to, flags });
        self
    }

    /// Cuts a flat box out of a room's walls and makes it a portal.
    pub fn open(&mut self, opening: Aabb, to: Option<CellId>) -> &mut Self {
        let size = opening.max - opening.min;
        let axis = size.min_position();
        assert!(size[axis] == 0.0 && size.cmpgt(Vec3::ZERO).bitmask().count_ones() == 2, "{size}");
        self.portal(mesh::rectangle(opening, axis, true), to);
        self.walls = mesh::pierced(std::mem::take(&mut self.walls), opening);
        self
    }

    pub(super) fn bounds(&self) -> Aabb {
        Aabb::around(self.faces().concat())
    }

    fn faces(&self) -> Vec<Polygon> {
        self.walls.iter().chain(self.portals.iter().map(|p| &p.polygon)).cloned().collect()
    }

    fn middle(&self) -> Vec3 {
        let corners = self.faces().concat();
        corners.iter().sum::<Vec3>() / corners.len() as f32
    }

    pub(super) fn encode_structure(&self) -> Vec<u8> {
        let (faces, middle) = (self.faces(), self.middle());
        let (solid, physics_tree) = match &self.one_leaf {
            Some(polygons) => (polygons.clone(), mesh::one_leaf(polygons, mesh::bounds(polygons))),
            None => (
                [self.walls.clone(), self.solids.concat()].concat(),
                mesh::room_tree(&self.walls, &faces[self.walls.len()..], &self.solids),
            ),
        };
        let planes = mesh::planes(&faces);
        let cell_tree = each(planes.iter().enumerate().map(|(index, plane)| {
            let inwards = if plane.distance(middle) > 0.0 { *plane } else { plane.flipped() };
            (tag(if index + 1 < planes.len() { b"BPnn" } else { b"BPFL" }), inwards)
        }));
        let mut vertices = Vertices::default();
        let drawn = vertices.polygons(&[faces.clone(), self.solids.concat()].concat());
        let physics = vertices.polygons(&solid);
        let counts = [drawn.len(), physics.len(), self.portals.len()];
        let mut portals = Vec::from_iter(self.walls.len() as u16..faces.len() as u16);
        if self.reverses_portals {
            portals.reverse();
        }
        let head = aligned(bytes![0, counts, vertices.encode(), drawn, portals]);
        aligned(bytes![head, cell_tree, physics, physics_tree, false])
    }

    pub(super) fn encode(&self, id: CellId, environment: u16, world: &WorldBuilder) -> Vec<u8> {
        let neighbours = || world.cells_of(id.landblock());
        let has_exit = |(_, cell): (_, &Cell)| cell.portals.iter().any(|p| p.to.is_none());
        let flags = u32::from(self.seen_outside.unwrap_or_else(|| neighbours().any(has_exit)))
            | u32::from(!self.objects.is_empty()) << 1
            | u32::from(self.restriction.is_some()) << 3;
        let others =
            || neighbours().map(|(&other, _)| other).filter(|&other| other != id).collect();
        let visible = self.visible.clone().unwrap_or_else(others);
        let portals = (self.walls.len() as u16..).zip(&self.portals).map(|(polygon, portal)| {
            let beyond = portal.to.and_then(|to| world.cells.get(&to));
            let back = beyond.and_then(|cell| cell.portals.iter().position(|p| p.to == Some(id)));
            let back = portal.to.map_or(-1, |_| back.unwrap_or(0) as i16);
            bytes![portal.flags, polygon, portal.to.map_or(0xFFFF, CellId::low), back]
        });
        bytes![
            (flags, id),
            [0, self.portals.len() as u8],
            [visible.len() as u16, environment, 0],
            self.frame,
            each(portals),
            each(visible.iter().map(|cell| cell.low())),
            (!self.objects.is_empty()).then(|| list(self.objects.clone())),
            self.restriction,
        ]
    }
}
