//! The rule set and switches that reproduce one side best.
//!
//! Switches are tried on a sample of the differences. What the sample suggests is then replayed
//! whole, and whatever that gets wrong joins the next sample.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::rules::{SWITCHES, Switch};
use floodmark_physics::world::World;
use rayon::prelude::*;

use super::evidence::Exhibit;
use super::sample::{Pick, Sample};
use crate::diff::{ChangedOwner, Onset, Options};
use crate::support::progress::Task;

const MOST_ROUNDS: usize = 6;
/// The search ends after so many rounds in a row that find nothing.
const MOST_IDLE_ROUNDS: usize = 2;
/// How many differences a round adds to the sample.
const PICKS: usize = 200;
/// At first a new difference weighs so many old ones, since two switches can undo each other.
const FIRST_WEIGHT: u64 = 3;
const STRICT_WEIGHT: u64 = 1 << 20;
/// A case that is no tie under one rule set can be one under another. So a fit may make one new
/// difference for so many that it explains.
const EXPLAINED_FOR_A_TIE: usize = 50;
/// An account counts 2 for each switch that it names, and 1 for each that it assumes, up to so many.
/// Past that, an engine which shows so much of a named set is taken for it.
const MOST_UNSHOWN: usize = 15;

/// An owner in a case of a capture.
pub type Unit = (usize, OwnerKey, Option<usize>);
/// The event at which each first differs.
type Units = BTreeMap<Unit, u64>;
/// For each exhibit, where it differs from a rule set.
pub type Residue = Vec<Vec<Differing>>;

/// The little of a changed owner that a search needs. It holds those of every capture, twice over.
#[derive(Clone)]
pub struct Differing {
    pub owner: OwnerKey,
    /// The first of each case.
    pub onsets: Box<[Onset]>,
    hit: Vec<ObjectId>,
}

impl Differing {
    pub fn all(changed: &[ChangedOwner]) -> Vec<Self> {
        let one = |changed: &ChangedOwner| Self {
            owner: changed.owner,
            onsets: changed.first_onsets().copied().collect(),
            hit: changed.first_hits(),
        };
        changed.iter().map(one).collect()
    }
}

pub struct Search<'a> {
    pub world: &'a World,
    pub options: &'a Options,
    pub exhibits: Vec<Exhibit<'a>>,
    pub task: Task,
}

fn units(residue: &Residue) -> Units {
    let changed = residue
        .iter()
        .enumerate()
        .flat_map(|(capture, all)| all.iter().map(move |one| (capture, one)));
    let of_owner = |(capture, changed): (usize, &Differing)| {
        let firsts = changed
            .onsets
            .iter()
            .map(|onset| ((capture, changed.owner, onset.case), onset.at.unwrap_or(u64::MAX)));
        firsts.collect::<Vec<_>>()
    };
    changed.flat_map(of_owner).collect()
}

/// As it could be typed, from the named set that is nearest.
pub fn name(rules: Rules) -> String {
    let nearest = Rules::SETS.into_iter().rev().min_by_key(|set| set.1.differences(rules).count());
    let (name, set) = nearest.expect("there are rule sets");
    let changes = set
        .differences(rules)
        .map(|switch| format!("+{}={}", switch.name, switch.value(&rules).name));
    name.to_owned() + &changes.collect::<String>()
}

