//! Why an owner has each shape and each cell.
//!
//! The explanation is what the real walk and the real resolver tell a watcher during a replay. Nothing
//! here repeats one of their tests.

pub mod decision_recorder;
mod departures;
pub mod divergence;
pub mod history;
pub mod json;
pub mod reported;
pub mod state;
pub mod step;
pub mod text;
pub mod tick;
pub mod walk;
pub mod words;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use floodmark_physics::Rules;
use floodmark_physics::event::{Event, Missing};
use floodmark_physics::id::{CellId, OwnerKey};
use floodmark_physics::results::Shape;
use floodmark_physics::world::World;
use rustc_hash::FxHashSet;

pub use self::decision_recorder::{FailedPlacement, PlacementFailure};
use self::decision_recorder::{WatchedRun, replay};
use self::divergence::{Divergence, divergences};
use self::history::{History, HistoryEntry};
use self::reported::{Reported, Results};
use self::state::OwnerState;
use self::step::ExplainedStep;
use super::diagnosis::{Evidence, Side};
use crate::diff::verdict::Finding;
use crate::diff::{ChangedOwner, Tolerance};
use crate::engine::Build;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;

/// A cell that is reached or missed by less than this many metres may hang on rounding.
pub const ROUNDING: f32 = 0.001;

#[derive(Debug, Clone, Copy)]
pub struct Question {
    pub owner: OwnerKey,
    /// The event after which to look. `None` leaves the choice to [`explain`].
    pub at: Option<u64>,
    /// A cell to account for, however far away it is.
    pub cell: Option<CellId>,
    pub tolerance: Tolerance,
}

#[derive(Debug, Clone)]
pub struct Explanation {
    pub question: Question,
    pub at: u64,
    pub choice: EventChoice,
    /// The names that objects had then. Untrusted text.
    pub names: BTreeMap<OwnerKey, String>,
    pub history: Vec<HistoryEntry>,
    /// One for each build.
    pub by_build: Vec<BuildExplanation>,
    /// Between two builds, earliest first.
    pub divergences: Vec<Divergence>,
    /// By outside engines.
    pub reported: Vec<Reported>,
}

/// How the event was chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventChoice {
    Asked,
    FirstDifference,
    LastFlood,
    /// It was not flooded after that.
    FailedPlacement,
    /// It was never flooded.
    FirstSeen,
}

#[derive(Debug, Clone)]
pub struct BuildExplanation {
    pub build: String,
    pub rules: Rules,
    /// `None` if this build does not have the owner.
    pub state: Option<OwnerState>,
    /// If the event is a move, a tick or a placement, whoever made it.
    pub step: Option<ExplainedStep>,
}

/// No event of the capture makes the owner.
#[derive(Debug, thiserror::Error)]
#[error("the capture has no owner {0}")]
pub struct UnknownOwner(OwnerKey);

impl Explanation {
    pub fn name_of(&self, owner: OwnerKey) -> Option<&str> {
        self.names.get(&owner).map(String::as_str)
    }
}

