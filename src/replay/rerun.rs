//! Spooled events to replay again, whole or cut down.

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;
use rustc_hash::FxHashSet;

use super::Cursor;
use super::spool::Spool;
use crate::snapshot::{Recorder, Snapshot};

#[derive(Clone, Copy)]
pub struct Rerun<'a> {
    pub world: &'a World,
    pub spool: &'a Spool,
    /// The only live objects whose events to replay, if not all.
    pub objects: Option<&'a FxHashSet<OwnerKey>>,
    /// The only statics to register, if not all.
    pub statics: Option<&'a FxHashSet<OwnerKey>>,
    /// The number of the last event to replay.
    pub until: u64,
}

impl<'a> Rerun<'a> {
    pub fn whole(world: &'a World, spool: &'a Spool) -> Self {
        Self { world, spool, objects: None, statics: None, until: u64::MAX }
    }

    /// The events alone, through no core.
    pub fn events(&self) -> impl Iterator<Item = Result<Prepared>> {
        let is_past =
            |event: &Result<Prepared>| event.as_ref().is_ok_and(|one| one.at > self.until);
        self.spool.events_of(self.objects).take_while(move |event| !is_past(event))
    }

    /// The snapshot of some owners, with no content hashes. The rest are obstacles.
    pub fn record(self, rules: Rules, is_wanted: impl Fn(OwnerKey) -> bool) -> Result<Snapshot> {
        let mut recorder = Recorder::default().paced(true);
        Cursor::new(self, &[rules]).feed(&mut recorder, is_wanted)?;
        Ok(recorder.finish())
    }
}