impl Search<'_> {
    /// `None` if the rule set goes past a limit.
    fn residue(&self, rules: Rules) -> Result<Option<Residue>> {
        let each = self.exhibits.par_iter().with_max_len(1);
        let all: Vec<_> = each
            .map(|one| one.differences(self.world, rules, self.options))
            .collect::<Result<_>>()?;
        Ok(all.into_iter().collect())
    }

    /// The fit, and what it leaves. `prior` is what to assume where nothing shows otherwise, and
    /// `known` its residue, if that has been worked out. `hopeless` is what the other side's search
    /// could not explain, which is not tried again.
    pub fn run(
        &self,
        prior: Rules,
        known: Option<Residue>,
        hopeless: &Residue,
    ) -> Result<(Rules, Residue)> {
        let residue = known.map_or_else(|| self.residue(prior), |known| Ok(Some(known)))?;
        let Some(mut residue) = residue else {
            return Ok((prior, vec![Vec::new(); self.exhibits.len()]));
        };
        let (at_first, mut rules, mut weight) = (units(&residue), prior, FIRST_WEIGHT);
        let (mut tried, mut kept, mut idle) = (BTreeSet::new(), Vec::new(), 0);
        let mut objections: Vec<(usize, Pick)> = Vec::new();
        let hopeless = units(hopeless);
        for round in 0..MOST_ROUNDS {
            let fresh = pick(&residue, &mut tried, |unit| !hopeless.contains_key(unit));
            if (fresh.is_empty() && objections.is_empty()) || idle == MOST_IDLE_ROUNDS {
                break;
            }
            kept.append(&mut objections);
            let trial = Trial::new(self, &[&kept[..], &fresh].concat(), prior, weight)?;
            let proposal = trial.best(rules, round == 0 || rules == prior)?;
            idle = if proposal == rules { idle + 1 } else { 0 };
            let Some(next) = Some(proposal)
                .filter(|&one| one != rules)
                .map(|one| self.residue(one))
                .transpose()?
                .flatten()
            else {
                continue;
            };
            let (now, then) = (units(&next), units(&residue));
            let is_new = |unit: &Unit| !at_first.contains_key(unit);
            let explained = at_first.keys().filter(|unit| !now.contains_key(unit)).count();
            let is_sound =
                now.keys().filter(|unit| is_new(unit)).count() <= explained / EXPLAINED_FOR_A_TIE;
            // The sample keeps what led here, so that a later round does not undo it.
            kept.extend(fresh.into_iter().take(PICKS / 2));
            if is_sound && cost(&now, |_| 1) < cost(&then, |_| 1) {
                (rules, residue) = (proposal, next);
            } else {
                // The same differences get another round, with what spoke against this proposal.
                weight = if round > 0 { STRICT_WEIGHT } else { weight };
                objections = pick(&next, &mut BTreeSet::new(), |unit| !then.contains_key(unit));
                tried.clear();
            }
        }
        Ok((rules, residue))
    }
}

/// Fewer is better, and then later.
type Cost = (u64, Reverse<u128>);

fn cost(units: &Units, weight: impl Fn(&Unit) -> u64) -> Cost {
    (units.keys().map(weight).sum(), Reverse(units.values().map(|&at| u128::from(at)).sum()))
}

/// Differences that have not been tried, of as many captures and symptoms as there is room for.
fn pick(
    residue: &Residue,
    tried: &mut BTreeSet<Unit>,
    is_wanted: impl Fn(&Unit) -> bool,
) -> Vec<(usize, Pick)> {
    let (mut seen, mut statics, mut ranked) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for (capture, changed) in residue
        .iter()
        .enumerate()
        .flat_map(|(capture, all)| all.iter().map(move |one| (capture, one)))
    {
        for onset in &changed.onsets {
            let unit = (capture, changed.owner, onset.case);
            // A static differs alike in every capture that loads it.
            let is_repeat =
                !changed.owner.is_live() && !statics.insert((changed.owner, onset.aspect));
            if let Some(at) =
                onset.at.filter(|_| !is_repeat && !tried.contains(&unit) && is_wanted(&unit))
            {
                let alike: &mut usize = seen
                    .entry((capture, changed.owner.is_live(), onset.aspect, onset.field))
                    .or_default();
                ranked.push((std::mem::replace(alike, *alike + 1), at, unit, changed));
            }
        }
    }
    ranked.sort_by_key(|&(rank, at, unit, _)| (rank, at, unit));
    ranked.truncate(PICKS);
    tried.extend(ranked.iter().map(|one| one.2));
    let pick = |at, one: &Differing| Pick { owner: one.owner, at, hit: one.hit.clone() };
    ranked.into_iter().map(|(_, at, unit, changed)| (unit.0, pick(at, changed))).collect()
}

/// Rule sets tried on a sample.
struct Trial<'a> {
    search: &'a Search<'a>,
    samples: Vec<Sample>,
    prior: Rules,
    under_prior: Units,
    /// Of a difference that the prior does not have.
    weight: u64,
}

impl<'a> Trial<'a> {
    fn new(
        search: &'a Search<'a>,
        picks: &[(usize, Pick)],
        prior: Rules,
        weight: u64,
    ) -> Result<Self> {
        // Statics need every load, and movers every static. Apart, neither pays for both.
        let mut by_capture = BTreeMap::<_, Vec<_>>::new();
        for (capture, pick) in picks {
            by_capture.entry((*capture, pick.owner.is_live())).or_default().push(pick.clone());
        }
        let samples = by_capture
            .par_iter()
            .map(|(&(capture, _), picks)| Sample::of(&search.exhibits[capture], picks));
        let mut trial = Self {
            search,
            samples: samples.collect::<Result<_>>()?,
            prior,
            under_prior: Units::new(),
            weight,
        };
        trial.under_prior = trial.units(prior)?.unwrap_or_default();
        Ok(trial)
    }

