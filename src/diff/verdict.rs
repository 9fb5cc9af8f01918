//! What a run found, and the verdict on it.

use floodmark_physics::Counts;

use super::contract::{Breach, ContractCheck, ContractResult};
use super::diagnosis::{Diagnosis, Direction, Score};
use super::{Cases, ChangedOwner, Compared, Diff, Filter, Selector};
use crate::capture::Notes;
use crate::engine::Build;
use crate::support::text::{counted, listed};

/// The result of one `diff` or `check`.
#[derive(Debug, Clone)]
pub struct Report {
    pub sides: Sides,
    pub captures: Vec<CaptureResult>,
    /// Names of baselines that have no trace.
    pub orphans: Vec<String>,
    /// That is an error.
    pub demands_traces: bool,
    /// `Some` once it is held to a contract.
    pub contract_result: Option<ContractResult>,
    /// Why the run as a whole cannot be judged, whatever its captures show.
    pub errors: Vec<String>,
    /// `Some` if something differs, and a side is no rule set.
    pub diagnosis: Option<Diagnosis>,
}

/// What was compared with what.
#[derive(Debug, Clone)]
pub enum Sides {
    Builds { before: String, after: String, are_rule_sets: bool },
    Files { before: String, after: String },
    Baselines { build: String },
}

impl Sides {
    pub fn of_builds(builds: &[Build; 2]) -> Self {
        let [before, after] = builds.each_ref().map(Build::to_string);
        Self::Builds {
            before,
            after,
            are_rule_sets: builds.iter().all(|one| one.rules().is_some()),
        }
    }

    /// What to call before and after.
    pub fn names(&self) -> [&str; 2] {
        match self {
            Self::Builds { before, after, .. } | Self::Files { before, after } => [before, after],
            Self::Baselines { build } => ["baseline", build],
        }
    }
}

/// What came of one capture, or of one pair of files.
#[derive(Debug, Clone)]
pub struct CaptureResult {
    pub name: String,
    pub path: String,
    pub judgement: Judgement,
    /// `Some` once it is held to a contract.
    pub breaches: Option<Vec<Breach>>,
    /// `Some` if it was checked in a project that has a reference.
    pub score: Option<Score>,
}

#[derive(Debug, Clone)]
pub enum Judgement {
    Compared(Box<Finding>),
    NoBaseline,
    /// Why it could not be judged, naming the file.
    Failed(String),
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub diff: Diff,
    pub notes: Notes,
    /// For each build that ran; the last is the side after.
    pub counts: Vec<Counts>,
    /// A baseline was checked against a rule set, so none of the user's code ran.
    pub is_imitation: bool,
}

impl Finding {
    pub fn new(diff: Diff, notes: Notes, counts: Vec<Counts>) -> Self {
        Self { diff, notes, counts, is_imitation: false }
    }
}

/// The answer that becomes the exit code. A later one outranks an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Clean,
    Drift,
    Unjudged,
}

impl Verdict {
    pub fn drift_if(differs: bool) -> Self {
        if differs { Self::Drift } else { Self::Clean }
    }

    /// What was found counts for nothing if a part could not be looked at.
    pub fn unjudged_if(self, is_incomplete: bool) -> Self {
        if is_incomplete { Self::Unjudged } else { self }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Clean => "clean",
            Self::Drift => "drift",
            Self::Unjudged => "unjudged",
        }
    }
}

impl From<Finding> for Judgement {
    fn from(finding: Finding) -> Self {
        Self::Compared(Box::new(finding))
    }
}

impl Judgement {
    pub fn failed(error: anyhow::Error) -> Self {
        Self::Failed(format!("{error:#}"))
    }
}

impl CaptureResult {
    pub fn finding(&self) -> Option<&Finding> {
        match &self.judgement {
            Judgement::Compared(finding) => Some(finding),
            _ => None,
        }
    }

    pub fn diff_mut(&mut self) -> Option<&mut Diff> {
        match &mut self.judgement {
            Judgement::Compared(finding) => Some(&mut finding.diff),
            _ => None,
        }
    }

