//! The landblocks that cases are made in, and what there is to aim at in each.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::dat::File;
use floodmark_physics::event::Place;
use floodmark_physics::geometry::{Aabb, Plane, Vec3, land, vec3};
use floodmark_physics::id::{CellId, LandblockId, ObjectId};
use floodmark_physics::world::{Landblock, World};
use floodmark_physics::{Rules, Space};
use rayon::prelude::*;

use super::dice::Dice;
use crate::analysis::geometry::{Polygon, centre, height_of, height_on, outlines, posed};

/// A larger world is sampled.
const MOST_SITES: usize = 48;
/// In metres: a case loads the landblocks that are this near to what it aims at.
const NEAR: f32 = 10.0;
/// A polygon whose normal's z is above this is something to stand on.
const FLOOR: f32 = 0.3;
/// Terrain whose normal's z is below this is near or past the steepest that can be walked.
const STEEP: f32 = 0.72;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Ground,
    Hillside,
    Water,
    CellBorder,
    Seam,
    Static,
    Shell,
    Floor,
    Ramp,
    Wall,
    Portal,
    Exit,
    House,
}

impl Kind {
    pub fn words(self) -> &'static str {
        match self {
            Self::Ground => "open ground",
            Self::Hillside => "a steep hillside",
            Self::Water => "water",
            Self::CellBorder => "a land cell's border",
            Self::Seam => "a landblock's border",
            Self::Static => "a static",
            Self::Shell => "a building",
            Self::Floor => "a floor",
            Self::Ramp => "a ramp",
            Self::Wall => "a wall",
            Self::Portal => "a portal",
            Self::Exit => "a doorway",
            Self::House => "a restricted cell",
        }
    }
}

/// Something to aim at, in its landblock's frame.
pub struct Feature {
    pub outline: Polygon,
    /// The room that it belongs to.
    pub room: Option<CellId>,
    pub house: Option<ObjectId>,
}

pub struct Site {
    pub block: Arc<Landblock>,
    /// Itself, and those of its neighbours that can be loaded.
    around: Vec<Arc<Landblock>>,
    pub features: BTreeMap<Kind, Vec<Feature>>,
    rooms: Vec<Room>,
}

struct Room {
    id: CellId,
    bounds: Aabb,
    floors: Vec<Polygon>,
}

/// The sites of a world, and why other landblocks could not be read.
pub fn survey(world: &World, seed: u64) -> Result<(Vec<Site>, Vec<String>)> {
    let mut ids = world.landblock_ids()?;
    if ids.len() > MOST_SITES {
        // Most of the game's landblocks are bare, so those with buildings or rooms are favoured.
        let records = world.archive().ids(File::Cell, 0..=u32::MAX)?.into_iter().map(CellId);
        let rooms = records.filter(|id| id.low() == CellId::FIRST_INDOOR);
        let furnished: Vec<_> = rooms.map(CellId::landblock).collect();
        let mut dice = Dice::new(seed, u64::MAX);
        let pick = |number| {
            dice.pick(if number % 3 == 0 || furnished.is_empty() { &ids } else { &furnished })
                .copied()
        };
        ids = (0..MOST_SITES).filter_map(pick).collect::<BTreeSet<_>>().into_iter().collect();
    }
    let (mut sites, mut errors) = (Vec::new(), Vec::new());
    for (id, site) in ids.par_iter().map(|&id| (id, Site::of(world, id))).collect::<Vec<_>>() {
        match site {
            Ok(site) => sites.extend(site),
            Err(error) => errors.push(format!("left out landblock {id}: {error:#}")),
        }
    }
    Ok((sites, errors))
}

impl Site {
    fn of(world: &World, id: LandblockId) -> Result<Option<Self>> {
        let Some(block) = world.landblock(id)? else { return Ok(None) };
        let around =
            id.neighbours().chain([id]).filter_map(|id| world.landblock(id).ok()?).collect();
        let mut site = Self { block, around, features: BTreeMap::new(), rooms: Vec::new() };
        site.add_rooms();
        site.add_objects()?;
        let is_dungeon = !site.rooms.is_empty() && site.block.buildings.is_empty();
        if !is_dungeon {
            site.add_land();
        }
        Ok(Some(site))
    }

    fn add(&mut self, kind: Kind, outline: Polygon, room: Option<CellId>, house: Option<ObjectId>) {
        if outline.len() >= 2 && outline.iter().all(|corner| corner.is_finite()) {
            self.features.entry(kind).or_default().push(Feature { outline, room, house });
        }
    }

