//! The page of some owners of some captures, each at one event and with a headline.

use std::collections::BTreeMap;

use anyhow::Result;
use floodmark_physics::id::{CellId, ModelId, OwnerKey};
use floodmark_physics::world::World;
use rayon::prelude::*;

use super::page::{self, CaptureRow, Filter, Item, Lead, OwnerRow, Section, Tone, plain};
use super::picture::{self, ComparedSide, Events};
use crate::analysis::explain::reported::Results;
use crate::analysis::explain::text::Text;
use crate::replay::spool::Spool;
use crate::support::text::{counted, printable};

/// Any text in it may be untrusted, and may hold a terminal's colours.
pub struct Listing<'a> {
    /// One, or two to set side by side.
    pub builds: Vec<ComparedSide>,
    /// With none, a lone subject fills the page and there is no table.
    pub verdict: Option<&'static str>,
    pub headline: String,
    /// Why the run cannot be judged.
    pub errors: Vec<String>,
    /// What the verdict rests on.
    pub summary: Vec<String>,
    /// Each after its name.
    pub captures: Vec<(String, Events<'a>)>,
    /// The worst first, since a page holds only so many.
    pub subjects: Vec<Subject>,
}

/// An owner just after an event. The page draws its cells, and the event's step if it is one.
pub struct Subject {
    pub owner: OwnerKey,
    pub name: Option<String>,
    pub model: Option<ModelId>,
    /// Indices into the listing's. There is at least one, and the event is in the first.
    pub captures: Vec<usize>,
    pub at: u64,
    /// A cell to draw, however far away it is.
    pub cell: Option<CellId>,
    pub kind: Option<Kind>,
    /// A sentence.
    pub headline: String,
    pub text: String,
    /// The same with no list cut short, if any was.
    pub whole_text: Option<String>,
    /// What each build reported of it then. Only those that are no rule set need this.
    pub results: Vec<Results>,
}

/// What some subjects have in common. The page counts each kind and filters by it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kind {
    pub name: &'static str,
    /// A sentence.
    pub meaning: &'static str,
}

impl<'a> Listing<'a> {
    /// One explained owner. An outside engine is drawn beside the account, or beside the other.
    pub fn of_explanation(text: &Text, events: &'a Spool) -> Self {
        let explanation = text.explanation;
        let (owner, by_build) = (explanation.question.owner, &explanation.by_build);
        let accounts = by_build.iter().map(|one| {
            (ComparedSide { name: one.build.clone(), rules: Some(one.rules) }, Results::default())
        });
        let engines = (explanation.reported.iter())
            .map(|one| (ComparedSide::reporting(&one.builds[1]), one.results[1].clone()));
        let sides: Vec<_> = accounts.chain(engines).collect();
        let (builds, results) = sides[sides.len().saturating_sub(2)..].iter().cloned().unzip();
        let (brief, whole) = (format!("{text}"), format!("{text:#}"));
        let subject = Subject {
            owner,
            name: explanation.name_of(owner).map(str::to_owned),
            model: (by_build.iter())
                .find_map(|one| Some(one.state.as_ref()?.owner.part_array.model.id)),
            captures: vec![0],
            at: explanation.at,
            cell: explanation.question.cell,
            kind: None,
            headline: String::new(),
            whole_text: (whole != brief).then_some(whole),
            text: brief,
            results,
        };
        Self {
            builds,
            verdict: None,
            headline: printable(text.capture),
            errors: Vec::new(),
            summary: Vec::new(),
            captures: vec![(text.capture.to_owned(), Events::Kept(events))],
            subjects: vec![subject],
        }
    }

    /// Works on the current rayon pool.
    ///
    /// # Errors
    /// Only if the page's own sources are at fault. A replay that fails is noted under its pictures.
    pub fn page(&self, world: &World) -> Result<String> {
        let shown = &self.subjects[..self.subjects.len().min(page::MOST_ROWS)];
        let mut by_capture = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (index, subject) in shown.iter().enumerate() {
            by_capture.entry(subject.captures[0]).or_default().extend([(index, subject)]);
        }
        let compared = [0, self.builds.len() - 1].map(|side| self.builds[side].clone());
        let scenes = by_capture.into_par_iter().flat_map_iter(|(capture, (indices, subjects))| {
            let events = self.captures[capture].1;
            indices.into_iter().zip(picture::of_subjects(&subjects, &compared, world, events))
        });
        let scenes: BTreeMap<_, _> = scenes.collect();
        let rows = shown.iter().map(Subject::row).zip(scenes.into_values());
        page::write(self.lead(), rows.collect(), Some(world))
    }

