//! The sphere walk, for primitives, sorting spheres and the bodies of movers.

use super::{CellEdge, Flood};
use crate::behaviour::Behaviour::*;
use crate::geometry::{EPSILON, Sphere, Vec3, land};
use crate::id::CellId;
use crate::loaded::{Block, Cell, Seed};
use crate::watch::{Test, Watcher};
use crate::world::{Building, EnvCell, Portal, PortalFilter};

/// How far outside a cell's planes a sphere still counts as reaching it.
const CELL_PADDING: f32 = 0.01;

/// What a walk came to do with the buildings on its land cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Buildings {
    NoneNear,
    Passed,
    Entered,
}

/// What a walk would do with buildings, if it is plain without walking that it would list the seed
/// alone, and that the seed holds the first sphere's centre.
#[inline(always)]
pub fn stays_in(seed: Seed, spheres: [Sphere; 2]) -> Option<Buildings> {
    let is_clear_of = |filter: &PortalFilter| !filter.is_near(&spheres);
    match seed.cell? {
        Cell::EnvCell(block, room) => {
            let stays = is_clear_of(room.portal_filter(&block.content));
            (stays && room.contains(spheres[0].centre)).then_some(Buildings::NoneNear)
        }
        Cell::Land(block) => {
            let is_within =
                |Sphere { centre, radius }| land::is_well_within(seed.id, centre, radius);
            if !(is_within(spheres[0]) && is_within(spheres[1])) {
                return None;
            }
            let Some(placed) = block.building(seed.id) else { return Some(Buildings::NoneNear) };
            is_clear_of(placed.building.portal_filter(&block.content)).then_some(Buildings::Passed)
        }
    }
}

#[inline(always)]
fn is_ruled_out(filter: Option<&PortalFilter>, portal: usize, spheres: &[Sphere]) -> bool {
    let beyond = filter.map(|filter| filter.beyond(portal));
    beyond.is_some_and(|beyond| !spheres.iter().any(|sphere| beyond.might_reach(sphere)))
}

