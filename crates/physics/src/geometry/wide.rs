//! Four lanes at a time, for the tests that floods and moves repeat most.
//!
//! Each lane does the scalar operations in the scalar order, so the bits are the same.

pub(super) use wide::f32x4;

use super::{Aabb, Plane, Sphere, Vec3, vec3};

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

    #[inline]
    pub fn is_clear_of(&self, other: &Self) -> bool {
        (self.min.simd_gt(other.max) | self.max.simd_lt(other.min)).any()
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

/// A list of boxes, to be tested four at a time.
#[derive(Debug)]
pub struct Boxes {
    /// The least x, y and z, and the greatest. Spare lanes hold nothing.
    groups: Box<[[[f32x4; 3]; 2]]>,
}

impl Boxes {
    pub fn new(boxes: &[Aabb]) -> Self {
        let group = |boxes: &[Aabb]| {
            let boxes: [_; 4] =
                std::array::from_fn(|lane| *boxes.get(lane).unwrap_or(&Aabb::NOTHING));
            [boxes.map(|one| one.min), boxes.map(|one| one.max)].map(|corners| {
                [0, 1, 2].map(|axis| f32x4::from_array(corners.map(|corner| corner[axis])))
            })
        };
        Self { groups: boxes.chunks(4).map(group).collect() }
    }

    /// Whether `test` passes for the index of any box that overlaps a sphere's.
    #[inline]
    pub fn any_near(&self, sphere: &Sphere, test: impl Fn(usize) -> bool) -> bool {
        let ([x, y, z], radius) = (spread(lanes(sphere.centre)), f32x4::splat(sphere.radius));
        let (low, high) =
            ([x - radius, y - radius, z - radius], [x + radius, y + radius, z + radius]);
        for (group, [min, max]) in self.groups.iter().enumerate() {
            let overlap =
                |axis: usize| min[axis].simd_lt(high[axis]) & low[axis].simd_lt(max[axis]);
            let mut near = (overlap(0) & overlap(1) & overlap(2)).to_bitmask();
            while near != 0 {
                if test(4 * group + near.trailing_zeros() as usize) {
                    return true;
                }
                near &= near - 1;
            }
        }
        false
    }
}

/// A list of planes, to be measured four at a time.
#[derive(Debug)]
pub struct Planes {
    /// The normals' x, y and z, then d. Spare lanes are planes that everything is far inside.
    groups: Box<[[f32x4; 4]]>,
}

/// A length for each of four planes.
#[derive(Clone, Copy)]
pub struct Margins(f32x4);

impl Planes {
    pub fn new(planes: &[Plane]) -> Self {
        let spare = Plane { normal: Vec3::ZERO, d: f32::INFINITY };
        let group = |planes: &[Plane]| {
            f32x4::transpose(std::array::from_fn(|lane| {
                let plane = planes.get(lane).unwrap_or(&spare);
                f32x4::from_array(plane.normal.extend(plane.d).to_array())
            }))
        };
        Self { groups: planes.chunks(4).map(group).collect() }
    }

    /// [`Plane::distance`] plus `padding`.
    #[inline]
    pub fn margins_of_point(&self, point: Vec3, padding: f32) -> impl Iterator<Item = Margins> {
        let ([x, y, z], padding) = (spread(lanes(point)), f32x4::splat(padding));
        self.groups
            .iter()
            .map(move |&[nx, ny, nz, d]| Margins(nx * x + ny * y + nz * z + d + padding))
    }

    /// [`WideBox::farthest_beyond`] plus `padding`.
    #[inline]
    pub fn margins_of_box(&self, bounds: &WideBox, padding: f32) -> impl Iterator<Item = Margins> {
        let (min, max, padding) = (spread(bounds.min), spread(bounds.max), f32x4::splat(padding));
        self.groups.iter().map(move |group| {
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

    pub fn least(self) -> f32 {
        self.0.to_array().into_iter().fold(f32::INFINITY, f32::min)
    }
}
