//! All that floodmark asks of git. It only ever reads the user's repository.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};

use crate::engine::process::{self, Tail};
use crate::support::text::printable;

/// The mode of a submodule in a tree.
const SUBMODULE: &str = "160000 ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub hash: String,
    pub parents: Vec<String>,
    /// Untrusted text.
    pub subject: String,
}

impl Commit {
    pub fn short(&self) -> &str {
        &self.hash[..self.hash.len().min(12)]
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.hash, printable(&self.subject))
    }
}

#[derive(Debug)]
pub struct Repository(PathBuf);

impl Repository {
    /// The repository that `folder` lies in, and the path from its top to `folder`.
    ///
    /// # Errors
    /// If there is none, or git cannot be run.
    pub fn around(folder: &Path) -> Result<(Self, PathBuf)> {
        let here = Self(Path::new(".").join(folder));
        let top = here.ask(&["rev-parse", "--show-toplevel"]).context(
            "building a revision needs git, and floodmark.toml inside the engine's repository",
        )?;
        Ok((Self(top.into()), here.ask(&["rev-parse", "--show-prefix"])?.into()))
    }

    pub fn top(&self) -> &Path {
        &self.0
    }

    /// # Errors
    /// If `revision` does not name one commit.
    pub fn commit(&self, revision: &str) -> Result<Commit> {
        let verify = |name: &str| self.ask(&["rev-parse", "--verify", "--end-of-options", name]);
        // In two steps, since a suffix would become part of a search such as `:/text`.
        let hash = verify(revision).and_then(|object| verify(&format!("{object}^{{commit}}")));
        let hash = hash.ok().filter(|hash| !hash.starts_with('^')).with_context(|| {
            format!(
                "the repository has no commit `{}`; check the spelling, and in a shallow clone \
                 fetch more history",
                printable(revision)
            )
        })?;
        let text = self.ask(&["rev-list", "--max-count=1", "--format=%P%n%s", &hash, "--"])?;
        let mut lines = text.lines().skip(1);
        let parents = lines.next().unwrap_or_default().split_whitespace().map(Into::into).collect();
        Ok(Commit { hash, parents, subject: lines.next().unwrap_or_default().to_owned() })
    }

    /// The latest commit that both descend from, if there is one.
    pub fn fork(&self, one: &str, other: &str) -> Option<String> {
        self.ask(&["merge-base", one, other]).ok()
    }

    /// The commits before `bad` that none of `good` has, those that halve the rest best first.
    /// With `paths`, which start from the top, only those that touch one.
    pub fn between(&self, good: &[String], bad: &str, paths: &[String]) -> Result<Vec<String>> {
        // Not `--ancestry-path`, which loses a branch once a commit after its fork is good.
        let mut commits = self.list(&["--bisect-all", "--full-history"], good, bad, paths)?;
        commits.retain(|hash| hash != bad);
        Ok(commits)
    }

    /// The commits that descend from `good`, up to and with `bad`. `paths` are as above.
    pub fn descendants(&self, good: &str, bad: &str, paths: &[String]) -> Result<Vec<String>> {
        self.list(&["--ancestry-path"], &[good.to_owned()], bad, paths)
    }

    fn list(
        &self,
        options: &[&str],
        good: &[String],
        bad: &str,
        paths: &[String],
    ) -> Result<Vec<String>> {
        let mut arguments = [&["rev-list"], options, &[bad, "--not"]].concat();
        arguments.extend(good.iter().map(String::as_str).chain(["--"]));
        arguments.extend(paths.iter().map(String::as_str));
        let list = self.ask(&arguments)?;
        Ok(list.lines().filter_map(|line| line.split_whitespace().next()).map(Into::into).collect())
    }

    /// What git tracks under `path`, and would track if it were added.
    pub(super) fn files(&self, path: &Path) -> Result<Vec<PathBuf>> {
        let path = path.to_string_lossy();
        let list = self.ask(&["ls-files", "-zco", "--exclude-standard", "--", &path])?;
        Ok(list.split_terminator('\0').map(Into::into).collect())
    }

