//! Stands in for your engine; delete it once the adapter calls yours. Every object is a point that
//! nothing blocks or pulls down, listed in the land cell under it, or indoors in the cell that it
//! was put in.

use std::collections::{HashMap, HashSet};

const CELL_SIDE: f32 = 24.0;
const LAST_COLUMN: i32 = 2039;
pub const RADIUS: f32 = 0.5;

#[derive(Default)]
pub struct LandCells {
    pub points: HashMap<u32, Point>,
    pub loaded: HashSet<u32>,
}

#[derive(Default)]
pub struct Point {
    /// 0 while it is out of the world.
    pub cell: u32,
    pub origin: [f32; 3],
    pub rotation: [f32; 4],
    pub velocity: [f32; 3],
    pub state: u32,
}

impl LandCells {
    pub fn point(&mut self, id: u32) -> &mut Point {
        self.points.entry(id).or_default()
    }

    pub fn cell(&self, id: u32) -> Option<u32> {
        let cell = self.points[&id].cell;
        (cell != 0 && self.loaded.contains(&(cell | 0xFFFF))).then_some(cell)
    }
}

/// It reads no data files, so it makes up one static for a landblock: a model, an origin and a cell.
pub fn post(landblock: u32) -> (u32, [f32; 3], u32) {
    (0x0200_0001, [12.0, 12.0, 0.0], landblock & 0xFFFF_0000 | 1)
}

impl Point {
    pub fn put(&mut self, cell: u32, origin: [f32; 3], rotation: Option<[f32; 4]>) {
        let is_indoor = cell & 0xFFFF >= 0x100;
        (self.cell, self.origin) = if is_indoor { (cell, origin) } else { on_land(cell, origin) };
        self.rotation = rotation.unwrap_or(self.rotation);
    }

    /// False if it is out of the world.
    pub fn go(&mut self, target: [f32; 3], rotation: Option<[f32; 4]>) -> bool {
        if self.cell != 0 {
            self.put(self.cell, target, rotation);
        }
        self.cell != 0
    }

    pub fn drift(&mut self, dt: f32) {
        self.go([0, 1, 2].map(|axis| self.origin[axis] + self.velocity[axis] * dt), None);
    }

    pub fn withdraw(&mut self) {
        (self.cell, self.origin) = (0, [0.0; 3]);
    }
}

/// The land cell under a point of this cell's landblock, and the point in its frame.
fn on_land(cell: u32, [x, y, z]: [f32; 3]) -> (u32, [f32; 3]) {
    let along = |block: u32, metres: f32| {
        let column = (8 * block as i32 + (metres / CELL_SIDE).floor() as i32).clamp(0, LAST_COLUMN);
        (column as u32, metres - (column / 8 - block as i32) as f32 * 8.0 * CELL_SIDE)
    };
    let ((column, x), (row, y)) = (along(cell >> 24, x), along((cell >> 16) & 0xFF, y));
    (((column / 8) << 24) + ((row / 8) << 16) + column % 8 * 8 + row % 8 + 1, [x, y, z])
}
