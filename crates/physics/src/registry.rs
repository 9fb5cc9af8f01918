//! Which owners each cell lists, and which cells list each owner: one shadow for each pair.
//!
//! In retail a shadow is removed by moving the cell's last one into the gap, and added at the end. Movers
//! test shadows in order, so that order is part of the behaviour.

use crate::geometry::WideBox;
use crate::id::{CellId, LandblockId};
use crate::loaded::BlockTable;
use crate::rules::{ObjectOrder, ObjectRemoval};

/// An owner's place in the list of owners.
pub(super) type Slot = u32;

/// `CShadowObj`: one owner's entry in one cell.
#[derive(Clone, Copy)]
pub(super) struct Shadow {
    pub owner: Slot,
    /// Which of the owner's links leads here.
    link: u32,
    /// The owner's rough bounds, in the frame of this cell's landblock.
    pub bounds: WideBox,
}

/// An owner's side of a shadow. Knowing the shadow makes removal quick in a crowded cell.
#[derive(Clone, Copy)]
struct Link {
    cell: CellId,
    shadow: u32,
}

pub(super) struct ShadowRegistry {
    removal: ObjectRemoval,
    /// For each landblock, the shadows of each cell, by its low word.
    shadows: BlockTable<Vec<Vec<Shadow>>>,
    /// For each owner, its cells in the order of the walk.
    links: Vec<Vec<Link>>,
}

#[inline]
fn index(cell: CellId) -> usize {
    usize::from(cell.low())
}

/// `lists` are those of the cell's landblock, and `links` are the owner's.
#[inline(always)]
fn add_shadow(
    lists: &mut Vec<Vec<Shadow>>,
    links: &mut Vec<Link>,
    owner: Slot,
    cell: CellId,
    bounds: WideBox,
) {
    let index = index(cell);
    let shadows = if index < lists.len() { &mut lists[index] } else { lengthen(lists, index) };
    let shadow = shadows.len() as u32;
    shadows.push(Shadow { owner, link: links.len() as u32, bounds });
    links.push(Link { cell, shadow });
}

#[cold]
fn lengthen(lists: &mut Vec<Vec<Shadow>>, index: usize) -> &mut Vec<Shadow> {
    lists.resize_with(index + 1, Vec::new);
    &mut lists[index]
}

/// A cell's shadows, as a mover takes them.
#[inline(always)]
pub(super) fn in_test_order(
    shadows: &[Shadow],
    order: ObjectOrder,
) -> impl Iterator<Item = &Shadow> {
    let mut shadows = shadows.iter();
    std::iter::from_fn(move || match order {
        ObjectOrder::OldestFirst => shadows.next(),
        ObjectOrder::NewestFirst => shadows.next_back(),
    })
}

impl ShadowRegistry {
    pub fn new(removal: ObjectRemoval) -> Self {
        Self { removal, shadows: BlockTable::default(), links: Vec::new() }
    }

    /// Makes room for one more owner.
    pub fn add_slot(&mut self) {
        self.links.push(Vec::new());
    }

    #[inline]
    pub fn shadows(&self, cell: CellId) -> &[Shadow] {
        let lists = self.shadows.get(cell.landblock());
        lists.and_then(|lists| lists.get(index(cell))).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn cells(&self, owner: Slot) -> impl ExactSizeIterator<Item = CellId> + Clone {
        self.links[owner as usize].iter().map(|link| link.cell)
    }

    /// Lists an owner at the end of each of `cells`, and nowhere else. Its bounds are in the frame
    /// of `home`.
    #[inline(always)]
    pub fn list(&mut self, owner: Slot, cells: &[CellId], bounds: WideBox, home: LandblockId) {
        self.unlist(owner);
        let links = &mut self.links[owner as usize];
        let mut cells = cells;
        while let Some(block) = cells.first().map(|cell| cell.landblock()) {
            let (lists, bounds) = (self.shadows.get_mut(block), bounds.carried(home, block));
            while let [cell, rest @ ..] = cells
                && cell.landblock() == block
            {
                add_shadow(lists, links, owner, *cell, bounds);
                cells = rest;
            }
        }
    }

    #[inline(always)]
    pub fn unlist(&mut self, owner: Slot) {
        // Each of its cells lists it once, so no removal moves another of its shadows.
        while let Some(link) = self.links[owner as usize].pop() {
            self.remove_shadow(link);
        }
    }

    /// Like [`Self::list`], but the owner keeps its place in the cells where it already is, so
    /// that loading a neighbour does not change who a mover meets first. [`Self::set_bounds`] must
    /// follow.
    pub fn amend(&mut self, owner: Slot, cells: &[CellId]) {
        let mut old = std::mem::take(&mut self.links[owner as usize]);
        old.sort_unstable_by_key(|link| link.cell);
        let mut is_kept = vec![false; old.len()];
        for &cell in cells {
            let Ok(found) = old.binary_search_by_key(&cell, |link| link.cell) else {
                let links = &mut self.links[owner as usize];
                let lists = self.shadows.get_mut(cell.landblock());
                add_shadow(lists, links, owner, cell, WideBox::default());
                continue;
            };
            is_kept[found] = true;
            let links = &mut self.links[owner as usize];
            self.shadows.get_mut(cell.landblock())[index(cell)][old[found].shadow as usize].link =
                links.len() as u32;
            links.push(old[found]);
        }
        for (link, _) in old.into_iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
            self.remove_shadow(link);
        }
    }

    /// Gives each of an owner's shadows its bounds, which are in the frame of `home`.
    pub fn set_bounds(&mut self, owner: Slot, bounds: WideBox, home: LandblockId) {
        for &Link { cell, shadow } in &self.links[owner as usize] {
            self.shadows.get_mut(cell.landblock())[index(cell)][shadow as usize].bounds =
                bounds.carried(home, cell.landblock());
        }
    }

    /// Frees a landblock's lists, which must be empty, so that a sweep's memory stays bounded.
    pub fn release(&mut self, landblock: LandblockId) {
        *self.shadows.get_mut(landblock) = Vec::new();
    }

    #[inline(always)]
    fn remove_shadow(&mut self, Link { cell, shadow }: Link) {
        let shadows = &mut self.shadows.get_mut(cell.landblock())[index(cell)];
        if shadow as usize + 1 == shadows.len() {
            shadows.pop();
        } else if self.removal == ObjectRemoval::OrderKept {
            self.remove_shadow_in_order(cell, shadow);
        } else {
            shadows.swap_remove(shadow as usize);
            let moved = &shadows[shadow as usize];
            self.links[moved.owner as usize][moved.link as usize].shadow = shadow;
        }
    }

    #[cold]
    fn remove_shadow_in_order(&mut self, cell: CellId, shadow: u32) {
        let shadows = &mut self.shadows.get_mut(cell.landblock())[index(cell)];
        shadows.remove(shadow as usize);
        for (moved, place) in shadows[shadow as usize..].iter().zip(shadow..) {
            self.links[moved.owner as usize][moved.link as usize].shadow = place;
        }
    }
}
