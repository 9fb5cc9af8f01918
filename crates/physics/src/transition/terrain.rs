//! Terrain as an obstacle. It ignores the head, the pass and the slope limit.

use super::polygon::spend;
use super::{BUDGET_FLOOR, FOOT, Transition, TransitionState, is_walkable};
use crate::event::Contact;
use crate::geometry::{EPSILON, vec3};
use crate::id::{CellId, State};
use crate::watch::Watcher;
use crate::world::Terrain;

impl<W: Watcher> Transition<'_, W> {
    /// It is the bottom of the foot that rests on terrain, where on a polygon it rests tangent.
    #[inline]
    pub(super) fn test_terrain(&mut self, cell: CellId, terrain: &Terrain) -> TransitionState {
        let shift = self.shift_from(cell.landblock());
        let low_point = self.low_point.xyz() - shift;
        let Some(&plane) = terrain.under(cell, low_point) else { return TransitionState::Ok };
        if terrain.is_open_sea && !self.mover.state.has(State::MISSILE) {
            return TransitionState::Collided;
        }
        let depth = terrain.water_depth(cell, low_point);
        let bottom = self.centre(FOOT) - shift - vec3(0.0, 0.0, self.radius);
        let height = plane.distance(bottom) + depth.unwrap_or(0.0);
        if height > EPSILON {
            return TransitionState::Ok;
        }
        let is_sunk = height < -EPSILON;
        if is_sunk && self.probing {
            return TransitionState::Collided;
        }
        // A walker enters a steep hillside with no contact; seeking ground then turns it back.
        let is_usable = self.settling || !self.on_walkable || is_walkable(&plane);
        if is_usable {
            self.contact = Some(Contact { plane, cell, water: depth.is_some() });
        }
        if !self.in_contact && !self.settling {
            self.record(plane.normal);
        }
        if !is_sunk || !is_usable {
            return TransitionState::Ok;
        }
        let lift = -height / plane.normal.z;
        if self.settling {
            match spend(self.budget, lift / (self.drop * self.budget), BUDGET_FLOOR) {
                Some(budget) => self.budget = budget,
                None => return TransitionState::Collided,
            }
        }
        self.nudge(vec3(0.0, 0.0, lift));
        TransitionState::Adjusted
    }
}
