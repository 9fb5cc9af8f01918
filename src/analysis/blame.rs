//! Sorting differences into groups, each blamed on a behaviour that its events use and agreeing
//! events seldom do.

use floodmark_physics::behaviour::{Behaviour, Behaviours};
use floodmark_physics::id::OwnerKey;

use crate::diff::{Aspect, ChangedOwner, Onset};

/// How many behaviours a group names.
const MOST_SUSPECTS: usize = 3;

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

    /// Whether one fault could well give both. The resolver serves every kind of step.
    pub fn is_akin_to(self, other: Self) -> bool {
        let is_step = |aspect| matches!(aspect, Aspect::Moves | Aspect::Placements | Aspect::Ticks);
        self.is_of_static == other.is_of_static
            && (self.aspect == other.aspect || (is_step(self.aspect) && is_step(other.aspect)))
    }
}

/// How many events have used each behaviour.
#[derive(Clone)]
pub struct Uses(Vec<u64>);

impl Default for Uses {
    fn default() -> Self {
        Self(vec![0; Behaviour::ALL.len()])
    }
}

impl Uses {
    pub fn of(&self, behaviour: Behaviour) -> u64 {
        self.0[behaviour as usize]
    }
}

impl std::ops::AddAssign<&Self> for Uses {
    fn add_assign(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own += other);
    }
}

impl Extend<Behaviours> for Uses {
    fn extend<I: IntoIterator<Item = Behaviours>>(&mut self, events: I) {
        events
            .into_iter()
            .flat_map(Behaviours::iter)
            .for_each(|behaviour| self.0[behaviour as usize] += 1);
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
        let is_akin = |index: &usize| differences[*index].0.is_akin_to(differences[first].0);
        let akin: Vec<_> = left.iter().copied().filter(is_akin).collect();
        let used = |members: &[usize]| {
            members.iter().map(|&index| differences[index].1).collect::<Vec<_>>()
        };
        let chief = rank(used(&akin), agreeing).first().copied();
        let uses_chief =
            |index: &usize| chief.is_none_or(|chief| differences[*index].1.contains(chief));
        let members: Vec<_> = akin.into_iter().filter(uses_chief).collect();
        let others =
            rank(used(&members), agreeing).into_iter().filter(|&other| Some(other) != chief);
        left.retain(|index| members.binary_search(index).is_err());
        groups.push(Group {
            suspects: chief.into_iter().chain(others).take(MOST_SUSPECTS).collect(),
            members,
        });
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    groups
}

/// The behaviours of some differing events, by the square of Ochiai's coefficient: the share of
/// those events that use one, times the share of its uses that differ.
fn rank(differing: Vec<Behaviours>, agreeing: &Uses) -> Vec<Behaviour> {
    let mut uses = Uses::default();
    uses.extend(differing);
    let score = |&behaviour: &Behaviour| {
        let count = uses.of(behaviour) as f64;
        count * count / (count + agreeing.of(behaviour) as f64)
    };
    let mut ranked: Vec<_> =
        Behaviour::ALL.iter().copied().filter(|&one| uses.of(one) > 0).collect();
    ranked.sort_by(|one, other| score(other).total_cmp(&score(one)));
    ranked
}
