//! The Region and its Scenes: the height table, and the scenery that terrain generates.

use super::{Record, StoredFrame};
use crate::dat::File;
use crate::dat::reader::{Parsed, Reader, whole};
use crate::id::ModelId;

#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    pub name: String,
    /// Metres for each height byte, from 0 to 800.
    pub heights: [f32; 256],
    pub scene_types: Vec<SceneType>,
    pub terrain_types: Vec<TerrainType>,
    pub counts: RegionCounts,
}

/// An entry of the scene table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SceneType {
    pub sound_group: i32,
    /// Ids of [`Scene`]s. There may be none.
    pub scenes: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TerrainType {
    pub name: String,
    /// For each scene type of a terrain word, an index into the scene table, or −1. Unchecked.
    pub scene_types: Vec<i32>,
}

/// What was passed over, for holding the reader against published figures of the real files.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RegionCounts {
    pub day_length: f32,
    pub times_of_day: usize,
    pub weekdays: usize,
    pub seasons: usize,
    pub day_groups: usize,
    pub sky_objects: usize,
    pub sky_times: usize,
    pub sky_replacements: usize,
    pub sound_groups: usize,
    pub sounds: usize,
    /// Corner, side and road masks, and terrain textures.
    pub land_surface: [usize; 4],
}

impl Record for Region {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        // Sky objects had 32 bytes until July 2012, and nothing in the record says which it has.
        whole(id, bytes, Self::read::<36>)
            .or_else(|fault| whole(id, bytes, Self::read::<32>).map_err(|_| fault))
    }
}

impl Region {
    /// The only one that counts.
    pub const ID: u32 = 0x1300_0000;

    fn read<const SKY_OBJECT: usize>(reader: &mut Reader) -> Parsed<Self> {
        let (_number, version) = (reader.u32()?, reader.u32()?);
        if version != 3 {
            return Err(reader.fault(format!("its version is {version}, where the game needs 3")));
        }
        let name = reader.string()?;
        // The game ignores these in favour of built-in values.
        let _land_constants = reader.take(32)?;
        let heights = reader.floats::<256>()?;
        if let Some(height) = heights.iter().find(|height| !(0.0..=800.0).contains(*height)) {
            return Err(reader.fault(format!("its height table has {height}, outside 0 to 800")));
        }
        let mut counts = RegionCounts::default();
        counts.game_time(reader)?;
        let mask = reader.u32()?;
        reader.when(mask & 0x10 != 0, |reader| counts.sky::<SKY_OBJECT>(reader))?;
        reader.when(mask & 0x1 != 0, |reader| counts.sound(reader))?;
        let scene_types = reader.when(mask & 0x2 != 0, |reader| reader.list(8, SceneType::read))?;
        let terrain_types = reader.list(12, TerrainType::read)?;
        if reader.u32()? == 0 {
            counts.land_surface(reader)?;
            let _miscellany = reader.when(mask & 0x200 != 0, |reader| reader.take(24))?;
        } else {
            // No layout is known for another kind of land surface, and physics needs no more.
            reader.skip_rest();
        }
        Ok(Self { name, heights, scene_types, terrain_types, counts })
    }
}

impl RegionCounts {
    fn game_time(&mut self, reader: &mut Reader) -> Parsed<()> {
        let names_after = |reader: &mut Reader, size: usize| {
            let name = |reader: &mut Reader| reader.take(size).and_then(|_| reader.string());
            reader.list(size + 4, |reader| name(reader).map(drop)).map(|names| names.len())
        };
        let _start_and_first_year = reader.take(12)?;
        self.day_length = reader.f32()?;
        let (_days_in_year, _year_suffix) = (reader.u32()?, reader.string()?);
        self.times_of_day = names_after(reader, 8)?;
        self.weekdays = names_after(reader, 0)?;
        self.seasons = names_after(reader, 4)?;
        Ok(())
    }

    fn sky<const SKY_OBJECT: usize>(&mut self, reader: &mut Reader) -> Parsed<()> {
        let _ticks = reader.take(16)?;
        for _ in 0..reader.u32()? {
            self.day_groups += 1;
            let (_chance, _name) = (reader.f32()?, reader.string()?);
            self.sky_objects += reader.chunk_list::<SKY_OBJECT>()?.len();
            for _ in 0..reader.u32()? {
                self.sky_times += 1;
                let _light_and_fog = reader.take(44)?;
                self.sky_replacements += reader.chunk_list::<24>()?.len();
            }
        }
        Ok(())
    }

    fn sound(&mut self, reader: &mut Reader) -> Parsed<()> {
        for _ in 0..reader.u32()? {
            self.sound_groups += 1;
            let _sound_table = reader.u32()?;
            self.sounds += reader.chunk_list::<20>()?.len();
        }
        Ok(())
    }

    fn land_surface(&mut self, reader: &mut Reader) -> Parsed<()> {
        let _texture_size = reader.u32()?;
        let [masks @ .., textures] = &mut self.land_surface;
        for count in masks {
            *count = reader.chunk_list::<8>()?.len();
        }
        *textures = reader.chunk_list::<44>()?.len();
        Ok(())
    }
}

impl SceneType {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        Ok(Self { sound_group: reader.i32()?, scenes: reader.list(4, Reader::u32)? })
    }
}

impl TerrainType {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        let (name, _colour) = (reader.string()?, reader.u32()?);
        Ok(Self { name, scene_types: reader.list(4, Reader::i32)? })
    }
}

/// `0x12……`
#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    /// Unusable ones too, since an object's index enters the hashes that place it.
    pub objects: Vec<SceneObject>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SceneObject {
    /// It can be 0.
    pub model: ModelId,
    pub base: StoredFrame,
    pub frequency: f32,
    /// Along x and y. They can be negative.
    pub displacement: [f32; 2],
    pub min_scale: f32,
    pub max_scale: f32,
    /// Degrees.
    pub max_rotation: f32,
    /// Bounds on the z of the terrain's normal.
    pub min_slope: f32,
    pub max_slope: f32,
    pub align: bool,
    pub orient: bool,
    pub weenie: bool,
}

impl Record for Scene {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, |reader| Ok(Self { objects: reader.list(76, SceneObject::read)? }))
    }
}

impl SceneObject {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        Ok(Self {
            model: ModelId(reader.u32()?),
            base: StoredFrame::read(reader)?,
            frequency: reader.f32()?,
            displacement: reader.floats()?,
            min_scale: reader.f32()?,
            max_scale: reader.f32()?,
            max_rotation: reader.f32()?,
            min_slope: reader.f32()?,
            max_slope: reader.f32()?,
            align: reader.u32()? != 0,
            orient: reader.u32()? != 0,
            weenie: reader.u32()? != 0,
        })
    }
}
