//! The terms that tell a fix from its revert: which way cells and walks change, and what is covered.

use std::fmt;
use std::marker::PhantomData;

use anyhow::{Result, ensure};
use floodmark_physics::id::CellId;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Unexpected};

use super::{Change, Fault};
use crate::diff::{ChangedOwner, ComparedOwner, Coverage, Shortfall, describe};
use crate::support::text::listed;

/// In metres. A walk that ends within this of its target has arrived, and one whose shortfall
/// changes by no more than this ends as it did.
const MARGIN: f32 = 0.1;
const MOST_CELLS: usize = 6;

/// Which cells or walks must change in some way.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Which<T> {
    /// `"some"`
    AtLeastOne,
    /// `"none"`
    NotOne,
    /// At least these.
    These(Vec<T>),
}

impl<T> Which<T> {
    pub(super) fn demands_a_change(&self) -> bool {
        !matches!(self, Self::NotOne)
    }

    pub(super) fn named(&self) -> &[T] {
        match self {
            Self::These(named) => named,
            _ => &[],
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Which<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Visitor<T> {
            type Value = Which<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("\"some\", \"none\", or a list that is not empty")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Which<T>, E> {
                match text {
                    "some" => Ok(Which::AtLeastOne),
                    "none" => Ok(Which::NotOne),
                    _ => Err(E::invalid_value(Unexpected::Str(text), &self)),
                }
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Which<T>, A::Error> {
                match Vec::deserialize(de::value::SeqAccessDeserializer::new(items))? {
                    named if named.is_empty() => Err(de::Error::invalid_length(0, &self)),
                    named => Ok(Which::These(named)),
                }
            }
        }

        deserializer.deserialize_any(Visitor(PhantomData))
    }
}

fn cell_list(cells: &[CellId]) -> String {
    listed(&cells.iter().map(CellId::to_string).collect::<Vec<_>>(), MOST_CELLS)
}

pub(super) fn cell_faults(clause: &Change, changed: Option<&ChangedOwner>) -> Vec<Fault> {
    let (gained, lost) = changed.map(|one| (&one.gained[..], &one.lost[..])).unwrap_or_default();
    let fault =
        |term, which: &Option<Which<CellId>>, cells: &[CellId], [does, did]: [&str; 2]| match which
            .as_ref()?
        {
            Which::AtLeastOne => {
                cells.is_empty().then(|| Fault::new(term, format!("it {did} no cell")))
            }
            Which::NotOne => (!cells.is_empty())
                .then(|| Fault::new(term, format!("it {did} a cell")).with(cell_list(cells))),
            Which::These(wanted) => {
                let lacking = Vec::from_iter(wanted.iter().copied().filter(|c| !cells.contains(c)));
                let message = format!("it did not {does} {}", cell_list(&lacking));
                (!lacking.is_empty()).then(|| Fault::new(term, message))
            }
        };
    let faults = [
        fault("cells-gained", &clause.cells_gained, gained, ["gain", "gained"]),
        fault("cells-lost", &clause.cells_lost, lost, ["lose", "lost"]),
    ];
    faults.into_iter().flatten().collect()
}

pub(super) fn coverage_fault(coverage: &Coverage) -> Option<Fault> {
    let Coverage::Uncovered { at, cells } = coverage else { return None };
    let message = "its collision geometry is in a cell that does not list it";
    let when = at.map(|at| format!(" at event {at}")).unwrap_or_default();
    Some(Fault::new("covered", message).with(cell_list(cells) + &when))
}

/// What a walk has come to do.
#[derive(Clone, Copy)]
pub(super) enum WalkChange {
    Blocked,
    Passes,
}

impl WalkChange {
    pub fn term(self) -> &'static str {
        match self {
            Self::Blocked => "now-blocked",
            Self::Passes => "now-passes",
        }
    }

    /// The walk ends farther from its target than it did, or for `Passes`, nearer.
    fn has_shifted(self, [before, after]: [f32; 2]) -> bool {
        match self {
            Self::Blocked => after - before > MARGIN,
            Self::Passes => before - after > MARGIN,
        }
    }

    fn has_come_about(self, metres @ [_, after]: [f32; 2]) -> bool {
        self.has_shifted(metres) && (matches!(self, Self::Blocked) || after <= MARGIN)
    }

    /// # Errors
    /// If the two sides cannot be compared on a walk that the term is about.
    pub fn faults(self, which: &Which<String>, mover: &ComparedOwner) -> Result<Vec<Fault>> {
        let (term, mut walks) = (self.term(), Vec::new());
        for walk in &mover.walks {
            let Some(Shortfall { case, metres }) = &walk.shortfall else { continue };
            if which.named().is_empty() || which.named().contains(case) {
                ensure!(
                    walk.is_whole,
                    "`{term}` cannot be judged for {} in {}: a side lacks some of its moves, or it \
                     meets an object that only one side ticks",
                    mover.owner,
                    describe::case(case)
                );
                walks.push((describe::case_name(case), *metres, walk.has_moved == [true; 2]));
            }
        }
        let fault = |message: &str, name: &str, [before, after]: [f32; 2]| {
            Fault::new(term, message).with(format!(
                "{name} ended {before:.2} m short of its target, and now {after:.2} m"
            ))
        };
        let [none, not_this, forbidden] = match self {
            Self::Blocked => [
                "no walk is newly blocked",
                "a walk is not newly blocked",
                "a walk is newly blocked",
            ],
            Self::Passes => {
                ["no walk newly passes", "a walk does not newly pass", "a walk gets farther"]
            }
        };
        if *which == Which::AtLeastOne {
            let holds =
                walks.iter().any(|&(_, metres, moved)| moved && self.has_come_about(metres));
            return Ok(Vec::from_iter((!holds).then(|| Fault::new(term, none))));
        }
        let faults = walks.into_iter().filter_map(|(name, metres, has_moved)| match which {
            Which::NotOne => self.has_shifted(metres).then(|| fault(forbidden, &name, metres)),
            _ if !has_moved => {
                let message = "every move of a walk failed on one side, which is no evidence";
                Some(Fault::new(term, message).with(name))
            }
            _ => (!self.has_come_about(metres)).then(|| fault(not_this, &name, metres)),
        });
        Ok(faults.collect())
    }
}
