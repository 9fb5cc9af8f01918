//! Two streams of observations about the same events, recorded and compared together.

use anyhow::Result;

use super::{Diff, Options, compare_with_steps, steps};
use crate::observation::{Observation, Reports};
use crate::snapshot::Recorder;

/// Side 0 is before and side 1 is after. Either may run ahead of the other.
pub struct Pair<'a> {
    /// Give each of these every event, and give observations to [`Self::observe`].
    pub recorders: [Recorder; 2],
    steps: steps::Comparer,
    options: &'a Options,
}

impl<'a> Pair<'a> {
    pub fn new(options: &'a Options) -> Self {
        let recorders = [Recorder::keeping_steps(), Recorder::keeping_steps()];
        Self { recorders, steps: steps::Comparer::default(), options }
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
        compare_with_steps(&before, &after, Some(self.steps), self.options)
    }

    /// Compares the steps that both sides have got past.
    fn match_steps(&mut self) {
        let [before, after] = &mut self.recorders;
        let Some((one, other)) = before.reports().zip(after.reports()) else { return };
        let both_report = (one & other).contains(Reports::MOVES);
        let reached = if both_report { before.reached().min(after.reached()) } else { u64::MAX };
        let mut queues = [before.steps(), after.steps()];
        loop {
            let fronts = queues.iter().filter_map(|queue| queue.front());
            let next = fronts.map(|step| (step.when.at, step.owner)).min();
            let Some(key) = next.filter(|&(at, _)| at < Some(reached)) else { return };
            let [before, after] = queues
                .each_mut()
                .map(|queue| queue.pop_front_if(|step| (step.when.at, step.owner) == key));
            if both_report {
                self.steps.compare(before, after, self.options.tolerance);
            }
        }
    }
}
