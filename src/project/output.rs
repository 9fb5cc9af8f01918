//! The files that output options name. None may replace anything but a report of floodmark's, since
//! a forgotten FILE or a slip of the shell's completion would lose it.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xxhash_rust::xxh3::Xxh3Default;

use super::{Project, TRACES};
use crate::capture::{self, source};
use crate::snapshot;
use crate::support::files;

/// How much of a file is looked at.
const HEAD_BYTES: u64 = 1 << 20;

/// A file that a command was told to write.
pub struct Output {
    path: PathBuf,
    /// What is there now, if it must not be lost.
    holds: Option<&'static str>,
}

impl Output {
    /// # Errors
    /// If it is one of the command's `inputs`, or cannot be looked at.
    pub fn new(path: &Path, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let Some(own) = path.canonicalize().ok().filter(|own| own.is_file()) else {
            return Ok(Self { path: path.to_owned(), holds: None });
        };
        let is_own = |input: &Path| input.canonicalize().is_ok_and(|input| input == own);
        ensure!(
            !inputs.into_iter().any(|input| is_own(source::file_of(input.as_ref()))),
            "{} is also the input, which would be lost; choose another name",
            path.display()
        );
        let mut head = Vec::new();
        let read = File::open(&own).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        read.with_context(|| format!("cannot tell what {} holds", path.display()))?;
        let is_free = head.is_empty() || is_report(&head);
        let holds = by_name(&own).or_else(|| by_content(&head)).unwrap_or("a file of your own");
        Ok(Self { path: path.to_owned(), holds: (!is_free).then_some(holds) })
    }

    /// For a report, which is never the same as what must not be lost, so it is refused at once.
    ///
    /// # Errors
    /// If something would be lost, or the report would be taken for a trace.
    pub fn ensure_free(&self) -> Result<()> {
        self.refuse_unless(self.holds.is_none())?;
        ensure!(
            !is_among_traces(&self.path),
            "{} would be taken for a capture; write it outside {TRACES}/",
            self.path.display()
        );
        Ok(())
    }

    /// As [`files::write_with`]. What must not be lost stays, which is no error if `fill` writes the
    /// very same, so a command can be run twice.
    ///
    /// # Errors
    /// Also if something would be lost.
    pub fn write<T>(&self, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        if self.holds.is_none() {
            return files::write_with(&self.path, fill);
        }
        let (mut old, mut new) = (Xxh3Default::new(), Xxh3Default::new());
        let value = fill(&mut new)?;
        io::copy(&mut File::open(&self.path)?, &mut old)?;
        self.refuse_unless(old.digest128() == new.digest128()).map(|()| value)
    }

    /// As [`Self::write`], compressed if the name ends in `.zst`.
    ///
    /// # Errors
    /// As [`Self::write`].
    pub fn write_trace<T>(&self, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        if !self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zst")) {
            return self.write(fill);
        }
        self.write(|file| {
            let mut encoder = capture::trace::compressed(file)?;
            let value = fill(&mut encoder)?;
            encoder.finish().with_context(|| format!("cannot write {}", self.path.display()))?;
            Ok(value)
        })
    }

    fn refuse_unless(&self, is_safe: bool) -> Result<()> {
        ensure!(
            is_safe,
            "{} looks like {}, which would be lost; choose another name, or delete it first",
            self.path.display(),
            self.holds.unwrap_or_default()
        );
        Ok(())
    }
}

fn is_report(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').take(10).map(<[u8]>::trim_ascii);
    lines.any(|line| {
        line == b"<title>floodmark</title>" || line.starts_with(br#"<testsuites name="floodmark""#)
    })
}

fn by_name(path: &Path) -> Option<&'static str> {
    Some(match &path.extension()?.to_str()?.to_ascii_lowercase()[..] {
        "toml" => "a configuration",
        "snap" => "a baseline",
        "dat" => "a world",
        "log" | "pcap" | "pcapng" | "cap" => "a capture",
        _ => return None,
    })
}

/// A damaged capture is still worth keeping, so this does not ask whether it can be read.
fn by_content(head: &[u8]) -> Option<&'static str> {
    let text = head.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(head).trim_ascii_start();
    if snapshot::is_snapshot(text) {
        Some("a baseline")
    } else if head.contains(&0) || str::from_utf8(head).is_err() || head.len() as u64 == HEAD_BYTES
    {
        Some("a capture or a world")
    } else {
        (text.starts_with(b"{") || capture::is_log(text)).then_some("a capture")
    }
}

fn is_among_traces(path: &Path) -> bool {
    let Some(traces) =
        Project::find().ok().and_then(|own| own.root.join(TRACES).canonicalize().ok())
    else {
        return false;
    };
    let path = Path::new(".").join(path);
    let nearest = path.ancestors().find_map(|folder| folder.canonicalize().ok());
    nearest.is_some_and(|folder| folder.starts_with(traces))
}
