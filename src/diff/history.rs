//! One owner's two histories, walked side by side.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::ops::Range;

use anyhow::Result;
use floodmark_physics::event::Missing;
use floodmark_physics::id::{CellId, ModelId, OwnerKey};
use floodmark_physics::results::{Route, Shape, StepKind};

use super::cases::CaseSets;
use super::matching::{Clocks, Matching, Time};
use super::pair::Tallies;
use super::renumbering::are_the_same_in_order;
use super::steps::{Comparer, Context, MoverTally};
use super::unticked::{covers, lone_ticking_side, span_of};
use super::{
    Aspect, CellsChange, ChangedOwner, Compared, MovesChange, Onset, Options, Presence,
    PresenceChange, ShapesChange, Walk,
};
use crate::observation::{FloodSet, Inventory, Misplacement, Reports};
use crate::snapshot::format1::{self, MoveLine};
use crate::snapshot::{
    ChangeKind, EventStamp, History, HistoryChange, Snapshot, Step, Ticking, Timeline,
};

/// What the owners of two snapshots share.
pub(super) struct Comparison<'a> {
    options: &'a Options,
    common: Reports,
    matching: Matching,
    timeline: Option<&'a Timeline>,
    /// `Some` if only one side has ticks.
    ticking: Option<&'a Ticking>,
    comparer: Comparer,
    /// If the steps were compared as they came, and are not in the snapshots.
    tallies: Option<Tallies>,
    pub cases: CaseSets,
    /// By side: it gave a rotation that the other does not report.
    pub lone_rotation: [bool; 2],
}

/// What has been found of one owner.
struct Findings {
    changed: ChangedOwner,
    compared: Compared,
}

/// Orders one owner's changes: the time, then which of the events that share that time.
type Key = (Time, u64);

