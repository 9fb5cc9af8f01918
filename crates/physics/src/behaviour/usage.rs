//! Noting which behaviours the physics uses.

use std::cell::RefCell;
use std::ops::{BitOr, BitOrAssign};

use super::Behaviour;
use crate::watch::Watcher;

/// A set of behaviours.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Behaviours([u64; Behaviour::ALL.len().div_ceil(64)]);

impl Behaviours {
    #[inline]
    pub fn contains(&self, behaviour: Behaviour) -> bool {
        self.0[behaviour as usize / 64] >> (behaviour as usize % 64) & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, behaviour: Behaviour) {
        self.0[behaviour as usize / 64] |= 1 << (behaviour as usize % 64);
    }

    /// In the table's order.
    pub fn iter(self) -> impl Iterator<Item = Behaviour> {
        self.0.into_iter().enumerate().flat_map(|(word, bits)| {
            let without_lowest = |bits: &u64| Some(bits & bits.wrapping_sub(1));
            let rest =
                std::iter::successors(Some(bits), without_lowest).take_while(|&bits| bits != 0);
            rest.map(move |bits| Behaviour::ALL[64 * word + bits.trailing_zeros() as usize])
        })
    }
}

impl BitOr for Behaviours {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Behaviours {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl FromIterator<Behaviour> for Behaviours {
    fn from_iter<I: IntoIterator<Item = Behaviour>>(behaviours: I) -> Self {
        let mut set = Self::default();
        behaviours.into_iter().for_each(|behaviour| set.insert(behaviour));
        set
    }
}

/// How a [`Usage`] watches, if not plainly.
#[derive(Debug, Clone, Copy, Default)]
pub struct Watching {
    /// A fault to plant: the physics goes on as if this one's test had always failed.
    pub withheld: Option<Behaviour>,
    pub keeps_tests: bool,
    /// See [`Watcher::lean`].
    pub lean: f32,
}

/// The watcher that notes behaviours.
#[derive(Default)]
pub struct Usage {
    how: Watching,
    used: RefCell<Behaviours>,
    /// Those that have come up and can be withheld.
    guarded: RefCell<Behaviours>,
    /// Each test in order, with its outcome, if they are kept.
    tests: RefCell<Vec<(Behaviour, bool)>>,
}

impl Usage {
    pub fn new(how: Watching) -> Self {
        Self { how, ..Self::default() }
    }

    /// What has been used since the last call.
    pub fn take(&self) -> Behaviours {
        self.used.take()
    }

    /// All that has been used and can be withheld, and the tests that were kept.
    pub fn guarded_and_tests(&self) -> (Behaviours, Vec<(Behaviour, bool)>) {
        (self.guarded.take(), self.tests.take())
    }
}

impl Watcher for Usage {
    const ON: bool = false;
    const BEHAVIOURS: bool = true;

    #[inline]
    fn note(&self, behaviour: Behaviour, is_used: bool) {
        if is_used {
            self.used.borrow_mut().insert(behaviour);
        }
        if self.how.keeps_tests {
            self.tests.borrow_mut().push((behaviour, is_used));
        }
    }

    #[inline]
    fn when(&self, behaviour: Behaviour, is_used: bool) -> bool {
        self.note(behaviour, is_used);
        if is_used {
            self.guarded.borrow_mut().insert(behaviour);
        }
        is_used && self.how.withheld != Some(behaviour)
    }

    #[inline]
    fn lean(&self, number: f32) -> f32 {
        number + self.how.lean
    }
}