    fn units(&self, rules: Rules) -> Result<Option<Units>> {
        let Search { world, options, task, .. } = self.search;
        task.advance(1);
        let residue: Vec<_> = self
            .samples
            .par_iter()
            .map(|one| one.exhibit().differences(world, rules, options))
            .collect::<Result<_>>()?;
        Ok(residue.into_iter().collect::<Option<Residue>>().map(|residue| {
            let mut units = units(&residue);
            // The side goes on where the sample ends.
            units.retain(|unit, at| *at <= self.samples[unit.0].until);
            units
        }))
    }

    fn cost(&self, rules: Rules) -> Result<Cost> {
        let weight =
            |unit: &Unit| if self.under_prior.contains_key(unit) { 1 } else { self.weight };
        Ok(self.units(rules)?.map_or((u64::MAX, Reverse(0)), |units| cost(&units, weight)))
    }

    /// The best that can be reached from `start`, or from a named set.
    fn best(&self, start: Rules, tries_named_sets: bool) -> Result<Rules> {
        let named = Rules::SETS.map(|set| set.1).into_iter().filter(|_| tries_named_sets);
        let starts: Vec<_> = std::iter::once(start).chain(named).collect();
        let costs: Vec<_> =
            starts.par_iter().map(|&rules| self.cost(rules)).collect::<Result<_>>()?;
        let (cost, start) =
            costs.into_iter().zip(starts).min_by_key(|one| one.0).expect("there is a start");
        let (cost, best) = self.descend(cost, start)?;

        // The plainest account wins: few changes to a named set, and few that nothing showed.
        let mut accounts = Vec::new();
        for base in [self.prior].into_iter().chain(nearest_sets(best)) {
            accounts.push(self.towards(best, base, cost)?);
        }
        let shown = self.prior.differences(accounts[0]).count();
        let length = |&rules: &Rules| {
            let unshown = self.prior.differences(rules).count().saturating_sub(shown);
            2 * name(rules).matches('+').count() + unshown.min(MOST_UNSHOWN)
        };
        Ok(accounts.into_iter().min_by_key(length).unwrap_or(best))
    }

    /// Takes each value that helps, the most helpful first, until none does.
    fn descend(&self, mut cost: Cost, mut rules: Rules) -> Result<(Cost, Rules)> {
        while cost.0 > 0 {
            let values = SWITCHES
                .iter()
                .flat_map(|switch| switch.values.iter().map(move |value| (switch, value)));
            let values: Vec<_> =
                values.filter(|(switch, value)| switch.value(&rules) != *value).collect();
            let set = |rules, index: usize| {
                values[index]
                    .0
                    .set(rules, values[index].1.name)
                    .expect("a switch has its own values")
            };
            let costs = (0..values.len())
                .into_par_iter()
                .map(|index| Ok((self.cost(set(rules, index))?, index)));
            let mut helpful: Vec<_> = costs.collect::<Result<_>>()?;
            helpful.retain(|one| one.0 < cost);
            helpful.sort_unstable();
            if helpful.is_empty() {
                break;
            }
            for (_, index) in helpful {
                (cost, rules) = match self.cost(set(rules, index))? {
                    less if less < cost => (less, set(rules, index)),
                    _ => (cost, rules),
                };
            }
        }
        Ok((cost, rules))
    }

    /// Gives each switch the value that it has in `base`, where that costs nothing.
    fn towards(&self, rules: Rules, base: Rules, cost: Cost) -> Result<Rules> {
        let undo = |rules, switch: &Switch| switch.set_as_in(rules, &base);
        let switches: Vec<_> = rules.differences(base).collect();
        let costs: Vec<_> = switches
            .par_iter()
            .map(|switch| self.cost(undo(rules, switch)))
            .collect::<Result<_>>()?;
        let mut needless = switches.into_iter().zip(costs).filter(|one| one.1 <= cost);
        needless.try_fold(rules, |rules, (switch, _)| {
            Ok(if self.cost(undo(rules, switch))? <= cost { undo(rules, switch) } else { rules })
        })
    }
}

fn nearest_sets(rules: Rules) -> impl Iterator<Item = Rules> {
    let mut sets = Rules::SETS.map(|set| set.1);
    sets.sort_by_key(|set| set.differences(rules).count());
    sets.into_iter().take(2)
}
