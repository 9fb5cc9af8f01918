//! What is wrong with a side that is no rule set: first the switches that reproduce it, and then
//! groups for the differences that those leave.

mod evidence;
mod fit;
mod groups;
mod report;
mod sample;
mod survey;
mod symptom;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::rules::Switch;
use floodmark_physics::world::World;
use rayon::prelude::*;

use self::evidence::Exhibit;
pub use self::evidence::{Evidence, Gatherer, Side, is_worth_keeping, of_baselines};
pub use self::fit::name;
use self::fit::{Differing, Residue, Search};
pub use self::report::{Json, Text};
use super::{causes, excerpt, flips};
use crate::diff::diagnosis::{Cause, Diagnosis, Example, Fit};
use crate::diff::verdict::{Judgement, Report, Sides};
use crate::diff::{ChangedOwner, Onset, Options, Tolerance};
use crate::replay::rerun::Rerun;
use crate::snapshot::EventStamp;
use crate::support::progress::Task;

/// One capture's changed owners, which get their causes and groups.
pub struct Capture<'a> {
    pub name: &'a str,
    pub path: &'a str,
    pub changed: &'a mut [ChangedOwner],
    /// It has marks.
    pub has_cases: bool,
    pub evidence: Option<&'a Evidence>,
}

/// One changed owner in one case.
struct Difference {
    capture: usize,
    /// Among the capture's changed owners.
    index: usize,
    /// Where it first differs; if the fit leaves it, where it first differs from that.
    onset: Onset,
    causes: Vec<&'static Switch>,
    is_explained: bool,
}

/// An owner in a case.
type Key = (OwnerKey, Option<usize>);

/// Adds the diagnosis to a report in which something differs. `evidence` is for each capture.
///
/// # Errors
/// If events that were kept cannot be replayed.
pub fn add(
    report: &mut Report,
    world: Option<&World>,
    evidence: &[Option<Evidence>],
    options: &Options,
) -> Result<()> {
    if report.changed().next().is_none()
        || matches!(report.sides, Sides::Builds { are_rule_sets: true, .. })
    {
        return Ok(());
    }
    // A baseline is more likely to be from retail than from the build that has drifted from it.
    let prior = matches!(report.sides, Sides::Baselines { .. }).then_some(Rules::RETAIL);
    let captures = report.captures.iter_mut().enumerate().filter_map(|(index, capture)| {
        let Judgement::Compared(finding) = &mut capture.judgement else { return None };
        let (has_cases, evidence) =
            (finding.diff.cases.all > 1, evidence.get(index).and_then(Option::as_ref));
        Some(Capture {
            name: &capture.name,
            path: &capture.path,
            changed: &mut finding.diff.changed,
            has_cases,
            evidence,
        })
    });
    report.diagnosis = Some(diagnose(world, &mut captures.collect::<Vec<_>>(), prior, options)?);
    Ok(())
}

/// Works on the current rayon pool. `prior` is what to assume of the side before, if not that it
/// is like the other.
///
/// # Errors
/// As [`add`].
pub fn diagnose(
    world: Option<&World>,
    captures: &mut [Capture],
    prior: Option<Rules>,
    options: &Options,
) -> Result<Diagnosis> {
    let mut differences = Vec::new();
    for (capture, Capture { changed, .. }) in captures.iter().enumerate() {
        for (index, changed) in changed.iter().enumerate() {
            let difference = |&onset| Difference {
                capture,
                index,
                onset,
                causes: Vec::new(),
                is_explained: false,
            };
            differences.extend(changed.first_onsets().map(difference));
        }
    }
    let counts_cases =
        differences.iter().any(|one| captures[one.capture].has_cases && !one.is_set_up(captures));
    let (mut fits, mut fit) = ([Rules::RETAIL; 2], None);
    if let Some(world) = world.filter(|_| captures.iter().any(|capture| capture.evidence.is_some()))
    {
        let Fits { rules, residues, is_fitted } = Fits::of(world, captures, prior, options)?;
        fits = rules;
        explain(world, captures, fits, &residues, &mut differences, options)?;
        captures.par_iter_mut().try_for_each(|capture| match capture.evidence {
            Some(evidence) => causes::judge_cells(
                capture.changed,
                world,
                &evidence.spool,
                rules_of(evidence, fits),
            ),
            None => Ok(()),
        })?;
        fit = Some(summarise(captures, fits, is_fitted, &differences, counts_cases));
    }
    for difference in &differences {
        let causes = &mut captures[difference.capture].changed[difference.index].causes;
        let more: Vec<_> = difference
            .causes
            .iter()
            .map(|one| one.name.to_owned())
            .filter(|name| !causes.contains(name))
            .collect();
        causes.extend(more);
    }
    differences.retain(|difference| !difference.is_explained);
    let groups = groups::of(world, captures, fits, &differences, counts_cases)?;
    Ok(Diagnosis { fit, groups, counts_cases })
}

