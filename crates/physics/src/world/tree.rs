//! A physics tree, laid out for descending.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::dat::{NodeKind, PhysicsNode, PhysicsTree, Polygons};
use crate::geometry::clipping::{Polygon, within};
use crate::geometry::{Aabb, BoxIndex, EPSILON, Edges, Plane, Sphere, SphereAndPlane, Vec3};

/// Indexes a tree's splits and then its leaves. A child that can answer nothing is past the end.
pub type NodeId = u32;

pub const NO_NODE: NodeId = NodeId::MAX;
/// Metres: far more than rounding can add to a touch.
const ROUNDING: f32 = 0.002;
/// Twice a polygon's area, in square metres.
const LEAST_AREA: f32 = 1e-4;
/// With more polygons than this, descending is quicker than scanning them.
const MOST_SCANNED: usize = 128;

#[derive(Debug)]
pub struct BspTree {
    bounds: Sphere,
    stored: PhysicsTree,
    polygons: Polygons,
    vertices: Vec<Vec3>,
    /// Floods need only `bounds`, so this waits for the first mover that comes near.
    layout: OnceLock<Layout>,
    tight_bounds: OnceLock<Aabb>,
}

#[derive(Debug)]
pub struct Layout {
    splits: Vec<Split>,
    leaves: Vec<Leaf>,
    /// The polygons of each leaf in turn, which is the order of a descent.
    faces: Vec<Face>,
    /// Around each of `faces`, unless there are too many to scan.
    extents: Option<BoxIndex>,
    /// No sphere that is clear of this touches any.
    pub extent: Aabb,
}

#[derive(Debug)]
pub struct Split {
    pub bounds_and_plane: SphereAndPlane,
    pub positive: NodeId,
    pub negative: NodeId,
    /// The index of the first face that comes after those of the positive child.
    pub middle: u32,
}

/// It has at least one polygon.
#[derive(Debug)]
pub struct Leaf {
    pub bounds: Sphere,
    pub is_solid: bool,
    pub faces: Range<u32>,
}

/// A polygon: one surface, which faces along its plane's normal.
#[derive(Debug, Clone)]
pub struct Face {
    pub plane: Plane,
    pub edges: Arc<[Edges]>,
}

/// No sphere that is clear of this touches a polygon. One of so little area that its plane means
/// nothing can be touched from anywhere.
fn extent(vertices: &[Vec3], plane: &Plane) -> Aabb {
    let area: Vec3 =
        vertices.windows(2).map(|pair| (pair[0] - vertices[0]).cross(pair[1] - pair[0])).sum();
    let warp = vertices.iter().fold(0.0, |warp, &vertex| plane.distance(vertex).abs().max(warp));
    let slack = if area.length() > LEAST_AREA { ROUNDING + 4.0 * warp } else { f32::INFINITY };
    let Aabb { min, max } = Aabb::around(vertices.iter().copied());
    Aabb { min: min - slack, max: max + slack }
}

impl BspTree {
    pub(super) fn new(stored: PhysicsTree, polygons: Polygons, vertices: Vec<Vec3>) -> Self {
        let bounds = stored.nodes.first().map(|root| root.bounds).unwrap_or_default();
        Self {
            bounds,
            stored,
            polygons,
            vertices,
            layout: OnceLock::new(),
            tight_bounds: OnceLock::new(),
        }
    }

    /// The root's bounding sphere.
    #[inline]
    pub fn bounds(&self) -> Sphere {
        self.bounds
    }

    /// At a scale, what a mover must touch to get past the root's bounds.
    #[inline]
    pub fn reach(&self, scale: f32) -> Sphere {
        // The game's gate on the root sphere allows EPSILON on a squared length.
        Sphere { radius: self.bounds.radius.abs() + EPSILON.sqrt(), ..self.bounds }.scaled(scale)
    }

    /// The vertices of every physics polygon, whether or not a leaf holds it.
    pub fn polygons(&self) -> impl Iterator<Item = Vec<Vec3>> {
        self.polygons.iter().map(|numbers| corners(numbers, &self.vertices).collect())
    }

