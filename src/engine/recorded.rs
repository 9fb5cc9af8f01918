//! The build that computes nothing, and reports what the capture itself holds.

use anyhow::{Context, Result, ensure};
use floodmark_physics::Counts;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;

use super::{Build, Engine, Observer};
use crate::capture::Header;
use crate::observation::{Fact, Observation};

pub(super) struct Recorded;

impl Recorded {
    pub fn start(header: &Header, out: &mut Observer) -> Result<Self> {
        ensure!(
            header.recorded.is_some() || !header.has_registrations,
            "a probe prints only kinds and counts of shapes, which are not observations; compare \
             them with `diff --before recorded`, or add floodmark's recorder to the client"
        );
        let reports = header.recorded.context(
            "this capture holds no results of its own: the build `recorded` needs a client log or \
             a resolve capture",
        )?;
        out(Observation::Start { build: Build::Recorded.to_string(), reports })?;
        Ok(Self)
    }
}

impl Engine for Recorded {
    fn apply(&mut self, _event: &Prepared, _out: &mut Observer) -> Result<()> {
        Ok(())
    }

    fn recorded(
        &mut self,
        at: u64,
        owner: OwnerKey,
        fact: &Fact,
        out: &mut Observer,
    ) -> Result<()> {
        out(Observation::Fact { at, owner, fact: fact.clone() })
    }

    fn finish(&mut self, at: u64, out: &mut Observer) -> Result<Counts> {
        out(Observation::End { at })?;
        Ok(Counts::default())
    }
}
