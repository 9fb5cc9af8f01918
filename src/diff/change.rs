//! How one owner differs.

use floodmark_physics::event::Missing;
use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::results::{Cells, Route, Shape, StepKind};

use super::diagnosis::Direction;
use super::{Aspect, Onset, StepChanges, Tolerance};
use crate::observation::Misplacement;
use crate::snapshot::format1::MoveLine;
use crate::snapshot::{EventStamp, Mark};

/// An owner that differs. While it is absent from a side, it has no shapes and no cells there.
#[derive(Debug, Clone, PartialEq)]
pub struct ChangedOwner {
    pub owner: OwnerKey,
    /// Untrusted text.
    pub name: Option<String>,
    pub model: Option<ModelId>,
    /// The first difference of presence.
    pub presence: Option<PresenceChange>,
    /// Every moment at which the shapes differ.
    pub shapes: Vec<ShapesChange>,
    /// The first flood set that differs.
    pub cells: Option<CellsChange>,
    /// The first moment at which it has cells before and none after.
    pub emptied: Option<CellsChange>,
    pub floods_differing: u64,
    /// Ascending: each cell that at some moment lists it only after, and each that does only before.
    pub gained: Cells,
    pub lost: Cells,
    pub moves: Option<MovesChange>,
    pub placements: Option<MovesChange>,
    pub ticks: Option<MovesChange>,
    /// The start of each named case in which it differs.
    pub cases: Vec<Mark>,
    /// It has no shape on either side, and no step of it differs, so no mover can feel the change.
    pub is_harmless: bool,
    /// It has all its baseline's results, in order, but its steps come at other events.
    pub is_renumbered: bool,
    /// What is known to be responsible, such as the names of switches.
    pub causes: Vec<String>,
    /// In order of time.
    pub onsets: Vec<Onset>,
    /// Indices into a diagnosis's groups.
    pub groups: Vec<usize>,
    /// The worst of its changes, if the project has a reference.
    pub direction: Option<Direction>,
}

impl ChangedOwner {
    pub(super) fn unchanged(owner: OwnerKey, model: Option<ModelId>) -> Self {
        Self {
            owner,
            name: None,
            model,
            presence: None,
            shapes: Vec::new(),
            cells: None,
            emptied: None,
            floods_differing: 0,
            gained: Cells::new(),
            lost: Cells::new(),
            moves: None,
            placements: None,
            ticks: None,
            cases: Vec::new(),
            is_harmless: false,
            is_renumbered: false,
            causes: Vec::new(),
            onsets: Vec::new(),
            groups: Vec::new(),
            direction: None,
        }
    }

    pub fn add_cells(&mut self, gained: Vec<CellId>, lost: Vec<CellId>) {
        for (all, more) in [(&mut self.gained, gained), (&mut self.lost, lost)] {
            for cell in more {
                if let Err(index) = all.binary_search(&cell) {
                    all.insert(index, cell);
                }
            }
        }
    }

    /// The first onset of each case in which it differs.
    pub fn first_onsets(&self) -> impl Iterator<Item = &Onset> {
        self.onsets.chunk_by(|one, other| one.case == other.case).map(|onsets| &onsets[0])
    }

    /// Its changes of placements, moves and ticks, the earliest first.
    pub fn steps(&self) -> impl Iterator<Item = &MovesChange> {
        let mut kinds = [&self.placements, &self.moves, &self.ticks];
        kinds.sort_by_key(|change| change.as_ref().map(|one| (one.when().at, one.when().count)));
        kinds.into_iter().flatten()
    }

    pub(super) fn steps_mut(&mut self, kind: StepKind) -> &mut Option<MovesChange> {
        match kind {
            StepKind::Placement => &mut self.placements,
            StepKind::Move => &mut self.moves,
            StepKind::Tick => &mut self.ticks,
        }
    }

    /// The name of the case that one of its differences lies in.
    pub fn case(&self, when: EventStamp) -> Option<&str> {
        let begun = self.cases.partition_point(|mark| Some(mark.at) <= when.at);
        Some(&self.cases[..begun].last()?.name)
    }

    /// It could be met in some cell before, and in none after.
    pub fn lost_all_cells(&self) -> bool {
        self.emptied.is_some() && !self.is_harmless
    }

    /// The event at which it first differs in any way.
    pub fn first_at(&self) -> Option<u64> {
        self.listing_at().into_iter().chain(self.steps_at()).min()
    }

    /// The event at which its presence, shapes or cells first differ.
    pub fn listing_at(&self) -> Option<u64> {
        let moments = [
            self.presence.map(|change| change.when),
            self.shapes.first().map(|change| change.when),
            self.cells.as_ref().map(|change| change.when),
        ];
        moments.into_iter().filter_map(|when| when?.at).min()
    }

