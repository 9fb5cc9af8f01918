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

use crate::capture::{Header, Notes, trace};
use crate::engine::process::{ProcessGroup, Tail};
use crate::observation::statics::Statics;
use crate::observation::{Observation, Reader};
use crate::support::files;

const BATCH_OBSERVATIONS: usize = 512;
/// A slow engine's observations are passed on after this long, so that it is seen to be alive.
const BATCH_TIME: Duration = Duration::from_millis(10);
const MESSAGES_AHEAD: usize = 16;

pub enum PipeMessage {
    /// A batch of events has gone to the engine.
    Written,
    Said(Vec<Observation>),
    /// Its output is over: whole, with this many lines that were no observations, or not.
    Closed(Result<u64>),
}

pub struct Pipes {
    pub messages: Receiver<PipeMessage>,
    events: Option<Sender<Vec<Prepared>>>,
    errors: Tail,
    /// Disconnects when standard error closes.
    errors_open: Receiver<()>,
}

impl Pipes {
    pub fn open(group: &ProcessGroup, world: Archive) -> Result<Self> {
        let (stdin, stdout, stderr) = group.pipes().context("the engine has no pipes")?;
        let (events, batches) = mpsc::channel();
        let (from_reader, messages) = mpsc::sync_channel(MESSAGES_AHEAD);
        let (while_open, errors_open) = mpsc::channel();
        let errors = Tail::default();
        let (from_writer, mut tail) = (from_reader.clone(), errors.clone());

        // An engine that takes no more input tells why by its output or its silence.
        spawn(move || drop(write(stdin, &batches, &from_writer)))?;
        spawn(move || {
            let mut stdout = BufReader::with_capacity(1 << 16, files::decoded(stdout));
            let result = read(&mut stdout, Statics::new(world), &from_reader);
            let _ = from_reader.send(PipeMessage::Closed(result));
            // Closing the pipe now would kill the engine, and pass for the cause.
            let _ = io::copy(&mut stdout, &mut io::sink());
        })?;
        spawn(move || {
            tail.follow(stderr);
            drop(while_open);
        })?;
        Ok(Self { messages, events: Some(events), errors, errors_open })
    }

    /// Never waits. [`PipeMessage::Written`] follows if the engine takes the batch.
    pub fn send(&self, batch: Vec<Prepared>) {
        let _ = self.events.as_ref().map(|events| events.send(batch));
    }

    /// Ends the engine's input, after what has been sent.
    pub fn close(&mut self) {
        self.events = None;
    }

    pub fn is_open(&self) -> bool {
        self.events.is_some()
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
    stdin: impl Write,
    batches: &Receiver<Vec<Prepared>>,
    messages: &SyncSender<PipeMessage>,
) -> Result<()> {
    let header = Header { explicit_landblocks: true, ..Header::default() };
    let mut writer = trace::Writer::new(stdin, header, &Notes::default())?;
    for batch in batches {
        batch.iter().try_for_each(|one| writer.event(&one.event, None, Some(one.at)))?;
        messages.send(PipeMessage::Written)?;
    }
    writer.finish()?;
    Ok(())
}

fn read(
    stdout: impl BufRead,
    mut statics: Statics,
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
        batch.push(observation);
        if !is_fact || batch.len() >= BATCH_OBSERVATIONS || sent.elapsed() >= BATCH_TIME {
            let room = Vec::with_capacity(batch.len());
            messages.send(PipeMessage::Said(mem::replace(&mut batch, room)))?;
            sent = Instant::now();
        }
    }
}
