//! Lines that start with `[floodmark] `, each a trace event or an observation.
//!
//! What the results cover has to be known before the first event is passed on, and a result may be
//! printed long after its event. So events and results wait in two temporary files.

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Context, Result, anyhow, bail, ensure};
use floodmark_physics::event::Event;
use floodmark_physics::id::{ObjectId, OwnerKey};
use floodmark_physics::world::World;
use serde::Deserialize;

use super::queue::{Queue, Waiting};
use crate::capture::lines::Lines;
use crate::capture::trace::{self, Parsed};
use crate::capture::{CapturedEvent, Header, Item, Location, Notes, Sink};
use crate::observation::statics::Statics;
use crate::observation::{Fact, Observation, Reports, wire};
use crate::support::text::counted;

/// As much of a line as it takes to file it.
#[derive(Deserialize)]
#[serde(expecting = "one JSON object")]
struct Heading<'a> {
    ev: Option<&'a str>,
    obs: Option<&'a str>,
    at: Option<u32>,
    id: Option<OwnerKey>,
}

pub(super) struct RecorderLines {
    /// An empty line stands for the start of another session.
    events: Queue,
    results: Queue,
    header: Option<(Header, Notes)>,
    /// What `start` says, and what has been seen.
    declared: Option<Reports>,
    seen: Reports,
    /// The number of the latest event, and the one before its session's first.
    at: u64,
    session: u64,
    cut_off: Option<Location>,
    /// Room for spelling `at`.
    digits: String,
}

impl RecorderLines {
    pub fn new() -> Self {
        Self {
            events: Queue::default(),
            results: Queue::default(),
            header: None,
            declared: None,
            seen: Reports::empty(),
            at: 0,
            session: 0,
            cut_off: None,
            digits: String::new(),
        }
    }

    pub fn take(&mut self, json: &[u8], lines: &Lines) -> Result<()> {
        let (location, line) = (lines.location(), lines.number());
        // A console's code page may have mangled a name, which is never compared.
        let json =
            &*str::from_utf8(json).map_or_else(|_| String::from_utf8_lossy(json), Into::into);
        // The commonest lines are filed unread, since they are parsed when they are passed on.
        if !lines.is_unfinished() && !json.contains(r#""at""#) {
            if json.starts_with(r#"{"ev":"position""#) {
                self.at += 1;
                return self.events.push(&[json], self.at, line);
            } else if self.declared.is_some() && json.starts_with(r#"{"obs":"cells""#) {
                return self.push_for_last_event(json, line);
            }
        }
        let heading: Heading = match serde_json::from_str(json) {
            Ok(heading) => heading,
            Err(error) if error.is_eof() && lines.is_unfinished() => {
                self.cut_off = Some(location);
                return Ok(());
            }
            Err(error) => bail!("{location}: {}", trace::complaint(&error)),
        };
        let own_at = heading.at.map(|at| self.session + u64::from(at));
        match (heading.ev, heading.obs) {
            (Some("trace"), None) => {
                if let Parsed::Header(header, notes) = trace::parse_line(json, location)? {
                    self.header.get_or_insert((header, notes));
                }
                self.begin_session(line)
            }
            (Some(_), None) => {
                self.at = own_at.unwrap_or(self.at + 1);
                self.events.push(&[json], self.at, line)
            }
            (None, Some("start")) => {
                if let (Observation::Start { reports, .. }, _) =
                    observations(json, None).context(location)?
                {
                    self.declared =
                        Some(self.declared.map_or(reports, |earlier| earlier & reports));
                }
                Ok(())
            }
            (None, Some("end")) => Ok(()),
            (None, Some(kind)) => {
                let is_live = heading.id.is_some_and(OwnerKey::is_live);
                self.seen |= if is_live { Reports::LIVE } else { Reports::STATIC };
                self.seen |= match kind {
                    "moved" => Reports::MOVES,
                    "placed" => Reports::PLACEMENTS,
                    "ticked" => Reports::TICKS,
                    _ => Reports::ASPECTS.named(kind).unwrap_or(Reports::empty()),
                };
                match own_at {
                    Some(at) => self.results.push(&[json], at, line),
                    None => self.push_for_last_event(json, line),
                }
            }
            _ => bail!(
                "{location}: after [floodmark] comes an event (`ev`) or an observation (`obs`)"
            ),
        }
    }

    fn push_for_last_event(&mut self, json: &str, line: u64) -> Result<()> {
        let open = json.strip_suffix('}').unwrap_or(json);
        self.digits.clear();
        write!(self.digits, "{}", self.at)?;
        self.results.push(&[open, ",\"at\":", &self.digits, "}"], self.at, line)
    }

