//! Every owner that a diff compared, changed or not, with what it was made of.

use floodmark_physics::id::{CellId, OwnerKey};

use super::Walk;
use crate::observation::Inventory;
use crate::snapshot::{ChangeKind, History, SetupWithSwaps};

#[derive(Debug, Clone, PartialEq)]
pub struct ComparedOwner {
    pub owner: OwnerKey,
    /// Each that it had at any time, on either side. Only events tell of swapped parts.
    pub setups: Vec<SetupWithSwaps>,
    pub walks: Vec<Walk>,
    /// On the side after, where that was worked out.
    pub coverage: Option<Coverage>,
}

/// Whether the cells that an owner's collision geometry is in list it. The worst comes last.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    /// It was never in the world with a shape.
    NoGeometry,
    Covered,
    /// The first event after which some do not, if it is a capture's.
    Uncovered {
        at: Option<u64>,
        cells: Vec<CellId>,
    },
}

impl ComparedOwner {
    pub(super) fn new(owner: OwnerKey, sides: [&History; 2], walks: Vec<Walk>) -> Self {
        let mut setups: Vec<_> = sides.iter().flat_map(|side| &side.setups).cloned().collect();
        let changes = sides.iter().flat_map(|side| &side.changes);
        let observed = changes.filter_map(|change| match change.kind {
            ChangeKind::Shapes(Inventory { model, .. }) => Some(model),
            _ => None,
        });
        for model in observed.chain(sides.iter().filter_map(|side| side.model)) {
            if !setups.iter().any(|setup| setup.model == model) {
                setups.push(SetupWithSwaps { model, parts: Vec::new() });
            }
        }
        setups.sort_unstable();
        setups.dedup();
        setups.shrink_to_fit();
        Self { owner, setups, walks, coverage: None }
    }
}
