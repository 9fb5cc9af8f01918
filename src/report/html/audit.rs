//! The page of an audit.

use super::listing::{Kind, Listing, Subject};
use super::picture::{ComparedSide, Events};
use crate::analysis::audit::finding::Detail;
use crate::analysis::audit::text::Text;
use crate::analysis::audit::{Entry, words};
use crate::analysis::explain::reported::Results;
use crate::engine::Build;

impl<'a> Listing<'a> {
    /// `events` are those of each capture. A build that is no rule set is drawn beside retail.
    pub fn of_audit(text: &Text, events: impl Iterator<Item = Events<'a>>) -> Self {
        let audit = text.audit;
        let builds = match audit.done().next() {
            Some((first, _)) if audit.done().all(|one| one.0.build.rules().is_some()) => {
                vec![(&first.build).into()]
            }
            _ => vec![
                (&Build::retail()).into(),
                ComparedSide::reporting(&audit.builds().join(" and ")),
            ],
        };
        let subject = |entry @ Entry { finding, sightings, .. }: &Entry| {
            let (cell, cells) = match &finding.detail {
                Detail::Unlisted { cells, listed, .. } => (cells[0], Some(listed[..].into())),
                _ => (finding.place.cell, None),
            };
            let shared =
                if finding.is_shared && !text.is_retail() { " Retail shares it." } else { "" };
            Subject {
                owner: finding.owner.key,
                name: finding.owner.name.as_deref().map(str::to_owned),
                model: Some(finding.owner.model),
                captures: sightings.iter().map(|one| one.0).collect(),
                at: finding.at,
                cell: Some(cell),
                kind: Some(Kind { name: finding.kind().name(), meaning: finding.kind().meaning() }),
                headline: words::sentence(finding) + shared,
                text: text.explain(entry).unwrap_or_default(),
                whole_text: None,
                results: vec![Results::default(), Results { cells, ..Results::default() }],
            }
        };
        Self {
            builds,
            verdict: Some(audit.verdict_name()),
            headline: text.tally(),
            errors: audit.all_errors().map(str::to_owned).collect(),
            summary: text.limits(),
            captures: audit.captures.iter().map(|one| one.name.clone()).zip(events).collect(),
            subjects: audit.entries.iter().map(subject).collect(),
        }
    }
}
