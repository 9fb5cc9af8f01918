//! The arithmetic that snapshots freeze: frames, planes, volumes and the land grid.
//!
//! Every formula keeps the game's order of operations in plain `f32`, so results have the same
//! bits on every machine.

mod box_index;
pub mod clipping;
mod frame;
pub mod land;
mod polygon_edges;
#[cfg(test)]
mod scalar_tests;
mod wide;

pub use glam::{Vec3, vec3};

pub use self::box_index::BoxIndex;
pub use self::frame::{Frame, Offset, OrientedBox, Rotation};
pub use self::polygon_edges::Edges;
pub use self::wide::{FourPlanes, Lanes, Margins, Planes, SphereAndPlane, WideBox, WideSphere};

/// The game's one general tolerance, in metres. It is often compared with a squared length.
pub const EPSILON: f32 = 0.0002;

/// The vector scaled to length 1, or `None` if it is shorter than [`EPSILON`].
#[inline]
pub fn unit(vector: Vec3) -> Option<Vec3> {
    let length = vector.length();
    (length >= EPSILON).then(|| vector * (1.0 / length))
}

/// The points where `normal · p + d` is 0.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Plane {
    pub normal: Vec3,
    pub d: f32,
}

impl Plane {
    #[inline]
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, d: -normal.dot(point) }
    }

    /// The plane of a polygon. As in the game, one of no area gets a normal that is not a number.
    pub fn of_polygon(vertices: &[Vec3]) -> Self {
        let first = vertices.first().copied().unwrap_or_default();
        let fan = vertices.windows(2).skip(1);
        let sum = fan.fold(Vec3::ZERO, |sum, pair| sum + (pair[0] - first).cross(pair[1] - first));
        let normal = sum * (1.0 / sum.length());
        let total = vertices.iter().fold(0.0, |total, &vertex| total + normal.dot(vertex));
        Self { normal, d: -(total / vertices.len() as f32) }
    }

    /// Metres from the plane, positive on the side that the normal points to.
    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        self.normal.dot(point) + self.d
    }

    /// The same plane facing the other way.
    #[must_use]
    pub fn flipped(&self) -> Self {
        Self { normal: -self.normal, d: -self.d }
    }
}

/// A ball, in metres.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl Sphere {
    /// Centre and radius both multiplied.
    #[inline]
    #[must_use]
    pub fn scaled(&self, scale: f32) -> Self {
        Self { centre: self.centre * scale, radius: self.radius * scale }
    }

    /// As the game tests bounds, with its tolerance on the squared distance.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let reach = self.radius + other.radius;
        (self.centre - other.centre).length_squared() - reach * reach < EPSILON
    }
}

/// A "cylsphere": an upright cylinder with flat ends.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Cylinder {
    /// The centre of the bottom face.
    pub base: Vec3,
    pub radius: f32,
    pub height: f32,
}

/// A box along the axes of some frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    pub const EVERYTHING: Self = Self { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };
    pub const NOTHING: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    #[inline]
    pub fn cube(centre: Vec3, half_side: f32) -> Self {
        Self { min: centre - half_side, max: centre + half_side }
    }

    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn enclosing_sphere(&self) -> Sphere {
        Sphere { centre: (self.min + self.max) * 0.5, radius: (self.max - self.min).length() * 0.5 }
    }

    /// The bounds of the points; of none, the origin.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        points.fold(Self { min: first, max: first }, |bounds, point| Self {
            min: bounds.min.min(point),
            max: bounds.max.max(point),
        })
    }

    #[must_use]
    pub fn scaled(&self, scale: f32) -> Self {
        Self { min: self.min * scale, max: self.max * scale }
    }

    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|n| {
            let take_max = glam::BVec3::new(n & 1 != 0, n & 2 != 0, n & 4 != 0);
            Vec3::select(take_max, self.max, self.min)
        })
    }
}
