//! Cutting convex polygons with planes.

use super::{Aabb, Plane, Vec3};

/// Convex.
pub type Polygon = Vec<Vec3>;

/// Metres. No room is larger.
const FAR: f32 = 1000.0;

/// The part of a polygon that is at least `depth` in front of every plane, if any is.
pub fn within(polygon: &[Vec3], planes: &[Plane], depth: f32) -> Option<Polygon> {
    let is_in_front = |plane: &Plane, corner: &Vec3| plane.distance(*corner) - depth >= 0.0;
    // Most polygons are wholly on one side of most planes, and need no cutting.
    if !planes.iter().all(|plane| polygon.iter().any(|corner| is_in_front(plane, corner))) {
        return None;
    }
    planes.iter().try_fold(polygon.to_vec(), |polygon, plane| {
        if polygon.iter().all(|corner| is_in_front(plane, corner)) {
            return Some(polygon);
        }
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (before, after) = (plane.distance(from) - depth, plane.distance(to) - depth);
            kept.extend((before >= 0.0).then_some(from));
            if before * after < 0.0 {
                kept.push(from.lerp(to, before / (before - after)));
            }
        }
        (!kept.is_empty()).then_some(kept)
    })
}

/// The corners of the space in front of all the planes, as far as `FAR` from the origin.
pub fn corners_within(planes: &[Plane]) -> impl Iterator<Item = Vec3> {
    let face = |(index, plane): (usize, &Plane)| {
        let (middle, (across, along)) =
            (plane.normal * -plane.d, plane.normal.any_orthonormal_pair());
        let square = [across + along, across - along, -across - along, along - across];
        let others = [&planes[..index], &planes[index + 1..]].concat();
        within(&square.map(|corner| middle + corner * FAR), &others, -0.01)
    };
    planes.iter().enumerate().filter_map(face).flatten()
}

/// Metres from a point to the nearest point of a polygon.
pub fn distance_to(polygon: &[Vec3], point: Vec3) -> f32 {
    let plane = Plane::of_polygon(polygon);
    let edges = || polygon.iter().zip(polygon.iter().cycle().skip(1));
    if edges().all(|(&from, &to)| (to - from).cross(point - from).dot(plane.normal) >= 0.0) {
        return plane.distance(point).abs();
    }
    let to_edge = |(&from, &to): (&Vec3, &Vec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to).max(f32::EPSILON);
        point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    edges().map(to_edge).fold(f32::INFINITY, f32::min)
}

impl Aabb {
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[must_use]
    pub fn shifted(&self, by: Vec3) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }
}
