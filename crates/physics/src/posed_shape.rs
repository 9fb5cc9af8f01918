//! A shape where it stands, and measures of its true geometry. No flood or step uses the measures.

use std::f32::consts::TAU;
use std::sync::Arc;

use crate::geometry::clipping::{Polygon, distance_to};
use crate::geometry::{Aabb, Cylinder, Frame, Plane, Sphere, Vec3, vec3};
use crate::world::BspTree;

/// A circle becomes a polygon of this many corners, which falls short by 0.12% of the radius.
const CORNERS: u8 = 64;

/// A shape in the frame of its owner's landblock.
#[derive(Debug, Clone)]
pub enum PosedShape {
    Tree(PosedTree),
    Cylinder(Cylinder),
    Sphere(Sphere),
}

#[derive(Debug, Clone)]
pub struct PosedTree {
    pub tree: Arc<BspTree>,
    pub frame: Frame,
    pub scale: f32,
}

impl PosedShape {
    /// A mover whose spheres' bounds are clear of these gets no answer but Clear from the shape.
    pub fn bounds(&self) -> Aabb {
        match self {
            Self::Sphere(sphere) => Aabb::cube(sphere.centre, sphere.radius.abs()),
            Self::Cylinder(Cylinder { base, radius, height }) => {
                let reach = vec3(radius.abs(), radius.abs(), 0.0);
                Aabb { min: base - reach, max: base + reach + Vec3::Z * height.max(0.0) }
            }
            Self::Tree(PosedTree { tree, frame, scale }) => {
                let Sphere { centre, radius } = tree.reach(*scale);
                Aabb::cube(frame.to_outer(centre), radius)
            }
        }
    }

    /// A mover whose spheres' bounds are clear of these touches no polygon or round shape of it.
    pub(crate) fn surface_bounds(&self) -> Aabb {
        match self {
            Self::Tree(PosedTree { tree, frame, scale })
                if let extent = tree.layout().extent.scaled(*scale)
                    && (extent.max - extent.min).is_finite() =>
            {
                frame.refit(&extent)
            }
            _ => self.bounds(),
        }
    }

    /// Around its geometry, which for a tree is less than [`Self::bounds`].
    pub fn tight_bounds(&self) -> Aabb {
        match self {
            Self::Tree(PosedTree { tree, frame, scale }) => {
                frame.refit(&tree.tight_bounds().scaled(*scale))
            }
            _ => self.bounds(),
        }
    }

    /// How far in front of a plane it reaches, in metres.
    pub fn reach(&self, plane: &Plane) -> f32 {
        match self {
            Self::Sphere(sphere) => plane.distance(sphere.centre) + sphere.radius,
            Self::Cylinder(Cylinder { base, radius, height }) => {
                let up = (plane.normal.z * height.max(0.0)).max(0.0);
                plane.distance(*base) + up + radius * plane.normal.truncate().length()
            }
            Self::Tree(PosedTree { tree, frame, scale }) => {
                let normal = frame.unrotate(plane.normal);
                let reaches = tree.corners().map(|corner| normal.dot(corner));
                plane.distance(frame.origin) + reaches.fold(f32::NEG_INFINITY, f32::max) * scale
            }
        }
    }

    /// A tree's polygons, or upright slices through the axis of a round shape, which fill it.
    pub fn polygons(&self) -> Vec<Polygon> {
        let compass = (0..CORNERS).map(|n| {
            let (sine, cosine) = libm::sincosf(TAU * f32::from(n) / f32::from(CORNERS));
            vec3(cosine, sine, 0.0)
        });
        let headings = compass.clone().take(usize::from(CORNERS / 2));
        match *self {
            Self::Tree(PosedTree { ref tree, ref frame, scale }) => {
                let pose = |corner: Vec3| frame.to_outer(corner * scale);
                tree.polygons().map(|polygon| polygon.into_iter().map(pose).collect()).collect()
            }
            Self::Cylinder(Cylinder { base, radius, height }) => {
                let top = base + Vec3::Z * height.max(0.0);
                let slice = |out: Vec3| vec![base - out, base + out, top + out, top - out];
                headings.map(|heading| slice(heading * radius)).collect()
            }
            Self::Sphere(Sphere { centre, radius }) => {
                let rim =
                    |heading: Vec3, on: Vec3| centre + (heading * on.x + Vec3::Z * on.y) * radius;
                let compass: Vec<_> = compass.collect();
                headings
                    .map(|heading| compass.iter().map(|&on| rim(heading, on)).collect())
                    .collect()
            }
        }
    }

    /// Whether one of these points is inside a round shape or within `margin` of any shape's surface.
    pub fn is_near(&self, points: &[Vec3], margin: f32) -> bool {
        let bounds = self.tight_bounds();
        let mut near = points.iter().filter(|&&point| Aabb::cube(point, margin).touches(&bounds));
        match *self {
            Self::Sphere(Sphere { centre, radius }) => {
                near.any(|point| point.distance(centre) < radius + margin)
            }
            Self::Cylinder(Cylinder { base, radius, height }) => near.any(|&point| {
                let (out, up) = ((point - base).truncate().length(), point.z - base.z);
                vec3((out - radius).max(0.0), (up - height).max(-up).max(0.0), 0.0).length()
                    < margin
            }),
            Self::Tree(_) => {
                let polygons = std::cell::LazyCell::new(|| self.polygons());
                near.any(|&point| polygons.iter().any(|one| distance_to(one, point) < margin))
            }
        }
    }
}
