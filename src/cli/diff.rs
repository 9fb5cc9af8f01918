//! `floodmark diff`

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::args::{Comparing, Replaying, TwoBuilds};
use super::plan::Plan;
use crate::analysis::contract::Measurer;
use crate::analysis::{comparison, diagnosis};
use crate::capture;
use crate::diff::contract::ContractCheck;
use crate::diff::verdict::{Judgement, Report, Sides, Verdict};
use crate::diff::{Options, files};
use crate::project::Project;
use crate::project::captures::{self, Capture};
use crate::support::spill::Spill;

const EXAMPLES: &str = "\
Examples:
  floodmark diff town.pcap --before acdream-0d62a5ff --after acdream-4abd1b5e
  floodmark diff traces --before retail --after retail+cap=none --only cells --format json
  floodmark diff traces --before git:HEAD --after worktree --expect my-fix.toml
  floodmark diff traces --before acdream-4abd1b5e --after acdream-b52967de --html why.html
  floodmark diff old.snap new.snap
  floodmark diff old.log new.log
  floodmark diff run.log --before recorded --after openac";

/// Compare two builds on the same captures, or two snapshots, observation files or client logs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Captures and folders of them; or, with no builds, two snapshots, observation files or logs
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    builds: TwoBuilds,
    #[command(flatten)]
    comparing: Comparing,
    #[command(flatten)]
    replaying: Replaying,
}

pub fn run(args: &Args) -> Result<Verdict> {
    args.comparing.begin(&args.files)?;
    let project = Project::find()?;
    let options = args.comparing.options(&project);
    match args.builds.are_asked() {
        false => of_files(args, &project, &options),
        true => of_builds(args, &project, &options),
    }
}

fn show(args: &Args, report: &mut Report, options: &Options) -> Result<Verdict> {
    report.demand_matches(&options.filter);
    let flags = args.builds.flags() + &args.replaying.flags() + &args.comparing.tolerating.flags();
    args.comparing.show(report, &flags)
}

fn of_builds(args: &Args, project: &Project, options: &Options) -> Result<Verdict> {
    let builds = project.two_builds(args.builds.asked())?;
    let captures = captures::expand(&args.files)?;
    let contract = args.comparing.contract(Some(&builds[1]))?;
    let plan = Plan::new(project, &args.replaying)?;
    let html = &args.comparing.html;
    html.ensure_free(captures.iter().map(|capture| &capture.path))?;
    let measurer = Measurer::of(contract.as_ref(), &plan.world, options.tolerance);
    let store = &Spill::store();
    let results = plan.each(&captures, |runner, capture| {
        let (judgement, evidence) =
            match comparison::compare(runner, &capture.path, &builds, options) {
                Ok((finding, evidence)) => (finding.into(), evidence),
                Err(error) => (Judgement::failed(error), None),
            };
        let mut result = capture.result(judgement);
        if let Some(measurer) = measurer {
            let kept = evidence.as_ref();
            measurer.add_to_result(&mut result, (runner, capture), &builds[1], kept, None);
        }
        let is_diagnosed = builds.iter().any(|build| build.rules().is_none());
        let evidence = evidence.filter(|_| is_diagnosed || html.needs_events_kept(&capture.path));
        (result, evidence.map(|evidence| evidence.stored(store)).transpose())
    })?;
    let (results, evidence): (_, Vec<_>) = results.into_iter().unzip();
    let evidence: Vec<_> = evidence.into_iter().collect::<Result<_>>()?;
    let mut report = Report::new(Sides::of_builds(&builds), results);
    plan.threads
        .install(|| diagnosis::add(&mut report, Some(&plan.world), &evidence, options))??;
    if let Some(contract) = &contract {
        report.hold_to(ContractCheck::new(contract, Some(&plan.world), options));
    }
    let verdict = show(args, &mut report, options)?;
    html.write(&report, &plan, builds.each_ref().map(Some), &captures, &evidence)?;
    Ok(verdict)
}

fn of_files(args: &Args, project: &Project, options: &Options) -> Result<Verdict> {
    let [before, after] = &args.files[..] else {
        bail!("give two builds with --before and --after, or exactly two files to compare");
    };
    let (contract, html) = (args.comparing.contract(None)?, &args.comparing.html);
    let reading = || {
        let world = project.world_if_any(args.replaying.world.as_deref())?;
        Ok(capture::Options { world, ..args.replaying.reading.options() })
    };
    let finding = files::compare([before, after], reading, options);
    let judgement = finding.map_or_else(Judgement::failed, Judgement::from);
    let results = vec![Capture::new(after.clone()).result(judgement)];
    let [before, after] = [before, after].map(|path| path.display().to_string());
    let mut report = Report::new(Sides::Files { before, after }, results);
    diagnosis::add(&mut report, None, &[], options)?;
    if let Some(contract) = &contract {
        let open = || Plan::new(project, &args.replaying).map(|plan| plan.world);
        let world = contract.needs_world().then(open).transpose()?;
        report.hold_to(ContractCheck::new(contract, world.as_deref(), options));
    }
    let verdict = show(args, &mut report, options)?;
    // A world only adds to the pictures, so one that cannot be opened is done without.
    let world = html
        .page
        .as_ref()
        .and_then(|_| project.world_if_any(args.replaying.world.as_deref()).ok()?);
    html.write_of_files(&report, world.as_deref())?;
    Ok(verdict)
}
