//! Animation: which clips an object plays, and the frame that its parts are in.

mod commands;
mod ledger;
mod sequence;

use std::sync::Arc;

pub use self::commands::{MotionState, Plan};
use self::ledger::Ledger;
use self::sequence::Sequence;
pub use self::sequence::{Advance, AnimationFrame};
use crate::LimitError;
use crate::behaviour::Behaviour::*;
use crate::dat::{self, Result};
use crate::event::Motion;
use crate::id::{AnimationId, MotionTableId};
use crate::watch::Watcher;
use crate::world::World;

/// The rate at which a Setup's default animation plays.
const DEFAULT_RATE: f32 = 30.0;

/// `CPartArray`'s sequence, with the `MotionTableManager` that feeds it.
#[derive(Debug, Clone, Default)]
pub struct Animator {
    sequence: Sequence,
    /// `None` for an object with no motion table.
    table: Option<(Arc<dat::MotionTable>, MotionState)>,
    ledger: Ledger,
}

impl Animator {
    /// As an object is made: in its table's default state, or else playing its default animation.
    pub fn new(
        world: &World,
        table: Option<MotionTableId>,
        default_animation: Option<AnimationId>,
        default_speed: f32,
    ) -> Result<Self> {
        let mut animator = Self::default();
        if let Some(table) = table.map(|id| world.motion_table(id)).transpose()?.flatten() {
            if let Some(cycle) = table.default_cycle() {
                animator.sequence.add_motion(world, &table, cycle, 1.0)?;
            }
            animator.table = Some((table.clone(), MotionState::default_of(&table)));
        } else if let Some(AnimationId(animation)) = default_animation {
            let whole = dat::Clip { animation, low_frame: 0, high_frame: -1, rate: DEFAULT_RATE };
            animator.sequence.append(world, &whole, default_speed)?;
        }
        Ok(animator)
    }

    pub fn has_motion_table(&self) -> bool {
        self.table.is_some()
    }

    /// `None` while nothing plays.
    pub fn frame(&self) -> Option<(&Arc<dat::Animation>, usize)> {
        self.sequence.frame()
    }

    pub fn perform(
        &mut self,
        world: &World,
        motion: &Motion,
        watcher: &impl Watcher,
    ) -> Result<()> {
        let Self { sequence, ledger, table: Some((table, state)) } = self else { return Ok(()) };
        for (command, plan) in state.perform(table, motion, watcher).into_iter().flatten() {
            let clips = match plan {
                Plan::Stay => 0,
                Plan::ChangeSpeed { cycle, from, to } => {
                    if watcher.when(AnimationSpeed, true) {
                        sequence.change_speed(cycle, from, to);
                    }
                    0
                }
                Plan::Play(motions) => {
                    sequence.remove_cycle();
                    let mut added = 0;
                    for (motion, speed) in motions {
                        added += sequence.add_motion(world, table, motion, speed)?;
                    }
                    added.saturating_sub(1)
                }
            };
            let redundant = ledger.note(command, clips);
            sequence.remove_links(if watcher.when(AnimationRedundantLinks, redundant > 0) {
                redundant
            } else {
                0
            });
        }
        Ok(())
    }

    /// Goes straight to the end of a command, as an object does that is made in that state.
    pub fn start_in(
        &mut self,
        world: &World,
        motion: &Motion,
        watcher: &impl Watcher,
    ) -> Result<()> {
        watcher.note(AnimationStartsInState, self.table.is_some());
        self.perform(world, motion, watcher)?;
        self.sequence.skip_to_cycle();
        self.ledger = Ledger::default();
        Ok(())
    }

    #[inline]
    pub fn advance(&mut self, dt: f32, watcher: &impl Watcher) -> Result<Advance, LimitError> {
        watcher.note(AnimationDefault, self.table.is_none() && self.frame().is_some());
        let advance = self.sequence.update(dt, watcher)?;
        self.ledger.settle(advance.clips_done);
        Ok(advance)
    }
}
