//! When each owner had its events, which relates the capture's numbers to the owner's own count and
//! to the cases.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use floodmark_physics::id::{LandblockId, ObjectId, OwnerKey};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{CaseStart, OwnCount};
use crate::support::codec::structs;

/// Numbers of events are ascending in each list.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Timeline {
    /// Every event is kept, and not only each owner's latest, so that a count leads back to one.
    pub(super) is_whole: bool,
    marks: Vec<Mark>,
    objects: FxHashMap<ObjectId, OwnEvents>,
    landblocks: FxHashMap<LandblockId, Loads>,
    /// Every load and unload; those that share a number count once.
    loads: Vec<u64>,
}

/// The start of a case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub at: u64,
    /// Untrusted text.
    pub name: Arc<str>,
}

/// Every event reads both lists, and most hold one item, so that is kept in place.
#[derive(Debug, Clone, Default, PartialEq)]
struct OwnEvents {
    count: u32,
    /// The last of them, or all.
    kept: SmallVec<[u64; 1]>,
    /// Each case that has some, and how many came before.
    cases: SmallVec<[(usize, u32); 1]>,
}

#[derive(Debug, Clone, Default, PartialEq)]
struct Loads {
    own: OwnEvents,
    /// Those that share a number count once.
    of_neighbours: Vec<u64>,
}

structs! {
    Timeline { is_whole, marks, objects, landblocks, loads }
    OwnEvents { count, kept, cases }
    Loads { own, of_neighbours }
}

impl Timeline {
    pub(super) fn add_mark(&mut self, at: u64, name: Arc<str>) {
        self.marks.push(Mark { at, name });
    }

    #[inline]
    pub(super) fn add_event(&mut self, at: u64, id: ObjectId) {
        self.objects.entry(id).or_default().add(at, self.marks.len(), self.is_whole);
    }

    /// A load or an unload.
    pub(super) fn add_load(&mut self, at: u64, id: LandblockId) {
        let add_once = |events: &mut Vec<u64>| {
            if events.last() != Some(&at) {
                events.push(at);
            }
        };
        self.landblocks.entry(id).or_default().own.add(at, self.marks.len(), self.is_whole);
        add_once(&mut self.loads);
        for neighbour in id.neighbours() {
            add_once(&mut self.landblocks.entry(neighbour).or_default().of_neighbours);
        }
    }

    pub fn marks(&self) -> &[Mark] {
        &self.marks
    }

    /// The case of an event, counted from 1. What comes before the first mark has 0.
    #[inline]
    pub fn case(&self, at: u64) -> usize {
        self.marks.partition_point(|mark| mark.at <= at)
    }

    /// The numbers of a case's events.
    pub fn events_of(&self, case: usize) -> Range<u64> {
        let start = case.checked_sub(1).map_or(0, |mark| self.marks[mark].at);
        start..self.marks.get(case).map_or(u64::MAX, |mark| mark.at)
    }

    /// Each case in which an owner has events.
    pub fn cases_of(&self, owner: OwnerKey) -> impl Iterator<Item = usize> {
        self.clock(owner).0.cases.iter().map(|&(case, _)| case)
    }

    /// As [`super::History::cases`] has them.
    pub(super) fn case_starts(&self, owner: OwnerKey) -> Vec<CaseStart> {
        let cases = &self.clock(owner).0.cases;
        let start = |&(case, events_before): &(usize, u32)| {
            Some(CaseStart { name: self.marks[case.checked_sub(1)?].name.clone(), events_before })
        };
        cases.iter().filter(|_| cases.len() > 1).filter_map(start).collect()
    }

    /// An owner's count at the latest event, which is `at`.
    #[inline]
    pub(super) fn count(&self, owner: OwnerKey, at: u64) -> OwnCount {
        let (own, loads) = self.clock(owner);
        let last = own.kept.last().copied().unwrap_or(0);
        let loads = if last == at { &[] } else { after(loads, last) };
        let late = at - loads.last().unwrap_or(&last);
        OwnCount { events: own.count, loads: loads.len() as u32, late }
    }

    /// The event at which an owner has this count, if there is one and all events were kept.
    pub fn event(&self, owner: OwnerKey, count: OwnCount) -> Option<u64> {
        let (own, loads) = Some(self.clock(owner)).filter(|_| self.is_whole)?;
        let nth = |events: &[u64], n: u32, none: u64| match n.checked_sub(1) {
            Some(index) => events.get(index as usize).copied(),
            None => Some(none),
        };
        let last = nth(&own.kept, count.events, 0)?;
        let loads = after(loads, last);
        let at = nth(loads, count.loads, last)?.checked_add(count.late)?;
        let next = [own.kept.get(count.events as usize), loads.get(count.loads as usize)];
        next.into_iter().flatten().all(|&next| next > at).then_some(at)
    }

    /// An owner's own events, and the loads that it counts.
    #[inline]
    fn clock(&self, owner: OwnerKey) -> (&OwnEvents, &[u64]) {
        static NONE: LazyLock<OwnEvents> = LazyLock::new(OwnEvents::default);
        match owner {
            OwnerKey::Live(id) => (self.objects.get(&id).unwrap_or_else(|| &NONE), &self.loads),
            OwnerKey::Static(id, _) => {
                self.landblocks.get(&id).map_or((&NONE, &[]), |all| (&all.own, &all.of_neighbours))
            }
        }
    }
}

impl OwnEvents {
    #[inline]
    fn add(&mut self, at: u64, case: usize, keeps_all: bool) {
        if self.cases.last().is_none_or(|last| last.0 != case) {
            self.cases.push((case, self.count));
        }
        if !keeps_all {
            self.kept.clear();
        }
        self.kept.push(at);
        self.count = self.count.saturating_add(1);
    }
}

fn after(events: &[u64], at: u64) -> &[u64] {
    &events[events.partition_point(|&event| event <= at)..]
}