impl<W: Watcher> Flood<'_, W> {
    /// Lists the cells that the spheres reach. An outdoor seed is not listed for its own sake.
    #[inline(always)]
    pub fn find_cell_list(&mut self, spheres: &[Sphere]) -> Buildings {
        if self.seed.is_indoor() {
            self.watcher.note(FloodOwnRoom, true);
            self.add_seed();
        } else {
            self.land_under_spheres(self.seed, spheres);
        }
        let mut buildings = Buildings::NoneNear;
        if spheres.is_empty() || self.seed_cell.is_none() {
            return buildings;
        }
        let mut next = 0;
        while let Some(&cell) = self.cells.get(next) {
            match self.cell(cell) {
                Some(Cell::EnvCell(block, env_cell)) => {
                    self.spheres_leave_env_cell(block, env_cell, spheres)
                }
                Some(Cell::Land(block)) => {
                    if self.is_outdoors_by_old_cell() {
                        self.land_under_spheres(cell, spheres);
                    }
                    if let Some(placed) = block.building(cell) {
                        buildings = buildings.max(self.spheres_enter(
                            block,
                            cell,
                            &placed.building,
                            spheres,
                        ));
                    }
                }
                None => {}
            }
            next += 1;
        }
        buildings
    }

    /// The listed cell that holds a point: the first room that does, else the last land cell.
    #[inline(always)]
    pub fn find_home(&self, point: Vec3) -> Option<CellId> {
        self.seed_cell?;
        let mut home = None;
        for &id in self.cells.iter() {
            let point = point - land::shift(id.landblock(), self.seed.landblock());
            match self.cell(id) {
                Some(Cell::EnvCell(_, room)) if room.holds(point, self.rules().sealed_rooms) => {
                    return Some(id);
                }
                Some(Cell::Land(block)) if block.content.terrain.under(id, point).is_some() => {
                    home = Some(id);
                }
                _ => {}
            }
        }
        home
    }

    /// Cuts the list down to the seed's EnvCell and the cells that this can see.
    pub fn prune(&mut self) {
        let Some(Cell::EnvCell(_, env_cell)) = self.seed_cell else { return };
        for index in (0..self.cells.len()).rev() {
            let cell = self.cells[index];
            let is_kept = cell == env_cell.id || env_cell.visible().any(|visible| visible == cell);
            if self.watcher.when(FloodPruned, !is_kept) {
                self.decide(Test::Visible, CellEdge::direct(env_cell.id, cell), None, None, false);
                self.cells.remove(index);
            }
        }
    }

    #[inline]
    fn sphere_shift(&self, cell: CellId) -> Vec3 {
        self.watcher.note(FloodSphereUnshifted, cell.landblock() != self.seed.landblock());
        // Adding −0.0 changes no number, so it compiles to nothing.
        if self.details().shifts_spheres { self.shift_into(cell) } else { -Vec3::ZERO }
    }

    /// Each sphere adds at most 3 × 3 land cells, however large it is.
    #[inline(always)]
    fn land_under_spheres(&mut self, from: CellId, spheres: &[Sphere]) {
        if std::mem::replace(&mut self.went_outdoors, true) {
            return;
        }
        for (volume, sphere) in spheres.iter().enumerate() {
            if W::SHORTCUTS
                && !W::ON
                && land::is_well_within(self.seed, sphere.centre, sphere.radius)
            {
                self.add(self.seed);
            } else if self.land_under_sphere(from, sphere, volume).is_none() {
                return;
            }
        }
    }

    /// `None` for a sphere that is off the map.
    #[inline(never)]
    fn land_under_sphere(&mut self, from: CellId, sphere: &Sphere, volume: usize) -> Option<()> {
        let Sphere { centre, radius } = *sphere;
        let (under, point) = land::look_up(self.seed.landblock(), centre)?;
        let offset = point - land::corner(under);
        // How far the sphere reaches over the west, east, south and north borders.
        let far_side = land::CELL_SIDE - radius;
        let over = [radius - offset.x, offset.x - far_side, radius - offset.y, offset.y - far_side];
        // The sphere must move this far to be out of the cell.
        let depth = 2.0 * radius - over[0].max(over[1]).max(over[2]).max(over[3]);
        self.decide(
            Test::UnderSphere,
            CellEdge::direct(from, under),
            Some(volume),
            Some(depth),
            true,
        );
        self.watcher.note(FloodSphereOtherCell, under != self.seed);
        self.watcher.note(FloodSphereWide, radius > land::CELL_SIDE / 2.0);
        self.add(under);
        if W::ON
            || W::BEHAVIOURS
            || over[0] > 0.0
            || over[1] > 0.0
            || over[2] > 0.0
            || over[3] > 0.0
        {
            self.land_around(under, over, volume);
        }
        Some(())
    }

    /// In the game's order: the column to the east, that to the west, and then north and south.
    fn land_around(&mut self, under: CellId, [west, east, south, north]: [f32; 4], volume: usize) {
        let (column, row) = under.grid();
        let mut reach = |dx: i32, over_x: f32, dy: i32, over_y: f32| {
            let behaviour = if dx != 0 && dy != 0 { FloodSphereCorner } else { FloodSphereBorder };
            let reaches = self.watcher.when(behaviour, over_x > 0.0 && over_y > 0.0);
            if (reaches || W::ON)
                && let Some(cell) = CellId::from_grid(column + dx, row + dy)
            {
                let (edge, margin) = (CellEdge::direct(under, cell), over_x.min(over_y));
                if self.decide(Test::Border, edge, Some(volume), Some(margin), reaches) {
                    self.add(cell);
                }
            }
        };
        let all = f32::INFINITY;
        for (dx, over_x) in [(1, east), (-1, west), (0, all)] {
            if over_x > 0.0 || !W::UNWATCHED_SHORTCUTS {
                if dx != 0 {
                    reach(dx, over_x, 0, all);
                }
                reach(dx, over_x, 1, north);
                reach(dx, over_x, -1, south);
            }
        }
    }

    #[inline(always)]
    fn spheres_leave_env_cell(&mut self, block: &Block, env_cell: &EnvCell, spheres: &[Sphere]) {
        let shift = self.sphere_shift(env_cell.id);
        let filter = self.may_filter(env_cell.id).then(|| env_cell.portal_filter(&block.content));
        let mut reached_outdoors = false;
        for (index, portal) in env_cell.portals.iter().enumerate() {
            let edge = CellEdge { from: env_cell.id, to: portal.leads_to, portal: Some(index) };
            match portal.leads_to {
                None if reached_outdoors || self.went_outdoors => {}
                Some(other) if self.has(other) || self.skips(env_cell, portal) => {}
                _ if is_ruled_out(filter, index, spheres) => {}
                None => {
                    let reaches = self.spheres_at_portal(edge, env_cell, portal, spheres, shift);
                    reached_outdoors = self.watcher.when(FloodSphereExit, reaches);
                }
                Some(other) => {
                    let reaches = match self.neighbour(block, other) {
                        Some(other) => self.spheres_reach_env_cell(edge, other, spheres, shift),
                        None => self.spheres_at_portal(edge, env_cell, portal, spheres, shift),
                    };
                    if self.watcher.when(FloodSphereRoom, reaches) {
                        self.cells.push(other);
                    }
                }
            }
        }
        if reached_outdoors {
            self.land_under_spheres(env_cell.id, spheres);
        }
    }

    /// The test on a portal's plane alone. At an exit it is two-sided: a sphere that is wholly
    /// beyond the doorway does not pass.
    #[inline]
    fn spheres_at_portal(
        &mut self,
        edge: CellEdge,
        env_cell: &EnvCell,
        portal: &Portal,
        spheres: &[Sphere],
        shift: Vec3,
    ) -> bool {
        let is_exit = edge.to.is_none();
        let padding = if is_exit { EPSILON } else { self.details().unloaded_portal_padding };
        spheres.iter().enumerate().any(|(volume, sphere)| {
            let beyond = portal.outward.distance(env_cell.frame.to_local(sphere.centre + shift));
            let gap = if self.watcher.when(FloodSphereBeyondExit, is_exit && beyond > 0.0) {
                beyond
            } else {
                -beyond
            };
            let margin = (sphere.radius + padding) - gap;
            self.decide(Test::PortalPlane, edge, Some(volume), Some(margin), margin > 0.0)
        })
    }

    #[inline]
    fn spheres_reach_env_cell(
        &mut self,
        edge: CellEdge,
        env_cell: &EnvCell,
        spheres: &[Sphere],
        shift: Vec3,
    ) -> bool {
        let least = self.details().least_sphere_margin;
        spheres.iter().enumerate().any(|(volume, sphere)| {
            let centre = env_cell.frame.to_local(sphere.centre + shift);
            let reach = sphere.radius + CELL_PADDING;
            self.within_bounds(
                edge,
                volume,
                env_cell.wide_bounds().margins_of_point(centre, reach),
                least,
            )
        })
    }

    fn spheres_enter(
        &mut self,
        block: &Block,
        from: CellId,
        building: &Building,
        spheres: &[Sphere],
    ) -> Buildings {
        let shift = self.sphere_shift(from);
        let mut entered = Buildings::Passed;
        let filter = self.may_filter(from).then(|| building.portal_filter(&block.content));
        for (index, entrance) in building.entrances.iter().enumerate() {
            if is_ruled_out(filter, index, spheres) {
                continue;
            }
            let edge = CellEdge { from, to: Some(entrance.cell), portal: Some(index) };
            let room = self.neighbour(block, entrance.cell);
            let reaches =
                room.is_some_and(|room| self.spheres_reach_env_cell(edge, room, spheres, shift));
            if self.watcher.when(FloodSphereEntrance, reaches) {
                entered = Buildings::Entered;
                self.add(entrance.cell);
            }
        }
        entered
    }
}
