//! Setups and GfxObjs, as far as physics needs them.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::{BspTree, DefaultState, World, ensure_finite, numbers_of};
use crate::dat::{self, RecordId, Result};
use crate::event::{PartSwap, RESTING};
use crate::geometry::{Aabb, Cylinder, Sphere, Vec3};
use crate::id::{AnimationId, ModelId, MotionTableId};

/// The Setup flag that lets a mover take its end rotation at once.
const FREE_HEADING: u32 = 0x4;

/// Where a part stands in its object.
pub type PartFrame = dat::StoredFrame;

/// Each placement's key and pose, in stored order.
type Placements = Vec<(u32, Vec<PartFrame>)>;

/// A GfxObj.
#[derive(Debug)]
pub struct GfxObj {
    pub id: ModelId,
    /// Around every vertex, whatever uses it.
    pub bounds: Aabb,
    pub tree: Option<Arc<BspTree>>,
    /// The bounds of the drawing tree's root.
    pub drawing_bounds: Option<Sphere>,
    pub first_level: FirstLevel,
    pub faces_camera: bool,
    /// Only an editor draws it.
    pub is_marker: bool,
    pub(super) sources: SmallVec<[RecordId; 3]>,
}

/// What the nearest level of a mesh's degrade table names.
#[derive(Debug)]
pub enum FirstLevel {
    /// The mesh itself, or there is no table.
    Same,
    Other(Arc<GfxObj>),
    Missing,
}

/// A Setup, or a GfxObj used as a Setup of one part.
#[derive(Debug, Default)]
pub struct Setup {
    pub id: ModelId,
    /// `None` where the world lacks the part.
    pub parts: Vec<Option<Arc<GfxObj>>>,
    /// One for each part, or none at all.
    pub default_scales: Vec<Vec3>,
    pub placements: Placements,
    /// The keys of placements that were left out for a frame that is not a number.
    pub damaged_placements: Vec<u32>,
    pub default_animation: Option<AnimationId>,
    /// That animation's first frame.
    pub default_pose: Option<Vec<PartFrame>>,
    pub default_motion_table: Option<MotionTableId>,
    /// That table's default state.
    pub default_state: Option<Arc<DefaultState>>,
    pub cylinders: Vec<Cylinder>,
    pub spheres: Vec<Sphere>,
    pub sorting_sphere: Sphere,
    pub step_up: f32,
    pub step_down: f32,
    pub turns_freely: bool,
    /// The record's own flag for having a physics BSP. Retail goes by the parts instead.
    pub claims_bsp: bool,
    pub has_light: bool,
    pub has_script: bool,
    /// The records read for it, apart from those of its parts and its motion table.
    pub(super) sources: Vec<RecordId>,
}

impl GfxObj {
    /// The mesh that the game's physics reads in its place, if that can be loaded.
    pub fn nearest_level(&self) -> Option<&Self> {
        match &self.first_level {
            FirstLevel::Same => Some(self),
            FirstLevel::Other(gfx_obj) => Some(gfx_obj),
            FirstLevel::Missing => None,
        }
    }
}

impl Setup {
    pub fn placement(&self, key: u32) -> Option<&[PartFrame]> {
        self.placements.iter().rev().find(|placement| placement.0 == key).map(|found| &found.1[..])
    }

