//! The placement search, which puts an object at a pose without travelling there.

use super::ground::Descent;
use super::{
    CellPosition, CollisionInfo, FOOT, InsertType, LANDING, ROUNDS, Transition, TransitionState,
};
use crate::behaviour::Behaviour::*;
use crate::event::{Place, Traits};
use crate::geometry::{EPSILON, Vec3, vec3};
use crate::id::State;
use crate::loaded::Cell;
use crate::rules::PlacementTries;
use crate::watch::Watcher;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlacementOutcome {
    Placed,
    NoRoom,
}

/// How far the search goes, and the least distance between its points: a human's foot.
const SEARCH_RADIUS: f32 = 4.0;
const RING_SPACING: f32 = 0.48;
/// A foot of less than this radius searches less far, at points one radius apart.
const SMALL_FOOT: f32 = 0.125;
const SMALL_SEARCH_RADIUS: f32 = 2.0;
/// Below this radius the rings would have millions of points, so it stands in for a smaller one.
const LEAST_RING_SPACING: f32 = 0.01;

impl<W: Watcher> Transition<'_, W> {
    /// Leaves the object at `curr_pos`, unless it finds no room. With no cell to start from, it
    /// waits outside the world.
    pub fn find_placement_position(&mut self) -> PlacementOutcome {
        let start = self.starting_position();
        self.path.set_check_pos(start);
        self.path.accept();
        self.watcher.note(PlaceNoCell, !start.has_cell);
        let is_placed = !start.has_cell
            || self.watcher.when(PlaceAsSent, self.object.mover.traits.contains(Traits::AS_SENT))
            || (self.leave_walls() && self.find_placement_pos() && self.put_down());
        self.watcher.note(PlaceNoRoom, !is_placed);
        if is_placed { PlacementOutcome::Placed } else { PlacementOutcome::NoRoom }
    }

    fn starting_position(&self) -> CellPosition {
        let (loaded, position) = (self.around.loaded, self.path.check_pos);
        let named = Place { cell: position.id, origin: position.origin.xyz() };
        let picked = match loaded.block(position.id.landblock()) {
            Some(block) => block.content.pick_cell_under(
                named,
                self.path.centre(FOOT),
                self.rules().sealed_rooms,
            ),
            None if position.id.is_indoor() => None,
            None => named.outdoors(),
        };
        if let Some(Place { cell, .. }) = picked.filter(|picked| picked.cell != named.cell) {
            let is_next_door = || match loaded.cell(named.cell) {
                Some(Cell::EnvCell(_, room)) => {
                    room.portals.iter().any(|way| way.leads_to == Some(cell))
                }
                _ => false,
            };
            self.watcher.note(if cell.is_indoor() { PlaceOtherRoom } else { PlaceOtherLand }, true);
            self.watcher
                .note(PlaceDistantRoom, W::BEHAVIOURS && cell.is_indoor() && !is_next_door());
        }
        picked.map_or(CellPosition { has_cell: false, ..position }, |Place { cell, origin }| {
            CellPosition { id: cell, has_cell: loaded.cell(cell).is_some(), origin: origin.into() }
        })
    }

    fn validate_placement(&mut self) -> bool {
        if self.path.check_pos.has_cell {
            self.path.accept();
        }
        self.path.check_pos.has_cell
    }

    /// Rooms and shells push, terrain lifts, and owners are ignored.
    fn leave_walls(&mut self) -> bool {
        self.path.insert_type = InsertType::InitialPlacement;
        let outcome = match self.insert_into_cell(ROUNDS) {
            TransitionState::Adjusted | TransitionState::Slid
                if self.watcher.when(PlaceSecondInsert, true) =>
            {
                self.insert_into_cell(ROUNDS)
            }
            outcome => outcome,
        };
        outcome == TransitionState::Ok && self.validate_placement()
    }

    /// Tries the pose itself and then rings around it, each from the north and clockwise. Nothing
    /// checks the way to a point, so it can lie beyond a wall.
    fn find_placement_pos(&mut self) -> bool {
        self.path.insert_type = InsertType::Placement;
        let fits = self.try_offset(None);
        if self.watcher.either(fits, PlaceFits, PlaceRings) {
            return true;
        }
        let (spacing, reach) = match self.object.radius {
            radius if self.watcher.when(PlaceSmallFoot, radius < SMALL_FOOT) => {
                (radius.max(LEAST_RING_SPACING), SMALL_SEARCH_RADIUS)
            }
            radius => (radius.max(RING_SPACING), SEARCH_RADIUS),
        };
        self.watcher.note(PlaceLargeFoot, spacing > RING_SPACING);
        if self.watcher.when(PlaceHugeFoot, reach / spacing <= 1.0) {
            return false;
        }
        let rings = (reach / spacing).ceil();
        let gap = reach / rings;
        #[expect(clippy::approx_constant, reason = "the game's own value")]
        let growth = 3.1416 * gap / spacing;
        let (mut radius, mut half_count) = (0.0, 0.0_f32);
        (0..rings as u32).any(|ring| {
            self.watcher.note(PlaceLastRing, ring + 1 == rings as u32);
            (radius, half_count) = (radius + gap, half_count + growth);
            let count = 2.0 * half_count.ceil();
            (0..count as u32).any(|point| {
                let (sin, cos) =
                    libm::sincos(f64::from(point as f32 * (360.0 / count)).to_radians());
                self.try_offset(Some(vec3(sin as f32, cos as f32, 0.0) * radius))
            })
        })
    }

    fn try_offset(&mut self, offset: Option<Vec3>) -> bool {
        self.path.set_check_pos(self.path.curr_pos);
        if let Some(offset) = offset {
            let adjusted = self.adjust_offset(offset);
            if adjusted.length_squared() < EPSILON * EPSILON {
                return false;
            }
            self.path.add_offset_to_check_pos(adjusted);
        }
        (self.collisions.sliding_normal, self.collisions.contact_plane) = (None, None);
        let outcome = self.transitional_insert(ROUNDS);
        if self.path.check_pos.has_cell && outcome != TransitionState::Ok {
            match self.rules().placement_tries {
                PlacementTries::All => self.collisions = CollisionInfo::default(),
                PlacementTries::Hits => self.collisions.collide_objects.clear(),
            }
        }
        outcome == TransitionState::Ok && self.validate_placement()
    }

    /// A placement that finds no ground still stands, in the air.
    fn put_down(&mut self) -> bool {
        if !self.watcher.when(PlaceMissile, self.object.mover.state.has(State::MISSILE)) {
            self.path.walkable_allowance = LANDING;
            self.path.backup_check_pos = self.path.check_pos;
            self.path.insert_type = InsertType::Transition;
            let descent = self.step_down_in_stages(self.object.mover.body.step_down, LANDING);
            if !self.watcher.either(descent == Descent::Grounded, PlacePutDown, PlaceInAir) {
                self.path.restore_check_pos();
                self.collisions.contact_plane = None;
            }
            self.path.walkable = None;
        }
        self.validate_placement()
    }
}