/// One side's state as its changes are applied.
#[derive(Default)]
struct SideState<'a> {
    shapes: Option<(ModelId, &'a [Shape])>,
    cells: Option<(Option<Route>, &'a [CellId])>,
    misplaced: Option<Misplacement>,
    missing: Option<Missing>,
}

/// What either side changed at one moment.
#[derive(Default)]
struct ChangedAspects {
    when: EventStamp,
    shapes: bool,
    cells: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(
        sides @ [before, after]: [&'a Snapshot; 2],
        tallies: Option<Tallies>,
        options: &'a Options,
    ) -> Result<Self> {
        // A run knows its ticks by their events, which a baseline does not.
        let ticking = lone_ticking_side([before.reports, after.reports])
            .map(|side| &if after.timeline.is_some() { after } else { sides[side] }.ticking);
        Ok(Self {
            options,
            ticking,
            common: before.reports & after.reports,
            matching: Matching::of(sides)?,
            timeline: after.timeline.as_ref(),
            comparer: Comparer::new(options.tolerance, [before.reports, after.reports]),
            tallies,
            cases: CaseSets::default(),
            lone_rotation: [false; 2],
        })
    }

    fn compares(&self, aspect: Aspect) -> bool {
        self.options.compares(aspect, self.common)
    }

    pub fn owner(
        &mut self,
        owner: OwnerKey,
        histories @ [before, after]: [&History; 2],
    ) -> (Option<ChangedOwner>, Compared, Vec<Walk>) {
        let changed = ChangedOwner::unchanged(owner, after.model.or(before.model));
        let mut found = Findings { changed, compared: Compared::default() };
        let clocks = Clocks::new(owner, histories, self.matching, self.timeline);

        let mut tally = self.tally(owner, histories, &clocks);
        let walks = std::mem::take(&mut tally.walks);
        let left_out = self.ticking.map(|all| tally.unticked.spans(all, owner)).unwrap_or_default();
        self.changes(histories, &clocks, &left_out, &mut found);
        // An owner that stays as it was through a case has been compared in it all the same.
        if let Some(timeline) = self.timeline.filter(|_| found.compared.is_evidence()) {
            let is_left_out = |case: &usize| {
                let events = timeline.events_of(*case);
                span_of(&left_out, events.start).is_some_and(|span| span.end >= events.end)
            };
            self.cases.run.extend(timeline.cases_of(owner).filter(|case| !is_left_out(case)));
        }
        if self.matching == Matching::Format1Counts {
            self.digests(histories, &clocks, &mut found);
        } else {
            self.steps(tally, &mut found);
        }

        let Findings { mut changed, mut compared } = found;
        let is_changed = Aspect::ALL.into_iter().any(|aspect| changed.differs_in(aspect));
        compared.owners = u64::from(is_changed || compared.is_evidence());
        if is_changed {
            changed.onsets.sort_by_key(Onset::order);
            // A report holds the changes of every capture.
            changed.onsets.shrink_to_fit();
            changed.shapes.shrink_to_fit();
            changed.name = after.name.clone().or_else(|| before.name.clone());
            changed.is_harmless = changed.steps().next().is_none() && self.is_shapeless(histories);
            changed.is_renumbered = self.matching == Matching::OwnCounts
                && changed.steps().next().is_some()
                && are_the_same_in_order(histories, self.options.tolerance);
            let marks = self.timeline.map_or(&[][..], Timeline::marks);
            if marks.is_empty() {
                // The one case also has what a baseline holds past the capture's end.
                self.cases.add_differing(0);
            } else {
                for case in BTreeSet::from_iter(changed.onsets.iter().filter_map(|one| one.case)) {
                    self.cases.add_differing(case);
                    changed.cases.extend(case.checked_sub(1).map(|mark| marks[mark].clone()));
                }
            }
        }
        (is_changed.then_some(changed), compared, walks)
    }

    /// Compares presence, shapes and cells at each moment that is not left out.
    fn changes(
        &self,
        histories: [&History; 2],
        clocks: &Clocks,
        left_out: &[Range<u64>],
        found: &mut Findings,
    ) {
        let mut changes = [0, 1].map(|side| self.keyed(histories[side], side, clocks).peekable());
        let mut sides: [SideState; 2] = Default::default();
        // Where the span ends that the latest moment fell in. What differs then must not pass.
        let mut resumes_at = None;
        loop {
            let next = if left_out.is_empty() { None } else { next_stamp(&mut changes) };
            let at = next.and_then(|when| clocks.complete(when).at);
            if let Some(end) = resumes_at.take_if(|end| at.is_none_or(|at| at >= *end))
                && at != Some(end)
                && self.timeline.is_some()
            {
                let when = EventStamp { at: Some(end), count: None };
                self.moment(
                    &ChangedAspects { when, shapes: true, cells: true },
                    &sides,
                    clocks,
                    found,
                );
            }
            let Some(mut moment) = next_moment(&mut changes, &mut sides) else { return };
            if covers(left_out, at) {
                resumes_at = at
                    .and_then(|at| span_of(left_out, at))
                    .map(|span| span.end)
                    .filter(|&end| end < u64::MAX);
                continue;
            }
            if at.is_some_and(|at| left_out.binary_search_by_key(&at, |span| span.end).is_ok()) {
                (moment.shapes, moment.cells) = (true, true);
            }
            self.moment(&moment, &sides, clocks, found);
        }
    }

    fn is_shapeless(&self, histories: [&History; 2]) -> bool {
        let changes = histories.iter().flat_map(|history| &history.changes);
        let sizes = changes.filter_map(|change| match &change.kind {
            ChangeKind::Shapes(Inventory { shapes, .. }) => Some(shapes.len()),
            _ => None,
        });
        self.common.contains(Reports::SHAPES) && sizes.max() == Some(0)
    }

    /// One side's changes of what both report.
    fn keyed<'h>(
        &self,
        history: &'h History,
        side: usize,
        clocks: &Clocks,
    ) -> impl Iterator<Item = (Key, &'h HistoryChange)> {
        let mut last = (None, 0, 0);
        let common =
            history.changes.iter().filter(|one| self.common.intersects(one.kind.reports()));
        common.map(move |change| {
            let rank = match change.kind {
                ChangeKind::Missing(_) => 0,
                ChangeKind::Gone => 1,
                ChangeKind::Misplaced(_) => 2,
                ChangeKind::Shapes(_) => 3,
                ChangeKind::Cells(_) => 4,
            };
            // In format 1, several loads can share one time. Within one event the ranks only rise.
            let (time, (last_time, last_turn, last_rank)) = (clocks.time(side, change.when), last);
            let turn =
                if last_time == Some(time) { last_turn + u64::from(rank <= last_rank) } else { 0 };
            last = (Some(time), turn, rank);
            ((time, turn), change)
        })
    }

    fn moment(
        &self,
        moment: &ChangedAspects,
        sides: &[SideState; 2],
        clocks: &Clocks,
        found: &mut Findings,
    ) {
        let when = || clocks.complete(moment.when);
        let [before, after] = sides.each_ref().map(SideState::presence);
        if self.compares(Aspect::Presence) {
            found.compared.owners |= u64::from(before.present || after.present);
            if !before.is_like(after, self.options.tolerance) {
                found.changed.presence.get_or_insert(PresenceChange {
                    when: when(),
                    before,
                    after,
                });
                self.note_difference(Onset::new(Aspect::Presence, when().at, None), found);
            }
        }
        if before.present == after.present || !self.options.filter.ignores_aspect(Aspect::Presence)
        {
            if moment.shapes && self.compares(Aspect::Shapes) {
                found.compared.inventories += 1;
                if let Some(change) = self.shapes_change(sides, when) {
                    self.note_difference(
                        Onset::new(Aspect::Shapes, change.when.at, change.field),
                        found,
                    );
                    found.changed.shapes.push(change);
                }
            }
            if moment.cells && self.compares(Aspect::Cells) {
                found.compared.floods += 1;
                self.cells(sides, when, found);
            }
        }
    }

    fn cells(&self, sides: &[SideState; 2], when: impl Fn() -> EventStamp, found: &mut Findings) {
        let [(old_route, old), (new_route, new)] =
            sides.each_ref().map(|side| side.cells.unwrap_or_default());
        if old == new {
            return;
        }
        let change = CellsChange {
            when: when(),
            before: old.into(),
            after: new.into(),
            routes: [old_route, new_route],
            still_reached: None,
            possibly_rounding: Vec::new(),
        };
        if self.is_first(Aspect::Cells, change.when.at, found) {
            self.note_difference(Onset::of_cells(&change), found);
        }
        found.changed.floods_differing += 1;
        found.changed.add_cells(change.added(), change.removed());
        if new.is_empty() {
            found.changed.emptied.get_or_insert_with(|| change.clone());
        }
        found.changed.cells.get_or_insert(change);
    }

    fn case(&self, at: Option<u64>) -> Option<usize> {
        self.timeline.zip(at).map(|(timeline, at)| timeline.case(at))
    }

    /// Whether the aspect has not differed yet in the case of this event.
    fn is_first(&self, aspect: Aspect, at: Option<u64>, found: &Findings) -> bool {
        let case = self.case(at);
        let mut of_case = found.changed.onsets.iter().rev().take_while(|onset| onset.case == case);
        of_case.all(|onset| onset.aspect != aspect)
    }

    fn note_difference(&self, onset: Onset, found: &mut Findings) {
        if self.is_first(onset.aspect, onset.at, found) {
            found.changed.onsets.push(Onset { case: self.case(onset.at), ..onset });
        }
    }

    fn shapes_change(
        &self,
        sides: &[SideState; 2],
        when: impl Fn() -> EventStamp,
    ) -> Option<ShapesChange> {
        let models = sides.each_ref().map(|side| side.shapes.map(|(model, _)| model));
        let [old, new] = sides.each_ref().map(|side| side.shapes.unwrap_or_default().1);
        let one_is_absent = sides[0].presence().present != sides[1].presence().present;
        let other_model = models[0] != models[1] && !one_is_absent;
        // Order counts, since a mover meets shapes in their order.
        let field = std::iter::zip(old, new)
            .find_map(|(old, new)| self.options.tolerance.shape_difference(old, new));
        (other_model || field.is_some() || old.len() != new.len()).then(|| ShapesChange {
            when: when(),
            models,
            before: old.to_vec(),
            after: new.to_vec(),
            field,
            kinds_only: false,
        })
    }

    fn steps(&mut self, tally: MoverTally, found: &mut Findings) {
        for (kind, tally) in std::iter::zip(StepKind::ALL, tally.kinds) {
            if !self.compares(kind.into()) {
                continue;
            }
            found.compared.add_steps(kind, tally.succeeded, tally.failed);
            found.compared.unticked_steps += tally.unticked;
            self.cases.run.extend(tally.cases_run);
            found.changed.onsets.extend(tally.onsets);
            self.lone_rotation = [0, 1].map(|n| self.lone_rotation[n] || tally.lone_rotation[n]);
            *found.changed.steps_mut(kind) = tally.changes.map(Box::new).map(MovesChange::Steps);
        }
    }

    fn tally(&mut self, owner: OwnerKey, histories: [&History; 2], clocks: &Clocks) -> MoverTally {
        if let Some(tallies) = &mut self.tallies {
            return tallies.remove(&owner).unwrap_or_default();
        }
        let mut tally = MoverTally::default();
        if self.matching == Matching::Format1Counts {
            return tally;
        }
        let context = Context { timeline: self.timeline, ticking: self.ticking };
        let mut sides = [0, 1].map(|side| {
            let keyed = move |step: Step| ((clocks.time(side, step.when), step.kind), step);
            histories[side].steps.iter().map(keyed).peekable()
        });
        while let Some(key) = sides.iter_mut().filter_map(|side| Some(side.peek()?.0)).min() {
            let mut steps =
                sides.each_mut().map(|side| Some(side.next_if(|next| next.0 == key)?.1));
            if let [Some(alone), None] = &mut steps {
                alone.when = clocks.complete(alone.when);
            }
            if self.common.contains(Reports::of_step(key.1)) {
                self.comparer.compare(owner, &mut tally, steps, context);
            }
        }
        tally
    }

    /// Moves as format 1 holds them.
    fn digests(&mut self, histories: [&History; 2], clocks: &Clocks, found: &mut Findings) {
        if !self.compares(Aspect::Moves) {
            return;
        }
        let [before, after] = histories.map(|side| format1::move_lines(found.changed.owner, side));
        let moves = || histories[1].steps.iter().filter(|step| step.kind == StepKind::Move);
        let all = format1::moves(&before).max(format1::moves(&after));
        let failed = moves().filter(|step| !step.result.ok).count() as u64;
        found.compared.add_steps(StepKind::Move, all - failed, failed);
        let events = moves().filter(|step| step.result.ok).filter_map(|step| step.when.at);
        self.cases.run.extend(events.filter_map(|at| Some(self.timeline?.case(at))));

        let text = |line: &MoveLine| (line.when.count, line.kind, line.place, line.derived);
        let differs = |&n: &usize| before.get(n).map(text) != after.get(n).map(text);
        if let Some(n) = (0..before.len().max(after.len())).find(differs) {
            let [before, after] =
                [&before, &after].map(|lines| lines.get(n).cloned().map(Box::new));
            let change = MovesChange::Lines { before, after };
            self.note_difference(
                Onset::new(Aspect::Moves, clocks.complete(change.when()).at, None),
                found,
            );
            found.changed.moves = Some(change);
        }
    }
}

impl SideState<'_> {
    fn presence(&self) -> Presence {
        let present = self.shapes.is_some() || self.cells.is_some();
        Presence { present, missing: self.missing, misplaced: self.misplaced }
    }
}

