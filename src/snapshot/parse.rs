//! A snapshot file back to a record. Anything unexpected is an error, so that a damaged baseline
//! can never pass as a shorter one.

use std::collections::BTreeMap;
use std::io::Read;
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Change, History, MoveLine, MoveSummary, OwnCount, Record, VERSION, What, When};
use crate::event::{Content, Missing, Place};
use crate::geometry::{Cylinder, Rotation, Sphere, Vec3};
use crate::id::{ModelId, OwnerKey};
use crate::observation::{BspShape, Cells, Reports, Shape};

/// The largest snapshot, in bytes.
const LARGEST: u64 = 1 << 30;

/// As [`parse`], from UTF-8 bytes, with advice in its errors.
///
/// # Errors
/// Also if the input cannot be read or is too large.
pub fn read(input: impl Read) -> Result<Record> {
    let mut bytes = Vec::new();
    let length = input.take(LARGEST + 1).read_to_end(&mut bytes)? as u64;
    ensure!(length <= LARGEST, "the snapshot is larger than 1 GiB; split its trace");
    parse(&String::from_utf8_lossy(&bytes))
        .map_err(|error| anyhow!("{error:#}; restore it from version control, or write it again"))
}

/// Reads a whole snapshot file, with any header of insta's and either line end.
///
/// # Errors
/// If it is cut off, damaged or of a newer version. The message names the line.
pub fn parse(text: &str) -> Result<Record> {
    let mut lines = Lines { rest: text.trim_start_matches('\u{FEFF}').lines(), number: 0 };
    record(&mut lines).with_context(|| format!("line {}", lines.number.max(1)))
}

struct Lines<'a> {
    rest: std::str::Lines<'a>,
    number: u64,
}

impl<'a> Lines<'a> {
    /// The next line that is not blank.
    fn next(&mut self) -> Result<Words<'a>> {
        let line = self.rest.by_ref().inspect(|_| self.number += 1).find(|l| !l.trim().is_empty());
        line.map(Words).context("the snapshot is cut off before its closing \"end\"")
    }
}

fn record(lines: &mut Lines) -> Result<Record> {
    ensure!(lines.next()?.0.trim() == "---", "this is not a snapshot, which starts with \"---\"");
    while lines.next()?.0.trim_end() != "---" {}

    let mut words = lines.next()?;
    words.expect("floodmark")?;
    words.expect("snapshot")?;
    let version: u32 = words.value("a version")?;
    ensure!(
        version == VERSION,
        "this floodmark reads snapshots of version {VERSION}, not {version}"
    );
    words.end()?;

    let reports = lines.next()?.flags("reports", Reports::ASPECTS)?
        | lines.next()?.flags("owners", Reports::OWNERS)?;
    let record = Record { reports, owners: owners(lines)?, content: content(lines)? };
    ensure!(lines.next().is_err(), "there is text after the closing \"end\"");
    Ok(record)
}

fn owners(lines: &mut Lines) -> Result<BTreeMap<OwnerKey, History>> {
    let mut owners = BTreeMap::new();
    let mut words = lines.next()?;
    while !words.take("content") {
        let owner = words.value("an owner")?;
        ensure!(!owners.contains_key(&owner), "{owner} is listed twice");
        let mut history = History { name: words.name()?, ..History::default() };
        if words.take("setup") || words.take("gfxobj") {
            history.model = Some(words.value("a model")?);
        }
        let mut model = history.model;
        loop {
            words.end()?;
            words = lines.next()?;
            if words.take("and") {
                match history.changes.last_mut().map(|change| &mut change.what) {
                    Some(What::Shapes { shapes, .. }) => shapes.push(words.shape()?),
                    _ => bail!("\"and\" follows no shape"),
                }
            } else if words.peek().starts_with('#') {
                history_line(&mut words, &mut history, &mut model)?;
            } else {
                break;
            }
        }
        ensure!(history.changes.len() + history.moves.len() > 0, "{owner} has no lines");
        owners.insert(owner, history);
    }
    words.end()?;
    Ok(owners)
}

/// `model` is the one that the owner's shapes last had.
fn history_line(words: &mut Words, owner: &mut History, model: &mut Option<ModelId>) -> Result<()> {
    let when = When { at: None, count: Some(words.value("a count such as #3")?) };
    if matches!(words.peek(), "touches" | "steps") {
        owner.moves.push(words.move_line(when)?);
        return Ok(());
    }
    let what = match words.word() {
        "gone" => What::Gone,
        "missing" if words.take("setup") => What::Missing(Missing::Setup(words.value("a Setup")?)),
        "missing" if words.take("cell") => What::Missing(Missing::Cell(words.value("a cell")?)),
        "cells" => What::Cells { route: None, cells: words.cells()? },
        "shapes" => {
            if words.take("of") {
                *model = Some(words.value("a model")?);
            }
            let shapes = if words.take("none") { Vec::new() } else { vec![words.shape()?] };
            What::Shapes { model: model.context("these shapes have no model")?, shapes }
        }
        other => return Err(unexpected(other, "shapes, cells, gone, missing, touches or steps")),
    };
    let in_order = owner.changes.last().is_none_or(|last| last.when.count <= when.count);
    ensure!(in_order, "the count is lower than the one above it");
    owner.changes.push(Change { when, what });
    Ok(())
}

