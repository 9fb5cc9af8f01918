//! Holds an engine to its `start`. Two runs that are both silent on something would compare as
//! the same, so silence on what was declared is a failed run.

use anyhow::Result;
use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::id::OwnerKey;
use floodmark_physics::results::StepKind;
use floodmark_physics::world::World;
use rustc_hash::FxHashSet;

use crate::observation::{Fact, Reports};
use crate::support::text::{counted, listed};

pub struct Coverage<'w> {
    world: &'w World,
    pub declared: Reports,
    live: Aspects,
    statics: Aspects,
    /// Each move and placement that has no answer yet, by its `at` and mover.
    unanswered: FxHashSet<(u64, OwnerKey, StepKind)>,
}

/// For one kind of owner.
#[derive(Clone, Copy)]
struct Aspects {
    /// What the events call for.
    due: Reports,
    reported: Reports,
}

impl<'w> Coverage<'w> {
    pub fn new(world: &'w World) -> Self {
        let none = Aspects { due: Reports::empty(), reported: Reports::empty() };
        let unanswered = FxHashSet::default();
        Self { world, declared: Reports::empty(), live: none, statics: none, unanswered }
    }

    pub fn expect(&mut self, Prepared { at, event, .. }: &Prepared) -> Result<()> {
        if let Some((mover, kind)) = StepKind::of(event) {
            self.live.due |= Reports::of_step(kind);
            if self.declared.is_empty() || self.answers(kind) {
                self.unanswered.insert((*at, mover.into(), kind));
            }
        }
        match event {
            Event::Move(_) => {}
            Event::Load(id) if self.statics.due.is_empty() => {
                let block = self.world.landblock(*id)?;
                let has_statics = block.is_some_and(|block| !block.statics.is_empty());
                self.statics.due.set(Reports::STATE, has_statics);
            }
            _ if event.place().is_some() => self.live.due |= Reports::STATE,
            _ => {}
        }
        Ok(())
    }

    /// Notes a fact. False if the engine did not declare its kind.
    pub fn add(&mut self, at: u64, owner: OwnerKey, fact: &Fact) -> bool {
        if let Some((kind, _)) = fact.step() {
            self.unanswered.remove(&(at, owner, kind));
        }
        let aspects = if owner.is_live() { &mut self.live } else { &mut self.statics };
        if !matches!(fact, Fact::Gone | Fact::Misplaced(_)) {
            aspects.reported |= fact.reports();
        }
        self.declared.covers(owner, fact)
    }

    /// What was declared, called for and never given, as the end of a sentence.
    pub fn broken(&self) -> Option<String> {
        self.silence().or_else(|| StepKind::ALL.into_iter().find_map(|kind| self.skipped(kind)))
    }

    fn answers(&self, kind: StepKind) -> bool {
        self.declared.contains(Reports::LIVE | Reports::of_step(kind))
    }

    fn skipped(&self, kind: StepKind) -> Option<String> {
        let skipped = self.unanswered.iter().filter(|step| step.2 == kind && self.answers(kind));
        let (at, owner, _) = skipped.clone().min()?;
        Some(format!(
            "gave no \"{}\" for {}, first for {owner} at event {at}; answer every one{}",
            crate::observation::answer_name(kind),
            counted(skipped.count() as u64, kind.noun()),
            if kind == StepKind::Tick { "" } else { ", with \"ok\":false if it failed" }
        ))
    }

    fn silence(&self) -> Option<String> {
        let kinds = [(Reports::LIVE, "live", self.live), (Reports::STATIC, "static", self.statics)];
        let silences = kinds.into_iter().filter_map(|(kind, name, Aspects { due, reported })| {
            let lacking = (due & self.declared) - reported;
            (self.declared.contains(kind) && !lacking.is_empty())
                .then(|| format!("the {} of {name} owners", listed(&lacking.names(), 5)))
        });
        let silences = silences.reduce(|one, other| format!("{one}, or on {other}"))?;
        Some(format!(
            "reported nothing on {silences}, though its \"start\" covers them; report them, or \
             narrow \"reports\" and \"owners\" there"
        ))
    }
}
