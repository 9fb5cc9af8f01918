//! Core events to the lines of a trace. Fields that have their default are left out.

use std::io::{self, BufWriter, Seek, Write};

use anyhow::Context;
use floodmark_physics::event::{
    Body, Event, MotionTable, Move, PartSwap, Prepared, RESTING, Spawn, Start,
};
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::{Command, ModelId};

use super::VERSION;
use super::wire::{self, Ev, Landblocks, Line, Trait};
use crate::capture::{self, Header, Item, Notes, Options, Source};
use crate::observation::spelling::{number, quaternion, vector};

/// Writes a trace as its events come. It buffers, so end with [`Writer::finish`].
pub struct Writer<W: Write> {
    out: BufWriter<W>,
}

impl<W: Write> Writer<W> {
    /// Writes the header. `notes` come back when the trace is read.
    pub fn new(out: W, header: Header, notes: &Notes) -> io::Result<Self> {
        let mut writer = Self::without_header(out);
        writer.line(&Line {
            version: Some(VERSION),
            landblocks: header.explicit_landblocks.then_some(Landblocks::Explicit),
            mid_session: unless(false, notes.mid_session),
            passed_over: unless(0, notes.passed_over),
            remarks: unless(Vec::new(), notes.remarks.clone()),
            ..Line::new(Ev::Trace)
        })?;
        Ok(writer)
    }

    /// Writes the header of a prepared trace.
    pub fn for_engine(out: W) -> io::Result<Self> {
        Self::new(out, Header { explicit_landblocks: true, ..Header::default() }, &Notes::default())
    }

    pub fn prepared(&mut self, prepared: &Prepared) -> io::Result<()> {
        self.event(&prepared.event, None, Some(prepared.at))
    }

    /// Tells an engine that another trace may follow.
    pub fn end(&mut self) -> io::Result<()> {
        self.line(&Line::new(Ev::End))
    }

    pub fn without_header(out: W) -> Self {
        Self { out: BufWriter::with_capacity(1 << 16, out) }
    }

    /// `at` is for prepared traces, which outside engines read.
    pub fn event(&mut self, event: &Event, time: Option<f64>, at: Option<u64>) -> io::Result<()> {
        let mut line = spell(event);
        (line.id, line.t, line.at) = (event.object(), time, at);
        self.line(&line)
    }

    fn line(&mut self, line: &Line) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, line)?;
        self.out.write_all(b"\n")
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.out.flush()?;
        Ok(self.out.into_inner()?)
    }
}

/// A zstd stream with a checksum, so that damage is noticed. End it with `finish`.
pub fn compressed<W: Write>(out: W) -> io::Result<zstd::Encoder<'static, W>> {
    let mut encoder = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    Ok(encoder)
}

/// Writes a capture as a trace that reads back with the same events and notes. Returns the number
/// of events, and the notes. Nothing is written unless the whole capture can be read.
pub fn import(source: &Source, options: &Options, out: impl Write) -> anyhow::Result<(u64, Notes)> {
    const SPOOLING: &str = "cannot write a temporary file; make room in the temporary folder";
    // The header holds the notes, which are known only at the end, so the events wait in a file.
    let mut spool = Writer::without_header(tempfile::tempfile().context(SPOOLING)?);
    let (mut header, mut events) = (Header::default(), 0);
    let mut keep = |item| {
        match item {
            Item::Header(found) => header = found,
            Item::Event(entry) => {
                events += 1;
                spool.event(&entry.event, entry.time, entry.at).context(SPOOLING)?;
            }
            Item::Recorded(..) => {}
        }
        Ok(())
    };
    let options = Options { is_for_publishing: true, ..options.clone() };
    let mut notes = capture::read(source, &options, &mut keep)?;
    notes.remarks.append(&mut notes.caveats);
    if header.recorded.is_some() || header.has_registrations {
        notes.remarks.push(
            "A trace holds the events alone. To compare with the results that the client \
             recorded, give the original file."
                .to_owned(),
        );
    }
    let mut spooled = spool.finish().context(SPOOLING)?;
    spooled.rewind()?;
    let mut writer = Writer::new(out, header, &notes)?;
    io::copy(&mut spooled, &mut writer.out)?;
    writer.finish()?;
    Ok((events, notes))
}

fn unless<T: PartialEq>(default: T, value: T) -> Option<T> {
    (value != default).then_some(value)
}

