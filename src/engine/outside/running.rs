//! Starting an engine's process.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::Result;
use floodmark_physics::dat::Archive;

use super::pipes::{Input, PipeMessage, Pipes};
use crate::engine::process::{ProcessGroup, Program};

/// Names the folder of the data files.
pub const WORLD_VARIABLE: &str = "FLOODMARK_WORLD";

/// All that it takes to start an engine.
pub struct Launch {
    pub program: Program,
    pub world: Archive,
    pub world_folder: PathBuf,
}

pub struct Running {
    pub group: ProcessGroup,
    pub pipes: Pipes,
    /// How many it has finished.
    pub traces: u64,
}

impl Launch {
    /// One that `is_reused` has its output read as one stream of observations after another.
    pub fn start(&self, is_reused: bool) -> Result<Running> {
        let mut command = self.program.command()?;
        command.env(WORLD_VARIABLE, &self.world_folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let group = ProcessGroup::start(command)?;
        let pipes = Pipes::open(&group, self.world.clone(), is_reused)?;
        Ok(Running { group, pipes, traces: 0 })
    }

    /// Whether the engine answers one empty trace, but not two with `end`. Its input is closed
    /// after them, so one that passes over `end` shows that at once.
    pub fn refuses_reuse(&self, patience: Duration) -> bool {
        let two = vec![Input::Header, Input::End, Input::Header, Input::End];
        self.answers(two, patience) == Some(false)
            && self.answers(vec![Input::Header], patience) == Some(true)
    }

    /// `None` if it hangs or cannot be started, which says nothing about reuse.
    fn answers(&self, input: Vec<Input>, patience: Duration) -> Option<bool> {
        let mut process = self.start(true).ok()?;
        let mut due = input.iter().filter(|one| matches!(one, Input::Header)).count();
        input.into_iter().for_each(|one| process.pipes.send(one));
        process.pipes.close();
        let start = Instant::now();
        while due > 0 {
            let left = patience.checked_sub(start.elapsed())?;
            match process.pipes.messages.recv_timeout(left).ok()? {
                PipeMessage::Over(Ok(_)) => due -= 1,
                PipeMessage::Over(Err(_)) => return Some(false),
                PipeMessage::Written | PipeMessage::Said(_) => {}
            }
        }
        Some(true)
    }
}
