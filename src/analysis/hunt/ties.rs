//! Ties: results that change when the start is nudged by 0.1 mm. Engines that round differently may
//! honestly fall on either side of one.

use floodmark_physics::behaviour::Watching;
use floodmark_physics::event::Event;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::limits::MAX_DT;

use super::adjustment::{Adjustment, Quantity};
use super::case::Case;
use super::dice::Dice;
use super::reference::{Playing, Reference};
use crate::diff::Tolerance;

const NUDGE: f32 = 1e-4;
/// A share of `dt`. It shows a tick that ends exactly on a frame of an animation.
const TIME_NUDGE: f32 = 3e-6;
/// In metres: about the last bit of a coordinate.
const LEAN: f32 = 2e-5;
/// Enough that a result which rounding decides is all but sure to change.
pub const THOROUGH: u64 = 64;

/// The first six move only the last object, along an axis. The rest shake everything.
pub fn nudged(case: &Case, number: u64) -> Case {
    let (mut nudged, mut dice, objects) = (case.clone(), Dice::new(0, number), case.objects());
    let mut nudge = |quantity, object, direction| {
        Adjustment { quantity, object, direction }.apply(&mut nudged.events, NUDGE, None);
    };
    if let (0..6, Some(&last)) = (number, objects.last()) {
        let sign = if number.is_multiple_of(2) { 1.0 } else { -1.0 };
        let direction = Vec3::AXES[number as usize / 2] * sign;
        nudge(Quantity::Offset, last, direction);
        nudge(Quantity::Target, last, -direction);
        return nudged;
    }
    for object in objects {
        nudge(Quantity::Offset, object, dice.offset(1.2));
        nudge(Quantity::Target, object, dice.offset(0.6));
        nudge(Quantity::Velocity, object, dice.offset(0.3));
    }
    for event in &mut nudged.events {
        if let Event::Tick(tick) = event {
            tick.dt = (tick.dt * (1.0 + dice.within(TIME_NUDGE))).min(MAX_DT);
        }
    }
    nudged
}

/// Whether any of so many nudges changes a result. So does one that cannot be played.
pub fn is_tie(reference: &Reference, case: &Case, playing: Playing, nudges: u64) -> bool {
    let Some(plain) = reference.play_as(case, playing) else { return true };
    // Backwards, since the later nudges find more.
    (0..nudges).rev().any(|number| {
        let lean = if number % 2 == 0 { LEAN } else { -LEAN };
        let playing = Playing { watching: Watching { lean, ..playing.watching }, ..playing };
        let outcome = reference.play_as(&nudged(case, number), playing);
        !outcome.is_some_and(|outcome| outcome.is_like(&plain, Tolerance::MILLIMETRE))
    })
}
