//! `hunt --cover`: a small corpus that shows every behaviour which a world can show.

mod goals;
mod layout;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use floodmark_physics::Rules;
use floodmark_physics::behaviour::{Behaviour, Behaviours};
use floodmark_physics::world::World;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use self::goals::{Goal, Judge};
use super::case::write_trace;
use super::generator::{Find, Generator};
use super::reference::{Playing, Reference};
use super::scenario::Survey;
use super::{Folder, ties};
use crate::project::output::Output;
use crate::support::progress::Task;
use crate::support::text::{counted, listed};

/// So many in a hundred tries look for a threshold.
const THRESHOLD_PERCENT: u32 = 70;
/// How many cases [`showable`] makes at most.
const CASES_TO_SEE: usize = 20_000;

pub struct Cover {
    /// Each with its number of cases.
    traces: Vec<(PathBuf, usize)>,
    thresholds: usize,
    used: Behaviours,
    /// What of the world could not be read.
    pub remarks: Vec<String>,
}

/// About so many, with a case that loads each site.
fn make(
    survey: &Survey,
    reference: &Reference,
    seed: u64,
    cases: usize,
    threshold_percent: u32,
) -> Vec<Find> {
    let loads = survey.loads(reference).into_iter();
    let mut finds: Vec<_> = loads.map(|made| Find { cases: vec![made], threshold: None }).collect();
    let mut generator = Generator::new(survey, reference, seed);
    let task = Task::new("making cases", cases);
    while finds.len() < cases {
        task.reach(finds.len());
        let more = generator.round(threshold_percent);
        if more.is_empty() {
            break;
        }
        finds.extend(more);
    }
    finds
}

fn is_sound(find: &Find, reference: &Reference) -> bool {
    find.cases
        .iter()
        .all(|made| !ties::is_tie(reference, &made.case, Playing::default(), 2 * ties::THOROUGH))
}

/// Those of some behaviours that a case on this world is found to use, and be no tie.
pub fn showable(world: &World, behaviours: Behaviours) -> Result<Behaviours> {
    let (survey, reference) = (Survey::of(world, 0)?, Reference::new(world, Rules::RETAIL));
    let finds = make(&survey, &reference, 0, CASES_TO_SEE, 0);
    let is_shown = |&behaviour: &Behaviour| {
        finds
            .iter()
            .any(|find| find.cases[0].all_used().contains(behaviour) && is_sound(find, &reference))
    };
    let wanted: Vec<_> = behaviours.iter().collect();
    Ok(wanted.into_par_iter().filter(is_shown).collect::<Vec<_>>().into_iter().collect())
}

/// Takes the find that reaches the most open goals for its size, until none reaches any. Gives the
/// index of each, with the rarest goal that it was taken for.
fn choose(finds: &[Find], goals: &[Vec<Goal>], reference: &Reference) -> Vec<(usize, Goal)> {
    let (mut open, mut offers) = (FxHashMap::default(), FxHashMap::<_, usize>::default());
    for &goal in goals.iter().flatten() {
        open.insert(goal, goal.wanted());
        *offers.entry(goal).or_default() += 1;
    }
    let costs: Vec<_> = finds.par_iter().map(|find| layout::cost(find, reference.world)).collect();
    let worth = |index: usize, open: &FxHashMap<Goal, u32>| {
        (goals[index].iter().filter(|goal| open[goal] > 0).count() << 32) / costs[index]
    };
    let mut heap: BinaryHeap<_> =
        (0..finds.len()).map(|index| (worth(index, &open), Reverse(index))).collect();
    let mut chosen = Vec::new();
    while let Some((known @ 1.., Reverse(index))) = heap.pop() {
        let now = worth(index, &open);
        if now < known {
            heap.push((now, Reverse(index)));
        } else if is_sound(&finds[index], reference) {
            let reached = goals[index].iter().copied().filter(|goal| open[goal] > 0);
            let rarest = reached.min_by_key(|goal| {
                (
                    !matches!(goal, Goal::Threshold(..) | Goal::Reach(..)),
                    matches!(goal, Goal::Setup(_)),
                    offers[goal],
                )
            });
            chosen.extend(rarest.map(|goal| (index, goal)));
            for &goal in &goals[index] {
                open.entry(goal).and_modify(|left| *left = left.saturating_sub(1));
            }
        }
    }
    chosen
}

