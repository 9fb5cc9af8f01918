//! From a capture's events to those that every build gets: numbered, with defaults filled in and
//! loads inserted. It also notes the content that they need.
//!
//! What it does depends on the input and the world alone, never on a rule set or a result.

mod animations;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::animations::Animations;
use crate::Error;
use crate::dat::{DataError, RecordId};
use crate::event::{
    Content, Event, Missing, Motion, MotionTable, PartSwap, Place, Prepared, Spawn,
};
use crate::geometry::{Vec3, land};
use crate::id::{CellId, LandblockId, ObjectId, State};
use crate::limits::Violation;
use crate::world::{Landblock, Setup, World};

/// How far a position may be outside its cell before it counts as outside. Origins are at the
/// feet, and the game picks a cell by a point higher up.
const STRAY_SLACK: f32 = 1.0;

/// Takes each prepared event.
pub type Output<'a, E> = dyn FnMut(&Prepared) -> Result<(), E> + 'a;

pub struct Preparer<'w> {
    world: &'w World,
    allow_missing: bool,
    /// Loading is left to the capture's own events.
    pub explicit_landblocks: bool,
    at: u64,
    time: Option<f64>,
    /// `None` for an object whose Setup the world lacks.
    objects: FxHashMap<ObjectId, Option<KnownObject>>,
    landblocks: FxHashMap<LandblockId, Block>,
    found: Findings,
}

/// Whether the world has something that an event names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum InWorld {
    Present,
    Absent,
}

struct KnownObject {
    setup: Arc<Setup>,
    animations: Animations,
}

#[derive(Default)]
struct Block {
    /// `Some` while it is loaded.
    content: Option<Arc<Landblock>>,
    /// It and all its neighbours that exist are loaded.
    is_surrounded: bool,
}

/// What preparing found, once the events have ended.
#[derive(Debug, Default)]
pub struct Findings {
    /// The number of the last event.
    pub events: u64,
    pub needs: BTreeSet<Content>,
    /// Updates for objects that were never made, and for those whose Setup the world lacks.
    pub passed_over: u64,
    pub without_setup: u64,
    pub missing: BTreeSet<Missing>,
    /// How many events name a place, and how many of those lie outside their cell.
    pub places: u64,
    pub strays: u64,
    pub has_derived_moves: bool,
    pub has_derived_ticks: bool,
    /// Motions and derived ticks that were left out, because a partial pack lacks an animation.
    pub not_packed: u64,
}

impl<'w> Preparer<'w> {
    pub fn new(world: &'w World, allow_missing: bool) -> Self {
        Self {
            world,
            allow_missing,
            explicit_landblocks: false,
            at: 0,
            time: None,
            objects: FxHashMap::default(),
            landblocks: FxHashMap::default(),
            found: Findings::default(),
        }
    }

    /// The number of the latest event.
    pub fn at(&self) -> u64 {
        self.at
    }

