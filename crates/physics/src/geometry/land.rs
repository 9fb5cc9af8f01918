//! The outdoor grid: 192 m landblocks of 8 × 8 land cells.

use super::{EPSILON, Vec3, vec3};
use crate::id::{CellId, LandblockId};

/// The side of a land cell, in metres.
pub const CELL_SIDE: f32 = 24.0;
/// The side of a landblock, in metres.
pub const BLOCK_SIDE: f32 = 192.0;

/// What to add to a point in the frame of `of` to have it in the frame of `into`.
#[inline]
pub fn shift(of: LandblockId, into: LandblockId) -> Vec3 {
    if of == into {
        return Vec3::ZERO;
    }
    vec3((of.x() - into.x()) as f32 * BLOCK_SIDE, (of.y() - into.y()) as f32 * BLOCK_SIDE, 0.0)
}

/// Rounds down through integers, since portable Rust compiles `floor` to a call. Values far off
/// the map are limited, so that sums of the result cannot overflow.
#[inline]
pub fn floor(value: f32) -> i32 {
    let value = value.clamp(-1e6, 1e6);
    let truncated = value as i32;
    truncated - i32::from(truncated as f32 > value)
}

/// The map column and row that a point of a landblock's frame lies in. They may be off the map.
#[inline]
pub fn grid_at(block: LandblockId, point: Vec3) -> (i32, i32) {
    (8 * block.x() + floor(point.x / CELL_SIDE), 8 * block.y() + floor(point.y / CELL_SIDE))
}

/// The game's outdoor lookup: the land cell under a point, at any distance from `block`, and the
/// point in that cell's landblock. `None` off the map.
#[inline]
pub fn look_up(block: LandblockId, point: Vec3) -> Option<(CellId, Vec3)> {
    let snap = |value: f32| if value.abs() < EPSILON { 0.0 } else { value };
    let point = vec3(snap(point.x), snap(point.y), point.z);
    let (column, row) = grid_at(block, point);
    let cell = CellId::from_grid(column, row)?;
    Some((cell, point + shift(block, cell.landblock())))
}

/// The land cell under a point, if that is in `block`.
pub fn cell_within(block: LandblockId, point: Vec3) -> Option<CellId> {
    look_up(block, point).map(|(cell, _)| cell).filter(|cell| cell.landblock() == block)
}

/// Whether a cell is a land cell, and a circle is so far inside it that no rounding could matter.
#[inline]
pub fn is_well_within(cell: CellId, centre: Vec3, radius: f32) -> bool {
    let (offset, room) = (centre - corner(cell), CELL_SIDE / 2.0 - 0.01 - radius.abs());
    let is_near_middle = |offset: f32| (offset - CELL_SIDE / 2.0).abs() < room;
    !cell.is_indoor() && is_near_middle(offset.x) && is_near_middle(offset.y)
}

/// acdream's lookup, which never leaves the landblock.
pub fn clamp(block: LandblockId, point: Vec3) -> CellId {
    let index = |value: f32| ((value / CELL_SIDE) as i32).clamp(0, 7) as u16;
    block.cell(8 * index(point.x) + index(point.y) + 1)
}

/// A land cell's place among its landblock's 64.
#[inline]
pub fn index(cell: CellId) -> usize {
    usize::from(cell.low().wrapping_sub(1) & 63)
}

/// The south-west corner of a land cell, in its landblock's frame.
#[inline]
pub fn corner(cell: CellId) -> Vec3 {
    let index = index(cell) as u16;
    vec3(f32::from(index >> 3) * CELL_SIDE, f32::from(index & 7) * CELL_SIDE, 0.0)
}
