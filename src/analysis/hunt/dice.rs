//! Seeded choices, in numbers that are short to read.

use floodmark_physics::geometry::{Rotation, Vec3, vec3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::analysis::geometry::{centre, round_rotation};

pub struct Dice(fastrand::Rng);

impl Dice {
    /// The same for the same seed and number, on whichever thread they are thrown.
    pub fn new(seed: u64, number: u64) -> Self {
        Self(fastrand::Rng::with_seed(xxh3_64_with_seed(&number.to_le_bytes(), seed)))
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.0.u32(..100) < chance
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.u64(..count.max(1) as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// One of some choices, each with its weight.
    pub fn weighted<T: Copy>(&mut self, choices: &[(usize, T)]) -> T {
        let mut left = self.below(choices.iter().map(|choice| choice.0).sum());
        let is_reached =
            |choice: &&(usize, T)| left.checked_sub(choice.0).map(|rest| left = rest).is_none();
        choices.iter().find(is_reached).unwrap_or(&choices[0]).1
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    pub fn within(&mut self, reach: f32) -> f32 {
        self.between(-reach, reach)
    }

    /// Each factor of two is as likely as another.
    pub fn magnitude(&mut self, low: f32, high: f32) -> f32 {
        libm::expf(self.between(libm::logf(low), libm::logf(high)))
    }

    pub fn heading(&mut self) -> f32 {
        self.between(0.0, 360.0)
    }

    pub fn offset(&mut self, reach: f32) -> Vec3 {
        vec3(self.within(reach), self.within(reach), self.within(reach))
    }

    /// Upright, or so many times in a hundred tilted by up to so many degrees.
    pub fn rotation(&mut self, tilted_percent: u32, most_tilt: f32) -> Rotation {
        let mut facing = |pitch: f32| {
            let (heading, pitch) = (self.heading().round(), self.within(pitch).round());
            Rotation::facing(heading.into(), pitch.into())
        };
        let [upright, tilted, turned] = [facing(0.0), facing(most_tilt), facing(0.0)];
        round_rotation(if self.percent(tilted_percent) { tilted.after(turned) } else { upright })
    }

    /// A corner, a point of an edge, or a point inside.
    pub fn point_of(&mut self, polygon: &[Vec3]) -> Vec3 {
        let first = self.below(polygon.len());
        let (corner, next) = (polygon[first], polygon[(first + 1) % polygon.len()]);
        let on_edge = corner.lerp(next, self.between(0.0, 1.0));
        let inside = on_edge.lerp(centre(polygon), self.between(0.0, 1.0));
        self.weighted(&[(2, corner), (4, on_edge), (4, inside)])
    }
}
