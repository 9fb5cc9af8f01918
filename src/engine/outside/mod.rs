//! The user's own program as a build: it reads the prepared trace, and writes observations.

mod coverage;
mod pipes;
mod pool;
mod running;
mod settings;

use std::fmt::Display;
use std::mem;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use floodmark_physics::Counts;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;

use self::coverage::Coverage;
use self::pipes::{Input, PipeMessage};
use self::pool::Idle;
pub use self::running::WORLD_VARIABLE;
use self::running::{Launch, Running};
pub use self::settings::Settings;
use super::process::Program;
use super::{Engine, Observer};
use crate::observation::Observation;
use crate::support::text::{counted, printable};

const BATCH_EVENTS: usize = 512;
/// How many batches may wait to be written, which bounds the memory in use.
const BATCHES_AHEAD: usize = 8;
/// How often a silent engine is looked at.
const TICK: Duration = Duration::from_millis(50);
/// How long an engine that has failed gets to exit by itself, and so to give its own reason.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// How long an engine may be silent on its first `end` before it is suspected of passing over it.
const DOUBT: Duration = Duration::from_secs(5);

/// An outside engine's run came to nothing. It is noticed late, so the event being read at that
/// moment has no part in it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EngineFailure(String);

pub(super) struct Outside<'w> {
    name: String,
    launch: Launch,
    /// `None` once it has been handed on for another trace.
    process: Option<Running>,
    /// Where it goes then, if it is reused.
    idle: Option<Arc<Idle>>,
    timeout: Duration,
    coverage: Coverage<'w>,
    batch: Vec<Prepared>,
    batches_ahead: usize,
    /// The `at` of the last event given.
    given: u64,
    /// The last `at` observed, and the greatest owner there, since one event can be many loads.
    reached: Option<(u64, OwnerKey)>,
    is_all_given: bool,
    has_ended: bool,
    /// How many lines were not observations, once the output is over as it should be.
    other_lines: Option<u64>,
}

impl<'w> Outside<'w> {
    pub fn start(
        world: &'w World,
        name: &str,
        program: &Program,
        settings: &Settings,
    ) -> Result<Self> {
        let name = printable(name);
        let (launch, idle) = (settings.launch(program, world.archive())?, settings.idle(program));
        // The other traces need not wait to find out the same.
        if idle.as_ref().is_some_and(|idle| idle.refuses_reuse.get() == Some(&true)) {
            return Err(refusal_of_reuse(&name));
        }
        let waiting = idle.as_ref().and_then(|idle| idle.processes().pop());
        let process = (waiting.map_or_else(|| launch.start(idle.is_some()), Ok))
            .map_err(|error| EngineFailure(format!("the engine `{name}`: {error:#}")))?;
        process.pipes.send(Input::Header);
        Ok(Self {
            name,
            launch,
            process: Some(process),
            idle,
            timeout: settings.timeout(),
            coverage: Coverage::new(world),
            batch: Vec::new(),
            batches_ahead: 0,
            given: 0,
            reached: None,
            is_all_given: false,
            has_ended: false,
            other_lines: None,
        })
    }

    fn process(&self) -> &Running {
        self.process.as_ref().expect("it is handed on last")
    }

    fn send_batch(&mut self) {
        self.batches_ahead += 1;
        let batch = mem::replace(&mut self.batch, Vec::with_capacity(BATCH_EVENTS));
        self.process().pipes.send(Input::Events(batch));
    }

