//! A file back to a snapshot. Anything unexpected is an error, so that a damaged baseline
//! can never pass as a shorter one.

use std::collections::BTreeMap;
use std::io::Read;
use std::num::NonZeroU32;

use anyhow::{Context, Result, anyhow, bail, ensure};
use floodmark_physics::event::{Contact, Content, Missing, Place};
use floodmark_physics::geometry::Plane;
use floodmark_physics::id::{CellId, ModelId, OwnerKey};
use floodmark_physics::results::{Moved, StepKind, Unknown};

use super::steps::TickValues;
use super::ticking::Effect;
use super::words::{Lines, Words, unexpected};
use super::{
    CaseStart, ChangeKind, EventStamp, History, HistoryChange, OwnCount, Snapshot, Step, VERSION,
    format1, poses,
};
use crate::observation::{FloodSet, Inventory, Misplacement, Reports};
use crate::support::progress::Task;

/// The largest snapshot, in bytes.
pub const LARGEST: u64 = 1 << 30;

/// The most ticks that a snapshot's `times` may stand for, which is about as many as it could spell.
const MOST_REPEATS: u64 = 30_000_000;

/// As [`parse`], from UTF-8 bytes, with advice in its errors.
///
/// # Errors
/// Also if the input cannot be read or is too large.
pub fn read(input: impl Read) -> Result<Snapshot> {
    let mut bytes = Vec::new();
    let length = input.take(LARGEST + 1).read_to_end(&mut bytes)? as u64;
    ensure!(length <= LARGEST, "the snapshot is larger than 1 GiB; split its trace");
    parse(&str::from_utf8(&bytes).map_or_else(|_| String::from_utf8_lossy(&bytes), Into::into))
        .map_err(|error| anyhow!("{error:#}; restore it from version control, or write it again"))
}

/// Reads a whole snapshot file, with any header of insta's and either line end.
///
/// # Errors
/// If it is cut off, damaged or of a newer version. The message names the line.
pub fn parse(text: &str) -> Result<Snapshot> {
    let mut lines = Lines::new(text);
    let task = Task::open_ended("owners of a baseline");
    record(&mut lines, &task).with_context(|| format!("line {}", lines.number.max(1)))
}

fn record(lines: &mut Lines, task: &Task) -> Result<Snapshot> {
    let (mut snapshot, mut words) = header(lines)?;
    let mut repeats = 0;
    while !words.take("content") {
        if !snapshot.is_format_1 {
            words.expect("owner")?;
        }
        let owner: OwnerKey = words.value("an owner")?;
        ensure!(!snapshot.owners.contains_key(&owner), "{owner} is listed twice");
        let history;
        (history, words) = OwnerLines::read(&snapshot, &mut repeats, words, lines)?;
        ensure!(history.has_results() || !history.changes.is_empty(), "{owner} has no lines");
        if history.has_results() {
            ensure_declared(snapshot.reports, Reports::kind_of(owner))?;
        }
        if history.steps.has(StepKind::Tick) {
            snapshot.ticking.add(0, owner, Effect::Ticks);
        }
        snapshot.owners.insert(owner, task.count(history));
    }
    words.end()?;
    (snapshot.content, snapshot.case_hashes) = content(lines)?;
    ensure!(lines.next().is_err(), "there is text after the closing \"end\"");
    Ok(snapshot)
}

/// A snapshot with no owners yet, and the line after the header.
fn header<'a>(lines: &mut Lines<'a>) -> Result<(Snapshot, Words<'a>)> {
    ensure!(lines.next()?.0.trim() == "---", "this is not a snapshot, which starts with \"---\"");
    while lines.next()?.0.trim_end() != "---" {}

    let mut words = lines.next()?;
    words.expect("floodmark")?;
    words.expect("snapshot")?;
    let version: u32 = words.value("a version")?;
    ensure!(
        (1..=VERSION).contains(&version),
        "this floodmark reads snapshots of versions 1 to {VERSION}, not {version}"
    );
    words.end()?;

    let is_format_1 = version == 1;
    let aspects = if is_format_1 { format1::ASPECTS } else { Reports::ASPECTS };
    let mut reports = lines.next()?.flags("reports", aspects)?
        | lines.next()?.flags("owners", Reports::OWNERS)?;
    let mut words = lines.next()?;
    let mut has_line = |text: &str| {
        let is_there = !is_format_1 && words.0.trim() == text;
        words = if is_there { lines.next()? } else { words };
        anyhow::Ok(is_there)
    };
    let (is_recording, lacks_rotations) = (has_line("recorded")?, has_line("without rotations")?);
    let has_rotations = reports.contains(Reports::MOVES) && !lacks_rotations && !is_format_1;
    reports.set(Reports::ROTATIONS, has_rotations);
    Ok((Snapshot { is_recording, is_format_1, ..Snapshot::new(reports, BTreeMap::new()) }, words))
}

