//! From an id as it was typed to what it names in a world.
//!
//! The two data files number their records apart, so 0x02000001 is both a Setup and a land cell of
//! the landblock 0x0200, and only the world can say which of them exist.

use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Error, Result, bail, ensure};
use floodmark_physics::dat::{self, DataError, RecordId};
use floodmark_physics::id::{CellId, LandblockId, ModelId};
use floodmark_physics::world::{Landblock, Setup, World};

use crate::support::text::counted;

const WANTED: &str = "give a landblock (0xA9B4), a cell (0xA9B40100), a Setup (0x02000001) or a \
                      GfxObj (0x01000001)";

pub enum Subject {
    Landblock(Arc<Landblock>),
    /// A land cell, or a room that the landblock has.
    Cell(Arc<Landblock>, CellId),
    Model(Arc<Setup>),
}

/// What the typed digits may mean: as hex, and then as the decimal that a trace may hold.
#[derive(Clone)]
pub struct TypedId(Vec<u32>);

impl FromStr for TypedId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim_ascii().to_ascii_lowercase();
        ensure!(
            !text.contains('#'),
            "that is a static's key; the id before the # shows the static with its model"
        );
        let digits = text.strip_prefix("0x").unwrap_or(&text);
        let is_short = digits.len() <= 4;
        let hex = u32::from_str_radix(digits, 16).ok();
        let hex = hex.map(|id| if is_short { LandblockId(id as u16).terrain_record() } else { id });
        let decimal = text.parse().ok().filter(|_| !is_short);
        let readings: Vec<_> = hex.into_iter().chain(decimal).collect();
        ensure!(!readings.is_empty() && !digits.starts_with('+'), "that is no id; {WANTED}");
        Ok(Self(readings))
    }
}

/// A pack of part of a world has nothing to show of a record that it knows nothing about.
pub(super) fn if_packed<T>(found: dat::Result<Option<T>>) -> dat::Result<Option<T>> {
    match found {
        Err(DataError::NotPacked(_)) => Ok(None),
        other => other,
    }
}

fn has(world: &World, record: RecordId) -> Result<bool> {
    Ok(if_packed(world.archive().contains(record).map(Some))? == Some(true))
}

fn is_model(id: u32) -> bool {
    ModelId(id).is_setup() || ModelId(id).is_gfx_obj()
}

fn is_landblock(id: CellId) -> bool {
    matches!(id.low(), 0 | 0xFFFE | 0xFFFF)
}

/// Whether the world has a landblock or a cell with this id.
///
/// # Errors
/// If the directory is damaged.
pub fn is_on_map(world: &World, id: u32) -> Result<bool> {
    let cell = CellId(id);
    let is_room = cell.is_valid() && cell.is_indoor();
    Ok((is_landblock(cell) || cell.is_valid())
        && has(world, RecordId::cell(cell.landblock().terrain_record()))?
        && (!is_room || has(world, RecordId::cell(id))?))
}

impl TypedId {
    /// A model comes before a cell of the same id, unless `cells_only`. `flags` are for the
    /// commands that an error suggests.
    ///
    /// # Errors
    /// If the world has no such thing, or it is damaged.
    pub fn find(&self, world: &World, cells_only: bool, flags: &str) -> Result<Subject> {
        for &id in &self.0 {
            if !cells_only && is_model(id) && has(world, RecordId::portal(id))? {
                return Ok(Subject::Model(world.model(ModelId(id))?.context(WANTED)?));
            }
            if is_on_map(world, id)? {
                return on_map(world, CellId(id));
            }
        }
        bail!("{}", why_absent(world, self.0[0], cells_only, flags)?)
    }
}

fn on_map(world: &World, id: CellId) -> Result<Subject> {
    let block = world.landblock(id.landblock())?.context(WANTED)?;
    if is_landblock(id) {
        return Ok(Subject::Landblock(block));
    }
    if id.is_indoor() && block.env_cell(id).is_none() {
        world.archive().get::<dat::EnvCell>(id.0)?;
        ensure!(!block.damaged_cells.contains(&id), DataError::NotFinite(RecordId::cell(id.0)));
        bail!("EnvCell {id} has no shape, since the world lacks the structure that it names");
    }
    Ok(Subject::Cell(block, id))
}

fn why_absent(world: &World, id: u32, cells_only: bool, flags: &str) -> Result<String> {
    let (cell, record) = (CellId(id), RecordId::portal(id));
    let block = cell.landblock();
    if !cells_only && has(world, record)? {
        return Ok(format!("{record} is of a kind that `show` does not describe; {WANTED}"));
    }
    let lacks = if world.archive().is_partial() {
        "this pack, which holds only part of a world, has no"
    } else {
        "the world has no"
    };
    let all = format!("`floodmark show{flags}` lists what it has");
    let may_be_model = !cells_only && is_model(id);
    let or_model = if may_be_model { format!("{record} and no ") } else { String::new() };
    if has(world, RecordId::cell(block.terrain_record()))? {
        let info = if_packed(world.archive().get::<dat::LandBlockInfo>(block.info_record()))?;
        let rooms = match info.map_or(0, |info| info.cell_count) {
            0 => "no rooms".to_owned(),
            count => format!("{} from 0x0100 on", counted(count.into(), "room")),
        };
        return Ok(format!(
            "{lacks} {or_model}cell {cell}: its landblock has the land cells 0x0001 to 0x0040 and \
             {rooms}, which `floodmark show {block}{flags}` lists"
        ));
    }
    Ok(match id >> 24 {
        _ if is_landblock(cell) => format!("{lacks} {or_model}landblock {block}; {all}"),
        _ if may_be_model => format!("{lacks} {record}; {all}"),
        0x50 | 0x70..=0x8F => format!(
            "{lacks} landblock {block}, and so no cell {cell}; if that is a live object's id, give \
             it to `explain` with its capture"
        ),
        _ => format!("{lacks} landblock {block}, and so no cell {cell}; {all}"),
    })
}
