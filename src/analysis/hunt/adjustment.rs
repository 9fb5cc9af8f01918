//! Changing a case by degrees: to find a threshold in it, to vary it, or to see if it is a tie.

use floodmark_physics::event::Event;
use floodmark_physics::geometry::Vec3;
use floodmark_physics::id::ObjectId;

use super::case::Case;
use super::dice::Dice;
use crate::analysis::geometry::{round, round_rotation, round_vector, towards};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Quantity {
    /// An object's places and targets, in metres.
    Offset,
    Height,
    /// Its targets alone.
    Target,
    /// In metres a second.
    Velocity,
    Scale,
    /// In radians.
    Tilt,
}

/// One quantity of one object, and the direction in which it is changed.
#[derive(Debug, Clone, Copy)]
pub struct Adjustment {
    pub quantity: Quantity,
    pub object: ObjectId,
    pub direction: Vec3,
}

impl Adjustment {
    pub fn any(case: &Case, dice: &mut Dice) -> Option<Self> {
        use Quantity::*;
        let quantity = dice.weighted(&[
            (4, Offset),
            (4, Height),
            (2, Target),
            (2, Velocity),
            (2, Scale),
            (1, Tilt),
        ]);
        let level = towards(dice.heading());
        let direction = match quantity {
            Height => Vec3::Z,
            Target | Velocity if dice.percent(40) => Vec3::Z,
            _ => level,
        };
        Some(Self { quantity, object: *dice.pick(&case.objects())?, direction })
    }

    /// The changed numbers get so many decimals, if any are given.
    pub fn apply(self, events: &mut [Event], amount: f32, decimals: Option<i32>) {
        let add = |vector: &mut Vec3| {
            *vector += self.direction * amount;
            *vector = decimals.map_or(*vector, |decimals| round_vector(*vector, decimals));
        };
        let speed_up = |velocity: &mut Vec3| (*velocity != Vec3::ZERO).then(|| add(velocity));
        for event in events.iter_mut().filter(|event| event.object() == Some(self.object)) {
            match (self.quantity, event) {
                (Quantity::Offset | Quantity::Height, Event::Spawn(spawn)) => {
                    spawn.place.iter_mut().for_each(|place| add(&mut place.origin));
                }
                (Quantity::Offset | Quantity::Height, Event::Position(to)) => {
                    add(&mut to.place.origin)
                }
                (Quantity::Offset | Quantity::Height, Event::Move(step)) => {
                    step.from.iter_mut().for_each(|from| add(&mut from.place.origin));
                    add(&mut step.target);
                }
                (Quantity::Target, Event::Move(step)) => add(&mut step.target),
                (Quantity::Velocity, Event::Spawn(spawn)) => drop(speed_up(&mut spawn.velocity)),
                (Quantity::Velocity, Event::Move(step)) => drop(speed_up(&mut step.velocity)),
                (Quantity::Velocity, Event::Velocity(set)) => drop(speed_up(&mut set.velocity)),
                (Quantity::Scale, Event::Spawn(spawn)) => {
                    spawn.scale += amount;
                    spawn.scale =
                        decimals.map_or(spawn.scale, |decimals| round(spawn.scale, decimals));
                }
                (Quantity::Tilt, Event::Spawn(spawn)) => {
                    spawn.rotation =
                        round_rotation(spawn.rotation.turned_by(self.direction * amount));
                }
                _ => {}
            }
        }
    }

    pub fn of(self, case: &Case, amount: f32, decimals: Option<i32>) -> Case {
        let mut changed = case.clone();
        self.apply(&mut changed.events, amount, decimals);
        changed
    }
}
