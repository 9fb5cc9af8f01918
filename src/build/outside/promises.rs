//! Holds an engine to its `start`. Two runs that are both silent on something would compare as
//! the same, so silence on what was declared is a failed run.

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::event::{Event, Prepared};
use crate::id::OwnerKey;
use crate::observation::{Fact, Reports};
use crate::text::{counted, listed};
use crate::world::World;

const STATE: Reports = Reports::SHAPES.union(Reports::CELLS);
const STEPS: Reports = Reports::LIVE.union(Reports::MOVES);

pub struct Promises<'w> {
    world: &'w World,
    pub declared: Reports,
    live: Aspects,
    statics: Aspects,
    /// Each `move` that has no `moved` yet, by its `at` and mover.
    unanswered: FxHashSet<(u64, OwnerKey)>,
}

/// For one kind of owner.
#[derive(Clone, Copy)]
struct Aspects {
    /// What the events call for.
    due: Reports,
    heard: Reports,
}

impl<'w> Promises<'w> {
    pub fn new(world: &'w World) -> Self {
        let none = Aspects { due: Reports::empty(), heard: Reports::empty() };
        let unanswered = FxHashSet::default();
        Self { world, declared: Reports::empty(), live: none, statics: none, unanswered }
    }

    pub fn expect(&mut self, Prepared { at, event, .. }: &Prepared) -> Result<()> {
        match event {
            Event::Move(step) => {
                self.live.due |= Reports::MOVES;
                if self.declared.is_empty() || self.declared.contains(STEPS) {
                    self.unanswered.insert((*at, step.id.into()));
                }
            }
            Event::Load(id) if self.statics.due.is_empty() => {
                let block = self.world.landblock(*id)?;
                self.statics.due.set(STATE, block.is_some_and(|block| !block.statics.is_empty()));
            }
            _ if event.place().is_some() => self.live.due |= STATE,
            _ => {}
        }
        Ok(())
    }

    /// Notes a fact. False if the engine did not declare its kind.
    pub fn hear(&mut self, at: u64, owner: OwnerKey, fact: &Fact) -> bool {
        if matches!(fact, Fact::Moved(_)) {
            self.unanswered.remove(&(at, owner));
        }
        let aspects = if owner.is_live() { &mut self.live } else { &mut self.statics };
        aspects.heard |= match fact {
            Fact::Shapes { .. } => Reports::SHAPES,
            Fact::Cells { .. } => Reports::CELLS,
            Fact::Moved(_) => Reports::MOVES,
            Fact::Gone => Reports::empty(),
        };
        self.declared.covers(owner, fact)
    }

    /// What was declared, called for and never given, as the end of a sentence.
    pub fn broken(&self) -> Option<String> {
        self.silence().or_else(|| self.skipped_moves())
    }

    fn skipped_moves(&self) -> Option<String> {
        let (at, owner) = self.unanswered.iter().min().filter(|_| self.declared.contains(STEPS))?;
        Some(format!(
            "gave no \"moved\" for {}, first for {owner} at event {at}; answer every \"move\", \
             with \"ok\":false if the step failed",
            counted(self.unanswered.len() as u64, "move")
        ))
    }

    fn silence(&self) -> Option<String> {
        let kinds = [(Reports::LIVE, "live", self.live), (Reports::STATIC, "static", self.statics)];
        let silences = kinds.into_iter().filter_map(|(kind, name, Aspects { due, heard })| {
            let lacking = (due & self.declared) - heard;
            (self.declared.contains(kind) && !lacking.is_empty())
                .then(|| format!("the {} of {name} owners", listed(&lacking.names(), 3)))
        });
        let silences = silences.reduce(|one, other| format!("{one}, or on {other}"))?;
        Some(format!(
            "reported nothing on {silences}, though its \"start\" covers them; report them, or \
             narrow \"reports\" and \"owners\" there"
        ))
    }
}
