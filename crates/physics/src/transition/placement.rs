//! The placement search, which puts an object at a pose without travelling there.

use super::{Arrival, FOOT, LANDING, Mode, Spot, Transition, TransitionState};
use crate::event::{Contact, Place};
use crate::geometry::{EPSILON, Vec3, vec3};
use crate::id::State;
use crate::watch::Watcher;

/// Where a placement may end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PlacementMode {
    /// Within a few metres, as when an object enters the world.
    Nearby,
    /// Only at the pose that was asked for.
    Exact,
}

/// How far an exact placement may be pushed. Quirk: only eastwards and northwards count.
const EXACT_SLACK: f32 = 0.05;
/// Below this radius the rings would have millions of points, so it stands in for a smaller one.
const LEAST_RING_SPACING: f32 = 0.01;

impl<W: Watcher> Transition<'_, W> {
    /// `None` if there is no room. With no cell to start from, the object waits outside the world.
    pub fn place(&mut self, room: PlacementMode) -> Option<Arrival> {
        let start = self.starting_spot();
        self.set_trial(start);
        self.accept();
        if !start.has_cell {
            return Some(self.arrival(0));
        }
        let is_placed = self.leave_walls() && self.find_room(room) && self.put_down();
        let pushed = self.accepted.origin.xyz() - start.origin.xyz();
        let is_exact =
            self.accepted.id == start.id && pushed.x < EXACT_SLACK && pushed.y < EXACT_SLACK;
        (is_placed && (room == PlacementMode::Nearby || is_exact)).then(|| self.arrival(0))
    }

    fn starting_spot(&self) -> Spot {
        let (loaded, spot) = (self.around.loaded, self.trial);
        let named = Place { cell: spot.id, origin: spot.origin.xyz() };
        let picked = match loaded.block(spot.id.landblock()) {
            Some(block) => block.content.pick_cell(named, self.centre(FOOT)),
            None if spot.id.is_indoor() => None,
            None => named.outdoors(),
        };
        picked.map_or(Spot { has_cell: false, ..spot }, |Place { cell, origin }| Spot {
            id: cell,
            has_cell: loaded.cell(cell).is_some(),
            origin: origin.into(),
        })
    }

    fn accept_in_cell(&mut self) -> bool {
        if self.trial.has_cell {
            self.accept();
        }
        self.trial.has_cell
    }

    /// Rooms and shells push, terrain lifts, and owners are ignored.
    fn leave_walls(&mut self) -> bool {
        self.mode = Mode::PushOut;
        let outcome = match self.test_cells(3) {
            TransitionState::Adjusted | TransitionState::Slid => self.test_cells(3),
            outcome => outcome,
        };
        outcome == TransitionState::Ok && self.accept_in_cell()
    }

    /// Tries the pose itself and then rings around it, each from the north and clockwise. Nothing
    /// checks the way to a point, so it can lie beyond a wall.
    fn find_room(&mut self, room: PlacementMode) -> bool {
        self.mode = Mode::Overlap;
        if self.try_offset(None, room) {
            return true;
        }
        let (spacing, reach) = match self.radius {
            radius if radius < 0.125 => (radius.max(LEAST_RING_SPACING), 2.0),
            radius => (radius.max(0.48), 4.0_f32),
        };
        if room == PlacementMode::Exact || reach / spacing <= 1.0 {
            return false;
        }
        let rings = (reach / spacing).ceil();
        let gap = reach / rings;
        #[expect(clippy::approx_constant, reason = "the game's own value")]
        let growth = 3.1416 * gap / spacing;
        let (mut radius, mut half_count) = (0.0, 0.0_f32);
        (0..rings as u32).any(|_| {
            (radius, half_count) = (radius + gap, half_count + growth);
            let count = 2.0 * half_count.ceil();
            (0..count as u32).any(|point| {
                let (sin, cos) =
                    libm::sincos(f64::from(point as f32 * (360.0 / count)).to_radians());
                self.try_offset(Some(vec3(sin as f32, cos as f32, 0.0) * radius), room)
            })
        })
    }

    fn try_offset(&mut self, offset: Option<Vec3>, room: PlacementMode) -> bool {
        self.set_trial(self.accepted);
        if let Some(offset) = offset {
            let steered = self.steer(offset);
            if steered.length_squared() < EPSILON * EPSILON {
                return false;
            }
            self.nudge(steered);
        }
        (self.sliding, self.contact) = (None, None);
        let outcome = self.fit(3);
        if self.trial.has_cell && outcome != TransitionState::Ok && room == PlacementMode::Nearby {
            (self.contact, self.collision_normal, self.sliding) = (None, None, None);
            (self.remembered, self.remembers) = (Contact::default(), false);
            self.hit.clear();
        }
        outcome == TransitionState::Ok && self.accept_in_cell()
    }

    /// A placement that finds no ground still stands, in the air.
    fn put_down(&mut self) -> bool {
        if !self.mover.state.has(State::MISSILE) {
            (self.slope_limit, self.saved, self.mode) = (LANDING, self.trial, Mode::Move);
            if self.descend(self.mover.body.step_down, LANDING).is_err() {
                self.restore();
                self.contact = None;
            }
            self.support = None;
        }
        self.accept_in_cell()
    }
}