/// What the header leaves out is not compared, so it must not leave out what the body holds.
fn ensure_declared(declared: Reports, any_of: Reports) -> Result<()> {
    ensure!(
        declared.intersects(any_of),
        "the body holds more than the header says, which does not name {}",
        any_of.names().join(" or ")
    );
    Ok(())
}

/// The lines of one owner so far.
struct OwnerLines<'r> {
    snapshot: &'r Snapshot,
    /// How many ticks the file's `times` have stood for so far.
    repeats: &'r mut u64,
    history: History,
    count: OwnCount,
    /// The one that its shapes last had.
    model: Option<ModelId>,
    last_step: Option<(OwnCount, StepKind)>,
    /// The last step, until the lines that amend it are over, and how many like it there are.
    step: Option<(Step, u32)>,
    tick: TickValues,
    /// What a step has unless such a line says otherwise.
    cell: CellId,
    contact: Option<Contact>,
    unknown: Unknown,
}

impl<'r> OwnerLines<'r> {
    /// `words` follow the owner's key. Also gives the line after the owner's last.
    fn read<'a>(
        snapshot: &'r Snapshot,
        repeats: &'r mut u64,
        mut words: Words<'a>,
        lines: &mut Lines<'a>,
    ) -> Result<(History, Words<'a>)> {
        let name = words.name()?;
        let has_model = words.take("setup") || words.take("gfxobj");
        let model = has_model.then(|| words.value("a model")).transpose()?;
        let history = History { name, model, ..History::default() };
        let (count, last_step, step, tick, cell, contact, unknown) = Default::default();
        let mut owner = Self {
            snapshot,
            repeats,
            history,
            count,
            model,
            last_step,
            step,
            tick,
            cell,
            contact,
            unknown,
        };
        loop {
            words.end()?;
            words = lines.next()?;
            if !owner.line(&mut words)? {
                owner.end_step()?;
                return Ok((owner.history, words));
            }
        }
    }

    /// False if the line is not this owner's.
    fn line(&mut self, words: &mut Words) -> Result<bool> {
        match words.peek() {
            "and" => match self.history.changes.last_mut().map(|change| &mut change.kind) {
                Some(ChangeKind::Shapes(Inventory { shapes, .. })) => {
                    words.word();
                    shapes.push(words.shape()?);
                }
                _ => bail!("\"and\" follows no shape"),
            },
            first if self.snapshot.is_format_1 && first.starts_with('#') => self.old_line(words)?,
            "owner" | "content" => return Ok(false),
            _ if self.snapshot.is_format_1 => return Ok(false),
            "in" | "on" | "unknown" => self.amend_step(words.word(), words)?,
            _ => self.timed_line(words)?,
        }
        Ok(true)
    }

    fn old_line(&mut self, words: &mut Words) -> Result<()> {
        let count = format1::count(words)?;
        if let Some(line) = format1::move_line(words, count)? {
            ensure_declared(self.snapshot.reports, Reports::MOVES)?;
            self.history.landblocks.insert(line.place.cell.landblock());
            self.history.digests.push(line);
            return Ok(());
        }
        ensure!(self.count <= count, "the count is lower than the one above it");
        self.count = count;
        self.change(words.word(), words)
    }

    fn timed_line(&mut self, words: &mut Words) -> Result<()> {
        self.end_step()?;
        let verb = self.advance(words)?;
        let (kind, derived) = match verb {
            "move" => (StepKind::Move, false),
            "walk" => (StepKind::Move, true),
            "place" => (StepKind::Placement, false),
            "tick" => (StepKind::Tick, false),
            "derived" if words.take("tick") => (StepKind::Tick, true),
            "poses" => return self.poses(words),
            "case" => {
                let name = words.name()?.context("the case has no name")?.into();
                self.history.cases.push(CaseStart { name, events_before: self.count.events });
                return Ok(());
            }
            _ => return self.change(verb, words),
        };
        ensure_declared(self.snapshot.reports, Reports::of_step(kind))?;
        ensure!(self.last_step < Some((self.count, kind)), "the event has such a step already");
        let mut result = result(kind, words)?;
        let times = if kind == StepKind::Tick { self.tick(&mut result, words)? } else { 1 };
        let events = self.count.events.checked_add(times - 1).context("the count is too large")?;
        self.last_step = Some((OwnCount { events, ..self.count }, kind));
        self.step =
            Some((Step { kind, when: self.when(), derived, is_lost: false, result }, times));
        Ok(())
    }

    /// Reads what only a tick's line has, and gives the number of ticks that it stands for.
    fn tick(&mut self, result: &mut Moved, words: &mut Words) -> Result<u32> {
        ensure!(result.ok && result.collision_normal.is_none(), "a tick has no such result");
        result.rotation = result.rotation.or(self.tick.rotation);
        result.velocity = words.optional("velocity")?.or(self.tick.velocity);
        let state = words.take("state").then(|| words.value("a state word")).transpose()?;
        result.state = state.or(self.tick.state);
        if !words.take("times") {
            return Ok(1);
        }
        let times: NonZeroU32 = words.value("a number of ticks")?;
        *self.repeats += u64::from(times.get());
        ensure!(*self.repeats <= MOST_REPEATS, "it has more than {MOST_REPEATS} repeated ticks");
        Ok(times.get())
    }

    /// Each frame is the shapes before it, with some moved.
    fn poses(&mut self, words: &mut Words) -> Result<()> {
        let mut changes = self.history.changes.iter().rev().map(|change| &change.kind);
        let Some(ChangeKind::Shapes(inventory)) =
            changes.find(|kind| matches!(kind, ChangeKind::Shapes(_) | ChangeKind::Gone))
        else {
            bail!("\"poses\" follows no shapes");
        };
        let mut inventory = inventory.clone();
        loop {
            poses::read(words, &mut inventory.shapes)?;
            let kind = ChangeKind::Shapes(inventory.clone());
            self.history.changes.push(HistoryChange { when: self.when(), kind });
            if !words.peek().starts_with('+') {
                return Ok(());
            }
            self.add_events(words.word())?;
        }
    }

    fn add_events(&mut self, word: &str) -> Result<()> {
        let events = add(self.count.events.into(), word)?.try_into()?;
        self.count = OwnCount { events, loads: 0, late: 0 };
        Ok(())
    }

    /// Reads how much later the line is than the one above it, and gives the word after that.
    fn advance<'a>(&mut self, words: &mut Words<'a>) -> Result<&'a str> {
        let mut word = words.word();
        if word.starts_with('+') {
            self.add_events(word)?;
            word = words.word();
        }
        let count = &mut self.count;
        if word == "load" {
            let loads = add(count.loads.into(), words.word())?.try_into()?;
            (*count, word) = (OwnCount { loads, late: 0, ..*count }, words.word());
        }
        if word == "late" {
            (count.late, word) = (add(count.late, words.word())?, words.word());
        }
        Ok(word)
    }

    fn when(&self) -> EventStamp {
        EventStamp { at: None, count: Some(self.count) }
    }

    fn change(&mut self, verb: &str, words: &mut Words) -> Result<()> {
        let kind = match verb {
            "gone" => ChangeKind::Gone,
            "missing" if words.take("setup") => {
                ChangeKind::Missing(Missing::Setup(words.value("a Setup")?))
            }
            "missing" if words.take("cell") => {
                ChangeKind::Missing(Missing::Cell(words.value("a cell")?))
            }
            "misplaced" => {
                let origin = words.field("at")?.into();
                ChangeKind::Misplaced(Misplacement { origin, expected: words.optional("for")? })
            }
            "cells" => ChangeKind::Cells(FloodSet { route: None, cells: words.cells()? }),
            "shapes" => {
                if words.take("of") {
                    self.model = Some(words.value("a model")?);
                }
                let shapes = if words.take("none") { Vec::new() } else { vec![words.shape()?] };
                ChangeKind::Shapes(Inventory {
                    model: self.model.context("these shapes have no model")?,
                    shapes,
                })
            }
            other => return Err(unexpected(other, "shapes, cells, a step or the like")),
        };
        ensure_declared(self.snapshot.reports, kind.reports())?;
        self.history.changes.push(HistoryChange { when: self.when(), kind });
        Ok(())
    }

    fn amend_step(&mut self, verb: &str, words: &mut Words) -> Result<()> {
        ensure!(self.step.is_some(), "\"{verb}\" follows no step");
        match verb {
            "in" => self.cell = words.value("a cell")?,
            "on" if words.take("nothing") => self.contact = None,
            "on" => {
                let (normal, [d]) = (words.numbers()?.into(), words.field("d")?);
                words.expect("of")?;
                let (cell, water) = (words.value("a cell")?, words.take("water"));
                self.contact = Some(Contact { plane: Plane { normal, d }, cell, water });
            }
            _ => {
                ensure!(self.snapshot.is_recording, "only a recording may have unknown fields");
                self.unknown = words.unknown_fields()?;
            }
        }
        Ok(())
    }

    fn end_step(&mut self) -> Result<()> {
        let Some((mut step, times)) = self.step.take() else { return Ok(()) };
        let result = &mut step.result;
        if result.ok {
            (result.contact, result.unknown) = (self.contact, self.unknown);
        }
        if result.ok || step.kind == StepKind::Move {
            result.place.cell = self.cell;
        }
        if step.kind == StepKind::Tick {
            let unknown = self.unknown;
            result.rotation = known(result.rotation, unknown, Unknown::ROTATION)?;
            result.velocity = known(result.velocity, unknown, Unknown::VELOCITY)?;
            result.state = known(result.state, unknown, Unknown::STATE)?;
            self.tick = TickValues::of(result);
        }
        self.history.visit(&step);
        for _ in 1..times {
            self.history.steps.push(step.clone());
            step.when.count.iter_mut().for_each(|count| count.events += 1);
        }
        self.history.steps.push(step);
        Ok(())
    }
}