    pub fn verdict(&self) -> Verdict {
        let passes = |diff: &Diff| self.breaches.as_ref().map_or(diff.is_clean(), Vec::is_empty);
        match &self.judgement {
            Judgement::Compared(finding) if passes(&finding.diff) => Verdict::Clean,
            Judgement::Compared(_) | Judgement::NoBaseline => Verdict::Drift,
            Judgement::Failed(_) => Verdict::Unjudged,
        }
    }

    /// What `build` stood for when it was checked against this capture's baseline.
    pub fn judge(&self, build: &Build) -> Build {
        match build {
            Build::RecordedOrRetail if self.finding().is_some_and(|found| !found.is_imitation) => {
                Build::Recorded
            }
            Build::RecordedOrRetail => Build::retail(),
            _ => build.clone(),
        }
    }

    /// Nothing of it was compared, which is neither a pass nor an error.
    pub fn is_passed_over(&self) -> bool {
        self.finding().is_some_and(|found| found.diff.compared.owners == 0)
            && self.verdict() == Verdict::Clean
    }

    /// That is because the filter left nothing of it.
    pub fn is_filtered_out(&self) -> bool {
        self.is_passed_over() && self.finding().is_some_and(|found| found.diff.filtered_out > 0)
    }

    /// That is because it calls for nothing that both sides report.
    pub fn is_not_run(&self) -> bool {
        self.is_passed_over() && !self.is_filtered_out()
    }
}

impl Report {
    pub fn new(sides: Sides, captures: Vec<CaptureResult>) -> Self {
        let (orphans, demands_traces, contract_result, errors, diagnosis) = Default::default();
        Self { sides, captures, orphans, demands_traces, contract_result, errors, diagnosis }
    }

    /// The report of a `check` by this build.
    pub fn of_baselines(build: &Build, captures: Vec<CaptureResult>) -> Self {
        let is_recording = captures.iter().all(|capture| capture.judge(build) == Build::Recorded);
        let build = if is_recording { Build::Recorded.to_string() } else { build.to_string() };
        Self::new(Sides::Baselines { build }, captures)
    }

    /// The report of one of its captures.
    pub fn of_capture(&self, capture: &CaptureResult) -> Self {
        let contract_result =
            self.contract_result.clone().filter(|_| capture.verdict() != Verdict::Clean);
        let contract_result = contract_result
            .map(|contract_result| ContractResult { breaches: Vec::new(), ..contract_result });
        Self { contract_result, ..Self::new(self.sides.clone(), vec![capture.clone()]) }
    }

    /// Makes it an error if an item of the filter matched nothing in any capture. It is then likely
    /// a slip, and what it was meant to match has not been compared.
    pub fn demand_matches(&mut self, filter: &Filter) {
        let is_matched =
            |item: &Selector| self.findings().any(|(_, f)| f.diff.matched.contains(item));
        let items: Vec<_> = filter.unmatched(is_matched).iter().map(Selector::to_string).collect();
        if !items.is_empty() && self.is_all_compared() {
            self.errors.push(format!(
                "nothing that was compared matches {}; correct --only or --ignore",
                listed(&items, 5)
            ));
        }
    }

    /// Names the baselines that have no trace. In a run of all traces that is an error: deleting one
    /// would otherwise end its guard unseen.
    pub fn with_orphans(mut self, orphans: Vec<String>, is_of_all_traces: bool) -> Self {
        (self.orphans, self.demands_traces) = (orphans, is_of_all_traces);
        if self.demands_traces && !self.orphans.is_empty() {
            self.errors.push(format!(
                "there is no trace for {}; restore what is missing from traces/, or prune the baselines",
                counted(self.orphans.len() as u64, "baseline")
            ));
        }
        self
    }

    /// The build reports more than a baseline holds.
    pub fn has_grown(&self) -> bool {
        let has_more = |diff: &Diff| !diff.has_format_1 && !diff.gained.is_empty();
        matches!(self.sides, Sides::Baselines { .. })
            && self.findings().any(|(_, finding)| has_more(&finding.diff))
    }

