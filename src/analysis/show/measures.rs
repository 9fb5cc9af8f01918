//! Points, bounds and poses, rounded as the text and the JSON give them.

use std::fmt::{self, Display, Formatter};

use floodmark_physics::event::Place;
use floodmark_physics::geometry::{Aabb, Plane, Rotation, Vec3};
use floodmark_physics::id::CellId;
use serde::{Serialize, Serializer};

use crate::analysis::geometry::{round, round_rotation, round_vector};
use crate::observation::spelling::{quaternion, vector};
use crate::support::text::{self, Number};

pub fn to_millimetre(metres: f32) -> f32 {
    round(metres, 3)
}

/// In degrees from level.
pub fn slope(plane: &Plane) -> f32 {
    round(libm::acosf(plane.normal.z.clamp(-1.0, 1.0)).to_degrees(), 1)
}

/// In degrees clockwise from north.
pub fn heading(direction: Vec3) -> f32 {
    round(libm::atan2f(direction.x, direction.y).to_degrees().rem_euclid(360.0), 1) % 360.0
}

/// Written to the millimetre.
#[derive(Clone, Copy)]
pub struct Point(pub Vec3);

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        vector(round_vector(self.0, 3)).serialize(serializer)
    }
}

impl Display for Point {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        text::Point(round_vector(self.0, 3)).fmt(f)
    }
}

#[derive(Clone, Copy, Serialize)]
pub struct Bounds {
    pub min: Point,
    pub max: Point,
}

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let Aabb { min, max } = Aabb::around(points);
        Self { min: Point(min), max: Point(max) }
    }

    pub fn ends(&self) -> [Vec3; 2] {
        [self.min.0, self.max.0]
    }

    #[must_use]
    pub fn grown(&self, metres: f32) -> Self {
        Self::around([self.min.0 - metres, self.max.0 + metres])
    }

    pub fn size(&self) -> Vec3 {
        self.max.0 - self.min.0
    }

    pub fn middle(&self) -> Vec3 {
        self.min.0.midpoint(self.max.0)
    }
}

impl Display for Bounds {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}

/// The fields of a `spawn` or a `position`.
#[derive(Clone, Copy, Serialize)]
pub struct Pose {
    pub cell: CellId,
    pub origin: Point,
    pub rotation: [f32; 4],
}

impl Pose {
    /// Upright, and facing along a level direction.
    pub fn new(place: Place, facing: Vec3) -> Self {
        let rotation = round_rotation(Rotation::aimed_along(facing).unwrap_or_default());
        // q and −q are the same rotation.
        let sign = if rotation.w < 0.0 { -1.0 } else { 1.0 };
        Self {
            cell: place.cell,
            origin: Point(round_vector(place.origin, 3)),
            rotation: quaternion(rotation.to_array().map(|part| part * sign).into()),
        }
    }

    pub fn place(&self) -> Place {
        Place::new(self.cell, self.origin.0)
    }
}

/// `[1,2.5,3]`
pub fn array(numbers: &[f32]) -> String {
    let numbers: Vec<_> = numbers.iter().map(|&number| Number(number).to_string()).collect();
    format!("[{}]", numbers.join(","))
}

impl Display for Pose {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (origin, rotation) = (array(&vector(self.origin.0)), array(&self.rotation));
        write!(f, r#""cell":"{}","origin":{origin},"rotation":{rotation}"#, self.cell)
    }
}
