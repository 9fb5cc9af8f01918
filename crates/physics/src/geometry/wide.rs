//! Four lanes at a time, for the tests that floods and moves repeat most.
//!
//! Each lane does the scalar operations in the scalar order, so the bits are the same.

pub(super) use wide::f32x4;

use super::{Aabb, EPSILON, Plane, Sphere, Vec3, land, vec3};
use crate::id::LandblockId;

/// The fourth lane is 0.
#[inline]
pub(super) fn lanes(v: Vec3) -> f32x4 {
    f32x4::from_array([v.x, v.y, v.z, 0.0])
}

#[inline]
pub(super) fn vector(lanes: f32x4) -> Vec3 {
    let [x, y, z, _] = lanes.to_array();
    vec3(x, y, z)
}

/// Each of the first three lanes, in all four.
#[inline]
pub(super) fn spread(v: f32x4) -> [f32x4; 3] {
    let [x, y, z, _] = v.to_array();
    [f32x4::splat(x), f32x4::splat(y), f32x4::splat(z)]
}

/// A point that is quick to move and to transform.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lanes(pub(super) f32x4);

impl From<Vec3> for Lanes {
    #[inline]
    fn from(point: Vec3) -> Self {
        Self(lanes(point))
    }
}

impl std::ops::AddAssign for Lanes {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Lanes {
    #[inline]
    pub fn xyz(self) -> Vec3 {
        vector(self.0)
    }

    /// Whether x and y are the same, and z too unless it is to be ignored.
    #[inline]
    pub fn is_at(self, other: Self, ignores_z: bool) -> bool {
        self.0.simd_ne(other.0).to_bitmask() & if ignores_z { 0b011 } else { 0b111 } == 0
    }
}

/// An [`Aabb`] that is quick to test.
#[derive(Debug, Clone, Copy, Default)]
pub struct WideBox {
    pub(super) min: f32x4,
    pub(super) max: f32x4,
}

impl From<Aabb> for WideBox {
    #[inline]
    fn from(Aabb { min, max }: Aabb) -> Self {
        Self { min: lanes(min), max: lanes(max) }
    }
}

impl From<WideBox> for Aabb {
    #[inline]
    fn from(WideBox { min, max }: WideBox) -> Self {
        Self { min: vector(min), max: vector(max) }
    }
}

impl WideBox {
    /// Holds two points, with `reach` to spare on every side.
    #[inline]
    pub fn around(Lanes(a): Lanes, Lanes(b): Lanes, reach: f32) -> Self {
        let reach = f32x4::splat(reach);
        Self { min: a.fast_min(b) - reach, max: a.fast_max(b) + reach }
    }

    /// Its fourth lanes mean nothing.
    #[inline]
    pub(super) fn of_sphere(&Sphere { centre, radius }: &Sphere) -> Self {
        let centre = f32x4::from_array(centre.extend(radius).to_array());
        let radius = f32x4::splat(centre.to_array()[3]);
        Self { min: centre - radius, max: centre + radius }
    }

    /// Holds every sum of a point of each box.
    #[inline]
    #[must_use]
    pub fn widened(&self, by: &Self) -> Self {
        Self { min: self.min + by.min, max: self.max + by.max }
    }

    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.fast_min(other.min), max: self.max.fast_max(other.max) }
    }

    #[inline]
    #[must_use]
    pub fn shifted(&self, shift: Vec3) -> Self {
        Self { min: self.min + lanes(shift), max: self.max + lanes(shift) }
    }

    /// From the frame of one landblock into another's.
    #[inline(always)]
    #[must_use]
    pub fn carried(&self, of: LandblockId, into: LandblockId) -> Self {
        if of == into {
            return *self;
        }
        std::hint::cold_path();
        self.shifted(land::shift(of, into))
    }

    #[inline]
    pub fn is_clear_of(&self, other: &Self) -> bool {
        (self.min.simd_gt(other.max) | self.max.simd_lt(other.min)).any()
    }

    /// Whether they do more than touch.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.simd_lt(other.max) & other.min.simd_lt(self.max)).to_bitmask() & 0b111 == 0b111
    }

    /// Whether it holds a sphere in x and y.
    #[inline(always)]
    pub fn holds_circle(&self, sphere: &Sphere) -> bool {
        let square = Self::of_sphere(sphere);
        (self.min.simd_lt(square.min) & square.max.simd_lt(self.max)).to_bitmask() & 0b11 == 0b11
    }

    /// The greatest signed distance of any corner. Rounding is monotonic, so summing the larger
    /// of each term gives the same bits as trying all eight.
    #[inline]
    pub fn farthest_beyond(&self, plane: &Plane) -> f32 {
        let normal = lanes(plane.normal);
        let terms = vector((normal * self.min).fast_max(normal * self.max));
        terms.x + terms.y + terms.z + plane.d
    }
}

