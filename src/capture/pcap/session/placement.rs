//! `MoveOrTeleport`: how the client takes a position that has passed its stamps.

use floodmark_physics::event::Place;

/// In metres, like the rest. The client neither ticks nor glides an object beyond it.
pub(super) const ACTIVE_RADIUS: f32 = 96.0;
const LONGEST_GLIDE_OUTDOORS: f32 = 100.0;
const LONGEST_GLIDE_INDOORS: f32 = 20.0;
const PLAYERS_LONGEST_GLIDE_INDOORS: f32 = 25.0;
const SHORTEST_GLIDE: f32 = 0.05;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    /// By the placement search.
    Search,
    /// By ordinary steps. A replay jumps to their end.
    Glide,
    /// It stays, and takes only the heading.
    Turn,
}

/// For the player, who has contact and is not teleported. He trusts his own position otherwise.
pub(super) fn of_player(from: Place, target: Place) -> Option<Arrival> {
    is_too_far(from, target, PLAYERS_LONGEST_GLIDE_INDOORS).then_some(Arrival::Search)
}

/// For another object that has contact and is not teleported. `player` is `None` until the
/// object's first update has measured the distance to him.
pub(super) fn of_other(from: Place, target: Place, player: Option<Place>) -> Arrival {
    let is_active = player.is_some_and(|player| distance(player, from) < ACTIVE_RADIUS);
    if !is_active || is_too_far(from, target, LONGEST_GLIDE_INDOORS) {
        Arrival::Search
    } else if distance(from, target) <= SHORTEST_GLIDE {
        Arrival::Turn
    } else {
        Arrival::Glide
    }
}

fn is_too_far(from: Place, target: Place, indoors: f32) -> bool {
    distance(from, target) > if from.cell.is_indoor() { indoors } else { LONGEST_GLIDE_OUTDOORS }
}

pub(super) fn distance(from: Place, to: Place) -> f32 {
    (to.in_frame_of(from.cell.landblock()) - from.origin).length()
}