    fn lead(&self) -> Lead {
        let capture = |(name, _): &(String, _)| {
            let name = printable(name);
            CaptureRow { line: name.clone(), name, verdict: None, is_problem: false }
        };
        Lead {
            sides: self.builds.iter().map(|build| printable(&build.name)).collect(),
            verdict: self.verdict,
            headline: plain(&self.headline),
            errors: self.errors.iter().map(plain).collect(),
            left_out: page::left_out(self.subjects.len()),
            sections: Vec::from_iter(self.kinds()),
            summary: self.summary.iter().map(plain).collect(),
            captures: self.captures.iter().map(capture).collect(),
        }
    }

    fn kinds(&self) -> Option<Section> {
        let mut counts: Vec<(Kind, u64)> = Vec::new();
        for kind in self.subjects.iter().filter_map(|subject| subject.kind) {
            match counts.iter_mut().find(|counted| counted.0 == kind) {
                Some((_, count)) => *count += 1,
                None => counts.push((kind, 1)),
            }
        }
        let item = |(Kind { name, meaning }, count): (Kind, u64)| Item {
            value: name.to_owned(),
            title: name.to_owned(),
            count: counted(count, "owner"),
            tone: Tone::Hazard,
            sentences: vec![(String::new(), meaning.to_owned())],
            example: None,
        };
        let items: Vec<_> = counts.into_iter().map(item).collect();
        (!items.is_empty()).then(|| Section {
            filter: Filter::Kind,
            sentence: String::new(),
            items,
        })
    }
}

impl Subject {
    fn row(&self) -> OwnerRow {
        OwnerRow {
            id: self.owner,
            name: self.name.as_deref().map(printable),
            model: self.model,
            captures: self.captures.clone(),
            tags: self.kind.iter().map(|kind| (Filter::Kind, vec![kind.name.to_owned()])).collect(),
            headline: plain(&self.headline),
            details: Vec::new(),
            case: None,
            aliases: Vec::new(),
            lines: self.text.lines().map(plain).collect(),
            whole_lines: self.whole_text.iter().flat_map(|text| text.lines()).map(plain).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use floodmark_physics::id::ObjectId;
    use serde_json::{Value, json};

    use super::*;
    use crate::engine::Build;
    use crate::project::Project;
    use crate::replay::Runner;

    #[test]
    fn each_subject_is_drawn_from_its_own_capture_and_counted_by_its_kind() {
        let sample = Project::default().world(Some(Path::new("sample"))).unwrap();
        let (world, replay) = (World::new(sample.open().unwrap()), Default::default());
        let runner = Runner { world: &world, capture: Default::default(), replay: &replay };
        let paths = ["door-across-doorway", "tall-off-centre-prop"]
            .map(|name| format!("{}/traces/{name}.jsonl", env!("CARGO_MANIFEST_DIR")));
        let subject = |id, capture, at| Subject {
            owner: ObjectId(id).into(),
            name: None,
            model: None,
            captures: vec![capture],
            at,
            cell: None,
            kind: Some(Kind { name: "odd", meaning: "It is odd." }),
            headline: "Look\u{202e}".to_owned(),
            text: String::new(),
            whole_text: None,
            results: Vec::new(),
        };
        let events = |index: usize| Events::Read(&runner, Path::new(&paths[index]));
        let listing = Listing {
            builds: vec![(&Build::retail()).into()],
            verdict: Some("findings"),
            headline: String::new(),
            errors: Vec::new(),
            summary: Vec::new(),
            captures: vec![("door".into(), events(0)), ("shelf".into(), events(1))],
            subjects: vec![subject(0x5000_0001, 1, 8), subject(0x8000_0001, 0, 2)],
        };
        let page = listing.page(&world).unwrap();
        let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
        let data: Value = serde_json::from_str(data).unwrap();
        let [walker, door] = [0, 1].map(|row| &data["owners"][row]);
        assert_eq!(walker["scenes"][0]["start"], json!([108_000, 75_200, 94_005]));
        assert_eq!([&door["scenes"][0]["topic"], &door["headline"]], ["cells", r"Look\u202e"]);
        assert_eq!(door["tags"], json!({"kind": ["odd"]}));
        assert_eq!(data["sections"][0]["items"][0]["count"], "2 owners");
    }
}
