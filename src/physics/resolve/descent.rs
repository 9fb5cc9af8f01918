//! The five queries of a physics tree, all in the tree's own space.
//!
//! The order of the descent decides which polygon is reported, so it is the game's: the positive
//! child first, and a leaf's polygons as stored.

use std::ops::ControlFlow::{self, Break, Continue};

use super::polygon;
use crate::geometry::{EPSILON, Sphere, Vec3};
use crate::world::{Face, Kind, Layout, NodeId};

/// Offers `visit` each polygon near a sphere, which it may move.
#[inline]
fn descend<'t, B>(
    tree: &'t Layout,
    mut id: NodeId,
    sphere: &mut Sphere,
    visit: &mut impl FnMut(Face<'t>, &mut Sphere) -> ControlFlow<B>,
) -> ControlFlow<B> {
    while let Some(node) = tree.node(id).filter(|node| node.bounds.overlaps(sphere)) {
        match &node.kind {
            Kind::Leaf { faces, .. } => {
                return tree.faces(faces).try_for_each(|face| visit(face, sphere));
            }
            &Kind::Split { plane, positive, negative } => {
                let (height, reach) = (plane.distance(sphere.centre), sphere.radius - EPSILON);
                if height >= reach {
                    id = positive;
                    continue;
                }
                if height > -reach && tree.node(positive).is_some() {
                    descend(tree, positive, sphere, visit)?;
                }
                id = negative;
            }
        }
    }
    Continue(())
}

pub enum Strike<'t> {
    /// The first polygon that the sphere touches and approaches.
    Struck(Face<'t>),
    /// The last one that it touches, when it approaches none.
    Grazed(Face<'t>),
}

pub fn first_strike(tree: &Layout, mut sphere: Sphere, motion: Vec3) -> Option<Strike<'_>> {
    let mut grazed = None;
    let struck = descend(tree, Layout::ROOT, &mut sphere, &mut |face, sphere| {
        if polygon::touches(face, sphere) {
            if motion.dot(face.plane.normal) < 0.0 {
                return Break(face);
            }
            grazed = Some(face);
        }
        Continue(())
    });
    struck.break_value().map(Strike::Struck).or(grazed.map(Strike::Grazed))
}

/// What a floor must be like.
#[derive(Clone, Copy)]
pub struct Floors {
    pub up: Vec3,
    pub slope_limit: f32,
}

/// Lets every floor that the sphere touches lift it, and gives the last that did.
pub fn lift<'t>(
    tree: &'t Layout,
    sphere: &mut Sphere,
    motion: Vec3,
    floors: Floors,
    budget: &mut f32,
) -> Option<Face<'t>> {
    let mut last = None;
    let _ = descend::<()>(tree, Layout::ROOT, sphere, &mut |face, sphere| {
        if polygon::is_floor_for(face, sphere, floors.up, floors.slope_limit)
            && polygon::lift(face, sphere, motion, budget)
        {
            last = Some(face);
        }
        Continue(())
    });
    last
}

pub fn has_ground_below(tree: &Layout, mut sphere: Sphere, floors: Floors) -> bool {
    let footprint = Sphere { radius: sphere.radius * 0.5, ..sphere };
    descend(tree, Layout::ROOT, &mut sphere, &mut |face, sphere| {
        let is_ground = polygon::is_floor_for(face, sphere, floors.up, floors.slope_limit)
            && polygon::holds_footprint(face, &footprint, floors.up);
        if is_ground { Break(()) } else { Continue(()) }
    })
    .is_break()
}

/// Whether the sphere touches a polygon or, where that counts, has its centre in a solid leaf.
pub fn overlaps_solid(tree: &Layout, sphere: &Sphere, centre_counts: bool) -> bool {
    overlaps_below(tree, Layout::ROOT, sphere, centre_counts)
}

fn overlaps_below(tree: &Layout, mut id: NodeId, sphere: &Sphere, mut centre_counts: bool) -> bool {
    while let Some(node) = tree.node(id) {
        match &node.kind {
            Kind::Leaf { is_solid, faces } => {
                return (*is_solid && centre_counts)
                    || (node.bounds.overlaps(sphere)
                        && tree.faces(faces).any(|face| polygon::touches(face, sphere)));
            }
            Kind::Split { .. } if !node.bounds.overlaps(sphere) => break,
            &Kind::Split { plane, positive, negative } => {
                let (height, reach) = (plane.distance(sphere.centre), sphere.radius - EPSILON);
                if height >= reach {
                    id = positive;
                    continue;
                }
                if height > -reach {
                    let holds_centre = centre_counts && height >= 0.0;
                    if tree.node(positive).is_some()
                        && overlaps_below(tree, positive, sphere, holds_centre)
                    {
                        return true;
                    }
                    centre_counts &= height < 0.0;
                }
                id = negative;
            }
        }
    }
    false
}

/// The state of a search for the polygon to push a sphere out through.
pub struct Penetration<'t> {
    pub tree: &'t Layout,
    /// Replaces the sphere's radius at splitting planes, and nowhere else.
    pub search_radius: f32,
    pub is_buried: bool,
    pub found: Option<Face<'t>>,
}

impl Penetration<'_> {
    pub fn search(&mut self, id: NodeId, sphere: &Sphere, centre_counts: bool) -> bool {
        let tree = self.tree;
        let Some(node) = tree.node(id) else { return false };
        match &node.kind {
            Kind::Leaf { is_solid, faces } => {
                self.is_buried |= *is_solid && centre_counts;
                let mut near = tree.faces(faces).filter(|_| node.bounds.overlaps(sphere));
                let touched = near.find(|&face| polygon::touches(face, sphere));
                self.found = touched.or(self.found);
                touched.is_some() || self.is_buried
            }
            Kind::Split { .. } if !node.bounds.overlaps(sphere) => false,
            &Kind::Split { plane, positive, negative } => {
                let (height, reach) = (plane.distance(sphere.centre), self.search_radius - EPSILON);
                let (near, far) =
                    if height >= 0.0 { (positive, negative) } else { (negative, positive) };
                let answer = self.search(near, sphere, centre_counts);
                if height.abs() >= reach {
                    answer
                } else if self.found.is_some() {
                    // Quirk: a touch on the centre's side answers no unless the centre is buried.
                    self.is_buried
                } else {
                    self.search(far, sphere, false)
                }
            }
        }
    }
}
