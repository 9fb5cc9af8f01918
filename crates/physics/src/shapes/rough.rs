//! Loose bounds that are quick to pose, so that exact posing can wait until it is needed.
//!
//! They hold for an owner whose rotation [is of unit length](crate::geometry::Rotation::is_unit).

use super::CollisionShapes;
use crate::geometry::{Aabb, Frame, Sphere, Vec3, WideBox};
use crate::posed_shape::PosedShape;
use crate::results::Shape;
use crate::world::PartFrame;

/// Metres: more than rounding can move a point, even 100 km from a landblock's corner.
const ROUNDING: f32 = 0.05;
/// The share of a length by which rotations that are only nearly of unit length can change it.
const STRETCH: f32 = 0.0125;

/// Holds a part's box, in its owner's frame or posed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct RoughBox {
    pub centre: Vec3,
    pub radius: f32,
    /// How far it reaches in x and y alone.
    pub level_radius: f32,
}

impl RoughBox {
    pub(super) fn new(part: PartFrame, bounds: &Aabb) -> Self {
        let (frame, exact) = (frame_of(part), bounds.enclosing_sphere());
        let Sphere { centre, radius } = in_owner(&frame, exact);
        let Aabb { min, max } = frame.refit(bounds);
        let level_radius = (max - min).truncate().length() * 0.5 + (radius - exact.radius);
        Self { centre, radius, level_radius: level_radius.min(radius) }
    }

    pub(super) fn is_unbounded(&self) -> bool {
        self.radius.is_infinite()
    }
}

fn frame_of(part: PartFrame) -> Frame {
    Frame::new(part.origin, part.rotation.normalised())
}

/// A sphere of a part's frame, in its owner's, grown by all that posing it exactly could differ.
fn in_owner(part: &Frame, Sphere { centre, radius }: Sphere) -> Sphere {
    let slack = STRETCH * (radius + centre.length()) + 1e-5 * part.origin.abs().element_sum();
    let (centre, radius) = (part.to_outer(centre), radius + slack);
    if (centre.element_sum() + radius).is_finite() {
        Sphere { centre, radius }
    } else {
        Sphere { centre: Vec3::ZERO, radius: f32::INFINITY }
    }
}

/// Holds the [bounds](PosedShape::bounds) of all an owner's shapes, at any pose.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RoughBounds {
    /// Around the shapes' centres and bases, which turn with the owner.
    points: Points,
    /// How far the shapes reach from those, along the world's axes.
    reach: WideBox,
}

#[derive(Debug, Clone, Copy)]
enum Points {
    One(Vec3),
    Within(WideBox),
}

impl RoughBounds {
    pub fn fixed(reach: Aabb) -> Self {
        Self { points: Points::One(Vec3::ZERO), reach: reach.into() }
    }

    pub fn of(collision: &CollisionShapes) -> Self {
        let mut trees = collision.trees.iter();
        let mut each = collision.shapes.iter().filter_map(|shape| {
            let (point, posed) = match *shape {
                Shape::Sphere(sphere) => (sphere.centre, PosedShape::Sphere(sphere)),
                Shape::Cylinder(cylinder) => (cylinder.base, PosedShape::Cylinder(cylinder)),
                Shape::Bsp(part) => {
                    let frame = PartFrame { origin: part.origin, rotation: part.rotation };
                    let sphere = in_owner(&frame_of(frame), trees.next()?.reach(part.scale));
                    (sphere.centre, PosedShape::Sphere(sphere))
                }
            };
            Some((point, WideBox::from(posed.bounds()).shifted(-point)))
        });
        let Some((first, mut reach)) = each.next() else { return Self::fixed(Aabb::NOTHING) };
        let mut within = None;
        for (point, its_reach) in each {
            let pair = WideBox::around(first.into(), point.into(), 0.0);
            within = Some(pair.union(&within.unwrap_or(pair)));
            reach = reach.union(&its_reach);
        }
        let points = within.map_or(Points::One(first), Points::Within);
        Self { points, reach: reach.widened(&Aabb::cube(Vec3::ZERO, ROUNDING).into()) }
    }

    #[inline(always)]
    pub fn at(&self, frame: &Frame) -> WideBox {
        let points = match self.points {
            _ if !frame.rotation().is_unit() => return Aabb::EVERYTHING.into(),
            Points::One(point) => frame.carry_point(point),
            Points::Within(bounds) => frame.carry(bounds).bounds(),
        };
        points.widened(&self.reach)
    }
}
