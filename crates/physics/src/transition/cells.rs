//! Testing the trial against its own cell and the neighbours that it reaches.

use super::{FOOT, HEAD, Mode, Spot, Transition, TransitionState, TreeSpace};
use crate::event::Traits;
use crate::flood::{Buildings, Flood};
use crate::geometry::{Lanes, Sphere, Vec3, land};
use crate::id::{CellId, ObjectId};
use crate::loaded::Cell;
use crate::watch::{Obstacle, Watcher};

/// What the cell list was last built for. A stride asks for the same list several times.
#[derive(Clone, Copy, Default)]
pub(super) struct Listing {
    seed: CellId,
    centres: [Lanes; 2],
    /// Only land cells were in question, so height plays no part.
    is_level: bool,
    home: Option<CellId>,
}

impl<'a, W: Watcher> Transition<'a, W> {
    /// The own cell, up to `tries` times, and then each neighbour once.
    #[inline]
    pub(super) fn test_cells(&mut self, tries: u32) -> TransitionState {
        let id = self.trial.id;
        let Some(cell) = self.around.loaded.cell(id).filter(|_| self.trial.has_cell) else {
            return TransitionState::Collided;
        };
        let mut outcome = TransitionState::Ok;
        for _ in 0..tries {
            outcome = self.test_cell(id, cell);
            match outcome {
                TransitionState::Ok => return self.test_neighbours(),
                TransitionState::Collided => break,
                TransitionState::Adjusted | TransitionState::Slid => {}
            }
        }
        outcome
    }

    fn test_cell(&mut self, id: CellId, cell: Cell<'a>) -> TransitionState {
        let is_restricted = self.mover.traits & (Traits::PLAYER | Traits::BYPASS) == Traits::PLAYER;
        let mut outcome =
            if is_restricted { self.test_restriction(id, cell) } else { TransitionState::Ok };
        if outcome == TransitionState::Ok {
            outcome = self.test_fixtures(id, cell);
        }
        if outcome == TransitionState::Ok && self.mode != Mode::PushOut {
            outcome = self.test_objects(id);
        }
        if outcome == TransitionState::Slid {
            self.contact = None;
        }
        outcome
    }

    /// Terrain and a building's shell, or a room's own tree.
    #[inline]
    fn test_fixtures(&mut self, id: CellId, cell: Cell<'a>) -> TransitionState {
        let (block, pass) = (id.landblock(), self.pass());
        match cell {
            Cell::Room(_, room) => {
                let space = TreeSpace { frame: &room.frame, block, scale: 1.0 };
                let outcome = self.test_tree(room.tree().layout(), &space, pass, true);
                self.met(id, Obstacle::Room, pass, outcome)
            }
            Cell::Land(loaded) => {
                let outcome = self.test_terrain(id, &loaded.content.terrain);
                self.met(id, Obstacle::Terrain, pass, outcome);
                match loaded.site(id).and_then(|site| site.shell.as_ref()) {
                    Some(shell) if outcome == TransitionState::Ok => {
                        // This is how a mover can be inside a building's solid shell.
                        let outcome = self.test_part(shell, block, pass, !self.reached_indoors);
                        self.met(id, Obstacle::Shell, pass, outcome)
                    }
                    _ => outcome,
                }
            }
        }
    }

    /// A house keeps players out while it is unknown or barred.
    #[inline]
    fn test_restriction(&mut self, id: CellId, cell: Cell) -> TransitionState {
        let house = match cell {
            Cell::Room(_, room) => room.restriction,
            Cell::Land(block) => block.content.restriction(id),
        };
        house.map_or(TransitionState::Ok, |house| {
            let outcome = self.ask_house(id, house);
            self.met(id, Obstacle::Restriction, self.pass(), outcome)
        })
    }

