//! Motion tables: which animations a state plays.

use std::ops::{Range, RangeInclusive};

use super::{Record, word_pair};
use crate::dat::File;
use crate::dat::reader::{Parsed, Reader, since, span, whole};
use crate::geometry::Vec3;
use crate::id::Command;

/// `0x09……`. Lists are in stored order; of a repeated key, the last counts.
#[derive(Debug, Clone, PartialEq)]
pub struct MotionTable {
    pub default_style: u32,
    /// Each style with its default substate.
    pub style_defaults: Vec<(u32, u32)>,
    pub cycles: Vec<Motion>,
    pub modifiers: Vec<Motion>,
    pub links: Vec<Link>,
    /// The clips of every motion.
    pub clips: Vec<Clip>,
}

/// The motions that lead out of one state.
#[derive(Debug, Clone, PartialEq)]
pub struct Link {
    pub key: u32,
    pub motions: Vec<Motion>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Motion {
    pub key: u32,
    /// A cycle that can be entered only from itself or from its style's default substate.
    pub needs_default_substate: bool,
    /// A range of the table's clips. It can be empty.
    pub clips: Range<u32>,
    pub velocity: Option<Vec3>,
    pub angular_velocity: Option<Vec3>,
}

/// A stretch of an animation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Clip {
    pub animation: u32,
    pub low_frame: i32,
    pub high_frame: i32,
    /// Poses a second. 0 holds one pose, and a negative rate plays backwards.
    pub rate: f32,
}

impl Clip {
    /// The poses that it plays of an animation with `count` of them, if there are any.
    pub fn frames(&self, count: usize) -> Option<RangeInclusive<usize>> {
        let last = count.checked_sub(1)?;
        let within = |frame: i32| usize::try_from(frame).map_or(last, |frame| frame.min(last));
        let low = within(self.low_frame);
        Some(low..=within(self.high_frame).max(low))
    }
}

impl MotionTable {
    pub fn default_substate(&self, style: Command) -> Option<Command> {
        let found = self.style_defaults.iter().rfind(|&&(other, _)| other == style.0);
        found.map(|&(_, substate)| Command(substate))
    }

    /// What loops while an object is in a substate.
    pub fn cycle(&self, style: Command, substate: Command) -> Option<&Motion> {
        self.cycles.iter().rfind(|cycle| cycle.key == pair(style, substate))
    }

    /// The cycle of the default style's default substate.
    pub fn default_cycle(&self) -> Option<&Motion> {
        let style = Command(self.default_style);
        self.cycle(style, self.default_substate(style)?)
    }

    /// What plays between a substate and a command: its own link, or the one for any substate.
    pub fn link(&self, style: Command, from: Command, to: Command) -> Option<&Motion> {
        [from, Command(0)].into_iter().find_map(|from| {
            let links = self.links.iter().rfind(|link| link.key == pair(style, from))?;
            links.motions.iter().rfind(|motion| motion.key == to.0)
        })
    }

    /// The command that a link leads to, of which these are the low 16 bits.
    pub fn command_with_low_half(&self, low_half: Command) -> Option<Command> {
        let mut keys = self.links.iter().flat_map(|link| &link.motions).map(|motion| motion.key);
        keys.find(|key| key & 0xFFFF == low_half.0).map(Command)
    }

    pub fn clips_of(&self, motion: &Motion) -> &[Clip] {
        span(&self.clips, &motion.clips)
    }
}

fn pair(style: Command, substate: Command) -> u32 {
    style.0 << 16 | substate.0 & 0x00FF_FFFF
}

impl Record for MotionTable {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, |reader| {
            let mut clips = Vec::new();
            let mut motions =
                |reader: &mut Reader| reader.list(8, |reader| Motion::read(reader, &mut clips));
            Ok(Self {
                default_style: reader.u32()?,
                style_defaults: reader.list(8, word_pair)?,
                cycles: motions(reader)?,
                modifiers: motions(reader)?,
                links: reader
                    .list(8, |reader| Ok(Link { key: reader.u32()?, motions: motions(reader)? }))?,
                clips,
            })
        })
    }
}

impl Motion {
    fn read(reader: &mut Reader, clips: &mut Vec<Clip>) -> Parsed<Self> {
        let key = reader.u32()?;
        let &[count, behaviour, flags, _padding] = reader.array()?;
        let start = clips.len();
        for _ in 0..count {
            clips.push(Clip {
                animation: reader.u32()?,
                low_frame: reader.i32()?,
                high_frame: reader.i32()?,
                rate: reader.f32()?,
            });
        }
        Ok(Self {
            key,
            needs_default_substate: behaviour & 0x2 != 0,
            clips: since(start, clips),
            velocity: reader.optional(flags & 0x1 != 0, Reader::vector)?,
            angular_velocity: reader.optional(flags & 0x2 != 0, Reader::vector)?,
        })
    }
}
