//! Options that several commands share.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Arg, Args, ValueEnum};

use super::html::Html;
use super::output;
use super::reading::Reading;
use super::reporting::Reporting;
use crate::diff::contract::Contract;
use crate::diff::verdict::{Judgement, Report, Verdict};
use crate::diff::{self, Filter, Selector, Tolerance};
use crate::engine::Build;
use crate::project::Project;
use crate::report::text;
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
    /// Enough for a trace that floodmark has written.
    pub fn world_flag(&self) -> String {
        flag("world", self.world.as_deref().map(Path::display))
    }

    /// The options that another command needs in order to see the same events, each after a space.
    pub fn flags(&self) -> String {
        [
            self.world_flag(),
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

#[derive(Args)]
#[group(id = "two")]
pub struct TwoBuilds {
    /// The first build
    #[arg(long, value_name = "BUILD")]
    before: Option<Build>,
    /// The second build. If only one is given, the other is the project's own
    #[arg(long, value_name = "BUILD")]
    after: Option<Build>,
}

impl TwoBuilds {
    pub fn are_asked(&self) -> bool {
        self.before.is_some() || self.after.is_some()
    }

    /// `None` stands for the project's own.
    pub fn asked(&self) -> [Option<&Build>; 2] {
        [self.before.as_ref(), self.after.as_ref()]
    }

    /// The options as they were given. The project's own build may not be one that an option can
    /// name from this folder.
    pub fn flags(&self) -> String {
        flag("before", self.before.as_ref()) + &flag("after", self.after.as_ref())
    }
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

    /// For a comparison of nothing but these, if there are any.
    pub fn only(
        &self,
        project: &Project,
        only: impl IntoIterator<Item = Selector>,
    ) -> diff::Options {
        let filter = Filter { only: only.into_iter().collect(), ..Filter::default() };
        diff::Options { tolerance: self.of(project), filter, ..Default::default() }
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
#[command(mut_args = beside_one_build)]
pub struct OneOrTwoBuilds {
    #[command(flatten)]
    pub one: OneBuild,
    #[command(flatten)]
    two: TwoBuilds,
}

fn beside_one_build(option: Arg) -> Arg {
    let help = match option.get_id().as_str() {
        "before" => "The first of two builds",
        "after" => "The second. If only one is given, the other is the project's own",
        _ => return option,
    };
    option.help(help).conflicts_with("build")
}

impl OneOrTwoBuilds {
    /// One build or two; `None` stands for the project's own.
    pub fn asked(&self) -> Vec<Option<&Build>> {
        if self.two.are_asked() { self.two.asked().into() } else { vec![self.one.build.as_ref()] }
    }

    /// The options as they were given, each after a space.
    pub fn flags(&self) -> String {
        flag("build", self.one.build.as_ref()) + &self.two.flags()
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
    /// `presence`, `shapes`, `cells`, `moves`, `placements` and `ticks`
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
    #[command(flatten)]
    pub reporting: Reporting,
    #[command(flatten)]
    pub html: Html,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Format {
    pub fn print(
        self,
        text: impl Display,
        json: impl FnOnce() -> serde_json::Result<String>,
    ) -> Result<()> {
        match self {
            Self::Text => output::print(text),
            Self::Json => output::print(json()?),
        }
    }
}

impl Comparing {
    pub fn options(&self, project: &Project) -> diff::Options {
        let filter = Filter { only: self.only.clone(), ignore: self.ignore.clone() };
        diff::Options {
            tolerance: self.tolerating.of(project),
            filter,
            lists_owners: self.expect.is_some(),
        }
    }

    /// The contract of `--expect`, for a run whose side after is this build, or else a file.
    pub fn contract(&self, after: Option<&Build>) -> Result<Option<Contract>> {
        self.expect.as_ref().map(|path| Contract::read(path, after)).transpose()
    }

    /// As [`Reporting::begin`].
    pub fn begin(&self, inputs: &[PathBuf]) -> Result<()> {
        self.reporting.begin(&self.html, &[inputs, self.expect.as_slice()].concat())
    }

    /// Shows a report, its problems first. `flags` are for the next command that it suggests.
    pub fn show(&self, report: &Report, flags: &str) -> Result<Verdict> {
        for result in &report.captures {
            match &result.judgement {
                Judgement::Compared(finding) => output::remarks(&result.path, &finding.notes),
                Judgement::Failed(error) => output::error(error),
                Judgement::NoBaseline => {}
            }
        }
        report.errors().for_each(output::error);
        self.reporting.show(&text::Text { report, flags })?;
        Ok(report.verdict())
    }
}