impl Cover {
    /// Chooses from so many cases, on the current rayon pool, and writes the traces.
    ///
    /// # Errors
    /// If one would replace another file, in which case none is written.
    pub fn write(world: &World, seed: u64, cases: usize, folder: &Path) -> Result<Self> {
        Folder::new(folder)?;
        let (survey, reference) = (Survey::of(world, seed)?, Reference::new(world, Rules::RETAIL));
        let finds = make(&survey, &reference, seed, cases, THRESHOLD_PERCENT);
        let (judge, task) =
            (Judge::new(&reference, &finds), Task::new("trying faults", finds.len()));
        let goals = finds.par_iter().enumerate().map(|(number, find)| {
            task.advance(1);
            judge.goals(find, number as u64)
        });
        let chosen = choose(&finds, &goals.collect::<Vec<_>>(), &reference);
        ensure!(
            !chosen.is_empty(),
            "no case can be made on this world; it needs a Setup, and ground or a room"
        );
        let chosen: Vec<_> =
            chosen.into_iter().map(|(index, goal)| (&finds[index], goal)).collect();

        let mut files = Vec::new();
        for trace in layout::traces(&chosen, world) {
            let (path, mut text) = (folder.join(format!("{}.jsonl", trace.name)), Vec::new());
            write_trace(&trace.events, &mut text)?;
            let output = Output::new(&path, [""; 0])?;
            files.push((path, output, text, trace.cases));
        }
        // Those that are there go first, so that a refusal comes before anything is written.
        let mut in_order: Vec<_> = files.iter().collect();
        in_order.sort_by_key(|file| !file.0.exists());
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot make {}", folder.display()))?;
        for (_, output, text, _) in in_order {
            output.write(|out| Ok(out.write_all(text)?))?;
        }
        let made = || chosen.iter().flat_map(|(find, _)| &find.cases);
        Ok(Self {
            traces: files.into_iter().map(|(path, _, _, cases)| (path, cases)).collect(),
            thresholds: chosen.iter().filter(|(find, _)| find.threshold.is_some()).count(),
            used: made().fold(Behaviours::default(), |all, made| all | made.all_used()),
            remarks: survey.errors,
        })
    }

    fn unused(&self) -> Vec<&'static str> {
        Behaviour::ALL
            .iter()
            .filter(|&&one| !self.used.contains(one))
            .map(|one| one.name())
            .collect()
    }

    fn cases(&self) -> usize {
        self.traces.iter().map(|trace| trace.1).sum()
    }

    pub fn json(&self) -> Value {
        let trace = |(path, cases): &(PathBuf, usize)| json!({"path": path.display().to_string(), "cases": cases});
        json!({
            "traces": self.traces.iter().map(trace).collect::<Vec<_>>(),
            "cases": self.cases(),
            "thresholds": self.thresholds,
            "behaviours_used": self.used.iter().count(),
            "behaviours_not_shown": self.unused(),
            "remarks": self.remarks,
        })
    }
}

impl Display for Cover {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (path, cases) in &self.traces {
            writeln!(f, "{:>12}  {}", counted(*cases as u64, "case"), path.display())?;
        }
        let (cases, pairs) =
            (counted(self.cases() as u64, "case"), counted(self.thresholds as u64, "pair"));
        let (used, all) = (self.used.iter().count(), Behaviour::ALL.len());
        writeln!(
            f,
            "\n{cases} use {used} of {all} behaviours, with {pairs} on either side of a threshold."
        )?;
        if used < all {
            writeln!(
                f,
                "No case was found on this world for {}.",
                listed(&self.unused(), usize::MAX)
            )?;
        }
        writeln!(f, "With them in traces/, `floodmark accept` writes their baselines.")
    }
}
