//! The engine's side of the protocol.

use std::cell::RefCell;
use std::io::{self, BufWriter, Read, Write};

use anyhow::{Context, Result};
use floodmark_physics::world::World;

use super::Listener;
use crate::capture::{Sink, trace};
use crate::engine::{Build, builtin};
use crate::observation::{Observation, wire};
use crate::replay;

/// Answers the trace on `input` with the observations of a rule set. All answers are out before it
/// waits for more, so a driver may send one line at a time.
///
/// # Errors
/// If the trace cannot be replayed, or `out` cannot be written.
pub fn serve(world: &World, build: &Build, input: impl Read, out: &mut dyn Write) -> Result<()> {
    wire::write(&mut *out, &builtin::start(&build.to_string()))?;
    // Its own buffer, so that each piece of a line is not a call through `dyn`.
    let out = RefCell::new(BufWriter::with_capacity(1 << 16, out));
    let read = |sink: &mut Sink| trace::read_live(Flushing { input, out: &out }, sink);
    let (builds, options) = (std::slice::from_ref(build), replay::Options::default());
    replay::run(world, builds, &options, &mut Answering(&out), read).context("standard input")?;
    Ok(out.into_inner().flush()?)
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