fn content(lines: &mut Lines) -> Result<BTreeMap<Content, u64>> {
    let mut hashes = BTreeMap::new();
    loop {
        let mut words = lines.next()?;
        let content = match words.word() {
            "end" => return words.end().map(|()| hashes),
            "setup" | "gfxobj" => Content::Model(words.value("a model")?),
            "motion-table" => Content::MotionTable(words.value("a motion table")?),
            "landblock" => Content::Landblock(words.value("a landblock")?),
            other => return Err(unexpected(other, "a content hash or \"end\"")),
        };
        ensure!(hashes.insert(content, words.hash()?).is_none(), "{content} is listed twice");
        words.end()?;
    }
}

impl FromStr for OwnCount {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.strip_prefix('#').unwrap_or(text);
        let events = text.strip_suffix('+').unwrap_or(text).parse()?;
        Ok(Self { events, by_load: text.ends_with('+') })
    }
}

fn unexpected(word: &str, wanted: &str) -> anyhow::Error {
    match word {
        "" => anyhow!("expected {wanted}, but the line ends"),
        _ => anyhow!("expected {wanted}, found \"{word:.40}\""),
    }
}

/// The rest of a line. Brackets and commas only part words.
#[derive(Clone, Copy)]
struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    /// The next word; empty at the end of the line.
    fn word(&mut self) -> &'a str {
        let parts = |c: char| matches!(c, ' ' | '\t' | '\r' | '(' | ')' | ',');
        let rest = self.0.trim_start_matches(parts);
        let word;
        (word, self.0) = rest.split_at(rest.find(parts).unwrap_or(rest.len()));
        word
    }

    fn peek(mut self) -> &'a str {
        self.word()
    }

    fn take(&mut self, word: &str) -> bool {
        self.peek() == word && self.word() == word
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        let word = self.word();
        if word == wanted { Ok(()) } else { Err(unexpected(word, &format!("\"{wanted}\""))) }
    }

    fn end(self) -> Result<()> {
        match self.peek() {
            "" => Ok(()),
            word => Err(unexpected(word, "the end of the line")),
        }
    }

    fn value<T: FromStr>(&mut self, wanted: &str) -> Result<T> {
        let word = self.word();
        word.parse().map_err(|_| unexpected(word, wanted))
    }

    fn hash(&mut self) -> Result<u64> {
        let word = self.word();
        let hash = u64::from_str_radix(word, 16).ok().filter(|_| word.len() == 16);
        hash.ok_or_else(|| unexpected(word, "16 hex digits"))
    }

    fn numbers<const N: usize>(&mut self) -> Result<[f32; N]> {
        let mut numbers = [0.0_f32; N];
        for number in &mut numbers {
            *number = self.value("a number")?;
            ensure!(number.is_finite(), "a number is not finite");
        }
        Ok(numbers)
    }

    fn field<const N: usize>(&mut self, label: &str) -> Result<[f32; N]> {
        self.expect(label)?;
        self.numbers()
    }

    fn field_or<const N: usize>(&mut self, label: &str, default: [f32; N]) -> Result<[f32; N]> {
        if self.take(label) { self.numbers() } else { Ok(default) }
    }

    fn name(&mut self) -> Result<Option<String>> {
        if !self.peek().starts_with('"') {
            return Ok(None);
        }
        let mut strings = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
        let name = strings.next().transpose().map_err(|_| anyhow!("the name is damaged"))?;
        self.0 = &self.0[strings.byte_offset()..];
        Ok(name)
    }

    fn flags(mut self, label: &str, among: Reports) -> Result<Reports> {
        self.expect(label)?;
        let mut flags = Reports::empty();
        while flags.is_empty() || !self.peek().is_empty() {
            let word = self.word();
            flags |=
                among.named(word).ok_or_else(|| unexpected(word, &among.names().join(" or ")))?;
        }
        Ok(flags)
    }

    fn cells(&mut self) -> Result<Cells> {
        let mut cells = Cells::new();
        if !self.take("none") {
            while cells.is_empty() || !self.peek().is_empty() {
                cells.push(self.value("a cell")?);
            }
        }
        cells.sort_unstable();
        cells.dedup();
        Ok(cells)
    }

    fn shape(&mut self) -> Result<Shape> {
        let kind = self.word();
        let model = match kind {
            "bsp" => self.value("a GfxObj")?,
            "cylinder" | "sphere" => ModelId::default(),
            other => return Err(unexpected(other, "bsp, cylinder or sphere")),
        };
        let (origin, [radius]) = (Vec3::from(self.field("at")?), self.field("r")?);
        Ok(match kind {
            "sphere" => Shape::Sphere(Sphere { centre: origin, radius }),
            "cylinder" => {
                let [height] = self.field("h")?;
                Shape::Cylinder(Cylinder { base: origin, radius, height })
            }
            _ => {
                let bounds = Sphere { centre: self.field_or("centre", [0.0; 3])?.into(), radius };
                let rotation = self.field_or("rotation", Rotation::IDENTITY.to_array())?.into();
                let [scale] = self.field_or("scale", [1.0])?;
                Shape::Bsp(BspShape { model, origin, rotation, scale, bounds })
            }
        })
    }

    fn move_line(&mut self, when: When) -> Result<MoveLine> {
        let what = if self.word() == "touches" {
            MoveSummary::Touches(self.value("an object")?)
        } else {
            let first: u32 = self.value("a step's number")?;
            self.expect("to")?;
            let last: u32 = self.value("a step's number")?;
            self.expect("digest")?;
            MoveSummary::Steps { first: first.into(), last: last.into(), digest: self.hash()? }
        };
        self.expect("ends")?;
        let place = Place { cell: self.value("a cell")?, origin: self.numbers()?.into() };
        Ok(MoveLine { when, what, place, derived: self.take("derived") })
    }
}
