//! What a client's probes printed, against a build that replayed the same log.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use floodmark_physics::id::{ModelId, OwnerKey, StaticKey};
use floodmark_physics::results::Shape;
use floodmark_physics::world::World;

use super::numbering::{SCENERY, keys_of_listed_objects, kind_of};
use super::{Pairs, registration, sorted_out};
use crate::diff::{Diff, Options};
use crate::observation::Reports;
use crate::observation::registrations::{LoggedRegistrations, Registration, outline};
use crate::snapshot::{ChangeKind, History, Snapshot};
use crate::support::text::{counted, listed};

/// The log is the side `before` unless `is_after`. Adds to `caveats` what was not compared.
///
/// # Errors
/// If nothing can be compared, or a record of the world is damaged.
pub fn against_build(
    registrations: &LoggedRegistrations,
    is_after: bool,
    snapshot: &Snapshot,
    world: &World,
    options: &Options,
    caveats: &mut Vec<String>,
) -> Result<Diff> {
    let mut sides = Sides { registrations, snapshot, is_after, pairs: Pairs::new(true) };
    sides.add_live(world, caveats)?;
    let mut printed = registrations.reports;
    printed.set(Reports::STATIC, !registrations.statics.is_empty());
    if (printed & snapshot.reports).contains(Reports::STATIC) {
        sides.add_listed_objects(world)?;
        sides.add_scenery(caveats);
        if let unlisted @ 1.. = registrations.landblocks.len() - registrations.listed.len() {
            let landblocks = counted(unlisted as u64, "landblock");
            caveats.push(format!("Not compared: the statics of {landblocks} that printed none."));
        }
    }
    let reports = sides.in_order([printed, snapshot.reports]);
    sides.pairs.compare(reports, options)
}

struct Sides<'a> {
    registrations: &'a LoggedRegistrations,
    snapshot: &'a Snapshot,
    is_after: bool,
    pairs: Pairs,
}

/// As a probe would print it.
fn outline(history: &History, at: u64) -> Option<Registration> {
    let found = registration(history, at).filter(|found| found.model.is_some())?;
    let shapes = found.shapes.iter().map(outline::of).collect();
    Some(Registration { shapes, cells: None, ..found })
}

fn first_outline(history: &History) -> Option<Registration> {
    outline(history, history.changes.first()?.when.at?)
}

/// Cylinders, and all other shapes.
fn counts(shapes: &[Shape]) -> (usize, usize) {
    let cylinders = shapes.iter().filter(|shape| matches!(shape, Shape::Cylinder(_))).count();
    (cylinders, shapes.len() - cylinders)
}

impl Sides<'_> {
    fn in_order<T>(&self, mut printed_and_built: [T; 2]) -> [T; 2] {
        printed_and_built.rotate_left(self.is_after.into());
        printed_and_built
    }

    fn add_live(&mut self, world: &World, caveats: &mut Vec<String>) -> Result<()> {
        for logged in &self.registrations.live {
            let (history, at) =
                (self.snapshot.owners.get(&logged.spawn.id.into()), logged.registered.at);
            let mut changes = history.iter().flat_map(|history| &history.changes);
            if changes.any(|change| matches!(change.kind, ChangeKind::Missing(_)))
                && world.model(logged.spawn.setup)?.is_none()
            {
                continue;
            }
            let mut printed = sorted_out(self.registrations, logged, Some(world))?;
            let mut built = history.and_then(|history| outline(history, at));
            if let Some(Registration { shapes, .. }) = &mut built {
                let parts = shapes.iter_mut().filter(|shape| matches!(shape, Shape::Bsp(_)));
                parts.for_each(|part| *part = outline::BSP);
                if counts(shapes) == counts(&printed.shapes) {
                    printed.shapes.clone_from(shapes);
                }
            }
            self.pairs.add_live(logged, self.in_order([Some(printed), built]));
        }
        if !self.registrations.live.is_empty() {
            caveats.push(
                "Live owners were compared by their counts of shapes at spawn, taking no part to \
                 be swapped. One that printed nothing goes unnoticed."
                    .to_owned(),
            );
        }
        Ok(())
    }

    fn add_listed_objects(&mut self, world: &World) -> Result<()> {
        let mut owners = BTreeMap::<OwnerKey, [Option<Registration>; 2]>::new();
        for (key, printed) in keys_of_listed_objects(self.registrations, world)? {
            owners.entry(key).or_default()[0] = Some(printed.clone());
        }
        for (&key, history) in &self.snapshot.owners {
            if let OwnerKey::Static(landblock, own) = key
                && self.registrations.listed.contains(&landblock)
                && !matches!(own, StaticKey::Scenery { .. })
            {
                owners.entry(key).or_default()[1] = first_outline(history);
            }
        }
        owners.into_iter().for_each(|(key, pair)| self.pairs.add(key, None, self.in_order(pair)));
        Ok(())
    }

    /// The C# client plants scenery that the game does not, and the reverse, so its numbers are no
    /// keys. But every tree of one model has the same kinds of shapes.
    fn add_scenery(&mut self, caveats: &mut Vec<String>) {
        let (mut by_model, mut unprinted) = (BTreeMap::new(), BTreeSet::<ModelId>::new());
        for (key, history) in &self.snapshot.owners {
            if let OwnerKey::Static(landblock, StaticKey::Scenery { .. }) = key
                && let Some(built @ Registration { model: Some(model), .. }) =
                    first_outline(history)
            {
                if self.registrations.listed.contains(landblock) && !built.shapes.is_empty() {
                    unprinted.insert(model);
                }
                by_model.entry(model).or_insert(built);
            }
        }
        let (mut compared, mut unplanted) = (0, 0);
        for (&key, printed) in
            self.registrations.statics.iter().filter(|(key, _)| kind_of(**key) == SCENERY)
        {
            let model = printed.model.unwrap_or_default();
            unprinted.remove(&model);
            let Some(built) = by_model.get(&model) else {
                unplanted += 1;
                continue;
            };
            compared += 1;
            let built = Registration { at: printed.at, ..built.clone() };
            self.pairs.add(key, None, self.in_order([Some(printed.clone()), Some(built)]));
        }
        if compared > 0 {
            caveats.push("Scenery was compared by model, not by which objects exist.".to_owned());
        }
        if unplanted > 0 {
            let objects = counted(unplanted, "scenery object");
            caveats.push(format!("Not compared: {objects} of models that only the client plants."));
        }
        if !unprinted.is_empty() {
            let models: Vec<_> = unprinted.iter().map(ToString::to_string).collect();
            caveats.push(format!(
                "Not compared: scenery of {}, which the client did not print. It planted none, or \
                 gave them no shapes.",
                listed(&models, 5)
            ));
        }
    }
}
