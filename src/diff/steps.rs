//! Two sides' moves, ticks and placements, compared one at a time so that none has to be kept.

use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::results::{Moved, StepKind, Unknown};

use super::unticked::Unticked;
use super::{Onset, Tolerance, Walk, walk};
use crate::observation::Reports;
use crate::snapshot::{EventStamp, Step, Ticking, Timeline};

/// How many differing steps are kept for one mover, and past each mover's first, for all together.
const MOST_FOR_A_MOVER: usize = 100;
const MOST_FURTHER: usize = 10_000;

/// One mover's steps of one kind that differ.
#[derive(Debug, Clone, PartialEq)]
pub struct StepChanges {
    pub first: StepChange,
    /// The next ones, up to a limit.
    pub further: Vec<StepChange>,
    /// All of them, listed or not.
    pub differing: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StepChange {
    pub kind: StepKind,
    pub when: EventStamp,
    /// The step was worked out by floodmark rather than recorded.
    pub derived: bool,
    /// The first field of the results that differs; the name of the answer if one side has none.
    pub field: &'static str,
    pub before: Option<Box<Moved>>,
    pub after: Option<Box<Moved>>,
}

impl StepChange {
    fn both(&self) -> Option<(&Moved, &Moved)> {
        self.before.as_deref().zip(self.after.as_deref())
    }

    /// Metres between the two ends. A placement that failed has none.
    pub fn apart(&self) -> Option<f32> {
        self.offset().map(Vec3::length)
    }

    pub(super) fn offset(&self) -> Option<Vec3> {
        let has_end = |step: &Moved| {
            (self.kind == StepKind::Move || step.ok)
                && (step.place.cell.0 != 0 || step.unknown.contains(Unknown::CELL))
        };
        let has_ends = |(a, b): &(&Moved, &Moved)| has_end(a) && has_end(b);
        let (Moved { place: before, .. }, Moved { place: after, .. }) =
            self.both().filter(has_ends)?;
        Some(after.in_frame_of(before.cell.landblock()) - before.origin)
    }

    /// Degrees between the two values of the field, if both are directions or rotations.
    pub fn angle(&self) -> Option<f32> {
        let (before, after) = self.both()?;
        let between = |of: fn(&Moved) -> Option<Vec3>| {
            let (one, other) = (of(before)?, of(after)?);
            Some(libm::atan2f(one.cross(other).length(), one.dot(other)))
        };
        let radians = match self.field {
            "contact" => between(|result| Some(result.contact?.plane.normal)),
            "sliding" => between(|result| result.sliding),
            "collision_normal" => between(|result| result.collision_normal),
            "rotation" => {
                let turn = before.rotation?.inverse().after(after.rotation?);
                let sine = Vec3::new(turn.x, turn.y, turn.z).length();
                Some(2.0 * libm::atan2f(sine, turn.w.abs()))
            }
            _ => None,
        };
        Some(radians?.to_degrees()).filter(|degrees| degrees.is_finite())
    }
}

/// What one mover's steps came to.
#[derive(Default)]
pub(super) struct MoverTally {
    /// By [`StepKind`].
    pub kinds: [Tally; StepKind::ALL.len()],
    pub unticked: Unticked,
    pub walks: Vec<Walk>,
}

/// The events around a step, as far as they are known.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub timeline: Option<&'a Timeline>,
    /// `Some` if only one side has ticks.
    pub ticking: Option<&'a Ticking>,
}

/// What one mover's steps of one kind came to.
#[derive(Default)]
pub(super) struct Tally {
    pub changes: Option<StepChanges>,
    /// Those that went through on some side, and those that failed on both.
    pub succeeded: u64,
    pub failed: u64,
    /// Those that were left out, because only one side has ticks.
    pub unticked: u64,
    /// Ascending: the cases with a step that went through.
    pub cases_run: Vec<usize>,
    pub onsets: Vec<Onset>,
    /// By side: it gave a rotation that the other does not report.
    pub lone_rotation: [bool; 2],
}

pub(super) struct Comparer {
    tolerance: Tolerance,
    /// By side.
    reports: [Reports; 2],
    further: usize,
}

impl Comparer {
    pub fn new(tolerance: Tolerance, reports: [Reports; 2]) -> Self {
        Self { tolerance, reports, further: 0 }
    }

    /// Takes both sides' results of one step.
    #[inline]
    pub fn compare(
        &mut self,
        mover: OwnerKey,
        MoverTally { kinds, unticked, walks }: &mut MoverTally,
        mut sides: [Option<Step>; 2],
        Context { timeline, ticking }: Context,
    ) {
        let Some(&Step { kind, when, derived, .. }) = sides.iter().flatten().next_back() else {
            return;
        };
        let tally = &mut kinds[kind as usize];
        let field = match &mut sides {
            [Some(before), Some(after)] => {
                self.drop_lone_rotation([&mut before.result, &mut after.result], tally);
                self.tolerance.step_difference(&before.result, &after.result)
            }
            _ => Some(crate::observation::answer_name(kind)),
        };
        let is_left_out = ticking
            .is_some_and(|ticking| unticked.leaves_out(ticking, mover, &sides, field.is_some()));
        let case = timeline.zip(when.at).map(|(timeline, at)| timeline.case(at));
        if kind == StepKind::Move {
            walk::extend(walks, case, when.at, &sides, is_left_out);
        }
        if is_left_out {
            tally.unticked += 1;
            return;
        }
        // A baseline does not say who was lost, so the first side is asked only if the second cannot be.
        let witness = usize::from(self.reports[1].contains(Reports::CELLS));
        let is_lost = sides[witness].as_ref().is_some_and(|step| step.is_lost);
        if field.is_none() && (is_lost || sides.iter().flatten().all(|step| !step.result.ok)) {
            tally.failed += 1;
            return;
        }
        tally.succeeded += 1;
        let is_new = |case: &usize| tally.cases_run.last() != Some(case);
        tally.cases_run.extend(case.filter(is_new));
        let Some(field) = field else { return };
        let [before, after] = sides.map(|step| step.map(|step| Box::new(step.result)));
        let change = StepChange { kind, when, derived, field, before, after };
        if tally.onsets.last().is_none_or(|last| last.case != case) {
            tally.onsets.push(Onset { case, ..Onset::of_step(&change) });
        }
        self.list(change, &mut tally.changes);
    }

    #[inline]
    fn drop_lone_rotation(&self, results: [&mut Moved; 2], tally: &mut Tally) {
        for (side, other) in [(0, 1), (1, 0)] {
            if self.reports[other].lacks_rotations() && results[other].rotation.is_none() {
                tally.lone_rotation[side] |= results[side].rotation.take().is_some();
            }
        }
    }

    fn list(&mut self, change: StepChange, changes: &mut Option<StepChanges>) {
        let Some(changes) = changes else {
            *changes = Some(StepChanges { first: change, further: Vec::new(), differing: 1 });
            return;
        };
        changes.differing += 1;
        if changes.further.len() + 1 < MOST_FOR_A_MOVER && self.further < MOST_FURTHER {
            changes.further.push(change);
            self.further += 1;
        }
    }
}
