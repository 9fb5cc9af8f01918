//! From the cases that differ to one shrunken case for each group of them.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::behaviour::{Behaviour, Behaviours};
use floodmark_physics::event::Event;
use floodmark_physics::rules::Switch;
use rayon::prelude::*;

use super::batch::Difference;
use super::case::{Case, Script};
use super::failures::Runner;
use super::reference::Made;
use super::reference::{Playing, Reference};
use super::{shrink, ties};
use crate::analysis::blame::{self, Uses};
use crate::diff::{ChangedOwner, Tolerance};

/// How many of a group's cases are tried for the one that shrinks best.
const CANDIDATES: usize = 3;
/// How many nudged copies of a lone difference must differ too, or it is a tie of the other build's.
const NUDGED_COPIES: u64 = 4;
/// How many earlier cases are put before one that does not differ by itself, before all of them are.
const HISTORIES: [usize; 2] = [1, 32];

/// A case that differs and is no tie.
pub struct Sighting {
    pub difference: Difference,
    /// By the event that differs.
    pub used: Behaviours,
    /// A switch of the fit that alters that event.
    pub cause: Option<Cause>,
    /// Its batch, in the order of the run, and its index there.
    pub among: (std::sync::Arc<[Case]>, usize),
}

/// The fit of the build after, and the same with one switch as the build before has it.
#[derive(Clone, Copy)]
pub struct Cause {
    pub switch: &'static Switch,
    pub rules: [Rules; 2],
}

impl Cause {
    /// The first switch between two fits that alters the last event of a case.
    pub fn of(case: &Case, [before, after]: [Rules; 2], reference: &Reference) -> Option<Self> {
        let cause = |switch: &'static Switch| Self {
            switch,
            rules: [switch.set_as_in(after, &before), after],
        };
        before.differences(after).map(cause).find(|cause| cause.alters(case, reference))
    }

    fn alters(&self, case: &Case, reference: &Reference) -> bool {
        let last = |rules| {
            reference
                .play_as(case, Playing { rules: Some(rules), ..Playing::default() })?
                .moments
                .pop()
        };
        last(self.rules[0])
            .zip(last(self.rules[1]))
            .is_some_and(|(one, other)| !one.is_like(&other, Tolerance::MILLIMETRE))
    }
}

/// One suspected fault.
pub struct Finding {
    /// If a switch reproduces it. It then has no suspects.
    pub cause: Option<Cause>,
    pub suspects: Vec<Behaviour>,
    pub cases: usize,
    /// The smallest first.
    candidates: Vec<Difference>,
    among: (std::sync::Arc<[Case]>, usize),
    pub events: Vec<Event>,
    pub proof: Proof,
}

/// What came of replaying a finding's trace by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Proof {
    Untried,
    Differs,
    /// It differs only after so many other cases, which its trace therefore holds.
    DiffersAfter(usize),
    /// The engine does not always give the same answers.
    NotRepeated,
}

/// Tells the cases that rounding could decide, under the rule sets that are compared.
pub struct TieTest<'a, 'w> {
    pub reference: &'a Reference<'w>,
    pub rule_sets: Vec<Rules>,
    /// Those that reproduce the two builds best, once they are known.
    pub fits: Option<[Rules; 2]>,
}

impl TieTest<'_, '_> {
    pub fn is_tie(&self, difference: &Difference, nudges: u64) -> bool {
        // A static cannot be nudged.
        !difference.symptom.is_of_static
            && self.rule_sets.iter().any(|&rules| {
                let playing = Playing { rules: Some(rules), ..Playing::default() };
                ties::is_tie(self.reference, &difference.case, playing, nudges)
            })
    }
}

impl Finding {
    pub fn shown(&self) -> &Difference {
        &self.candidates[0]
    }

    fn show(&mut self, difference: Difference) {
        self.events = difference.case.alone();
        self.candidates = vec![difference];
    }

    /// Of the candidates that still show this finding, the smallest that is no tie.
    fn take_smallest(&mut self, mut differences: Vec<Difference>, test: &TieTest) {
        differences.push(self.shown().clone());
        differences.sort_by_cached_key(|difference| difference.case.size());
        let is_sound =
            |one: &Difference| one.case == self.shown().case || !test.is_tie(one, ties::THOROUGH);
        if let Some(smallest) = differences.into_iter().find(is_sound) {
            self.show(smallest);
        }
    }

