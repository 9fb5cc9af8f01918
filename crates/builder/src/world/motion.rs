//! Animations and motion tables.

use floodmark_physics::geometry::Frame;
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
    bytes![!roots.is_empty(), frames[0].parts.len(), frames.len(), roots, poses]
}

/// Its default style is "not in combat", and every style's default substate is "ready".
#[derive(Clone, Default)]
pub struct MotionTable {
    styles: Vec<u32>,
    cycles: Vec<Vec<u8>>,
    links: Vec<(u32, Vec<Vec<u8>>)>,
}

fn pair(style: Command, substate: Command) -> u32 {
    style.0 << 16 | substate.0 & 0xFF_FFFF
}

fn motion(key: u32, behaviour: u8, clips: &[Clip]) -> Vec<u8> {
    let clip = |&Clip(animation, low, high, rate): &Clip| bytes![animation, low, high, rate];
    bytes![key, [clips.len() as u8, behaviour, 0, 0], Vec::from_iter(clips.iter().map(clip))]
}

impl MotionTable {
    pub fn cycle(self, style: Command, substate: Command, clips: &[Clip]) -> Self {
        self.cycle_with(0, style, substate, clips)
    }

    pub fn cycle_with(
        mut self,
        behaviour: u8,
        style: Command,
        substate: Command,
        clips: &[Clip],
    ) -> Self {
        self.styles.push(style.0);
        self.cycles.push(motion(pair(style, substate), behaviour, clips));
        self
    }

    pub fn link(mut self, style: Command, from: Command, to: Command, clips: &[Clip]) -> Self {
        let (key, link) = (pair(style, from), motion(to.0, 0, clips));
        match self.links.iter_mut().find(|links| links.0 == key) {
            Some(links) => links.1.push(link),
            None => self.links.push((key, vec![link])),
        }
        self
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let defaults = list(self.styles.iter().map(|&style| (style, Command::READY.0)));
        let links = list(self.links.iter().map(|(key, links)| (*key, list(links.clone()))));
        bytes![Command::NON_COMBAT.0, defaults, list(self.cycles.clone()), 0, links]
    }
}
