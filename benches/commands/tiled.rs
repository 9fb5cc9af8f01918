//! A world of the real one's size, made by tiling a synthetic one over the whole map.

use std::path::Path;

use floodmark_physics::dat::container::Writer;
use floodmark_physics::dat::{Archive, File, RecordId};
use floodmark_physics::id::LandblockId;
use floodmark_physics::world::World;

/// How many times a large dungeon repeats its source, which gives it thousands of rooms.
const LARGE_DUNGEON: u16 = 14;
/// The rooms that each room of a large dungeon can see.
const LONG_VISIBLE_LIST: u16 = 250;
/// Metres between the repeats.
const APART: f32 = 400.0;

/// One source landblock's records.
struct Tile {
    terrain: Vec<u8>,
    info: Option<Vec<u8>>,
    rooms: Vec<Vec<u8>>,
}

fn half(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes([bytes[at], bytes[at + 1]])
}

fn put(bytes: &mut [u8], at: usize, value: &[u8]) {
    bytes[at..at + value.len()].copy_from_slice(value);
}

impl Tile {
    fn read(archive: &Archive, id: LandblockId) -> Self {
        let read = |id| archive.read(RecordId::cell(id)).unwrap().map(|bytes| bytes.into_owned());
        let info = read(id.info_record());
        let rooms = (0..info.as_ref().map_or(0, |info| half(info, 4)))
            .map(|n| read(id.cell(0x100 + n).0).unwrap());
        Self { terrain: read(id.terrain_record()).unwrap(), rooms: rooms.collect(), info }
    }

    fn write(&self, out: &mut Writer, id: LandblockId, repeats: u16, has_info: bool) {
        let mut add = |low: u16, mut record: Vec<u8>| {
            put(&mut record, 0, &id.cell(low).0.to_le_bytes());
            out.add(id.cell(low).0, &record).unwrap();
        };
        let (count, mut terrain) = (self.rooms.len() as u16, self.terrain.clone());
        match self.info.clone().filter(|_| has_info) {
            None => put(&mut terrain, 4, &[0; 4]),
            Some(mut info) => {
                for (n, room) in (0..count * repeats).zip(self.rooms.iter().cycle()) {
                    let mut room =
                        if repeats > 1 { repeated(room, n / count, count) } else { room.clone() };
                    put(&mut room, 8, &id.cell(0x100 + n).0.to_le_bytes());
                    add(0x100 + n, room);
                }
                put(&mut info, 4, &(count * repeats).to_le_bytes());
                add(0xFFFE, info);
            }
        }
        add(0xFFFF, terrain);
    }
}

/// An EnvCell as it is in a later repeat of its dungeon: renumbered, shifted, and seeing far more.
fn repeated(room: &[u8], repeat: u16, count: u16) -> Vec<u8> {
    let mut room = room.to_vec();
    let frame = 20 + 2 * usize::from(room[12]);
    let portals = frame + 28;
    let visible = portals + 8 * usize::from(room[13]);
    let objects = visible + 2 * usize::from(half(&room, 14));
    let object_count = if room[4] & 0x2 == 0 { 0 } else { usize::from(half(&room, objects)) };
    for at in (portals + 4..visible).step_by(8).chain((visible..objects).step_by(2)) {
        let renumbered = half(&room, at).saturating_add(repeat * count);
        put(&mut room, at, &renumbered.to_le_bytes());
    }
    for at in (0..object_count).map(|n| objects + 8 + 32 * n).chain([frame]) {
        let x =
            f32::from_le_bytes(room[at..at + 4].try_into().unwrap()) + f32::from(repeat) * APART;
        put(&mut room, at, &x.to_le_bytes());
    }
    let more = (half(&room, 14)..LONG_VISIBLE_LIST).flat_map(|n| (0x100 + n).to_le_bytes());
    room.splice(objects..objects, more);
    put(&mut room, 14, &LONG_VISIBLE_LIST.to_le_bytes());
    room
}

/// Writes the two data files. The source's own landblocks stay where they are.
pub fn write(source: &Path, folder: &Path) {
    let world = World::new(Archive::open(source).unwrap());
    let ids = world.landblock_ids().unwrap();
    let tiles: Vec<_> = ids.iter().map(|&id| Tile::read(world.archive(), id)).collect();
    let is_dungeon = |index: &usize| !ids[*index].neighbours().any(|next| ids.contains(&next));
    let (dungeons, outdoors): (Vec<_>, Vec<_>) = (0..ids.len()).partition(is_dungeon);

    let mut out = Writer::new(File::Cell);
    for n in 0..255 * 255 {
        let id = LandblockId::at(n / 255, n % 255).unwrap();
        let pick = |indices: &[usize]| &tiles[indices[n as usize / 7 % indices.len()]];
        // The shares give about the real files' 735,000 EnvCells and 640,000 listed statics.
        match ids.binary_search(&id) {
            Ok(own) => tiles[own].write(&mut out, id, 1, true),
            _ if n % 641 == 0 => pick(&dungeons).write(&mut out, id, LARGE_DUNGEON, true),
            _ if n % 40 == 0 => pick(&dungeons).write(&mut out, id, 1, true),
            _ => pick(&outdoors).write(&mut out, id, 1, n % 4 == 1),
        }
    }
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join(File::Cell.name()), out.finish().unwrap()).unwrap();
    let portal = std::fs::read(source.join(File::Portal.name())).unwrap();
    std::fs::write(folder.join(File::Portal.name()), portal).unwrap();
}

/// Its size, for the report.
pub fn describe(folder: &Path) -> String {
    let world = World::new(Archive::open(folder).unwrap());
    let records = world.archive().ids(File::Cell, 0..=u32::MAX).unwrap().len();
    let (mut listed, mut all, mut most_rooms) = (0, 0, 0);
    for id in world.landblock_ids().unwrap() {
        let block = world.landblock(id).unwrap().unwrap();
        let is_scenery = |key| matches!(key, floodmark_physics::id::StaticKey::Scenery { .. });
        listed += block.statics.iter().filter(|object| !is_scenery(object.key)).count();
        all += block.statics.len();
        most_rooms = most_rooms.max(block.env_cells().len());
    }
    format!(
        "{records} cell records, {listed} listed statics, {all} with scenery, up to {most_rooms} rooms in a landblock"
    )
}
