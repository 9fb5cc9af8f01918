//! A made-up case, and the events of a trace that holds any number of them.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use floodmark_physics::event::{Event, Traits};
use floodmark_physics::id::{LandblockId, ObjectId};

use crate::capture::{Header, Notes, trace};

/// A case is made no longer than a shrunken one may be, besides its first loads.
pub const MOST_EVENTS: usize = 8;
/// A case's own objects have ids up to this. Others, such as a house's, are the world's.
pub const LAST_OWN_ID: ObjectId = ObjectId(MOST_EVENTS as u32);

/// Where the ids that servers give to players and to other objects begin.
const FIRST_PLAYER: u32 = 0x5000_0001;
const FIRST_OBJECT: u32 = 0x8000_0001;

#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    pub loads: BTreeSet<LandblockId>,
    /// It matters that no other landblock is loaded.
    pub loads_are_exact: bool,
    pub events: Vec<Event>,
    /// What happens, in a few words.
    pub story: String,
}

impl Case {
    pub fn with(&self, events: Vec<Event>) -> Self {
        Self { events, loads: self.loads.clone(), story: self.story.clone(), ..*self }
    }

    pub fn changes_loads(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Load(_) | Event::Unload(_)))
    }

    /// The objects that it spawns, in order.
    pub fn objects(&self) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        for event in &self.events {
            match event {
                Event::Spawn(spawn) if !objects.contains(&spawn.id) => objects.push(spawn.id),
                _ => {}
            }
        }
        objects
    }

    /// The same, ending with the despawn of each object that is left.
    pub fn cleared_away(&self) -> Self {
        let is_left = |id: &ObjectId| {
            let last = self.events.iter().rfind(|event| event.object() == Some(*id));
            !matches!(last, Some(Event::Despawn(_)))
        };
        let despawns = self.objects().into_iter().filter(is_left).map(Event::Despawn);
        self.with(self.events.iter().cloned().chain(despawns).collect())
    }

    /// The less there is to read, the smaller.
    pub fn size(&self) -> (usize, usize) {
        let mut text = Vec::new();
        write_trace(&self.alone(), &mut text).expect("memory can be written to");
        (self.events.len(), text.len())
    }

    /// In this order, a trace of many cases seldom has to unload a landblock.
    pub fn order(&self) -> impl Ord + use<> {
        (self.loads_are_exact, self.loads.clone(), self.changes_loads())
    }

    /// A trace of nothing else, which leaves its objects where they end.
    pub fn alone(&self) -> Vec<Event> {
        Script::default().play(self)
    }
}

/// Turns cases into the events of one trace, in which none affects another.
#[derive(Default)]
pub struct Script {
    loaded: BTreeSet<LandblockId>,
    players: u32,
    objects: u32,
}

impl Script {
    /// Each case is named by its story.
    pub fn of<'a>(cases: impl IntoIterator<Item = &'a Case>) -> Vec<Event> {
        let mut script = Self::default();
        cases.into_iter().flat_map(|case| script.add(&case.story, case)).collect()
    }

    /// The loads, and then the case's own events with ids that no other case has.
    fn play(&mut self, case: &Case) -> Vec<Event> {
        let unwanted = self.loaded.difference(&case.loads).filter(|_| case.loads_are_exact);
        let mut events: Vec<_> = unwanted.copied().map(Event::Unload).collect();
        events.extend(case.loads.iter().copied().map(Event::Load));
        let ids: Vec<_> =
            case.objects().into_iter().map(|own| (own, self.id_for(own, case))).collect();
        let renumber = |id: &mut ObjectId| {
            *id = ids.iter().find(|pair| pair.0 == *id).map_or(*id, |pair| pair.1);
        };
        events.extend(case.events.iter().cloned().map(|mut event| {
            event.object_mut().into_iter().for_each(renumber);
            if let Event::Move(step) = &mut event {
                step.aim.iter_mut().for_each(renumber);
            }
            event
        }));
        for event in &events {
            match event {
                Event::Load(id) => drop(self.loaded.insert(*id)),
                Event::Unload(id) => drop(self.loaded.remove(id)),
                _ => {}
            }
        }
        events
    }

    /// As [`Self::play`], between a mark and the despawns that clear the case away.
    pub fn add(&mut self, name: &str, case: &Case) -> Vec<Event> {
        std::iter::once(Event::mark(name)).chain(self.play(&case.cleared_away())).collect()
    }

    /// Servers tell a player by his id.
    fn id_for(&mut self, own: ObjectId, case: &Case) -> ObjectId {
        if own > LAST_OWN_ID {
            return own;
        }
        let is_player = case.events.iter().any(|event| {
            matches!(event, Event::Spawn(spawn) if spawn.id == own && spawn.traits.contains(Traits::PLAYER))
        });
        let (first, count) = match is_player {
            true => (FIRST_PLAYER, &mut self.players),
            false => (FIRST_OBJECT, &mut self.objects),
        };
        *count += 1;
        ObjectId(first + *count - 1)
    }
}

/// The header of every made-up trace.
pub fn header() -> Header {
    Header { explicit_landblocks: true, ..Header::default() }
}

pub fn write_trace(events: &[Event], out: impl Write) -> Result<()> {
    let mut writer = trace::Writer::new(out, header(), &Notes::default())?;
    events.iter().try_for_each(|event| writer.event(event, None, None))?;
    writer.finish()?;
    Ok(())
}