/// A value of a tick, which it must have unless that is unknown.
fn known<T>(value: Option<T>, unknown: Unknown, field: Unknown) -> Result<Option<T>> {
    if unknown.contains(field) {
        return Ok(None);
    }
    value.map(Some).with_context(|| format!("the tick above has no {}", field.names().concat()))
}

/// A count, after a word such as `+3`.
fn add(count: u64, word: &str) -> Result<u64> {
    let more = word.strip_prefix('+').and_then(|digits| digits.parse().ok());
    let sum = more.filter(|&more| more > 0).and_then(|more| count.checked_add(more));
    sum.ok_or_else(|| unexpected(word, "a count such as +3"))
}

/// What a step's own line says of it.
fn result(kind: StepKind, words: &mut Words) -> Result<Moved> {
    if kind == StepKind::Placement && words.take("failed") {
        return Ok(Moved::default());
    }
    let place = Place { origin: words.numbers()?.into(), ..Place::default() };
    let mut result = Moved { ok: true, place, ..Moved::default() };
    if words.0.is_empty() || kind == StepKind::Placement {
        return Ok(result);
    }
    if words.take("failed") {
        return Ok(Moved::failed(place));
    }
    if words.take("hit") {
        result.hit = words.ids("an object")?;
    }
    result.collision_normal = words.optional("normal")?;
    result.sliding = words.optional("sliding")?;
    result.rotation = words.optional("rotation")?;
    Ok(result)
}

fn content(lines: &mut Lines) -> Result<(BTreeMap<Content, u64>, Vec<u64>)> {
    let (mut hashes, mut cases) = (BTreeMap::new(), Vec::new());
    loop {
        let mut words = lines.next()?;
        let content = match words.word() {
            "end" => return words.end().map(|()| (hashes, cases)),
            "case" => {
                cases.push(words.hash()?);
                words.end()?;
                continue;
            }
            "setup" | "gfxobj" => Content::Model(words.value("a model")?),
            "motion-table" => Content::MotionTable(words.value("a motion table")?),
            "animation" => Content::Animation(words.value("an animation")?),
            "landblock" => Content::Landblock(words.value("a landblock")?),
            other => return Err(unexpected(other, "a content hash or \"end\"")),
        };
        ensure!(hashes.insert(content, words.hash()?).is_none(), "{content} is listed twice");
        words.end()?;
    }
}
