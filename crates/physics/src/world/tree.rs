//! A physics tree, laid out for descending.

use std::ops::Range;
use std::sync::OnceLock;

use crate::dat::{NodeKind, PhysicsTree, Polygons};
use crate::geometry::clipping::{Polygon, within};
use crate::geometry::{Aabb, Boxes, Edges, Plane, Sphere, Vec3};

/// Indexes a tree's nodes. A child that can answer nothing is given one past the end.
pub type NodeId = u32;

const NO_NODE: NodeId = NodeId::MAX;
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
    nodes: Vec<Node>,
    /// The polygons of each leaf in turn.
    faces: Vec<(Plane, Range<u32>)>,
    edges: Vec<Edges>,
    /// Around each of `faces`, unless there are too many to scan.
    extents: Option<Boxes>,
}

#[derive(Debug)]
pub struct Node {
    pub bounds: Sphere,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    Split {
        plane: Plane,
        positive: NodeId,
        negative: NodeId,
    },
    /// It has at least one polygon.
    Leaf {
        is_solid: bool,
        faces: Range<u32>,
    },
}

/// A polygon: one surface, which faces along its plane's normal.
#[derive(Debug, Clone, Copy)]
pub struct Face<'a> {
    pub plane: &'a Plane,
    pub edges: &'a [Edges],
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
        let mut edges = Vec::with_capacity(self.polygons.len());
        let mut lay_out_polygon = |vertices: Vec<Vec3>| {
            let (plane, start) = (Plane::of_polygon(&vertices), edges.len() as u32);
            edges.extend(Edges::of_polygon(&vertices, plane.normal));
            ((plane, start..edges.len() as u32), extent(&vertices, &plane))
        };
        let polygons: Vec<_> = self.polygons().map(&mut lay_out_polygon).collect();
        let (faces, extents): (Vec<_>, Vec<_>) = self
            .stored
            .polygons
            .iter()
            .map(|&number| polygons[usize::from(number)].clone())
            .unzip();
        let extents = (faces.len() <= MOST_SCANNED).then(|| Boxes::new(&extents));

        let stored = &self.stored.nodes;
        let is_empty = |id: u32| matches!(&stored[id as usize].kind, NodeKind::Leaf { polygons, .. } if polygons.is_empty());
        let mut kept = 0;
        let mut renumber = |id| if is_empty(id) { NO_NODE } else { (kept, kept += 1).0 };
        let new_ids: Vec<NodeId> = (0..stored.len() as u32).map(&mut renumber).collect();
        let child = |id: Option<u32>| id.map_or(NO_NODE, |id| new_ids[id as usize]);
        let nodes =
            stored.iter().zip(&new_ids).filter(|(_, id)| **id != NO_NODE).map(|(node, _)| {
                let kind = match node.kind.clone() {
                    NodeKind::Leaf { solid, polygons } => {
                        Kind::Leaf { is_solid: solid, faces: polygons }
                    }
                    NodeKind::Split { plane, positive, negative } => {
                        Kind::Split { plane, positive: child(positive), negative: child(negative) }
                    }
                };
                Node { bounds: node.bounds, kind }
            });
        Layout { nodes: nodes.collect(), faces, edges, extents }
    }
}

impl Layout {
    pub const ROOT: NodeId = 0;

    #[inline]
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id as usize)
    }

    #[inline]
    pub fn is_one_leaf(&self) -> bool {
        matches!(self.nodes[..], [Node { kind: Kind::Leaf { .. }, .. }])
    }

    /// False if none of the polygons near a sphere passes a test. Most queries touch nothing, and
    /// this finds that out sooner than a descent, which then has the last word on the rest.
    #[inline]
    pub fn may_have(&self, near: &Sphere, test: impl Fn(Face) -> bool) -> bool {
        let passes = |index: usize| test(self.face(&self.faces[index]));
        self.extents.as_ref().is_none_or(|extents| extents.any_near(near, passes))
    }

    #[inline]
    pub fn faces(&self, range: &Range<u32>) -> impl Iterator<Item = Face<'_>> + use<'_> {
        self.faces[range.start as usize..range.end as usize].iter().map(|face| self.face(face))
    }

    #[inline]
    fn face<'a>(&'a self, (plane, edges): &'a (Plane, Range<u32>)) -> Face<'a> {
        Face { plane, edges: &self.edges[edges.start as usize..edges.end as usize] }
    }
}

/// The positions of a polygon's vertices.
pub(super) fn corners(numbers: &[u16], vertices: &[Vec3]) -> impl Iterator<Item = Vec3> {
    numbers.iter().map(|&number| vertices[usize::from(number)])
}
