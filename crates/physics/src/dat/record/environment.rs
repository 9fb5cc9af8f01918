//! Interiors: EnvCells, and the Environments that hold their shapes.

use super::{
    CellTree, DrawingTree, PhysicsTree, PlacedObject, Polygons, Record, StoredFrame, Vertices,
};
use crate::dat::File;
use crate::dat::reader::{Parsed, Reader, whole};
use crate::id::ObjectId;

/// `0x0D……`
#[derive(Debug, Clone, PartialEq)]
pub struct Environment {
    pub structures: Vec<CellStructure>,
}

/// The shape of a cell, in the cell's frame.
#[derive(Debug, Clone, PartialEq)]
pub struct CellStructure {
    pub vertices: Vertices,
    pub drawn_polygons: Polygons,
    /// The drawn polygons that are portals. An EnvCell's portals need not be in this order.
    pub portal_polygons: Vec<u16>,
    pub cell_tree: CellTree,
    pub physics_polygons: Polygons,
    pub physics_tree: PhysicsTree,
    pub drawing_tree: Option<DrawingTree>,
}

impl Record for Environment {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, |reader| Ok(Self { structures: reader.list(68, CellStructure::read)? }))
    }
}

impl CellStructure {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        let _index = reader.u32()?;
        let (drawn, physics, portals) = (reader.u32()?, reader.u32()?, reader.u32()?);
        let vertices = Vertices::read(reader)?;
        let drawn_polygons = Polygons::read(reader, drawn, &vertices)?;
        let portal_polygons = reader.u16s(portals)?;
        reader.align()?;
        let cell_tree = CellTree::read(reader)?;
        let physics_polygons = Polygons::read(reader, physics, &vertices)?;
        let physics_tree = PhysicsTree::read(reader, physics_polygons.len())?;
        let is_drawn = reader.u32()? != 0;
        let drawing_tree = reader.optional(is_drawn, DrawingTree::read)?;
        reader.align()?;
        Ok(Self {
            vertices,
            drawn_polygons,
            portal_polygons,
            cell_tree,
            physics_polygons,
            physics_tree,
            drawing_tree,
        })
    }
}

/// An indoor cell. Nothing that it names is sure to exist.
#[derive(Debug, Clone, PartialEq)]
pub struct EnvCell {
    pub flags: u32,
    pub surface_count: u8,
    /// The full id of its [`Environment`].
    pub environment: u32,
    /// A position among that Environment's structures.
    pub structure: u16,
    /// In the landblock's frame.
    pub frame: StoredFrame,
    pub portals: Vec<CellPortal>,
    /// Low words, in stored order.
    pub visible_cells: Vec<u16>,
    pub objects: Vec<PlacedObject>,
    /// The house that restricts entry.
    pub restriction: Option<ObjectId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CellPortal {
    /// 0x1 exact match, 0x2 side, 0x4 exit.
    pub flags: u16,
    /// One of the structure's drawn polygons.
    pub polygon: u16,
    /// The low word of the cell beyond.
    pub other_cell: u16,
    /// The index of the matching portal there, or −1.
    pub other_portal: i16,
}

impl CellPortal {
    /// Whether it leads outdoors. Either of two marks says so.
    pub fn is_exit(&self) -> bool {
        self.flags & 0x4 != 0 || self.other_cell == 0xFFFF
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        Ok(Self {
            flags: reader.u16()?,
            polygon: reader.u16()?,
            other_cell: reader.u16()?,
            other_portal: reader.i16()?,
        })
    }
}

impl EnvCell {
    pub fn is_seen_outside(&self) -> bool {
        self.flags & 0x1 != 0
    }
}

impl Record for EnvCell {
    const FILE: File = File::Cell;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, |reader| {
            let (flags, _id_again) = (reader.u32()?, reader.u32()?);
            let (surface_count, portals, visible) = (reader.u8()?, reader.u8()?, reader.u16()?);
            reader.chunks::<2>(surface_count.into())?;
            Ok(Self {
                flags,
                surface_count,
                environment: 0x0D00_0000 + u32::from(reader.u16()?),
                structure: reader.u16()?,
                frame: StoredFrame::read(reader)?,
                portals: reader.items(portals.into(), 8, CellPortal::read)?,
                visible_cells: reader.u16s(visible.into())?,
                objects: reader.when(flags & 0x2 != 0, PlacedObject::read_list)?,
                restriction: reader.optional(flags & 0x8 != 0, Reader::u32)?.map(ObjectId),
            })
        })
    }
}
