//! A landblock and its neighbours in the retail core, with a human who tries each pose.

use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::event::{ContactState, Move, Place, Position, Start, Traits};
use floodmark_physics::geometry::{Sphere, Vec3, land, unit};
use floodmark_physics::id::{CellId, ModelId, ObjectId};
use floodmark_physics::shapes::PartArray;
use floodmark_physics::transition::is_walkable;
use floodmark_physics::world::{Landblock, Setup, World};
use floodmark_physics::{Moved, Object, Rules, Space};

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
/// The same for a fall, which ends less exactly.
const LANDED: f32 = 0.01;
/// About as far as he falls in his first tick, which must already find the ground.
const FIRST_FALL: f32 = 0.005;
/// More than he slides when he lands on the steepest ground that he can walk on.
const SLIDE: f32 = 0.1;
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

    /// A pose at or near a place on the ground, at which both a placement and a fall leave a human
    /// as he is, on ground that he can walk on.
    pub fn stand(&mut self, near: Place, facing: Vec3) -> Option<Pose> {
        let start = Place { origin: round_vector(near.origin + Vec3::Z * DROP, 2), ..near };
        let mut pose = Pose::new(start, facing);
        for _ in 0..MOST_PLACEMENTS {
            let mut end = self.place(pose)?;
            let is_at = |end: Place, slack| {
                end.cell == pose.cell && end.origin.distance(pose.origin.0) < slack
            };
            if is_at(end, SETTLED) {
                let fall = self.fall(pose.place(), DROP)?;
                end = fall.place;
                if is_at(end, LANDED) {
                    let holds = self.fall(pose.place(), FIRST_FALL)?.contact.is_some()
                        && self.is_in_its_cell(pose.cell, pose.origin.0)
                        && self.goes_on_downhill(&fall);
                    return holds.then_some(pose);
                }
            }
            pose = Pose::new(end, facing);
        }
        None
    }

    /// Where so many equal moves take a human who was placed at a pose, if he ends on the ground.
    /// `target` is in the frame of the pose's landblock.
    pub fn walk(&mut self, from: Pose, target: Vec3, moves: u8) -> Option<Place> {
        let mut at = self.place(from)?;
        let mut is_on_ground = true;
        for done in 1..=moves {
            let target = from.origin.0.lerp(target, f32::from(done) / f32::from(moves));
            let target = Place::new(from.cell, target).in_frame_of(at.cell.landblock());
            let end = self.space.step(&Move::new(HUMAN, target)).ok()?;
            (at, is_on_ground) = (end.place, end.contact.is_some());
        }
        is_on_ground.then_some(at)
    }

    /// Where a human with no contact gets to. A placement can rest him on an edge that he falls past.
    fn fall(&mut self, place: Place, depth: f32) -> Option<Moved> {
        let from = Some(Start { place, rotation: None, footing: ContactState::default() });
        let fall = Move { from, ..Move::new(HUMAN, place.origin - Vec3::Z * depth) };
        self.space.resolve(&fall).ok().filter(|end| end.ok)
    }

    /// One who lands on a slope slides a little, which must not take him off it.
    fn goes_on_downhill(&mut self, landing: &Moved) -> bool {
        let downhill = landing.contact.and_then(|contact| unit(contact.plane.normal.with_z(0.0)));
        downhill.is_none_or(|downhill| {
            let beside = Place { origin: landing.place.origin + downhill * SLIDE, ..landing.place };
            self.fall(beside, 1.5 * SLIDE).is_some_and(|end| end.contact.is_some())
        })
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