    /// Passes observations on until `is_done`. Only taking input and reaching something new count
    /// as signs of life, since an engine that is stuck in a loop may well go on printing.
    fn listen(&mut self, is_done: fn(&Self) -> bool, out: &mut Observer) -> Result<()> {
        let mut silence = Duration::ZERO;
        while !is_done(self) {
            let (progress, start) = ((self.batches_ahead, self.reached), Instant::now());
            let message = self.process().pipes.messages.recv_timeout(TICK);
            silence += start.elapsed();
            match message {
                Ok(PipeMessage::Written) => self.batches_ahead -= 1,
                Ok(PipeMessage::Said(all)) => {
                    all.into_iter().try_for_each(|one| self.pass_on(one, out))?
                }
                Ok(PipeMessage::Over(Ok(other_lines))) => self.other_lines = Some(other_lines),
                Ok(PipeMessage::Over(Err(error))) => return Err(self.broke_off(&error)),
                // A child that it left behind would keep the output open for ever.
                Err(RecvTimeoutError::Timeout)
                    if self.process().group.wait(Duration::ZERO)?.is_some() =>
                {
                    self.process().group.end();
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(error) => return Err(error).context("the engine's output was lost"),
            }
            if progress != (self.batches_ahead, self.reached) {
                silence = Duration::ZERO;
            } else if silence >= self.timeout && !is_done(self) {
                return Err(self.hung());
            } else if silence >= DOUBT && self.is_all_given && self.process().traces == 0 {
                self.ensure_takes_reuse()?;
            }
        }
        Ok(())
    }

    fn pass_on(&mut self, observation: Observation, out: &mut Observer) -> Result<()> {
        let given = self.given;
        match observation {
            Observation::Start { reports, .. } => {
                self.coverage.declared = reports;
                out(Observation::Start { build: self.name.clone(), reports })
            }
            Observation::Fact { at, .. } if at > given => Err(self.failure(format_args!(
                "reported on event {at}, which it has not been given; echo each line's `at`"
            ))),
            Observation::Fact { at, ref fact, .. }
                if let Some((kind, result)) = fact.step()
                    && !result.unknown.is_empty() =>
            {
                let noun = kind.noun();
                Err(self.failure(format_args!(
                    "wrote `unknown` at event {at}, which only a recording may; give every field \
                     of a {noun}, or take \"{noun}s\" out of \"reports\""
                )))
            }
            Observation::Fact { at, owner, ref fact } => {
                self.reached = self.reached.max(Some((at, owner)));
                if self.coverage.add(at, owner, fact) { out(observation) } else { Ok(()) }
            }
            Observation::End { at } if !self.is_all_given => Err(self.failure(format_args!(
                "wrote \"end\" at event {at}, before its input had ended; read every line first"
            ))),
            Observation::End { at } if at != given => Err(self.failure(format_args!(
                "wrote \"end\" at event {at}, but the last event was {given}; read every line, \
                 and echo the `at` of the last"
            ))),
            Observation::End { .. } => {
                self.has_ended = true;
                Ok(())
            }
        }
    }

    fn broke_off(&self, error: &anyhow::Error) -> anyhow::Error {
        let status = self.process().group.wait(LAST_WORDS).ok().flatten();
        let what = match status.filter(|status| !status.success()) {
            Some(status) => format!("failed ({status})"),
            None => "broke the protocol".to_owned(),
        };
        let error = printable(&format!("{error:#}"));
        self.failure(format_args!("{what}; in its output, {error}"))
    }

    fn hung(&self) -> anyhow::Error {
        let what = if self.has_ended { "wrote \"end\" but did not exit" } else { "got no further" };
        let flush = if self.idle.is_some() && self.is_all_given {
            ". With `reuse` its input stays open, so it must answer {\"ev\":\"end\"} and flush"
        } else {
            ""
        };
        self.failure(format_args!(
            "timed out: it {what} in {:?}, and was killed; if it is only slow, raise \
             --timeout{flush}",
            self.timeout
        ))
    }

    /// Ends the engine, and says why.
    fn failure(&self, what: impl Display) -> anyhow::Error {
        let Running { group, pipes, traces } = self.process();
        group.end();
        if let Err(refusal) = self.ensure_takes_reuse() {
            return refusal;
        }
        let earlier = match *traces {
            0 => String::new(),
            traces => format!(
                ". Its process had taken {} before; `reuse = false` rules out what they left behind",
                counted(traces, "trace")
            ),
        };
        let tail = pipes.errors(LAST_WORDS).quoted("Its standard error ends");
        EngineFailure(format!("the engine `{}` {what}{earlier}{tail}", self.name)).into()
    }

    fn ensure_takes_reuse(&self) -> Result<()> {
        let Some(idle) = &self.idle else { return Ok(()) };
        let refuses = idle.refuses_reuse.get_or_init(|| self.launch.refuses_reuse(self.timeout));
        if *refuses { Err(refusal_of_reuse(&self.name)) } else { Ok(()) }
    }

    /// Ends the trace, and passes on all that is left.
    fn end_trace(&mut self, out: &mut Observer) -> Result<()> {
        self.send_batch();
        self.is_all_given = true;
        if self.idle.is_some() {
            self.process().pipes.send(Input::End);
            return self.listen(|engine| engine.other_lines.is_some(), out);
        }
        self.process.iter_mut().for_each(|process| process.pipes.close());
        self.listen(|engine| engine.other_lines.is_some(), out)?;
        match self.process().group.wait(self.timeout)? {
            None => Err(self.hung()),
            Some(status) if status.success() => Ok(()),
            Some(status) => Err(self.failure(format!("failed after \"end\" ({status})"))),
        }
    }
}

/// It is no [`EngineFailure`], since no event has a part in it.
fn refusal_of_reuse(name: &str) -> anyhow::Error {
    anyhow!(
        "the engine `{name}` takes only one trace, but [engine] has `reuse = true`; remove that \
         line, or have it answer {{\"ev\":\"end\"}} with its \"end\" and read another header (a \
         revision has the present adapter only if `overlay` names it)"
    )
}

impl Engine for Outside<'_> {
    fn apply(&mut self, event: &Prepared, out: &mut Observer) -> Result<()> {
        self.coverage.expect(event)?;
        self.given = event.at;
        self.batch.push(event.clone());
        if self.batch.len() < BATCH_EVENTS {
            return Ok(());
        }
        self.send_batch();
        self.listen(|engine| engine.batches_ahead < BATCHES_AHEAD, out)
    }

    fn finish(&mut self, at: u64, out: &mut Observer) -> Result<Counts> {
        self.end_trace(out)?;
        if let Some(broken) = self.coverage.broken() {
            return Err(self.failure(broken));
        }
        if let Some(idle) = &self.idle
            && let Some(process) = self.process.take()
        {
            idle.processes().push(Running { traces: process.traces + 1, ..process });
        }
        // The capture's last events may be ones that no build is given.
        out(Observation::End { at })?;
        Ok(Counts::default())
    }

    fn remark(&self) -> Option<String> {
        let lines = counted(self.other_lines.filter(|&lines| lines > 0)?, "line");
        Some(format!("Passed over {lines} of other output from `{}`.", self.name))
    }
}
