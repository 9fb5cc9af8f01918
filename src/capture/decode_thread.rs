//! Runs a decoder on its own thread, and hands its items to the caller's in batches.

use std::sync::mpsc;
use std::{mem, panic, thread};

use anyhow::{Context, anyhow};

use super::{Notes, Sink};

const BATCH_ITEMS: usize = 2048;
/// How far the decoder may run ahead, which bounds the memory in use.
const BATCHES_AHEAD: usize = 8;

/// Gives the same items and the same result as `decode(sink)`.
pub(super) fn across_threads(
    decode: impl FnOnce(&mut Sink) -> anyhow::Result<Notes> + Send,
    sink: &mut Sink,
) -> anyhow::Result<Notes> {
    thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(BATCHES_AHEAD);
        let produce = move || {
            let send = |batch| sender.send(batch).map_err(|_| anyhow!("the sink has stopped"));
            let mut batch = Vec::new();
            let result = decode(&mut |item| {
                batch.push(item);
                if batch.len() < BATCH_ITEMS {
                    return Ok(());
                }
                send(mem::replace(&mut batch, Vec::with_capacity(BATCH_ITEMS)))
            });
            send(batch).and(result)
        };
        let decoder = thread::Builder::new()
            .spawn_scoped(scope, produce)
            .context("cannot start a thread to read with")?;
        let taken = batches.into_iter().flatten().try_for_each(sink);
        taken.and(decoder.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}
