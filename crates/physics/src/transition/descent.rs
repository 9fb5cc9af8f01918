//! The five queries of a physics tree, all in the tree's own space.
//!
//! The order of the descent decides which polygon is reported, so it is the game's: the positive
//! child first, and a leaf's polygons as stored.

use std::ops::ControlFlow::{self, Break, Continue};

use smallvec::SmallVec;

use super::polygon;
use crate::behaviour::Behaviour::*;
use crate::geometry::{EPSILON, Sphere, Vec3};
use crate::rules::Footprint;
use crate::watch::Watcher;
use crate::world::{Face, Kind, Layout, NodeId};

/// The children that wait their turn. A deep tree would overflow the stack if they waited there.
type Waiting = SmallVec<[NodeId; 64]>;

/// Offers `visit` each polygon near a sphere, which it may move.
fn descend<'t, B>(
    tree: &'t Layout,
    sphere: &mut Sphere,
    visit: &mut impl FnMut(Face<'t>, &mut Sphere) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let (mut id, mut waiting) = (Layout::ROOT, Waiting::new());
    loop {
        match tree.node(id).filter(|node| node.bounds.overlaps(sphere)).map(|node| &node.kind) {
            Some(&Kind::Split { plane, positive, negative }) => {
                let (height, reach) = (plane.distance(sphere.centre), sphere.radius - EPSILON);
                id = if height >= reach {
                    positive
                } else if height > -reach && tree.node(positive).is_some() {
                    waiting.push(negative);
                    positive
                } else {
                    negative
                };
                continue;
            }
            Some(Kind::Leaf { faces, .. }) => {
                tree.faces(faces).try_for_each(|face| visit(face, sphere))?;
            }
            None => {}
        }
        let Some(next) = waiting.pop() else { return Continue(()) };
        id = next;
    }
}

#[inline(always)]
fn may_have<W: Watcher>(tree: &Layout, near: &Sphere, test: impl Fn(Face) -> bool) -> bool {
    !W::SHORTCUTS || tree.may_have(near, test)
}

/// Whether the descent meets a polygon that passes a test, which only one that is touched can.
#[inline]
fn meets<W: Watcher>(tree: &Layout, mut sphere: Sphere, test: impl Fn(Face) -> bool) -> bool {
    let mut visit = |face, _: &mut Sphere| if test(face) { Break(()) } else { Continue(()) };
    may_have::<W>(tree, &sphere, &test) && descend(tree, &mut sphere, &mut visit).is_break()
}