    /// The event at which its steps first differ.
    pub fn steps_at(&self) -> Option<u64> {
        self.steps().find_map(|change| change.when().at)
    }

    /// The objects that either side hit in its first differing step of each kind.
    pub fn first_hits(&self) -> Vec<ObjectId> {
        let steps = self.steps().filter_map(|change| match change {
            MovesChange::Steps(steps) => Some(&steps.first),
            MovesChange::Lines { .. } => None,
        });
        let results = steps.flat_map(|step| step.before.iter().chain(&step.after));
        results.flat_map(|result| result.hit.iter().copied()).collect()
    }

    /// It is known to have lost a cell that its collision geometry still reaches.
    pub fn lost_a_reached_cell(&self) -> bool {
        let mut changes = self.cells.iter().chain(&self.emptied);
        changes.any(|change| change.still_reached.as_ref().is_some_and(|cells| !cells.is_empty()))
    }

    pub fn aspects(&self) -> Vec<Aspect> {
        Aspect::ALL.into_iter().filter(|&aspect| self.differs_in(aspect)).collect()
    }

    pub(super) fn differs_in(&self, aspect: Aspect) -> bool {
        match aspect {
            Aspect::Presence => self.presence.is_some(),
            Aspect::Shapes => !self.shapes.is_empty(),
            Aspect::Cells => self.cells.is_some(),
            Aspect::Moves => self.moves.is_some(),
            Aspect::Placements => self.placements.is_some(),
            Aspect::Ticks => self.ticks.is_some(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PresenceChange {
    pub when: EventStamp,
    pub before: Presence,
    pub after: Presence,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Presence {
    pub present: bool,
    /// What its event at that moment named and the world lacks.
    pub missing: Option<Missing>,
    pub misplaced: Option<Misplacement>,
}

impl Presence {
    pub(super) fn is_like(self, other: Self, tolerance: Tolerance) -> bool {
        let same_place = match self.misplaced.zip(other.misplaced) {
            Some((own, other)) => tolerance.same_misplacement(own, other),
            None => self.misplaced == other.misplaced,
        };
        (self.present, self.missing) == (other.present, other.missing) && same_place
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ShapesChange {
    pub when: EventStamp,
    /// Before and after; `None` while it is absent.
    pub models: [Option<ModelId>; 2],
    pub before: Vec<Shape>,
    pub after: Vec<Shape>,
    /// The first field that differs between two shapes at the same place in the lists.
    pub field: Option<&'static str>,
    /// The shapes are outlines from a log, whose sizes and places mean nothing.
    pub kinds_only: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CellsChange {
    pub when: EventStamp,
    pub before: Cells,
    pub after: Cells,
    /// Before and after, where known.
    pub routes: [Option<Route>; 2],
    /// Those of the lost cells that its collision geometry still reaches, where that was worked out.
    pub still_reached: Option<Vec<CellId>>,
    /// The cells that came or went by less than a millimetre, where that was worked out.
    pub possibly_rounding: Vec<CellId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CellsClass {
    Emptied,
    Shifted,
    Subset,
    Superset,
}

impl CellsClass {
    pub fn name(self) -> &'static str {
        match self {
            Self::Emptied => "emptied",
            Self::Shifted => "shifted",
            Self::Subset => "subset",
            Self::Superset => "superset",
        }
    }
}

impl CellsChange {
    pub fn removed(&self) -> Vec<CellId> {
        without(&self.before, &self.after).collect()
    }

    pub fn added(&self) -> Vec<CellId> {
        without(&self.after, &self.before).collect()
    }

    pub fn class(&self) -> CellsClass {
        if self.after.is_empty() {
            CellsClass::Emptied
        } else if without(&self.after, &self.before).next().is_none() {
            CellsClass::Subset
        } else if without(&self.before, &self.after).next().is_none() {
            CellsClass::Superset
        } else {
            CellsClass::Shifted
        }
    }
}

fn without(cells: &[CellId], others: &[CellId]) -> impl Iterator<Item = CellId> {
    cells.iter().copied().filter(|cell| others.binary_search(cell).is_err())
}

#[derive(Debug, Clone, PartialEq)]
pub enum MovesChange {
    Steps(Box<StepChanges>),
    /// One side is a snapshot of format 1: the first of its lines that differs.
    Lines {
        before: Option<Box<MoveLine>>,
        after: Option<Box<MoveLine>>,
    },
}

impl MovesChange {
    /// The first step that differs, or with a digest, the first that may.
    pub fn when(&self) -> EventStamp {
        match self {
            Self::Steps(steps) => steps.first.when,
            Self::Lines { before, after } => {
                after.as_ref().or(before.as_ref()).map(|line| line.when).unwrap_or_default()
            }
        }
    }
}
