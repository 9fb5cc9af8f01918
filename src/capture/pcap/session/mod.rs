//! One client's view of the world: which messages it obeyed, as events.
//!
//! This file has the session's course: entering, parking, time and leaving. `objects` has the
//! rules for each object's stamps, and `timeline` orders the events with those that are derived.

mod doorways;
mod motion;
mod objects;
mod parking;
mod placement;
mod range;
mod spawn;
mod ticks;
mod timeline;
mod walk;

use std::collections::VecDeque;

use anyhow::Context;
use floodmark_physics::event::{Event, Place};
use floodmark_physics::id::{ModelId, ObjectId};

use self::objects::Objects;
use self::parking::Parking;
pub(super) use self::spawn::admit;
use self::timeline::{Moment, Timeline};
use super::message::{Description, Message, ObjectChange, Report};
use super::{MICROS_PER_SECOND, PacketMoment};
use crate::capture::limits::MAX_TICKED_OBJECTS;
use crate::capture::{Notes, Options, Sink};
use crate::support::text::{counted, grouped};

/// How long the client keeps an object that is out of range, or messages for one that never came.
const LIFETIME: i64 = 25 * MICROS_PER_SECOND;
/// How far a login's other messages can overtake the one that names the player.
const OVERTAKING: i64 = 2 * MICROS_PER_SECOND;
/// Where the player's reports are parked until his id is known. No object has this id.
const NAMELESS: ObjectId = ObjectId(0);
/// How many of those reports the server's repeat of one can lag behind.
const ECHO_LAG: usize = 8;

pub(super) struct Session {
    objects: Objects,
    parking: Parking,
    timeline: Timeline,
    /// Parked messages whose turn has come again.
    released: VecDeque<Message>,
    visit: Visit,
    now: PacketMoment,
    /// Microseconds that only go forward, whatever the file's clock does.
    clock: i64,
    mid_session: bool,
    assumed_player: Option<ObjectId>,
}

/// What is known of one stay in the world.
#[derive(Default)]
struct Visit {
    /// The recording has its beginning, so the player's description is to be expected.
    seen_from_start: bool,
    /// The player has entered, so another entry means another visit.
    under_way: bool,
    /// The clock at its first message about an object.
    began: Option<i64>,
    /// The player's latest reports, while his id is unknown.
    reported: VecDeque<Place>,
}

impl Session {
    pub(super) fn new(options: &Options) -> Self {
        Self {
            objects: Objects::new(options),
            timeline: Timeline::new(options.walk),
            parking: Parking::default(),
            released: VecDeque::new(),
            visit: Visit::default(),
            now: PacketMoment::default(),
            clock: 0,
            mid_session: false,
            assumed_player: None,
        }
    }

    /// Takes a message that has passed [`admit`].
    pub(super) fn take(
        &mut self,
        message: Message,
        moment: PacketMoment,
        sink: &mut Sink,
    ) -> anyhow::Result<()> {
        self.advance(moment, sink)?;
        self.dispatch(message);
        while let Some(message) = self.released.pop_front() {
            self.dispatch(message);
            self.flush(self.moment(), sink)?;
        }
        self.parking.ensure_within_limits().with_context(|| moment.location())?;
        self.flush(self.moment(), sink)
    }

    /// Lets time pass until the client's last packet.
    pub(super) fn run_out(
        &mut self,
        last: Option<PacketMoment>,
        sink: &mut Sink,
    ) -> anyhow::Result<()> {
        last.map_or(Ok(()), |moment| self.advance(moment, sink))?;
        self.timeline.run_out(self.moment(), sink)
    }

    /// Clears the way for another client, after a mark.
    pub(super) fn turn_to(&mut self, name: String, sink: &mut Sink) -> anyhow::Result<()> {
        self.objects.effects.push(Event::Mark(name).into());
        self.end_visit();
        self.flush(self.moment(), sink)
    }

    pub(super) fn into_notes(mut self) -> Notes {
        self.end_visit();
        let assumed = self.assumed_player.map(|id| {
            format!(
                "The recording lacks the creation of the player {id}, who was assumed to be a \
                 human (Setup {}).",
                ModelId::HUMAN
            )
        });
        let unticked = Some(self.timeline.unticked()).filter(|&count| count > 0).map(|count| {
            format!(
                "Left out the derived ticks of {}, since more than the limit of {} objects were \
                 due some at once.",
                counted(count, "movement"),
                grouped(MAX_TICKED_OBJECTS as u64)
            )
        });
        Notes {
            caveats: unticked.into_iter().collect(),
            passed_over: self.parking.discarded(),
            mid_session: self.mid_session,
            remarks: assumed.into_iter().collect(),
            ..Notes::default()
        }
    }

    fn advance(&mut self, moment: PacketMoment, sink: &mut Sink) -> anyhow::Result<()> {
        // Any longer silence has the same effect, and the clock then cannot overflow.
        let before = Moment { location: moment.location(), ..self.moment() };
        self.clock += (moment.micros - before.micros).clamp(0, LIFETIME);
        self.now = moment;
        self.parking.expire(self.clock);
        while let Some(deadline) = self.objects.expire_one(self.clock) {
            self.flush(before.at(deadline), sink)?;
        }
        Ok(())
    }

