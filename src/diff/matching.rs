//! Which moments of one owner's two histories are the same moment.

use anyhow::{Result, bail};
use floodmark_physics::id::OwnerKey;
use similar::{Algorithm, DiffOp};

use crate::snapshot::{EventStamp, History, OwnCount, Snapshot, Timeline, format1};

/// The clock that both of two snapshots have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matching {
    Events,
    OwnCounts,
    Format1Counts,
}

impl Matching {
    /// # Errors
    /// If they have none.
    pub fn of(sides: [&Snapshot; 2]) -> Result<Self> {
        let firsts = sides.map(|snapshot| snapshot.owners.values().find_map(first_moment));
        let both_have = |has: fn(&EventStamp) -> bool| firsts.iter().flatten().all(has);
        Ok(if sides.iter().any(|snapshot| snapshot.is_format_1) {
            Self::Format1Counts
        } else if both_have(|when| when.at.is_some()) {
            Self::Events
        } else if both_have(|when| when.count.is_some()) {
            Self::OwnCounts
        } else {
            bail!(
                "a snapshot cannot be compared with observations, which count events differently; \
                 write both with the same `replay --format`"
            )
        })
    }
}

fn first_moment(history: &History) -> Option<EventStamp> {
    let of_change = history.changes.first().map(|change| change.when);
    of_change.or_else(|| history.steps.iter().next().map(|step| step.when))
}

/// Orders the moments of both sides: how many common cases have begun, and the count since.
pub(super) type Time = (usize, OwnCount);

/// One owner's clocks on the two sides.
pub(super) struct Clocks<'a> {
    owner: OwnerKey,
    matching: Matching,
    /// That of the side after, if it has one.
    timeline: Option<&'a Timeline>,
    /// By side, how many events it had before each case that both have. Counting starts again
    /// there, so a case that was added or edited leaves the others alone.
    starts: [Vec<u32>; 2],
}

impl<'a> Clocks<'a> {
    pub fn new(
        owner: OwnerKey,
        sides: [&History; 2],
        matching: Matching,
        timeline: Option<&'a Timeline>,
    ) -> Self {
        let is_by_case = matching == Matching::OwnCounts && sides[0].cases != sides[1].cases;
        let starts = if is_by_case { common_starts(sides) } else { Default::default() };
        Self { owner, matching, timeline, starts }
    }

    #[inline]
    pub fn time(&self, side: usize, when: EventStamp) -> Time {
        let count = when.count.unwrap_or_default();
        match self.matching {
            Matching::Events => (0, OwnCount { late: when.at.unwrap_or(0), ..OwnCount::default() }),
            Matching::Format1Counts => (0, format1::coarse(self.owner, count)),
            Matching::OwnCounts => {
                let begun = self.starts[side].partition_point(|&start| start < count.events);
                (begun, OwnCount { events: count.events - self.start(side, begun), ..count })
            }
        }
    }

    /// A moment by both clocks, as far as the capture's events tell.
    pub fn complete(&self, when: EventStamp) -> EventStamp {
        let of_side_after = || {
            let count = self.count_after(when).filter(|_| when.at.is_none())?;
            Some(EventStamp {
                at: Some(self.timeline?.event(self.owner, count)?),
                count: Some(count),
            })
        };
        of_side_after().unwrap_or(when)
    }

    /// What the side after counts at a moment of the side before, if it has such a moment.
    fn count_after(&self, when: EventStamp) -> Option<OwnCount> {
        let (begun, count) = self.time(0, when);
        let events = count.events.checked_add(self.start(1, begun))?;
        let is_within = self.starts[1].get(begun).is_none_or(|&end| events <= end);
        // Format 1 does not say which load it means.
        let is_known = self.matching != Matching::Format1Counts || count.is_own_event();
        (is_within && is_known).then_some(OwnCount { events, ..count })
    }

    fn start(&self, side: usize, begun: usize) -> u32 {
        self.starts[side][..begun].last().copied().unwrap_or(0)
    }
}

fn common_starts(sides: [&History; 2]) -> [Vec<u32>; 2] {
    let [before, after] = sides.map(|side| Vec::from_iter(side.cases.iter().map(|one| &one.name)));
    let mut starts = [Vec::new(), Vec::new()];
    for operation in similar::capture_diff_slices(Algorithm::Myers, &before, &after) {
        if let DiffOp::Equal { old_index, new_index, len } = operation {
            for (side, first) in [old_index, new_index].into_iter().enumerate() {
                let cases = &sides[side].cases[first..first + len];
                starts[side].extend(cases.iter().map(|case| case.events_before));
            }
        }
    }
    starts
}
