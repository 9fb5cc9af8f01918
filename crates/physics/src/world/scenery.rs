//! Scenery: the trees and rocks that the game generates from hashes of the terrain's vertices.

use std::num::Wrapping;
use std::sync::Arc;

use super::terrain::terrain_type;
use super::{Landblock, Setup, Static, World, ensure_finite, numbers_of};
use crate::dat::{self, RecordId, Result, SceneObject};
use crate::geometry::land::{self, BLOCK_SIDE, CELL_SIDE};
use crate::geometry::{EPSILON, Frame, Plane, Rotation, Sphere, Vec3, vec3};
use crate::id::StaticKey;

/// What each roll of an object decides.
const APPEARS: u32 = 23399;
const ACROSS: u32 = 45773;
const ALONG: u32 = 72719;
const HEADING: u32 = 63127;
const SCALE: u32 = 32593;

/// A terrain vertex, by its column and row on the whole map.
#[derive(Clone, Copy)]
struct Vertex(Wrapping<u32>, Wrapping<u32>);

impl Vertex {
    fn pick(self) -> u32 {
        let (Self(x, y), n) = (self, Wrapping);
        (y * (n(712_977_289) * x + n(1_813_693_831)) - n(1_109_124_029) * x + n(2_139_937_281)).0
    }

    fn turn(self) -> u32 {
        let (Self(x, y), n) = (self, Wrapping);
        (n(1_813_693_831) * y - x * (n(1_870_387_557) * y + n(1_109_124_029)) - n(402_451_965)).0
    }

    fn roll(self, object: u32, what: u32) -> u32 {
        let (Self(x, y), n) = (self, Wrapping);
        let salt = (n(object) + n(what)) * (n(1_360_117_743) * x * y + n(1_888_038_839));
        (n(1_813_693_831) * y - salt - n(1_109_124_029) * x).0
    }
}

fn fraction(hash: u32) -> f64 {
    f64::from(hash) / (1_u64 << 32) as f64
}

/// One object of the Scene at one vertex.
struct Candidate<'a> {
    vertex: Vertex,
    index: u32,
    object: &'a SceneObject,
}

impl Candidate<'_> {
    fn roll(&self, what: u32) -> f64 {
        fraction(self.vertex.roll(self.index, what))
    }

    fn appears(&self) -> bool {
        !self.object.weenie
            && self.object.model.0 != 0
            && self.roll(APPEARS) < f64::from(self.object.frequency)
    }

    /// From its vertex.
    fn offset(&self) -> Vec3 {
        let displace = |base: f32, by: f32, what| {
            if by > 0.0 { (f64::from(base) + self.roll(what) * f64::from(by)) as f32 } else { base }
        };
        let SceneObject { base, displacement, .. } = self.object;
        let a = displace(base.origin.x, displacement[0], ACROSS);
        let b = displace(base.origin.y, displacement[1], ALONG);
        match self.vertex.turn() >> 30 {
            0 => vec3(a, b, 0.0),
            1 => vec3(-b, a, 0.0),
            2 => vec3(-a, -b, 0.0),
            _ => vec3(b, -a, 0.0),
        }
    }

    /// The game's rotation, and ACE's if the base is tilted.
    fn rotations(&self, ground: &Plane) -> (Rotation, Option<Rotation>) {
        let SceneObject { base, align, max_rotation, .. } = *self.object;
        let uphill = -ground.normal.with_z(0.0);
        let heading = match align {
            true if uphill.length() < EPSILON => 0.0,
            true => (450.0 - libm::atan2(uphill.y.into(), uphill.x.into()).to_degrees()) % 360.0,
            false if max_rotation > 0.0 => self.roll(HEADING) * f64::from(max_rotation),
            false => return (base.rotation, None),
        };
        let up = Frame::new(Vec3::ZERO, base.rotation).up_in_local();
        let about_y = (up.x != 0.0 || up.y != 0.0).then(|| {
            Rotation::facing(heading, 0.0).turned_about(Vec3::Y, libm::atanf(up.x + up.y))
        });
        (Rotation::facing(heading, libm::atan(up.y.into())), about_y)
    }

    fn scale(&self) -> f32 {
        let (least, most) = (f64::from(self.object.min_scale), f64::from(self.object.max_scale));
        let scale =
            if least == most { most } else { least * libm::pow(most / least, self.roll(SCALE)) }
                as f32;
        if scale > 0.0 && scale.is_finite() { scale } else { 1.0 }
    }
}

/// Whether an object, at scale 1, keeps inside its landblock.
fn fits(model: &Setup, frame: &Frame) -> bool {
    let fits = |Sphere { centre, radius }| {
        let centre = frame.to_outer(centre);
        [centre.x, centre.y].into_iter().all(|value| radius <= value && value < BLOCK_SIDE - radius)
    };
    if model.has_bsp_part() || (model.cylinders.is_empty() && !model.spheres.is_empty()) {
        fits(model.sorting_sphere)
    } else {
        model
            .cylinders
            .iter()
            .all(|cylinder| fits(Sphere { centre: cylinder.base, radius: cylinder.radius }))
    }
}

