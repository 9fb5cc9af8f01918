//! Every owner that a diff compared, changed or not, with what it was made of.

use std::collections::BTreeSet;

use floodmark_physics::id::OwnerKey;

use crate::observation::Inventory;
use crate::snapshot::{History, Outfit, What};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub owner: OwnerKey,
    /// Each that it had at any time, on either side. Only events tell of swapped parts.
    pub outfits: Vec<Outfit>,
}

impl Member {
    pub(super) fn new(owner: OwnerKey, sides: [&History; 2]) -> Self {
        let mut outfits: BTreeSet<_> =
            sides.iter().flat_map(|side| &side.outfits).cloned().collect();
        let changes = sides.iter().flat_map(|side| &side.changes);
        let observed = changes.filter_map(|change| match change.what {
            What::Shapes(Inventory { model, .. }) => Some(model),
            _ => None,
        });
        for model in observed.chain(sides.iter().filter_map(|side| side.model)) {
            if !outfits.iter().any(|outfit| outfit.model == model) {
                outfits.insert(Outfit { model, parts: Vec::new() });
            }
        }
        Self { owner, outfits: outfits.into_iter().collect() }
    }
}
