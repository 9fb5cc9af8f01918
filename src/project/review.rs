//! The distinct changes among the traces that drifted, and what becomes of each baseline as the user
//! answers for them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use floodmark_physics::id::OwnerKey;
use xxhash_rust::xxh3::xxh3_128;

use super::Project;
use super::captures::Capture;
use crate::diff::diagnosis::Direction;
use crate::diff::verdict::{CaptureResult, Verdict};
use crate::diff::{ChangedOwner, Diff, MovesChange, Options, Tolerance};
use crate::engine::Build;
use crate::replay::Runner;
use crate::snapshot::Stored;
use crate::support::spill::Spill;

/// Each landblock is loaded by other traces. Past this many questions, shared statics make one.
const MOST_QUESTIONS_OF_STATICS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Accept,
    Reject,
    Skip,
    /// Accepts this change and all that are left.
    AcceptRest,
    /// Leaves this change and all that are left unanswered.
    Quit,
}

/// One trace against its baseline.
pub struct Candidate {
    trace: Capture,
    pub result: CaptureResult,
    /// If it drifted. What is accepted is the very run that was shown.
    snapshot: Option<Stored>,
}

impl Candidate {
    /// A run that drifted waits in the file of `store`.
    ///
    /// # Errors
    /// If that cannot be written.
    pub fn new(
        project: &Project,
        runner: &Runner,
        trace: &Capture,
        build: &Build,
        tolerance: Tolerance,
        store: &Spill<0>,
    ) -> Result<Self> {
        let options = Options { tolerance, ..Options::default() };
        let (result, snapshot) = project.judge(runner, trace, build, &options);
        let snapshot = snapshot.filter(|_| result.verdict() == Verdict::Drift);
        let snapshot = snapshot.map(|run| Stored::new(&run, store)).transpose()?;
        Ok(Self { trace: trace.clone(), result, snapshot })
    }

    fn changed(&self) -> &[ChangedOwner] {
        self.result.finding().map_or(&[], |finding| &finding.diff.changed)
    }
}

/// As a rule, all that has changed alike in exactly the same traces. A baseline is taken or left
/// whole, so finer questions could not lead to another outcome.
pub struct Question<'a> {
    /// Counted from 1, of `all`.
    pub number: usize,
    pub all: usize,
    pub traces: Vec<&'a Capture>,
    /// Each part of the change, in the first trace that has it, and nothing else.
    pub examples: Vec<CaptureResult>,
}

/// What has become of a trace that drifted. Changes go by the numbers of their questions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Accepted,
    Rejected {
        change: usize,
    },
    Skipped {
        change: usize,
    },
    /// So many of its changes have no answer.
    Unanswered {
        changes: usize,
    },
    /// So many of its owners would lose their agreement with the reference.
    Worse {
        owners: usize,
    },
}

/// One thing that differs in a trace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    Owner(OwnerKey, u128),
    Content(u128),
    /// That of the trace with this index is missing.
    Baseline(usize),
}

/// The indices of some candidates, and what differs in them.
type Change = (Vec<usize>, BTreeSet<Difference>);

pub struct Review<'a> {
    project: &'a Project,
    tolerance: Tolerance,
    /// Those that drifted.
    candidates: Vec<(Candidate, Outcome)>,
    /// The most widely shared come first.
    changes: Vec<Change>,
}

