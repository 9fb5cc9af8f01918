//! One pass over a capture: it is read once, prepared once, and given to each build.

mod cursor;
pub mod engine_input;
mod last_floods;
mod listener;
mod logs;
pub mod rerun;
mod runner;
pub mod serve;
pub mod spool;
mod threads;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use floodmark_physics::Counts;
use floodmark_physics::event::{Content, Prepared};
use floodmark_physics::id::ObjectId;
use floodmark_physics::prepare::{Findings, Preparer};
use floodmark_physics::results::StepKind;
use floodmark_physics::world::World;
use rustc_hash::FxHashSet;

pub use self::cursor::{Cursor, EventWatcher, RuleSetRun};
pub use self::last_floods::{FloodSource, LastFlood, LastFloods};
pub use self::listener::{Both, Listener, NoListener};
pub use self::runner::{Runner, ensure_no_shrinking};
pub use self::threads::Threads;
use crate::capture::{Header, Item, Location, Notes, Sink};
use crate::engine::{Build, Engine, EngineFailure, Settings};
use crate::support::text::counted;

/// Fewer strays than this, or a smaller share than one in this many, are not worth a remark.
const MANY_STRAYS: u64 = 5;
const STRAY_SHARE: u64 = 10;

#[derive(Default)]
pub struct Options {
    /// Go on without a Setup or a cell that the world lacks.
    pub allow_missing: bool,
    pub engines: Settings,
}

impl Options {
    /// As [`Settings::afresh`].
    #[must_use]
    pub fn afresh(&self, patience: Duration) -> Self {
        Self { engines: self.engines.afresh(patience), ..*self }
    }
}

/// What a replay rests on.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    pub notes: Notes,
    /// The number of the last event.
    pub events: u64,
    pub needs: BTreeSet<Content>,
    /// Events were left out for want of an animation, so `needs` is not all that they need.
    pub lacks_animations: bool,
    /// For each build. Only the built-in core counts.
    pub counts: Vec<Counts>,
}

/// Replays the items that `read` gives to its sink.
pub fn run(
    world: &World,
    builds: &[Build],
    options: &Options,
    listener: &mut dyn Listener,
    read: impl FnOnce(&mut Sink) -> Result<Notes>,
) -> Result<Outcome> {
    let preparer = Preparer::new(world, options.allow_missing);
    let settings = &options.engines;
    let (header, steps, engines) = Default::default();
    let mut replay = Replay { world, builds, settings, listener, preparer, header, steps, engines };
    let mut notes = read(&mut |item| replay.take(item))?;
    replay.start(&Header::default())?;
    if builds.iter().any(|build| build.on(&replay.header) == Build::Recorded) {
        notes.use_recorded();
    }
    let Replay { listener, preparer, engines, header, .. } = replay;
    let findings = preparer.finish();
    add_findings(&findings, header, &mut notes);
    let counts = engines.into_iter().flatten().enumerate().map(|(side, mut engine)| {
        let out = &mut |observation| listener.observation(side, observation);
        let counts = engine.finish(findings.events, out)?;
        notes.remarks.extend(engine.remark());
        Ok(counts)
    });
    Ok(Outcome {
        counts: counts.collect::<Result<_>>()?,
        notes,
        events: findings.events,
        needs: findings.needs,
        lacks_animations: findings.not_packed > 0,
    })
}

struct Replay<'a> {
    world: &'a World,
    builds: &'a [Build],
    settings: &'a Settings,
    listener: &'a mut dyn Listener,
    preparer: Preparer<'a>,
    header: Header,
    steps: StepsOfEvent,
    /// They start at the first item, so that an unreadable capture starts no process.
    engines: Option<Vec<Box<dyn Engine + 'a>>>,
}

/// The steps that have the latest `at`. An answer names its step by no more than this.
#[derive(Default)]
struct StepsOfEvent {
    at: u64,
    steps: FxHashSet<(ObjectId, StepKind)>,
}