    /// Makes `folder` a repository of its own at a commit, with its submodules. It borrows this
    /// one's objects; unlike `git worktree`, that leaves no mark here.
    pub(super) fn check_out(&self, commit: &str, folder: &Path) -> Result<()> {
        let copy = Self(folder.to_owned());
        let format = self.ask(&["rev-parse", "--show-object-format"])?;
        copy.run(&["init", "--quiet", "--template=", &format!("--object-format={format}")])?;
        let objects = self.inner_path("objects")?.to_string_lossy().replace('\\', "/");
        fs::write(folder.join(".git/objects/info/alternates"), objects + "\n")?;
        let shallow = self.inner_path("shallow")?;
        if shallow.is_file() {
            fs::copy(shallow, folder.join(".git/shallow"))?;
        }
        // The addresses of submodules may be relative to this.
        let origin = self.ask(&["remote", "get-url", "origin"]);
        let origin = origin.unwrap_or_else(|_| self.0.display().to_string());
        copy.run(&["config", "remote.origin.url", &origin])?;
        copy.run(&["checkout", "--quiet", "--detach", commit])?;
        // Git reports success even when it lacks the content of some files.
        ensure!(
            copy.ask(&["ls-files", "--deleted"])?.is_empty(),
            "the repository lacks some of its files; use a clone made without --filter"
        );

        let tree = copy.ask(&["ls-files", "--stage", "-z"])?;
        for entry in tree.split_terminator('\0').filter_map(|entry| entry.strip_prefix(SUBMODULE)) {
            let (commit, path) = (entry.split_once(' ').zip(entry.split_once('\t')))
                .map(|((commit, _), (_, path))| (commit, path))
                .context("git listed a submodule without a path")?;
            match self.submodule_with(commit, path) {
                Some(own) => own.check_out(commit, &folder.join(path)),
                None => copy.run(&["submodule", "update", "--init", "--recursive", "--", path]),
            }
            .with_context(|| format!("submodule {path}"))?;
        }
        Ok(())
    }

    /// The user's own copy of a submodule, if that has the commit. It needs no network.
    fn submodule_with(&self, commit: &str, path: &str) -> Option<Self> {
        // Git keeps one that has since been removed from the working tree.
        let kept = self.inner_path(&format!("modules/{path}")).ok();
        let places = [self.0.join(path)].into_iter().chain(kept).map(Self);
        places.into_iter().find(|place| place.commit(commit).is_ok())
    }

    fn inner_path(&self, name: &str) -> Result<PathBuf> {
        Ok(self.0.join(self.ask(&["rev-parse", "--git-path", name])?))
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut command = process::command_in("git", &self.0);
        command.args(["-c", "core.hooksPath=.git/no-hooks", "-c", "core.longpaths=true"]);
        // A submodule's kept repository still names its folder, which may be gone.
        if self.0.join("HEAD").is_file() && self.0.join("objects").is_dir() {
            command.args(["--git-dir=.", "--work-tree=."]);
        }
        command.args(arguments).env("GIT_TERMINAL_PROMPT", "0").env("GIT_LITERAL_PATHSPECS", "1");
        command
    }

    /// For a command that reads, and is soon done.
    fn ask(&self, arguments: &[&str]) -> Result<String> {
        let output = self.git(arguments).stdin(Stdio::null()).output().context("cannot run git")?;
        let complaint = || Tail::of(&output.stderr[..]).quoted("It said");
        ensure!(output.status.success(), "`git {}` failed{}", arguments[0], complaint());
        Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned())
    }

    /// For a command that writes, and so must not outlive an interruption.
    fn run(&self, arguments: &[&str]) -> Result<()> {
        process::complete(self.git(arguments)).with_context(|| format!("git {}", arguments[0]))
    }
}
