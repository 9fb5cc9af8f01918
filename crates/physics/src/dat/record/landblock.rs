//! A landblock's terrain, and what stands on it.

use super::{PlacedObject, Record, StoredFrame, word_pair};
use crate::dat::File;
use crate::dat::reader::{Parsed, Reader, whole};
use crate::id::{CellId, ModelId, ObjectId};

/// `0x……FFFF`. Vertex (i, j) is entry 9i + j, with i eastwards and j northwards.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LandBlock {
    pub has_info: bool,
    pub terrain: [u16; 81],
    /// Indices into the Region's height table.
    pub heights: [u8; 81],
}

impl Record for LandBlock {
    const FILE: File = File::Cell;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, |reader| {
            let has_info = reader.u32()? != 0;
            let words = reader.array::<162>()?.as_chunks().0;
            let terrain = std::array::from_fn(|n| u16::from_le_bytes(words[n]));
            let heights = *reader.array()?;
            reader.align()?;
            Ok(Self { has_info, terrain, heights })
        })
    }
}

/// `0x……FFFE`
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LandBlockInfo {
    /// Its EnvCells have the low words from 0x0100 on. Leftover records may follow them.
    pub cell_count: u32,
    pub objects: Vec<PlacedObject>,
    pub buildings: Vec<Building>,
    /// A land cell, whose id need not be valid, and the house that guards it.
    pub restrictions: Vec<(CellId, ObjectId)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Building {
    pub model: ModelId,
    pub frame: StoredFrame,
    pub leaf_count: u32,
    pub portals: Vec<BuildingPortal>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuildingPortal {
    /// 0x1 exact match, 0x2 side.
    pub flags: u16,
    /// The low word of the cell that it leads into.
    pub entry_cell: u16,
    /// The index of the matching portal there. Negative if there is none.
    pub entry_portal: i16,
    /// Low words.
    pub visible_cells: Vec<u16>,
}

impl Record for LandBlockInfo {
    const FILE: File = File::Cell;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, |reader| {
            let cell_count = reader.u32()?;
            if cell_count > u32::from(CellId::LAST_INDOOR - CellId::FIRST_INDOOR) + 1 {
                return Err(reader.fault(format!("{cell_count} EnvCells are more than have ids")));
            }
            let objects = PlacedObject::read_list(reader)?;
            let (building_count, flags) = (reader.u16()?, reader.u16()?);
            let buildings = reader.items(building_count.into(), 40, Building::read)?;
            let restrictions = reader.when(flags & 0x1 != 0, |reader| {
                let (count, _buckets) = (reader.u16()?, reader.u16()?);
                reader.items(count.into(), 8, |reader| {
                    word_pair(reader).map(|(cell, house)| (CellId(cell), ObjectId(house)))
                })
            })?;
            Ok(Self { cell_count, objects, buildings, restrictions })
        })
    }
}

impl Building {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        Ok(Self {
            model: ModelId(reader.u32()?),
            frame: StoredFrame::read(reader)?,
            leaf_count: reader.u32()?,
            portals: reader.list(8, BuildingPortal::read)?,
        })
    }
}

impl BuildingPortal {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        let (flags, entry_cell, entry_portal) = (reader.u16()?, reader.u16()?, reader.i16()?);
        let visible = reader.u16()?;
        let visible_cells = reader.u16s(visible.into())?;
        reader.align()?;
        Ok(Self { flags, entry_cell, entry_portal, visible_cells })
    }
}
