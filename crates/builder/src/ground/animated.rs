//! Setups that play animations.
//!
//! No rate in a motion table is a round number, so that round ticks do not end on a frame's edge.

use floodmark_physics::geometry::{Frame, Vec3};
use floodmark_physics::id::{Command, ModelId};

use super::movers::body;
use crate::world::{
    AnimationFrame, Clip, Drift, Gfx, MotionTable, Setup, WorldBuilder, at, turned,
};

const FIRST: u32 = 0x0200_1400;

const PEACE: Command = Command::NON_COMBAT;
const HAND_COMBAT: Command = Command(0x8000_003C);
const SWORD_COMBAT: Command = Command(0x8000_003E);
const READY: Command = Command::READY;
const WALK: Command = Command(0x4500_0005);
const WALK_BACKWARDS: Command = Command(0x4500_0006);
const RUN: Command = Command(0x4400_0007);
const CROUCH: Command = Command(0x4100_0012);
const SIT: Command = Command(0x4100_0013);
/// The behaviour bit of a cycle that can be entered only from the default substate.
const FROM_DEFAULT_ONLY: u8 = 0x2;

/// Those that also stand in the world as statics. Each has a slab that is placed along +x.
pub struct Animated {
    /// Its default animation starts with the slab along −x.
    pub turnstile: ModelId,
    /// Its motion table plays backwards, and starts with the slab along +y.
    pub gate: ModelId,
}

pub fn add(world: &mut WorldBuilder) -> Animated {
    let slab = world.gfx(Gfx::solid([0.0, -0.1, 0.0], [2.4, 0.1, 3.0]));
    let hinged = Setup::of([slab]).sorting([0.0, 0.0, 1.5], 3.0);
    let opening = world.animation_of(&opening());
    let door = hinged.clone().moved_by(world.table(&door_table(opening)));
    world.setup_from(FIRST, door.sphere([0.0, 0.0, 0.1], 0.1));

    let strider = strider(world);
    world.setup_from(FIRST, strider);
    let circling = world.animation_of(&steps(7, turned([0.0, 0.05, 0.0], 2.0)));
    let drifter = creature(world).animated_by(circling);
    world.setup_from(FIRST, drifter);

    let turning = world.animation_of(&swing(180.0, 22.5, 16));
    let turnstile = world.setup_from(FIRST, hinged.clone().animated_by(turning));
    let backwards = world.motion_table(&[Clip(opening, 1, -1, -7.3)]);
    let gate = world.setup_from(FIRST, hinged.clone().moved_by(backwards));

    // It is Ethereal for half of each turn, by hooks that fire in both directions.
    let mut blinking = swing(0.0, 22.5, 16);
    (blinking[3].hook, blinking[11].hook) = (Some((0, true)), Some((0, false)));
    let blinker = hinged.animated_by(world.animation_of(&blinking));
    world.setup_from(FIRST, blinker);

    // Its animation has a frame for the first part only.
    let pair = Setup::posed([(slab, Frame::IDENTITY), (slab, at([0.0, 2.0, 0.0]))]);
    world.setup_from(FIRST, pair.sorting([0.0, 0.0, 1.5], 4.0).animated_by(turning));
    Animated { turnstile, gate }
}

/// One part that turns about z by some degrees in each frame.
fn swing(from: f64, by: f64, count: u8) -> Vec<AnimationFrame> {
    let part = |frame| turned([0.0; 3], from + by * f64::from(frame));
    (0..count).map(|n| AnimationFrame { parts: vec![part(n)], ..Default::default() }).collect()
}

/// The same root motion in each frame.
fn steps(count: usize, root: Frame) -> Vec<AnimationFrame> {
    let frame =
        AnimationFrame { parts: vec![Frame::IDENTITY], root_motion: Some(root), hook: None };
    vec![frame; count]
}

fn opening() -> Vec<AnimationFrame> {
    let mut frames = swing(0.0, 18.0, 6);
    (frames[1].hook, frames[2].hook) = (Some((1, true)), Some((-1, false)));
    frames
}

/// A swing takes 0.53 s.
fn door_table(opening: u32) -> MotionTable {
    MotionTable::default()
        .default_substate(PEACE, Command::OFF)
        .cycle(PEACE, Command::OFF, &[Clip(opening, 0, 0, 0.0)])
        .cycle(PEACE, Command::ON, &[Clip(opening, 5, 5, 0.0)])
        .link(PEACE, Command::OFF, Command::ON, &[Clip(opening, 0, -1, 11.3)])
        .link(PEACE, Command::ON, Command::OFF, &[Clip(opening, 0, -1, -11.3)])
}

fn creature(world: &mut WorldBuilder) -> Setup {
    body(world, &[([0.0, 0.0, 0.4], 0.4), ([0.0, 0.0, 1.1], 0.4)]).steps(0.35, 0.9)
}

/// Each link moves it another way, so where it ends up tells which were played.
fn strider(world: &mut WorldBuilder) -> Setup {
    let mut clip = |count, root, rate| Clip(world.animation_of(&steps(count, root)), 0, -1, rate);
    let still = clip(2, Frame::IDENTITY, 7.3);
    let walk = clip(5, turned([0.0, 0.2, 0.0], 3.0), 11.3);
    // The sources disagree on root motion that turns while it plays backwards.
    let back = Clip(clip(5, at([0.03, 0.2, 0.0]), 0.0).0, 1, 3, -8.7);
    let [left, right, ahead, behind] = [[-0.1, 0.0], [0.15, 0.0], [0.0, 0.12], [0.0, -0.07]]
        .map(|[x, y]| clip(3, at([x, y, 0.0]), 13.7));
    let running = Drift { velocity: Some(Vec3::Y * 3.0), omega: Some(Vec3::Z * -0.8) };
    let sliding = Drift { velocity: Some(Vec3::X * 0.7), omega: None };
    let table = MotionTable::default()
        .cycle(PEACE, READY, &[still])
        .cycle(PEACE, WALK, &[walk])
        .cycle(PEACE, WALK_BACKWARDS, &[back])
        .drifting(PEACE, RUN, &[still], running)
        .cycle_with(FROM_DEFAULT_ONLY, PEACE, CROUCH, &[left, right])
        .drifting(PEACE, SIT, &[Clip(still.0, 0, 0, 0.0)], sliding)
        .cycle(HAND_COMBAT, READY, &[still])
        .cycle(HAND_COMBAT, WALK, &[ahead])
        .cycle(SWORD_COMBAT, READY, &[behind])
        .link(PEACE, READY, WALK, &[left])
        .link(PEACE, WALK, READY, &[right])
        .link(PEACE, READY, RUN, &[ahead, left])
        .link(PEACE, RUN, WALK, &[behind])
        .link(PEACE, READY, HAND_COMBAT, &[ahead])
        .link(HAND_COMBAT, READY, PEACE, &[behind])
        .link(PEACE, READY, SWORD_COMBAT, &[right]);
    creature(world).moved_by(world.table(&table))
}
