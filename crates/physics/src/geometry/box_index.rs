//! Finding the boxes that overlap a sphere's without testing each.

use ::wide::{f32x8, i16x8};

use super::wide::{f32x4, lanes};
use super::{Aabb, Sphere, Vec3, WideBox};

/// How many slabs each axis is cut into. The first and the last reach to infinity.
const SLABS: usize = 32;
const GROUP: usize = u64::BITS as usize;

/// A list of boxes, indexed by the slabs that they span.
#[derive(Debug)]
pub struct BoxIndex(Box<[Group]>);

/// Up to 64 boxes. Each has one bit for each axis and slab.
#[derive(Debug)]
struct Group {
    slabs: Slabs,
    /// The boxes that start in the slab or before it.
    started: [[u64; SLABS]; 3],
    /// Those that end in the slab or after it.
    unended: [[u64; SLABS]; 3],
    boxes: [WideBox; GROUP],
    /// For each box, those that do not stand for the same thing.
    others: [u64; GROUP],
}

#[derive(Debug)]
struct Slabs {
    origin: f32x4,
    per_metre: f32x4,
}

impl Slabs {
    fn around(boxes: &[Aabb]) -> Self {
        let corners = boxes.iter().flat_map(|one| [one.min, one.max]);
        let Aabb { min, max } = Aabb::around(corners.filter(|corner| corner.is_finite()));
        let width = (max - min).max(Vec3::splat(0.01)) / (SLABS - 3) as f32;
        Self { origin: lanes(min - 1.5 * width), per_metre: lanes(1.0 / width) }
    }

    /// A box's first and last slab on each axis. A greater coordinate never has a lower slab, so
    /// rounding cannot hide an overlap.
    #[inline(always)]
    fn of(&self, bounds: &WideBox) -> [[usize; 3]; 2] {
        let last = f32x4::splat((SLABS - 1) as f32);
        let place = |corner: f32x4| ((corner - self.origin) * self.per_metre).fast_min(last);
        let ([a, b, c, d], [e, f, g, h]) =
            (place(bounds.min).to_array(), place(bounds.max).to_array());
        let slabs = f32x8::from_array([a, b, c, d, e, f, g, h]).fast_trunc_int();
        // The mask changes nothing, but shows the compiler that these are in range.
        let slabs = i16x8::from_i32x8_saturate(slabs).max(i16x8::ZERO) & (SLABS as i16 - 1);
        let [a, b, c, _, e, f, g, _] = slabs.to_array().map(|slab| usize::from(slab as u16));
        [[a, b, c], [e, f, g]]
    }
}

impl Group {
    fn new((boxes, things): (&[Aabb], &[u16])) -> Self {
        let mut group = Self {
            slabs: Slabs::around(boxes),
            started: [[0; SLABS]; 3],
            unended: [[0; SLABS]; 3],
            boxes: [WideBox::default(); GROUP],
            others: [0; GROUP],
        };
        for (bit, &one) in boxes.iter().enumerate() {
            group.boxes[bit] = one.into();
            let is_other = |others, &thing| others << 1 | u64::from(thing != things[bit]);
            group.others[bit] = things.iter().rfold(0, is_other);
            let [first, last] = group.slabs.of(&one.into());
            for axis in 0..3 {
                group.started[axis][first[axis]] |= 1 << bit;
                group.unended[axis][last[axis]] |= 1 << bit;
            }
        }
        for (started, unended) in group.started.iter_mut().zip(&mut group.unended) {
            for slab in 1..SLABS {
                started[slab] |= started[slab - 1];
                unended[SLABS - 1 - slab] |= unended[SLABS - slab];
            }
        }
        group
    }

    /// The boxes that share a slab with this one on every axis.
    #[inline(always)]
    fn near(&self, bounds: &WideBox) -> u64 {
        let [first, last] = self.slabs.of(bounds);
        let along = |axis: usize| self.started[axis][last[axis]] & self.unended[axis][first[axis]];
        along(0) & along(1) & along(2)
    }
}

impl BoxIndex {
    /// `things` says what each box stands for.
    pub fn new(boxes: &[Aabb], things: &[u16]) -> Self {
        Self(boxes.chunks(GROUP).zip(things.chunks(GROUP)).map(Group::new).collect())
    }

    /// The least index, from `from` on, of a box that is near a sphere and passes `test`.
    ///
    /// If it `is_exact`, the boxes tested are all those that overlap the sphere's. Otherwise some
    /// that are a little way off are tested too, and a thing that has failed is not tested again.
    #[inline(always)]
    pub fn first_near(
        &self,
        from: usize,
        sphere: &Sphere,
        is_exact: bool,
        test: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let cube = WideBox::of_sphere(sphere);
        let (mut number, mut wanted) = (from / GROUP, u64::MAX << (from % GROUP));
        loop {
            let group = self.0.get(number)?;
            let mut near = wanted & group.near(&cube);
            while near != 0 {
                let bit = near.trailing_zeros() as usize;
                if (!is_exact || group.boxes[bit].overlaps(&cube)) && test(GROUP * number + bit) {
                    return Some(GROUP * number + bit);
                }
                near &= if is_exact { near - 1 } else { group.others[bit] };
            }
            (number, wanted) = (number + 1, u64::MAX);
        }
    }
}
