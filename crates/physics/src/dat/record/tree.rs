//! The three kinds of BSP tree. They can be hundreds of nodes deep, so nothing here recurses.

use std::ops::Range;

use smallvec::SmallVec;

use crate::dat::reader::{Parsed, Reader, since, span};
use crate::geometry::{Plane, Sphere, Vec3};

/// The most levels that a physics tree may have. Real ones stay below 512.
pub const MAX_TREE_DEPTH: usize = 4096;

/// A node's tag, by the game's own name for it. The letters do not tell which children it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tag {
    Leaf,
    Port,
    BPnN,
    BPIN,
    BPnn,
    BPIn,
    BpIN,
    BpnN,
    BpIn,
    BPOL,
    BPFL,
    /// Any other that starts with `B`. The game reads it as a node without children.
    Other,
}

impl Tag {
    #[inline(always)]
    fn read(reader: &mut Reader) -> Parsed<Self> {
        let tag = reader.u32()?;
        Ok(match &tag.to_be_bytes() {
            b"LEAF" => Self::Leaf,
            b"PORT" => Self::Port,
            b"BPnN" => Self::BPnN,
            b"BPIN" => Self::BPIN,
            b"BPnn" => Self::BPnn,
            b"BPIn" => Self::BPIn,
            b"BpIN" => Self::BpIN,
            b"BpnN" => Self::BpnN,
            b"BpIn" => Self::BpIn,
            b"BPOL" => Self::BPOL,
            b"BPFL" => Self::BPFL,
            [b'B', ..] => Self::Other,
            _ => return Err(reader.fault(format!("a tree node has the unknown tag 0x{tag:08X}"))),
        })
    }

    #[inline]
    fn has_positive(self) -> bool {
        matches!(self, Self::Port | Self::BPnN | Self::BPIN | Self::BPnn | Self::BPIn)
    }

    #[inline]
    fn has_negative(self) -> bool {
        matches!(self, Self::Port | Self::BPnN | Self::BPIN | Self::BpIN | Self::BpnN)
    }
}

/// What a walk met, for holding the reader against published figures of the real files.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TreeCounts {
    pub root: Tag,
    /// Zero if the root is a leaf.
    pub root_plane: Plane,
    /// Indexed by `Tag as usize`.
    pub nodes: [u32; 12],
    pub polygon_numbers: u32,
    pub portal_pairs: u32,
    /// The sum of the bit patterns of every plane's `d` and every sphere's radius.
    pub bit_sum: u64,
}

impl TreeCounts {
    const NONE: Self = Self {
        root: Tag::Leaf,
        root_plane: Plane { normal: Vec3::ZERO, d: 0.0 },
        nodes: [0; 12],
        polygon_numbers: 0,
        portal_pairs: 0,
        bit_sum: 0,
    };

    /// Reads what precedes a node's children: its tag, and its plane or leaf number.
    #[inline(always)]
    fn head(&mut self, reader: &mut Reader, is_root: bool) -> Parsed<(Tag, Plane)> {
        let tag = Tag::read(reader)?;
        let plane =
            if tag == Tag::Leaf { reader.u32().map(|_| Plane::default()) } else { reader.plane() }?;
        self.nodes[tag as usize] += 1;
        self.bit_sum += u64::from(plane.d.to_bits());
        if is_root {
            (self.root, self.root_plane) = (tag, plane);
        }
        Ok((tag, plane))
    }

    #[inline]
    fn bounds(&mut self, reader: &mut Reader) -> Parsed<Sphere> {
        let bounds = reader.sphere()?;
        self.bit_sum += u64::from(bounds.radius.to_bits());
        Ok(bounds)
    }
}

/// A node whose subtree is still being read.
#[derive(Clone, Copy)]
struct Open {
    tag: Tag,
    /// Its place in the order of the file.
    index: u32,
    awaits_positive: bool,
    awaits_negative: bool,
}

/// Which child of which node comes next.
#[derive(Clone, Copy)]
struct Slot {
    parent: u32,
    is_positive: bool,
    depth: usize,
}

/// What one kind of tree does with the parts of a node that come before and after its children.
trait Nodes {
    /// The root has no slot.
    fn open(&mut self, reader: &mut Reader, slot: Option<Slot>) -> Parsed<Tag>;
    fn close(&mut self, reader: &mut Reader, tag: Tag, index: u32) -> Parsed<()>;

    fn walk(&mut self, reader: &mut Reader) -> Parsed<()> {
        let mut path = SmallVec::<[Open; 64]>::new();
        let mut slot = None;
        for index in 0.. {
            let tag = self.open(reader, slot)?;
            let (awaits_positive, awaits_negative) = (tag.has_positive(), tag.has_negative());
            let mut node = Open { tag, index, awaits_positive, awaits_negative };
            while !node.awaits_positive && !node.awaits_negative {
                self.close(reader, node.tag, node.index)?;
                let Some(parent) = path.pop() else { return Ok(()) };
                node = parent;
            }
            let is_positive = std::mem::take(&mut node.awaits_positive);
            node.awaits_negative &= is_positive;
            path.push(node);
            slot = Some(Slot { parent: node.index, is_positive, depth: path.len() + 1 });
        }
        Ok(())
    }
}

