//! Geometry to the whole numbers of a scene.

use floodmark_physics::geometry::{Rotation, Sphere, Vec3};
use floodmark_physics::id::ModelId;
use floodmark_physics::results::Shape;
use floodmark_physics::shapes::{PartBox, Volumes};

use crate::report::html::scene::{ONE, Point, Polygon, Pose, Solid};

fn length(metres: f32) -> i32 {
    (metres * 1000.0).round() as i32
}

fn ratio(ratio: f32) -> i32 {
    (ratio * ONE).round() as i32
}

pub fn point(point: Vec3) -> Point {
    point.to_array().map(length)
}

pub fn pose(origin: Vec3, rotation: Rotation) -> Pose {
    Pose(point(origin), rotation.to_array().map(ratio))
}

pub fn mesh(polygons: impl Iterator<Item = Vec<Vec3>>) -> Vec<Polygon> {
    polygons.map(|polygon| polygon.into_iter().map(point).collect()).collect()
}

pub fn sphere(sphere: &Sphere) -> Solid {
    Solid::Sphere(point(sphere.centre), length(sphere.radius))
}

pub fn shapes(shapes: &[Shape]) -> Vec<Solid> {
    let solid = |shape: &Shape| match shape {
        Shape::Sphere(own) => sphere(own),
        Shape::Cylinder(own) => {
            Solid::Cylinder(point(own.base), length(own.radius), length(own.height))
        }
        Shape::Bsp(part) => Solid::Part(
            part.model,
            pose(part.origin, part.rotation),
            ratio(part.scale),
            point(part.bounds.centre),
            length(part.bounds.radius),
        ),
    };
    shapes.iter().map(solid).collect()
}

/// A building's shell, in its own frame. Its bounds are never drawn.
pub fn shell(model: ModelId, scale: f32) -> Solid {
    Solid::Part(model, pose(Vec3::ZERO, Rotation::IDENTITY), ratio(scale), [0; 3], 0)
}

pub fn volumes(volumes: &Volumes) -> Vec<Solid> {
    let of_part = |PartBox { part_frame, bounds, .. }: &PartBox| {
        Solid::Box(
            pose(part_frame.origin, part_frame.rotation),
            point(bounds.min),
            point(bounds.max),
        )
    };
    match volumes {
        Volumes::Spheres(spheres) => spheres.iter().map(sphere).collect(),
        Volumes::Boxes(parts) => parts.iter().map(of_part).collect(),
        Volumes::OwnCell | Volumes::None => Vec::new(),
    }
}
