//! Many cases through both builds, with one start of each.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::id::LandblockId;
use floodmark_physics::world::World;

use super::case::{self, Case, Script};
use crate::analysis::blame::Symptom;
use crate::analysis::diagnosis::{Capture, Fits, Gatherer};
use crate::capture::{Item, Notes, Sink};
use crate::diff::{ChangedOwner, Diff, NothingCompared, Options, Pair};
use crate::engine::{Build, EngineFailure};
use crate::observation::{Observation, Reports};
use crate::replay::{self, Both, Listener, NoListener, ensure_no_shrinking};
use crate::support::progress::Task;

#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub world: &'a World,
    pub builds: &'a [Build; 2],
    pub options: &'a Options,
    pub replay: &'a replay::Options,
    /// Whether to look for the switches that reproduce a build which is no rule set.
    pub fits: bool,
    /// The fit that an earlier batch found for the build before.
    pub prior: Option<Rules>,
}

#[derive(Default)]
pub struct Compared {
    /// For each case, where a live object first differs.
    pub differences: Vec<Option<Difference>>,
    /// Each static that differs, with the index of the case that showed it.
    pub statics: Vec<(usize, Difference)>,
    /// The cases in which nothing was compared.
    pub not_run: u64,
    /// What only one build reports.
    pub left_out: Option<Reports>,
    /// The rule sets that reproduce the builds best, and which of those are no rule set themselves.
    pub fits: Option<([Rules; 2], [bool; 2])>,
}

#[derive(Clone)]
pub struct Difference {
    /// Cut off after the event that differs.
    pub case: Case,
    pub symptom: Symptom,
    pub changed: Box<ChangedOwner>,
    /// The fits give both builds' results for this owner.
    pub is_reproduced: bool,
}

/// An engine crashed, hung or broke the protocol.
pub struct Failure {
    pub message: String,
    /// How many cases it is known to have got through.
    pub survived: usize,
}

/// The numbers of a case's mark and of the first of its own events.
struct Span {
    mark: u64,
    first: u64,
}

