//! The engine's side of the protocol.

use std::cell::RefCell;
use std::io::{self, BufWriter, Read, Write};

use anyhow::{Context, Result, ensure};
use floodmark_physics::world::World;

use super::Listener;
use crate::capture::{Sink, trace};
use crate::engine::{Build, builtin};
use crate::observation::{Observation, wire};
use crate::replay;

const INPUT: &str = "standard input";

/// Answers each trace on `input` with the observations of a rule set. All answers are out before it
/// waits for more, so a driver may send one line at a time.
///
/// # Errors
/// If the trace cannot be replayed, or `out` cannot be written.
pub fn serve(world: &World, build: &Build, input: impl Read, out: &mut dyn Write) -> Result<()> {
    // Its own buffer, so that each piece of a line is not a call through `dyn`.
    let out = RefCell::new(BufWriter::with_capacity(1 << 16, out));
    let start = || wire::write(&mut *out.borrow_mut(), &builtin::start(&build.to_string()));
    let mut traces = trace::Live::new(Flushing { input, out: &out });
    let (builds, options) = (std::slice::from_ref(build), replay::Options::default());
    start()?;
    ensure!(traces.advance().context(INPUT)?, "{INPUT}: it is empty; send a trace");
    loop {
        let read = |sink: &mut Sink| traces.read(sink);
        replay::run(world, builds, &options, &mut Answering(&out), read).context(INPUT)?;
        if !traces.advance().context(INPUT)? {
            return Ok(out.borrow_mut().flush()?);
        }
        start()?;
    }
}

type Out<'a> = RefCell<BufWriter<&'a mut dyn Write>>;

struct Flushing<'a, 'o, R> {
    input: R,
    out: &'a Out<'o>,
}

impl<R: Read> Read for Flushing<'_, '_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.out.borrow_mut().flush()?;
        self.input.read(buffer)
    }
}

struct Answering<'a, 'o>(&'a Out<'o>);

impl Listener for Answering<'_, '_> {
    fn observation(&mut self, _: usize, observation: Observation) -> Result<()> {
        match observation {
            // Written already, since a driver may wait for it before it sends anything.
            Observation::Start { .. } => Ok(()),
            _ => wire::write(&mut *self.0.borrow_mut(), &observation),
        }
    }
}
