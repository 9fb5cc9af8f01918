//! Terrain as an obstacle. It ignores the head, the pass and `walkable_allowance`.

use super::polygon::spend;
use super::{FOOT, LEAST_WALK_INTERP, Transition, TransitionState, is_walkable};
use crate::behaviour::Behaviour::*;
use crate::event::Contact;
use crate::geometry::{EPSILON, vec3};
use crate::id::{CellId, State};
use crate::rules::SteepTerrain;
use crate::watch::Watcher;
use crate::world::Terrain;

impl<W: Watcher> Transition<'_, W> {
    /// It is the bottom of the foot that rests on terrain, where on a polygon it rests tangent.
    #[inline]
    pub(super) fn validate_walkable(&mut self, cell: CellId, terrain: &Terrain) -> TransitionState {
        let shift = self.path.shift_from(cell.landblock());
        let low_point = self.path.low_point.xyz() - shift;
        let square = terrain.square(cell);
        let Some(&plane) = square.under(low_point) else { return TransitionState::Ok };
        let is_missile = self.object.mover.state.has(State::MISSILE);
        if terrain.is_open_sea && self.watcher.either(!is_missile, WaterOpenSea, MissileOverSea) {
            return TransitionState::Collided;
        }
        let depth = square.water_depth(cell, low_point, &*self.watcher);
        let bottom = self.path.centre(FOOT) - shift - vec3(0.0, 0.0, self.object.radius);
        let height = plane.distance(bottom) + depth.unwrap_or(0.0);
        if self.watcher.either(height > EPSILON, TerrainAbove, TerrainTouch) {
            return TransitionState::Ok;
        }
        let is_sunk = height < -EPSILON;
        if self.watcher.when(TerrainGroundBelow, is_sunk && self.path.check_walkable) {
            return TransitionState::Collided;
        }
        // A walker enters a steep hillside with no contact; seeking ground then turns it back.
        let is_usable = self.path.step_down
            || !self.object.on_walkable
            || !self.watcher.when(TerrainSteep, !is_walkable(&plane));
        if is_usable {
            self.set_contact_plane(Contact { plane, cell, water: depth.is_some() });
        }
        if self.watcher.when(TerrainLand, !self.object.in_contact && !self.path.step_down) {
            self.set_collision_normal(plane.normal);
            self.collisions.collided_with_environment = true;
        }
        if is_sunk && !is_usable && self.rules().steep_terrain == SteepTerrain::Refused {
            return TransitionState::Adjusted;
        }
        if !self.watcher.when(TerrainLift, is_sunk && is_usable) {
            return TransitionState::Ok;
        }
        let lift = -height / plane.normal.z;
        if self.path.step_down {
            let share = lift / (self.path.step_down_amt * self.path.walk_interp);
            let left = spend(self.path.walk_interp, share, LEAST_WALK_INTERP);
            self.watcher.note(TerrainLiftTooFar, left.is_none());
            match left {
                Some(walk_interp) => self.path.walk_interp = walk_interp,
                None => return TransitionState::Collided,
            }
        }
        self.path.add_offset_to_check_pos(vec3(0.0, 0.0, lift));
        TransitionState::Adjusted
    }
}
