//! Options that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::html::Html;
use super::output;
use super::reading::Reading;
use crate::diff::contract::Contract;
use crate::diff::verdict::{Judgement, Report, Verdict};
use crate::diff::{self, Filter, Selector, Tolerance};
use crate::engine::Build;
use crate::project::Project;
use crate::project::output::Output;
use crate::report::{ci, json, text};
use crate::support::files;
use crate::support::text::argument;

/// How captures are replayed.
#[derive(Args)]
#[command(next_help_heading = "Replaying")]
pub struct Replaying {
    /// A folder with the two data files, a pack, or `sample` [default: `world` in floodmark.toml,
    /// else FLOODMARK_WORLD, ACDREAM_DAT_DIR or OPENAC_DAT_DIR]
    #[arg(long)]
    pub world: Option<PathBuf>,
    /// Go on when the world lacks a Setup or a cell, and record the owner as missing
    #[arg(long)]
    pub allow_missing: bool,
    /// How many threads to use; the output does not depend on it [default: one for each core]
    #[arg(long, short, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Give up on an outside engine that gets no further for this long [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub reading: Reading,
}

pub fn seconds(text: &str) -> Result<Duration> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).context("give a number of seconds above 0")
}

impl Replaying {
    /// The options that another command needs in order to see the same events, each after a space.
    pub fn flags(&self) -> String {
        let world = self.world.as_ref().map(|world| world.display().to_string());
        [
            flag("world", world),
            flag("timeout", self.timeout.map(|time| time.as_secs_f64())),
            self.reading.flags(),
            if self.allow_missing { " --allow-missing" } else { "" }.to_owned(),
        ]
        .concat()
    }
}

/// ` --name value` as it would be typed, or nothing.
pub fn flag(name: &str, value: Option<impl ToString>) -> String {
    value.map(|value| format!(" --{name} {}", argument(&value.to_string()))).unwrap_or_default()
}

/// `--before` and `--after` as they were given. The project's own build may not be one that an
/// option can name from this folder.
pub fn sides(before: &Option<Build>, after: &Option<Build>) -> String {
    flag("before", before.as_ref()) + &flag("after", after.as_ref())
}

#[derive(Args)]
pub struct Tolerating {
    /// How far apart two lengths may be; 0 is exact [default: `tolerance` in floodmark.toml, else
    /// 0.001]
    #[arg(long, value_name = "METRES")]
    tolerance: Option<Tolerance>,
}

impl Tolerating {
    pub fn of(&self, project: &Project) -> Tolerance {
        project.tolerance(self.tolerance)
    }

    pub fn flags(&self) -> String {
        flag("tolerance", self.tolerance)
    }
}

#[derive(Args)]
pub struct OneBuild {
    /// The build to run, such as `openac`, `retail+cap=none`, `exec:COMMAND`, `worktree` or
    /// `git:REV` [default: `build` in floodmark.toml, else worktree if it has an [engine], else
    /// retail; baselines then take a capture's own results, if it holds any]
    #[arg(long)]
    pub build: Option<Build>,
}

#[derive(Args)]
pub struct OneOrTwoBuilds {
    #[command(flatten)]
    pub one: OneBuild,
    /// The first of two builds
    #[arg(long, value_name = "BUILD", conflicts_with = "build")]
    before: Option<Build>,
    /// The second. If only one is given, the other is the project's own
    #[arg(long, value_name = "BUILD", conflicts_with = "build")]
    after: Option<Build>,
}

impl OneOrTwoBuilds {
    /// One build or two; `None` stands for the project's own.
    pub fn asked(&self) -> Vec<Option<&Build>> {
        match (&self.before, &self.after) {
            (None, None) => vec![self.one.build.as_ref()],
            (before, after) => vec![before.as_ref(), after.as_ref()],
        }
    }

    /// The options as they were given, each after a space.
    pub fn flags(&self) -> String {
        flag("build", self.one.build.as_ref()) + &sides(&self.before, &self.after)
    }
}

/// Which of a project's traces are run, and by what.
#[derive(Args)]
pub struct Corpus {
    /// Take only these traces [default: all]
    #[arg(value_name = "NAME")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub build: OneBuild,
    #[command(flatten)]
    pub replaying: Replaying,
}

