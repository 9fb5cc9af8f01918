//! The five queries of a physics tree, all in the tree's own space.
//!
//! The order of the descent decides which polygon is reported, so it is the game's: the positive
//! child first, and a leaf's polygons as stored.

use std::ops::ControlFlow::{self, Break, Continue};

use super::polygon;
use crate::geometry::{EPSILON, Sphere, Vec3, WideBox};
use crate::world::{Face, Kind, Layout, Node, NodeId};

/// A sphere in search of polygons that it touches.
struct Query {
    sphere: Sphere,
    /// Holds the sphere, and on its fourth axis the z of the normals that are of interest.
    extent: WideBox,
}

impl Query {
    #[inline]
    fn new(sphere: Sphere, least_up: f32) -> Self {
        let extent = WideBox::around(sphere.centre, sphere.centre, sphere.radius);
        Self { sphere, extent: extent.with_fourth_axis(least_up, f32::INFINITY) }
    }

    #[inline]
    fn for_any(sphere: Sphere) -> Self {
        Self::new(sphere, f32::NEG_INFINITY)
    }

    /// In a tree that is nearly upright, a floor's normal has a z near its slope limit or above.
    #[inline]
    fn for_floors(sphere: Sphere, Floors { up, slope_limit }: Floors) -> Self {
        if (up.z - 1.0).abs() < 0.01 {
            Self::new(sphere, slope_limit - up.x.abs() - up.y.abs() - 0.02)
        } else {
            Self::for_any(sphere)
        }
    }

    /// The game culls by bounds alone. The extent only spares visits that could find nothing.
    #[inline]
    fn may_touch(&self, node: &Node) -> bool {
        !node.extent.is_clear_of(&self.extent)
            && (node.is_enclosed || node.bounds.overlaps(&self.sphere))
    }
}

/// Offers `visit` each polygon near a sphere, which it may move.
#[inline]
fn descend<'t, B>(
    tree: &'t Layout,
    id: NodeId,
    query: &mut Query,
    visit: &mut impl FnMut(Face<'t>, &mut Query) -> ControlFlow<B>,
) -> ControlFlow<B> {
    match tree.node(id) {
        Some(node) if query.may_touch(node) => descend_into(tree, node, query, visit),
        _ => Continue(()),
    }
}

fn descend_into<'t, B>(
    tree: &'t Layout,
    mut node: &'t Node,
    query: &mut Query,
    visit: &mut impl FnMut(Face<'t>, &mut Query) -> ControlFlow<B>,
) -> ControlFlow<B> {
    loop {
        let next = match &node.kind {
            Kind::Leaf { faces, .. } => {
                return tree.faces(faces).try_for_each(|face| visit(face, query));
            }
            &Kind::Split { plane, positive, negative } => {
                let (height, reach) =
                    (plane.distance(query.sphere.centre), query.sphere.radius - EPSILON);
                if height >= reach {
                    positive
                } else {
                    if height > -reach {
                        descend(tree, positive, query, visit)?;
                    }
                    negative
                }
            }
        };
        match tree.node(next) {
            Some(child) if query.may_touch(child) => node = child,
            _ => return Continue(()),
        }
    }
}

pub enum Strike<'t> {
    /// The first polygon that the sphere touches and approaches.
    Struck(Face<'t>),
    /// The last one that it touches, when it approaches none.
    Grazed(Face<'t>),
}

pub fn first_strike(tree: &Layout, sphere: Sphere, motion: Vec3) -> Option<Strike<'_>> {
    let mut grazed = None;
    let struck = descend(tree, Layout::ROOT, &mut Query::for_any(sphere), &mut |face, query| {
        if polygon::touches(face, &query.sphere) {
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
    let _ = descend::<()>(
        tree,
        Layout::ROOT,
        &mut Query::for_floors(*sphere, floors),
        &mut |face, query| {
            if polygon::is_floor_for(face, sphere, floors.up, floors.slope_limit)
                && polygon::lift(face, sphere, motion, budget)
            {
                (last, *query) = (Some(face), Query::for_floors(*sphere, floors));
            }
            Continue(())
        },
    );
    last
}

pub fn has_ground_below(tree: &Layout, sphere: Sphere, floors: Floors) -> bool {
    let footprint = Sphere { radius: sphere.radius * 0.5, ..sphere };
    descend(tree, Layout::ROOT, &mut Query::for_floors(sphere, floors), &mut |face, _| {
        let is_ground = polygon::is_floor_for(face, &sphere, floors.up, floors.slope_limit)
            && polygon::holds_footprint(face, &footprint, floors.up);
        if is_ground { Break(()) } else { Continue(()) }
    })
    .is_break()
}

/// Whether the sphere touches a polygon or, where that counts, has its centre in a solid leaf.
pub fn overlaps_solid(tree: &Layout, sphere: Sphere, centre_counts: bool) -> bool {
    let mut touch = |face, query: &mut Query| {
        if polygon::touches(face, &query.sphere) { Break(()) } else { Continue(()) }
    };
    (centre_counts && is_buried(tree, &sphere))
        || descend(tree, Layout::ROOT, &mut Query::for_any(sphere), &mut touch).is_break()
}

/// Whether the descent reaches a solid leaf by the children that hold the centre. The leaf's own
/// bounds are not consulted.
#[inline]
fn is_buried(tree: &Layout, sphere: &Sphere) -> bool {
    let mut id = Layout::ROOT;
    while let Some(node) = tree.node(id) {
        id = match node.kind {
            Kind::Leaf { is_solid, .. } => return is_solid,
            Kind::Split { .. } if !node.bounds.overlaps(sphere) => break,
            Kind::Split { plane, positive, .. } if plane.distance(sphere.centre) >= 0.0 => positive,
            Kind::Split { negative, .. } => negative,
        };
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
