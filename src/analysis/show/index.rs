//! What a whole world has. The directories say most of it, so few records are decoded.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::dat::container::Entry;
use floodmark_physics::dat::{self, Archive, File};
use floodmark_physics::id::{CellId, LandblockId, ModelId};
use rayon::prelude::*;
use serde::Serialize;

use super::Detail;

/// The text lists every landblock of a world that has no more than this.
pub const MOST_LANDBLOCKS: usize = 40;
/// Of a larger world it lists so many with buildings, and so many dungeons.
const EXAMPLES: usize = 8;

#[derive(Serialize)]
pub struct Index {
    /// It is a pack of only the records that some traces need.
    pub partial: bool,
    pub landblocks: Vec<Summary>,
    pub setups: BTreeMap<Kind, Vec<ModelId>>,
    pub gfxobjs: BTreeMap<Kind, Vec<ModelId>>,
    /// How many landblocks there are, also where the list is brief, and how many have an info record.
    #[serde(skip)]
    pub landblock_count: usize,
    #[serde(skip)]
    pub furnished_count: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct Summary {
    pub id: LandblockId,
    pub rooms: u32,
    pub buildings: usize,
    /// Those outdoors, without scenery.
    pub statics: usize,
    /// Its info record cannot be read, so the counts are unknown.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub damaged: bool,
}

/// The first of these that a model has is what retail collides with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Bsp,
    Cylinders,
    Spheres,
    Nothing,
    Damaged,
}

type ByKind = BTreeMap<Kind, Vec<ModelId>>;

impl Index {
    pub fn of(archive: &Archive, detail: Detail) -> Result<Self> {
        let (blocks, models) = rayon::join(|| landblocks(archive), || models(archive));
        let (blocks, [setups, gfxobjs]) = (blocks?, models?);
        let summary = |&(id, info): &(LandblockId, Option<Entry>)| Summary::of(archive, id, info);
        let landblocks = if blocks.len() <= detail.most(MOST_LANDBLOCKS) {
            blocks.par_iter().map(summary).collect()
        } else {
            examples(blocks.iter().map(summary))
        };
        Ok(Self {
            partial: archive.is_partial(),
            landblocks,
            setups,
            gfxobjs,
            landblock_count: blocks.len(),
            furnished_count: blocks.iter().filter(|(_, info)| info.is_some()).count(),
        })
    }
}

impl Summary {
    fn of(archive: &Archive, id: LandblockId, info: Option<Entry>) -> Self {
        let info = info.map(|entry| archive.get_at::<dat::LandBlockInfo>(&entry)).transpose();
        let damaged = info.is_err();
        let info = info.ok().flatten().unwrap_or_default();
        let (buildings, statics) = (info.buildings.len(), info.objects.len());
        Self { id, rooms: info.cell_count, buildings, statics, damaged }
    }
}

/// Each landblock, with the entry of its info record.
fn landblocks(archive: &Archive) -> Result<Vec<(LandblockId, Option<Entry>)>> {
    let entries = archive.entries(File::Cell, 0..=u32::MAX, 0xFFFE)?;
    let block = |entry: &Entry| CellId(entry.id).landblock();
    let of_one = entries.chunk_by(|a, b| block(a) == block(b)).filter_map(|entries| {
        let (last, info) = entries.split_last()?;
        (last.id == block(last).terrain_record()).then(|| (block(last), info.first().copied()))
    });
    Ok(of_one.collect())
}

/// The first few with buildings and the first few dungeons; failing those, the first of all.
fn examples(mut all: impl Iterator<Item = Summary> + Clone) -> Vec<Summary> {
    let first = all.clone().take(EXAMPLES);
    let (mut towns, mut dungeons) = (Vec::new(), Vec::new());
    while towns.len() + dungeons.len() < 2 * EXAMPLES
        && let Some(block) = all.find(|block| block.buildings > 0 || block.rooms > 0)
    {
        let list = if block.buildings > 0 { &mut towns } else { &mut dungeons };
        list.extend((list.len() < EXAMPLES).then_some(block));
    }
    towns.extend(dungeons);
    if towns.is_empty() { first.collect() } else { towns }
}

/// The Setups and the GfxObjs. As in the census, parts count as named, whatever their degrade
/// tables say.
fn models(archive: &Archive) -> Result<[ByKind; 2]> {
    let by_kind = |prefix: u32, kind: &(dyn Fn(&Entry) -> dat::Result<Kind> + Sync)| {
        let entries = archive.entries(File::Portal, prefix..=prefix | 0xFF_FFFF, 0)?;
        let kinds: Vec<_> =
            entries.par_iter().map(|it| kind(it).unwrap_or(Kind::Damaged)).collect();
        let mut models = ByKind::new();
        for (entry, kind) in entries.iter().zip(kinds) {
            models.entry(kind).or_default().push(ModelId(entry.id));
        }
        anyhow::Ok(models)
    };
    let gfxobjs = by_kind(0x0100_0000, &|entry| {
        let has_bsp = archive.flags_at(entry)? & dat::GfxObj::HAS_PHYSICS != 0;
        Ok(if has_bsp { Kind::Bsp } else { Kind::Nothing })
    })?;
    let solid = gfxobjs.get(&Kind::Bsp).map_or(&[][..], Vec::as_slice);
    let setups = by_kind(0x0200_0000, &|entry| {
        let setup: dat::Setup = archive.get_at(entry)?;
        Ok(if setup.parts.iter().any(|part| solid.binary_search(part).is_ok()) {
            Kind::Bsp
        } else if !setup.cylinders.is_empty() {
            Kind::Cylinders
        } else if !setup.spheres.is_empty() {
            Kind::Spheres
        } else {
            Kind::Nothing
        })
    })?;
    Ok([setups, gfxobjs])
}
