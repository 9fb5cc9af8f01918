//! The one way in which stored events go through the built-in core.

use anyhow::Result;
use floodmark_physics::behaviour::Usage;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::watch::Watcher;
use floodmark_physics::{Answer, Rules, Simulation, Space};

use super::Listener;
use super::rerun::Rerun;
use super::spool::Events;
use crate::engine::builtin;
use crate::observation::Observation;

/// A watcher of the physics that is also told which event it is watching.
pub trait EventWatcher: Watcher {
    fn event_begins(&mut self, _prepared: &Prepared) {}
}

impl EventWatcher for () {}

impl EventWatcher for Usage {}

/// A position in a [`Rerun`], with a core for each rule set. Each event is decoded once for all.
pub struct Cursor<'a, W = ()> {
    events: Events<'a>,
    until: u64,
    /// Has been read, and not yet performed.
    next: Option<Prepared>,
    /// In the order of the rule sets.
    pub runs: Vec<RuleSetRun<'a, W>>,
}

/// One rule set's core.
pub struct RuleSetRun<'a, W = ()> {
    pub core: Simulation<'a, W>,
    /// The answer to the latest event, if that was a move or a placement.
    pub answer: Option<Answer>,
}

impl<W> RuleSetRun<'_, W> {
    pub fn space(&self) -> &Space<W> {
        &self.core.space
    }
}

impl<'a> Cursor<'a> {
    /// Before the first event.
    pub fn new(rerun: Rerun<'a>, rules: &[Rules]) -> Self {
        Self::watched(rerun, rules, &|| ())
    }
}

impl<'a, W: EventWatcher> Cursor<'a, W> {
    /// As [`Cursor::new`], with a watcher for each rule set.
    pub fn watched(rerun: Rerun<'a>, rules: &[Rules], watcher: &dyn Fn() -> W) -> Self {
        let Rerun { world, spool, objects, statics, until } = rerun;
        let run = |&rules| RuleSetRun {
            core: Simulation::watched(world, rules, watcher()).with_statics(statics),
            answer: None,
        };
        Self {
            events: spool.events_of(objects),
            until,
            next: None,
            runs: rules.iter().map(run).collect(),
        }
    }

    /// That of the first rule set.
    pub fn space(&self) -> &Space<W> {
        self.runs[0].space()
    }

    /// The event that [`Self::step`] will perform.
    ///
    /// # Errors
    /// If the spool cannot be read.
    #[inline]
    pub fn peek(&mut self) -> Result<Option<&Prepared>> {
        if self.next.is_none() {
            self.next = self.events.next().transpose()?;
        }
        Ok(self.next.as_ref().filter(|next| next.at <= self.until))
    }

    /// Performs the next event under every rule set, and gives it. `None` at the end.
    ///
    /// # Errors
    /// If the spool cannot be read, or a core refuses the event.
    #[inline]
    pub fn step(&mut self) -> Result<Option<Prepared>> {
        self.peek()?;
        let Some(prepared) = self.next.take_if(|next| next.at <= self.until) else {
            return Ok(None);
        };
        for RuleSetRun { core, answer } in &mut self.runs {
            core.space.watcher.event_begins(&prepared);
            *answer = core.perform(&prepared.event)?;
        }
        Ok(Some(prepared))
    }

    /// Performs every event up to and with number `at`.
    ///
    /// # Errors
    /// As [`Self::step`].
    pub fn advance_to(&mut self, at: u64) -> Result<()> {
        while self.peek()?.is_some_and(|next| next.at <= at) {
            self.step()?;
        }
        Ok(())
    }

    /// Performs every event, and tells `listener` of it and of the owners that are wanted. Each
    /// rule set is a side, which keeps pace.
    ///
    /// # Errors
    /// As [`Self::step`], and those of the listener.
    pub fn feed(
        mut self,
        listener: &mut impl Listener,
        is_wanted: impl Fn(OwnerKey) -> bool,
    ) -> Result<()> {
        (0..self.runs.len()).try_for_each(|side| listener.observation(side, builtin::start("")))?;
        while let Some(prepared) = self.step()? {
            listener.event(&prepared)?;
            for (side, RuleSetRun { core, answer }) in self.runs.iter_mut().enumerate() {
                builtin::observe(core, prepared.at, answer.take(), &mut |observation| {
                    match observation {
                        Observation::Fact { owner, .. } if !is_wanted(owner) => Ok(()),
                        _ => listener.observation(side, observation),
                    }
                })?;
            }
        }
        Ok(())
    }
}
