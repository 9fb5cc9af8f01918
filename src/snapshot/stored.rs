//! A snapshot in a temporary file, with all that its text leaves out.

use anyhow::{Context, Result};
use floodmark_physics::event::Content;
use floodmark_physics::results::{BspShape, Moved, Route, Shape, StepKind, Unknown};

use super::format1::{MoveLine, MoveSummary};
use super::*;
use crate::support::codec::{Codec, Reader, enums, flags, structs};
use crate::support::spill::{Spill, UNREADABLE, UNWRITABLE};

pub struct Stored(Spill<0>);

impl Stored {
    /// Adds it to the file of `store`.
    ///
    /// # Errors
    /// If that cannot be written.
    pub fn new(snapshot: &Snapshot, store: &Spill<0>) -> Result<Self> {
        let mut spill = store.sharing_file();
        spill.push([], |out| snapshot.put(out)).and_then(|()| spill.flush()).context(UNWRITABLE)?;
        Ok(Self(spill))
    }

    /// # Errors
    /// If the file cannot be read.
    pub fn read(&self) -> Result<Snapshot> {
        let mut reader = self.0.reader();
        let ([], bytes) = reader.take().context(UNREADABLE)?.context(UNREADABLE)?;
        Snapshot::take_from(&mut Reader::new(bytes)).context(UNREADABLE)
    }
}

structs! {
    Snapshot { reports, is_recording, is_format_1, owners, content, case_hashes, timeline, ticking }
    History { name, model, changes, steps, digests, cases, setups, landblocks }
    CaseStart { name, events_before }
    SetupWithSwaps { model, parts }
    HistoryChange { when, kind }
    EventStamp { at, count }
    OwnCount { events, loads, late }
    Misplacement { origin, expected }
    Inventory { model, shapes }
    BspShape { model, origin, rotation, scale, bounds }
    FloodSet { route, cells }
    Step { kind, when, derived, is_lost, result }
    Moved { ok, place, rotation, contact, sliding, collision_normal, hit, velocity, state, unknown }
    MoveLine { when, kind, place, derived }
    Mark { at, name }
}

enums! {
    ChangeKind { 0 Missing(what), 1 Gone, 2 Misplaced(place), 3 Shapes(shapes), 4 Cells(cells) }
    Shape { 0 Bsp(part), 1 Cylinder(cylinder), 2 Sphere(sphere) }
    Route { 0 Box, 1 Cylspheres, 2 SortingSphere, 3 ShapeSpheres, 4 Carried, 5 OwnCell, 6 None }
    StepKind { 0 Placement, 1 Move, 2 Tick }
    MoveSummary { 0 Touches(id), 1 Steps { first, last, digest } }
    Content { 0 Model(id), 1 MotionTable(id), 2 Landblock(id), 3 Animation(id) }
}

flags!(Reports, Unknown);