    fn begin_session(&mut self, line: u64) -> Result<()> {
        if self.at > self.session {
            self.at += 1;
            self.session = self.at;
            self.events.push(&[], self.at, line)?;
        }
        Ok(())
    }

    pub fn pass_on(self, world: Option<&World>, sink: &mut Sink) -> Result<Notes> {
        let (header, mut notes) = self.header.unwrap_or_default();
        let recorded = self.declared.or(Some(self.seen).filter(|seen| !seen.is_empty()));
        sink(Item::Header(Header { recorded, ..header }))?;
        if let Some(location) = self.cut_off {
            notes
                .remarks
                .push(format!("The log is cut off at {location}; its last event is left out."));
        }
        // The last event of a log that is cut off may lack some of its results.
        let end = if self.cut_off.is_some() { self.at } else { u64::MAX };
        let statics = world.map(|world| Statics::new(world.archive().clone()));
        let mut merge = Merge { sink, statics, objects: BTreeMap::new(), at: 0, strays: 0 };
        let (mut events, mut results) = (self.events.drain(end), self.results.drain(end));
        while let Some(event) = events.next_before(end)? {
            while let Some(result) = results.next_before(event.1)? {
                merge.result(result)?;
            }
            merge.event(event)?;
        }
        while let Some(result) = results.next_before(end)? {
            merge.result(result)?;
        }
        if merge.strays > 0 {
            let results = counted(merge.strays, "result");
            notes
                .unrecorded
                .push(format!("Passed over {results} from before an owner's first event."));
        }
        Ok(notes)
    }
}

/// Passes on each event, and then its results.
struct Merge<'a, 's> {
    sink: &'a mut Sink<'s>,
    statics: Option<Statics>,
    /// Each object that was ever made, and whether it still exists.
    objects: BTreeMap<ObjectId, bool>,
    at: u64,
    strays: u64,
}

impl Merge<'_, '_> {
    fn event(&mut self, (json, at, location): Waiting) -> Result<()> {
        if json.is_empty() {
            return self.end_session(at, location);
        }
        let Parsed::Event(entry) = trace::parse_line(json, location)? else { return Ok(()) };
        match &entry.event {
            Event::Spawn(spawn) => drop(self.objects.insert(spawn.id, true)),
            Event::Despawn(id) => {
                self.objects.entry(*id).and_modify(|exists| *exists = false);
            }
            _ => {}
        }
        self.send(entry, at)
    }

    fn send(&mut self, entry: CapturedEvent, at: u64) -> Result<()> {
        let is_next = at == std::mem::replace(&mut self.at, at) + 1;
        (self.sink)(Item::Event(CapturedEvent { at: (!is_next).then_some(at), ..entry }))
    }

    fn end_session(&mut self, at: u64, location: Location) -> Result<()> {
        let entry = |event| CapturedEvent { event, time: None, at: None, location };
        self.send(entry(Event::Mark("another session".to_owned())), at)?;
        for (id, _) in std::mem::take(&mut self.objects).into_iter().filter(|&(_, exists)| exists) {
            self.send(entry(Event::Despawn(id)), at)?;
            (self.sink)(Item::Recorded(id.into(), Fact::Gone))?;
        }
        Ok(())
    }

    fn result(&mut self, (json, at, location): Waiting) -> Result<()> {
        ensure!(
            at == self.at,
            "{location}: `at` is of no event, or falls; leave it out, and print each observation \
             after its event"
        );
        let (found, misplaced) = observations(json, self.statics.as_mut()).context(location)?;
        let Observation::Fact { owner, fact, .. } = found else { return Ok(()) };
        if at == 0 || matches!(owner, OwnerKey::Live(id) if !self.objects.contains_key(&id)) {
            self.strays += 1;
            return Ok(());
        }
        (self.sink)(Item::Recorded(owner, fact))?;
        match misplaced {
            Some(Observation::Fact { fact, .. }) => (self.sink)(Item::Recorded(owner, fact)),
            _ => Ok(()),
        }
    }
}

fn observations(
    json: &str,
    mut statics: Option<&mut Statics>,
) -> Result<(Observation, Option<Observation>)> {
    let line =
        wire::Line::parse(json.as_bytes()).map_err(|error| anyhow!(trace::complaint(&error)))?;
    line.into_observations(&mut |name| {
        let needed = "this static has no `id`, and finding its key takes a world; give --world";
        statics.as_mut().context(needed)?.key(name)
    })
}
