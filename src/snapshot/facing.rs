//! A build may give a mover's rotation after every move, or only when it has changed. This makes
//! both the same: a move has one if it was to turn the mover, or if it did so unasked.

use std::collections::VecDeque;

use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::geometry::Rotation;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::results::Moved;
use rustc_hash::FxHashMap;

use crate::observation::{Fact, Observation, Reports};

/// How far the parts of a rotation may stray in a move that is not taken for a turn.
const STILL: f32 = 0.001;

/// What an event does to its object's rotation.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    start: Option<Rotation>,
    /// A placement that fails leaves the rotation as it was.
    may_fail: bool,
    is_asked: bool,
}

impl Turn {
    const NONE: Self = Self { start: None, may_fail: false, is_asked: false };

    #[inline]
    pub fn of(event: &Event) -> Self {
        match event {
            Event::Spawn(spawn) => Self { start: Some(spawn.rotation), ..Self::NONE },
            Event::Position(to) => Self { start: to.rotation, may_fail: to.search, ..Self::NONE },
            Event::Move(step) => Self {
                start: step.from.and_then(|from| from.rotation),
                is_asked: step.rotation.is_some(),
                ..Self::NONE
            },
            _ => Self::NONE,
        }
    }
}

/// One object's rotation, as its events and one build's answers have left it.
#[derive(Default)]
pub(super) struct Facing {
    now: Rotation,
    /// What it is instead, if its last placement failed.
    otherwise: Rotation,
    /// The move that was to turn it last.
    asked_at: Option<u64>,
}

impl Facing {
    pub fn begin(&mut self, at: u64, turn: Turn) {
        if let Some(start) = turn.start {
            (self.now, self.otherwise) = (start, if turn.may_fail { self.now } else { start });
        }
        if turn.is_asked {
            self.asked_at = Some(at);
        }
    }

    pub fn placed(&mut self, ok: bool) {
        self.now = if ok { self.now } else { self.otherwise };
        self.otherwise = self.now;
    }

    pub fn ticked(&mut self, ticked: &Moved) {
        self.now = ticked.rotation.unwrap_or(self.now);
        self.otherwise = self.now;
    }

    /// `reports_turns`: the build gives a rotation whenever a move changes it.
    #[inline]
    pub fn moved(&mut self, at: u64, moved: &mut Moved, reports_turns: bool) {
        let is_still =
            |end: &Rotation| [self.now, self.otherwise].iter().any(|own| own.is_near(*end, STILL));
        moved.rotation = match self.asked_at == Some(at) {
            true => moved.rotation.or((reports_turns && moved.ok).then_some(self.now)),
            false => moved.rotation.filter(|end| !is_still(end)),
        };
        if let Some(end) = moved.rotation {
            (self.now, self.otherwise) = (end, end);
        }
    }
}

/// Every object's facing, for observations that are saved and later compared with no events.
#[derive(Default)]
pub struct Facings {
    of: FxHashMap<OwnerKey, Facing>,
    /// The events that the observations have not reached.
    ahead: VecDeque<(u64, OwnerKey, Turn)>,
    reports_turns: bool,
}

impl Facings {
    pub fn event(&mut self, Prepared { at, event, .. }: &Prepared) {
        self.ahead.extend(event.object().map(|id| (*at, id.into(), Turn::of(event))));
    }

    pub fn normalise(&mut self, observation: &mut Observation) {
        match observation {
            Observation::Start { reports, .. } => {
                self.reports_turns = reports.contains(Reports::ROTATIONS);
            }
            Observation::Fact { at, owner, fact } => {
                while let Some((at, owner, turn)) = self.ahead.pop_front_if(|next| next.0 <= *at) {
                    self.of.entry(owner).or_default().begin(at, turn);
                }
                match (self.of.get_mut(owner), fact) {
                    (Some(facing), Fact::Placed(placed)) => facing.placed(placed.ok),
                    (Some(facing), Fact::Ticked(ticked)) => facing.ticked(ticked),
                    (Some(facing), Fact::Moved(moved)) => {
                        facing.moved(*at, moved, self.reports_turns);
                    }
                    _ => {}
                }
            }
            Observation::End { .. } => {}
        }
    }
}
