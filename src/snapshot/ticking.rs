//! When each object is where ticks have put it, which a build without ticks cannot know.

use std::ops::Range;

use floodmark_physics::event::Event;
use floodmark_physics::id::OwnerKey;
use rustc_hash::FxHashMap;

use crate::support::codec::structs;

/// Numbers of events are ascending in each list.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ticking {
    /// From a first tick to the next spawn.
    spans: FxHashMap<OwnerKey, Vec<Range<u64>>>,
    /// The events that put an object somewhere, wherever it was. Kept from the first tick on.
    fresh_starts: FxHashMap<OwnerKey, Vec<u64>>,
}

structs!(Ticking { spans, fresh_starts });

/// What an event means to [`Ticking`].
#[derive(Clone, Copy)]
pub(super) enum Effect {
    Ticks,
    Remakes,
    Repositions,
    None,
}

impl Effect {
    #[inline]
    pub fn of(event: &Event) -> Self {
        match event {
            Event::Tick(_) => Self::Ticks,
            Event::Spawn(_) => Self::Remakes,
            _ if event.place().is_some() => Self::Repositions,
            _ => Self::None,
        }
    }
}

impl Ticking {
    #[inline]
    pub(super) fn add(&mut self, at: u64, owner: OwnerKey, effect: Effect) {
        let is_open = |span: &Range<u64>| span.end == u64::MAX;
        match effect {
            Effect::Ticks => {
                let spans = self.spans.entry(owner).or_default();
                if !spans.last().is_some_and(is_open) {
                    spans.push(at..u64::MAX);
                }
            }
            _ if self.is_empty() => {}
            Effect::Remakes => {
                let last = self.spans.get_mut(&owner).and_then(|spans| spans.last_mut());
                last.filter(|span| is_open(span)).into_iter().for_each(|span| span.end = at);
                self.add(at, owner, Effect::Repositions);
            }
            Effect::Repositions => self.fresh_starts.entry(owner).or_default().push(at),
            Effect::None => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn spans(&self, owner: OwnerKey) -> &[Range<u64>] {
        self.spans.get(&owner).map_or(&[], Vec::as_slice)
    }

    /// The first event after `at` that puts an object somewhere, as far as the events have come.
    pub fn next_fresh_start(&self, owner: OwnerKey, at: u64) -> Option<u64> {
        let starts = self.fresh_starts.get(&owner)?;
        starts.get(starts.partition_point(|&start| start <= at)).copied()
    }
}