/// A capture's own rule sets where it has them, and otherwise the fits.
fn rules_of(evidence: &Evidence, fits: [Rules; 2]) -> [Rules; 2] {
    [0, 1]
        .map(|side| if let Side::Rules(rules) = evidence.sides[side] { rules } else { fits[side] })
}

/// No rule set reproduces another engine's rounding.
fn for_fitting(options: &Options) -> Options {
    let is_loose = options.tolerance.metres() > Tolerance::MILLIMETRE.metres();
    let tolerance = if is_loose { options.tolerance } else { Tolerance::MILLIMETRE };
    Options { tolerance, filter: options.filter.clone(), lists_owners: false }
}

/// By side: the fit, what that leaves in each capture, and whether there was anything to fit.
pub struct Fits {
    pub rules: [Rules; 2],
    pub residues: [Residue; 2],
    pub is_fitted: [bool; 2],
}

impl Fits {
    /// # Errors
    /// As [`add`].
    pub fn of(
        world: &World,
        captures: &[Capture],
        prior: Option<Rules>,
        asked: &Options,
    ) -> Result<Self> {
        let options = &for_fitting(asked);
        let evidence = || {
            captures
                .iter()
                .enumerate()
                .filter_map(|(index, capture)| Some((index, capture.evidence?)))
        };
        let known = [0, 1].map(|side| {
            evidence().find_map(|(_, one)| {
                if let Side::Rules(rules) = one.sides[side] { Some(rules) } else { None }
            })
        });
        let mut fits = [known[0].or(prior).or(known[1]).unwrap_or(Rules::RETAIL); 2];
        let (mut residues, mut is_fitted) =
            ([0, 1].map(|_| vec![Vec::new(); captures.len()]), [false; 2]);
        for side in 0..2 {
            let observed = evidence().filter(|(_, one)| !matches!(one.sides[side], Side::Rules(_)));
            let exhibits = observed.map(|(index, one)| {
                (
                    index,
                    Exhibit {
                        spool: &one.spool,
                        said: &one.sides[side],
                        is_after: side == 1,
                        owners: None,
                        statics: None,
                    },
                )
            });
            let (indices, exhibits): (Vec<_>, Vec<_>) = exhibits.unzip();
            is_fitted[side] = !exhibits.is_empty();
            if exhibits.is_empty() {
                fits[side] = known[side].unwrap_or(fits[side]);
                continue;
            }
            // Against the rule set that it starts from, the residue is the diff itself.
            let is_the_diff =
                options.tolerance == asked.tolerance && known[1 - side] == Some(fits[0]);
            let known = is_the_diff.then(|| {
                indices.iter().map(|&index| Differing::all(captures[index].changed)).collect()
            });
            let hopeless = indices.iter().map(|&index| residues[1 - side][index].clone()).collect();
            let (rules, residue) =
                Search { world, options, exhibits, task: Task::open_ended("trying rule sets") }
                    .run(fits[0], known, &hopeless)?;
            fits[side] = rules;
            indices
                .into_iter()
                .zip(residue)
                .for_each(|(index, changed)| residues[side][index] = changed);
        }
        Ok(Self { rules: fits, residues, is_fitted })
    }
}

fn first_onsets(differing: &[Differing]) -> BTreeMap<Key, Onset> {
    let each = differing.iter().flat_map(|one| one.onsets.iter().map(|onset| (one.owner, onset)));
    each.map(|(owner, onset)| ((owner, onset.case), *onset)).collect()
}

