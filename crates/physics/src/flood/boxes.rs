//! The box walk, which measures the box of every part.

use super::parts::{Part, Parts};
use super::{CellEdge, Flood};
use crate::behaviour::Behaviour::*;
use crate::geometry::{Aabb, EPSILON, Plane, Vec3, WideBox, land};
use crate::id::{CellId, LandblockId};
use crate::limits::MAX_FLOOD_CELLS;
use crate::loaded::{Block, Cell};
use crate::rules::{BuildingEntry, EntrancePlane, OutdoorAnchor, OutdoorExtent};
use crate::watch::{Test, Watcher};
use crate::world::{Building, EnvCell};

/// A portal's plane, to be crossed from its negative side.
#[derive(Clone, Copy)]
struct Crossing<'a> {
    edge: CellEdge,
    /// `plane` is in its space.
    env_cell: &'a EnvCell,
    plane: &'a Plane,
    /// What the box must cross, once its gate sphere has.
    box_plane: &'a Plane,
    /// Carries a part into the room's landblock.
    shift: Vec3,
    rejects_tangent: bool,
}

/// How many land cells the outdoor rectangle has on each side of its anchor.
#[derive(Default)]
struct Reaches {
    west: i32,
    east: i32,
    south: i32,
    north: i32,
}

/// The outdoor rectangle has more than [`MAX_FLOOD_CELLS`].
pub struct TooWide;

