//! Puts what the client obeyed, the player's derived steps and the derived ticks in order of time.
//!
//! A walk is known only at its end, so everything is held back for as long as one can last.

use std::collections::VecDeque;

use floodmark_physics::event::{Event, Move};
use floodmark_physics::id::{Command, State};

use super::ticks::{Cue, Ticks};
use crate::capture::limits::MAX_HELD_EVENTS;
use crate::capture::pcap::MICROS_PER_SECOND;
use crate::capture::{CapturedEvent, Item, Location, Sink};

/// A moving player reports about once a second. After a longer silence he has only just set off.
const LONGEST_WALK: i64 = 2 * MICROS_PER_SECOND;
/// How long a door may take to turn Ethereal, once it is told to open.
const OPENING: i64 = MICROS_PER_SECOND;

/// What comes of a message.
pub(super) enum Effect {
    Event(Event),
    Cue(Cue),
    /// The steps that the player has taken since the session's clock read `since`.
    Walk {
        since: i64,
        steps: Vec<Move>,
    },
}

impl Effect {
    fn time_to_give_way(&self) -> Option<i64> {
        match self {
            Self::Event(Event::Motion(motion)) if motion.command != Command::OFF => Some(OPENING),
            Self::Event(Event::State(_, state)) if state.has(State::ETHEREAL) => Some(0),
            _ => None,
        }
    }
}

impl<E: Into<Event>> From<E> for Effect {
    fn from(event: E) -> Self {
        Self::Event(event.into())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Moment {
    /// The session's, which only goes forward.
    pub clock: i64,
    /// The file's.
    pub micros: i64,
    pub location: Location,
}

impl Moment {
    /// At another reading of the session's clock, as if the file's had run evenly.
    pub(super) fn at(self, clock: i64) -> Self {
        Self { clock, micros: self.micros + (clock - self.clock), ..self }
    }

    fn send(self, event: Event, sink: &mut Sink) -> anyhow::Result<()> {
        let time = Some(self.micros.max(0) as f64 / MICROS_PER_SECOND as f64);
        sink(Item::Event(CapturedEvent { event, time, at: None, location: self.location }))
    }
}

pub(super) struct Timeline {
    /// In order of the session's clock.
    held: VecDeque<(Moment, Effect)>,
    /// Of the last that was passed on.
    latest: Moment,
    /// The clock by which all that has begun to give way has done so. A walk waits for it, because
    /// a step that meets a shut door squarely leaves a sliding normal that stops every later one.
    clear_by: i64,
    /// `None` if nothing is derived.
    ticks: Option<Ticks>,
}

impl Timeline {
    pub(super) fn new(derives: bool) -> Self {
        Self {
            held: VecDeque::new(),
            latest: Moment { clock: 0, micros: 0, location: Location::Nowhere },
            clear_by: 0,
            ticks: derives.then(Ticks::default),
        }
    }

    pub(super) fn push(
        &mut self,
        now: Moment,
        effect: Effect,
        sink: &mut Sink,
    ) -> anyhow::Result<()> {
        if let Some(time) = effect.time_to_give_way() {
            self.clear_by = self.clear_by.max(now.clock + time);
        }
        match effect {
            Effect::Walk { since, steps } => self.spread(since, now, steps),
            effect => self.held.push_back((now, effect)),
        }
        while self.held.front().is_some_and(|(first, _)| {
            first.clock < now.clock - LONGEST_WALK || self.held.len() > MAX_HELD_EVENTS
        }) {
            self.pass_on_first(sink)?;
        }
        Ok(())
    }

    /// Passes on all that is held, and the ticks up to `end`.
    pub(super) fn run_out(&mut self, end: Moment, sink: &mut Sink) -> anyhow::Result<()> {
        while !self.held.is_empty() {
            self.pass_on_first(sink)?;
        }
        self.tick_until(end, sink)
    }

    /// How many objects got no ticks, because too many others were due some.
    pub(super) fn unticked(&self) -> u64 {
        self.ticks.as_ref().map_or(0, Ticks::refused)
    }

    /// Takes the steps at an even pace, the first at the walk's start and the last at its end.
    fn spread(&mut self, since: i64, end: Moment, steps: Vec<Move>) {
        let earliest = (end.clock - LONGEST_WALK).max(self.latest.clock).max(self.clear_by);
        let start = since.max(earliest).min(end.clock);
        let meanwhile = self.held.split_off(self.held.partition_point(|(at, _)| at.clock <= start));
        let mut meanwhile = meanwhile.into_iter().peekable();
        let intervals = (steps.len() as i64 - 1).max(1);
        for (n, step) in (0..).zip(steps) {
            let clock = start + (end.clock - start) * n / intervals;
            self.held.extend(std::iter::from_fn(|| meanwhile.next_if(|(at, _)| at.clock <= clock)));
            self.held.push_back((end.at(clock), step.into()));
        }
        self.held.extend(meanwhile);
    }

    fn pass_on_first(&mut self, sink: &mut Sink) -> anyhow::Result<()> {
        let Some((moment, effect)) = self.held.pop_front() else { return Ok(()) };
        self.tick_until(moment, sink)?;
        match (effect, &mut self.ticks) {
            (Effect::Event(event), ticks) => {
                if let Some(ticks) = ticks {
                    ticks.follow(&event);
                }
                return moment.send(event, sink);
            }
            (Effect::Cue(cue), Some(ticks)) => ticks.take(cue),
            _ => {}
        }
        Ok(())
    }

    fn tick_until(&mut self, end: Moment, sink: &mut Sink) -> anyhow::Result<()> {
        let start = std::mem::replace(&mut self.latest, end);
        let Some(ticks) = &mut self.ticks else { return Ok(()) };
        ticks.run_until(end.clock, |clock, tick| start.at(clock).send(tick.into(), sink))
    }
}
