//! `hunt`: made-up cases through two builds, and a shrunken trace for each way in which they differ.

mod adjustment;
mod batch;
mod case;
pub mod cover;
mod details;
mod dice;
mod failures;
mod findings;
mod folder;
mod generator;
mod models;
mod reference;
mod report;
mod scenario;
mod shrink;
mod sites;
mod thresholds;
mod ties;
mod unsettled;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use floodmark_physics::Rules;
use floodmark_physics::behaviour::Behaviours;
use floodmark_physics::world::World;
use rayon::prelude::*;

use self::batch::{Batch, Compared};
use self::failures::{Crash, Runner};
use self::findings::{Cause, Finding, Sighting, TieTest};
use self::folder::Folder;
use self::generator::Generator;
use self::reference::{Made, Reference};
pub use self::report::Report;
use self::scenario::Survey;
use super::blame::Uses;
use crate::diff;
use crate::diff::verdict::Verdict;
use crate::engine::Build;
use crate::observation::Reports;
use crate::replay;
use crate::support::progress::Task;

/// The first batch is small, so that a slow engine has shown something before it is interrupted.
const FIRST_BATCH: usize = 2_000;
const LARGEST_BATCH: usize = 50_000;
/// So many in a hundred tries look for a threshold.
const THRESHOLD_PERCENT: u32 = 20;
/// How many nudges the differing cases of a batch get between them, and each at least. The one that
/// is shown for a group is tested thoroughly in any case.
const NUDGES: usize = 30_000;
const LEAST_NUDGES: usize = 3;
/// Past so many, further differences are only counted.
const MOST_SIGHTINGS: usize = 50_000;

pub struct Plan<'a> {
    pub world: &'a World,
    pub builds: &'a [Build; 2],
    pub options: &'a diff::Options,
    pub replay: &'a replay::Options,
    pub seed: u64,
    pub cases: usize,
    pub folder: &'a Path,
}

/// What a hunt found.
#[derive(Default)]
pub struct Hunt {
    cases: usize,
    differing: usize,
    ties: usize,
    /// Nothing was compared in them, or they were like one that an engine failed on.
    not_run: usize,
    used: Behaviours,
    /// By the events that agreed.
    agreeing: Uses,
    left_out: Option<Reports>,
    fits: Option<([Rules; 2], [bool; 2])>,
    findings: Vec<Finding>,
    crashes: Vec<Crash>,
    /// Of the crashes, and then of the findings.
    paths: Vec<PathBuf>,
    /// What of the world could not be read.
    pub remarks: Vec<String>,
}

impl Hunt {
    /// Works on the current rayon pool. The result does not depend on the pool's size.
    pub fn run(plan: &Plan) -> Result<Self> {
        let mut folder = Folder::new(plan.folder)?;
        let survey = Survey::of(plan.world, plan.seed)?;
        let mut rule_sets: Vec<_> = plan.builds.iter().filter_map(Build::rules).collect();
        rule_sets.extend(rule_sets.is_empty().then_some(Rules::RETAIL));
        let reference = Reference::new(plan.world, rule_sets[0]);
        let mut test = TieTest { reference: &reference, rule_sets, fits: None };
        let mut generator = Generator::new(&survey, &reference, plan.seed);
        let Plan { world, builds, options, replay, .. } = *plan;
        let mut runner = Runner::new(
            Batch { world, builds, options, replay, fits: true, prior: None },
            &reference,
        );
        let making = Task::new("making cases", plan.cases);

        let (mut hunt, mut sightings, mut tied) = (Self::default(), Vec::new(), 0);
        let mut waiting = survey.loads(&reference);
        while hunt.cases < plan.cases {
            let size = (plan.cases - hunt.cases).min(if hunt.cases == 0 {
                FIRST_BATCH
            } else {
                LARGEST_BATCH
            });
            while waiting.len() < size {
                making.reach(hunt.cases + waiting.len());
                let finds = generator.round(THRESHOLD_PERCENT);
                ensure!(
                    !finds.is_empty(),
                    "no case can be made on this world; it needs a Setup, and ground or a room"
                );
                waiting.extend(finds.into_iter().flat_map(|find| find.cases));
            }
            let made: Vec<_> = waiting.drain(..size).collect();
            making.reach(hunt.cases + size);
            let keep =
                &mut |crashes: &[Crash]| save(&mut folder, crashes, &hunt.findings).map(drop);
            let (order, compared) = runner.run(&made, keep)?;
            // The latest batch is the largest, unless it is the rest of a long hunt.
            let is_telling = hunt.fits.is_none() || size > FIRST_BATCH;
            hunt.fits = compared.fits.filter(|_| is_telling).or(hunt.fits);
            test.fits = hunt.fits.map(|fits| fits.0);
            runner.batch.prior = test.fits.map(|fits| fits[0]);
            hunt.take(&made, &order, compared, &test, &mut sightings);
            (hunt.findings, tied) = findings::group(&sightings, &hunt.agreeing, &test);
            save(&mut folder, &runner.crashes, &hunt.findings)?;
        }
        drop(making);
        runner.batch.fits = false;

        let ties = tied + findings::shrink(&mut hunt.findings, &mut runner, &test)?;
        (hunt.ties, hunt.differing) = (hunt.ties + ties, hunt.differing - ties);
        save(&mut folder, &runner.crashes, &hunt.findings)?;
        let task = Task::new("replaying traces", hunt.findings.len());
        let findings = hunt.findings.par_iter_mut().with_max_len(1);
        findings.try_for_each(|finding| task.count(findings::prove(finding, &runner)))?;
        hunt.paths = save(&mut folder, &runner.crashes, &hunt.findings)?;
        Ok(Self { crashes: runner.crashes, remarks: survey.errors, ..hunt })
    }