/// When [`next_moment`] will be, by the clocks of a side that changes then.
fn next_stamp<'h>(
    changes: &mut [Peekable<impl Iterator<Item = (Key, &'h HistoryChange)>>; 2],
) -> Option<EventStamp> {
    let next = changes.iter_mut().filter_map(|own| own.peek().map(|next| (next.0, next.1.when)));
    next.min_by_key(|(key, when)| (*key, when.at.is_none())).map(|(_, when)| when)
}

/// Applies both sides' changes at the earliest key that either has left.
fn next_moment<'h>(
    changes: &mut [Peekable<impl Iterator<Item = (Key, &'h HistoryChange)>>; 2],
    sides: &mut [SideState<'h>; 2],
) -> Option<ChangedAspects> {
    let key = changes.iter_mut().filter_map(|own| own.peek().map(|next| next.0)).min()?;
    let mut moment = ChangedAspects::default();
    for (changes, side) in changes.iter_mut().zip(sides) {
        side.missing = None;
        while let Some((_, change)) = changes.next_if(|next| next.0 == key) {
            if moment.when.at.is_none() {
                moment.when = change.when;
            }
            match &change.kind {
                ChangeKind::Missing(missing) => side.missing = Some(*missing),
                ChangeKind::Gone => (side.shapes, side.cells, side.misplaced) = (None, None, None),
                ChangeKind::Misplaced(misplacement) => side.misplaced = Some(*misplacement),
                ChangeKind::Shapes(Inventory { model, shapes }) => {
                    side.shapes = Some((*model, shapes))
                }
                ChangeKind::Cells(FloodSet { route, cells }) => side.cells = Some((*route, cells)),
            }
            moment.shapes |= matches!(change.kind, ChangeKind::Shapes(_) | ChangeKind::Gone);
            moment.cells |= matches!(change.kind, ChangeKind::Cells(_) | ChangeKind::Gone);
        }
    }
    Some(moment)
}
