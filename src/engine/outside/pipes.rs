//! A thread for each of an engine's three pipes, so that none waits for another.
//!
//! They are never joined: a process that has escaped its group could hold a pipe open.

use std::io::{self, BufRead, BufReader, Write};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};
use std::{mem, thread};

use anyhow::{Context, Result};
use floodmark_physics::dat::Archive;
use floodmark_physics::event::Prepared;

use crate::capture::trace;
use crate::engine::process::{ProcessGroup, Tail};
use crate::observation::statics::Statics;
use crate::observation::{Observation, Reader};
use crate::support::files;

const BATCH_OBSERVATIONS: usize = 512;
/// A slow engine's observations are passed on after this long, so that it is seen to be alive.
const BATCH_TIME: Duration = Duration::from_millis(10);
const MESSAGES_AHEAD: usize = 16;

/// A part of an engine's input.
pub enum Input {
    Header,
    Events(Vec<Prepared>),
    /// Ends a trace, and leaves the pipe open for another.
    End,
}

pub enum PipeMessage {
    /// A batch of events has gone to the engine.
    Written,
    Said(Vec<Observation>),
    /// Its output for a trace is over: whole, with this many lines that were no observations, or not.
    Over(Result<u64>),
}

pub struct Pipes {
    pub messages: Receiver<PipeMessage>,
    input: Option<Sender<Input>>,
    errors: Tail,
    /// Disconnects when standard error closes.
    errors_open: Receiver<()>,
}

impl Pipes {
    pub fn open(group: &ProcessGroup, world: Archive, is_reused: bool) -> Result<Self> {
        let (stdin, stdout, stderr) = group.pipes().context("the engine has no pipes")?;
        let (input, parts) = mpsc::channel();
        let (from_reader, messages) = mpsc::sync_channel(MESSAGES_AHEAD);
        let (while_open, errors_open) = mpsc::channel();
        let errors = Tail::default();
        let (from_writer, mut tail) = (from_reader.clone(), errors.clone());

        // An engine that takes no more input tells why by its output or its silence.
        spawn(move || drop(write(stdin, &parts, &from_writer)))?;
        spawn(move || {
            let mut stdout = BufReader::with_capacity(1 << 16, files::decoded(stdout));
            loop {
                let statics = Statics::new(world.clone());
                let result = read(&mut stdout, statics, is_reused, &from_reader);
                let goes_on = is_reused && result.is_ok();
                if from_reader.send(PipeMessage::Over(result)).is_err() || !goes_on {
                    break;
                }
            }
            // Closing the pipe now would kill the engine, and pass for the cause.
            let _ = io::copy(&mut stdout, &mut io::sink());
        })?;
        spawn(move || {
            tail.follow(stderr);
            drop(while_open);
        })?;
        Ok(Self { messages, input: Some(input), errors, errors_open })
    }

    /// Never waits. [`PipeMessage::Written`] follows if the engine takes a batch of events.
    pub fn send(&self, part: Input) {
        let _ = self.input.as_ref().map(|input| input.send(part));
    }

    /// Ends the engine's input, after what has been sent.
    pub fn close(&mut self) {
        self.input = None;
    }

    /// Its standard error, once that has closed or `patience` has run out.
    pub fn errors(&self, patience: Duration) -> &Tail {
        let _ = self.errors_open.recv_timeout(patience);
        &self.errors
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    thread::Builder::new().spawn(work).map(drop).context("cannot start a thread for the engine")
}

fn write(
    mut stdin: impl Write,
    parts: &Receiver<Input>,
    messages: &SyncSender<PipeMessage>,
) -> Result<()> {
    while let Ok(Input::Header) = parts.recv() {
        let mut writer = trace::Writer::for_engine(&mut stdin)?;
        let mut part = parts.recv();
        while let Ok(Input::Events(batch)) = part {
            batch.iter().try_for_each(|one| writer.prepared(one))?;
            messages.send(PipeMessage::Written)?;
            part = parts.recv();
        }
        if let Ok(Input::End) = part {
            writer.end()?;
        }
        writer.finish()?;
    }
    Ok(())
}

fn read(
    stdout: impl BufRead,
    mut statics: Statics,
    stops_at_end: bool,
    messages: &SyncSender<PipeMessage>,
) -> Result<u64> {
    let mut reader = Reader::new(stdout);
    let (mut batch, mut sent) = (Vec::new(), Instant::now());
    loop {
        let observation = match reader.read(&mut |name| statics.key(name)) {
            Ok(Some(observation)) => observation,
            over => {
                messages.send(PipeMessage::Said(batch))?;
                return over.map(|_| reader.other_lines());
            }
        };
        let is_fact = matches!(observation, Observation::Fact { .. });
        let is_last = stops_at_end && matches!(observation, Observation::End { .. });
        batch.push(observation);
        if !is_fact || batch.len() >= BATCH_OBSERVATIONS || sent.elapsed() >= BATCH_TIME {
            let room = Vec::with_capacity(batch.len());
            messages.send(PipeMessage::Said(mem::replace(&mut batch, room)))?;
            sent = Instant::now();
        }
        if is_last {
            return Ok(reader.other_lines());
        }
    }
}
