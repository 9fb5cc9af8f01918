//! Comparing results that were saved: two snapshots, two files of observations, or two logs.

use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use floodmark_physics::Rules;

use super::Pair;
use super::client_log::two_logs;
use super::verdict::Finding;
use crate::capture::source::name;
use crate::capture::{self, Notes, Source};
use crate::observation::{Observation, RECORDED, Reader, wire};
use crate::support::text::counted;
use crate::{diff, snapshot};

/// How much of a file is looked at to tell its kind.
const HEAD_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Snapshot,
    Observations,
    Log,
}

impl Kind {
    fn phrase(self) -> &'static str {
        match self {
            Self::Snapshot => "is a snapshot",
            Self::Observations => "holds observations",
            Self::Log => "is a client log",
        }
    }
}

/// `reading` is asked only for logs.
///
/// # Errors
/// If a file cannot be read, the two are of different kinds, or nothing can be compared.
pub fn compare(
    paths: [&Path; 2],
    reading: impl FnOnce() -> Result<capture::Options>,
    options: &diff::Options,
) -> Result<Finding> {
    let [before, after] = paths.map(|path| open(path).with_context(|| name(path)));
    let ((kind, before), (other_kind, after)) = (before?, after?);
    let both = || paths.map(name).join(" and ");
    ensure!(
        kind == other_kind,
        "{}: one {} and one {}; write both with the same `replay --format`",
        both(),
        kind.phrase(),
        other_kind.phrase()
    );

    let mut notes = Notes::default();
    let (diff, must_not_shrink) = match kind {
        Kind::Snapshot => {
            let read = |input, path| snapshot::read(input).with_context(|| name(path));
            (diff::compare(&read(before, paths[0])?, &read(after, paths[1])?, options), true)
        }
        Kind::Log => return two_logs::compare(paths, [before, after], &reading()?, options),
        Kind::Observations => {
            let (pair, build) = observe(paths, [before, after], options, &mut notes)?;
            (pair.finish(), build != RECORDED && build.parse::<Rules>().is_err())
        }
    };
    let diff = diff.with_context(both)?;
    if must_not_shrink {
        diff.ensure_no_less_than("the first file", &diff.how_to_ignore()).with_context(both)?;
    }
    Ok(Finding::new(diff, notes, Vec::new()))
}

fn open(path: &Path) -> Result<(Kind, impl BufRead + use<>)> {
    let mut text = capture::open_text(&Source::from(path))?;
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let kind = if snapshot::is_snapshot(&head) {
        Kind::Snapshot
    } else if head.split(|&byte| byte == b'\n').any(is_observation) {
        Kind::Observations
    } else if capture::is_log(&head) || (head.len() as u64 == HEAD_BYTES && is_console(&head)) {
        Kind::Log
    } else {
        bail!(
            "this is neither a snapshot nor a file of observations, nor a client log; to compare \
             two builds on a capture, give --before and --after"
        );
    };
    Ok((kind, BufReader::new(Cursor::new(head).chain(text))))
}

fn is_observation(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"{") && line.windows(5).any(|word| word == b"\"obs\"")
}

/// Whether it is text but no JSON, as is a log whose probes begin later.
fn is_console(head: &[u8]) -> bool {
    !head.contains(&0) && !head.trim_ascii_start().starts_with(b"{")
}

/// Reads both files in step, so that neither's moves pile up. Also gives the first one's build.
fn observe<'a>(
    paths: [&Path; 2],
    inputs: [impl BufRead; 2],
    options: &'a diff::Options,
    notes: &mut Notes,
) -> Result<(Pair<'a>, String)> {
    let mut pair = Pair::new(options);
    let mut readers = inputs.map(Reader::new);
    let mut resolve = |named: wire::StaticName| {
        bail!(
            "a static of {} has no `id`, and finding its key takes a world; write the file with \
             `replay --format jsonl`",
            named.model
        )
    };
    let (mut builds, mut ends, mut finished) = (<[String; 2]>::default(), [0; 2], [false; 2]);
    while let Some(side) =
        (0..2).filter(|&side| !finished[side]).min_by_key(|&side| pair.recorders[side].reached())
    {
        let in_file = || name(paths[side]);
        match readers[side].read(&mut resolve).with_context(in_file)? {
            None => finished[side] = true,
            Some(observation) => {
                match &observation {
                    Observation::Start { build, .. } => builds[side].clone_from(build),
                    Observation::Fact { at, fact, .. }
                        if let Some((kind, result)) = fact.step() =>
                    {
                        ensure!(
                            result.unknown.is_empty() || builds[side] == RECORDED,
                            "{}: the {noun} of event {at} has `unknown`, which only a recording may; \
                         give every field of a {noun}",
                            in_file(),
                            noun = kind.noun()
                        )
                    }
                    Observation::Fact { .. } => {}
                    Observation::End { at } => ends[side] = *at,
                }
                pair.observe(side, observation).with_context(in_file)?;
            }
        }
    }

    let [before, after] = paths.map(name);
    ensure!(
        ends[0] == ends[1],
        "{before} ends at event {} and {after} at event {}, so they are not of the same capture; \
         write both from one",
        ends[0],
        ends[1]
    );
    if let [Some(one), Some(other)] = readers.each_ref().map(Reader::capture) {
        ensure!(
            one == other,
            "{before} and {after} are not of the same capture; write both from one"
        );
    }
    for (reader, file) in readers.iter().zip([before, after]).filter(|(r, _)| r.other_lines() > 0) {
        let lines = counted(reader.other_lines(), "line");
        notes.remarks.push(format!("Passed over {lines} of other output in {file}."));
    }
    let [build, _] = builds;
    Ok((pair, build))
}
