//! Times the objects that the player has left behind. Servers send nothing when he does.

use std::collections::BTreeSet;

use floodmark_physics::id::{LandblockId, ObjectId};
use rustc_hash::FxHashMap;

use super::LIFETIME;

#[derive(Default)]
pub(super) struct Range {
    /// The player's landblock.
    centre: Option<LandblockId>,
    /// Every object that is in the world.
    blocks: FxHashMap<ObjectId, LandblockId>,
    by_block: BTreeSet<(LandblockId, ObjectId)>,
    /// The objects that are out of range.
    deadlines: FxHashMap<ObjectId, i64>,
    by_deadline: BTreeSet<(i64, ObjectId)>,
}

impl Range {
    pub(super) fn block_of(&self, id: ObjectId) -> Option<LandblockId> {
        self.blocks.get(&id).copied()
    }

    pub(super) fn put(&mut self, id: ObjectId, block: LandblockId, clock: i64) {
        match self.blocks.insert(id, block) {
            Some(old) if old == block => return,
            Some(old) => _ = self.by_block.remove(&(old, id)),
            None => {}
        }
        self.by_block.insert((block, id));
        self.judge(id, block, clock);
    }

    pub(super) fn remove(&mut self, id: ObjectId) {
        if let Some(block) = self.blocks.remove(&id) {
            self.by_block.remove(&(block, id));
        }
        self.stop_timer(id);
    }

    pub(super) fn centre_on(&mut self, centre: LandblockId, clock: i64) {
        let affected: Vec<_> = match self.centre.replace(centre) {
            Some(old) if old == centre => return,
            None => self.by_block.iter().copied().collect(),
            Some(old) => [old, centre]
                .into_iter()
                .flat_map(|block| block.neighbours().chain([block]))
                .flat_map(|block| {
                    self.by_block.range((block, ObjectId(0))..=(block, ObjectId(u32::MAX)))
                })
                .copied()
                .collect(),
        };
        for (block, id) in affected {
            self.judge(id, block, clock);
        }
    }

    /// The first object whose time is up, and when that was.
    pub(super) fn first_expired(&self, clock: i64) -> Option<(i64, ObjectId)> {
        self.by_deadline.first().copied().filter(|&(deadline, _)| deadline <= clock)
    }

    fn judge(&mut self, id: ObjectId, block: LandblockId, clock: i64) {
        let is_near = |centre: LandblockId| {
            centre.x().abs_diff(block.x()) <= 1 && centre.y().abs_diff(block.y()) <= 1
        };
        if self.centre.is_none_or(is_near) {
            return self.stop_timer(id);
        }
        let deadline = *self.deadlines.entry(id).or_insert(clock + LIFETIME);
        self.by_deadline.insert((deadline, id));
    }

    pub(super) fn stop_timer(&mut self, id: ObjectId) {
        if let Some(deadline) = self.deadlines.remove(&id) {
            self.by_deadline.remove(&(deadline, id));
        }
    }
}
