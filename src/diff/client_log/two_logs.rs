//! Comparing two logs, which are read and not replayed.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use floodmark_physics::Counts;
use floodmark_physics::event::{Event, Prepared, Spawn};
use floodmark_physics::id::{LandblockId, ObjectId};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use crate::capture::source::name;
use crate::capture::trace::Writer;
use crate::capture::{self, CapturedEvent, Header, Item, Notes, Source};
use crate::diff::verdict::Finding;
use crate::diff::{self, Cases, Diff, client_log};
use crate::observation::registrations::{LoggedRegistrations, LoggedSpawn};
use crate::observation::{Observation, Reports};
use crate::snapshot::{Recorder, Snapshot};
use crate::support::text::{counted, grouped, printable};

pub const NO_RESULTS: &str = "nothing compared: this log holds no shapes or cells; run the C# client \
    with ACDREAM_PROBE_BUILDING=1, or add floodmark's recorder to either client";

/// Compares two logs. The world, if there is one, tells spheres from BSP parts.
pub fn compare(
    paths: [&Path; 2],
    [before, after]: [impl Read; 2],
    reading: &capture::Options,
    options: &diff::Options,
) -> Result<Finding> {
    let world = reading.world.as_deref();
    let read = |text, path| Run::read(text, path, reading).with_context(|| name(path));
    let runs = [read(before, paths[0])?, read(after, paths[1])?];
    let mut notes = Notes::default();
    for (run, path) in runs.iter().zip(paths) {
        let of_file = |sentence: &String| format!("In {}: {sentence}", printable(&name(path)));
        notes.remarks.extend(run.notes.remarks.iter().map(of_file));
        notes.caveats.extend(run.notes.unrecorded.iter().map(of_file));
    }
    let [before, after] = &runs;
    let censuses = [&*before.registrations, &*after.registrations];
    let both = || paths.map(name).join(" and ");
    ensure!(
        before.registrations.kinds_only == after.registrations.kinds_only,
        "{}: only one has [floodmark] lines; compare each with a build, by --before recorded",
        both()
    );

    let diff = if before.registrations.kinds_only {
        notes.caveats.extend([0, 1].map(|n| skips(&printable(&name(paths[n])), censuses[n])));
        if world.is_none() {
            let caveat =
                "With no --world, a live owner's spheres count as bsp, as they were printed.";
            notes.caveats.push(caveat.to_owned());
        }
        client_log::between_runs(censuses, world, options, &mut notes.caveats)
    } else if before.events == after.events {
        // The marks were left out, so the cases are not known.
        let diff = diff::compare(&before.snapshot, &after.snapshot, options);
        diff.map(|diff| Diff { cases: Cases::default(), ..diff })
    } else {
        let caveat = "The runs have other events, so each owner was compared only as it entered the \
            world. To compare all that follows, check each log with --before recorded.";
        notes.caveats.push(caveat.to_owned());
        client_log::between_runs(censuses, world, options, &mut notes.caveats)
    };
    let counts = censuses
        .into_iter()
        .filter(|registrations| registrations.kinds_only)
        .map(counts_of)
        .collect();
    let diff = diff.with_context(both)?;
    if !before.registrations.kinds_only {
        diff.ensure_no_less_than("the first log", &diff.how_to_ignore()).with_context(both)?;
    }
    Ok(Finding::new(diff, notes, counts))
}

pub fn skips(name: &str, registrations: &LoggedRegistrations) -> String {
    let sweeps = match registrations.sweeps {
        0 => String::new(),
        sweeps => format!(", in {} (not compared)", counted(sweeps, "sweep")),
    };
    format!("Skipped primitives in {name}: {}{sweeps}.", grouped(registrations.skipped_primitives))
}

pub fn counts_of(registrations: &LoggedRegistrations) -> Counts {
    let &LoggedRegistrations { sweeps: moves, skipped_primitives, .. } = registrations;
    Counts { moves, skipped_primitives, ..Counts::default() }
}

