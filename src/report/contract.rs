//! What a report says of its contract.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use floodmark_physics::id::{ModelId, OwnerKey};
use serde::Serialize;

use crate::diff::contract::{Breach, ContractResult};
use crate::diff::describe;
use crate::diff::verdict::{Report, Verdict};
use crate::support::text::{GREEN, RED, counted, grouped, printable};

/// How many owners are named for each kind of breach.
const MOST_OWNERS: usize = 5;

/// `[[change]] 1, must: shapes did not change`
pub fn headline(breach: &Breach) -> String {
    let Breach { term, message, .. } = breach;
    match breach.clause {
        Some(number) if *term == "change" => format!("[[change]] {number}: {message}"),
        Some(number) => format!("[[change]] {number}, {term}: {message}"),
        None => format!("{term}: {message}"),
    }
}

/// How a run stands to its contract.
pub struct Standing<'a> {
    result: &'a ContractResult,
    /// All that the contract is about was compared.
    is_complete: bool,
    /// Each with the name of its capture, if it has one.
    breaches: Vec<(Option<&'a str>, &'a Breach)>,
}

impl<'a> Standing<'a> {
    fn of(report: &'a Report) -> Option<Self> {
        let result = report.contract_result.as_ref()?;
        let breaches = report.breaches().map(|(of, breach)| (of.map(|of| &of.name[..]), breach));
        let is_complete = report.verdict() == Verdict::Clean;
        Some(Self { result, is_complete, breaches: breaches.collect() })
    }

    pub fn of_sweep(result: &'a ContractResult, verdict: Verdict) -> Self {
        let breaches = result.breaches.iter().map(|one| (None, one)).collect();
        Self { result, is_complete: verdict != Verdict::Unjudged, breaches }
    }

    fn is_kept(&self) -> bool {
        self.breaches.is_empty() && self.is_complete
    }

    pub fn json(&self) -> Json<'a> {
        let breaches = self.breaches.iter().map(|&(trace, breach)| JsonBreach {
            term: breach.term,
            change: breach.clause,
            trace,
            id: breach.owner,
            model: breach.model,
            message: &breach.message,
            detail: breach.detail.as_deref(),
        });
        Json {
            path: &self.result.contract,
            kept: self.is_kept(),
            matched: &self.result.matched,
            breaches: breaches.collect(),
            unlisted_breaches: Some(self.result.unlisted_breaches).filter(|&count| count > 0),
        }
    }
}

impl Display for Standing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let ContractResult { contract, matched, unlisted_breaches, .. } = self.result;
        let contract = printable(contract);
        if self.is_kept() {
            write!(f, "{GREEN}The contract {contract} is kept.{GREEN:#}")?;
            for (number, owners) in (1..).zip(matched) {
                write!(f, " [[change]] {number} matches {}.", counted(*owners, "owner"))?;
            }
            return writeln!(f);
        }
        if self.breaches.is_empty() {
            return writeln!(f, "The contract {contract} holds for what could be compared.");
        }
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for &(capture, breach) in &self.breaches {
            kinds.entry(headline(breach)).or_default().push((capture, breach));
        }
        writeln!(f, "{RED}The contract {contract} is broken:{RED:#}")?;
        for (headline, breaches) in kinds {
            writeln!(f, "  {headline}")?;
            for (capture, Breach { owner, model, detail, .. }) in breaches.iter().take(MOST_OWNERS)
            {
                let parts = [
                    owner.map(|owner| owner.to_string()),
                    (owner.is_some() || model.is_some()).then(|| describe::model(*model, None)),
                    capture.map(|name| format!("in {}", printable(name))),
                ];
                let subject = Vec::from_iter(parts.into_iter().flatten()).join("  ");
                let detail = detail.as_ref().map(|detail| format!(": {detail}"));
                if !subject.is_empty() {
                    writeln!(f, "    {subject}{}", detail.unwrap_or_default())?;
                }
            }
            if breaches.len() > MOST_OWNERS {
                writeln!(f, "    and {} more", grouped((breaches.len() - MOST_OWNERS) as u64))?;
            }
        }
        match *unlisted_breaches {
            0 => Ok(()),
            more => writeln!(f, "  and {} more, which were only counted", grouped(more)),
        }
    }
}

pub(super) fn write(f: &mut Formatter, report: &Report) -> fmt::Result {
    let standing = Standing::of(report).filter(|_| report.findings().next().is_some());
    standing.map_or(Ok(()), |standing| standing.fmt(f))
}

/// The `contract` of a JSON report.
#[derive(Serialize)]
pub struct Json<'a> {
    path: &'a str,
    kept: bool,
    matched: &'a [u64],
    breaches: Vec<JsonBreach<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unlisted_breaches: Option<u64>,
}

#[derive(Serialize)]
struct JsonBreach<'a> {
    term: &'static str,
    change: Option<usize>,
    trace: Option<&'a str>,
    id: Option<OwnerKey>,
    model: Option<ModelId>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<&'a str>,
}

impl<'a> Json<'a> {
    pub(super) fn of(report: &'a Report) -> Option<Self> {
        Standing::of(report).map(|standing| standing.json())
    }
}
