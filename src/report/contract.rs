//! What a report says of its contract.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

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

pub(super) fn write(f: &mut Formatter, report: &Report) -> fmt::Result {
    let Some(ContractResult { contract, matched, .. }) = &report.contract_result else {
        return Ok(());
    };
    if report.findings().next().is_none() {
        return Ok(());
    }
    let contract = printable(contract);
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for (capture, breach) in report.breaches() {
        kinds.entry(headline(breach)).or_default().push((capture, breach));
    }
    if kinds.is_empty() && report.verdict() != Verdict::Clean {
        return writeln!(f, "The contract {contract} holds for what could be compared.");
    }
    if kinds.is_empty() {
        write!(f, "{GREEN}The contract {contract} is kept.{GREEN:#}")?;
        for (number, owners) in (1..).zip(matched) {
            write!(f, " [[change]] {number} matches {}.", counted(*owners, "owner"))?;
        }
        return writeln!(f);
    }
    writeln!(f, "{RED}The contract {contract} is broken:{RED:#}")?;
    for (headline, breaches) in kinds {
        writeln!(f, "  {headline}")?;
        for (capture, breach) in breaches.iter().take(MOST_OWNERS) {
            let Some(capture) = capture else { continue };
            let model = describe::model(breach.model, None);
            let owner = breach.owner.map(|owner| format!("{owner}  {model}  ")).unwrap_or_default();
            writeln!(f, "    {owner}in {}", printable(&capture.name))?;
        }
        if breaches.len() > MOST_OWNERS {
            writeln!(f, "    and {} more", grouped((breaches.len() - MOST_OWNERS) as u64))?;
        }
    }
    Ok(())
}

/// The `contract` of the JSON report.
#[derive(Serialize)]
pub(super) struct Json<'a> {
    path: &'a str,
    kept: bool,
    matched: &'a [u64],
    breaches: Vec<JsonBreach<'a>>,
}

#[derive(Serialize)]
struct JsonBreach<'a> {
    term: &'static str,
    change: Option<usize>,
    trace: Option<&'a str>,
    id: Option<OwnerKey>,
    model: Option<ModelId>,
    message: &'a str,
}

impl<'a> Json<'a> {
    pub fn of(report: &'a Report) -> Option<Self> {
        let contract_result = report.contract_result.as_ref()?;
        let breaches = report.breaches().map(|(capture, breach)| JsonBreach {
            term: breach.term,
            change: breach.clause,
            trace: capture.map(|capture| &capture.name[..]),
            id: breach.owner,
            model: breach.model,
            message: &breach.message,
        });
        Some(Self {
            path: &contract_result.contract,
            kept: report.verdict() == Verdict::Clean,
            matched: &contract_result.matched,
            breaches: breaches.collect(),
        })
    }
}