/// A sphere and a plane, to be measured against another sphere in one go.
#[derive(Debug, Clone, Copy)]
pub struct SphereAndPlane {
    /// The centre, then the radius.
    sphere: f32x4,
    /// The normal, then d.
    plane: f32x4,
}

/// A sphere, ready to be measured against a [`SphereAndPlane`].
#[derive(Clone, Copy)]
pub struct WideSphere {
    /// The centre, then the radius negated.
    for_sphere: f32x4,
    /// The centre, then −1.
    for_plane: f32x4,
}

impl From<Sphere> for WideSphere {
    #[inline(always)]
    fn from(Sphere { centre, radius }: Sphere) -> Self {
        let [for_sphere, for_plane] =
            [-radius, -1.0].map(|last| f32x4::from_array(centre.extend(last).to_array()));
        Self { for_sphere, for_plane }
    }
}

impl SphereAndPlane {
    pub fn new(sphere: Sphere, plane: Plane) -> Self {
        Self {
            sphere: f32x4::from_array(sphere.centre.extend(sphere.radius).to_array()),
            plane: f32x4::from_array(plane.normal.extend(plane.d).to_array()),
        }
    }

    /// [`Sphere::overlaps`], and the [`Plane::distance`] of the other's centre.
    #[inline(always)]
    pub fn measure(&self, other: &WideSphere) -> (bool, f32) {
        let offset = self.sphere - other.for_sphere;
        let (squares, terms) = (offset * offset, self.plane * other.for_plane);
        let (x_and_y, z_and_w) = (squares.interleave_low(terms), squares.interleave_high(terms));
        let upper = |pairs: f32x4| {
            let [_, _, square, term] = pairs.to_array();
            f32x4::from_array([square, term, square, term])
        };
        let [gap, height, ..] = (x_and_y + upper(x_and_y) + z_and_w - upper(z_and_w)).to_array();
        (gap < EPSILON, height)
    }
}

/// The normals' x, y and z, then d.
#[derive(Debug, Clone, Copy)]
pub struct FourPlanes([f32x4; 4]);

/// A list of planes, to be measured four at a time.
#[derive(Debug)]
pub struct Planes {
    /// Spare lanes are planes that everything is far inside.
    groups: Box<[FourPlanes]>,
}

/// A length for each of four planes.
#[derive(Clone, Copy)]
pub struct Margins(f32x4);

impl FourPlanes {
    /// Spare lanes are planes that everything is at `spare` metres from.
    pub fn new(planes: &[Plane], spare: f32) -> Self {
        let spare = Plane { normal: Vec3::ZERO, d: spare };
        Self(f32x4::transpose(std::array::from_fn(|lane| {
            let plane = planes.get(lane).unwrap_or(&spare);
            f32x4::from_array(plane.normal.extend(plane.d).to_array())
        })))
    }

    pub fn plane(&self, lane: usize) -> Plane {
        let [x, y, z, d] = self.0.each_ref().map(|four| four.as_array()[lane]);
        Plane { normal: vec3(x, y, z), d }
    }

    /// [`Plane::distance`] plus `padding`.
    #[inline(always)]
    pub fn margins_of_point(&self, point: Vec3, padding: f32) -> Margins {
        let ([x, y, z], [nx, ny, nz, d]) = (spread(lanes(point)), self.0);
        Margins(nx * x + ny * y + nz * z + d + f32x4::splat(padding))
    }
}

impl Planes {
    pub fn new(planes: &[Plane]) -> Self {
        Self { groups: planes.chunks(4).map(|four| FourPlanes::new(four, f32::INFINITY)).collect() }
    }

    #[inline]
    pub fn margins_of_point(&self, point: Vec3, padding: f32) -> impl Iterator<Item = Margins> {
        self.groups.iter().map(move |four| four.margins_of_point(point, padding))
    }

    /// [`WideBox::farthest_beyond`] plus `padding`.
    #[inline]
    pub fn margins_of_box(&self, bounds: &WideBox, padding: f32) -> impl Iterator<Item = Margins> {
        let (min, max, padding) = (spread(bounds.min), spread(bounds.max), f32x4::splat(padding));
        self.groups.iter().map(move |FourPlanes(group)| {
            let term = |axis: usize| (group[axis] * min[axis]).fast_max(group[axis] * max[axis]);
            Margins(term(0) + term(1) + term(2) + group[3] + padding)
        })
    }
}

impl Margins {
    #[inline]
    pub fn any_below(self, limit: f32) -> bool {
        self.0.simd_lt(f32x4::splat(limit)).any()
    }

    #[inline]
    pub fn all_below(self, limit: f32) -> bool {
        self.0.simd_lt(f32x4::splat(limit)).all()
    }

    pub fn least(self) -> f32 {
        self.0.to_array().into_iter().fold(f32::INFINITY, f32::min)
    }
}