/// The tree that movers collide with.
#[derive(Debug, Clone, PartialEq)]
pub struct PhysicsTree {
    /// The root first, and every node before its children. At most [`MAX_TREE_DEPTH`] levels.
    pub nodes: Vec<PhysicsNode>,
    /// The leaves' polygon numbers, each inside the list of physics polygons.
    pub polygons: Vec<u16>,
    pub counts: TreeCounts,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PhysicsNode {
    /// Meaningless for a leaf without polygons. Zero for a `PORT` node, which stores none.
    pub bounds: Sphere,
    pub kind: NodeKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum NodeKind {
    /// Children are indices into the tree's nodes. Real trees always have both.
    Split { plane: Plane, positive: Option<u32>, negative: Option<u32> },
    /// `polygons` is a range of the tree's polygon numbers.
    Leaf { solid: bool, polygons: Range<u32> },
}

impl PhysicsTree {
    /// The polygon numbers of a leaf.
    #[inline]
    pub fn leaf_polygons(&self, range: &Range<u32>) -> &[u16] {
        span(&self.polygons, range)
    }

    pub(super) fn read(reader: &mut Reader, polygon_count: usize) -> Parsed<Self> {
        let mut tree = Self {
            nodes: Vec::with_capacity(2 * polygon_count + 1),
            polygons: Vec::with_capacity(polygon_count),
            counts: TreeCounts::NONE,
        };
        tree.walk(reader)?;
        tree.counts.polygon_numbers = tree.polygons.len() as u32;
        match tree.polygons.iter().find(|&&number| usize::from(number) >= polygon_count) {
            Some(number) => Err(reader
                .fault(format!("its physics tree names polygon {number}, which does not exist"))),
            None => Ok(tree),
        }
    }
}

impl Nodes for PhysicsTree {
    #[inline]
    fn open(&mut self, reader: &mut Reader, slot: Option<Slot>) -> Parsed<Tag> {
        let (tag, plane) = self.counts.head(reader, slot.is_none())?;
        if let Some(slot) = slot {
            if slot.depth > MAX_TREE_DEPTH {
                let cause = format!("its physics tree has more than {MAX_TREE_DEPTH} levels");
                return Err(reader.fault(cause));
            }
            let index = self.nodes.len() as u32;
            if let NodeKind::Split { positive, negative, .. } =
                &mut self.nodes[slot.parent as usize].kind
            {
                *(if slot.is_positive { positive } else { negative }) = Some(index);
            }
        }
        self.nodes.push(if tag == Tag::Leaf {
            let solid = reader.u32()? != 0;
            let bounds = self.counts.bounds(reader)?;
            let start = self.polygons.len();
            self.polygons.extend(reader.chunk_list()?.iter().copied().map(u16::from_le_bytes));
            let polygons = since(start, &self.polygons);
            PhysicsNode { bounds, kind: NodeKind::Leaf { solid, polygons } }
        } else {
            let kind = NodeKind::Split { plane, positive: None, negative: None };
            PhysicsNode { bounds: Sphere::default(), kind }
        });
        Ok(tag)
    }

    #[inline]
    fn close(&mut self, reader: &mut Reader, tag: Tag, index: u32) -> Parsed<()> {
        if !matches!(tag, Tag::Leaf | Tag::Port) {
            self.nodes[index as usize].bounds = self.counts.bounds(reader)?;
        }
        Ok(())
    }
}

/// The convex volume of a cell.
#[derive(Debug, Clone, PartialEq)]
pub struct CellTree {
    /// The planes met from the root along positive children, the last node's included.
    pub planes: Vec<Plane>,
    pub counts: TreeCounts,
}

impl CellTree {
    pub(super) fn read(reader: &mut Reader) -> Parsed<Self> {
        let mut tree = Self { planes: Vec::with_capacity(8), counts: TreeCounts::NONE };
        tree.walk(reader)?;
        Ok(tree)
    }
}

impl Nodes for CellTree {
    #[inline]
    fn open(&mut self, reader: &mut Reader, slot: Option<Slot>) -> Parsed<Tag> {
        let (tag, plane) = self.counts.head(reader, slot.is_none())?;
        // The chain of positive children comes first in the file, so its nodes are 0, 1, 2...
        let extends =
            |slot: Slot| slot.is_positive && slot.parent as usize + 1 == self.planes.len();
        if tag != Tag::Leaf && slot.is_none_or(extends) {
            self.planes.push(plane);
        }
        Ok(tag)
    }

    #[inline]
    fn close(&mut self, _: &mut Reader, _: Tag, _: u32) -> Parsed<()> {
        Ok(())
    }
}

/// The little that physics needs of the tree that a model is drawn by.
#[derive(Debug, Clone, PartialEq)]
pub struct DrawingTree {
    /// The root's bounds. A leaf has none.
    pub bounds: Option<Sphere>,
    pub counts: TreeCounts,
}

impl DrawingTree {
    pub(super) fn read(reader: &mut Reader) -> Parsed<Self> {
        let mut tree = Self { bounds: None, counts: TreeCounts::NONE };
        tree.walk(reader)?;
        Ok(tree)
    }
}

impl Nodes for DrawingTree {
    #[inline]
    fn open(&mut self, reader: &mut Reader, slot: Option<Slot>) -> Parsed<Tag> {
        Ok(self.counts.head(reader, slot.is_none())?.0)
    }

    #[inline]
    fn close(&mut self, reader: &mut Reader, tag: Tag, _: u32) -> Parsed<()> {
        if tag != Tag::Leaf {
            // The root closes last, so its bounds are the ones that stay.
            self.bounds = Some(self.counts.bounds(reader)?);
            let polygons = reader.u32()?;
            let pairs = reader.when(tag == Tag::Port, Reader::u32)?;
            reader.chunks::<2>(polygons)?;
            reader.chunks::<4>(pairs)?;
            self.counts.polygon_numbers += polygons;
            self.counts.portal_pairs += pairs;
        }
        Ok(())
    }
}
