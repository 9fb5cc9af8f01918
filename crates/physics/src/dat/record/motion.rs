//! Motion tables: which animations a state plays.

use std::ops::{Range, RangeInclusive};

use super::{Record, word_pair};
use crate::dat::File;
use crate::dat::reader::{Parsed, Reader, since, span, whole};
use crate::geometry::Vec3;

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
    /// The cycle of the default style's default substate.
    pub fn default_cycle(&self) -> Option<&Motion> {
        let style = self.default_style;
        let (_, substate) = self.style_defaults.iter().rfind(|&&(other, _)| other == style)?;
        let key = style << 16 | substate & 0x00FF_FFFF;
        self.cycles.iter().rfind(|cycle| cycle.key == key)
    }

    pub fn clips_of(&self, motion: &Motion) -> &[Clip] {
        span(&self.clips, &motion.clips)
    }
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
        let &[count, _behaviour, flags, _padding] = reader.array()?;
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
            clips: since(start, clips),
            velocity: reader.optional(flags & 0x1 != 0, Reader::vector)?,
            angular_velocity: reader.optional(flags & 0x2 != 0, Reader::vector)?,
        })
    }
}