    /// Each slot that has a part after the swaps, with that part. The last swap of a slot wins.
    pub fn parts_after<'a>(
        &'a self,
        swaps: &'a [(u32, Arc<GfxObj>)],
    ) -> impl Iterator<Item = (usize, &'a GfxObj)> {
        self.parts.iter().enumerate().filter_map(|(slot, own)| {
            let swapped = swaps.iter().rfind(|swap| swap.0 as usize == slot);
            Some((slot, &**swapped.map(|swap| &swap.1).or(own.as_ref())?))
        })
    }

    /// The trees of its own parts, as the game loads them.
    pub fn trees(&self) -> impl Iterator<Item = &BspTree> {
        self.parts.iter().flatten().filter_map(|part| part.nearest_level()?.tree.as_deref())
    }

    pub fn has_bsp_part(&self) -> bool {
        self.trees().next().is_some()
    }

    fn of_one_part(gfx_obj: Arc<GfxObj>) -> Self {
        let gate = |gfx_obj: &GfxObj| {
            gfx_obj.tree.as_ref().map(|tree| tree.bounds()).or(gfx_obj.drawing_bounds)
        };
        Self {
            id: gfx_obj.id,
            placements: vec![(0, vec![PartFrame::default()])],
            sorting_sphere: gfx_obj.nearest_level().and_then(gate).unwrap_or_default(),
            turns_freely: true,
            claims_bsp: gfx_obj.tree.is_some(),
            parts: vec![Some(gfx_obj)],
            ..Self::default()
        }
    }
}

#[doc(hidden)]
impl World {
    /// A Setup or a GfxObj as an object, if the world has it.
    pub fn model(&self, id: ModelId) -> Result<Option<Arc<Setup>>> {
        self.models.get(id, || {
            let model = if id.is_setup() {
                self.archive.get(id.0)?.map(|setup| self.build_setup(id, setup)).transpose()?
            } else {
                self.gfx_obj(id)?.map(Setup::of_one_part)
            };
            Ok(model.map(Arc::new))
        })
    }

    /// A GfxObj, if the world has it.
    pub fn gfx_obj(&self, id: ModelId) -> Result<Option<Arc<GfxObj>>> {
        self.gfx_obj_at_level(id, true)
    }

    /// Each swap's slot and mesh. A swap to a part that cannot be loaded is ignored.
    pub fn swaps(&self, parts: &[PartSwap]) -> Result<Vec<(u32, Arc<GfxObj>)>> {
        let load =
            |part: &PartSwap| Ok(self.gfx_obj(part.model)?.map(|gfx_obj| (part.index, gfx_obj)));
        parts.iter().filter_map(|part| load(part).transpose()).collect()
    }

    fn gfx_obj_at_level(&self, id: ModelId, follows_table: bool) -> Result<Option<Arc<GfxObj>>> {
        if !id.is_gfx_obj() {
            return Ok(None);
        }
        self.gfx_objs.get((id, follows_table), || {
            let Some(record) = self.archive.get::<dat::GfxObj>(id.0)? else { return Ok(None) };
            let source = RecordId::portal(id.0);
            let positions = record.vertices.positions;
            ensure_finite(source, [positions.iter().sum::<Vec3>().element_sum()])?;
            let mut gfx_obj = GfxObj {
                id,
                bounds: Aabb::around(positions.iter().copied()),
                tree: (record.physics_tree)
                    .map(|tree| Arc::new(BspTree::new(tree, record.physics_polygons, positions))),
                drawing_bounds: record.drawing_tree.and_then(|tree| tree.bounds),
                first_level: FirstLevel::Same,
                faces_camera: false,
                is_marker: false,
                sources: smallvec![source],
            };
            let gate = gfx_obj.tree.as_ref().map(|tree| tree.bounds()).or(gfx_obj.drawing_bounds);
            ensure_finite(source, gate.iter().flat_map(sphere_numbers))?;
            if let Some(table) = record.degrade_table.filter(|_| follows_table) {
                self.follow_degrade_table(&mut gfx_obj, table)?;
            }
            Ok(Some(Arc::new(gfx_obj)))
        })
    }

    fn follow_degrade_table(&self, gfx_obj: &mut GfxObj, id: u32) -> Result<()> {
        gfx_obj.sources.push(RecordId::portal(id));
        let levels = self.archive.get::<dat::DegradeInfo>(id)?.map(|table| table.levels);
        let Some(levels @ [first, ..]) = levels.as_deref() else { return Ok(()) };
        gfx_obj.faces_camera = first.mode != 1;
        gfx_obj.is_marker =
            first.distances[2] == 0.0 && levels.iter().any(|level| level.model.0 == 0);
        if first.model != gfx_obj.id {
            let (table, level) = (RecordId::portal(id), RecordId::portal(first.model.0));
            gfx_obj.sources.push(level);
            let other = self.followed(table, level, self.gfx_obj_at_level(first.model, false)?);
            gfx_obj.first_level = other.map_or(FirstLevel::Missing, FirstLevel::Other);
        }
        Ok(())
    }

