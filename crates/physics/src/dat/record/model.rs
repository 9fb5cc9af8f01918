//! Models: GfxObjs, their degrade tables, and the Setups that are assembled from them.

use super::{
    DrawingTree, PhysicsTree, Polygons, Poses, Record, StoredFrame, Vertices, optional_id,
};
use crate::dat::File;
use crate::dat::reader::{Parsed, Reader, whole};
use crate::geometry::{Cylinder, Sphere, Vec3};
use crate::id::{ModelId, MotionTableId};

/// One rigid mesh (`0x01……`).
#[derive(Debug, Clone, PartialEq)]
pub struct GfxObj {
    pub flags: u32,
    pub surfaces: Vec<u32>,
    pub vertices: Vertices,
    pub physics_polygons: Polygons,
    pub physics_tree: Option<PhysicsTree>,
    pub drawn_polygons: Polygons,
    pub drawing_tree: Option<DrawingTree>,
    /// The id of its [`DegradeInfo`].
    pub degrade_table: Option<u32>,
}

impl GfxObj {
    /// The bit of `flags` that says that it has a physics tree.
    pub const HAS_PHYSICS: u32 = 0x1;
}

impl Record for GfxObj {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, |reader| {
            let flags = reader.u32()?;
            let (has_physics, is_drawn) = (flags & Self::HAS_PHYSICS != 0, flags & 0x2 != 0);
            let surface_count = reader.compact_count()?;
            let surfaces = reader.items(surface_count, 4, Reader::u32)?;
            let vertices = Vertices::read(reader)?;
            let polygons = |reader: &mut Reader| {
                let count = reader.compact_count()?;
                Polygons::read(reader, count, &vertices)
            };
            let physics_polygons = reader.when(has_physics, polygons)?;
            let physics_tree = reader.optional(has_physics, |reader| {
                PhysicsTree::read(reader, physics_polygons.len())
            })?;
            let _sort_centre = reader.vector()?;
            Ok(Self {
                drawn_polygons: reader.when(is_drawn, polygons)?,
                drawing_tree: reader.optional(is_drawn, DrawingTree::read)?,
                degrade_table: reader.when(flags & 0x8 != 0, optional_id)?,
                flags,
                surfaces,
                vertices,
                physics_polygons,
                physics_tree,
            })
        })
    }
}

/// A GfxObj's levels of detail, nearest first (`0x11……`). Physics uses the first.
#[derive(Debug, Clone, PartialEq)]
pub struct DegradeInfo {
    pub levels: Vec<DegradeLevel>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DegradeLevel {
    /// 0 draws nothing.
    pub model: ModelId,
    /// 1 is fixed; 2 to 5 turn towards the camera.
    pub mode: u32,
    /// Least, ideal and greatest.
    pub distances: [f32; 3],
}

impl Record for DegradeInfo {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        let level = |reader: &mut Reader| {
            let model = ModelId(reader.u32()?);
            Ok(DegradeLevel { model, mode: reader.u32()?, distances: reader.floats()? })
        };
        whole(id, bytes, |reader| Ok(Self { levels: reader.list(20, level)? }))
    }
}

/// A model of several parts, with its collision primitives (`0x02……`).
#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    pub flags: u32,
    pub parts: Vec<ModelId>,
    /// One for each part, or none at all.
    pub default_scales: Vec<Vec3>,
    pub holding_locations: Vec<Attachment>,
    pub connection_points: Vec<Attachment>,
    /// The key of each of `placements`, in stored order.
    pub placement_keys: Vec<u32>,
    pub placements: Poses,
    pub cylinders: Vec<Cylinder>,
    pub spheres: Vec<Sphere>,
    pub height: f32,
    pub radius: f32,
    pub step_up_height: f32,
    pub step_down_height: f32,
    pub sorting_sphere: Sphere,
    pub selection_sphere: Sphere,
    pub lights: Vec<Light>,
    pub default_animation: Option<u32>,
    pub default_script: Option<u32>,
    pub default_motion_table: Option<MotionTableId>,
    pub default_sound_table: Option<u32>,
    pub default_script_table: Option<u32>,
}

/// A place on a part where another object can be held or joined.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Attachment {
    pub key: u32,
    pub part: i32,
    pub frame: StoredFrame,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light {
    /// `0xAARRGGBB`
    pub colour: u32,
    pub intensity: f32,
    pub falloff: f32,
    pub cone_angle: f32,
}

impl Setup {
    /// The bit of `flags` that claims a part with a physics tree.
    pub const HAS_PHYSICS_BSP: u32 = 0x8;

    /// Each part's frame in a placement. Of a repeated key, the last counts.
    pub fn placement(&self, key: u32) -> Option<&[StoredFrame]> {
        self.placements.get(self.placement_keys.iter().rposition(|&other| other == key)?)
    }

    fn read(reader: &mut Reader) -> Parsed<Self> {
        let flags = reader.u32()?;
        let parts = reader.list(4, |reader| reader.u32().map(ModelId))?;
        let part_count = parts.len() as u32;
        // Parents play no part in posing: every frame is relative to the object.
        reader.when(flags & 0x1 != 0, |reader| reader.chunks::<4>(part_count))?;
        let default_scales =
            reader.when(flags & 0x2 != 0, |reader| reader.items(part_count, 12, Reader::vector))?;
        let holding_locations = reader.list(36, Attachment::read)?;
        let connection_points = reader.list(36, Attachment::read)?;
        let placement_count = reader.u32()?;
        let mut placements = Poses::with_room(reader, part_count, placement_count)?;
        let placement_keys = reader.items(placement_count, 8, |reader| {
            let key = reader.u32()?;
            placements.read_one(reader).map(|()| key)
        })?;
        Ok(Self {
            flags,
            parts,
            default_scales,
            holding_locations,
            connection_points,
            placement_keys,
            placements,
            cylinders: reader.list(20, |reader| {
                let [x, y, z, radius, height] = reader.floats()?;
                Ok(Cylinder { base: Vec3::new(x, y, z), radius, height })
            })?,
            spheres: reader.list(16, Reader::sphere)?,
            height: reader.f32()?,
            radius: reader.f32()?,
            step_up_height: reader.f32()?,
            step_down_height: reader.f32()?,
            sorting_sphere: reader.sphere()?,
            selection_sphere: reader.sphere()?,
            lights: reader.list(48, Light::read)?,
            default_animation: optional_id(reader)?,
            default_script: optional_id(reader)?,
            default_motion_table: optional_id(reader)?.map(MotionTableId),
            default_sound_table: optional_id(reader)?,
            default_script_table: optional_id(reader)?,
        })
    }
}

impl Record for Setup {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, Self::read)
    }
}

impl Attachment {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        Ok(Self { key: reader.u32()?, part: reader.i32()?, frame: StoredFrame::read(reader)? })
    }
}

impl Light {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        let _kind_and_frame = reader.take(4 + StoredFrame::SIZE)?;
        let colour = reader.u32()?;
        let [intensity, falloff, cone_angle] = reader.floats()?;
        Ok(Self { colour, intensity, falloff, cone_angle })
    }
}