    /// Prepares one event. An update for an unknown object, and a load or unload that changes
    /// nothing, are numbered and go no further.
    pub fn push<E: From<Error>>(
        &mut self,
        mut event: Event,
        at: Option<u64>,
        time: Option<f64>,
        out: &mut Output<E>,
    ) -> Result<(), E> {
        let at = at.unwrap_or(self.at + 1);
        if at < self.at {
            return Err(Error::from(Violation::EventOrder { from: self.at, to: at }).into());
        }
        (self.at, self.time) = (at, time);
        let mut made = None;
        match &mut event {
            Event::Load(id) => {
                if self.load(*id, out)? == InWorld::Absent {
                    self.lack(Missing::Cell(id.cell(0xFFFF)))?;
                }
                return Ok(());
            }
            Event::Unload(id) => return self.unload(*id, out),
            Event::Mark(_) => {}
            Event::Spawn(spawn) => {
                made = self.fill_in(spawn)?.map(|known| (spawn.id, known));
                if made.is_none() {
                    let missing = self.lack(Missing::Setup(spawn.setup))?;
                    self.objects.insert(spawn.id, None);
                    return self.emit(Event::Despawn(spawn.id), missing, out);
                }
            }
            Event::Despawn(id) if self.objects.remove(id).is_some() => {}
            update => {
                let known = update.object().and_then(|id| self.objects.get_mut(&id));
                let Some(Some(known)) = known else {
                    self.found.passed_over += u64::from(known.is_none());
                    self.found.without_setup += u64::from(known.is_some());
                    return Ok(());
                };
                let needs = &mut self.found.needs;
                let (needed, may_leave_out) = match update {
                    Event::Motion(motion) => {
                        (known.animations.need(self.world, Some(motion), needs), true)
                    }
                    Event::Tick(tick) => {
                        self.found.has_derived_ticks |= tick.derived;
                        (known.animations.need(self.world, None, needs), tick.derived)
                    }
                    Event::Position(position) => {
                        (check_placement(&known.setup, position.placement), false)
                    }
                    Event::Appearance(_, parts) => (self.need_parts(parts), false),
                    Event::Move(step) => {
                        self.found.has_derived_moves |= step.derived;
                        (Ok(()), false)
                    }
                    _ => (Ok(()), false),
                };
                match needed {
                    Err(DataError::NotPacked(_)) if may_leave_out => {
                        self.found.not_packed += 1;
                        return Ok(());
                    }
                    needed => needed.map_err(Error::from)?,
                }
            }
        }
        let mut missing = None;
        if let Some(place) = event.place()
            && self.visit(place, out)? == InWorld::Absent
        {
            (missing, event) = (self.lack(Missing::Cell(place.cell))?, out_of_world(event));
        }
        // Only now, so that a spawn which is refused leaves an earlier one as it was.
        self.objects.extend(made.map(|(id, known)| (id, Some(known))));
        self.emit(event, missing, out)
    }

    pub fn finish(self) -> Findings {
        Findings { events: self.at, ..self.found }
    }

    #[inline]
    fn emit<E>(
        &self,
        event: Event,
        missing: Option<Missing>,
        out: &mut Output<E>,
    ) -> Result<(), E> {
        out(&Prepared { at: self.at, time: self.time, event, missing })
    }

    fn lack(&mut self, missing: Missing) -> Result<Option<Missing>, Error> {
        if !self.allow_missing {
            return Err(Error::Missing(missing));
        }
        self.found.missing.insert(missing);
        Ok(Some(missing))
    }

    /// `None` if the world lacks the Setup.
    fn fill_in(&mut self, spawn: &mut Spawn) -> Result<Option<KnownObject>, Error> {
        self.found.needs.insert(Content::Model(spawn.setup));
        let Some(setup) = self.world.model(spawn.setup)? else { return Ok(None) };
        spawn.state.get_or_insert(State::FRESH.with(State::HAS_PHYSICS_BSP, setup.has_bsp_part()));
        check_placement(&setup, Some(spawn.placement))?;
        let table = spawn.motion_table.of(setup.default_motion_table);
        spawn.motion_table = table.map_or(MotionTable::None, MotionTable::Named);
        if let Some(table) = table.filter(|_| table != setup.default_motion_table) {
            self.found.needs.insert(Content::MotionTable(table));
            // A damaged or absent table is reported whichever build runs.
            self.world.default_state(table)?;
        }
        self.need_parts(&spawn.parts)?;
        let mut animations = Animations::of(table);
        if let Some(mut motion) = spawn.motion.map(|command| Motion::new(spawn.id, command)) {
            spawn.motion =
                match animations.need(self.world, Some(&mut motion), &mut self.found.needs) {
                    Err(DataError::NotPacked(_)) => None,
                    needed => Some(needed.map(|()| motion.command)?),
                };
            self.found.not_packed += u64::from(spawn.motion.is_none());
        }
        Ok(Some(KnownObject { setup, animations }))
    }

    /// The game ignores a swap to a part that it cannot load, so that is no error.
    fn need_parts(&mut self, parts: &[PartSwap]) -> Result<(), DataError> {
        for &PartSwap { model, .. } in parts {
            if self.found.needs.insert(Content::Model(model))
                && self.world.gfx_obj(model)?.is_none()
            {
                self.world
                    .note_fault(format!("the world lacks GfxObj {model}; swaps to it are ignored"));
            }
        }
        Ok(())
    }

