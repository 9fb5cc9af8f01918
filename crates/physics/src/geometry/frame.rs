//! Rotations and frames. Every rotation of a vector goes through [`Frame`]'s matrix.

use super::wide::{f32x4, lanes, spread, vector};
use super::{Aabb, EPSILON, Lanes, Vec3, WideBox, unit};
use crate::rules::TurnBlend;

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

    /// Whether it is as near to unit length as an event's must be. Its matrix then changes no
    /// length by as much as 1%.
    #[inline]
    pub fn is_unit(self) -> bool {
        (self.dot(self) - 1.0).abs() < 0.0025
    }

    /// Whether it turns about z alone.
    #[inline]
    pub fn is_upright(self) -> bool {
        self.x == 0.0 && self.y == 0.0
    }

    /// Whether no part is farther than `limit` from the other's, q and −q being the same.
    pub fn is_near(self, other: Self, limit: f32) -> bool {
        let pairs = std::iter::zip(self.to_array(), other.to_array());
        [1.0, -1.0].iter().any(|sign| pairs.clone().all(|(a, b)| (a - sign * b).abs() <= limit))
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
        let (Self { w, x, y, z }, b) = (self, inner);
        let product = f32x4::splat(w) * f32x4::from_array([b.w, b.x, b.y, b.z])
            + f32x4::splat(x) * f32x4::from_array([-b.x, b.w, -b.z, b.y])
            + f32x4::splat(y) * f32x4::from_array([-b.y, b.z, b.w, -b.x])
            + f32x4::splat(z) * f32x4::from_array([-b.z, -b.y, b.x, b.w]);
        Self::from(product.to_array()).normalised()
    }

    /// `Frame::grotate`: turned further about an outer axis, by as many radians as that is long.
    #[inline]
    #[must_use]
    pub fn turned_by(self, turn: Vec3) -> Self {
        unit(turn).map_or(self, |axis| self.turned_about(axis, turn.length()))
    }

    /// ACE's [`Self::turned_by`], which takes x for a turn about y, y for one about x, and z as it is.
    #[must_use]
    #[cold]
    pub fn turned_by_euler_angles(self, Vec3 { x, y, z }: Vec3) -> Self {
        let about = |axis: Vec3, angle: f32| Self::IDENTITY.turned_about(axis, angle);
        self.after(about(Vec3::Y, x).after(about(Vec3::X, y)).after(about(Vec3::Z, z)))
    }

    /// Turned further about an outer axis of unit length, by an angle in radians.
    #[inline(always)]
    #[must_use]
    pub fn turned_about(self, axis: Vec3, angle: f32) -> Self {
        let (sin, w) = libm::sincosf(angle * 0.5);
        let Vec3 { x, y, z } = axis * sin;
        Self { w, x, y, z }.after(self)
    }

    /// `Frame::set_vector_heading`: points +y along a direction, without roll. `None` if the
    /// direction is too short to have one.
    pub fn aimed_along(direction: Vec3) -> Option<Self> {
        let [x, y, z] = unit(direction)?.to_array().map(f64::from);
        let heading = (450.0 - libm::atan2(y, x).to_degrees()) % 360.0;
        Some(Self::facing(heading, libm::asin(z.clamp(-1.0, 1.0))))
    }

    pub fn is_finite(self) -> bool {
        self.to_array().into_iter().all(f32::is_finite)
    }

    /// The game's spherical blend towards `end`, at a fraction `t` of the way.
    #[must_use]
    pub fn blend(self, end: Self, t: f32, blend: TurnBlend) -> Self {
        let dot = self.dot(end);
        let (end, dot) =
            if dot < 0.0 { (end.to_array().map(|p| -p).into(), -dot) } else { (end, dot) };
        let mut weights = [1.0 - t, t];
        if 1.0 - dot > EPSILON && blend == TurnBlend::Spherical {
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
#[repr(C)]
pub struct Frame {
    pub origin: Vec3,
    /// A fourth lane for `origin`, so that it is loaded at once.
    zero: f32,
    rotation: Rotation,
    /// Where the local x, y and z axes point.
    axes: [f32x4; 3],
    /// Where the outer axes point in the local frame.
    inverse: [f32x4; 3],
}

impl Default for Frame {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// The first three lanes in another order.
#[inline(always)]
fn pick(v: f32x4, [a, b, c]: [usize; 3]) -> f32x4 {
    let v = v.to_array();
    f32x4::from_array([v[a], v[b], v[c], v[3]])
}

/// The three matrix terms of a vector, to be added in this order.
#[inline]
fn terms(axes: &[f32x4; 3], v: f32x4) -> [f32x4; 3] {
    let [x, y, z] = spread(v);
    [axes[0] * x, axes[1] * y, axes[2] * z]
}

#[inline]
fn apply(axes: &[f32x4; 3], v: f32x4) -> f32x4 {
    let [x, y, z] = terms(axes, v);
    x + y + z
}

impl Frame {
    pub const IDENTITY: Self = {
        let axes = [
            f32x4::from_array([1.0, 0.0, 0.0, 0.0]),
            f32x4::from_array([0.0, 1.0, 0.0, 0.0]),
            f32x4::from_array([0.0, 0.0, 1.0, 0.0]),
        ];
        Self { origin: Vec3::ZERO, zero: 0.0, rotation: Rotation::IDENTITY, axes, inverse: axes }
    };

    /// The game's matrix, worked out by its diagonals. `scalar_tests::axes` has it in full.
    #[inline(always)]
    pub fn new(origin: Vec3, rotation: Rotation) -> Self {
        let Rotation { w, x, y, z } = rotation;
        let v = f32x4::from_array([x, y, z, 0.0]);
        let doubled = v + v;
        let squares = v * doubled;
        let diagonal = f32x4::ONE - pick(squares, [1, 0, 0]) - pick(squares, [2, 2, 1]);
        let (products, by_w) =
            (v * pick(doubled, [1, 2, 0]), f32x4::splat(w) * pick(doubled, [2, 0, 1]));
        let [d, s, t] = [diagonal, products + by_w, products - by_w].map(f32x4::to_array);
        // The last lanes of `s` and `t` are zero.
        let axes = [[d[0], s[0], t[2], t[3]], [t[0], d[1], s[1], s[3]], [s[2], t[1], d[2], t[3]]];
        let inverse =
            [[d[0], t[0], s[2], s[3]], [s[0], d[1], t[1], t[3]], [t[2], s[1], d[2], s[3]]];
        let [axes, inverse] = [axes, inverse].map(|matrix| matrix.map(f32x4::from_array));
        Self { origin, zero: 0.0, rotation, axes, inverse }
    }

    #[inline]
    pub fn rotation(&self) -> Rotation {
        self.rotation
    }

    #[inline(always)]
    fn wide_origin(&self) -> f32x4 {
        f32x4::from_array(self.origin.extend(self.zero).to_array())
    }

    /// A local direction in the outer frame.
    #[inline]
    pub fn rotate(&self, v: Vec3) -> Vec3 {
        vector(apply(&self.axes, lanes(v)))
    }

    /// An outer direction in the local frame.
    #[inline]
    pub fn unrotate(&self, v: Vec3) -> Vec3 {
        vector(apply(&self.inverse, lanes(v)))
    }

    /// The outer frame's z axis in the local frame.
    #[inline]
    pub fn up_in_local(&self) -> Vec3 {
        vector(self.inverse[2])
    }

    /// A local point in the outer frame.
    #[inline]
    pub fn to_outer(&self, p: Vec3) -> Vec3 {
        self.offset(p).from(self.origin.into()).xyz()
    }

    /// A local point, ready to be added to any origin.
    #[inline]
    pub fn offset(&self, p: Vec3) -> Offset {
        Offset(terms(&self.axes, lanes(p)))
    }

    /// An outer point in the local frame.
    #[inline]
    pub fn to_local(&self, p: impl Into<Lanes>) -> Vec3 {
        vector(apply(&self.inverse, p.into().0 - self.wide_origin()))
    }

    /// The frame of a child that stands at `origin` and `rotation` in this one.
    #[inline]
    #[must_use]
    pub fn child(&self, origin: Vec3, rotation: Rotation) -> Self {
        Self::new(self.to_outer(origin), self.rotation.after(rotation))
    }

    /// A local box, as it stands in the outer frame.
    #[inline]
    pub fn carry(&self, local: WideBox) -> OrientedBox {
        OrientedBox { origin: self.wide_origin(), axes: self.axes, local }
    }

    /// The outer bounds of a local point.
    #[inline]
    pub fn carry_point(&self, p: Vec3) -> WideBox {
        let Lanes(outer) = self.offset(p).from(Lanes(self.wide_origin()));
        WideBox { min: outer, max: outer }
    }

    /// The outer bounds of a local box.
    pub fn refit(&self, local: &Aabb) -> Aabb {
        self.carry((*local).into()).bounds().into()
    }
}

/// A rotated point, kept as its three matrix terms because the game adds them one by one.
#[derive(Debug, Clone, Copy)]
pub struct Offset([f32x4; 3]);

impl Offset {
    #[inline]
    pub fn from(&self, origin: Lanes) -> Lanes {
        Lanes(origin.0 + self.0[0] + self.0[1] + self.0[2])
    }
}

/// A box with axes of its own.
#[derive(Debug, Clone, Copy)]
pub struct OrientedBox {
    origin: f32x4,
    axes: [f32x4; 3],
    local: WideBox,
}

impl OrientedBox {
    /// The same box in a frame's local space. `shift` first carries it into that frame's landblock.
    #[inline]
    #[must_use]
    pub fn seen_from(&self, other: &Frame, shift: Vec3) -> Self {
        let [x, y, z] = self.axes;
        Self {
            origin: apply(&other.inverse, self.origin + lanes(shift) - other.wide_origin()),
            axes: [apply(&other.inverse, x), apply(&other.inverse, y), apply(&other.inverse, z)],
            local: self.local,
        }
    }

    /// Summing each term's least and greatest value in the order of [`Frame::to_outer`] gives the
    /// same bits as transforming all eight corners.
    #[inline]
    pub fn bounds(&self) -> WideBox {
        let (low, high) = (terms(&self.axes, self.local.min), terms(&self.axes, self.local.max));
        let mut bounds = WideBox { min: self.origin, max: self.origin };
        for axis in 0..3 {
            bounds.min += low[axis].fast_min(high[axis]);
            bounds.max += low[axis].fast_max(high[axis]);
        }
        bounds
    }

    /// ACE's bounds: the minimum leaves out the box's greatest corner, and the maximum its least.
    pub fn bounds_of_seven_corners(&self) -> WideBox {
        let ends = [terms(&self.axes, self.local.min), terms(&self.axes, self.local.max)];
        let corner =
            |n: usize| self.origin + ends[n & 1][0] + ends[n >> 1 & 1][1] + ends[n >> 2][2];
        (1..7).map(corner).fold(WideBox { min: corner(0), max: corner(7) }, |bounds, corner| {
            bounds.union(&WideBox { min: corner, max: corner })
        })
    }
}
