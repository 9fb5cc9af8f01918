//! The real binary, run in a throwaway project.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub struct Project(TempDir);

/// What one run of the binary gave.
#[derive(Debug, PartialEq, Eq)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A file of floodmark's own corpus, such as `traces/session.pcap`.
pub fn own_file(path: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

impl Project {
    /// An empty folder, with no `floodmark.toml`.
    pub fn bare() -> Self {
        Self(tempfile::Builder::new().prefix("flood märk ").tempdir().unwrap())
    }

    /// A project on the sample world, with these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let project = Self::bare();
        project.write("floodmark.toml", "world = \"sample\"\n");
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// The binary with these arguments, which are split at spaces, and no world in its environment.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_floodmark"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        for variable in ["FLOODMARK_WORLD", "ACDREAM_DAT_DIR", "OPENAC_DAT_DIR", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command
    }

    /// Runs the command that ends the last line of `text` to hold one, through a shell, and
    /// demands exit 0.
    #[cfg(unix)]
    #[track_caller]
    pub fn follow(&self, text: &str) -> Run {
        let line = text.lines().rfind(|line| line.contains("floodmark ")).expect(text);
        let start = line.find(": cd ").or(line.rfind(": floodmark ")).expect(line) + 2;
        Run::of(&mut self.shell(&line[start..]), 0)
    }

    /// A shell that runs `script`, in which `floodmark` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("sh");
        let script = format!("floodmark() {{ \"$0\" \"$@\"; }}; {script}");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_floodmark")]).current_dir(self.0.path());
        for (variable, _) in self.command("").get_envs() {
            shell.env_remove(variable);
        }
        shell
    }

    /// What git prints, with these arguments split at spaces and none of the user's settings.
    #[cfg(unix)]
    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        let mut git = floodmark::engine::process::command_in("git", self.0.path());
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").args(arguments.split_whitespace());
        Run::of(&mut git, 0).stdout
    }

    /// The commands that `--help` lists under its headings.
    pub fn commands(&self) -> Vec<String> {
        let help = self.run("--help", 0).stdout;
        let listed = help.lines().take_while(|line| *line != "Options:");
        let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
    }

    /// Runs the binary and demands this exit code.
    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> Run {
        Run::of(&mut self.command(arguments), code)
    }
}

impl Run {
    /// Runs a command and demands this exit code.
    #[track_caller]
    pub fn of(command: &mut Command, code: i32) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{command:?}\n{stdout}\n{stderr}");
        Self { code: status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn complains(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    pub fn last_line(&self) -> &str {
        self.stdout.lines().last().unwrap_or_default()
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
