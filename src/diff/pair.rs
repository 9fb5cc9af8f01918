//! Two streams of observations about the same events, recorded and compared together.

use anyhow::Result;
use floodmark_physics::id::OwnerKey;
use rustc_hash::FxHashMap;

use super::steps::{Comparer, Context, MoverTally};
use super::unticked::lone_ticking_side;
use super::{Diff, Options, compare_with_steps};
use crate::engine::Build;
use crate::observation::{Observation, Reports};
use crate::snapshot::{Recorder, Step};

pub(super) type Tallies = FxHashMap<OwnerKey, MoverTally>;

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
        let [before, after] = &self.recorders;
        let Some((one, other)) = before.reports().zip(after.reports()) else { return };
        let (common, tolerance) = (one & other, self.options.tolerance);
        let comparer = self.comparer.get_or_insert_with(|| Comparer::new(tolerance, [one, other]));
        let reached = Some(before.reached().min(after.reached()));
        let ticking_side = lone_ticking_side([one, other]);
        let key = |(owner, step): &(OwnerKey, Step)| (step.when.at, *owner, step.kind);
        let is_compared = |kind| common.contains(Reports::of_step(kind));
        for queue in self.recorders.each_mut().map(Recorder::steps) {
            while queue.pop_front_if(|(_, step)| !is_compared(step.kind)).is_some() {}
        }
        while let Some(next @ (at, owner, kind)) =
            self.recorders.iter_mut().filter_map(|side| side.steps().front().map(key)).min()
            && at < reached
        {
            let take =
                |side: &mut Recorder| Some(side.steps().pop_front_if(|one| key(one) == next)?.1);
            let sides = self.recorders.each_mut().map(take);
            if is_compared(kind) {
                let ticking = ticking_side.map(|side| self.recorders[side].ticking());
                let context = Context { timeline: self.recorders[0].timeline(), ticking };
                comparer.compare(owner, self.tallies.entry(owner).or_default(), sides, context);
            }
        }
    }
}
