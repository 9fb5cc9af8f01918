//! The details of a case that can be taken out: to shrink it, or to see what its result hangs on.

use floodmark_physics::event::{Event, MotionTable, RESTING, Traits};
use floodmark_physics::geometry::{Rotation, Vec3};
use floodmark_physics::id::{Command, State};
use floodmark_physics::world::World;

use super::case::Case;
use crate::analysis::geometry::{round, round_vector};

/// Something about one event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Detail {
    /// A field that does not have its default, as a trace spells it.
    Field(&'static str),
    /// A bit of a spawn's state that is not a new object's.
    Bit(u32),
    Trait(u8),
    /// Numbers with more decimals than this.
    Decimals(i32),
}

const FIELDS: [&str; 16] = [
    "rotation",
    "scale",
    "velocity",
    "omega",
    "place",
    "placement",
    "parts",
    "motion_table",
    "friction",
    "elasticity",
    "motion",
    "aim",
    "body",
    "from",
    "style",
    "speed",
];

/// Each detail of a case, with the index of its event.
pub fn of(case: &Case, world: &World) -> Vec<(usize, Detail)> {
    let bits = (0..u32::BITS).map(|bit| Detail::Bit(1 << bit));
    let traits = Traits::all().iter().map(|one| Detail::Trait(one.bits()));
    let all: Vec<_> = (FIELDS.map(Detail::Field).into_iter().chain(bits).chain(traits))
        .chain([0, 1, 2].map(Detail::Decimals))
        .collect();
    let mut details = Vec::new();
    for (index, event) in case.events.iter().enumerate() {
        let mut copy = event.clone();
        for &detail in &all {
            detail.remove_from(&mut copy, world);
            if copy != *event {
                details.push((index, detail));
                copy.clone_from(event);
            }
        }
    }
    details
}

pub fn without(case: &Case, details: &[(usize, Detail)], world: &World) -> Case {
    let mut plainer = case.clone();
    details
        .iter()
        .for_each(|&(index, detail)| detail.remove_from(&mut plainer.events[index], world));
    plainer
}

impl Detail {
    fn remove_from(self, event: &mut Event, world: &World) {
        match (self, event) {
            (Self::Field(name), event) => reset(name, event),
            (Self::Bit(bit), Event::Spawn(spawn)) if let Some(state) = spawn.state => {
                let has_tree = world
                    .model(spawn.setup)
                    .ok()
                    .flatten()
                    .is_some_and(|setup| setup.has_bsp_part());
                let fresh = State::FRESH.with(State::HAS_PHYSICS_BSP, has_tree);
                spawn.state = Some(state.with(State(bit), fresh.has(State(bit))))
                    .filter(|&state| state != fresh);
            }
            (Self::Trait(bits), Event::Spawn(spawn)) => {
                // No server has a player who is no creature.
                let needed = if spawn.traits.contains(Traits::PLAYER) {
                    Traits::CREATURE
                } else {
                    Traits::empty()
                };
                spawn.traits -= Traits::from_bits_retain(bits) - needed;
            }
            (Self::Decimals(decimals), event) => round_off(event, decimals),
            _ => {}
        }
    }
}

fn reset(field: &str, event: &mut Event) {
    match (event, field) {
        (Event::Spawn(spawn), "rotation") => spawn.rotation = Rotation::IDENTITY,
        (Event::Spawn(spawn), "scale") => spawn.scale = 1.0,
        (Event::Spawn(spawn), "velocity") => spawn.velocity = Vec3::ZERO,
        (Event::Spawn(spawn), "omega") => spawn.omega = Vec3::ZERO,
        (Event::Spawn(spawn), "place") => spawn.search = false,
        (Event::Spawn(spawn), "placement") => spawn.placement = RESTING,
        (Event::Spawn(spawn), "parts") => spawn.parts.clear(),
        (Event::Spawn(spawn), "motion_table") => spawn.motion_table = MotionTable::OfSetup,
        (Event::Spawn(spawn), "friction") => spawn.friction = None,
        (Event::Spawn(spawn), "elasticity") => spawn.elasticity = None,
        (Event::Spawn(spawn), "motion") => spawn.motion = None,
        (Event::Position(position), "rotation") => position.rotation = None,
        (Event::Position(position), "place") => position.search = false,
        (Event::Position(position), "placement") => position.placement = None,
        (Event::Move(step), "rotation") => step.rotation = None,
        (Event::Move(step), "velocity") => step.velocity = Vec3::ZERO,
        (Event::Move(step), "aim") => step.aim = None,
        (Event::Move(step), "body") => step.body = None,
        (Event::Move(step), "from") => step.from = None,
        (Event::Velocity(set), "omega") => set.omega = Vec3::ZERO,
        (Event::Motion(motion), "style") => motion.style = Command::NON_COMBAT,
        (Event::Motion(motion), "speed") => motion.speed = 1.0,
        _ => {}
    }
}

fn round_off(event: &mut Event, decimals: i32) {
    let vector = |vector: &mut Vec3| *vector = round_vector(*vector, decimals);
    // A scale, a speed or a time that is rounded to nothing would be refused.
    let positive = |number: &mut f32, decimals| {
        *number = Some(round(*number, decimals)).filter(|&one| one > 0.0).unwrap_or(*number)
    };
    match event {
        Event::Spawn(spawn) => {
            spawn.place.iter_mut().for_each(|place| vector(&mut place.origin));
            [&mut spawn.velocity, &mut spawn.omega].into_iter().for_each(vector);
            positive(&mut spawn.scale, decimals);
        }
        Event::Position(position) => vector(&mut position.place.origin),
        Event::Move(step) => {
            step.from.iter_mut().for_each(|from| vector(&mut from.place.origin));
            [&mut step.target, &mut step.velocity].into_iter().for_each(vector);
        }
        Event::Velocity(set) => [&mut set.velocity, &mut set.omega].into_iter().for_each(vector),
        Event::Motion(motion) => positive(&mut motion.speed, decimals),
        Event::Tick(tick) => positive(&mut tick.dt, decimals + 1),
        _ => {}
    }
}
