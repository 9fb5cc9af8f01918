//! `--only` and `--ignore`: which owners and aspects are compared.

use std::str::FromStr;

use super::Aspect;
use crate::id::{LandblockId, ModelId, ObjectId, OwnerKey, StaticKey};
use crate::observation::Reports;
use crate::snapshot::{History, What};

#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// An owner must match one of those that name owners, and an aspect one of those that name
    /// aspects. Where none does, all match.
    pub only: Vec<Selector>,
    pub ignore: Vec<Selector>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Selector {
    Aspect(Aspect),
    /// `live` or `static`
    Kind(Reports),
    Owner(OwnerKey),
    Model(ModelId),
    Landblock(LandblockId),
}

impl FromStr for Selector {
    type Err = String;

    /// An id's form tells what it is; `owner:`, `setup:` or `landblock:` before it overrules that.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let selector = match text.split_once([':', '=']) {
            Some(("owner", id)) => id.parse().ok().map(Self::Owner),
            Some(("setup" | "model", id)) => id.parse().ok().map(Self::Model),
            Some(("landblock", id)) => id.parse().ok().map(Self::Landblock),
            Some(("aspect", name)) => Self::aspect(name),
            Some(_) => None,
            None => Self::aspect(&text)
                .or_else(|| Reports::OWNERS.named(&text).map(Self::Kind))
                .or_else(|| Self::by_form(&text)),
        };
        selector.ok_or_else(|| {
            "give an owner (0x7A9B4010, 0xA9B4FFFE#3), a Setup (0x020019FF), a landblock (0xA9B4), \
             live, static, presence, shapes, cells or moves"
                .to_owned()
        })
    }
}

impl Selector {
    fn aspect(name: &str) -> Option<Self> {
        Aspect::ALL.into_iter().find(|aspect| aspect.name() == name).map(Self::Aspect)
    }

    fn by_form(text: &str) -> Option<Self> {
        let Ok(model) = text.parse::<ModelId>() else {
            return text.parse().ok().map(Self::Owner);
        };
        let is_short = text.starts_with("0x") && text.len() <= "0xA9B4".len();
        if is_short || model.0 & 0xFFFF == 0xFFFF {
            text.parse().ok().map(Self::Landblock)
        } else if model.is_setup() || model.is_gfx_obj() {
            Some(Self::Model(model))
        } else {
            text.parse().ok().map(Self::Owner)
        }
    }

    fn names_aspect(&self) -> bool {
        matches!(self, Self::Aspect(_))
    }
}

impl Filter {
    /// The same filter for aspects, and none for owners.
    #[must_use]
    pub fn of_aspects(&self) -> Self {
        let aspects = |selectors: &[Selector]| {
            selectors.iter().copied().filter(|one| matches!(one, Selector::Aspect(_))).collect()
        };
        Self { only: aspects(&self.only), ignore: aspects(&self.ignore) }
    }

    pub fn is_empty(&self) -> bool {
        self.only.is_empty() && self.ignore.is_empty()
    }

    pub(super) fn ignores_aspect(&self, aspect: Aspect) -> bool {
        self.ignore.contains(&Selector::Aspect(aspect))
    }

    pub(super) fn selects_aspect(&self, aspect: Aspect) -> bool {
        let any = !self.only.iter().any(Selector::names_aspect);
        (any || self.only.contains(&Selector::Aspect(aspect))) && !self.ignores_aspect(aspect)
    }

    /// An owner is taken if it was ever in a landblock or of a Setup that is wanted, but ignored
    /// only if it was never in or of another: otherwise passing through would hide its drift.
    pub(super) fn selects_owner(&self, owner: OwnerKey, sides: [&History; 2]) -> bool {
        let changes = || sides.iter().flat_map(|side| &side.changes).map(|change| &change.what);
        let models = || {
            let of_shapes = changes().filter_map(|what| match what {
                What::Shapes { model, .. } => Some(*model),
                _ => None,
            });
            of_shapes.chain(sides.iter().filter_map(|side| side.model)).map(Selector::Model)
        };
        let landblocks = || {
            let cells = changes().filter(|_| owner.is_live()).flat_map(|what| match what {
                What::Cells { cells, .. } => &cells[..],
                _ => &[],
            });
            let steps = sides.iter().flat_map(|side| &side.moves).map(|line| &line.place.cell);
            let visited = cells.chain(steps).map(|cell| cell.landblock());
            let placed = sides.iter().flat_map(|side| &side.landblocks).copied();
            owner.landblock().into_iter().chain(visited).chain(placed).map(Selector::Landblock)
        };
        let kind = if owner.is_live() { Reports::LIVE } else { Reports::STATIC };
        // A printed id is spelled like a live object's.
        let typed = match owner {
            OwnerKey::Static(_, StaticKey::Printed(id)) => ObjectId(id).into(),
            _ => owner,
        };
        let itself = [Selector::Owner(typed), Selector::Kind(kind)];

        let is_landblock = |selector: &Selector| matches!(selector, Selector::Landblock(_));
        let could_be_there = self.only.iter().any(is_landblock) && landblocks().next().is_none();
        let wanted = self.only.iter().all(Selector::names_aspect)
            || could_be_there
            || (itself.into_iter().chain(models()).chain(landblocks()))
                .any(|selector| self.only.contains(&selector));
        wanted
            && !itself.iter().any(|selector| self.ignore.contains(selector))
            && !self.ignores_all(models())
            && !self.ignores_all(landblocks())
    }

    fn ignores_all(&self, selectors: impl Iterator<Item = Selector>) -> bool {
        let mut selectors = selectors.peekable();
        selectors.peek().is_some() && selectors.all(|selector| self.ignore.contains(&selector))
    }
}
