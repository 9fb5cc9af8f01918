//! Builds small worlds. Records are encoded here, independently of the parsers, and go
//! through the product's container writer.
//!
//! ```ignore
//! let mut world = WorldBuilder::new();                    // has a Region and the human Setup
//! world.land(TOWN).flat(10.0);
//! let slab = world.gfx(Gfx::solid([-1.0, -0.1, 0.0], [1.0, 0.1, 2.5]));
//! let door = world.setup(Setup::of([slab]).sphere([0.0, 0.0, 0.5], 0.5));
//! let hall = world.room(TOWN, [10.0, 10.0, 10.0], [16.0, 16.0, 13.0]);
//! let porch = world.room(TOWN, [12.0, 16.0, 10.0], [14.0, 17.0, 12.5]);
//! world.join(hall, porch).exit(porch, Side::North).house(at([13.0, 13.0, 10.0]), &[porch]);
//! world.cell(hall).object(door, turned([13.0, 16.0, 10.0], 180.0));
//! let archive = world.archive();                          // or `world.folder()`
//! ```

mod cell;
mod land;
mod mesh;
mod model;
mod motion;

use std::collections::BTreeMap;

pub use cell::{Cell, Portal, Side};
use floodmark_physics::dat::{Archive, File, RecordId};
use floodmark_physics::geometry::{Aabb, Frame, Rotation, Vec3};
use floodmark_physics::id::{CellId, Command, LandblockId, ModelId, MotionTableId};
pub use land::{Building, Land, Region, SceneObject};
pub use mesh::{Polygon, Solid, cuboid, pierced, polygon, prism};
pub use model::{Gfx, Setup};
pub use motion::{AnimationFrame, Clip, Drift, MotionTable};
use tempfile::TempDir;

use crate::bytes::{Put, bytes, each, list};
use crate::records::{self, Records};

/// A landblock in the middle of the map, for tests that need just one.
pub const TOWN: LandblockId = LandblockId(0xA9B4);

/// A frame that is not turned.
pub fn at(origin: impl Into<Vec3>) -> Frame {
    Frame::new(origin.into(), Rotation::IDENTITY)
}

/// A frame turned about z, anticlockwise as seen from above.
pub fn turned(origin: impl Into<Vec3>, degrees: f64) -> Frame {
    Frame::new(origin.into(), Rotation::facing(-degrees, 0.0))
}

/// Ids are given out in ascending order from 0x1000 within each type, and from 0x0100 for cells.
pub struct WorldBuilder {
    pub region: Region,
    pub gfx_objs: BTreeMap<ModelId, Gfx>,
    pub setups: BTreeMap<ModelId, Setup>,
    pub lands: BTreeMap<LandblockId, Land>,
    pub cells: BTreeMap<CellId, Cell>,
    /// Finished records. They replace whatever else has their id, and an empty one removes it.
    pub raw: BTreeMap<RecordId, Vec<u8>>,
}

impl Default for WorldBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl WorldBuilder {
    pub fn new() -> Self {
        let mut world = Self {
            region: Region::default(),
            gfx_objs: BTreeMap::new(),
            setups: BTreeMap::new(),
            lands: BTreeMap::new(),
            cells: BTreeMap::new(),
            raw: BTreeMap::new(),
        };
        let body = world.gfx(Gfx::solid([-0.3, -0.2, 0.0], [0.3, 0.2, 1.8]).without_physics());
        world.setups.insert(ModelId::HUMAN, Setup::human(body));
        world
    }

    pub fn gfx(&mut self, gfx: Gfx) -> ModelId {
        add_model(&mut self.gfx_objs, 0x0100_1000, gfx)
    }

    pub fn setup(&mut self, setup: Setup) -> ModelId {
        self.setup_from(0x0200_1000, setup)
    }

    /// Gives a Setup the first free id from `first` on.
    pub fn setup_from(&mut self, first: u32, setup: Setup) -> ModelId {
        add_model(&mut self.setups, first, setup)
    }

