//! The lines of a snapshot, and the words and values of one line.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use floodmark_physics::geometry::{Cylinder, Sphere, Vec3};
use floodmark_physics::id::ModelId;
use floodmark_physics::results::{BspShape, Cells, Shape, Unknown};

use crate::observation::Reports;

pub(super) struct Lines<'a> {
    rest: std::str::Lines<'a>,
    /// That of the latest line.
    pub number: u64,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.trim_start_matches('\u{FEFF}').lines(), number: 0 }
    }

    /// The next line that is not blank.
    pub fn next(&mut self) -> Result<Words<'a>> {
        let mut lines = self.rest.by_ref().inspect(|_| self.number += 1);
        let line = lines.find(|line| !line.trim_ascii_end().is_empty());
        line.map(Words).context("the snapshot is cut off before its closing \"end\"")
    }
}

pub(super) fn unexpected(word: &str, wanted: &str) -> anyhow::Error {
    match word {
        "" => anyhow!("expected {wanted}, but the line ends"),
        _ => anyhow!("expected {wanted}, found \"{word:.40}\""),
    }
}

/// The rest of a line. Brackets and commas only part words.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(pub &'a str);

impl<'a> Words<'a> {
    /// The next word; empty at the end of the line.
    pub fn word(&mut self) -> &'a str {
        let parts = |byte: u8| matches!(byte, b' ' | b'\t' | b'\r' | b'(' | b')' | b',');
        let rest = &self.0[self.0.bytes().position(|byte| !parts(byte)).unwrap_or(self.0.len())..];
        let word;
        (word, self.0) = rest.split_at(rest.bytes().position(parts).unwrap_or(rest.len()));
        word
    }

    pub fn peek(mut self) -> &'a str {
        self.word()
    }

    pub fn take(&mut self, word: &str) -> bool {
        self.peek() == word && self.word() == word
    }

    pub fn expect(&mut self, wanted: &str) -> Result<()> {
        let word = self.word();
        if word == wanted { Ok(()) } else { Err(unexpected(word, &format!("\"{wanted}\""))) }
    }

    pub fn end(self) -> Result<()> {
        match self.peek() {
            "" => Ok(()),
            word => Err(unexpected(word, "the end of the line")),
        }
    }

    pub fn value<T: FromStr>(&mut self, wanted: &str) -> Result<T> {
        let word = self.word();
        word.parse().map_err(|_| unexpected(word, wanted))
    }

    /// As many values as there are, and at least one. Ids start with a digit, and no keyword does.
    pub fn ids<T: FromStr, C: Default + Extend<T>>(&mut self, wanted: &str) -> Result<C> {
        let mut ids = C::default();
        loop {
            ids.extend([self.value(wanted)?]);
            if !self.peek().starts_with(|first: char| first.is_ascii_digit()) {
                return Ok(ids);
            }
        }
    }

    pub fn hash(&mut self) -> Result<u64> {
        let word = self.word();
        let hash = u64::from_str_radix(word, 16).ok().filter(|_| word.len() == 16);
        hash.ok_or_else(|| unexpected(word, "16 hex digits"))
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[f32; N]> {
        let mut numbers = [0.0_f32; N];
        for number in &mut numbers {
            *number = self.value("a number")?;
            ensure!(number.is_finite(), "a number is not finite");
        }
        Ok(numbers)
    }

    pub fn field<const N: usize>(&mut self, label: &str) -> Result<[f32; N]> {
        self.expect(label)?;
        self.numbers()
    }

    pub fn optional<const N: usize, T: From<[f32; N]>>(
        &mut self,
        label: &str,
    ) -> Result<Option<T>> {
        self.take(label).then(|| self.numbers().map(T::from)).transpose()
    }

    pub fn unknown_fields(&mut self) -> Result<Unknown> {
        let mut fields = Unknown::empty();
        while !self.take("nothing") && (fields.is_empty() || !self.peek().is_empty()) {
            let word = self.word();
            let field = Unknown::from_name(&word.to_ascii_uppercase());
            fields |= field.ok_or_else(|| unexpected(word, "a field of a move"))?;
        }
        Ok(fields)
    }

    pub fn name(&mut self) -> Result<Option<String>> {
        if !self.peek().starts_with('"') {
            return Ok(None);
        }
        let mut strings = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
        let name = strings.next().transpose().map_err(|_| anyhow!("the name is damaged"))?;
        self.0 = &self.0[strings.byte_offset()..];
        Ok(name)
    }

    pub fn flags(mut self, label: &str, among: Reports) -> Result<Reports> {
        self.expect(label)?;
        let mut flags = Reports::empty();
        while flags.is_empty() || !self.peek().is_empty() {
            let word = self.word();
            flags |=
                among.named(word).ok_or_else(|| unexpected(word, &among.names().join(" or ")))?;
        }
        Ok(flags)
    }

    pub fn cells(&mut self) -> Result<Cells> {
        let mut cells = if self.take("none") { Cells::new() } else { self.ids("a cell")? };
        cells.sort_unstable();
        cells.dedup();
        Ok(cells)
    }

    pub fn shape(&mut self) -> Result<Shape> {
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
                let bounds =
                    Sphere { centre: self.optional("centre")?.unwrap_or_default(), radius };
                let rotation = self.optional("rotation")?.unwrap_or_default();
                let [scale] = self.optional("scale")?.unwrap_or([1.0]);
                Shape::Bsp(BspShape { model, origin, rotation, scale, bounds })
            }
        })
    }
}
