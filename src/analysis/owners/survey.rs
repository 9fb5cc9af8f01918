//! What a search for owners needs of a capture and its prepared events no longer hold: the objects
//! whose Setup the world lacks, and the times of events that were passed over.

use anyhow::{Result, bail, ensure};
use floodmark_physics::event::{Event, Missing};
use floodmark_physics::id::ObjectId;
use floodmark_physics::world::World;
use rustc_hash::FxHashMap;

use super::Sighting;
use crate::capture::{self, CapturedEvent, Item, Notes, Source};
use crate::replay::spool::Spool;
use crate::replay::{self, Runner};

pub struct Survey<'w> {
    world: &'w World,
    /// The moment that is asked about. Later events change no sighting.
    time: Option<f64>,
    is_past: bool,
    /// The earliest time and the latest.
    span: Option<(f64, f64)>,
    at: u64,
    missing: FxHashMap<ObjectId, Sighting>,
}

impl<'w> Survey<'w> {
    pub fn new(world: &'w World, time: Option<f64>) -> Self {
        Self { world, time, is_past: false, span: None, at: 0, missing: FxHashMap::default() }
    }

    /// Reads a capture, and gives its prepared events.
    ///
    /// # Errors
    /// Those of a replay.
    pub fn read(&mut self, runner: &Runner, source: &Source) -> Result<(Spool, Notes)> {
        // A search writes no file, and is how a name is turned into a key.
        let options = capture::Options { keep_names: true, ..runner.capture.clone() };
        let mut spool = Spool::default();
        let outcome = replay::run(runner.world, &[], runner.replay, &mut spool, |sink| {
            capture::read(source, &options, &mut |item| self.take(&item).and_then(|()| sink(item)))
        })?;
        Ok((spool, outcome.notes))
    }

    fn take(&mut self, item: &Item) -> Result<()> {
        let Item::Event(CapturedEvent { event, time, at, .. }) = item else { return Ok(()) };
        self.at = at.unwrap_or(self.at + 1);
        if let Some(now) = *time {
            let (first, last) = self.span.unwrap_or((now, now));
            self.span = Some((first.min(now), last.max(now)));
            self.is_past |= self.time.is_some_and(|time| now > time);
        }
        match event {
            _ if self.is_past => {}
            Event::Spawn(spawn) if self.world.model(spawn.setup)?.is_some() => {
                self.missing.remove(&spawn.id);
            }
            Event::Spawn(spawn) => {
                let sighting = Sighting {
                    key: spawn.id.into(),
                    model: spawn.setup,
                    name: spawn.name.clone(),
                    state: spawn.state.unwrap_or_default(),
                    place: spawn.place,
                    is_in_world: false,
                    missing: Some(Missing::Setup(spawn.setup)),
                    first_at: self.missing.get(&spawn.id).map_or(self.at, |old| old.first_at),
                    gone_at: None,
                    distance: None,
                };
                self.missing.insert(spawn.id, sighting);
            }
            update => self.update(update),
        }
        Ok(())
    }

    fn update(&mut self, event: &Event) {
        let known = event.object().and_then(|id| self.missing.get_mut(&id));
        let Some(one) = known.filter(|one| one.gone_at.is_none()) else { return };
        one.place = event.place().or(one.place);
        match event {
            Event::State(_, state) => one.state = *state,
            Event::Despawn(_) => one.gone_at = Some(self.at),
            _ => {}
        }
    }

    /// The objects whose Setup the world lacks.
    ///
    /// # Errors
    /// If the capture does not reach the time that was asked about.
    pub(super) fn finish(self) -> Result<impl Iterator<Item = Sighting>> {
        if let Some(time) = self.time {
            let Some((first, last)) = self.span else {
                bail!("the capture has no times; leave out --time");
            };
            ensure!(
                (first..=last).contains(&time),
                "--time {time} is {} the capture, whose events run from {first} s to {last} s; \
                 give a time between those, or leave it out",
                if time < first { "before the start of" } else { "past the end of" }
            );
        }
        Ok(self.missing.into_values())
    }
}
