//! Messages that wait for an object to be built.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::LIFETIME;
use crate::capture::limits::MAX_PARKED_FOR_ONE_OBJECT;
use crate::capture::pcap::message::Message;
use crate::id::ObjectId;

#[derive(Default)]
pub(super) struct Parking {
    placeholders: FxHashMap<ObjectId, Placeholder>,
    deadlines: BTreeSet<(i64, ObjectId)>,
    parked: u64,
    waiting: usize,
    discarded: u64,
}

struct Placeholder {
    deadline: i64,
    /// Each with its place in the order of arrival.
    messages: VecDeque<(u64, Message)>,
}

impl Parking {
    pub(super) fn len(&self) -> usize {
        self.waiting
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
        if placeholder.messages.len() > MAX_PARKED_FOR_ONE_OBJECT {
            placeholder.messages.pop_front();
            self.discarded += 1;
        } else {
            self.waiting += 1;
        }
    }

    /// The messages for these objects, in the order in which they came.
    pub(super) fn release(
        &mut self,
        ids: &[ObjectId],
    ) -> impl DoubleEndedIterator<Item = Message> + use<> {
        let mut messages: Vec<_> = ids.iter().flat_map(|&id| self.remove(id)).collect();
        messages.sort_by_key(|&(order, _)| order);
        messages.into_iter().map(|(_, message)| message)
    }

    pub(super) fn expire(&mut self, clock: i64) {
        while let Some(&(_, id)) = self.deadlines.first().filter(|first| first.0 <= clock) {
            self.discarded += self.remove(id).len() as u64;
        }
    }

    fn remove(&mut self, id: ObjectId) -> VecDeque<(u64, Message)> {
        let Some(placeholder) = self.placeholders.remove(&id) else { return VecDeque::new() };
        self.deadlines.remove(&(placeholder.deadline, id));
        self.waiting -= placeholder.messages.len();
        placeholder.messages
    }
}
