//! Rotations and frames. Every rotation of a vector goes through [`Frame`]'s matrix.

use super::{Aabb, EPSILON, Vec3, vec3};

/// A quaternion, kept as it was given: the game's own are only nearly of unit length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rotation {
    pub w: f32,
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Default for Rotation {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<[f32; 4]> for Rotation {
    #[inline]
    fn from([w, x, y, z]: [f32; 4]) -> Self {
        Self { w, x, y, z }
    }
}

impl Rotation {
    pub const IDENTITY: Self = Self { w: 1.0, x: 0.0, y: 0.0, z: 0.0 };

    /// `[w, x, y, z]`
    #[inline]
    pub fn to_array(self) -> [f32; 4] {
        [self.w, self.x, self.y, self.z]
    }

    /// Faces a compass heading, in degrees clockwise from north, after a pitch in radians about x.
    pub fn facing(heading: f64, pitch: f64) -> Self {
        let (turn_sin, turn_cos) = libm::sincos(-heading.to_radians() / 2.0);
        let (pitch_sin, pitch_cos) = libm::sincos(pitch / 2.0);
        let parts = [
            turn_cos * pitch_cos,
            turn_cos * pitch_sin,
            turn_sin * pitch_sin,
            turn_sin * pitch_cos,
        ];
        parts.map(|part| part as f32).into()
    }

    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.w * other.w + self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    #[must_use]
    pub fn normalised(self) -> Self {
        let factor = 1.0 / self.dot(self).sqrt();
        self.to_array().map(|part| part * factor).into()
    }

    /// The opposite turn.
    #[inline]
    #[must_use]
    pub fn inverse(self) -> Self {
        Self { w: self.w, x: -self.x, y: -self.y, z: -self.z }
    }

    /// Turns by `inner` and then by `self`; normalised.
    #[inline]
    #[must_use]
    pub fn after(self, inner: Self) -> Self {
        let (a, b) = (self, inner);
        Self {
            w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
            x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
            y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
            z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        }
        .normalised()
    }

    /// The game's spherical blend towards `end`, at a fraction `t` of the way.
    #[must_use]
    pub fn blend(self, end: Self, t: f32) -> Self {
        let dot = self.dot(end);
        let (end, dot) =
            if dot < 0.0 { (end.to_array().map(|p| -p).into(), -dot) } else { (end, dot) };
        let mut weights = [1.0 - t, t];
        if 1.0 - dot > EPSILON {
            let angle = libm::acosf(dot);
            let spherical = weights.map(|weight| libm::sinf(weight * angle) / libm::sinf(angle));
            if spherical.iter().all(|weight| (0.0..=1.0).contains(weight)) {
                weights = spherical;
            }
        }
        let (from, to) = (self.to_array(), end.to_array());
        Self::from(std::array::from_fn(|n| from[n] * weights[0] + to[n] * weights[1])).normalised()
    }
}

/// An origin and a rotation, with the rotation's matrix.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Frame {
    pub origin: Vec3,
    rotation: Rotation,
    /// Where the local x, y and z axes point.
    axes: [Vec3; 3],
}

impl Default for Frame {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Frame {
    pub const IDENTITY: Self =
        Self { origin: Vec3::ZERO, rotation: Rotation::IDENTITY, axes: Vec3::AXES };

    #[inline]
    pub fn new(origin: Vec3, rotation: Rotation) -> Self {
        let Rotation { w, x, y, z } = rotation;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let axes = [
            vec3(1.0 - y * y2 - z * z2, x * y2 + w * z2, x * z2 - w * y2),
            vec3(x * y2 - w * z2, 1.0 - x * x2 - z * z2, y * z2 + w * x2),
            vec3(x * z2 + w * y2, y * z2 - w * x2, 1.0 - x * x2 - y * y2),
        ];
        Self { origin, rotation, axes }
    }

    #[inline]
    pub fn rotation(&self) -> Rotation {
        self.rotation
    }

    /// A local direction in the outer frame.
    #[inline]
    pub fn rotate(&self, v: Vec3) -> Vec3 {
        self.axes[0] * v.x + self.axes[1] * v.y + self.axes[2] * v.z
    }

    /// An outer direction in the local frame.
    #[inline]
    pub fn unrotate(&self, v: Vec3) -> Vec3 {
        vec3(self.axes[0].dot(v), self.axes[1].dot(v), self.axes[2].dot(v))
    }

    /// The outer frame's z axis in the local frame.
    #[inline]
    pub fn up_in_local(&self) -> Vec3 {
        vec3(self.axes[0].z, self.axes[1].z, self.axes[2].z)
    }

    /// A local point in the outer frame.
    #[inline]
    pub fn to_outer(&self, p: Vec3) -> Vec3 {
        self.origin + self.axes[0] * p.x + self.axes[1] * p.y + self.axes[2] * p.z
    }

    /// An outer point in the local frame.
    #[inline]
    pub fn to_local(&self, p: Vec3) -> Vec3 {
        self.unrotate(p - self.origin)
    }

    /// The frame of a child that stands at `origin` and `rotation` in this one.
    #[inline]
    #[must_use]
    pub fn child(&self, origin: Vec3, rotation: Rotation) -> Self {
        Self::new(self.to_outer(origin), self.rotation.after(rotation))
    }

    /// This frame as seen from `other`. `shift` first carries it into `other`'s landblock.
    /// The result is for transforming only.
    #[inline]
    pub fn seen_from(&self, other: &Self, shift: Vec3) -> Transform {
        Transform {
            origin: other.to_local(self.origin + shift),
            axes: self.axes.map(|axis| other.unrotate(axis)),
        }
    }

    /// The outer bounds of a local box.
    #[inline]
    pub fn refit(&self, local: &Aabb) -> Aabb {
        Transform { origin: self.origin, axes: self.axes }.refit(local)
    }
}

/// A frame without its quaternion.
#[derive(Debug, Clone, Copy)]
pub struct Transform {
    origin: Vec3,
    axes: [Vec3; 3],
}

impl Transform {
    /// The outer bounds of a local box. Summing each term's least and greatest value in the order
    /// of [`Frame::to_outer`] gives the same bits as transforming all eight corners.
    #[inline]
    pub fn refit(&self, local: &Aabb) -> Aabb {
        let mut bounds = Aabb { min: self.origin, max: self.origin };
        for n in 0..3 {
            let (low, high) = (self.axes[n] * local.min[n], self.axes[n] * local.max[n]);
            bounds.min += low.min(high);
            bounds.max += low.max(high);
        }
        bounds
    }
}
