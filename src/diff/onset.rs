//! Where an owner begins to differ. Within a case, what comes later follows from that.

use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::CellId;
use floodmark_physics::results::Moved;

use super::{Aspect, CellsChange, StepChange, Tolerance};

/// The first difference of one aspect in one case.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Onset {
    /// As a timeline numbers it, if the event is known.
    pub case: Option<usize>,
    pub at: Option<u64>,
    pub aspect: Aspect,
    /// The first field that differs, or the class of a change of cells.
    pub field: Option<&'static str>,
    /// From the end of a step before to its end after.
    pub offset: Option<Vec3>,
    /// The cells that came or went all lie in other landblocks than those that stayed.
    pub is_across_seam: bool,
}

impl Onset {
    pub(super) fn new(aspect: Aspect, at: Option<u64>, field: Option<&'static str>) -> Self {
        Self { case: None, at, aspect, field, offset: None, is_across_seam: false }
    }

    pub(super) fn of_cells(change: &CellsChange) -> Self {
        let stayed: Vec<_> =
            change.before.iter().filter(|cell| change.after.contains(cell)).collect();
        let is_abroad =
            |cell: &CellId| stayed.iter().all(|own| own.landblock() != cell.landblock());
        Self {
            is_across_seam: !stayed.is_empty()
                && [change.removed(), change.added()].concat().iter().all(is_abroad),
            ..Self::new(Aspect::Cells, change.when.at, Some(change.class().name()))
        }
    }

    pub(super) fn of_step(change: &StepChange) -> Self {
        let field = if is_led_by_velocity(change) { "velocity" } else { change.field };
        Self {
            offset: change.offset(),
            ..Self::new(change.kind.into(), change.when.at, Some(field))
        }
    }

    /// By event. At one event, the aspect that the others follow from comes first.
    pub(super) fn order(&self) -> impl Ord + use<> {
        let rank = match self.aspect {
            Aspect::Presence => 0,
            Aspect::Shapes => 1,
            Aspect::Placements | Aspect::Moves | Aspect::Ticks => 2,
            Aspect::Cells => 3,
        };
        (self.at.unwrap_or(u64::MAX), rank)
    }
}

/// A tick's velocity is worked out before its step. If the step met the same things on both sides,
/// another end follows from another velocity.
fn is_led_by_velocity(change: &StepChange) -> bool {
    let (Some(before), Some(after)) = (&change.before, &change.after) else { return false };
    let in_place = Moved { place: before.place, rotation: before.rotation, ..(**after).clone() };
    let difference = |after: &Moved| Tolerance::MILLIMETRE.step_difference(before, after);
    difference(&in_place) == Some("velocity")
        && difference(&Moved { velocity: before.velocity, ..in_place }).is_none()
}
