//! When two shapes, or the results of two steps, count as the same.

use std::fmt;
use std::str::FromStr;

use floodmark_physics::event::{Contact, Place};
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::results::{Moved, Shape, Unknown};
use serde::Deserialize;

use crate::observation::Misplacement;

/// How far two normals may be apart.
const NORMALS: f32 = 0.002;
/// How far two scales, or the parts of two rotations, may be apart.
const FACTORS: f32 = 0.001;

/// Velocities may be apart by this many times the tolerance, each second.
const VELOCITIES: f32 = 2.0;

/// How many metres apart two lengths may be. With 0, all numbers must be equal.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "f32")]
pub struct Tolerance(f32);

const NO_LENGTH: &str = "give a length in metres, such as 0.001, or 0 to compare exactly";

impl Default for Tolerance {
    fn default() -> Self {
        Self::MILLIMETRE
    }
}

impl TryFrom<f32> for Tolerance {
    type Error = &'static str;

    fn try_from(metres: f32) -> Result<Self, Self::Error> {
        (metres.is_finite() && metres >= 0.0).then_some(Self(metres)).ok_or(NO_LENGTH)
    }
}

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<f32>().map_err(|_| NO_LENGTH)?.try_into()
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Tolerance {
    pub const EXACT: Self = Self(0.0);
    pub const MILLIMETRE: Self = Self(0.001);

    pub fn metres(self) -> f32 {
        self.0
    }

    /// A limit for what is not a length: fixed, unless lengths must be equal too.
    fn unitless(self, limit: f32) -> f32 {
        if self.metres() > 0.0 { limit } else { 0.0 }
    }

    fn same_length(self, a: f32, b: f32) -> bool {
        (a - b).abs() <= self.metres()
    }

    pub fn same_point(self, a: Vec3, b: Vec3) -> bool {
        a.abs_diff_eq(b, self.metres())
    }

    fn same_normal(self, a: Option<Vec3>, b: Option<Vec3>) -> bool {
        a.zip(b).map_or(a == b, |(a, b)| a.abs_diff_eq(b, self.unitless(NORMALS)))
    }

    fn same_factor(self, a: f32, b: f32) -> bool {
        (a - b).abs() <= self.unitless(FACTORS)
    }

    fn same_rotation(self, a: Rotation, b: Rotation) -> bool {
        a.is_near(b, self.unitless(FACTORS))
    }

    pub fn same_misplacement(self, a: Misplacement, b: Misplacement) -> bool {
        self.same_point(a.origin, b.origin)
    }

    fn same_contact(self, a: Contact, b: Contact, mover: Place) -> bool {
        // `d` is measured from the landblock's corner, where the least tilt is worth centimetres,
        // so planes may also agree where the mover stands.
        let point = mover.in_frame_of(a.cell.landblock());
        let agree_here = self.same_length(a.plane.distance(point), b.plane.distance(point));
        (a.cell, a.water) == (b.cell, b.water)
            && self.same_normal(Some(a.plane.normal), Some(b.plane.normal))
            && (self.same_length(a.plane.d, b.plane.d) || (self.metres() > 0.0 && agree_here))
    }

    /// The first field in which two shapes differ, named as observations name it.
    pub fn shape_difference(self, a: &Shape, b: &Shape) -> Option<&'static str> {
        match (a, b) {
            (Shape::Sphere(a), Shape::Sphere(b)) => first_differing([
                ("origin", self.same_point(a.centre, b.centre)),
                ("radius", self.same_length(a.radius, b.radius)),
            ]),
            (Shape::Cylinder(a), Shape::Cylinder(b)) => first_differing([
                ("origin", self.same_point(a.base, b.base)),
                ("radius", self.same_length(a.radius, b.radius)),
                ("height", self.same_length(a.height, b.height)),
            ]),
            (Shape::Bsp(a), Shape::Bsp(b)) => first_differing([
                ("model", a.model == b.model),
                ("origin", self.same_point(a.origin, b.origin)),
                ("rotation", self.same_rotation(a.rotation, b.rotation)),
                ("scale", self.same_factor(a.scale, b.scale)),
                ("radius", self.same_length(a.bounds.radius, b.bounds.radius)),
                ("centre", self.same_point(a.bounds.centre, b.bounds.centre)),
            ]),
            _ => Some("kind"),
        }
    }

    /// The first field in which two results differ, named as observations name it.
    pub fn step_difference(self, a: &Moved, b: &Moved) -> Option<&'static str> {
        if a == b {
            return None;
        }
        let rotations = a.rotation.zip(b.rotation);
        let same_rotation = rotations
            .map_or(a.rotation == b.rotation, |(one, other)| self.same_rotation(one, other));
        let contacts = a.contact.zip(b.contact);
        let same_contact = contacts
            .map_or(a.contact == b.contact, |(one, other)| self.same_contact(one, other, a.place));
        let same_velocity = (a.velocity.zip(b.velocity))
            .map_or(a.velocity == b.velocity, |(one, other)| {
                one.abs_diff_eq(other, VELOCITIES * self.metres())
            });
        // A failed step has none of the later fields, though it is known to have met no surface.
        let failed = !a.ok || !b.ok;
        let lacks = |field| (a.unknown | b.unknown).contains(field);
        first_differing([
            ("ok", lacks(Unknown::OK) || a.ok == b.ok),
            ("cell", lacks(Unknown::CELL) || a.place.cell == b.place.cell),
            ("origin", self.same_point(a.place.origin, b.place.origin)),
            ("rotation", failed || lacks(Unknown::ROTATION) || same_rotation),
            ("velocity", lacks(Unknown::VELOCITY) || same_velocity),
            ("state", lacks(Unknown::STATE) || a.state == b.state),
            ("hit", failed || lacks(Unknown::HIT) || a.hit == b.hit),
            ("contact", failed || lacks(Unknown::CONTACT) || same_contact),
            (
                "sliding",
                failed || lacks(Unknown::SLIDING) || self.same_normal(a.sliding, b.sliding),
            ),
            (
                "collision_normal",
                !(a.ok || b.ok) || self.same_normal(a.collision_normal, b.collision_normal),
            ),
        ])
    }
}

fn first_differing<const N: usize>(fields: [(&'static str, bool); N]) -> Option<&'static str> {
    fields.into_iter().find(|(_, same)| !same).map(|(name, _)| name)
}
