//! The records that collision needs, as plain data. Frames and numbers are kept as stored.

mod animation;
mod environment;
mod iterations;
mod landblock;
mod mesh;
mod model;
mod motion;
mod region;
mod tree;

pub use self::animation::{Animation, Hook, HookEffect, PhysicsScript, Poses};
pub use self::environment::{CellPortal, CellStructure, EnvCell, Environment};
pub use self::iterations::Iterations;
pub use self::landblock::{Building, BuildingPortal, LandBlock, LandBlockInfo};
pub use self::mesh::{Polygons, Vertices};
pub use self::model::{Attachment, DegradeInfo, DegradeLevel, GfxObj, Light, Setup};
pub use self::motion::{Clip, Link, Motion, MotionTable};
pub use self::region::{Region, RegionCounts, Scene, SceneObject, SceneType, TerrainType};
pub use self::tree::{
    CellTree, DrawingTree, MAX_TREE_DEPTH, NodeKind, PhysicsNode, PhysicsTree, Tag, TreeCounts,
};
use super::reader::{Parsed, Reader, floats, word};
use super::{File, Malformed};
use crate::geometry::{Rotation, Vec3};
use crate::id::ModelId;

/// A type of record that [`Archive::get`](super::Archive::get) can read.
pub trait Record: Sized {
    const FILE: File;

    /// Reads the whole of a record's inflated bytes.
    fn parse(id: u32, bytes: &[u8]) -> Result<Self, Malformed>;
}

/// An origin and a rotation. The rotation is only nearly of unit length.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct StoredFrame {
    pub origin: Vec3,
    pub rotation: Rotation,
}

impl StoredFrame {
    const SIZE: usize = 28;

    #[inline]
    fn decode(bytes: &[u8]) -> Self {
        let [x, y, z, rotation @ ..] = floats::<7>(bytes);
        Self { origin: Vec3::new(x, y, z), rotation: rotation.into() }
    }

    #[inline]
    fn read(reader: &mut Reader) -> Parsed<Self> {
        reader.take(Self::SIZE).map(Self::decode)
    }

    fn read_many(reader: &mut Reader, count: u32, into: &mut Vec<Self>) -> Parsed<()> {
        into.extend(reader.chunks::<{ Self::SIZE }>(count)?.iter().map(|item| Self::decode(item)));
        Ok(())
    }
}

/// A static object, in its landblock's frame.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PlacedObject {
    /// It can be 0.
    pub model: ModelId,
    pub frame: StoredFrame,
}

impl PlacedObject {
    fn read_list(reader: &mut Reader) -> Parsed<Vec<Self>> {
        let decode = |item: &[u8; 32]| Self {
            model: ModelId(word(item, 0)),
            frame: StoredFrame::decode(&item[4..]),
        };
        Ok(reader.chunk_list()?.iter().map(decode).collect())
    }
}

/// An id field in which 0 means "none".
fn optional_id(reader: &mut Reader) -> Parsed<Option<u32>> {
    reader.u32().map(|id| (id != 0).then_some(id))
}

fn word_pair(reader: &mut Reader) -> Parsed<(u32, u32)> {
    Ok((reader.u32()?, reader.u32()?))
}
