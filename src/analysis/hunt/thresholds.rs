//! Finding a threshold in a case by bisection, and making a case on either side of it.

use floodmark_physics::behaviour::{Behaviour, Watching};

use super::adjustment::{Adjustment, Quantity};
use super::case::Case;
use super::dice::Dice;
use super::reference::{Outcome, Playing, Reference};
use crate::diff::Tolerance;

/// How far each case is from the threshold, in the quantity's unit: 4 mm for a length.
const MARGIN: f32 = 0.004;
/// Bisection ends at this width, across which only a jump can change a result.
const WIDTH: f32 = 5e-5;

pub struct Threshold {
    /// The one whose test goes the other way.
    pub behaviour: Behaviour,
    pub quantity: Quantity,
    /// The case in which that test fails, and the one in which it passes.
    pub sides: [(Case, Outcome); 2],
}

/// The first test that two outcomes both make and answer differently, and the second's answer.
fn parting(one: &Outcome, other: &Outcome) -> Option<(Behaviour, bool)> {
    let (own, other) = one.tests.iter().zip(&other.tests).find(|(own, other)| own != other)?;
    (own.0 == other.0).then_some(*other)
}

/// Changes some quantity of a case until a result jumps. It makes for the place where `sought` is
/// used more or less often, though that can be the threshold of an earlier test.
pub fn find(
    reference: &Reference,
    case: &Case,
    sought: Behaviour,
    dice: &mut Dice,
) -> Option<Threshold> {
    let adjustment = Adjustment::any(case, dice)?;
    let playing = Playing::from(Watching { keeps_tests: true, ..Watching::default() });
    let play =
        |amount| Some((amount, reference.play_as(&adjustment.of(case, amount, None), playing)?));
    let uses =
        |outcome: &Outcome| outcome.tests.iter().filter(|&&test| test == (sought, true)).count();

    let reach =
        dice.magnitude(0.03, if adjustment.quantity == Quantity::Velocity { 3.0 } else { 0.9 });
    let (mut near, mut far) = (play(0.0)?, play(if dice.percent(50) { reach } else { -reach })?);
    if uses(&near.1) == uses(&far.1) {
        return None;
    }
    while (far.0 - near.0).abs() > WIDTH {
        let middle = play((near.0 + far.0) / 2.0)?;
        if uses(&middle.1) == uses(&near.1) { near = middle } else { far = middle }
    }
    let (behaviour, passes_far) = parting(&near.1, &far.1)?;
    if near.1.is_like(&far.1, Tolerance::MILLIMETRE) {
        return None;
    }
    let towards_passing = MARGIN.copysign(if passes_far { far.0 - near.0 } else { near.0 - far.0 });
    let side = |margin: f32| {
        let mut case = adjustment.of(case, near.0 + margin, Some(3));
        let outcome = reference.play_as(&case, playing)?;
        case.loads_are_exact |= outcome.reaches_unloaded;
        Some((case, outcome))
    };
    let sides = [side(-towards_passing)?, side(towards_passing)?];
    let still_parts = parting(&sides[0].1, &sides[1].1) == Some((behaviour, true));
    still_parts.then_some(Threshold { behaviour, quantity: adjustment.quantity, sides })
}
