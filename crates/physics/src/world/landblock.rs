//! A landblock with all that it lists: terrain, buildings, rooms and statics.

use std::sync::{Arc, OnceLock};

use super::{
    EnvCell, PortalFilter, Setup, Terrain, World, checked_frame, ensure_finite, numbers_of,
};
use crate::dat::container::Entry;
use crate::dat::{self, DataError, File, RecordId, Result};
use crate::event::Place;
use crate::geometry::{Aabb, Frame, Rotation, Vec3};
use crate::id::{CellId, LandblockId, ModelId, ObjectId, StaticKey};
use crate::rules::{Rules, SceneryTilt, SealedRooms};

#[derive(Debug)]
pub struct Landblock {
    pub id: LandblockId,
    pub terrain: Terrain,
    pub buildings: Vec<Arc<Building>>,
    /// In the order in which the game registers them.
    pub statics: Vec<Static>,
    /// Ascending. Records left over from removed content are here too, without their objects.
    env_cells: Vec<EnvCell>,
    /// No flood or step needs it.
    rooms: OnceLock<Rooms>,
    /// EnvCells that cannot be read, and that nothing leads to. They are left out.
    pub damaged_cells: Vec<CellId>,
    /// How many EnvCells its info record counts.
    listed_rooms: u32,
    restrictions: Vec<(CellId, ObjectId)>,
    /// The records read for it, apart from those of `models`.
    pub(super) sources: Vec<RecordId>,
    /// Every model that was asked for, also those of scenery that did not fit.
    pub(super) models: Vec<(ModelId, Option<Arc<Setup>>)>,
}

/// Where a landblock's EnvCells are.
#[derive(Debug)]
pub struct Rooms {
    /// Around each, in their order.
    bounds: Vec<Aabb>,
    /// None of them is seen from outside.
    pub is_dungeon: bool,
}

/// An object that the data files place.
#[derive(Debug)]
pub struct Static {
    pub key: StaticKey,
    pub model: Arc<Setup>,
    pub frame: Frame,
    pub scale: f32,
    /// Its rotation under [`SceneryTilt::WorldY`], if that is another.
    pub(super) tilted_about_y: Option<Rotation>,
}

impl Static {
    pub fn frame_under(&self, rules: &Rules) -> Frame {
        let other = self.tilted_about_y.filter(|_| rules.scenery_tilt == SceneryTilt::WorldY);
        other.map_or(self.frame, |rotation| Frame::new(self.frame.origin, rotation))
    }
}

#[derive(Debug)]
pub struct Building {
    pub model: Option<Arc<Setup>>,
    pub frame: Frame,
    pub entrances: Vec<Entrance>,
    portal_filter: OnceLock<PortalFilter>,
}

impl Building {
    /// For its entrances. `block` is its own landblock.
    #[inline]
    pub fn portal_filter(&self, block: &Landblock) -> &PortalFilter {
        self.portal_filter.get_or_init(|| PortalFilter::of_building(self, block))
    }
}

/// A building's portal to one of its rooms.
#[derive(Debug)]
pub struct Entrance {
    pub cell: CellId,
    /// The index of the matching portal among that room's own.
    pub portal: usize,
}

impl Landblock {
    pub fn env_cells(&self) -> &[EnvCell] {
        &self.env_cells
    }

    #[inline]
    pub fn env_cell(&self, id: CellId) -> Option<&EnvCell> {
        // Rooms are numbered without gaps, except in a damaged or edited file.
        match self.env_cells.get(usize::from(id.low().wrapping_sub(CellId::FIRST_INDOOR))) {
            Some(env_cell) if env_cell.id == id => Some(env_cell),
            _ => self.search_env_cell(id),
        }
    }

    /// Whether a room is past those that the landblock counts. The game never loads it.
    pub fn is_left_over(&self, id: CellId) -> bool {
        id.is_indoor() && u32::from(id.low() - CellId::FIRST_INDOOR) >= self.listed_rooms
    }

    #[cold]
    fn search_env_cell(&self, id: CellId) -> Option<&EnvCell> {
        self.env_cells
            .binary_search_by_key(&id, |env_cell| env_cell.id)
            .ok()
            .map(|index| &self.env_cells[index])
    }

    pub fn rooms(&self) -> &Rooms {
        self.rooms.get_or_init(|| Rooms {
            bounds: self.env_cells.iter().map(EnvCell::outer_bounds).collect(),
            is_dungeon: !self.env_cells.iter().any(|env_cell| env_cell.is_seen_outside),
        })
    }

    /// The EnvCells whose bounds touch a box.
    pub fn env_cells_near(&self, near: Aabb) -> impl Iterator<Item = &EnvCell> {
        let each = self.env_cells.iter().zip(&self.rooms().bounds);
        each.filter(move |(_, bounds)| bounds.touches(&near)).map(|(env_cell, _)| env_cell)
    }

