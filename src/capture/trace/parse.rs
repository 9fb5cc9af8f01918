//! One line of a trace to a core event.

use std::fmt;

use floodmark_physics::event::{
    Body, ContactState, Event, Motion, MotionTable, Move, PartSwap, Place, Position, RESTING,
    Spawn, Start, Tick, Traits, Velocity,
};
use floodmark_physics::geometry::Sphere;
use floodmark_physics::id::Command;
use floodmark_physics::limits::{self, Violation};
use serde::Deserialize;
use serde_json::error::Category;

use super::VERSION;
use super::wire::{self, Ev, Line, Trait};
use crate::capture::{CapturedEvent, Header, Location, Notes};
use crate::support::text::printable;

/// How much of the parser's complaint is shown, since it can quote a whole line.
const MAX_COMPLAINT_CHARS: usize = 500;

#[derive(Debug, Clone, PartialEq)]
pub enum Parsed {
    /// With what reading the original recording found out, if this trace was imported.
    Header(Header, Notes),
    Event(CapturedEvent),
}

/// Why a line was refused, and where.
#[derive(Debug, thiserror::Error)]
pub struct LineError {
    location: Location,
    problem: Problem,
}

impl LineError {
    pub(super) fn is_end(&self) -> bool {
        matches!(self.problem, Problem::End)
    }
}

impl fmt::Display for LineError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.location.fmt(f)?;
        if let Problem::Json(error) = &self.problem {
            write!(f, ", column {}", error.column())?;
        }
        write!(f, ": {}", self.problem)
    }
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error("{}", complaint(.0))]
    Json(serde_json::Error),
    #[error("this event needs `{0}`; add it")]
    Missing(&'static str),
    #[error("`{0}` does not belong to this event; remove it, or correct `ev`")]
    Stray(&'static str),
    #[error("this trace is of version {0}, and only {VERSION} is known; update floodmark")]
    Version(u32),
    #[error("a `body` has one or two spheres, not {0}")]
    Spheres(usize),
    #[error(
        "the traits `camera` and `viewer` are not supported, since the camera's exact clipping is \
         not built; remove the camera's events"
    )]
    Camera,
    #[error("`end` belongs only in an engine's input; remove it, and keep one trace in each file")]
    End,
    #[error(transparent)]
    Limit(#[from] Violation),
}

pub fn complaint(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
    let cause = printable(cause).replace("unknown variant", "unknown name");
    let advice = match error.classify() {
        Category::Eof => "keep each event on one line, and check that the file is not cut off",
        Category::Data => "correct the line",
        Category::Syntax | Category::Io => "each line must be one JSON object",
    };
    format!("{}; {advice}", cause.chars().take(MAX_COMPLAINT_CHARS).collect::<String>())
}

/// Reads one line, and holds its event to the [`limits`].
pub fn parse_line(text: &str, location: Location) -> Result<Parsed, LineError> {
    let parsed = match serde_json::from_str(text) {
        Ok(ref mut line) => convert(line, location),
        Err(error) => Err(diagnose(text, error)),
    };
    parsed.map_err(|problem| LineError { location, problem })
}

/// A newer header may have new fields, and its version is then the better thing to report.
#[cold]
fn diagnose(text: &str, error: serde_json::Error) -> Problem {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    match serde_json::from_str(text) {
        Ok(Versioned { version }) if version > VERSION => Problem::Version(version),
        _ => Problem::Json(error),
    }
}

/// Takes a field that the event must have.
macro_rules! need {
    ($line:ident.$field:ident) => {
        match $line.$field.take() {
            Some(value) => value,
            None => return Err(Problem::Missing(stringify!($field))),
        }
    };
}

/// Each event takes its own fields out of the line, so that any left over do not belong.
fn convert(line: &mut Line, location: Location) -> Result<Parsed, Problem> {
    let mut event = match line.ev {
        Ev::Trace => return header(line).and_then(|header| if_spent(line, header)),
        Ev::End => return Err(Problem::End),
        Ev::Load => Event::Load(need!(line.landblock)),
        Ev::Unload => Event::Unload(need!(line.landblock)),
        Ev::Spawn => spawn(line)?.into(),
        Ev::Position => Event::Position(Position {
            id: need!(line.id),
            place: place(line)?,
            rotation: line.rotation.take().map(Into::into),
            placement: line.placement.take(),
            search: line.place.take().unwrap_or_default(),
        }),
        Ev::Move => step(line)?.into(),
        Ev::Velocity => Event::Velocity(Velocity {
            id: need!(line.id),
            velocity: need!(line.velocity).into(),
            omega: line.omega.take().unwrap_or_default().into(),
        }),
        Ev::Motion => Event::Motion(Motion {
            id: need!(line.id),
            command: need!(line.command),
            style: line.style.take().unwrap_or(Command::NON_COMBAT),
            speed: line.speed.take().unwrap_or(1.0),
        }),
        Ev::Tick => Event::Tick(Tick {
            id: need!(line.id),
            dt: need!(line.dt),
            derived: line.derived.take().unwrap_or_default(),
        }),
        Ev::State => Event::State(need!(line.id), need!(line.state)),
        Ev::Appearance => Event::appearance(need!(line.id), need!(line.parts)),
        Ev::Withdraw => Event::Withdraw(need!(line.id)),
        Ev::Despawn => Event::Despawn(need!(line.id)),
        Ev::Mark => Event::Mark(need!(line.name)),
    };
    limits::admit(&mut event)?;
    if line.at > Some(limits::MAX_EVENT_NUMBER) {
        return Err(Violation::EventNumber.into());
    }
    let entry = CapturedEvent { event, time: line.t.take(), at: line.at.take(), location };
    if_spent(line, Parsed::Event(entry))
}

