//! The outdoor grid: 192 m landblocks of 8 × 8 land cells.

use super::wide::{f32x4, lanes};
use super::{EPSILON, Vec3, WideBox, vec3};
use crate::id::{CellId, LandblockId};

/// The side of a land cell, in metres.
pub const CELL_SIDE: f32 = 24.0;
/// The side of a landblock, in metres.
pub const BLOCK_SIDE: f32 = 192.0;
/// Metres: more than rounding can move a point, even 100 km from a landblock's corner.
const BORDER: f32 = 0.05;

/// The middle of each land cell, in its landblock's frame.
static MIDDLES: [f32x4; 64] = {
    let (mut middles, mut index) = ([f32x4::ZERO; 64], 0);
    while index < 64 {
        let (x, y) = ((index >> 3) as f32 + 0.5, (index & 7) as f32 + 0.5);
        middles[index] = f32x4::from_array([x * CELL_SIDE, y * CELL_SIDE, 0.0, 0.0]);
        index += 1;
    }
    middles
};

/// What to add to a point in the frame of `of` to have it in the frame of `into`.
#[inline]
pub fn shift(of: LandblockId, into: LandblockId) -> Vec3 {
    if of == into {
        return Vec3::ZERO;
    }
    std::hint::cold_path();
    vec3((of.x() - into.x()) as f32 * BLOCK_SIDE, (of.y() - into.y()) as f32 * BLOCK_SIDE, 0.0)
}

/// How many whole cells a point is from its landblock's corner, rounded down.
#[inline(always)]
fn whole_cells(point: f32x4) -> f32x4 {
    let cells = point / f32x4::splat(CELL_SIDE);
    // What is not a number counts as 0. The limit keeps sums of the result from overflowing.
    let limit = f32x4::splat(1e6);
    let cells = (cells & cells.simd_eq(cells)).fast_max(-limit).fast_min(limit);
    // Through integers, since portable Rust compiles `floor` to a call.
    let truncated = f32x4::from_i32x4(cells.fast_trunc_int());
    truncated - (truncated.simd_gt(cells) & f32x4::ONE)
}

/// The map column and row that a point of a landblock's frame lies in. They may be off the map.
#[inline]
pub fn grid_at(block: LandblockId, point: Vec3) -> (i32, i32) {
    let [column, row, ..] = whole_cells(lanes(point)).fast_trunc_int().to_array();
    (8 * block.x() + column, 8 * block.y() + row)
}

/// In x and y, the land cells under a box, less a border that is wider than rounding.
#[inline(always)]
pub fn well_within_cells(bounds: &WideBox) -> WideBox {
    let ([west, south, ..], [east, north, ..]) = (bounds.min.to_array(), bounds.max.to_array());
    let corners = whole_cells(f32x4::from_array([west, south, east, north])) * CELL_SIDE;
    let inwards = f32x4::from_array([BORDER, BORDER, CELL_SIDE - BORDER, CELL_SIDE - BORDER]);
    let [west, south, east, north] = (corners + inwards).to_array();
    WideBox {
        min: f32x4::from_array([west, south, east, north]),
        max: f32x4::from_array([east, north, east, north]),
    }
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
    let room = f32x4::splat(CELL_SIDE / 2.0 - 0.01 - radius.abs());
    let is_near_middle = (lanes(centre) - MIDDLES[index(cell)]).abs().simd_lt(room);
    !cell.is_indoor() && is_near_middle.to_bitmask() & 0b11 == 0b11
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
    let [x, y, ..] = (MIDDLES[index(cell)] - f32x4::splat(CELL_SIDE / 2.0)).to_array();
    vec3(x, y, 0.0)
}
