//! Options and `floodmark.toml` to an open world and a number of threads.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use floodmark_physics::world::World;

use super::args::{Corpus, Replaying};
use super::output;
use super::progress::Progress;
use crate::capture::{self, Source};
use crate::engine::{Build, Settings};
use crate::project::Project;
use crate::project::captures::{self, Capture};
use crate::replay::spool::Spool;
use crate::replay::{self, Outcome, Runner, Threads};

/// How many of a world's faults are shown.
const MOST_FAULTS: usize = 10;

pub struct Plan {
    pub world: Arc<World>,
    pub threads: Threads,
    pub capture: capture::Options,
    pub replay: replay::Options,
}

/// A plan for a project's own traces.
pub struct CorpusPlan {
    pub project: Project,
    pub build: Build,
    /// The traces that were asked for.
    pub traces: Vec<Capture>,
    /// Names of baselines that belong to no trace at all.
    pub orphans: Vec<String>,
    pub plan: Plan,
}

impl CorpusPlan {
    pub fn new(args: &Corpus) -> Result<Self> {
        let project = Project::find()?;
        let all = project.traces()?;
        Ok(Self {
            traces: captures::select(&all, &args.names)?,
            orphans: project.orphans(&all),
            plan: Plan::new(&project, &args.replaying)?,
            // Last, so that a slip in the arguments does not wait for a compiler.
            build: project.build_for_baselines(args.build.build.as_ref())?,
            project,
        })
    }
}

impl Plan {
    pub fn new(project: &Project, args: &Replaying) -> Result<Self> {
        let plan =
            Self::of_world(project, args.world.as_deref(), Threads::new(args.jobs, usize::MAX))?;
        Ok(Self {
            capture: capture::Options { world: Some(plan.world.clone()), ..args.reading.options() },
            replay: replay::Options {
                allow_missing: args.allow_missing,
                engines: Settings::new(args.timeout),
            },
            ..plan
        })
    }

    /// For a command that reads no capture.
    pub fn of_world(project: &Project, world: Option<&Path>, threads: Threads) -> Result<Self> {
        Ok(Self {
            world: Arc::new(World::new(project.world(world)?.open()?)),
            threads,
            capture: capture::Options::default(),
            replay: replay::Options::default(),
        })
    }

    /// Does `work` on a pool of the plan's threads.
    pub fn in_parallel<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let result = self.threads.install(work)?;
        self.finish(Progress::NONE);
        result
    }

    /// Does `work` on one capture, showing `progress`.
    pub fn one<T>(&self, progress: Progress, work: impl FnOnce(&Runner) -> T) -> T {
        let result = work(&self.runner(&progress, 1));
        self.finish(progress);
        result
    }

    /// One capture's prepared events. What was noticed in reading it is shown.
    pub fn spool(&self, path: &Path) -> Result<(Spool, Outcome)> {
        let (spool, outcome) = self.one(Progress::of([path]), |runner| runner.spool(path))?;
        output::remarks_and_gaps(Source::from(path), &outcome.notes);
        Ok((spool, outcome))
    }

    /// Does `work` on each capture, in parallel. The results are in the order of the captures.
    pub fn each<T: Send>(
        &self,
        captures: &[Capture],
        work: impl Fn(&Runner, &Capture) -> T + Sync,
    ) -> Result<Vec<T>> {
        let progress = Progress::of(captures.iter().map(|capture| &capture.path));
        let results = self
            .threads
            .map(captures, |capture| work(&self.runner(&progress, captures.len()), capture))?;
        if captures.len() > 1 {
            // A corpus meets the same faults on every run, so they get one line.
            drop(progress);
            if let [first, more @ ..] = &self.world.faults()[..] {
                let more = (!more.is_empty())
                    .then(|| format!(" (and {} more; `replay` lists a capture's)", more.len()));
                output::note(&format!("{first}{}", more.unwrap_or_default()));
            }
        } else {
            self.finish(progress);
        }
        Ok(results)
    }

    /// For one of so many `captures` that are replayed at once.
    pub fn runner(&self, progress: &Progress, captures: usize) -> Runner<'_> {
        let (progress, own_thread) = (progress.for_one_file(), self.threads.outnumber(captures));
        let capture = capture::Options { own_thread, progress, ..self.capture.clone() };
        Runner { world: &self.world, capture, replay: &self.replay }
    }

    fn finish(&self, progress: Progress) {
        drop(progress);
        let faults = self.world.faults();
        faults.iter().take(MOST_FAULTS).for_each(|fault| output::note(fault));
        if faults.len() > MOST_FAULTS {
            output::note(&format!("the world has {} more such faults", faults.len() - MOST_FAULTS));
        }
    }
}
