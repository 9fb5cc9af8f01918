//! A mover's steps, set beside where the recording then has him.

use floodmark_physics::Space;
use floodmark_physics::event::{ContactState, Move, Place, Start};
use floodmark_physics::geometry::{Vec3, unit};

use super::finding::{BlockedWalk, Stopper};

/// In metres, like the rest. A mover this near his target has kept up with it.
const ON_TARGET: f32 = 0.05;
/// A recorded place this near a step's target confirms it.
const CONFIRMS: f32 = 0.1;
/// A walk that falls short by less was only grazed.
const LEAST_SHORTFALL: f32 = 0.4;
/// How far to either side a way round is looked for.
const DETOURS: [f32; 4] = [0.0, 1.0, 2.0, 4.0];

/// The steps since the mover last kept up with his targets.
pub struct Lag {
    /// The first of them, with its start.
    first: Move,
    goal: Place,
    reached: Place,
    /// What earlier steps fell short by, after each of which the recording moved him on.
    confirmed: Option<(f32, Place, u64)>,
    /// The positions of creatures in a capture are stale, so what follows proves nothing.
    pub met_creature: bool,
    pub stop: Option<Stop>,
}

/// The step at which he was first stopped.
pub struct Stop {
    pub at: u64,
    pub place: Place,
    pub stopper: Stopper,
    pub is_shared: bool,
}

pub fn level_distance(one: Place, other: Place) -> f32 {
    (one.in_frame_of(other.cell.landblock()) - other.origin).truncate().length()
}

/// Where a step with a `from` was to end.
fn goal(step: &Move) -> Place {
    Place { origin: step.target, ..step.from.map(|from| from.place).unwrap_or_default() }
}

/// Whether another answer to a step falls short of its goal as one does that reached this place.
pub fn is_also_short(step: &Move, reached: Place, other: Place) -> bool {
    level_distance(goal(step), other) > level_distance(goal(step), reached) / 2.0
}

pub fn keeps_up(goal: Place, reached: Place) -> bool {
    level_distance(goal, reached) < ON_TARGET
}

/// A mover who is pressed against something may fail his next step before he tests anything.
pub fn afresh(start: Start) -> Start {
    Start { footing: ContactState { sliding: None, stall: 0, ..start.footing }, ..start }
}

impl Lag {
    pub fn new(first: Move) -> Self {
        let (goal, reached) = Default::default();
        Self { first, goal, reached, confirmed: None, met_creature: false, stop: None }
    }

    /// Says whether it is time to find what stopped him.
    pub fn take(&mut self, goal: Place, reached: Place) -> bool {
        (self.goal, self.reached) = (goal, reached);
        self.stop.is_none() && !self.met_creature && self.shortfall() >= LEAST_SHORTFALL
    }

    fn shortfall(&self) -> f32 {
        self.confirmed.map_or(0.0, |earlier| earlier.0) + level_distance(self.goal, self.reached)
    }

    /// Event `at` puts him at a place. Says whether that is where his steps were leading.
    pub fn is_confirmed_by(&mut self, place: Place, at: u64) -> bool {
        let home = self.goal.cell.landblock();
        let (goal, recorded) = (self.goal.origin, place.in_frame_of(home));
        // A derived walk can end before the report that it leads to, on the line to it.
        let start = self.first.from.map_or(self.goal, |from| from.place).in_frame_of(home);
        let is_beyond = |way: Vec3| {
            let rest = (recorded - goal).with_z(0.0);
            rest.dot(way) > 0.0 && rest.cross(way).length() < CONFIRMS
        };
        let is_on_line = self.first.derived
            && place.cell.is_indoor() != self.reached.cell.is_indoor()
            && unit((goal - start).with_z(0.0)).is_some_and(is_beyond);
        let is_confirmed = level_distance(self.goal, place) < CONFIRMS || is_on_line;
        if is_confirmed {
            self.confirmed = Some((self.shortfall(), place, at));
        }
        is_confirmed
    }

    /// The walk, if the recording has contradicted it.
    pub fn finish(self, space: &mut Space) -> Option<(Stop, BlockedWalk)> {
        let (shortfall, place, at) = self.confirmed.filter(|one| one.0 >= LEAST_SHORTFALL)?;
        let stop = self.stop?;
        let walk = BlockedWalk {
            stopper: stop.stopper.clone(),
            recorded: (place, at),
            shortfall,
            has_way_round: has_way_round(space, &self.first, place),
        };
        Some((stop, walk))
    }
}

/// Whether he gets there by stepping aside, walking on, and stepping back.
fn has_way_round(space: &mut Space, first: &Move, end: Place) -> bool {
    let Some(start) = first.from else { return false };
    let line = end.in_frame_of(start.place.cell.landblock()) - start.place.origin;
    let aside = unit(line.cross(Vec3::Z)).unwrap_or_default();
    let mut arrives = |by: Vec3| {
        let mut corners = [by, by + line, line, line].into_iter();
        let last = corners.try_fold(start, |from, corner| {
            let target = Place { origin: start.place.origin + corner, ..start.place };
            let target = target.in_frame_of(from.place.cell.landblock());
            let step = Move { from: Some(from), target, derived: true, ..first.clone() };
            let moved = space.resolve(&step).ok()?;
            let footing = ContactState { contact: moved.contact, ..start.footing };
            Some(if moved.ok { Start { place: moved.place, footing, ..from } } else { from })
        });
        last.is_some_and(|last| level_distance(last.place, end) < LEAST_SHORTFALL)
    };
    DETOURS.into_iter().any(|by| arrives(aside * by) || arrives(aside * -by))
}
