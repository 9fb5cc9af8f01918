//! The five queries of a physics tree, all in the tree's own space.
//!
//! The order of the descent decides which polygon is reported, so it is the game's: the positive
//! child first, and a leaf's polygons as stored.

use std::ops::ControlFlow::{self, Break, Continue};

use smallvec::SmallVec;

use super::polygon;
use crate::behaviour::Behaviour::*;
use crate::geometry::{EPSILON, Sphere, Vec3, WideSphere};
use crate::rules::Footprint;
use crate::watch::Watcher;
use crate::world::{Face, Layout, NO_NODE, NodeId, Split};

/// The children that wait their turn. A deep tree would overflow the stack if they waited there.
type Waiting<T = NodeId> = SmallVec<[T; 32]>;

/// Offers `visit` each polygon near a sphere, which it may move.
///
/// `may_matter` must pass every polygon that `visit` would act on, which only one that is touched
/// can be. Most queries touch nothing, and the tree's index finds that out sooner than a descent.
#[inline(always)]
fn descend<'t, W: Watcher, B>(
    tree: &'t Layout,
    sphere: &mut Sphere,
    may_matter: impl Fn(&Face, &Sphere) -> bool + Copy,
    visit: impl FnMut(&'t Face, &mut Sphere) -> ControlFlow<B>,
) -> Option<B> {
    let next = move |from, sphere: &Sphere| {
        tree.first_near(from, sphere, !W::UNWATCHED_SHORTCUTS, |face| may_matter(face, sphere))
    };
    let first = if W::SHORTCUTS { next(0, sphere)? } else { 0 };
    if W::UNWATCHED_SHORTCUTS {
        descend_from(tree, sphere, first, next, visit)
    } else {
        descend_from(tree, sphere, 0, |from, _| Some(from), visit)
    }
}

/// Leaves out the faces before `first`, and the nodes that hold no others. `next` gives the first
/// face that matters from some index on.
#[inline(always)]
fn descend_from<'t, B>(
    tree: &'t Layout,
    sphere: &mut Sphere,
    mut first: u32,
    next: impl Fn(u32, &Sphere) -> Option<u32>,
    mut visit: impl FnMut(&'t Face, &mut Sphere) -> ControlFlow<B>,
) -> Option<B> {
    let (mut id, mut waiting) = (Layout::ROOT, Waiting::new());
    loop {
        let (wide, reach) = (WideSphere::from(*sphere), sphere.radius - EPSILON);
        while let Some(&Split { ref bounds_and_plane, positive, negative, middle }) = tree.split(id)
            && let (true, height) = bounds_and_plane.measure(&wide)
        {
            id = if height >= reach {
                positive
            } else if height > -reach && first < middle {
                waiting.push((negative, middle));
                positive
            } else {
                negative
            };
        }
        if let Some(leaf) = tree.leaf(id).filter(|leaf| leaf.bounds.overlaps(sphere)) {
            for face in tree.faces(leaf.faces.start.max(first)..leaf.faces.end) {
                if let Break(found) = visit(face, sphere) {
                    return Some(found);
                }
            }
        }
        let from;
        (id, from) = waiting.pop()?;
        if first < from && id != NO_NODE {
            first = next(from, sphere)?;
        }
    }
}

/// Whether the descent meets a polygon that passes a test, which only one that is touched can.
#[inline(always)]
fn meets<W: Watcher>(
    tree: &Layout,
    mut sphere: Sphere,
    test: impl Fn(&Face, &Sphere) -> bool + Copy,
) -> bool {
    let visit = move |face, at: &mut Sphere| if test(face, at) { Break(()) } else { Continue(()) };
    descend::<W, _>(tree, &mut sphere, test, visit).is_some()
}

pub enum Strike<'t> {
    /// The first polygon that the sphere touches and approaches.
    Struck(&'t Face),
    /// The last one that it touches, when it approaches none.
    Grazed(&'t Face),
}

#[inline]
pub fn sphere_intersects_poly<'t, W: Watcher>(
    tree: &'t Layout,
    mut sphere: Sphere,
    motion: impl Fn() -> Vec3,
    watcher: &W,
) -> Option<Strike<'t>> {
    let hits = |face: &Face, sphere: &Sphere| polygon::hits_sphere(face, sphere, watcher);
    let mut grazed = None;
    let struck = descend::<W, _>(tree, &mut sphere, hits, |face, sphere| {
        if hits(face, sphere) {
            if watcher.either(
                watcher.lean(motion().dot(face.plane.normal)) < 0.0,
                PolygonApproached,
                PolygonLeft,
            ) {
                return Break(face);
            }
            grazed = Some(face);
        }
        Continue(())
    });
    struck.map(Strike::Struck).or(grazed.map(Strike::Grazed))
}

