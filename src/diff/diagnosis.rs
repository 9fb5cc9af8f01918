//! What is wrong with a side that is no rule set, and how it stands to a reference. These are the
//! results; `analysis::diagnosis` and `project::ratchet` work them out.

use std::fmt;

use floodmark_physics::behaviour::Behaviour;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::{Switch, Value};

use super::Aspect;
use crate::support::text::{counted, grouped};

#[derive(Debug, Clone, Default)]
pub struct Diagnosis {
    /// `None` where there are no events to replay.
    pub fit: Option<Fit>,
    /// What the fit leaves: one for each suspected fault, the largest first.
    pub groups: Vec<FaultGroup>,
    /// The captures have marks, so counts are of cases. Otherwise they are of owners.
    pub counts_cases: bool,
}

/// The rule sets that reproduce the two sides best.
#[derive(Debug, Clone)]
pub struct Fit {
    /// Before and after, each as it could be typed.
    pub builds: [String; 2],
    /// Which sides had to be fitted.
    pub is_fitted: [bool; 2],
    pub explained: u64,
    pub unexplained: u64,
    /// The one that explains most comes first.
    pub causes: Vec<Cause>,
}

/// A switch on which the two fits differ, and that explains something.
#[derive(Debug, Clone)]
pub struct Cause {
    pub switch: &'static Switch,
    /// Before and after.
    pub values: [&'static Value; 2],
    pub count: u64,
    pub shortest: Example,
}

#[derive(Debug, Clone)]
pub struct FaultGroup {
    pub aspect: Aspect,
    /// The commonest among its differences.
    pub field: Option<&'static str>,
    pub is_of_statics: bool,
    /// Rounding may decide each of them.
    pub is_tie: bool,
    /// What its differences share, as a sentence.
    pub symptom: String,
    /// The most to blame first.
    pub suspects: Vec<Behaviour>,
    pub count: u64,
    /// How many events use the first suspect, and agree.
    pub agreeing: u64,
    pub shortest: Example,
}

impl FaultGroup {
    pub fn title(&self) -> &'static str {
        let otherwise = if self.is_tie { "ties" } else { self.aspect.name() };
        self.suspects.first().map_or(otherwise, |chief| chief.name())
    }
}

#[derive(Debug, Clone)]
pub struct Example {
    pub trace: String,
    pub path: String,
    /// Untrusted text.
    pub case: Option<String>,
    pub owner: OwnerKey,
    pub at: Option<u64>,
}

impl Fit {
    /// That of the side which is being judged.
    pub fn build(&self) -> &str {
        &self.builds[usize::from(self.is_fitted[1])]
    }
}

/// What a change from the baseline does to the agreement with the reference. A later one is worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Fixed,
    /// The baseline had nothing on it.
    New,
    Changed,
    Broken,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Fixed, Self::New, Self::Changed, Self::Broken];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::New => "new",
            Self::Changed => "changed",
            Self::Broken => "broken",
        }
    }
}

/// Counts of cases, against the reference.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Score {
    pub reference: String,
    pub agreeing: u64,
    /// Those in which something was compared.
    pub run: u64,
    pub not_run: u64,
    /// Those that agree now and did not in the baseline, and the other way round.
    pub gained: u64,
    pub lost: u64,
}

impl Score {
    /// `None` if there are none.
    pub fn sum<'a>(scores: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        scores.into_iter().cloned().reduce(|all, one| Self {
            agreeing: all.agreeing + one.agreeing,
            run: all.run + one.run,
            not_run: all.not_run + one.not_run,
            gained: all.gained + one.gained,
            lost: all.lost + one.lost,
            ..all
        })
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { reference, .. } = self;
        let [agreeing, gained, lost] = [self.agreeing, self.gained, self.lost].map(grouped);
        write!(
            f,
            "Agrees with {reference} on {agreeing} of {} (+{gained}, −{lost})",
            counted(self.run, "case")
        )?;
        if self.not_run > 0 {
            write!(f, "; {} not run", grouped(self.not_run))?;
        }
        f.write_str(".")
    }
}
