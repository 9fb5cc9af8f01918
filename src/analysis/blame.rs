//! Sorting differences into groups, each blamed on a behaviour that its events use and agreeing
//! events seldom do.

use std::collections::BTreeMap;

use floodmark_physics::behaviour::{Behaviour, Behaviours};
use floodmark_physics::id::OwnerKey;

use crate::diff::{Aspect, ChangedOwner, Onset};

/// How many behaviours a group names.
const MOST_SUSPECTS: usize = 3;
/// A behaviour is far surer than another if so many times the share of its uses differ, and at least
/// so many of them.
const SURER: f64 = 3.0;
const LEAST_IF_SURER: u64 = 3;

/// How an owner first differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Symptom {
    pub aspect: Aspect,
    /// The first field that differs, or the class of a change of cells.
    pub field: Option<&'static str>,
    pub is_of_static: bool,
}

impl Symptom {
    pub fn at(owner: OwnerKey, onset: &Onset) -> Self {
        Self { aspect: onset.aspect, field: onset.field, is_of_static: !owner.is_live() }
    }

    /// That of an owner's first difference.
    pub fn of(changed: &ChangedOwner) -> Self {
        Self::at(changed.owner, &changed.onsets[0])
    }

    /// Whether one fault could well give both. The resolver serves every kind of step, but has no
    /// part in a velocity or a state that differs by itself.
    pub fn is_akin_to(self, other: Self) -> bool {
        let family = |Self { aspect, field, is_of_static }| match aspect {
            Aspect::Ticks if matches!(field, Some("velocity" | "state")) => (aspect, is_of_static),
            Aspect::Ticks | Aspect::Placements => (Aspect::Moves, is_of_static),
            _ => (aspect, is_of_static),
        };
        family(self) == family(other)
    }
}

/// How many events have used each behaviour.
#[derive(Clone)]
pub struct Uses {
    counts: Vec<u64>,
    events: u64,
}

impl Default for Uses {
    fn default() -> Self {
        Self { counts: vec![0; Behaviour::ALL.len()], events: 0 }
    }
}

impl Uses {
    pub fn of(&self, behaviour: Behaviour) -> u64 {
        self.counts[behaviour as usize]
    }
}

impl std::ops::AddAssign<&Self> for Uses {
    fn add_assign(&mut self, other: &Self) {
        self.counts.iter_mut().zip(&other.counts).for_each(|(own, other)| *own += other);
        self.events += other.events;
    }
}

impl Extend<Behaviours> for Uses {
    fn extend<I: IntoIterator<Item = Behaviours>>(&mut self, events: I) {
        for used in events {
            self.events += 1;
            used.iter().for_each(|behaviour| self.counts[behaviour as usize] += 1);
        }
    }
}

pub struct Group {
    /// The most to blame first. Every member uses that one.
    pub suspects: Vec<Behaviour>,
    /// Indices of the differences.
    pub members: Vec<usize>,
}

/// `differences` has the symptom and the behaviours of each event at which a case first differs.
/// The largest group comes first.
pub fn group(differences: &[(Symptom, Behaviours)], agreeing: &Uses) -> Vec<Group> {
    let (mut left, mut groups) = ((0..differences.len()).collect::<Vec<_>>(), Vec::new());
    while let Some(&first) = left.first() {
        let akin;
        (akin, left) = left.iter().partition::<Vec<_>, _>(|&&index| {
            differences[index].0.is_akin_to(differences[first].0)
        });
        let used = |members: &[usize]| {
            members.iter().map(|&index| differences[index].1).collect::<Vec<_>>()
        };
        let chiefs = chiefs(used(&akin), agreeing);
        let mut by_chief = BTreeMap::<_, Vec<_>>::new();
        for index in akin {
            let chief = chiefs.iter().copied().find(|&chief| differences[index].1.contains(chief));
            by_chief.entry(chief).or_default().push(index);
        }
        for (chief, members) in by_chief {
            let ranked = Contrast::new(&used(&members), agreeing).ranked();
            let others = ranked.into_iter().filter(|&other| Some(other) != chief);
            groups.push(Group {
                suspects: chief.into_iter().chain(others).take(MOST_SUSPECTS).collect(),
                members,
            });
        }
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    groups
}

/// Few behaviours, of which each differing event uses one. The likeliest to differ comes first.
fn chiefs(mut differing: Vec<Behaviours>, agreeing: &Uses) -> Vec<Behaviour> {
    let (whole, mut chiefs) = (Contrast::new(&differing, agreeing), Vec::new());
    while let Some(chief) = Contrast::new(&differing, agreeing).chief() {
        differing.retain(|used| !used.contains(chief));
        chiefs.push(chief);
    }
    chiefs.sort_by(|&one, &other| whole.share(other).total_cmp(&whole.share(one)));
    chiefs
}

/// Some differing events beside the agreeing ones.
struct Contrast<'a> {
    differing: Uses,
    agreeing: &'a Uses,
}

impl<'a> Contrast<'a> {
    fn new(events: &[Behaviours], agreeing: &'a Uses) -> Self {
        let mut differing = Uses::default();
        differing.extend(events.iter().copied());
        Self { differing, agreeing }
    }

    /// Of a behaviour's uses, the share that differ.
    fn share(&self, behaviour: Behaviour) -> f64 {
        let differing = self.differing.of(behaviour) as f64;
        differing / (differing + self.agreeing.of(behaviour) as f64)
    }

    /// The log-likelihood that it adds to know whether an event uses a behaviour. It is negative for
    /// one that differing events use less than others.
    fn evidence(&self, behaviour: Behaviour) -> f64 {
        let likelihood = |differing: u64, agreeing: u64| {
            let term = |count: u64| {
                if count == 0 {
                    0.0
                } else {
                    count as f64 * libm::log(count as f64 / (differing + agreeing) as f64)
                }
            };
            term(differing) + term(agreeing)
        };
        let (with, all) = (
            [&self.differing, self.agreeing].map(|uses| uses.of(behaviour)),
            [self.differing.events, self.agreeing.events],
        );
        let gain = likelihood(with[0], with[1]) + likelihood(all[0] - with[0], all[1] - with[1])
            - likelihood(all[0], all[1]);
        if with[0] * all[1] >= with[1] * all[0] { gain } else { -gain }
    }

    /// Those that the differing events use, the most telling first.
    fn ranked(&self) -> Vec<Behaviour> {
        let used = Behaviour::ALL.iter().copied().filter(|&one| self.differing.of(one) > 0);
        let mut ranked: Vec<_> =
            used.map(|one| (self.evidence(one), self.differing.of(one), one)).collect();
        ranked.sort_by(|one, other| other.0.total_cmp(&one.0).then(other.1.cmp(&one.1)));
        ranked.into_iter().map(|one| one.2).collect()
    }

    /// A common behaviour tells much when several faults share it, so a far surer one goes before it.
    fn chief(&self) -> Option<Behaviour> {
        let ranked = self.ranked();
        let best = *ranked.first()?;
        let least_share = (SURER * self.share(best)).max(0.5);
        let is_surer = |&one: &Behaviour| {
            self.differing.of(one) >= LEAST_IF_SURER && self.share(one) > least_share
        };
        Some(ranked.into_iter().find(is_surer).unwrap_or(best))
    }
}
