//! acdream's resolve capture: one JSON record for each step of a player, with its result.

mod record;
mod wire;

use std::collections::BTreeMap;
use std::mem;

use anyhow::{Context, Result, anyhow, ensure};
use floodmark_physics::event::{Event, Move, Spawn, Start};
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::ObjectId;
use floodmark_physics::limits;
use floodmark_physics::results::Unknown;
use floodmark_physics::world::World;

use self::record::SessionFrame;
use self::wire::Record;
use super::lines::Lines;
use super::{CapturedEvent, Header, Item, Location, Notes, Sink, trace};
use crate::observation::{Fact, Reports};
use crate::support::text::counted;

/// How the first record of a client's run begins.
const SESSION_START: &str = "{\"tick\":0,";

/// Reads from the present line to the end.
pub(super) fn read(mut lines: Lines, world: Option<&World>, sink: &mut Sink) -> Result<Notes> {
    let recorded = Some(Reports::MOVES | Reports::LIVE);
    sink(Item::Header(Header { recorded, ..Header::default() }))?;
    let mut reader = Reader { world, ..Reader::default() };
    // A killed client leaves part of a record, which the end of the file or its next run follows.
    let mut cut_off = None;
    loop {
        let (location, mut text) = (lines.location(), lines.text()?);
        let mut parsed = serde_json::from_str::<Record>(text);
        if parsed.is_err()
            && let Some(start) = text.rfind(SESSION_START).filter(|&start| start > 0)
        {
            reader.cut_off.push(location);
            text = &text[start..];
            parsed = serde_json::from_str(text);
        }
        if let Some(error) = cut_off.take()
            && !parsed.as_ref().is_ok_and(|record| record.tick == 0)
        {
            return Err(error);
        }
        match parsed {
            Ok(record) => reader.take(&record, location, sink)?,
            Err(error) => {
                let (column, cause) = (error.column(), trace::complaint(&error));
                let refusal = anyhow!("{location}, column {column}: {cause}");
                ensure!(error.is_eof() && reader.records > 0, refusal);
                reader.cut_off.push(location);
                cut_off = Some(refusal);
            }
        }
        if !lines.advance()? {
            return Ok(reader.into_notes());
        }
    }
}

#[derive(Default)]
struct Reader<'a> {
    world: Option<&'a World>,
    /// As each was last made.
    movers: BTreeMap<ObjectId, Spawn>,
    records: u64,
    later_sessions: u64,
    /// The timestamp of time 0. Each run of the client has its own clock.
    epoch_ms: Option<f64>,
    time: f64,
    cut_off: Vec<Location>,
    in_no_cell: u64,
    in_wrong_room: u64,
    guessed_bodies: u64,
    /// Records that do not tell the contact or the sliding normal.
    vague: u64,
}

impl Reader<'_> {
    /// A record's events all have its number, so that a report leads back to it.
    fn take(&mut self, record: &Record, location: Location, sink: &mut Sink) -> Result<()> {
        self.records += 1;
        let (events, result) = self.convert(record).context(location)?;
        for event in events {
            let (time, at) = (Some(self.time), Some(self.records));
            sink(Item::Event(CapturedEvent { event, time, at, location }))?;
        }
        let mover = record.input.moving_entity_id.into();
        result.map_or(Ok(()), |fact| sink(Item::Recorded(mover, fact)))
    }

    fn convert(&mut self, record: &Record) -> Result<(Vec<Event>, Option<Fact>)> {
        let mut events = Vec::new();
        if record.tick == 0 && self.records > 1 {
            self.later_sessions += 1;
            self.epoch_ms = None;
            events.push(Event::Mark(format!("session {}", self.later_sessions + 1)));
            events.extend(mem::take(&mut self.movers).into_keys().map(Event::Despawn));
        }
        let epoch = *self.epoch_ms.get_or_insert(record.timestamp_ms - self.time * 1000.0);
        let time = (record.timestamp_ms - epoch).round() / 1000.0;
        if time.is_finite() {
            self.time = self.time.max(time);
        }

        let (mover, cell) = (record.mover()?, record.input.cell_id);
        if cell.0 == 0 {
            self.in_no_cell += 1;
            return Ok((events, None));
        }
        if self.movers.get(&mover.id) != Some(&mover) {
            self.movers.insert(mover.id, mover.clone());
            events.push(mover.into());
        }
        let frame = SessionFrame::of(&record.input, self.world)?;
        let mut step = record.step(frame.unwrap_or(SessionFrame::centred_on(cell)));
        limits::admit_move(&mut step)?;
        self.correct_start(&mut step)?;
        events.push(step.into());
        self.guessed_bodies += u64::from(record.hides_its_spheres());

        let Some(moved) = frame.map(|frame| record.result(frame)) else {
            return Ok((events, None));
        };
        self.vague += u64::from(moved.unknown.contains(Unknown::SLIDING));
        let fact = Fact::Moved(Box::new(moved));
        fact.ensure_finite()?;
        Ok((events, Some(fact)))
    }

    /// The client can be late to leave a room. The game is never in a room that does not hold its
    /// foot, and from there a step would only repeat the fault.
    fn correct_start(&mut self, step: &mut Move) -> Result<()> {
        let (Some(world), Some(Start { place, .. })) = (self.world, &mut step.from) else {
            return Ok(());
        };
        if !place.cell.is_indoor() {
            return Ok(());
        }
        let foot = place.origin + step.body.map_or(Vec3::ZERO, |body| body.foot.centre);
        let block = place.cell.landblock();
        let picked = world.landblock(block)?.and_then(|block| block.pick_cell(*place, foot));
        if let Some(cell) =
            picked.map(|picked| picked.cell).filter(|cell| cell.landblock() == block)
        {
            self.in_wrong_room += u64::from(cell != place.cell);
            place.cell = cell;
        }
        Ok(())
    }

    fn into_notes(self) -> Notes {
        let mut notes = Notes::default();
        notes.caveats.push(
            "A resolve capture holds no doors or other live objects, so a step that met one was \
             replayed without it."
                .to_owned(),
        );
        notes.unrecorded.push(
            "Not recorded, so not compared: whether a step succeeded, and what it hit.".to_owned(),
        );
        if self.vague > 0 {
            let steps = counted(self.vague, "step");
            notes
                .unrecorded
                .push(format!("Nor are the contact plane and sliding normal of {steps}."));
        }
        if self.later_sessions > 0 {
            notes.remarks.push(format!("The file holds {} sessions.", self.later_sessions + 1));
        }
        if let Some(first) = self.cut_off.first() {
            let records = counted(self.cut_off.len() as u64, "partial record");
            notes.remarks.push(format!("Passed over {records}, cut off at {first}."));
        }
        if self.in_wrong_room > 0 {
            let steps = counted(self.in_wrong_room, "step");
            notes.caveats.push(format!("The recorded room does not hold the start of {steps}; each was replayed from the cell that does."));
        }
        if self.guessed_bodies > 0 {
            let steps = counted(self.guessed_bodies, "step");
            notes.caveats.push(format!(
                "The mover of {steps} is no human, so its spheres were guessed from its radius \
                 and height, and may be too wide."
            ));
        }
        if self.in_no_cell > 0 {
            let records = counted(self.in_no_cell, "record");
            notes.caveats.push(format!("Passed over {records} of a mover that was in no cell."));
        }
        notes
    }
}