impl<W: Watcher> Flood<'_, W> {
    /// Lists the seed and the cells that the parts reach. Gives the landblock of the first part
    /// when the land cells were left out because that is not loaded.
    #[inline(never)]
    pub fn find_bbox_cell_list(
        &mut self,
        parts: &mut Parts,
    ) -> Result<Option<LandblockId>, TooWide> {
        let starts_outdoors = !self.seed.is_indoor() && (W::IS_RETAIL || self.cells.is_empty());
        self.add_seed();
        let mut awaited = None;
        if starts_outdoors {
            awaited = self.land_under_boxes(self.seed, parts)?;
        }
        let mut next = 0;
        while let Some(&cell) = self.cells.get(next) {
            match self.cell(cell) {
                Some(Cell::EnvCell(block, env_cell)) => {
                    let reached_outdoors = self.boxes_leave_env_cell(block, env_cell, parts);
                    if reached_outdoors {
                        awaited = self.land_under_boxes(cell, parts)?;
                    }
                }
                Some(Cell::Land(block)) => {
                    if self.is_outdoors_by_old_cell() {
                        awaited = self.land_under_boxes(cell, parts)?;
                    }
                    if let Some(placed) = block.building(cell) {
                        self.boxes_enter(block, next, &placed.building, parts);
                    }
                }
                None => {}
            }
            next += 1;
        }
        Ok(awaited)
    }

    /// Adds one filled rectangle that holds the first part's origin and every part's box.
    fn land_under_boxes(
        &mut self,
        from: CellId,
        parts: &mut Parts,
    ) -> Result<Option<LandblockId>, TooWide> {
        self.went_outdoors = true;
        let (home, mut reaches) = (self.seed.landblock(), Reaches::default());
        let by_every_part = self.rules().outdoor_anchor == OutdoorAnchor::EveryPart;
        let anchors = if by_every_part { parts.len() } else { parts.len().min(1) };
        for volume in 0..anchors {
            let origin = parts.origin(volume);
            let anchor = land::look_up(home, origin).map(|(anchor, _)| anchor);
            let may_be_unloaded = by_every_part || !self.details().needs_loaded_anchor;
            let is_usable = anchor.is_some_and(|anchor| {
                may_be_unloaded || self.loaded.block(anchor.landblock()).is_some()
            });
            let is_usable = !self.watcher.when(FloodAnchorUnloaded, !is_usable);
            let edge = CellEdge { from, to: anchor, portal: None };
            self.decide(Test::Anchor, edge, Some(volume), None, is_usable);
            match anchor {
                Some(anchor) if is_usable => {
                    self.add_rectangle(from, anchor, origin, parts, &mut reaches)?;
                }
                Some(anchor) => return Ok(Some(anchor.landblock())),
                None => {}
            }
        }
        Ok(None)
    }

    /// Widens `reaches` until from `anchor` they cover every part, and adds those cells.
    #[inline(always)]
    fn add_rectangle(
        &mut self,
        from: CellId,
        anchor: CellId,
        origin: Vec3,
        parts: &mut Parts,
        reaches: &mut Reaches,
    ) -> Result<(), TooWide> {
        let (home, rules) = (self.seed.landblock(), self.rules());
        let squares = !W::BEHAVIOURS
            || self.watcher.when(FloodFacesCamera, parts.each().any(|part| part.faces_camera()));
        let span = |mut part: Part| {
            if part.faces_camera() && squares {
                // Quirk: the origin is taken to be in the anchor's landblock, unshifted.
                let own = part.origin() + land::shift(anchor.landblock(), home);
                WideBox::around(own.into(), own.into(), part.gate_radius())
            } else {
                part.bounds(rules.box_refit)
            }
        };
        let mut all = WideBox::from(Aabb::NOTHING);
        let mut covered =
            land::well_within_cells(&WideBox::around(origin.into(), origin.into(), 0.0));
        for part in parts.each() {
            if !(W::UNWATCHED_SHORTCUTS && part.is_within(&covered)) {
                all = all.union(&span(part));
                covered = covered.union(&land::well_within_cells(&all));
            }
        }
        let all = Aabb::from(all);
        let (column, row) = anchor.grid();
        let (low, high) = (land::grid_at(home, all.min), land::grid_at(home, all.max));
        *reaches = Reaches {
            west: reaches.west.max(column - low.0),
            east: reaches.east.max(high.0 - column),
            south: reaches.south.max(row - low.1),
            north: reaches.north.max(high.1 - row),
        };
        let columns = column - reaches.west..column + reaches.east + 1;
        let rows = row - reaches.south..row + reaches.north + 1;
        if columns.len() as i64 * rows.len() as i64 > MAX_FLOOD_CELLS {
            return Err(TooWide);
        }
        self.watcher.note(FloodBoxBorder, columns.len() > 1 || rows.len() > 1);
        self.watcher.note(FloodBoxCorner, columns.len() > 1 && rows.len() > 1);
        self.watcher.note(FloodBoxAnchor, anchor != from && !from.is_indoor());

        // A watcher also hears of the ring of cells that the rectangle just misses.
        let spans: Vec<Aabb> =
            if W::ON { parts.each().map(span).map(Aabb::from).collect() } else { Vec::new() };
        let (ring, listed_before) = (i32::from(W::ON), self.cells.len());
        for column in columns.start - ring..columns.end + ring {
            for row in rows.start - ring..rows.end + ring {
                let Some(cell) = CellId::from_grid(column, row) else { continue };
                let (is_inside, edge) = (
                    !W::ON || columns.contains(&column) && rows.contains(&row),
                    CellEdge::direct(from, cell),
                );
                if is_inside
                    && rules.outdoor_extent == OutdoorExtent::OwnLandblock
                    && cell.landblock() != if from.is_indoor() { home } else { from.landblock() }
                {
                    self.decide(Test::OwnLandblock, edge, None, None, false);
                    continue;
                }
                if W::ON {
                    let Overhang { part, margin } = reach_into(cell, home, origin, &spans);
                    // A cell that only another anchor's reach brings in has no margin of its own.
                    let margin = Some(margin).filter(|&margin| {
                        rules.outdoor_anchor == OutdoorAnchor::FirstPart
                            || !is_inside
                            || margin >= 0.0
                    });
                    self.decide(Test::Rectangle, edge, Some(part), margin, is_inside);
                }
                // In retail the seed is the only land cell that can be listed already.
                let is_listed = cell == self.seed
                    || (!W::IS_RETAIL && self.cells[..listed_before].contains(&cell));
                if is_inside && !is_listed {
                    self.watcher.note(FloodBoxSeam, cell.landblock() != home);
                    self.cells.push(cell);
                }
            }
        }
        Ok(())
    }

    /// Adds the rooms behind a room's portals, and says whether it is time to add the land cells.
    fn boxes_leave_env_cell(
        &mut self,
        block: &Block,
        env_cell: &EnvCell,
        parts: &mut Parts,
    ) -> bool {
        let shift = self.shift_into(env_cell.id);
        let filter = self.may_filter(env_cell.id).then(|| env_cell.portal_filter(&block.content));
        let mut reached_outdoors = false;
        for (index, portal) in env_cell.portals.iter().enumerate() {
            let is_settled = match portal.leads_to {
                None => reached_outdoors || self.went_outdoors,
                Some(other) => self.has(other),
            };
            if is_settled || self.skips(env_cell, portal) {
                continue;
            }
            let edge = CellEdge { from: env_cell.id, to: portal.leads_to, portal: Some(index) };
            let other = portal.leads_to.and_then(|other| self.neighbour(block, other));
            let rejects_tangent = self.details().rejects_tangent_gates;
            let plane = &portal.outward;
            let crossing =
                Crossing { edge, env_cell, plane, box_plane: plane, shift, rejects_tangent };
            let passes = parts.near(filter, index).any(|(volume, ref mut part)| {
                self.box_crosses(crossing, volume, part)
                    && other.is_none_or(|other| {
                        self.box_reaches_env_cell(edge, volume, part, other, shift)
                    })
            });
            match portal.leads_to {
                None => reached_outdoors = self.watcher.when(FloodBoxExit, passes),
                Some(other) if self.watcher.when(FloodBoxRoom, passes) => self.cells.push(other),
                Some(_) => {}
            }
        }
        reached_outdoors
    }

    /// Enters the building on the land cell that is listed at `visiting`.
    fn boxes_enter(
        &mut self,
        block: &Block,
        visiting: usize,
        building: &Building,
        parts: &mut Parts,
    ) {
        let from = self.cells[visiting];
        let shift = self.shift_into(from);
        let filter = self.may_filter(from).then(|| building.portal_filter(&block.content));
        for (index, entrance) in building.entrances.iter().enumerate() {
            let Some(env_cell) = self.neighbour(block, entrance.cell) else { continue };
            let Some(portal) = env_cell.portals.get(entrance.portal) else { continue };
            if self.cells[..visiting].contains(&env_cell.id) {
                continue;
            }
            let edge = CellEdge { from, to: Some(env_cell.id), portal: Some(index) };
            let outward = match self.rules().entrance_plane {
                EntrancePlane::OwnPortal => &portal.outward,
                EntrancePlane::ByIndex => &env_cell.outward_by_index(entrance.portal),
            };
            let inward = outward.flipped();
            let box_plane = match self.rules().building_entry {
                BuildingEntry::Inward => &inward,
                BuildingEntry::Reversed => outward,
            };
            let crossing = Crossing {
                edge,
                env_cell,
                plane: &inward,
                box_plane,
                shift,
                rejects_tangent: false,
            };
            let passes = parts.near(filter, index).any(|(volume, ref mut part)| {
                self.box_crosses(crossing, volume, part)
                    && self.box_reaches_env_cell(edge, volume, part, env_cell, shift)
            });
            if self.watcher.when(FloodBoxEntrance, passes) {
                self.watcher.note(FloodBoxEntranceAcrossSeam, shift != Vec3::ZERO);
                // The game lists this room's neighbours ahead of the next entrance.
                self.add(env_cell.id);
                self.boxes_leave_env_cell(block, env_cell, parts);
            }
        }
    }

    /// Whether a part's gate sphere, and then its box, reach the positive side of a plane.
    /// The test is one-sided: a box that is wholly beyond the plane passes.
    #[inline(always)]
    fn box_crosses(&mut self, crossing: Crossing, volume: usize, part: &mut Part) -> bool {
        let Crossing { edge, env_cell, plane, box_plane, shift, rejects_tangent } = crossing;
        let Some(gate) = part.gate_in(env_cell, shift) else {
            return self.decide(Test::Gate, edge, Some(volume), None, false);
        };
        let margin = plane.distance(gate.centre) + (gate.radius + EPSILON);
        let is_short =
            self.watcher.when(FloodPortalGate, margin < 0.0 || (rejects_tangent && margin == 0.0));
        if !self.decide(Test::Gate, edge, Some(volume), Some(margin), !is_short) {
            return false;
        }
        let margin =
            part.bounds_in(env_cell, shift, self.rules().box_refit).farthest_beyond(box_plane)
                + EPSILON;
        let is_short = self.watcher.when(FloodPortalPlane, margin < 0.0);
        self.decide(Test::PortalPlane, edge, Some(volume), Some(margin), !is_short)
    }

    #[inline(always)]
    fn box_reaches_env_cell(
        &mut self,
        edge: CellEdge,
        volume: usize,
        part: &mut Part,
        env_cell: &EnvCell,
        shift: Vec3,
    ) -> bool {
        let bounds = part.bounds_in(env_cell, shift, self.rules().box_refit);
        let margins = env_cell.wide_bounds().margins_of_box(&bounds, EPSILON);
        let reaches = self.within_bounds(edge, volume, margins, 0.0);
        !self.watcher.when(FloodBoxOutsideRoom, !reaches)
    }
}

/// The part that decides whether a land cell is reached, and by how many metres it is.
struct Overhang {
    part: usize,
    margin: f32,
}

/// How far the rectangle around `anchor` and `spans` reaches into a land cell, across the border
/// where that is least, and the span that reaches farthest there.
fn reach_into(cell: CellId, home: LandblockId, anchor: Vec3, spans: &[Aabb]) -> Overhang {
    let low = land::corner(cell) + land::shift(cell.landblock(), home);
    let high = low + land::CELL_SIDE;
    let overs = |span: Aabb| {
        [span.max.x - low.x, high.x - span.min.x, span.max.y - low.y, high.y - span.min.y]
    };
    let farthest = |side: usize| {
        let reaches = spans.iter().map(|&span| overs(span)[side]).enumerate();
        let of_anchor = (0, overs(Aabb::cube(anchor, 0.0))[side]);
        reaches.fold(of_anchor, |best, next| if next.1 > best.1 { next } else { best })
    };
    let (part, margin) = (1..4)
        .map(farthest)
        .fold(farthest(0), |least, next| if next.1 < least.1 { next } else { least });
    Overhang { part, margin }
}