    fn ask_house(&mut self, id: CellId, house: ObjectId) -> TransitionState {
        let owners = self.around.owners;
        let Some(house) = owners.slot(house.into()) else { return TransitionState::Collided };
        if !owners[house].traits.contains(Traits::BARRED) {
            return TransitionState::Ok;
        }
        if !id.is_indoor() {
            let half = land::CELL_SIDE / 2.0;
            let shift = land::shift(self.accepted.id.landblock(), id.landblock());
            let from_centre = self.accepted.origin.xyz() + shift - (land::corner(id) + half);
            self.collision_normal = Some(match from_centre {
                offset if offset.y < -half => Vec3::NEG_Y,
                offset if offset.y > half => Vec3::Y,
                offset if offset.x < -half => Vec3::NEG_X,
                _ => Vec3::X,
            });
        }
        TransitionState::Collided
    }

    fn test_neighbours(&mut self) -> TransitionState {
        let tested = self.trial.has_cell.then_some(self.trial.id);
        let home = self.rebuild_list();
        // Quirk: a climb in this loop rebuilds the list, and the loop goes on by index in the new one.
        let mut next = 0;
        while let Some(&id) = self.cells.get(next) {
            next += 1;
            if Some(id) != tested
                && let Some(cell) = self.around.loaded.cell(id)
            {
                let outcome = self.test_cell(id, cell);
                if outcome != TransitionState::Ok {
                    return outcome;
                }
            }
        }
        self.move_home(home)
    }

    #[inline]
    fn move_home(&mut self, home: Option<CellId>) -> TransitionState {
        self.trial.has_cell = home.is_some();
        let block = self.trial.id.landblock();
        match home {
            Some(home) => {
                if !home.is_indoor() && home.landblock() != block {
                    self.nudge(land::shift(block, home.landblock()));
                }
                self.trial.id = home;
            }
            None if self.settling => return TransitionState::Collided,
            None if self.trial.id.is_indoor() => {}
            None => {
                let Some((id, origin)) = land::look_up(block, self.trial.origin.xyz()) else {
                    return TransitionState::Collided;
                };
                self.set_trial(Spot { id, has_cell: false, origin: origin.into() });
            }
        }
        TransitionState::Ok
    }

    /// Lists the cells that the trial reaches, and gives the one that holds the foot's centre:
    /// the first room that does, else the last land cell.
    #[inline]
    pub(super) fn rebuild_list(&mut self) -> Option<CellId> {
        let Listing { seed, centres, is_level, home } = self.listing;
        let is_same = |sphere: usize| centres[sphere].is_at(self.centres[sphere], is_level);
        if seed == self.trial.id && is_same(FOOT) && is_same(HEAD) {
            return home;
        }
        self.walk();
        self.listing.home
    }

    #[inline(never)]
    fn walk(&mut self) {
        let (loaded, seed, centres) = (self.around.loaded, self.trial.id, self.centres);
        let sphere =
            |index: usize| Sphere { centre: self.centre(index), radius: self.radius_of(index) };
        let body = [sphere(FOOT), sphere(HEAD)];
        let body = &body[..1 + usize::from(self.has_head())];
        let buildings = Flood::new(loaded, true, seed, self.cells, &mut ()).spheres(body);
        let home = loaded.cell(seed).and_then(|_| self.find_home());
        self.reached_indoors = seed.is_indoor() || buildings == Buildings::Entered;
        let is_level = !seed.is_indoor() && buildings == Buildings::NoneNear;
        self.listing = Listing { seed, centres, is_level, home };
    }

    #[inline]
    fn find_home(&self) -> Option<CellId> {
        let mut home = None;
        for &id in self.cells.iter() {
            let centre = self.centre(FOOT) - self.shift_from(id.landblock());
            match self.around.loaded.cell(id) {
                Some(Cell::Room(_, room)) if room.contains(centre) => return Some(id),
                Some(Cell::Land(block)) if block.content.terrain.under(id, centre).is_some() => {
                    home = Some(id);
                }
                _ => {}
            }
        }
        home
    }
}