    /// A degrade table from each level's GfxObj and mode, nearest first.
    pub fn degrade_table(&mut self, levels: &[(ModelId, u32)]) -> u32 {
        let level = |&(model, mode): &(ModelId, u32)| bytes![model, mode, 10.0, 25.0, 50.0];
        self.add(0x1100_1000, list(levels.iter().map(level)))
    }

    /// A GfxObj that only an editor draws: its nearest level is seen from no distance at all.
    pub fn marker(&mut self, gfx: Gfx) -> ModelId {
        let id = self.gfx(gfx.clone());
        let levels = [bytes![id, 1, [0.0; 3]], bytes![0, 1, [f32::MAX; 3]]];
        let table = self.add(0x1100_1000, list(levels));
        self.gfx_objs.insert(id, gfx.degrades_by(table));
        id
    }

    /// A PhysicsScript that plays one sound.
    pub fn script(&mut self) -> u32 {
        let (start_time, table_sound, both_ways) = ([0u8; 8], 2, 0);
        self.add(0x3300_1000, list([bytes![start_time, table_sound, both_ways, 1]]))
    }

    /// An animation from its poses, each a frame for every part.
    pub fn animation(&mut self, poses: &[&[Frame]]) -> u32 {
        let frame = |pose: &&[Frame]| AnimationFrame { parts: pose.to_vec(), ..Default::default() };
        self.animation_of(&Vec::from_iter(poses.iter().map(frame)))
    }

    pub fn animation_of(&mut self, frames: &[AnimationFrame]) -> u32 {
        self.add(0x0300_1000, motion::animation(frames))
    }

    /// A motion table whose default state plays the clips.
    pub fn motion_table(&mut self, clips: &[Clip]) -> MotionTableId {
        self.table(&MotionTable::default().cycle(Command::NON_COMBAT, Command::READY, clips))
    }

    pub fn table(&mut self, table: &MotionTable) -> MotionTableId {
        MotionTableId(self.add(0x0900_1000, table.encode()))
    }

    /// A Scene. It appears where [`Region::scenery`] and the terrain words put it.
    pub fn scene(&mut self, objects: &[SceneObject]) -> u32 {
        self.add(0x1200_1000, list(objects.iter().map(SceneObject::encode)))
    }

    /// A landblock, which starts flat at height 0 and empty.
    pub fn land(&mut self, landblock: LandblockId) -> &mut Land {
        self.lands.entry(landblock).or_default()
    }

    pub fn cell(&mut self, id: CellId) -> &mut Cell {
        self.cells.get_mut(&id).expect("the cell was added")
    }

    /// Adds an EnvCell after the landblock's last.
    pub fn add_cell(&mut self, landblock: LandblockId, cell: Cell) -> CellId {
        self.land(landblock);
        let id = landblock.cell(CellId::FIRST_INDOOR + self.cell_count(landblock));
        self.cells.insert(id, cell);
        id
    }

    /// Adds a closed box of a cell, between two corners in the landblock's frame.
    pub fn room(&mut self, landblock: LandblockId, min: [f32; 3], max: [f32; 3]) -> CellId {
        self.add_cell(landblock, Cell::room(min, max))
    }

    /// Opens a pair of portals over all of the wall, floor or ceiling that two rooms share.
    pub fn join(&mut self, a: CellId, b: CellId) -> &mut Self {
        let (first, second) = (self.cell(a).bounds(), self.cell(b).bounds());
        let shared = Aabb { min: first.min.max(second.min), max: first.max.min(second.max) };
        self.join_at(a, b, shared)
    }

    /// Opens a pair of portals in a flat box. The two rooms must have the same frame.
    pub fn join_at(&mut self, a: CellId, b: CellId, opening: Aabb) -> &mut Self {
        self.cell(a).open(opening, Some(b));
        self.cell(b).open(opening, Some(a));
        self
    }

    /// Makes one whole side of a room an exit to the outdoors.
    pub fn exit(&mut self, room: CellId, side: Side) -> &mut Self {
        let opening = side.of(self.cell(room).bounds());
        self.cell(room).open(opening, None);
        self
    }