impl World {
    /// Vertices on a border are handled by both landblocks, and each keeps what lands inside it.
    pub(super) fn add_scenery(&self, block: &mut Landblock, region: &dat::Region) -> Result<()> {
        // A landblock uses only a few, and this spares each vertex the shared cache.
        let mut scenes: Vec<(u32, Option<Arc<dat::Scene>>)> = Vec::new();
        for (i, j) in (0..=8).flat_map(|i| (0..=8).map(move |j| (i, j))) {
            let (x, y) = (8 * block.id.x() + i32::from(i), 8 * block.id.y() + i32::from(j));
            let vertex = Vertex(Wrapping(x as u32), Wrapping(y as u32));
            let Some(id) = choose_scene(region, block.terrain.word(i, j), vertex) else { continue };
            let known = scenes.iter().position(|scene| scene.0 == id).unwrap_or(scenes.len());
            if known == scenes.len() {
                block.sources.push(RecordId::portal(id));
                scenes.push((id, self.scene(id)?));
            }
            for (index, object) in
                (0..).zip(scenes[known].1.iter().flat_map(|scene| &scene.objects))
            {
                let candidate = Candidate { vertex, index, object };
                if candidate.appears() {
                    let origin = candidate.offset() + vec3(i.into(), j.into(), 0.0) * CELL_SIDE;
                    self.plant(block, &candidate, origin, StaticKey::Scenery { i, j, index }, id)?;
                }
            }
        }
        Ok(())
    }

    fn plant(
        &self,
        block: &mut Landblock,
        candidate: &Candidate,
        origin: Vec3,
        key: StaticKey,
        scene: u32,
    ) -> Result<()> {
        if ![origin.x, origin.y].iter().all(|value| (0.0..BLOCK_SIDE).contains(value)) {
            return Ok(());
        }
        let (cell, object) = (land::clamp(block.id, origin), candidate.object);
        let is_built_on = || {
            block
                .buildings
                .iter()
                .any(|building| land::cell_within(block.id, building.frame.origin) == Some(cell))
        };
        if block.terrain.is_on_road(cell, origin) || is_built_on() {
            return Ok(());
        }
        let slopes = object.min_slope..=object.max_slope;
        let Some(&ground) =
            block.terrain.under(cell, origin).filter(|ground| slopes.contains(&ground.normal.z))
        else {
            return Ok(());
        };
        let height = -ground.distance(origin.with_z(0.0)) / ground.normal.z;
        let (rotation, tilted_about_y) = candidate.rotations(&ground);
        let frame = Frame::new(origin.with_z(height), rotation);
        let model = self.model_for(block, RecordId::portal(scene), object.model)?;
        if let Some(model) = model.filter(|model| fits(model, &frame)) {
            block.statics.push(Static {
                key,
                model,
                frame,
                scale: candidate.scale(),
                tilted_about_y,
            });
        }
        Ok(())
    }

    fn scene(&self, id: u32) -> Result<Option<Arc<dat::Scene>>> {
        self.scenes.get(id, || {
            let (record, scene) = (RecordId::portal(id), self.archive.get::<dat::Scene>(id)?);
            let used = scene
                .iter()
                .flat_map(|scene| &scene.objects)
                .filter(|object| !object.weenie && object.model.0 != 0);
            ensure_finite(
                record,
                used.flat_map(|object| numbers_of(&object.base).chain([object.max_rotation])),
            )?;
            Ok(self.followed(RecordId::portal(dat::Region::ID), record, scene).map(Arc::new))
        })
    }
}

fn choose_scene(region: &dat::Region, word: u16, vertex: Vertex) -> Option<u32> {
    let scene_type =
        *region.terrain_types.get(terrain_type(word))?.scene_types.get(usize::from(word >> 11))?;
    let scenes = &region.scene_types.get(usize::try_from(scene_type).ok()?)?.scenes;
    scenes.get((scenes.len() as f64 * fraction(vertex.pick())) as usize).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hashes_match_the_published_figures() {
        let vertex = Vertex(Wrapping(1355), Wrapping(1445));
        assert_eq!((vertex.pick(), vertex.turn()), (0x6EE0_0F34, 0x4FC1_5A54));
        assert_eq!(
            [APPEARS, ACROSS, ALONG, HEADING, SCALE].map(|what| vertex.roll(2, what)),
            [0x6920_A634, 0xA9AB_2094, 0xE78A_20B4, 0x3292_7934, 0x3094_C0D4]
        );
        let edge = Vertex(Wrapping(2039), Wrapping(17));
        assert_eq!(
            (edge.pick(), edge.turn(), edge.roll(11, SCALE)),
            (0x4A50_D4BC, 0x5F2E_8EFC, 0xE30D_2B1C)
        );
    }
}
