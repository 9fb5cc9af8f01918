//! What an event may hold. The limits are far above real use, and keep one flood from asking for
//! millions of cells.

use crate::event::{Body, ContactState, Event, Motion, Move, Place, Spawn};
use crate::geometry::{Rotation, Vec3};
use crate::id::{CellId, Command, ModelId};

/// Every reader of JSON keeps such a number exact, and counting on from it cannot overflow.
pub const MAX_EVENT_NUMBER: u64 = 1 << 53;
pub const MAX_SCALE: f32 = 100.0;
/// In metres, along each axis.
pub const MAX_COORDINATE: f32 = 100_000.0;
/// In metres: the radii, offsets and step heights of a `body`.
pub const MAX_BODY_LENGTH: f32 = 100.0;
pub const MAX_STALL: u8 = 3;
/// In seconds. The client cuts a longer time into several ticks.
pub const MAX_DT: f32 = 0.2;
/// In metres or radians a second, along each axis.
pub const MAX_VELOCITY: f32 = 100_000.0;
/// The factor by which a motion may speed up its animations.
pub const MAX_SPEED: f32 = 1000.0;
/// The most frames of animation that one tick may play.
pub const MAX_FRAMES: u32 = 100_000;
/// The most land cells that one flood may ask for: a square 1.5 km across.
pub const MAX_FLOOD_CELLS: i64 = 4096;
/// The most strides, each as long as the foot's radius, that one move may take.
pub const MAX_STRIDES: f32 = 10_000.0;
/// How far the square of a rotation's length may be from 1 for it to be used as given.
const UNIT_TOLERANCE: f64 = 0.002;

/// A value that no event may hold.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    #[error("{0} is not a cell; its last four digits must be 0001 to 0040, or 0100 to FFFD")]
    Cell(CellId),
    #[error("{0} is not a Setup; give an id that starts with 0x02, or with 0x01 for a GfxObj")]
    Setup(ModelId),
    #[error("`rotation` must be finite and not of length zero; [1,0,0,0] is no rotation")]
    Rotation,
    #[error("`{field}` must be above 0 and at most {limit}")]
    Size { field: &'static str, limit: f32 },
    #[error("`{field}` must be finite, and between -{limit} and {limit}")]
    Range { field: &'static str, limit: f32 },
    #[error(
        "{0} is not a substate; give a command with bit 0x40000000, such as 0x4000000B (On) or 0x4000000C (Off)"
    )]
    Command(Command),
    #[error("`stall` must be between 0 and {MAX_STALL}")]
    Stall,
    #[error("`at` is over the limit of {MAX_EVENT_NUMBER}; count from 1, or leave it out")]
    EventNumber,
    #[error("`at` falls from {from} to {to}; leave it out, or keep the events in order")]
    EventOrder { from: u64, to: u64 },
}

/// Checks an event, and scales a rotation that is not nearly of unit length to 1: as given, it
/// would stretch the object. Admitting an event twice changes nothing more.
pub fn admit(event: &mut Event) -> Result<(), Violation> {
    match event {
        Event::Spawn(spawn) => admit_spawn(spawn),
        Event::Position(position) => admit_pose(position.place, position.rotation.as_mut()),
        Event::Move(step) => admit_move(step),
        Event::Velocity(new) => check_velocities(new.velocity, new.omega),
        Event::Motion(motion) => check_motion(motion),
        Event::Tick(tick) => check_size("dt", tick.dt, MAX_DT),
        _ => Ok(()),
    }
}

pub fn check_model(setup: ModelId, scale: f32) -> Result<(), Violation> {
    if !setup.is_setup() && !setup.is_gfx_obj() {
        return Err(Violation::Setup(setup));
    }
    check_size("scale", scale, MAX_SCALE)
}