impl<'a> Review<'a> {
    /// Unless it `takes_worse`, a trace that breaks what agreed with the reference is not asked about.
    pub fn new(
        project: &'a Project,
        tolerance: Tolerance,
        mut candidates: Vec<Candidate>,
        takes_worse: bool,
    ) -> Self {
        candidates.retain(|candidate| candidate.snapshot.is_some());
        let (mut outcomes, mut traces) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, candidate) in candidates.iter().enumerate() {
            let is_broken = |one: &&ChangedOwner| one.direction == Some(Direction::Broken);
            let owners = candidate.changed().iter().filter(is_broken).count();
            if owners > 0 && !takes_worse {
                outcomes.push(Outcome::Worse { owners });
                continue;
            }
            outcomes.push(Outcome::Unanswered { changes: 0 });
            for difference in differences(index, candidate) {
                traces.entry(difference).or_default().push(index);
            }
        }
        let changes = gathered(traces);
        for &index in changes.iter().flat_map(|(traces, _)| traces) {
            if let Outcome::Unanswered { changes } = &mut outcomes[index] {
                *changes += 1;
            }
        }
        Self {
            project,
            tolerance,
            candidates: candidates.into_iter().zip(outcomes).collect(),
            changes,
        }
    }

    /// Asks about each change that can still decide a baseline. Each baseline is written as soon as
    /// its last change is accepted, so that no way of stopping loses it.
    ///
    /// # Errors
    /// Those of `ask`, and if a baseline cannot be written.
    pub fn go_through(&mut self, mut ask: impl FnMut(Question) -> Result<Choice>) -> Result<()> {
        let mut choice = Choice::Skip;
        for number in 1..=self.changes.len() {
            let traces = self.changes[number - 1].0.clone();
            let is_open =
                |&one: &usize| matches!(self.candidates[one].1, Outcome::Unanswered { .. });
            if !traces.iter().any(is_open) {
                continue;
            }
            if choice != Choice::AcceptRest {
                choice = ask(self.question(number))?;
            }
            if choice == Choice::Quit {
                break;
            }
            traces.into_iter().try_for_each(|index| self.settle(index, number, choice))?;
        }
        Ok(())
    }

    fn question(&self, number: usize) -> Question<'_> {
        let (traces, differences) = &self.changes[number - 1];
        let (mut unshown, mut examples) = (differences.clone(), Vec::new());
        for &index in traces {
            let (mut example, before) = (self.candidates[index].0.result.clone(), unshown.len());
            unshown.remove(&Difference::Baseline(index));
            if let Some(diff) = example.diff_mut() {
                diff.changed.retain(|changed| unshown.remove(&of_owner(changed)));
                if !of_content(diff).is_some_and(|content| unshown.remove(&content)) {
                    (diff.content_added, diff.content_removed) = Default::default();
                }
            }
            examples.extend((unshown.len() < before).then_some(example));
            if unshown.is_empty() {
                break;
            }
        }
        let traces = traces.iter().map(|&index| &self.candidates[index].0.trace).collect();
        Question { number, all: self.changes.len(), traces, examples }
    }

    fn settle(&mut self, index: usize, change: usize, choice: Choice) -> Result<()> {
        let (Candidate { trace, snapshot, .. }, outcome) = &mut self.candidates[index];
        *outcome = match (choice, *outcome) {
            (Choice::Reject, Outcome::Unanswered { .. } | Outcome::Skipped { .. }) => {
                self.project.reject(trace)?;
                Outcome::Rejected { change }
            }
            (Choice::Skip, Outcome::Unanswered { .. }) => Outcome::Skipped { change },
            (_, Outcome::Unanswered { changes: 1 }) => {
                let snapshot = snapshot.take().expect("only one change is a trace's last");
                self.project.accept(trace, snapshot.read()?, self.tolerance)?;
                Outcome::Accepted
            }
            (_, Outcome::Unanswered { changes }) => Outcome::Unanswered { changes: changes - 1 },
            (_, settled) => settled,
        };
        Ok(())
    }

    /// For each trace that drifted.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Capture, Outcome)> {
        self.candidates.iter().map(|(candidate, outcome)| (&candidate.trace, *outcome))
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::drift_if(self.outcomes().any(|(_, outcome)| outcome != Outcome::Accepted))
    }
}

/// `traces` has those of each difference.
fn gathered(traces: BTreeMap<Difference, Vec<usize>>) -> Vec<Change> {
    let shared_statics = || {
        traces.iter().filter(|(difference, traces)| {
            matches!(difference, Difference::Owner(owner, _) if !owner.is_live())
                && traces.len() > 1
        })
    };
    let sets: BTreeSet<_> = shared_statics().map(|(_, traces)| traces).collect();
    let mut merged = BTreeSet::<&Difference>::new();
    if sets.len() > MOST_QUESTIONS_OF_STATICS {
        merged.extend(shared_statics().map(|(difference, _)| difference));
    }
    let all = Vec::from_iter(BTreeSet::from_iter(sets.into_iter().flatten().copied()));
    let mut changes = BTreeMap::<_, BTreeSet<_>>::new();
    for (difference, own) in &traces {
        let traces = if merged.contains(difference) { &all } else { own };
        changes.entry(traces).or_default().insert(*difference);
    }
    let mut changes =
        Vec::from_iter(changes.into_iter().map(|(traces, all)| (traces.clone(), all)));
    changes.sort_by_key(|(traces, _)| std::cmp::Reverse(traces.len()));
    changes
}

fn differences(index: usize, candidate: &Candidate) -> Vec<Difference> {
    let Some(finding) = candidate.result.finding() else {
        return vec![Difference::Baseline(index)];
    };
    candidate.changed().iter().map(of_owner).chain(of_content(&finding.diff)).collect()
}

fn of_content(diff: &Diff) -> Option<Difference> {
    let content = [&diff.content_added, &diff.content_removed];
    content.iter().any(|one| !one.is_empty()).then(|| Difference::Content(digest(&content)))
}

/// All that a diff knows of an owner's change, but for when it comes: traces number events differently.
fn of_owner(changed: &ChangedOwner) -> Difference {
    let ChangedOwner { owner, model, direction, gained, lost, .. } = changed;
    let presence = changed.presence.map(|change| (change.before, change.after));
    let mut shapes = Vec::from_iter(changed.shapes.iter().map(|one| (&one.before, &one.after)));
    shapes.dedup();
    let cells = [&changed.cells, &changed.emptied]
        .map(|change| change.as_ref().map(|change| (change.removed(), change.added())));
    let steps = Vec::from_iter(changed.steps().map(|change| match change {
        MovesChange::Steps(steps) => {
            let listed = std::iter::once(&steps.first).chain(&steps.further);
            digest(&(steps.differing, Vec::from_iter(listed.map(|one| (&one.before, &one.after)))))
        }
        MovesChange::Lines { .. } => digest(change),
    }));
    let all = (model, direction, presence, shapes, cells, gained, lost, steps);
    Difference::Owner(*owner, digest(&all))
}

/// Floats have no `Hash`, and their text is exact.
fn digest(value: &impl std::fmt::Debug) -> u128 {
    xxh3_128(format!("{value:?}").as_bytes())
}
