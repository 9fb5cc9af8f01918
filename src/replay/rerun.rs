//! Spooled events through the built-in core again, whole or cut down.

use anyhow::Result;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;
use floodmark_physics::{Rules, Simulation};
use rustc_hash::FxHashSet;

use super::spool::Spool;
use crate::diff::{Diff, Options, Pair};
use crate::engine::Engine;
use crate::observation::{Observation, Reports};
use crate::snapshot::{Record, Recorder};

#[derive(Clone, Copy)]
pub struct Rerun<'a> {
    pub world: &'a World,
    pub spool: &'a Spool,
    /// The only statics to register, if not all.
    pub statics: Option<&'a FxHashSet<OwnerKey>>,
    /// The number of the last event to replay.
    pub until: u64,
}

impl<'a> Rerun<'a> {
    pub fn whole(world: &'a World, spool: &'a Spool) -> Self {
        Self { world, spool, statics: None, until: u64::MAX }
    }

    pub fn core(&self, rules: Rules) -> Simulation<'a> {
        Simulation::new(self.world, rules).with_statics(self.statics)
    }

    pub fn events(&self) -> impl Iterator<Item = Result<Prepared>> {
        self.spool.events().take_while(|event| !event.as_ref().is_ok_and(|one| one.at > self.until))
    }

    /// The record, with no content hashes.
    pub fn record(&self, rules: Rules) -> Result<Record> {
        let (mut core, mut recorder) = (self.core(rules), Recorder::default());
        recorder.observe(start())?;
        for event in self.events() {
            let event = event?;
            recorder.advance(event.at);
            recorder.event(&event);
            Engine::apply(&mut core, &event, &mut |observation| recorder.observe(observation))?;
        }
        Ok(recorder.finish())
    }

    /// Compares some owners under two rule sets, their moves step by step. The rest are obstacles.
    pub fn compare(
        &self,
        sides: [Rules; 2],
        options: &Options,
        is_wanted: impl Fn(OwnerKey) -> bool,
    ) -> Result<Diff> {
        let (mut cores, mut pair) = (sides.map(|rules| self.core(rules)), Pair::new(options));
        (0..2).try_for_each(|side| pair.observe(side, start()))?;
        for event in self.events() {
            let event = event?;
            for (side, core) in cores.iter_mut().enumerate() {
                pair.recorders[side].advance(event.at);
                pair.recorders[side].event(&event);
                Engine::apply(core, &event, &mut |observation| match observation {
                    Observation::Fact { owner, .. } if !is_wanted(owner) => Ok(()),
                    _ => pair.observe(side, observation),
                })?;
            }
        }
        pair.finish()
    }
}

fn start() -> Observation {
    Observation::Start { build: String::new(), reports: Reports::all() }
}
