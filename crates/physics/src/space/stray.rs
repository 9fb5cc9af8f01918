//! Whether a point is in the cell that is named with it.

use super::Space;
use super::extent::{outside, planes_of};
use crate::event::Place;
use crate::geometry::{Aabb, Plane, Vec3, land};
use crate::id::CellId;
use crate::loaded::{Block, Cell};
use crate::watch::Watcher;
use crate::world::EnvCell;

/// Metres by which a point may be past a wall, a portal or a land cell's border. A door stands in one.
const SIDEWAYS: f32 = 0.05;
/// The same for a floor, a ceiling or the ground, into which objects are set on purpose.
const UP_OR_DOWN: f32 = 0.25;

/// Where a point is, that is not in its cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stray {
    pub region: Region,
    /// Metres to its cell, at least.
    pub distance: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Region {
    Cell(CellId),
    UnderGround,
    /// In a wall, or outside a dungeon's rooms.
    NoCell,
}

/// How far a point is behind the planes, if that is more than is allowed.
fn shortfall(planes: &[Plane], point: Vec3) -> Option<f32> {
    let beyond = planes.iter().filter_map(|plane| {
        let allowed = if plane.normal.z.abs() > 0.7 { UP_OR_DOWN } else { SIDEWAYS };
        Some(-plane.distance(point)).filter(|&distance| distance > allowed)
    });
    beyond.reduce(f32::max)
}

/// How far a point is inside a room's walls, if it is between its floor and its ceiling.
fn depth_in(env_cell: &EnvCell, place: Place) -> f32 {
    let depth = |plane: &Plane| match plane.distance(place.origin) {
        distance if plane.normal.z.abs() <= 0.7 => distance,
        distance if distance > -SIDEWAYS => f32::INFINITY,
        _ => f32::NEG_INFINITY,
    };
    planes_of(env_cell, place.cell.landblock()).iter().map(depth).fold(f32::INFINITY, f32::min)
}

/// The room that holds a place by more than `margin`, and by how much.
fn room_at(block: &Block, place: Place, margin: f32) -> Option<(&EnvCell, f32)> {
    let near = block.content.env_cells_near(Aabb::cube(place.origin, SIDEWAYS));
    // A dungeon's rooms have nothing to do with the land that their coordinates name.
    let open = near.filter(|env_cell| {
        !env_cell.portals.is_empty() && (place.cell.is_indoor() || env_cell.is_seen_outside)
    });
    open.map(|env_cell| (env_cell, depth_in(env_cell, place))).find(|room| room.1 > margin)
}

impl<W: Watcher> Space<W> {
    /// `None` if the place is in its cell or nearly so, and if that cell is not loaded.
    pub fn stray(&self, place: Place) -> Option<Stray> {
        let (block, distance) = match self.loaded.cell(place.cell)? {
            Cell::EnvCell(block, env_cell) => {
                (block, shortfall(&planes_of(env_cell, place.cell.landblock()), place.origin)?)
            }
            Cell::Land(block) => {
                let near = land::corner(place.cell);
                let nearest = place.origin.clamp(near, near + land::CELL_SIDE);
                let distance = nearest.truncate().distance(place.origin.truncate());
                if distance <= SIDEWAYS {
                    return self.stray_over_land(block, place);
                }
                (block, distance)
            }
        };
        let outdoors = || {
            let land = place.outdoors()?;
            let is_dungeon = place.cell.is_indoor() && block.content.rooms().is_dungeon;
            let under = self.loaded.block(land.cell.landblock());
            let stray = under.and_then(|under| self.stray_over_land(under, land));
            (!is_dungeon).then(|| stray.map_or(Region::Cell(land.cell), |stray| stray.region))
        };
        let room = room_at(block, place, 0.0).map(|room| Region::Cell(room.0.id));
        Some(Stray { region: room.or_else(outdoors).unwrap_or(Region::NoCell), distance })
    }

    /// For a place in the column of its land cell.
    fn stray_over_land(&self, block: &Block, place: Place) -> Option<Stray> {
        let Place { cell, origin } = place;
        if let Some((env_cell, depth)) = room_at(block, place, -SIDEWAYS) {
            return (depth > SIDEWAYS)
                .then_some(Stray { region: Region::Cell(env_cell.id), distance: depth });
        }
        let terrain = &block.content.terrain;
        let below =
            terrain.under(cell, origin).map_or(0.0, |on| -on.distance(origin) / on.normal.z);
        if below > UP_OR_DOWN + terrain.water_depth(cell, origin, &()).unwrap_or(0.0) {
            return Some(Stray { region: Region::UnderGround, distance: below });
        }
        let around = [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y];
        let around = around.map(|way| origin + way * SIDEWAYS + Vec3::Z * UP_OR_DOWN);
        let home = [cell.landblock()];
        let is_buried = (self.shells(&home, home[0]))
            .any(|(shell, shift)| outside(around.into(), shell, shift).is_empty());
        is_buried.then_some(Stray { region: Region::NoCell, distance: SIDEWAYS })
    }
}
