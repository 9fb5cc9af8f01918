//! What a run found, and the ways of showing it. Nothing here knows physics.

mod beside;
pub mod ci;
pub mod contract;
pub mod describe;
pub mod explain;
mod groups;
pub mod html;
pub mod json;
pub mod owners;
pub mod probe;
pub mod rules;
pub mod sabotage;
pub mod scene;
pub mod summary;
pub mod sweep;
pub mod text;

use crate::capture::Notes;
use crate::diff::contract::{Breach, Ruling};
use crate::diff::{ChangedOwner, Compared, Diff};
use crate::replay::Counts;

/// The result of one `diff` or `check`.
#[derive(Debug, Clone)]
pub struct Report {
    pub sides: Sides,
    pub cases: Vec<Case>,
    /// Names of baselines that have no trace.
    pub orphans: Vec<String>,
    /// `Some` once it is held to a contract.
    pub ruling: Option<Ruling>,
}

/// What was compared with what.
#[derive(Debug, Clone)]
pub enum Sides {
    Builds { before: String, after: String },
    Files { before: String, after: String },
    Baselines { build: String },
}

impl Sides {
    /// What to call before and after.
    pub fn names(&self) -> [&str; 2] {
        match self {
            Self::Builds { before, after } | Self::Files { before, after } => [before, after],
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
}

/// The answer that becomes the exit code. A later one outranks an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Clean,
    Drift,
    Unjudged,
}

impl Verdict {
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

    /// The filter left nothing of it.
    pub fn is_filtered_out(&self) -> bool {
        self.finding().is_some_and(|finding| finding.diff.compared.owners == 0)
    }
}

impl Report {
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

    /// The filter left nothing of any case, so the run proved nothing.
    pub fn is_filtered_out(&self) -> bool {
        self.cases.iter().all(Case::is_filtered_out)
    }

    /// How many cases have this verdict. One that the filter left nothing of has none.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.cases
            .iter()
            .filter(|case| case.verdict() == verdict && !case.is_filtered_out())
            .count()
    }

    pub fn verdict(&self) -> Verdict {
        let breach = self.breaches().next().map(|_| Verdict::Drift);
        let worst = self.cases.iter().map(Case::verdict).chain(breach).max();
        worst.filter(|_| !self.is_filtered_out()).unwrap_or(Verdict::Unjudged)
    }
}
