//! A landblock and its neighbours in the retail core, with a human who tries each pose.

use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::event::{Move, Place, Position, Traits};
use floodmark_physics::geometry::{Sphere, Vec3, land};
use floodmark_physics::id::{CellId, ModelId, ObjectId};
use floodmark_physics::shapes::PartArray;
use floodmark_physics::transition::is_walkable;
use floodmark_physics::world::{Landblock, Setup, World};
use floodmark_physics::{Object, Rules, Space};

use super::measures::Pose;
use super::subject::if_packed;
use crate::analysis::geometry::{height_of, round_vector};

const HUMAN: ObjectId = ObjectId(0x5000_0001);
pub const HUMAN_RADIUS: f32 = 0.48;
/// How far above his origin a human's foot sphere has its centre, by which the game picks his cell.
pub const FOOT_CENTRE: Vec3 = Vec3::new(0.0, 0.0, 0.475);
/// A search for a pose starts this far above the ground.
const DROP: f32 = 0.05;
/// A pose is kept once a placement moves it by less than this, which rounding alone can do.
const SETTLED: f32 = 0.0008;
const MOST_PLACEMENTS: usize = 4;

pub struct Area {
    pub block: Arc<Landblock>,
    /// The landblock, and those of its neighbours that can be read.
    loaded: Vec<Arc<Landblock>>,
    pub space: Space,
}

/// The game's human, for a world that lacks him.
fn stand_in() -> Setup {
    let mut human = Setup::default();
    let spheres =
        [FOOT_CENTRE, Vec3::Z * 1.35].map(|centre| Sphere { centre, radius: HUMAN_RADIUS });
    (human.spheres, human.step_up, human.step_down) = (spheres.into(), 0.6, 1.5);
    human
}

impl Area {
    pub fn around(world: &World, block: Arc<Landblock>) -> Result<Self> {
        let neighbours = block.id.neighbours().filter_map(|id| world.landblock(id).ok()?);
        let mut loaded: Vec<_> = neighbours.chain([block.clone()]).collect();
        loaded.sort_by_key(|block| block.id);
        let mut space = Space::new(Rules::RETAIL);
        loaded.iter().try_for_each(|block| space.load(block))?;
        let model = if_packed(world.model(ModelId::HUMAN))?.unwrap_or_else(|| stand_in().into());
        let human = Object::new(HUMAN, PartArray::new(model, 1.0, None));
        space.create(world, Object { traits: Traits::CREATURE, ..human }, None)?;
        space.enter_world(HUMAN, None, false)?;
        Ok(Self { block, loaded, space })
    }

    /// The point of the terrain under one of the landblock's frame, in the land cell that has it.
    pub fn terrain_under(&self, point: Vec3) -> Option<Place> {
        let (cell, origin) = land::look_up(self.block.id, point)?;
        let block = self.loaded.iter().find(|block| block.id == cell.landblock())?;
        Some(Place::new(cell, origin.with_z(height_of(block.terrain.under(cell, origin)?, origin))))
    }

    /// A pose at or near a place on the ground, at which a placement leaves a human as he is, on
    /// ground that he can walk on.
    pub fn stand(&mut self, near: Place, facing: Vec3) -> Option<Pose> {
        let start = Place { origin: round_vector(near.origin + Vec3::Z * DROP, 2), ..near };
        let mut pose = Pose::new(start, facing);
        for _ in 0..MOST_PLACEMENTS {
            let end = self.place(pose)?;
            if end.cell == pose.cell && end.origin.distance(pose.origin.0) < SETTLED {
                return self.is_in_its_cell(end.cell, pose.origin.0).then_some(pose);
            }
            pose = Pose::new(end, facing);
        }
        None
    }

    /// Where one move takes a human who was placed at a pose, if he ends on the ground. `target`
    /// is in the frame of the pose's landblock.
    pub fn walk(&mut self, from: Pose, target: Vec3) -> Option<Place> {
        self.place(from)?;
        let end = self.space.resolve(&Move::new(HUMAN, target)).ok()?;
        (end.ok && end.contact.is_some()).then_some(end.place)
    }

    fn place(&mut self, pose: Pose) -> Option<Place> {
        let position = Position::new(HUMAN, pose.place());
        let position = Position { rotation: Some(pose.rotation.into()), search: true, ..position };
        self.space.forget_changes();
        let end = self.space.position(&position).ok()??;
        is_walkable(&end.contact?.plane).then_some(end.place)
    }

    /// The placement search goes by the foot's centre, and never looks from outdoors into a room.
    fn is_in_its_cell(&self, cell: CellId, origin: Vec3) -> bool {
        if cell.is_indoor() {
            let room = self.block.env_cell(cell).filter(|_| !self.block.is_left_over(cell));
            return room.is_some_and(|room| room.contains(origin));
        }
        !self.loaded.iter().filter(|block| !block.buildings.is_empty()).any(|block| {
            let foot = Place::new(cell, origin + FOOT_CENTRE).in_frame_of(block.id);
            block.env_cells().iter().any(|room| room.contains(foot) && !block.is_left_over(room.id))
        })
    }
}