fn if_spent(line: &Line, parsed: Parsed) -> Result<Parsed, Problem> {
    line.first_field().map_or(Ok(parsed), |field| Err(Problem::Stray(field)))
}

fn header(line: &mut Line) -> Result<Parsed, Problem> {
    let version = need!(line.version);
    if version != VERSION {
        return Err(Problem::Version(version));
    }
    let header =
        Header { explicit_landblocks: line.landblocks.take().is_some(), ..Header::default() };
    let notes = Notes {
        passed_over: line.passed_over.take().unwrap_or_default(),
        mid_session: line.mid_session.take().unwrap_or_default(),
        remarks: line.remarks.take().iter().flatten().map(|remark| printable(remark)).collect(),
        ..Notes::default()
    };
    Ok(Parsed::Header(header, notes))
}

fn place(line: &mut Line) -> Result<Place, Problem> {
    Ok(Place { cell: need!(line.cell), origin: need!(line.origin).into() })
}

fn spawn(line: &mut Line) -> Result<Spawn, Problem> {
    let in_world = line.cell.is_some() || line.origin.is_some();
    Ok(Spawn {
        id: need!(line.id),
        setup: need!(line.setup),
        place: in_world.then(|| place(line)).transpose()?,
        rotation: line.rotation.take().map(Into::into).unwrap_or_default(),
        scale: line.scale.take().unwrap_or(1.0),
        state: line.state.take(),
        motion_table: match line.motion_table.take() {
            None => MotionTable::OfSetup,
            Some(table) => table.map_or(MotionTable::None, MotionTable::Named),
        },
        placement: line.placement.take().unwrap_or(RESTING),
        parts: line.parts.take().into_iter().flatten().map(PartSwap::from).collect(),
        name: line.name.take(),
        search: line.place.take().unwrap_or_default(),
        traits: line.traits.take().into_iter().flatten().map(meaning).collect::<Result<_, _>>()?,
        velocity: line.velocity.take().unwrap_or_default().into(),
        omega: line.omega.take().unwrap_or_default().into(),
        friction: line.friction.take(),
        elasticity: line.elasticity.take(),
        motion: line.motion.take(),
    })
}

fn meaning(named: Trait) -> Result<Traits, Problem> {
    let known = Trait::MEANINGS.into_iter().find(|&(name, _)| name == named);
    known.map(|(_, meaning)| meaning).ok_or(Problem::Camera)
}

fn step(line: &mut Line) -> Result<Move, Problem> {
    Ok(Move {
        id: need!(line.id),
        target: need!(line.target).into(),
        velocity: line.velocity.take().unwrap_or_default().into(),
        rotation: line.rotation.take().map(Into::into),
        aim: line.aim.take(),
        body: line.body.take().as_deref().map(body).transpose()?,
        from: line.from.take().map(|from| start(*from)),
        derived: line.derived.take().unwrap_or_default(),
    })
}

fn body(body: &wire::Body) -> Result<Body, Problem> {
    let sphere = |wire: &wire::Sphere| Sphere { centre: wire.origin.into(), radius: wire.radius };
    let (foot, head) = match &body.spheres[..] {
        [foot] => (sphere(foot), None),
        [foot, head] => (sphere(foot), Some(sphere(head))),
        other => return Err(Problem::Spheres(other.len())),
    };
    Ok(Body { foot, head, step_up: body.step_up, step_down: body.step_down })
}

fn start(from: wire::Start) -> Start {
    Start {
        place: Place { cell: from.cell, origin: from.origin.into() },
        rotation: from.rotation.map(Into::into),
        footing: ContactState {
            contact: from.contact.map(Into::into),
            on_walkable: from.on_walkable.unwrap_or_default(),
            sliding: from.sliding.map(Into::into),
            stall: from.stall.unwrap_or_default(),
        },
    }
}
