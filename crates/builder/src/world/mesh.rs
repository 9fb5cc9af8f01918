//! Polygons, and the physics trees over them.

use floodmark_physics::geometry::{Aabb, Plane, Sphere, Vec3};

use super::Side;
use crate::bytes::{bytes, each, list, tag};

/// A corner this near to a plane lies in it.
const FLAT: f32 = 0.001;

/// Corners that run anticlockwise as seen from the side that the polygon faces.
pub type Polygon = Vec<Vec3>;

/// The faces of a convex body, looking outwards.
pub type Solid = Vec<Polygon>;

pub fn polygon(corners: &[[f32; 3]]) -> Polygon {
    corners.iter().copied().map(Vec3::from_array).collect()
}

/// A box that is flat along one axis, as a polygon that faces up or down that axis.
pub fn rectangle(flat: Aabb, axis: usize, faces_up: bool) -> Polygon {
    let corner = |(far_u, far_v): (bool, bool)| {
        let mut corner = flat.min;
        for (along, is_far) in [((axis + 1) % 3, far_u), ((axis + 2) % 3, far_v)] {
            corner[along] = if is_far { flat.max[along] } else { flat.min[along] };
        }
        corner
    };
    let mut corners = [(false, false), (true, false), (true, true), (false, true)].map(corner);
    if !faces_up {
        corners.reverse();
    }
    corners.to_vec()
}

/// The faces of a box, looking outwards.
pub fn cuboid(min: [f32; 3], max: [f32; 3]) -> Solid {
    let bounds = Aabb { min: min.into(), max: max.into() };
    Side::ALL.map(|side| side.face(bounds, true)).to_vec()
}

/// The solid that a convex outline sweeps out along a vector. The outline may run either way.
pub fn prism(outline: &[[f32; 3]], along: [f32; 3]) -> Solid {
    let (mut near, along) = (polygon(outline), Vec3::from(along));
    if Plane::of_polygon(&near).normal.dot(along) > 0.0 {
        near.reverse();
    }
    let far = near.iter().rev().map(|&corner| corner + along).collect();
    let edges = near.iter().zip(near.iter().cycle().skip(1));
    let sides: Solid = edges.map(|(&a, &b)| vec![b, a, a + along, b + along]).collect();
    [sides, vec![near, far]].concat()
}

/// Upright or level rectangles, with a flat box cut out of those that it lies in.
pub fn pierced(faces: Vec<Polygon>, hole: Aabb) -> Vec<Polygon> {
    let axis = (hole.max - hole.min).min_position();
    let plane = Plane::of_polygon(&rectangle(hole, axis, true));
    let cut = |face: Polygon| {
        if lies_in(&face, &plane) {
            let faces_up = Plane::of_polygon(&face).normal[axis] > 0.0;
            let pieces = around(Aabb::around(face), hole, axis);
            pieces.into_iter().map(|piece| rectangle(piece, axis, faces_up)).collect()
        } else {
            vec![face]
        }
    };
    faces.into_iter().flat_map(cut).collect()
}

/// The rectangles that are left of a wall around a hole. Both are flat along `axis`.
fn around(mut wall: Aabb, hole: Aabb, axis: usize) -> Vec<Aabb> {
    let others = [(axis + 1) % 3, (axis + 2) % 3];
    if others.iter().any(|&n| hole.max[n] <= wall.min[n] || hole.min[n] >= wall.max[n]) {
        return vec![wall];
    }
    let mut pieces = Vec::new();
    for n in others {
        let (mut before, mut after) = (wall, wall);
        (before.max[n], after.min[n]) = (hole.min[n], hole.max[n]);
        pieces.extend([before, after].into_iter().filter(|piece| piece.min[n] < piece.max[n]));
        (wall.min[n], wall.max[n]) = (wall.min[n].max(hole.min[n]), wall.max[n].min(hole.max[n]));
    }
    pieces
}

/// A sphere that clears every corner by a centimetre, as the game's own do.
pub fn bounds<'a>(polygons: impl IntoIterator<Item = &'a Polygon>) -> Sphere {
    let corners: Vec<Vec3> = polygons.into_iter().flatten().copied().collect();
    let around = Aabb::around(corners.iter().copied());
    let centre = (around.min + around.max) / 2.0;
    let reach = corners.iter().map(|corner| corner.distance(centre)).fold(0.0, f32::max);
    Sphere { centre, radius: reach + 0.01 }
}

pub fn lies_in(polygon: &Polygon, plane: &Plane) -> bool {
    polygon.iter().all(|&corner| plane.distance(corner).abs() < FLAT)
}

