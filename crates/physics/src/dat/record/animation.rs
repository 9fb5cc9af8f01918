//! Poses, the hooks that fire in them, and the records made of those.

use super::{Record, StoredFrame};
use crate::dat::File;
use crate::dat::reader::{Parsed, Reader, whole};
use crate::geometry::Vec3;
use crate::id::ModelId;

/// A run of poses, each with one frame for every part, relative to the object.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Poses {
    pub count: usize,
    pub parts: usize,
    /// Pose by pose.
    pub frames: Vec<StoredFrame>,
    /// Each hook after the number of its pose, in stored order.
    pub hooks: Vec<(usize, Hook)>,
}

impl Poses {
    #[inline]
    pub fn get(&self, pose: usize) -> Option<&[StoredFrame]> {
        (pose < self.count).then(|| &self.frames[pose * self.parts..][..self.parts])
    }

    pub(super) fn with_room(reader: &Reader, parts: u32, count: u32) -> Parsed<Self> {
        let parts = parts as usize;
        let count = reader.fit(count, parts.saturating_mul(StoredFrame::SIZE).saturating_add(4))?;
        Ok(Self { parts, frames: Vec::with_capacity(parts * count), ..Self::default() })
    }

    pub(super) fn read_one(&mut self, reader: &mut Reader) -> Parsed<()> {
        StoredFrame::read_many(reader, self.parts as u32, &mut self.frames)?;
        for _ in 0..reader.u32()? {
            self.hooks.push((self.count, Hook::read(reader)?));
        }
        self.count += 1;
        Ok(())
    }
}

/// Something that happens when a pose or a moment of a script is reached.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hook {
    /// The game's number for its type, from 0 to 26.
    pub kind: u32,
    /// The direction of play in which it fires: 0 both, 1 forwards, −1 backwards.
    pub direction: i32,
    pub effect: HookEffect,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HookEffect {
    TableSound(u32),
    ReplacePart {
        part: u8,
        model: ModelId,
    },
    Ethereal(bool),
    Scale {
        end: f32,
        seconds: f32,
    },
    Spin(Vec3),
    /// A type whose payload is passed over.
    Other,
}

impl Hook {
    fn read(reader: &mut Reader) -> Parsed<Self> {
        let (kind, direction) = (reader.u32()?, reader.i32()?);
        let effect = match kind {
            2 => HookEffect::TableSound(reader.u32()?),
            5 => HookEffect::ReplacePart {
                part: reader.u8()?,
                model: ModelId(reader.packed_id(0x0100_0000)?),
            },
            6 => HookEffect::Ethereal(reader.u32()? != 0),
            12 => HookEffect::Scale { end: reader.f32()?, seconds: reader.f32()? },
            22 => HookEffect::Spin(reader.vector()?),
            _ => {
                reader.take(match kind {
                    0 | 4 | 17 => 0,
                    1 | 14 | 15 | 16 | 18 | 25 => 4,
                    19 | 23 => 8,
                    8 | 10 | 20 | 24 => 12,
                    7 | 9 | 11 | 21 => 16,
                    3 => 28,
                    13 | 26 => 40,
                    // A hook stores no length, so an unknown one cannot be passed over.
                    _ => return Err(reader.fault(format!("a hook has the unknown type {kind}"))),
                })?;
                HookEffect::Other
            }
        };
        reader.align()?;
        Ok(Self { kind, direction, effect })
    }
}

/// `0x03……`. Its number of parts may differ from that of the Setup it is played on.
#[derive(Debug, Clone, PartialEq)]
pub struct Animation {
    pub flags: u32,
    /// The whole object's movement in each pose, or empty.
    pub root_motion: Vec<StoredFrame>,
    pub poses: Poses,
}

impl Record for Animation {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        whole(id, bytes, |reader| {
            let (flags, parts, count) = (reader.u32()?, reader.u32()?, reader.u32()?);
            let mut root_motion = Vec::new();
            if flags & 0x1 != 0 {
                StoredFrame::read_many(reader, count, &mut root_motion)?;
            }
            let mut poses = Poses::with_room(reader, parts, count)?;
            (0..count).try_for_each(|_| poses.read_one(reader))?;
            Ok(Self { flags, root_motion, poses })
        })
    }
}

/// An effect (`0x33……`).
#[derive(Debug, Clone, PartialEq)]
pub struct PhysicsScript {
    /// Each hook after its start time in seconds.
    pub hooks: Vec<(f64, Hook)>,
}

impl Record for PhysicsScript {
    const FILE: File = File::Portal;

    fn parse(id: u32, bytes: &[u8]) -> Parsed<Self> {
        let timed = |reader: &mut Reader| Ok((reader.f64()?, Hook::read(reader)?));
        whole(id, bytes, |reader| Ok(Self { hooks: reader.list(16, timed)? }))
    }
}
