//! What a step that fell short was stopped by.

use floodmark_physics::event::{Move, Place};
use floodmark_physics::results::Moved;
use floodmark_physics::watch::Obstacle;
use floodmark_physics::{Owner, Space};

use super::finding::{Named, Stopper};
use super::walk::{goal, is_also_short, level_distance};
use crate::analysis::explain::step::{Encounters, ObstacleTests};

/// A step that gets no further than so many metres was held.
const HELD: f32 = 0.02;

/// `step` has a `from`, and the build's `result` left the mover at `reached`. `None` if he was only
/// slowed, as by a slope.
pub fn find(space: &mut Space, step: &Move, reached: Place, result: &Moved) -> Option<Stopper> {
    let is_held = level_distance(step.from?.place, reached) < HELD;
    if !is_held && result.sliding.is_none() && result.hit.is_empty() {
        return None;
    }
    let mut met = Encounters::of(step.id);
    let again = space.resolve_watched(step, &mut met)?;
    let is_alike = is_also_short(step, reached, again.place);
    let hits = || met.hits().filter(|_| is_alike);

    let named = result.hit.iter().map(|&id| id.into());
    let mut owners = named.chain(hits().filter_map(ObstacleTests::owner));
    let owner = owners.find_map(|key| space.owner(key).filter(|owner| owner.is_solid()));
    if let Some(owner) = owner {
        return Some(Stopper::Owner(Named::of(owner)));
    }
    // The ground also answers a mover that it only lifts.
    let walls = hits().filter(|one| one.owner().is_none());
    let wall = walls.min_by_key(|one| one.obstacle == Obstacle::Terrain);
    match wall.filter(|_| is_held || result.sliding.is_some()) {
        Some(wall) => Some(Stopper::World(wall.obstacle, wall.cell)),
        None if !is_alike => Some(Stopper::Unknown),
        None if !is_held || !again.ok => None,
        // What he fails to step onto answers no test with a hit.
        None => {
            let body = step.body.or(space.owner(step.id.into()).map(Owner::body))?;
            let mut tested = met.owners().filter_map(|key| space.owner(key));
            let touched = tested
                .find(|one| one.is_solid() && one.is_in_path(&body, [reached, goal(step)], 0.9));
            Some(touched.map_or(Stopper::Edge, |owner| Stopper::Owner(Named::of(owner))))
        }
    }
}
