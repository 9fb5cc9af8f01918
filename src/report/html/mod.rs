//! The visual report: one page that holds its data, its style and its script, and loads nothing.
//!
//! Text from captures reaches the page only as JSON, and the script only ever sets it as text.

pub mod picture;
pub mod scene;
mod wire;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use floodmark_physics::id::{ModelId, OwnerKey};
use floodmark_physics::world::World;
use serde::Serialize;
use sha2::{Digest, Sha256};

use self::scene::{Atlas, Scene, Scenes};
use super::contract;
use super::groups::{GroupedOwner, groups};
use super::text::Text;
use crate::analysis::explain;
use crate::diff::verdict::{CaptureResult, Finding, Judgement, Report};
use crate::diff::{Aspect, ChangedOwner, describe};
use crate::replay::spool::Spool;
use crate::support::text::printable;

const MARKUP: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
/// Each comes after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("dom.js"),
    include_str!("geometry.js"),
    include_str!("model.js"),
    include_str!("canvas.js"),
    include_str!("views.js"),
    include_str!("detail.js"),
    include_str!("page.js"),
];

/// With more changed owners than this, their shapes and steps are drawn but not listed.
const MOST_IN_DETAIL: usize = 500;

/// The page of a report. `scenes` are those of each capture.
pub fn of_report(
    report: &Report,
    mut scenes: Vec<Scenes>,
    world: Option<&World>,
) -> Result<String> {
    let atlas = picture::atlas(world, scenes.iter_mut().flat_map(Scenes::values_mut).flatten());
    Page::of_report(report, &scenes, &atlas).render()
}

/// The page of one explained owner, with no verdict.
pub fn of_explanation(text: &explain::text::Text, world: &World, events: Spool) -> Result<String> {
    let mut scenes = picture::explained(world, events, text.explanation);
    let atlas = picture::atlas(Some(world), scenes.iter_mut());
    Page::of_explanation(text, &scenes, &atlas).render()
}

/// All that a page says.
#[derive(Serialize)]
struct Page<'a> {
    /// What to call before and after, or the one build.
    sides: Vec<String>,
    verdict: Option<&'static str>,
    headline: String,
    summary: Vec<String>,
    captures: Vec<CaptureRow>,
    owners: Vec<OwnerRow>,
    #[serde(flatten)]
    interners: wire::Interners<'a>,
    atlas: &'a Atlas,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CaptureRow {
    name: String,
    verdict: &'static str,
    line: String,
    /// It has a fault that no owner's row shows.
    is_problem: bool,
}

#[derive(Serialize)]
struct OwnerRow {
    id: OwnerKey,
    name: Option<String>,
    model: Option<ModelId>,
    /// Those that show this same change. The scenes are from the first.
    captures: Vec<usize>,
    causes: Vec<String>,
    /// What changed, in a few words.
    change: String,
    lines: Vec<String>,
    scenes: Vec<wire::InternedScene>,
}

