//! Which animations an object's motions and ticks will play.

use std::collections::BTreeSet;

use crate::animation::{MotionState, Plan};
use crate::dat::{self, DataError, RecordId, Result};
use crate::event::{Content, Motion};
use crate::id::{AnimationId, MotionTableId};
use crate::world::World;

/// Follows an object through its motion table.
#[derive(Default)]
pub struct Animations {
    table: Option<MotionTableId>,
    /// `None` until its first motion or tick.
    state: Option<MotionState>,
    /// The first animation that a partial pack could not give it.
    not_packed: Option<RecordId>,
}

impl Animations {
    pub fn of(table: Option<MotionTableId>) -> Self {
        Self { table, ..Self::default() }
    }

    /// Notes what a tick needs, or a motion, whose command it completes if that is only a low half.
    #[inline]
    pub fn need(
        &mut self,
        world: &World,
        motion: Option<&mut Motion>,
        needs: &mut BTreeSet<Content>,
    ) -> Result<()> {
        if let Some(record) = self.not_packed {
            return Err(DataError::NotPacked(record));
        }
        if self.table.is_none() || (self.state.is_some() && motion.is_none()) {
            return Ok(());
        }
        let needed = self.follow(world, motion, needs);
        if let Err(DataError::NotPacked(record)) = needed {
            self.not_packed = Some(record);
        }
        needed
    }

    fn follow(
        &mut self,
        world: &World,
        motion: Option<&mut Motion>,
        needs: &mut BTreeSet<Content>,
    ) -> Result<()> {
        let Some(table) = self.table.map(|id| world.motion_table(id)).transpose()?.flatten() else {
            self.table = None;
            return Ok(());
        };
        let mut need = |motion: &dat::Motion| {
            table.clips_of(motion).iter().try_for_each(|clip| {
                world.animation(AnimationId(clip.animation))?;
                needs.insert(Content::Animation(AnimationId(clip.animation)));
                Ok(())
            })
        };
        if self.state.is_none() {
            table.default_cycle().map_or(Ok(()), &mut need)?;
        }
        let state = self.state.get_or_insert_with(|| MotionState::default_of(&table));
        let Some(motion) = motion else { return Ok(()) };
        if motion.command.is_low_half() {
            motion.command = table.command_with_low_half(motion.command).unwrap_or(motion.command);
        }
        for (_, plan) in state.perform(&table, motion, &()).into_iter().flatten() {
            if let Plan::Play(motions) = plan {
                motions.into_iter().try_for_each(|(motion, _)| need(motion))?;
            }
        }
        Ok(())
    }
}