    /// The cell that the game picks for a place that is named in this landblock: the first room
    /// that holds `centre`, of the named one and those that it sees, and failing that the
    /// outdoors, if they can be seen.
    pub fn pick_cell(&self, place: Place, centre: Vec3) -> Option<Place> {
        self.pick_cell_under(place, centre, SealedRooms::Empty)
    }

    pub(crate) fn pick_cell_under(
        &self,
        place: Place,
        centre: Vec3,
        sealed: SealedRooms,
    ) -> Option<Place> {
        if !place.cell.is_indoor() {
            return place.outdoors();
        }
        let named = self.env_cell(place.cell)?;
        let mut near =
            std::iter::once(named).chain(named.visible().filter_map(|id| self.env_cell(id)));
        match near.find(|env_cell| env_cell.holds(centre, sealed)) {
            Some(env_cell) => Some(Place { cell: env_cell.id, ..place }),
            None => place.outdoors().filter(|_| named.is_seen_outside),
        }
    }

    /// The house that restricts entry to a land cell.
    #[inline]
    pub fn restriction(&self, cell: CellId) -> Option<ObjectId> {
        self.restrictions.iter().rev().find(|entry| entry.0 == cell).map(|entry| entry.1)
    }

    /// Whether a portal or a building's entrance names a cell.
    fn leads_to(&self, cell: CellId) -> bool {
        let mut portals = self.env_cells.iter().flat_map(|env_cell| &env_cell.portals);
        let mut entrances = self.buildings.iter().flat_map(|building| &building.entrances);
        portals.any(|portal| portal.leads_to == Some(cell))
            || entrances.any(|entrance| entrance.cell == cell)
    }

    /// No walk lists more of its EnvCells than this, dangling portals included.
    pub fn reach(&self) -> usize {
        self.env_cells.iter().map(|env_cell| 1 + env_cell.portals.len()).sum()
    }
}

#[doc(hidden)]
impl World {
    /// A landblock, if the world has it.
    pub fn landblock(&self, id: LandblockId) -> Result<Option<Arc<Landblock>>> {
        self.landblocks.get(id, || {
            let record = self.archive.get(id.terrain_record())?;
            record.map(|record| self.build_landblock(id, &record).map(Arc::new)).transpose()
        })
    }

    /// Why one of a landblock's `damaged_cells` cannot be read.
    pub(crate) fn damage_of(&self, cell: CellId) -> DataError {
        let not_finite = DataError::NotFinite(RecordId::cell(cell.0));
        self.archive.get::<dat::EnvCell>(cell.0).err().unwrap_or(not_finite)
    }

    /// Every landblock that the world has, ascending.
    pub fn landblock_ids(&self) -> Result<Vec<LandblockId>> {
        let records = self.archive.ids(File::Cell, 0..=u32::MAX)?.into_iter().map(CellId);
        Ok(records.filter(|id| id.low() == 0xFFFF).map(CellId::landblock).collect())
    }

    /// Every Setup that the world has, ascending.
    pub fn setup_ids(&self) -> Result<Vec<ModelId>> {
        Ok(self
            .archive
            .ids(File::Portal, 0x0200_0000..=0x02FF_FFFF)?
            .into_iter()
            .map(ModelId)
            .collect())
    }

    fn build_landblock(&self, id: LandblockId, record: &dat::LandBlock) -> Result<Landblock> {
        let (region, source) = (self.region()?, RecordId::cell(id.terrain_record()));
        let mut block = Landblock {
            id,
            terrain: Terrain::new(record, &region.heights),
            buildings: Vec::new(),
            statics: Vec::new(),
            env_cells: Vec::new(),
            damaged_cells: Vec::new(),
            rooms: OnceLock::new(),
            listed_rooms: 0,
            restrictions: Vec::new(),
            sources: vec![source, RecordId::portal(dat::Region::ID)],
            models: Vec::new(),
        };
        if record.has_info {
            let info_id = RecordId::cell(id.info_record());
            block.sources.push(info_id);
            if let Some(info) =
                self.followed(source, info_id, self.archive.get::<dat::LandBlockInfo>(info_id.id)?)
            {
                block.listed_rooms = info.cell_count;
                self.add_info(&mut block, info_id, info)?;
            }
        }
        self.add_scenery(&mut block, &region)?;
        self.add_rooms(&mut block)?;
        self.note_dangling_portals(&block);
        Ok(block)
    }

