//! The landblocks that are loaded, and each of their cells found in constant time.

use std::sync::Arc;

use crate::geometry::{Vec3, land};
use crate::id::{CellId, LandblockId, ModelId, StaticKey};
use crate::posed_shape::PosedTree;
use crate::rules::{OutdoorSeed, Rules, SecondBuilding, ShellFrame};
use crate::shapes::PartArray;
use crate::world::{Building, EnvCell, Landblock};

/// A value for each landblock, in columns that are made when they are first written to.
pub(super) struct BlockTable<T>(Box<[Option<Box<[T; 256]>>; 256]>);

impl<T> Default for BlockTable<T> {
    fn default() -> Self {
        Self(Box::new([const { None }; 256]))
    }
}

impl<T: Default> BlockTable<T> {
    #[inline(always)]
    pub fn get(&self, id: LandblockId) -> Option<&T> {
        let [column, row] = [id.0 >> 8, id.0 & 0xFF].map(usize::from);
        Some(&self.0[column].as_ref()?[row])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: LandblockId) -> &mut T {
        let [column, row] = [id.0 >> 8, id.0 & 0xFF].map(usize::from);
        &mut self.0[column].get_or_insert_with(Self::new_column)[row]
    }

    #[cold]
    fn new_column() -> Box<[T; 256]> {
        Box::new(std::array::from_fn(|_| T::default()))
    }
}

#[derive(Default)]
pub(super) struct Loaded {
    blocks: BlockTable<Option<Box<Block>>>,
}

/// A loaded landblock, with what the rule set makes of its buildings.
pub(super) struct Block {
    pub content: Arc<Landblock>,
    /// By land cell.
    buildings: [Option<Box<PlacedBuilding>>; 64],
}

/// A building on the land cell that it is attached to.
pub(super) struct PlacedBuilding {
    pub building: Arc<Building>,
    /// Only a building's first part collides.
    pub shell: Option<PosedTree>,
    /// The GfxObj of that part.
    pub shell_model: Option<ModelId>,
}

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Land(&'a Block),
    EnvCell(&'a Block, &'a EnvCell),
}

/// The cell that a walk starts from, which need not be loaded.
#[derive(Clone, Copy)]
pub(super) struct Seed<'a> {
    pub id: CellId,
    pub cell: Option<Cell<'a>>,
}

/// The land cell of a static or a building that `block` lists.
pub(super) fn outdoor_seed(block: LandblockId, origin: Vec3, rules: &Rules) -> Option<CellId> {
    match rules.outdoor_seed {
        OutdoorSeed::Clamped => Some(land::clamp(block, origin)),
        OutdoorSeed::LookedUp => land::cell_within(block, origin),
    }
}

impl Loaded {
    pub fn insert(&mut self, content: Arc<Landblock>, rules: &Rules) {
        let mut buildings = [const { None }; 64];
        for building in &content.buildings {
            if let Some(cell) = outdoor_seed(content.id, building.frame.origin, rules) {
                let placed = &mut buildings[land::index(cell)];
                if placed.is_none() || rules.second_building == SecondBuilding::Last {
                    *placed = Some(Box::new(PlacedBuilding::new(building, rules)));
                }
            }
        }
        let id = content.id;
        *self.blocks.get_mut(id) = Some(Box::new(Block { content, buildings }));
    }

    pub fn remove(&mut self, id: LandblockId) -> bool {
        self.blocks.get_mut(id).take().is_some()
    }

    #[inline]
    pub fn block(&self, id: LandblockId) -> Option<&Block> {
        self.blocks.get(id)?.as_deref()
    }

    #[inline(always)]
    pub fn seed(&self, id: CellId) -> Seed<'_> {
        Seed { id, cell: self.cell(id) }
    }

    #[inline]
    pub fn cell(&self, id: CellId) -> Option<Cell<'_>> {
        let block = self.block(id.landblock())?;
        if id.is_indoor() {
            block.content.env_cell(id).map(|env_cell| Cell::EnvCell(block, env_cell))
        } else {
            Some(Cell::Land(block))
        }
    }
}

impl Block {
    pub fn shells(&self) -> impl Iterator<Item = &PosedTree> {
        let placed = self.buildings.iter().take_while(|_| !self.content.buildings.is_empty());
        placed.flatten().filter_map(|placed| placed.shell.as_ref())
    }

    #[inline]
    pub fn building(&self, cell: CellId) -> Option<&PlacedBuilding> {
        self.buildings[land::index(cell)].as_deref()
    }
}

impl PlacedBuilding {
    fn new(building: &Arc<Building>, rules: &Rules) -> Self {
        let mut shell_model = None;
        let shell = building.model.clone().and_then(|model| {
            let part_array =
                PartArray::new(model, 1.0, Some(StaticKey::LandblockObject { index: 0 }));
            let parts = part_array.parts(rules);
            let part = parts.first().filter(|part| part.slot == 0)?;
            shell_model = Some(part.gfx_obj.id);
            Some(PosedTree {
                tree: part.gfx_obj.tree.clone()?,
                frame: match rules.shell_frame {
                    ShellFrame::Part => {
                        building.frame.child(part.part_frame.origin, part.part_frame.rotation)
                    }
                    ShellFrame::Building => building.frame,
                },
                scale: part.default_scale,
            })
        });
        Self { building: building.clone(), shell, shell_model }
    }
}