    fn is_shown_by(&self, difference: &Difference, test: &TieTest) -> bool {
        let reference = test.reference;
        if let Some(cause) = self.cause {
            return cause.alters(&difference.case, reference);
        }
        // It must not shrink into a difference that a switch explains.
        let has_cause =
            |case| test.fits.is_some_and(|fits| Cause::of(case, fits, reference).is_some());
        if has_cause(&difference.case) && !has_cause(&self.shown().case) {
            return false;
        }
        let last_used = || Some(reference.play(&difference.case)?.moments.last()?.used);
        let uses = |&chief: &Behaviour| last_used().is_some_and(|used| used.contains(chief));
        difference.symptom.is_akin_to(self.shown().symptom)
            && self.suspects.first().is_none_or(uses)
    }
}

/// A group whose cases all turn out to be ties is left out, and those are counted.
pub fn group(sightings: &[Sighting], agreeing: &Uses, test: &TieTest) -> (Vec<Finding>, usize) {
    let (mut caused, mut rest, mut mixed) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), Vec::new());
    for sighting in sightings {
        match sighting.cause {
            Some(cause) if sighting.difference.is_reproduced => {
                caused.entry(cause.switch.id).or_default().push(sighting)
            }
            Some(_) => mixed.push(sighting),
            None => rest.push(sighting),
        }
    }
    // A case that has a switch's difference and another fault's is no good example of either.
    let rest = if rest.is_empty() { mixed } else { rest };
    let differences: Vec<_> = rest.iter().map(|one| (one.difference.symptom, one.used)).collect();
    let blamed = blame::group(&differences, agreeing).into_iter();
    let blamed = blamed.map(|group| {
        (None, group.suspects, group.members.into_iter().map(|index| rest[index]).collect())
    });
    let mut caused: Vec<_> =
        caused.into_values().map(|members| (members[0].cause, Vec::new(), members)).collect();
    caused.sort_by_key(|group| std::cmp::Reverse(group.2.len()));
    let finding = |(cause, suspects, mut members): (_, _, Vec<&Sighting>)| {
        members.sort_by_key(|member| {
            (
                member.difference.symptom.is_of_static,
                member.difference.case.events.len(),
                member.difference.case.loads.len(),
            )
        });
        let sound =
            members.iter().filter(|member| !test.is_tie(&member.difference, ties::THOROUGH));
        let sound: Vec<_> = sound.take(CANDIDATES).collect();
        let (events, among) =
            sound.first().map(|first| (first.difference.case.alone(), first.among.clone()))?;
        let candidates = sound.into_iter().map(|member| member.difference.clone()).collect();
        Some(Finding {
            cause,
            suspects,
            cases: members.len(),
            candidates,
            among,
            events,
            proof: Proof::Untried,
        })
    };
    let groups: Vec<_> = caused.into_iter().chain(blamed).collect();
    let grouped: usize = groups.iter().map(|group| group.2.len()).sum();
    let findings: Vec<_> = groups.into_par_iter().filter_map(finding).collect();
    let ties = grouped - findings.iter().map(|finding| finding.cases).sum::<usize>();
    (findings, ties)
}

/// For each finding, which of its cases still show it. All are run in one batch.
fn try_all(
    findings: &[Finding],
    cases: Vec<Vec<Case>>,
    runner: &mut Runner,
    test: &TieTest,
) -> Result<Vec<Vec<Option<Difference>>>> {
    let reference = test.reference;
    let mut results: Vec<_> = cases.iter().map(|cases| vec![None; cases.len()]).collect();
    let numbered = cases.into_iter().enumerate().flat_map(|(finding, cases)| {
        cases.into_iter().enumerate().map(move |(index, case)| ((finding, index), case))
    });
    let playable = |(slot, case): (_, Case)| {
        reference.play(&case).map(|outcome| (slot, Made::new((case, outcome))))
    };
    let (slots, made): (Vec<_>, Vec<_>) =
        numbered.collect::<Vec<_>>().into_par_iter().filter_map(playable).unzip();
    let (order, compared) = runner.run(&made, &mut |_| Ok(()))?;
    for (index, difference) in order.into_iter().zip(compared.differences) {
        let (finding, index) = slots[index];
        results[finding][index] = difference.filter(|one| findings[finding].is_shown_by(one, test));
    }
    Ok(results)
}