/// What a floor must be like.
#[derive(Clone, Copy)]
pub struct Floors {
    pub up: Vec3,
    pub walkable_allowance: f32,
}

impl Floors {
    #[inline]
    fn admit(self, face: &Face, watcher: &impl Watcher) -> bool {
        let upward = self.up.dot(face.plane.normal);
        let is_floor = upward > self.walkable_allowance;
        if upward > EPSILON { !watcher.when(PolygonTooSteep, !is_floor) } else { is_floor }
    }

    #[inline]
    fn touched(self, face: &Face, sphere: &Sphere, watcher: &impl Watcher) -> bool {
        self.admit(face, watcher) && polygon::hits_sphere(face, sphere, watcher)
    }
}

/// A foot that has come to rest.
pub struct Lift<'t> {
    /// The last floor that lifted it.
    pub face: &'t Face,
    pub foot: Sphere,
    pub walk_interp: f32,
}

/// Lets every floor that the foot touches lift it.
#[inline(always)]
pub fn find_walkable<'t, W: Watcher>(
    tree: &'t Layout,
    mut foot: Sphere,
    motion: impl Fn() -> Vec3,
    floors: Floors,
    mut walk_interp: f32,
    watcher: &W,
) -> Option<Lift<'t>> {
    // The rim is left to the descent, since a floor that is near is nearly always touched.
    let may_lift = |face: &Face, sphere: &Sphere| {
        floors.admit(face, watcher)
            && face.plane.distance(sphere.centre).abs() <= sphere.radius - EPSILON
    };
    let mut last = None;
    descend::<W, ()>(tree, &mut foot, may_lift, |face, sphere| {
        if floors.touched(face, sphere, watcher)
            && (last.is_none() || watcher.when(PolygonSecondFloor, true))
            && polygon::adjust_sphere_to_plane(face, sphere, motion(), &mut walk_interp, watcher)
        {
            last = Some(face);
        }
        Continue(())
    });
    Some(Lift { face: last?, foot, walk_interp })
}

pub fn hits_walkable<W: Watcher>(
    tree: &Layout,
    sphere: Sphere,
    floors: Floors,
    edges: Footprint,
    watcher: &W,
) -> bool {
    let footprint = Sphere { radius: sphere.radius * 0.5, ..sphere };
    meets::<W>(tree, sphere, |face, sphere| {
        floors.touched(face, sphere, watcher)
            && watcher
                .when(TreeGroundBelow, polygon::holds_footprint(face, &footprint, floors.up, edges))
    })
}

/// Whether the sphere touches a polygon or, where that counts, has its centre in a solid leaf.
#[inline(always)]
pub fn sphere_intersects_solid<W: Watcher>(
    tree: &Layout,
    sphere: Sphere,
    centre_counts: bool,
    watcher: &W,
) -> bool {
    (centre_counts && watcher.when(TreeBuried, is_buried::<W>(tree, &sphere)))
        || meets::<W>(tree, sphere, |face, sphere| polygon::hits_sphere(face, sphere, watcher))
}

/// Whether the descent reaches a solid leaf by the children that hold the centre. The leaf's own
/// bounds are not consulted.
#[inline(always)]
fn is_buried<W: Watcher>(tree: &Layout, sphere: &Sphere) -> bool {
    let sphere = WideSphere::from(*sphere);
    let solid_leaf = |culls: bool| {
        let mut id = Layout::ROOT;
        while let Some(split) = tree.split(id) {
            let (overlaps, height) = split.bounds_and_plane.measure(&sphere);
            if culls && !overlaps {
                return false;
            }
            id = if height >= 0.0 { split.positive } else { split.negative };
        }
        tree.leaf(id).is_some_and(|leaf| leaf.is_solid)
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
    pub found: Option<&'t Face>,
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
        while let Some(&Split { ref bounds_and_plane, positive, negative, .. }) = tree.split(id)
            && let (true, height) = bounds_and_plane.measure(&(*sphere).into())
        {
            let (near, far) =
                if height >= 0.0 { (positive, negative) } else { (negative, positive) };
            if height.abs() < self.search_radius - EPSILON {
                waiting.push(far);
            }
            id = near;
        }
        let Some(leaf) = tree.leaf(id) else { return false };
        self.is_buried |= leaf.is_solid && centre_counts;
        let mut near =
            tree.faces(leaf.faces.clone()).iter().filter(|_| leaf.bounds.overlaps(sphere));
        let touched = near.find(|&face| polygon::hits_sphere(face, sphere, watcher));
        self.found = touched.or(self.found);
        touched.is_some() || self.is_buried
    }
}
