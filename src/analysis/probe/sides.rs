//! Points on an owner's sides, spread over all of its geometry and every cell that it is in.

use floodmark_physics::PosedShape;
use floodmark_physics::geometry::{Aabb, Cylinder, Frame, Plane, Rotation, Sphere, Vec3, unit};

/// Metres between the points that are considered along a wall, and the most of them.
const SPACING: f32 = 1.0;
const MOST_ALONG: f32 = 64.0;

/// A point of the surface, at the height of its lower edge, and the level way out from there.
#[derive(Debug, Clone, Copy)]
pub struct Side {
    pub point: Vec3,
    pub outward: Vec3,
}

pub fn compass() -> impl Iterator<Item = Vec3> {
    let facing = |eighths| Frame::new(Vec3::ZERO, Rotation::facing(45.0 * f64::from(eighths), 0.0));
    (0..8).map(move |eighths| facing(eighths).rotate(Vec3::Y))
}

pub fn of(shape: &PosedShape) -> Vec<Side> {
    let round = |base: Vec3, radius: f32| {
        compass().map(|outward| Side { point: base + outward * radius, outward }).collect()
    };
    match *shape {
        PosedShape::Sphere(Sphere { centre, radius }) => round(centre - Vec3::Z * radius, radius),
        PosedShape::Cylinder(Cylinder { base, radius, .. }) => round(base, radius),
        PosedShape::Tree(_) => shape.polygons().iter().flat_map(|one| of_wall(one)).collect(),
    }
}

/// None for a polygon that is more a floor or a ceiling.
fn of_wall(polygon: &[Vec3]) -> Vec<Side> {
    let (normal, bounds) =
        (Plane::of_polygon(polygon).normal, Aabb::around(polygon.iter().copied()));
    let Some(outward) = unit(normal.with_z(0.0)).filter(|_| normal.z.abs() < 0.7) else {
        return Vec::new();
    };
    let (middle, along) =
        (bounds.enclosing_sphere().centre.with_z(bounds.min.z), outward.cross(Vec3::Z));
    let width = (bounds.max - bounds.min).truncate().length();
    let count = (width / SPACING).ceil().clamp(1.0, MOST_ALONG);
    let side = |n: u8| {
        let point = middle + along * (width * ((f32::from(n) + 0.5) / count - 0.5));
        Side { point, outward }
    };
    (0..count as u8).map(side).collect()
}
