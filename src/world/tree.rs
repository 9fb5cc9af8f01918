//! A physics tree, laid out for descending.

use std::ops::Range;
use std::sync::OnceLock;

use crate::dat::{NodeKind, PhysicsTree, Polygons};
use crate::geometry::{Aabb, Plane, Sphere, Vec3, WideBox};

/// Indexes a tree's nodes. A child that can answer nothing is given one past the end.
pub type NodeId = u32;

const NO_NODE: NodeId = NodeId::MAX;
/// Metres: more than rounding adds to a touch, and less than real bounds clear their polygons by.
const ROUNDING: f32 = 0.002;
/// Twice a polygon's area, in square metres.
const LEAST_AREA: f32 = 1e-4;

#[derive(Debug)]
pub struct Tree {
    bounds: Sphere,
    stored: PhysicsTree,
    polygons: Polygons,
    vertices: Vec<Vec3>,
    /// Floods need only `bounds`, so this waits for the first mover that comes near.
    layout: OnceLock<Layout>,
}

#[derive(Debug)]
pub struct Layout {
    nodes: Vec<Node>,
    /// The polygons of each leaf in turn.
    faces: Vec<(Plane, Range<u32>)>,
    edges: Vec<Edge>,
}

#[derive(Debug)]
pub struct Node {
    /// No sphere that is clear of this touches a polygon below the node. Its fourth axis is the z
    /// of their normals, so that a search for floors can pass over walls.
    pub extent: WideBox,
    pub bounds: Sphere,
    /// `bounds` holds every polygon below, so a search for a touch need not test it.
    pub is_enclosed: bool,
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
    /// From the last vertex to the first, then in winding order.
    pub edges: &'a [Edge],
}

#[derive(Debug, Clone, Copy)]
pub struct Edge {
    pub from: Vec3,
    pub along: Vec3,
    /// In the polygon's plane, and as long as the edge.
    pub inward: Vec3,
}

impl Face<'_> {
    /// How far from its vertices' hull a sphere's surface can be and still touch it. That is
    /// without limit if it has so little area that its plane means nothing.
    fn slack(self) -> f32 {
        let first = self.edges.first().map_or(Vec3::ZERO, |edge| edge.from);
        let area: Vec3 = self.edges.iter().map(|edge| (edge.from - first).cross(edge.along)).sum();
        let warp = self
            .edges
            .iter()
            .fold(0.0, |warp, edge| self.plane.distance(edge.from).abs().max(warp));
        if area.length() > LEAST_AREA { ROUNDING + 4.0 * warp } else { f32::INFINITY }
    }

    fn extent(self) -> WideBox {
        let (Aabb { min, max }, slack) =
            (Aabb::around(self.edges.iter().map(|edge| edge.from)), self.slack());
        let up = if slack.is_finite() { self.plane.normal.z } else { 1.0 };
        WideBox::around(min, max, slack).with_fourth_axis(up, up)
    }

    fn is_inside(self, bounds: &Sphere) -> bool {
        let radius = bounds.radius - self.slack();
        self.edges.iter().all(|edge| edge.from.distance(bounds.centre) < radius)
    }
}

impl Tree {
    pub(super) fn new(stored: PhysicsTree, polygons: Polygons, vertices: Vec<Vec3>) -> Self {
        let bounds = stored.nodes.first().map(|root| root.bounds).unwrap_or_default();
        Self { bounds, stored, polygons, vertices, layout: OnceLock::new() }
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

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| self.lay_out())
    }

    fn lay_out(&self) -> Layout {
        let mut edges = Vec::with_capacity(self.polygons.vertices.len());
        let mut lay_out_polygon = |vertices: Vec<Vec3>| {
            let (plane, start) = (Plane::of_polygon(&vertices), edges.len() as u32);
            let before = vertices.last().into_iter().chain(&vertices);
            edges.extend(before.zip(&vertices).map(|(&from, &to)| Edge {
                from,
                along: to - from,
                inward: plane.normal.cross(to - from),
            }));
            (plane, start..edges.len() as u32)
        };
        let polygons: Vec<_> = self.polygons().map(&mut lay_out_polygon).collect();
        let faces =
            self.stored.polygons.iter().map(|&number| polygons[usize::from(number)].clone());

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
                Node { extent: WideBox::default(), bounds: node.bounds, is_enclosed: false, kind }
            });
        let mut layout = Layout { nodes: nodes.collect(), faces: faces.collect(), edges };
        layout.measure();
        layout
    }
}

impl Layout {
    pub const ROOT: NodeId = 0;

    /// Fills in each node's extent. Children come after their parents, and the faces below a node
    /// are one run.
    fn measure(&mut self) {
        let mut runs = vec![0..0; self.nodes.len()];
        for id in (0..self.nodes.len()).rev() {
            let (run, extent) = match &self.nodes[id].kind {
                Kind::Leaf { faces, .. } => {
                    (faces.clone(), self.faces(faces).map(Face::extent).reduce(|a, b| a.union(&b)))
                }
                Kind::Split { positive, negative, .. } => {
                    let children =
                        [*positive, *negative].into_iter().filter(|&child| child != NO_NODE);
                    let run = children
                        .clone()
                        .map(|child| runs[child as usize].clone())
                        .filter(|run| !run.is_empty());
                    (
                        run.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
                            .unwrap_or_default(),
                        children
                            .map(|child| self.nodes[child as usize].extent)
                            .reduce(|a, b| a.union(&b)),
                    )
                }
            };
            let is_enclosed = self.faces(&run).all(|face| face.is_inside(&self.nodes[id].bounds));
            let node = &mut self.nodes[id];
            (node.extent, node.is_enclosed) = (extent.unwrap_or(Aabb::NOTHING.into()), is_enclosed);
            runs[id] = run;
        }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id as usize)
    }

    #[inline]
    pub fn is_one_leaf(&self) -> bool {
        matches!(self.nodes[..], [Node { kind: Kind::Leaf { .. }, .. }])
    }

    #[inline]
    pub fn faces(&self, range: &Range<u32>) -> impl Iterator<Item = Face<'_>> {
        let faces = &self.faces[range.start as usize..range.end as usize];
        faces.iter().map(|(plane, edges)| Face {
            plane,
            edges: &self.edges[edges.start as usize..edges.end as usize],
        })
    }
}

/// The positions of a polygon's vertices.
pub(super) fn corners(numbers: &[u16], vertices: &[Vec3]) -> impl Iterator<Item = Vec3> {
    numbers.iter().map(|&number| vertices[usize::from(number)])
}
