//! `--format` and `--junit`, for the commands whose verdict CI reads.

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::html::Html;
use super::output;
use crate::analysis::audit;
use crate::project::output::Output;
use crate::report::{self, ci, ci_formats, json, text};
use crate::support::files;

#[derive(Args)]
pub struct Reporting {
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
    /// Also write the result as JUnit XML, with one test for each capture
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum ReportFormat {
    /// For people
    #[default]
    Text,
    /// One document with everything
    Json,
    /// Annotations for GitHub Actions, and a job summary
    Github,
    /// For a pull request
    Markdown,
}

/// A result's text, which can also be had in each other format.
pub trait Formats: Display {
    fn json(&self) -> Result<String>;
    fn markdown(&self) -> String;
    fn annotations(&self) -> String;
    fn junit(&self) -> Result<String>;
}

impl Formats for text::Text<'_> {
    fn json(&self) -> Result<String> {
        Ok(json::render(self.report)?)
    }

    fn markdown(&self) -> String {
        ci::markdown(self.report, self.flags)
    }

    fn annotations(&self) -> String {
        ci::annotations(self.report, self.flags)
    }

    fn junit(&self) -> Result<String> {
        ci::junit(self.report, self.flags)
    }
}

impl Formats for audit::text::Text<'_> {
    fn json(&self) -> Result<String> {
        Ok(audit::json::render(self)?)
    }

    fn markdown(&self) -> String {
        report::audit::markdown(self)
    }

    fn annotations(&self) -> String {
        report::audit::annotations(self)
    }

    fn junit(&self) -> Result<String> {
        report::audit::junit(self)
    }
}

impl Reporting {
    /// Refuses outputs that would replace what must not be lost. Then marks the JUnit file as
    /// unfinished, until [`Self::show`] replaces it.
    pub fn begin(&self, html: &Html, inputs: &[PathBuf]) -> Result<()> {
        if let Some(path) = &self.junit {
            ensure!(html.page != self.junit, "--html and --junit name the same file; give two");
            Output::new(path, inputs)?.ensure_free()?;
            files::write(path, ci_formats::unfinished_junit()?.as_bytes())?;
        }
        html.ensure_free(inputs.iter().chain(&self.junit))
    }

    pub fn show(&self, result: &impl Formats) -> Result<()> {
        if let Some(path) = &self.junit {
            files::write(path, result.junit()?.as_bytes())?;
        }
        match self.format {
            ReportFormat::Text => output::print(result),
            ReportFormat::Json => output::print(result.json()?),
            ReportFormat::Markdown => output::print(result.markdown()),
            ReportFormat::Github => {
                output::print(result.annotations())?;
                output::add_to_job_summary(&result.markdown())
            }
        }
    }
}