/// Explains an owner under one named rule set or two.
///
/// # Errors
/// [`UnknownOwner`], an event at which the owner is not there, and those of a replay.
pub fn explain(
    world: &World,
    spool: &Spool,
    builds: &[(String, Rules)],
    question: Question,
) -> Result<Explanation> {
    let (key, rules) = (question.owner, Vec::from_iter(builds.iter().map(|build| build.1)));
    let whole = Rerun::whole(world, spool);
    let history = History::new(whole, &rules, &question)?;
    if let Some(missing @ Missing::Setup(_)) = history.missing {
        ensure!(!history.entries.is_empty(), "the world lacks {missing}, so {key} has no shapes");
    }
    let first_seen = history.entries.first().ok_or(UnknownOwner(key))?.at;
    let failed_placement =
        history.last_failed_placement.filter(|&at| Some(at) > history.last_flood);
    let (at, choice) = (question.at.zip(Some(EventChoice::Asked)))
        .or(history
            .first_difference
            .or(history.first_other_shapes)
            .zip(Some(EventChoice::FirstDifference)))
        .or(failed_placement.zip(Some(EventChoice::FailedPlacement)))
        .or(history.last_flood.zip(Some(EventChoice::LastFlood)))
        .unwrap_or((first_seen, EventChoice::FirstSeen));

    let (mut names, mut last) = (BTreeMap::new(), None);
    let owners = FxHashSet::from_iter([key]);
    let sides = replay(Rerun { until: at, ..whole }, &rules, &owners, &mut |prepared, _| {
        if let Event::Spawn(spawn) = &prepared.event {
            names.remove(&OwnerKey::Live(spawn.id));
            names.extend(spawn.name.clone().map(|name| (spawn.id.into(), name)));
        }
        if prepared.at == at {
            last = Some(prepared.clone());
        }
    })?;
    ensure!(
        sides.iter().any(|side| side.space().owner(key).is_some()),
        "{key} is not there after event {at}: {}; give another --at, or none",
        match history.entries.iter().rfind(|entry| entry.at <= at) {
            Some(entry) => format!("it went at event {}", entry.at),
            None => format!("it comes at event {first_seen}"),
        }
    );

    let wanted: Vec<_> =
        sides.iter().flat_map(|side| side.space().flood_set(key)).chain(question.cell).collect();
    let explained = |((build, rules), side): (&(String, Rules), &WatchedRun)| BuildExplanation {
        build: build.clone(),
        rules: *rules,
        state: OwnerState::new(side, key, &wanted),
        step: last.as_ref().and_then(|last| ExplainedStep::new(side, last)),
    };
    let by_build: Vec<_> = builds.iter().zip(&sides).map(explained).collect();
    let divergences = match &by_build[..] {
        [before, after] => {
            let (sides, tolerance) = ([before, after], question.tolerance);
            let mut found = divergences(sides, tolerance);
            departures::name(&mut found, sides, Rerun { until: at, ..whole }, key, tolerance)?;
            found
        }
        _ => Vec::new(),
    };
    Ok(Explanation {
        question,
        at,
        choice,
        names,
        history: history.entries,
        by_build,
        divergences,
        reported: Vec::new(),
    })
}

/// Explains an owner under a rule set, at the first event at which two builds differ on it, and
/// with what each outside engine among them reported there.
///
/// # Errors
/// As [`explain`].
pub fn beside_engines(
    world: &World,
    builds: &[Build; 2],
    (finding, evidence): &(Finding, Evidence),
    account: &(String, Rules),
    question: Question,
) -> Result<Explanation> {
    let first = finding
        .diff
        .changed
        .iter()
        .find(|changed| changed.owner == question.owner)
        .and_then(ChangedOwner::first_at);
    let asked = Question { at: question.at.or(first), ..question };
    let mut explanation = explain(world, &evidence.spool, std::slice::from_ref(account), asked)?;
    if question.at.is_none() && first.is_some() {
        explanation.choice = EventChoice::FirstDifference;
    }
    let own = Rerun { until: explanation.at, ..Rerun::whole(world, &evidence.spool) }
        .record(account.1, |_| true)?;
    for (build, side) in builds.iter().zip(&evidence.sides) {
        if let Side::Snapshot(said) = side {
            let results = [&own, &**said]
                .map(|snapshot| Results::of(snapshot, question.owner, explanation.at));
            explanation.reported.push(Reported {
                builds: [account.0.clone(), build.to_string()],
                results,
                tolerance: question.tolerance,
            });
        }
    }
    Ok(explanation)
}

fn same_shapes(one: &[Shape], other: &[Shape], tolerance: Tolerance) -> bool {
    one.len() == other.len()
        && std::iter::zip(one, other).all(|(a, b)| tolerance.shape_difference(a, b).is_none())
}