/// Everything but `id`, `t` and `at`.
fn spell(event: &Event) -> Line {
    match event {
        Event::Load(block) => Line { landblock: Some(*block), ..Line::new(Ev::Load) },
        Event::Unload(block) => Line { landblock: Some(*block), ..Line::new(Ev::Unload) },
        Event::Spawn(spawn) => spell_spawn(spawn),
        Event::Position(position) => Line {
            cell: Some(position.place.cell),
            origin: Some(vector(position.place.origin)),
            rotation: position.rotation.map(quaternion),
            placement: position.placement,
            place: unless(false, position.search),
            ..Line::new(Ev::Position)
        },
        Event::Move(step) => spell_move(step),
        Event::Velocity(new) => Line {
            velocity: Some(vector(new.velocity)),
            omega: unless(Vec3::ZERO, new.omega).map(vector),
            ..Line::new(Ev::Velocity)
        },
        Event::Motion(motion) => Line {
            command: Some(motion.command),
            style: unless(Command::NON_COMBAT, motion.style),
            speed: unless(1.0, motion.speed),
            ..Line::new(Ev::Motion)
        },
        Event::Tick(tick) => {
            Line { dt: Some(tick.dt), derived: unless(false, tick.derived), ..Line::new(Ev::Tick) }
        }
        Event::State(_, state) => Line { state: Some(*state), ..Line::new(Ev::State) },
        Event::Appearance(_, parts) => {
            Line { parts: Some(spell_parts(parts)), ..Line::new(Ev::Appearance) }
        }
        Event::Withdraw(_) => Line::new(Ev::Withdraw),
        Event::Despawn(_) => Line::new(Ev::Despawn),
        Event::Mark(name) => Line { name: Some(name.clone()), ..Line::new(Ev::Mark) },
    }
}

fn spell_spawn(spawn: &Spawn) -> Line {
    let traits = Trait::MEANINGS.into_iter().filter(|&(_, meaning)| spawn.traits.contains(meaning));
    Line {
        setup: Some(spawn.setup),
        cell: spawn.place.map(|place| place.cell),
        origin: spawn.place.map(|place| vector(place.origin)),
        rotation: unless(Rotation::IDENTITY, spawn.rotation).map(quaternion),
        scale: unless(1.0, spawn.scale),
        state: spawn.state,
        motion_table: match spawn.motion_table {
            MotionTable::OfSetup => None,
            MotionTable::None => Some(None),
            MotionTable::Named(table) => Some(Some(table)),
        },
        placement: unless(RESTING, spawn.placement),
        parts: unless(Vec::new(), spell_parts(&spawn.parts)),
        name: spawn.name.clone(),
        place: unless(false, spawn.search),
        traits: unless(Vec::new(), traits.map(|(name, _)| name).collect()),
        velocity: unless(Vec3::ZERO, spawn.velocity).map(vector),
        omega: unless(Vec3::ZERO, spawn.omega).map(vector),
        friction: spawn.friction.map(number),
        elasticity: spawn.elasticity.map(number),
        motion: spawn.motion,
        ..Line::new(Ev::Spawn)
    }
}

fn spell_parts(parts: &[PartSwap]) -> Vec<(u32, ModelId)> {
    parts.iter().map(|swap| (swap.index, swap.model)).collect()
}

fn spell_move(step: &Move) -> Line {
    Line {
        target: Some(vector(step.target)),
        velocity: unless(Vec3::ZERO, step.velocity).map(vector),
        rotation: step.rotation.map(quaternion),
        aim: step.aim,
        body: step.body.map(spell_body).map(Box::new),
        from: step.from.map(spell_start).map(Box::new),
        derived: unless(false, step.derived),
        ..Line::new(Ev::Move)
    }
}

fn spell_body(body: Body) -> wire::Body {
    let spheres = [body.foot].into_iter().chain(body.head);
    wire::Body {
        spheres: spheres
            .map(|sphere| wire::Sphere { origin: vector(sphere.centre), radius: sphere.radius })
            .collect(),
        step_up: number(body.step_up),
        step_down: number(body.step_down),
    }
}

fn spell_start(from: Start) -> wire::Start {
    wire::Start {
        cell: from.place.cell,
        origin: vector(from.place.origin),
        rotation: from.rotation.map(quaternion),
        contact: from.footing.contact.map(Into::into),
        on_walkable: unless(false, from.footing.on_walkable),
        sliding: from.footing.sliding.map(vector),
        stall: unless(0, from.footing.stall),
    }
}
