//! Messages that wait for an object to be built.

use std::collections::{BTreeSet, VecDeque};

use anyhow::{Result, bail, ensure};
use floodmark_physics::id::ObjectId;
use rustc_hash::FxHashMap;

use super::{LIFETIME, NAMELESS};
use crate::capture::limits::{MAX_PARKED_FOR_ONE_OBJECT, MAX_PARKED_MESSAGES};
use crate::capture::pcap::message::Message;

#[derive(Default)]
pub(super) struct Parking {
    placeholders: FxHashMap<ObjectId, Placeholder>,
    deadlines: BTreeSet<(i64, ObjectId)>,
    /// The latest discarded messages that may yet turn out to be the player's. He was there all
    /// along, so the client never parked those.
    lapsed: VecDeque<(ObjectId, (u64, Message))>,
    parked: u64,
    waiting: usize,
    discarded: u64,
    /// The first object for which too many have waited.
    overrun: Option<ObjectId>,
}

struct Placeholder {
    deadline: i64,
    /// Each with its place in the order of arrival.
    messages: VecDeque<(u64, Message)>,
}

impl Parking {
    pub(super) fn ensure_within_limits(&self) -> Result<()> {
        if let Some(id) = self.overrun {
            bail!(
                "more than the limit of {MAX_PARKED_FOR_ONE_OBJECT} parked messages wait for the \
                 object {id}, which was never made; record again, from the login"
            );
        }
        ensure!(
            self.waiting <= MAX_PARKED_MESSAGES,
            "more than the limit of {MAX_PARKED_MESSAGES} parked messages wait for objects that \
             were never made; record again, from the login"
        );
        Ok(())
    }

    /// How many messages waited in vain.
    pub(super) fn discarded(&self) -> u64 {
        self.discarded
    }

    pub(super) fn park(&mut self, id: ObjectId, mut message: Message, clock: i64) {
        if let Message::Create(object) | Message::Update(object) = &mut message {
            // Nothing reads this list, and it is the one field without a bound.
            object.children = None;
        }
        let placeholder = self.placeholders.entry(id).or_insert_with(|| {
            self.deadlines.insert((clock + LIFETIME, id));
            Placeholder { deadline: clock + LIFETIME, messages: VecDeque::new() }
        });
        self.parked += 1;
        placeholder.messages.push_back((self.parked, message));
        self.waiting += 1;
        if placeholder.messages.len() > MAX_PARKED_FOR_ONE_OBJECT {
            self.overrun.get_or_insert(id);
        }
    }

    /// The messages for an object, in the order in which they came.
    pub(super) fn release(&mut self, id: ObjectId) -> Vec<Message> {
        self.remove(id).into_iter().map(|(_, message)| message).collect()
    }

    /// The same for a player whose id has just been learnt, with his reports, however old.
    pub(super) fn release_player(&mut self, player: ObjectId) -> Vec<Message> {
        let own = self.lapsed.drain(..).filter(|&(id, _)| id == player || id == NAMELESS);
        let mut messages: Vec<_> = own.map(|(_, message)| message).collect();
        self.discarded -= messages.len() as u64;
        messages.extend([NAMELESS, player].into_iter().flat_map(|id| self.remove(id)));
        messages.sort_by_key(|&(order, _)| order);
        messages.into_iter().map(|(_, message)| message).collect()
    }

    pub(super) fn expire(&mut self, clock: i64) {
        while let Some(&(_, id)) = self.deadlines.first().filter(|first| first.0 <= clock) {
            let messages = self.remove(id);
            self.discarded += messages.len() as u64;
            let is_character = id.0 >> 28 == 5;
            if is_character || id == NAMELESS {
                self.lapsed.extend(messages.into_iter().map(|message| (id, message)));
                self.lapsed.drain(..self.lapsed.len().saturating_sub(MAX_PARKED_MESSAGES));
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.expire(i64::MAX);
        self.lapsed.clear();
    }

    fn remove(&mut self, id: ObjectId) -> VecDeque<(u64, Message)> {
        let Some(placeholder) = self.placeholders.remove(&id) else { return VecDeque::new() };
        self.deadlines.remove(&(placeholder.deadline, id));
        self.waiting -= placeholder.messages.len();
        placeholder.messages
    }
}
