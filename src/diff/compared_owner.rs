//! Every owner that a diff compared, changed or not, with what it was made of.

use std::collections::BTreeSet;

use floodmark_physics::id::OwnerKey;

use crate::observation::Inventory;
use crate::snapshot::{ChangeKind, History, SetupWithSwaps};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ComparedOwner {
    pub owner: OwnerKey,
    /// Each that it had at any time, on either side. Only events tell of swapped parts.
    pub setups: Vec<SetupWithSwaps>,
}

impl ComparedOwner {
    pub(super) fn new(owner: OwnerKey, sides: [&History; 2]) -> Self {
        let mut setups: BTreeSet<_> = sides.iter().flat_map(|side| &side.setups).cloned().collect();
        let changes = sides.iter().flat_map(|side| &side.changes);
        let observed = changes.filter_map(|change| match change.kind {
            ChangeKind::Shapes(Inventory { model, .. }) => Some(model),
            _ => None,
        });
        for model in observed.chain(sides.iter().filter_map(|side| side.model)) {
            if !setups.iter().any(|setup| setup.model == model) {
                setups.insert(SetupWithSwaps { model, parts: Vec::new() });
            }
        }
        Self { owner, setups: setups.into_iter().collect() }
    }
}