    fn add_info(
        &self,
        block: &mut Landblock,
        source: RecordId,
        info: dat::LandBlockInfo,
    ) -> Result<()> {
        for building in &info.buildings {
            let entrances = building.portals.iter().filter_map(|portal| {
                let index = usize::try_from(portal.entry_portal).ok()?;
                Some(Entrance { cell: block.id.cell(portal.entry_cell), portal: index })
            });
            let entrances = entrances.collect();
            let model = self.model_for(block, source, building.model)?;
            let frame = checked_frame(source, &building.frame)?;
            let portal_filter = OnceLock::new();
            block.buildings.push(Arc::new(Building { model, frame, entrances, portal_filter }));
        }
        block.restrictions = info.restrictions;
        self.add_objects(block, source, &info.objects, |index| StaticKey::LandblockObject { index })
    }

    fn add_rooms(&self, block: &mut Landblock) -> Result<()> {
        let listed = block.listed_rooms;
        let (first, last) =
            (block.id.cell(CellId::FIRST_INDOOR), block.id.cell(CellId::LAST_INDOOR));
        let entries = self.archive.entries(File::Cell, first.0..=last.0, 0)?;
        let lacking = listed as usize - entries.partition_point(|one| one.id - first.0 < listed);
        if lacking > 0 {
            self.note_fault(format!(
                "the world lacks {lacking} of the {listed} EnvCells of landblock {}",
                block.id
            ));
        }
        block.env_cells.reserve_exact(entries.len());
        let mut failures = Vec::new();
        for entry in &entries {
            let id = CellId(entry.id);
            match self.add_env_cell(block, entry, !block.is_left_over(id)) {
                Err(error @ (DataError::Damaged { record, .. } | DataError::NotFinite(record)))
                    if record == RecordId::cell(id.0) =>
                {
                    failures.push((id, error));
                }
                other => other?,
            }
        }
        // The game's own files have damaged records that were left over from removed content.
        for (id, error) in failures {
            if block.leads_to(id) {
                return Err(error);
            }
            self.note_fault(format!(
                "EnvCell {id} is damaged; nothing leads to it, so it is left out"
            ));
            block.damaged_cells.push(id);
        }
        Ok(())
    }

    /// Adds nothing unless the whole record is sound.
    fn add_env_cell(&self, block: &mut Landblock, entry: &Entry, is_listed: bool) -> Result<()> {
        let (id, source) = (CellId(entry.id), RecordId::cell(entry.id));
        let mut record: dat::EnvCell = self.archive.get_at(entry)?;
        let mut objects = std::mem::take(&mut record.objects);
        objects.truncate(if is_listed { objects.len() } else { 0 });
        let placed = objects.iter().filter(|object| object.model.0 != 0);
        ensure_finite(source, placed.flat_map(|object| numbers_of(&object.frame)))?;
        let environment = RecordId::portal(record.environment);
        let env_cell = self.build_env_cell(id, record)?;
        block.sources.extend([source, environment]);
        let Some(env_cell) = env_cell else { return Ok(()) };
        block.env_cells.push(env_cell);
        self.add_objects(block, source, &objects, |index| StaticKey::CellObject {
            cell: id.low(),
            index,
        })
    }

    fn add_objects(
        &self,
        block: &mut Landblock,
        source: RecordId,
        objects: &[dat::PlacedObject],
        key: impl Fn(u32) -> StaticKey,
    ) -> Result<()> {
        for (index, object) in (0..).zip(objects) {
            if let Some(model) = self.model_for(block, source, object.model)? {
                let frame = checked_frame(source, &object.frame)?;
                block.statics.push(Static {
                    key: key(index),
                    model,
                    frame,
                    scale: 1.0,
                    tilted_about_y: None,
                });
            }
        }
        Ok(())
    }

    /// A model that a landblock needs. The id 0 means none.
    pub(super) fn model_for(
        &self,
        block: &mut Landblock,
        named_by: RecordId,
        id: ModelId,
    ) -> Result<Option<Arc<Setup>>> {
        if id.0 == 0 {
            return Ok(None);
        }
        let index = match block.models.binary_search_by_key(&id, |known| known.0) {
            Ok(index) => index,
            Err(index) => {
                let model = self.followed(named_by, RecordId::portal(id.0), self.model(id)?);
                block.models.insert(index, (id, model));
                index
            }
        };
        Ok(block.models[index].1.clone())
    }

    fn note_dangling_portals(&self, block: &Landblock) {
        for env_cell in &block.env_cells {
            for to in env_cell.portals.iter().filter_map(|portal| portal.leads_to) {
                self.followed(
                    RecordId::cell(env_cell.id.0),
                    RecordId::cell(to.0),
                    block.env_cell(to),
                );
            }
        }
        for Entrance { cell, portal } in
            block.buildings.iter().flat_map(|building| &building.entrances)
        {
            if block.env_cell(*cell).is_none_or(|env_cell| *portal >= env_cell.portals.len()) {
                self.note_fault(format!(
                    "a building leads to portal {portal} of EnvCell {cell}, which the world lacks"
                ));
            }
        }
    }
}
