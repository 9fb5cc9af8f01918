//! All that a page says, as `data.d.ts` has it too.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::id::{ModelId, OwnerKey};
use floodmark_physics::world::World;
use serde::Serialize;

use super::scene::{Atlas, Scene};
use super::{picture, wire};
use crate::support::text::{grouped, printable};

/// A page holds so many owners, however many captures there are.
pub const MOST_ROWS: usize = 5_000;

/// What stands above the table.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lead {
    /// What to call before and after, or the one build.
    pub sides: Vec<String>,
    pub verdict: Option<&'static str>,
    pub headline: String,
    /// Why the run cannot be judged.
    pub errors: Vec<String>,
    /// Says that the table lacks some owners.
    pub left_out: Option<String>,
    pub sections: Vec<Section>,
    /// What the verdict rests on.
    pub summary: Vec<String>,
    pub captures: Vec<CaptureRow>,
}

/// One way to sort the owners, which is also a filter.
#[derive(Serialize)]
pub struct Section {
    pub filter: Filter,
    pub sentence: String,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    Direction,
    Breach,
    Cause,
    Group,
    Effect,
    Kind,
}

#[derive(Default, Serialize)]
pub struct Item {
    /// What the rows that belong to it have among their tags.
    pub value: String,
    pub title: String,
    pub count: String,
    pub tone: Tone,
    /// Each after its label, which may be empty.
    pub sentences: Vec<(String, String)>,
    /// The row that shows it best, and what to call that.
    pub example: Option<(usize, String)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Hazard,
    Felt,
    Good,
    #[default]
    Plain,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CaptureRow {
    pub name: String,
    pub verdict: Option<&'static str>,
    pub line: String,
    /// It has a fault that no owner's row shows.
    pub is_problem: bool,
}

/// What is said of one owner.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnerRow {
    pub id: OwnerKey,
    pub name: Option<String>,
    pub model: Option<ModelId>,
    /// Those that show this same thing. The scenes are from the first.
    pub captures: Vec<usize>,
    /// The first of each is the most telling.
    pub tags: BTreeMap<Filter, Vec<String>>,
    /// What is the matter with it, in a few words.
    pub headline: String,
    /// What its breaches of a contract say of it in particular.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// The first in which it differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// Its other cases and names, for the search.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    pub lines: Vec<String>,
    /// The same with no list cut short, if that is more.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub whole_lines: Vec<String>,
}

#[derive(Serialize)]
struct DrawnRow<'a> {
    #[serde(flatten)]
    row: &'a OwnerRow,
    scenes: Vec<wire::InternedScene>,
}

#[derive(Serialize)]
pub struct Page<'a> {
    #[serde(flatten)]
    lead: Lead,
    owners: Vec<DrawnRow<'a>>,
    #[serde(flatten)]
    interners: wire::Interners<'a>,
    atlas: Atlas,
}

/// The page's text. Each row comes with its scenes.
pub fn write(
    lead: Lead,
    mut rows: Vec<(OwnerRow, Vec<Scene>)>,
    world: Option<&World>,
) -> Result<String> {
    let atlas = picture::atlas(world, rows.iter_mut().flat_map(|row| &mut row.1));
    let mut interners = wire::Interners::default();
    let owners = rows.iter().map(|(row, scenes)| DrawnRow {
        row,
        scenes: scenes.iter().map(|scene| interners.scene(scene)).collect(),
    });
    let owners = owners.collect();
    super::render(&Page { lead, owners, interners, atlas })
}

/// What to say if there are more rows than a page holds.
pub fn left_out(rows: usize) -> Option<String> {
    let [shown, all] = [MOST_ROWS, rows].map(|count| grouped(count as u64));
    (rows > MOST_ROWS).then(|| {
        format!(
            "The table holds only the {shown} owners that matter most, of {all}. For the others, \
             narrow the run, or see --format json."
        )
    })
}

/// A line for a terminal, without its colours.
pub fn plain(line: impl AsRef<str>) -> String {
    printable(&anstream::adapter::strip_str(line.as_ref()).to_string())
}
