//! `CMotionTable::GetObjectSequence`: the motions that lead from one state to the next.
//!
//! This needs no clock, so `prepare` can tell which animations a trace will play.

use smallvec::SmallVec;

use crate::behaviour::Behaviour::*;
use crate::dat::{Motion, MotionTable};
use crate::event;
use crate::id::Command;
use crate::watch::Watcher;

/// The state that an object's latest commands leave it in.
#[derive(Debug, Clone, Copy)]
pub struct MotionState {
    style: Command,
    substate: Command,
    speed: f32,
}

/// What a command does to the sequence.
pub enum Plan<'t> {
    /// The object is in that style already.
    Stay,
    /// It is in that substate already.
    ChangeSpeed { cycle: &'t Motion, from: f32, to: f32 },
    /// These replace the looping clip, each at its speed. The last is the new cycle.
    Play(SmallVec<[(&'t Motion, f32); 4]>),
}

impl<'t> Plan<'t> {
    fn play<const N: usize>(motions: [(Option<&'t Motion>, f32); N]) -> Self {
        let existing = motions.into_iter().filter_map(|(motion, speed)| Some((motion?, speed)));
        Self::Play(existing.collect())
    }
}

fn default_substate(table: &MotionTable, style: Command) -> Command {
    table.default_substate(style).unwrap_or_default()
}

impl MotionState {
    pub fn default_of(table: &MotionTable) -> Self {
        let style = Command(table.default_style);
        Self { style, substate: default_substate(table, style), speed: 1.0 }
    }

    /// The style and then the substate, each with its plan. One that fails changes nothing.
    pub fn perform<'t>(
        &mut self,
        table: &'t MotionTable,
        &event::Motion { style, command, speed, .. }: &event::Motion,
        watcher: &impl Watcher,
    ) -> [Option<(Command, Plan<'t>)>; 2] {
        [
            self.enter_style(table, style, watcher).map(|plan| (style, plan)),
            self.enter_substate(table, command, speed, watcher).map(|plan| (command, plan)),
        ]
    }

    fn enter_style<'t>(
        &mut self,
        table: &'t MotionTable,
        new: Command,
        watcher: &impl Watcher,
    ) -> Option<Plan<'t>> {
        let Self { style, substate, .. } = *self;
        if !watcher.when(AnimationStyle, new != style) {
            return Some(Plan::Stay);
        }
        let new_substate = table.default_substate(new)?;
        let cycle = table.cycle(new, new_substate)?;
        let (default, base) = (default_substate(table, style), Command(table.default_style));
        let to_default = table.link(style, substate, default).filter(|_| substate != default);
        let [first, second] = match table.link(style, default, new) {
            Some(direct) => [Some(direct), None],
            None => [
                table.link(style, default, base),
                table.link(base, default_substate(table, base), new),
            ],
        };
        *self = Self { style: new, substate: new_substate, speed: 1.0 };
        Some(Plan::play([to_default, first, second, Some(cycle)].map(|motion| (motion, 1.0))))
    }

    fn enter_substate<'t>(
        &mut self,
        table: &'t MotionTable,
        new: Command,
        new_speed: f32,
        watcher: &impl Watcher,
    ) -> Option<Plan<'t>> {
        let Self { style, substate, speed } = *self;
        let default = default_substate(table, style);
        let cycle = table.cycle(style, new).or(table.cycle(Command(table.default_style), new))?;
        let is_barred = cycle.needs_default_substate && substate != new && substate != default;
        if watcher.when(AnimationRefused, is_barred || !new.is_substate()) {
            return None;
        }
        *self = Self { style, substate: new, speed: new_speed };
        Some(if new == substate {
            Plan::ChangeSpeed { cycle, from: speed, to: new_speed }
        } else if let Some(link) = table.link(style, substate, new)
            && watcher.when(AnimationLink, true)
        {
            Plan::play([(Some(link), new_speed), (Some(cycle), new_speed)])
        } else {
            let (out, on) = (table.link(style, substate, default), table.link(style, default, new));
            watcher.note(AnimationByDefault, true);
            let out_speed = if on.is_some() { speed } else { new_speed };
            Plan::play([(out, out_speed), (on, new_speed), (Some(cycle), new_speed)])
        })
    }
}