impl Batch<'_> {
    pub fn run(&self, cases: &[&Case]) -> Result<Result<Compared, Failure>> {
        let (mut script, mut spans, mut events) = (Script::default(), Vec::new(), Vec::new());
        for case in cases {
            let mark = events.len() as u64 + 1;
            events.extend(script.add("", case));
            spans.push(Span {
                mark,
                first: (events.len() + 1 - case.cleared_away().events.len()) as u64,
            });
        }
        let case_at = |at: u64| spans.partition_point(|span| span.mark <= at).saturating_sub(1);
        let mut gatherer = (self.fits && self.builds.iter().any(|build| build.rules().is_none()))
            .then(|| Gatherer::new(self.builds));
        let (mut nobody, task) = (NoListener, Task::new("running cases", cases.len()));
        let other = gatherer.as_mut().map_or(&mut nobody as &mut dyn Listener, |one| one);
        let (diff, loads) = match self.replay(events, other, &|at| task.reach(case_at(at)))? {
            Ok(done) => done,
            Err((message, reached)) => {
                return Ok(Err(Failure { message, survived: case_at(reached + 1) }));
            }
        };
        let Some(diff) = diff else {
            return Ok(Ok(Compared {
                differences: vec![None; cases.len()],
                not_run: cases.len() as u64,
                ..Compared::default()
            }));
        };
        let mut compared = Compared {
            differences: vec![None; cases.len()],
            statics: Vec::new(),
            not_run: diff.cases.not_run,
            left_out: Some(diff.left_out - Reports::ROTATIONS),
            fits: None,
        };
        let (mut changed, mut left) = (diff.changed, BTreeSet::new());
        if let Some(evidence) = gatherer.filter(|_| !changed.is_empty()).map(Gatherer::finish) {
            let capture = Capture {
                name: "",
                path: "",
                changed: &mut changed,
                has_cases: true,
                evidence: Some(&evidence),
            };
            let Fits { rules, residues, is_fitted } =
                Fits::of(self.world, &[capture], self.prior, self.options)?;
            left.extend(residues.iter().flatten().flatten().map(|changed| changed.owner));
            compared.fits = Some((rules, is_fitted));
        }
        changed.sort_by_key(ChangedOwner::first_at);
        for changed in changed {
            let at = changed.first_at().unwrap_or_default();
            let index = case_at(at);
            let mut case = cases[index].cleared_away();
            case.events.truncate((at + 1).saturating_sub(spans[index].first) as usize);
            let case = changed
                .owner
                .landblock()
                .and_then(|own| loads_around(own, at, &loads))
                .unwrap_or(case);
            let is_reproduced = compared.fits.is_some() && !left.contains(&changed.owner);
            let difference = Difference {
                case,
                symptom: Symptom::of(&changed),
                changed: Box::new(changed),
                is_reproduced,
            };
            match difference.symptom.is_of_static {
                true => compared.statics.push((index, difference)),
                false => drop(compared.differences[index].get_or_insert(difference)),
            }
        }
        Ok(Ok(compared))
    }

    /// Replays a trace as `diff` would: its changed owners, or why an engine failed.
    pub fn run_trace(&self, events: Vec<Event>) -> Result<Result<Vec<ChangedOwner>, String>> {
        let done = self.replay(events, &mut NoListener, &|_| ())?.map_err(|failure| failure.0);
        Ok(done.map(|(diff, _)| diff.map(|diff| diff.changed).unwrap_or_default()))
    }

    /// The same in new processes, which earlier cases cannot have left anything in.
    pub fn run_trace_afresh(
        &self,
        events: Vec<Event>,
    ) -> Result<Result<Vec<ChangedOwner>, String>> {
        Batch { replay: &self.replay.afresh(Duration::MAX), ..*self }.run_trace(events)
    }

    fn replay(
        &self,
        events: Vec<Event>,
        other: &mut dyn Listener,
        progress: &dyn Fn(u64),
    ) -> Result<Replayed> {
        let pair = Pair::of_builds(self.builds, self.options);
        let mut both = Both(Follower { pair, reached: [0; 2], loads: Vec::new(), progress }, other);
        let read = |sink: &mut Sink| {
            sink(Item::Header(case::header()))?;
            events.into_iter().map(Item::from).try_for_each(sink)?;
            Ok(Notes::default())
        };
        let (outcome, follower) =
            (replay::run(self.world, self.builds, self.replay, &mut both, read), both.0);
        match outcome {
            Err(error) if error.is::<EngineFailure>() => {
                return Ok(Err((
                    format!("{error:#}"),
                    follower.reached[0].min(follower.reached[1]),
                )));
            }
            outcome => outcome?,
        };
        let diff = match follower.pair.finish() {
            Err(error) if error.is::<NothingCompared>() => None,
            diff => Some(diff?),
        };
        diff.iter().try_for_each(|diff| ensure_no_shrinking(self.builds, diff))?;
        Ok(Ok((diff, follower.loads)))
    }
}

/// The diff and the loads, or a failure's message and the last event that was answered.
type Replayed = Result<(Option<Diff>, Vec<Prepared>), (String, u64)>;

/// If event `at` is a load or an unload, a case of that alone, among the landblocks that were then
/// loaded around `own`.
fn loads_around(own: LandblockId, at: u64, loads: &[Prepared]) -> Option<Case> {
    let index = loads.binary_search_by_key(&at, |load| load.at).ok()?;
    let mut loaded = BTreeSet::new();
    for Prepared { event, .. } in &loads[..index] {
        match event {
            Event::Load(id) => loaded.insert(*id),
            Event::Unload(id) => loaded.remove(id),
            _ => false,
        };
    }
    loaded.retain(|&id| id == own || own.neighbours().any(|neighbour| neighbour == id));
    let (events, story) = (vec![loads[index].event.clone()], format!("the statics of {own}"));
    Some(Case { loads: loaded, loads_are_exact: true, events, story })
}

struct Follower<'a> {
    pair: Pair<'a>,
    /// The latest event that each build has answered.
    reached: [u64; 2],
    /// And unloads.
    loads: Vec<Prepared>,
    progress: &'a dyn Fn(u64),
}

impl Listener for Follower<'_> {
    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        match prepared.event {
            Event::Load(_) | Event::Unload(_) => self.loads.push(prepared.clone()),
            Event::Mark(_) => (self.progress)(self.reached[0].min(self.reached[1])),
            _ => {}
        }
        self.pair.event(prepared)
    }

    fn observation(&mut self, side: usize, observation: Observation) -> Result<()> {
        if let Observation::Fact { at, .. } = observation {
            self.reached[side] = at;
        }
        self.pair.observation(side, observation)
    }
}
