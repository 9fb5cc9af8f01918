//! A prepared event as bytes.

use floodmark_physics::event::*;

use crate::support::codec::{enums, flags, structs};

structs! {
    Spawn {
        id, setup, place, rotation, scale, state, motion_table, placement, parts, name, search,
        traits, velocity, omega, friction, elasticity, motion
    }
    Position { id, place, rotation, placement, search }
    Move { id, target, velocity, rotation, aim, body, from, derived }
    Velocity { id, velocity, omega }
    Motion { id, command, style, speed }
    Tick { id, dt, derived }
    Body { foot, head, step_up, step_down }
    Start { place, rotation, footing }
    ContactState { contact, on_walkable, sliding, stall }
    Prepared { at, time, event, missing }
}

enums! {
    MotionTable { 0 OfSetup, 1 None, 2 Named(id) }
    Event {
        0 Load(id), 1 Unload(id), 2 Spawn(spawn), 3 Position(position), 4 Move(step),
        5 State(id, state), 6 Appearance(id, parts), 7 Withdraw(id), 8 Despawn(id), 9 Mark(name),
        10 Velocity(velocity), 11 Motion(motion), 12 Tick(tick)
    }
}

flags!(Traits);
