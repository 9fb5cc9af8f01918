//! An audit for people: findings of one kind and Setup together, the worst first.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use rustc_hash::FxHashMap;

use super::finding::{Detail, Finding, Kind};
use super::{Audit, Entry, words};
use crate::diff::describe;
use crate::engine::Build;
use crate::observation::Reports;
use crate::support::text::{BOLD, DIM, RED, argument, counted, file, grouped, listed, printable};

/// Of the build's own groups, and again of those that retail shares.
const MOST_GROUPS: usize = 10;
const MOST_OTHERS: usize = 3;

pub struct Text<'a> {
    pub audit: &'a Audit,
    /// `--build`, if it was given, and the options for reading the captures. Each comes after a space.
    pub build_flag: &'a str,
    pub flags: &'a str,
    /// The index of the only capture to tell of.
    pub only: Option<usize>,
}

/// Entries that probably have one cause, the worst first.
pub fn groups<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Vec<&'a Entry>> {
    let (mut groups, mut index) = (Vec::<Vec<_>>::new(), FxHashMap::default());
    for entry @ Entry { finding, .. } in entries {
        let subject = finding.subject();
        let stopper = finding.walk().map(|walk| words::stopper(&walk.stopper));
        let key =
            (finding.is_shared, finding.kind(), subject.key.is_live(), subject.model, stopper);
        let number = *index.entry(key).or_insert(groups.len());
        groups.resize(groups.len().max(number + 1), Vec::new());
        groups[number].push(entry);
    }
    groups
}

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (own, shared): (Vec<_>, Vec<_>) =
            groups(self.entries()).into_iter().partition(|group| !group[0].finding.is_shared);
        let (builds, captures) = (printable(&self.audit.builds().join(" and ")), self.captures());
        writeln!(f, "{BOLD}{builds}{BOLD:#}   {captures}")?;
        self.write_groups(f, &own)?;
        if !shared.is_empty() && !self.is_retail() {
            let which = if own.is_empty() { "all of these" } else { "the rest" };
            writeln!(f, "\n{BOLD}Retail shares {which}.{BOLD:#}")?;
        }
        self.write_groups(f, &shared)?;
        writeln!(f)?;
        self.limits().iter().try_for_each(|sentence| writeln!(f, "{sentence}"))?;
        writeln!(f, "{}", self.tally())?;
        self.entries().next().map_or(Ok(()), |worst| self.write_next_steps(f, worst))
    }
}

impl<'a> Text<'a> {
    pub fn entries(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let only = self.only;
        let is_told = move |entry: &&Entry| {
            only.is_none_or(|only| entry.sightings.iter().any(|one| one.0 == only))
        };
        self.audit.entries.iter().filter(is_told)
    }

    pub fn is_retail(&self) -> bool {
        self.audit.done().all(|one| one.0.build == Build::retail())
    }

    fn captures(&self) -> String {
        match (self.only, &self.audit.captures[..]) {
            (Some(only), all) => printable(&all[only].path),
            (None, [one]) => printable(&one.path),
            (None, all) => counted(all.len() as u64, "capture"),
        }
    }

    fn sighting(&self, entry: &Entry) -> (usize, u64) {
        let wanted = entry.sightings.iter().find(|one| Some(one.0) == self.only);
        *wanted.unwrap_or(&entry.sightings[0])
    }

    fn write_groups(&self, f: &mut Formatter, groups: &[Vec<&Entry>]) -> fmt::Result {
        for group in groups.iter().take(MOST_GROUPS) {
            let (entry @ Entry { finding, sightings, case }, (capture, at)) =
                (group[0], self.sighting(group[0]));
            let (kind, owner) = (finding.kind().name(), words::owner(&finding.owner));
            write!(f, "\n{RED}{kind:<12}{RED:#}  {BOLD}{owner}{BOLD:#}   ")?;
            if self.only.is_none() && self.audit.captures.len() > 1 {
                write!(f, "{}, ", printable(&self.audit.captures[capture].name))?;
            }
            write!(f, "event {at}")?;
            if let Some(case) = case.as_ref().filter(|_| capture == sightings[0].0) {
                write!(f, ", {}", describe::case(case))?;
            }
            if sightings.len() > 1 {
                write!(f, ", and in {}", counted(sightings.len() as u64 - 1, "more capture"))?;
            }
            writeln!(f, "\n  {}", words::sentence(finding))?;
            let other = |one: &&Entry| {
                let (own, at) = self.sighting(one);
                let name = printable(&self.audit.captures[own].name);
                let elsewhere = if own == capture { String::new() } else { format!(" ({name})") };
                match finding.kind() {
                    Kind::WalkBlocked => format!("event {at}{elsewhere}"),
                    _ => format!("{}{elsewhere}", one.finding.owner.key),
                }
            };
            let others: Vec<_> = group[1..].iter().map(other).collect();
            if !others.is_empty() {
                writeln!(f, "  Likewise {}.", listed(&others, MOST_OTHERS))?;
            }
            if let Some(command) = self.explain(entry) {
                writeln!(f, "  {DIM}Why: {command}{DIM:#}")?;
            }
        }
        match groups.iter().skip(MOST_GROUPS).map(Vec::len).sum::<usize>() {
            0 => Ok(()),
            rest => {
                writeln!(f, "\n… and {} more, which --format json lists.", grouped(rest as u64))
            }
        }
    }

