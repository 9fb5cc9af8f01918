//! With a reference, a baseline is also the list of known differences from that rule set. So each
//! change has a direction, and the score can only rise unless somebody says otherwise.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use floodmark_physics::Rules;
use floodmark_physics::event::Event;
use floodmark_physics::id::OwnerKey;
use xxhash_rust::xxh3::Xxh3Default;

use super::captures::Capture;
use super::{CONFIG, Project};
use crate::capture::trace::Writer;
use crate::diff::diagnosis::{Direction, Score};
use crate::diff::{self, Aspect, ChangedOwner, Diff, Onset, Options};
use crate::observation::Reports;
use crate::replay::rerun::Rerun;
use crate::replay::spool::Spool;
use crate::replay::{Cursor, Runner};
use crate::snapshot::{Recorder, Snapshot};

/// What the reference says of one trace.
pub(super) struct Ratchet {
    name: String,
    reference: Snapshot,
    /// By case, from what comes before the first mark.
    pub case_hashes: Vec<u64>,
}

/// Each owner's aspects that differ from the reference, by case.
type Known = BTreeMap<Option<usize>, BTreeSet<(OwnerKey, Aspect)>>;

impl Project {
    /// The rule set that the project's engine is meant to match, if it names one.
    ///
    /// # Errors
    /// If `reference` is no rule set.
    pub fn reference(&self) -> Result<Option<(&str, Rules)>> {
        let parse = |name: &'_ String| {
            name.parse()
                .with_context(|| format!("{}: `reference`", self.root.join(CONFIG).display()))
        };
        self.config.reference.as_ref().map(|name| Ok((name.trim(), parse(name)?))).transpose()
    }
}

/// Loads are left out, since a landblock is loaded by whichever case needs it first. So are names.
fn case_hashes(spool: &Spool) -> Result<Vec<u64>> {
    let (mut hashes, mut case) = (Vec::new(), Writer::without_header(Xxh3Default::new()));
    for prepared in spool.events() {
        let mut event = prepared?.event;
        match &mut event {
            Event::Load(_) => continue,
            Event::Mark(_) => hashes.push(
                std::mem::replace(&mut case, Writer::without_header(Xxh3Default::new()))
                    .finish()?
                    .digest(),
            ),
            Event::Spawn(spawn) => spawn.name = None,
            _ => {}
        }
        case.event(&event, None, None)?;
    }
    hashes.push(case.finish()?.digest());
    Ok(hashes)
}

fn known(diff: &Diff) -> Known {
    let mut known = Known::new();
    for changed in &diff.changed {
        for onset in &changed.onsets {
            known.entry(onset.case).or_default().insert((changed.owner, onset.aspect));
        }
    }
    known
}

/// A snapshot that is silent on more, so that the other side's results there count as changes.
pub(super) fn widened(snapshot: &Snapshot, to: Reports) -> Snapshot {
    let more = if snapshot.is_format_1 { Reports::empty() } else { to - Reports::ROTATIONS };
    Snapshot { reports: snapshot.reports | more, ..snapshot.clone() }
}

impl Ratchet {
    /// `None` in a project with no reference.
    pub fn of(project: &Project, runner: &Runner, trace: &Capture) -> Result<Option<Self>> {
        let Some((name, rules)) = project.reference()? else { return Ok(None) };
        let (spool, mut recorder) =
            (runner.spool(&trace.path)?.0, Recorder::keeping_events().paced(true));
        Cursor::new(Rerun::whole(runner.world, &spool), &[rules]).feed(&mut recorder, |_| true)?;
        Ok(Some(Self {
            name: name.to_owned(),
            reference: recorder.finish(),
            case_hashes: case_hashes(&spool)?,
        }))
    }

    /// Gives each change from the baseline its direction, and the run its score.
    pub fn judge(
        &self,
        baseline: Option<&Snapshot>,
        run: &Snapshot,
        changed: &mut [ChangedOwner],
        options: &Options,
    ) -> Result<Score> {
        let against_run = diff::compare(&self.reference, run, options)?;
        let (cases, now) = (against_run.cases, known(&against_run));
        let (run_cases, reference) = (cases.all - cases.not_run, self.name.clone());
        let mut score = Score {
            reference,
            agreeing: run_cases - cases.differing,
            run: run_cases,
            not_run: cases.not_run,
            gained: 0,
            lost: 0,
        };
        let Some(baseline) = baseline.filter(|_| !changed.is_empty()) else { return Ok(score) };

        let then = known(&diff::compare(baseline, &self.reference, options)?);
        let hashes: BTreeSet<_> = baseline.case_hashes.iter().collect();
        // An edited case whose baseline still agrees with the reference is still guarded by it.
        let is_edited = |case: Option<usize>| {
            case.is_none_or(|number| {
                !hashes.is_empty()
                    && !hashes.contains(&self.case_hashes[number])
                    && then.contains_key(&case)
            })
        };
        let begins_to_tick = |case| {
            !baseline.reports.contains(Reports::TICKS)
                && changed
                    .iter()
                    .flat_map(|one| &one.onsets)
                    .any(|one| one.case == case && one.aspect == Aspect::Ticks)
        };
        let fresh: BTreeSet<_> =
            changed.iter().flat_map(|one| &one.onsets).map(|onset| onset.case).collect();
        let fresh: BTreeSet<_> =
            fresh.into_iter().filter(|&case| is_edited(case) || begins_to_tick(case)).collect();

        let mut directions = BTreeMap::<_, BTreeSet<_>>::new();
        for changed in changed {
            let owner = changed.owner;
            let direction = |&Onset { case, aspect, .. }: &Onset| {
                let has = |known: &Known| {
                    known.get(&case).is_some_and(|all| all.contains(&(owner, aspect)))
                };
                let was_reported = baseline.reports.covers_owner(owner)
                    && baseline.reports.intersects(aspect.reports());
                let is_reported =
                    run.reports.covers_owner(owner) && run.reports.intersects(aspect.reports());
                let is_unknown =
                    owner.is_live() && !baseline.owners.contains_key(&owner) && hashes.is_empty();
                match (has(&then), has(&now) || !is_reported) {
                    _ if fresh.contains(&case) || !was_reported || is_unknown => Direction::New,
                    (true, false) => Direction::Fixed,
                    (false, true) => Direction::Broken,
                    _ => Direction::Changed,
                }
            };
            for onset in &changed.onsets {
                directions.entry(onset.case).or_default().insert(direction(onset));
            }
            changed.direction = changed.onsets.iter().map(direction).max();
        }
        // What comes before a first mark is no case.
        let is_case = |case: &Option<usize>| {
            case.is_some_and(|number| number > 0 || self.case_hashes.len() == 1)
        };
        for (case, directions) in directions.iter().filter(|one| is_case(one.0)) {
            score.gained +=
                u64::from(directions.contains(&Direction::Fixed) && !now.contains_key(case));
            score.lost +=
                u64::from(directions.contains(&Direction::Broken) && !then.contains_key(case));
        }
        Ok(score)
    }
}
