//! A project's GitHub Actions workflow, and its place at the root of the repository.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::CONFIG;
use super::adapter::Adapter;
use super::git::{self, GitStatus};
use crate::engine::git::Repository;
use crate::support::text::{printable, quoted};

/// The commit that this program was built from, if the build knew it.
pub const OWN_REVISION: Option<&str> = option_env!("FLOODMARK_REVISION");

const FOLDER_KEY: &str = "working-directory:";

/// Where CI installs floodmark from. What is not known is marked for the user to fill in.
#[derive(Debug, Clone, Copy, Default)]
pub struct Origin<'a> {
    pub url: Option<&'a str>,
    pub revision: Option<&'a str>,
}

/// # Errors
/// If cargo would not take it, or it should not be committed.
pub fn check_url(text: &str) -> Result<()> {
    let (scheme, rest) = text.split_once("://").unwrap_or_default();
    ensure!(
        scheme.starts_with(char::is_alphabetic) && !rest.is_empty() && is_literal(text),
        "give a URL that `cargo install --git` takes, which starts with https:// or ssh://"
    );
    let user = rest.split('/').next().and_then(|host| host.rsplit_once('@'));
    ensure!(
        user.is_none_or(|(user, _)| scheme == "ssh" && !user.contains(':')),
        "the URL holds a user's name, password or token, which would be committed; leave it out"
    );
    Ok(())
}

/// # Errors
/// If it is not a plain name.
pub fn revision(text: &str) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+-./_".contains(c);
    ensure!(
        text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(is_plain),
        "give a commit's hash or a tag"
    );
    Ok(text.to_owned())
}

/// GitHub evaluates `${{ … }}` inside any kind of quotes.
fn is_literal(text: &str) -> bool {
    !text.contains("${{") && printable(text) == text
}

/// The path and the text of the workflow of the project in `folder`, which must exist. A file at
/// that path is this project's own from before.
pub(super) fn of(
    folder: &Path,
    adapter: Option<&Adapter>,
    origin: Origin,
) -> Result<(PathBuf, String)> {
    // A repository that ignores the project is not the one that it will be pushed with.
    let is_ignored = git::status(&folder.join(CONFIG)) == Some(GitStatus::Ignored);
    let (root, within) = match Repository::around(folder).ok().filter(|_| !is_ignored) {
        Some((repository, within)) if !within.as_os_str().is_empty() => {
            (repository.top().to_owned(), within.to_string_lossy().trim_end_matches('/').to_owned())
        }
        _ => (folder.to_owned(), ".".to_owned()),
    };
    ensure!(
        is_literal(&within),
        "a workflow cannot name the folder {}; choose a plainer name",
        quoted(&within)
    );
    Ok((place(&root.join(".github/workflows"), &within), text(&within, adapter, origin)))
}

/// `floodmark.yml`, unless that is another project's.
fn place(workflows: &Path, within: &str) -> PathBuf {
    let words = within.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = ["floodmark"].into_iter().chain(words).collect::<Vec<_>>().join("-");
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let names = ["floodmark".to_owned(), stem.clone()].into_iter().chain(numbered);
    let mut paths = names.map(|name| workflows.join(name + ".yml"));
    let is_free_or_ours = |path: &PathBuf| match fs::read_to_string(path) {
        Ok(text) => folder_of(&text) == within,
        Err(_) => path.symlink_metadata().is_err(),
    };
    paths.find(is_free_or_ours).expect("the names never run out")
}

/// The folder that a workflow runs in.
fn folder_of(workflow: &str) -> String {
    let value =
        workflow.lines().filter_map(|line| line.trim().strip_prefix(FOLDER_KEY)).next_back();
    let value = value.map_or(".", str::trim);
    serde_json::from_str(value).unwrap_or_else(|_| value.trim_matches('\'').to_owned())
}

fn text(within: &str, adapter: Option<&Adapter>, origin: Origin) -> String {
    // A JSON string is a YAML one.
    let or_mark = |value: Option<&str>| value.map_or(r#""" # FILL IN"#.to_owned(), quoted);
    let name = if within == "." { "floodmark".to_owned() } else { format!("floodmark ({within})") };
    let values = [
        ("@NAME@", quoted(&name)),
        ("@URL@", or_mark(origin.url)),
        ("@REVISION@", or_mark(origin.revision)),
        ("@FOLDER@", quoted(within)),
        ("@PATTERN@", pattern(within)),
    ];
    let steps = adapter.iter().flat_map(|adapter| adapter.steps.lines());
    let steps: String = steps.map(|line| format!("      {line}\n")).collect();
    let template = include_str!("workflow.yml").replace("      # @ENGINE@\n", &steps);
    let lines = template.lines();
    let filled = lines.map(|line| match values.iter().find(|(key, _)| line.contains(key)) {
        Some((key, value)) => line.replace(key, value) + "\n",
        None => format!("{line}\n"),
    });
    filled.collect()
}

/// The start of a glob that matches only inside this folder.
fn pattern(within: &str) -> String {
    if within == "." {
        return String::new();
    }
    // At the start of a line, `!`, `#` and `~` have meanings of their own.
    let start = if within.starts_with(char::is_alphanumeric) { "" } else { "./" };
    let escaped = within.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]");
    format!("{start}{}/", escaped.replace('\\', "\\\\"))
}