    fn add_rooms(&mut self) {
        let block = self.block.clone();
        for room in block.env_cells().iter().filter(|room| !block.is_left_over(room.id)) {
            let (id, house) = (Some(room.id), room.restriction);
            let mut floors = Vec::new();
            for polygon in posed(room.tree(), &room.frame, 1.0) {
                let upward = Plane::of_polygon(&polygon).normal.z;
                floors.extend((upward > FLOOR).then(|| polygon.clone()));
                let kind = match upward {
                    0.999.. => Kind::Floor,
                    0.01.. => Kind::Ramp,
                    _ => Kind::Wall,
                };
                self.add(kind, polygon, id, None);
            }
            let pose = |face: Polygon| {
                face.into_iter().map(|corner| room.frame.to_outer(corner)).collect()
            };
            let faces: Vec<Polygon> = room.faces().map(pose).collect();
            for portal in &room.portals {
                let kind = if portal.leads_to.is_some() { Kind::Portal } else { Kind::Exit };
                let face = faces.get(portal.face).cloned().unwrap_or_default();
                self.add(if house.is_some() { Kind::House } else { kind }, face, id, house);
            }
            let corners = faces.iter().chain(&floors).flatten().copied();
            self.rooms.push(Room { id: room.id, bounds: Aabb::around(corners), floors });
        }
    }

    fn add_objects(&mut self) -> Result<()> {
        let block = self.block.clone();
        let mut space = Space::new(Rules::RETAIL);
        space.load(&block)?;
        for object in block
            .statics
            .iter()
            .filter_map(|one| space.owner(floodmark_physics::OwnerKey::Static(block.id, one.key)))
        {
            let room = object.cell.filter(|cell| cell.is_indoor());
            outlines(object)
                .into_iter()
                .for_each(|outline| self.add(Kind::Static, outline, room, None));
        }
        for building in &block.buildings {
            let shell = building.model.iter().filter_map(|model| model.trees().next());
            for polygon in shell.flat_map(|tree| posed(tree, &building.frame, 1.0)) {
                self.add(Kind::Shell, polygon, None, None);
            }
        }
        Ok(())
    }

    fn add_land(&mut self) {
        let block = self.block.clone();
        for cell in (1..=64).map(|low| block.id.cell(low)) {
            for triangle in block.terrain.triangles(cell) {
                let is_wet = block.terrain.water_depth(cell, centre(&triangle), &()).is_some();
                let kind = match Plane::of_polygon(&triangle).normal.z {
                    ..STEEP => Kind::Hillside,
                    _ if is_wet => Kind::Water,
                    _ => Kind::Ground,
                };
                self.add(kind, triangle.to_vec(), None, None);
                for edge in [[0, 1], [1, 2], [2, 0]].map(|ends| ends.map(|end| triangle[end])) {
                    let Some(axis) = (0..2).find(|&axis| edge[0][axis] == edge[1][axis]) else {
                        continue;
                    };
                    let is_seam = edge[0][axis] % land::BLOCK_SIDE == 0.0;
                    self.add(
                        if is_seam { Kind::Seam } else { Kind::CellBorder },
                        edge.to_vec(),
                        None,
                        None,
                    );
                    if let house @ Some(_) = block.restriction(cell) {
                        self.add(Kind::House, edge.to_vec(), None, house);
                    }
                }
            }
        }
    }

    /// The landblocks that a case near this point needs.
    pub fn near(&self, point: Vec3) -> BTreeSet<LandblockId> {
        let is_near = |id: &LandblockId| {
            let middle = land::shift(*id, self.block.id) + vec3(0.5, 0.5, 0.0) * land::BLOCK_SIDE;
            (point - middle).with_z(0.0).abs().max_element() < land::BLOCK_SIDE / 2.0 + NEAR
        };
        let near = self.around.iter().map(|block| block.id).filter(is_near);
        near.filter(|_| self.features.contains_key(&Kind::Seam)).chain([self.block.id]).collect()
    }

    fn rooms_at(&self, point: Vec3) -> impl Iterator<Item = &Room> {
        let is_over = move |bounds: &Aabb| {
            (0..2).all(|axis| (bounds.min[axis]..=bounds.max[axis]).contains(&point[axis]))
        };
        self.rooms.iter().filter(move |room| is_over(&room.bounds))
    }

    /// The point on the highest floor under this one, or else on the terrain.
    pub fn ground_under(&self, point: Vec3) -> Option<Vec3> {
        let floors = self.rooms_at(point).flat_map(|room| &room.floors);
        let heights =
            floors.filter_map(|floor| height_on(floor, point)).filter(|&height| height <= point.z);
        let terrain = || {
            let Place { cell, origin } = self.outdoors(point)?;
            let block = self.around.iter().find(|block| block.id == cell.landblock())?;
            Some(height_of(block.terrain.under(cell, origin)?, origin))
        };
        Some(point.with_z(heights.reduce(f32::max).or_else(terrain)?))
    }

    /// An origin with the cell that holds what stands there.
    pub fn place(&self, origin: Vec3) -> Option<Place> {
        let holds = |room: &&Room| {
            self.block.env_cell(room.id).is_some_and(|room| room.contains(origin + Vec3::Z * 0.1))
        };
        let room = self.rooms_at(origin).find(holds);
        room.map(|room| Place { cell: room.id, origin }).or_else(|| self.outdoors(origin))
    }

    fn outdoors(&self, origin: Vec3) -> Option<Place> {
        self.features
            .contains_key(&Kind::Seam)
            .then(|| Place::new(self.block.id.cell(1), origin).outdoors())?
    }
}
