//! Finding a threshold in a case by bisection, and making a case on either side of it.

use floodmark_physics::behaviour::{Behaviour, Behaviours, Watching};

use super::adjustment::{Adjustment, Quantity};
use super::case::Case;
use super::dice::Dice;
use super::reference::{Outcome, Playing, Reference};
use crate::diff::Tolerance;

/// How far each case is from the threshold, in the quantity's unit: 4 mm for a length.
const MARGIN: f32 = 0.004;
/// Bisection ends at this width, across which only a jump can change a result.
const WIDTH: f32 = 5e-5;

/// How many tests after a parting may name it, since a shortcut can skip the one that decides.
const LOOK_AHEAD: usize = 3;

#[derive(Clone, Copy)]
pub struct Kind {
    /// The one whose test goes the other way.
    pub behaviour: Behaviour,
    pub quantity: Quantity,
    /// One test serves many ends. These say which.
    pub lead_up: Behaviours,
}

pub struct Threshold {
    pub kind: Kind,
    /// The case in which that test fails, and the one in which it passes.
    pub sides: [(Case, Outcome); 2],
}

/// Where two outcomes part.
#[derive(Clone, Copy, PartialEq)]
struct Parting {
    /// The first that one of them goes on to use more often than the other.
    behaviour: Behaviour,
    is_in_second: bool,
    /// The index of the first test that differs.
    test: usize,
}

fn uses(outcome: &Outcome, behaviour: Behaviour) -> usize {
    outcome.tests.iter().filter(|&&test| test == (behaviour, true)).count()
}

fn parting(sides: [&Outcome; 2]) -> Option<Parting> {
    let test = sides[0].tests.iter().zip(&sides[1].tests).position(|(own, other)| own != other)?;
    let is_same_test = sides[0].tests[test].0 == sides[1].tests[test].0;
    let mut next = (test..test + LOOK_AHEAD).flat_map(|index| [(index, 0), (index, 1)]);
    next.find_map(|(index, side)| {
        let &(behaviour, is_used) = sides[side].tests.get(index)?;
        let is_its_own =
            is_same_test || uses(sides[side], behaviour) > uses(sides[1 - side], behaviour);
        (is_used && is_its_own).then_some(Parting { behaviour, is_in_second: side == 1, test })
    })
}

/// What a stride or a placement had done by the time of a test.
fn lead_up(outcome: &Outcome, test: usize) -> Behaviours {
    let is_start = |test: &&(Behaviour, bool)| {
        matches!(test.0, Behaviour::MoveAdjustedAway | Behaviour::PlaceNoCell)
    };
    let since = outcome.tests[..test].iter().rev().take_while(|test| !is_start(test));
    // Only a step down asks whether it is long.
    since.filter(|test| test.1 || test.0 == Behaviour::StepDownLong).map(|test| test.0).collect()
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
    let uses = |outcome: &Outcome| uses(outcome, sought);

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
    let Parting { behaviour, is_in_second: passes_far, test } = parting([&near.1, &far.1])?;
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
    let still_parts = parting([&sides[0].1, &sides[1].1])
        .is_some_and(|again| again.behaviour == behaviour && again.is_in_second);
    let kind = Kind { behaviour, quantity: adjustment.quantity, lead_up: lead_up(&near.1, test) };
    still_parts.then_some(Threshold { kind, sides })
}
