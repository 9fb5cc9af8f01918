//! The Region, Scenes and landblocks.

use floodmark_physics::geometry::Frame;
use floodmark_physics::id::{CellId, ModelId};

use crate::bytes::{aligned, bytes, each, list};

pub struct Region {
    /// By default, two metres for each step of the height byte.
    pub heights: [f32; 256],
    /// The Scenes of each entry. Entry 0 is empty.
    pub scene_table: Vec<Vec<u32>>,
    /// For each terrain type and scene type, an index into the scene table or −1. By default 0.
    pub terrain_types: Vec<Vec<i32>>,
}

impl Default for Region {
    fn default() -> Self {
        Self {
            heights: std::array::from_fn(|byte| 2.0 * byte as f32),
            scene_table: vec![Vec::new()],
            terrain_types: vec![vec![0; 32]; 32],
        }
    }
}

impl Region {
    /// Makes a terrain type and scene type choose among these Scenes. Returns their terrain word.
    pub fn scenery(&mut self, terrain_type: u16, scene_type: u16, scenes: &[u32]) -> u16 {
        self.terrain_types[usize::from(terrain_type)][usize::from(scene_type)] =
            self.scene_table.len() as i32;
        self.scene_table.push(scenes.to_vec());
        terrain_type << 2 | scene_type << 11
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let land_constants = bytes![255, 255, 24.0, 8, 1, 200.0, 1000.0, 5.0];
        let game_time = bytes![[0u8; 8], 10, 7620.0, 360, "P.Y.", 0, 0, 0];
        let (only_scenes, land_surface) = (0x2, [0; 6]);
        bytes![
            (1, 3),
            "Test",
            land_constants,
            self.heights,
            game_time,
            only_scenes,
            list(self.scene_table.iter().map(|scenes| (-1, list(scenes.clone())))),
            list(self.terrain_types.iter().map(|indices| bytes![
                "Grass",
                0,
                list(indices.clone())
            ])),
            land_surface,
        ]
    }
}

#[derive(Clone, Copy)]
pub struct SceneObject {
    pub model: ModelId,
    pub base: Frame,
    pub frequency: f32,
    pub displacement: [f32; 2],
    pub scale: [f32; 2],
    pub max_rotation: f32,
    pub slope: [f32; 2],
    pub align: bool,
    pub orient: bool,
    pub weenie: bool,
}

impl SceneObject {
    /// One that always appears, unscaled, at `base` from its terrain vertex.
    pub fn always(model: ModelId, base: Frame) -> Self {
        Self {
            model,
            base,
            frequency: 1.0,
            displacement: [0.0; 2],
            scale: [1.0; 2],
            max_rotation: 0.0,
            slope: [0.0, 1.0],
            align: false,
            orient: false,
            weenie: false,
        }
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let ranges = bytes![self.displacement, self.scale, self.max_rotation, self.slope];
        bytes![self.model, self.base, self.frequency, ranges, self.align, self.orient, self.weenie]
    }
}

#[derive(Clone)]
pub struct Building {
    pub model: ModelId,
    pub frame: Frame,
    /// Each entry cell, with the index of the matching portal there.
    pub portals: Vec<(CellId, i16)>,
}

/// Vertex (i, j) is `[i][j]`, with i eastwards and j northwards.
#[derive(Clone, Default)]
pub struct Land {
    pub heights: [[u8; 9]; 9],
    pub terrain: [[u16; 9]; 9],
    pub objects: Vec<(ModelId, Frame)>,
    pub buildings: Vec<Building>,
    /// A land cell and the house that guards it.
    pub restrictions: Vec<(CellId, u32)>,
}

impl Land {
    /// Level at an even number of metres, under the default height table.
    pub fn flat(&mut self, metres: f32) -> &mut Self {
        assert!(metres % 2.0 == 0.0 && (0.0..=510.0).contains(&metres), "{metres}");
        self.heights = [[(metres / 2.0) as u8; 9]; 9];
        self
    }

    pub fn object(&mut self, model: ModelId, frame: Frame) -> &mut Self {
        self.objects.push((model, frame));
        self
    }

    pub(super) fn encode_terrain(&self, has_info: bool) -> Vec<u8> {
        aligned(bytes![has_info, self.terrain, self.heights])
    }

    /// The info record, if there is anything to put in one. Every cell is visible from outside.
    pub(super) fn encode_info(
        &self,
        cell_count: u16,
        cells: &[u16],
        faces_in: impl Fn(CellId, i16) -> bool,
    ) -> Option<Vec<u8>> {
        let portal = |&(cell, index): &(CellId, i16)| {
            // Its side is the opposite of the entry cell's.
            let flags = 0x1 | u16::from(!faces_in(cell, index)) << 1;
            aligned(bytes![flags, cell.low(), index, cells.len() as u16, cells.to_vec()])
        };
        let building =
            |b: &Building| bytes![b.model, b.frame, 0, list(b.portals.iter().map(portal))];
        let is_restricted = !self.restrictions.is_empty();
        let info = bytes![
            u32::from(cell_count),
            list(self.objects.clone()),
            [self.buildings.len() as u16, is_restricted.into()],
            each(self.buildings.iter().map(building)),
            is_restricted.then(|| bytes![self.restrictions.len() as u16, 8u16, self.restrictions]),
        ];
        info.iter().any(|&byte| byte != 0).then_some(info)
    }
}