    /// Loads what a place needs, and says whether the world has its cell.
    #[inline]
    fn visit<E: From<Error>>(&mut self, place: Place, out: &mut Output<E>) -> Result<InWorld, E> {
        let id = place.cell.landblock();
        let unloaded;
        let (content, is_surrounded) = match self.landblocks.get(&id) {
            Some(Block { content: Some(content), is_surrounded }) => (content, *is_surrounded),
            _ => {
                let Some(content) = self.need_landblock(id)? else { return Ok(InWorld::Absent) };
                unloaded = content;
                (&unloaded, false)
            }
        };
        let Some(Survey { sees_outside, is_stray }) = survey(content, place) else {
            if content.damaged_cells.contains(&place.cell) {
                return Err(Error::from(self.world.damage_of(place.cell)).into());
            }
            return Ok(InWorld::Absent);
        };
        self.found.places += 1;
        self.found.strays += u64::from(is_stray);
        if !is_surrounded && !self.explicit_landblocks {
            self.load(id, out)?;
            if sees_outside {
                for neighbour in id.neighbours() {
                    self.load(neighbour, out)?;
                }
                self.landblocks.entry(id).or_default().is_surrounded = true;
            }
        }
        Ok(InWorld::Present)
    }

    fn load<E: From<Error>>(&mut self, id: LandblockId, out: &mut Output<E>) -> Result<InWorld, E> {
        if self.landblocks.get(&id).is_none_or(|block| block.content.is_none()) {
            let Some(content) = self.need_landblock(id)? else { return Ok(InWorld::Absent) };
            self.landblocks.entry(id).or_default().content = Some(content);
            self.emit(Event::Load(id), None, out)?;
        }
        Ok(InWorld::Present)
    }

    fn need_landblock(&mut self, id: LandblockId) -> Result<Option<Arc<Landblock>>, Error> {
        self.found.needs.insert(Content::Landblock(id));
        Ok(self.world.landblock(id)?)
    }

    fn unload<E>(&mut self, id: LandblockId, out: &mut Output<E>) -> Result<(), E> {
        if self.landblocks.remove(&id).is_none_or(|block| block.content.is_none()) {
            return Ok(());
        }
        for neighbour in id.neighbours() {
            self.landblocks.entry(neighbour).and_modify(|block| block.is_surrounded = false);
        }
        self.emit(Event::Unload(id), None, out)
    }
}

fn check_placement(setup: &Setup, placement: Option<u32>) -> Result<(), DataError> {
    if placement.is_some_and(|key| setup.damaged_placements.contains(&key)) {
        return Err(DataError::NotFinite(RecordId::portal(setup.id.0)));
    }
    Ok(())
}

/// How a place lies in its landblock.
struct Survey {
    /// It is outdoors, or seen from there.
    sees_outside: bool,
    /// It lies outside its cell.
    is_stray: bool,
}

/// `None` if there is no such cell.
#[inline]
fn survey(block: &Landblock, Place { cell, origin }: Place) -> Option<Survey> {
    if !cell.is_indoor() {
        let half = land::CELL_SIDE / 2.0;
        let from_centre = (origin - land::corner(cell) - half).with_z(0.0).abs();
        let is_stray = from_centre.cmpgt(Vec3::splat(half + STRAY_SLACK)).any();
        return CellId::is_valid(cell).then_some(Survey { sees_outside: true, is_stray });
    }
    let env_cell = block.env_cell(cell)?;
    let local = env_cell.frame.to_local(origin);
    Some(Survey {
        sees_outside: env_cell.is_seen_outside,
        is_stray: env_cell.bounds().iter().any(|plane| plane.distance(local) < -STRAY_SLACK),
    })
}

/// What can be replayed of an event whose cell does not exist.
fn out_of_world(event: Event) -> Event {
    match event {
        Event::Spawn(spawn) => Spawn { place: None, ..*spawn }.into(),
        other => other.object().map_or(other, Event::Withdraw),
    }
}
