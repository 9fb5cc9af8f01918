//! Predicates between a sphere and one polygon of a tree.

use crate::behaviour::Behaviour::*;
use crate::geometry::{EPSILON, Edges, Sphere, Vec3};
use crate::rules::Footprint;
use crate::watch::Watcher;
use crate::world::Face;

/// How far below zero a lift onto a polygon may take `walk_interp`.
const LEAST_POLYGON_WALK_INTERP: f32 = -0.5;

/// Both faces count. A sphere that rests exactly on a polygon does not touch it.
#[inline(always)]
pub fn hits_sphere<W: Watcher>(face: &Face, sphere: &Sphere, watcher: &W) -> bool {
    let (height, radius) = (face.plane.distance(sphere.centre), sphere.radius - EPSILON);
    if height.abs() > radius {
        return false;
    }
    let below = sphere.centre - face.plane.normal * height;
    let hits = Edges::meet_disc(
        &face.edges,
        below,
        radius * radius - height * height,
        Footprint::AllEdges,
    );
    if W::BEHAVIOURS && Edges::first_outside(&face.edges, below).is_some() {
        return watcher.when(PolygonRim, hits);
    }
    watcher.when(if height < 0.0 { PolygonBack } else { PolygonFront }, hits)
}

/// The point of the plane straight below or above `centre`.
#[inline]
fn project(face: &Face, centre: Vec3, up: Vec3) -> Option<Vec3> {
    let slope = up.dot(face.plane.normal);
    (slope.abs() >= EPSILON).then(|| centre - up * (face.plane.distance(centre) / slope))
}

/// Whether a disc as wide as the sphere, straight below it, meets the polygon.
#[inline]
pub fn holds_footprint(face: &Face, sphere: &Sphere, up: Vec3, edges: Footprint) -> bool {
    project(face, sphere.centre, up).is_some_and(|point| {
        Edges::meet_disc(&face.edges, point, sphere.radius * sphere.radius, edges)
    })
}

/// The inward normal of the first edge, not the nearest, that the point below `centre` is outside.
pub fn find_crossed_edge(face: &Face, centre: Vec3, up: Vec3) -> Option<Vec3> {
    let inward = Edges::first_outside(&face.edges, project(face, centre, up)?)?;
    Some(inward * (1.0 / inward.length()))
}

/// Backs a sphere along its motion until it is tangent to the plane, if `walk_interp` allows.
#[inline]
pub fn adjust_sphere_to_plane(
    face: &Face,
    sphere: &mut Sphere,
    motion: Vec3,
    walk_interp: &mut f32,
    watcher: &impl Watcher,
) -> bool {
    let (speed, height) = (motion.dot(face.plane.normal), face.plane.distance(sphere.centre));
    if speed.abs() <= EPSILON {
        return false;
    }
    let time = if !watcher.when(PolygonLiftFromBelow, speed > 0.0) {
        height - sphere.radius
    } else {
        -sphere.radius - height
    } / speed;
    let left = spend(*walk_interp, time, LEAST_POLYGON_WALK_INTERP);
    watcher.note(PolygonLiftTooFar, left.is_none());
    let Some(left) = left else { return false };
    sphere.centre -= motion * time;
    *walk_interp = left;
    true
}

/// `walk_interp` after giving back a share of it, unless that gains or goes below `floor`. A
/// result that is not a number is let through, as in the game.
#[inline]
pub fn spend(walk_interp: f32, share: f32, floor: f32) -> Option<f32> {
    let left = (1.0 - share) * walk_interp;
    if left >= walk_interp || left < floor { None } else { Some(left) }
}
