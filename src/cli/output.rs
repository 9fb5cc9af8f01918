//! Results to standard output and problems to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};

use crate::capture::Notes;
use crate::diff::describe;
use crate::support::text::printable;

const MOST_NOTES: usize = 10;
const CANNOT_WRITE: &str = "cannot write to standard output";

/// Prints text, in colour only on a terminal. A reader that has gone away is no error, so the
/// verdict still decides the exit code.
pub fn print(text: impl Display) -> Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.to_string().as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context(CANNOT_WRITE),
    }
}

/// Lets `fill` write data to standard output. `None` if the reader went away before the end.
pub fn stream<T>(fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<Option<T>> {
    let mut stdout = Watched { out: io::stdout().lock(), failure: None };
    let mut buffered = BufWriter::with_capacity(1 << 16, &mut stdout);
    let result = fill(&mut buffered).and_then(|value| Ok(buffered.flush().map(|()| value)?));
    drop(buffered);
    match stdout.failure {
        None => result.map(Some),
        Some(ErrorKind::BrokenPipe) => Ok(None),
        Some(kind) => Err(io::Error::from(kind)).context(CANNOT_WRITE),
    }
}

/// Tells a failure of standard output from any other that ends the same work, such as a broken
/// pipe to an engine.
struct Watched {
    out: io::StdoutLock<'static>,
    failure: Option<ErrorKind>,
}

impl Watched {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        let failure = result.as_ref().err().map(io::Error::kind);
        self.failure = self.failure.or(failure.filter(|&kind| kind != ErrorKind::Interrupted));
        result
    }
}

impl Write for Watched {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.out.write(bytes);
        self.watch(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.out.flush();
        self.watch(result)
    }
}

/// Adds to the summary of the GitHub Actions job, if this is one. Other steps share the file.
pub fn add_to_job_summary(markdown: &str) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = std::fs::OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| writeln!(file, "{markdown}"))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn error(message: &str) {
    tell("error", AnsiColor::Red.on_default().bold(), message);
}

/// An error with its causes.
pub fn failure(cause: &anyhow::Error) {
    error(&format!("{cause:#}"));
}

pub fn note(message: &str) {
    tell("note", AnsiColor::Yellow.on_default(), message);
}

/// The first few, and how many more there are.
pub fn notes(messages: &[String]) {
    messages.iter().take(MOST_NOTES).for_each(|message| note(message));
    if messages.len() > MOST_NOTES {
        note(&format!("and {} more like these", messages.len() - MOST_NOTES));
    }
}

/// What reading the capture at `path` had to say.
pub fn remarks(path: impl Display, notes: &Notes) {
    notes.remarks.iter().for_each(|remark| note(&printable(&format!("{path}: {remark}"))));
}

/// The same for a command that prints no verdict, with what a verdict would say of the capture.
pub fn remarks_and_gaps(path: impl Display, notes: &Notes) {
    remarks(&path, notes);
    describe::gaps(&[notes]).iter().for_each(|gap| note(&format!("{path}: {gap}")));
}

/// Messages quote files, so they are untrusted. Indenting keeps a line of one from passing for a
/// message of its own.
fn tell(label: &str, style: Style, message: &str) {
    let lines: Vec<_> = message.trim_end().lines().map(printable).collect();
    // With standard error gone there is nowhere left to complain.
    let _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {}", lines.join("\n  | "));
}