    /// Adds a building whose portals lead in through every exit of the given cells.
    pub fn building(
        &mut self,
        landblock: LandblockId,
        model: ModelId,
        frame: Frame,
        entries: &[CellId],
    ) -> &mut Self {
        let exits = |&id: &CellId| {
            let portals = (0..).zip(&self.cells[&id].portals);
            portals.filter(|(_, portal)| portal.to.is_none()).map(move |(index, _)| (id, index))
        };
        let portals = entries.iter().flat_map(exits).collect();
        self.land(landblock).buildings.push(Building { model, frame, portals });
        self
    }

    /// A [`building`](Self::building) with nothing to collide with.
    pub fn house(&mut self, frame: Frame, entries: &[CellId]) -> &mut Self {
        let shell = self.gfx(Gfx::solid([-1.0; 3], [1.0; 3]).without_physics());
        self.building(entries[0].landblock(), shell, frame, entries)
    }

    /// Every record's bytes.
    pub fn records(&self) -> Records {
        let mut records = BTreeMap::new();
        let mut add = |id: RecordId, body: Vec<u8>| records.insert(id, bytes![id.id, body]);
        add(RecordId::portal(0x1300_0000), self.region.encode());
        for (id, gfx) in &self.gfx_objs {
            add(RecordId::portal(id.0), gfx.encode());
        }
        for (id, setup) in &self.setups {
            let is_solid = |part| self.gfx_objs.get(part).is_some_and(Gfx::has_physics);
            add(RecordId::portal(id.0), setup.encode(setup.parts.iter().any(is_solid)));
        }
        for (&landblock, land) in &self.lands {
            let cells: Vec<u16> = self.cells_of(landblock).map(|(id, _)| id.low()).collect();
            let faces_in = |cell, index: i16| {
                let portal =
                    self.cells.get(&cell).and_then(|cell| cell.portals.get(index as usize));
                portal.is_none_or(Portal::faces_in)
            };
            let info = land.encode_info(self.cell_count(landblock), &cells, faces_in);
            add(RecordId::cell(landblock.terrain_record()), land.encode_terrain(info.is_some()));
            info.map(|info| add(RecordId::cell(landblock.info_record()), info));
        }
        for (environment, (&id, cell)) in (0x1000u16..).zip(&self.cells) {
            let structures = list([cell.encode_structure()]);
            add(RecordId::portal(0x0D00_0000 + u32::from(environment)), structures);
            add(RecordId::cell(id.0), cell.encode(id, environment, self));
        }
        records.extend(self.raw.clone());
        records.retain(|_, record| !record.is_empty());
        records
    }

    /// The bytes of the portal file and of the cell file.
    pub fn files(&self) -> [Vec<u8>; 2] {
        records::files(&self.records())
    }

    pub fn archive(&self) -> Archive {
        records::archive(&self.records())
    }

    /// A temporary folder with the two data files.
    pub fn folder(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        for (file, content) in File::BOTH.into_iter().zip(self.files()) {
            std::fs::write(folder.path().join(file.name()), content).unwrap();
        }
        folder
    }

    fn add(&mut self, first: u32, body: impl Put) -> u32 {
        let id = (first..).find(|&id| !self.raw.contains_key(&RecordId::portal(id))).unwrap();
        self.raw.insert(RecordId::portal(id), bytes![id, body]);
        id
    }

    fn cells_of(&self, landblock: LandblockId) -> impl Iterator<Item = (&CellId, &Cell)> {
        self.cells.range(landblock.cell(0)..=landblock.cell(0xFFFF))
    }

    fn cell_count(&self, landblock: LandblockId) -> u16 {
        self.cells_of(landblock).last().map_or(0, |(id, _)| id.low() - CellId::FIRST_INDOOR + 1)
    }
}

fn add_model<T>(models: &mut BTreeMap<ModelId, T>, first: u32, model: T) -> ModelId {
    let id = (first..).map(ModelId).find(|id| !models.contains_key(id)).unwrap();
    models.insert(id, model);
    id
}

/// A count of one or two bytes, then the items.
fn compact_list(items: Vec<Vec<u8>>) -> Vec<u8> {
    let count = u16::try_from(items.len()).ok().filter(|&count| count < 0x4000).unwrap();
    let [high, low] = count.to_be_bytes();
    bytes![(count >= 0x80).then_some(0x80 | high), low, each(items)]
}
