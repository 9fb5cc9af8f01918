//! The walks that find which cells an owner's volumes reach.
//!
//! Both fill one list without duplicates and visit it from first to last, so they are breadth
//! first. A cell that is not loaded can be listed but is never visited.

mod boxes;
mod parts;
mod rules;
mod spheres;
mod volumes;

pub(super) use self::rules::WalkRules;
pub(super) use self::spheres::{Buildings, stays_in};
pub(super) use self::volumes::PosedVolumes;
use crate::geometry::{Margins, Vec3, land};
use crate::id::CellId;
use crate::loaded::{Block, Cell, Loaded, Seed};
use crate::rules::{HiddenPortals, Rules};
use crate::watch::{Decision, Test, Watcher};
use crate::world::{EnvCell, Portal};

/// One walk. All its geometry is in the frame of the seed's landblock.
pub(super) struct Flood<'a, W> {
    loaded: &'a Loaded,
    rules: &'a Rules,
    details: &'static WalkRules,
    seed: CellId,
    seed_cell: Option<Cell<'a>>,
    cells: &'a mut Vec<CellId>,
    watcher: &'a mut W,
    /// The land cells have been added, which happens at most once.
    went_outdoors: bool,
}

/// The edge from one cell to another that a test is about.
#[derive(Clone, Copy)]
struct CellEdge {
    from: CellId,
    to: Option<CellId>,
    portal: Option<usize>,
}

impl CellEdge {
    #[inline]
    fn direct(from: CellId, to: CellId) -> Self {
        Self { from, to: Some(to), portal: None }
    }
}

impl<'a, W: Watcher> Flood<'a, W> {
    /// The walk adds to `cells`, and also visits those that are there already.
    #[inline(always)]
    pub fn new(
        loaded: &'a Loaded,
        rules: &'a Rules,
        details: &'static WalkRules,
        Seed { id: seed, cell: seed_cell }: Seed<'a>,
        cells: &'a mut Vec<CellId>,
        watcher: &'a mut W,
    ) -> Self {
        let mut flood =
            Self { loaded, rules, details, seed, seed_cell, cells, watcher, went_outdoors: false };
        if W::ON {
            for index in 0..flood.cells.len() {
                let edge = CellEdge::direct(seed, flood.cells[index]);
                flood.decide(Test::LeftOver, edge, None, None, true);
            }
        }
        flood
    }

    #[inline(always)]
    fn rules(&self) -> &'a Rules {
        W::rules(self.rules)
    }

    #[inline(always)]
    fn details(&self) -> &'static WalkRules {
        if W::IS_RETAIL { &WalkRules::RETAIL } else { self.details }
    }

    #[inline(always)]
    fn cell(&self, id: CellId) -> Option<Cell<'a>> {
        if id == self.seed { self.seed_cell } else { self.loaded.cell(id) }
    }

    /// Whether the land cell that is being visited was left in the list by an earlier walk, and
    /// this one has yet to go outdoors.
    #[inline(always)]
    fn is_outdoors_by_old_cell(&self) -> bool {
        !W::IS_RETAIL && !self.went_outdoors
    }

    /// Adds a cell that retail's walk cannot have listed yet.
    #[inline(always)]
    fn add_new(&mut self, cell: CellId) {
        if W::IS_RETAIL { self.cells.push(cell) } else { self.add(cell) }
    }

    #[inline]
    fn has(&self, cell: CellId) -> bool {
        // A plain loop: lists are a few cells long, too short for `contains` to pay for its set-up.
        for &listed in self.cells.iter() {
            if listed == cell {
                return true;
            }
        }
        false
    }

    #[inline]
    fn add(&mut self, cell: CellId) {
        if !self.has(cell) {
            self.cells.push(cell);
        }
    }

    #[inline]
    pub fn add_seed(&mut self) {
        self.decide(Test::Seed, CellEdge::direct(self.seed, self.seed), None, None, true);
        self.add_new(self.seed);
    }

    /// A room of the same landblock, if it counts as loaded.
    #[inline]
    fn neighbour<'b>(&self, block: &'b Block, cell: CellId) -> Option<&'b EnvCell> {
        block.content.env_cell(cell).filter(|env_cell| {
            !(self.details().skips_unbounded_rooms && env_cell.bounds().is_empty())
        })
    }

    #[inline]
    fn skips(&self, from: &EnvCell, portal: &Portal) -> bool {
        let is_unseen = |to| !from.visible().any(|visible| visible == to);
        (self.details().skips_unsound_portals && !portal.is_sound())
            || (self.rules().hidden_portals == HiddenPortals::Ignored
                && portal.leads_to.is_some_and(is_unseen))
    }

    /// Whether a cell's portal filter is to be used. It is in the frame of the cell's landblock.
    #[inline(always)]
    fn may_filter(&self, cell: CellId) -> bool {
        W::UNWATCHED_SHORTCUTS && cell.landblock() == self.seed.landblock()
    }

    /// What carries a point into the frame of `cell`'s landblock.
    #[inline]
    fn shift_into(&self, cell: CellId) -> Vec3 {
        land::shift(self.seed.landblock(), cell.landblock())
    }

    /// Passes on the result of a test, after telling the watcher.
    #[inline]
    fn decide(
        &mut self,
        test: Test,
        edge: CellEdge,
        volume: Option<usize>,
        margin: Option<f32>,
        passed: bool,
    ) -> bool {
        if W::ON {
            let CellEdge { from, to, portal } = edge;
            self.watcher.decided(Decision { test, from, to, portal, volume, margin, passed });
        }
        passed
    }

    /// Whether a volume reaches at least `limit` inside every bounding plane of a cell.
    #[inline]
    fn within_bounds(
        &mut self,
        edge: CellEdge,
        volume: usize,
        mut margins: impl Iterator<Item = Margins>,
        limit: f32,
    ) -> bool {
        if !W::ON {
            return !margins.any(|margins| margins.any_below(limit));
        }
        let least = margins.map(Margins::least).reduce(f32::min);
        self.decide(
            Test::CellBounds,
            edge,
            Some(volume),
            least,
            least.is_none_or(|least| least >= limit),
        )
    }
}
