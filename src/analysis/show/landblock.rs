//! A landblock: its ground, buildings, rooms, portals and statics.

use std::collections::BTreeSet;
use std::sync::Arc;

use floodmark_physics::PosedShape;
use floodmark_physics::geometry::{Vec3, land};
use floodmark_physics::id::{CellId, LandblockId, ModelId, OwnerKey, StaticKey};
use floodmark_physics::world::{self, EnvCell};
use serde::Serialize;

use super::Detail;
use super::area::Area;
use super::cell::{Ground, LandCell, Room, Static};
use super::measures::{Point, heading};
use super::portal::{self, Portal};

pub const MOST_ROOMS: usize = 20;
pub const MOST_PORTALS: usize = 4;

#[derive(Serialize)]
pub struct Landblock {
    pub id: LandblockId,
    /// It has rooms and no building.
    pub dungeon: bool,
    pub open_sea: bool,
    pub ground: Ground,
    pub land_cells: Vec<LandCell>,
    pub buildings: Vec<Building>,
    pub rooms: Vec<Room>,
    /// EnvCells past those that the landblock counts.
    pub left_over: Vec<CellId>,
    /// The exits first. One between two rooms is given from the room with the lower id.
    pub portals: Vec<Portal>,
    pub statics: Vec<Static>,
    pub scenery: Vec<Static>,
    /// How many there are, also where the lists are brief.
    #[serde(skip)]
    pub room_count: usize,
    #[serde(skip)]
    pub portal_count: usize,
}

#[derive(Serialize)]
pub struct Building {
    /// Its place among its landblock's.
    pub index: usize,
    pub model: Option<ModelId>,
    /// `None` if its origin is outside its landblock.
    pub cell: Option<CellId>,
    pub origin: Point,
    pub heading: f32,
    /// False for one with no shell, and for the second of a land cell.
    pub solid: bool,
    /// The rooms that are entered from outdoors, and all that they lead to.
    pub entrances: BTreeSet<CellId>,
    pub rooms: BTreeSet<CellId>,
    #[serde(skip)]
    pub shell: Option<PosedShape>,
}

/// Those that the game loads.
pub fn rooms(block: &world::Landblock) -> impl Iterator<Item = &EnvCell> {
    block.env_cells().iter().filter(|room| !block.is_left_over(room.id))
}

pub fn buildings(area: &Area) -> Vec<Building> {
    let block = &area.block;
    let describe = |(index, building): (usize, &Arc<world::Building>)| {
        let cell = land::cell_within(block.id, building.frame.origin);
        let attached = cell.and_then(|cell| area.space.shell(cell));
        let shell = attached.filter(|it| Arc::ptr_eq(it.0, building)).map(|(_, shell)| shell);
        let entrances = building.entrances.iter().map(|entrance| entrance.cell).collect();
        Building {
            index,
            model: building.model.as_ref().map(|model| model.id),
            cell,
            origin: Point(building.frame.origin),
            heading: heading(building.frame.rotate(Vec3::Y)),
            solid: shell.is_some(),
            rooms: reached_from(block, &entrances),
            entrances,
            shell,
        }
    };
    block.buildings.iter().enumerate().map(describe).collect()
}

fn reached_from(block: &world::Landblock, entrances: &BTreeSet<CellId>) -> BTreeSet<CellId> {
    let (mut reached, mut waiting) = (BTreeSet::new(), Vec::from_iter(entrances.iter().copied()));
    while let Some(id) = waiting.pop() {
        if let Some(room) = block.env_cell(id).filter(|_| !reached.contains(&id)) {
            reached.insert(id);
            waiting.extend(room.portals.iter().filter_map(|portal| portal.leads_to));
        }
    }
    reached
}

/// Whether the portal from a room to another is the one of its pair that is listed.
fn is_first_of_pair(block: &world::Landblock, from: CellId, to: CellId) -> bool {
    let leads_back = |room: &EnvCell| room.portals.iter().any(|way| way.leads_to == Some(from));
    from <= to || !block.env_cell(to).is_some_and(leads_back)
}

impl Landblock {
    /// False for a dungeon under terrain that is only a placeholder: level and bare.
    pub fn has_outdoors(&self) -> bool {
        let is_level = self.ground.lowest == self.ground.highest;
        !(self.dungeon
            && is_level
            && self.scenery.is_empty()
            && !self.statics.iter().any(Static::is_outdoors))
    }

    pub fn of(area: &mut Area, detail: Detail) -> Self {
        let block = area.block.clone();
        let listed = || rooms(&block);
        let mut rooms: Vec<_> =
            listed().take(detail.most(MOST_ROOMS)).map(|room| Room::of(area, room)).collect();
        let mut land_cells: Vec<_> =
            (1..=64).map(|low| LandCell::of(area, block.id.cell(low))).collect();
        if detail == Detail::Full {
            rooms.iter_mut().zip(listed()).for_each(|(room, own)| room.find_pose(area, own));
            land_cells.iter_mut().for_each(|cell| cell.find_pose(area));
        }

        let is_listed = |room: &EnvCell, leads_to: Option<CellId>| {
            leads_to.is_none_or(|to| is_first_of_pair(&block, room.id, to))
        };
        let with_exit = listed().filter(|room| room.portals.iter().any(|it| it.leads_to.is_none()));
        let exits = with_exit.flat_map(portal::openings).filter(|opening| opening.is_exit());
        let inner = (listed().flat_map(portal::openings))
            .filter(|opening| !opening.is_exit() && is_listed(opening.room, opening.leads_to));
        let openings = exits.chain(inner).take(detail.most(MOST_PORTALS));
        let portal_count = listed().flat_map(|room| {
            room.portals.iter().filter(|way| way.is_sound() && is_listed(room, way.leads_to))
        });

        let keys = block.statics.iter().map(|object| OwnerKey::Static(block.id, object.key));
        let (scenery, statics) = (keys.filter_map(|key| area.space.owner(key)))
            .map(|owner| Static::of(area, owner))
            .partition(|object| {
                matches!(object.id, OwnerKey::Static(_, StaticKey::Scenery { .. }))
            });
        let all_rooms = block.env_cells().iter().map(|room| room.id);
        Self {
            id: block.id,
            dungeon: block.buildings.is_empty() && !rooms.is_empty(),
            open_sea: block.terrain.is_open_sea,
            ground: land_cells.iter().fold(land_cells[0].ground, |all, it| all.union(it.ground)),
            land_cells,
            buildings: buildings(area),
            rooms,
            left_over: all_rooms.filter(|&id| block.is_left_over(id)).collect(),
            portals: openings.map(|opening| Portal::of(area, opening)).collect(),
            statics,
            scenery,
            room_count: listed().count(),
            portal_count: portal_count.count(),
        }
    }
}
