//! The pose in which a motion table starts an object.

use std::sync::Arc;

use super::{PartFrame, World, ensure_finite, numbers_of};
use crate::dat::{self, RecordId, Result};
use crate::id::MotionTableId;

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
    state: Option<Arc<DefaultState>>,
    pub sources: Arc<[RecordId]>,
}

#[doc(hidden)]
impl World {
    /// `None` if the table does not exist or its default state has no animation.
    pub fn default_state(&self, id: MotionTableId) -> Result<Option<Arc<DefaultState>>> {
        Ok(self.look_up_motion(id)?.state)
    }

    pub(super) fn look_up_motion(&self, id: MotionTableId) -> Result<Lookup> {
        self.motions.get(id, || {
            let mut sources = vec![RecordId::portal(id.0)];
            let state = self.build_default_state(id, &mut sources)?.map(Arc::new);
            Ok(Lookup { state, sources: sources.into() })
        })
    }

    fn build_default_state(
        &self,
        id: MotionTableId,
        sources: &mut Vec<RecordId>,
    ) -> Result<Option<DefaultState>> {
        let table =
            if id.0 >> 24 == 0x09 { self.archive.get::<dat::MotionTable>(id.0)? } else { None };
        let Some(table) = table else {
            self.note_fault(format!(
                "the world lacks MotionTable {id}; what uses it is posed without it"
            ));
            return Ok(None);
        };
        let Some(clip) = table.default_cycle().and_then(|cycle| table.clips_of(cycle).first())
        else {
            return Ok(None);
        };
        let Some(animation) = self.animation(RecordId::portal(id.0), clip.animation, sources)?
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

    pub(super) fn animation(
        &self,
        named_by: RecordId,
        id: u32,
        sources: &mut Vec<RecordId>,
    ) -> Result<Option<dat::Animation>> {
        sources.push(RecordId::portal(id));
        Ok(self.followed(named_by, RecordId::portal(id), self.archive.get(id)?))
    }
}
