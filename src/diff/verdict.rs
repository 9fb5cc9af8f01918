//! What a run found, and the verdict on it.

use floodmark_physics::Counts;
use floodmark_physics::id::ModelId;

use super::contract::{Breach, Ruling, Trial};
use super::{Cases, ChangedOwner, Compared, Diff, Filter, Selector};
use crate::capture::Notes;
use crate::engine::Build;
use crate::support::text::{counted, listed};

/// The result of one `diff` or `check`.
#[derive(Debug, Clone)]
pub struct Report {
    pub sides: Sides,
    pub cases: Vec<Case>,
    /// Names of baselines that have no trace.
    pub orphans: Vec<String>,
    /// That is an error.
    pub demands_traces: bool,
    /// `Some` once it is held to a contract.
    pub ruling: Option<Ruling>,
    /// Why the run as a whole cannot be judged, whatever its captures show.
    pub errors: Vec<String>,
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

/// One capture, or one pair of files.
#[derive(Debug, Clone)]
pub struct Case {
    pub name: String,
    pub path: String,
    pub judgement: Judgement,
    /// `Some` once it is held to a contract.
    pub breaches: Option<Vec<Breach>>,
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

impl Case {
    pub fn finding(&self) -> Option<&Finding> {
        match &self.judgement {
            Judgement::Compared(finding) => Some(finding),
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
    pub fn new(sides: Sides, cases: Vec<Case>) -> Self {
        let (orphans, demands_traces, ruling, errors) = Default::default();
        Self { sides, cases, orphans, demands_traces, ruling, errors }
    }

    /// The report of a `check` by this build.
    pub fn of_baselines(build: &Build, cases: Vec<Case>) -> Self {
        let is_recording = cases.iter().all(|case| case.judge(build) == Build::Recorded);
        let build = if is_recording { Build::Recorded.to_string() } else { build.to_string() };
        Self::new(Sides::Baselines { build }, cases)
    }

    /// The report of one of its cases.
    pub fn of_case(&self, case: &Case) -> Self {
        let ruling = self.ruling.clone().filter(|_| case.verdict() != Verdict::Clean);
        let ruling = ruling.map(|ruling| Ruling { breaches: Vec::new(), ..ruling });
        Self { ruling, ..Self::new(self.sides.clone(), vec![case.clone()]) }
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
        self.cases.iter().all(|case| case.finding().is_some())
    }

    /// Why the run as a whole cannot be judged.
    pub fn errors(&self) -> impl Iterator<Item = &str> {
        let nothing = match self.cases.iter().all(Case::is_passed_over) {
            false => None,
            true if self.cases.iter().any(Case::is_filtered_out) => {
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

    pub fn findings(&self) -> impl Iterator<Item = (&Case, &Finding)> {
        self.cases.iter().filter_map(|case| Some((case, case.finding()?)))
    }

    /// Every changed owner, with its case.
    pub fn changed(&self) -> impl Iterator<Item = (&Case, &ChangedOwner)> {
        self.findings()
            .flat_map(|(case, finding)| finding.diff.changed.iter().map(move |owner| (case, owner)))
    }

    pub fn compared(&self) -> Compared {
        let mut total = Compared::default();
        self.findings().for_each(|(_, finding)| total += finding.diff.compared);
        total
    }

    pub fn case_counts(&self) -> Cases {
        let mut total = Cases::default();
        self.findings().for_each(|(_, finding)| total += finding.diff.cases);
        total
    }

    /// How many captures have this verdict. One that was passed over has none.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases.iter().filter(|case| case.verdict() == verdict && !case.is_passed_over()).count()
    }

    pub fn verdict(&self) -> Verdict {
        let breach = self.breaches().next().map(|_| Verdict::Drift);
        let worst = self.cases.iter().map(Case::verdict).chain(breach).max();
        worst.filter(|_| self.errors().next().is_none()).unwrap_or(Verdict::Unjudged)
    }

    /// Makes the contract, not the lack of any change, decide each verdict.
    pub fn hold_to(&mut self, mut trial: Trial) {
        for case in &mut self.cases {
            let Some(finding) = case.finding() else { continue };
            let skipped = finding.counts.last().map_or(0, |counts| counts.skipped_primitives);
            match trial.hear(&finding.diff, skipped) {
                Ok(breaches) => case.breaches = Some(breaches),
                Err(error) => case.judgement = Judgement::failed(error.context(case.path.clone())),
            }
        }
        let models: Vec<_> = trial.unmatched_models().iter().map(ModelId::to_string).collect();
        let ruling = trial.finish();
        if !models.is_empty() && self.is_all_compared() {
            self.errors.push(format!(
                "{}: no owner that was compared has {}; correct `models`, or add a capture with it",
                ruling.contract,
                listed(&models, 5)
            ));
        }
        self.ruling = Some(ruling);
    }

    /// Every breach of the contract, with its case unless it is one of the whole run.
    pub fn breaches(&self) -> impl Iterator<Item = (Option<&Case>, &Breach)> {
        let of_cases = self.cases.iter().flat_map(|case| {
            case.breaches.iter().flatten().map(move |breach| (Some(case), breach))
        });
        let of_run = self.ruling.iter().flat_map(|ruling| &ruling.breaches);
        of_cases.chain(of_run.map(|breach| (None, breach)))
    }
}
