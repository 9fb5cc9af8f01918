//! Other programs, run so that none of their processes outlives floodmark.

mod cleanup;
mod tail;

use std::fmt;
use std::io::Seek;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

pub use self::cleanup::{ProcessGroup, Scratch};
pub use self::tail::Tail;
use crate::support::text::argument;

/// Git sets these for its hooks. Passed on, they would aim a git command in any other folder at
/// the user's own repository.
const REPOSITORY_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
];

/// A command that is run with no shell.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program {
    name: String,
    arguments: Vec<String>,
    /// Where it runs, and where a name with a slash in it starts from. Empty for the working folder.
    folder: PathBuf,
    /// As an engine, one process of it takes many traces.
    pub is_reusable: bool,
}

impl Program {
    /// `None` if the words name no program.
    pub fn new(words: impl IntoIterator<Item = impl Into<String>>) -> Option<Self> {
        let mut words = words.into_iter().map(Into::into);
        let name = words.next().filter(|name| !name.is_empty())?;
        Some(Self { name, arguments: words.collect(), folder: PathBuf::new(), is_reusable: false })
    }

    /// Splits a line at spaces. Quotes group words, and a backslash is ordinary, as in paths on
    /// Windows.
    ///
    /// # Errors
    /// If a quote is left open, or there is no word.
    pub fn parse(line: &str) -> Result<Self> {
        let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
        for character in line.chars() {
            match quote {
                Some(open) if character == open => quote = None,
                None if character.is_whitespace() => words.extend(word.take()),
                None if matches!(character, '"' | '\'') => {
                    word.get_or_insert_default();
                    quote = Some(character);
                }
                _ => word.get_or_insert_default().push(character),
            }
        }
        ensure!(quote.is_none(), "a quote in the command is never closed");
        Self::new(words.into_iter().chain(word)).context("the command is empty; name a program")
    }

    #[must_use]
    pub fn within(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), ..self.clone() }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.arguments).map(String::as_str)
    }

    /// # Errors
    /// If the working folder is gone.
    pub fn command(&self) -> Result<Command> {
        // Platforms disagree on which folder a relative name starts from.
        let folder = path::absolute(Path::new(".").join(&self.folder))?;
        let is_path = self.name.contains(path::is_separator);
        let name = if is_path { folder.join(&self.name) } else { PathBuf::from(&self.name) };
        let mut command = command_in(name, &folder);
        command.args(&self.arguments);
        Ok(command)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.words().map(argument).collect::<Vec<_>>().join(" "))
    }
}

/// A command that runs in `folder`, and sees no other repository than that folder's.
pub fn command_in(name: impl AsRef<Path>, folder: &Path) -> Command {
    let mut command = Command::new(name.as_ref());
    command.current_dir(folder);
    for variable in REPOSITORY_VARIABLES {
        command.env_remove(variable);
    }
    command
}

/// Runs a command to its end, with no input, and then ends whatever it left running.
///
/// # Errors
/// If it cannot start or does not succeed. The message ends with the last of its output.
pub fn complete(mut command: Command) -> Result<()> {
    // A file, since a compiler's server would hold a pipe open long after the build.
    let mut log = tempfile::tempfile().context("cannot make a temporary file")?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let status = ProcessGroup::start(command)?.wait(Duration::MAX)?.context("it never ended")?;
    if !status.success() {
        log.rewind()?;
        anyhow::bail!("it failed ({status}){}", Tail::of(log).quoted("Its output ends"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_words_and_backslashes_are_ordinary() {
        let program =
            Program::parse(r#" "C:\Program Files\a.exe"  C:\b\ --x='1 "2"' "" "#).unwrap();
        let words: Vec<_> = program.words().collect();
        assert_eq!(words, [r"C:\Program Files\a.exe", r"C:\b\", r#"--x=1 "2""#, ""]);
        for refused in ["", "  ", "\"\" a", "a \"b"] {
            assert!(Program::parse(refused).is_err(), "{refused}");
        }
    }
}
