//! Motion tables and animations, and the pose in which a table starts an object.

use std::sync::Arc;

use super::{PartFrame, World, ensure_finite, numbers_of};
use crate::dat::{self, RecordId, Result};
use crate::id::{AnimationId, MotionTableId};

/// The first animation of a motion table's default cycle.
#[derive(Debug)]
pub struct DefaultState {
    /// At its low frame.
    pub lowest: Vec<PartFrame>,
    /// At the frame that it starts to play from: the high one, if it plays backwards.
    pub first_played: Vec<PartFrame>,
}

/// What looking for a table's default state found, and the records that it read.
#[derive(Clone)]
pub(super) struct Lookup {
    table: Option<Arc<dat::MotionTable>>,
    state: Option<Arc<DefaultState>>,
    pub sources: Arc<[RecordId]>,
}

#[doc(hidden)]
impl World {
    /// `None` if the table does not exist or its default state has no animation.
    pub fn default_state(&self, id: MotionTableId) -> Result<Option<Arc<DefaultState>>> {
        Ok(self.look_up_motion(id)?.state)
    }

    pub fn motion_table(&self, id: MotionTableId) -> Result<Option<Arc<dat::MotionTable>>> {
        Ok(self.look_up_motion(id)?.table)
    }

    /// An animation that is to be played, so all its frames must be sound.
    pub fn animation(&self, id: AnimationId) -> Result<Option<Arc<dat::Animation>>> {
        self.animations.get(id, || {
            let Some(animation) = self.archive.get::<dat::Animation>(id.0)? else {
                self.note_fault(format!("the world lacks Animation {id}; it is not played"));
                return Ok(None);
            };
            let frames = animation.poses.frames.iter().chain(&animation.root_motion);
            ensure_finite(RecordId::portal(id.0), frames.flat_map(numbers_of))?;
            Ok(Some(Arc::new(animation)))
        })
    }

    pub(super) fn look_up_motion(&self, id: MotionTableId) -> Result<Lookup> {
        self.motions.get(id, || {
            let mut sources = vec![RecordId::portal(id.0)];
            let table: Option<dat::MotionTable> =
                if id.0 >> 24 == 0x09 { self.archive.get(id.0)? } else { None };
            let Some(table) = table else {
                self.note_fault(format!(
                    "the world lacks MotionTable {id}; what uses it is posed without it"
                ));
                return Ok(Lookup { table: None, state: None, sources: sources.into() });
            };
            let state = self.build_default_state(id, &table, &mut sources)?.map(Arc::new);
            Ok(Lookup { table: Some(Arc::new(table)), state, sources: sources.into() })
        })
    }

    fn build_default_state(
        &self,
        id: MotionTableId,
        table: &dat::MotionTable,
        sources: &mut Vec<RecordId>,
    ) -> Result<Option<DefaultState>> {
        let Some(clip) = table.default_cycle().and_then(|cycle| table.clips_of(cycle).first())
        else {
            return Ok(None);
        };
        let Some(animation) =
            self.follow_to_animation(RecordId::portal(id.0), clip.animation, sources)?
        else {
            return Ok(None);
        };
        let Some(frames) = clip.frames(animation.poses.count) else { return Ok(None) };
        let pose = |frame: &usize| animation.poses.get(*frame).unwrap_or_default().to_vec();
        let lowest = pose(frames.start());
        let first_played = pose(if clip.rate < 0.0 { frames.end() } else { frames.start() });
        let numbers = lowest.iter().chain(&first_played).flat_map(numbers_of);
        ensure_finite(RecordId::portal(clip.animation), numbers)?;
        Ok(Some(DefaultState { lowest, first_played }))
    }

    pub(super) fn follow_to_animation(
        &self,
        named_by: RecordId,
        id: u32,
        sources: &mut Vec<RecordId>,
    ) -> Result<Option<dat::Animation>> {
        sources.push(RecordId::portal(id));
        Ok(self.followed(named_by, RecordId::portal(id), self.archive.get(id)?))
    }
}
