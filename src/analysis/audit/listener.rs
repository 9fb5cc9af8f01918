//! An audit as a listener to a replay, under any kind of build.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::Rules;
use floodmark_physics::event::{Event, Prepared};
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;

use super::auditor::Auditor;
use super::finding::Finding;
use super::reported::{Queue, Reported};
use crate::capture::Header;
use crate::diff::{Filter, Selector};
use crate::engine::Build;
use crate::observation::{Fact, Observation, Reports};
use crate::replay::Listener;

/// A glance ends at its first finding in a live owner, or after so many events.
pub const GLANCE: u64 = 50_000;

pub struct Auditing<'a> {
    auditor: Auditor<'a>,
    build: Build,
    queue: Queue,
    marks: BTreeMap<u64, Arc<str>>,
    is_a_glance: bool,
    /// The last event that has come.
    at: u64,
}

/// What came of auditing one capture.
pub struct Audited {
    /// In the order of their events, each with the name of its case.
    pub findings: Vec<(Finding, Option<Arc<str>>)>,
    pub owners: u64,
    /// The items of the filter that named an owner.
    pub matched: Vec<Selector>,
    /// What the build does not report.
    pub left_out: Reports,
    /// What the build stood for on this capture.
    pub build: Build,
}

impl<'a> Auditing<'a> {
    pub fn new(world: &'a World, build: &Build, filter: &'a Filter) -> Self {
        Self {
            auditor: Auditor::new(world, build.rules().unwrap_or(Rules::RETAIL), filter),
            build: build.clone(),
            queue: Queue::default(),
            marks: BTreeMap::new(),
            is_a_glance: false,
            at: 0,
        }
    }

    /// Makes it cost a long replay next to nothing.
    pub fn at_a_glance(self) -> Self {
        Self { is_a_glance: true, ..self }
    }

    /// The builds that a replay has to run for it. It runs a rule set itself, and is told a capture's
    /// own results in any case.
    pub fn builds(build: &Build) -> &[Build] {
        let is_run = build.is_outside() || *build == Build::Recorded;
        if is_run { std::slice::from_ref(build) } else { &[] }
    }

    fn has_seen_enough(&self) -> bool {
        self.is_a_glance && self.auditor.findings.last().is_some_and(|one| one.owner.key.is_live())
    }

    fn play_before(&mut self, at: u64) -> Result<()> {
        // How far an engine lags behind its events must not decide what a glance sees.
        while !self.has_seen_enough()
            && let Some((events, facts)) = self.queue.take_before(at)
        {
            self.auditor.play(&events, &facts)?;
        }
        Ok(())
    }

    /// # Errors
    /// If the built-in core refuses an event.
    pub fn finish(mut self) -> Result<Audited> {
        self.play_before(u64::MAX)?;
        self.auditor.finish();
        let left_out = self.auditor.left_out();
        let Auditor { mut findings, audited, matched, .. } = self.auditor;
        findings.sort_by_key(|finding| finding.at);
        let with_case = |finding: Finding| {
            let case = self.marks.range(..=finding.at).next_back().map(|mark| mark.1.clone());
            (finding, case)
        };
        let (findings, owners) =
            (findings.into_iter().map(with_case).collect(), audited.len() as u64);
        Ok(Audited { findings, owners, matched, left_out, build: self.build })
    }
}

impl Listener for Auditing<'_> {
    fn header(&mut self, header: &Header) {
        self.build = self.build.on(header);
        let reports = header.recorded.filter(|_| self.build == Build::Recorded);
        self.auditor.reported = reports.map(|reports| Reported::new(reports, true));
    }

    fn event(&mut self, prepared: &Prepared) -> Result<()> {
        if self.is_a_glance && (prepared.at > GLANCE || self.has_seen_enough()) {
            return Ok(());
        }
        self.at = prepared.at;
        if let Event::Mark(name) = &prepared.event {
            self.marks.insert(prepared.at, name[..].into());
        }
        match self.build {
            Build::Core { .. } => return self.auditor.play(std::slice::from_ref(prepared), &[]),
            Build::Recorded => self.play_before(prepared.at)?,
            _ => {}
        }
        self.queue.events.push_back(prepared.clone());
        Ok(())
    }

    fn wants(&self, _: usize) -> bool {
        let is_over = self.is_a_glance && self.at > 0 && self.queue.events.is_empty();
        self.build.is_outside() && !is_over && !self.has_seen_enough()
    }

    fn observation(&mut self, side: usize, observation: Observation) -> Result<()> {
        match observation {
            _ if !self.wants(side) => {}
            Observation::Start { reports, .. } => {
                self.auditor.reported = Some(Reported::new(reports, false));
            }
            Observation::Fact { at, owner, fact } => {
                self.play_before(at)?;
                self.queue.facts.push_back((at, owner, fact));
            }
            Observation::End { .. } => {}
        }
        Ok(())
    }

    fn recorded(&mut self, at: u64, owner: OwnerKey, fact: &Fact) {
        if self.build == Build::Recorded && at <= self.at {
            self.queue.facts.push_back((at, owner, fact.clone()));
        }
    }
}