    fn moment(&self) -> Moment {
        Moment { clock: self.clock, micros: self.now.micros, location: self.now.location() }
    }

    fn flush(&mut self, moment: Moment, sink: &mut Sink) -> anyhow::Result<()> {
        self.objects
            .effects
            .drain(..)
            .try_for_each(|effect| self.timeline.push(moment, effect, sink))
    }

    fn dispatch(&mut self, message: Message) {
        if message.is_about_an_object() {
            self.visit.began.get_or_insert(self.clock);
        }
        if let Some(id) = self.echoed_player(&message) {
            // It waits behind the reports that came before it.
            self.parking.park(id, message, self.clock);
            return self.identify(id);
        }
        if let Some(id) = self.awaited_by(&message) {
            return self.parking.park(id, message, self.clock);
        }
        match message {
            Message::Create(object) if !self.objects.is_replaced_by(&object) => {
                self.objects.merge(*object, self.clock);
            }
            Message::Create(object) | Message::Update(object) => self.build(*object),
            Message::ObjectChange { id, instance, change } => {
                self.objects.change(id, instance, change, self.clock);
            }
            Message::Remove(id) => self.objects.delete(id),
            Message::Report(report) => self.report(report),
            Message::Player(id) => self.enter(id),
            Message::Addressee(id) => self.identify(id),
            Message::Teleport(_) => self.objects.interrupt_walk(),
            Message::LogOff => {
                self.end_visit();
                self.visit.seen_from_start = true;
            }
        }
    }

    /// The server repeats each of the player's reports with his id, which gives the id away.
    fn echoed_player(&self, message: &Message) -> Option<ObjectId> {
        let Message::ObjectChange { id, change: ObjectChange::Position(update), .. } = message
        else {
            return None;
        };
        (*id != NAMELESS && self.visit.reported.contains(&update.pose.place)).then_some(*id)
    }

    /// The object that must be built before the message can be judged.
    fn awaited_by(&mut self, message: &Message) -> Option<ObjectId> {
        match *message {
            Message::Create(ref object) | Message::Update(ref object) => {
                object.holder().filter(|&holder| !self.knows(holder))
            }
            Message::ObjectChange { id, instance, .. }
                if !self.knows(id) || self.objects.is_older_than(id, instance) =>
            {
                Some(id)
            }
            Message::ObjectChange { change: ObjectChange::Hold { child, .. }, .. } => {
                (!self.knows(child)).then_some(child)
            }
            _ => None,
        }
    }

    /// Whether the object exists. The player of a recording that began late always does.
    fn knows(&mut self, id: ObjectId) -> bool {
        if self.objects.player() == Some(id) && !self.visit.seen_from_start {
            self.assume_player(id);
        }
        self.objects.contains(id)
    }

    fn assume_player(&mut self, id: ObjectId) {
        if !self.objects.contains(id) {
            self.objects.assume_human(id);
            self.assumed_player.get_or_insert(id);
            self.visit.under_way = true;
            self.mid_session = true;
        }
    }

    fn build(&mut self, object: Description) {
        let id = object.id;
        self.objects.build(object, self.clock);
        let parked = self.parking.release(id);
        self.dispatch_next(parked);
    }

    /// Queued rather than called, so that a long chain of held objects cannot overflow the stack.
    fn dispatch_next(&mut self, messages: Vec<Message>) {
        for message in messages.into_iter().rev() {
            self.released.push_front(message);
        }
    }

    fn report(&mut self, report: Report) {
        if let Some(id) = self.objects.player() {
            self.visit.under_way = true;
            self.assume_player(id);
            return self.objects.report(id, report, self.clock);
        }
        if self.visit.reported.len() == ECHO_LAG {
            self.visit.reported.pop_front();
        }
        self.visit.reported.push_back(report.pose.place);
        // Otherwise it crossed with the log-off, and belongs to a world that is gone.
        if !self.visit.seen_from_start {
            self.visit.under_way = true;
            self.parking.park(NAMELESS, Message::Report(report), self.clock);
        }
    }

    fn identify(&mut self, id: ObjectId) {
        if self.objects.player().is_none() && id != NAMELESS {
            self.objects.set_player(id, self.clock);
            self.visit.reported.clear();
            let parked = self.parking.release_player(id);
            self.dispatch_next(parked);
        }
    }

    fn enter(&mut self, id: ObjectId) {
        let is_old = self.visit.began.is_some_and(|began| self.clock - began > OVERTAKING);
        if self.visit.under_way || (is_old && !self.visit.seen_from_start) {
            self.end_visit();
        }
        self.visit = Visit { seen_from_start: true, under_way: true, ..Visit::default() };
        self.objects.set_player(id, self.clock);
    }

    fn end_visit(&mut self) {
        let visit = std::mem::take(&mut self.visit);
        self.mid_session |= visit.began.is_some() && !visit.seen_from_start;
        self.objects.clear();
        self.parking.clear();
    }
}

impl Message {
    fn is_about_an_object(&self) -> bool {
        matches!(
            self,
            Self::Create(_) | Self::Update(_) | Self::ObjectChange { .. } | Self::Report(_)
        )
    }
}
