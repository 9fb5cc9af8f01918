//! Going through the traces that drifted, and doing with each baseline as the user says.

use anyhow::Result;

use super::Project;
use super::captures::Capture;
use crate::diff::verdict::{CaptureResult, Report, Verdict};
use crate::diff::{Options, Tolerance};
use crate::engine::Build;
use crate::replay::Runner;
use crate::snapshot::Snapshot;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Accept,
    Reject,
    Skip,
    /// Skips all that are left.
    Quit,
}

/// One trace against its baseline.
pub struct Candidate {
    pub result: CaptureResult,
    /// If it drifted. What is accepted is the very run that was shown.
    snapshot: Option<Snapshot>,
}

pub struct Review<'a> {
    project: &'a Project,
    tolerance: Tolerance,
    choices: Vec<Choice>,
}

impl<'a> Review<'a> {
    pub fn new(project: &'a Project, tolerance: Tolerance) -> Self {
        Self { project, tolerance, choices: Vec::new() }
    }

    pub fn judge(&self, runner: &Runner, trace: &Capture, build: &Build) -> Candidate {
        let options = Options { tolerance: self.tolerance, ..Options::default() };
        let (result, snapshot) = self.project.judge(runner, trace, build, &options);
        Candidate { snapshot: snapshot.filter(|_| result.verdict() == Verdict::Drift), result }
    }

    /// Asks about a trace, if it drifted and the user has not quit. `ask` is also told the number
    /// of the question.
    ///
    /// # Errors
    /// Those of `ask`, and if a baseline cannot be written.
    pub fn settle(
        &mut self,
        trace: &Capture,
        Candidate { result, snapshot }: Candidate,
        ask: impl FnOnce(CaptureResult, usize) -> Result<Choice>,
    ) -> Result<()> {
        let Some(snapshot) = snapshot.filter(|_| self.choices.last() != Some(&Choice::Quit)) else {
            return Ok(());
        };
        let choice = ask(result, self.choices.len() + 1)?;
        self.choices.push(choice);
        match choice {
            Choice::Accept => self.project.accept(trace, snapshot, self.tolerance).map(drop),
            Choice::Reject => self.project.reject(trace),
            Choice::Skip | Choice::Quit => Ok(()),
        }
    }

    pub fn count(&self, choice: Choice) -> usize {
        self.choices.iter().filter(|&&made| made == choice).count()
    }

    /// `whole` is the report of all the candidates.
    pub fn verdict(&self, whole: &Report) -> Verdict {
        Verdict::drift_if(self.count(Choice::Accept) < whole.count(Verdict::Drift))
            .unjudged_if(whole.verdict() == Verdict::Unjudged)
    }
}
