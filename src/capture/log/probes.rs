//! What the clients' own probes print, as events and registrations. No line has a pose, so every object
//! stays out of the world.

use std::iter::repeat_n;
use std::sync::Arc;

use anyhow::{Result, ensure};
use floodmark_physics::event::{Event, PartSwap, Spawn};
use floodmark_physics::id::{CellId, LandblockId, ObjectId, OwnerKey, StaticKey};
use floodmark_physics::results::Shape;
use rustc_hash::FxHashMap;

use super::line::{Live, LogLine, StaticShape};
use crate::capture::limits::MAX_PROBED_ITEMS;
use crate::capture::{CapturedEvent, Header, Item, Location, Notes, Sink};
use crate::observation::Reports;
use crate::observation::registrations::{LoggedRegistrations, LoggedSpawn, Registration, outline};
use crate::support::text::{counted, grouped};

#[derive(Default)]
pub(super) struct Probes {
    events: Vec<(Event, Location)>,
    blocks: FxHashMap<LandblockId, Block>,
    live: Vec<LoggedSpawn>,
    /// The latest entry of `live` for each local id.
    by_id: FxHashMap<ObjectId, usize>,
    /// Only a state line tells which local id a server's id has.
    by_guid: FxHashMap<ObjectId, ObjectId>,
    statics: FxHashMap<OwnerKey, Static>,
    /// The object whose swaps are being listed, how many it has, and those so far.
    appearance: Option<(ObjectId, usize, Vec<PartSwap>)>,
    /// How many shapes and part swaps are held.
    details: usize,
    player: Option<LandblockId>,
    sweeps: u64,
    skipped_primitives: u64,
}

struct Block {
    /// The number of its load.
    at: u64,
    visit: u64,
    /// It printed a static or its totals.
    has_listed: bool,
    /// Its first static, whose return shows that it is being loaded again.
    first_static: Option<u32>,
}

struct Static {
    first: Registration,
    /// What the latest later load has printed so far.
    again: Option<Vec<Shape>>,
    varies: bool,
}

impl Probes {
    pub fn take(&mut self, line: LogLine, location: Location) -> Result<()> {
        match line {
            LogLine::Live(live) => self.register(&live, location),
            LogLine::Static(shape) => self.add_shape(&shape, location),
            LogLine::Loaded(id) => self.block(id, location).has_listed = true,
            LogLine::State { guid, id, state } => {
                self.by_guid.insert(guid, id);
                self.events.push((Event::State(id, state), location));
            }
            LogLine::Appearance { guid, swaps } => {
                let id = self.by_guid.get(&guid).copied().unwrap_or(guid);
                self.appearance = Some((id, swaps.into(), Vec::new()));
                self.end_appearance(location);
            }
            LogLine::Swap(swap) => {
                self.appearance.iter_mut().for_each(|(.., parts)| parts.push(swap));
                self.end_appearance(location);
            }
            LogLine::PlayerIn(cell) => self.move_player(cell, location),
            LogLine::Sweep(cell) => {
                self.sweeps += 1;
                if cell.is_valid() {
                    self.block(cell.landblock(), location);
                }
            }
            LogLine::SkippedPrimitive => self.skipped_primitives += 1,
            LogLine::Login => {
                self.blocks.values_mut().for_each(|block| block.visit += 1);
                self.by_guid.clear();
            }
            _ => {}
        }
        ensure!(
            self.events.len() + self.details <= MAX_PROBED_ITEMS,
            "{location}: the probes have printed more than the limit of {} events and shapes; \
             split the log at a login",
            grouped(MAX_PROBED_ITEMS as u64)
        );
        Ok(())
    }

    /// A landblock, which is loaded where the log first shows that the client has it.
    fn block(&mut self, id: LandblockId, location: Location) -> &mut Block {
        self.blocks.entry(id).or_insert_with(|| {
            self.events.push((Event::Load(id), location));
            Block { at: self.events.len() as u64, visit: 0, has_listed: false, first_static: None }
        })
    }

    /// The server sends the objects within one landblock of the player, and again when he returns.
    fn move_player(&mut self, cell: CellId, location: Location) {
        let now = cell.landblock();
        self.block(now, location);
        let Some(before) = self.player.replace(now).filter(|&before| before != now) else { return };
        let is_left = |id: &LandblockId| (id.x() - now.x()).abs().max((id.y() - now.y()).abs()) > 1;
        for id in before.neighbours().chain([before]).filter(is_left) {
            self.blocks.entry(id).and_modify(|block| block.visit += 1);
        }
    }

