//! A world's landblocks in squares, each of which is loaded at once.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use floodmark_physics::id::LandblockId;

/// Each run starts an outside engine anew, and each thread holds one run in memory. With sides of
/// 16 landblocks the game's map takes 256 runs, which load a quarter of it twice, as neighbours.
const TILE_SIDE: i32 = 16;

/// Of the landblocks that were `asked` for, or else of `all`. Each is ascending.
pub fn of(all: &BTreeSet<LandblockId>, asked: &[LandblockId]) -> Result<Vec<Vec<LandblockId>>> {
    let asked: BTreeSet<_> = asked.iter().copied().collect();
    if let Some(lacking) = asked.difference(all).next() {
        bail!("the world has no landblock {lacking}");
    }
    let mut tiles = BTreeMap::<_, Vec<_>>::new();
    for &id in if asked.is_empty() { all } else { &asked } {
        tiles.entry((id.x() / TILE_SIDE, id.y() / TILE_SIDE)).or_default().push(id);
    }
    Ok(tiles.into_values().collect())
}

pub fn with_neighbours(
    sites: &[LandblockId],
    all: &BTreeSet<LandblockId>,
) -> BTreeSet<LandblockId> {
    let around = sites.iter().flat_map(|site| site.neighbours().chain([*site]));
    around.filter(|id| all.contains(id)).collect()
}
