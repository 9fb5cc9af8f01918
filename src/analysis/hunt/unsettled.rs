//! What is not known of retail. No case may hang on it, since an engine could be accused wrongly.
//! docs/physics.md has the list.

use floodmark_physics::Owner;
use floodmark_physics::behaviour::{Behaviour, Behaviours};
use floodmark_physics::event::{Event, Traits};
use floodmark_physics::geometry::land;
use floodmark_physics::id::State;

/// `owner` is the event's object as the event has left it, having used these behaviours.
pub fn is_unsettled(event: &Event, owner: &Owner, used: Behaviours) -> bool {
    let state = owner.part_array.state;
    let is_as_sent = owner.traits.contains(Traits::AS_SENT);
    let is_lost_outside_its_cell = owner.is_lost()
        && owner.place().is_some_and(|place| {
            !place.cell.is_indoor()
                && land::cell_within(place.cell.landblock(), place.origin) != Some(place.cell)
        });
    let is_of_this_event = match event {
        Event::Tick(_) => state.has(State::STATIC) || is_as_sent,
        Event::Position(position) => is_as_sent && !position.search,
        _ => false,
    };
    is_of_this_event
        || is_lost_outside_its_cell
        || (state.has(State::PARTICLE_EMITTER) && state.has(State::HAS_PHYSICS_BSP))
        || (used.contains(Behaviour::PlaceNoCell) && used.contains(Behaviour::PlaceOtherLand))
}