/// Shrinks every finding in three batches, and gives how many cases turned out to be ties.
pub fn shrink(findings: &mut Vec<Finding>, runner: &mut Runner, test: &TieTest) -> Result<usize> {
    let reference = test.reference;
    let live = |finding: &Finding| {
        (!finding.shown().symptom.is_of_static).then(|| finding.shown().case.clone())
    };
    let ties = drop_events_and_ties(findings, runner, test)?;

    let singles: Vec<Vec<_>> = findings
        .iter()
        .map(|one| {
            live(one).map_or(Vec::new(), |case| shrink::with_one_detail_less(&case, reference))
        })
        .collect();
    let cases = singles
        .iter()
        .map(|singles| singles.iter().map(|single| single.1.clone()).collect())
        .collect();
    let results = try_all(findings, cases, runner, test)?;
    let several =
        findings.iter().zip(singles.iter().zip(&results)).map(|(finding, (singles, results))| {
            let needless = singles.iter().zip(results).filter(|tried| tried.1.is_some());
            let needless: Vec<_> = needless.map(|(single, _)| single.0).collect();
            live(finding)
                .filter(|_| needless.len() > 1)
                .map_or(Vec::new(), |case| shrink::without_several(&case, &needless, reference))
        });
    let more = try_all(findings, several.collect(), runner, test)?;
    findings.par_iter_mut().zip(results).zip(more).for_each(|((finding, results), more)| {
        finding.take_smallest(results.into_iter().chain(more).flatten().collect(), test);
    });
    Ok(ties)
}

fn drop_events_and_ties(
    findings: &mut Vec<Finding>,
    runner: &mut Runner,
    test: &TieTest,
) -> Result<usize> {
    // Each candidate comes as it is, then nudged, and then all of them with fewer events.
    let width = 1 + NUDGED_COPIES as usize;
    let cases = findings.iter().map(|finding| {
        let live = || {
            finding.candidates.iter().filter(|one| !one.symptom.is_of_static).map(|one| &one.case)
        };
        let copies = |case: &Case| {
            let nudged =
                (0..NUDGED_COPIES).map(|number| ties::nudged(case, ties::THOROUGH + number));
            std::iter::once(case.clone()).chain(nudged).collect::<Vec<_>>()
        };
        live().flat_map(copies).chain(live().flat_map(shrink::with_fewer_events)).collect()
    });
    let results = try_all(findings, cases.collect(), runner, test)?;
    let (mut results, mut ties) = (results.into_iter(), 0);
    findings.retain_mut(|finding| {
        let mut copies = results.next().unwrap_or_default();
        let shorter = copies.split_off(copies.len().min(finding.candidates.len() * width));
        let is_tie =
            |copies: &[Option<_>]| copies[0].is_some() && copies.iter().any(Option::is_none);
        if finding.cases <= CANDIDATES && !copies.is_empty() && copies.chunks(width).all(is_tie) {
            ties += finding.cases;
            return false;
        }
        finding.take_smallest(shorter.into_iter().flatten().collect(), test);
        true
    });
    Ok(ties)
}

/// Replays a finding's trace by itself. If that does not differ, earlier cases are put before it.
pub fn prove(finding: &mut Finding, runner: &Runner) -> Result<()> {
    let symptom = finding.shown().symptom;
    let last_change = |events: &[Event]| -> Result<Option<ChangedOwner>> {
        let since =
            events.iter().rposition(|event| matches!(event, Event::Mark(_))).unwrap_or(0) as u64;
        let changed =
            runner.batch.run_trace_afresh(events.to_vec())?.unwrap_or_default().into_iter();
        let akin = changed.filter(|one| {
            one.first_at() > Some(since) && blame::Symptom::of(one).is_akin_to(symptom)
        });
        Ok(akin.min_by_key(ChangedOwner::first_at))
    };
    let (batch, index) = finding.among.clone();
    let histories = HISTORIES.into_iter().filter(|&count| count < index).chain([index]);
    let longer = histories
        .map(|count| (Proof::DiffersAfter(count), Script::of(&batch[index - count..=index])));
    finding.proof = Proof::NotRepeated;
    for (proof, events) in std::iter::once((Proof::Differs, finding.events.clone())).chain(longer) {
        if let Some(changed) = last_change(&events)? {
            (finding.proof, finding.events) = (proof, events);
            finding.candidates[0].symptom = blame::Symptom::of(&changed);
            *finding.candidates[0].changed = changed;
            break;
        }
    }
    Ok(())
}
