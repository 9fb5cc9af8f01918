//! Testing `check_pos` against its own cell and the neighbours that it reaches.

use super::{
    CellPosition, FOOT, HEAD, InsertType, Surroundings, Transition, TransitionState, TreeSpace,
};
use crate::behaviour::Behaviour::*;
use crate::event::Traits;
use crate::flood::{Buildings, Flood, WalkRules, stays_in};
use crate::geometry::{Lanes, Sphere, Vec3, land};
use crate::id::{CellId, ObjectId};
use crate::loaded::{Cell, Seed};
use crate::registry::Shadow;
use crate::rules::{HouseEntry, StepCells, StepPruning};
use crate::watch::{Obstacle, OnlyBehaviours, Watcher};

/// What the cell list was last built for. A stride asks for the same list several times.
#[derive(Clone, Copy, Default)]
pub(super) struct CellListCache {
    seed: CellId,
    centres: [Lanes; 2],
    /// Only land cells were in question, so height plays no part.
    is_level: bool,
    home: Option<CellId>,
    is_pruned: bool,
    /// The list is known to be the seed alone, which is also the home.
    is_alone: bool,
}

/// A loaded cell, with the owners that it lists.
#[derive(Clone, Copy)]
pub(super) struct TestedCell<'a> {
    id: CellId,
    cell: Cell<'a>,
    shadows: &'a [Shadow],
}

impl<'a> Surroundings<'a> {
    #[inline(always)]
    pub(super) fn cell(&self, id: CellId) -> Option<TestedCell<'a>> {
        Some(TestedCell { id, cell: self.loaded.cell(id)?, shadows: self.registry.shadows(id) })
    }
}

impl<'a, W: Watcher> Transition<'a, W> {
    /// The own cell, up to `tries` times, and then each neighbour once.
    #[inline(always)]
    pub(super) fn insert_into_cell(&mut self, tries: u32) -> TransitionState {
        let Some(TestedCell { id, cell, shadows }) =
            self.own_cell().filter(|_| self.path.check_pos.has_cell)
        else {
            return TransitionState::Collided;
        };
        let mut outcome = TransitionState::Ok;
        for attempt in 0..tries {
            if attempt > 0 && attempt + 1 == tries && !self.watcher.when(CellLastTry, true) {
                break;
            }
            outcome = self.find_collisions(id, cell, shadows);
            match outcome {
                TransitionState::Ok => return self.check_other_cells(),
                TransitionState::Collided => break,
                TransitionState::Adjusted | TransitionState::Slid => {}
            }
        }
        outcome
    }

