//! The keys of statics that an engine or a log names by model, landblock and origin.

use std::mem::Discriminant;

use anyhow::{Context, Result, ensure};
use floodmark_physics::dat::Archive;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::{LandblockId, ModelId, OwnerKey, StaticKey};
use floodmark_physics::world::{Static, World};
use rustc_hash::FxHashMap;

use super::wire::StaticName;
use super::{Fact, Misplacement};

/// How far, in metres, an origin may be from the data's. Scenery is placed by arithmetic, which
/// engines round differently.
const REACH: f32 = 0.05;
/// How far off, seen from above, a static may stand and still be taken for one of the data's.
const MISPLACED_REACH: f32 = 2.0;

pub struct Statics {
    /// Its own, since it outlives any borrow. Nothing is built in it until a static is named.
    world: World,
    /// Those that have been named, so that a key never stands for two.
    named: FxHashMap<(LandblockId, ModelId), Vec<Named>>,
    /// How many each landblock has that its data lacks.
    extras: FxHashMap<LandblockId, u32>,
    at: u64,
    /// How many facts of a kind this event has had about twins, by the key of the first.
    turns: FxHashMap<(OwnerKey, Discriminant<Fact>), usize>,
}

struct Named {
    /// Where it was first said to be.
    origin: Vec3,
    /// Where the data has it, if anywhere.
    expected: Option<Vec3>,
    /// Its key, and those of its twins, which share its model and its origin.
    keys: Vec<StaticKey>,
}

impl Statics {
    pub fn new(archive: Archive) -> Self {
        let (named, extras, turns) = Default::default();
        Self { world: World::new(archive), named, extras, at: 0, turns }
    }

    /// Twins take turns in the order of the data.
    pub fn key(&mut self, name: StaticName) -> Result<(OwnerKey, Option<Misplacement>)> {
        let StaticName { at, kind, model, landblock, origin } = name;
        let block = self.world.landblock(landblock)?;
        let block = block.with_context(|| format!("the world has no landblock {landblock}"))?;
        ensure!(self.world.model(model)?.is_some(), "the world has no model {model}; check the id");
        let alike: Vec<_> = block.statics.iter().filter(|one| one.model.id == model).collect();
        let named = self.named.entry((landblock, model)).or_default();

        let is_here = |other: Vec3| other.distance(origin) <= REACH;
        let nearest = |is_free: &dyn Fn(Vec3) -> bool| {
            let free = alike.iter().map(|one| one.frame.origin).filter(|&own| is_free(own));
            free.min_by(|a, b| a.distance(origin).total_cmp(&b.distance(origin)))
        };
        let exact = nearest(&is_here);
        let known = named.iter().position(|one| match exact {
            Some(_) if one.expected.is_some_and(is_here) => {
                one.expected == exact && exact.is_some_and(|own| own.distance(one.origin) <= REACH)
            }
            _ => is_here(one.origin),
        });
        let index = known.unwrap_or_else(|| {
            let expected = nearest(&|own| {
                (own - origin).with_z(0.0).length() <= MISPLACED_REACH
                    && named.iter().all(|one| one.expected != Some(own))
            });
            let is_twin = |one: &&&Static| Some(one.frame.origin) == expected;
            let mut keys: Vec<_> = alike.iter().filter(is_twin).map(|one| one.key).collect();
            if keys.is_empty() {
                let extras = self.extras.entry(landblock).or_default();
                keys.push(StaticKey::Extra { index: *extras });
                *extras += 1;
            }
            named.push(Named { origin, expected, keys });
            named.len() - 1
        });

        let Named { expected, ref keys, .. } = named[index];
        if std::mem::replace(&mut self.at, at) != at {
            self.turns.clear();
        }
        let key = |own| OwnerKey::Static(landblock, own);
        let turn = self.turns.entry((key(keys[0]), kind)).or_default();
        *turn += 1;
        let is_misplaced = !expected.is_some_and(is_here);
        let misplacement = is_misplaced.then_some(Misplacement { origin, expected });
        Ok((key(keys[(*turn - 1) % keys.len()]), misplacement))
    }
}