    /// The corners of [`Self::polygons`], with repeats.
    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        self.polygons.iter().flat_map(|numbers| corners(numbers, &self.vertices))
    }

    /// Around its polygons.
    pub fn tight_bounds(&self) -> &Aabb {
        self.tight_bounds.get_or_init(|| Aabb::around(self.corners()))
    }

    /// The pieces of a polygon that are in no solid leaf, less `depth` at each cut.
    pub fn not_solid(&self, polygon: Polygon, depth: f32) -> Vec<Polygon> {
        let (mut waiting, mut pieces) = (vec![(Some(Layout::ROOT), polygon)], Vec::new());
        while let Some((id, piece)) = waiting.pop() {
            match id.and_then(|id| self.stored.nodes.get(id as usize)).map(|node| &node.kind) {
                Some(NodeKind::Leaf { solid: true, .. }) => {}
                Some(&NodeKind::Split { plane, positive, negative }) => {
                    let front = within(&piece, &[plane], depth).map(|one| (positive, one));
                    let back =
                        within(&piece, &[plane.flipped()], -depth).map(|one| (negative, one));
                    waiting.extend(front.into_iter().chain(back));
                }
                _ => pieces.push(piece),
            }
        }
        pieces
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| self.lay_out())
    }

    fn lay_out(&self) -> Layout {
        let lay_out_polygon = |vertices: Vec<Vec3>| {
            let plane = Plane::of_polygon(&vertices);
            let edges = Edges::of_polygon(&vertices, plane.normal).collect();
            (Face { plane, edges }, extent(&vertices, &plane))
        };
        let polygons: Vec<_> = self.polygons().map(lay_out_polygon).collect();
        let (faces, extents): (Vec<_>, Vec<_>) = self
            .stored
            .polygons
            .iter()
            .map(|&number| polygons[usize::from(number)].clone())
            .unzip();
        let extent = extents.iter().fold(Aabb::NOTHING, |all, one| all.union(one));
        let extents =
            (faces.len() <= MOST_SCANNED).then(|| BoxIndex::new(&extents, &self.stored.polygons));

        let stored = &self.stored.nodes;
        let is_split = |kind: &NodeKind| matches!(kind, NodeKind::Split { .. });
        let split_count = stored.iter().filter(|node| is_split(&node.kind)).count();
        let (mut splits_before, mut faces_before, mut leaves) = (0, 0, Vec::new());
        let number = |node: &PhysicsNode| match node.kind.clone() {
            NodeKind::Split { .. } => {
                splits_before += 1;
                (splits_before - 1, faces_before)
            }
            NodeKind::Leaf { polygons, .. } if polygons.is_empty() => (NO_NODE, faces_before),
            NodeKind::Leaf { solid, polygons } => {
                let id = (split_count + leaves.len()) as NodeId;
                faces_before = polygons.end;
                leaves.push(Leaf { bounds: node.bounds, is_solid: solid, faces: polygons.clone() });
                (id, polygons.start)
            }
        };
        // Each stored node's id, and the index of its first face.
        let numbered: Vec<(NodeId, u32)> = stored.iter().map(number).collect();
        let child = |id: Option<u32>| id.map_or((NO_NODE, u32::MAX), |id| numbered[id as usize]);
        let splits = stored.iter().filter_map(|node| {
            let NodeKind::Split { plane, positive, negative } = node.kind else { return None };
            let ((positive, _), (negative, middle)) = (child(positive), child(negative));
            let bounds_and_plane = SphereAndPlane::new(node.bounds, plane);
            Some(Split { bounds_and_plane, positive, negative, middle })
        });
        Layout { splits: splits.collect(), leaves, faces, extents, extent }
    }
}

impl Layout {
    pub const ROOT: NodeId = 0;

    #[inline]
    pub fn split(&self, id: NodeId) -> Option<&Split> {
        self.splits.get(id as usize)
    }

    #[inline]
    pub fn leaf(&self, id: NodeId) -> Option<&Leaf> {
        self.leaves.get((id as usize).wrapping_sub(self.splits.len()))
    }

    #[inline]
    pub fn is_one_leaf(&self) -> bool {
        self.splits.is_empty() && !self.leaves.is_empty()
    }

    /// No face from `from` up to the index given is near a sphere and passes a test. `None` if no
    /// later one does either. [`BoxIndex::first_near`] says what `is_exact` means.
    #[inline(always)]
    pub fn first_near(
        &self,
        from: u32,
        sphere: &Sphere,
        is_exact: bool,
        test: impl Fn(&Face) -> bool,
    ) -> Option<u32> {
        let Some(extents) = &self.extents else { return Some(from) };
        let index = extents
            .first_near(from as usize, sphere, is_exact, |index| test(&self.faces[index]))?;
        Some(index as u32)
    }

    #[inline]
    pub fn faces(&self, range: Range<u32>) -> &[Face] {
        self.faces.get(range.start as usize..range.end as usize).unwrap_or_default()
    }
}

/// The positions of a polygon's vertices.
pub(super) fn corners(numbers: &[u16], vertices: &[Vec3]) -> impl Iterator<Item = Vec3> {
    numbers.iter().map(|&number| vertices[usize::from(number)])
}
