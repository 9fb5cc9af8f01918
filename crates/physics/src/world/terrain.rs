//! A landblock's ground: two triangles for each land cell, with its water and roads.

use std::sync::OnceLock;

use crate::behaviour::Behaviour::*;
use crate::dat;
use crate::geometry::land::{self, CELL_SIDE};
use crate::geometry::{Plane, Vec3, vec3};
use crate::id::CellId;
use crate::watch::Watcher;

/// How far a mover sinks in a cell whose corners are all wet, and in one where only some are: near
/// a wet corner, and near a dry one.
const DEEP: f32 = 0.9;
const SHALLOW: f32 = 0.45;
const SHORE: f32 = 0.1;
/// Half the width of a road.
const ROAD: f32 = 5.0;

/// The corners of a cell, as bits: x steps by 2 and y by 1.
const SW: u8 = 1;
const NW: u8 = 2;
const SE: u8 = 4;
const NE: u8 = 8;

#[derive(Debug)]
pub struct Terrain {
    /// Vertex (i, j) is entry 9i + j.
    heights: [f32; 81],
    words: [u16; 81],
    /// All of it is wet, and nobody may enter.
    pub is_open_sea: bool,
    /// Built for the first mover or piece of scenery that needs it.
    squares: [OnceLock<Square>; 64],
}

/// The ground of one land cell.
#[derive(Debug)]
pub struct Square {
    planes: [Plane; 2],
    /// The side of a cell, which multiplies every length here. For x it is negated where the
    /// diagonal joins the south-west and north-east corners, so that one test serves both.
    factors: [f32; 2],
    /// The least x and y, and the greatest.
    edges: [[f32; 2]; 2],
    /// What makes x + y zero on the diagonal.
    diagonal: f32,
    wet_corners: u8,
}

/// The terrain type in a terrain word.
pub(super) fn terrain_type(word: u16) -> usize {
    usize::from(word >> 2 & 0x1F)
}

fn is_wet(word: u16) -> bool {
    (16..=20).contains(&terrain_type(word))
}

fn diagonal_rises(cell: CellId) -> bool {
    let (x, y) = cell.grid();
    let (x, y) = (std::num::Wrapping(x as u32), std::num::Wrapping(y as u32));
    let n = std::num::Wrapping;
    let cut = y * (n(214_614_067) * x + n(1_813_693_831)) - n(1_109_124_029) * x - n(1_369_149_221);
    cut.0 >= 1 << 31
}

/// The entries of a cell's corners: south-west, north-west, south-east, north-east.
fn corner_entries(cell: CellId) -> [usize; 4] {
    let index = land::index(cell);
    [0, 1, 9, 10].map(|step| 9 * (index / 8) + index % 8 + step)
}

impl Terrain {
    pub(super) fn new(record: &dat::LandBlock, heights: &[f32; 256]) -> Self {
        Self {
            heights: record.heights.map(|byte| heights[usize::from(byte)]),
            words: record.terrain,
            is_open_sea: record.terrain.into_iter().all(is_wet),
            squares: [const { OnceLock::new() }; 64],
        }
    }

    pub(super) fn word(&self, i: u8, j: u8) -> u16 {
        self.words[9 * usize::from(i) + usize::from(j)]
    }

    /// A land cell's two triangles.
    pub fn triangles(&self, cell: CellId) -> [[Vec3; 3]; 2] {
        let [sw, nw, se, ne] = corner_entries(cell).map(|entry| {
            vec3(
                (entry / 9) as f32 * CELL_SIDE,
                (entry % 9) as f32 * CELL_SIDE,
                self.heights[entry],
            )
        });
        if diagonal_rises(cell) {
            [[sw, se, ne], [sw, ne, nw]]
        } else {
            [[sw, se, nw], [ne, nw, se]]
        }
    }

    #[inline]
    pub fn under(&self, cell: CellId, point: Vec3) -> Option<&Plane> {
        self.square(cell).under(point)
    }

    pub fn water_depth(&self, cell: CellId, point: Vec3, watcher: &impl Watcher) -> Option<f32> {
        self.square(cell).water_depth(cell, point, watcher)
    }