/// The polygons' planes, each once.
pub fn planes<'a>(polygons: impl IntoIterator<Item = &'a Polygon>) -> Vec<Plane> {
    let mut planes = Vec::new();
    for polygon in polygons {
        if !planes.iter().any(|plane| lies_in(polygon, plane)) {
            planes.push(Plane::of_polygon(polygon));
        }
    }
    planes
}

/// The vertex array that a record's polygons share.
#[derive(Default)]
pub struct Vertices(Vec<Vec3>);

impl Vertices {
    /// Encodes each polygon, one-sided and without texture indices, and takes in its corners.
    pub fn polygons(&mut self, polygons: &[Polygon]) -> Vec<Vec<u8>> {
        let encode = |(id, polygon): (u16, &Polygon)| {
            let numbers = each(polygon.iter().map(|&corner| self.number(corner)));
            bytes![id, polygon.len() as u8, 0x4u8, 0, -1i16, -1i16, numbers]
        };
        (0..).zip(polygons).map(encode).collect()
    }

    pub fn encode(&self) -> Vec<u8> {
        let vertex = |(id, position): (u16, &Vec3)| bytes![id, 0u16, *position, Vec3::Z];
        bytes![1, list((0..).zip(&self.0).map(vertex))]
    }

    fn number(&mut self, corner: Vec3) -> u16 {
        let known = self.0.iter().position(|&other| other == corner);
        self.0.extend(known.is_none().then_some(corner));
        known.unwrap_or(self.0.len() - 1) as u16
    }
}

pub fn leaf(solid: bool, bounds: Sphere, polygons: impl IntoIterator<Item = usize>) -> Vec<u8> {
    bytes![tag(b"LEAF"), 0, solid, bounds, list(polygons.into_iter().map(|number| number as u16))]
}

fn split(plane: &Plane, positive: Vec<u8>, negative: Vec<u8>, bounds: Sphere) -> Vec<u8> {
    bytes![tag(b"BPnN"), *plane, positive, negative, bounds]
}

/// A tree for any polygons: surfaces with no inside.
pub fn one_leaf(polygons: &[Polygon], bounds: Sphere) -> Vec<u8> {
    leaf(false, bounds, 0..polygons.len())
}

/// The tree of a convex solid whose faces look outwards: open before each, solid behind all.
pub fn solid_tree(faces: &[Polygon], bounds: Sphere) -> Vec<u8> {
    let inside = leaf(true, bounds, 0..faces.len());
    let outside = || leaf(false, Sphere::default(), []);
    planes(faces).iter().rfold(inside, |behind, plane| split(plane, outside(), behind, bounds))
}

/// The tree of solids that do not overlap, each given with the number of its first face.
fn solids_tree(solids: &[(usize, &Solid)], whole: Sphere) -> Vec<u8> {
    let Some((&(first, faces), others)) = solids.split_first() else {
        return leaf(false, Sphere::default(), []);
    };
    let (mut others, mut splits) = (others.to_vec(), Vec::new());
    for plane in planes(faces) {
        let reaching = |side: f32| {
            let is_there = |&corner: &Vec3| side * plane.distance(corner) > FLAT;
            Vec::from_iter(others.iter().copied().filter(|o| o.1.iter().flatten().any(is_there)))
        };
        splits.push((plane, solids_tree(&reaching(1.0), whole)));
        others = reaching(-1.0);
    }
    let inside = leaf(true, bounds(faces), first..first + faces.len());
    splits.into_iter().rfold(inside, |behind, (plane, before)| split(&plane, before, behind, whole))
}

/// The tree of a convex room whose walls look inwards: solid behind each that has no opening. The
/// faces of the solids in it are numbered after the walls.
pub fn room_tree(walls: &[Polygon], openings: &[Polygon], solids: &[Solid]) -> Vec<u8> {
    let whole = bounds(walls.iter().chain(openings));
    let first_face = |index| walls.len() + solids[..index].iter().map(Vec::len).sum::<usize>();
    let numbered: Vec<_> = (0..).map(first_face).take(solids.len()).zip(solids).collect();
    planes(walls).iter().rfold(solids_tree(&numbered, whole), |before, plane| {
        let numbers = (0..walls.len()).filter(|&number| lies_in(&walls[number], plane));
        let solid = !openings.iter().any(|opening| lies_in(opening, plane));
        let behind = leaf(solid, bounds(numbers.clone().map(|number| &walls[number])), numbers);
        split(plane, before, behind, whole)
    })
}