/// One log, read without replaying it.
struct Run {
    registrations: Arc<LoggedRegistrations>,
    /// Empty for a log of probes.
    snapshot: Snapshot,
    /// A digest of the events, without their times.
    events: u64,
    notes: Notes,
}

impl Run {
    fn read(text: impl Read, path: &Path, reading: &capture::Options) -> Result<Self> {
        let mut digest = Writer::new(Xxh3Default::new(), Header::default(), &Notes::default())?;
        let (mut recorder, mut spawns, mut at) = (Recorder::default(), Arrivals::default(), 0);
        let mut notes = capture::read_log(text, reading, &mut |item| match item {
            Item::Header(Header { recorded: Some(reports), .. }) => {
                recorder.observe(Observation::Start { build: String::new(), reports })
            }
            // A note in one run must not put its events out of step with the other's.
            Item::Event(CapturedEvent { event: Event::Mark(_), .. }) => Ok(()),
            Item::Event(CapturedEvent { event, at: own, .. }) if recorder.reports().is_some() => {
                at = own.unwrap_or(at + 1);
                digest.event(&event, None, Some(at))?;
                spawns.take(at, &event);
                recorder.advance(at);
                recorder.event(&Prepared { at, time: None, event, missing: None });
                Ok(())
            }
            Item::Recorded(owner, fact) => recorder.observe(Observation::Fact { at, owner, fact }),
            _ => Ok(()),
        })?;
        notes.remarks.extend(Source::from(path).rotation());
        let snapshot = recorder.finish();
        let registrations =
            notes.registrations.take().unwrap_or_else(|| Arc::new(spawns.registrations(&snapshot)));
        ensure!(registrations.reports.intersects(Reports::ASPECTS), NO_RESULTS);
        Ok(Self { registrations, snapshot, events: digest.finish()?.digest(), notes })
    }
}

/// How each object of a recorder's log first entered the world.
#[derive(Default)]
struct Arrivals {
    outside: FxHashMap<ObjectId, Spawn>,
    entered: BTreeMap<ObjectId, (u64, Spawn)>,
    landblocks: BTreeSet<LandblockId>,
}

impl Arrivals {
    fn take(&mut self, at: u64, event: &Event) {
        self.landblocks.extend(event.place().map(|place| place.cell.landblock()));
        let entering = match event {
            Event::Load(id) => {
                self.landblocks.insert(*id);
                None
            }
            Event::Spawn(spawn) if spawn.place.is_none() => {
                return drop(self.outside.insert(spawn.id, (**spawn).clone()));
            }
            Event::Spawn(spawn) => Some((**spawn).clone()),
            Event::Position(to) => self.outside.remove(&to.id).map(|spawn| Spawn {
                place: Some(to.place),
                rotation: to.rotation.unwrap_or(spawn.rotation),
                ..spawn
            }),
            _ => None,
        };
        if let Some(spawn) = entering {
            self.entered.entry(spawn.id).or_insert((at, spawn));
        }
    }

    fn registrations(self, snapshot: &Snapshot) -> LoggedRegistrations {
        let live = self.entered.into_values().filter_map(|(at, spawn)| {
            let registered = client_log::registration(snapshot.owners.get(&spawn.id.into())?, at)?;
            Some(LoggedSpawn { cell: spawn.place?.cell, spawn, visit: 0, registered })
        });
        let statics = snapshot.owners.iter().filter(|(key, _)| !key.is_live());
        let statics = statics.filter_map(|(&key, history)| {
            Some((key, client_log::registration(history, history.changes.first()?.when.at?)?))
        });
        let statics: BTreeMap<_, _> = statics.collect();
        let listed: BTreeSet<_> = statics.keys().filter_map(|key| key.landblock()).collect();
        LoggedRegistrations {
            reports: snapshot.reports & (Reports::STATE | Reports::OWNERS),
            kinds_only: false,
            landblocks: &self.landblocks | &listed,
            listed,
            live: live.collect(),
            statics,
            sweeps: 0,
            skipped_primitives: 0,
        }
    }
}
