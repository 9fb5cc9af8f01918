//! Derives steps between two of the player's reports, so that a capture tests collision at all.
//!
//! A step's target is in the frame of the landblock that the mover is in, and only physics knows
//! where a mover has got to. But each step takes it no further from its target than it was, so it
//! strays from the line by at most the length walked. Wherever that could put it over a landblock
//! border, the step says where it starts.

use floodmark_physics::event::{ContactState, Move, Place, Start};
use floodmark_physics::geometry::land::{self, BLOCK_SIDE};
use floodmark_physics::geometry::{Vec3, vec3};
use floodmark_physics::id::ObjectId;
use floodmark_physics::limits;

use crate::capture::pcap::message::{Action, Report};

/// In metres, like the rest: anything shorter is standing still.
const SHORTEST: f32 = 0.002;
/// Reports come about once a second, so a longer gap means that some are missing. It also bounds
/// the step of a mover that was blocked at the start.
const LONGEST: f32 = 25.0;
const STEP: f32 = 0.25;
/// Finds the ground, since a `position` clears the mover's contact.
const DROP: Vec3 = vec3(0.0, 0.0, -0.1);
/// Room for being pushed out of an obstacle.
const MARGIN: f32 = 1.0;

/// The steps that follow a `position` at `first`. None unless he simply walked to `second`.
pub(super) fn between(id: ObjectId, first: &Report, second: &Report) -> Vec<Move> {
    let stamps = |report: &Report| (report.instance, report.teleport, report.force_position);
    if is_grounded(first) && is_grounded(second) && stamps(first) == stamps(second) {
        along(id, first.pose.place, second.pose.place).unwrap_or_default()
    } else {
        Vec::new()
    }
}

fn is_grounded(report: &Report) -> bool {
    match report.action {
        Action::MoveToState { contact } | Action::AutonomousPosition { contact } => contact,
        Action::Jump { .. } => false,
    }
}

fn along(id: ObjectId, start: Place, end: Place) -> Option<Vec<Move>> {
    let home = start.cell.landblock();
    let line = end.in_frame_of(home) - start.origin;
    let length = line.length();
    if line.truncate().length() < SHORTEST || length > LONGEST {
        return None;
    }
    let count = (length / STEP).ceil() as u32;
    let point = |n: u32| start.origin + line * (n as f32 / count as f32);
    // An interior keeps its landblock's frame wherever it lies.
    let stays_home = start.cell.is_indoor() && end.cell.is_indoor() && end.cell.landblock() == home;
    let outdoors = !start.cell.is_indoor() && !end.cell.is_indoor();

    let step = |target, from| Move { from, derived: true, ..Move::new(id, target) };
    let mut steps = vec![step(start.origin + DROP, None)];
    let (mut shift, mut stray) = (Vec3::ZERO, MARGIN);
    for n in 0..count {
        if stays_home || clearance(point(n) + shift) > stray {
            steps.push(step(point(n + 1) + shift, None));
        } else if outdoors && let Some((cell, origin)) = land::look_up(home, point(n)) {
            (shift, stray) = (land::shift(home, cell.landblock()), MARGIN);
            let from = Start {
                place: Place { cell, origin },
                rotation: None,
                footing: ContactState::default(),
            };
            steps.push(step(point(n + 1) + shift + DROP, Some(from)));
        } else {
            // Near a door, nothing tells which cell a point of the line is in.
            break;
        }
        stray += length / count as f32;
    }
    let is_within_limits = steps.iter_mut().all(|step| limits::admit_move(step).is_ok());
    (steps.len() > 1 && is_within_limits).then_some(steps)
}

/// How far inside its landblock a point is. Negative outside.
fn clearance(point: Vec3) -> f32 {
    point.truncate().min(BLOCK_SIDE - point.truncate()).min_element()
}
