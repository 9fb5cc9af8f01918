//! What a tick did besides meeting obstacles.

use floodmark_physics::Owner;
use floodmark_physics::event::Place;
use floodmark_physics::id::{OwnerKey, State};
use floodmark_physics::shapes::Playing;

/// An object just before its tick.
#[derive(Debug, Clone, Copy)]
pub struct TickStart {
    pub place: Option<Place>,
    pub state: State,
    is_awake: bool,
    is_in_cell: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct ExplainedTick {
    pub dt: f32,
    pub start: TickStart,
    pub activity: Activity,
    /// The frame of its animation that the tick left it in.
    pub frame: Option<usize>,
    /// Who stands inside it, if that keeps it Ethereal.
    pub waits_for: Option<OwnerKey>,
}

/// Only the first two are ticks in which anything happens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Awake,
    CameToRest,
    Asleep,
    Static,
    Frozen,
    NoCell,
}

impl TickStart {
    pub(super) fn of(owner: &Owner) -> Self {
        Self {
            place: owner.place(),
            state: owner.part_array.state,
            is_awake: owner.dynamics.is_awake,
            is_in_cell: owner.cell.is_some() && !owner.is_lost(),
        }
    }
}

impl ExplainedTick {
    /// `occupant` is whoever was last found inside the owner during the tick.
    pub(super) fn new(dt: f32, start: TickStart, end: &Owner, occupant: Option<OwnerKey>) -> Self {
        let activity = match (start.is_awake, end.dynamics.is_awake) {
            (_, true) => Activity::Awake,
            _ if !start.is_in_cell => Activity::NoCell,
            _ if start.state.has(State::FROZEN) => Activity::Frozen,
            (true, false) => Activity::CameToRest,
            _ if start.state.has(State::STATIC) => Activity::Static,
            (false, false) => Activity::Asleep,
        };
        let frame = match &end.part_array.playing {
            Playing::Frame(frame) => Some(frame.number),
            Playing::FirstFrame | Playing::Nothing => None,
        };
        let waits_for = occupant.filter(|_| end.dynamics.waits_to_turn_solid);
        Self { dt, start, activity, frame, waits_for }
    }
}
