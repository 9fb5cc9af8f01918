//! The keys of statics that an engine or a log names by model, landblock and origin.

use std::mem::Discriminant;

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;

use crate::dat::Archive;
use crate::id::OwnerKey;
use crate::observation::Fact;
use crate::observation::wire::StaticName;
use crate::text::Point;
use crate::world::{Static, World};

/// How far, in metres, an origin may be from the data's. Scenery is placed by arithmetic, which
/// engines round differently.
const REACH: f32 = 0.05;

pub struct Statics {
    /// Its own, since it outlives any borrow. Nothing is built in it until a static is named.
    world: World,
    at: u64,
    /// How many facts of a kind this event has had about twins, by the key of the first.
    turns: FxHashMap<(OwnerKey, Discriminant<Fact>), usize>,
}

impl Statics {
    pub fn new(archive: Archive) -> Self {
        Self { world: World::new(archive), at: 0, turns: FxHashMap::default() }
    }

    /// Twins, which share a model and an origin, take turns in the order of the data.
    pub fn key(&mut self, name: StaticName) -> Result<OwnerKey> {
        let StaticName { at, kind, model, landblock, origin } = name;
        let block = self.world.landblock(landblock)?;
        let alike =
            || block.iter().flat_map(|block| &block.statics).filter(|one| one.model.id == model);
        let key = |one: &Static| OwnerKey::Static(landblock, one.key);
        let distance = |one: &Static| one.frame.origin.distance(origin);
        let Some(nearest) = alike().min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
            bail!("landblock {landblock} has no static of {model}; check both ids");
        };
        if distance(nearest) > REACH {
            bail!(
                "landblock {landblock} has no static of {model} at {}; the nearest is {} at {}",
                Point(origin),
                key(nearest),
                Point(nearest.frame.origin)
            );
        }

        let twins: Vec<_> =
            alike().filter(|one| one.frame.origin == nearest.frame.origin).collect();
        if std::mem::replace(&mut self.at, at) != at {
            self.turns.clear();
        }
        let turn = self.turns.entry((key(nearest), kind)).or_default();
        *turn += 1;
        Ok(key(twins[(*turn - 1) % twins.len()]))
    }
}