fn admit_spawn(spawn: &mut Spawn) -> Result<(), Violation> {
    check_model(spawn.setup, spawn.scale)?;
    spawn.place.map_or(Ok(()), check_place)?;
    check_velocities(spawn.velocity, spawn.omega)?;
    for (field, value) in [("friction", spawn.friction), ("elasticity", spawn.elasticity)] {
        check_range(field, Vec3::splat(value.unwrap_or_default()), MAX_VELOCITY)?;
    }
    spawn.motion.map_or(Ok(()), check_command)?;
    admit_rotation(&mut spawn.rotation)
}

fn check_velocities(velocity: Vec3, omega: Vec3) -> Result<(), Violation> {
    check_range("velocity", velocity, MAX_VELOCITY)?;
    check_range("omega", omega, MAX_VELOCITY)
}

fn check_motion(motion: &Motion) -> Result<(), Violation> {
    check_command(motion.command)?;
    check_size("speed", motion.speed, MAX_SPEED)
}

fn check_command(command: Command) -> Result<(), Violation> {
    if command.is_substate() || command.is_low_half() {
        Ok(())
    } else {
        Err(Violation::Command(command))
    }
}

pub fn admit_pose(place: Place, rotation: Option<&mut Rotation>) -> Result<(), Violation> {
    check_place(place)?;
    rotation.map_or(Ok(()), admit_rotation)
}

pub fn admit_move(step: &mut Move) -> Result<(), Violation> {
    check_range("target", step.target, MAX_COORDINATE)?;
    check_range("velocity", step.velocity, MAX_VELOCITY)?;
    step.rotation.as_mut().map_or(Ok(()), admit_rotation)?;
    step.body.as_ref().map_or(Ok(()), check_body)?;
    let Some(from) = &mut step.from else { return Ok(()) };
    admit_pose(from.place, from.rotation.as_mut())?;
    check_footing(&from.footing)
}

fn admit_rotation(rotation: &mut Rotation) -> Result<(), Violation> {
    let parts = rotation.to_array().map(f64::from);
    let square: f64 = parts.iter().map(|part| part * part).sum();
    if !square.is_normal() {
        return Err(Violation::Rotation);
    }
    if (square - 1.0).abs() > UNIT_TOLERANCE {
        *rotation = parts.map(|part| (part / square.sqrt()) as f32).into();
    }
    Ok(())
}

fn check_body(body: &Body) -> Result<(), Violation> {
    for sphere in [body.foot].into_iter().chain(body.head) {
        check_size("radius", sphere.radius, MAX_BODY_LENGTH)?;
        check_range("body.spheres.origin", sphere.centre, MAX_BODY_LENGTH)?;
    }
    check_range("step_up", Vec3::splat(body.step_up), MAX_BODY_LENGTH)?;
    check_range("step_down", Vec3::splat(body.step_down), MAX_BODY_LENGTH)
}

fn check_footing(footing: &ContactState) -> Result<(), Violation> {
    /// Room for any vector that is meant to be of unit length.
    const MAX_NORMAL: f32 = 2.0;
    if let Some(contact) = footing.contact {
        check_cell(contact.cell)?;
        check_range("normal", contact.plane.normal, MAX_NORMAL)?;
        check_range("d", Vec3::splat(contact.plane.d), MAX_NORMAL * MAX_COORDINATE)?;
    }
    check_range("sliding", footing.sliding.unwrap_or_default(), MAX_NORMAL)?;
    if footing.stall <= MAX_STALL { Ok(()) } else { Err(Violation::Stall) }
}

fn check_place(place: Place) -> Result<(), Violation> {
    check_cell(place.cell)?;
    check_range("origin", place.origin, MAX_COORDINATE)
}

fn check_cell(cell: CellId) -> Result<(), Violation> {
    if cell.is_valid() { Ok(()) } else { Err(Violation::Cell(cell)) }
}

fn check_size(field: &'static str, size: f32, limit: f32) -> Result<(), Violation> {
    if size > 0.0 && size <= limit { Ok(()) } else { Err(Violation::Size { field, limit }) }
}

fn check_range(field: &'static str, vector: Vec3, limit: f32) -> Result<(), Violation> {
    let within = vector.abs().cmple(Vec3::splat(limit)).all();
    if within { Ok(()) } else { Err(Violation::Range { field, limit }) }
}