impl<'a> Page<'a> {
    fn of_report<'r>(report: &'r Report, scenes: &'a [Scenes], atlas: &'a Atlas) -> Self {
        let text = Text { report, flags: "" };
        let mut breaches = BTreeMap::<_, Vec<_>>::new();
        for (capture, breach) in report.breaches() {
            let line = format!("Breaks the contract: {}", contract::headline(breach));
            breaches
                .entry((capture.map(|capture| &capture.path), breach.owner))
                .or_default()
                .push(line);
        }

        let index =
            |capture| report.captures.element_offset(capture).expect("a group names its captures");
        let scenes_of = |entry: &GroupedOwner<'r>| {
            let of_capture = &scenes[index(entry.captures[0])];
            of_capture.get(&entry.changed.owner).map_or(&[][..], Vec::as_slice)
        };
        let mut entries: Vec<_> =
            groups(report).into_iter().flat_map(|group| group.entries).collect();
        entries.sort_by_cached_key(|entry| {
            let owner = entry.changed;
            let matters =
                owner.steps().next().is_some() || scenes_of(entry).iter().any(Scene::matters);
            (owner.is_harmless, owner.emptied.is_none(), !matters, entry.is_shapes_only())
        });

        let mut interners = wire::Interners::default();
        let row = |entry: &GroupedOwner<'r>| {
            let owner = entry.changed;
            let lines = text.lines(owner, entries.len() <= MOST_IN_DETAIL, true).into_iter();
            let lines = lines.map(|(when, line)| {
                format!("{:<12}{line}", when.map(describe::when).unwrap_or_default())
            });
            let broken = breaches.remove(&(Some(&entry.captures[0].path), Some(owner.owner)));
            OwnerRow {
                id: owner.owner,
                name: owner.name.as_deref().map(printable),
                model: owner.model,
                captures: entry.captures.iter().map(|&capture| index(capture)).collect(),
                causes: owner.causes.iter().map(|cause| printable(cause)).collect(),
                change: change(owner),
                lines: lines.chain(broken.into_iter().flatten()).map(plain).collect(),
                scenes: scenes_of(entry).iter().map(|scene| interners.scene(scene)).collect(),
            }
        };
        let owners = entries.iter().map(row).collect();
        Self {
            sides: report.sides.names().map(printable).into(),
            verdict: Some(report.verdict().name()),
            headline: text.headline(),
            summary: text.summary().lines().chain(report.errors()).map(plain).collect(),
            captures: report
                .captures
                .iter()
                .map(|capture| CaptureRow::new(capture, &text))
                .collect(),
            owners,
            interners,
            atlas,
        }
    }

    fn of_explanation(text: &explain::text::Text, scenes: &'a [Scene], atlas: &'a Atlas) -> Self {
        let (explanation, mut interners) = (text.explanation, wire::Interners::default());
        let (id, by_build) = (explanation.question.owner, &explanation.by_build);
        let owner = OwnerRow {
            id,
            name: explanation.name_of(id).map(printable),
            model: by_build
                .iter()
                .find_map(|one| Some(one.state.as_ref()?.owner.part_array.model.id)),
            captures: Vec::new(),
            causes: Vec::new(),
            change: String::new(),
            lines: text.to_string().lines().map(plain).collect(),
            scenes: scenes.iter().map(|scene| interners.scene(scene)).collect(),
        };
        Self {
            sides: by_build.iter().map(|one| printable(&one.build)).collect(),
            verdict: None,
            headline: printable(text.capture),
            summary: Vec::new(),
            captures: Vec::new(),
            owners: vec![owner],
            interners,
            atlas,
        }
    }

    fn render(&self) -> Result<String> {
        let script = bundle(&MODULES)?;
        let [script_hash, style_hash] =
            [&script, STYLE].map(|text: &str| BASE64_STANDARD.encode(Sha256::digest(text)));
        // In JSON a `<` can only be within a string, and without it nothing ends the element.
        let data = serde_json::to_string(self)?.replace('<', "\\u003c");
        let page = fill(MARKUP, "{script-hash}", &script_hash)?;
        let page = fill(&page, "{style-hash}", &style_hash)?;
        let page = fill(&page, "<style></style>", &format!("<style>{STYLE}</style>"))?;
        let scripts = format!(
            "<script type=\"application/json\" id=\"data\">{data}</script>\n\
             <script type=\"module\">{script}</script>"
        );
        fill(&page, "<!-- scripts -->", &scripts)
    }
}

/// The modules as one, so each loses its imports.
fn bundle(modules: &[&str]) -> Result<String> {
    let bodies = modules.iter().map(|module| module.rsplit(".js\";\n").next().unwrap_or(module));
    let script: String = bodies.collect();
    let left = script.lines().find(|line| line.starts_with("import "));
    ensure!(left.is_none(), "the page's script still has `{}`", left.unwrap_or_default());
    Ok(script)
}

fn fill(page: &str, marker: &str, text: &str) -> Result<String> {
    let (head, rest) =
        page.split_once(marker).with_context(|| format!("the page lacks {marker}"))?;
    Ok([head, text, rest].concat())
}

impl CaptureRow {
    fn new(capture: &CaptureResult, text: &Text) -> Self {
        let name = printable(&capture.name);
        let line = match &capture.judgement {
            Judgement::Failed(error) => Some(printable(error)),
            _ => text.capture_line(capture),
        };
        let is_problem = capture.finding().is_none_or(|Finding { diff, .. }| {
            !(diff.content_added.is_empty() && diff.content_removed.is_empty())
        });
        let verdict = match capture {
            _ if capture.is_filtered_out() => "left out",
            _ if capture.is_not_run() => "not run",
            _ => capture.verdict().name(),
        };
        Self { line: line.unwrap_or_else(|| name.clone()), name, verdict, is_problem }
    }
}

/// A line for a terminal, without its colours.
fn plain(line: impl AsRef<str>) -> String {
    printable(&anstream::adapter::strip_str(line.as_ref()).to_string())
}

/// `shapes, cells −1 +2`
fn change(owner: &ChangedOwner) -> String {
    let words = owner.aspects().into_iter().map(|aspect| match (aspect, &owner.cells) {
        (Aspect::Cells, _) if owner.emptied.is_some() => "lost all cells".to_owned(),
        (Aspect::Cells, Some(cells)) => {
            let counts = [('−', cells.removed().len()), ('+', cells.added().len())];
            let counts = counts.iter().filter(|(_, count)| *count > 0);
            counts.fold("cells".to_owned(), |text, (sign, count)| format!("{text} {sign}{count}"))
        }
        _ => aspect.name().to_owned(),
    });
    words.collect::<Vec<_>>().join(", ") + if owner.is_harmless { " (harmless)" } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_not_made_with_a_part_left_out() {
        assert!(fill("<style> </style>", "<style></style>", "").is_err());
        assert!(bundle(&["import { a } from './a.js';\nb();\n"]).is_err());
        assert_eq!(bundle(&["import { a } from \"./a.js\";\nb();\n"]).unwrap(), "b();\n");
    }
}
