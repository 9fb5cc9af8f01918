//! A mover's steps, set beside where the recording then has him.

use floodmark_physics::Space;
use floodmark_physics::event::{ContactState, Move, Place, Start};
use floodmark_physics::geometry::{Vec3, unit};
use floodmark_physics::results::Moved;
use floodmark_physics::transition::is_walkable;

use super::finding::{BlockedWalk, Stopper};

/// In metres, like the rest. A mover this near his target has kept up with it.
const ON_TARGET: f32 = 0.05;
/// A recorded place this near a step's target confirms it.
const CONFIRMS: f32 = 0.1;
/// A walk that falls short by less was only grazed.
const LEAST_SHORTFALL: f32 = 0.4;
/// If the way is free so far to one side, the line only clipped a corner, or a door has since opened.
const GRAZES: [f32; 5] = [0.0, 0.1, -0.1, 0.2, -0.2];
/// How far to the side a way round is looked for.
const DETOURS: [f32; 6] = [1.0, -1.0, 2.0, -2.0, 4.0, -4.0];

/// The steps since the mover last kept up with his targets.
pub struct Lag {
    /// The first of them, with its start.
    first: Move,
    goal: Place,
    /// Under the build and under retail, as with the shortfalls.
    reached: [Place; 2],
    /// The latest that did not fail, or else the first.
    pub last_step: u64,
    /// What earlier steps fell short by, after each of which the recording moved him on.
    confirmed: Option<([f32; 2], Place, u64)>,
    /// The positions of creatures in a capture are stale, so what follows proves nothing.
    pub met_creature: bool,
    pub retail_met_creature: bool,
    pub stop: Option<Stop>,
}

/// The step at which he was first stopped.
pub struct Stop {
    pub at: u64,
    pub place: Place,
    pub stopper: Stopper,
}

pub fn level_distance(one: Place, other: Place) -> f32 {
    (one.in_frame_of(other.cell.landblock()) - other.origin).truncate().length()
}

/// Where a step with a `from` was to end.
pub fn goal(step: &Move) -> Place {
    Place { origin: step.target, ..step.from.map(|from| from.place).unwrap_or_default() }
}

/// Whether another answer to a step falls short of its goal as one does that reached this place.
pub fn is_also_short(step: &Move, reached: Place, other: Place) -> bool {
    level_distance(goal(step), other) > level_distance(goal(step), reached) / 2.0
}

/// A step like another, from elsewhere.
pub fn towards(goal: Place, from: Start, like: &Move) -> Move {
    let target = goal.in_frame_of(from.place.cell.landblock());
    Move { from: Some(from), target, derived: true, ..like.clone() }
}

/// Where the next step starts.
pub fn after(start: Start, &Moved { ok, place, contact, sliding, .. }: &Moved) -> Start {
    let on_walkable = contact.is_some_and(|contact| is_walkable(&contact.plane));
    let footing = ContactState { contact, on_walkable, sliding, stall: 0 };
    if ok { Start { place, footing, ..start } } else { start }
}

pub fn keeps_up(goal: Place, reached: Place) -> bool {
    level_distance(goal, reached) < ON_TARGET
}

/// A mover who is pressed against something may fail his next step before he tests anything.
pub fn afresh(start: Start) -> Start {
    Start { footing: ContactState { sliding: None, stall: 0, ..start.footing }, ..start }
}

impl Lag {
    pub fn new(first: Move, last_step: u64) -> Self {
        let (goal, reached) = Default::default();
        Self {
            first,
            goal,
            reached,
            last_step,
            confirmed: None,
            met_creature: false,
            retail_met_creature: false,
            stop: None,
        }
    }

    /// Says whether it is time to find what stopped him.
    pub fn take(&mut self, goal: Place, reached: [Place; 2]) -> bool {
        (self.goal, self.reached) = (goal, reached);
        self.stop.is_none() && !self.met_creature && self.shortfalls()[0] >= LEAST_SHORTFALL
    }

    fn shortfalls(&self) -> [f32; 2] {
        let earlier = self.confirmed.map_or([0.0; 2], |earlier| earlier.0);
        [0, 1].map(|side| earlier[side] + level_distance(self.goal, self.reached[side]))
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
            && place.cell.is_indoor() != self.reached[0].cell.is_indoor()
            && unit((goal - start).with_z(0.0)).is_some_and(is_beyond);
        let is_confirmed = level_distance(self.goal, place) < CONFIRMS || is_on_line;
        if is_confirmed {
            self.confirmed = Some((self.shortfalls(), place, at));
        }
        is_confirmed
    }

    /// Whether retail's mover also falls short.
    pub fn is_shared(&self) -> bool {
        !self.retail_met_creature
            && self.confirmed.is_some_and(|([_, retails], ..)| retails >= LEAST_SHORTFALL)
    }

    /// The walk, if the recording has contradicted it. Ways round are looked for in `space`.
    pub fn finish(self, mut space: Option<&mut Space>) -> Option<(Stop, BlockedWalk)> {
        let ([shortfall, _], place, at) =
            self.confirmed.filter(|one| one.0[0] >= LEAST_SHORTFALL)?;
        let stop = self.stop?;
        let mut detour = |by| space.as_mut().map(|space| detour(space, &self.first, place, by));
        if GRAZES.into_iter().any(|by| detour(by) == Some(Detour::Free)) {
            return None;
        }
        let has_way_round =
            DETOURS.into_iter().any(|by| detour(by).is_some_and(|one| one != Detour::Blocked));
        let walk = BlockedWalk {
            stopper: stop.stopper.clone(),
            recorded: (place, at),
            shortfall,
            has_way_round,
        };
        Some((stop, walk))
    }
}

/// How a walk that steps aside, goes on and steps back ends.
#[derive(PartialEq)]
enum Detour {
    Free,
    /// It arrives by sliding along something.
    Slid,
    Blocked,
}

fn detour(space: &mut Space, first: &Move, end: Place, by: f32) -> Detour {
    let Some(start) = first.from else { return Detour::Blocked };
    let line = end.in_frame_of(start.place.cell.landblock()) - start.place.origin;
    let aside = unit(line.cross(Vec3::Z)).unwrap_or_default() * by;
    let (mut from, mut is_free) = (start, true);
    for corner in [aside, aside + line, line, line] {
        let goal = Place { origin: start.place.origin + corner, ..start.place };
        if let Ok(moved) = space.resolve(&towards(goal, from, first)) {
            from = afresh(after(from, &moved));
        }
        is_free &= keeps_up(goal, from.place);
    }
    match level_distance(from.place, end) < LEAST_SHORTFALL {
        true if is_free => Detour::Free,
        true => Detour::Slid,
        false => Detour::Blocked,
    }
}