    /// Counts a batch, whose cases were run in this order, and keeps what differs and is no tie.
    fn take(
        &mut self,
        made: &[Made],
        order: &[usize],
        compared: Compared,
        test: &TieTest,
        sightings: &mut Vec<Sighting>,
    ) {
        self.cases += made.len();
        self.not_run += made.len() - order.len() + compared.not_run as usize;
        self.left_out = self.left_out.or(compared.left_out);
        let mut differences = Vec::new();
        for (index, difference) in compared.differences.into_iter().enumerate() {
            let made = &made[order[index]];
            self.used |= made.all_used();
            let agreed = difference
                .as_ref()
                .map_or(made.used.len(), |one| one.case.events.len().saturating_sub(1));
            self.agreeing.extend(made.used.iter().take(agreed).copied());
            let used = made.used.get(agreed).copied().unwrap_or_default();
            differences.extend(difference.map(|difference| (index, difference, used)));
        }
        let nudges =
            (NUDGES / differences.len().max(1)).clamp(LEAST_NUDGES, ties::THOROUGH as usize);
        let count = differences.len();
        let task = Task::new("testing for ties", count);
        let is_sound = |one: &(_, _, _)| !task.count(test.is_tie(&one.1, nudges as u64));
        let sound = differences.into_par_iter().filter(is_sound);
        let mut differences: Vec<_> = sound.collect();
        self.ties += count - differences.len();

        // However many statics differ when a landblock loads, that is one case of each symptom.
        let mut statics: Vec<(usize, batch::Difference, _)> = Vec::new();
        for (index, difference) in compared.statics {
            let is_known = |one: &(usize, batch::Difference, _)| {
                one.0 == index && one.1.symptom.is_akin_to(difference.symptom)
            };
            if !statics.iter().any(is_known) {
                statics.push((index, difference, Behaviours::default()));
            }
        }
        differences.extend(statics);
        self.differing += differences.len();
        differences.truncate(MOST_SIGHTINGS.saturating_sub(sightings.len()));
        if !differences.is_empty() {
            let batch: Arc<[_]> = order.iter().map(|&index| made[index].case.clone()).collect();
            let task = Task::new("finding causes", differences.len());
            let sighting = |(index, difference, used): (_, batch::Difference, _)| {
                let cause =
                    test.fits.and_then(|fits| Cause::of(&difference.case, fits, test.reference));
                task.count(Sighting { difference, used, cause, among: (batch.clone(), index) })
            };
            sightings.par_extend(differences.into_par_iter().map(sighting));
        }
    }

    pub fn is_of_nothing(&self) -> bool {
        self.not_run == self.cases && self.crashes.is_empty()
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::drift_if(!self.paths.is_empty()).unjudged_if(self.is_of_nothing())
    }
}

fn save(folder: &mut Folder, crashes: &[Crash], findings: &[Finding]) -> Result<Vec<PathBuf>> {
    let word =
        |behaviour: &floodmark_physics::behaviour::Behaviour| behaviour.name().replace('.', "-");
    let crashes = crashes.iter().map(|crash| {
        let name = crash
            .suspect
            .as_ref()
            .map_or("failure".to_owned(), |one| format!("failure-{}", word(one)));
        (name, &crash.events[..])
    });
    let findings = findings.iter().map(|finding| {
        let symptom = finding.shown().symptom;
        let plain = format!(
            "{}-{}",
            if symptom.is_of_static { "static" } else { "live" },
            symptom.aspect.name()
        );
        let plain = finding.cause.map_or(plain, |cause| cause.switch.name.to_owned());
        (finding.suspects.first().map_or(plain, word), &finding.events[..])
    });
    folder.hold(&crashes.chain(findings).collect::<Vec<_>>())
}