    /// The options of a command that runs the same build on one of the captures.
    fn flags_for(&self, capture: usize) -> String {
        let build = self.audit.captures[capture].result.as_ref().map(|one| &one.0.build);
        let build_flag =
            if build == Ok(&Build::Recorded) { " --build recorded" } else { self.build_flag };
        format!("{build_flag}{}", self.flags)
    }

    /// The command that says why.
    pub fn explain(&self, entry: &Entry) -> Option<String> {
        let (capture, at) = self.sighting(entry);
        let (path, flags) = (file(&self.audit.captures[capture].path)?, self.flags_for(capture));
        let owner = argument(&entry.finding.subject().key.to_string());
        Some(format!("floodmark explain {path} {owner} --at {at}{flags}"))
    }

    /// A recording can be neither walked at nor cut.
    fn write_next_steps(&self, f: &mut Formatter, worst: &Entry) -> fmt::Result {
        let (finding, (index, at)) = (&worst.finding, self.sighting(worst));
        let capture = &self.audit.captures[index];
        let can_run = capture.result.as_ref().is_ok_and(|one| one.0.build != Build::Recorded);
        let Some(path) = file(&capture.path).filter(|_| can_run) else { return Ok(()) };
        let (owner, flags) = (argument(&finding.owner.key.to_string()), self.flags_for(index));
        let moves = !self.audit.left_out().contains(Reports::MOVES);
        if matches!(finding.detail, Detail::Unlisted { .. }) && moves {
            writeln!(f, "To walk at the first: floodmark probe {path} {owner} --at {at}{flags}")?;
        }
        let kind = finding.kind().name();
        writeln!(
            f,
            "To cut the capture down to the first: floodmark trim {path} --owner {owner} --finding {kind} -o finding.jsonl{flags}"
        )
    }

    /// What the verdict does not cover.
    pub fn limits(&self) -> Vec<String> {
        let notes: Vec<_> = self.audit.done().map(|one| &one.1).collect();
        let left_out = self.audit.left_out().names();
        let left_out = (!left_out.is_empty()).then(|| {
            format!("Left out, since the build does not report it: {}.", left_out.join(", "))
        });
        left_out.into_iter().chain(describe::gaps(&notes)).collect()
    }

    /// It has no text from a capture.
    pub fn tally(&self) -> String {
        let owners = match self.only {
            Some(only) => self.audit.captures[only].result.as_ref().map_or(0, |one| one.0.owners),
            None => self.audit.owners(),
        };
        let failed = match self.audit.failures() {
            0 => String::new(),
            count => format!("; {} could not be audited", counted(count as u64, "capture")),
        };
        let mut tally = Tally::default();
        tally.extend(self.entries().map(|entry| &entry.finding));
        let found = tally.words(self.is_retail());
        format!("Audited {}: {found}{failed}.", counted(owners, "owner"))
    }
}

/// How many findings there are of each kind.
#[derive(Default)]
pub struct Tally {
    kinds: BTreeMap<Kind, u64>,
    pub shared: u64,
}

impl<'a> Extend<&'a Finding> for Tally {
    fn extend<I: IntoIterator<Item = &'a Finding>>(&mut self, findings: I) {
        for finding in findings {
            *self.kinds.entry(finding.kind()).or_default() += 1;
            self.shared += u64::from(finding.is_shared);
        }
    }
}

impl Tally {
    /// `3 findings (2 unlisted and 1 outside-cell), of which retail shares 1`
    pub fn words(&self, is_retail: bool) -> String {
        let each =
            self.kinds.iter().map(|(kind, &count)| format!("{} {}", grouped(count), kind.name()));
        let each = listed(&each.collect::<Vec<_>>(), usize::MAX);
        match counted(self.kinds.values().sum(), "finding") {
            _ if self.kinds.is_empty() => "no finding".to_owned(),
            all if is_retail => format!("{all} ({each})"),
            all => format!("{all} ({each}), of which retail shares {}", grouped(self.shared)),
        }
    }
}
