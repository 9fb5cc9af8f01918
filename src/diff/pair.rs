//! Two streams of observations about the same events, recorded and compared together.

use anyhow::Result;
use floodmark_physics::id::OwnerKey;
use rustc_hash::FxHashMap;

use super::steps::{Comparer, Tally};
use super::{Diff, Options, compare_with_steps};
use crate::engine::Build;
use crate::observation::{Observation, Reports};
use crate::snapshot::{Recorder, Step};

/// Each mover's tallies, by the kind of step.
pub(super) type Tallies = FxHashMap<OwnerKey, [Tally; 2]>;

/// Side 0 is before and side 1 is after. Either may run ahead of the other.
pub struct Pair<'a> {
    pub recorders: [Recorder; 2],
    /// `None` until both have said what they report.
    comparer: Option<Comparer>,
    tallies: Tallies,
    options: &'a Options,
}

impl<'a> Pair<'a> {
    pub fn new(options: &'a Options) -> Self {
        let recorders = [Recorder::handing_steps_over(), Recorder::handing_steps_over()];
        Self { recorders, comparer: None, tallies: Tallies::default(), options }
    }

    /// As [`Recorder::paced`], for each side.
    pub fn paced(self, keep_pace: [bool; 2]) -> Self {
        let [before, after] = self.recorders;
        Self { recorders: [before.paced(keep_pace[0]), after.paced(keep_pace[1])], ..self }
    }

    /// For these two builds.
    pub fn of_builds(builds: &[Build; 2], options: &'a Options) -> Self {
        Self::new(options).paced(builds.each_ref().map(Build::keeps_pace))
    }

    /// # Errors
    /// As [`Recorder::observe`].
    pub fn observe(&mut self, side: usize, observation: Observation) -> Result<()> {
        self.recorders[side].observe(observation)?;
        self.match_steps();
        Ok(())
    }

    /// # Errors
    /// As [`super::compare`].
    pub fn finish(mut self) -> Result<Diff> {
        self.recorders.iter_mut().for_each(|recorder| recorder.advance(u64::MAX));
        self.match_steps();
        let [before, after] = self.recorders.map(Recorder::finish);
        compare_with_steps(&before, &after, Some(self.tallies), self.options)
    }

    /// Compares the steps that both sides have got past.
    fn match_steps(&mut self) {
        let [before, after] = &mut self.recorders;
        let Some((one, other)) = before.reports().zip(after.reports()) else { return };
        let (common, tolerance) = (one & other, self.options.tolerance);
        let comparer = self.comparer.get_or_insert_with(|| Comparer::new(tolerance, [one, other]));
        let reached = Some(before.reached().min(after.reached()));
        let ((before, timeline), (after, _)) = (before.steps(), after.steps());
        let mut queues = [before, after];
        let key = |(owner, step): &(OwnerKey, Step)| (step.when.at, *owner, step.kind);
        for queue in &mut queues {
            while queue
                .pop_front_if(|(_, step)| !common.contains(Reports::of_step(step.kind)))
                .is_some()
            {}
        }
        while let Some(next @ (at, owner, kind)) =
            queues.iter().filter_map(|queue| queue.front()).map(key).min()
            && at < reached
        {
            let sides = queues.each_mut().map(|queue| queue.pop_front_if(|one| key(one) == next));
            if common.contains(Reports::of_step(kind)) {
                let tally = &mut self.tallies.entry(owner).or_default()[kind as usize];
                comparer.compare(tally, sides.map(|side| side.map(|(_, step)| step)), timeline);
            }
        }
    }
}
