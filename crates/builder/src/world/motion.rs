//! Animations and motion tables.

use std::collections::BTreeMap;

use floodmark_physics::geometry::{Frame, Vec3};
use floodmark_physics::id::Command;

use crate::bytes::{bytes, list};

/// An animation, its low and high frame, and the frames it plays in a second.
#[derive(Clone, Copy)]
pub struct Clip(pub u32, pub i32, pub i32, pub f32);

#[derive(Clone, Default)]
pub struct AnimationFrame {
    pub parts: Vec<Frame>,
    /// Every frame of an animation has one, or none has.
    pub root_motion: Option<Frame>,
    /// An Ethereal hook's direction and value.
    pub hook: Option<(i32, bool)>,
}

pub(super) fn animation(frames: &[AnimationFrame]) -> Vec<u8> {
    let roots: Vec<_> = frames.iter().filter_map(|frame| frame.root_motion).collect();
    let pose = |frame: &AnimationFrame| bytes![frame.parts, list(frame.hook.map(|hook| (6, hook)))];
    let poses: Vec<_> = frames.iter().map(pose).collect();
    let has_hooks = frames.iter().any(|frame| frame.hook.is_some());
    let flags = u32::from(!roots.is_empty()) | u32::from(has_hooks) << 1;
    bytes![flags, frames[0].parts.len(), frames.len(), roots, poses]
}

/// Its default style is "not in combat", and a style's default substate is "ready" unless it is
/// given another.
#[derive(Clone, Default)]
pub struct MotionTable {
    styles: BTreeMap<u32, u32>,
    cycles: Vec<Vec<u8>>,
    links: Vec<(u32, Vec<Vec<u8>>)>,
}

fn pair(style: Command, substate: Command) -> u32 {
    style.0 << 16 | substate.0 & 0xFF_FFFF
}

/// The velocity and the spin that a motion adds.
#[derive(Clone, Copy, Default)]
pub struct Drift {
    pub velocity: Option<Vec3>,
    pub omega: Option<Vec3>,
}

fn motion(key: u32, behaviour: u8, clips: &[Clip], Drift { velocity, omega }: Drift) -> Vec<u8> {
    let clip = |&Clip(animation, low, high, rate): &Clip| bytes![animation, low, high, rate];
    let flags = u8::from(velocity.is_some()) | u8::from(omega.is_some()) << 1;
    let head = [clips.len() as u8, behaviour, flags, 0];
    bytes![key, head, Vec::from_iter(clips.iter().map(clip)), velocity, omega]
}

impl MotionTable {
    pub fn cycle(self, style: Command, substate: Command, clips: &[Clip]) -> Self {
        self.cycle_with(0, style, substate, clips)
    }

    pub fn cycle_with(
        self,
        behaviour: u8,
        style: Command,
        substate: Command,
        clips: &[Clip],
    ) -> Self {
        self.add_cycle(style, motion(pair(style, substate), behaviour, clips, Drift::default()))
    }

    pub fn drifting(self, style: Command, substate: Command, clips: &[Clip], drift: Drift) -> Self {
        self.add_cycle(style, motion(pair(style, substate), 0, clips, drift))
    }

    pub fn default_substate(mut self, style: Command, substate: Command) -> Self {
        self.styles.insert(style.0, substate.0);
        self
    }

    fn add_cycle(mut self, style: Command, cycle: Vec<u8>) -> Self {
        self.styles.entry(style.0).or_insert(Command::READY.0);
        self.cycles.push(cycle);
        self
    }

    pub fn link(mut self, style: Command, from: Command, to: Command, clips: &[Clip]) -> Self {
        let (key, link) = (pair(style, from), motion(to.0, 0, clips, Drift::default()));
        match self.links.iter_mut().find(|links| links.0 == key) {
            Some(links) => links.1.push(link),
            None => self.links.push((key, vec![link])),
        }
        self
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let defaults = list(self.styles.clone());
        let links = list(self.links.iter().map(|(key, links)| (*key, list(links.clone()))));
        bytes![Command::NON_COMBAT.0, defaults, list(self.cycles.clone()), 0, links]
    }
}
