//! The processes of engines with `reuse = true` that wait for another trace.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use super::running::Running;
use crate::engine::process::Program;

/// A comparison has two sides. `bisect` runs many more programs, and never goes back to one.
const MOST_PROGRAMS: usize = 2;
/// How long idle processes get to exit by themselves, and so to write a profile or a coverage file.
const TIME_TO_EXIT: Duration = Duration::from_secs(2);

/// The most recently used program comes first.
#[derive(Default)]
pub struct Pool(Mutex<Vec<(Program, Arc<Idle>)>>);

impl Pool {
    pub fn of(&self, program: &Program) -> Arc<Idle> {
        let mut all = self.0.lock().expect("no thread panics while it holds the pool");
        let known = all.iter().position(|(other, _)| other == program);
        let idle = known.map(|index| all.remove(index).1).unwrap_or_default();
        all.insert(0, (program.clone(), idle.clone()));
        all.truncate(MOST_PROGRAMS);
        idle
    }
}

/// Those of one program. Only a process whose every trace went well comes here.
#[derive(Default)]
pub struct Idle {
    processes: Mutex<Vec<Running>>,
    /// Whether it can take only one trace, once there has been cause to find out.
    pub refuses_reuse: OnceLock<bool>,
}

impl Idle {
    pub fn processes(&self) -> MutexGuard<'_, Vec<Running>> {
        self.processes.lock().expect("no thread panics while it holds the list")
    }
}

impl Drop for Idle {
    fn drop(&mut self) {
        let (mut processes, start) = (self.processes(), Instant::now());
        processes.iter_mut().for_each(|process| process.pipes.close());
        for process in processes.drain(..) {
            let _ = process.group.wait(TIME_TO_EXIT.saturating_sub(start.elapsed()));
        }
    }
}
