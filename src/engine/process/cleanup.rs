//! Processes and folders that go when they are dropped, and also when floodmark is interrupted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use anyhow::{Context, Result, anyhow};
use process_wrap::std::{ChildWrapper, CommandWrap};

/// What shells report for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;
const SHORTEST_PAUSE: Duration = Duration::from_micros(200);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

struct Leftovers {
    started: u64,
    groups: BTreeMap<u64, Box<dyn ChildWrapper>>,
    folders: Vec<PathBuf>,
}

fn leftovers() -> MutexGuard<'static, Leftovers> {
    static ALL: Mutex<Leftovers> =
        Mutex::new(Leftovers { started: 0, groups: BTreeMap::new(), folders: Vec::new() });
    static HANDLER: Once = Once::new();
    // This fails only in a program that has set a handler of its own, which then stays.
    HANDLER.call_once(|| drop(ctrlc::set_handler(|| interrupt())));
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps the lock to the end, so that no other thread starts anything or reports the deaths.
fn interrupt() -> ! {
    let mut all = leftovers();
    all.groups.values_mut().for_each(|child| end(child.as_mut()));
    all.folders.iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
    std::process::exit(INTERRUPTED)
}

/// Failing to kill means that all have ended already.
fn end(child: &mut dyn ChildWrapper) {
    let _ = child.start_kill();
    let _ = child.wait();
}

/// A process with all that it starts: a session on Unix, a job on Windows.
pub struct ProcessGroup(u64);

impl ProcessGroup {
    /// # Errors
    /// If the program cannot be started.
    pub fn start(command: Command) -> Result<Self> {
        let name = command.get_program().display().to_string();
        let mut command = CommandWrap::from(command);
        // With no terminal of its own, a program that asks for a password fails and does not hang.
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);

        let mut all = leftovers();
        let child = command.spawn().map_err(|error| {
            anyhow!("cannot start {name}: {error}; check its path, or that it is installed")
        })?;
        all.started += 1;
        let number = all.started;
        all.groups.insert(number, child);
        Ok(Self(number))
    }

    /// The three pipes, if the command asked for them all.
    pub fn pipes(&self) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
        self.with(|child| {
            Some((child.stdin().take()?, child.stdout().take()?, child.stderr().take()?))
        })
    }

    /// How the first process ended, if it does so in time.
    ///
    /// # Errors
    /// If the system cannot tell.
    pub fn wait(&self, patience: Duration) -> io::Result<Option<ExitStatus>> {
        let start = Instant::now();
        loop {
            let status = self.with(|child| child.inner_mut().try_wait())?;
            if status.is_some() || start.elapsed() >= patience {
                return Ok(status);
            }
            thread::sleep((start.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
        }
    }

    /// Kills every process in it.
    pub fn end(&self) {
        self.with(end);
    }

    fn with<T>(&self, work: impl FnOnce(&mut dyn ChildWrapper) -> T) -> T {
        work(leftovers().groups.get_mut(&self.0).expect("it is listed until dropped").as_mut())
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.end();
        leftovers().groups.remove(&self.0);
    }
}

/// A new folder that is removed with all that is in it, unless it is kept.
#[derive(Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    /// # Errors
    /// If no folder can be made in `parent`.
    pub fn within(parent: &Path, prefix: &str) -> Result<Self> {
        let mut all = leftovers();
        let folder = tempfile::Builder::new().prefix(prefix).tempdir_in(parent);
        let path = folder.with_context(|| format!("cannot write in {}", parent.display()))?.keep();
        all.folders.push(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Lets `write` fill it, while an interrupt waits: files that came after the removal would stay.
    /// `write` must start no process.
    ///
    /// # Errors
    /// Those of `write`.
    pub fn fill(&self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let _all = leftovers();
        write(&self.0)
    }

    pub fn keep(self) -> PathBuf {
        leftovers().folders.retain(|folder| *folder != self.0);
        self.0.clone()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut all = leftovers();
        if let Some(index) = all.folders.iter().position(|folder| *folder == self.0) {
            let _ = fs::remove_dir_all(all.folders.swap_remove(index));
        }
    }
}