    fn build_setup(&self, id: ModelId, setup: dat::Setup) -> Result<Setup> {
        let source = RecordId::portal(id.0);
        ensure_finite(source, setup_numbers(&setup))?;
        let mut sources = vec![source];
        let mut parts = Vec::with_capacity(setup.parts.len());
        for part in &setup.parts {
            let (record, gfx_obj) = (RecordId::portal(part.0), self.gfx_obj(*part)?);
            sources.extend(gfx_obj.is_none().then_some(record));
            parts.push(self.followed(source, record, gfx_obj));
        }
        let (placements, damaged_placements) = self.sound_placements(source, &setup)?;
        let animation =
            setup.default_animation.map(|id| self.follow_to_animation(source, id, &mut sources));
        let default_state = setup.default_motion_table.map(|id| self.default_state(id));
        let model = Setup {
            id,
            parts,
            placements,
            damaged_placements,
            default_animation: setup.default_animation.map(AnimationId),
            default_pose: (animation.transpose()?.flatten())
                .and_then(|animation| Some(animation.poses.get(0)?.to_vec())),
            default_motion_table: setup.default_motion_table,
            default_state: default_state.transpose()?.flatten(),
            default_scales: setup.default_scales,
            cylinders: setup.cylinders,
            spheres: setup.spheres,
            sorting_sphere: setup.sorting_sphere,
            step_up: setup.step_up_height,
            step_down: setup.step_down_height,
            turns_freely: setup.flags & FREE_HEADING != 0,
            claims_bsp: setup.flags & dat::Setup::HAS_PHYSICS_BSP != 0,
            has_light: !setup.lights.is_empty(),
            has_script: setup.default_script.or(setup.default_script_table).is_some(),
            sources,
        };
        ensure_finite(source, model.default_pose.iter().flatten().flat_map(numbers_of))?;
        Ok(model)
    }

    /// The placements whose frames are all numbers, and the keys of the others. One that an
    /// object takes without being told to must be sound.
    fn sound_placements(
        &self,
        source: RecordId,
        setup: &dat::Setup,
    ) -> Result<(Placements, Vec<u32>)> {
        let (mut sound, mut damaged) = (Placements::new(), Vec::new());
        let poses = (0..).map_while(|index| setup.placements.get(index));
        for (&key, pose) in setup.placement_keys.iter().zip(poses) {
            match ensure_finite(source, pose.iter().flat_map(numbers_of)) {
                Ok(()) => sound.push((key, pose.to_vec())),
                Err(error) if key == 0 || key == RESTING => return Err(error),
                Err(_) => {
                    self.note_fault(format!(
                        "placement {key} of {source} is damaged, and is left out"
                    ));
                    damaged.push(key);
                }
            }
        }
        Ok((sound, damaged))
    }
}

fn sphere_numbers(sphere: &Sphere) -> [f32; 4] {
    sphere.centre.extend(sphere.radius).to_array()
}

fn setup_numbers(setup: &dat::Setup) -> impl Iterator<Item = f32> {
    let spheres = setup.spheres.iter().chain([&setup.sorting_sphere]).flat_map(sphere_numbers);
    let cylinders = setup
        .cylinders
        .iter()
        .flat_map(|&Cylinder { base, radius, height }| [base.x, base.y, base.z, radius, height]);
    (spheres.chain(cylinders))
        .chain(setup.default_scales.iter().flat_map(|scale| [scale.x, scale.z]))
        .chain([setup.step_up_height, setup.step_down_height])
}
