//! Comparing what a client registered: with another run of it, or with a build.
//!
//! Each way finds which owners are the same, and leaves the comparing to [`super::compare`].

mod build;
mod numbering;
mod runs;
pub mod two_logs;

use std::collections::BTreeMap;
use std::iter::repeat_n;

use anyhow::Result;
use floodmark_physics::id::{CellId, ModelId, ObjectId, OwnerKey};
use floodmark_physics::world::{Makeup, World};

pub use self::build::against_build;
pub use self::runs::between_runs;
use super::{Diff, Options};
use crate::observation::registrations::{LoggedRegistrations, LoggedSpawn, Registration, outline};
use crate::observation::{FloodSet, Inventory, Reports};
use crate::snapshot::{ChangeKind, EventStamp, History, HistoryChange, Snapshot};

/// Where ids for owners whose own is taken begin. No live object has one of these.
const FIRST_SPARE_ID: u32 = 0x4000_0000;

/// A creature or a player that only one run met at that place, which is no drift.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct UnmatchedCreature {
    /// 0 for before, 1 for after.
    pub side: usize,
    pub id: ObjectId,
    pub model: ModelId,
    pub cell: CellId,
}

/// Two snapshots, made of owners that were found to be the same.
struct Pairs {
    owners: [BTreeMap<OwnerKey, History>; 2],
    kinds_only: bool,
    spare_id: u32,
}

impl Pairs {
    fn new(kinds_only: bool) -> Self {
        Self { owners: Default::default(), kinds_only, spare_id: FIRST_SPARE_ID }
    }

    fn add(&mut self, key: OwnerKey, name: Option<&str>, sides: [Option<Registration>; 2]) {
        let mut present = sides.iter().flatten();
        let Some(at) = present.clone().next().map(|first| first.at) else { return };
        // A probe may print nothing for an owner without shapes.
        if self.kinds_only && sides.contains(&None) && present.all(|side| side.shapes.is_empty()) {
            return;
        }
        for (owners, side) in self.owners.iter_mut().zip(sides) {
            let Some(Registration { model, shapes, cells, .. }) = side else { continue };
            let shapes = model.map(|model| ChangeKind::Shapes(Inventory { model, shapes }));
            let cells = cells.map(|cells| ChangeKind::Cells(FloodSet { route: None, cells }));
            let when = EventStamp { at: Some(at), count: None };
            let changes =
                shapes.into_iter().chain(cells).map(|kind| HistoryChange { when, kind }).collect();
            let name = name.map(str::to_owned);
            owners.insert(key, History { name, model, changes, ..History::default() });
        }
    }

    /// Under the id of `logged`, unless another run or session has used that for another object.
    fn add_live(&mut self, logged: &LoggedSpawn, sides: [Option<Registration>; 2]) {
        let LoggedSpawn { spawn, cell, .. } = logged;
        let mut key = OwnerKey::from(spawn.id);
        let mut name = spawn.name.clone().unwrap_or_else(|| format!("spawned in {cell}"));
        while self.owners.iter().any(|owners| owners.contains_key(&key)) {
            key = ObjectId(self.spare_id).into();
            self.spare_id += 1;
        }
        if key != spawn.id.into() {
            name = format!("{}, {name}", spawn.id);
        }
        self.add(key, Some(&name), sides);
        for history in self.owners.iter_mut().filter_map(|owners| owners.get_mut(&key)) {
            history.landblocks.insert(cell.landblock());
        }
    }

    fn compare(self, reports: [Reports; 2], options: &Options) -> Result<Diff> {
        let [before, after] = self.owners;
        let (before, after) = (Snapshot::new(reports[0], before), Snapshot::new(reports[1], after));
        let mut diff = super::compare(&before, &after, options)?;
        let changes = diff.changed.iter_mut().flat_map(|changed| &mut changed.shapes);
        changes.for_each(|change| change.kinds_only = self.kinds_only);
        Ok(diff)
    }
}

/// What a history has in force after event `at`.
pub fn registration(history: &History, at: u64) -> Option<Registration> {
    let mut found = Registration { at, model: None, shapes: Vec::new(), cells: None };
    let so_far = &history.changes[..history.changes.partition_point(|one| one.when.at <= Some(at))];
    for change in so_far.iter().rev().take_while(|change| change.kind != ChangeKind::Gone) {
        match &change.kind {
            ChangeKind::Shapes(Inventory { model, shapes }) if found.model.is_none() => {
                (found.model, found.shapes) = (Some(*model), shapes.clone());
            }
            ChangeKind::Cells(FloodSet { cells, .. }) if found.cells.is_none() => {
                found.cells = Some(cells.clone())
            }
            _ => {}
        }
    }
    (found.model.is_some() || found.cells.is_some()).then_some(found)
}

/// A live object's registration, with the spheres that a probe counts as BSP parts told apart by
/// its Setup. Where the count fits the spheres and the parts alike, it is taken for the parts.
fn sorted_out(
    registrations: &LoggedRegistrations,
    logged: &LoggedSpawn,
    world: Option<&World>,
) -> Result<Registration> {
    let mut registered = logged.registered.clone();
    let Some(world) = world.filter(|_| registrations.kinds_only) else { return Ok(registered) };
    let Some(model) = world.model(logged.spawn.setup)? else { return Ok(registered) };
    let Makeup { cylspheres, spheres, bsp_parts, .. } = Makeup::of(&model, &[]);
    let (count, parts) = (registered.shapes.len(), bsp_parts.len());
    let has_spheres = cylspheres == 0
        && !registered.shapes.contains(&outline::CYLINDER)
        && count != parts
        && (count == spheres || count == spheres + parts);
    if has_spheres {
        registered.shapes.splice(..spheres, repeat_n(outline::SPHERE, spheres));
    }
    Ok(registered)
}