    pub(super) fn is_on_road(&self, cell: CellId, point: Vec3) -> bool {
        let Vec3 { x: u, y: v, .. } = point - land::corner(cell);
        let (west, east, south, north) =
            (u < ROAD, u > CELL_SIDE - ROAD, v < ROAD, v > CELL_SIDE - ROAD);
        match self.corners_where(cell, |word| word & 0x3 != 0) {
            0 => false,
            SW => u + v < ROAD,
            SE => (CELL_SIDE - u) + v < ROAD,
            NW => u + (CELL_SIDE - v) < ROAD,
            NE => (CELL_SIDE - u) + (CELL_SIDE - v) < ROAD,
            roads if roads == SW | NE => (u - v).abs() < ROAD,
            roads if roads == NW | SE => (u + v - CELL_SIDE).abs() < ROAD,
            0b1111 => true,
            roads => [(SW | NW, west), (SE | NE, east), (SW | SE, south), (NW | NE, north)]
                .into_iter()
                .any(|(side, is_near)| is_near && roads & side == side),
        }
    }

    fn corners_where(&self, cell: CellId, test: impl Fn(u16) -> bool) -> u8 {
        let corners = corner_entries(cell).into_iter().zip([SW, NW, SE, NE]);
        corners.filter(|&(entry, _)| test(self.words[entry])).map(|(_, bit)| bit).sum()
    }

    #[inline]
    pub fn square(&self, cell: CellId) -> &Square {
        self.squares[land::index(cell)].get_or_init(|| {
            let (low, high) = (land::corner(cell), land::corner(cell) + CELL_SIDE);
            let [west, south, east, north] =
                [low.x, low.y, high.x, high.y].map(|edge| CELL_SIDE * edge);
            let (factor, least, most) = if diagonal_rises(cell) {
                (-CELL_SIDE, -east, -west)
            } else {
                (CELL_SIDE, west, east)
            };
            Square {
                planes: self.triangles(cell).map(|triangle| Plane::of_polygon(&triangle)),
                factors: [factor, CELL_SIDE],
                edges: [[least, south], [most, north]],
                diagonal: -most - south,
                wet_corners: self.corners_where(cell, is_wet),
            }
        })
    }
}

impl Square {
    /// The plane of the first of its triangles that holds a point in x and y, borders included.
    /// The sums are the game's test of each edge, with its zero terms left out.
    #[inline(always)]
    pub fn under(&self, point: Vec3) -> Option<&Plane> {
        let (x, y) = (self.factors[0] * point.x, self.factors[1] * point.y);
        let (beyond_diagonal, [least, most]) = ((self.diagonal + y) + x, &self.edges);
        if beyond_diagonal <= 0.0 && x >= least[0] && y >= least[1] {
            Some(&self.planes[0])
        } else {
            (beyond_diagonal >= 0.0 && x <= most[0] && y <= most[1]).then_some(&self.planes[1])
        }
    }

    /// How far a mover sinks at a point; `None` in a cell with no water.
    #[inline(always)]
    pub fn water_depth(&self, cell: CellId, point: Vec3, watcher: &impl Watcher) -> Option<f32> {
        let wet = self.wet_corners;
        if wet == 0 {
            return None;
        }
        let centre = land::corner(cell) + CELL_SIDE / 2.0;
        let is_far = |axis: usize| point[axis] > centre[axis];
        let nearest = 1 << (2 * u8::from(is_far(0)) + u8::from(is_far(1)));
        Some(match wet {
            0b1111 if watcher.when(WaterDeep, true) => DEEP,
            _ if watcher.either(wet & nearest != 0, WaterShallow, WaterShore) => SHALLOW,
            _ => SHORE,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diagonals_follow_the_published_hashes() {
        // The hashes are 0x8AD0C59F, 0x3D2E00C2, 0xAE6470DB and 0x60F6E1FC.
        assert!(diagonal_rises(CellId(0xA9B4_0021)));
        assert!(!diagonal_rises(CellId(0xA9B4_0029)));
        assert!(diagonal_rises(CellId::from_grid(0, 0).unwrap()));
        assert!(!diagonal_rises(CellId::from_grid(2039, 17).unwrap()));
    }
}