impl StepsOfEvent {
    #[inline]
    fn admit(&mut self, &Prepared { at, ref event, .. }: &Prepared) -> Result<()> {
        let Some(step @ (mover, kind)) = StepKind::of(event) else { return Ok(()) };
        if std::mem::replace(&mut self.at, at) != at {
            self.steps.clear();
        }
        ensure!(
            self.steps.insert(step),
            "this is the second {} of {mover} with `at` {at}, and their results could not be told \
             apart; give it a number of its own, or leave `at` out",
            kind.noun()
        );
        Ok(())
    }
}

/// Adds what a user can do about content that the world lacks.
fn advise(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(floodmark_physics::Error::Missing(_)) => anyhow::anyhow!(
            "{error}. Check that the world is the one that the capture was made on, or pass \
             --allow-missing to go on without it"
        ),
        _ => error,
    }
}

impl Replay<'_> {
    #[inline]
    fn start(&mut self, header: &Header) -> Result<()> {
        if self.engines.is_none() {
            self.preparer.explicit_landblocks = header.explicit_landblocks;
            self.header = *header;
            self.listener.header(header);
            let engines = self.builds.iter().enumerate().map(|(side, build)| {
                build.start(self.world, header, self.settings, &mut |observation| {
                    self.listener.observation(side, observation)
                })
            });
            self.engines = Some(engines.collect::<Result<_>>()?);
        }
        Ok(())
    }

    fn take(&mut self, item: Item) -> Result<()> {
        match &item {
            Item::Header(header) => self.start(header)?,
            _ => self.start(&Header::default())?,
        }
        let Self { listener, preparer, engines, steps, .. } = self;
        let engines = engines.as_deref_mut().unwrap_or_default();
        match item {
            Item::Header(_) => Ok(()),
            Item::Event(entry) => {
                let location = entry.location;
                let done = preparer.push(entry.event, entry.at, entry.time, &mut |event| {
                    steps.admit(event)?;
                    listener.event(event)?;
                    engines.iter_mut().enumerate().try_for_each(|(side, engine)| {
                        engine.apply(event, &mut |observation| {
                            listener.observation(side, observation)
                        })
                    })
                });
                done.map_err(advise).map_err(|error| {
                    let is_elsewhere = location == Location::Nowhere || error.is::<EngineFailure>();
                    if is_elsewhere { error } else { error.context(location) }
                })
            }
            Item::Recorded(owner, fact) => {
                listener.recorded(preparer.at(), owner, &fact);
                engines.iter_mut().enumerate().try_for_each(|(side, engine)| {
                    let out = &mut |observation| listener.observation(side, observation);
                    engine.recorded(preparer.at(), owner, &fact, out)
                })
            }
        }
    }
}

/// Adds what a verdict should say to the capture's own notes.
fn add_findings(found: &Findings, header: Header, notes: &mut Notes) {
    notes.passed_over += found.passed_over;
    if let Some(first) = found.missing.first() {
        let count = found.missing.len();
        notes.remarks.push(format!(
            "The world lacks {count} of the Setups and cells named, such as {first}."
        ));
    }
    if found.without_setup > 0 {
        let updates = counted(found.without_setup, "update");
        notes.caveats.push(format!(
            "Passed over {updates} for objects whose Setup is missing from the world."
        ));
    }
    // A trace that does its own loading was made for its world, and names wrong cells on purpose.
    let has_many_strays = found.strays >= MANY_STRAYS && found.strays * STRAY_SHARE >= found.places;
    if has_many_strays && !header.explicit_landblocks {
        notes.remarks.push(format!(
            "{} of {} positions lie outside the cell that they name. The capture may have been \
                 made on other data files.",
            found.strays, found.places
        ));
    }
    if found.not_packed > 0 {
        notes.caveats.push(format!(
            "This pack lacks the animations for {} of the motions and derived ticks, which were \
             left out; pack again from the full data files.",
            found.not_packed
        ));
    }
    // A sentence for each, since a verdict on several captures says each sentence once.
    for (has_any, what) in [(found.has_derived_moves, "moves"), (found.has_derived_ticks, "ticks")]
    {
        notes.caveats.extend(
            has_any.then(|| format!("Some {what} were derived by floodmark, not recorded.")),
        );
    }
}
