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
const STRETCH: f32 = 0.02;

/// A sphere of a part's frame, in its owner's, grown by all that posing it exactly could differ.
pub(super) fn in_owner(part: PartFrame, Sphere { centre, radius }: Sphere) -> Sphere {
    let slack = ROUNDING + STRETCH * (radius + centre.length());
    let centre = Frame::new(part.origin, part.rotation.normalised()).to_outer(centre);
    let radius = radius + slack + 1e-5 * part.origin.abs().element_sum();
    if centre.is_finite() && radius.is_finite() {
        Sphere { centre, radius }
    } else {
        Sphere { centre: Vec3::ZERO, radius: f32::INFINITY }
    }
}

/// Holds the [bounds](PosedShape::bounds) of all an owner's shapes, at any pose.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RoughBounds {
    /// Around the shapes' centres and bases, which turn with the owner.
    points: WideBox,
    /// How far the shapes reach from those, along the world's axes.
    reach: WideBox,
}

impl RoughBounds {
    pub fn fixed(reach: Aabb) -> Self {
        Self { points: WideBox::default(), reach: reach.into() }
    }

    pub fn of(collision: &CollisionShapes) -> Self {
        let mut trees = collision.trees.iter();
        let each = collision.shapes.iter().filter_map(|shape| {
            let (point, posed) = match *shape {
                Shape::Sphere(sphere) => (sphere.centre, PosedShape::Sphere(sphere)),
                Shape::Cylinder(cylinder) => (cylinder.base, PosedShape::Cylinder(cylinder)),
                Shape::Bsp(part) => {
                    let frame = PartFrame { origin: part.origin, rotation: part.rotation };
                    let sphere = in_owner(frame, trees.next()?.reach(part.scale));
                    (sphere.centre, PosedShape::Sphere(sphere))
                }
            };
            let reach = WideBox::from(posed.bounds()).shifted(-point);
            Some(Self { points: WideBox::around(point.into(), point.into(), ROUNDING), reach })
        });
        let union = |a: Self, b: Self| Self {
            points: a.points.union(&b.points),
            reach: a.reach.union(&b.reach),
        };
        each.reduce(union).unwrap_or(Self::fixed(Aabb::NOTHING))
    }

    #[inline(always)]
    pub fn at(&self, frame: &Frame) -> WideBox {
        if !frame.rotation().is_unit() {
            return Aabb::EVERYTHING.into();
        }
        frame.carry(self.points).bounds().widened(&self.reach)
    }
}