impl Corpus {
    /// The names that were given, each after a space.
    pub fn names(&self) -> String {
        self.names.iter().map(|name| format!(" {}", argument(name))).collect()
    }

    /// As [`Replaying::flags`], with the build.
    pub fn flags(&self) -> String {
        flag("build", self.build.build.as_ref()) + &self.replaying.flags()
    }
}

/// What is compared, and how the result is shown.
#[derive(Args)]
#[command(next_help_heading = "Comparing")]
pub struct Comparing {
    /// Compare only these: owners, Setups, landblocks, `live`, `static`, or the aspects
    /// `presence`, `shapes`, `cells`, `moves` and `placements`
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub only: Vec<Selector>,
    /// Leave these out; takes the same as --only
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    pub ignore: Vec<Selector>,
    #[command(flatten)]
    pub tolerating: Tolerating,
    /// A contract: a TOML file that says what must and may change. Anything else fails
    #[arg(long, value_name = "FILE")]
    pub expect: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub format: ReportFormat,
    /// Also write the result as JUnit XML, with one test for each capture
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub html: Html,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ReportFormat {
    /// For people
    #[default]
    Text,
    /// One document with every change
    Json,
    /// Annotations for GitHub Actions, and a job summary
    Github,
    /// For a pull request
    Markdown,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Comparing {
    pub fn options(&self, project: &Project) -> diff::Options {
        let filter = Filter { only: self.only.clone(), ignore: self.ignore.clone() };
        diff::Options {
            tolerance: self.tolerating.of(project),
            filter,
            keeps_roster: self.expect.is_some(),
        }
    }

    /// The contract of `--expect`, for a run whose side after is this build, or else a file.
    pub fn contract(&self, after: Option<&Build>) -> Result<Option<Contract>> {
        let Some(path) = &self.expect else { return Ok(None) };
        let contract = Contract::read(path)?;
        ensure!(
            contract.skipped_primitives.is_none() || after.and_then(Build::rules).is_some(),
            "{}: only a rule set counts `skipped-primitives`, and the side after is {}; take the \
             key out",
            contract.name,
            after.map_or("a file".to_owned(), Build::to_string)
        );
        Ok(Some(contract))
    }

    /// Refuses outputs that would replace what must not be lost. Then marks the JUnit file as
    /// unfinished, until [`Self::show`] replaces it.
    pub fn begin(&self, inputs: &[PathBuf]) -> Result<()> {
        let inputs = || inputs.iter().chain(&self.expect);
        if let Some(path) = &self.junit {
            ensure!(
                self.html.page != self.junit,
                "--html and --junit name the same file; give two"
            );
            Output::new(path, inputs())?.ensure_free()?;
            files::write(path, ci::unfinished_junit()?.as_bytes())?;
        }
        self.html.ensure_free(inputs().chain(&self.junit))
    }

    /// Shows a report, its problems first. `flags` are for the next command that it suggests.
    pub fn show(&self, report: &Report, flags: &str) -> Result<Verdict> {
        for case in &report.cases {
            match &case.judgement {
                Judgement::Compared(finding) => output::remarks(&case.path, &finding.notes),
                Judgement::Failed(error) => output::error(error),
                Judgement::NoBaseline => {}
            }
        }
        report.errors().for_each(output::error);
        if let Some(path) = &self.junit {
            files::write(path, ci::junit(report, flags)?.as_bytes())?;
        }
        match self.format {
            ReportFormat::Text => output::print(text::Text { report, flags })?,
            ReportFormat::Json => output::print(json::render(report)?)?,
            ReportFormat::Markdown => output::print(ci::markdown(report, flags))?,
            ReportFormat::Github => {
                output::print(ci::annotations(report, flags, &from_repository_root()))?;
                output::add_to_job_summary(&ci::markdown(report, flags))?;
            }
        }
        Ok(report.verdict())
    }
}

/// The working folder, from the root of the git repository that it is in, if any.
fn from_repository_root() -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    let root = here.ancestors().find(|folder| folder.join(".git").exists());
    root.and_then(|root| here.strip_prefix(root).ok()).map(Into::into).unwrap_or_default()
}
