//! The user's own program as a build: it reads the prepared trace, and writes observations.

mod coverage;
mod pipes;

use std::fmt::Display;
use std::mem;
use std::process::Stdio;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use floodmark_physics::Counts;
use floodmark_physics::event::Prepared;
use floodmark_physics::id::OwnerKey;
use floodmark_physics::world::World;

use self::coverage::Coverage;
use self::pipes::{PipeMessage, Pipes};
use super::process::{ProcessGroup, Program};
use super::world_folder::WorldFolder;
use super::{Engine, Observer};
use crate::observation::Observation;
use crate::support::text::{counted, printable};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

const BATCH_EVENTS: usize = 512;
/// How many batches may wait to be written, which bounds the memory in use.
const BATCHES_AHEAD: usize = 8;
/// How often a silent engine is looked at.
const TICK: Duration = Duration::from_millis(50);
/// How long an engine that has failed gets to exit by itself, and so to give its own reason.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// An outside engine's run came to nothing. It is noticed late, so the event being read at that
/// moment has no part in it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct EngineFailure(String);

/// What all the runs of one command share.
#[derive(Default)]
pub struct Settings {
    /// How long an engine may get no further, if not a minute.
    timeout: Option<Duration>,
    world_folder: WorldFolder,
}

impl Settings {
    pub fn new(timeout: Option<Duration>) -> Self {
        Self { timeout, ..Self::default() }
    }

    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

pub(super) struct Outside<'w> {
    name: String,
    group: ProcessGroup,
    pipes: Pipes,
    timeout: Duration,
    coverage: Coverage<'w>,
    batch: Vec<Prepared>,
    batches_ahead: usize,
    /// The `at` of the last event given.
    given: u64,
    /// The last `at` observed, and the greatest owner there, since one event can be many loads.
    reached: Option<(u64, OwnerKey)>,
    has_ended: bool,
    /// How many lines were not observations, once the output has closed as it should.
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
        let mut command = program.command()?;
        command.env("FLOODMARK_WORLD", settings.world_folder.of(world.archive())?);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let group = ProcessGroup::start(command)
            .map_err(|error| EngineFailure(format!("the engine `{name}`: {error:#}")))?;
        let pipes = Pipes::open(&group, world.archive().clone())?;
        Ok(Self {
            name,
            group,
            pipes,
            timeout: settings.timeout(),
            coverage: Coverage::new(world),
            batch: Vec::new(),
            batches_ahead: 0,
            given: 0,
            reached: None,
            has_ended: false,
            other_lines: None,
        })
    }

    fn send_batch(&mut self) {
        self.batches_ahead += 1;
        self.pipes.send(mem::replace(&mut self.batch, Vec::with_capacity(BATCH_EVENTS)));
    }

    /// Passes observations on until `is_done`. Only taking input and reaching something new count
    /// as signs of life, since an engine that is stuck in a loop may well go on printing.
    fn listen(&mut self, is_done: fn(&Self) -> bool, out: &mut Observer) -> Result<()> {
        let mut silence = Duration::ZERO;
        while !is_done(self) {
            let (progress, start) = ((self.batches_ahead, self.reached), Instant::now());
            let message = self.pipes.messages.recv_timeout(TICK);
            silence += start.elapsed();
            match message {
                Ok(PipeMessage::Written) => self.batches_ahead -= 1,
                Ok(PipeMessage::Said(all)) => {
                    all.into_iter().try_for_each(|one| self.pass_on(one, out))?
                }
                Ok(PipeMessage::Closed(Ok(other_lines))) => self.other_lines = Some(other_lines),
                Ok(PipeMessage::Closed(Err(error))) => return Err(self.broke_off(&error)),
                // A child that it left behind would keep the output open for ever.
                Err(RecvTimeoutError::Timeout) if self.group.wait(Duration::ZERO)?.is_some() => {
                    self.group.end();
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(error) => return Err(error).context("the engine's output was lost"),
            }
            if progress != (self.batches_ahead, self.reached) {
                silence = Duration::ZERO;
            } else if silence >= self.timeout && !is_done(self) {
                return Err(self.hung());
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
            Observation::End { at } if self.pipes.is_open() => Err(self.failure(format_args!(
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
        let status = self.group.wait(LAST_WORDS).ok().flatten();
        let what = match status.filter(|status| !status.success()) {
            Some(status) => format!("failed ({status})"),
            None => "broke the protocol".to_owned(),
        };
        let error = printable(&format!("{error:#}"));
        self.failure(format_args!("{what}; in its output, {error}"))
    }

    fn hung(&self) -> anyhow::Error {
        let what = if self.has_ended { "wrote \"end\" but did not exit" } else { "got no further" };
        self.failure(format_args!(
            "timed out: it {what} in {:?}, and was killed; if it is only slow, raise --timeout",
            self.timeout
        ))
    }

    /// Ends the engine, and says why.
    fn failure(&self, what: impl Display) -> anyhow::Error {
        self.group.end();
        let tail = self.pipes.errors(LAST_WORDS).quoted("Its standard error ends");
        EngineFailure(format!("the engine `{}` {what}{tail}", self.name)).into()
    }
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
        self.send_batch();
        self.pipes.close();
        self.listen(|engine| engine.other_lines.is_some(), out)?;
        match self.group.wait(self.timeout)? {
            None => return Err(self.hung()),
            Some(status) if status.success() => {}
            Some(status) => return Err(self.failure(format!("failed after \"end\" ({status})"))),
        }
        if let Some(broken) = self.coverage.broken() {
            return Err(self.failure(broken));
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
