//! What is left out when only one side has ticks. The other cannot know where a ticked object is,
//! nor where a mover is that has met one and ended elsewhere for it.

use std::ops::Range;

use floodmark_physics::id::OwnerKey;

use crate::observation::Reports;
use crate::snapshot::{Step, Ticking};

/// The side that alone reports ticks.
pub(super) fn lone_ticking_side(reports: [Reports; 2]) -> Option<usize> {
    let [before, after] = reports.map(|side| side.contains(Reports::TICKS));
    (before != after).then_some(usize::from(after))
}

/// One owner's steps, followed in order.
#[derive(Default)]
pub(super) struct Unticked {
    /// Each step at which it met a ticked object, and the two sides parted.
    partings: Vec<u64>,
}

impl Unticked {
    /// Whether a step is left out. `differs` is what comparing it found.
    pub fn leaves_out(
        &mut self,
        ticking: &Ticking,
        mover: OwnerKey,
        sides: &[Option<Step>; 2],
        differs: bool,
    ) -> bool {
        let at = sides.iter().flatten().find_map(|step| step.when.at);
        let has_parted = self.partings.last().is_some_and(|&since| {
            ticking.next_fresh_start(mover, since).is_none_or(|fresh| at < Some(fresh))
        });
        if has_parted || covers(ticking.spans(mover), at) {
            return true;
        }
        let mut met = sides.iter().flatten().flat_map(|step| &step.result.hit);
        let meets_one = met.any(|&other| covers(ticking.spans(other.into()), at));
        self.partings.extend((meets_one && differs).then(|| at.unwrap_or(0)));
        meets_one
    }

    /// All the events at which the owner is left out: ascending, and none touches the next.
    pub fn spans(&self, ticking: &Ticking, owner: OwnerKey) -> Vec<Range<u64>> {
        let until_fresh =
            |&since: &u64| since..ticking.next_fresh_start(owner, since).unwrap_or(u64::MAX);
        let mut spans: Vec<_> = self.partings.iter().map(until_fresh).collect();
        spans.extend_from_slice(ticking.spans(owner));
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
            overlaps
        });
        spans
    }
}

/// A moment that is not known by its event may be in any span.
pub(super) fn covers(spans: &[Range<u64>], at: Option<u64>) -> bool {
    at.map_or(!spans.is_empty(), |at| span_of(spans, at).is_some())
}

pub(super) fn span_of(spans: &[Range<u64>], at: u64) -> Option<&Range<u64>> {
    spans.get(spans.partition_point(|span| span.end <= at)).filter(|span| span.contains(&at))
}
