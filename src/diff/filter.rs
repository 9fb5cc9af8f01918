//! `--only` and `--ignore`: which owners and aspects are compared.

use std::fmt;
use std::mem::discriminant;
use std::str::FromStr;

use floodmark_physics::id::{LandblockId, ModelId, ObjectId, OwnerKey, StaticKey};

use super::Aspect;
use crate::observation::{FloodSet, Inventory, Reports};
use crate::snapshot::{ChangeKind, History};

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
             live, static, presence, shapes, cells, moves, placements or ticks"
                .to_owned()
        })
    }
}

impl fmt::Display for Selector {
    /// As it must be typed, which is with its kind where the id's form would mislead.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (kind, text) = match *self {
            Self::Aspect(aspect) => return f.write_str(aspect.name()),
            Self::Kind(kind) => return f.write_str(&kind.names().concat()),
            Self::Owner(owner) => ("owner", as_typed(owner).to_string()),
            Self::Model(model) => ("setup", model.to_string()),
            Self::Landblock(landblock) => ("landblock", landblock.to_string()),
        };
        let is_plain = text.parse().is_ok_and(|read| discriminant(self) == discriminant(&read));
        if is_plain { f.write_str(&text) } else { write!(f, "{kind}:{text}") }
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

    fn names_kind(&self) -> bool {
        matches!(self, Self::Kind(_))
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

    /// Its items that matched nothing, apart from words in `--ignore`, which cannot be slips.
    pub fn unmatched(&self, is_matched: impl Fn(&Selector) -> bool) -> Vec<Selector> {
        let ids = self.ignore.iter().filter(|one| !one.names_aspect() && !one.names_kind());
        self.only.iter().chain(ids).filter(|one| !is_matched(one)).copied().collect()
    }

    /// What it leaves out altogether.
    pub(super) fn leaves_out(&self) -> Reports {
        let aspects = Aspect::ALL.into_iter().filter(|&one| one != Aspect::Presence);
        let aspects = aspects.filter(|&one| !self.selects_aspect(one)).map(Aspect::reports);
        let owners = || self.only.iter().filter(|one| !one.names_aspect());
        let kinds = Reports::OWNERS.iter().filter(|&kind| {
            let is_other = |one: &Selector| one.names_kind() && *one != Selector::Kind(kind);
            self.ignore.contains(&Selector::Kind(kind))
                || (owners().next().is_some() && owners().all(is_other))
        });
        aspects.chain(kinds).collect()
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
        let is_landblock = |selector: &Selector| matches!(selector, Selector::Landblock(_));
        let could_be_there =
            self.only.iter().any(is_landblock) && landblocks(owner, sides).next().is_none();
        let wanted = self.only.iter().all(Selector::names_aspect)
            || could_be_there
            || selectors(owner, sides).any(|selector| self.only.contains(&selector));
        wanted
            && !itself(owner).iter().any(|selector| self.ignore.contains(selector))
            && !self.ignores_all(models(sides))
            && !self.ignores_all(landblocks(owner, sides))
    }

    /// Whether it takes an owner of this model in this landblock. Adds the items that name it to `matched`.
    pub fn takes(
        &self,
        owner: OwnerKey,
        (model, landblock): (ModelId, LandblockId),
        matched: &mut Vec<Selector>,
    ) -> bool {
        self.is_empty() || {
            let landblocks = [landblock].into_iter().collect();
            let history = &History { model: Some(model), landblocks, ..History::default() };
            for items in [&self.only, &self.ignore] {
                note_matches(items, owner, [history; 2], matched);
            }
            self.selects_owner(owner, [history; 2])
        }
    }

    fn ignores_all(&self, selectors: impl Iterator<Item = Selector>) -> bool {
        let mut selectors = selectors.peekable();
        selectors.peek().is_some() && selectors.all(|selector| self.ignore.contains(&selector))
    }
}

/// Adds to `matched` those of `items` that name this owner.
pub(super) fn note_matches(
    items: &[Selector],
    owner: OwnerKey,
    sides: [&History; 2],
    matched: &mut Vec<Selector>,
) {
    for item in items.iter().filter(|item| !item.names_aspect()) {
        if !matched.contains(item) && selectors(owner, sides).any(|own| own == *item) {
            matched.push(*item);
        }
    }
}

/// All that name an owner.
fn selectors(owner: OwnerKey, sides: [&History; 2]) -> impl Iterator<Item = Selector> {
    itself(owner).into_iter().chain(models(sides)).chain(landblocks(owner, sides))
}

fn itself(owner: OwnerKey) -> [Selector; 2] {
    [Selector::Owner(as_typed(owner)), Selector::Kind(Reports::kind_of(owner))]
}

/// A printed id is spelled like a live object's.
fn as_typed(owner: OwnerKey) -> OwnerKey {
    match owner {
        OwnerKey::Static(_, StaticKey::Printed(id)) => ObjectId(id).into(),
        _ => owner,
    }
}

fn changes(sides: [&History; 2]) -> impl Iterator<Item = &ChangeKind> {
    sides.into_iter().flat_map(|side| &side.changes).map(|change| &change.kind)
}

fn models(sides: [&History; 2]) -> impl Iterator<Item = Selector> {
    let of_shapes = changes(sides).filter_map(|kind| match kind {
        ChangeKind::Shapes(Inventory { model, .. }) => Some(*model),
        _ => None,
    });
    of_shapes.chain(sides.into_iter().filter_map(|side| side.model)).map(Selector::Model)
}

fn landblocks(owner: OwnerKey, sides: [&History; 2]) -> impl Iterator<Item = Selector> {
    let cells = changes(sides).filter(move |_| owner.is_live()).flat_map(|kind| match kind {
        ChangeKind::Cells(FloodSet { cells, .. }) => &cells[..],
        _ => &[],
    });
    let listed = cells.map(|cell| cell.landblock());
    let visited = sides.into_iter().flat_map(|side| &side.landblocks).copied();
    owner.landblock().into_iter().chain(listed).chain(visited).map(Selector::Landblock)
}