    fn register(&mut self, live: &Live, location: Location) {
        let &Live { id, setup, cell, state, traits, .. } = live;
        let cylinders = repeat_n(outline::CYLINDER, live.cylinders.into());
        let shapes: Vec<_> = cylinders.chain(repeat_n(outline::BSP, live.others.into())).collect();
        let visit = if cell.is_valid() { self.block(cell.landblock(), location).visit } else { 0 };
        let repeats = self.by_id.get(&id).map(|&index| &self.live[index]).is_some_and(|last| {
            (last.spawn.setup, last.cell, last.visit) == (setup, cell, visit)
                && last.registered.shapes == shapes
        });
        if repeats {
            return;
        }
        self.details += shapes.len();
        let spawn = Spawn { state, traits, ..Spawn::new(id, setup, None) };
        self.events.push((spawn.clone().into(), location));
        let at = self.events.len() as u64;
        let registered = Registration { at, model: Some(setup), shapes, cells: None };
        self.by_id.insert(id, self.live.len());
        self.live.push(LoggedSpawn { spawn, cell, visit, registered });
    }

    fn add_shape(&mut self, shape: &StaticShape, location: Location) {
        let &StaticShape { id, model, landblock, index, outline } = shape;
        let block = self.block(landblock, location);
        block.has_listed = true;
        if index == 0 && block.first_static == Some(id) {
            block.visit += 1;
        }
        block.first_static.get_or_insert(id);
        let first = Registration { at: block.at, model: Some(model), shapes: vec![], cells: None };
        let key = OwnerKey::Static(landblock, StaticKey::Printed(id));
        let owner = self.statics.entry(key).or_insert(Static { first, again: None, varies: false });
        if index == 0 && !owner.first.shapes.is_empty() {
            owner.varies |= owner.differs();
            self.details -= owner.again.replace(Vec::new()).map_or(0, |last| last.len());
        }
        self.details += 1;
        owner.again.as_mut().unwrap_or(&mut owner.first.shapes).push(outline);
    }

    fn end_appearance(&mut self, location: Location) {
        if let Some((id, _, parts)) = self.appearance.take_if(|(_, all, parts)| parts.len() == *all)
        {
            self.details += parts.len();
            self.events.push((Event::Appearance(id, parts), location));
        }
    }

    pub fn pass_on(self, sink: &mut Sink) -> Result<Notes> {
        ensure!(
            !self.events.is_empty(),
            "this log names no landblock and no object; run the client with \
             ACDREAM_PROBE_BUILDING=1, or add floodmark's recorder to it"
        );
        sink(Item::Header(Header {
            explicit_landblocks: true,
            recorded: None,
            has_registrations: true,
        }))?;
        for (event, location) in self.events {
            sink(Item::Event(CapturedEvent { event, time: None, at: None, location }))?;
        }

        let mut notes = Notes::default();
        notes.caveats.push(
            "A probe prints no pose, so live objects are in no cell, and no sweep is replayed."
                .to_owned(),
        );
        let varying = self.statics.values().filter(|owner| owner.varies || owner.differs()).count();
        if varying > 0 {
            let statics = counted(varying as u64, "static");
            notes.unrecorded.push(format!(
                "A later load printed other shapes for {statics}; only the first was compared."
            ));
        }
        let is_probed = !self.live.is_empty() || self.blocks.values().any(|block| block.has_listed);
        let mut reports = Reports::SHAPES | Reports::OWNERS;
        reports.set(Reports::SHAPES, is_probed);
        let listed = self.blocks.iter().filter(|(_, block)| block.has_listed);
        notes.registrations = Some(Arc::new(LoggedRegistrations {
            reports,
            kinds_only: true,
            listed: listed.map(|(&id, _)| id).collect(),
            landblocks: self.blocks.into_keys().collect(),
            live: self.live,
            statics: (self.statics.into_iter().map(|(key, owner)| (key, owner.first))).collect(),
            sweeps: self.sweeps,
            skipped_primitives: self.skipped_primitives,
        }));
        Ok(notes)
    }
}

impl Static {
    fn differs(&self) -> bool {
        self.again.as_ref().is_some_and(|again| *again != self.first.shapes)
    }
}