pub enum Strike<'t> {
    /// The first polygon that the sphere touches and approaches.
    Struck(Face<'t>),
    /// The last one that it touches, when it approaches none.
    Grazed(Face<'t>),
}

#[inline]
pub fn sphere_intersects_poly<'t, W: Watcher>(
    tree: &'t Layout,
    mut sphere: Sphere,
    motion: impl FnOnce() -> Vec3,
    watcher: &W,
) -> Option<Strike<'t>> {
    if !may_have::<W>(tree, &sphere, |face| polygon::hits_sphere(face, &sphere, watcher)) {
        return None;
    }
    let (motion, mut grazed) = (motion(), None);
    let struck = descend(tree, &mut sphere, &mut |face, sphere| {
        if polygon::hits_sphere(face, sphere, watcher) {
            if watcher.either(
                watcher.lean(motion.dot(face.plane.normal)) < 0.0,
                PolygonApproached,
                PolygonLeft,
            ) {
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
    pub walkable_allowance: f32,
}

impl Floors {
    #[inline]
    fn admit(self, face: Face, watcher: &impl Watcher) -> bool {
        let upward = self.up.dot(face.plane.normal);
        let is_floor = upward > self.walkable_allowance;
        if upward > EPSILON { !watcher.when(PolygonTooSteep, !is_floor) } else { is_floor }
    }

    #[inline]
    fn touched(self, face: Face, sphere: &Sphere, watcher: &impl Watcher) -> bool {
        self.admit(face, watcher) && polygon::hits_sphere(face, sphere, watcher)
    }
}

/// Lets every floor that the sphere touches lift it, and gives the last that did.
#[inline]
pub fn find_walkable<'t, W: Watcher>(
    tree: &'t Layout,
    sphere: &mut Sphere,
    motion: Vec3,
    floors: Floors,
    walk_interp: &mut f32,
    watcher: &W,
) -> Option<Face<'t>> {
    // The rim is left to the descent, since a floor that is near is nearly always touched.
    let may_lift = |face: Face| {
        floors.admit(face, watcher)
            && face.plane.distance(sphere.centre).abs() <= sphere.radius - EPSILON
    };
    if !may_have::<W>(tree, sphere, may_lift) {
        return None;
    }
    let mut last = None;
    let _ = descend::<()>(tree, sphere, &mut |face, sphere| {
        if floors.touched(face, sphere, watcher)
            && (last.is_none() || watcher.when(PolygonSecondFloor, true))
            && polygon::adjust_sphere_to_plane(face, sphere, motion, walk_interp, watcher)
        {
            last = Some(face);
        }
        Continue(())
    });
    last
}

pub fn hits_walkable<W: Watcher>(
    tree: &Layout,
    sphere: Sphere,
    floors: Floors,
    edges: Footprint,
    watcher: &W,
) -> bool {
    let footprint = Sphere { radius: sphere.radius * 0.5, ..sphere };
    meets::<W>(tree, sphere, |face| {
        floors.touched(face, &sphere, watcher)
            && watcher
                .when(TreeGroundBelow, polygon::holds_footprint(face, &footprint, floors.up, edges))
    })
}

/// Whether the sphere touches a polygon or, where that counts, has its centre in a solid leaf.
#[inline]
pub fn sphere_intersects_solid<W: Watcher>(
    tree: &Layout,
    sphere: Sphere,
    centre_counts: bool,
    watcher: &W,
) -> bool {
    (centre_counts && watcher.when(TreeBuried, is_buried::<W>(tree, &sphere)))
        || meets::<W>(tree, sphere, |face| polygon::hits_sphere(face, &sphere, watcher))
}

/// Whether the descent reaches a solid leaf by the children that hold the centre. The leaf's own
/// bounds are not consulted.
#[inline]
fn is_buried<W: Watcher>(tree: &Layout, sphere: &Sphere) -> bool {
    let solid_leaf = |culls: bool| {
        let mut id = Layout::ROOT;
        while let Some(node) = tree.node(id) {
            id = match node.kind {
                Kind::Leaf { is_solid, .. } => return is_solid,
                Kind::Split { .. } if culls && !node.bounds.overlaps(sphere) => break,
                Kind::Split { plane, positive, .. } if plane.distance(sphere.centre) >= 0.0 => {
                    positive
                }
                Kind::Split { negative, .. } => negative,
            };
        }
        false
    };
    // Few paths end in a solid leaf, so only those have their bounds tested.
    (!W::SHORTCUTS || solid_leaf(false)) && solid_leaf(true)
}

/// The state of a search for the polygon to push a sphere out through.
pub struct Penetration<'t, W> {
    pub watcher: &'t W,
    pub tree: &'t Layout,
    /// Replaces the sphere's radius at splitting planes, and nowhere else.
    pub search_radius: f32,
    pub is_buried: bool,
    pub found: Option<Face<'t>>,
}

impl<W: Watcher> Penetration<'_, W> {
    pub fn sphere_intersects_solid_poly(&mut self, sphere: &Sphere, centre_counts: bool) -> bool {
        let mut waiting = Waiting::new();
        let mut answer = self.follow_centre(Layout::ROOT, sphere, centre_counts, &mut waiting);
        while let Some(far) = waiting.pop() {
            if self.found.is_some() {
                // Quirk: a touch on the centre's side answers no unless the centre is buried.
                return !self.watcher.when(PlaceTouchIgnored, !self.is_buried);
            }
            answer = self.follow_centre(far, sphere, false, &mut waiting);
        }
        answer
    }

    /// Descends on the centre's side of each plane. The far sides that are within reach wait.
    fn follow_centre(
        &mut self,
        mut id: NodeId,
        sphere: &Sphere,
        centre_counts: bool,
        waiting: &mut Waiting,
    ) -> bool {
        let Self { tree, watcher, .. } = *self;
        while let Some(node) = tree.node(id) {
            match &node.kind {
                Kind::Leaf { is_solid, faces } => {
                    self.is_buried |= *is_solid && centre_counts;
                    let mut near = tree.faces(faces).filter(|_| node.bounds.overlaps(sphere));
                    let touched = near.find(|&face| polygon::hits_sphere(face, sphere, watcher));
                    self.found = touched.or(self.found);
                    return touched.is_some() || self.is_buried;
                }
                Kind::Split { .. } if !node.bounds.overlaps(sphere) => break,
                &Kind::Split { plane, positive, negative } => {
                    let height = plane.distance(sphere.centre);
                    let (near, far) =
                        if height >= 0.0 { (positive, negative) } else { (negative, positive) };
                    if height.abs() < self.search_radius - EPSILON {
                        waiting.push(far);
                    }
                    id = near;
                }
            }
        }
        false
    }
}