/// Gives each difference its causes. One is explained if it has any, and both fits reproduce it.
fn explain(
    world: &World,
    captures: &[Capture],
    fits: [Rules; 2],
    residues: &[Residue; 2],
    differences: &mut [Difference],
    options: &Options,
) -> Result<()> {
    let options = &Options { filter: options.filter.of_aspects(), ..options.clone() };
    let of_capture = differences.par_chunk_by_mut(|one, other| one.capture == other.capture);
    of_capture.try_for_each(|differences| {
        let number = differences[0].capture;
        let Capture { changed, evidence: Some(evidence), .. } = &captures[number] else {
            return Ok(());
        };
        let key =
            |difference: &Difference| (changed[difference.index].owner, difference.onset.case);
        let left = residues.each_ref().map(|residue| first_onsets(&residue[number]));
        let until = changed
            .iter()
            .flat_map(|one| &one.onsets)
            .map(|onset| onset.at.unwrap_or(u64::MAX))
            .max();
        let excerpt = excerpt::of(&evidence.spool, changed.iter())?;
        let spool = excerpt.as_ref().unwrap_or(&evidence.spool);
        let rerun = Rerun { until: until.unwrap_or(0), ..Rerun::whole(world, spool) };
        let sides = rules_of(evidence, fits);

        // A switch is a cause if undoing it alters the owner, or failing that, if doing it alone does.
        for (own, other) in [(1, 0), (0, 1)] {
            let is_open = |one: &&mut Difference| {
                one.causes.is_empty()
                    && (own == 1 || left.iter().all(|left| !left.contains_key(&key(one))))
            };
            let open: Vec<_> = differences.iter_mut().filter(is_open).collect();
            let owners = open.iter().map(|one| key(one).0).collect();
            let altered =
                flips::alterations(rerun, [sides[own], sides[other]], &owners, options, |found| {
                    first_onsets(&Differing::all(&found))
                })?;
            for difference in open {
                let alters = altered.iter().filter(|one| one.1.contains_key(&key(difference)));
                difference.causes = alters.map(|one| one.0).collect();
            }
        }
        for difference in differences {
            let [before, after] = left.each_ref().map(|left| left.get(&key(difference)).copied());
            difference.is_explained =
                !difference.causes.is_empty() && before.is_none() && after.is_none();
            // Where both sides stray from their fits, it is how they differ from each other that is new.
            difference.onset = before.xor(after).unwrap_or(difference.onset);
        }
        Ok(())
    })
}

impl Difference {
    /// What comes before a first mark sets the cases up, and is none itself.
    fn is_set_up(&self, captures: &[Capture]) -> bool {
        captures[self.capture].has_cases && self.onset.case == Some(0)
    }

    /// What it is counted as: its case, or its owner.
    fn counted_as(
        &self,
        captures: &[Capture],
        counts_cases: bool,
    ) -> (usize, Option<usize>, Option<OwnerKey>) {
        let owner = captures[self.capture].changed[self.index].owner;
        if counts_cases {
            (self.capture, self.onset.case, None)
        } else {
            (self.capture, None, Some(owner))
        }
    }

    /// How many events of its case come before it. One with no case comes last.
    fn length(&self, captures: &[Capture]) -> (bool, u64) {
        let changed = &captures[self.capture].changed[self.index];
        let mark = changed.cases.iter().rfind(|mark| Some(mark.at) <= self.onset.at);
        (
            !changed.owner.is_live(),
            self.onset.at.map_or(u64::MAX, |at| at - mark.map_or(0, |mark| mark.at)),
        )
    }

    fn example(&self, captures: &[Capture]) -> Example {
        let Capture { name, path, changed, .. } = &captures[self.capture];
        let (changed, at) = (&changed[self.index], self.onset.at);
        let case = changed.case(EventStamp { at, count: None }).map(str::to_owned);
        Example {
            trace: (*name).to_owned(),
            path: (*path).to_owned(),
            case,
            owner: changed.owner,
            at,
        }
    }
}

fn count<'a>(
    differences: impl Iterator<Item = &'a Difference>,
    captures: &[Capture],
    counts_cases: bool,
) -> u64 {
    differences.map(|one| one.counted_as(captures, counts_cases)).collect::<BTreeSet<_>>().len()
        as u64
}

fn summarise(
    captures: &[Capture],
    fits: [Rules; 2],
    is_fitted: [bool; 2],
    differences: &[Difference],
    counts_cases: bool,
) -> Fit {
    let cause = |switch: &'static Switch| {
        let caused = || {
            differences.iter().filter(|one| one.causes.iter().any(|cause| cause.id == switch.id))
        };
        let shortest = caused()
            .min_by_key(|one| (!one.is_explained, one.causes.len(), one.length(captures)))?;
        let (values, count) = (
            fits.each_ref().map(|rules| switch.value(rules)),
            count(caused(), captures, counts_cases),
        );
        Some(Cause { switch, values, count, shortest: shortest.example(captures) })
    };
    let mut causes: Vec<_> = fits[0].differences(fits[1]).filter_map(cause).collect();
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.count));
    let counted = || differences.iter().filter(|one| !(counts_cases && one.is_set_up(captures)));
    let unexplained = count(counted().filter(|one| !one.is_explained), captures, counts_cases);
    let explained = count(counted(), captures, counts_cases) - unexplained;
    Fit { builds: fits.map(name), is_fitted, explained, unexplained, causes }
}