    #[inline(always)]
    fn own_cell(&mut self) -> Option<TestedCell<'a>> {
        let id = self.path.check_pos.id;
        if self.own_cell.is_none_or(|own| own.id != id) {
            self.own_cell = self.around.cell(id);
        }
        self.own_cell
    }

    #[inline(never)]
    fn find_collisions(
        &mut self,
        id: CellId,
        cell: Cell<'a>,
        shadows: &[Shadow],
    ) -> TransitionState {
        let mut outcome = if self.object.mover.traits.contains(Traits::PLAYER) {
            self.check_entry_restrictions(id, cell)
        } else {
            TransitionState::Ok
        };
        if outcome == TransitionState::Ok {
            outcome = self.find_env_collisions(id, cell);
        }
        if outcome == TransitionState::Ok && self.path.insert_type != InsertType::InitialPlacement {
            outcome = self.find_obj_collisions(id, shadows);
        }
        if self.watcher.when(SlideDropsContact, outcome == TransitionState::Slid) {
            self.collisions.contact_plane = None;
        }
        outcome
    }

    /// Terrain and a building's shell, or a room's own tree.
    #[inline(always)]
    fn find_env_collisions(&mut self, id: CellId, cell: Cell<'a>) -> TransitionState {
        let block = id.landblock();
        match cell {
            Cell::EnvCell(_, env_cell) => {
                let pass = self.path.pass();
                let space = TreeSpace { frame: &env_cell.frame, block, scale: 1.0 };
                let outcome = self.test_tree(env_cell.tree().layout(), &space, pass, true);
                self.watcher.note(CellRoom, outcome != TransitionState::Ok);
                self.note_environment(outcome);
                self.met(id, Obstacle::EnvCell, pass, outcome)
            }
            Cell::Land(loaded) => {
                let outcome = self.validate_walkable(id, &loaded.content.terrain);
                self.met(id, Obstacle::Terrain, self.path.pass(), outcome);
                match loaded.building(id).and_then(|placed| placed.shell.as_ref()) {
                    Some(shell) if outcome == TransitionState::Ok => {
                        let pass = self.path.pass();
                        // This is how a mover can be inside a building's solid shell.
                        let is_entering =
                            self.watcher.when(CellDoorway, self.path.hits_interior_cell);
                        let outcome = self.test_part(shell, block, pass, !is_entering);
                        self.watcher.note(CellShell, outcome != TransitionState::Ok);
                        self.note_environment(outcome);
                        self.met(id, Obstacle::Shell, pass, outcome)
                    }
                    _ => outcome,
                }
            }
        }
    }

    /// A house keeps players out while it is unknown or barred.
    #[inline]
    fn check_entry_restrictions(&mut self, id: CellId, cell: Cell) -> TransitionState {
        let house = match cell {
            Cell::EnvCell(_, env_cell) => env_cell.restriction,
            Cell::Land(block) => block.content.restriction(id),
        };
        let bypasses = self.object.mover.traits.contains(Traits::BYPASS);
        let house = house.filter(|_| !self.watcher.when(HouseBypass, bypasses));
        let asks_once = self.rules().house_entry == HouseEntry::Once;
        let house = house
            .filter(|_| !asks_once || (id != self.path.first_cell && !self.object.is_admitted));
        house.map_or(TransitionState::Ok, |house| {
            let outcome = self.ask_house(id, house);
            self.object.is_admitted = asks_once && outcome == TransitionState::Ok;
            self.met(id, Obstacle::Restriction, self.path.pass(), outcome)
        })
    }

    fn ask_house(&mut self, id: CellId, house: ObjectId) -> TransitionState {
        let owners = self.around.owners;
        let house = owners.slot(house.into());
        self.watcher.note(HouseUnknown, house.is_none());
        let Some(house) = house else { return TransitionState::Collided };
        if !self.watcher.either(
            owners[house].traits.contains(Traits::BARRED),
            HouseBarred,
            HouseOpen,
        ) {
            return TransitionState::Ok;
        }
        if self.watcher.when(HouseFence, !id.is_indoor()) {
            let half = land::CELL_SIDE / 2.0;
            let shift = land::shift(self.path.curr_pos.id.landblock(), id.landblock());
            let from_centre = self.path.curr_pos.origin.xyz() + shift - (land::corner(id) + half);
            self.collisions.collision_normal = Some(match from_centre {
                offset if offset.y < -half => Vec3::NEG_Y,
                offset if offset.y > half => Vec3::Y,
                offset if offset.x < -half => Vec3::NEG_X,
                _ => Vec3::X,
            });
        }
        TransitionState::Collided
    }

    #[inline(always)]
    fn check_other_cells(&mut self) -> TransitionState {
        self.list_cells();
        if self.cell_list_cache.is_alone && self.path.check_pos.has_cell {
            TransitionState::Ok
        } else {
            self.check_listed_cells()
        }
    }

    #[inline(never)]
    fn check_listed_cells(&mut self) -> TransitionState {
        let tested = self.path.check_pos.has_cell.then_some(self.path.check_pos.id);
        let home = self.cell_list_cache.home;
        if !home.is_some_and(CellId::is_indoor) {
            self.prune_list();
        }
        // Quirk: a step up here rebuilds the list, and the loop goes on by index in the new one.
        let mut next = 0;
        while let Some(&id) = self.cell_array.get(next) {
            next += 1;
            if Some(id) != tested
                && let Some(TestedCell { cell, shadows, .. }) = self.around.cell(id)
            {
                let outcome = self.find_collisions(id, cell, shadows);
                if self.watcher.when(CellNeighbour, outcome != TransitionState::Ok) {
                    return outcome;
                }
            }
        }
        self.move_home(home)
    }

    #[inline(always)]
    fn move_home(&mut self, home: Option<CellId>) -> TransitionState {
        self.path.check_pos.has_cell = home.is_some();
        let block = self.path.check_pos.id.landblock();
        match home {
            Some(home) => {
                let old = self.path.check_pos.id;
                self.watcher.note(CellEntersRoom, home.is_indoor() && home != old);
                self.watcher.note(CellEntersLand, !home.is_indoor() && home != old);
                if self
                    .watcher
                    .when(CellCrossesSeam, !home.is_indoor() && home.landblock() != block)
                {
                    self.path.add_offset_to_check_pos(land::shift(block, home.landblock()));
                }
                self.path.check_pos.id = home;
            }
            None if self.watcher.when(CellNoneBelow, self.path.step_down) => {
                return TransitionState::Collided;
            }
            None if self.watcher.when(CellNoneIndoors, self.path.check_pos.id.is_indoor()) => {}
            None => {
                let under = land::look_up(block, self.path.check_pos.origin.xyz());
                self.watcher.note(if under.is_some() { CellUnloaded } else { CellOffMap }, true);
                let Some((id, origin)) = under else { return TransitionState::Collided };
                self.path.set_check_pos(CellPosition {
                    id,
                    has_cell: false,
                    origin: origin.into(),
                });
            }
        }
        TransitionState::Ok
    }

    #[inline]
    pub(super) fn rebuild_list(&mut self) {
        self.list_cells();
        self.prune_list();
    }

    #[inline(always)]
    fn prune_list(&mut self) {
        if self.rules().step_pruning == StepPruning::Visible {
            let (Surroundings { loaded, rules, .. }, seed) = (self.around, self.path.check_pos.id);
            let from = loaded.seed(seed);
            Flood::new(loaded, rules, &WalkRules::RETAIL, from, self.cell_array, &mut ()).prune();
            self.cell_list_cache.is_pruned = seed.is_indoor();
        }
    }

    /// Lists the cells that `check_pos` reaches, and notes the one that holds the foot's centre.
    #[inline(always)]
    fn list_cells(&mut self) {
        let CellListCache { seed, centres, is_level, is_pruned, .. } = self.cell_list_cache;
        let is_same = |sphere: usize| centres[sphere].is_at(self.path.centres[sphere], is_level);
        let is_whole = W::IS_RETAIL || !is_pruned;
        let is_current = seed == self.path.check_pos.id && is_same(FOOT) && is_same(HEAD);
        if !(W::SHORTCUTS && is_whole && is_current) {
            self.list_cells_anew();
        }
    }

    #[inline(never)]
    fn list_cells_anew(&mut self) {
        let accumulates = self.rules().step_cells == StepCells::Accumulated;
        if !accumulates {
            self.cell_array.clear();
        }
        let seed = Seed { id: self.path.check_pos.id, cell: self.own_cell().map(|own| own.cell) };
        if W::UNWATCHED_SHORTCUTS
            && !accumulates
            && let Some(buildings) = stays_in(seed, self.spheres_at(self.path.centres))
        {
            self.cell_array.push(seed.id);
            self.note_list(buildings, Some(seed.id));
            self.cell_list_cache.is_alone = true;
        } else {
            self.walk(seed);
        }
    }

    #[inline(never)]
    fn walk(&mut self, seed: Seed<'a>) {
        let body = self.spheres_at(self.path.centres);
        let body = &body[..1 + usize::from(self.object.has_head())];
        let (loaded, rules) = (self.around.loaded, self.rules());
        let watcher = &mut OnlyBehaviours(&*self.watcher);
        let mut flood =
            Flood::new(loaded, rules, &WalkRules::RETAIL, seed, self.cell_array, watcher);
        let buildings = flood.find_cell_list(body);
        let home = flood.find_home(body[FOOT].centre);
        self.note_list(buildings, home);
    }

    #[inline(always)]
    fn note_list(&mut self, buildings: Buildings, home: Option<CellId>) {
        let (seed, centres) = (self.path.check_pos.id, self.path.centres);
        let accumulates = self.rules().step_cells == StepCells::Accumulated;
        let is_in_old_room = accumulates && home.is_some_and(CellId::is_indoor);
        self.path.hits_interior_cell =
            seed.is_indoor() || buildings == Buildings::Entered || is_in_old_room;
        let has_old_room = accumulates && self.cell_array.iter().any(|cell| cell.is_indoor());
        let is_level = !seed.is_indoor() && buildings == Buildings::NoneNear && !has_old_room;
        self.cell_list_cache =
            CellListCache { seed, centres, is_level, home, is_pruned: false, is_alone: false };
    }

    #[inline]
    fn spheres_at(&self, centres: [Lanes; 2]) -> [Sphere; 2] {
        let sphere = |index: usize| Sphere {
            centre: centres[index].xyz(),
            radius: self.object.radius_of(index),
        };
        [sphere(FOOT), sphere(HEAD)]
    }

    /// Walks the last cell list again for the watcher, if the mover is to be listed in it.
    #[inline]
    pub fn show_carried_flood(&mut self) {
        if W::ON
            && self.object.mover.carries_cells
            && self.path.curr_pos.has_cell
            && !self.cell_array.is_empty()
        {
            let CellListCache { seed, centres, .. } = self.cell_list_cache;
            let body = self.spheres_at(centres);
            let body = &body[..1 + usize::from(self.object.has_head())];
            let key = self.around.owners[self.object.mover.slot].key;
            self.watcher.carried_flood_begins(key, seed, body);
            let (Surroundings { loaded, rules, .. }, details) = (self.around, &WalkRules::RETAIL);
            let seed = loaded.seed(seed);
            // Only the cells that this walk does not find for itself are left over.
            let mut cells = Vec::new();
            if rules.step_cells == StepCells::Accumulated {
                Flood::new(loaded, rules, details, seed, &mut cells, &mut ()).find_cell_list(body);
                cells = self.cell_array.iter().copied().filter(|id| !cells.contains(id)).collect();
            }
            let mut flood = Flood::new(loaded, rules, details, seed, &mut cells, self.watcher);
            flood.find_cell_list(body);
            if self.cell_list_cache.is_pruned {
                flood.prune();
            }
        }
    }
}