    /// What is matched nowhere may yet be in a capture that was not compared.
    fn is_all_compared(&self) -> bool {
        self.captures.iter().all(|capture| capture.finding().is_some())
    }

    /// Why the run as a whole cannot be judged.
    pub fn errors(&self) -> impl Iterator<Item = &str> {
        let nothing = match self.captures.iter().all(CaptureResult::is_passed_over) {
            false => None,
            true if self.captures.iter().any(CaptureResult::is_filtered_out) => {
                Some("nothing compared: --only and --ignore leave no owner; widen them")
            }
            true if self.has_grown() => Some(
                "nothing compared: the baselines hold nothing of what the build now reports; accept \
                 them again",
            ),
            true => Some(
                "nothing compared: no capture has a result that both sides report, steps that \
                 failed aside; report more, or add a capture that has one",
            ),
        };
        nothing.into_iter().chain(self.errors.iter().map(String::as_str))
    }

    pub fn findings(&self) -> impl Iterator<Item = (&CaptureResult, &Finding)> {
        self.captures.iter().filter_map(|capture| Some((capture, capture.finding()?)))
    }

    /// Every changed owner, with its capture.
    pub fn changed(&self) -> impl Iterator<Item = (&CaptureResult, &ChangedOwner)> {
        self.findings().flat_map(|(capture, finding)| {
            finding.diff.changed.iter().map(move |owner| (capture, owner))
        })
    }

    pub fn compared(&self) -> Compared {
        let mut total = Compared::default();
        self.findings().for_each(|(_, finding)| total += finding.diff.compared);
        total
    }

    /// Some owner agreed with the reference, and no longer does.
    pub fn has_broken(&self) -> bool {
        self.changed().any(|(_, changed)| changed.direction == Some(Direction::Broken))
    }

    pub fn score(&self) -> Option<Score> {
        Score::sum(self.captures.iter().filter_map(|capture| capture.score.as_ref()))
    }

    pub fn case_counts(&self) -> Cases {
        let mut total = Cases::default();
        self.findings().for_each(|(_, finding)| total += finding.diff.cases);
        total
    }

    /// How many captures have this verdict. One that was passed over has none.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.captures
            .iter()
            .filter(|capture| capture.verdict() == verdict && !capture.is_passed_over())
            .count()
    }

    pub fn verdict(&self) -> Verdict {
        let breach = self.breaches().next().map(|_| Verdict::Drift);
        let worst = self.captures.iter().map(CaptureResult::verdict).chain(breach).max();
        worst.filter(|_| self.errors().next().is_none()).unwrap_or(Verdict::Unjudged)
    }

    /// Makes the contract, not the lack of any change, decide each verdict.
    pub fn hold_to(&mut self, mut check: ContractCheck) {
        for capture in &mut self.captures {
            let Some(finding) = capture.finding() else { continue };
            let skipped = finding.counts.last().map_or(0, |counts| counts.skipped_primitives);
            match check.add(&finding.diff, skipped) {
                Ok(breaches) => capture.breaches = Some(breaches),
                Err(error) => {
                    capture.judgement = Judgement::failed(error.context(capture.path.clone()))
                }
            }
        }
        if self.is_all_compared() {
            self.errors.extend(check.unjudged_terms());
        }
        self.contract_result = Some(check.finish());
    }

    /// Every breach of the contract, with its capture unless it is one of the whole run.
    pub fn breaches(&self) -> impl Iterator<Item = (Option<&CaptureResult>, &Breach)> {
        let of_captures = self.captures.iter().flat_map(|capture| {
            capture.breaches.iter().flatten().map(move |breach| (Some(capture), breach))
        });
        let of_run =
            self.contract_result.iter().flat_map(|contract_result| &contract_result.breaches);
        of_captures.chain(of_run.map(|breach| (None, breach)))
    }
}
